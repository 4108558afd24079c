"""Read standard input until it ends or the command is asked to stop."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from undula.base.errors import InputError
from undula.io.tables.delimited import decode

_LONGEST_LINE = 1_000_000


@contextmanager
def lines_until_stopped() -> Iterator[Iterator[str]]:
    """Yield the lines of standard input as they come. Ctrl-C and SIGTERM simply end them.

    So no signal can break into the middle of an update, or of saving its result.
    """
    text = io.TextIOWrapper(sys.stdin.buffer, encoding="latin-1")  # Bytes, until a line is whole.
    is_stopped = False

    def stop(*_: object) -> None:
        nonlocal is_stopped
        is_stopped = True
        # Python retries the interrupted read, which now finds the end of the input.
        os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())

    def lines() -> Iterator[str]:
        # What was read before a stop is still used, but for a last line that it cut short.
        while (line := text.readline(_LONGEST_LINE)) and (line[-1] == "\n" or not is_stopped):
            if not line.isascii():
                with suppress(InputError):  # A garbled line must not end the watch.
                    line = decode(line.encode("latin-1"))
            yield line

    handlers = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield lines()
    finally:
        text.detach()
        for number, handler in handlers.items():
            signal.signal(number, handler)
