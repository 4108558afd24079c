"""Fit a representation and a ridge together, for a collection of any size."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Integers, Singles
from undula.base.dataset import Dataset
from undula.base.progress import observer
from undula.base.units import Standardiser
from undula.learn.classification.familiarity import Familiarity
from undula.learn.classification.ridge import Fit, can_be_held_out, fit_ridge, targets_of
from undula.learn.classification.streamed_ridge import fit_streamed_ridge
from undula.learn.description.representation import Representation
from undula.learn.validation.folds import first_copies, independent_units

# Exact leave-one-out is cubic in the rows. Past this many, streaming them is cheaper.
MOST_ROWS_AT_ONCE = 4096
_ROWS_PER_CHUNK = 2048
_LEAST_GROUPS = 4


class Trained(NamedTuple):
    """A fitted model before calibration."""

    representation: Representation
    familiarity: Familiarity
    fit: Fit


def train(
    data: Dataset,
    codes: Integers,
    learn: Callable[[Dataset], tuple[Representation, Singles]],
    noise: float,
    n_jobs: int | None,
    random: np.random.Generator,
) -> Trained:
    """Fit to a checked collection without gaps, and to a noisy copy if `noise` is positive."""
    copies, n_classes = 2 if noise else 1, int(codes.max()) + 1
    is_small = len(data) * copies <= MOST_ROWS_AT_ONCE
    first = np.arange(len(data)) if is_small else _sample(codes, _ROWS_PER_CHUNK // copies, random)
    spread = noise * Standardiser.learn(data.take(first).series).deviations[:, None] if noise else 0

    def rows(cases: Integers) -> tuple[Dataset, Floats]:
        chosen = data.take(np.tile(cases, copies))
        noisy = [x + spread * random.normal(size=x.shape) for x in chosen.series[len(cases) :]]
        targets = targets_of(np.tile(codes[cases], copies), n_classes)
        return replace(chosen, series=chosen.series[: len(cases)] + noisy), targets

    def other_rows() -> Iterator[tuple[Singles, Floats]]:
        others = np.setdiff1d(np.arange(len(data)), first)
        with observer().task("Training", len(others)) as advance:
            for cases in np.array_split(others, -(-len(others) * copies // _ROWS_PER_CHUNK)):
                chunk, targets = rows(cases)
                yield representation.describe(chunk, n_jobs), targets
                advance(len(cases))

    sample, targets = rows(first)
    representation, features = learn(sample)
    units = np.tile(_units(data.take(first), codes[first]), copies)
    if is_small:
        fit = fit_ridge(features, targets, units)
    else:
        fit = fit_streamed_ridge(other_rows(), (features, targets), n_jobs)
    return Trained(representation, Familiarity.learn(features, units, random), fit)


def _units(data: Dataset, codes: Integers) -> Integers:
    """Number the sets of cases to hold out together: groups if they leave enough, else copies."""
    if data.groups is not None:
        units = independent_units(data)
        if units.max() + 1 >= _LEAST_GROUPS and can_be_held_out(codes, units).mean() > 0.9:
            return units
    return first_copies(data)


def _sample(codes: Integers, count: int, random: np.random.Generator) -> Integers:
    """Draw about `count` cases: more than its share of a rare class, but never half of one."""
    sizes = np.bincount(codes)
    quotas = np.clip(sizes * count // len(codes), count // (8 * len(sizes)) + 1, sizes // 2)
    chosen = [
        random.choice(np.flatnonzero(codes == code), quota, replace=False)
        for code, quota in enumerate(quotas)
    ]
    return np.sort(np.concatenate(chosen))
