"""Quantiles without NumPy's fixed cost, which on a short series exceeds all the arithmetic."""

import numpy as np

from undula.base.arrays import Array, Floats


def quantiles(values: Array, *shares: float) -> list[float]:
    """Return what `np.quantile` does, for a row of finite values.

    Examples
    --------
    >>> quantiles(np.array([4, 0, 2]), 0.25, 1)
    [1.0, 4.0]
    """
    ranked, found = np.sort(values), []
    for share in shares:
        rank, beyond = divmod(share * (len(ranked) - 1), 1)
        low, high = float(ranked[int(rank)]), float(ranked[int(rank) + (beyond > 0)])
        found.append(low + beyond * (high - low) if high > low else low)
    return found


def quantile(values: Array, share: float) -> float:
    """Return one of the `quantiles`."""
    return quantiles(values, share)[0]


def median(values: Array) -> float:
    """Return the median of a row of finite values."""
    return quantile(values, 0.5)


def order_statistic(values: Floats, share: float) -> float:
    """Return a quantile with no interpolation."""
    rank = min(int(share * len(values)), len(values) - 1)
    return float(np.partition(values, rank)[rank])


def column_medians(table: Floats) -> Floats:
    """Return what `np.nanmedian(table, axis=0)` does, far faster and with no warning.

    Examples
    --------
    >>> column_medians(np.array([[1, np.nan], [np.nan, np.nan], [4, np.nan]]))
    array([2.5, nan])
    """
    ranked, counts = np.sort(table, axis=0), (~np.isnan(table)).sum(axis=0)
    columns = np.arange(table.shape[1])
    return np.asarray(ranked[(counts - 1) // 2, columns] / 2 + ranked[counts // 2, columns] / 2)
