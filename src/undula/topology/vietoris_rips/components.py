"""Degree 0: sort edges into those that join two components and those that close a loop."""

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.kernel import inline_step, kernel
from undula.topology.vietoris_rips.edges import ends
from undula.topology.vietoris_rips.queue import EdgeQueue, pop, queued


def split_graph(graph: EdgeQueue, n_vertices: int) -> tuple[Floats, Floats, Integers]:
    """Empty a connected graph's queue.

    Return the lengths of the edges that join components, and the lengths and pairs of the others,
    each in the order of edges.
    """
    n_births = int(graph.pairs[0]) - (n_vertices - 1)
    joins, lengths, pairs = (
        np.empty(n_vertices - 1),
        np.empty(n_births),
        np.empty(n_births, np.int64),
    )
    _union_find(graph, np.arange(n_vertices), joins, lengths, pairs)
    return joins, lengths, pairs


@kernel
def _union_find(
    graph: EdgeQueue, parents: Integers, joins: Floats, lengths: Floats, pairs: Integers
) -> None:
    n_joins, n_births = 0, 0
    while queued(graph):
        edge = pop(graph)
        one, other = ends(edge.pair)
        one, other = _root(parents, one), _root(parents, other)
        if one != other:
            parents[one] = other
            joins[n_joins] = edge.length
            n_joins += 1
        else:
            lengths[n_births], pairs[n_births] = edge
            n_births += 1


@inline_step
def _root(parents: Integers, vertex: int) -> int:
    while parents[vertex] != vertex:
        parents[vertex] = parents[parents[vertex]]
        vertex = parents[vertex]
    return vertex
