from itertools import combinations

import numpy as np
import plotly.graph_objects as go
import pytest

from hyperclust import AffinityClustering
from hyperclust.datasets.points import make_circles, make_lines, make_planes
from hyperclust.plots.film import standing_alone
from hyperclust.plots.maxima import maxima_figure
from hyperclust.plots.pictures import points_picture
from hyperclust.plots.player import ascent_film, pacing, player_figure, race_film
from hyperclust.plots.points import MAX_DRAWN, plane_axes, points_figure, thinned
from hyperclust.plots.starts import starts_film
from hyperclust.solver.replicator import trace_game

POINTS = make_lines().points


@pytest.fixture(scope="module")
def fit():
    return AffinityClustering("line", sigma=0.02, epsilon=1 / 25.5).fit(POINTS)


def test_frames_follow_the_trace_and_end_in_three_bands(fit):
    trace = fit.trace(0, "poor")
    figure = player_figure(trace, points_picture(trace, POINTS, 0), attainable=0.9)
    go.Figure(figure)  # The app skips Plotly's validation, so it is done here.
    frames = {int(frame["name"]): frame["data"][:-2] for frame in figure["frames"][:-2]}
    gains, loses = frames[1][-5:-3]
    assert [gains["x"][0], loses["x"][0]] == POINTS[trace.pairs[0], 0].tolist()
    *_, objective, _, rewards = frames[len(trace.f) - 1]
    assert objective["y"][-1] == pytest.approx(trace.f[-1], abs=1e-5)
    band = rewards["marker"]["color"]
    assert set(band) == {0, 1, 2}
    assert (
        rewards["y"][band == 0].max() <= rewards["y"][band == 1].min() <= rewards["y"][band == 2].min() + 1e-3
    )


def test_algorithm_2_is_played_first_and_its_hyperedges_are_the_heaviest(fit):
    trace = fit.trace(6)
    built, film = trace.built, ascent_film(trace, points_picture(trace, POINTS, 6))
    pairs = np.array([pair for pair in combinations(range(len(POINTS)), 2) if 6 not in pair])
    weights = np.sort(fit.objective_.weights(np.column_stack([pairs, np.full(len(pairs), 6)])))[::-1]
    assert built.weights == pytest.approx(weights[np.subtract(built.ranks, 1)])
    assert {6, *built.others.ravel()} == set(np.flatnonzero(trace.x[0]))
    names = [frame["name"] for frame in film["frames"]]
    assert names.index("0") == len(built.ranks) + 1 and names[-1] == "stop"
    dots = film["frames"][2]["data"][2]["marker"]["size"]
    assert set(np.flatnonzero(dots > 5)) == {6, *built.others[:2].ravel()}


@pytest.mark.parametrize("prior", ["heaviest", "poor"])
def test_the_three_bounds_are_those_of_the_definition(fit, prior):
    trace = fit.trace(3, prior)
    for x, (i, j), bounds, alpha in list(zip(trace.x, trace.pairs, trace.bounds, trace.alphas, strict=False))[
        :25
    ]:
        everyone = np.arange(len(x))
        r_ij = x @ fit.objective_.weights(np.column_stack([everyone, np.tile([i, j], (len(x), 1))]))
        r_i, r_j = fit.objective_.rewards(x)[[i, j]]
        assert bounds == pytest.approx([x[j], trace.epsilon - x[i], (r_i - r_j) / (4 * r_ij)], rel=1e-5)
        assert bounds.min() == alpha


def test_time_is_spent_where_the_support_changes(fit):
    trace = fit.trace(0, "poor")
    steps, seconds = pacing(trace)
    changes = np.flatnonzero(np.diff(trace.x > 1e-6, axis=0).any(axis=1)) + 1
    assert set(changes) <= set(steps) and steps[-1] == len(trace.f) - 1 > 2 * len(changes)
    assert seconds[np.isin(steps, changes)].sum() > 0.8 * seconds.sum()


def test_watching_all_starts_changes_no_maximum_and_every_path_climbs_to_its_own(fit):
    watched, plain = fit.maxima(30, paths=True), fit.maxima(30)
    assert [(top.score, list(top.starts)) for top in watched] == [
        (top.score, list(top.starts)) for top in plain
    ]
    for top in watched:
        for start, path in zip(top.starts, top.paths, strict=True):
            (rows, x, _), scores = path.states[0], [f for *_, f in path.states]
            assert set(rows[x > 0]) == set(np.flatnonzero(fit.objective_.prior(start, fit.epsilon_)))
            assert np.diff(scores).min(initial=0) > -1e-12 and scores[-1] <= top.score + 1e-9
        assert max(path.states[-1][2] for path in top.paths) == pytest.approx(top.score)


def test_every_film_stands_alone_as_valid_plotly(fit):
    runs = [
        fit.trace(0),
        trace_game(fit.objective_.affinity, np.arange(len(POINTS)), np.random.default_rng(0)),
    ]
    pictures = [(run, points_picture(run, POINTS)) for run in runs]
    for film in (race_film(pictures), starts_film(fit.maxima(10, paths=True), pictures[0][1].stage)):
        alone = standing_alone(film)
        assert len(alone["frames"]) == len(film["script"]["beats"]) + 1
        go.Figure(alone | {"frames": alone["frames"][::40], "layout": alone["layout"] | {"sliders": []}})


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
    assert len(figure.data) - len(rows) == (2 if kind == "plane" else 1) * len(fit.clusters_) > 0


def test_thinning_keeps_a_small_cluster():
    labels = np.repeat([-1, 0], [1_000_000, 50])
    rows = thinned(labels, MAX_DRAWN)
    assert len(rows) < 1.1 * MAX_DRAWN
    assert (labels[rows] == 0).sum() == 50


def test_a_distant_point_does_not_stretch_the_axes():
    assert plane_axes(np.vstack([POINTS, [1e6, 0]]))["xaxis"]["range"][1] < 1.2
