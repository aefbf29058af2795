"""The density of a sample, from the distances to each point's nearest neighbours."""

from dataclasses import dataclass
from math import log2, sqrt
from typing import Self

import numpy as np
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

from hyperclust.arrays import UNUSUAL_SEED, Floats, Indices
from hyperclust.clustering.search import constants

# In more dimensions a tree is slower than comparing all pairs.
TREE_DIMENSIONS = 12


class Neighbours:
    """Finds the nearest of some points."""

    def __init__(self, points: Floats) -> None:
        if points.shape[1] <= TREE_DIMENSIONS:
            self._index = KDTree(points, balanced_tree=False)
        else:
            from sklearn.neighbors import NearestNeighbors  # It takes longer to load than a small fit does.

            self._index = NearestNeighbors(algorithm="brute").fit(points)

    def of(self, rows: Floats, count: int) -> tuple[Floats, Indices]:
        """For each row, the distances to the `count` nearest and their positions, nearest first."""
        if isinstance(self._index, KDTree):
            distances, nearest = self._index.query(rows, count)
            return distances.reshape(-1, count), nearest.reshape(-1, count)
        with threadpool_limits(1, "openmp"):
            return self._index.kneighbors(rows, count)


@dataclass(frozen=True, eq=False)
class Landscape:
    """Heights are log densities, up to a constant.

    Attributes:
        neighbours: Shape (n, k): each point's nearest others.
        radii: The distance to the last of them.
        dimension: The number of directions that points spread in, close up.
        floor: The height of an even background, read from the emptiest parts of the points' box.
        ripple: The standard deviation of the heights of even points in that box.
        speck: How far copies of one point have been moved from it.
    """

    points: Floats
    neighbours: Indices
    radii: Floats
    dimension: float
    heights: Floats
    floor: float
    ripple: float
    speck: float

    @classmethod
    def of(cls, points: Floats, speck: float) -> Self:
        n, rng = len(points), np.random.default_rng(UNUSUAL_SEED)
        k = max(2, min(round(constants.NEIGHBOURS_PER_BIT * log2(n)), n // constants.FEWEST_GROUPS, n - 1))
        k, index = min(k, n - 1), Neighbours(points)
        distances, neighbours = index.of(points, k + 1)
        distances, neighbours = distances[:, 1:], neighbours[:, 1:]
        logs = np.log(np.maximum(distances, 1e-300))
        # Levina and Bickel's estimate.
        growth = float(np.median((logs[:, -1:] - logs[:, :-1]).sum(axis=1))) / max(k - 1, 1)
        dimension = float(np.clip(1 / (growth + 1e-9), 1, points.shape[1]))

        def heights(distances: Floats) -> Floats:
            return -dimension * np.log(np.maximum(distances[:, k // 2 :], 1e-300)).mean(axis=1)

        # A few far points would make all the others a hill in an empty box.
        low, high = np.quantile(points, [constants.BOX_TRIM, 1 - constants.BOX_TRIM], axis=0)
        is_boxed = abs(points - (low + high) / 2) <= (0.5 + constants.BOX_MARGIN) * (high - low)
        boxed = np.where(is_boxed, points, low)
        probes = rng.uniform(
            boxed.min(axis=0), boxed.max(axis=0), (max(constants.PROBES, 2 * k), points.shape[1])
        )
        among_probes = Neighbours(probes).of(probes, k + 1)[0][:, 1:]
        even = heights(among_probes)
        # The nearest point alone shows a void, however narrow. The probes' own voids give the scale.
        voids = (
            np.quantile(each[:, 0], constants.EMPTIEST) for each in (index.of(probes, 1)[0], among_probes)
        )
        floor = np.median(even) - dimension * np.subtract(*np.log(np.maximum(list(voids), 1e-300)))
        # Near the box's walls even points have fewer neighbours, and in many dimensions all are near a wall.
        ripple = max(float(even.std()), 1 / sqrt(k))
        return cls(points, neighbours, distances[:, -1], dimension, heights(distances), floor, ripple, speck)

    @property
    def is_spacious(self) -> bool:
        """Whether there are so many dimensions that neighbours say little of the density between hills."""
        return self.dimension > constants.FEW_DIMENSIONS

    @property
    def error(self) -> float:
        """The standard error of a height."""
        return 1 / sqrt(self.neighbours.shape[1])
