"""The plainest account of a row: steps of level, in noise that is the same throughout."""

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.detect.changes.shocks import end_of_tail
from undula.detect.quantiles import median, quantile


class LevelCost:
    """The squared error about a segment's mean, in variances of the noise, summed over the rows.

    The `rows` hold only known values, and `ranks` say how many of those lie before each edge.
    """

    block = 1

    def __init__(self, rows: list[Floats], ranks: Integers, least: int, penalty: float) -> None:
        self.ranks, self.blocks = ranks, ranks.shape[1] - 1
        self.least, self.penalty = least, penalty
        self.sums = [np.cumsum([np.r_[0, row], np.r_[0, row**2]], axis=1) for row in rows]
        self.variances = [np.mean(_moves(row) ** 2) / 2 + 1e-10 for row in rows]

    def __call__(self, edges: Integers, origins: Integers) -> Floats:
        """Return the cost of the segment between each edge and its origin."""
        total = np.where(abs(origins - edges) < self.least, np.inf, 0.0)
        for errors, variance in zip(self._errors(edges, origins), self.variances, strict=True):
            total += errors / variance
        return total

    def deviance(self, edges: Integers, counts: Integers, floors: Floats) -> float:
        """Return twice the negative log-likelihood of all the segments between some edges.

        To compete fairly with a regression, it takes that one's count of values and floor of
        variance for each row.
        """
        errors = np.sum(self._errors(edges[:-1], edges[1:]), axis=1)
        known, counted = (
            np.maximum(1, one - len(edges) + 1) for one in (self.ranks[:, -1], counts)
        )
        return float(counted @ np.log(errors / known + floors + 1e-10))

    def _errors(self, edges: Integers, origins: Integers) -> list[Floats]:
        errors = []
        for sums, ranks in zip(self.sums, self.ranks, strict=True):
            here, there = ranks[edges], ranks[origins]
            plain, squares = abs(sums.take(here, axis=1) - sums.take(there, axis=1))
            errors.append(np.maximum(squares - plain**2 / np.maximum(abs(here - there), 1), 0))
        return errors


def whitened(values: Floats) -> Floats:
    """Take from each value the share of the one before that its noise clearly remembers.

    That share comes from the sizes of the moves over one sample and over two.
    """
    moves = _moves(values)
    near, far = abs(moves).sum(), abs(moves[1:] + moves[:-1]).sum()
    memory = min(1.0, (far / near) ** 2 - 1) if near else 0.0
    if memory <= 2 / np.sqrt(len(values)):
        return values
    # The noise remembers a great shock but no step, so the earlier values are taken without steps.
    every = np.r_[moves[0], np.diff(values)]
    earlier = np.where(abs(every) > end_of_tail(abs(every)), moves, every).cumsum()[:-1]
    return np.asarray(values - memory * np.r_[0, earlier])


def _moves(values: Floats) -> Floats:
    """Return the move to each value; or the usual one, at the start and at any step of level."""
    moves = np.diff(values, prepend=values[0])
    is_known = abs(moves) <= (4 * quantile(abs(moves), 0.75) or np.inf)
    is_known[0] = False
    return np.where(is_known, moves, median(moves))
