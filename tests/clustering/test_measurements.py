"""Data as people have it. Each kind of input is drawn ten ways, and nine must come out right."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation
from sklearn import datasets
from sklearn.datasets import make_moons

from benchmarks.blobs import scores
from hyperclust import AffinityClustering, Hypergraph, InputError, sparse_cut_clustering
from hyperclust.datasets.faces import make_faces
from hyperclust.datasets.points import make_lines, make_planes
from hyperclust.errors import FewerClustersWarning
from hyperclust.metrics import f_measure

CASES, FIRST = {}, 2010


def case(function):
    CASES[function.__name__] = function


def fit(affinity, data, **settings):
    return AffinityClustering(affinity, **settings).fit(data)


def count(affinity, data):
    return len(fit(affinity, data).clusters_)


def score(affinity, data, truth):
    return f_measure(truth, fit(affinity, data).labels_)


def seed_of(rng):
    return int(rng.integers(10**6))


def houses(rng, n=360):
    """Sizes, and three districts' prices for a square metre."""
    district = np.arange(n) % 3
    return rng.uniform(40, 220, n), district, rng.uniform(1500, 3000) * rng.uniform(1.4, 1.7) ** district


@case
def price_against_size(rng):
    size, district, rate = houses(rng)
    return (
        score("line", np.c_[size, rate * size + rng.normal(0, rng.uniform(2e3, 7e3), len(size))], district)
        > 0.9
    )


@case
def log_price_against_whole_log_size(rng):
    size, _, rate = houses(rng)
    price = rate * size * np.exp(rng.normal(0, rng.uniform(0.02, 0.05), len(size)))
    return count("line", np.log(np.c_[size.round(), price])) == 3


@case
def prices_with_an_error_in_percent(rng):
    size, district, rate = houses(rng)
    return (
        score("line", np.c_[size, rate * size * rng.normal(1, rng.uniform(0.02, 0.05), len(size))], district)
        > 0.9
    )


@case
def a_whole_number_of_rooms(rng):
    size, district, rate = houses(rng, 450)
    rooms = rng.integers(1, rng.integers(5, 9), len(size))
    price = rate * size + rng.uniform(0, 1.5e4) * rooms + rng.normal(0, 4e3, len(size))
    return score("plane", np.c_[size, rooms, price], district) > 0.9


@case
def a_dated_series_with_spikes(rng):
    n = rng.integers(120, 400)
    level, spikes = (
        20 + rng.uniform(-0.08, 0.08) * np.arange(n) + rng.normal(0, 0.2, n),
        rng.choice(n, n // 10, False),
    )
    level[spikes] += rng.choice([-1, 1], len(spikes)) * rng.uniform(2, 8, len(spikes))
    labels = fit(
        "line", pd.DataFrame({"day": pd.date_range("2024-01-01", periods=n), "level": level})
    ).labels_
    return set(labels[spikes]) == {-1} and (labels == 0).mean() > 0.85


@case
def a_ramp_read_to_whole_degrees(rng):
    time = np.arange(n := rng.integers(100, 500))
    return (
        count(
            "line",
            np.c_[time, np.round(rng.uniform(6, 30) * time / n + rng.normal(0, rng.uniform(0.05, 0.4), n))],
        )
        == 1
    )


@case
def a_level_edge_in_whole_pixels(rng):
    edge = np.c_[
        rng.uniform(0, rng.uniform(200, 900), 300), rng.normal(rng.uniform(5, 50), rng.uniform(0.3, 1.2), 300)
    ]
    return count("line", edge.round()[:, rng.permutation(2)]) == 1


@case
def an_exactly_level_line_at_the_edge_of_other_data(rng):
    level = np.c_[rng.uniform(-1, 1, 16), [rng.uniform(-1.5, -1)] * 16]
    labels = fit("line", np.vstack([level, make_lines(seed=seed_of(rng)).points])).labels_
    return labels[0] >= 0 and np.count_nonzero(labels == labels[0]) == 16


@case
def replicates_at_a_few_settings(rng):
    x = np.repeat(np.sort(rng.choice(12, rng.integers(5, 9), replace=False)), rng.integers(15, 50))
    return score("line", np.c_[x, 2 * x + rng.normal(0, rng.uniform(0.02, 0.2), len(x))], 0 * x) > 0.95


@case
def a_code_for_missing_values(rng):
    scene = make_lines(2, 100, 100, seed=seed_of(rng))
    scene.points[np.flatnonzero(scene.labels < 0)[: rng.integers(4, 30)], 1] = -999
    labels = fit("line", scene.points).labels_
    return f_measure(*(each[scene.points[:, 1] > -999] for each in (scene.labels, labels))) > 0.88


@case
def a_few_far_points_make_no_blob_of_the_rest(rng):
    return not count(
        "gaussian", np.vstack([rng.random((800, 2)), rng.uniform(2, 20, (rng.integers(1, 6), 2))])
    )


@case
def strangers_beside_one_person(rng):
    return count("subspace", make_faces(1, int(rng.integers(40, 65)), 20, seed=seed_of(rng)).rows) == 1


@case
def a_plane_scanned_in_profiles(rng):
    across, along = np.meshgrid(np.arange(rng.integers(6, 20)) * rng.uniform(0.2, 0.6), np.arange(120) * 0.04)
    height = (
        rng.uniform(-0.3, 0.3) * across + rng.uniform(-0.1, 0.1) * along + rng.normal(0, 0.005, along.shape)
    )
    return count("plane", np.c_[across.ravel(), along.ravel(), height.ravel()]) == 1


@case
def profiles_in_any_direction(rng):
    across, along = np.meshgrid(np.arange(rng.integers(6, 14)) * 0.5, np.arange(120) * 0.04)
    flat = np.c_[across.ravel(), along.ravel(), rng.normal(0, 0.005, along.size)]
    return (
        count(
            "plane",
            Rotation.random(rng=rng).apply(flat + rng.choice([0, 0.002]) * rng.normal(size=flat.shape)),
        )
        == 1
    )


@case
def noise_that_grows(rng):
    x = rng.uniform(0, 100, n := rng.integers(150, 600))
    return (
        score("line", np.c_[x, rng.uniform(0.5, 50) * x * rng.normal(1, rng.uniform(0.02, 0.07), n)], [0] * n)
        > 0.95
    )


@case
def a_short_arc(rng):
    turn = rng.uniform(0, 7) + rng.uniform(0, np.radians(rng.uniform(22, 45)), 100)
    return (
        count(
            "circle", np.c_[np.cos(turn), np.sin(turn)] + rng.normal(0, rng.uniform(0.001, 0.003), (100, 2))
        )
        == 1
    )


@case
def clumps_make_no_ring(rng):
    centres = rng.random((rng.integers(5, 12), 2))
    return not count("circle", rng.choice(centres, 500) + rng.normal(0, rng.uniform(0.005, 0.025), (500, 2)))


@case
def a_wall_with_a_door_and_a_few_far_points(rng):
    door, step = rng.uniform(1, 3), rng.uniform(0.01, 0.04)
    along = np.concatenate([np.arange(0, door, step), np.arange(door + 0.9, 5, step), rng.uniform(8, 12, 3)])
    (wall,) = fit("line", np.c_[along, 0.5 * along] + rng.normal(0, 0.004, (len(along), 2))).clusters_
    runs = np.sort(wall.model.pieces[..., 0].ravel())
    return (
        runs.tolist() == pytest.approx([0, door, door + 0.9, 5], abs=0.07)
        and wall.model.ends[:, 0].max() < 5.1
    )


@case
def two_tables_in_one_plane(rng):
    tops = rng.uniform(0, [1.2, 0.8], (600, 2)) + np.outer(np.arange(600) % 2, [rng.uniform(2, 3), 0])
    points = np.vstack([np.c_[tops, rng.normal(0.75, 0.003, 600)], rng.uniform(0, [4, 2, 2], (150, 3))])
    return [len(cluster.model.pieces) for cluster in fit("plane", points).clusters_] == [2]


@case
def a_small_dense_line_in_large_data(rng):
    start, turn = rng.uniform(0.2, 0.8, 2), rng.uniform(0, 7)
    line = start + np.outer(rng.uniform(0, rng.uniform(0.03, 0.1), 80), [np.cos(turn), np.sin(turn)])
    points = np.vstack([line + rng.normal(0, 2e-4, line.shape), rng.random((40_000, 2))])
    return score("line", points, np.repeat([0, -1], [80, 40_000])) > 0.85


@case
def nothing_in_rounded_or_unequal_columns(rng):
    cloud = rng.choice([rng.uniform, rng.normal])(size=(rng.integers(150, 1500), 3)) * 10 ** rng.uniform(
        0.6, 3, 3
    )
    return not (
        count("line", cloud[:, :2].round())
        or count("line", cloud[:, 1:])
        or count("plane", cloud[:400].round())
    )


@case
def piles_of_equal_rows(rng):
    piles = rng.integers(2, 6)
    return (
        count(
            "gaussian", np.repeat(rng.normal(size=(piles, rng.integers(2, 5))), rng.integers(50, 600), axis=0)
        )
        == piles
    )


@case
def ratings_in_two_camps(rng):
    top, width = rng.choice([5, 7, 10]), rng.integers(2, 5)
    camps = np.repeat([0.3 * top, 0.9 * top], n := rng.integers(100, 600))[:, None]
    return count("gaussian", np.round(camps + rng.normal(0, top / 10, (2 * n, width))).clip(1, top)) == 2


@case
def stretched_blobs(rng):
    points, truth = datasets.make_blobs(
        rng.integers(300, 2000), centers=[(0, 0), (8, 2), (2, 9)], random_state=seed_of(rng)
    )
    return score("gaussian", points @ (np.eye(2) + rng.uniform(-0.6, -0.2) * np.eye(2)[::-1]), truth) > 0.95


@case
def moons(rng):
    return (
        score(
            "gaussian",
            *datasets.make_moons(
                rng.integers(300, 3000), noise=rng.uniform(0.03, 0.08), random_state=seed_of(rng)
            ),
        )
        > 0.97
    )


@case
def distances_given_as_weights(rng):
    points = rng.normal(size=(rng.integers(20, 200), rng.integers(2, 9))) + 4 * rng.integers(0, 2)
    distances = cdist(points, points, rng.choice(["euclidean", "sqeuclidean", "cityblock", "cosine"]))
    np.fill_diagonal(distances, 0)
    sparse_cut_clustering(np.exp(-distances / distances.mean()))
    with pytest.raises(InputError, match="look like distances"):
        fit("precomputed", distances)
    return True


@case
def a_random_graph_with_hubs(rng):
    degrees = [
        degree
        for _, degree in nx.barabasi_albert_graph(
            rng.integers(150, 500), int(rng.integers(2, 6)), seed_of(rng)
        ).degree
    ]
    return not count("precomputed", nx.expected_degree_graph(degrees, seed_of(rng), selfloops=False))


@case
def large_random_hyperedges(rng):
    smallest = rng.integers(2, 4)
    edges = [
        rng.choice(150, rng.integers(smallest, 13), replace=False).tolist()
        for _ in range(rng.integers(30, 120))
    ]
    return not count("precomputed", Hypergraph(edges))


@case
def a_loose_community_that_fills_most_of_a_graph(rng):
    sizes, inside = [int(rng.integers(40, 120)), int(rng.integers(15, 40))], rng.uniform(0.25, 0.5)
    graph = nx.stochastic_block_model(sizes, [[inside, 0.03], [0.03, 0.03]], seed=seed_of(rng))
    return score("precomputed", nx.Graph(graph), np.repeat([0, -1], sizes)) > 0.9


@case
def one_person(rng):
    return count("subspace", make_faces(1, int(rng.integers(8, 30)), 0, seed=seed_of(rng)).rows) == 1


@case
def strangers(rng):
    return not count("subspace", make_faces(0, 10, int(rng.integers(6, 25)), seed=seed_of(rng)).rows)


@pytest.mark.parametrize("name", CASES)
def test_nine_of_ten_come_out_right(name):
    failures = [seed for seed in range(10) if not CASES[name](np.random.default_rng([FIRST, seed]))]
    assert len(failures) <= 1, failures


@pytest.mark.parametrize(("kind", "make"), [("line", make_lines), ("plane", make_planes)])
@pytest.mark.parametrize("seed", range(4))
def test_units_origin_and_order_change_no_label_and_the_models_follow(kind, make, seed):
    rng, points = np.random.default_rng(seed), make(seed=seed).points.round(2 if seed % 2 else 12)
    units, order = 10 ** rng.uniform(-4, 4, points.shape[1]), rng.permutation(len(points))
    origin = units * rng.uniform(-100, 100, len(units))
    plain, changed = fit(kind, points), fit(kind, moved := (points * units + origin)[order])
    np.testing.assert_array_equal(changed.labels_, plain.labels_[order])
    for before, after in zip(plain.clusters_, changed.clusters_, strict=True):
        assert (after.model.point - origin) / units == pytest.approx(before.model.point, abs=1e-6)
        normal = after.model.normal if kind == "plane" else after.model.direction[::-1] * [-1, 1]
        assert after.noise == pytest.approx(
            ((moved[after.members] - after.model.point) @ normal).std(), rel=0.4
        )


def test_a_given_tolerance_is_in_the_users_units():
    points = make_lines(1, 200, 100, seed=1).points * [1000, 50]
    (cluster,) = fit("line", points, sigma=0.4).clusters_
    misses = abs((points[cluster.members] - cluster.model.point) @ (cluster.model.direction[::-1] * [-1, 1]))
    assert 0.35 < misses.max() <= 0.5


def test_dates_are_seconds_whatever_their_type():
    scene = make_lines(seed=3).points
    days = pd.Series(pd.Timestamp("2026-03-01") + pd.to_timedelta(np.round(1e6 * scene[:, 0]), "s"))
    seconds = fit("line", np.c_[(days - pd.Timestamp(0)).dt.total_seconds(), scene[:, 1]])
    for column in (
        days,
        days.astype("datetime64[s]"),
        days.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        days.astype(object),
    ):
        dated = fit("line", table := pd.DataFrame({"when": column, "y": scene[:, 1]}))
        assert dated.clusters_[0].model.point == pytest.approx(seconds.clusters_[0].model.point)
        np.testing.assert_array_equal(dated.predict(table), seconds.labels_)


@pytest.mark.parametrize("seed", range(5))
def test_isolated_nodes_and_other_components_change_nothing(seed):
    graph = nx.Graph(
        nx.planted_partition_graph(seed, 20, 0.5, 0.04, seed) if seed else nx.gnp_random_graph(100, 0.1, 0)
    )
    wider, n = nx.disjoint_union(graph, nx.empty_graph(150)), len(graph)
    assert fit("precomputed", wider).labels_.tolist() == [*fit("precomputed", graph).labels_, *[-1] * 150]
    wider.add_weighted_edges_from((n + a, n + b, 1e5) for a, b in nx.barbell_graph(4, 0).edges)
    assert f_measure(sparse_cut_clustering(graph).labels, sparse_cut_clustering(wider).labels[:n]) == 1


def test_a_count_is_met_or_the_reason_given():
    graph = nx.disjoint_union(nx.ring_of_cliques(6, 5), nx.complete_graph(5))
    for wanted in (2, 3, 7, 12):
        assert sparse_cut_clustering(graph, n_clusters=wanted).labels.max() + 1 == wanted
    assert f_measure(np.arange(35) // 5, sparse_cut_clustering(graph, n_clusters=7).labels) == 1
    with pytest.raises(InputError, match="2 unconnected pieces"):
        sparse_cut_clustering(graph, n_clusters=1)
    with pytest.warns(FewerClustersWarning, match="7 of the 9 .* the 0 left over"):
        assert "7 of the 9" in fit("precomputed", graph, n_clusters=9).notes_[-1]
    iris, species = datasets.load_iris(return_X_y=True)
    assert f_measure(species, fit("gaussian", iris, n_clusters=3).labels_) > 0.8


def test_the_default_affinity_is_ahead_of_hdbscan():
    ours, theirs = np.transpose(list(scores(range(3)).values()))
    assert ours.mean() > 0.9 and (ours > theirs - 0.05).all()


@pytest.mark.parametrize(("n", "noise"), [(200, 0.05), (400, 0.06)])
def test_small_moons_are_parted_by_their_narrow_gap(n, noise):
    drawn = [make_moons(n, noise=noise, random_state=seed) for seed in range(100, 110)]
    assert np.mean([f_measure(truth, AffinityClustering().fit_predict(X)) for X, truth in drawn]) > 0.9
