"""Simulated paths as tables of features, and the way that models are tried on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.stats import kurtosis

from undula.base.arrays import Floats, Integers
from undula.features.families import family
from undula.learn.evaluation.compare import Trials
from undula.learn.evaluation.folds import Fold, deal_folds
from undula.learn.evaluation.paper_models import Split, try_models


def as_in_the_paper(name: str, n_jobs: int | None) -> Any:
    """Return a family's transformer, with the paper's rule for the delay if it has one."""
    settings = {"delay": "first-minimum"} if name == "topological" else {}
    return family(name)(n_jobs=n_jobs, **settings)


@dataclass(frozen=True)
class Sample:
    """Paths of several processes, described by families that learn nothing from them."""

    classes: list[str]
    codes: Integers
    features: dict[str, Floats]
    columns: dict[str, list[str]]

    @classmethod
    def of(cls, paths: Mapping[str, Floats], names: Sequence[str], n_jobs: int | None) -> Self:
        """Describe each process's paths; "raw" is their values, "kurtosis" that of their steps."""
        values = np.vstack(list(paths.values()))
        baselines = {"raw": values, "kurtosis": kurtosis(np.diff(values), axis=1)[:, None]}
        features, columns = {}, {}
        for name in names:
            if name in baselines:
                features[name] = baselines[name]
                continue
            transformer = as_in_the_paper(name, n_jobs)
            features[name] = transformer.fit_transform(values)
            columns[name] = transformer.get_feature_names_out().tolist()
        codes = np.repeat(np.arange(len(paths)), [len(each) for each in paths.values()])
        return cls(list(paths), codes, features, columns)

    def with_minority(self, percent: int) -> Self:
        """Keep all of the first process, and `percent` as many of the second."""
        majority = int(np.sum(self.codes == 0))
        count = majority + majority * percent // 100
        features = {name: table[:count] for name, table in self.features.items()}
        return replace(self, codes=self.codes[:count], features=features)


@dataclass(frozen=True)
class Protocol:
    """The models, and how they are validated."""

    models: Mapping[str, Any]
    n_folds: int
    n_jobs: int | None
    random_state: int | None

    def only(self, *names: str) -> Self:
        """Keep some of the models."""
        return replace(self, models={name: self.models[name] for name in names})

    def folds(self, sample: Sample) -> list[Fold]:
        """Deal stratified folds."""
        paths = np.arange(len(sample.codes))
        return deal_folds(sample.codes, paths, self.n_folds, self.random_state)

    def run(self, sample: Sample, folds: list[Fold] | None = None, scale: bool = True) -> Trials:
        """Try each family with each model, by cross-validation unless `folds` are given."""
        folds = folds or self.folds(sample)
        trials = {}
        for name, table in sample.features.items():
            splits = (Split.of(table, sample.codes, fold) for fold in folds)
            trials[name] = try_models(
                self.models,
                map(Split.scaled, splits) if scale else splits,
                len(sample.classes),
                self.n_jobs,
            )
        return trials
