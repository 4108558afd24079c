"""Score every row of a series, and the relations between its rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats
from undula.base.errors import Caution
from undula.detect.anomalies.evidence import Evidence, Relation
from undula.detect.anomalies.gather import gather, gather_relations, gather_switch
from undula.detect.anomalies.rows import LEAST_MOVES, Trace
from undula.detect.preparation import Prepared
from undula.detect.preparation.treatment import has_two_values

THRESHOLD = 5.0  # Scores are reported on a scale on which each detector's gate is this.


class Findings(NamedTuple):
    """The evidence about a prepared series, whose rows are known by their numbers.

    Attributes
    ----------
    series : Prepared
        What was examined.
    scores : ndarray
        One score for each of the user's samples, which a clean series keeps under `THRESHOLD`.
    rows : dict
        The evidence about each row that was scored.
    relations : list
        The close relations between rows.
    notes : tuple of str
        What was done to the series, and what was left out.
    """

    series: Prepared
    scores: Floats
    rows: dict[int, Evidence]
    relations: list[Relation]
    notes: tuple[str, ...]


def examine(
    series: Prepared,
    reference: Prepared | None = None,
    *,
    names: Sequence[str] | None = None,
    n_series: int = 1,
    n_jobs: int | None = -1,
) -> Findings:
    """Gather the evidence about a series, beside any reference that was prepared like it.

    The gate is set so that `n_series` clean series like this one seldom have an event between
    them. `names` are the channels' names, for the notes.
    """
    traces = list(map(Trace, series.values, series.missing))
    usual = list(map(Trace, reference.values, reference.missing)) if reference else None
    both = np.hstack([reference.natural, series.natural]) if reference else series.natural
    switches = [row for row, values in enumerate(both) if _is_switch(values)]
    commands = _commands(switches, traces, usual or traces)
    scored = [
        row
        for row, varies in enumerate(series.varies)
        if row not in commands and (varies or reference)
    ]
    n_rows = n_series * len(scored)
    rows = {}
    for row in scored:
        pair = traces[row], usual[row] if usual else None
        rows[row] = gather_switch(*pair) if row in switches else gather(*pair, n_rows, n_jobs)
    relations = []
    if len(related := [row for row in scored if row not in switches and series.varies[row]]) > 1:
        # Zero the reference for a row that it does not fit, so that the row joins no relation.
        basis = usual and [
            usual[row]._replace(values=rows[row].fits * usual[row].values) for row in related
        ]
        for one in gather_relations([traces[row] for row in related], basis, n_rows):
            relations.append(one._replace(rows=[related[member] for member in one.rows]))

    def listed(chosen: list[int]) -> str:
        channels = np.unique(series.sources[chosen])
        return ", ".join(repr(names[at]) if names else str(at) for at in channels)

    notes = list(series.notes)
    if commands:
        notes.append(f"Left out these on/off channels, as commands: {listed(commands)}.")
    unfit = [row for row, evidence in rows.items() if not evidence.fits]
    unfit += [row for members, evidence, _ in relations if not evidence.fits for row in members]
    if unfit:
        which = f"these channels: {listed(unfit)}" if series.sources[-1] else "the series"
        caution = (
            f"The reference does not fit {which}. Either it comes from other conditions, or the "
            "fault lasts throughout. What it does not fit was judged without it."
        )
        notes.append(Caution(caution))
    scores = _combined(rows, relations, switches, series.length)
    return Findings(series, series.axis.at_rows(THRESHOLD * scores), rows, relations, tuple(notes))


def _combined(
    rows: dict[int, Evidence],
    relations: list[Relation],
    switches: list[int],
    length: int,
) -> Floats:
    """Return one score for each position, which is over the gate wherever that of any row is.

    Beyond the gate, sensors add up, so that a fault which shows in many outranks a glitch in one.
    """
    scores = np.zeros((max(rows, default=0) + 1, length), dtype=np.float32)
    for row, evidence in rows.items():
        scores[row, evidence.positions] = evidence.scores
    oddest = scores.max(axis=0).astype(np.float64)
    total = np.full(length, 0.5)
    for row in rows.keys() - set(switches):
        total += np.maximum(scores[row] - 0.5, 0)
    combined = np.where(oddest > 1, np.maximum(oddest, total), oddest)
    for members, evidence, _ in relations:
        at = evidence.positions
        # A row that is odd by itself breaks its relations, and has been counted.
        is_new = scores[members].max(axis=0)[at] <= 1
        combined[at] = np.maximum(combined[at], is_new * evidence.scores)
    return np.asarray(combined)


def _is_switch(values: Floats) -> bool:
    """Tell whether a row is only ever on, or off at zero. Any other pair of values is a reading."""
    known = values[~np.isnan(values)]
    return has_two_values(known) and not known.all()


def _commands(switches: list[int], traces: list[Trace], usual: list[Trace]) -> list[int]:
    """Pick the switches that seldom move, if together they move often: an operator's commands.

    One that seldom moves in the reference counts too, since that cannot show what is usual for it.
    """
    own, known = (
        {row: int(np.count_nonzero(np.diff(some[row].known()))) for row in switches}
        for some in (traces, usual)
    )
    seldom = [row for row in switches if min(own[row], known[row]) < LEAST_MOVES]
    # One switch cannot make up the count alone, since its moves may be the fault.
    n_moves = sum(min(own[row], LEAST_MOVES - 1) for row in seldom)
    return seldom if n_moves >= LEAST_MOVES else []
