"""Five matches between two photographs, weighed by how nearly they lie on one plane of the scene."""

import numpy as np

from hyperclust.affinities.kind import Kind
from hyperclust.affinities.two_view import TwoViewAffinity
from hyperclust.arrays import Floats, Indices, Mask, vector_kernel


class HomographyAffinity(TwoViewAffinity):
    """The model is H with x2 ~ H x1."""

    order, dimension, n_parameters = 5, 2, 8
    core_size = 16
    max_tuples = 1_500
    budget = 1_500

    def equations(self, columns: Floats) -> Floats:
        equations = np.zeros((2, 9, columns.shape[1]))
        for axis in range(2):
            equations[axis, 3 * axis : 3 * axis + 2] = columns[:2]
            equations[axis, 3 * axis + 2] = 1
            equations[axis, 6:] = -columns[2 + axis] * equations[axis, 3 * axis : 3 * axis + 3]
        return equations

    def plausible(self, heads: Indices) -> Mask:
        """A plane seen from the front in both views keeps the sense of its triangles, or mirrors them all."""
        points = self.columns[0::2, heads] + 1j * self.columns[1::2, heads]
        sides = np.roll(points, 1, axis=2) - points
        turns = (sides * np.roll(sides, 1, axis=2).conj()).imag
        return abs(np.sign(turns[0] * turns[1]).sum(axis=1)) == 4

    def offsets(self, models: Floats, tails: Floats) -> Floats:
        return _offsets(models, tails)

    def undo(self, matrix: Floats, first: Floats, second: Floats) -> Floats:
        return np.linalg.solve(second, matrix @ first)


KIND = Kind(
    HomographyAffinity,
    "matches",
    "plane",
    r"Matches on one plane obey one homography, $x_2 \sim H x_1$. Four fix it, so five vote.",
    columns=4,
)


@vector_kernel
def _offsets(models: Floats, tails: Floats) -> Floats:
    """The two algebraic errors, whitened by the Cholesky factor of their covariance."""
    offsets = np.empty((len(models), 2, tails.shape[2]))
    for row in range(len(models)):
        (a, b, c), (d, e, f), (g, h, j) = models[row]
        tail = row if len(tails) > 1 else 0
        for i in range(tails.shape[2]):
            x, y, u, v = tails[tail, 0, i], tails[tail, 1, i], tails[tail, 2, i], tails[tail, 3, i]
            depth = g * x + h * y + j
            across, down = a * x + b * y + c - u * depth, d * x + e * y + f - v * depth
            ux, uy, vx, vy = a - u * g, b - u * h, d - v * g, e - v * h
            first, shared = ux * ux + uy * uy + depth * depth, ux * vx + uy * vy
            second = vx * vx + vy * vy + depth * depth - shared * shared / first
            offsets[row, 0, i] = across / np.sqrt(first)
            offsets[row, 1, i] = (down - across * shared / first) / np.sqrt(second)
    return offsets
