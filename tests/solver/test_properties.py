"""Whatever the weights and the start, with ties and zeros among them, Algorithm 1 climbs to a KKT point."""

from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperclust import Hypergraph, Objective
from hyperclust.solver.ascent import ascend


@st.composite
def problems(draw):
    """An objective, its explicit array M, a prior, and a cap that the prior meets."""
    order, n = draw(st.integers(2, 4)), draw(st.integers(5, 8))
    edges = np.array(list(combinations(range(n), order)))
    weight = st.sampled_from([0.0, 1.0]) | st.floats(0.01, 10)
    weights = [1.0, *draw(st.lists(weight, min_size=len(edges) - 1, max_size=len(edges) - 1))]
    array = np.zeros((n,) * order)
    for ordering in permutations(range(order)):
        array[tuple(edges[:, ordering].T)] = weights
    prior = np.array(sorted(draw(st.sets(st.integers(0, n - 1), min_size=order))))
    objective = Objective("precomputed", Hypergraph(edges, weights, nodes=range(n)))
    return objective, array, prior, draw(st.floats(1 / len(prior), 1))


def rewards(array, x):
    return array if array.ndim == 1 else rewards(array @ x, x)


def assert_is_a_kkt_point(array, x, epsilon):
    earned = rewards(array, x)
    assert x.sum() == pytest.approx(1) and 0 <= x.min() <= x.max() <= epsilon + 1e-12
    assert earned[x < epsilon - 1e-9].max(initial=0) <= earned[x > 1e-9].min() * (1 + 1e-4) + 1e-9


@given(problems())
def test_each_step_is_feasible_and_none_falls(problem):
    objective, array, prior, epsilon = problem
    trace = objective.ascend(np.bincount(prior, minlength=len(array)) / len(prior), epsilon)
    assert trace.f == pytest.approx([x @ rewards(array, x) for x in trace.x], abs=1e-6)
    assert np.diff(trace.f).min(initial=0) > -1e-9 and trace.x.max() <= epsilon + 1e-6


@given(problems())
def test_the_ascent_ends_where_no_exchange_gains(problem):
    objective, array, prior, epsilon = problem
    top = ascend(objective.affinity, prior, epsilon, np.arange(len(array)))
    x = np.bincount(top.support, top.x, len(array))
    assert top.score == pytest.approx(x @ rewards(array, x))
    assert_is_a_kkt_point(array, x, epsilon)
