"""What points, lines and planes share: a centre and some orthonormal directions."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dsyev

from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices, vector_kernel

# With more coordinates, the scatter matrix would outgrow the points themselves.
MAX_SCATTER_SIDE = 64


@dataclass(frozen=True, eq=False)
class Patch:
    """A segment or a rectangle: `centre` plus up to ±1 of each of the perpendicular rows of `axes`."""

    centre: Floats
    axes: Floats

    @classmethod
    def around(cls, points: Floats, dimension: int) -> "Patch":
        """The smallest patch of the best flat of this dimension that covers the points."""
        mean = points.mean(axis=0)
        directions = np.linalg.svd(points - mean, full_matrices=False)[2][:dimension]
        along = (points - mean) @ directions.T
        low, high = along.min(axis=0), along.max(axis=0)
        return cls(mean + (low + high) / 2 @ directions, directions * (high - low)[:, None] / 2)

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Points spread uniformly on it."""
        return self.centre + rng.uniform(-1, 1, (count, len(self.axes))) @ self.axes

    def distances(self, points: Floats, bounded: bool = False) -> Floats:
        """From each point to the whole line or plane, or with `bounded` to the patch itself."""
        offsets = points - self.centre
        along = offsets @ self.axes.T / (self.axes**2).sum(axis=1)
        return np.linalg.norm(offsets - (along.clip(-1, 1) if bounded else along) @ self.axes, axis=1)


class FlatAffinity(GeometricAffinity):
    """A model has shape (1 + dimension, coordinates): a point of the flat, then its directions."""

    any_units = True

    def __init__(self, points: Floats) -> None:
        super().__init__(points)
        self.n_parameters = (self.dimension + 1) * self.codimension

    def through(self, heads: Indices) -> Floats:
        models = np.ascontiguousarray(self.columns.T[heads])
        _orthonormalize(models)
        return models

    def stretched(self, model: Floats, factors: Floats) -> Floats:
        points = np.vstack([0 * factors, model[1:] * factors])[None]
        _orthonormalize(points)
        return np.vstack([model[0] * factors, points[0, 1:]])

    def squared_residuals(self, models: Floats, columns: Floats) -> Floats:
        is_hyperplane = self.dimension + 1 == len(columns) <= 3 and self.dimension
        return (_squared_heights if is_hyperplane else _squared_residuals)(models, columns)

    def fit(self, columns: Floats, weights: Floats) -> Floats:
        model = np.empty((1 + self.dimension, len(columns)))
        is_wide = len(columns) > MAX_SCATTER_SIDE
        scatter = _moments(columns, weights, model[0], self.dimension > 0 and not is_wide)
        if self.dimension and is_wide:
            weighted = (columns.T - model[0]) * np.sqrt(weights)[:, None]
            model[1:] = np.linalg.svd(weighted, full_matrices=False)[2][: self.dimension]
        elif self.dimension:
            # LAPACK itself: on a matrix this small, NumPy spends most of its time on checks.
            model[1:] = dsyev(scatter, lower=1)[1].T[: -self.dimension - 1 : -1]
        return model

    def refit_each(self, models: Floats, columns: Floats, weights: Floats) -> Floats:
        means = np.einsum("mai,mi->ma", columns, weights) / weights.sum(axis=1, keepdims=True)
        centred = columns - means[..., None]
        directions = np.linalg.eigh((centred * weights[:, None]) @ centred.mT)[1].mT[
            :, : -self.dimension - 1 : -1
        ]
        return np.concatenate([means[:, None], directions], axis=1)

    def chart(self, model: Floats, columns: Floats) -> tuple[Floats, Floats]:
        positions, offsets = np.empty((self.dimension, columns.shape[1])), np.empty(columns.shape)
        _project(model, columns, positions, offsets)
        return positions, offsets


@vector_kernel
def _orthonormalize(models: Floats) -> None:
    """Turn each tuple of points into its first point and directions, by Gram and Schmidt."""
    n_coordinates = models.shape[2]
    for model in models:
        for row in range(1, len(model)):
            for axis in range(n_coordinates):
                model[row, axis] -= model[0, axis]
            for earlier in range(1, row + 1):
                dot = 0.0
                for axis in range(n_coordinates):
                    dot += model[row, axis] * model[earlier, axis]
                for axis in range(n_coordinates):
                    if earlier < row:
                        model[row, axis] -= dot * model[earlier, axis]
                    else:
                        model[row, axis] /= np.sqrt(dot)


@vector_kernel
def _project(model: Floats, columns: Floats, positions: Floats, offsets: Floats) -> None:
    n_coordinates, n = columns.shape
    for axis in range(n_coordinates):
        centre = model[0, axis]
        for i in range(n):
            offsets[axis, i] = columns[axis, i] - centre
    for direction in range(len(positions)):
        for i in range(n):
            positions[direction, i] = 0.0
        for axis in range(n_coordinates):
            cosine = model[1 + direction, axis]
            for i in range(n):
                positions[direction, i] += cosine * offsets[axis, i]
        for axis in range(n_coordinates):
            cosine = model[1 + direction, axis]
            for i in range(n):
                offsets[axis, i] -= cosine * positions[direction, i]


@vector_kernel
def _squared_residuals(models: Floats, columns: Floats) -> Floats:
    n_coordinates, n = columns.shape
    squared = np.zeros((len(models), n))
    positions, offsets = np.empty((models.shape[1] - 1, n)), np.empty((n_coordinates, n))
    for row in range(len(models)):
        _project(models[row], columns, positions, offsets)
        for axis in range(n_coordinates):
            for i in range(n):
                squared[row, i] += offsets[axis, i] * offsets[axis, i]
    return squared


@vector_kernel
def _squared_heights(models: Floats, columns: Floats) -> Floats:
    """For a line in the plane or a plane in space, one product with the normal is enough."""
    squared, last = np.empty((len(models), columns.shape[1])), len(columns) - 1
    for row in range(len(models)):
        m = models[row]
        a, b, c, x, y, z = -m[1, 1], m[1, 0], 0.0, m[0, 0], m[0, 1], m[0, last]
        if last == 2:
            a, b = m[1, 1] * m[2, 2] - m[1, 2] * m[2, 1], m[1, 2] * m[2, 0] - m[1, 0] * m[2, 2]
            c = m[1, 0] * m[2, 1] - m[1, 1] * m[2, 0]
        # Three points in a row give two directions that rounding alone tells apart.
        scale = 1 / (a * a + b * b + c * c)
        for i in range(columns.shape[1]):
            height = a * (columns[0, i] - x) + b * (columns[1, i] - y) + c * (columns[last, i] - z)
            squared[row, i] = scale * height * height
    return squared


@vector_kernel
def _moments(columns: Floats, weights: Floats, centre: Floats, with_scatter: bool) -> Floats:
    """Write the weighted mean into `centre`, and return the lower triangle of the scatter about it."""
    n_coordinates, n = columns.shape
    for axis in range(n_coordinates):
        total, mass = 0.0, 0.0
        for i in range(n):
            total += weights[i] * columns[axis, i]
            mass += weights[i]
        centre[axis] = total / mass
    size = n_coordinates if with_scatter else 0
    scatter = np.zeros((size, size))
    for a in range(size):
        for b in range(a + 1):
            total = 0.0
            for i in range(n):
                total += weights[i] * (columns[a, i] - centre[a]) * (columns[b, i] - centre[b])
            scatter[a, b] = total
    return scatter
