"""The solver against the explicit array M, built straight from the definition."""

from itertools import combinations, permutations
from math import factorial

import networkx as nx
import numpy as np
import pytest

from hyperclust import AffinityClustering, Hypergraph
from hyperclust.affinities.custom import CustomAffinity
from hyperclust.affinities.line import LineAffinity
from hyperclust.affinities.precomputed import ExplicitAffinity
from hyperclust.affinities.subsets import subsets
from hyperclust.datasets.points import make_lines
from hyperclust.datasets.views import make_motions, make_walls
from hyperclust.solver.ascent import ascend, attainable
from hyperclust.solver.priors import heaviest_prior, poor_prior, smallest_size
from hyperclust.solver.trace import trace_ascent

SIZES = {2: 24, 3: 16, 4: 13, 5: 11, 8: 10}


class Dense:
    """Random weights on all k-subsets, some zero. For k = 8 the array's 10^8 entries are summed by subset."""

    def __init__(self, order, seed):
        self.order, self.n = order, SIZES[order]
        self.edges = np.array(list(combinations(range(self.n), order)))
        rng = np.random.default_rng(seed)
        self.values = rng.random(len(self.edges)) ** 3 * (rng.random(len(self.edges)) < 0.8)
        self.lookup = dict(zip(map(tuple, self.edges.tolist()), self.values, strict=True))
        if order < 8:
            self.array = np.zeros((self.n,) * order)
            for ordering in permutations(range(order)):
                self.array[tuple(self.edges[:, ordering].T)] = self.values

    def weights(self, tuples):
        return np.array([self.lookup[tuple(sorted(row))] for row in tuples.tolist()])

    def true_rewards(self, x):
        if self.order == 8:
            others = [
                [np.prod(x[edge[edge != i]]) * (i in edge) for edge in self.edges] for i in range(self.n)
            ]
            return factorial(7) * np.array(others) @ self.values
        rewards = self.array
        for _ in range(self.order - 1):
            rewards = rewards @ x
        return rewards

    def affinity(self, kind):
        if kind == "on demand":
            return CustomAffinity(self, self.n)
        return ExplicitAffinity(Hypergraph(self.edges, self.values, nodes=range(self.n)))


def assert_kkt(x, rewards, epsilon):
    assert x.min() >= 0 and x.max() <= epsilon and x.sum() == pytest.approx(1, abs=1e-12)
    assert rewards[x < epsilon].max(initial=0) <= rewards[x > 0].min() * (1 + 1e-6) + 1e-15


def spread_out(support, shares, n):
    x = np.zeros(n)
    x[support] = shares
    return x


@pytest.mark.parametrize("kind", ["on demand", "explicit"])
@pytest.mark.parametrize("order", SIZES)
@pytest.mark.parametrize("epsilon", [1, 0.23, 1 / 9])
def test_every_step_and_every_end_follow_the_definition(order, epsilon, kind):
    dense = Dense(order, seed=order)
    affinity, everyone = dense.affinity(kind), np.arange(dense.n)
    for start, make_prior in enumerate([heaviest_prior, poor_prior]):
        prior = make_prior(affinity, start, smallest_size(epsilon), everyone)
        maximum = ascend(affinity, prior, epsilon, everyone)
        x = spread_out(maximum.support, maximum.x, dense.n)
        assert maximum.exact and maximum.score == pytest.approx(x @ dense.true_rewards(x))
        assert_kkt(x, dense.true_rewards(x), epsilon)

        trace = trace_ascent(
            affinity, spread_out(prior, min(1 / len(prior), epsilon), dense.n), epsilon, everyone
        )
        assert np.diff(trace.f).min(initial=0) > -1e-14
        assert trace.x.min() >= 0 and trace.x.max() <= epsilon
        np.testing.assert_allclose(trace.x.sum(axis=1), 1)
        for step, ((gains, loses), alpha) in enumerate(zip(trace.pairs[:12], trace.alphas, strict=False)):
            x, rewards = trace.x[step], dense.true_rewards(trace.x[step])
            np.testing.assert_allclose(trace.rewards[step], rewards, atol=1e-14)
            assert trace.f[step] == pytest.approx(x @ rewards)
            assert rewards[gains] == pytest.approx(rewards[x < epsilon].max())
            assert rewards[loses] == pytest.approx(rewards[x > 0].min())
            np.testing.assert_allclose(
                trace.x[step + 1] - x, spread_out([gains, loses], [alpha, -alpha], dense.n), atol=1e-13
            )
            # Within the bounds, the best step leaves the pair with equal rewards.
            if alpha < min(x[loses], epsilon - x[gains]) - 1e-12:
                assert trace.rewards[step + 1, gains] == pytest.approx(trace.rewards[step + 1, loses])
        assert_kkt(trace.x[-1], dense.true_rewards(trace.x[-1]), epsilon)
        assert "KKT" in trace.reason


@pytest.mark.parametrize("refine", [False, True])
def test_a_fit_meets_kkt_over_all_points(refine):
    points = make_lines(2, 20, 25, seed=3).points
    fit = AffinityClustering("line", refine=refine).fit(points)
    triplets = np.array(list(permutations(range(len(points)), 3)))
    array = np.zeros((len(points),) * 3)
    array[tuple(triplets.T)] = LineAffinity(points).with_sigma(fit.sigma_).weights(triplets)
    assert len(fit.clusters_) == 2
    for cluster in fit.clusters_:
        x = spread_out(cluster.core, cluster.weights, len(points))
        assert cluster.score == pytest.approx(array @ x @ x @ x)
        assert_kkt(x, array @ x @ x, fit.epsilon_)


@pytest.mark.parametrize("size", [6, 9, 15])
def test_a_planted_clique_scores_motzkin_and_straus_bound(size):
    graph = nx.gnp_random_graph(80, 0.06, seed=size)
    graph.add_edges_from(combinations(range(size), 2))
    best = AffinityClustering("precomputed", epsilon=1, refine=False).fit(graph).clusters_[0]
    assert best.members.tolist() == list(range(size))
    assert best.score == pytest.approx(1 - 1 / size) == attainable(size, 2)


def test_the_prior_takes_the_heaviest_hyperedges_first():
    affinity = ExplicitAffinity(Hypergraph([(0, 1, 2), (0, 3, 4), (0, 5, 6), (1, 3, 5)], [1, 3, 2, 9]))
    assert set(heaviest_prior(affinity, 0, 4, np.arange(7))) == {0, 3, 4, 5, 6}
    assert [smallest_size(1 / size) for size in range(1, 200)] == list(range(1, 200))


def test_sampled_sums_estimate_the_exact_ones_and_still_ascend():
    scene = make_lines(1, 60, 40, seed=0)
    exact = LineAffinity(scene.points).with_sigma(0.02)
    sampled = exact.with_sigma(0.02)
    sampled.budget = 4000
    everyone, prior = np.arange(100), np.arange(40)
    assert sampled.hyperedges(prior)[1].sum() == pytest.approx(exact.hyperedges(prior)[1].sum(), rel=0.15)
    maximum = ascend(sampled, prior, 1 / 40, everyone)
    assert not maximum.exact
    assert (scene.labels[maximum.support] == 0).mean() > (scene.labels[prior] == 0).mean() + 0.2
    assert np.diff(trace_ascent(sampled, spread_out(prior, 1 / 40, 100), 1 / 40, everyone).f).min() > 0


def test_subsets_are_all_or_an_even_sample():
    assert subsets(7, 3, 35)[0].tolist() == [list(subset) for subset in combinations(range(7), 3)]
    sample, multiplicity = subsets(12, 4, 30)
    assert multiplicity == 495 / 30 and set(np.bincount(sample.ravel())) == {10}
    assert all(len(set(row)) == 4 for row in sample.tolist())


@pytest.mark.parametrize(("name", "make"), [("fundamental", make_motions), ("homography", make_walls)])
def test_a_sampled_ascent_reports_the_true_f_of_its_core(name, make):
    points = make(2, 80, 40, 0.5, seed=0).points
    fit = AffinityClustering(name).fit(points)
    assert len(fit.clusters_) == 2
    for cluster in fit.clusters_:
        x = np.bincount(cluster.core, cluster.weights, len(points))
        assert cluster.score == pytest.approx(fit.objective_.value(x), rel=0.25)
