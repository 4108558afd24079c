"""Read sound files."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from undula.base.dataset import Dataset
from undula.base.limits import check_shape
from undula.io.damage import refusing_damage

SOUND_SUFFIXES = {".wav", ".wave", ".flac", ".ogg", ".aif", ".aiff", ".mp3"}


def read_sound(path: Path) -> Dataset:
    """Return a recording, from -1 to 1, with its times in seconds."""
    import soundfile

    with refusing_damage("sound file"), soundfile.SoundFile(path) as sound:
        check_shape((sound.channels, sound.frames))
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
