"""Regression, ellipses, cylinders, kinds that compete and motions, against what made their data."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.transform import Rotation
from skimage.draw import ellipse

from benchmarks.kinds import SURFACES, room
from benchmarks.motions import errors, sequences
from hyperclust import AffinityClustering, InputError, Objective
from hyperclust.clustering.outlines import find_outlines
from hyperclust.datasets.points import make_scene
from hyperclust.io.edges import edge_points
from hyperclust.metrics import f_measure


def houses(seed):
    rng, district = np.random.default_rng(seed), np.arange(330) % 3
    table = pd.DataFrame(
        {"size": rng.uniform(40, 200, 330), "rooms": rng.integers(1, 7, 330), "age": rng.uniform(0, 80, 330)}
    )
    table.insert(
        1,
        "price",
        1800 * 1.5**district * table["size"] + 9e3 * table.rooms - 500 * table.age + rng.normal(0, 3e3, 330),
    )
    table.loc[300:, "price"], district[300:] = rng.uniform(5e4, 9e5, 30), -1
    return table, district


@pytest.mark.parametrize("seed", range(3))
def test_laws_are_least_squares_on_their_members_under_the_columns_names(seed):
    table, district = houses(seed)
    fit = AffinityClustering("regression", response="price").fit(table)
    assert f_measure(district, fit.labels_) > 0.96 and (fit.predict(table) == fit.labels_).all()
    for cluster in fit.clusters_:
        rows, law = table.iloc[cluster.members], cluster.model
        design = np.column_stack([rows[list(law.coefficients)], np.ones(len(rows))])
        values, (squares,), *_ = np.linalg.lstsq(design, rows.price)
        assert (law.response, [*law.coefficients.values(), law.intercept]) == ("price", pytest.approx(values))
        deviations = np.sqrt(squares / (len(rows) - 4) * np.linalg.inv(design.T @ design).diagonal())
        assert [*law.standard_errors.values(), law.intercept_error] == pytest.approx(deviations)


def test_a_constant_or_repeated_predictor_has_no_finite_error_and_changes_no_label():
    table, district = houses(0)
    fit = AffinityClustering("regression", response="price").fit(
        table.assign(year=2030, feet=10.76 * table["size"])
    )
    infinite = {name for name, error in fit.clusters_[0].model.standard_errors.items() if error == np.inf}
    assert infinite == {"year", "feet", "size"} and f_measure(district, fit.labels_) > 0.96
    with pytest.raises(InputError, match="'cost'"):
        AffinityClustering("regression", response="cost").fit(table)


def test_the_weight_of_a_law_is_from_its_least_squares_residual():
    rows = np.random.default_rng(0).normal(size=(3, 2))
    line = stats.linregress(*rows.T)
    squared = np.mean((rows[:, 1] - line.intercept - line.slope * rows[:, 0]) ** 2)
    assert Objective("regression", rows, sigma=1).weights([[0, 1, 2]]) == pytest.approx(np.exp(-squared))


def test_five_predictors():
    scene = make_scene("regression", 3, 120, 120, dimension=6, seed=77)
    assert (
        f_measure(scene.labels, AffinityClustering("regression").fit_predict(scene.points))
        > scene.ceiling() - 0.04
    )


def test_the_command_line_takes_a_response(run_cli, tmp_path):
    houses(1)[0].to_csv(path := tmp_path / "a.csv", index=False)
    _, output, messages = run_cli(
        "cluster",
        path,
        "--affinity",
        "regression",
        "--response",
        "price",
        "--json",
        "--plot",
        tmp_path / "a.html",
    )
    slopes = sorted(cluster["model"]["coefficients"]["size"] for cluster in json.loads(output)["clusters"])
    assert slopes == pytest.approx([1800, 2700, 4050], rel=0.02) and "price = " in messages


def test_an_ellipse_and_a_cylinder_have_their_true_parameters():
    (true,), (found,) = (
        (scene := make_scene("ellipse", 1, 150, 50, 0.003)).models,
        AffinityClustering("ellipse").fit(scene.points).clusters_,
    )
    assert [*found.model.centre, *found.model.axes, found.model.angle] == pytest.approx(
        [*true.centre, *true.axes, true.angle], abs=0.01
    )
    (true,), (found,) = (
        (scene := make_scene("cylinder", 1, 400, 50, 0.003)).models,
        AffinityClustering("cylinder").fit(scene.points).clusters_,
    )
    assert (
        found.model.radius == pytest.approx(true.radius, abs=0.002)
        and abs(found.model.axis @ true.axis) > 0.9999
    )
    assert np.sort(found.model.ends, axis=0) == pytest.approx(np.sort(true.ends, axis=0), abs=0.04)


@pytest.mark.parametrize(
    ("scene", "seed"), [((3, 60, 60, 0.01), 5), ((3, 60, 60, 0.01), 33), ((4, 100, 300, 0.005), 27)]
)
def test_ellipses_neither_settle_on_arcs_nor_trade_them(scene, seed):
    scene = make_scene("ellipse", *scene, seed=seed)
    assert (
        f_measure(scene.labels, AffinityClustering("ellipse").fit_predict(scene.points))
        > scene.ceiling() - 0.05
    )


def test_a_coin_seen_aslant_is_one_ellipse():
    photo = np.zeros((300, 400))
    photo[ellipse(150, 200, 50, 120, rotation=-0.5)] = 1
    edges = edge_points(photo, "ellipse")
    (found,) = find_outlines(edges.points, edges.normals, "ellipse").table().itertuples()
    assert found[2:7] == pytest.approx((200, 150, 120, 50, np.degrees(0.5)), abs=1)


@pytest.mark.parametrize("seed", range(2))
def test_each_surface_of_a_room_gets_the_simplest_kind(seed):
    points, truth = room(8_000, seed)
    fit = AffinityClustering(SURFACES).fit(points)
    kinds = {
        np.bincount(truth[each.members] + 1).argmax() - 1: type(each.model).__name__ for each in fit.clusters_
    }
    assert [kinds[label] for label in range(9)] == [*["Plane"] * 7, "Cylinder", "Sphere"] and f_measure(
        truth, fit.labels_
    ) > 0.97


@pytest.mark.parametrize("kinds", [["line", "plane"], ["circle", "gaussian"], [], ["line", "spiral"]])
def test_only_curves_or_only_surfaces_compete(kinds):
    with pytest.raises(InputError):
        AffinityClustering(kinds).fit(np.eye(9, 2))


def test_tracks_may_have_gaps(run_cli, tmp_path):
    scene, rng = make_scene("motion", 3, 60, 10, 0.002, seed=5), np.random.default_rng(0)
    for track in scene.points[::2]:
        track[2 * (first := rng.integers(14)) : 2 * first + 12] = np.nan
    assert f_measure(scene.labels, labels := AffinityClustering("motion").fit_predict(scene.points)) > 0.95
    pd.DataFrame(scene.points, columns=[f"{axis}{frame}" for frame in range(1, 21) for axis in "xy"]).to_csv(
        path := tmp_path / "a.csv", index=False
    )
    assert (
        json.loads(run_cli("cluster", path, "--affinity", "motion", "--json")[1])["labels"] == labels.tolist()
    )


def test_real_videos(data_dir):
    found = errors(list(sequences(data_dir))[::5])
    assert np.median(found) < 1 and found.mean() < 8


@pytest.mark.parametrize(("n", "noise"), [(100, 2), (100, 3), (1_000, 3)])
def test_an_ordinary_noisy_law_is_one_law(n, noise):
    rng = np.random.default_rng(n + noise)
    x = rng.uniform(0, 10, n)
    (law,) = (
        AffinityClustering("regression").fit(np.column_stack([x, 2 * x + rng.normal(0, noise, n)])).clusters_
    )
    assert len(law.members) > 0.9 * n and law.model.coefficients["x1"] == pytest.approx(2, abs=0.3)


@pytest.mark.parametrize("seed", range(3))
def test_a_predictor_that_is_constant_within_a_law_gets_no_coefficient_from_outliers(seed):
    rng, group = np.random.default_rng(seed), np.repeat([1, 0, 0], [80, 80, 40])
    x = rng.uniform(0, 10, 200)
    y = np.append(
        (np.where(group, 2 * x + 1, 20 - x) + rng.normal(0, 0.1, 200))[:160], rng.uniform(0, 22, 40)
    )
    table = pd.DataFrame({"x": x, "group": group, "y": y})
    laws = [cluster.model for cluster in AffinityClustering("regression").fit(table).clusters_]
    assert sorted(law.intercept for law in laws) == pytest.approx([1, 20], abs=1)
    assert np.array_equal(
        laws[0].predict(table[["y", "group", "x"]]), laws[0].predict(table.to_numpy()[:, :2])
    )


def test_two_flat_things_that_slide_are_two_bodies():
    rng, steps = np.random.default_rng(0), np.arange(15)[:, None]
    parts = [rng.normal(at, 40, (60, 1, 2)) + steps * way for at, way in ((100, [4, 0]), (250, [0, 4]))]
    tracks = np.vstack(parts).reshape(120, 30) + rng.normal(0, 0.4, (120, 30))
    assert f_measure(np.repeat([0, 1], 60), AffinityClustering("motion").fit_predict(tracks)) == 1
    assert len(AffinityClustering("motion").fit(tracks[:60]).clusters_) == 1


def in_a_row(name, rng):
    """Many small things along one large plane or line."""
    along, across = rng.random((2, 10, 500))
    place, turn = np.arange(10)[:, None], np.pi * across
    if name == "steps":
        treads = np.stack([0.28 * (place + across), 1.2 * along, 0.17 * (place + 1) + 0 * along], axis=2)
        risers = np.stack([0.28 * place + 0 * along, 1.2 * along, 0.17 * (place + across)], axis=2)
        return "plane", np.vstack([treads, risers])
    if name == "pipes":
        pipes = np.stack([0.3 * place + 0.08 * np.cos(turn), 0.08 * np.sin(turn), 2 * along], axis=2)
        return ["plane", "cylinder", "sphere"], pipes[:4]
    rows = np.stack([6 * rng.random((60, 100)), 0.075 * np.arange(60)[:, None].repeat(100, axis=1)], axis=2)
    return "line", rows @ [[0.8, 0.6], [-0.6, 0.8]]


@pytest.mark.parametrize("name", ["steps", "pipes", "rows"])
def test_small_things_in_a_row_are_not_one_thick_structure(name):
    kind, parts = in_a_row(name, rng := np.random.default_rng(11))
    points, truth = np.vstack(parts), np.arange(len(parts)).repeat(parts.shape[1])
    labels = AffinityClustering(kind).fit_predict(points + rng.normal(0, 0.002, points.shape))
    assert f_measure(truth, labels) > 0.95


@pytest.mark.parametrize("kind", ["line", "plane", "regression"])
def test_a_structure_that_is_truly_thick_survives_a_closer_look(kind):
    scene = make_scene(kind, 1, 3_000, 300, 0.025, seed=2)
    model = AffinityClustering(kind).fit(scene.points)
    assert len(model.clusters_) == 1 and f_measure(scene.labels, model.labels_) > 0.97


@pytest.mark.parametrize("seed", [2, 7, 16, 20, 22])
def test_exact_laws_of_whole_numbers_come_once_each(seed):
    x, slopes = np.arange(100.0), 2 + np.random.default_rng(seed).integers(0, 2, 100)
    laws = AffinityClustering("regression").fit(np.column_stack([x, slopes * x + 10])).clusters_
    assert sorted(law.model.coefficients["x1"] for law in laws) == pytest.approx([2, 3])


@pytest.mark.parametrize("minor", [10, 4])
def test_a_thin_ellipse_is_one(minor):
    rng = np.random.default_rng(1)
    turn = rng.uniform(0, 2 * np.pi, 200)
    points = np.column_stack([100 * np.cos(turn), minor * np.sin(turn)]) @ [[0.8, 0.6], [-0.6, 0.8]]
    (found,) = AffinityClustering("ellipse").fit(points + rng.normal(0, 0.1, points.shape)).clusters_
    assert found.model.axes == pytest.approx([100, minor], rel=0.03)


def in_perspective(rng, sizes):
    """A wide background and small bodies before it, over 30 frames, with 0.4 pixels of noise."""
    bodies = []
    for place, size in enumerate(sizes):
        half, centre, pace = (
            ([5, 3, 2], [0, 0, 20], 1) if place == 0 else (0.8, [*rng.uniform(-4, 4, 2), 15], 3)
        )
        points, (spin, drift) = (
            rng.uniform(-1, 1, (size, 3)) * half,
            pace * rng.normal(0, [[0.1], [0.5]], (2, 3)),
        )
        seen = [
            Rotation.from_rotvec(t * spin).apply(points) + centre + t * drift for t in np.linspace(0, 1, 30)
        ]
        bodies.append(np.hstack([1000 * each[:, :2] / each[:, 2:] for each in seen]))
    return np.vstack(bodies) + rng.normal(0, 0.4, (sum(sizes), 60))


@pytest.mark.parametrize("sizes", [(200,), (150, 50, 50, 50, 50)])
def test_bodies_in_perspective_are_counted(sizes):
    fits = (
        AffinityClustering("motion").fit(in_perspective(np.random.default_rng(seed), sizes))
        for seed in range(6)
    )
    assert sum(len(model.clusters_) == len(sizes) for model in fits) >= 4
