"""Dense blocks of a non-negative matrix, from its top singular vectors."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import svds

from hyperclust.affinities.adjacency import MAX_WEIGHT, MatrixLike, real_matrix
from hyperclust.arrays import Floats, Indices
from hyperclust.display import plotted
from hyperclust.errors import InputError
from hyperclust.graphs.densest import check_count

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# Further singular vectors find a tight block that a large, loose one hides from the first.
VECTORS = 3
# Up to this many rows or columns, the Gram matrix is decomposed directly.
DIRECT_SIDE = 64
# Entries under 2⁻⁴⁰ of a vector's largest share its last band.
BANDS = 40
# Alternation stalls where rows and columns must change together, so the best block is tried again
# with fewer and with more columns, their ranking shaken, for at most so many rounds.
RESIZES = np.geomspace(0.7, 1.6, 12)
SHAKE = 0.25
ROUNDS = 4


@dataclass(frozen=True, eq=False)
class DenseBlock:
    """Rows S and columns T with their `density` A(S, T)/√(|S||T|).

    No block of the matrix searched is denser than `upper_bound`, its largest singular value σ₁.
    `band_density` is what the theorem's best pair of bands reaches, before any improvement.
    """

    rows: Indices
    columns: Indices
    density: float
    upper_bound: float
    band_density: float
    matrix: MatrixLike = ()

    def __repr__(self) -> str:
        size = f"{len(self.rows):,} x {len(self.columns):,}"
        return f"DenseBlock({size}, density {self.density:.6g}, upper bound {self.upper_bound:.6g})"

    def plot(self) -> "Figure":
        """The whole `matrix`, reordered so that the block comes first."""
        return plotted("block", self)


def dense_submatrix(matrix: MatrixLike) -> DenseBlock:
    """A block of high density d(S, T) = A(S, T)/√(|S||T|) in a dense or sparse non-negative matrix.

    d is uᵀAv for unit vectors that are constant on S and on T, so σ₁ bounds it. Grouping the entries of
    the top singular vectors into bands [α, 2α) and taking the best pair of bands reaches
    σ₁/(4 log n log d) (Theorem 7.10). That pair and other starts are then improved, by taking the best
    rows for the columns and the best columns for the rows in turn. A matrix of zeros gives an empty block.

    >>> block = dense_submatrix([[1, 1, 0], [1, 1, 0], [0, 0, 1]])
    >>> block.rows.tolist(), block.density
    ([0, 1], 2.0)
    """
    return replace(_best_block(checked_matrix(matrix)), matrix=matrix)


def dense_submatrices(matrix: MatrixLike, count: int) -> list[DenseBlock]:
    """Up to `count` blocks, each found among the rows and columns that the earlier ones leave."""
    check_count(count)
    rest = checked_matrix(matrix)
    blocks: list[DenseBlock] = []
    while len(blocks) < count and rest.nnz:
        blocks.append(replace(_best_block(rest), matrix=matrix))
        entries = rest.tocoo()
        rest.data[np.isin(entries.row, blocks[-1].rows) | np.isin(entries.col, blocks[-1].columns)] = 0
        rest.eliminate_zeros()
    return blocks


def checked_matrix(matrix: MatrixLike) -> sparse.csr_array:
    """A sparse copy in floats. The first negative or missing entry is refused by its position."""
    matrix = sparse.csr_array(real_matrix(matrix), dtype=float, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    refused = np.flatnonzero(~((matrix.data >= 0) & (matrix.data <= MAX_WEIGHT)))
    if refused.size:
        entries, at = matrix.tocoo(), refused[0]
        raise InputError(
            f"The entry in row {entries.row[at]}, column {entries.col[at]} (counting from 0) is "
            f"{entries.data[at]:g}. Entries must be finite, not negative, and at most {MAX_WEIGHT:g}."
        )
    return matrix


def _best_block(matrix: sparse.csr_array) -> DenseBlock:
    rows, columns = np.flatnonzero(np.diff(matrix.indptr)), np.flatnonzero(np.bincount(matrix.indices))
    if matrix.nnz == 0:
        return DenseBlock(rows, columns, 0.0, 0.0, 0.0)
    # A power of two scales without rounding, and keeps squares from overflowing.
    shift = np.frexp(matrix.data.max())[1]
    filled = matrix[rows][:, columns]
    filled.data = np.ldexp(filled.data, -shift)
    block = _search(filled)
    densities = np.ldexp([block.density, block.upper_bound, block.band_density], shift).tolist()
    return DenseBlock(rows[block.rows], columns[block.columns], *densities)


def _search(matrix: sparse.csr_array) -> DenseBlock:
    """The best block of a matrix that has no empty row or column."""
    if matrix.shape[0] < matrix.shape[1]:
        block = _search(matrix.T.tocsr())
        return replace(block, rows=block.columns, columns=block.rows)
    top, vectors = _right_singular_vectors(matrix)
    band_density, band = _best_bands(matrix, matrix @ np.abs(vectors[0]), np.abs(vectors[0]))
    flipped = matrix.T.tocsr()
    seen: set[bytes] = set()
    density, starts, rng = 0.0, [band, *_starts(matrix, vectors)], np.random.default_rng(0)
    for _ in range(ROUNDS):
        best = max((_alternate(matrix, flipped, start, seen) for start in starts), key=lambda found: found[0])
        if best[0] <= density:
            break
        density, rows, columns = best
        sums = matrix[rows].sum(axis=0)
        starts = [
            np.sort(
                np.argsort(-sums * rng.lognormal(0, SHAKE, len(sums)))[: math.ceil(factor * len(columns))]
            )
            for factor in RESIZES
        ]
    density, rows, columns = _best_piece(matrix, rows, columns)
    # Rounding must not put a perfect block above its own bound, or under its own bands.
    return DenseBlock(rows, columns, density, max(top, density), min(band_density, density))


def _right_singular_vectors(matrix: sparse.csr_array) -> tuple[float, Floats]:
    """σ₁ and the leading right singular vectors, one a row, of a matrix no wider than it is tall."""
    if matrix.shape[1] <= DIRECT_SIDE:
        squares, vectors = np.linalg.eigh((matrix.T @ matrix).toarray())
        return float(np.sqrt(squares[-1])), vectors.T[::-1][:VECTORS]
    start = np.random.default_rng(0).uniform(0.5, 1, matrix.shape[1])
    # svds squares this tolerance, and the error of a singular value is second order in its vector's.
    _, values, vectors = svds(matrix, VECTORS, v0=start, tol=1e-3, rng=0)
    return float(values.max()), vectors[np.argsort(-values)]


def _best_bands(matrix: sparse.csr_array, left: Floats, right: Floats) -> tuple[float, Indices]:
    """The density and the columns of the densest pair of bands, found in one pass over the entries."""
    row_bands, column_bands = (
        np.log2(vector.max() / np.maximum(vector, vector.max() / 2**BANDS)).astype(int)
        for vector in (left, right)
    )
    pairs = np.repeat(row_bands, np.diff(matrix.indptr)) * (BANDS + 1) + column_bands[matrix.indices]
    areas = np.outer(*(np.bincount(bands, minlength=BANDS + 1) for bands in (row_bands, column_bands)))
    densities = np.bincount(pairs, matrix.data, areas.size) / np.sqrt(np.maximum(areas.ravel(), 1))
    return float(densities.max()), np.flatnonzero(column_bands == densities.argmax() % (BANDS + 1))


def _starts(matrix: sparse.csr_array, vectors: Floats) -> Iterator[Indices]:
    """Sets of columns to improve: both ends of each vector, and the strongest column and row."""
    for vector in (np.abs(vectors[0]), *vectors[1:], *-vectors[1:]):
        yield _best_prefix(vector)[1]
    order = np.argsort(-np.abs(vectors[0]), kind="stable")
    for size in 4 ** np.arange(np.log2(len(order)) / 2 + 1):
        yield np.sort(order[: int(size)])
    squares = matrix.power(2)
    yield np.array([squares.sum(axis=0).argmax()])
    yield _best_prefix(matrix[[squares.sum(axis=1).argmax()]].toarray()[0])[1]


def _best_prefix(sums: Floats) -> tuple[float, Indices]:
    """The set with the highest total over the root of its size. It is always a run of the largest."""
    falling = np.sort(sums)[::-1]
    scores = np.cumsum(falling) / np.sqrt(np.arange(1, len(sums) + 1))
    return float(scores.max()), np.flatnonzero(sums >= falling[scores.argmax()])


def _alternate(
    matrix: sparse.csr_array, flipped: sparse.csr_array, columns: Indices, seen: set[bytes]
) -> tuple[float, Indices, Indices]:
    """Choose rows and columns in turn, until the columns are ones that this or another start has had."""
    density, rows = 0.0, columns[:0]
    while columns.tobytes() not in seen:
        seen.add(columns.tobytes())
        _, rows = _best_prefix(flipped[columns].sum(axis=0))
        score, columns = _best_prefix(matrix[rows].sum(axis=0))
        density = score / np.sqrt(len(rows))
    return density, rows, columns


def _best_piece(matrix: sparse.csr_array, rows: Indices, columns: Indices) -> tuple[float, Indices, Indices]:
    """Blocks that share no entry are never denser together than the best alone, so keep that one."""
    block = matrix[rows][:, columns]
    count, pieces = connected_components(sparse.block_array([[None, block], [block.T, None]]))
    of_row, of_column = pieces[: len(rows)], pieces[len(rows) :]
    areas = np.bincount(of_row, minlength=count) * np.bincount(of_column, minlength=count)
    densities = np.bincount(of_row, block.sum(axis=1), count) / np.sqrt(np.maximum(areas, 1))
    best = densities.argmax()
    return float(densities[best]), rows[of_row == best], columns[of_column == best]
