"""Seeded series in which nothing changes and nothing is odd, to count false alarms on."""

import numpy as np
from scipy.signal import lfilter


def autoregression(rng, length, coefficient):
    return lfilter([1], [1, -coefficient], rng.normal(size=length + 200))[200:]


def ringing(rng, length):
    """Return noise with a sharp resonance, whose amplitude swells and fades."""
    return lfilter([1], [1, -1.9 * np.cos(0.6), 0.95**2], rng.normal(size=length + 200))[200:]


def sine(rng, length, period):
    return np.sin(2 * np.pi * (np.arange(length) / period + rng.random()))


FAMILIES = {
    "white": lambda rng, n: rng.normal(size=n),
    "quantised white": lambda rng, n: rng.normal(size=n).round(),
    "Student t3": lambda rng, n: rng.standard_t(3, size=n),
    "AR(0.5)": lambda rng, n: autoregression(rng, n, 0.5),
    "rounded AR(0.5)": lambda rng, n: autoregression(rng, n, 0.5).round(),
    "AR(0.9)": lambda rng, n: autoregression(rng, n, 0.9),
    "noisy sine, period 31": lambda rng, n: sine(rng, n, 31) + rng.normal(0, 0.2, n),
    "noisy sine, period 200": lambda rng, n: sine(rng, n, 200) + rng.normal(0, 0.3, n),
    "pure sine, period 5 to 300": lambda rng, n: sine(rng, n, 5 * 60 ** rng.random()),
}
