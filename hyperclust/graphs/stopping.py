"""Where to stop splitting when no threshold is given."""

import math

from hyperclust.arrays import Floats
from hyperclust.graphs.candidates import Piece

# The search ends once it is this many splits, this many times the resolution and this share of the
# likelihood past the best partition so far. The likelihood can dip before it rises again.
PATIENCE = 8
OVERSHOOT = 1.5
DIP = 0.02
# The map equation also sees clusters in sparse noise, but only by cutting more than this share of it.
MAX_LEAVING = 0.26
# Even then, a cut through noise takes a fixed share of the edges, where a bottleneck takes only a few.
# The two cannot be told apart in a graph of up to this many nodes.
SMALL_GRAPH = 50
# Gains smaller than this are rounding.
TIE = 1e-9


class StoppingRule:
    """Follows a run of splits and keeps the number, `best`, whose partition best explains the graph.

    Partitions are scored by the likelihood of a planted partition. Where that sees nothing, as in two
    joined triangles or a tree, which have too few edges to pay for any labels, the map equation decides.
    Both need only each cluster's size, degree sum and boundary, so a split is scored in constant time.
    """

    def __init__(self, whole: Piece, weights: Floats) -> None:
        """For a connected graph, given the weight of each edge twice."""
        self._size, self._volume = whole.size, whole.volume
        shares = weights / self._volume
        # Uneven weights carry the evidence of fewer edges (Kish's effective sample size).
        self._edges = 0.5 / float((shares**2).sum())
        self._leaving = self._chance = self._naming = self._walking = 0.0
        self._likeliest = self._briefest = (-math.inf, 0)
        self._resolution = 1.0
        few = math.log2(self._edges + 1) * self._volume / (2 * self._edges or 1)
        self._bottleneck = few if self._size > SMALL_GRAPH else math.inf
        self._widest = 0.0
        self.count(whole)
        self.consider(0, 0.0)

    @property
    def best(self) -> int:
        return self._likeliest[1] or self._briefest[1]

    def divide(self, whole: Piece, parts: list[Piece], cut_weight: float) -> None:
        """Replace a cluster by its parts."""
        self.count(whole, -1)
        for part in parts:
            self.count(part)
        self._widest = max(self._widest, cut_weight)

    def count(self, cluster: Piece, sign: int = 1) -> None:
        """Add a cluster to the partition, or with `sign` −1 take it out."""
        volume, boundary = cluster.volume / self._volume, cluster.boundary / self._volume
        self._leaving += sign * boundary
        self._chance += sign * volume**2
        self._naming -= sign * self._size * _x_log(cluster.size / self._size)
        self._walking += sign * (_x_log(volume + boundary) - 2 * _x_log(boundary))

    def consider(self, splits: int, resolution: float) -> bool:
        """Score the partition as it stands after so many splits. Returns whether the search is over."""
        # The log-likelihood over chance with the same degrees, less the cost of stating the labels.
        per_edge = _x_log(1 - self._leaving, self._chance) + _x_log(self._leaving, 1 - self._chance)
        likelihood = self._edges * per_edge - self._naming
        if likelihood > self._likeliest[0] + TIE:
            self._likeliest, self._resolution = (likelihood, splits), max(self._resolution, resolution)
        # Minus the map equation, up to a constant: how briefly the clusters describe a random walk.
        brevity = -_x_log(self._leaving) - self._walking
        beyond_noise = self._leaving <= MAX_LEAVING and self._widest <= self._bottleneck
        if brevity > self._briefest[0] + TIE and beyond_noise:
            self._briefest = (brevity, splits)
        return (
            splits > self._likeliest[1] + PATIENCE
            and resolution > OVERSHOOT * self._resolution
            and likelihood < (1 - DIP) * self._likeliest[0]
        )


def _x_log(share: float, expected: float = 1.0) -> float:
    return share * math.log(share / expected) if share > 0 and expected > 0 else 0.0
