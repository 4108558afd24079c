"""The report of `undula train`."""

from dataclasses import replace

import numpy as np
from sklearn.base import clone

from undula.base.dataset import Dataset
from undula.learn.classification.classifier import Classifier
from undula.learn.evaluation.result import Evaluation
from undula.learn.validation.folds import make_folds
from undula.report.page import Page, Section
from undula.report.pages.evidence import (
    fisher_section,
    key_figures,
    performance_section,
    reasons_section,
)
from undula.report.pages.examples import named, ranked, typical_rows


def training_page(
    model: Classifier, result: Evaluation | None, data: Dataset, test: Dataset | None = None
) -> Page:
    """Report an evaluation on `test`, or else on folds of `data`. None means too few series."""
    if result is None:
        answer = f"The accuracy is unknown: {len(data):,} series are too few to hold any out."
        return Page("Classification", answer, [fisher_section(model, data)], notes=data.notes)
    findings = [finding.message for finding in result.findings]
    answer = result.sentences()[0]
    if result.fair_accuracy is not None:
        answer = f"{result.sentences()[-1]} Uncut, as in all that follows: {answer}"
    sections = [
        performance_section(result),
        held_out_reasons(model, result, data, test),
        fisher_section(model, data),
    ]
    return Page("Classification", answer, sections, findings, key_figures(result), data.notes)


def held_out_reasons(
    model: Classifier, result: Evaluation, data: Dataset, test: Dataset | None = None
) -> Section:
    """Explain some of an evaluation's labels, with the very model that gave them.

    A model that has learned a series would explain the right label, not the mistake. So after
    cross-validation, the model of the fold with the most mistakes is fitted again.
    """
    assert result.scores is not None
    is_wrong, rows = result.truth != result.predictions, np.arange(len(result.truth))
    if result.n_folds:
        folds = make_folds(data, result.n_folds, model.random_state)
        masks = [np.isin(result.indices, fold.test) for fold in folds]
        worst = int(np.argmax([is_wrong[mask].sum() for mask in masks]))
        model, rows = clone(model).fit(data.take(folds[worst].train)), rows[masks[worst]]
    tested = named(test or data).take(result.indices[rows])
    sure = result.scores[rows].max(axis=1)
    typical = typical_rows(result.predictions[rows], sure, ~is_wrong[rows])
    section = reasons_section(model, tested, typical, ranked(-sure, is_wrong[rows]))
    return replace(section, text="The model had not seen these series when it labelled them.")
