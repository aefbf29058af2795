import numpy as np
import pytest

from hyperclust.datasets.shapes import SHAPES, affine_map, make_matching
from hyperclust.errors import InputError


@pytest.mark.parametrize("shape", SHAPES)
def test_true_pairs_are_images_under_the_transform(shape):
    scene = make_matching(shape, 40, noise=0, n_clutter=5, occlusion=0.25, seed=3)
    assert (len(scene.source), len(scene.target), len(scene.pairs)) == (40, 30, 25)
    images = scene.source[scene.pairs[:, 0]] @ scene.transform[:2, :2].T + scene.transform[:2, 2]
    np.testing.assert_allclose(images, scene.target[scene.pairs[:, 1]], atol=1e-12)
    assert scene.ceiling() == scene.accuracy(scene.pairs) == 1
    assert 0.7 < np.ptp(scene.source, axis=0).max() <= 1


def test_random_maps_are_well_conditioned_and_mirror_half_the_time():
    maps = np.array([make_matching(seed=seed).transform[:2, :2] for seed in range(100)])
    assert np.linalg.cond(maps).max() < 3
    assert 35 < (np.linalg.det(maps) < 0).sum() < 65


def test_scores_count_wrong_pairs_and_clutter():
    scene = make_matching(n_clutter=4)
    single = np.setdiff1d(range(20), scene.pairs[:, 0])[0]
    pairs = np.vstack([scene.pairs[:8], [scene.pairs[8, 0], scene.pairs[9, 1]], [single, scene.pairs[10, 1]]])
    assert scene.accuracy(pairs) == 8 / 16
    assert scene.clutter_share(pairs) == 1 / 10


def test_only_scale_and_mirror_change_the_determinant():
    assert np.linalg.det(affine_map(40, 1.5, 2, 0.7, mirror=True)) == pytest.approx(-2.25)


@pytest.mark.parametrize(
    "bad",
    [
        {"shape": "yak"},
        {"n_points": 3},
        {"n_points": 10**9},
        {"noise": -1},
        {"n_clutter": 21},
        {"occlusion": 1},
    ],
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        make_matching(**bad)
