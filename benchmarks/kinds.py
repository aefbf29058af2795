"""Regression, ellipses and mixed scans, beside peers that are told the threshold and the count.

python -m benchmarks.kinds. pyransac3d and open3d are used if they are installed.
"""

import argparse
import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import numpy as np
from skimage.measure import EllipseModel, ransac
from sklearn.linear_model import RANSACRegressor

from benchmarks.report import heading, row, seconds, timed
from hyperclust import AffinityClustering
from hyperclust.datasets.points import make_scene
from hyperclust.metrics import f_measure

SURFACES = ["plane", "cylinder", "sphere"]
Finder = Callable[[np.ndarray, float, int], np.ndarray]


def law(points: np.ndarray, threshold: float, turn: int) -> np.ndarray:
    peer = RANSACRegressor(
        residual_threshold=threshold, max_trials=5_000, stop_probability=0.999, random_state=turn
    )
    peer.fit(points[:, :-1], points[:, -1])
    return abs(peer.predict(points[:, :-1]) - points[:, -1]) < threshold


def ellipse(points: np.ndarray, threshold: float, turn: int) -> np.ndarray:
    """scikit-image fits. Its own residuals take a second for each thousand points, so Sampson's stand in."""

    class Quick(EllipseModel):
        def residuals(self, data: np.ndarray) -> np.ndarray:
            spokes = ((data - self.center) @ [1, 1j]) * np.exp(-1j * self.theta)
            u, v = spokes.real / self.axis_lengths[0], spokes.imag / self.axis_lengths[1]
            return abs(u * u + v * v - 1) / (2 * np.hypot(u / self.axis_lengths[0], v / self.axis_lengths[1]))

    return ransac(points, Quick, 5, threshold, max_trials=5_000, stop_probability=0.999, rng=turn)[1]


def surface(points: np.ndarray, threshold: float, turn: int) -> np.ndarray:
    """pyRANSAC-3D, told each surface's kind as well."""
    import pyransac3d

    kind = (pyransac3d.Plane, pyransac3d.Sphere, pyransac3d.Cylinder)[turn % 3]
    return np.isin(np.arange(len(points)), kind().fit(points, thresh=threshold, maxIteration=3_000)[-1])


def in_a_loop(find: Finder, points: np.ndarray, threshold: float, count: int) -> np.ndarray:
    labels = np.full(len(points), -1)
    for turn in range(count):
        free = np.flatnonzero(labels < 0)
        labels[free[find(points[free], threshold, turn)]] = turn
    return labels


SCENES = {
    "3 laws of 1 predictor: 3 × 50 rows, 60 outliers": ("regression", 3, 50, 60, 0.01, 2, law),
    "3 predictors: 3 × 100, 100 outliers": ("regression", 3, 100, 100, 0.01, 4, law),
    "5 predictors: 3 × 120, 120 outliers": ("regression", 3, 120, 120, 0.01, 6, law),
    "3 ellipses × 60 points, 60 outliers": ("ellipse", 3, 60, 60, 0.01, 2, ellipse),
    "4 ellipses × 100, 300 outliers, noise 0.005": ("ellipse", 4, 100, 300, 0.005, 2, ellipse),
    "A plane, a cylinder and a sphere × 200, 100 outliers, noise 0.005": (
        SURFACES,
        3,
        200,
        100,
        0.005,
        3,
        surface,
    ),
}


def room(n: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Six sides of a room, a table, a pillar and a ball, with 5 mm of noise and 2% of stray points."""
    rng, size = np.random.default_rng(seed), np.array([6, 4, 2.6])
    labels = rng.choice(10, n, p=[0.09, 0.09, 0.12, 0.12, 0.22, 0.2, 0.05, 0.06, 0.03, 0.02])
    points, directions = rng.random((n, 3)) * size, rng.normal(size=(n, 3))
    for side in range(6):
        points[labels == side, side // 2] = side % 2 * size[side // 2]
    points[labels == 6] = points[labels == 6] / size * [1.6, 0.9, 0] + [3.5, 0.6, 0.75]
    rim = directions[labels == 7, :2]
    points[labels == 7, :2] = [2, 2] + 0.22 * rim / np.linalg.norm(rim, axis=1, keepdims=True)
    ball = directions[labels == 8]
    points[labels == 8] = [4.5, 3, 0.35] + 0.35 * ball / np.linalg.norm(ball, axis=1, keepdims=True)
    return points + rng.normal(0, 0.005, points.shape), np.where(labels == 9, -1, labels)


def open3d_planes(points: np.ndarray, threshold: float, turn: int) -> np.ndarray:
    import open3d

    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    return np.array(cloud.segment_plane(threshold, 3, 1_000)[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=81_000)
    parser.add_argument("--trials", type=int, default=150)
    parser.add_argument("--peer-trials", type=int, default=5)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    heading("Scene", "Ceiling", "F", "ms", "On the peer's scenes: F", "Peer's F", "Peer's ms")
    for title, (kind, count, size, outliers, noise, dimension, peer) in SCENES.items():
        scenes = [
            make_scene(kind, count, size, outliers, noise, dimension=dimension, seed=given.seed + trial)
            for trial in range(given.trials)
        ]

        def scores(
            method: Callable[[np.ndarray], np.ndarray], scenes: list = scenes
        ) -> tuple[np.ndarray, float]:
            results = [timed(method, scene.points) for scene in scenes]
            found = [
                f_measure(scene.labels, labels) for scene, (labels, _) in zip(scenes, results, strict=True)
            ]
            return np.array(found), 1000 * np.median([took for _, took in results])

        ours, took = scores(AffinityClustering(kind).fit_predict)
        cells = [f"{np.mean([scene.ceiling() for scene in scenes]):.3f}", f"{ours.mean():.3f}", f"{took:.0f}"]
        if peer is not surface or find_spec("pyransac3d"):
            theirs, took = scores(
                partial(in_a_loop, peer, threshold=2.5 * noise, count=count), scenes[: given.peer_trials]
            )
            cells += [f"{ours[: len(theirs)].mean():.3f}", f"{theirs.mean():.3f}", f"{took:,.0f}"]
        row(title, *cells)

    heading("A room", "Method", "F", "Seconds")
    methods = {
        "planes, cylinders and spheres": AffinityClustering(SURFACES, n_jobs=-1).fit_predict,
        "planes alone": AffinityClustering("plane", n_jobs=-1).fit_predict,
    }
    if find_spec("open3d"):
        methods["Open3D's planes, told the threshold and count"] = partial(
            in_a_loop, open3d_planes, threshold=0.0125, count=7
        )
    for n in (50_000, 1_000_000):
        points, truth = room(n, given.seed)
        for title, method in methods.items():
            row(
                f"{n:,} points",
                title,
                f"{f_measure(truth, method(points)):.3f}",
                f"{seconds(partial(method, points), 3 if n < 10**6 else 1):.2f}",
            )


if __name__ == "__main__":
    main()
