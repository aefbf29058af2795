"""Each geometric affinity against a slow, direct computation."""

from itertools import combinations, permutations

import numpy as np
import pytest
from scipy.optimize import least_squares

from hyperclust.affinities.cylinder import Cylinder
from hyperclust.affinities.geometric import HeldOutAffinity
from hyperclust.affinities.registry import kind_of, kinds
from hyperclust.datasets.views import make_motions, make_walls

GEOMETRIC = {name: kind for name, kind in kinds().items() if hasattr(kind.make, "through")}
AFFINITIES = {name: kind.make for name, kind in GEOMETRIC.items()}
WIDTHS = {name: kind.columns or (8 if kind.data == "tracks" else 3) for name, kind in GEOMETRIC.items()}


def distances_to_flat(points, dimension):
    centred = points - points.mean(axis=0)
    basis = np.linalg.svd(centred)[2][:dimension]
    return np.linalg.norm(centred - centred @ basis.T @ basis, axis=1)


@pytest.mark.parametrize("width", [2, 3, 6])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-6, 0), (1, 5e6)])
def test_line_is_the_mean_distance_to_the_best_line(width, scale, shift):
    points = np.random.default_rng(width).normal(size=(8, width))
    points[1] = points[0]
    triplets = np.array(list(permutations(range(8), 3)))
    expected = np.array([distances_to_flat(points[triplet], 1).mean() for triplet in triplets])
    affinity = AFFINITIES["line"](points * scale + shift).with_sigma(0.3 * scale)
    np.testing.assert_allclose(affinity.weights(triplets), np.exp(-((expected / 0.3) ** 2)), atol=1e-7)


def test_an_equilateral_triangle_is_not_a_line():
    assert AFFINITIES["line"](np.eye(3)).squared_dissimilarities(np.array([[0, 1, 2]])) > 0.1


def test_gaussian_is_the_distance():
    affinity = AFFINITIES["gaussian"](np.array([[0.0, 0], [3, 4]])).with_sigma(5)
    assert affinity.weights(np.array([[0, 1]])) == pytest.approx(np.exp(-1))


@pytest.mark.parametrize("seed", range(5))
def test_plane_and_circle_are_the_rms_distance_to_the_best_fit(seed):
    rng, quadruple = np.random.default_rng(seed), np.array([[0, 1, 2, 3]])
    flat = rng.normal(size=(4, 3)) * [1, 1, 1e-3] @ np.linalg.qr(rng.normal(size=(3, 3)))[0]
    expected = np.mean(distances_to_flat(flat, 2) ** 2)
    assert AFFINITIES["plane"](flat).squared_dissimilarities(quadruple) == pytest.approx(expected, rel=0.02)

    angles = np.arange(4) * 1.2 + rng.random(4)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) + 1e-3 * rng.normal(size=(4, 2))
    best = least_squares(lambda circle: np.linalg.norm(ring - circle[:2], axis=1) - circle[2], [0, 0, 1])
    assert AFFINITIES["circle"](ring).squared_dissimilarities(quadruple) == pytest.approx(
        best.cost / 2, rel=0.02
    )


@pytest.mark.parametrize("name", WIDTHS)
def test_weights_are_symmetric_and_a_model_passes_through_its_tuple(name):
    rng = np.random.default_rng(0)
    affinity = AFFINITIES[name](rng.normal(size=(12, WIDTHS[name]))).with_sigma(0.5)
    tuples = np.array([rng.permutation(12)[: affinity.order] for _ in range(20)])
    np.testing.assert_allclose(
        affinity.weights(tuples), affinity.weights(rng.permuted(tuples, axis=1)), atol=1e-7
    )
    squared = affinity.squared_residuals(affinity.through(tuples[:, :-1]), affinity.columns)
    misses = np.take_along_axis(squared, tuples[:, :-1], axis=1).max(axis=1)
    # Five points need not lie on any ellipse or cylinder.
    assert (misses < 1e-12).mean() >= (0.1 if name in ("ellipse", "cylinder") else 1)


@pytest.mark.parametrize(
    "name", [name for name, kind in GEOMETRIC.items() if not issubclass(kind.make, HeldOutAffinity)]
)
def test_the_fast_tables_equal_the_weights(name):
    affinity = AFFINITIES[name](np.random.default_rng(1).normal(size=(9, WIDTHS[name]))).with_sigma(0.5)
    vertices = np.array([7, 0, 3, 8, 2, 5])
    edges, weights = affinity.hyperedges(vertices)
    assert edges.tolist() == [list(edge) for edge in combinations(range(6), affinity.order)]
    np.testing.assert_allclose(weights, affinity.weights(vertices[edges]), atol=1e-12)
    head = vertices[: affinity.order - 1]
    expected = [
        0 if vertex in head else affinity.weights(np.array([[*head, vertex]]))[0] for vertex in range(9)
    ]
    np.testing.assert_allclose(affinity.extensions(head[None], np.arange(9))[0], expected, atol=1e-12)


@pytest.mark.parametrize(("name", "make"), [("homography", make_walls), ("fundamental", make_motions)])
def test_two_views_recover_the_matrix_and_the_noise(name, make):
    exact = make(1, 40, 0, 0.0, seed=1)
    found = AFFINITIES[name](exact.points).model_of(np.arange(40)).matrix
    truth = exact.models[0].matrix / np.linalg.norm(exact.models[0].matrix)
    assert abs((found * truth).sum()) == pytest.approx(1, abs=1e-8)

    noisy = AFFINITIES[name](make(1, 1000, 0, 0.5, seed=1).points)
    squared = noisy.squared_residuals(noisy.fit(noisy.columns, np.ones(1000))[None], noisy.columns)
    assert np.sqrt(squared.mean() / noisy.codimension) == pytest.approx(0.5, rel=0.1)


@pytest.mark.parametrize(("name", "n_coordinates"), [("line", 2), ("line", 3), ("plane", 3)])
def test_a_flats_residuals_are_those_of_least_squares(name, n_coordinates):
    points = np.random.default_rng(3).normal(size=(20, n_coordinates))
    affinity = kind_of(name).build(points)
    head = np.arange(affinity.order - 1)
    spans, offsets = (points[head[1:]] - points[0]).T, (points - points[0]).T
    expected = np.square(offsets - spans @ np.linalg.lstsq(spans, offsets)[0]).sum(axis=0)
    found = affinity.squared_residuals(affinity.through(head[None]), affinity.columns)[0]
    assert found == pytest.approx(expected, abs=1e-12)


def test_a_cylinders_steps_reach_the_weighted_least_squares_fit():
    rng = np.random.default_rng(4)
    points = Cylinder.random(rng, 3).draw(80, rng) + rng.normal(0, 0.01, (80, 3))
    affinity, weights = kind_of("cylinder").build(points), rng.random(80)

    def misses(model):
        across = np.cross(affinity.columns.T - model[:3], model[3:6]) / np.linalg.norm(model[3:6])
        return weights**0.5 * (np.linalg.norm(across, axis=1) - model[6])

    model = affinity.fit(affinity.columns, weights)
    for _ in range(5):
        model = affinity.refit(model, affinity.columns, weights)
    assert np.square(misses(model)).sum() == pytest.approx(2 * least_squares(misses, model).cost, rel=1e-6)
