"""The default affinity beside HDBSCAN: python -m benchmarks.blobs

With fast_hdbscan installed, it is also timed beside that on 100,000 points.
"""

import argparse
import time
from collections.abc import Callable
from importlib.util import find_spec

import numpy as np
from sklearn import datasets
from sklearn.cluster import HDBSCAN
from sklearn.preprocessing import scale

from benchmarks.report import heading, row
from hyperclust import AffinityClustering
from hyperclust.metrics import f_measure

Labelled = tuple[np.ndarray, np.ndarray]
CORNERS = np.array([(0, 0), (8, 2), (2, 9)])


def _stretched(seed: int) -> Labelled:
    points, truth = datasets.make_blobs(900, centers=CORNERS, random_state=seed)
    return points @ [[0.6, -0.6], [-0.4, 0.8]], truth


def with_outliers(points: np.ndarray, truth: np.ndarray, seed: int) -> Labelled:
    """A third as many uniform points, over the box and a tenth of it beyond."""
    margin, count = np.ptp(points, axis=0) / 10, len(points) // 3
    low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    outliers = np.random.default_rng(seed).uniform(low, high, (count, points.shape[1]))
    return np.vstack([points, outliers]), np.append(truth, [-1] * count)


FLAT: dict[str, Callable[[int], Labelled]] = {
    "Moons": lambda seed: datasets.make_moons(600, noise=0.05, random_state=seed),
    "Rings": lambda seed: datasets.make_circles(600, noise=0.04, factor=0.5, random_state=seed),
    "Stretched blobs": _stretched,
    "Unequal blobs": lambda seed: datasets.make_blobs(
        [600, 150, 50], centers=1.4 * CORNERS, cluster_std=[1.5, 0.8, 0.3], random_state=seed
    ),
}
SETS: dict[str, Callable[[int], Labelled]] = {
    **FLAT,
    **{
        f"{name}, outliers": lambda seed, make=make: with_outliers(*make(seed), seed)
        for name, make in FLAT.items()
    },
    "Blobs in 50 dimensions": lambda seed: datasets.make_blobs(500, 50, centers=5, random_state=seed),
    "Iris": lambda _: datasets.load_iris(return_X_y=True),
    "Wine, scaled": lambda _: (scale((wine := datasets.load_wine()).data), wine.target),
    "Digits": lambda _: datasets.load_digits(return_X_y=True),
}


def scores(seeds: range) -> dict[str, tuple[float, float]]:
    """For each set, our mean F and HDBSCAN's at its best single setting."""
    models = AffinityClustering(), HDBSCAN(min_cluster_size=15, copy=True)
    table = {}
    for name, make in SETS.items():
        drawn = [make(seed) for seed in (seeds[:1] if name in ("Iris", "Wine, scaled", "Digits") else seeds)]
        ours, theirs = (
            np.mean([f_measure(truth, model.fit_predict(points)) for points, truth in drawn])
            for model in models
        )
        table[name] = float(ours), float(theirs)
    return table


def race() -> None:
    import fast_hdbscan

    heading("100,000 points", "F", "fast_hdbscan's F", "ms", "fast_hdbscan's ms")
    for width in (2, 8):
        points, truth = with_outliers(
            *datasets.make_blobs(75_000, width, centers=10, cluster_std=0.3, random_state=5), 5
        )
        results = []
        for model in (AffinityClustering(), fast_hdbscan.HDBSCAN(min_samples=15, min_cluster_size=2_000)):
            model.fit(points[::20])
            began = time.perf_counter()
            results.append((f_measure(truth, model.fit_predict(points)), time.perf_counter() - began))
        row(
            f"{width} dimensions",
            *(f"{f:.3f}" for f, _ in results),
            *(f"{1000 * took:,.0f}" for _, took in results),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=7_000)
    first = parser.parse_args().seed
    heading("Set", "F", "HDBSCAN's F")
    table = scores(range(first, first + 10))
    for name, pair in (table | {"Mean": tuple(np.mean(list(table.values()), axis=0))}).items():
        row(name, *(f"{f:.3f}" for f in pair))
    if find_spec("fast_hdbscan"):
        race()


if __name__ == "__main__":
    main()
