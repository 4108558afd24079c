"""Search some rows for one kind of change, or let the kind that suits them answer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from undula.base.data.scaling import standardised
from undula.detect.changes.curves import MOST_WAVES, smooth_curve
from undula.detect.changes.noise import Tested, noise_changes
from undula.detect.changes.partition import NOTHING, Found
from undula.detect.changes.pattern import count_in_whole, pattern_changes
from undula.detect.changes.rows import Rows, without_drift
from undula.detect.changes.scan import segment
from undula.detect.changes.shocks import with_normal_shocks
from undula.detect.changes.steps import with_large_steps
from undula.detect.changes.trend import TrendCost, keeps_returning, wanders
from undula.detect.changes.waveform import cuts_waveform
from undula.detect.cycle import Cycle, only_repeats
from undula.detect.windows import SHORT

Kind = Literal["auto", "pattern", "trend", "noise"]


def changes_of_kind(
    rows: Rows,
    cycles: list[Cycle],
    kind: Kind,
    sensitivity: float,
    count: int | None,
    n_jobs: int | None,
) -> tuple[str, Found]:
    """Return the kind that answered, and its changes. A trend needs no `cycles`."""
    if kind == "trend":
        return kind, segment(TrendCost(rows), sensitivity, count)
    if count:  # The tests that choose a kind or a pair of rows need the usual penalty.
        name, found = changes_of_kind(rows, cycles, kind, sensitivity, None, n_jobs)
        if len(found.indices) == count:
            return name, found
    each = list(zip(rows.values, rows.missing, cycles, strict=True))
    if not count:
        rows = rows.only(np.array([not only_repeats(*row) for row in each]))
        if not len(rows.values):
            return "pattern" if kind == "auto" else kind, NOTHING
    cycle = max(cycles, key=lambda cycle: cycle.share)
    search = _Search(rows, cycle, sensitivity, count, n_jobs)
    if kind != "auto":
        return kind, search.noise.found if kind == "noise" else search.pattern()
    # Linear noise swells, fades and strays by chance, which the other kinds would take for regimes.
    # In a short row, a cycle can pass for it.
    is_linear = rows.length >= SHORT or not cycle.least_length
    is_linear = is_linear and all(with_normal_shocks(row).is_linear for row in rows.values)
    if is_linear and search.are_enough(search.noise.found):
        return "noise", search.noise.found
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

    @cached_property
    def noise(self) -> Tested:
        return noise_changes(self.rows, self.cycle.least_length, self.sensitivity, self.count)

    def pattern(self) -> Found:
        steady, least = without_drift(self.rows, self.cycle.period), self.cycle.least_length
        return pattern_changes(steady, least, self.sensitivity, self.count, self.n_jobs)

    def outline_or_noise(self) -> tuple[str, Found]:
        """Outline rows that wander, if the test of noise has its doubts and draws them worse."""
        noise, fits, is_calm = self.noise
        # The test takes the swings of a cycle for noise, and beside those anything is calm.
        if is_calm and not self.cycle.least_length:
            return self._without_outline()
        # The swings of a minor cycle are no part of the outline.
        cost = TrendCost(self.rows, min(self.cycle.least_length, self.rows.length // 8))
        outline = segment(cost, self.sensitivity, self.count)
        if not len(outline.indices):
            return self._without_outline()
        saved = cost.total(noise.indices) - cost.total(outline.indices)
        # A cycle keeps returning too, whatever the level beneath it does.
        is_noise = not self.cycle.least_length and all(map(keeps_returning, self.rows.values))
        is_needless = is_noise or saved * self.sensitivity <= cost.penalty
        if fits and is_needless and self.are_enough(noise):
            return "noise", noise
        return "trend", self._with_steps(outline)

    def pattern_or_noise(self) -> tuple[str, Found]:
        """Take the changes of pattern if they show more, or the model of noise does not fit."""
        is_long = self.rows.length >= SHORT
        if self.cycle.least_length and is_long:
            return "pattern", self._with_steps(self.pattern())
        noise, fits, _ = self.noise
        is_waveform = is_long and cuts_waveform(self.rows, noise.indices)
        fits = fits and not (is_waveform or self.cycle.least_length)
        if not fits or (is_long and self._pattern_shows_more(noise)):
            pattern = self.pattern()
            if is_long and not (len(pattern.indices) or fits or is_waveform or self.count):
                glaring = _glaring(noise, self.sensitivity)
                if len(glaring.indices):
                    return "noise", self._with_steps(glaring)
            # Where its model is wrong, noise finds changes in anything. So "none" is an answer.
            if (len(pattern.indices) or (is_long and not fits)) and self.are_enough(pattern):
                return "pattern", self._with_steps(pattern)
        if self.are_enough(noise):
            return "noise", noise
        # The segments of an outline can be the shortest.
        return "trend", segment(TrendCost(self.rows), self.sensitivity, self.count)

    def _without_outline(self) -> tuple[str, Found]:
        return self.pattern_or_noise() if self.cycle.period else ("noise", self.noise.found)

    def _pattern_shows_more(self, noise: Found) -> bool:
        """Look at the rows less their slow moves, which noise has judged already."""
        n_waves = min(self.rows.length // 50, MOST_WAVES)
        quick = [standardised(row - smooth_curve(row, n_waves)) for row in self.rows.values]
        n_seen = count_in_whole(self.rows._replace(values=np.array(quick)), self.sensitivity)
        return bool(n_seen > np.sum(noise.strengths * self.sensitivity >= 1))

    def are_enough(self, found: Found) -> bool:
        return len(found.indices) >= (self.count or 0)

    def _with_steps(self, found: Found) -> Found:
        if self.count or (self.cycle.period and not self.cycle.least_length):
            return found
        return with_large_steps(found, self.rows, self.cycle.least_length, self.sensitivity)


def _glaring(found: Found, sensitivity: float) -> Found:
    """Keep the changes that pay four times over, which no misfit of the model explains."""
    is_kept = found.strengths * sensitivity >= 4
    return Found(found.indices[is_kept], found.strengths[is_kept])
