"""Each stage of the refined search, called alone, under each background."""

from itertools import chain

import networkx as nx
import numpy as np
import pytest

from hyperclust import Dissimilarity
from hyperclust.affinities.registry import kind_of
from hyperclust.clustering.search.background import Candidate, Hypothesis, Settings
from hyperclust.clustering.search.backgrounds import background_for
from hyperclust.clustering.search.backgrounds.points.rivalry import Densities
from hyperclust.clustering.search.cores import Ascent
from hyperclust.clustering.search.loop import keep_significant, run_round
from hyperclust.datasets.faces import make_faces
from hyperclust.datasets.points import make_lines


def points():
    scene = make_lines(2, 40, 40, 0.003, seed=3)
    return kind_of("line").build(scene.points), scene.labels


def gaps():
    rng = np.random.default_rng(0)
    rows = np.append(rng.normal(np.repeat([1, 3], 25), 0.002), rng.uniform(0, 4, 40))[:, None]
    spread = Dissimilarity(lambda tuples: tuples[:, :, 0].std(axis=1), order=3)
    return kind_of(spread).build(rows), np.repeat([0, 1, -1], [25, 25, 40])


def spans():
    faces = make_faces(3, 10, 5, seed=0)
    return kind_of("subspace").build(faces.rows), np.asarray(faces.labels)


def links():
    graph = nx.compose_all(
        [nx.gnp_random_graph(100, 0.03, seed=0), nx.complete_graph(12), nx.complete_graph(range(12, 24))]
    )
    return kind_of("precomputed").build(graph), np.repeat([0, 1, -1], [12, 12, 76])


@pytest.fixture(params=[points, gaps, spans, links])
def case(request):
    """A background that has searched nothing yet, and the true labels."""
    affinity, truth = request.param()
    return background_for(affinity, Settings(np.random.default_rng(0))), truth


def best_overlap(members, truth):
    groups = (np.flatnonzero(truth == label) for label in range(truth.max() + 1))
    return max(len(np.intersect1d(members, group)) / len(np.union1d(members, group)) for group in groups)


def first_candidate(background):
    ascent = Ascent.for_hypotheses(background)
    for hypothesis in chain.from_iterable(background.propose()):
        candidate = background.grow(hypothesis, ascent and ascent(background, hypothesis))
        if candidate and candidate.significance > 0:
            return background.assign(candidate, None), candidate


def test_a_constructor_finds_nothing(case):
    assert case[0].found == []


def test_a_hypothesis_grows_into_a_true_cluster_without_being_kept(case):
    background, truth = case
    assigned, _ = first_candidate(background)
    assert best_overlap(assigned.members, truth) > 0.85
    assert background.found == []


def test_a_round_keeps_each_cluster_once(case):
    background, truth = case
    ascent = Ascent.for_hypotheses(background)
    for hypotheses in background.propose():
        run_round(background, hypotheses, ascent)
    keep_significant(background, 0)
    overlaps = [best_overlap(background.assign(each, None).members, truth) for each in background.found]
    assert len(overlaps) == truth.max() + 1 and min(overlaps) > 0.85


def test_the_ascent_trades_a_hypothesis_outliers_for_members():
    affinity, truth = links()
    background = background_for(affinity, Settings(np.random.default_rng(0)))
    core = Ascent(affinity, 1 / 12)(background, Hypothesis(np.array([*range(8), 50, 60, 70, 80])))
    assert core.support.tolist() == np.flatnonzero(truth == 0).tolist()


def test_only_what_reaches_the_bar_is_accepted():
    background = background_for(links()[0], Settings(np.random.default_rng(0)))
    for first, significance in ((0, 3.0), (12, -0.1), (24, 0.0)):
        background.merge(Candidate(np.arange(first, first + 12), np.ones(12), significance))
    keep_significant(background, 0)
    assert [candidate.significance for candidate in background.found] == [3.0, 0.0]


def test_of_two_candidates_that_are_mostly_the_same_the_better_stays():
    background = background_for(links()[0], Settings(np.random.default_rng(0)))
    for size, merit in ((10, 1.0), (12, 5.0), (11, 2.0)):
        background.merge(Candidate(np.arange(size), np.ones(size), merit, merit=merit))
    assert [len(candidate.members) for candidate in background.found] == [12]


def test_rivals_densities_equal_a_full_table():
    rng, densities, table = np.random.default_rng(5), Densities(30), np.full((12, 30), -np.inf)
    for key in rng.integers(12, size=200).tolist():
        near, table[key] = np.flatnonzero(rng.random(30) < 0.7), -np.inf
        table[key, near] = rng.uniform(-3, 0.3, len(near))
        densities.put(key, near, table[key, near], 0.0)
        if rng.random() < 0.2:
            densities.remove(key)
            table[key] = -np.inf
        assert densities.unexplained.tolist() == (table <= 0).all(axis=0).tolist()
        expected = np.logaddexp.reduce(np.delete(table, [key, 3], axis=0))
        assert densities.without([key, 3], np.arange(30)) == pytest.approx(expected)
