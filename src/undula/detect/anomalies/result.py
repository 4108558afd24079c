"""What `find_anomalies` returns."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self

import numpy as np

from undula.base.arrays import Floats
from undula.base.data.dataset import Dataset
from undula.base.data.events import Event, Events
from undula.base.summary import Table, counted
from undula.detect.collection.ranking import Ranking
from undula.detect.collection.shared import Measures
from undula.detect.seasons.judgement import Band


@dataclass(frozen=True)
class Anomaly(Event):
    """One odd stretch of a series.

    Attributes
    ----------
    start, end : int
        Where it lies, as in `x[start:end]`.
    peak : int
        The sample that scores highest.
    score : float
        That sample's score.
    channels : tuple of str or int
        Every channel that is odd in it, oddest first: their names, or else their positions.
    times : tuple or None
        The stamps of its first and last samples, if the series has them.
    expected, actual : float
        The forecast for its oddest value, in the first of its `channels`, and that value, after
        any rate or transform. For a shared event, their means over the series.
    """

    peak: int
    score: float
    _: KW_ONLY
    # Not compared, since their default is NaN and would make an event unequal to itself.
    expected: float = field(default=math.nan, compare=False)
    actual: float = field(default=math.nan, compare=False)

    @property
    def direction(self) -> str:
        """Whether its oddest value was "up" or "down" on what was expected."""
        return "up" if self.actual > self.expected else "down"


@dataclass(frozen=True, repr=False, eq=False)
class Anomalies(Events[Anomaly]):
    """A sequence of `Anomaly` in order of time, with the scores that they were cut from.

    Attributes
    ----------
    events : tuple of Anomaly
        What indexing and iteration give.
    scores : ndarray
        A score for each sample, as `anomaly_scores` returns.
    threshold : float
        The score above which a peak is an event, unless `top` was given.
    first_judged : int
        The first row that was judged: 0 unless `last` or `since` was given.
    band : Band or None
        If the rows were forecast, `actual`, `expected`, `lower` and `upper`, each channels x time.
    data : Dataset
        The series that was searched, with its channel names and times.
    notes : tuple of str
        What was done to the series first, and what any reference did not fit.

    Examples
    --------
    >>> import numpy as np, undula
    >>> undula.find_anomalies(np.sin(np.arange(500) / 5))
    No anomaly in 500 samples: the highest score is ..., and the threshold is ...
    """

    scores: Floats
    threshold: float
    first_judged: int = 0
    band: Band | None = None
    transform: str | None = None
    reference: Dataset | None = None

    def counts(self, event: Anomaly) -> bool:
        """Tell whether an event passes the threshold."""
        return event.score > self.threshold

    def headline(self) -> str:
        """Say how many events pass the threshold."""
        count, n_judged = len(self.found), len(self.scores) - self.first_judged
        samples = "the last " * bool(self.first_judged) + counted(n_judged, "sample")
        anomalies = {0: "No anomaly", 1: "1 anomaly"}.get(count, f"{count:,} anomalies")
        rest = f" Listed here, but below it: {len(self) - count:,}." if len(self) > count else ""
        return (
            f"{anomalies} in {samples}: the highest score is "
            f"{self.scores.max():,.1f}, and the threshold is {self.threshold:,.1f}.{rest}"
        )

    def table(self) -> Table:
        """Return each event's place, times and score, and its channels if there are several."""
        columns: dict[str, Any] = {
            name: [getattr(event, name) for event in self] for name in ("start", "end", "peak")
        }
        if self.data.times:
            columns["start_time"] = self.data.stamps(columns["start"])
            columns["last_time"] = self.data.stamps([end - 1 for end in columns["end"]])
        columns["score"] = [event.score for event in self]
        if self.data.n_channels > 1:
            columns["channels"] = [event.channels for event in self]
        return columns | _values(self)


@dataclass(frozen=True, repr=False, eq=False)
class RankedAnomalies(Ranking[Anomaly]):
    """The anomalies in many series: a sequence of `Anomaly`, the highest score first.

    `skipped` gives the reason for each series that was not searched, and `of(name)` gives one
    series' own `Anomalies`.

    Attributes
    ----------
    threshold : float
        The score above which a peak is an event. Scores are lower among more series.

    Examples
    --------
    >>> import undula
    >>> x = np.random.default_rng(0).normal(size=(300, 3))
    >>> x[-1, 2] = -12
    >>> [(one.series, one.direction) for one in undula.find_anomalies(x, each=True, last=1)]
    [(2, 'down')]
    """

    measures = Measures("score", "expected", "actual")
    nouns = "anomaly", "anomalies"

    threshold: float
    top: int | None = None

    def counts(self, event: Anomaly) -> bool:
        """Tell whether an event passes the threshold."""
        return event.score > self.threshold

    def with_events(self, events: Iterable[Anomaly]) -> Self:
        """Return this result with more events, up to `top`."""
        ranked = super().with_events(events)
        return replace(ranked, events=ranked.events[: self.top])

    def _columns(self) -> Table:
        columns: Table = {name: self._column(name, np.int64) for name in ("start", "end", "peak")}
        columns |= self._times("start_time", "last_time")
        columns["score"] = self._column("score", np.float64)
        return (
            columns | ({"channels": self._channels()} if self.has_channels else {}) | _values(self)
        )


def _values(events: Sequence[Anomaly]) -> Table:
    return {
        name: np.array([getattr(event, name) for event in events], dtype)
        for name, dtype in (("expected", np.float64), ("actual", np.float64), ("direction", str))
    }
