"""Vectors that lie in one linear subspace, such as images of one face under different lights."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from hyperclust import limits
from hyperclust.affinities.base import BLOCK, ScaledAffinity
from hyperclust.affinities.kind import Kind
from hyperclust.arrays import Floats, Indices, kernel
from hyperclust.errors import InputError

# The cosines between all rows are kept up to this many rows (200 MB), and computed on demand beyond.
MAX_STORED_ROWS = 5_000
WIDE = 400


@dataclass(frozen=True, eq=False)
class Subspace:
    """A linear subspace. `basis` has one orthonormal row for each dimension, the strongest first."""

    basis: Floats

    def distances(self, units: Floats) -> Floats:
        """The sine of the angle between each unit row and the subspace."""
        return np.sqrt(np.maximum(1 - np.square(units @ self.basis.T).sum(axis=1), 0))


def unit_rows(X: Floats) -> Floats:
    """Each row, or flattened image, at length 1. A row of zeros stays so."""
    rows = np.asarray(X, np.float64).reshape(len(X), -1)
    # Dividing by the peak first keeps the squares within the range of floats.
    peaks = np.abs(rows).max(axis=1, keepdims=True)
    rows = rows / np.where(peaks > 0, peaks, 1)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)
    return rows


class SubspaceAffinity(ScaledAffinity):
    """How nearly k = `dimension` + 1 rows of X lie in one subspace of that dimension.

    With s₁ ≥ … ≥ s_k the singular values of the k rows at unit length, d² = s_k² / (s₁² + … + s_k²):
    the smallest eigenvalue of their Gram matrix over k. A row of zeros agrees with nothing.
    """

    def __init__(self, X: Floats, dimension: int = 3) -> None:
        if not isinstance(dimension, int | np.integer) or not 1 <= dimension <= limits.SUBSPACE_DIMENSION:
            raise InputError(
                f"dimension must be a whole number from 1 to {limits.SUBSPACE_DIMENSION}, got {dimension!r}."
            )
        self.units = unit_rows(X)
        self.dimension, self.order = int(dimension), int(dimension) + 1
        self.n_vertices, n_features = self.units.shape
        if n_features <= dimension:
            raise InputError(
                f"Rows with {n_features} feature(s) all lie in one subspace of dimension {dimension}. "
                "Give more columns or a lower dimension."
            )
        # Growth, not the core's last digits, decides membership; and above k = 4 a weight is costly.
        self.budget = 40_000 if self.order <= 4 else 5_000
        self.blank = np.asarray(~self.units.any(axis=1))
        self.gram = self.units @ self.units.T if self.n_vertices <= MAX_STORED_ROWS else None
        # With few features, the rows outside any group span everything.
        is_wide = self.gram is not None and n_features >= min(2 * self.n_vertices, WIDE)
        self.background = "spans" if is_wide else "subspaces"

    def coordinates(self) -> Floats:
        return self.units

    def drawn(self, rows: Floats) -> Floats:
        return unit_rows(rows)

    def squared_dissimilarities(self, tuples: Indices) -> Floats:
        smallest = np.full(len(tuples), np.nan)
        if self.gram is not None and self.order == 4:
            _smallest_of_four(self.gram, np.ascontiguousarray(tuples, np.int64), smallest)
        left = np.flatnonzero(np.isnan(smallest))
        step = BLOCK // self.order if self.gram is not None else 1 + 16 * BLOCK // self.units.shape[1]
        for start in range(0, len(left), step):
            block = left[start : start + step]
            smallest[block] = np.linalg.eigvalsh(self._grams(tuples[block]))[:, 0]
        if self.blank.any():
            smallest[self.blank[tuples].any(axis=1)] = np.inf
        return np.maximum(smallest, 0) / self.order

    def singular_values(self, vertices: Indices) -> Floats:
        """Those of these rows at unit length, largest first."""
        return np.linalg.svd(self.units[vertices], compute_uv=False)

    def model_of(self, members: Indices) -> Subspace:
        """The subspace nearest to these rows in least squares."""
        rows = self.units[members]
        if len(rows) < rows.shape[1]:
            # The small eigenproblem narrows thousands of pixels down to `dimension` mixtures of the rows.
            rows = np.linalg.eigh(rows @ rows.T)[1][:, -self.dimension :].T @ rows
        basis = np.linalg.svd(rows, full_matrices=False)[2][: self.dimension]
        return Subspace(basis * np.where(basis.sum(axis=1, keepdims=True) < 0, -1, 1))

    def residuals(self, model: object) -> Floats:
        assert isinstance(model, Subspace)
        return model.distances(self.units)

    def distances(self, members: Indices, rows: Floats | None = None) -> Floats:
        return self.model_of(members).distances(self.units if rows is None else unit_rows(rows))

    def _grams(self, tuples: Indices) -> Floats:
        if self.gram is not None:
            return self.gram[tuples[:, :, None], tuples[:, None, :]]
        rows = self.units[tuples]
        return rows @ rows.transpose(0, 2, 1)


KIND = Kind(SubspaceAffinity, "directions", "subspace", "Rows agree when they span too few dimensions.")


@kernel
def _smallest_of_four(gram: Floats, tuples: Indices, out: Floats) -> None:
    """The least root of λ⁴ − 4λ³ + c₂λ² − c₁λ + c₀, by Laguerre's method from zero.

    Where two roots are near zero the coefficients have lost their digits, and `out` is left alone.
    """
    for row in range(len(tuples)):
        i, j, k, m = tuples[row, 0], tuples[row, 1], tuples[row, 2], tuples[row, 3]
        a, b, c, d, e, f = gram[i, j], gram[i, k], gram[i, m], gram[j, k], gram[j, m], gram[k, m]
        squares = a * a + b * b + c * c + d * d + e * e + f * f
        triangles = a * b * d + a * c * e + b * c * f + d * e * f
        af, be, cd = a * f, b * e, c * d
        cycles = af * af + be * be + cd * cd - 2 * (af * be + af * cd + be * cd)
        c2, c1, c0 = 6 - squares, 4 - 2 * squares + 2 * triangles, 1 - squares + 2 * triangles + cycles
        if c1 < 1e-5:
            continue
        root = 0.0
        for _ in range(30):
            value = (((root - 4) * root + c2) * root - c1) * root + c0
            slope = ((4 * root - 12) * root + 2 * c2) * root - c1
            bend = (12 * root - 24) * root + 2 * c2
            if value <= 0 or slope >= 0:
                break
            step = 4 * value / (sqrt(max(9 * slope * slope - 12 * value * bend, 0.0)) - slope)
            root += step
            if step < 1e-6 * root:
                break
        out[row] = root
