"""Lines with nothing told, beside RANSAC told everything: `python -m benchmarks.lines [--trials N]`.

The labelled point sets are read from the folder that HYPERCLUST_DATA names, and left out without it.
"""

import argparse
import tracemalloc
from unittest.mock import patch

import numpy as np
import pandas as pd
from skimage.measure import LineModelND, ransac

from benchmarks.report import data_folder, heading, row, seconds, timed
from hyperclust import AffinityClustering
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.base import AffinityEstimator
from hyperclust.datasets.points import Scene, labelled_scene, make_lines
from hyperclust.methods import METHODS
from hyperclust.metrics import f_measure
from hyperclust.solver.exchange import WorkingSet

# Lines, points on each, outliers, noise; and the share of the trials that the scene gets.
RECIPES = {
    "3 × 30 points, 60 outliers, noise 0.01 (the paper's)": ((3, 30, 60, 0.01), 1),
    "the same, noise 0.03": ((3, 30, 60, 0.03), 1),
    "the same, 300 outliers": ((3, 30, 300, 0.01), 1),
    "the same, no outliers": ((3, 30, 0, 0.01), 1),
    "20, 40 and 120 points, 120 outliers": ((3, [20, 40, 120], 120, 0.01), 1),
    "8 × 60 points, 500 outliers, noise 0.005": ((8, 60, 500, 0.005), 0.2),
    "10,000 points: 5 lines, 80% outliers": ((5, 400, 8_000, 0.005), 0.04),
    "100,000 points, likewise": ((5, 4_000, 80_000, 0.005), 0.01),
}
# Apart from the seeds that the constants were chosen on.
FIRST_SEED = 50_000


def told_ransac(scene: Scene, noise: float) -> Indices:
    """scikit-image's RANSAC in a loop, told the count and a threshold of 2.5 times the noise."""
    labels = np.full(len(scene.points), -1)
    for number in range(len(scene.models)):
        rest = np.flatnonzero(labels < 0)
        if len(rest) > 2:
            _, inliers = ransac(
                scene.points[rest],
                LineModelND,
                2,
                2.5 * noise,
                max_trials=5000,
                stop_probability=0.999,
                rng=0,
            )
            labels[rest[inliers]] = number
    return labels


def untold(scene: Scene, seed: int = 0) -> Indices:
    return AffinityClustering("line", random_state=seed).fit_predict(scene.points)


def compare(name: str, scenes: list[Scene], noise: float) -> None:
    results = []
    for seed, scene in enumerate(scenes):
        (ours, our_time), (theirs, their_time) = timed(untold, scene, seed), timed(told_ransac, scene, noise)
        scores = scene.ceiling(), f_measure(scene.labels, ours), f_measure(scene.labels, theirs)
        results.append([*scores, 1000 * our_time, 1000 * their_time])
    ceiling, ours, theirs, our_time, their_time = np.mean(results, axis=0)
    scores = (f"{score:.3f}" for score in (ceiling, ours, theirs))
    row(name, len(scenes), *scores, f"{our_time:.1f}", f"{their_time:,.1f}", f"{their_time / our_time:.1f}×")


def against_ransac(trials: int) -> None:
    heading("Scene", "Trials", "Ceiling", "F", "RANSAC's F", "ms", "RANSAC's ms", "Speed-up")
    for name, (recipe, share) in RECIPES.items():
        seeds = range(FIRST_SEED, FIRST_SEED + max(1, round(share * trials)))
        compare(name, [make_lines(*recipe, seed=seed) for seed in seeds], recipe[-1])
    folder = data_folder()
    for path in sorted((folder / "points").glob("sta*.csv")) if folder else []:
        table = pd.read_csv(path)
        compare(path.stem, [labelled_scene(table[["x", "y"]], table.label)] * 5, 0.0075)


def scaling() -> None:
    heading("Points", "F", "ms", "Peak MB besides the data")
    for size in (10_000, 100_000, 1_000_000):
        scene = make_lines(5, size // 25, size * 4 // 5, 0.005, seed=FIRST_SEED)
        duration = seconds(lambda scene=scene: untold(scene), 5)
        tracemalloc.start()
        labels = untold(scene)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        row(
            f"{size:,}",
            f"{f_measure(scene.labels, labels):.3f}",
            f"{1000 * duration:.0f}",
            f"{peak / 1e6:.0f}",
        )


def false_alarms(trials: int) -> None:
    heading("Points", "Scenes", "Uniform: scenes with a line", "Gaussian blob: scenes with a line")
    rng = np.random.default_rng(FIRST_SEED)
    for size, count in ((30, 2 * trials), (150, 2 * trials), (1_000, trials), (10_000, trials // 4)):
        found = [
            sum(AffinityClustering("line").fit_predict(law(size=(size, 2))).max() >= 0 for _ in range(count))
            for law in (rng.uniform, rng.normal)
        ]
        row(f"{size:,}", count, *found)


def triplet_array(points: Floats, sigma: float) -> Floats:
    """The n³ array of line weights in plain NumPy, with the best line in closed form."""
    z = points[:, 0] + 1j * points[:, 1]
    corners = np.array(np.broadcast_arrays(z[:, None, None], z[:, None], z))
    corners -= corners.mean(axis=0)
    direction = np.exp(-0.5j * np.angle((corners**2).sum(axis=0)))
    return np.exp(-((abs((corners * direction).imag).mean(axis=0) / sigma) ** 2))


def the_papers_method(trials: int) -> None:
    scenes = [make_lines(seed=FIRST_SEED + seed) for seed in range(min(trials, 60))]

    def mean_f(estimator: AffinityEstimator) -> str:
        scores = [f_measure(scene.labels, estimator.fit_predict(scene.points)) for scene in scenes]
        return f"{np.mean(scores):.3f}"

    heading("σ_d", "Paper's method", "Its priors alone", "One round", "Game", "Clique averaging", "Refined")
    for sigma in (0.00001, 0.005, 0.01, 0.02, 0.04, 0.08, 0.14, 0.3):
        told = {key: method.make("line", sigma, 1 / 30, 3, True) for key, method in METHODS.items()}
        with patch.object(WorkingSet, "exchange", return_value=(0, -1, -1, 0.0)):
            priors_alone = mean_f(told["affinity"])
        rivals = (mean_f(told[key]) for key in ("one_round", "game", "averaging"))
        row(
            sigma,
            mean_f(told["affinity"]),
            priors_alone,
            *rivals,
            mean_f(AffinityClustering("line", sigma=sigma)),
        )

    plain = AffinityClustering("line", sigma=0.02, epsilon=1 / 30, n_clusters=3, refine=False)
    fit = np.mean([timed(plain.fit, scene.points)[1] for scene in scenes])
    array = seconds(lambda: triplet_array(scenes[0].points, 0.02), 5)
    heading("The paper's method, whole fit", "NumPy, the triplet array alone", "Ratio")
    row(f"{1000 * fit:.1f} ms", f"{1000 * array:.0f} ms", f"{array / fit:.0f}×")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    n_trials = parser.parse_args().trials
    untold(make_lines(5, 400, 3000))
    against_ransac(n_trials)
    scaling()
    false_alarms(n_trials)
    the_papers_method(n_trials)
