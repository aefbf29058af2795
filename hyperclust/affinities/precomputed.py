"""The affinity of a graph or hypergraph that is given in full."""

from functools import cached_property
from math import comb, factorial

import numpy as np

from hyperclust import limits
from hyperclust.affinities.adjacency import tally
from hyperclust.affinities.base import Affinity
from hyperclust.affinities.hypergraph import Hypergraph, as_hypergraph, of_similarities
from hyperclust.affinities.kind import Kind
from hyperclust.affinities.subsets import subsets
from hyperclust.arrays import Floats, Indices, kernel
from hyperclust.errors import TooLargeError

MAX_ORDER = 12


class ExplicitAffinity(Affinity):
    """A `Hypergraph` as a sparse array M. Every sum is exact, and visits only the support's hyperedges.

    The order k is the size of the smallest hyperedge of two or more vertices (2 if that exceeds 12).
    A hyperedge of s > k vertices gives each of its k-subsets 1/C(s − 1, k − 1) of its weight, which
    keeps every vertex's degree. Repeats add up. `notes` reports what was spread, and hyperedges of one
    vertex, which relate it to nothing. If any was spread, `unspread` is the hypergraph as given.

    Row e of `edges` weighs `edge_weights[e]`. The rows at vertex v, heaviest first, are
    `listed[starts[v]:starts[v + 1]]`.
    """

    background = "links"
    is_listed, survives_sampling = True, False

    def __init__(self, hypergraph: Hypergraph) -> None:
        sizes = hypergraph.sizes
        self.nodes, self.n_vertices = hypergraph.nodes, len(hypergraph.nodes)
        relating = (sizes > 1) & (hypergraph.weights > 0)
        smallest = int(sizes[relating].min()) if relating.any() else 2
        self.order = smallest if smallest <= MAX_ORDER else 2
        self.edges, self.edge_weights = _summed(*_spread(hypergraph, relating, self.order))
        ends = self.edges.ravel()
        self.listed = np.argsort(ends, kind="stable") // self.order
        self.starts = np.append(0, np.bincount(ends, minlength=self.n_vertices).cumsum())
        self.unspread = hypergraph if (sizes[relating] > self.order).any() else None
        counts = {
            f"Larger hyperedges, spread over their subsets of {self.order}": (
                sizes[relating] > self.order
            ).sum(),
            "Hyperedges of one vertex, which relate it to nothing": (sizes == 1).sum(),
        }
        self.notes = hypergraph.notes + tally(counts)

    def weights(self, tuples: Indices) -> Floats:
        keys, weights = self._lookup
        if not len(keys):
            return np.zeros(len(tuples))
        wanted = _keys(np.sort(tuples, axis=1))
        found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        return np.where(keys[found] == wanted, weights[found], 0.0)

    def is_exact(self, n_working: int, n_support: int, n_priced: int) -> bool:
        return True

    def rewards(self, support: Indices, x: Floats, vertices: Indices) -> Floats:
        shares, sums = np.zeros(self.n_vertices), np.zeros(self.n_vertices)
        shares[support] = x
        touching = self.touching(support)
        _add_rewards(self.edges[touching], self.edge_weights[touching], shares, sums)
        return sums[vertices] * float(factorial(self.order - 1))

    def hyperedges(self, vertices: Indices) -> tuple[Indices, Floats]:
        positions = np.zeros(self.n_vertices, np.int64)
        positions[vertices] = np.arange(1, len(vertices) + 1)
        touching = self.touching(vertices)
        edges = positions[self.edges[touching]]
        inside = edges.all(axis=1)
        return edges[inside] - 1, self.edge_weights[touching[inside]]

    def incident(self, vertex: int, among: Indices) -> tuple[Indices, Floats]:
        rows = self.listed[self.starts[vertex] : self.starts[vertex + 1]]
        edges = self.edges[rows]
        others = edges[edges != vertex].reshape(-1, self.order - 1)
        inside = np.isin(others, among).all(axis=1)
        return others[inside], self.edge_weights[rows[inside]]

    def touching(self, vertices: Indices) -> Indices:
        """The rows of `edges` that hold any of `vertices`, each once."""
        return _touching(self.starts, self.listed, self.edges, np.ascontiguousarray(vertices, np.int64))

    @cached_property
    def _lookup(self) -> tuple[np.ndarray, Floats]:
        keys = _keys(self.edges)
        ascending = np.argsort(keys)
        return keys[ascending], self.edge_weights[ascending]


KIND = Kind(
    lambda graph: ExplicitAffinity(as_hypergraph(of_similarities(graph))),
    "graph",
    "group",
    "The weights are those of the graph's edges.",
    predicts=False,
)


def _keys(rows: Indices) -> np.ndarray:
    """Each row as one sortable value."""
    if rows.shape[1] == 2:
        return rows[:, 0].astype(np.int64) << 32 | rows[:, 1]
    return np.ascontiguousarray(rows, ">u4").view(f"V{4 * rows.shape[1]}").ravel()


def _spread(graph: Hypergraph, chosen: np.ndarray, order: int) -> tuple[Indices, Floats]:
    """The `order`-subsets of the chosen hyperedges, with their shares of the weight."""
    sizes = graph.sizes
    counts = {size: int(count) for size, count in enumerate(np.bincount(sizes[chosen])) if count}
    total = sum(count * comb(size, order) for size, count in counts.items() if size > order)
    if total > limits.SPREAD_EDGES:
        raise TooLargeError(
            f"Spreading hyperedges of up to {max(counts):,} vertices over their subsets of {order} "
            f"would make more than {limits.SPREAD_EDGES:,} hyperedges, which is the limit."
        )
    edges, weights = [np.zeros((0, order), np.int64)], [np.zeros(0)]
    for size in counts:
        rows = np.flatnonzero(chosen & (sizes == size))
        slots, _ = subsets(size, order, limits.SPREAD_EDGES)
        edges.append(graph.vertices[graph.offsets[rows, None, None] + slots].reshape(-1, order))
        weights.append(np.repeat(graph.weights[rows] / comb(size - 1, order - 1), len(slots)))
    return np.concatenate(edges), np.concatenate(weights)


def _summed(edges: Indices, weights: Floats) -> tuple[Indices, Floats]:
    """Each distinct hyperedge once, heaviest first."""
    _, first, inverse = np.unique(_keys(edges), return_index=True, return_inverse=True)
    totals = np.bincount(inverse, weights).astype(np.float64)
    heaviest = np.argsort(-totals, kind="stable")
    return edges[first[heaviest]], totals[heaviest]


@kernel
def _touching(starts: Indices, listed: Indices, edges: Indices, vertices: Indices) -> Indices:
    visited = np.zeros(len(starts), np.bool_)
    bound = 0
    for vertex in vertices:
        bound += starts[vertex + 1] - starts[vertex]
    rows = np.empty(bound, np.int64)
    count = 0
    for vertex in vertices:
        for entry in range(starts[vertex], starts[vertex + 1]):
            is_new = True
            for slot in range(edges.shape[1]):
                is_new = is_new and not visited[edges[listed[entry], slot]]
            if is_new:
                rows[count] = listed[entry]
                count += 1
        visited[vertex] = True
    return rows[:count]


@kernel
def _add_rewards(edges: Indices, weights: Floats, x: Floats, sums: Floats) -> None:
    for edge in range(len(edges)):
        for slot in range(edges.shape[1]):
            term = weights[edge]
            for other in range(edges.shape[1]):
                if other != slot:
                    term *= x[edges[edge, other]]
            sums[edges[edge, slot]] += term
