"""The affinity of a graph or hypergraph that is given in full."""

from abc import abstractmethod
from copy import copy
from functools import cached_property, reduce
from math import factorial

import numpy as np
from scipy import sparse
from scipy.special import binom

from hyperclust import limits
from hyperclust.affinities.adjacency import Adjacency, tally
from hyperclust.affinities.base import Affinity
from hyperclust.affinities.hypergraph import GraphLike, Hypergraph, as_adjacency, of_similarities
from hyperclust.affinities.kind import Kind
from hyperclust.affinities.subsets import subsets
from hyperclust.arrays import Floats, Indices, kernel
from hyperclust.errors import TooLargeError

MAX_ORDER = 12
# With more subsets than this, large hyperedges are kept whole.
MOST_SPREAD = 50_000
# Where this share of the pairs of so many nodes is joined, a weight under that share of its ends' heaviest
# is left out of the search.
KERNEL_SHARE, KERNEL_NODES, NEGLIGIBLE = 0.25, 60, 1e-8


class ListedAffinity(Affinity):
    """A `Hypergraph` as a sparse array M. Every sum is exact, and visits only the support's hyperedges.

    The order k is the size of the smallest hyperedge of two or more vertices. It is 2 if that exceeds 12,
    or the subsets of that size their limit.
    A hyperedge of s > k vertices gives each of its k-subsets 1/C(s − 1, k − 1) of its weight, which
    keeps every vertex's degree. Repeats add up. `notes` reports what was spread, and hyperedges of one
    vertex, which relate it to nothing. If any was spread, `unspread` is the hypergraph as given.
    """

    background = "links"
    is_listed, survives_sampling = True, False
    unspread: Hypergraph | None = None

    @property
    @abstractmethod
    def searched(self) -> "ExplicitAffinity":
        """The lists in which the refined search grows its groups."""

    def is_exact(self, n_working: int, n_support: int, n_priced: int) -> bool:
        return True

    def _read(self, graph: Hypergraph) -> Floats:
        """Take its nodes, order and notes. Returns the weight that each hyperedge gives to one subset."""
        self.nodes, self.n_vertices, self.order = graph.nodes, len(graph.nodes), _order(graph)
        n_larger = np.count_nonzero((graph.sizes > self.order) & (graph.weights > 0))
        self.unspread = graph if n_larger else None
        counts = {
            f"Larger hyperedges, spread over their subsets of {self.order}": n_larger,
            "Hyperedges of one vertex, which relate it to nothing": np.count_nonzero(graph.sizes == 1),
        }
        self.notes = graph.notes + tally(counts)
        return (
            graph.weights * (graph.sizes > 1) / binom(np.maximum(graph.sizes, self.order) - 1, self.order - 1)
        )


class ExplicitAffinity(ListedAffinity):
    """Stores each hyperedge at each of its vertices.

    Entries `starts[v]:starts[v + 1]` are those at v: a row of `others` each, and a weight in `values`.
    """

    def __init__(self, graph: Hypergraph | Adjacency) -> None:
        if isinstance(graph, Adjacency):
            self.nodes, self.n_vertices, self.order, self.notes = (
                graph.nodes,
                len(graph.nodes),
                2,
                graph.notes,
            )
            self.starts, self.values = graph.indptr.astype(np.int64), np.asarray(graph.weights, float)
            self.others = graph.indices.astype(np.uint32).reshape(-1, 1)
            return
        edges, weights = _spread(graph.incidence, self._read(graph), self.order)
        rows, slots = np.divmod(np.argsort(edges.ravel(), kind="stable"), self.order)
        self.starts = np.append(0, np.bincount(edges.ravel(), minlength=self.n_vertices).cumsum())
        columns = np.arange(self.order - 1)
        self.others = edges[rows[:, None], columns + (columns >= slots[:, None])].astype(np.uint32)
        self.values = weights[rows]

    @cached_property
    def searched(self) -> "ExplicitAffinity":
        """A kernel joins all pairs, and the order of its vanishing weights says nothing of any group."""
        n, counts = self.n_vertices, np.diff(self.starts)
        if self.order > 2 or n < KERNEL_NODES or len(self.values) < KERNEL_SHARE * n * n:
            return self
        scales = np.zeros(n)
        scales[counts > 0] = np.sqrt(
            NEGLIGIBLE * np.maximum.reduceat(self.values, self.starts[:-1][counts > 0])
        )
        kept = np.flatnonzero(self.values >= scales.repeat(counts) * scales[self.others[:, 0]])
        if len(kept) == len(self.values):
            return self
        pruned = copy(self)
        pruned.starts, pruned.others, pruned.values = (
            kept.searchsorted(self.starts),
            self.others[kept],
            self.values[kept],
        )
        return pruned

    def weights(self, tuples: Indices) -> Floats:
        keys, weights = self._lookup
        if not len(keys):
            return np.zeros(len(tuples))
        wanted = _keys(np.sort(tuples, axis=1))
        found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        return np.where(keys[found] == wanted, weights[found], 0.0)

    def rewards(self, support: Indices, x: Floats, vertices: Indices) -> Floats:
        shares = np.zeros(self.n_vertices)
        shares[support] = x
        sums = _rewards(self.starts, self.others, self.values, np.asarray(support, np.int64), shares)
        return sums[vertices] * float(factorial(self.order - 2))

    def hyperedges(self, vertices: Indices) -> tuple[Indices, Floats]:
        return _within(self.starts, self.others, self.values, np.ascontiguousarray(vertices, np.int64))

    def incident(self, vertex: int, among: Indices) -> tuple[Indices, Floats]:
        entries = slice(self.starts[vertex], self.starts[vertex + 1])
        inside = np.isin(self.others[entries], among).all(axis=1)
        return self.others[entries][inside].astype(np.int64), self.values[entries][inside]

    @cached_property
    def _lookup(self) -> tuple[np.ndarray, Floats]:
        edges, weights = self.hyperedges(np.arange(self.n_vertices))
        ascending = np.argsort(keys := _keys(edges))
        return keys[ascending], weights[ascending]


class SpreadAffinity(ListedAffinity):
    """Large hyperedges kept whole. Subsets are listed only within a working set, and groups grow on pairs."""

    def __init__(self, graph: Hypergraph) -> None:
        self._graph, self._shares, self._by_vertex = graph, self._read(graph), graph.incidence.T.tocsr()

    @cached_property
    def searched(self) -> ExplicitAffinity:
        return ExplicitAffinity(as_adjacency(self._graph))

    def weights(self, tuples: Indices) -> Floats:
        return (
            reduce(sparse.csr_array.multiply, (self._by_vertex[column] for column in tuples.T)) @ self._shares
        )

    def rewards(self, support: Indices, x: Floats, vertices: Indices) -> Floats:
        """Over one hyperedge's subsets, the products of x sum to an elementary symmetric polynomial."""
        held, shares = self._by_vertex[support], np.zeros(self.n_vertices)
        shares[support] = x
        sums = np.zeros((self.order, held.shape[1]))
        sums[0] = 1
        for share, edges in zip(x, np.split(held.indices, held.indptr[1:-1]), strict=True):
            sums[1:, edges] += share * sums[:-1, edges]
        owners, edges = (asked := self._by_vertex[vertices]).nonzero()
        own, without = shares[vertices][owners], np.ones(asked.nnz)
        for degree in range(1, self.order):
            without = sums[degree, edges] - own * without
        is_whole = np.bincount(held.indices, minlength=held.shape[1])[edges] - (own > 0) >= self.order - 1
        terms = np.where(is_whole, without.clip(0), 0) * self._shares[edges]
        return np.bincount(owners, terms, len(vertices)) * float(factorial(self.order - 1))

    def hyperedges(self, vertices: Indices) -> tuple[Indices, Floats]:
        return _spread(self._by_vertex[vertices].T.tocsr(), self._shares, self.order)

    def incident(self, vertex: int, among: Indices) -> tuple[Indices, Floats]:
        others, edges = among[among != vertex], self._by_vertex[[vertex]].indices
        places, weights = _spread(
            self._graph.incidence[edges][:, others], self._shares[edges], self.order - 1
        )
        return others[places], weights


def listed_affinity(graph: GraphLike) -> ListedAffinity:
    """The affinity of any graph or hypergraph."""
    checked = of_similarities(graph)
    if isinstance(checked, Hypergraph) and (order := _order(checked)) > 2:
        sizes = checked.sizes[checked.sizes > order]
        if binom(sizes, order).sum() > max(MOST_SPREAD, binom(sizes, 2).sum()):
            return SpreadAffinity(checked)
    return ExplicitAffinity(checked)


KIND = Kind(listed_affinity, "graph", "group", "The weights are those of the graph's edges.", predicts=False)


def _order(graph: Hypergraph) -> int:
    smallest = int(graph.sizes[(graph.sizes > 1) & (graph.weights > 0)].min(initial=MAX_ORDER + 1))
    n_subsets = binom(graph.sizes[graph.sizes > smallest], smallest).sum()
    return smallest if smallest <= MAX_ORDER and n_subsets <= limits.SPREAD_EDGES else 2


def _keys(rows: Indices) -> np.ndarray:
    """Each row as one sortable value."""
    if rows.shape[1] == 2:
        return rows[:, 0].astype(np.int64) << 32 | rows[:, 1]
    return np.ascontiguousarray(rows, ">u4").view(f"V{4 * rows.shape[1]}").ravel()


def _spread(incidence: sparse.csr_array, shares: Floats, order: int) -> tuple[Indices, Floats]:
    """The distinct `order`-subsets of the rows' hyperedges, each with the sum of their shares."""
    incidence = incidence.sorted_indices()
    sizes = np.diff(incidence.indptr) * (shares > 0)
    if binom(sizes[sizes > order], order).sum() > limits.SPREAD_EDGES:
        raise TooLargeError(
            f"Spreading hyperedges of up to {sizes.max():,} vertices over their subsets of {order} "
            f"would make more than {limits.SPREAD_EDGES:,} hyperedges, which is the limit."
        )
    listed, weights = [np.zeros((0, order), np.int64)], [np.zeros(0)]
    for size in np.unique(sizes[sizes >= order]).tolist():
        rows, (slots, _) = np.flatnonzero(sizes == size), subsets(size, order, limits.SPREAD_EDGES)
        listed.append(incidence.indices[incidence.indptr[rows, None, None] + slots].reshape(-1, order))
        weights.append(np.repeat(shares[rows], len(slots)))
    _, first, inverse = np.unique(
        _keys(edges := np.concatenate(listed)), return_index=True, return_inverse=True
    )
    return edges[first], np.bincount(inverse, np.concatenate(weights)).astype(np.float64)


@kernel
def _rewards(starts: Indices, others: Indices, values: Floats, support: Indices, x: Floats) -> Floats:
    """A hyperedge reaches a vertex once from each of its k − 1 others."""
    sums = np.zeros(len(x))
    for vertex in support:
        for entry in range(starts[vertex], starts[vertex + 1]):
            for slot in range(others.shape[1]):
                term = values[entry] * x[vertex]
                for other in range(others.shape[1]):
                    if other != slot:
                        term *= x[others[entry, other]]
                sums[others[entry, slot]] += term
    return sums


@kernel
def _within(starts: Indices, others: Indices, values: Floats, vertices: Indices) -> tuple[Indices, Floats]:
    """Each hyperedge among `vertices` once, by positions, from the first of its vertices."""
    places, bound = np.full(len(starts), -1), 0
    for place, vertex in enumerate(vertices):
        places[vertex] = place
        bound += starts[vertex + 1] - starts[vertex]
    order = others.shape[1] + 1
    edges, weights, count = np.empty((bound // order + 1, order), np.int64), np.empty(bound // order + 1), 0
    for place, vertex in enumerate(vertices):
        for entry in range(starts[vertex], starts[vertex + 1]):
            edges[count, 0], weights[count], is_first = place, values[entry], True
            for slot in range(order - 1):
                edges[count, slot + 1] = places[others[entry, slot]]
                is_first &= edges[count, slot + 1] > place
            count += is_first
    return edges[:count], weights[:count]
