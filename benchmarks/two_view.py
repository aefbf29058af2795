"""Planes and moving objects in AdelaideRMF: `HYPERCLUST_DATA=... python -m benchmarks.two_view`.

The peer is scikit-image's RANSAC in a loop, told the count. The last table checks that the
constants are not fitted to these scenes: each scene is scored with the constants best for the others.
"""

from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd
from skimage.measure import ransac
from skimage.transform import FundamentalMatrixTransform, ProjectiveTransform

from benchmarks.report import data_folder, heading, row, timed
from hyperclust import AffinityClustering
from hyperclust.affinities.two_view import TwoViewAffinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.search import constants
from hyperclust.metrics import misclassification

SEEDS = range(5)
PEERS = {"homography": (ProjectiveTransform, 4, 4.0), "fundamental": (FundamentalMatrixTransform, 8, 2.0)}
# Student's tail, the density kept away from members, and the price of a second model side by side.
GRID = list(product((2.0, 3.0, 5.0), (1e-4, 1e-6), (0.3, 0.5, 0.7)))

Scenes = dict[str, tuple[Floats, Indices]]


def run(kind: str, matches: Floats, truth: Indices) -> Floats:
    """Percent misclassified and milliseconds, as means over the seeds."""
    fits = [timed(AffinityClustering(kind, random_state=seed).fit_predict, matches) for seed in SEEDS]
    return np.mean([(100 * misclassification(truth, labels), 1000 * time) for labels, time in fits], axis=0)


def told_ransac(kind: str, matches: Floats, count: int) -> Indices:
    model, size, threshold = PEERS[kind]
    labels = np.full(len(matches), -1)
    for number in range(count):
        rest = np.flatnonzero(labels < 0)
        views = matches[rest, :2], matches[rest, 2:]
        _, inliers = ransac(views, model, size, threshold, max_trials=5000, stop_probability=0.999, rng=0)
        labels[rest[inliers]] = number
    return labels


def compare(kind: str, scenes: Scenes) -> None:
    run(kind, *next(iter(scenes.values())))
    heading(kind, "Misclassified, %", "ms", "RANSAC's %", "RANSAC's ms")
    table = {}
    for name, (matches, truth) in scenes.items():
        labels, time = timed(told_ransac, kind, matches, truth.max() + 1)
        table[name] = [*run(kind, matches, truth), 100 * misclassification(truth, labels), 1000 * time]
    for name, cells in {**table, "mean": np.mean(list(table.values()), axis=0)}.items():
        row(name, *(f"{cell:.1f}" for cell in cells))


def leave_one_out(kind: str, scenes: Scenes) -> None:
    errors = np.empty((len(GRID), len(scenes)))
    for setting, (tail, faint, price) in enumerate(GRID):
        with (
            patch.multiple(TwoViewAffinity, tail=tail, faint=faint),
            patch.object(constants, "SIDE_BY_SIDE_PRICE", price),
        ):
            errors[setting] = [run(kind, *scene)[0] for scene in scenes.values()]
    chosen = (errors.sum(axis=1, keepdims=True) - errors).argmin(axis=0)
    means = errors.mean(axis=1)
    heading(kind, "Each scene left out", "Best setting", "Median setting", "Worst setting")
    held_out = errors[chosen, np.arange(len(scenes))].mean()
    row(
        "Misclassified, %",
        *(f"{value:.1f}" for value in (held_out, means.min(), np.median(means), means.max())),
    )


if __name__ == "__main__":
    folder = data_folder()
    if folder is None:
        raise SystemExit("Set HYPERCLUST_DATA to the folder of public data sets.")
    for affinity in PEERS:
        tables = {
            path.stem: pd.read_csv(path) for path in sorted((folder / "two_view" / affinity).glob("*.csv"))
        }
        labelled = {
            name: (table.iloc[:, :4].to_numpy(), table.label.to_numpy()) for name, table in tables.items()
        }
        compare(affinity, labelled)
        leave_one_out(affinity, labelled)
