"""What a notebook's user meets: short prints, plots, summaries, probabilities, gaps and weights."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import hyperclust as hc
from hyperclust.affinities.registry import generated

SCENE = hc.datasets.make_lines(seed=3)
METHODS = {
    "refined": lambda: hc.AffinityClustering("line"),
    "paper": lambda: hc.AffinityClustering("line", sigma=0.02, epsilon=1 / 30, refine=False),
    "game": lambda: hc.ClusteringGame("line", sigma=0.02),
    "averaging": lambda: hc.CliqueAveraging("line", sigma=0.02, n_clusters=3),
}


def shows_itself(result):
    figure = result.plot()
    assert isinstance(figure, go.Figure) and (figure.data or figure.layout.images)
    assert len(repr(result).splitlines()) <= 12 and len(repr(result)) < 1_000
    return figure


def legend(figure):
    return {trace.name for trace in figure.data if trace.name}


@pytest.mark.parametrize("kind", generated().values())
def test_every_kinds_scene_fit_and_trace_show_themselves(kind):
    scene = hc.datasets.make_scene(kind, 2, 50, 10, 0.005, seed=1)
    model = hc.AffinityClustering(kind).fit(scene.points)
    assert "cluster 1 (50)" in legend(shows_itself(scene))
    assert f"cluster 0 ({model.summary()['size'][0]})" in legend(shows_itself(model))
    assert ((model.probabilities_ > 0) == (model.labels_ >= 0)).all() and model.probabilities_.max() <= 1


def test_the_other_results_show_themselves():
    faces, walls, shapes = hc.datasets.make_faces(2), hc.datasets.make_walls(), hc.datasets.make_matching()
    club, spread = nx.karate_club_graph(), hc.Dissimilarity(lambda rows: np.ptp(rows[:, :, 0], axis=1), 2)
    models = [
        hc.AffinityClustering("subspace").fit(faces.rows),
        hc.AffinityClustering("homography").fit(walls.points),
        hc.AffinityClustering("precomputed").fit(club),
        hc.AffinityClustering(spread).fit(np.repeat([[0.0], [5]], 12, 0) + SCENE.points[:24, :1] / 9),
    ]
    results = [faces, walls, shapes, hc.datasets.classic_graph("Karate club"), *models]
    results += [
        hc.match_points(shapes.source, shapes.target),
        hc.match_points(SCENE.points[:9], shapes.target),
    ]
    results += [hc.densest_subgraph(club), hc.sparse_cut_clustering(club), hc.dense_submatrix(np.eye(4) + 1)]
    results += [hc.read_points(b"x,y\n1,2\n3,5\n"), hc.Hypergraph([("a", "b"), ("a", "c", "d")])]
    for result in results:
        shows_itself(result)
    for model in models:
        assert shows_itself(model.trace(0)).frames and len(model.summary()) == len(model.clusters_)


def test_a_sweep_is_a_table_that_plots():
    results = hc.sweep("lines", sigma=[0.01, 0.02], trials=4, methods=["affinity", "game"], n_jobs=1)
    assert (
        len(legend(shows_itself(results))) == 2 == 2 * len(legend(results[results.method == "game"].plot()))
    )
    assert type(hc.summarize(results)) is type(results[["f"]]) is pd.DataFrame
    shows_itself(results[results.sigma == 0.01])


def test_a_summary_has_the_models_under_the_users_names():
    rng = np.random.default_rng(0)
    size = rng.uniform(20, 200, 160)
    table = pd.DataFrame(
        {"size": size, "price": np.repeat([3, 1], [100, 60]) * size + rng.normal(50, 1, 160)}
    )
    laws, lines = (hc.AffinityClustering(kind).fit(table).summary() for kind in ("regression", "line"))
    assert list(laws["size"]) == [100, 60] == list(lines["size"])
    assert list(laws.coefficient_size) == pytest.approx([3, 1], abs=0.01)
    assert list(lines.direction_price / lines.direction_size) == pytest.approx([3, 1], abs=0.01)
    assert list(laws.noise) == pytest.approx([1, 1], abs=0.25)
    assert hc.AffinityClustering("line").fit(rng.random((50, 2))).summary().shape == (0, 4)


def test_probabilities_are_about_as_often_right_as_they_say():
    said, right = [], []
    for seed in range(30):
        scene = hc.datasets.make_lines(3, 40, 200, seed=seed)
        model = hc.AffinityClustering("line").fit(scene.points)
        grouped = model.labels_ >= 0
        said.append(model.probabilities_[grouped])
        right.append((hc.metrics.aligned_labels(scene.labels, model.labels_) == scene.labels)[grouped])
    said, right = np.concatenate(said), np.concatenate(right)
    for band in (said < 0.75, said > 0.85):
        assert right[band].mean() == pytest.approx(said[band].mean(), abs=0.08)


@pytest.mark.parametrize("method", METHODS)
def test_rows_with_missing_values_are_ungrouped_and_change_nothing_else(method):
    table = pd.DataFrame(np.insert(SCENE.points, [0, 70, 70], [[np.nan, 0], [1, np.nan], [np.nan] * 2], 0))
    table = table.astype("Float64")
    kept = np.flatnonzero(table.notna().all(axis=1))
    clean, gapped = METHODS[method]().fit(SCENE.points), METHODS[method]().fit(table)
    assert np.array_equal(gapped.labels_[kept], clean.labels_) and set(gapped.labels_[[0, 71, 72]]) == {-1}
    assert np.array_equal(gapped.probabilities_[kept], clean.probabilities_)
    assert np.array_equal(gapped.clusters_[0].members, kept[clean.clusters_[0].members])
    triple = clean.clusters_[0].members[:3]
    assert gapped.objective_.weights(kept[triple]) == clean.objective_.weights(triple)
    shows_itself(pickle.loads(pickle.dumps(gapped)))
    if method in ("refined", "paper"):
        assert np.array_equal(gapped.predict(table)[[0, *kept]], [-1, *clean.predict(SCENE.points)])
        assert gapped.trace(int(kept[5])).f[-1] == pytest.approx(clean.trace(5).f[-1])
        assert np.array_equal(gapped.maxima(150)[0].core, kept[clean.maxima(150)[0].core])


@pytest.mark.parametrize("scale", [1, 0.37, 1e9])
def test_counts_on_a_grid_are_as_good_as_the_points(scale):
    rng = np.random.default_rng(0)
    points = np.vstack(
        [rng.normal(centre, 1.5, (1_500, 2)) for centre in (8, 20)] + [rng.uniform(0, 28, (3_000, 2))]
    )
    cells, counts = np.unique(points.round(), axis=0, return_counts=True)
    assert not hc.AffinityClustering().fit(cells).clusters_
    model = hc.AffinityClustering().fit(cells, sample_weight=scale * counts)
    assert sorted(model.summary().centre_x) == pytest.approx([8, 20], abs=0.5)


def test_a_weight_of_zero_leaves_a_row_out_and_other_weights_need_a_meaning():
    weights = (SCENE.labels != 0).astype(float)
    assert len(hc.AffinityClustering("line").fit(SCENE.points, sample_weight=weights).clusters_) == 2
    for wrong in (weights + 1, -weights, weights[1:], 0 * weights):
        with pytest.raises(hc.InputError, match="sample_weight"):
            hc.AffinityClustering("line").fit(SCENE.points, sample_weight=wrong)


def test_progress_shows_only_when_asked(capsys):
    hc.AffinityClustering("line").fit(SCENE.points)
    assert not capsys.readouterr().err
    hc.AffinityClustering("line", progress=True).fit(SCENE.points)
    assert "100%" in capsys.readouterr().err


def test_a_fit_keeps_blas_to_one_thread_and_then_lets_go():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    during = []
    with threadpool_limits(2):
        hc.AffinityClustering("line", progress=lambda *_: during.append(threads())).fit(SCENE.points)
        assert (during[0], threads()) == ({1}, {2})


@pytest.mark.parametrize("kind", ["plane", "circle"])
def test_a_trace_whose_support_grows_large_keeps_to_the_true_f(kind):
    model = hc.AffinityClustering(kind).fit(hc.datasets.make_scene(kind).points)
    for start in range(3, 8):
        trace, x = model.trace(start), np.zeros(len(model.labels_))
        x[trace.vertices] = trace.x[-1]
        assert "sample" in trace.reason or trace.f[-1] == pytest.approx(model.objective_.value(x), rel=0.01)


def test_a_trace_on_a_few_rows_draws_the_others_too():
    points = hc.datasets.make_scene("ellipse").points
    trace = hc.AffinityClustering("ellipse").fit(points).trace(0)
    sizes = [len(each.x) for each in trace.plot().data if each.x is not None]
    assert len(trace.vertices) < 50 and len(points) - len(trace.vertices) in sizes


def test_rows_of_no_weight_are_drawn_and_as_probable_as_others():
    weights = np.arange(150) % 3 > 0
    model = hc.AffinityClustering("line").fit(SCENE.points, sample_weight=weights)
    assert f"cluster 0 ({model.summary()['size'][0]})" in legend(model.plot())
    light, heavy = (model.probabilities_[rows & (model.labels_ >= 0)] for rows in (~weights, weights))
    assert light.mean() == pytest.approx(heavy.mean(), abs=0.08)


def test_dates_are_plotted_as_dates():
    days = np.arange(80)
    sales = 3 * days + np.random.default_rng(0).normal(size=80)
    table = pd.DataFrame({"sales": sales, "day": pd.date_range("2020-01-01", periods=80)})
    figure = hc.AffinityClustering("regression", response="sales").fit(table).plot()
    assert figure.layout.xaxis.type == "date" and figure.layout.yaxis.type != "date"
    assert {text[:4] for trace in figure.data for text in trace.x if text} == {"2020"}


def test_one_column_fills_its_plot():
    values = np.random.default_rng(0).normal(size=(200, 1)) + 9 * (np.arange(200) % 2)[:, None]
    layout = hc.AffinityClustering().fit(values).plot().layout
    assert np.ptp(layout.xaxis.range) < 20 and not (layout.xaxis.scaleanchor or layout.yaxis.scaleanchor)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_reports_its_progress(method):
    fractions = []
    METHODS[method]().set_params(sigma="auto", progress=lambda done, _: fractions.append(done)).fit(
        SCENE.points
    )
    assert len(set(fractions)) > 2 and fractions == sorted(fractions) and fractions[-1] == 1
