import numpy as np
import pytest
from scipy.spatial.distance import cdist

from benchmarks.photos import drawn_photo, measure, ours
from hyperclust.clustering.outlines import find_outlines
from hyperclust.datasets.photos import example_photo
from hyperclust.errors import InputError
from hyperclust.io.edges import edge_points


def outlines(photo, shape="line", **parameters):
    edges = edge_points(photo, shape)
    return find_outlines(edges.points, edges.normals, shape, **parameters)


def test_a_sideways_phone_photo_gives_the_sides_of_its_polygons():
    sides, segments, recall, precision, _ = measure(ours, *drawn_photo(2000, seed=5))
    assert abs(segments - sides) <= 2 and recall > 0.93 and precision > 0.99


def test_a_line_is_cut_into_segments_at_its_gaps():
    photo = np.zeros((200, 400))
    photo[60:140, 30:150] = photo[60:140, 230:370] = 1
    table = outlines(photo).table()
    top = table[(abs(table[["y1", "y2"]] - 59.5) < 0.2).all(axis=1)]
    assert len(table) == 8 and top["cluster"].nunique() == 1
    assert np.sort(top[["x1", "x2"]], axis=None) == pytest.approx([30, 150, 230, 370], abs=5)


def test_a_segment_goes_on_behind_what_crosses_it():
    photo = np.zeros((200, 400))
    photo[100:] = 1
    for left in range(60, 360, 60):
        photo[60:140, left : left + 12] = 0.5
    table = outlines(photo).table()
    horizon = table[(abs(table[["y1", "y2"]] - 99.5) < 0.2).all(axis=1)]
    assert np.sort(horizon[["x1", "x2"]], axis=None) == pytest.approx([0, 400], abs=5)


def test_circles_have_the_centres_and_radii_that_were_drawn():
    truth = np.array([[60, 70, 35], [170.5, 90.25, 52], [290, 60, 18]])
    y, x = np.indices((180, 340))
    photo = sum((radius - np.hypot(x - a, y - b) + 0.5).clip(0, 1) for a, b, radius in truth)
    table = outlines(photo, "circle").table().sort_values("x")
    assert table[["x", "y", "radius"]].to_numpy() == pytest.approx(truth, abs=0.2)
    assert table["rim"].min() > 0.9


def test_all_24_coins_are_found_and_the_short_can_be_dropped():
    found = outlines(example_photo("coins"), "circle")
    centres = found.table()[["x", "y"]].to_numpy()
    # A coin's inner rim is a circle too.
    assert (~np.triu(cdist(centres, centres) < 10, 1).any(axis=0)).sum() == 24
    long = found.at_least(140)
    assert 0 < len(long.outlines) == long.labels.max() + 1 < 24
    for label, outline in enumerate(long.outlines):
        assert outline.length >= 140 and np.array_equal(outline.members, np.flatnonzero(long.labels == label))


def test_gravel_holds_no_long_line():
    assert not outlines(example_photo("gravel")).at_least(50).outlines


def test_a_blank_photo_is_refused_with_the_cause():
    with pytest.raises(InputError, match="no clear, smooth edges"):
        outlines(np.ones((60, 60)))


def test_a_crowd_of_short_sides_is_found_whole():
    sides, segments, *_ = measure(ours, *drawn_photo(1280, 1, 8))
    assert abs(segments - sides) <= 2
