import pickle

import numpy as np
import pytest

from benchmarks.faces import mean_f, yale_b
from hyperclust import AffinityClustering
from hyperclust.datasets.faces import make_faces
from hyperclust.metrics import f_measure


@pytest.mark.parametrize(("angle", "target"), [(26, 0.98), (52, 0.95)])
def test_yale_b_with_nothing_told(data_dir, angle, target):
    lit = yale_b(data_dir).within(angle)
    draws = [lit.draw(4 + seed % 2, 10, 10 * (seed // 2 % 2), seed=seed) for seed in range(20)]
    assert mean_f(AffinityClustering("subspace"), draws) >= target


@pytest.mark.parametrize(
    ("n_people", "n_outliers", "seed"), [(4, 10, 16), (5, 0, 16), (5, 0, 49), (5, 10, 46)]
)
def test_a_stray_image_does_not_bring_its_person_along(data_dir, n_people, n_outliers, seed):
    draw = yale_b(data_dir).within(52).draw(n_people, 10, n_outliers, seed=seed)
    assert mean_f(AffinityClustering("subspace"), [draw]) > 0.95


@pytest.mark.parametrize(
    "scene", [{}, {"shadows": False, "noise": 0}, {"noise": 0.05}, {"n_people": 0, "n_outliers": 40}]
)
def test_synthetic_people_are_found_and_strangers_are_not(scene):
    assert mean_f(AffinityClustering("subspace"), [make_faces(**scene)]) > 0.97


def test_unshadowed_faces_have_rank_three():
    values = np.linalg.svd(make_faces(1, 12, 0, noise=0, shadows=False, max_angle=80).rows, compute_uv=False)
    assert values[3] < 1e-5 * values[2]


def test_copies_and_a_black_image_change_nothing():
    faces = make_faces()
    rows = np.vstack([faces.rows, faces.rows, np.zeros_like(faces.rows[:1])])
    assert (
        f_measure([*faces.labels, *faces.labels, -1], AffinityClustering("subspace").fit_predict(rows)) == 1
    )


@pytest.mark.parametrize(("features", "dimension", "count"), [(3, 2, 3), (12, 3, 3), (300, 5, 2), (20, 3, 0)])
def test_subspaces_of_any_dimension_and_their_predictions(features, dimension, count):
    rng = np.random.default_rng(1)
    bases = [np.linalg.qr(rng.normal(size=(features, dimension)))[0].T for _ in range(count)]
    X = np.vstack(
        [*(rng.normal(size=(80, dimension)) @ basis for basis in bases), rng.normal(size=(60, features))]
    )
    X += 0.003 * rng.normal(size=X.shape)
    truth = np.append(np.repeat(np.arange(count), 80), np.full(60, -1))
    model = AffinityClustering("subspace", subspace_dimension=dimension).fit(X[::2])
    assert f_measure(truth[::2], model.labels_) > 0.93
    assert f_measure(truth[1::2], pickle.loads(pickle.dumps(model)).predict(X[1::2])) > 0.85


def test_given_parameters_hold_and_cores_are_maxima():
    faces = make_faces(3, 14, 8)
    model = AffinityClustering("subspace", sigma=0.01, epsilon=1 / 7, n_clusters=4, refine=False).fit(
        faces.rows
    )
    assert (model.sigma_, model.epsilon_, len(model.clusters_)) == (0.01, 1 / 7, 4)
    for cluster in model.clusters_[:3]:
        assert np.array_equal(cluster.members, cluster.core)
        assert cluster.weights.max() <= 1 / 7
        assert len(set(faces.labels[cluster.core])) == 1
