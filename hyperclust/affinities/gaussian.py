"""Pairs of points, weighed by their distance."""

from dataclasses import dataclass

import numpy as np

from hyperclust.affinities.flats import FlatAffinity
from hyperclust.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class Ball:
    """A compact group: its centre, and the distance to its farthest member."""

    centre: Floats
    radius: float


class GaussianAffinity(FlatAffinity):
    """d is the distance between two points."""

    name, order, dimension = "gaussian", 2, 0
    horizon = 4.0
    tail = 30.0

    def squared_table(self, heads: Indices, tails: Floats) -> Floats:
        if len(tails) == 1:
            return self.squared_residuals(self.through(heads), tails[0])
        return np.square(tails - self.columns.T[heads[:, 0], :, None]).sum(axis=1)

    def admits(self, model: Floats, members: Floats, length: float, noise: float) -> bool:
        """A group must be more concentrated than points spread evenly over the data's box."""
        sides = np.ptp(self.columns[:, :: max(1, self.n_vertices // 2000)], axis=1)
        return bool(noise * np.sqrt(2 * np.pi * np.e) < np.sqrt(np.mean(sides**2)))

    def describe(self, model: Floats, members: Floats) -> Ball:
        return Ball(model[0] + self.origin, float(self.squared_residuals(model[None], members).max() ** 0.5))
