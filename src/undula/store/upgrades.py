"""Bring the records of an older file up to the present format, one version at a time.

A step works on plain data, and spells out the names and constants of its own time. It never looks
at the schema or at a model's class, which go on changing.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from undula.store.plain_data import Record, map_within

_FITTED_IN_FORMAT_1 = {
    "classifier": "classes trims_tails training_shape window representation ridge calibration "
    "familiarity",
    "clusterer": "channels window space anchors anchor_clusters",
}
_ATTRIBUTES_IN_FORMAT_1 = {
    "classifier": "features preset transform noise n_jobs random_state",
    "clusterer": "n_clusters method features distance diagram transform n_jobs random_state "
    "clustering_",
    "monitor": "false_alarm_every max_order channels_ n_seen_ quiet_until_ reference_range_",
}
_FAMILIES_IN_FORMAT_1 = {
    "fisher": "views n_components random_state compressor_ codebooks_",
    "fisher-scores": "n_components normalise summed preprocess random_state standardiser_ "
    "mixtures_",
    "peaks": "compressor_ length_ widths_ scales_ levels_",
    "topological": "dimension delay max_points",
    "betti": "diagram n_points grids_",
    "landscape": "diagram n_points n_layers grids_",
    "image": "diagram n_pixels grids_",
    "qipf": "n_modes width window softening",
    "statistical": "",
    "spectral": "n_harmonics",
    "wavelet": "wavelet n_levels",
}


def _from_format_1(record: Record) -> Record:
    """Format 1 held each object's attributes as they were, whatever anyone had set."""
    kind, old = record.kind, record.fields

    def kept(names: str) -> dict[str, Any]:
        return {name.rstrip("_"): old[name] for name in names.split() if name in old}

    if kind in _FAMILIES_IN_FORMAT_1:
        new = kept(f"{_FAMILIES_IN_FORMAT_1[kind]} n_jobs n_channels_ channels_")
        if "_sklearn_output_config" in old:
            new["output"] = old["_sklearn_output_config"]
    else:
        new = kept(_ATTRIBUTES_IN_FORMAT_1[kind]) if kind in _ATTRIBUTES_IN_FORMAT_1 else dict(old)

    if kind in _FITTED_IN_FORMAT_1 and any(name.endswith("_") for name in old):
        fitted = {name: old[f"{name}_"] for name in _FITTED_IN_FORMAT_1[kind].split()}
        if kind == "clusterer":
            fitted["transform"] = old["transform"]
        else:
            draws = np.random.RandomState(0).random_sample(old["ridge_"].fields["weights"].shape[1])
            fitted["familiarity"].fields["signs"] = np.where(draws < 0.5, 1, -1).astype(np.float32)
        new["model"] = Record(f"fitted-{kind}", fitted)
    elif kind == "monitor":
        new["state"] = {name: old["state_"][name] for name in old["state_"].dtype.names}
    elif kind == "calibration":
        new["inverse_temperature"], new["smoothing"] = new.pop("sharpness"), new.pop("doubt")
    elif kind == "familiarity":
        new |= {"magnitudes": None, "lowers_confidence": False}
    elif kind == "diagram-space":
        new["most_bars"] = 100
    # What was fitted on loops chose each delay as the first minimum of the mutual information.
    if kind == "topological" and "n_channels" in new and new["delay"] is None:
        new["delay"] = "first-minimum"
    elif new.get("diagram") == "loops" and ("grids" in new or kind == "diagram-space"):
        new["diagram"] = "first-minimum-loops"
    return Record(kind, new)


# The first takes a record of format 1 to format 2, and so on. Appending one raises the version.
_STEPS: list[Callable[[Record], Record]] = [_from_format_1]

FORMAT_VERSION = len(_STEPS) + 1


def upgraded(model: Any, format_version: int) -> Any:
    """Return plain data of the given format as the present format has it."""
    for step in _STEPS[format_version - 1 :]:
        model = _bottom_up(model, step)
    return model


def _bottom_up(value: Any, step: Callable[[Record], Record]) -> Any:
    def change(item: Any) -> Any:
        if not isinstance(item, Record):
            return item
        return step(Record(item.kind, _bottom_up(item.fields, step)))

    return map_within(value, change)
