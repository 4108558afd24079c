"""The result of trying feature families against several models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from undula.base.summary import Summary, Table, cell_text
from undula.learn.comparison.paper_models import Trial
from undula.learn.validation.audit import Finding

Trials = Mapping[str, Mapping[str, Trial]]
"""Held-out answers by feature family, and then by model."""


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Summary):
    """How each feature family did with each model, all on the same folds.

    Attributes
    ----------
    trials : mapping
        `trials[family][model]` has `.accuracy`, `.balanced_accuracy` and `.auc`, and the held-out
        `.truth`, `.predictions` and `.scores`, which refer to positions in `classes`.
    classes : ndarray
        The labels, sorted.
    n_folds : int
        The number of folds.
    findings : list of Finding
        What the leak audit found.
    fair_trials : mapping or None
        If length or flat tails give the labels away, the trials with all series cut to one length.
    """

    trials: Trials
    classes: np.ndarray
    n_folds: int
    findings: Sequence[Finding]
    fair_trials: Trials | None

    @property
    def best(self) -> tuple[str, str]:
        """The family and the model with the highest balanced accuracy, at one length if need be."""
        trials = self.fair_trials or self.trials
        pairs = [(family, model) for family in trials for model in trials[family]]
        return max(pairs, key=lambda pair: trials[pair[0]][pair[1]].balanced_accuracy)

    @property
    def baseline(self) -> float:
        """The accuracy of always giving the commonest label."""
        family, model = self.best
        truth = self.trials[family][model].truth
        return float(np.bincount(truth).max() / len(truth))

    def headline(self) -> str:
        """Name the best pair, and say what may flatter it."""
        family, model = self.best
        trial = (self.fair_trials or self.trials)[family][model]
        count = sum(map(len, self.trials.values()))
        sentences = [finding.message for finding in self.findings]
        sentences.append(
            f"{'With all series cut to one length, the' if self.fair_trials else 'The'} best pair "
            f"is {family} with {model}: accuracy {trial.accuracy:.1%} over {self.n_folds} folds, "
            f"where the commonest label scores {self.baseline:.1%}."
        )
        if count > 1:
            sentences.append(f"The best of {count} tends to do a little worse on new series.")
        return " ".join(sentences)

    def table(self) -> Table:
        """Return a row for each family and model."""
        pairs = [(family, model) for family in self.trials for model in self.trials[family]]
        table: Table = {"features": [pair[0] for pair in pairs], "model": [p[1] for p in pairs]}
        for measure in "accuracy", "balanced_accuracy", "auc":
            table[measure] = [getattr(self.trials[row][model], measure) for row, model in pairs]
        if self.fair_trials:
            fair = [self.fair_trials[family].get(model) for family, model in pairs]
            table["fair_accuracy"] = [trial and trial.accuracy for trial in fair]
        return table

    def _shown_rows(self) -> list[list[str]]:
        # Families x models fit on a screen, where a row for each pair would be cut short.
        columns = grid(self.fair_trials or self.trials, "accuracy")
        rows = zip(*columns.values(), strict=True)
        return [list(columns), *([cell_text(cell) for cell in row] for row in rows)]


def grid(trials: Trials, measure: str) -> Table:
    """Lay out one measure with a row for each family and a column for each model."""
    models = dict.fromkeys(model for by_model in trials.values() for model in by_model)
    table: dict[str, Any] = {"features": list(trials)}
    for model in models:
        table[model] = [getattr(by_model.get(model), measure, None) for by_model in trials.values()]
    return table
