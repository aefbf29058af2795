from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import lsq_linear
from sklearn.utils.estimator_checks import check_estimator

from hyperclust import CliqueAveraging, ClusteringGame, Hypergraph
from hyperclust.affinities.line import LineAffinity
from hyperclust.clustering.baselines.pair_weights import pair_means
from hyperclust.datasets.points import make_circles, make_lines
from hyperclust.errors import InputError, TooLargeError
from hyperclust.metrics import f_measure
from hyperclust.solver import table

both = pytest.mark.parametrize("method", [ClusteringGame, CliqueAveraging])


def mean_f(estimator, scenes):
    return np.mean([f_measure(scene.labels, estimator.fit_predict(scene.points)) for scene in scenes])


@both
def test_scikit_learns_checks(method):
    results = check_estimator(method(), on_fail=None, on_skip=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize(("n", "order"), [(7, 2), (4, 3), (9, 3), (5, 4), (9, 4), (9, 5), (11, 8)])
def test_pair_weights_are_the_bounded_least_squares_fit(n, order):
    edges, pairs = list(combinations(range(n), order)), list(combinations(range(n), 2))
    weights = np.random.default_rng(n).random(len(edges)) ** 4
    weights /= weights.max()
    design = np.array([[set(pair) <= set(edge) for pair in pairs] for edge in edges], float)
    design /= design.sum(axis=1, keepdims=True)
    best = lsq_linear(design, weights, bounds=(0, 1), method="bvls")
    g = CliqueAveraging("precomputed").fit(Hypergraph(edges, weights)).affinity_matrix_
    assert 0 <= g.min() <= g.max() <= 1
    assert np.square(design @ g[np.triu_indices(n, 1)] - weights).sum() / 2 == pytest.approx(
        best.cost, abs=1e-6
    )


def test_sampled_pair_means_estimate_the_exact_ones(monkeypatch):
    affinity = LineAffinity(make_lines(n_points=15, n_outliers=15).points).with_sigma(0.05)
    exact = pair_means(affinity, np.random.default_rng(0))
    monkeypatch.setattr(table, "MAX_WEIGHTS", 0)
    monkeypatch.setattr("hyperclust.clustering.baselines.pair_weights.SAMPLED_HEADS", 900)
    sampled = pair_means(affinity, np.random.default_rng(0))
    assert sampled.mean() == pytest.approx(exact.mean(), rel=0.05)
    assert np.corrcoef(exact.ravel(), sampled.ravel())[0, 1] > 0.9


@pytest.mark.parametrize(
    ("sigma", "game", "averaging"),
    [(0.01, 0.82, 0.74), (0.02, 0.91, 0.70), (0.04, 0.91, 0.63), (0.08, 0.85, 0.54), (0.14, 0.72, 0.46)],
)
def test_both_stay_near_a_direct_implementation_on_the_papers_scene(sigma, game, averaging):
    # At a wide σ_d the game often settles between two lines, and its F varies by 0.16 from scene to scene.
    scenes = [make_lines(seed=seed) for seed in range(30 if sigma > 0.05 else 15)]
    assert mean_f(ClusteringGame("line", sigma=sigma, n_clusters=3), scenes) > game - 0.06
    assert mean_f(CliqueAveraging("line", sigma=sigma, n_clusters=3), scenes) > averaging - 0.06


@both
def test_lines_and_circles_without_outliers(method):
    lines = [make_lines(n_outliers=0, seed=seed) for seed in range(10)]
    assert mean_f(method("line", n_clusters=3), lines) > 0.9
    assert mean_f(method("circle", sigma=0.01, n_clusters=2), [make_circles(2, 20, 0, 0.003, seed=1)]) > 0.9


def test_the_game_finds_the_count_and_replays_each_cluster():
    fits = [ClusteringGame("line", sigma=0.025).fit(make_lines(seed=seed).points) for seed in range(8)]
    assert sum(len(fit.clusters_) == 3 for fit in fits) >= 7
    for number, cluster in enumerate(fits[0].clusters_):
        trace = fits[0].trace(number)
        assert trace.f[-1] == pytest.approx(cluster.score)
        assert trace.x[-1][np.isin(trace.vertices, cluster.core)].sum() > 0.999
        assert cluster.model.ends.shape == (2, 2)
    with pytest.raises(InputError, match="cluster must be"):
        fits[0].trace(9)


@pytest.mark.parametrize("weight", [1e-60, 1, 1e60])
def test_the_game_scores_cliques_by_motzkin_and_straus(weight):
    graph = nx.disjoint_union_all([nx.complete_graph(6), nx.complete_graph(6), nx.path_graph(9)])
    nx.set_edge_attributes(graph, weight, "weight")
    fit = ClusteringGame("precomputed").fit(graph)
    assert sorted(cluster.members.tolist() for cluster in fit.clusters_) == [[*range(6)], [*range(6, 12)]]
    assert fit.clusters_[0].score / weight == pytest.approx(1 - 1 / 6)


@both
def test_a_users_own_affinity(method):
    class SameRemainder:
        order = 3

        def weights(self, tuples):
            return (np.ptp(tuples % 3, axis=1) == 0).astype(float)

    labels = method(SameRemainder(), n_clusters=3).fit_predict(np.zeros((24, 1)))
    assert f_measure(np.arange(24) % 3, labels) == 1


@both
def test_weights_of_zero_give_no_cluster(method):
    fit = method(sigma=1e-9).fit(np.arange(20.0).reshape(10, 2))
    assert fit.clusters_ == []
    assert (fit.labels_ == -1).all()


@both
def test_too_many_points_are_refused(method):
    with pytest.raises(TooLargeError, match="at most"):
        method("line").fit(make_lines(n_outliers=6000).points)


@pytest.mark.parametrize("count", [None, 151])
def test_averaging_needs_a_possible_count(count):
    with pytest.raises(InputError, match="n_clusters"):
        CliqueAveraging("line", n_clusters=count).fit(make_lines().points)
