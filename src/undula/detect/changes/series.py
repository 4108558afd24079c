"""Search one series for changes, with its seasons taken out."""

from dataclasses import dataclass, replace
from typing import Any, Self, get_args

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.data.dataset import Dataset
from undula.base.data.events import channel_names, event_times
from undula.base.errors import Caution, InputError
from undula.base.kernels.parallel import single_threaded_blas
from undula.base.parameters import check_choice, check_count, check_positive
from undula.detect.changes.describe import Description, describe
from undula.detect.changes.kinds import Kind
from undula.detect.changes.result import Change, Changes, RankedChanges
from undula.detect.changes.search import Answer, allowance_for, search
from undula.detect.changes.steps import sharpened, step_strength
from undula.detect.collection.members import check_searchable
from undula.detect.collection.survey import Survey
from undula.detect.preparation import Prepared, prepare
from undula.detect.seasons.adjustment import without_seasons
from undula.detect.seasons.calendar import Calendars
from undula.detect.seasons.newest import Newest
from undula.detect.seasons.year import comes_yearly, may_be_yearly

MAX_CHANGES_ASKED = 500


@dataclass(frozen=True)
class ChangeSearch:
    """The settings of `find_changes`, and the number of series that they are applied to."""

    kind: Kind
    sensitivity: float
    n_changes: int | None
    transform: str | None
    calendars: Calendars
    n_series: int = 0
    newest = Newest()

    def __post_init__(self) -> None:
        check_choice("kind", self.kind, get_args(Kind))
        check_positive("sensitivity", self.sensitivity)
        if (
            self.n_changes is not None
            and check_count("n_changes", self.n_changes, least=0) > MAX_CHANGES_ASKED
        ):
            raise InputError(
                f"n_changes is at most {MAX_CHANGES_ASKED}: raise sensitivity for more."
            )

    def among(self, survey: Survey) -> Self:
        """Return the search for one series of many, which has a higher penalty."""
        return replace(self, n_series=survey.n_series)

    def ranking(self, **fields: Any) -> RankedChanges:
        """Return a collection's result, as yet with no events."""
        return RankedChanges((), search=self.one, **fields)

    def one(self, data: Dataset, n_jobs: int | None = 1) -> Changes:
        """Search one checked series."""
        if self.n_series:
            check_searchable(data)
        calendar = self.calendars.of(data)
        evens = self.kind != "trend" and not self.transform  # An outline is of the plot as it is.
        seasonal = prepare(data, self.transform, evens=evens)
        prepared = without_seasons(seasonal, data, calendar, evens)
        allowance = allowance_for(self.n_series or 1)
        with single_threaded_blas():
            answer = search(
                prepared, self.kind, self.sensitivity / allowance, self.n_changes, n_jobs
            )
        positions, order = self._placed(prepared, answer)
        values = np.where(prepared.missing, np.nan, prepared.values)
        positions, described = _sharp_and_described(prepared, values, positions)
        if prepared is not seasonal:
            described = [
                _with_seasonal_spread(*pair, seasonal.natural)
                for pair in zip(described, describe(seasonal, positions), strict=True)
            ]
        edges = [0, *positions.tolist(), prepared.length]
        rows, changes = prepared.axis.rows(positions), []
        for at, (row, number, description) in enumerate(
            zip(rows.tolist(), order, described, strict=True)
        ):
            channel = values[description.rows[0]]
            measured = (
                abs(np.diff(channel, prepend=np.nan))
                if description.measure in ("spread", "volatility")
                else channel
            )
            is_of_size = description.measure in ("level", "slope", "spread", "volatility")
            if (
                self.n_changes is None
                and is_of_size
                and comes_yearly(prepared.axis.at_rows(measured), calendar, rows, at)
            ):
                continue
            strength = float(answer.strengths[number])
            # A kind's own strength saturates, and would not rank the steps of different series.
            if self.n_series and description.measure == "level":
                strength = max(
                    strength,
                    step_strength(prepared.natural[description.rows[0]], *edges[at : at + 3]),
                )
            change = Change(
                *(row, row, strength / allowance, str(answer.kinds[number])),
                *(description.measure, description.before, description.after),
                channels=channel_names(data, prepared.sources[description.rows]),
                times=event_times(data, row, row),
            )
            changes.append(change)
        notes = prepared.notes
        if n_yearly := len(rows) - len(changes):
            notes += (f"Left out {n_yearly:,} of the changes, which other years have too.",)
        if changes and may_be_yearly(prepared.axis.at_rows(values[described[0].rows[0]]), calendar):
            notes += (Caution("This may be a yearly cycle: it takes two years of data to tell."),)
        return Changes(tuple(changes), answer.kind, self.transform, data=data, notes=notes)

    def _placed(self, prepared: Prepared, answer: Answer) -> tuple[Integers, Integers]:
        """Return the changes' positions, each on a sample, and their numbers in the answer."""
        # Anywhere in a gap fits equally well, but the new segment is first seen just after it.
        seen = np.flatnonzero(~prepared.missing.all(axis=0))
        ranks, order = np.unique(seen.searchsorted(answer.positions), return_index=True)
        inside = (ranks > 0) & (ranks < len(seen))
        if inside.sum() < (self.n_changes or 0):
            raise InputError(
                f"n_changes is {self.n_changes}, but the series has room for only {inside.sum()} "
                f"of the kind {answer.kind}: it is too short or does not vary."
            )
        return seen[ranks[inside]], order[inside]


def _sharp_and_described(
    prepared: Prepared, values: Floats, positions: Integers
) -> tuple[Integers, list[Description]]:
    """Move each clear step to its sample, and say what changed."""
    edges, described = [0, *positions.tolist(), prepared.length], describe(prepared, positions)
    for at, description in enumerate(described):
        if description.measure == "level":
            edges[at + 1] = sharpened(values[description.rows[0]], *edges[at : at + 3])
    if edges[1:-1] == positions.tolist():
        return positions, described
    return np.array(edges[1:-1]), describe(prepared, np.array(edges[1:-1]))


def _with_seasonal_spread(
    adjusted: Description, seasonal: Description, natural: Floats
) -> Description:
    """Describe a change of the season itself by the spread of the series, season and all.

    Adjusted for a season that has shrunk, a series would seem to have grown more varied.
    """
    widest = np.nanmax(row := natural[adjusted.rows[0]]) / 2 - np.nanmin(row) / 2
    if adjusted.measure == "spread" and max(adjusted.before, adjusted.after) > widest:
        return seasonal
    if adjusted.measure in ("level", "slope") or seasonal.measure != "spread":
        return adjusted
    own = abs(adjusted.after - adjusted.before) if adjusted.measure == "spread" else 0
    return seasonal if abs(seasonal.after - seasonal.before) > own else adjusted
