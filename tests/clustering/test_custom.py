from types import SimpleNamespace

import numpy as np
import pytest

from hyperclust import AffinityClustering, Dissimilarity
from hyperclust.datasets.points import make_lines
from hyperclust.errors import InputError
from hyperclust.metrics import f_measure


class Collinear:
    order = 3

    def __init__(self, points):
        self.points = points @ [1, 1j]

    def weights(self, tuples):
        a, b, c = self.points[tuples.T]
        height = ((b - a) * (c - a).conj()).imag / np.abs([a - b, b - c, c - a]).max(axis=0)
        return np.exp(-((height / 0.045) ** 2))


class ModelledLine(Collinear):
    def fit(self, members):
        centre = self.points[members].mean()
        return centre, np.exp(0.5j * np.angle(((self.points[members] - centre) ** 2).sum()))

    def residuals(self, model):
        return ((self.points - model[0]) / model[1]).imag


@pytest.mark.parametrize("kind", [Collinear, ModelledLine])
@pytest.mark.parametrize("count", [0, 2])
def test_lines_from_a_users_weights_and_none_from_noise(kind, count):
    scene = make_lines(count, 30, 50)
    model = AffinityClustering(kind(scene.points)).fit(scene.points)
    assert f_measure(scene.labels, model.labels_) > 0.88
    assert all((cluster.model is None) == (kind is Collinear) for cluster in model.clusters_)


@pytest.mark.parametrize("order", [2, 5, 8])
def test_any_order(order):
    values = np.append(np.repeat([2.0, 6.0], 12) + np.random.default_rng(0).normal(0, 0.01, 24), [0, 4, 8, 9])
    affinity = SimpleNamespace(
        order=order, weights=lambda tuples: np.exp(-values[tuples].var(axis=1) / 0.003)
    )
    assert f_measure([0] * 12 + [1] * 12 + [-1] * 4, AffinityClustering(affinity).fit_predict(values)) == 1


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"order": 1}, "order must be"),
        ({"weights": None}, "needs `order` and `weights"),
        ({"weights": lambda tuples: np.ones((len(tuples), 1))}, "must return shape"),
        ({"weights": lambda tuples: -np.ones(len(tuples))}, "≥ 0, got -1"),
        ({"weights": lambda tuples: np.full(len(tuples), np.nan)}, "got nan"),
        ({"weights": lambda tuples: tuples[:, 0]}, "must not depend on the order"),
        ({"rewards": lambda support, x, vertices: []}, "rewards must return shape"),
        ({"fit": len}, "both `fit` and `residuals`"),
    ],
)
def test_a_faulty_object_is_told_what_is_wrong(parts, cause):
    affinity = SimpleNamespace(**{"order": 2, "weights": lambda tuples: np.ones(len(tuples))} | parts)
    with pytest.raises(InputError, match=cause):
        AffinityClustering(affinity).fit(np.zeros((10, 1)))


@pytest.mark.parametrize("sigma", ["auto", 0.02])
@pytest.mark.parametrize(("cut", "far"), [(0.3, np.inf), (0.3, np.nan), (0.3, 10), (0.04, np.inf)])
@pytest.mark.parametrize("seed", range(3))
def test_a_cut_off_where_weights_are_nothing_anyway_changes_no_cluster(seed, cut, far, sigma):
    rng = np.random.default_rng(seed)
    rows = np.append(rng.normal(np.repeat([1, 2], 20), 0.005), rng.uniform(0, 3, 20))[:, None]

    def labels(function):
        return AffinityClustering(Dissimilarity(function, 3), sigma=sigma).fit_predict(rows)

    def spread(tuples):
        return tuples[:, :, 0].std(axis=1)

    whole = labels(spread)
    assert whole.max() == 1
    assert f_measure(whole, labels(lambda tuples: np.where(spread(tuples) > cut, far, spread(tuples)))) > 0.95


def test_a_dissimilarity_of_zero_or_infinity_gives_its_classes():
    rows = np.append(np.repeat([0, 1], 15), np.arange(2, 22))[:, None]
    same = Dissimilarity(lambda tuples: np.where(np.ptp(tuples[:, :, 0], axis=1), np.inf, 0), 3)
    assert f_measure(np.repeat([0, 1, -1], [15, 15, 20]), AffinityClustering(same).fit_predict(rows)) == 1
