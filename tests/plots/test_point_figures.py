import numpy as np
import pytest

from hyperclust.plots.points import points_figure


@pytest.mark.parametrize("dimension", [2, 3])
def test_a_distant_point_is_counted_and_does_not_stretch_the_view(dimension):
    points = np.random.default_rng(0).random((200, dimension))
    assert not points_figure(points, np.zeros(200, int))["layout"]["annotations"]
    points[0] = 1e6
    layout = points_figure(points, np.zeros(200, int))["layout"]
    assert layout.get("scene", layout)["xaxis"]["range"][1] < 1.1
    assert layout["annotations"][0]["text"] == "1 distant, out of view"
