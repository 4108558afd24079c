"""Numbers that loggers write where they have no value, such as -9999."""

import re

import numpy as np

from undula.base.arrays import Floats
from undula.io.options import Options
from undula.io.spelling.numbers import is_plain

# Once is proof enough of these. Any of the others, seen once, may be the very spike that is sought.
_SURE_CODES = {-99999, -9999, -9999.9, -999.99, -999.9, -999.25, -999}
_USUAL_CODES = _SURE_CODES | {-32768, -200, -99.99, -99.9, -99, -9.99}
_USUAL_CODES |= {99.9, 99.99, 999, 999.9, 9999, 9999.9, 99999, 999999}


def named_codes(options: Options) -> list[float]:
    """Return the numbers among the cells that --missing names."""
    words = (re.sub(r"(?<=\d),(?=\d)", ".", word) for word in options.missing_words)
    codes = [float(word) for word in words if is_plain(word)]
    return [*codes, -np.inf] if np.inf in codes else codes


def suspected_codes(options: Options) -> set[float]:
    """Return the numbers to look out for, which are none after --missing none."""
    return set() if "none" in options.missing_words else _USUAL_CODES


def stands_apart(suspect: float, channel: Floats) -> bool:
    """Tell whether a suspected number lies far from the rest of a channel."""
    rest = channel[~np.isin(channel, [suspect, *_SURE_CODES]) & ~np.isnan(channel)]
    if not len(rest):
        return False
    low, high = np.percentile(rest, [5, 95])
    if low == high and suspect not in _SURE_CODES:
        return False  # Beside a constant, it is as likely to be a switch's other state.
    return bool(suspect < 0 <= rest.min() or np.abs(rest - suspect).min() > high - low)


def is_code(suspect: float, channel: Floats) -> bool:
    """Tell whether a suspected number stands for no value in a channel that holds it.

    Examples
    --------
    >>> is_code(-200, np.array([1.5, -200, 2, -200])), is_code(-200, np.array([1.5, -200, 2, 3]))
    (True, False)
    """
    is_telling = suspect in _SURE_CODES or np.count_nonzero(channel == suspect) > 1
    return bool(is_telling) and stands_apart(suspect, channel)


def code_note(code: float) -> str:
    """Say that a number was read as a gap."""
    return f"Read {code:g} as no value, since it lies far from the rest (--missing none)."
