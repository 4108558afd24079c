"""Join a series to the reference that precedes it, and find which rows are to be judged."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from undula.base.data.channels import each_column
from undula.base.data.dataset import Dataset
from undula.base.errors import InputError
from undula.base.summary import cell_text
from undula.detect.anomalies.reference import in_phase, matched
from undula.detect.anomalies.stretches import SHORTEST
from undula.detect.anomalies.views import BLOCKS
from undula.detect.collection.members import alone, check_searchable, clock
from undula.detect.seasons.calendar import Calendar, Calendars
from undula.detect.seasons.newest import Newest


class History(NamedTuple):
    """A series, preceded by the `n_borrowed` rows of any reference that is its past.

    It `is_late` if it lacks the newest rows of its collection.
    """

    data: Dataset
    calendar: Calendar
    n_borrowed: int
    first_judged: int
    reference: Dataset | None
    is_late: bool

    @property
    def n_judged(self) -> int:
        """The number of rows that are to be judged."""
        return int(self.data.lengths[0]) - self.first_judged

    @property
    def has_few_new(self) -> bool:
        """Whether there is a past, and too few rows after it to fill a window."""
        return bool(self.first_judged) and self.n_judged < BLOCKS


@dataclass(frozen=True)
class Histories:
    """Gives each series its history.

    The `reference` is one series for all, or a collection with one of each name. In a collection,
    `usual_end` is the time that most series have reached, and `latest` the newest of any.
    """

    reference: Dataset | None
    calendars: Calendars
    newest: Newest
    usual_end: float = -math.inf
    latest: float | None = None

    def of(self, data: Dataset) -> History:
        """Return the history of one series, or refuse it if it has nothing to judge."""
        first, reference = self.newest.first_row(data), self._reference_for(data)
        overdue_at = self._overdue_at(data)
        if self.newest:
            self._check_new_rows(data, first, is_behind=self.usual_end > overdue_at)
        whole, n_borrowed = data, 0
        is_few = not first and data.lengths[0] < SHORTEST
        if reference and (is_few or _comes_before(reference, data)):
            whole = _after(reference, data)
            n_borrowed = int(whole.lengths[0] - data.lengths[0])
        if self.latest is not None:
            check_searchable(whole)
        is_late = self.latest is not None and self.latest > overdue_at
        calendar = self.calendars.of(whole)
        return History(whole, calendar, n_borrowed, n_borrowed + first, reference, is_late)

    def _overdue_at(self, data: Dataset) -> float:
        """Return the time past which a series has none of its collection's `last` rows."""
        if self.latest is None or not self.newest.last or len(times := clock(data)) < 2:
            return math.inf
        step = np.median(np.diff(times[-BLOCKS:]))
        # A tenth of a step allows for short months, and for days on which the clocks change.
        return float(times[-1] + (self.newest.last - 0.1) * step)

    def _check_new_rows(self, data: Dataset, first: int, is_behind: bool) -> None:
        if not first and self.reference is None:
            raise InputError("It has no rows before those that are to be judged.")
        seen = np.flatnonzero(~np.isnan(data.series[0]).all(axis=0))
        if is_behind or seen[-1] < first:
            stamps = data.stamps(seen[-1:])
            when = f"row {seen[-1]:,}" if stamps is None else cell_text(stamps[0])
            raise InputError(f"It has no value after {when}.")

    @cached_property
    def _by_name(self) -> dict[str, tuple[Dataset, int]]:
        """Index the reference's series by name. A wide table's columns count as series."""
        if self.reference is None:
            return {}
        known = self.reference if self.latest is None else each_column(self.reference)
        return {name: (known, index) for index, name in enumerate(known.names or [])}

    def _reference_for(self, data: Dataset) -> Dataset | None:
        if self.reference is None:
            return None
        name = data.names[0] if data.names else ""
        if len(self.reference) > 1 and name not in self._by_name:
            raise InputError("The reference has no series of its name.")
        return matched(alone(*self._by_name.get(name, (self.reference, 0))), data)


def _comes_before(reference: Dataset, data: Dataset) -> bool:
    return reference.is_dated and data.is_dated and bool(clock(reference)[-1] < clock(data)[0])


def _after(reference: Dataset, data: Dataset) -> Dataset:
    past, times = reference.series[0], None
    if reference.is_dated and data.is_dated:
        times = [np.concatenate([*(reference.times or []), *(data.times or [])])]
    elif data.lengths[0] >= BLOCKS:  # With fewer rows, a fault could pass for another phase.
        past = in_phase(past, data.series[0])
    return replace(data, series=[np.hstack([past, data.series[0]])], times=times)
