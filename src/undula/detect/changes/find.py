"""The entry point: check the input, search, and report."""

from typing import Any

from undula.detect.changes.kinds import Kind
from undula.detect.changes.series import ChangeSearch
from undula.detect.collection.run import search_any
from undula.detect.preparation import Circular
from undula.detect.seasons.calendar import Calendars
from undula.detect.seasons.holidays import HolidayChoice, Holidays


def find_changes(
    x: Any,
    kind: Kind = "auto",
    *,
    each: bool = False,
    holidays: HolidayChoice = None,
    sensitivity: float = 1.0,
    n_changes: int | None = None,
    transform: str | None = None,
    circular: Circular = None,
    n_jobs: int | None = -1,
) -> Any:
    """Find where a series changes. "Nowhere" is a possible answer.

    Parameters
    ----------
    x : array-like, data frame or Dataset
        One series: 1-D, or time x channels. NaN marks a gap, which is never a change. Or a
        collection, such as a long table or a folder, of which each series is searched alone.
    kind : {"auto", "pattern", "trend", "noise"}
        What changes: how windows of the signal look; its outline on a plot, by level and slope; or
        its level, slope, variance or autocorrelation, beyond what its noise explains. "auto" looks
        for any change, and outlines a series that wanders.
    each : bool
        Search each column alone too, and not as the channels of one series.
    holidays : str, path or list of dates, optional
        Days to leave out: a country, such as "US" or "DE-BY", a file of dates, or the dates.
    sensitivity : float
        Divides the penalty on a change: 2 finds weaker changes, and 0.5 only stronger ones.
    n_changes : int, optional
        Return exactly this many changes, the best that there are, whatever their strength.
    transform : {"log-returns", "difference", "zscore", "minmax"}, optional
        What to do to each channel first. Indices stay those of `x`.
    circular : bool, or channels by name or position, optional
        The channels that are angles. By default, those that plainly wrap around.
    n_jobs : int
        Threads to use; -1 means every core.

    Returns
    -------
    Changes or RankedChanges
        A sequence of changes, each with its channels and what it went from and to. It also has
        their `indices` and `strengths`, and the `kind` that answered. For a collection they come
        strongest first, each with its `series`.

    Examples
    --------
    >>> import numpy as np
    >>> x = np.random.default_rng(0).normal(size=1000)
    >>> find_changes(x).indices
    array([], dtype=int64)
    >>> x[600:] += 4
    >>> changes = find_changes(x)
    >>> changes.indices, changes.kind
    (array([600]), 'noise')
    """
    calendars = Calendars(Holidays.of(holidays))
    search = ChangeSearch(kind, sensitivity, n_changes, transform, calendars)
    return search_any(search, x, each, circular, n_jobs)
