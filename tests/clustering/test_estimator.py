"""AffinityClustering as users call it: its contract, its inputs and its refusals."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from hyperclust import AffinityClustering, InputError
from hyperclust.datasets.points import make_lines
from hyperclust.metrics import f_measure

SCENE = make_lines(seed=0)


def lines(points=SCENE.points, **parameters):
    return AffinityClustering("line", **parameters).fit(points)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks():
    results = check_estimator(AffinityClustering())
    assert sum(result["status"] == "passed" for result in results) > 40


def test_clusters_describe_their_lines():
    fit = lines()
    assert len(fit.clusters_) == 3 and 0.003 < fit.sigma_ < 0.05
    for number, cluster in enumerate(fit.clusters_):
        assert set(np.flatnonzero(fit.labels_ == number)) <= set(cluster.members)
        assert len(cluster.core) >= 1 / fit.epsilon_ and cluster.weights.sum() == pytest.approx(1)
        assert cluster.significance > 0 and cluster.noise == pytest.approx(0.01, rel=0.4)
        truth = SCENE.models[np.bincount(SCENE.labels[cluster.members] + 1).argmax() - 1]
        assert truth.distances(cluster.model.ends, False).max() < 0.03
    assert sum(len(cluster.members) for cluster in fit.clusters_) > (fit.labels_ >= 0).sum()


def test_the_papers_method_reports_supports_at_the_values_given():
    fit = lines(sigma=0.02, epsilon=1 / 30, refine=False)
    assert (fit.sigma_, fit.epsilon_, len(fit.clusters_)) == (0.02, 1 / 30, 3)
    assert all(np.array_equal(cluster.members, cluster.core) for cluster in fit.clusters_)


@pytest.mark.parametrize("refine", [False, True])
@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_count_keeps_that_many_of_the_best(count, refine):
    fit = lines(n_clusters=count, refine=refine)
    assert len(fit.clusters_) == count
    assert all(cluster.significance > 0 if refine else cluster.score > 0.7 for cluster in fit.clusters_[:3])


def test_a_given_epsilon_is_the_smallest_size_in_large_data():
    scene = make_lines(2, 400, 3000, 0.005, seed=1)
    fit = lines(scene.points, epsilon=1 / 300, refine=False)
    assert [len(cluster.members) >= 300 for cluster in fit.clusters_] == [True, True]
    assert f_measure(scene.labels, fit.labels_) > 0.7


def test_maxima_from_all_starts_hold_the_three_lines():
    peaks = lines(sigma=0.02, epsilon=1 / 30, refine=False).maxima()
    assert sorted(np.concatenate([peak.starts for peak in peaks])) == list(range(150))
    assert [peak.score for peak in peaks] == sorted((peak.score for peak in peaks), reverse=True)
    assert sorted(peak.cluster for peak in peaks[:3]) == [0, 1, 2]


def test_a_trace_from_a_poor_prior_adds_points():
    trace = lines(sigma=0.02, epsilon=1 / 30).trace(5, prior="poor")
    assert trace.x[0, 5] > 0 and ((trace.x[0] == 0) & (trace.x[-1] > 0)).sum() > 10
    assert trace.f[-1] > 2 * trace.f[0]


def test_predict_agrees_with_the_fit_and_survives_pickling():
    fit = pickle.loads(pickle.dumps(lines()))
    np.testing.assert_array_equal(fit.predict(SCENE.points), fit.labels_)
    middles = [cluster.model.ends.T @ [0.85, 0.15] for cluster in fit.clusters_]
    assert fit.predict([*middles, [9, 9]]).tolist() == [0, 1, 2, -1]


@pytest.mark.parametrize(
    "convert", [pd.DataFrame, np.ndarray.tolist, np.asfortranarray, np.int32, np.float32]
)
def test_any_kind_of_table_gives_the_same_labels_and_is_left_alone(convert):
    whole = np.round(SCENE.points * 1000)
    given = convert(whole.copy())
    np.testing.assert_array_equal(lines(given).labels_, lines(whole).labels_)
    np.testing.assert_array_equal(given, whole)


def test_threads_change_nothing_and_progress_reaches_the_end():
    points, seen = make_lines(4, 6000, 120_000, 0.005, seed=2).points, []
    threaded = lines(points, n_jobs=3, progress=lambda fraction, message: seen.append(fraction))
    np.testing.assert_array_equal(threaded.labels_, lines(points).labels_)
    assert len(seen) > 2 and seen == sorted(seen) and seen[-1] == 1


@pytest.mark.parametrize(
    ("points", "parameters", "cause"),
    [
        (SCENE.points[:2], {}, "Too few points"),
        (SCENE.points[:, :1], {}, "at least 2 coordinates"),
        (np.vstack([SCENE.points, [np.inf, 0]]), {}, "infinity.*index 150"),
        ([["a", "b"]] * 5, {}, "table of numbers"),
        (SCENE.points, {"epsilon": 1 / 151}, "infeasible"),
        (SCENE.points, {"epsilon": 1e-320}, "infeasible"),
        (SCENE.points, {"epsilon": 2}, "epsilon.*at most 1"),
        (SCENE.points, {"sigma": 0}, "sigma.*above 0"),
        (SCENE.points, {"sigma": float("nan")}, "sigma.*above 0"),
        (SCENE.points, {"n_clusters": 0}, "n_clusters"),
        (SCENE.points, {"n_jobs": 0}, "n_jobs"),
        (SCENE.points, {"random_state": -1}, "random_state"),
    ],
)
def test_bad_input_names_its_cause(points, parameters, cause):
    with pytest.raises(InputError, match=cause):
        lines(points, **parameters)


@pytest.mark.filterwarnings("error", "ignore::hyperclust.errors.FewerClustersWarning")
@pytest.mark.parametrize(
    ("name", "width"),
    [
        ("gaussian", 1),
        ("gaussian", 3),
        ("line", 2),
        ("line", 3),
        ("circle", 2),
        ("plane", 3),
        ("homography", 4),
        ("fundamental", 4),
    ],
)
def test_degenerate_data_and_extreme_settings_give_a_well_formed_result(name, width):
    rng = np.random.default_rng(width)
    shapes = [
        np.ones((30, width)),
        np.outer(np.arange(30), np.ones(width)),
        rng.integers(0, 3, (40, width)),
        rng.normal(size=(9, width)),
        np.repeat(rng.normal(size=(5, width)), 8, axis=0),
        rng.standard_cauchy((60, width)) ** 3,
    ]
    settings = [
        {},
        {"n_clusters": 3},
        {"n_clusters": 2, "refine": False, "epsilon": 1},
        {"sigma": 1e-200},
        {"sigma": 1e200, "epsilon": 1 / 9},
    ]
    for points in shapes:
        for parameters in settings:
            fit = AffinityClustering(name, **parameters).fit(points)
            assert len(fit.labels_) == len(points) and fit.labels_.max() < len(fit.clusters_)
            assert all(cluster.weights.sum() == pytest.approx(1) for cluster in fit.clusters_)
