"""Each lesson's claim, on the lesson's own scene, scored here from the tables that it exports."""

from itertools import combinations

import networkx as nx
import numpy as np
import plotly.graph_objects as go
import pytest

from hyperclust.lessons import affinity, climbing, density, light, rivals, scale, simplex
from hyperclust.lessons.course import LESSONS
from hyperclust.metrics import f_measure


def points_of(exhibit):
    return exhibit.data[["x", "y"]].to_numpy()


def score(exhibit, column):
    return f_measure(exhibit.data.label, exhibit.result[column])


def triplet_weights(points, sigma):
    """Every triplet and its weight, by the definition."""
    triplets = np.array(list(combinations(range(len(points)), 3)))
    centred = points[triplets] - points[triplets].mean(axis=1, keepdims=True)
    normals = np.linalg.svd(centred)[2][:, -1]
    distances = np.abs(np.einsum("tpc,tc->tp", centred, normals)).mean(axis=1)
    return triplets, np.exp(-((distances / sigma) ** 2))


@pytest.mark.parametrize("reach", np.linspace(0.05, 0.5, 10).round(2).tolist())
def test_pairs_cannot_see_a_line_at_any_reach(reach):
    exhibit = affinity.pairs(reach)
    assert score(exhibit, "pairs") < 0.65
    assert score(exhibit, "triplets") > 0.85


def test_one_triplet_can_be_luck_and_hundreds_cannot():
    real, luck = [], []
    for size in affinity.GROUP_SIZES:
        exhibit = affinity.ensemble(size)
        for group, label, means in ((0, 0, real), (1, -1, luck)):
            chosen = exhibit.result.group == group
            assert list(exhibit.data.label[chosen]) == [label] * size
            means.append(triplet_weights(points_of(exhibit)[chosen], affinity.BURIED_SIGMA)[1].mean())
            assert f"**{means[-1]:.2f}**" in exhibit.reading
    assert luck[0] > 0.99
    assert (np.diff(luck) < 0).all()
    assert luck[-1] < 0.3 < 0.9 < min(real)


@pytest.mark.parametrize("cap", [0.34, 0.4, 0.45, 0.5])
def test_an_exchange_moves_weight_from_the_worst_vertex_to_the_best(cap):
    steps = simplex.exchange(cap).result
    by_hand = [[1 / 3, 1 / 3, 1 / 3], [cap, 1 / 3, 2 / 3 - cap], [cap, cap, 1 - 2 * cap]]
    np.testing.assert_allclose(steps[["x_A", "x_B", "x_C"]], by_hand, atol=1e-12)
    np.testing.assert_allclose(steps.f, [2 * (a * b + 0.5 * a * c + 0.2 * b * c) for a, b, c in by_hand])
    allowed = cap + (1 - 3 * cap) * np.random.default_rng(0).dirichlet([0.3] * 3, 2000)
    assert np.einsum("ni,ij,nj->n", allowed, simplex.MATRIX, allowed).max() <= steps.f.iloc[-1] + 1e-12


def test_the_cap_spreads_a_lucky_few_over_the_line_and_then_drafts_outliers():
    members, outliers = {}, {}
    for size in (1, 10, 20, 30, 40, 50):
        exhibit = climbing.cap(size)
        held, on_line = exhibit.result.weight > 0, exhibit.data.label == 0
        assert exhibit.result.weight.max() <= min(1 / size, climbing.TALLEST_BAR) + 1e-12
        members[size], outliers[size] = (held & on_line).sum(), (held & ~on_line).sum()
        assert members[size] + outliers[size] >= size
    assert members[1] <= 12
    assert members[30] >= 26
    assert outliers[30] <= 4 < 20 <= outliers[50]


def test_with_no_cap_both_climb_one_hill_but_only_the_exchange_adds():
    triplets, weights = triplet_weights(climbing.SINGLE.points, climbing.SINGLE_SIGMA)
    exchange, game = climbing.two_climbs().values()
    for run in (exchange, game):
        np.testing.assert_allclose(run.f, 6 * run.x[:, triplets].prod(axis=2) @ weights, atol=1e-4)
    np.testing.assert_allclose(exchange.x[-1], game.x[-1], atol=5e-3)
    first, last = (climbing.game(step).result > 1e-5 for step in (0, climbing.LAST_STEP))
    assert (first.exchange.sum(), first.game.all()) == (3, True)
    assert (last.exchange & ~first.exchange).sum() >= 15
    assert not ((game.x[:-1] == 0) & (game.x[1:] > 0)).any()
    assert last.game.sum() < 25


def test_the_start_decides_which_line_is_found():
    exhibit = climbing.basins(0)
    truth, reached = exhibit.data.label, exhibit.result["line reached"]
    for line in range(3):
        assert (reached[truth == line] == line).mean() > 0.75
    assert (reached < 0).any()
    for start in np.unique(reached, return_index=True)[1]:
        shares = climbing.basins(int(start)).result.weight.groupby(truth).sum().drop(-1)
        assert (shares.idxmax() if shares.max() > climbing.MOST else -1) == reached[start]


def test_a_partition_takes_every_outlier_and_the_affinity_method_only_those_on_a_line():
    clean = rivals.partition(0)
    assert min(score(clean, "partition"), score(clean, "affinity")) > 0.9
    for count in (100, 200):
        exhibit = rivals.partition(count)
        outliers, points = exhibit.data.label < 0, points_of(exhibit)
        assert (exhibit.result.partition[outliers] >= 0).all()
        assert score(exhibit, "affinity") > score(exhibit, "partition") + 0.12
        taken = points[outliers & (exhibit.result.affinity >= 0)]
        assert len(taken) < 0.2 * count
        lines = [np.polyfit(*points[exhibit.data.label == line].T, 1) for line in range(3)]
        misses = [np.abs(a * taken[:, 0] + b - taken[:, 1]) / np.hypot(a, 1) for a, b in lines]
        assert np.min(misses, axis=0).max() < 0.06


def test_centres_part_rings_only_when_they_are_far_apart():
    nested, crossing, apart = map(rivals.centres, (0.1, 0.6, 1.2))
    assert score(nested, "k-means") < 0.6
    assert score(crossing, "k-means") < 0.85 < 0.97 < score(apart, "k-means")
    assert min(score(exhibit, "affinity") for exhibit in (nested, crossing, apart)) > 0.9


@pytest.mark.parametrize(("name", "distinct"), [*zip(density.GRAPHS, (4, 3, 3), strict=True)])
def test_the_meanings_of_dense_pick_different_groups_and_each_wins_its_own_column(name, distinct):
    exhibit = density.densities(name)
    graph = nx.from_pandas_edgelist(exhibit.data)
    groups = [frozenset(exhibit.result.node[exhibit.result[method]]) for method in exhibit.result.columns[1:]]
    assert len(set(groups)) == distinct
    rows = [line.split("|")[2:-1] for line in exhibit.reading.splitlines()[2:]]
    for number, (group, row) in enumerate(zip(groups, rows, strict=True)):
        assert "★" in row[number]
        inner = 2 * graph.subgraph(group).number_of_edges()
        expected = [nx.conductance(graph, group), inner / len(group), inner / len(group) ** 2]
        assert [float(row[i].strip("*★ ")) for i in (0, 2, 3)] == pytest.approx(expected, abs=0.0051)
    assert len(groups[2]) > 2 * len(groups[3])


def test_faint_lines_are_missed_crowded_ones_merged_and_a_bent_one_broken():
    faint, crowded, bent = (rivals.failures(kind) for kind in ("Faint", "Crowded", "Bent"))
    assert faint.result.cluster.max() + 1 < 3
    assert crowded.result.cluster.max() + 1 == 1
    assert (crowded.result.cluster == 0).groupby(crowded.data.label).mean()[[0, 1]].min() > 0.7
    assert bent.result.cluster.max() + 1 >= 2
    assert max(score(exhibit, "cluster") for exhibit in (faint, crowded, bent)) < 0.5


@pytest.mark.parametrize("stacked", [False, True])
def test_the_figures_are_valid_plotly_with_equal_scales_in_each_picture(stacked):
    for exhibit in (affinity.ensemble(6), simplex.exchange(0.4), climbing.cap(9), climbing.game(3)):
        layout = go.Figure(exhibit.figure(stacked)).layout
        assert layout.yaxis.scaleanchor == "x"
    assert layout.yaxis2.scaleanchor == "x2"


def test_the_best_tolerance_is_a_few_times_the_noise():
    exhibits = {sigma: scale.sigma(sigma) for sigma in (0.005, 0.01, 0.04, 0.06, 0.2)}
    tight, under, twice, thrice, wide = (score(exhibit, "cluster") for exhibit in exhibits.values())
    assert max(tight, under, wide) + 0.1 < min(twice, thrice)
    line = points_of(exhibits[0.04])[exhibits[0.04].data.label == 0]
    assert f"**{triplet_weights(line, 0.04)[1].mean():.2f}**" in exhibits[0.04].reading


def test_refinement_completes_the_lines_and_finds_none_in_noise():
    empty, two = scale.refinement(0).result, scale.refinement(2)
    assert empty.paper.max() >= 2 and empty.refined.max() == -1
    assert score(two, "refined") > score(two, "paper") + 0.05


def test_three_images_rebuild_a_fourth_of_the_same_face_only():
    exhibit = light.faces(4)
    misses, rows = exhibit.result.set_index("k"), exhibit.data.drop(columns="name").to_numpy()
    assert misses["same person"][4] < 1e-4 < 0.1 < misses["same person"][3] < misses["stranger"].min()
    assert np.linalg.matrix_rank(rows[:-1], rtol=1e-4) == 3 == np.linalg.matrix_rank(rows, rtol=1e-4) - 1


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
def test_a_lesson_ends_in_a_question_and_its_control_can_take_its_default(lesson):
    assert lesson.text.question.endswith("?") and lesson.text.answer
    assert getattr(lesson.control, "default", lesson.control.options[0]) in lesson.control.options
