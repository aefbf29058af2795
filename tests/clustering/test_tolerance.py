"""With refinement, a number for σ_d is the tolerance."""

import numpy as np
import pytest

from hyperclust import AffinityClustering, match_points
from hyperclust.datasets.faces import make_faces
from hyperclust.datasets.points import make_circles, make_lines, make_planes
from hyperclust.datasets.shapes import make_matching
from hyperclust.metrics import f_measure


def test_the_papers_scene_follows_the_tolerance():
    scenes = [make_lines(seed=3000 + seed) for seed in range(25)]
    tiny, right, wide = (
        np.mean(
            [
                f_measure(s.labels, AffinityClustering("line", sigma=sigma).fit_predict(s.points))
                for s in scenes
            ]
        )
        for sigma in (1e-5, 0.02, 0.3)
    )
    assert tiny < 0.3 and right > 0.93 and wide < right - 0.1


@pytest.mark.parametrize("sigma", [0.008, 0.02, 0.06])
def test_members_are_the_points_within_tolerance(sigma):
    points = make_lines(3, 60, 100, seed=5).points
    fit = AffinityClustering("line", sigma=sigma).fit(points)
    assert len(fit.clusters_) >= 3
    for cluster in fit.clusters_:
        line = cluster.model
        along, across = (
            (points - line.point) @ [line.direction, line.direction[::-1] * [-1, 1]][axis] for axis in (0, 1)
        )
        assert abs(across[cluster.members]).max() <= 1.25 * sigma
        assert set(np.flatnonzero((abs(across) < sigma) & (abs(along) < 0.4))) <= set(cluster.members)
    np.testing.assert_array_equal(fit.predict(points), fit.labels_)


def test_a_wide_tolerance_joins_neighbours_and_a_narrow_one_parts_them():
    rng = np.random.default_rng(0)
    points = np.column_stack([rng.uniform(-1, 1, 200), np.repeat([0, 0.05], 100) + rng.normal(0, 0.005, 200)])
    counts = [len(AffinityClustering("line", sigma=sigma).fit(points).clusters_) for sigma in (0.012, 0.1)]
    assert counts == [2, 1]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("line", make_lines(seed=1).points),
        ("circle", make_circles(seed=1).points),
        ("plane", make_planes(seed=1).points),
        ("subspace", make_faces().rows),
    ],
)
def test_the_sigma_chosen_gives_nearly_the_same_clusters_and_far_from_it_does_not(name, data):
    auto = AffinityClustering(name).fit(data)
    tiny, same, wide = (
        AffinityClustering(name, sigma=auto.sigma_ * scale).fit(data) for scale in (0.01, 1, 15)
    )
    assert f_measure(auto.labels_, same.labels_) > 0.93
    assert not tiny.clusters_
    assert (wide.labels_ >= 0).sum() > (auto.labels_ >= 0).sum()


def test_matching_keeps_the_pairs_within_tolerance():
    scene = make_matching(n_points=30, noise=0.005, n_clutter=6, seed=2)
    auto = match_points(scene.source, scene.target)
    tiny, narrow, same, wide = (
        match_points(scene.source, scene.target, sigma=auto.sigma * scale) for scale in (0.001, 0.2, 1, 50)
    )
    assert not tiny.found and "σ_d" in tiny.summary
    assert 0 < len(narrow.pairs) < len(auto.pairs) <= len(same.pairs) < len(wide.pairs)
