from itertools import product

import numpy as np
import pytest
import scipy.io
from scipy import sparse

from hyperclust import InputError, dense_submatrix
from hyperclust.graphs import dense_submatrices


def density(matrix, rows, columns):
    return matrix[np.ix_(rows, columns)].sum() / np.sqrt(len(rows) * len(columns))


def bands(vector):
    levels = np.floor(np.log2(np.maximum(np.abs(vector), 1e-12)))
    return [np.flatnonzero(levels == level) for level in set(levels)]


def test_the_theorem_holds_and_no_pair_of_bands_is_denser():
    rng = np.random.default_rng(0)
    for _ in range(60):
        shape = rng.integers(4, 120, 2)
        matrix = rng.random(shape) ** 3 * (rng.random(shape) < rng.uniform(0.1, 1))
        left, values, right = np.linalg.svd(matrix)
        block = dense_submatrix(sparse.coo_array(matrix))
        assert block.upper_bound == pytest.approx(values[0], rel=1e-9)
        assert block.density == pytest.approx(density(matrix, block.rows, block.columns))
        assert values[0] / (4 * np.log2(shape).prod()) <= block.band_density <= block.density
        assert block.density <= block.upper_bound
        pairs = product(bands(left[:, 0]), bands(right[0]))
        assert block.density >= max(density(matrix, *pair) for pair in pairs) - 1e-12


def test_small_matrices_are_solved_or_nearly():
    rng, sets = np.random.default_rng(1), np.array(list(product([0, 1], repeat=6)))[1:]
    units = sets / np.sqrt(sets.sum(axis=1, keepdims=True))
    matrices = [rng.random((6, 6)) < 0.4 for _ in range(60)]
    ratios = [dense_submatrix(matrix).density / (units @ matrix @ units.T).max() for matrix in matrices]
    assert 0.95 < min(ratios) <= max(ratios) < 1 + 1e-12


@pytest.mark.parametrize("scale", [1e-300, 1, 1e250])
def test_planted_blocks_come_back_in_order_among_empty_rows(scale):
    matrix = (np.random.default_rng(0).random((150, 200)) < 0.01).astype(float)
    matrix[10:40, 50:70] = matrix[60:70, 100:115] = 1
    matrix[100:] = 0
    first, second = dense_submatrices(scale * matrix, 2)
    assert (first.rows.tolist(), first.columns.tolist()) == (list(range(10, 40)), list(range(50, 70)))
    assert (second.rows.tolist(), second.columns.tolist()) == (list(range(60, 70)), list(range(100, 115)))
    assert first.density / scale == pytest.approx(np.sqrt(600))


@pytest.mark.parametrize(
    ("matrix", "best"),
    [
        ([[3]], 3),
        ([[0, 2, 2, 0]], 4 / np.sqrt(2)),
        (np.ones((100, 81)), 90),
        (np.eye(90), 1),
        (np.zeros((3, 2)), 0),
        (np.zeros((0, 2)), 0),
    ],
)
def test_degenerate_matrices(matrix, best):
    block = dense_submatrix(matrix)
    assert (block.density, block.upper_bound) == pytest.approx((best, best))


def test_equal_blocks_come_apart():
    blocks = dense_submatrices(np.kron(np.eye(3), np.ones((2, 2))), 5)
    assert sorted(block.rows.tolist() for block in blocks) == [[0, 1], [2, 3], [4, 5]]


@pytest.mark.parametrize(
    ("matrix", "cause"), [([[1, -2]], "row 0, column 1"), ([[np.nan]], "finite"), ([1, 2], "shape")]
)
def test_bad_matrices_are_refused_with_the_cause(matrix, cause):
    with pytest.raises(InputError, match=cause):
        dense_submatrix(matrix)


def test_the_known_block_of_cstr(data_dir):
    block = dense_submatrix(scipy.io.mmread(data_dir / "matrices" / "cstr.mtx") > 0)
    assert block.density >= 31.17
    assert round(block.upper_bound, 2) == 42.57
