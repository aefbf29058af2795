from itertools import combinations

import numpy as np
import pytest

from hyperclust.affinities.base import Affinity
from hyperclust.affinities.triangles import TriangleAffinity


def area(corners):
    return np.linalg.det(np.column_stack([corners, np.ones(3)])) / 2


@pytest.fixture
def sets():
    rng = np.random.default_rng(0)
    return rng.random((4, 2)), rng.random((5, 2)), np.argwhere(np.ones((4, 5)))


@pytest.mark.parametrize("determinant", [1.7, -0.4])
def test_weights_follow_the_definition(sets, determinant):
    source, target, candidates = sets
    triples = np.array(list(combinations(range(20), 3)))
    expected = []
    for rows, columns in candidates[triples].transpose(0, 2, 1):
        gap = area(source[rows]) - area(target[columns]) / determinant
        expected.append(np.exp(-((gap / 0.1) ** 2)) * (len(set(rows)) == len(set(columns)) == 3))
    weights = TriangleAffinity(source, target, candidates, determinant, 0.1).weights(triples)
    np.testing.assert_allclose(weights, expected, atol=1e-12)
    assert (weights[np.array(expected) == 0] == 0).all()


def test_compiled_extensions_equal_the_general_ones(sets):
    affinity = TriangleAffinity(*sets, -1.3, 0.1)
    pairs, vertices = np.array(list(combinations(range(20), 2))), np.arange(20)
    expected = Affinity.extensions(affinity, pairs, vertices)
    np.testing.assert_allclose(affinity.extensions(pairs, vertices), expected, atol=1e-12)
