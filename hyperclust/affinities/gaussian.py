"""Pairs of points, weighed by their distance."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hyperclust.affinities.flats import FlatAffinity
from hyperclust.affinities.kind import Kind, Scenes
from hyperclust.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class Ball:
    """A group of any shape: its centre, and the distance to its farthest member."""

    centre: Floats
    radius: float


class GaussianAffinity(FlatAffinity):
    """d is the distance between two points."""

    order, dimension = 2, 0
    background = "peaks"

    def squared_table(self, heads: Indices, tails: Floats) -> Floats:
        if len(tails) == 1:
            return self.squared_residuals(self.through(heads), tails[0])
        return np.square(tails - self.columns.T[heads[:, 0], :, None]).sum(axis=1)

    def describe(self, model: Floats, members: Floats) -> Ball:
        return Ball(model[0] + self.origin, float(self.squared_residuals(model[None], members).max() ** 0.5))


@dataclass(frozen=True, eq=False)
class Blob:
    """A normal cloud: its `centre`, plus the rows of `axes` times standard normal numbers."""

    centre: Floats
    axes: Floats

    @classmethod
    def random(cls, rng: np.random.Generator, dimension: int) -> Self:
        turned = np.linalg.qr(rng.normal(size=(dimension, dimension)))[0]
        return cls(rng.uniform(-0.8, 0.8, dimension), turned * rng.uniform(0.02, 0.06, (dimension, 1)))

    @classmethod
    def around(cls, points: Floats) -> Self:
        variances, directions = np.linalg.eigh(np.atleast_2d(np.cov(points.T)))
        return cls(points.mean(axis=0), directions.T * np.sqrt(np.maximum(variances, 1e-12))[:, None])

    def overlaps(self, other: Self) -> bool:
        return bool(
            np.linalg.norm(self.centre - other.centre)
            < 4 * sum(np.linalg.norm(each.axes) for each in (self, other))
        )

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        return self.centre + rng.normal(size=(count, len(self.axes))) @ self.axes

    def distances(self, points: Floats, bounded: bool = False) -> Floats:
        """From each point to the centre, with the cloud squeezed round."""
        standard = np.linalg.solve(self.axes.T, (points - self.centre).T)
        return np.linalg.norm(standard, axis=0) * abs(np.linalg.det(self.axes)) ** (1 / len(self.axes))


KIND = Kind(
    GaussianAffinity,
    "features",
    "blob",
    "Points agree when they are near each other, so pairs vote.",
    counts_mass=True,
    scenes=Scenes("blobs", 2, Blob.random, Blob.around, Blob.overlaps),
)
