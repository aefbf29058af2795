"""The paper's method against a plain NumPy implementation, written from the paper and sharing no code."""

from itertools import combinations, permutations
from math import ceil

import numpy as np
import pytest

from benchmarks.faces import mean_f, yale_b
from hyperclust import (
    AffinityClustering,
    CliqueAveraging,
    ClusteringGame,
    Dissimilarity,
    Hypergraph,
    InputError,
    Objective,
    match_points,
)
from hyperclust.clustering.baselines.one_round import OneRound
from hyperclust.datasets.faces import make_faces
from hyperclust.datasets.points import make_circles, make_lines, make_planes
from hyperclust.datasets.shapes import make_matching
from hyperclust.metrics import f_measure


def distance(rows):
    return np.linalg.norm(rows[:, 0] - rows[:, 1], axis=1)


def line_distance(rows):
    centred = rows - rows.mean(axis=1, keepdims=True)
    return np.abs(np.einsum("tpc,tc->tp", centred, np.linalg.svd(centred)[2][:, -1])).mean(axis=1)


def subspace_distance(rows):
    values = np.linalg.svd(rows / np.linalg.norm(rows, axis=2, keepdims=True), compute_uv=False)
    return values[:, -1] / np.linalg.norm(values, axis=1)


def vectors(seed):
    rng = np.random.default_rng(seed)
    groups = [rng.normal(size=(8, 3)) @ rng.normal(size=(3, 9)) for _ in range(2)]
    return np.vstack([*groups, rng.normal(size=(4, 9))]) + 0.05 * rng.normal(size=(20, 9))


# For each k: the affinity, its d, some data, and σ_d from far too small to far too wide.
CASES = {
    2: ("gaussian", distance, lambda seed: make_lines(2, 12, 16, seed=seed).points, (0.03, 0.2, 5)),
    3: ("line", line_distance, lambda seed: make_lines(2, 12, 12, seed=seed).points, (0.001, 0.02, 2)),
    4: ("subspace", subspace_distance, vectors, (0.003, 0.03, 1)),
}
every_case = pytest.mark.parametrize(
    ("order", "sigma"), [(k, s) for k, case in CASES.items() for s in case[3]]
)


class Direct:
    def __init__(self, order, sigma, seed):
        self.name, d, make, _ = CASES[order]
        self.k, self.X = order, make(seed)
        self.edges = np.array(list(combinations(range(len(self.X)), order)))
        self.weights = np.exp(-((d(self.X[self.edges]) / sigma) ** 2))
        self.M = np.zeros((len(self.X),) * order)
        for ordering in permutations(range(order)):
            self.M[tuple(self.edges[:, ordering].T)] = self.weights

    def pair_rewards(self, x):
        array = self.M
        while array.ndim > 2:
            array = array @ x
        return array

    def f(self, x):
        return x @ self.pair_rewards(x) @ x

    def algorithm_2(self, vertex, epsilon):
        at, chosen = (self.edges == vertex).any(axis=1), set()
        for edge in self.edges[at][np.argsort(-self.weights[at])]:
            chosen |= set(edge)
            if len(chosen) >= ceil(1 / epsilon - 1e-9):
                break
        return np.isin(np.arange(len(self.X)), list(chosen)) / len(chosen)

    def algorithm_1(self, x, epsilon):
        states = [x]
        for _ in range(3000):
            pairs = self.pair_rewards(x)
            r = pairs @ x
            i, j = np.where(x < epsilon - 1e-13, r, -1).argmax(), np.where(x > 1e-13, r, np.inf).argmin()
            if r[i] - r[j] <= 1e-7 * r[i]:
                break
            peak = (r[i] - r[j]) / (2 * (self.k - 1) * pairs[i, j]) if pairs[i, j] > 1e-200 else np.inf
            alpha, x = min(x[j], epsilon - x[i], peak), x.copy()
            x[i], x[j] = x[i] + alpha, x[j] - alpha
            states.append(x)
        return np.array(states)


@every_case
@pytest.mark.parametrize("epsilon", [1, 1 / 7])
def test_the_same_steps_from_the_same_x(order, sigma, epsilon):
    direct = Direct(order, sigma, seed=1)
    objective = Objective(direct.name, direct.X, sigma=sigma)
    np.testing.assert_allclose(objective.weights(direct.edges), direct.weights, atol=1e-5)
    x = np.random.default_rng(order).uniform(0.7, 1, len(direct.X)) * (np.arange(len(direct.X)) % 2)
    x /= x.sum()
    assert objective.value(x) == pytest.approx(direct.f(x), rel=1e-5)
    np.testing.assert_allclose(objective.rewards(x), direct.pair_rewards(x) @ x, rtol=1e-4, atol=1e-100)
    np.testing.assert_allclose(objective.prior(3, epsilon), direct.algorithm_2(3, epsilon))

    expected, trace = direct.algorithm_1(x, epsilon), objective.ascend(x, epsilon)
    # A step that stops at the peak leaves two rewards equal, and rounding may then pick either.
    rewards = np.sort([direct.pair_rewards(state) @ state for state in expected])
    tied = (np.diff(rewards) < 1e-9 * rewards[:, 1:]).any(axis=1)
    untied = max(2, np.append(tied, True).argmax() + 1)
    np.testing.assert_allclose(trace.x[:untied], expected[:untied], atol=1e-6)
    assert trace.f[-1] == pytest.approx(direct.f(expected[-1]), rel=1e-4)
    assert trace.f[-1] > trace.f[0]


@every_case
@pytest.mark.parametrize(("epsilon", "seed"), [(1, 2), (1 / 8, 3)])
def test_the_same_best_maximum(order, sigma, epsilon, seed):
    direct = Direct(order, sigma, seed)
    ends = [direct.algorithm_1(direct.algorithm_2(v, epsilon), epsilon)[-1] for v in range(len(direct.X))]
    best = max(ends, key=direct.f)
    fit = AffinityClustering(direct.name, sigma=sigma, epsilon=epsilon, n_clusters=1, refine=False)
    (cluster,) = fit.fit(direct.X).clusters_
    assert cluster.score == pytest.approx(direct.f(best), rel=1e-5)
    assert cluster.members.tolist() == cluster.core.tolist() == np.flatnonzero(best > 1e-9).tolist()
    np.testing.assert_allclose(cluster.weights, best[cluster.core], atol=1e-4)


@pytest.mark.parametrize(("seed", "sigma", "count"), [(0, 0.002, 3), (1, 0.02, None), (2, 0.2, 3)])
def test_the_same_weights_in_any_form_give_the_same_clusters(seed, sigma, count):
    points = make_lines(3, 22, 40, seed=seed).points
    triplets = np.array(list(combinations(range(len(points)), 3)))
    graph = Hypergraph(triplets, Objective("line", points, sigma=sigma).weights(triplets))
    settings = {"sigma": sigma, "epsilon": 1 / 22, "n_clusters": count, "refine": False}
    line, *others = (
        AffinityClustering(affinity, **settings).fit(data)
        for affinity, data in [
            ("line", points),
            (Dissimilarity(line_distance, 3), points),
            ("precomputed", graph),
        ]
    )
    for other in others:
        assert [c.core.tolist() for c in other.clusters_] == [c.core.tolist() for c in line.clusters_]
        np.testing.assert_array_equal(other.labels_, line.labels_)


def test_told_the_count_it_finds_the_papers_lines():
    fit = AffinityClustering("line", sigma=0.02, epsilon=1 / 30, n_clusters=3, refine=False)
    scenes = [make_lines(seed=2000 + seed) for seed in range(40)]
    assert np.mean([f_measure(scene.labels, fit.fit_predict(scene.points)) for scene in scenes]) >= 0.92


def test_starting_again_is_what_finds_the_weaker_people(data_dir):
    lit = yale_b(data_dir).within(52)
    draws = [lit.draw(4, 10, 10, seed=2000 + seed) for seed in range(60)]
    settings = {"sigma": 0.04, "epsilon": 1 / 10, "n_clusters": 4, "refine": False}
    assert mean_f(AffinityClustering("subspace", **settings), draws) >= 0.9
    assert mean_f(OneRound("subspace", **settings), draws[:8]) < 0.7


@pytest.mark.parametrize(
    ("name", "scene"), [("line", make_lines(2, 400, 1500, seed=1)), ("plane", make_planes(2, 80, 40, seed=1))]
)
def test_a_sample_of_large_data_leads_to_maxima_of_the_whole(name, scene):
    size = np.count_nonzero(scene.labels == 0)
    fit = AffinityClustering(name, sigma=0.02, epsilon=1 / size, n_clusters=2, refine=False).fit(scene.points)
    assert min(len(cluster.core) for cluster in fit.clusters_) >= size
    assert f_measure(scene.labels, fit.labels_) > 0.8


def test_matching_takes_the_best_maximum_of_its_weights():
    scene = make_matching(n_points=7, noise=0.004, seed=3)
    determinant = np.linalg.det(scene.transform)
    match = match_points(
        scene.source, scene.target, sigma=0.01, epsilon=1 / 6, determinant=determinant, refine=False
    )

    def area_error(rows):
        areas = [np.linalg.det(rows[:, 1:, at : at + 2] - rows[:, :1, at : at + 2]) / 2 for at in (0, 2)]
        shared = (np.diff(np.sort(rows[:, :, [0, 2]], axis=1), axis=1) == 0).any(axis=(1, 2))
        return np.where(shared, np.inf, abs(areas[0] - areas[1] / determinant))

    candidates = np.array([[*p, *q] for p in scene.source for q in scene.target])
    fit = AffinityClustering(
        Dissimilarity(area_error, 3), sigma=0.01, epsilon=1 / 6, n_clusters=1, refine=False
    )
    (cluster,) = fit.fit(candidates).clusters_
    assert sorted(match.core @ [7, 1]) == cluster.core.tolist()


@pytest.mark.parametrize(
    ("affinity", "data"),
    [
        ("gaussian", make_lines().points),
        ("line", make_lines().points),
        ("subspace", make_faces(2, 8, 4).rows),
        (Dissimilarity(line_distance, 3), make_lines(2, 15, 10).points),
    ],
)
def test_on_auto_the_three_methods_get_one_sigma(affinity, data):
    methods = (
        AffinityClustering(affinity, refine=False, epsilon=0.1),
        ClusteringGame(affinity),
        CliqueAveraging(affinity),
    )
    assert len({method.fit(data).sigma_ for method in methods}) == 1


def test_new_rows_go_to_the_nearest_model():
    scene = make_lines(seed=0)
    fit = AffinityClustering("line", refine=False).fit(scene.points)
    ends = [cluster.model.ends[0] for cluster in fit.clusters_]
    assert fit.predict([*ends, [9, -4]]).tolist() == [0, 1, 2, -1]


@pytest.mark.parametrize(("name", "make"), [("circle", make_circles), ("plane", make_planes)])
def test_the_games_f_never_falls_where_its_first_steps_are_sampled(name, make):
    game = ClusteringGame(name, n_clusters=1).fit(make(2, 35, 55).points)
    trace = game.trace()
    assert np.diff(trace.f).min() >= 0 and trace.f[0] < 0.3
    assert trace.f[-1] == pytest.approx(game.clusters_[0].score, rel=1e-4)


def test_a_dissimilarity_serves_the_refined_method():
    scene, affinity = make_lines(2, 25, 30, seed=1), Dissimilarity(line_distance, 3)
    assert f_measure(scene.labels, AffinityClustering(affinity).fit_predict(scene.points)) > 0.85
    assert not AffinityClustering(affinity, sigma=1e-5).fit(scene.points).clusters_
    assert not AffinityClustering(affinity).fit(make_lines(0, 25, 60).points).clusters_


OBJECTIVE = Objective("line", make_lines(1, 5, 0).points, sigma=0.02)


def test_a_tuple_that_repeats_a_vertex_weighs_nothing():
    assert OBJECTIVE.weights([0, 0, 1]) == 0 < OBJECTIVE.weights([0, 2, 1])
    assert OBJECTIVE.value([1, 0, 0, 0, 0]) == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Objective("line", np.eye(3)), "sigma.*a number"),
        (lambda: OBJECTIVE.weights([[0, 1]]), "hold 3 row indices"),
        (lambda: OBJECTIVE.weights([[0, 1, 5]]), "from 0 to 4"),
        (lambda: OBJECTIVE.weights([[0, 1, -1]]), "from 0 to 4"),
        (lambda: OBJECTIVE.value([1, 0]), "each of 5"),
        (lambda: OBJECTIVE.rewards([2, -1, 0, 0, 0]), "at least 0"),
        (lambda: OBJECTIVE.ascend([0.5] * 5, 1), "sum to 1"),
        (lambda: OBJECTIVE.ascend([0.6, 0.1, 0.1, 0.1, 0.1], 0.5), r"x\[0\] is 0.6"),
        (lambda: OBJECTIVE.prior(5, 0.5), "row index"),
        (lambda: OBJECTIVE.prior(0, 0.1), "infeasible"),
        (lambda: Dissimilarity(3, line_distance), "function and then an order"),
        (lambda: Objective(Dissimilarity(lambda rows: rows[:, 0, 0], 2), np.eye(4), sigma=1), "order within"),
        (lambda: Objective(Dissimilarity(lambda rows: rows, 2), np.eye(4), sigma=1), "must return shape"),
        (lambda: AffinityClustering(refine="no").fit(np.eye(4)), "True or False"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
