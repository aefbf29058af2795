"""Rigid maps and similarities, and curves whose points do not correspond."""

import json

import numpy as np
import pytest
from scipy.stats import special_ortho_group

from benchmarks.alignment import is_aligned, laser_scans, two_samples, wrong_candidates
from hyperclust import InputError, match_points
from hyperclust.datasets.shapes import make_matching, outline, unit_size
from hyperclust.io.contours import along, landmarks, read_silhouette


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize(("transform", "scale"), [("rigid", 1), ("similarity", 2.5)])
def test_part_of_a_set_among_clutter(size, transform, scale):
    rng = np.random.default_rng(size)
    source, linear = rng.random((60, size)), scale * special_ortho_group.rvs(size, random_state=rng)
    target = (
        np.vstack([source[:40] + rng.normal(0, 0.002, (40, size)), rng.random((12, size))]) @ linear.T + 7
    )
    match = match_points(source, target, transform=transform)
    assert match.pairs[:40].tolist() == [[row, row] for row in range(40)] and match.transform[
        :-1, :-1
    ] == pytest.approx(linear, abs=0.02)
    assert match.determinant == pytest.approx(scale**size, rel=1e-9 if transform == "rigid" else 0.02)
    plain = match_points(source[:30], target[:30], transform=transform, refine=False)
    assert (plain.pairs[:, 0] == plain.pairs[:, 1]).sum() >= 28


def test_a_rigid_map_neither_mirrors_nor_scales():
    source = np.random.default_rng(0).random((25, 3))
    # Points near one plane are their own mirror image.
    assert not match_points(source, source * [1, 1, -1], transform="rigid").found
    assert not match_points(source, 2 * source, transform="rigid").found
    with pytest.raises(InputError, match="rigid"):
        match_points(source, source)


@pytest.mark.parametrize("seed", range(3))
def test_nearly_all_candidates_may_be_wrong_but_not_all(seed):
    source, target, candidates, moved = wrong_candidates(np.random.default_rng(seed))
    match = match_points(source, target, transform="rigid", candidates=candidates)
    assert np.linalg.norm(match.apply(source) - moved, axis=1).mean() < 0.015
    assert not match_points(
        source, target, transform="rigid", candidates=candidates[np.ptp(candidates, axis=1) > 0]
    ).found


@pytest.mark.parametrize(
    ("seed", "transform"), [(0, "affine"), *((seed, "rigid") for seed in (0, 107, 153, 8039, 8048))]
)
def test_two_scans_of_a_room(seed, transform):
    source, target, moved = laser_scans(np.random.default_rng(seed))
    assert (
        np.linalg.norm(match_points(source, target, transform=transform).apply(source) - moved, axis=1).mean()
        < 0.05
    )


@pytest.mark.parametrize("hidden", [0, 0.25])
@pytest.mark.parametrize("shape", ["cat", "fish", "bird"])
def test_two_samples_of_one_outline(shape, hidden):
    *sets, truth = two_samples(curve := unit_size(outline(shape)), curve, hidden, 0, seed=3)
    assert is_aligned(curve, match_points(*sets).transform, truth)


def test_a_face_is_no_car(data_dir):
    face, car = (
        landmarks(read_silhouette(data_dir / "shapes" / f"{name}-1.png")) for name in ("face", "personal_car")
    )
    assert not match_points(face, car).found


def test_a_symmetric_outline_is_a_tie():
    box, rng = np.array([[0, 0], [3, 0], [3, 1], [0, 1.0]]), np.random.default_rng(0)
    match = match_points(along(box, rng.random(120)), along(box, rng.random(150)), transform="rigid")
    turns = sorted(round(each[0, 0]) for each in (match.transform, *match.ties))
    assert turns == [-1, 1] and "tie" in match.summary


def test_the_papers_method_takes_the_largest_sets_of_the_page():
    scene = make_matching(n_points=200, noise=0.001)
    assert scene.accuracy(match_points(scene.source, scene.target, refine=False).pairs) > 0.85


def test_the_command_line_matches_in_space(run_cli, tmp_path):
    source = np.random.default_rng(0).random((30, 3))
    np.savetxt(tmp_path / "a.txt", source)
    np.savetxt(tmp_path / "b.txt", source[:, [1, 2, 0]])
    arguments = "match", tmp_path / "a.txt", tmp_path / "b.txt", "--transform", "rigid"
    assert "target_z" in run_cli(*arguments, "--plot", tmp_path / "a.html")[1]
    assert json.loads(run_cli(*arguments, "--json")[1])["transform"][0] == pytest.approx(
        [0, 1, 0, 0], abs=1e-9
    )
