"""Mixtures, windows and Fisher vectors, straight from their definitions."""

import numpy as np
from scipy.special import logsumexp, softmax
from scipy.stats import norm


def log_joint(points, weights, means, variances):
    """Return points x components."""
    return np.log(weights) + norm.logpdf(points[:, None], means, np.sqrt(variances)).sum(axis=2)


def log_likelihood(points, weights, means, variances):
    return logsumexp(log_joint(points, weights, means, variances), axis=1).sum()


def moving_means(x, width, lead):
    padded = np.pad(x, width, mode="edge")
    return np.array([padded[width + t - lead :][:width].mean() for t in range(len(x))])


def differences(x):
    return np.diff(x)[[0, *range(len(x) - 1)]] if len(x) > 1 else np.zeros(1)


def windows(series, shape):
    """Return windows x taps for one series of channels x time."""
    columns = []
    for channel in shape.channels:
        signal = moving_means(series[channel], shape.smoothing, shape.smoothing // 2)
        signal = signal[:: shape.stride]
        for tap in range(shape.length):
            offset = (tap - shape.length // 2) * shape.dilation // shape.stride
            columns.append(signal[np.clip(np.arange(len(signal)) + offset, 0, len(signal) - 1)])
    return np.column_stack(columns)


def points(windows, projection):
    if projection.softening:
        centred = windows - windows.mean(axis=1, keepdims=True)
        windows = centred / (windows.std(axis=1, keepdims=True) + projection.softening)
    places = (np.arange(len(windows))[:, None] + 0.5) / len(windows) - 0.5
    return windows @ projection.rotation.T - projection.centre + places * projection.drift


def score_terms(points, mixture):
    """Return points x components x terms, whose mean over the points is the normalised score."""
    posteriors = softmax(log_joint(points, *mixture), axis=1)[:, :, None]
    z = (points[:, None] - mixture.means) / np.sqrt(mixture.variances)
    weights = mixture.weights[:, None]
    terms = [posteriors - weights, posteriors * z, posteriors * (z**2 - 1) / np.sqrt(2)]
    return np.concatenate(terms, axis=2) / np.sqrt(weights)


def fisher_vector(points, mixture):
    scores = score_terms(points, mixture).mean(axis=0).ravel()
    roots = np.sign(scores) * np.sqrt(abs(scores))
    return roots / np.linalg.norm(roots)
