"""The tables that `undula features` and `undula predict` write, for any run of series."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from undula.base.arrays import Integers
from undula.base.data.dataset import Dataset
from undula.base.data.events import Events
from undula.base.data.rates import fast_enough
from undula.base.data.zones import in_zone
from undula.base.errors import InputError, note
from undula.base.summary import Summary, Table
from undula.convert import as_collection
from undula.families.family import Family
from undula.io.options import Options
from undula.learn.clustering.fitted import FittedClusterer
from undula.learn.feature_set import FeatureSet
from undula.learn.fitted.model import FittedModel
from undula.learn.fitted.timeline import Assessment
from undula.store.model_file import load_fitted

Predictor = FittedModel | FittedClusterer
Tabulate = Callable[[Any, Dataset, int], Table]
"""Turns a model, series and a number of threads into columns, of which the first is "series"."""


def answers_of(model: Any, data: Dataset, n_jobs: int) -> Summary | Integers:
    """Return a model's prediction for each series or, for a clusterer, its cluster."""
    fitted: Predictor = _unwrapped(model)
    if isinstance(fitted, FittedClusterer):
        return fitted.clusters(as_collection(data), n_jobs)
    return fitted.assess(as_collection(data), n_jobs)


def answer_table(answers: Summary | Integers, data: Dataset, in_full: bool = False) -> Table:
    """Tabulate `answers_of`, with each window's position and, if `in_full`, probabilities."""
    if isinstance(answers, Summary):
        table = answers.table()
    else:
        table = {"series": data.names or np.arange(len(data)), "cluster": answers}
    if data.window and data.spans is not None:
        table |= {"start": data.spans[:, 0], "end": data.spans[:, 1]}
        for name, row in (("start_time", 0), ("end_time", -1)) if data.times else ():
            table[name] = in_zone(np.array([times[row] for times in data.times or []]), data.zone)
    if in_full and isinstance(answers, Assessment):
        names = [f"probability of {name}" for name in answers.classes.tolist()]
        table |= dict(zip(names, answers.probabilities.T, strict=True))
    return table


def prediction_table(model: Any, data: Dataset, n_jobs: int) -> Table:
    """Predict and tabulate in one call, as a worker does for its part."""
    return answer_table(answers_of(model, data, n_jobs), data)


def probability_table(model: Any, data: Dataset, n_jobs: int) -> Table:
    """Do as `prediction_table` does, with each class' probability."""
    return answer_table(answers_of(model, data, n_jobs), data, in_full=True)


def timeline_of(
    model: FittedModel, data: Dataset, n_jobs: int, window: int | None = None
) -> Events[Any]:
    """Label recordings over time, less any that are too slow for the model."""
    kept = fast_enough(data, model.time_step) if model.time_step else data
    for text in kept.notes[len(data.notes) :]:
        note(text)
    return model.timeline(as_collection(kept), n_jobs, window)


def timeline_table(model: FittedModel, data: Dataset, n_jobs: int) -> Table:
    """Return a row for each event of the timelines."""
    return in_file_rows(timeline_of(model, data, n_jobs).table(), data)


def in_file_rows(table: Table, data: Dataset) -> Table:
    """Shift positions to count from the file's first row, for series that start lower down."""
    firsts = dict(zip(data.names or range(len(data)), data.first_rows.tolist(), strict=True))
    offsets = np.array([firsts.get(name, 0) for name in table["series"]], np.int64)
    counted = [name for name in ("start", "end", "peak", "index") if name in table]
    return table | {name: offsets + table[name] for name in counted}


def feature_table(model: Any, data: Dataset, n_jobs: int) -> Table:
    """Return each series' name, its label and group if it has them, and its features."""
    model, data = _unwrapped(model), as_collection(data)
    tags = {"target" if data.target else "label": data.labels, "group": data.groups}
    table: Table = {"series": data.names or np.arange(len(data))}
    table |= {name: column for name, column in tags.items() if column is not None}
    if isinstance(model, FittedModel):
        names, features = model.representation.feature_names(), model.features(data, n_jobs)
        return table | dict(zip(names, features.T, strict=True))
    families: FeatureSet = FeatureSet(None, [model]) if isinstance(model, Family) else model
    return table | families.columns(data, n_jobs)


def has_several_channels(model: Any) -> bool:
    """Tell whether a model is multichannel, so that a table's columns are one series to it."""
    if isinstance(model, Predictor):
        return model.n_channels > 1
    fitted = model.families[0] if isinstance(model, FeatureSet) else model
    return bool(fitted.n_channels_ > 1)


def options_for(model: Any, options: Options) -> Options:
    """Add to the reading options what a model knows of its input: channels, rate and window."""
    options = options.wanted(is_recording=has_several_channels(model))
    if isinstance(model, Predictor):
        # Each file keeps its rate, so that none can change another's answer.
        options = options.wanted(keeps_rates=True, model_target=getattr(model, "target", None))
        if model.time_step and not options.rate:
            options = replace(options, rate=1 / model.time_step)
        if model.window and not options.window:
            note(f"The model learned from windows of {model.window:,} samples (--window).")
            options = options.wanted(uses_annotations=getattr(model, "is_centred", False))
            options = replace(options, window=model.window)
    return options


def load_for(path: Path, *kinds: type) -> Any:
    """Open a model file, which must hold a fitted model of one of these kinds."""
    model = load_fitted(path)
    if not isinstance(model, kinds):
        kind = type(model).__name__.removeprefix("Fitted")
        raise InputError(f"{path} holds a {kind}, which this command cannot use.")
    return model


def _unwrapped(model: Any) -> Any:
    """Return the fitted model inside a scikit-learn estimator, or else the model itself."""
    return model if isinstance(model, Family) else getattr(model, "model_", model)
