"""The ascent: its cap, its difference from the game, and its starts."""

from dataclasses import replace
from functools import cache

import numpy as np

from hyperclust.arrays import Indices
from hyperclust.clustering.baselines.game import ClusteringGame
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
    rings,
)
from hyperclust.plots.listings import holders
from hyperclust.plots.mosaic import Panel, caption
from hyperclust.plots.theme import BAD, INK, axis, colour, figure, translucent
from hyperclust.solver.objective import Objective
from hyperclust.solver.trace import Trace

ROUGH = Stage.of_lines(1, 30, 40, 0.02, seed=43)
ROUGH_SIGMA, ROUGH_START = 0.005, 4
TALLEST_BAR = 0.15
SINGLE = Stage.of_lines(1, 20, 30, 0.01, seed=36)
SINGLE_SIGMA, SINGLE_START = 0.03, 4
THREE = Stage.of_lines(3, 25, 25, 0.01, seed=247)
THREE_SIGMA, THREE_SIZE = 0.02, 15
LAST_STEP = 60
# A maximum is on a line if this much of its weight is.
MOST = 0.75


def _climb(stage: Stage, sigma: float, epsilon: float, start: int, prior: str = "heaviest") -> Trace:
    objective = Objective("line", stage.points, sigma=sigma)
    return objective.ascend(objective.prior(start, epsilon, prior), epsilon)


def cap(size: int) -> Exhibit:
    """One ascent on a noisy line, with ε = 1/`size`."""
    x = _climb(ROUGH, ROUGH_SIGMA, 1 / size, ROUGH_START).x[-1]
    on_line = ROUGH.truth == 0
    tints = np.where(on_line, colour(0), BAD)
    order = np.argsort(-x, kind="stable")[: np.count_nonzero(x)]
    bars = {
        "type": "bar",
        "x": np.arange(1, len(order) + 1),
        "y": x[order],
        "marker": {"color": tints[order].tolist()},
        "hovertemplate": "x = %{y:.3f}<extra></extra>",
    }
    name = "no cap" if size == 1 else f"cap ε = 1/{size}" + " ↑" * (1 / size > TALLEST_BAR)
    left_out = rings(ROUGH.points[on_line & (x == 0)], 10, colour(1))
    graph = figure(
        [bars, curve([0, 52], [1 / size] * 2, INK, width=1.5, dash="dash")],
        xaxis=axis("points, heaviest first", range=[0, 52], showgrid=False),
        yaxis=axis("weight x", range=[0, 1.1 * TALLEST_BAR]),
        annotations=[caption(name, x=52, y=min(1 / size, TALLEST_BAR), xanchor="right", yshift=10)],
    )
    return ROUGH.exhibit(
        [
            Panel("The maximum; area is weight", ROUGH.weighted(x, tints, under=[left_out]), LEFT, WHOLE),
            Panel("Its weights", graph, RIGHT_GRAPH, WHOLE),
        ],
        f"The cluster holds **{np.count_nonzero(x[on_line])}** of the line's {on_line.sum()} points, "
        f"and {counted(np.count_nonzero(x[~on_line]), 'outlier')} (red)."
        + ("" if x[on_line].all() else " Rings mark the line's points that it leaves out."),
        {"weight": x},
        sigma=ROUGH_SIGMA,
        epsilon=f"1/{size}",
        refine="false",
        view="Convergence",
        dynamics="exchange",
        prior="heaviest",
        start=ROUGH_START,
    )


@cache
def two_climbs() -> dict[str, Trace]:
    """The exchange from three random points and the game from all, on one objective."""
    played = ClusteringGame("line", sigma=SINGLE_SIGMA, n_clusters=1).fit(SINGLE.points)
    return {"Exchange": _climb(SINGLE, SINGLE_SIGMA, 1, SINGLE_START, "poor"), "Game": played.trace()}


def game(step: int) -> Exhibit:
    """Both climbs after the same number of steps."""
    panels, traces, names, weights, added = [], [], [], {}, {}
    for number, (name, run) in enumerate(two_climbs().items()):
        steps, tint = np.arange(LAST_STEP + 1), colour(number)
        f, x = run.f.take(steps, mode="clip"), run.x[min(step, len(run.x) - 1)]
        weights[name.lower()], added[name] = x, np.count_nonzero(holders(x) & ~holders(run.x[0]))
        title = f"{name} · {np.count_nonzero(holders(x))} points"
        panels.append(Panel(title, SINGLE.weighted(x, tint), (LEFT, RIGHT)[number], (0, 0.62)))
        traces += [
            curve(steps, f, translucent(tint, 0.3)),
            curve(steps[: step + 1], f[: step + 1], tint),
            marks(np.array([[step, f[step]]]), {"color": tint, "size": 10})
            | {"hovertemplate": "f = %{y:.3f}<extra></extra>", "cliponaxis": False},
        ]
        names.append(caption(name.lower(), tint, x=LAST_STEP, y=0.3 + 0.2 * number, xanchor="right"))
    graph = figure(
        traces, xaxis=axis("step", range=[0, LAST_STEP]), yaxis=axis("f", range=[0, 0.9]), annotations=names
    )
    ends = [run.f[-1] for run in two_climbs().values()]
    exhibit = SINGLE.exhibit(
        [*panels, Panel("The same f", graph, WHOLE, (0.62, 1))],
        f"So far the exchange has brought in {counted(added['Exchange'], 'new point')}, and the game "
        f"**{added['Game']}**. They end at *f* = {ends[0]:.3f} and {ends[1]:.3f}.",
        weights,
        sigma=SINGLE_SIGMA,
        epsilon="1/1",
        refine="false",
        view="Convergence",
        dynamics="exchange",
        prior="poor",
        start=SINGLE_START,
    )
    return replace(exhibit, height=520, stacks=False)


@cache
def _basins() -> Indices:
    """For each start, the true line that holds most of the weight where it ends, or -1."""
    ends = np.array(
        [_climb(THREE, THREE_SIGMA, 1 / THREE_SIZE, start).x[-1] for start in range(len(THREE.points))]
    )
    shares = ends @ (THREE.truth[:, None] == np.arange(3))
    return np.where(shares.max(axis=1) > MOST, shares.argmax(axis=1), -1)


def basins(start: int) -> Exhibit:
    """Every start coloured by where it ends, and one start's prior and maximum."""
    reached = _basins()
    run = _climb(THREE, THREE_SIGMA, 1 / THREE_SIZE, start)
    prior, end = run.x[0] > 0, run.x[-1] > 0
    chosen = rings(THREE.points[[start]], 24, INK)
    chosen["marker"]["symbol"] = "square-open"
    tint = colour(reached[start]) if reached[start] >= 0 else BAD
    climb = THREE.weighted(run.x[-1], tint, under=[rings(THREE.points[prior], 19), chosen])
    place = "on a line" if reached[start] >= 0 else "on no line: a chance maximum"
    return THREE.exhibit(
        [
            Panel("Starts, by the line they reach", THREE.picture(reached, under=[chosen]), LEFT, WHOLE),
            Panel("Prior (rings) and maximum (dots)", climb, RIGHT, WHOLE),
        ],
        f"From point {start} the climb drops **{np.count_nonzero(prior & ~end)}** of its prior, adds "
        f"**{np.count_nonzero(end & ~prior)}**, and takes *f* from {run.f[0]:.2f} to **{run.f[-1]:.2f}**. "
        f"It ends {place}.",
        {"line reached": reached, "prior": run.x[0], "weight": run.x[-1]},
        sigma=THREE_SIGMA,
        epsilon=f"1/{THREE_SIZE}",
        refine="false",
        view="Convergence",
        dynamics="exchange",
        prior="heaviest",
        start=start,
    )
