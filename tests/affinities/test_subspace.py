import numpy as np
import pytest

from hyperclust.affinities import subspace
from hyperclust.affinities.subsets import subsets
from hyperclust.affinities.subspace import SubspaceAffinity
from hyperclust.datasets.faces import make_faces
from hyperclust.errors import InputError


@pytest.mark.parametrize("stored", [100, 0])
@pytest.mark.parametrize("dimension", [1, 3, 4])
def test_dissimilarity_is_the_last_singular_values_share(dimension, stored, monkeypatch):
    monkeypatch.setattr(subspace, "MAX_STORED_ROWS", stored)
    rng = np.random.default_rng(0)
    faces = make_faces(1, 5, 2, noise=0, shadows=False).rows[:, ::20].astype(float)
    X = np.vstack([faces, faces[:2], rng.normal(size=(4, faces.shape[1]))])
    tuples = subsets(len(X), dimension + 1, 10_000)[0]
    values = np.linalg.svd((X / np.linalg.norm(X, axis=1, keepdims=True))[tuples], compute_uv=False)
    affinity = SubspaceAffinity(X * 10.0 ** rng.uniform(-200, 20, (len(X), 1)), dimension)
    expected = values[:, -1] ** 2 / (values**2).sum(axis=1)
    assert affinity.squared_dissimilarities(tuples) == pytest.approx(expected, abs=1e-10)


def test_a_black_image_agrees_with_nothing():
    X = np.vstack([np.zeros(9), np.ones((4, 9))])
    assert SubspaceAffinity(X).weights(np.array([[0, 1, 2, 3], [1, 2, 3, 4]])) == pytest.approx([0, 1])


@pytest.mark.parametrize(
    ("dimension", "cause"), [(0, "dimension must"), (2.5, "dimension must"), (3, "3 feature")]
)
def test_an_unusable_dimension_is_named(dimension, cause):
    with pytest.raises(InputError, match=cause):
        SubspaceAffinity(np.eye(3), dimension)
