"""Degree 0: sort edges into those that join two components and those that close a loop."""

import numpy as np

from undula.base.arrays import Integers
from undula.base.kernels.kernel import inline_step, kernel
from undula.topology.vietoris_rips.edges import Edges, empty_edges, ends
from undula.topology.vietoris_rips.queue import EdgeQueue, pop, queued


@kernel
def split_graph(graph: EdgeQueue, n_vertices: int) -> tuple[Edges, Edges]:
    """Run Kruskal's algorithm: return the spanning tree's edges (joins), and the rest (births)."""
    joins, births = empty_edges(n_vertices - 1), empty_edges(queued(graph) - (n_vertices - 1))
    parents = np.empty(n_vertices, np.int64)
    for vertex in range(n_vertices):
        parents[vertex] = vertex
    n_joins, n_births = 0, 0
    while queued(graph):
        edge = pop(graph)
        one, other = ends(edge.pair)
        one, other = _root(parents, one), _root(parents, other)
        if one != other:
            parents[one] = other
            joins.lengths[n_joins], joins.pairs[n_joins] = edge
            n_joins += 1
        else:
            births.lengths[n_births], births.pairs[n_births] = edge
            n_births += 1
    return joins, births


@inline_step
def _root(parents: Integers, vertex: int) -> int:
    while parents[vertex] != vertex:
        parents[vertex] = parents[parents[vertex]]
        vertex = parents[vertex]
    return vertex
