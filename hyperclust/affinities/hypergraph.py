"""The explicit weighted hypergraph, and the conversions from every kind of graph that users hold."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from hyperclust import limits
from hyperclust.affinities.adjacency import (
    Adjacency,
    MatrixLike,
    checked_weights,
    from_matrix,
    from_networkx,
    tally,
)
from hyperclust.arrays import Floats, Indices
from hyperclust.display import plotted
from hyperclust.errors import InputError, TooLargeError

if TYPE_CHECKING:
    import networkx as nx
    from plotly.graph_objects import Figure

GraphLike: TypeAlias = "Hypergraph | Adjacency | nx.Graph | MatrixLike"
# Among fewer nodes, any weights may look like distances by chance.
FEWEST_DISTANCES = 12


class Hypergraph:
    """Weighted hyperedges of any sizes over named vertices.

    `edges` holds sequences of hashable names, and `weights` one number ≥ 0 for each (1 by default).
    A name repeated within a hyperedge counts once; a hyperedge given twice counts twice.
    `nodes` fixes the order of the vertices and may add isolated ones. Without it, integer names are
    sorted, and other names keep the order in which they first appear.

    Hyperedge e joins the positions `vertices[offsets[e]:offsets[e + 1]]` of `nodes`, in rising
    order, and weighs `weights[e]`. `notes` has a sentence for each change made to the input.

    >>> Hypergraph([("a", "b", "c"), ("c", "d")], weights=[2, 1]).nodes
    ['a', 'b', 'c', 'd']
    """

    nodes: Sequence[Hashable]
    offsets: Indices
    vertices: Indices
    weights: Floats
    notes: tuple[str, ...]

    def __init__(
        self,
        edges: Iterable[Iterable[Hashable]],
        weights: ArrayLike | None = None,
        *,
        nodes: Iterable[Hashable] = (),
    ) -> None:
        try:
            listed = edges.tolist() if isinstance(edges, np.ndarray) else edges
            rows = [_names_of(edge) for edge in listed]
            names, given = list(chain.from_iterable(rows)), list(nodes)
            order: list[Any] = list(dict.fromkeys(given + names))
        except TypeError as error:
            raise InputError(f"Each hyperedge must be a sequence of hashable names: {error}.") from error
        if any(name is None or name != name for name in order):
            raise InputError("A vertex's name is missing (None or NaN).")
        if not given and all(isinstance(name, int | np.integer) for name in order):
            order.sort()
        position = {name: index for index, name in enumerate(order)}
        vertices = np.fromiter(map(position.__getitem__, names), np.int64, len(names))
        offsets = np.cumsum([0, *map(len, rows)])
        incidence = sparse.csr_array((np.ones(len(names)), vertices, offsets), shape=(len(rows), len(order)))
        incidence.sum_duplicates()

        self.nodes = order
        self.offsets, self.vertices = incidence.indptr.astype(np.int64), incidence.indices.astype(np.int64)
        self.notes = tally({"Names repeated within a hyperedge, counted once": len(names) - incidence.nnz})
        weights = np.ones(len(rows)) if weights is None else np.asarray(weights, dtype=object)
        if weights.shape != (len(rows),):
            raise InputError(f"Expected one weight for each of {len(rows)} hyperedges, got {weights.size}.")
        self.weights = checked_weights(weights, self.edge)

    @classmethod
    def from_arrays(
        cls,
        nodes: Sequence[Hashable],
        offsets: Indices,
        vertices: Indices,
        weights: Floats,
        notes: tuple[str, ...] = (),
    ) -> Self:
        """Wrap arrays that already have the stored form. Nothing is checked or copied."""
        graph = cls.__new__(cls)
        graph.nodes, graph.offsets, graph.vertices = nodes, offsets, vertices
        graph.weights, graph.notes = weights, notes
        return graph

    @property
    def sizes(self) -> Indices:
        """The number of vertices in each hyperedge."""
        return np.diff(self.offsets)

    @property
    def incidence(self) -> sparse.csr_array:
        """The 0/1 matrix with a row for each hyperedge and a column for each vertex."""
        shape = (len(self.weights), len(self.nodes))
        return sparse.csr_array((np.ones(len(self.vertices)), self.vertices, self.offsets), shape=shape)

    def edge(self, index: int) -> tuple[Hashable, ...]:
        """The names in one hyperedge."""
        return tuple(self.nodes[v] for v in self.vertices[self.offsets[index] : self.offsets[index + 1]])

    def plot(self, labels: ArrayLike | None = None) -> "Figure":
        """The nodes, coloured by any labels. A hyperedge is drawn as its pairs."""
        return plotted("graph", self, None, labels)

    def __repr__(self) -> str:
        return f"Hypergraph({len(self.nodes):,} vertices, {len(self.weights):,} hyperedges)"


def _names_of(edge: Iterable[Hashable]) -> list[Hashable]:
    if isinstance(edge, str | bytes):
        raise InputError(f"The hyperedge {edge!r} is a string. Give a sequence of names, such as ('a', 'b').")
    # A set of strings iterates in another order in every process.
    names = sorted(edge, key=repr) if isinstance(edge, set | frozenset) else list(edge)
    if not names:
        raise InputError("A hyperedge is empty. Each needs at least one vertex.")
    return names


def as_hypergraph(graph: GraphLike, weight: str | None = "weight") -> Hypergraph:
    """A `Hypergraph`, networkx graph or adjacency matrix as a checked `Hypergraph`.

    `weight` names networkx's edge attribute; None makes every edge of any kind of graph weigh 1.
    """
    if isinstance(graph, Hypergraph):
        weights = graph.weights if weight else np.ones(len(graph.weights))
        return Hypergraph.from_arrays(graph.nodes, graph.offsets, graph.vertices, weights, graph.notes)
    simple = as_adjacency(graph, weight)
    ends, weights = simple.edges()
    offsets = np.arange(0, ends.size + 1, 2)
    return Hypergraph.from_arrays(simple.nodes, offsets, ends.ravel(), weights, simple.notes)


def as_adjacency(graph: GraphLike, weight: str | None = "weight") -> Adjacency:
    """The same inputs as a simple undirected graph: see `from_pairs` for loops and directions.

    A hyperedge of k vertices gives each of its pairs 1/(k − 1) of its weight, which keeps the degrees.
    """
    if isinstance(graph, Adjacency):
        return graph if weight else from_matrix(graph.matrix, False, graph.nodes)
    if isinstance(graph, Hypergraph):
        return _expanded(as_hypergraph(graph, weight))
    if hasattr(graph, "is_multigraph"):
        return from_networkx(graph, weight)
    return from_matrix(graph, weighted=bool(weight))


def of_similarities(graph: GraphLike, weight: str | None = "weight") -> "Hypergraph | Adjacency":
    """The graph, checked, unless its weights are distances, which would make its sparsest groups its densest.

    Under distances all pairs are joined, and two nodes with alike rows are joined lightly.
    """
    if isinstance(graph, Hypergraph) and (graph.sizes != 2).any():
        return as_hypergraph(graph, weight)
    pairs = as_adjacency(graph, weight)
    joined = np.flatnonzero(pairs.degrees)
    # Equal points are at distance 0, which is no edge.
    n, is_graded = len(joined), len(np.unique(pairs.weights[:1_000])) > 2
    if n >= FEWEST_DISTANCES and len(pairs.weights) >= (0.6 if is_graded else 0.9) * n * (n - 1):
        some = joined[:: 1 + n // 200]
        block = pairs.matrix[some][:, some].toarray()
        block /= block.max() or 1
        entries = squareform(block, checks=False)
        # Between two rows, each one's entry for the other is no difference of theirs.
        unlikeness = np.sqrt(np.maximum(pdist(block, "sqeuclidean") - 2 * entries**2, 0))
        if entries.std() > 1e-9 and unlikeness.std() > 1e-9 and np.corrcoef(entries, unlikeness)[0, 1] > 0.5:
            raise InputError(
                "These weights look like distances: all pairs are joined, and nodes that are alike have the "
                "lightest edges. A weight must be high where nodes belong together. Turn a distance d into "
                'exp(-d²/σ²), or give the points themselves to the "gaussian" affinity.'
            )
    return as_hypergraph(graph, weight) if isinstance(graph, Hypergraph) else pairs


def _expanded(graph: Hypergraph) -> Adjacency:
    sizes = graph.sizes
    pairs = int(sizes @ (sizes - 1)) // 2
    if pairs > limits.EXPANDED_PAIRS:
        raise TooLargeError(f"The hyperedges hold {pairs:,} pairs; the limit is {limits.EXPANDED_PAIRS:,}.")
    if np.all(sizes == 2):
        ends = (graph.vertices[::2], graph.vertices[1::2])
        upper = sparse.csr_array((graph.weights, ends), shape=(len(graph.nodes),) * 2)
    else:
        shares = sparse.diags_array(graph.weights / np.maximum(sizes - 1, 1))
        upper = sparse.triu(graph.incidence.T @ (shares @ graph.incidence), k=1, format="csr")
    counts = {
        "Hyperedges of three or more vertices, spread over their pairs": np.count_nonzero(sizes > 2),
        "Hyperedges of one vertex, which hold no pair": np.count_nonzero(sizes == 1),
    }
    return replace(from_matrix(upper + upper.T, names=graph.nodes), notes=graph.notes + tally(counts))
