"""Test a model on series that it has not seen, and look for reasons to doubt the result."""

from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor

from undula.base.arrays import Array, Floats, Integers
from undula.base.data.channels import match_channels
from undula.base.data.dataset import Dataset
from undula.base.data.expected_input import at_common_step
from undula.base.data.gaps import fill_gaps
from undula.base.data.tails import common_length, cut_to
from undula.base.errors import InputError, note, without_notes
from undula.base.progress import observer
from undula.convert import as_collection
from undula.learn.classifier import Classifier
from undula.learn.evaluation.audit import (
    duplicates,
    give_aways,
    needs_one_length,
    overlapping_windows,
    overlaps,
)
from undula.learn.evaluation.folds import Fold, make_folds
from undula.learn.evaluation.labels import class_codes, with_targets
from undula.learn.evaluation.metrics import held_out_scores, root_mean_square
from undula.learn.evaluation.result import Evaluation, RegressionEvaluation
from undula.learn.evaluation.units import independent_units
from undula.learn.regressor import Regressor


def evaluate(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    test: Any = None,
    n_folds: int = 5,
    random_state: int | None = 0,
) -> Any:
    """Measure a model by cross-validation or on a test set, and audit the data for leaks.

    Parameters
    ----------
    model : estimator
        `Classifier`, `Regressor`, or any scikit-learn classifier, regressor or pipeline. It is
        left as it is: a fresh copy learns everything anew in each fold.
    X : collection
        The series. A `Dataset` brings its own labels and groups.
    y, groups : array-like, optional
        Each series' class or number, and its subject or recording. No group is split between folds.
    test : Dataset or (X, y), optional
        Train on all of `X` and test on this, in place of cross-validating.
    n_folds : int
        The number of folds, stratified by any classes; small data gets fewer.
    random_state : int or None
        The seed that deals the folds.

    Returns
    -------
    Evaluation or RegressionEvaluation

    Examples
    --------
    >>> import undula
    >>> X = np.vstack([undula.simulate.wiener(15, 100), undula.simulate.cauchy(15, 100)])
    >>> result = evaluate(undula.Classifier(), X, ["smooth"] * 15 + ["jumpy"] * 15)
    >>> result.accuracy > 0.9, result.baseline, result.findings
    (True, 0.5, [])
    """
    if not (isinstance(model, BaseEstimator) and (is_classifier(model) or is_regressor(model))):
        raise InputError(
            f"evaluate(model, data) needs a classifier or a regressor, not {type(model).__name__}."
        )
    check = with_targets if is_regressor(model) else _with_classes
    data = at_common_step(check(X, y, groups))[0]
    if test is None:
        pool, folds = data, make_folds(data, n_folds, random_state)
        tested, findings = data, give_aways(data) + duplicates(data) + overlapping_windows(data)
    else:
        tested = _checked_test(test, data)
        pool, folds = _as_one_fold(data, tested)
        findings = give_aways(data) + overlaps(data, tested)

    # Each fold would repeat the notes on the input, with counts of its own.
    with without_notes() if test is None else nullcontext():
        held = _hold_out(model, pool, folds, "Evaluating")
    indices, truth = held.rows - (len(pool) - len(tested)), np.asarray(pool.labels)[held.rows]
    fair = length = None
    if needs_one_length(findings):
        length = common_length(pool)
        with without_notes():
            starts = cut_to(fill_gaps(pool), np.full(len(pool), length))
            fair = _hold_out(model, starts, folds, "Evaluating at one length").predictions
    shared: dict[str, Any] = {
        "indices": indices,
        "truth": truth,
        "n_folds": len(folds) if test is None else None,
        "findings": findings,
        "fair_length": length,
        "model": None if test is None else held.model,
        "worst_fold": (held.model, np.flatnonzero(np.isin(held.rows, held.model_rows))),
    }
    if data.target:
        means = np.empty(len(pool))
        for fold in folds:
            means[fold.test] = np.asarray(pool.labels)[fold.train].mean()
        return RegressionEvaluation(
            target=data.target,
            predictions=held.predictions,
            intervals=held.details,
            means=means[held.rows],
            groups=None if tested.groups is None else tested.groups[indices],
            fair_rmse=None if fair is None else root_mean_square(fair - truth),
            **shared,
        )
    (known, codes), classes = class_codes(data), class_codes(pool)[0]
    return Evaluation(
        classes=classes,
        predictions=held.predictions.astype(classes.dtype),
        scores=held.details,
        units=independent_units(tested)[indices],
        majority_class=known.tolist()[np.bincount(codes).argmax()],
        fair_accuracy=None if fair is None else float(np.mean(fair == truth)),
        **shared,
    )


def _with_classes(X: Any, y: Any, groups: Any) -> Dataset:
    data = as_collection(X, y, groups)
    class_codes(data)
    return data


def _checked_test(test: Any, data: Dataset) -> Dataset:
    if not (isinstance(test, Dataset) or (isinstance(test, tuple) and len(test) == 2)):
        raise InputError("The test set is a Dataset or a pair, as in test=(X_test, y_test).")
    checked = as_collection(test) if isinstance(test, Dataset) else as_collection(*test)
    if checked.labels is None:
        raise InputError("The test series have no labels or targets, so they can measure nothing.")
    if not data.target:
        _check_classes(set(checked.labels.tolist()), class_codes(data)[0])
    checked = with_targets(checked, None) if data.target else checked
    return match_channels(checked, data.n_channels, data.channels)


def _check_classes(found: set[Any], classes: Array) -> None:
    unseen = sorted(found - set(classes.tolist()), key=str)
    if len(unseen) == len(found):
        raise InputError(
            f"No test label is a training label: one has {unseen[0]!r} and the other "
            f"{classes.tolist()[0]!r}."
        )
    if unseen:
        note(
            f"{len(unseen):,} test class(es), such as {unseen[0]!r}, are not in the training "
            "data. Their series count as errors."
        )


def _as_one_fold(train: Dataset, test: Dataset) -> tuple[Dataset, list[Fold]]:
    """Put the test set after the training set, which makes them one fold of one collection."""
    assert train.labels is not None and test.labels is not None
    groups = train.groups
    # Series with no times count their rows, which says nothing of their rate.
    times = [
        part.times_in(train.time_unit) or list(map(np.arange, part.lengths))
        for part in (train, test)
    ]
    pool = Dataset(
        train.series + test.series,
        labels=np.concatenate([train.labels, test.labels]),
        # A model reads groups only in training, so any will do for the test series.
        groups=None if groups is None else np.resize(groups, len(train) + len(test)),
        names=train.names + test.names if train.names and test.names else None,
        channels=train.channels,
        times=times[0] + times[1] if train.times else None,
        layout=train.layout,
        zone=train.zone,
        time_unit=train.time_unit,
        target=train.target,
    )
    return pool, [Fold(np.arange(len(train)), np.arange(len(train), len(pool)))]


class _HeldOut(NamedTuple):
    """Predictions for the tested `rows`, in order.

    `details` are a classifier's scores or a regressor's intervals, if it has any. `model` is that
    of the fold with the worst single error, and `model_rows` are that fold's test rows.
    """

    rows: Integers
    predictions: Array
    details: Floats | None
    model: Any
    model_rows: Integers


def _hold_out(model: Any, data: Dataset, folds: list[Fold], description: str) -> _HeldOut:
    classes = None if data.target else class_codes(data)[0]
    predictions, details, worst = [], [], (-1.0, None, folds[0].test)
    with observer().task(description, len(folds)) as advance:
        for fold in folds:
            test = data.take(fold.test)
            fitted, answers, detail = _fit_and_predict(
                clone(model), data.take(fold.train), test, classes
            )
            predictions.append(answers)
            details += [] if detail is None else [detail]
            errors = abs(answers - test.labels) if data.target else answers != test.labels
            if detail is not None and not data.target:  # Weigh each mistake by its confidence.
                errors = errors * detail.max(axis=1)
            worst = max(worst, (float(errors.max()), fitted, fold.test), key=lambda one: one[0])
            advance(1)
    rows = np.concatenate([fold.test for fold in folds])
    order = np.argsort(rows)
    in_order = np.vstack(details)[order] if details else None
    return _HeldOut(rows[order], np.concatenate(predictions)[order], in_order, *worst[1:])


def _fit_and_predict(
    model: Any, train: Dataset, test: Dataset, classes: Array | None
) -> tuple[Any, Array, Floats | None]:
    """Return the fitted model, its predictions and their details.

    undula's own models give both in one call, so that the test features are computed only once.
    """
    if isinstance(model, Regressor):
        estimates = model.fit(train).assess(test)
        return model, estimates.predictions, estimates.intervals
    if isinstance(model, Classifier):
        assert classes is not None
        scores = np.asarray(held_out_scores(model.fit(train), test, classes))
        return model, classes[scores.argmax(axis=1)], scores
    model, unseen = model.fit(_as_arrays(train), train.labels), _as_arrays(test)
    answers = np.asarray(model.predict(unseen)).reshape(len(test))
    return model, answers, None if classes is None else held_out_scores(model, unseen, classes)


def _as_arrays(data: Dataset) -> Floats | list[Floats]:
    """Return series as other libraries take them: one array, if their lengths are equal."""
    if np.ptp(data.lengths):
        return data.series
    return np.vstack(data.series) if data.n_channels == 1 else np.stack(data.series)
