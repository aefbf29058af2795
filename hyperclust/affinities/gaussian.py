"""Pairs of points, weighed by their distance."""

import math
from dataclasses import dataclass

import numpy as np

from hyperclust.affinities.flats import FlatAffinity
from hyperclust.affinities.kind import Kind
from hyperclust.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class Ball:
    """A compact group: its centre, and the distance to its farthest member."""

    centre: Floats
    radius: float


class GaussianAffinity(FlatAffinity):
    """d is the distance between two points."""

    order, dimension = 2, 0
    horizon = 4.0
    tail = 30.0
    # Unrefined, σ_d must span a whole blob for its rim to earn about as much as its middle.
    widening = 3.5

    def squared_table(self, heads: Indices, tails: Floats) -> Floats:
        if len(tails) == 1:
            return self.squared_residuals(self.through(heads), tails[0])
        return np.square(tails - self.columns.T[heads[:, 0], :, None]).sum(axis=1)

    def thickness(self, model: Floats, members: Floats, length: float, noise: float) -> float:
        """A group must be tighter than the data as a whole, or than points spread evenly over its box."""
        spaced = self.columns[:, :: max(1, self.n_vertices // 2000)]
        even = np.sqrt(np.mean(np.ptp(spaced, axis=1) ** 2) / (2 * math.pi * math.e))
        return 0.0 if noise < max(even, 0.78 * np.sqrt(spaced.var(axis=1).mean())) else np.inf

    def describe(self, model: Floats, members: Floats) -> Ball:
        return Ball(model[0] + self.origin, float(self.squared_residuals(model[None], members).max() ** 0.5))


KIND = Kind(GaussianAffinity, "features", about="Points agree when they are near each other.")
