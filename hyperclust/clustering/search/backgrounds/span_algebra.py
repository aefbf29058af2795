"""Distances to spans, from a Gram matrix and its inverse alone: no pixel is visited."""

import numpy as np

from hyperclust.arrays import Floats, Indices, Mask, vector_kernel
from hyperclust.clustering.search import constants


def excess_noise(gram: Floats) -> Floats:
    """The energy in each row that is its own noise, beyond a little. Left in, it would level all ties."""
    own = 1 / np.linalg.inv(gram).diagonal()
    if np.median(own) < constants.NOISY:
        return np.zeros(len(gram))
    # The Gram matrix stays positive definite while less than this multiple of `own` is taken off.
    most = np.linalg.eigvalsh(gram / np.sqrt(own[:, None] * own))[0]
    return np.maximum(
        constants.DENOISING * most * np.minimum(own, 2 * np.median(own)) - 3 * constants.RIDGE, 0
    )


def fiedler_order(precision: Floats) -> Indices:
    """The rows in an order that keeps those with strong partial correlations together."""
    diagonal = precision.diagonal()
    links = precision**2 / np.outer(diagonal, diagonal) + 1e-12
    np.fill_diagonal(links, 0)
    scale = np.sqrt(links.sum(axis=1))
    return np.argsort(np.linalg.eigh(links / np.outer(scale, scale))[1][:, -2] / scale)


def log_determinants(matrix: Floats) -> Floats:
    """Those of the leading blocks of a positive definite matrix."""
    return 2 * np.log(np.linalg.cholesky(matrix).diagonal()).cumsum()


def conditional(matrix: Floats, slots: Indices) -> Floats:
    """The Schur complement of each diagonal entry, given the other rows of `slots`."""
    inverse, columns = np.linalg.inv(matrix[np.ix_(slots, slots)]), matrix[slots]
    left = matrix.diagonal() - np.einsum("sv,sv->v", inverse @ columns, columns)
    left[slots] = 1 / inverse.diagonal()
    return np.maximum(left, 1e-12)


@vector_kernel
def _condition(matrix: Floats, factor: Floats, left: Floats, row: int, step: int) -> None:
    """One step of Cholesky's method, with `row` as the pivot. `left` is the diagonal that remains."""
    scale = 1 / np.sqrt(left[row])
    for column in range(len(left)):
        factor[step, column] = matrix[row, column] * scale
    for earlier in range(step):
        share = factor[earlier, row] * scale
        for column in range(len(left)):
            factor[step, column] -= share * factor[earlier, column]
    for column in range(len(left)):
        left[column] -= factor[step, column] ** 2


@vector_kernel
def greedy_order(
    gram: Floats, precision: Floats, first: Indices, allowed: Mask, limit: int
) -> tuple[Indices, Floats]:
    """After `first`, add the allowed row that is nearest to the set and most tied to it, up to `limit` rows.

    Returns the rows in that order, and the Cholesky factors of both matrices with them as pivots.
    """
    n = len(gram)
    order, left, factors = np.empty(limit, np.int64), np.empty((2, n)), np.empty((2, limit, n))
    for row in range(n):
        left[0, row], left[1, row] = gram[row, row], precision[row, row]
    start, length = first[0], 0
    while start >= 0 and length < limit:
        order[length], allowed[start] = start, False
        _condition(gram, factors[0], left[0], start, length)
        _condition(precision, factors[1], left[1], start, length)
        start, lowest, length = -1, np.inf, length + 1
        for row in range(n):
            remoteness = left[0, row] * (left[1, row] / precision[row, row]) ** 3
            if allowed[row] and remoteness < lowest:
                start, lowest = row, remoteness
        if length < len(first):
            start = first[length]
    return order[:length], factors[:, :length]


@vector_kernel
def transposed_inverse(upper: Floats) -> Floats:
    """The inverse of an upper triangle's transpose, by forward substitution.

    SciPy's solver wakes its own pool of BLAS threads, which fights NumPy's for the cores.
    """
    inverse = np.zeros(upper.shape)
    for row in range(len(upper)):
        inverse[row, row] = 1 / upper[row, row]
        for earlier in range(row):
            factor = upper[earlier, row] / upper[row, row]
            for column in range(earlier + 1):
                inverse[row, column] -= factor * inverse[earlier, column]
    return inverse
