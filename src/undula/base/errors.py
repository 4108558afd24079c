"""How undula tells people about their input: an error or a note."""

import warnings


class InputError(ValueError):
    """The input cannot be used. The message names the series or line, and the cause."""


class Note(UserWarning):
    """Something was done to the input that its owner should know of, such as filling a gap."""


def note(message: str) -> None:
    """Issue a `Note`. Python shows it as a warning, and the command as one line."""
    warnings.warn(message, Note, stacklevel=3)
