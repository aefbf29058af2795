"""What homographies and fundamental matrices share: rows x1, y1, x2, y2 and a 3 x 3 matrix linear in them."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from hyperclust.affinities.geometric import HeldOutAffinity
from hyperclust.arrays import Floats, Indices, Mask, vector_kernel


@dataclass(frozen=True, eq=False)
class TwoView:
    """A matrix of unit norm on homogeneous pixels: x2 ~ H x1 for a plane, x2ᵀ F x1 = 0 for a rigid motion."""

    matrix: Floats


class TwoViewAffinity(HeldOutAffinity):
    """d is Sampson's distance from one match to the matrix that the others fix."""

    contiguous = True
    tail = 3.0
    horizon = 0.12
    faint = 1e-6

    @abstractmethod
    def equations(self, columns: Floats) -> Floats:
        """The linear constraints on the matrix's entries, shape (codimension, 9, n)."""

    @abstractmethod
    def offsets(self, models: Floats, tails: Floats) -> Floats:
        """Sampson's offsets, shape (len(models), codimension, n), for `tails` as in `squared_table`."""

    @abstractmethod
    def undo(self, matrix: Floats, first: Floats, second: Floats) -> Floats:
        """The matrix for raw points, given one for points moved by `first` and `second` in the two views."""

    def plausible(self, heads: Indices) -> Mask:
        """No two matches may share a point of either view."""
        points = np.sort(self.columns[0::2, heads] + 1j * self.columns[1::2, heads], axis=2)
        return (points[:, :, 1:] != points[:, :, :-1]).all(axis=(0, 2))

    def through(self, heads: Indices) -> Floats:
        equations = self.equations(self.take(heads.ravel())).reshape(self.codimension, 9, *heads.shape)
        return _null_vectors(equations.transpose(2, 0, 3, 1).reshape(-1, 8, 9).copy()).reshape(-1, 3, 3)

    def squared_distances(self, models: Floats, tails: Floats) -> Floats:
        return _squared_lengths(self.offsets(models, tails))

    def fit(self, columns: Floats, weights: Floats) -> Floats:
        """Linear least squares in Hartley's coordinates, each view centred and scaled on these points."""
        local, frames = hartley(columns, weights)
        matrix = np.linalg.eigh(_scatter(self.equations(local), weights))[1][:, 0].reshape(3, 3)
        return self.undo(matrix, *frames)

    def chart(self, model: Floats, columns: Floats) -> tuple[Floats, Floats]:
        return columns, self.offsets(np.ascontiguousarray(model[None]), columns[None])[0]

    def thickness(self, model: Floats, members: Floats, length: float, noise: float) -> float:
        """Matches that pile onto a few points or one line of either view fit matrices that mean nothing."""
        worst = 0.0
        for view in (members[:2], members[2:]):
            cells = np.floor(view / (5 * noise))
            if len(np.unique(cells[0] + 1j * cells[1])) < max(0.6 * min(view.shape[1], 200), self.order + 2):
                return np.inf
            narrow, wide = np.sqrt(abs(np.linalg.eigvalsh(np.cov(view))) + 1e-200)
            worst = max(worst, 3 * noise / narrow, self.slenderness * noise / wide)
        return worst

    def describe(self, model: Floats, members: Floats) -> TwoView:
        matrix = self.undo(model, _frame(self.origin[:2], 1), _frame(self.origin[2:], 1))
        return TwoView(matrix / np.copysign(np.linalg.norm(matrix), matrix[2, 2]))


def hartley(columns: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The points centred and scaled to unit spread, and the matrix that does so in each view."""
    weights = weights / weights.sum()
    centre = (columns * weights).sum(axis=1)
    centred = columns - centre[:, None]
    scale = 1 / (np.sqrt((centred * centred * weights).sum() / 4) + 1e-100)
    return centred * scale, np.array([_frame(centre[:2], scale), _frame(centre[2:], scale)])


def _frame(centre: Floats, scale: float) -> Floats:
    return np.array([[scale, 0, -scale * centre[0]], [0, scale, -scale * centre[1]], [0, 0, 1]])


def _squared_lengths(offsets: Floats) -> Floats:
    return np.einsum("mci,mci->mi", offsets, offsets)


@vector_kernel
def _scatter(equations: Floats, weights: Floats) -> Floats:
    """The lower triangle of Σ w a aᵀ over all equations a."""
    scatter = np.zeros((9, 9))
    for block in equations:
        for row in range(9):
            for column in range(row + 1):
                total = 0.0
                for i in range(len(weights)):
                    total += weights[i] * block[row, i] * block[column, i]
                scatter[row, column] += total
    return scatter


@vector_kernel
def _null_vectors(systems: Floats) -> Floats:
    """A solution of each 8 x 9 system, by Gauss and Jordan with each row's largest entry as its pivot."""
    vectors = np.ones((len(systems), 9))
    pivots = np.empty(8, np.int64)
    for index in range(len(systems)):
        system = systems[index]
        free = 36
        for row in range(8):
            pivot = 0
            for column in range(1, 9):
                if abs(system[row, column]) > abs(system[row, pivot]):
                    pivot = column
            pivots[row], free = pivot, free - pivot
            for other in range(8):
                if other != row:
                    factor = system[other, pivot] / system[row, pivot]
                    for column in range(9):
                        system[other, column] -= factor * system[row, column]
                    system[other, pivot] = 0.0
        # The columns' numbers sum to 36, which leaves the one without a pivot. A singular system gives NaN.
        free = min(max(free, 0), 8)
        for row in range(8):
            vectors[index, pivots[row]] = -system[row, free] / system[row, pivots[row]]
    return vectors
