import numpy as np
import pytest

from hyperclust.datasets.views import make_motions, make_walls
from hyperclust.errors import InputError


def homogeneous(scene, label):
    rows = scene.points[scene.labels == label]
    return [np.column_stack([view, np.ones(len(rows))]) for view in (rows[:, :2], rows[:, 2:])]


@pytest.mark.parametrize("seed", range(3))
def test_each_wall_obeys_its_own_homography_and_no_other(seed):
    scene = make_walls(3, 40, 10, noise=0, seed=seed)
    for label in range(3):
        first, second = homogeneous(scene, label)
        for other, wall in enumerate(scene.models):
            moved = first @ wall.matrix.T
            error = np.median(np.linalg.norm(moved / moved[:, 2:] - second, axis=1))
            assert error < 1e-8 if other == label else error > 2


@pytest.mark.parametrize("seed", range(3))
def test_each_object_obeys_its_own_fundamental_matrix(seed):
    scene = make_motions(3, 40, 10, noise=0, seed=seed)
    for label, body in enumerate(scene.models):
        first, second = homogeneous(scene, label)
        lines = first @ body.matrix.T
        assert (abs((lines * second).sum(axis=1)) / np.hypot(*lines.T[:2])).max() < 1e-8


@pytest.mark.parametrize("make", [make_walls, make_motions])
def test_counts_seeds_and_bad_input(make):
    scene = make(2, [20, 30], 15, seed=4)
    assert np.bincount(scene.labels + 1).tolist() == [15, 20, 30]
    assert np.array_equal(scene.points, make(2, [20, 30], 15, seed=4).points)
    noise = make(0, n_outliers=200).points
    assert noise.min() >= 0 and noise.max(axis=0) == pytest.approx([640, 480, 640, 480], rel=0.05)
    with pytest.raises(InputError):
        make(-1)
