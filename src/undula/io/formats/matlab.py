"""Take an array out of a MATLAB file."""

import math
import struct
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from undula.base.arrays import Array
from undula.base.errors import InputError
from undula.base.limits import (
    check_shape,
)
from undula.io.damage import refusing_damage
from undula.io.options import Options, several
from undula.io.spelling.names import folded, is_label_name, is_time_name, listing

_MATLAB_NUMBERS = ("double", "single", "int", "uint")
_NUMBER_TAGS = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13}
_COMPRESSED_TAG = 15
_COMPLEX_FLAG = 0x800
_HEADER_BYTES = 128


def matlab_array(path: Path, options: Options, notes: list[str]) -> Array:
    """Return the variables that --columns names, side by side, or else the largest."""
    from scipy.io import loadmat, whosmat

    with refusing_damage("MATLAB file (save it with -v7)"), path.open("rb") as file:
        listed = whosmat(file)
        shapes = {name: shape for name, shape, kind in listed if kind.startswith(_MATLAB_NUMBERS)}
        if not shapes:
            raise InputError("No variable is an array of numbers.")
        wanted = [folded(name) for name in several(options.columns)]
        chosen = [name for key in wanted for name in shapes if folded(name) == key]
        if len(chosen) != len(wanted):
            raise InputError(f"--columns must be among the variables {listing(list(shapes))}.")
        if not chosen:
            signals = [name for name in shapes if not (is_time_name(name) or is_label_name(name))]
            chosen = [max(signals or shapes, key=lambda name: math.prod(shapes[name]))]
            if others := [name for name in shapes if name not in chosen]:
                notes.append(f"Read {chosen[0]!r}, and not {listing(others)} (--columns).")
        for name in chosen:
            check_shape(shapes[name])
        if unsafe := _unsafe_variables(path.read_bytes()).intersection(chosen):
            raise InputError(f"The variable {unsafe.pop()!r} is complex, or damaged.")
        file.seek(0)
        found = loadmat(file, variable_names=chosen)
    if len(chosen) == 1:
        return np.asarray(found[chosen[0]])
    if len({found[name].size for name in chosen} | {max(shapes[name]) for name in chosen}) > 1:
        raise InputError("The variables that --columns names must be vectors of one length.")
    return np.array([[found[name].ravel() for name in chosen]])


def _unsafe_variables(raw: bytes) -> set[str]:
    """Name the variables whose values are not tagged as real numbers.

    SciPy looks a tag up without checking it, so a damaged one would crash the interpreter.
    """
    if 0 in raw[:4]:  # Version 4 has no tags.
        return set()
    order = "<" if raw[_HEADER_BYTES - 2 : _HEADER_BYTES] == b"IM" else ">"
    unsafe = set()
    for tag, body in _elements(memoryview(raw)[_HEADER_BYTES:], order, alignment=1):
        if tag == _COMPRESSED_TAG:
            body = memoryview(zlib.decompressobj().decompress(body, 1024))[8:]
        # SciPy reads the flags as 16 bytes, whatever their tag says.
        (flags,) = struct.unpack_from(order + "I", body, 8)
        _, name, *values = islice(_elements(body[16:], order, alignment=8), 3)
        if flags & _COMPLEX_FLAG or not values or values[0][0] not in _NUMBER_TAGS:
            unsafe.add(bytes(name[1]).decode("latin-1"))
    return unsafe


def _elements(raw: memoryview, order: str, alignment: int) -> Iterator[tuple[int, memoryview]]:
    """Yield the tag and the body of each element."""
    while len(raw) >= 8:
        tag, size = struct.unpack_from(order + "II", raw)
        if tag >> 16:  # A small element has its size beside its tag.
            yield tag & 0xFFFF, raw[4 : 4 + (tag >> 16)]
            size = 0
        else:
            yield tag, raw[8 : 8 + size]
        raw = raw[8 + size + -size % alignment :]
