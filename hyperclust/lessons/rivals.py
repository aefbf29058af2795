"""Other ideas of a cluster, and the scenes that defeat this one."""

import numpy as np
from sklearn.cluster import KMeans

from hyperclust.clustering.baselines.averaging import CliqueAveraging
from hyperclust.clustering.estimator import AffinityClustering
from hyperclust.datasets.strokes import MAX_CORNERS, add_stroke
from hyperclust.lessons.exhibit import LEFT, RIGHT, WHOLE, Exhibit, Stage, counted, marks
from hyperclust.metrics import aligned_labels, f_measure
from hyperclust.plots.mosaic import Panel
from hyperclust.plots.theme import INK

# Clique averaging's best σ_d on such scenes. Both methods get it.
PARTITION_SIGMA = 0.005
_ALONG = np.linspace(-0.9, 0.9, MAX_CORNERS)
FAILURES = {
    "Faint": Stage.of_lines(3, 12, 300, 0.04, seed=247),
    "Crowded": Stage.of_strokes("L-900_-418_900_382 L-900_-382_900_418", 40, 40, 0.02, seed=0),
    "Bent": Stage.of_strokes(
        add_stroke("", _ALONG.tolist(), (0.7 * np.sin(4 * _ALONG)).tolist()), 120, 40, 0.01, 0
    ),
}


def partition(outliers: int) -> Exhibit:
    """Three lines among outliers, partitioned by clique averaging and picked out by the affinity method."""
    stage = Stage.of_lines(3, 30, outliers, 0.01, seed=247)
    parts = CliqueAveraging("line", sigma=PARTITION_SIGMA, n_clusters=3).fit(stage.points)
    fit = AffinityClustering("line", sigma=PARTITION_SIGMA, epsilon=1 / 30, n_clusters=3, refine=False).fit(
        stage.points
    )
    spare = CliqueAveraging("line", sigma=PARTITION_SIGMA, n_clusters=4).fit_predict(stage.points)
    rescued = max(f_measure(stage.truth, np.where(spare == junk, -1, spare)) for junk in range(4))
    taken = [np.count_nonzero(method.labels_[stage.truth < 0] >= 0) for method in (parts, fit)]
    return stage.exhibit(
        [
            stage.scored("Partition", parts.labels_, LEFT),
            stage.scored("The paper's method", fit.labels_, RIGHT, fit.clusters_),
        ],
        f"Of {outliers} outliers, the partition puts **{taken[0]}** in clusters, "
        f"and the paper's method **{taken[1]}**. "
        f"With a spare part thrown away, the partition's F is {rescued:.2f}.",
        {"partition": parts.labels_, "affinity": fit.labels_},
        sigma=PARTITION_SIGMA,
        epsilon="1/30",
        refine="false",
        told="true",
        view="Comparison",
    )


def centres(distance: float) -> Exhibit:
    """Two rings whose centres are `distance` apart, by k-means and by the affinity method."""
    strokes, turn = "", np.linspace(0, 2 * np.pi, MAX_CORNERS)
    for centre, radius in ((-distance / 2, 0.55), (distance / 2, 0.3)):
        strokes = add_stroke(
            strokes, (centre + radius * np.cos(turn)).tolist(), (radius * np.sin(turn)).tolist()
        )
    stage = Stage.of_strokes(strokes, 60, 0, 0.01, seed=0)
    means = KMeans(2, n_init=10, random_state=0).fit(stage.points)
    fit = AffinityClustering("circle").fit(stage.points)
    crosses = marks(means.cluster_centers_, {"symbol": "x", "size": 16, "color": INK}) | {"hoverinfo": "skip"}
    panels = [
        stage.scored("Nearest centre (✕)", means.labels_, LEFT),
        stage.scored("Agreeing quadruples", fit.labels_, RIGHT, fit.clusters_),
    ]
    panels[0].figure["data"].append(crosses)
    wrong = [np.count_nonzero(aligned_labels(stage.truth, m.labels_) != stage.truth) for m in (means, fit)]
    return stage.exhibit(
        panels,
        f"Of {len(stage.points)} points, k-means misplaces **{wrong[0]}** "
        f"and the affinity method **{wrong[1]}**.",
        {"k-means": means.labels_, "affinity": fit.labels_},
        shape="circles",
    )


def failures(kind: str) -> Exhibit:
    """One of `FAILURES`, and what the method makes of it with nothing told."""
    stage = FAILURES[kind]
    fit = AffinityClustering("line").fit(stage.points)
    return stage.exhibit(
        [
            Panel("What was planted", stage.picture(stage.truth), LEFT, WHOLE),
            stage.scored("What is found", fit.labels_, RIGHT, fit.clusters_),
        ],
        f"{counted(stage.truth.max() + 1, 'structure')} planted, "
        f"{counted(len(fit.clusters_), 'line')} found.",
        {"cluster": fit.labels_},
    )
