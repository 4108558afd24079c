"""`undula train`: evaluate, fit and save a classifier, a regressor or a novelty detector."""

import os
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import Any

from undula.base.data.dataset import Dataset
from undula.base.data.rates import common_step
from undula.base.errors import InputError, note
from undula.cli.options import Features, Jobs, Json, Report, Seed, Transform, listed
from undula.cli.reading import Reading, read_many
from undula.cli.terminal import records, say, show_json, show_table
from undula.io.labels.stretches import annotated_stretches, usual_length
from undula.learn.classifier import Classifier
from undula.learn.evaluation.evaluate import evaluate
from undula.learn.evaluation.folds import TooFewToValidate
from undula.learn.evaluation.result import Evaluation, RegressionEvaluation
from undula.learn.novelty_detector import NoveltyDetector
from undula.learn.regressor import Regressor
from undula.store.atomic import check_outputs
from undula.store.model_file import save

_CLASSIFIER_METRICS = (
    "accuracy",
    "interval",
    "balanced_accuracy",
    "auc",
    "baseline",
    "fair_accuracy",
    "fair_length",
    "n_folds",
    "confusion",
)
_REGRESSOR_METRICS = (
    "rmse",
    "mae",
    "r2",
    "baseline_rmse",
    "baseline_mae",
    "baseline_r2",
    "coverage",
    "fair_rmse",
    "fair_length",
    "n_folds",
)
_MOST_GROUPS_SHOWN = 10
_MOST_CHANNELS = 16  # More columns than this are likelier to be recordings than channels.


def train(
    data: Path,
    *,
    test: Path | None = None,
    model: Path | None = None,
    normal: bool = False,
    false_alarm_rate: float | None = None,
    features: Features = None,
    preset: str = "default",
    noise: float = 0.0,
    transform: Transform = None,
    folds: int = 5,
    report: Report = None,
    json: Json = False,
    jobs: Jobs = -1,
    seed: Seed = 0,
    reading: Reading = Reading(),
) -> None:
    """Evaluate, fit and save a model: of classes, of a number (--target), or of what is --normal.

    Parameters
    ----------
    data
        A file or folder of series.
    test
        Labelled series to test on, in place of cross-validating. The model never learns them.
    model
        Where to save the model. By default it is a new file in this folder, named after DATA.
    normal
        Take all the series for normal, and learn to flag those that are unlike them.
    false_alarm_rate
        With --normal, the share of normal series that may be flagged; by default, 0.05.
    preset
        "fast" gives up a little of a classifier's accuracy for speed.
    noise
        Also learn from copies with this much noise added, in standard deviations, such as 0.1.
    folds
        The number of folds in cross-validation.
    """
    check_outputs([model, report], [data, test, reading.labels])
    settings: dict[str, Any] = {"features": listed(features), "transform": transform}
    settings |= {"n_jobs": jobs, "random_state": seed}
    if normal and (test or noise or reading.target):
        raise InputError("--normal takes no --test, --noise or --target.")
    if false_alarm_rate is not None and not normal:
        raise InputError("--false-alarm-rate goes with --normal.")
    series, reading = _read(data, reading.wanted(uses_annotations=not normal))
    if preset != "default" and (normal or series.target):
        raise InputError("--preset is for a classifier. For speed, choose --features.")
    _check_task(series, reading, normal)

    result = held_out = None
    fitted: Any
    if normal:
        settings |= {} if false_alarm_rate is None else {"false_alarm_rate": false_alarm_rate}
        if series.labels is not None and not series.target and len(set(series.labels)) > 1:
            note(f"Took all {len(set(series.labels)):,} classes for normal.")
        fitted = NoveltyDetector(**settings).fit(series)
    else:
        settings["noise"] = noise
        fitted = Regressor(**settings) if series.target else Classifier(preset=preset, **settings)
        if test and not reading.rate and (step := common_step(series, series.axes())):
            reading = replace(reading, rate=1 / step)  # So that its windows span the same time.
        held_out = None if test is None else read_many(test, reading)
        try:
            result = evaluate(fitted, series, test=held_out, n_folds=folds, random_state=seed)
        except TooFewToValidate as reason:
            note(f"{reason} The model's accuracy is unknown: add series, or give --test.")
        fitted = result.model if result and result.model else fitted.fit(series)
    model = model or _unused_name(data)
    if model:
        save(fitted, model)
    if report:
        from undula.report.pages.training import training_page

        training_page(fitted, result, series, held_out).write(
            report, data, test=test, transform=transform, model=model
        )

    if json:
        saved = None if model is None else str(model)
        show_json({**_as_json(result, fitted), "n_series": len(series), "model": saved})
        return
    if normal:
        say(fitted.model_.promise())
    if result:
        _show(result)
    if model:
        say(f"Saved a model of {len(series):,} series to {model}.")


def _read(data: Path, reading: Reading) -> tuple[Dataset, Reading]:
    """Read the series, as windows around their annotations if they have no other labels."""
    series = read_many(data, reading)
    if (
        reading.purpose.uses_annotations
        and series.labels is None
        and (marks := annotated_stretches(series))
    ):
        if not (window := usual_length(marks)):
            raise InputError("To learn from the annotated intervals, cut them with --window.")
        note(
            f"Took the labels from the annotations, with {window:,} samples about each (--window)."
        )
        series = read_many(data, reading := replace(reading, window=window))
    return series, reading


def _check_task(series: Dataset, reading: Reading, normal: bool) -> None:
    """Refuse what is surely a misreading, from which a model would learn nothing of use."""
    if (
        normal
        and series.layout == "wide"
        and not reading.layout
        and 1 < len(series) <= _MOST_CHANNELS
    ):
        raise InputError(
            f"If these {len(series)} columns are the channels of one recording, cut it with "
            "--window. If each is a recording of its own, say --layout wide."
        )
    if series.target and series.labels is not None and len(set(series.labels.tolist())) == 1:
        raise InputError(
            f"Every series has the same {series.target!r}, {series.labels[0]:g}. If it changes "
            "within them, cut them with --window."
        )


def _show(result: Evaluation | RegressionEvaluation) -> None:
    for sentence in result.sentences():
        say(sentence)
    table = result.table()
    if isinstance(result, Evaluation):
        show_table(table)
    elif (count := len(table["group"])) > 1:
        show_table({name: column[:_MOST_GROUPS_SHOWN] for name, column in table.items()})
        if count > _MOST_GROUPS_SHOWN:
            say(f"({count - _MOST_GROUPS_SHOWN:,} more, with smaller errors: --json lists all)")


def _unused_name(data: Path) -> Path | None:
    """Name the model after its data, replacing no earlier one."""
    if not os.access(Path(), os.W_OK):
        note("The model was not saved, as this folder is read-only. Give --model FILE.")
        return None
    stem = data.resolve().stem
    names = (Path(f"{stem}-{n}.undula" if n > 1 else f"{stem}.undula") for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _as_json(result: Any, fitted: Any) -> dict[str, Any]:
    if isinstance(fitted, NoveltyDetector):
        return {"false_alarm_rate": fitted.false_alarm_rate}
    rows = records(result.table()) if result else []
    if isinstance(fitted, Regressor):
        names, own = list(_REGRESSOR_METRICS), {"target": fitted.model_.target, "per_group": rows}
    else:
        names = list(_CLASSIFIER_METRICS)
        own = {"classes": result.classes if result else fitted.classes_, "per_class": rows}
    return {
        **{name: result and getattr(result, name) for name in names},
        **own,
        "findings": [asdict(finding) for finding in result.findings] if result else [],
    }
