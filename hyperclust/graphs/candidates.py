"""The cuts that one cluster offers to the recursion."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.graphs import spectral
from hyperclust.graphs.coarsening import Level

VECTORS = 3
# A cluster with more edges than this prefers an even cut to a sparser, lopsided one. Shaving small
# pieces off a large cluster would cost a pass over all of it for each.
LARGE = 5_000
# Lower limits on the smaller side's share of the degree sum, from the most even cut to any cut.
LARGE_BALANCES = (1 / 4, 1 / 16, 1 / 64, 1 / 256, 1 / 2048, 0.0)
SMALL_BALANCES = (1 / 4, 0.0)


class Sweep(NamedTuple):
    """The conductance of cutting after 1, 2, ... vertices along an eigenvector, and the count `chosen`."""

    conductances: Floats
    chosen: int


class Cut(NamedTuple):
    """A way to split a cluster. `side` marks the part S with the smaller degree sum, `volume`."""

    conductance: float
    side: Mask
    weight: float
    volume: float
    other_volume: float
    sweep: Sweep | None


@dataclass(frozen=True, eq=False)
class Piece:
    """Vertices with their nodes' count and degree sum, the weight leaving, and cuts from even to sparse."""

    members: Indices
    size: int
    volume: float
    boundary: float
    cuts: list[Cut]
    large: bool


class CutFinder:
    """Examines clusters of one graph, each in time linear in its edges, apart from sorting."""

    def __init__(self, graph: Level, sizes: Indices | None = None) -> None:
        """Where the vertices are groups, `sizes` says of how many nodes."""
        self._starts, self._heads, self._weights, self._degrees, self._loops = graph
        self._sizes = np.ones(len(self._degrees), np.int64) if sizes is None else sizes
        self._numbers = np.full(len(self._degrees), -1, np.int32)
        self._noise = np.random.default_rng(0).standard_normal(len(self._degrees))

    def whole(self) -> Piece:
        return self.examine(np.arange(len(self._degrees), dtype=np.int32))

    def examine(self, members: Indices) -> Piece:
        arrays = spectral.induced(self._starts, self._heads, self._weights, members, self._numbers)
        graph = spectral.Subgraph(*arrays, self._degrees[members])
        volume, large = float(graph.degrees.sum()), len(graph.heads) > 2 * LARGE
        cuts = self._cuts(graph, LARGE_BALANCES if large else SMALL_BALANCES) if len(members) > 1 else []
        boundary = max(volume - graph.inner.sum() - self._loops[members].sum(), 0.0)
        return Piece(members, int(self._sizes[members].sum()), volume, boundary, cuts, large)

    def _cuts(self, graph: spectral.Subgraph, balances: tuple[float, ...]) -> list[Cut]:
        components, distances = spectral.explore(graph.starts, graph.heads, 0)
        if last := components.max():
            return [_measured(graph, components <= last // 2)]
        size = len(components)
        if size <= 3:
            return [_measured(graph, np.arange(size) == vertex) for vertex in range(size)]
        loosest = _measured(graph, np.arange(size) == (graph.inner / graph.degrees).argmin())
        # Distance from a far vertex already has the shape that Lanczos is slowest to find in thin graphs.
        _, distances = spectral.explore(graph.starts, graph.heads, int(distances.argmax()))
        vectors = spectral.eigenvectors(graph, distances + self._noise[:size], VECTORS)
        ladders = [_cuts_along(graph, order, balances) for order in np.argsort(vectors, kind="stable")]
        sparsest = [min(rung, key=lambda cut: cut.conductance) for rung in zip(*ladders, strict=True)]
        return [*sparsest, loosest]


def _cuts_along(graph: spectral.Subgraph, order: Indices, balances: tuple[float, ...]) -> list[Cut]:
    """The sweep's sparsest cut at each balance, polished, and last its sparsest of all as it is."""
    conductances, shares = spectral.sweep(*graph, order)
    cuts: list[Cut] = []
    chosen = 0
    for balance in balances:
        if chosen == (best := int(np.where(shares >= balance, conductances, np.inf).argmin()) + 1):
            cuts.append(cuts[-1])
            continue
        chosen, side = best, np.zeros(len(order), np.bool_)
        side[order[:chosen]] = True
        cuts.append(_measured(graph, spectral.polish(*graph, side), Sweep(conductances, chosen)))
    return [*cuts, _measured(graph, side, cuts[-1].sweep)]


def _measured(graph: spectral.Subgraph, side: Mask, sweep: Sweep | None = None) -> Cut:
    weight, volume, other = spectral.measure(*graph, side)
    if volume > other:
        side, volume, other = ~side, other, volume
    return Cut(weight / volume if weight else 0.0, side, weight, volume, other, sweep)
