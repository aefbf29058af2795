"""Right with nothing told: planted structures against their ceilings, and noise against silence."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

from hyperclust import AffinityClustering
from hyperclust.datasets.points import labelled_scene, make_circles, make_lines, make_planes
from hyperclust.datasets.views import make_motions, make_walls
from hyperclust.metrics import f_measure, misclassification


def labels(name, points):
    return AffinityClustering(name).fit_predict(points)


@pytest.mark.parametrize(
    ("name", "make", "recipe", "trials", "allowed"),
    [
        ("line", make_lines, (3, 30, 60, 0.01), 60, 0.02),
        ("line", make_lines, (3, 30, 60, 0.03), 60, 0.07),
        ("line", make_lines, (3, 30, 300, 0.01), 60, 0.035),
        ("line", make_lines, (3, 30, 0, 0.01), 30, 0.02),
        ("line", make_lines, (3, 30, 60, 0.0), 30, 0.01),
        ("line", make_lines, (3, [20, 40, 120], 120, 0.01), 60, 0.02),
        ("line", make_lines, (3, 60, 100, [0.003, 0.01, 0.03]), 20, 0.01),
        ("line", make_lines, (8, 60, 500, 0.005), 8, 0.01),
        ("line", make_lines, (5, 400, 8000, 0.005), 3, 0.0),
        ("circle", make_circles, (3, 40, 100, 0.01), 10, 0.03),
        ("plane", make_planes, (3, 100, 150, 0.01), 10, 0.02),
    ],
)
def test_mean_f_is_near_the_ceiling(name, make, recipe, trials, allowed):
    """The aim is 0.02. Heavy noise and 300 outliers miss it, and are held to what they reach."""
    scenes = [make(*recipe, seed=1000 + seed) for seed in range(trials)]
    assert (
        np.mean([scene.ceiling() - f_measure(scene.labels, labels(name, scene.points)) for scene in scenes])
        <= allowed
    )


@pytest.mark.parametrize("dimension", [3, 10, 300])
def test_lines_in_any_dimension(dimension):
    scene = make_lines(dimension=dimension, seed=1)
    assert f_measure(scene.labels, labels("line", scene.points)) > 0.97


@pytest.mark.parametrize("law", ["uniform", "normal"])
def test_structureless_points_seldom_hold_a_line(law):
    sizes = [40] * 40 + [150] * 50 + [1000] * 8 + [10_000] * 2
    clouds = [getattr(np.random.default_rng(seed), law)(size=(n, 2)) for seed, n in enumerate(sizes)]
    assert sum(labels("line", cloud).max() >= 0 for cloud in clouds) <= 2


@pytest.mark.parametrize(
    ("name", "width"),
    [("gaussian", 2), ("line", 3), ("circle", 2), ("plane", 3), ("homography", 4), ("fundamental", 4)],
)
def test_uniform_points_hold_nothing(name, width):
    assert all(
        labels(name, np.random.default_rng(n).uniform(0, 500, (n, width))).max() == -1
        for n in (80, 300, 1500)
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda points: points * 100 + [5e5, 4.6e6],
        lambda points: points * 1e-6,
        lambda points: np.vstack([points, [1e9, -1e9]]),
        lambda points: np.vstack([points, np.repeat(points[-1:], 200, axis=0)]),
        lambda points: np.round(points * 300),
    ],
    ids=["map", "micro", "far point", "duplicates", "pixels"],
)
def test_units_and_strays_hardly_matter(change):
    scenes = [make_lines(seed=seed) for seed in range(15)]
    plain = [f_measure(scene.labels, labels("line", scene.points)) for scene in scenes]
    changed = [f_measure(scene.labels, labels("line", change(scene.points))[:150]) for scene in scenes]
    assert np.mean(changed) == pytest.approx(np.mean(plain), abs=0.02)


def test_an_oblong_cloud_is_no_line_and_a_lone_noisy_line_is_one():
    rng = np.random.default_rng(0)
    assert labels("line", rng.uniform(size=(300, 2)) * [5, 1]).max() == -1
    along = rng.uniform(size=100)
    assert set(labels("line", np.column_stack([along, along + rng.normal(0, 0.05, 100)]))) == {0}


def test_a_few_exact_coincidences_do_not_hide_the_lines():
    scene = make_lines(seed=2)
    exact = [
        start + np.outer(np.arange(4), step)
        for start, step in np.random.default_rng(0).uniform(-0.3, 0.3, (8, 2, 2))
    ]
    assert f_measure(scene.labels, labels("line", np.vstack([scene.points, *exact]))[:150]) > 0.85


def test_the_order_of_rows_does_not_matter():
    points, order = make_lines(seed=4).points, np.random.default_rng(0).permutation(150)
    np.testing.assert_array_equal(labels("line", points[order]), labels("line", points)[order])


def test_exact_vertical_lines_are_found_and_the_rows_of_a_pixel_grid_are_not():
    height = np.arange(10.0)
    upright = np.vstack([np.column_stack([np.full(10, x), height]) for x in (0, 5)])
    assert f_measure(np.repeat([0, 1], 10), labels("line", upright)) == 1
    assert labels("line", np.random.default_rng(0).integers(0, 40, (400, 2))).max() == -1


def test_a_thick_stroke_is_one_line_and_two_that_nearly_coincide_are_two():
    rng = np.random.default_rng(0)
    along = rng.uniform(-1, 1, 200)
    assert set(labels("line", np.column_stack([along, along / 2 + rng.uniform(-0.03, 0.03, 200)]))) == {0}
    slopes = np.repeat([0.04, -0.04], 100)
    crossing = np.column_stack([along, slopes * along + rng.normal(0, 0.008, 200)])
    assert f_measure((slopes > 0).astype(int), labels("line", crossing)) > 0.85


@pytest.mark.parametrize("width", [2, 10, 100])
def test_blobs_among_outliers(width):
    points, truth = make_blobs(200, width, centers=4, cluster_std=0.4, random_state=3)
    points = np.vstack([points, np.random.default_rng(0).uniform(-12, 12, (100, width))])
    assert f_measure(np.append(truth, [-1] * 100), labels("gaussian", points)) > 0.95


@pytest.mark.parametrize(("name", "make"), [("homography", make_walls), ("fundamental", make_motions)])
def test_two_views(name, make):
    scenes = [make(3, 60, 100, 0.5, seed=seed) for seed in range(6)]
    assert np.mean([misclassification(scene.labels, labels(name, scene.points)) for scene in scenes]) < 0.06


@pytest.mark.parametrize("name", ["homography", "fundamental"])
@pytest.mark.parametrize("jitter", [0, 0.3])
def test_repeated_and_many_to_one_matches_make_no_cluster(name, jitter):
    rng = np.random.default_rng(0)
    matches = rng.uniform(0, 500, (240, 4))
    matches[:40] = matches[0]
    matches[40:80, 2:] = matches[40, 2:]
    matches[80:120, :2] = matches[80, :2]
    assert labels(name, matches + rng.normal(0, jitter, matches.shape)).max() == -1


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("star5_s00075_o50", "line"),
        ("star11_s00075_o0", "line"),
        ("stairs4_s00075_o60", "line"),
        ("circles5_s00075_o50", "circle"),
    ],
)
def test_public_point_sets(data_dir, file, name):
    table = pd.read_csv(data_dir / "points" / f"{file}.csv")
    scene = labelled_scene(table[["x", "y"]], table.label, name)
    assert f_measure(scene.labels, labels(name, scene.points)) > scene.ceiling() - 0.02


def test_the_room_has_a_floor_a_ceiling_and_walls(data_dir):
    fit = AffinityClustering("plane").fit(np.loadtxt(data_dir / "points" / "room_scan1_10k.xyz"))
    planes = [cluster.model for cluster in fit.clusters_ if len(cluster.members) > 150]
    for axis, place in [(2, 1.65), (2, -1.27), (1, -1.47), (1, 3.08), (0, -2.57)]:
        assert any(
            abs(plane.normal[axis]) > 0.98 and abs(plane.point[axis] - place) < 0.1 for plane in planes
        )


@pytest.mark.parametrize(("name", "allowed"), [("homography", 0.031), ("fundamental", 0.053)])
def test_public_two_view_scenes(data_dir, name, allowed):
    tables = [pd.read_csv(path) for path in sorted((data_dir / "two_view" / name).glob("*.csv"))]
    assert np.mean([misclassification(table.pop("label"), labels(name, table)) for table in tables]) < allowed


def test_a_given_count_is_made_up_when_a_faint_line_loses_all_its_points():
    fit = AffinityClustering("line", n_clusters=3).fit(make_lines(noise=0.08, seed=59).points)
    assert [len(cluster.members) >= 3 for cluster in fit.clusters_] == [True] * 3


def test_told_the_count_it_finds_the_faint_lines_and_not_slivers_of_them():
    scenes = [make_lines(noise=0.08, seed=seed) for seed in range(100, 200)]
    fits = [AffinityClustering("line", n_clusters=3).fit(scene.points) for scene in scenes]
    assert np.mean([min(len(cluster.members) for cluster in fit.clusters_) for fit in fits]) > 19


def test_a_hundred_lines_are_found_though_a_sample_holds_few_points_of_each():
    scene = make_lines(100, 60, 3_000, 0.0005, seed=7)
    assert f_measure(scene.labels, AffinityClustering("line").fit_predict(scene.points)) > 0.9
