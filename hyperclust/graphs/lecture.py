"""The flow method as the lecture tells it: one minimum cut for a chosen λ, and bisection on λ."""

from dataclasses import dataclass

import numpy as np

from hyperclust.affinities.hypergraph import GraphLike, as_hypergraph
from hyperclust.arrays import Mask
from hyperclust.errors import InputError
from hyperclust.graphs.densest import edges_within
from hyperclust.graphs.flow import hypergraph_network, source_side

MAX_BISECTIONS = 24


@dataclass(frozen=True, eq=False)
class MinimumCut:
    """The `vertices` and `edges` on the source's side of a minimum cut at λ = `level`.

    `inner` is the weight of those edges, and `total` that of all.
    """

    level: float
    vertices: Mask
    edges: Mask
    inner: float
    total: float

    @property
    def capacity(self) -> float:
        """The source's arcs to the edges left out, and the sink's arcs from the vertices kept."""
        return self.total - self.inner + self.level * int(self.vertices.sum())

    @property
    def kind(self) -> int:
        """The lecture's type: 1 cuts every source arc, 2 every sink arc, and 3 some of each."""
        return 1 if not self.vertices.any() else 2 if self.vertices.all() else 3

    @property
    def density(self) -> float:
        """Inner weight per vertex on the source's side: at least λ, unless that side is empty."""
        return self.inner / max(int(self.vertices.sum()), 1)


def minimum_cut(graph: GraphLike, level: float) -> MinimumCut:
    """Cut the network source → edge (its weight) → its ends (infinite) → sink (λ = `level`)."""
    if not 0 <= level < np.inf:
        raise InputError(f"λ must be a finite number, 0 or more; got {level!r}.")
    graph = as_hypergraph(graph)
    if not graph.weights.any():
        raise InputError("The graph has no edges, so there is no network to cut.")
    vertices = source_side(hypergraph_network(graph), level)[: len(graph.nodes)]
    edges = edges_within(graph, vertices)
    return MinimumCut(level, vertices, edges, float(graph.weights[edges].sum()), float(graph.weights.sum()))


def bisect(graph: GraphLike) -> list[MinimumCut]:
    """The cuts met while halving the range of λ, from 0 and the largest degree down to a width of 1/n².

    With whole weights, two densities differ by more than that, so the last cut that holds any vertex
    is the densest subgraph. At most `MAX_BISECTIONS` cuts are made.
    """
    graph = as_hypergraph(graph)
    low, high = 0.0, float((graph.weights @ graph.incidence).max(initial=0))
    unit = graph.weights.min(where=graph.weights > 0, initial=np.inf)
    cuts: list[MinimumCut] = []
    while (high - low) * len(graph.nodes) ** 2 >= unit and len(cuts) < MAX_BISECTIONS:
        cuts.append(minimum_cut(graph, (low + high) / 2))
        low, high = (low, cuts[-1].level) if cuts[-1].kind == 1 else (cuts[-1].level, high)
    return cuts
