"""What `evaluate` found: held-out predictions, the figures that follow from them, and doubts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from undula.base.arrays import Array, Floats, Integers
from undula.base.summary import Summary, Table
from undula.learn.validation.audit import Finding
from undula.learn.validation.metrics import accuracy_interval, auc, balanced_accuracy


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Summary):
    """How a classifier did on series that it was not trained on.

    Attributes
    ----------
    classes : ndarray
        The sorted classes, which order `confusion` and the columns of `scores`.
    indices : ndarray
        The position of each tested series in the data, or in the test set if one was given.
    truth, predictions : ndarray
        Each tested series' label, and the label that it was given.
    scores : ndarray or None
        Tested series x classes: probabilities, or margins if the model has none.
    units : ndarray
        A number for each tested series, which its copies and its group or recording share.
    majority_class : object
        The commonest class in training.
    n_folds : int or None
        The number of folds, or None for a given test set.
    findings : list of Finding
        Reasons to doubt the accuracy.
    fair_accuracy : float or None
        If length or tails give labels away, the accuracy on the first `fair_length` samples.
    fair_length : int or None
        The length that the series have in common.
    model : estimator or None
        The model that was tested, if a test set was given.
    """

    classes: Array
    indices: Integers
    truth: Array
    predictions: Array
    scores: Floats | None
    units: Integers
    majority_class: Any
    n_folds: int | None
    findings: list[Finding]
    fair_accuracy: float | None = None
    fair_length: int | None = None
    model: Any = None

    @property
    def accuracy(self) -> float:
        """The share of tested series that were given the right label."""
        return float(np.mean(self.truth == self.predictions))

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the accuracy, which is wider where errors cluster in groups."""
        return accuracy_interval(self.truth == self.predictions, self.units)

    @property
    def balanced_accuracy(self) -> float:
        """The mean over the tested classes of the share of each that was found."""
        return balanced_accuracy(self.truth, self.predictions)

    @property
    def auc(self) -> float | None:
        """The area under the ROC curve, averaged over each class against the rest."""
        return auc(self.truth, self.scores, self.classes)

    @property
    def baseline(self) -> float:
        """The accuracy of always answering `majority_class`."""
        return float(np.mean(self.truth == self.majority_class))

    @property
    def confusion(self) -> Integers:
        """Counts of series, with a row for each true class and a column for each predicted one."""
        counts = np.zeros((len(self.classes), len(self.classes)), dtype=np.int64)
        np.add.at(counts, tuple(np.searchsorted(self.classes, [self.truth, self.predictions])), 1)
        return counts

    def headline(self) -> str:
        """State the accuracy, and every reason to doubt it."""
        return " ".join(self.sentences())

    def sentences(self) -> list[str]:
        """Return the parts of the headline: the figures, the findings and the fair figure."""
        low, high = self.interval
        tested = (
            f"on {len(self.truth):,} test series"
            if self.n_folds is None
            else f"by {self.n_folds}-fold cross-validation of {len(self.truth):,} series"
        )
        area = "" if (value := self.auc) is None else f" and AUC {value:.3f}"
        sentences = [
            f"Accuracy is {self.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}) {tested}.",
            f"Balanced accuracy is {self.balanced_accuracy:.1%}{area}; always answering "
            f"{self.majority_class!r} scores {self.baseline:.1%}.",
            *(f"Finding: {finding.message}" for finding in self.findings),
        ]
        if self.fair_accuracy is not None:
            sentences.append(
                f"The fair figure, with series cut to their first {self.fair_length:,} samples, "
                f"is {self.fair_accuracy:.1%}."
            )
        return sentences

    def table(self) -> Table:
        """Return each class's count, recall and precision, and what it is most often taken for."""
        confusion = self.confusion
        right = confusion.diagonal()
        wrong = confusion - np.diag(right)
        classes = self.classes.tolist()

        def shares(totals: Integers) -> list[float | None]:
            pairs = zip(right.tolist(), totals.tolist(), strict=True)
            return [part / total if total else None for part, total in pairs]

        return {
            "class": classes,
            "series": confusion.sum(axis=1),
            "recall": shares(confusion.sum(axis=1)),
            "precision": shares(confusion.sum(axis=0)),
            "most often taken for": [classes[row.argmax()] if row.any() else None for row in wrong],
        }
