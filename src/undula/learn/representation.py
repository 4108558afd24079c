"""From series to one balanced table of features: what `Classifier` and `Clusterer` work on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np
from sklearn.base import clone

from undula.base.arrays import Array, Integers, Singles
from undula.base.convert import match_channels
from undula.base.dataset import Dataset
from undula.base.errors import InputError
from undula.base.gaps import fill_gaps
from undula.base.packed import Standardiser, batches
from undula.base.parallel import parallel_map
from undula.base.parameters import check_choice, seeded
from undula.base.storable import require, storable
from undula.base.transforms import transformed
from undula.features.families import family
from undula.features.fisher_vectors import FisherVectors
from undula.features.peaks import PeakFeatures
from undula.features.transformer import SeriesTransformer
from undula.learn.balance import Balance, NormalScores

Result = TypeVar("Result")
FamilyChoice = str | SeriesTransformer | Sequence[str | SeriesTransformer] | None

PRESETS = {
    "default": (FisherVectors(), PeakFeatures()),
    "fast": (FisherVectors(views=("where",)),),
}


@storable("representation")
@dataclass(eq=False, repr=False)
class Representation:
    """Fills gaps, transforms and rescales series, describes them, and balances the families.

    Examples
    --------
    >>> data = Dataset(list(np.random.default_rng(0).normal(size=(10, 1, 50))))
    >>> representation, features = Representation.learn(data, preset="fast")
    >>> round(float(features.var(axis=0).sum()), 3)
    1.0
    >>> np.array_equal(representation.describe(data), features)
    True
    """

    transform: str | None
    channels: list[str] | None
    standardiser: Standardiser
    families: list[SeriesTransformer]
    normal_scores: list[NormalScores | None]
    widths: list[int]
    balance: Balance

    @classmethod
    def learn(
        cls,
        data: Dataset,
        features: FamilyChoice = None,
        preset: str = "default",
        transform: str | None = None,
        n_jobs: int | None = -1,
        random_state: int | None = 0,
    ) -> tuple[Self, Singles]:
        """Fit to a checked collection, without its labels; return the fit and the features."""
        families = _new_families(features, preset, n_jobs, random_state)
        data = transformed(fill_gaps(data), transform)
        standardiser = Standardiser.learn(data.series)
        data = replace(data, series=standardiser.each(data.series))
        tables, normal_scores = [], []
        for member in families:
            member._fit(data)
            table = member._transform(data)
            is_tame = isinstance(member, FisherVectors | PeakFeatures)
            scores = None if is_tame else NormalScores.learn(table)
            normal_scores.append(scores)
            tables.append(scores.apply(table) if scores else table)
        widths = [table.shape[1] for table in tables]
        matrix = np.hstack(tables)
        is_standardised = [not isinstance(member, FisherVectors) for member in families]
        groups = _groups(families, widths)[1]
        balance = Balance.learn(matrix, groups, np.repeat(is_standardised, widths))
        parts = standardiser, families, normal_scores, widths, balance
        return cls(transform, data.channels, *parts), matrix

    def describe(self, data: Dataset, n_jobs: int | None = -1) -> Singles:
        """Return the features of a checked collection."""
        return np.vstack(self.map(lambda _, features: features, self.prepare(data), n_jobs))

    def prepare(self, data: Dataset) -> Dataset:
        """Match the channels of a checked collection, fill its gaps and apply the transform."""
        data = match_channels(data, len(self.standardiser.means), self.channels)
        return transformed(fill_gaps(data), self.transform)

    def map(
        self, use: Callable[[Dataset, Singles], Result], prepared: Dataset, n_jobs: int | None
    ) -> list[Result]:
        """Call `use` on each batch of rescaled series and its features, which are then dropped."""

        def describe_and_use(batch: slice) -> Result:
            series = self.standardiser.each(prepared.series[batch])
            names = prepared.names[batch] if prepared.names else range(batch.start, batch.stop)
            data = Dataset(series, names=list(map(str, names)))
            tables = [
                scores.apply(member._transform(data)) if scores else member._transform(data)
                for member, scores in zip(self.families, self.normal_scores, strict=True)
            ]
            return use(data, self.balance.apply(np.hstack(tables)))

        return parallel_map(describe_and_use, batches(prepared.series, n_jobs), n_jobs, "Features")

    def feature_names(self) -> Array:
        """Name each column, after its family."""
        names = [
            f"{member.short_name}.{name}"
            for member in self.families
            for name in member.get_feature_names_out()
        ]
        return np.array(names, dtype=object)

    def groups(self) -> tuple[list[str], Integers]:
        """Name the groups of columns that have an equal say, and give each column's group."""
        return _groups(self.families, self.widths)

    def check_state(self) -> None:
        """Refuse a loaded state whose parts do not fit together."""
        count = len(self.standardiser.means)
        require(all(member.n_channels_ == count for member in self.families), "the channel count")
        require(len(self.families) == len(self.normal_scores) == len(self.widths), "the families")
        require(all(part.shape == (sum(self.widths),) for part in self.balance), "the balance")


def _new_families(
    features: FamilyChoice, preset: str, n_jobs: int | None, random_state: int | None
) -> list[SeriesTransformer]:
    defaults = PRESETS[check_choice("preset", preset, PRESETS)]
    by_name = {member.short_name: member for member in defaults}
    chosen: Any = defaults if features is None else features
    if isinstance(chosen, str):
        chosen = chosen.split(",")
    seed = int(seeded(random_state).integers(2**32))
    families = []
    for choice in chosen if np.iterable(chosen) else [chosen]:
        if not isinstance(choice, SeriesTransformer):
            kind = family(choice)
            choice = by_name.get(kind.short_name) or kind()
        member = clone(choice).set_params(n_jobs=n_jobs)
        if "random_state" in member.get_params():
            member.set_params(random_state=seed)
        families.append(member)
    if not families:
        raise InputError("features is empty: name at least one family, or leave it out.")
    return families


def _groups(families: list[SeriesTransformer], widths: list[int]) -> tuple[list[str], Integers]:
    """Make each family a group of columns, and each view of the Fisher vectors."""
    runs: list[tuple[str, int]] = []
    for member, width in zip(families, widths, strict=True):
        if isinstance(member, FisherVectors):
            runs += [(f"fisher {book.view}", book.n_features) for book in member.codebooks_]
        else:
            runs.append((member.short_name, width))
    names = list(dict.fromkeys(name for name, _ in runs))
    return names, np.repeat([names.index(name) for name, _ in runs], [size for _, size in runs])
