"""Read sound files, and the arrays in NumPy's and MATLAB's files."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from undula.base.arrays import Array
from undula.base.dataset import Dataset
from undula.base.errors import InputError
from undula.base.limits import MAX_SAMPLES_PER_SERIES, MAX_SERIES, MAX_VALUES, check_limit
from undula.io.damage import refusing_damage
from undula.io.names import folded, is_label_name, is_time_name, listing
from undula.io.options import Options, several
from undula.io.tables.layout import read_table
from undula.io.tables.load import matrix_table

SOUND_SUFFIXES = {".wav", ".wave", ".flac", ".ogg", ".aif", ".aiff", ".mp3"}
ARRAY_SUFFIXES = {".npy", ".mat"}

_MATLAB_NUMBERS = ("double", "single", "int", "uint")


def read_sound(path: Path) -> Dataset:
    """Return a recording, from -1 to 1, with its times in seconds."""
    import soundfile

    with refusing_damage("sound file"), soundfile.SoundFile(path) as sound:
        _check_shape((sound.channels, sound.frames))
        values = np.ascontiguousarray(sound.read(always_2d=True).T)
        times = np.arange(values.shape[1]) / sound.samplerate
    return Dataset([values], times=[times], layout="sound")


def matched_sounds(sounds: list[Dataset], notes: list[str]) -> list[Dataset]:
    """Bring recordings to one sample rate and, if only some are in stereo, to mono."""
    rates = [round(1 / sound.times[0][1]) if sound.times else 0 for sound in sounds]
    is_mixed = len({sound.n_channels for sound in sounds}) > 1
    if is_mixed:
        notes.append("The recordings differ in their number of channels: mixed each down to one.")
        sounds = [replace(one, series=[one.series[0].mean(0, keepdims=True)]) for one in sounds]
    if len(set(rates)) == 1:
        return sounds
    from scipy.signal import resample_poly

    # At any higher rate, the band that some recordings lack would tell them apart.
    notes.append(f"The recordings differ in sample rate: resampled them to {min(rates):,} Hz.")
    matched = []
    for sound, rate in zip(sounds, rates, strict=True):
        values = np.ascontiguousarray(resample_poly(sound.series[0], min(rates), rate, axis=1))
        times = np.arange(values.shape[1]) / min(rates)
        matched.append(replace(sound, series=[values], times=[times]))
    return matched


def read_array(path: Path, options: Options, whole: bool) -> Dataset:
    """Return the series in a `.npy` or `.mat` file: one, a table, or cases x channels x time."""
    notes: list[str] = []
    if path.suffix.lower() == ".mat":
        array = _matlab_array(path, options, notes)
        options = replace(options, columns=None)
    else:
        with refusing_damage("NumPy array"):
            array = np.load(path, mmap_mode="r", allow_pickle=False).view(np.ndarray)
    if array.dtype.kind not in "biuf" or not 1 <= array.ndim <= 3 or not array.size:
        raise InputError(
            f"Expected real numbers in 1 to 3 dimensions, not {array.dtype} of shape {array.shape}."
        )
    _check_shape(array.shape)
    with np.errstate(invalid="ignore", over="ignore"):
        values = np.array(array, np.float64, order="C")
    if values.size == max(values.shape) and values.ndim < 3:
        values = values.reshape(1, 1, -1)
    elif values.ndim == 2 and whole and options.layout is None and options.columns is None:
        notes.append("Took the longer side of the array for time (--layout).")
        values = np.ascontiguousarray(values if len(values) < values.shape[1] else values.T)[None]
    if values.ndim == 3:
        check_limit(len(values), MAX_SERIES, "series")
        return Dataset(list(values), notes=notes, layout="array")
    table = matrix_table(values, options)
    table.notes.extend(notes)
    return read_table(table, options, whole)


def _check_shape(shape: tuple[int, ...]) -> None:
    check_limit(max(shape), MAX_SAMPLES_PER_SERIES, "samples")
    check_limit(math.prod(shape), MAX_VALUES, "values")


def _matlab_array(path: Path, options: Options, notes: list[str]) -> Array:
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
            _check_shape(shapes[name])
        file.seek(0)
        found = loadmat(file, variable_names=chosen)
    if len(chosen) == 1:
        return np.asarray(found[chosen[0]])
    if len({found[name].size for name in chosen} | {max(shapes[name]) for name in chosen}) > 1:
        raise InputError("The variables that --columns names must be vectors of one length.")
    return np.array([[found[name].ravel() for name in chosen]])
