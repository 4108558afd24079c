"""Prepare a feature family for fitting, and tell what the fit kept."""

from sklearn.base import clone

from undula.features.transformer import SeriesTransformer


def fresh(family: SeriesTransformer, n_jobs: int | None, seed: int | None) -> SeriesTransformer:
    """Return an unfitted copy with these threads and, if it draws at random, this seed."""
    copy: SeriesTransformer = clone(family).set_params(n_jobs=n_jobs)
    if "random_state" in copy.get_params():
        copy.set_params(random_state=seed)
    return copy


def has_learned(family: SeriesTransformer) -> bool:
    """Tell whether a fitted family's features depend on the series that it was fitted to."""
    return bool(vars(family).keys() - vars(clone(family)).keys() - {"n_channels_", "channels_"})
