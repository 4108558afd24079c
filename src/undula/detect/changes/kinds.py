"""Search some rows for one kind of change, or let the kind that suits them answer."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from undula.base.data.scaling import standardised
from undula.detect.changes.curves import smooth_curve
from undula.detect.changes.cycle import Cycle, cycle_of, only_repeats
from undula.detect.changes.noise import Tested, noise_changes
from undula.detect.changes.partition import NOTHING, Found
from undula.detect.changes.pattern import pattern_changes
from undula.detect.changes.rows import Rows, without_drift
from undula.detect.changes.scan import segment
from undula.detect.changes.steps import with_large_steps
from undula.detect.changes.trend import TrendCost, wanders

Kind = Literal["auto", "pattern", "trend", "noise"]

SHORT = 200  # With fewer samples, windows have little power.
# Noise gives weak changes of pattern by chance, but seldom one of this strength.
_UNCONFIRMED = 3.0


def changes_of_kind(
    rows: Rows, kind: Kind, sensitivity: float, count: int | None, n_jobs: int | None
) -> tuple[str, Found]:
    """Return the kind that answered, and its changes."""
    if kind == "trend":
        return kind, segment(TrendCost(rows), sensitivity, count)
    cycles = list(map(cycle_of, rows.values, rows.missing))
    each = list(zip(rows.values, rows.missing, cycles, strict=True))
    if not count:
        rows = rows.only(np.array([not only_repeats(*row) for row in each]))
        if not len(rows.values):
            return "pattern" if kind == "auto" else kind, NOTHING
    cycle = max(cycles, key=lambda cycle: cycle.share)
    search = _Search(rows, cycle, sensitivity, count, n_jobs)
    if kind != "auto":
        return kind, search.noise().found if kind == "noise" else search.pattern()
    if np.mean([wanders(*row) for row in each]) > 0.5:
        return search.outline_or_noise()
    return search.pattern_or_noise()


@dataclass(frozen=True)
class _Search:
    """Noise is the one kind that is a test, and places changes best, so it answers where it can."""

    rows: Rows
    cycle: Cycle
    sensitivity: float
    count: int | None
    n_jobs: int | None

    def noise(self) -> Tested:
        return noise_changes(self.rows, self.cycle.least_length, self.sensitivity, self.count)

    def pattern(self, known: Tested | None = None) -> Found:
        """Search the rows less their steady slopes, and less any curve that is `known`."""
        rows, changes = self.rows, known.found if known else NOTHING
        if known and known.n_waves:
            curves = [smooth_curve(values, known.n_waves) for values in rows.values]
            rows = rows._replace(values=np.array(list(map(standardised, rows.values - curves))))
        steady = without_drift(rows, self.cycle.period, changes.indices)
        least = self.cycle.least_length
        return pattern_changes(steady, least, self.sensitivity, self.count, self.n_jobs)

    def outline_or_noise(self) -> tuple[str, Found]:
        """Outline rows that wander, unless the changes of noise draw them as well."""
        cost = TrendCost(self.rows)
        outline = segment(cost, self.sensitivity, self.count)
        if not len(outline.indices):
            return self.pattern_or_noise() if self.cycle.period else ("noise", self.noise().found)
        noise, fits, _ = self.noise()
        saved = cost.total(noise.indices) - cost.total(outline.indices)
        if fits and saved * self.sensitivity <= cost.penalty and self._are_enough(noise):
            return "noise", noise
        return "trend", self._with_steps(outline)

    def pattern_or_noise(self) -> tuple[str, Found]:
        """Take the changes of pattern if they show more, or the model of noise does not fit."""
        is_long = self.rows.length >= SHORT
        if self.cycle.least_length and is_long:
            return "pattern", self.pattern()
        tested = self.noise()
        noise, fits = tested.found, tested.fits and not self.cycle.least_length
        pattern = self.pattern(tested if fits else None)
        strengths, others = (one.strengths * self.sensitivity for one in (pattern, noise))
        shows_more = np.sum(strengths >= 1) > np.sum(others >= 1) and max(strengths) >= _UNCONFIRMED
        can_answer = len(strengths) or (self.cycle.period and is_long)
        if can_answer and (shows_more or not fits) and self._are_enough(pattern):
            return "pattern", self._with_steps(pattern)
        if self._are_enough(noise):
            return "noise", noise
        # The segments of an outline can be the shortest.
        return "trend", segment(TrendCost(self.rows), self.sensitivity, self.count)

    def _are_enough(self, found: Found) -> bool:
        return len(found.indices) >= (self.count or 0)

    def _with_steps(self, found: Found) -> Found:
        if self.count or self.cycle.period:
            return found
        return with_large_steps(found, self.rows, self.sensitivity)
