"""Search a prepared series, with rows that are seldom sampled, or cyclic, apart from the rest."""

import math
from itertools import compress
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array, Floats, Integers
from undula.detect.changes.kinds import Kind, changes_of_kind
from undula.detect.changes.partition import NOTHING, Found
from undula.detect.changes.rows import Rows, searched_rows
from undula.detect.changes.tones import without_tones
from undula.detect.cycle import Cycle
from undula.detect.preparation import Prepared
from undula.detect.windows import SHORT


class Answer(NamedTuple):
    """The kind that answered, and each change's position on the grid, strength and kind."""

    kind: str
    positions: Integers
    strengths: Floats
    kinds: Array


def search(
    prepared: Prepared,
    kind: Kind = "auto",
    sensitivity: float = 1.0,
    count: int | None = None,
    n_jobs: int | None = 1,
) -> Answer:
    """Return the changes that pay `1 / sensitivity` penalties, or up to `count` of the best.

    For the kind "noise" a strength is a log-likelihood ratio, in penalties. The chance of a false
    change then falls geometrically as `1 / sensitivity` grows.
    """
    rows = searched_rows(prepared, keep_exact=bool(count))
    if not len(rows.values):
        return _answer("noise" if kind == "auto" else kind, NOTHING)
    groups = [(*part, at) for group, at in _groups(rows) for part in _by_cycle(group, kind)]
    allowance = allowance_for(len(groups))
    answers = []
    for group, cycles, positions in groups:
        name, found = changes_of_kind(group, cycles, kind, sensitivity / allowance, count, n_jobs)
        answers.append(
            (_answer(name, Found(positions[found.indices], found.strengths / allowance)), positions)
        )
    return _merged(answers, count)


def allowance_for(n_searches: int) -> float:
    """Return the factor on the penalty that keeps false changes rare among so many searches."""
    return 1 + math.log(n_searches) / 6


def _groups(rows: Rows) -> list[tuple[Rows, Integers]]:
    """Group apart the rows that are sampled far less often, each group with its positions.

    Their gaps would rule out the other rows' windows. A group that is mostly gaps has them removed.
    """
    shares = rows.missing.mean(axis=1)
    members: dict[bytes, list[int]] = {}
    for row in np.argsort(shares, kind="stable"):
        is_apart = shares[row] > shares.min() + (1 - shares.min()) / 4
        members.setdefault(rows.missing[row].tobytes() if is_apart else b"", []).append(row)
    groups = []
    for chosen in members.values():
        group, positions = rows.only(np.sort(chosen)), np.arange(rows.length)
        seen = np.flatnonzero(~group.missing.all(axis=0))
        if 2 * len(seen) <= rows.length or 2 * len(seen) < SHORT:
            group = Rows(group.values[:, seen], group.missing[:, seen], group.elapsed[seen])
            positions = seen
        groups.append((group, positions))
    return groups


def _by_cycle(rows: Rows, kind: Kind) -> list[tuple[Rows, list[Cycle]]]:
    """Find the rows' cycles. One would mask or mimic changes in rows with none, so part those."""
    if kind == "trend":
        return [(rows, [])]
    values, cycles = map(list, zip(*map(without_tones, rows.values, rows.missing), strict=True))
    rows = rows._replace(values=np.array(values))
    is_cyclic = np.array([cycle.period > 0 for cycle in cycles])
    if kind != "auto" or rows.length < SHORT or is_cyclic.all() or not is_cyclic.any():
        return [(rows, cycles)]
    return [(rows.only(part), list(compress(cycles, part))) for part in (~is_cyclic, is_cyclic)]


def _answer(kind: str, found: Found) -> Answer:
    return Answer(kind, *found, np.full(len(found.indices), kind))


def _merged(answers: list[tuple[Answer, Integers]], count: int | None) -> Answer:
    """Add to the first group's changes those of the others that are not within two readings."""
    (kind, positions, strengths, kinds), _ = answers[0]
    for more, readings in answers[1:]:
        ranks = readings.searchsorted(positions)
        apart = np.abs(readings.searchsorted(more.positions)[:, None] - ranks)
        new = (apart > max(2, min(20, len(readings) // 50))).all(axis=1)
        kind = kind if len(positions) or not new.any() else more.kind
        positions, strengths = (
            np.r_[positions, more.positions[new]],
            np.r_[strengths, more.strengths[new]],
        )
        kinds = np.r_[kinds, more.kinds[new]]
    kept = np.argsort(-strengths, kind="stable")[:count]
    kept = kept[positions[kept].argsort()]
    return Answer(kind, positions[kept], strengths[kept], kinds[kept])
