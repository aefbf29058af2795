"""The exact densest subgraph of a weighted graph or hypergraph, by maximum flow."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hyperclust.affinities.adjacency import Adjacency
from hyperclust.affinities.hypergraph import GraphLike, Hypergraph, as_adjacency, as_hypergraph
from hyperclust.arrays import Indices, Mask
from hyperclust.display import counted, plotted
from hyperclust.errors import InputError
from hyperclust.graphs.flow import densest_vertices, graph_network, hypergraph_network, source_side
from hyperclust.graphs.peeling import inner_edges, peel

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# A dense set of so many vertices is trimmed first. A degree under so many times its density is weak.
LARGE, WEAK = 20_000, 1.4


@dataclass(frozen=True)
class DenseGroup:
    """A set of vertices: their names, their inner edge `weight`, and that weight per vertex.

    `indices` are their positions in the graph's node order; `notes` say how the input was read.
    """

    nodes: list[Hashable]
    density: float
    weight: float
    indices: Indices = field(repr=False, compare=False)
    graph: Hypergraph | Adjacency = field(compare=False)
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        shown = ", ".join(map(repr, self.nodes[:5])) + ", …" * (len(self.nodes) > 5)
        return f"DenseGroup(density {self.density:.6g} on {counted(len(self.nodes), 'node')}: {shown})"

    def plot(self) -> "Figure":
        """The group within its graph."""
        return plotted("graph", self.graph, None, labels_of([self.indices], len(self.graph.nodes)))


def densest_subgraph(graph: GraphLike, *, weight: str | None = "weight") -> DenseGroup:
    """The set S with the most inner edge weight per vertex, w(S)/|S|, which is half its mean degree.

    `graph` is a networkx graph, an adjacency matrix or a `Hypergraph`. A hyperedge counts when all of
    its vertices are in S. `weight` names networkx's edge attribute; None makes every edge weigh 1.
    Where several sets tie, their union ties too and is returned. A graph without edges gives no nodes.

    A set denser than λ exists exactly when the network source → edge (its weight) → its ends → sink (λ)
    has a cut below the total weight. Vertices of low degree are peeled off first, in linear time, so
    the flow usually runs on a small core.

    >>> densest_subgraph(Hypergraph([(1, 2), (2, 3), (1, 3), (4, 5)])).nodes
    [1, 2, 3]
    """
    if isinstance(graph, Hypergraph) and np.any(graph.sizes != 2):
        graph = as_hypergraph(graph, weight)
        if not graph.weights.any():
            return _group(graph, np.empty(0, np.int64), 0.0)
        return _hyper_group(graph, densest_vertices(hypergraph_network(graph)))

    graph = as_adjacency(graph, weight)
    if len(graph.indices) == 0:
        return _group(graph, np.empty(0, np.int64), 0.0)
    dense, core = peel(graph.indptr, graph.indices, graph.weights, graph.degrees)
    if np.count_nonzero(dense) > LARGE:
        dense = _trimmed(graph, dense)
    ends, weights = inner_edges(graph.indptr, graph.indices, graph.weights, core)
    members = np.flatnonzero(core)
    network = graph_network(ends, weights, len(members), graph.degrees.max())
    inside = densest_vertices(network, None if dense[core].all() else dense[core])
    if not inside.all():
        weights = weights[inside.take(ends[:, 0]) & inside.take(ends[:, 1])]
    return _group(graph, members[inside], weights.sum())


def _trimmed(graph: Adjacency, dense: Mask) -> Mask:
    """The set without those groups of its weakest vertices that lower its density, though none does alone.

    Peeling seldom misses more than these, and a small flow among them spares a second one over the core.
    """
    degrees = dense * (graph.degrees - graph.matrix[~dense].sum(axis=0))
    density = degrees.sum() / 2 / dense.sum()
    is_weak = dense & (degrees < WEAK * density)
    if not 0 < (count := int(is_weak.sum())) < dense.sum() / 2:
        return dense
    ends, weights = inner_edges(graph.indptr, graph.indices, graph.weights, is_weak)
    network = graph_network(ends, weights, count, graph.degrees.max())
    # An edge to a vertex that stays for sure is the weak end's alone.
    own = degrees[is_weak] - np.bincount(ends.ravel(), weights.repeat(2), count)
    network.loads[:] += np.ldexp(own, network.shift).astype(np.int64)
    trimmed = dense.copy()
    trimmed[is_weak] = source_side(network, density)
    return trimmed


def densest_subgraphs(graph: GraphLike, count: int, *, weight: str | None = "weight") -> list[DenseGroup]:
    """Up to `count` disjoint groups, each a densest subgraph of what the earlier ones leave.

    Unconnected sets that tie are separate groups here. The list ends early when no edge is left.
    """
    check_count(count)
    whole = rest = as_hypergraph(graph, weight)
    groups: list[DenseGroup] = []
    while len(groups) < count and rest.weights.any():
        found = np.zeros(len(rest.nodes), np.bool_)
        found[densest_subgraph(rest).indices] = True
        inner = rest.incidence[edges_within(rest, found) & (rest.weights > 0)]
        _, pieces = connected_components(sparse.block_array([[None, inner.T], [inner, None]]))
        pieces = pieces[: len(found)]
        for piece in np.unique(pieces[found])[: count - len(groups)]:
            groups.append(replace(_hyper_group(rest, pieces == piece), graph=whole))
        kept = edges_within(rest, ~found)
        left = rest.incidence[kept]
        rest = Hypergraph.from_arrays(rest.nodes, left.indptr, left.indices, rest.weights[kept], rest.notes)
    return groups


def check_count(count: int) -> None:
    """Refuse a number of groups that is not a whole number from 1 up."""
    if not isinstance(count, Integral) or count < 1:
        raise InputError(f"count must be a whole number, 1 or more; got {count!r}.")


def edges_within(graph: Hypergraph, inside: Mask) -> Mask:
    """Which hyperedges have all of their vertices inside."""
    return np.logical_and.reduceat(inside[graph.vertices], graph.offsets[:-1])


def _hyper_group(graph: Hypergraph, inside: Mask) -> DenseGroup:
    return _group(graph, np.flatnonzero(inside), graph.weights[edges_within(graph, inside)].sum())


def _group(graph: Hypergraph | Adjacency, indices: Indices, weight: float) -> DenseGroup:
    names = list(map(graph.nodes.__getitem__, indices.tolist()))
    return DenseGroup(names, float(weight) / max(len(names), 1), float(weight), indices, graph, graph.notes)


def labels_of(groups: list[Indices], size: int) -> Indices:
    """Each position's first group, or −1."""
    labels = np.full(size, -1)
    for label, group in reversed(list(enumerate(groups))):
        labels[group] = label
    return labels
