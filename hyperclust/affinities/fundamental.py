"""Nine matches between two photographs, weighed by how nearly they share one rigid motion."""

import numpy as np

from hyperclust.affinities.kind import Kind
from hyperclust.affinities.two_view import TwoViewAffinity, hartley
from hyperclust.arrays import Floats, vector_kernel

DAMPINGS = np.array([1e-9, 1e-6, 1e-4, 1e-2, 1e3])


class FundamentalAffinity(TwoViewAffinity):
    """The model is F with x2ᵀ F x1 = 0."""

    order, dimension, n_parameters = 9, 3, 7
    core_size = 20
    max_tuples = 12_000
    connected = True
    budget = 2_000

    def equations(self, columns: Floats) -> Floats:
        first, second = np.ones((2, 3, columns.shape[1]))
        first[:2], second[:2] = columns[:2], columns[2:]
        return (second[:, None] * first).reshape(1, 9, -1)

    def offsets(self, models: Floats, tails: Floats) -> Floats:
        return _offsets(models, tails)

    def fit(self, columns: Floats, weights: Floats) -> Floats:
        model = super().fit(columns, weights)
        for _ in range(6):
            model = self.refit(model, columns, weights)
        return model

    def refit(self, model: Floats, columns: Floats, weights: Floats) -> Floats:
        """One step of Levenberg and Marquardt on Sampson's distances, among matrices of rank 2.

        The linear fit will not do: on a small or flat object it draws the epipole into the points.
        """
        local, frames = hartley(columns, weights)
        left, values, right = np.linalg.svd(self.undo(model, *np.linalg.inv(frames)))
        start = left[:, :2] * (values[:2] / values[0]) @ right[:2]
        # All of u_a v_bᵀ but the first, which only scales, and the last, which raises the rank.
        moves = np.einsum("ia,bj->abij", left, right).reshape(9, 3, 3)[1:8]
        errors = np.nan_to_num(
            _offsets(np.concatenate([start[None], start + 1e-7 * moves]), local[None])[:, 0]
        )
        slopes = (errors[1:] - errors[0]) / 1e-7
        curvature = np.einsum("ai,bi->ab", slopes * weights, slopes)
        damped = curvature + (DAMPINGS * (curvature.trace() + 1e-100))[:, None, None] * np.eye(7)
        steps = np.linalg.solve(damped, -(slopes * weights * errors[0]).sum(axis=1))
        left, values, right = np.linalg.svd(start + np.einsum("da,aij->dij", steps, moves))
        tried = left[:, :, :2] * values[:, None, :2] @ right[:, :2]
        costs = (_offsets(tried, local[None])[:, 0] ** 2 * weights).sum(axis=1)
        return self.undo(tried[np.argmin(np.nan_to_num(costs, nan=np.inf))], *frames)

    def undo(self, matrix: Floats, first: Floats, second: Floats) -> Floats:
        return second.T @ matrix @ first


KIND = Kind(
    FundamentalAffinity,
    "matches",
    "motion",
    r"Matches on one rigid body obey one fundamental matrix, $x_2^\top F x_1 = 0$.",
    columns=4,
)


@vector_kernel
def _offsets(models: Floats, tails: Floats) -> Floats:
    """The algebraic error over the length of its gradient."""
    offsets = np.empty((len(models), 1, tails.shape[2]))
    for row in range(len(models)):
        (a, b, c), (d, e, f), (g, h, j) = models[row]
        tail = row if len(tails) > 1 else 0
        for i in range(tails.shape[2]):
            x, y, u, v = tails[tail, 0, i], tails[tail, 1, i], tails[tail, 2, i], tails[tail, 3, i]
            by_u, by_v = a * x + b * y + c, d * x + e * y + f
            by_x, by_y = a * u + d * v + g, b * u + e * v + h
            error = u * by_u + v * by_v + g * x + h * y + j
            offsets[row, 0, i] = error / np.sqrt(by_u * by_u + by_v * by_v + by_x * by_x + by_y * by_y)
    return offsets
