"""What changes are measured on: five public sources, and seeded series with known answers."""

from functools import partial

import numpy as np
from clean_series import FAMILIES, autoregression, sine
from detection_data import recordings, tcpd, tssb
from scipy.signal import lfilter

SOURCES = {
    "TSSB": tssb,
    "TCPD": tcpd,
    "UTSA": partial(recordings, prefixes="UTSA"),
    "ECG": partial(recordings, prefixes="VFDB"),
    "Motion": partial(recordings, prefixes=("MoCap", "ActRecTut", "USCHAD")),
}


def _channels(rng, length, *names):
    return np.column_stack([UNCHANGED[name](rng, length) for name in names])


def _smooth(rng, length):
    return lfilter([1], np.poly([0.7] * 3), rng.normal(size=length + 200))[200:]


def _period(rng, length):
    """Return one that fits three times or more: with fewer, edges are steps like any other."""
    return np.exp(rng.uniform(*np.log([2.5, min(100, length / 3)])))


def _square(rng, length):
    return np.sign(sine(rng, length, _period(rng, length)))


def _beating(rng, length):
    period = _period(rng, length)
    overtone = sine(rng, length, period / rng.uniform(1.97, 2.03))
    return rng.normal(sine(rng, length, period) + overtone / 2, 0.2)


UNCHANGED = FAMILIES | {
    "AR(0.95)": lambda rng, n: autoregression(rng, n, 0.95),
    "AR(0.98) under noise": lambda rng, n: rng.normal(0.2 * autoregression(rng, n, 0.98)),
    "random walk": lambda rng, n: rng.normal(size=n).cumsum(),
    "random walk of Student t4": lambda rng, n: rng.standard_t(4, n).cumsum(),
    "moving average of 10": lambda rng, n: np.convolve(rng.normal(size=n + 9), [1] * 10, "valid"),
    "AR(3), all roots 0.7": _smooth,
    "differenced white": lambda rng, n: np.diff(rng.normal(size=n + 1)),
    "rare counts": lambda rng, n: rng.poisson(0.2, n),
    "square wave": _square,
    "noisy square wave": lambda rng, n: _square(rng, n) + rng.normal(0, 0.2, n),
    "sawtooth": lambda rng, n: (np.arange(n) / _period(rng, n) + rng.random()) % 1,
    "noisy sine on a line": lambda rng, n: rng.normal(
        sine(rng, n, _period(rng, n)) + np.linspace(0, 3, n), 0.2
    ),
    "two tones, nearly harmonic": _beating,
    "line under noise": lambda rng, n: np.linspace(0, 3, n) + rng.normal(size=n),
    "curve under noise": lambda rng, n: 4 * np.linspace(-1, 1, n) ** 2 + rng.normal(size=n),
    "12 near copies": lambda rng, n: rng.normal(size=(n, 1)) + rng.normal(0, 0.1, (n, 12)),
    "5 white channels": lambda rng, n: rng.normal(size=(n, 5)),
    "3 AR(0.9) channels": lambda rng, n: _channels(rng, n, *["AR(0.9)"] * 3),
    "white, AR and sine channels": lambda rng, n: _channels(
        rng, n, "white", "AR(0.5)", "noisy sine, period 31"
    ),
}

_LATER = np.arange(1000) >= 500


def _noise(rng):
    return rng.normal(size=1000)


def _glitches(rng, size):
    return size * (rng.permutation(1000) < 2)


# Each has 1,000 samples, and changes at 500.
ONE_CHANGE = {
    "mean, by 1 sd": lambda rng: _noise(rng) + _LATER,
    "sd doubled": lambda rng: _noise(rng) * (1 + _LATER),
    "period 23 to 31": lambda rng: sine(rng, 1000, np.where(_LATER, 31, 23)) + 0.2 * _noise(rng),
    "level of a noisy sine, by 1": lambda rng: sine(rng, 1000, 31) + _LATER + 0.2 * _noise(rng),
    "AR 0 to 0.7": lambda rng: np.where(
        _LATER, 0.714 * autoregression(rng, 1000, 0.7), _noise(rng)
    ),
    "mean of AR(0.9), by 3 sd": lambda rng: 0.436 * autoregression(rng, 1000, 0.9) + 3 * _LATER,
    "mean of AR(0.98) under noise, by 6 sd": lambda rng: rng.normal(
        0.2 * autoregression(rng, 1000, 0.98) + 6 * _LATER
    ),
    "mean on a slope, by 4 sd": lambda rng: _noise(rng) + np.linspace(0, 8, 1000) + 4 * _LATER,
    "slope, with two glitches": lambda rng: (
        abs(np.arange(-500, 500)) / 5 + 2 * autoregression(rng, 1000, 0.9) + _glitches(rng, 100)
    ),
    "mean in one of 50 channels, by 2 sd": lambda rng: (
        rng.normal(size=(1000, 50)) + 2 * np.outer(_LATER, np.arange(50) == 7)
    ),
}


def alternating(rng, length):
    """Return 20 regimes of `length` samples, with periods of 20 and 33 in turn."""
    values = np.concatenate([sine(rng, length, period) for period in (20, 33) * 10])
    return values + rng.normal(0, 0.2, len(values))


def shuffled_price(rng, returns, length, later_volatility=1):
    """Return a price with real returns, from as few stocks as it takes, in random order."""
    stocks = rng.choice(len(returns), 1 + length // 89, replace=False)
    moves = rng.permutation(np.concatenate([returns[stock] for stock in stocks]))[:length]
    moves[length // 2 :] *= later_volatility
    return 30 * np.exp(0.02 * moves.cumsum())


def uneven_levels(rng, length):
    """Return 16 regimes of about `length` samples, 1.5 sd apart in turn, and their changes."""
    lengths = rng.integers(length // 2, 3 * length // 2, 16)
    return rng.normal(1.5 * (np.arange(16) % 2).repeat(lengths)), [lengths.cumsum()[:-1].tolist()]
