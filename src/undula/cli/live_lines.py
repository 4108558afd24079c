"""Read standard input until it ends or the command is asked to stop."""

import codecs
import io
import os
import select
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from undula.io.formats.text import encoding_of, whole_lines

_MOST_BYTES_AT_ONCE = 1 << 16
_LONGEST_LINE = 1_000_000


@contextmanager
def lines_until_stopped(encoding: str | None) -> Iterator[Iterator[list[str]]]:
    """Yield an iterator over standard input, in batches of the lines that have arrived.

    Ctrl-C, SIGTERM and a hang-up just end the iterator, so no signal can interrupt an update or
    the saving of its result.
    """
    is_stopped = False

    def stop(*_: object) -> None:
        nonlocal is_stopped
        is_stopped = True
        # Python retries the interrupted wait, which now finds the end of the input.
        os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())

    def batches() -> Iterator[list[str]]:
        blocks = iter(_next_block, b"")
        raw = b""
        while b"\n" not in raw and len(raw) < _LONGEST_LINE and (block := next(blocks, b"")):
            raw += block
        # "replace", so that undecodable bytes do not stop the monitor.
        decoder = codecs.getincrementaldecoder(encoding or encoding_of(whole_lines(raw) or raw))
        decode = io.IncrementalNewlineDecoder(decoder("replace"), translate=True).decode
        text = decode(raw).removeprefix("\ufeff")
        while True:
            *lines, text = text.split("\n")
            yield lines
            if not (raw := next(blocks, b"")):
                break
            text = text[-_LONGEST_LINE:] + decode(raw)
        if text and not is_stopped:  # A stop may have cut the last line short.
            yield [text]

    # Only POSIX has a hang-up, which `nohup` says to ignore, and only Windows has Ctrl-Break.
    others = [getattr(signal, name) for name in ("SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    others = [number for number in others if signal.getsignal(number) != signal.SIG_IGN]
    handlers = {one: signal.signal(one, stop) for one in (signal.SIGINT, signal.SIGTERM, *others)}
    try:
        yield filter(None, batches())
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _next_block() -> bytes:
    """Wait for input, and return what has arrived."""
    # A signal that comes just before a read, or to another thread, does not interrupt it. So wake
    # now and then, to let its handler run. Windows cannot wait on a pipe in this way.
    with suppress(OSError):
        while not select.select([sys.stdin], [], [], 0.5)[0]:
            pass
    return sys.stdin.buffer.read1(_MOST_BYTES_AT_ONCE)  # type: ignore[union-attr, no-any-return]
