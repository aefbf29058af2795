"""Why affinities of more than two points, and why many of them at once."""

from functools import cache
from itertools import combinations
from math import comb

import numpy as np

from hyperclust.arrays import Indices
from hyperclust.clustering.baselines.averaging import CliqueAveraging
from hyperclust.clustering.estimator import AffinityClustering
from hyperclust.lessons.exhibit import (
    LEFT,
    RIGHT,
    RIGHT_GRAPH,
    WHOLE,
    Exhibit,
    Stage,
    counted,
    curve,
    marks,
)
from hyperclust.plots.mosaic import Panel, caption
from hyperclust.plots.networks import segments
from hyperclust.plots.theme import INK, axis, colour, figure, translucent
from hyperclust.solver.objective import Objective

CROSSING = Stage.of_strokes("L-900_-450_900_500 L-800_750_850_-700 L-150_-900_250_900", 35, 0, 0.01, seed=0)
BURIED = Stage.of_lines(1, 30, 60, 0.01, seed=41)
BURIED_SIGMA = 0.02
GROUP_SIZES = (3, 6, 9, 12, 15, 18, 21, 24)
STARTS = 10


def pairs(reach: float) -> Exhibit:
    """Crossing lines, cut as a graph of near pairs and clustered by triplets."""
    points = CROSSING.points
    cut = CliqueAveraging("gaussian", sigma=reach, n_clusters=3).fit(points)
    fit = AffinityClustering("line").fit(points)
    first, second = np.nonzero(np.triu(cut.affinity_matrix_ > np.exp(-1), 1))
    crossing = np.count_nonzero(CROSSING.truth[first] != CROSSING.truth[second])
    web = segments(points[first], points[second], translucent(INK, 0.3), 0.7)
    return CROSSING.exhibit(
        [
            CROSSING.scored("Near pairs", cut.labels_, LEFT, under=[web]),
            CROSSING.scored("Straight triplets", fit.labels_, RIGHT, fit.clusters_),
        ],
        f"**{len(first):,}** pairs are within reach, and **{crossing:,}** of them join two different lines.",
        {"pairs": cut.labels_, "triplets": fit.labels_},
    )


@cache
def _straightest(size: int, label: int) -> tuple[float, Indices]:
    """The highest mean weight found for `size` points with this true label, and those points."""
    objective, among = (
        Objective("line", BURIED.points, sigma=BURIED_SIGMA),
        np.flatnonzero(BURIED.truth == label),
    )
    groups = []
    for start in among[:STARTS].tolist():
        run = objective.ascend(objective.prior(start, 1 / size, among=among), 1 / size, among=among)
        for x, rewards in zip(run.x[[0, -1]], run.rewards[[0, -1]], strict=True):
            groups.append(run.vertices[np.lexsort((-rewards, x == 0))[:size]])
    means = [float(objective.weights(list(combinations(group, 3))).mean()) for group in groups]
    return max(means), groups[int(np.argmax(means))]


def ensemble(size: int) -> Exhibit:
    """The straightest group on a real line, against the straightest among outliers alone."""
    labels, webs, traces, names = np.full(len(BURIED.points), -1), [], [], []
    sizes = sorted({*GROUP_SIZES, size})
    for number, (label, name) in enumerate([(0, "on the line"), (-1, "outliers only")]):
        mean, group = _straightest(size, label)
        means, tint = [_straightest(other, label)[0] for other in sizes], colour(number)
        labels[group] = number
        ends = BURIED.points[list(combinations(group, 2))]
        webs.append(segments(ends[:, 0], ends[:, 1], translucent(tint, 0.35), 0.8))
        now = marks(np.array([[size, mean]]), {"color": tint, "size": 12})
        traces += [curve(sizes, means, tint), now | {"hovertemplate": "%{y:.2f}<extra></extra>"}]
        names.append(caption(name, tint, x=sizes[-1], y=means[-1], xanchor="right", yshift=-16))
    graph = figure(
        traces,
        xaxis=axis("points in the group, m", tickvals=GROUP_SIZES),
        yaxis=axis("mean weight", range=[0, 1.05]),
        annotations=names,
    )
    real, luck = (_straightest(size, label)[0] for label in (0, -1))
    return BURIED.exhibit(
        [
            Panel("The straightest groups found", BURIED.picture(labels, under=webs), LEFT, WHOLE),
            Panel("How well their triplets agree", graph, RIGHT_GRAPH, WHOLE),
        ],
        f"With {counted(comb(size, 3), 'triplet')} voting, the line's points score "
        f"**{real:.2f}**, the outliers **{luck:.2f}**.",
        {"group": labels},
        sigma=BURIED_SIGMA,
        epsilon=f"1/{size}",
        refine="false",
        view="Convergence",
        dynamics="exchange",
        prior="heaviest",
        start=int(_straightest(size, -1)[1][0]),
    )
