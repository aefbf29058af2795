"""Faces: the paper's table on Extended Yale B, and the time and F of whole sets.

`python -m benchmarks.faces [--draws 20] [--only refined|table|times]`. Without the data set in
HYPERCLUST_DATA, synthetic faces stand in.
"""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.report import data_folder, heading, row, seconds
from hyperclust import AffinityClustering, CliqueAveraging, ClusteringGame
from hyperclust.clustering.baselines.one_round import OneRound
from hyperclust.datasets.faces import make_faces
from hyperclust.datasets.image_set import ImageSet
from hyperclust.metrics import f_measure

SIGMAS = (0.02, 0.03, 0.045, 0.07, 0.1)


# As in the paper, these are told the count, and ours also the size.
TOLD: dict[str, Callable[..., Any]] = {
    "One round": partial(OneRound, "subspace", epsilon=1 / 10, refine=False),
    "The paper's method": partial(AffinityClustering, "subspace", epsilon=1 / 10, refine=False),
    "Clustering game": partial(ClusteringGame, "subspace"),
    "Clique averaging": partial(CliqueAveraging, "subspace"),
}


def yale_b(folder: Path) -> ImageSet:
    with np.load(folder / "faces" / "yaleb_48x42.npz") as data:
        return ImageSet(data["images"] / 255, data["name"].tolist(), data["subject"], data["angle"])


def mean_f(estimator: Any, draws: list[ImageSet]) -> float:
    return float(np.mean([f_measure(np.asarray(d.labels), estimator.fit_predict(d.rows)) for d in draws]))


def table(faces: ImageSet, n_draws: int, methods: dict[str, Callable[..., Any]]) -> None:
    heading("Lights", "People", "Outliers", "Refined, told nothing", *(f"{name} (σ_d)" for name in methods))
    for angle, people, outliers in product((26, 52), (4, 5), (0, 10)):
        lit = faces.within(angle)
        draws = [lit.draw(people, 10, outliers, seed=seed) for seed in range(n_draws)]
        best = [
            max((mean_f(method(sigma=sigma, n_clusters=people), draws), sigma) for sigma in SIGMAS)
            for method in methods.values()
        ]
        refined = mean_f(AffinityClustering("subspace"), draws)
        row(f"{angle}°", people, outliers, f"{refined:.3f}", *(f"{f:.3f} ({sigma})" for f, sigma in best))


def other_groups(faces: ImageSet, n_draws: int) -> None:
    heading("Within 52°", "F")
    lit, model = faces.within(52), AffinityClustering("subspace")
    people = np.flatnonzero(np.bincount(lit.labels) >= 28)
    for sizes in ((6, 12, 28), (10,)):
        draws = []
        for rng in map(np.random.default_rng, range(7_000, 7_000 + 5 * n_draws)):
            chosen = zip(rng.permutation(people), sizes, strict=False)
            rows = [rng.choice(np.flatnonzero(lit.labels == each), size, False) for each, size in chosen]
            draws.append(lit.take(np.concatenate(rows)))
        row(f"Groups of {sizes}", f"{mean_f(model, draws):.3f}")


def times(faces: ImageSet) -> None:
    heading("Images", "F", "Seconds")
    lit, model = faces.within(52), AffinityClustering("subspace")
    for chosen, repeats in ((lit.draw(5, 10, 10), 15), (lit, 3)):
        f = mean_f(model, [chosen])
        row(len(chosen.names), f"{f:.3f}", f"{seconds(partial(model.fit, chosen.rows), repeats):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--only", choices=["refined", "table", "times"])
    options = parser.parse_args()
    folder = data_folder()
    print("Extended Yale B" if folder else "Synthetic faces: HYPERCLUST_DATA is not set")
    faces = yale_b(folder) if folder else make_faces(20, 60, 0, max_angle=40)
    if options.only != "times":
        table(faces, options.draws, {} if options.only == "refined" else TOLD)
        other_groups(faces, options.draws)
    if options.only in (None, "times"):
        times(faces)


if __name__ == "__main__":
    main()
