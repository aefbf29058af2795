import numpy as np
import pytest
from scipy.special import erf

from hyperclust.errors import InputError
from hyperclust.io.edges import edge_points

Y, X = np.indices((160, 200))


def step(distance):
    return 0.5 + 0.3 * erf(distance)


@pytest.mark.parametrize("degrees", [0, 17, 45, 90, 200])
def test_points_lie_on_the_edge_to_a_tenth_of_a_pixel_and_face_its_bright_side(degrees):
    normal = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    edges = edge_points(step((X - 100.3) * normal[0] + (Y - 80.6) * normal[1]))
    assert len(edges.points) > 140
    assert np.quantile(abs((edges.points - [100.3, 80.6]) @ normal), 0.95) < 0.1
    assert np.median(edges.normals @ normal) > 0.999


def test_an_edge_between_colours_of_equal_brightness_is_found():
    red = step(X - 90.5)
    photo = np.dstack([red, 0.6 - red * 0.2125 / 0.7154, np.full(X.shape, 0.5)])
    assert np.median(edge_points(photo).points[:, 0]) == pytest.approx(90.5, abs=0.05)


@pytest.mark.parametrize("count", [100, 120, 200])
def test_thinning_leaves_points_all_round_a_circle(count):
    points = edge_points(step(np.hypot(X - 100, Y - 80) - 60), "circle", max_points=count).points
    angles = np.sort(np.arctan2(*(points - [100, 80]).T))
    assert len(points) <= count
    assert np.diff(angles, append=angles[0] + 2 * np.pi).max() * 60 < 10


@pytest.mark.parametrize("size", [(1, 1), (2, 300), (50, 50, 3)])
def test_a_blank_photo_has_no_edges(size):
    assert edge_points(np.zeros(size)).points.shape == (0, 2)


@pytest.mark.parametrize("bad", [{"shape": "square"}, {"max_points": 0}, {"blur": 0}])
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        edge_points(step(X - 50), **bad)


@pytest.mark.parametrize("degrees", [6, 9, 12, 15])
def test_an_edge_without_anti_aliasing_is_found_all_along(degrees):
    normal = np.array([np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])
    edges = edge_points(((X - 100) * normal[0] + (Y - 80) * normal[1] > 0).astype(float))
    assert len(edges.points) > 180
    assert np.quantile(abs((edges.points - [100, 80]) @ normal), 0.95) < 0.5
