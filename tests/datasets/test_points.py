import numpy as np
import pytest

from hyperclust.datasets.points import labelled_scene, make_circles, make_lines, make_planes
from hyperclust.errors import InputError, TooLargeError


@pytest.mark.parametrize("dimension", [2, 5])
def test_lines_have_the_sizes_noise_and_length_asked(dimension):
    scene = make_lines(2, [400, 900], 50, [0.01, 0.04], dimension=dimension, seed=1)
    assert np.bincount(scene.labels + 1).tolist() == [50, 400, 900]
    assert np.count_nonzero(np.diff(scene.labels)) > 300
    for label, (line, noise) in enumerate(zip(scene.models, [0.01, 0.04], strict=True)):
        assert 2 * np.linalg.norm(line.axes) > 1.4
        assert (abs(line.centre) + abs(line.axes) <= 1).all()
        spread = np.sqrt(np.mean(line.distances(scene.points[scene.labels == label]) ** 2) / (dimension - 1))
        assert spread == pytest.approx(noise, rel=0.1)


@pytest.mark.parametrize(
    ("make", "kind"), [(make_lines, "line"), (make_circles, "circle"), (make_planes, "plane")]
)
def test_clean_shapes_lie_in_the_box_and_are_recovered_from_labels(make, kind):
    scene = make(noise=0, seed=3)
    assert abs(scene.points).max() <= 1
    fitted = labelled_scene(scene.points, np.where(scene.labels < 0, -1, 2 * scene.labels + 1), kind)
    for model, true in zip(fitted.models, scene.models, strict=True):
        np.testing.assert_allclose(model.distances(scene.points), true.distances(scene.points), atol=1e-9)
    assert scene.ceiling() == 1


def test_a_seed_keeps_its_points_when_outliers_are_added():
    few, many = make_lines(n_outliers=0, seed=4), make_lines(n_outliers=99, seed=4)
    assert set(map(tuple, few.points)) == set(map(tuple, many.points[many.labels >= 0]))
    assert not np.array_equal(few.points, make_lines(n_outliers=0, seed=5).points)


def test_outliers_on_the_lines_keep_the_ceiling_under_one():
    scenes = [make_lines(seed=seed) for seed in range(20)]
    infinite, segments = (np.mean([scene.ceiling(bounded) for scene in scenes]) for bounded in (False, True))
    assert infinite == pytest.approx(0.953, abs=0.01)
    assert infinite < segments < 1


@pytest.mark.parametrize(
    "bad", [{"noise": -1}, {"noise": np.nan}, {"n_points": [1, 2]}, {"n_outliers": -1}, {"dimension": 1}]
)
def test_bad_parameters_are_refused(bad):
    with pytest.raises(InputError):
        make_lines(**bad)


def test_a_huge_scene_is_refused():
    with pytest.raises(TooLargeError):
        make_lines(n_outliers=10**12)
