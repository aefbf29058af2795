from itertools import combinations
from math import factorial

import numpy as np
import pytest

from hyperclust.affinities.base import Affinity
from hyperclust.affinities.line import LineAffinity
from hyperclust.datasets.points import make_lines
from hyperclust.solver import table
from hyperclust.solver.replicator import play, trace_game


class Scrambled(Affinity):
    """Weights with no structure, the same for every ordering of a tuple."""

    def __init__(self, n, order):
        self.n_vertices, self.order = n, order
        self.keys = np.random.default_rng(order).integers(0, 10**6, n)

    def weights(self, tuples):
        return np.sin(self.keys[tuples].sum(axis=1)) ** 4


def defined_rewards(affinity, x):
    edges = np.array(list(combinations(range(len(x)), affinity.order)))
    rewards = np.zeros(len(x))
    for slot in range(affinity.order):
        np.add.at(
            rewards, edges[:, slot], affinity.weights(edges) * np.delete(x[edges], slot, 1).prod(axis=1)
        )
    return rewards * factorial(affinity.order - 1)


@pytest.mark.parametrize("order", [2, 3, 4, 8])
def test_steps_follow_the_definition_and_end_in_an_equilibrium(order):
    affinity, vertices = Scrambled(13, order), np.arange(13)
    trace = trace_game(affinity, vertices, np.random.default_rng(0))
    for step in (0, 1, 5, -1):
        np.testing.assert_allclose(trace.rewards[step], defined_rewards(affinity, trace.x[step]), rtol=1e-5)
    np.testing.assert_allclose(trace.x[1:4], (trace.x * trace.rewards / trace.f[:, None])[:3])
    np.testing.assert_allclose(trace.x.sum(axis=1), 1)
    assert (np.diff(trace.f) > -1e-7 * trace.f[-1]).all()
    assert trace.pairs.size == trace.alphas.size == 0

    end = play(affinity, vertices, np.random.default_rng(0))
    assert end.score == pytest.approx(trace.f[-1])
    earned = trace.rewards[-1] / end.score
    assert earned.max() < 1.002
    np.testing.assert_allclose(earned[end.support[end.x > 0.02]], 1, atol=1e-3)
    assert end.members.tolist() == np.flatnonzero(earned > 0.98).tolist()


@pytest.mark.parametrize("order", [2, 3, 4])
def test_a_table_cut_down_equals_one_made_afresh(order):
    affinity, kept = Scrambled(12, order), np.random.default_rng(1).random(12) < 0.7
    cut = table.WeightTable.complete(affinity, np.arange(12)).within(kept)
    fresh = table.WeightTable.complete(affinity, np.flatnonzero(kept))
    np.testing.assert_array_equal(cut.weights, fresh.weights)
    np.testing.assert_array_equal(cut.pair_sums(), fresh.pair_sums())


def test_a_sampled_game_ends_on_a_true_line(monkeypatch):
    monkeypatch.setattr(table, "MAX_WEIGHTS", 30_000)
    scene = make_lines(seed=2)
    end = play(LineAffinity(scene.points).with_sigma(0.02), np.arange(150), np.random.default_rng(0))
    assert np.bincount(scene.labels[end.members] + 1)[1:].max() >= 25
    assert len(end.members) < 38
    assert end.exact
