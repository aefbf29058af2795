"""What σ_d does to the paper's method, and what refinement adds to it."""

from functools import cache
from itertools import combinations

import numpy as np

from hyperclust.arrays import Floats
from hyperclust.clustering.estimator import AffinityClustering
from hyperclust.lessons.exhibit import LEFT, RIGHT, RIGHT_GRAPH, WHOLE, Exhibit, Stage, counted, curve, marks
from hyperclust.plots.mosaic import Panel, caption
from hyperclust.plots.theme import INK, axis, colour, figure
from hyperclust.solver.objective import Objective

NOISE = 0.02
NOISY = Stage.of_lines(1, 30, 60, NOISE, seed=43)
SIGMAS = np.geomspace(0.005, 0.25, 20)
SMALLEST = 10


@cache
def _mean_weights(sigma: float) -> Floats:
    """Of the triplets of the line's points, and of as many outliers."""
    objective = Objective("line", NOISY.points, sigma=sigma)
    groups = (np.flatnonzero(NOISY.truth == label)[:30] for label in (0, -1))
    return np.array([objective.weights(list(combinations(group, 3))).mean() for group in groups])


def sigma(sigma: float) -> Exhibit:
    """The paper's method on one noisy line, and what real and chance triplets weigh."""
    fit = AffinityClustering("line", sigma=sigma, epsilon=1 / SMALLEST, n_clusters=1, refine=False)
    labels, (real, luck) = fit.fit_predict(NOISY.points), _mean_weights(sigma)
    traces, names = [curve([NOISE] * 2, [0, 1.05], INK, width=1, dash="dash")], []
    names.append(caption("the noise", INK, x=np.log10(NOISE), y=1.02, xanchor="right"))
    courses = np.array([_mean_weights(each) for each in SIGMAS]).T
    for number, (name, course, now) in enumerate(
        zip(("line", "outliers"), courses, (real, luck), strict=True)
    ):
        dot = marks(np.array([[sigma, now]]), {"color": colour(number), "size": 12})
        traces += [curve(SIGMAS, course, colour(number)), dot | {"hoverinfo": "skip", "cliponaxis": False}]
        place = {"x": np.log10(SIGMAS[14]), "y": course[14], "xanchor": "left", "yshift": -14}
        names.append(caption(name, colour(number), **place))
    graph = figure(
        traces,
        xaxis=axis("σ<sub>d</sub>", type="log", range=np.log10(SIGMAS[[0, -1]]), tickvals=[0.005, 0.02, 0.1]),
        yaxis=axis("mean weight", range=[0, 1.05]),
        annotations=names,
    )
    held = NOISY.truth[labels == 0]
    return NOISY.exhibit(
        [
            NOISY.scored("The maximum", labels, LEFT, fit.clusters_),
            Panel("What a triplet weighs", graph, RIGHT_GRAPH, WHOLE),
        ],
        f"The line's triplets weigh **{real:.2f}** and the outliers' **{luck:.2f}**. The maximum holds "
        f"**{np.count_nonzero(held == 0)}** of the line's 30 points, and "
        f"{counted(np.count_nonzero(held < 0), 'outlier')}.",
        {"cluster": labels},
        sigma=sigma,
        epsilon=f"1/{SMALLEST}",
        refine="false",
    )


def refinement(count: int) -> Exhibit:
    """So many lines among outliers, by the paper's method and refined. Neither is told how many."""
    stage = Stage.of_lines(count, 40, 80, NOISE, seed=247)
    paper = AffinityClustering("line", sigma=NOISE, epsilon=1 / 20, refine=False).fit(stage.points)
    refined = AffinityClustering("line").fit(stage.points)

    def outcome(fit: AffinityClustering) -> str:
        grouped = (
            f", with **{np.count_nonzero(fit.labels_[stage.truth >= 0] >= 0)}** of the {40 * count} points"
        )
        return counted(len(fit.clusters_), "line") + grouped * bool(count)

    return stage.exhibit(
        [
            stage.scored("The paper's method", paper.labels_, LEFT, paper.clusters_),
            stage.scored("Refined", refined.labels_, RIGHT, refined.clusters_),
        ],
        f"The paper's method finds {outcome(paper)}. Refined, it finds {outcome(refined)}.",
        {"paper": paper.labels_, "refined": refined.labels_},
    )
