"""Feature families fitted together, so that other series can be described in the same way."""

from copy import copy
from dataclasses import dataclass
from typing import Self

from undula.base.arrays import Array
from undula.base.dataset import Dataset
from undula.base.errors import InputError
from undula.base.gaps import fill_gaps
from undula.base.parameters import check_count
from undula.base.storable import storable
from undula.base.transforms import transformed
from undula.features.families import family
from undula.features.transformer import SeriesTransformer
from undula.learn.description.family_setup import fresh, has_learned


@storable("feature-set")
@dataclass(eq=False, repr=False)
class FeatureSet:
    """A transform and the families that follow it. Features stay in the data's own units."""

    transform: str | None
    families: list[SeriesTransformer]

    @classmethod
    def learn(
        cls, data: Dataset, names: list[str], transform: str | None, n_jobs: int, seed: int
    ) -> Self:
        """Fit the families of these short names to a checked collection."""
        check_count("--seed", seed, least=0)
        families = [fresh(kind(), n_jobs, seed) for kind in dict.fromkeys(map(family, names))]
        if not families:
            raise InputError("features is empty: name at least one family, or leave it out.")
        data = transformed(fill_gaps(data), transform)
        # The same features must make the same file, whatever the threads that learned them.
        return cls(transform, [member.fit(data).set_params(n_jobs=-1) for member in families])

    @property
    def learned(self) -> list[str]:
        """The families whose features depend on the series that they were fitted to."""
        return [member.short_name for member in self.families if has_learned(member)]

    def columns(self, data: Dataset, n_jobs: int) -> dict[str, Array]:
        """Return each feature of a checked collection, named after its family."""
        data = transformed(fill_gaps(data), self.transform)
        columns = {}
        for member in self.families:
            features = copy(member).set_params(n_jobs=n_jobs).transform(data)
            for name, column in zip(member.get_feature_names_out(), features.T, strict=True):
                columns[f"{member.short_name}.{name}"] = column
        return columns
