"""From series to one balanced table of features: what every model works on."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from undula.base.arrays import Array, Floats, Floats32, Integers
from undula.base.data.channels import match_channels
from undula.base.data.dataset import Dataset
from undula.base.data.gaps import fill_gaps
from undula.base.data.transforms import transformed
from undula.base.data.units import Standardiser
from undula.base.errors import InputError
from undula.base.kernels.packed import batches, spread_sample
from undula.base.kernels.parallel import parallel_map
from undula.base.parameters import seeded
from undula.base.storable import require
from undula.families.family import Family
from undula.families.fisher_vectors import FisherVectorFamily
from undula.families.peaks import PeakFamily
from undula.features.families import family
from undula.learn.description.balance import Balance
from undula.learn.description.family_part import FamilyPart

Result = TypeVar("Result")
FamilyChoice = str | Family | Sequence[str | Family] | None

_SAMPLES_FOR_SCALE = 100_000

DEFAULT_FAMILIES = FisherVectorFamily(), PeakFamily()


@dataclass(eq=False, repr=False)
class Representation:
    """Fills gaps, transforms and rescales series, describes them, and balances the families.

    Examples
    --------
    >>> data = Dataset(list(np.random.default_rng(0).normal(size=(10, 1, 50))))
    >>> representation, features = Representation.learn(data, "peaks")
    >>> round(float(features.var(axis=0).sum()), 3)
    1.0
    >>> np.array_equal(representation.describe(data), features)
    True
    """

    transform: str | None
    channels: list[str] | None
    standardiser: Standardiser
    parts: list[FamilyPart]
    balance: Balance

    @classmethod
    def learn(
        cls,
        data: Dataset,
        features: FamilyChoice = None,
        defaults: Sequence[Family] = DEFAULT_FAMILIES,
        transform: str | None = None,
        n_jobs: int | None = -1,
        random_state: int | None = 0,
        stretched_length: int = 0,
    ) -> tuple[Self, Floats32]:
        """Fit to a checked collection, without its labels; return the fit and the features.

        The `defaults` stand in for `features`, and give the settings of those that it names.
        Given a `stretched_length`, the multiscale families also see series stretched to it.
        """
        plan = [(member, 0) for member in _new_families(features, defaults, n_jobs, random_state)]
        if stretched_length:
            plan += [(copy(one), stretched_length) for one, _ in plan if one._is_multiscale]
        data = transformed(fill_gaps(data), transform)
        standardiser = Standardiser.learn(spread_sample(data.series, _SAMPLES_FOR_SCALE))
        data = replace(data, series=standardiser.each(data.series))
        parts, tables = zip(*(FamilyPart.learn(*entry, data) for entry in plan), strict=True)
        matrix = np.hstack(tables)
        scalings = np.repeat([part.family._scaling for part in parts], [x.width for x in parts])
        balance = Balance.learn(matrix, _groups(parts)[1], scalings)
        return cls(transform, data.channels, standardiser, list(parts), balance), matrix

    @property
    def n_channels(self) -> int:
        """The number of channels that series must have."""
        return len(self.standardiser.means)

    @property
    def widths(self) -> list[int]:
        """The number of columns of each part."""
        return [part.width for part in self.parts]

    def describe(self, data: Dataset, n_jobs: int | None = -1) -> Floats32:
        """Return the features of a checked collection."""
        return np.vstack(self.map(lambda _, features: features, self.prepare(data), n_jobs))

    def prepare(self, data: Dataset) -> Dataset:
        """Match the channels of a checked collection, fill its gaps and apply the transform."""
        data = match_channels(data, self.n_channels, self.channels)
        return transformed(fill_gaps(data), self.transform)

    def map(
        self, use: Callable[[Dataset, Floats32], Result], prepared: Dataset, n_jobs: int | None
    ) -> list[Result]:
        """Call `use` on each batch of rescaled series and its features, which are then dropped."""

        def describe_and_use(batch: slice) -> Result:
            series = self.standardiser.each(prepared.series[batch])
            names = prepared.names[batch] if prepared.names else range(batch.start, batch.stop)
            data = Dataset(series, names=list(map(str, names)))
            tables = [part.describe(data) for part in self.parts]
            return use(data, self.balance.apply(np.hstack(tables)))

        parts = batches(prepared.lengths, prepared.n_channels, n_jobs)
        return parallel_map(describe_and_use, parts, n_jobs, "Features")

    def feature_names(self) -> Array:
        """Name each column, after its family."""
        return np.array([name for part in self.parts for name in part.feature_names()], object)

    def groups(self) -> tuple[list[str], Integers]:
        """Name the groups of columns, which have equal total variance, and give each column's."""
        return _groups(self.parts)

    def blocks(self) -> list[slice]:
        """Return the runs of columns that are of one group."""
        starts = np.flatnonzero(np.diff(self.groups()[1], prepend=-1, append=-1)).tolist()
        return list(map(slice, starts[:-1], starts[1:]))

    def explain(self, values: Floats, features: Floats32, weights: Array) -> tuple[Floats, Floats]:
        """Attribute `weights @ features` to a rescaled series' samples, and to the groups."""
        counted = weights.astype(np.float64) * features
        cuts = np.cumsum(self.widths)[:-1]
        slopes = np.split(weights.astype(np.float64) * self.balance.weights, cuts)
        pieces = zip(self.parts, slopes, np.split(counted, cuts), strict=True)
        relevance = np.sum([part.attribute(values, *piece) for part, *piece in pieces], axis=0)
        return relevance, np.bincount(self.groups()[1], counted).astype(np.float64)

    def check_state(self) -> None:
        """Refuse a loaded state whose parts do not fit together."""
        count = self.n_channels
        require(all(part.family.n_channels_ == count for part in self.parts), "the channel count")
        require(all(part.shape == (sum(self.widths),) for part in self.balance), "the balance")


def _new_families(
    features: FamilyChoice, defaults: Sequence[Family], n_jobs: int | None, random_state: int | None
) -> list[Family]:
    by_name = {member.short_name: member for member in defaults}
    chosen: Any = defaults if features is None else features
    if isinstance(chosen, str):
        chosen = chosen.split(",")
    seed = int(seeded(random_state).integers(2**32))
    families = []
    for choice in chosen if np.iterable(chosen) else [chosen]:
        if not isinstance(choice, Family):
            kind = family(choice)
            choice = by_name.get(kind.short_name) or kind()
        families.append(choice.fresh(n_jobs, seed).plain())
    if not families:
        raise InputError("features is empty: name at least one family, or leave it out.")
    return families


def _groups(parts: Sequence[FamilyPart]) -> tuple[list[str], Integers]:
    runs = [run for part in parts for run in part.groups()]
    names = list(dict.fromkeys(name for name, _ in runs))
    return names, np.repeat([names.index(name) for name, _ in runs], [size for _, size in runs])
