import numpy as np
import plotly.graph_objects as go
import pytest

from hyperclust import AffinityClustering
from hyperclust.datasets.points import make_circles, make_lines, make_planes
from hyperclust.plots.maxima import maxima_figure
from hyperclust.plots.pictures import points_picture
from hyperclust.plots.player import player_figure
from hyperclust.plots.points import MAX_DRAWN, plane_axes, points_figure, thinned

POINTS = make_lines().points


@pytest.fixture(scope="module")
def fit():
    return AffinityClustering("line", sigma=0.02, epsilon=1 / 25.5).fit(POINTS)


def test_frames_follow_the_trace_and_end_in_three_bands(fit):
    trace = fit.trace(0, "poor")
    figure = player_figure(trace, points_picture(trace, POINTS, 0), attainable=0.9)
    go.Figure(figure)  # The app skips Plotly's validation, so it is done here.
    frames = {int(frame["name"]): frame["data"] for frame in figure["frames"][:-1]}
    gains, loses = frames[1][-5:-3]
    assert [gains["x"][0], loses["x"][0]] == POINTS[trace.pairs[0], 0].tolist()
    *_, objective, _, rewards = frames[len(trace.f) - 1]
    assert objective["y"][-1] == pytest.approx(trace.f[-1], abs=1e-5)
    band = rewards["marker"]["color"]
    assert set(band) == {0, 1, 2}
    assert (
        rewards["y"][band == 0].max() <= rewards["y"][band == 1].min() <= rewards["y"][band == 2].min() + 1e-3
    )


def test_the_divide_stands_after_the_significant_maxima(fit):
    maxima = fit.maxima()
    figure = go.Figure(maxima_figure(maxima, fit.labels_))
    assert figure.layout.shapes[0].x0 == sum(len(peak.starts) for peak in maxima if peak.significant)


@pytest.mark.parametrize(
    ("kind", "make"), [("line", make_lines), ("circle", make_circles), ("plane", make_planes)]
)
def test_every_point_and_model_is_drawn(kind, make):
    points = make().points
    fit = AffinityClustering(kind).fit(points)
    figure = go.Figure(points_figure(points, fit.labels_, fit.clusters_, sigma=fit.sigma_))
    rows = [trace.customdata for trace in figure.data if trace.customdata is not None]
    assert sorted(np.concatenate(rows)) == list(range(len(points)))
    assert len(figure.data) - len(rows) == 2 * len(fit.clusters_) > 0


def test_thinning_keeps_a_small_cluster():
    labels = np.repeat([-1, 0], [1_000_000, 50])
    rows = thinned(labels, MAX_DRAWN)
    assert len(rows) < 1.1 * MAX_DRAWN
    assert (labels[rows] == 0).sum() == 50


def test_a_distant_point_does_not_stretch_the_axes():
    assert plane_axes(np.vstack([POINTS, [1e6, 0]]))["xaxis"]["range"][1] < 1.2
