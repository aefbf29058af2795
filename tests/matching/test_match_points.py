import numpy as np
import pandas as pd
import pytest

from hyperclust import match_points
from hyperclust.datasets.shapes import SHAPES, distort, make_matching
from hyperclust.errors import InputError, TooLargeError
from hyperclust.io.contours import read_silhouette
from hyperclust.matching import MatchingProblem


def assert_near_the_ceiling(scenes):
    gaps, clutter = [], []
    for scene in scenes:
        pairs = match_points(scene.source, scene.target).pairs
        assert len(set(pairs[:, 0])) == len(set(pairs[:, 1])) == len(pairs)
        gaps.append(scene.ceiling() - scene.accuracy(pairs))
        clutter.append(scene.clutter_share(pairs))
    assert np.mean(gaps) <= 0.04
    assert np.mean(clutter) <= 0.1


@pytest.mark.parametrize(
    ("case", "trials"),
    [((20, 0.01), 15), ((40, 0.005, 10), 15), ((200, 0.001, 40), 2), ((60, 0.003, 0, 0.5), 5)],
)
def test_built_in_shapes_are_matched_near_the_ceiling(case, trials):
    assert_near_the_ceiling(make_matching(SHAPES[seed % 5], *case, seed=seed) for seed in range(trials))


def test_mpeg7_shapes_are_matched_near_the_ceiling(data_dir):
    outlines = [
        read_silhouette(path.read_bytes(), path.name) for path in sorted(data_dir.glob("shapes/*.png"))
    ]
    assert len(outlines) == 35
    assert_near_the_ceiling(
        make_matching(shape, 40, 0.005, 10, seed=seed) for seed, shape in enumerate(outlines)
    )


def test_heavy_noise_is_seldom_mistaken_for_chance():
    scenes = [make_matching(SHAPES[seed % 4], 20, 0.035, seed=seed) for seed in range(20)]
    matches = [match_points(scene.source, scene.target) for scene in scenes]
    assert sum(match.found for match in matches) >= 18
    assert np.mean([scene.accuracy(match.pairs) for scene, match in zip(scenes, matches, strict=True)]) > 0.7


@pytest.mark.parametrize("count", [4, 5, 12, 600])
def test_exact_clouds_give_the_exact_pairs_and_map(count):
    scene = distort(np.random.default_rng(count).random((count, 2)), noise=0, seed=count)
    match = match_points(scene.source, scene.target)
    np.testing.assert_array_equal(match.pairs, scene.pairs)
    np.testing.assert_allclose(match.transform, scene.transform, atol=1e-7)
    assert match.determinant == pytest.approx(np.linalg.det(scene.transform))


def test_an_outline_denser_than_the_search_grid_is_matched():
    scene = make_matching(n_points=5_000, noise=0)
    assert scene.accuracy(match_points(scene.source, scene.target).pairs) > 0.99


@pytest.mark.parametrize("swap", [False, True])
def test_a_part_is_found_in_the_whole_either_way_round(swap):
    scene = make_matching("bird", 100, 0.001, occlusion=0.7, seed=1)
    sets = (scene.target, scene.source) if swap else (scene.source, scene.target)
    pairs = match_points(*sets).pairs
    assert scene.accuracy(pairs[:, ::-1] if swap else pairs) > 0.9


@pytest.mark.parametrize("count", [10, 20, 40])
def test_unrelated_sets_give_no_match(count):
    rng = np.random.default_rng(count)
    outlines = [make_matching(shape, count, seed=seed).source for seed, shape in enumerate(SHAPES)]
    grids = rng.integers(12, size=(2, count, 2))
    for sets in [
        rng.random((2, count, 2)),
        rng.normal(size=(2, count, 2)),
        grids,
        outlines[:2],
        outlines[2:4],
    ]:
        match = match_points(*sets)
        assert (match.pairs.shape, match.transform, match.determinant, match.score) == ((0, 2), None, None, 0)
        assert match.summary.startswith("No match")


def test_the_core_is_a_kkt_point_over_all_candidates():
    scene = make_matching(n_points=12, noise=0.005, seed=2)
    problem = MatchingProblem(scene.source, scene.target)
    match, affinity = problem.refined(0.01, 1 / 8), problem.affinity(0.01)
    assert (match.sigma, match.epsilon) == (0.01, 1 / 8)
    x = np.zeros(144)
    x[[affinity.candidates.tolist().index(pair) for pair in match.core.tolist()]] = match.weights
    rewards = affinity.rewards(np.flatnonzero(x), x[x > 0], np.arange(144))
    assert x.sum() == pytest.approx(1) and x.max() <= 1 / 8
    assert x @ rewards == pytest.approx(match.score)
    assert rewards[x < 1 / 8].max() <= rewards[x > 0].min() + 1e-6


def test_the_plain_method_returns_a_support_and_the_game_its_members():
    scene = make_matching(n_points=14, noise=0.003)
    plain = match_points(scene.source, scene.target, epsilon=1 / 10, refine=False)
    assert set(map(tuple, plain.pairs)) <= set(map(tuple, plain.core))
    assert len(plain.pairs) >= 10 and scene.is_right(plain.pairs).all()
    assert scene.accuracy(MatchingProblem(scene.source, scene.target).game(0.02).pairs) > 0.8


def test_units_offsets_row_order_and_a_far_point_change_nothing():
    scene = make_matching(n_points=30, noise=0.003, seed=4)
    expected = match_points(scene.source, scene.target).pairs
    target = np.vstack([scene.target, [1e6, -1e6]]) * 1e-6
    moved = match_points(pd.DataFrame(scene.source[::-1] * 100 + 5e6), target.tolist()).pairs
    np.testing.assert_array_equal(np.column_stack([29 - moved[::-1, 0], moved[::-1, 1]]), expected)


def test_repeated_points_pair_their_copies():
    points = np.array([[0, 0], [4, 1], [3, 5], [1, 2], [7, 3], [2, 9], [4, 1]])
    assert match_points(points, 2 * points + 1).pairs.tolist() == [[row, row] for row in range(7)]


def test_a_given_determinant_picks_between_two_images():
    source = make_matching(noise=0).source
    target = np.vstack([source * 2, source * [-1, 1] + [0.5, 0]])
    for determinant, first_row in [(4, 0), (-1, 20)]:
        match = match_points(source, target, determinant=determinant)
        assert match.pairs.tolist() == [[row, first_row + row] for row in range(20)]
    assert not match_points(source, source, determinant=-9).found


def test_candidates_restrict_the_search():
    source = make_matching(n_points=30).source
    target = np.vstack([source, source[:12] * 2 + 3])
    wanted = [[row, 30 + row] for row in range(12)]
    decoys = [[row, (7 * row + shift) % 30] for row in range(30) for shift in (1, 2)]
    assert match_points(source, target, candidates=wanted + decoys).pairs.tolist() == wanted
    assert not match_points(source, target, candidates=wanted[:2]).found


GOOD = make_matching().source


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"source": GOOD[:3]}, "source has 3 distinct points"),
        ({"target": np.ones((9, 2))}, "target has 1 distinct point"),
        ({"source": np.outer(range(9), [1, 2])}, "source are collinear"),
        ({"target": np.vstack([GOOD, [np.nan, 0]])}, r"target has a missing \(NaN\).* row 20"),
        ({"source": np.ones((9, 3))}, "two columns"),
        ({"source": [["a", "b"]]}, "numbers only"),
        ({"sigma": 0}, "sigma"),
        ({"epsilon": 1 / 21}, "at most 20"),
        ({"determinant": 0}, "determinant"),
        ({"candidates": [[0, 20]]}, "target row 20"),
        ({"candidates": [[0.5, 1]]}, "whole row numbers"),
        ({"random_state": -1}, "random_state"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        match_points(**{"source": GOOD, "target": GOOD} | arguments)


def test_limits_are_stated():
    with pytest.raises(TooLargeError, match="20,000"):
        match_points(np.zeros((20_001, 2)), GOOD)
    scene = make_matching(n_points=51)
    with pytest.raises(TooLargeError, match="2,500"):
        match_points(scene.source, scene.target, candidates=np.argwhere(np.ones((51, 51))), refine=False)
