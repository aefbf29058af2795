"""One exchange on three vertices, where every possible x can be drawn."""

from typing import Any

import numpy as np
import pandas as pd

from hyperclust.affinities.hypergraph import Hypergraph
from hyperclust.arrays import Floats
from hyperclust.lessons.exhibit import WHOLE, Exhibit, curve, marks, rings
from hyperclust.plots.mosaic import Panel, caption
from hyperclust.plots.theme import BAD, INK, PALETTE, Figure, axis, figure, translucent
from hyperclust.solver.objective import Objective
from hyperclust.solver.trace import Trace

NAMES = "ABC"
MATRIX = np.array([[0, 1, 0.5], [1, 0, 0.2], [0.5, 0.2, 0]])
EDGES = pd.DataFrame({"source": list("AAB"), "target": list("BCC"), "weight": MATRIX[np.triu_indices(3, 1)]})
CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(0.75)]])
MOVE = PALETTE[4]


def exchange(cap: float) -> Exhibit:
    """The solver's own steps from even weights, with the first one worked out."""
    graph = Hypergraph(list(zip(EDGES.source, EDGES.target, strict=True)), EDGES.weight)
    run = Objective("precomputed", graph).ascend(np.full(3, 1 / 3), cap)
    (gains, loses), x, rewards = run.pairs[0], run.x[0], run.rewards[0]
    peak = (rewards[gains] - rewards[loses]) / (2 * MATRIX[gains, loses])
    limits = {f"{NAMES[loses]} is empty": x[loses], f"{NAMES[gains]} is full": cap - x[gains], "peak": peak}
    earned = ", ".join(
        f"*r*<sub>{name}</sub> = {reward:.2f}" for name, reward in zip(NAMES, rewards, strict=True)
    )
    least = ", ".join(f"{limit:.3f}" for limit in limits.values())
    steps = {f"x_{name}": run.x[:, column] for column, name in enumerate(NAMES)}
    return Exhibit(
        [
            Panel("Every possible x; bluer is higher f", _landscape(run), (0, 0.54), WHOLE),
            Panel("f along the first exchange", _parabola(run, limits), (0.63, 1), WHOLE),
        ],
        f"At even weights {earned}. So {NAMES[loses]} gives {NAMES[gains]} "
        f"α = min({least}) = **{run.alphas[0]:.3f}**, "
        f"and *f* rises from {run.f[0]:.3f} to **{run.f[1]:.3f}**.",
        EDGES,
        pd.DataFrame(steps | {"f": run.f}),
        {"view": "Convergence", "dynamics": "exchange", "prior": "heaviest", "sigma": 0.02, "epsilon": cap},
    )


def _objective(x: Floats) -> Floats:
    return np.einsum("...i,ij,...j->...", x, MATRIX, x)


def _path(x: Floats, tint: str, **line: object) -> dict[str, Any]:
    across, up = (x @ CORNERS).T
    return curve(across, up, tint, **line)


def _outline(x: Floats, tint: str, **line: object) -> dict[str, Any]:
    return _path(np.vstack([x, x[:1]]), tint, **line)


def _landscape(run: Trace) -> Figure:
    """The simplex with the contours of f, the part that the cap allows, and the path taken."""
    # A carpet's grid follows the triangle's sides, where a square grid would leave them jagged.
    across, up = (grid.ravel() for grid in np.meshgrid(np.linspace(0, 1, 21), np.linspace(0, 0.999, 21)))
    x = np.column_stack([(1 - across) * (1 - up), across * (1 - up), up])
    grid = {"a": across, "b": up, "carpet": "simplex"}
    unseen = dict.fromkeys(("showgrid", "startline", "endline"), False) | {"showticklabels": "none"}
    carpet = dict(zip("xy", (x @ CORNERS).T, strict=True)) | {"aaxis": unseen, "baxis": unseen}
    heights = {
        "z": _objective(x),
        "contours": {"start": 0.04, "end": 0.48, "size": 0.04, "coloring": "lines"},
        "colorscale": [[0, translucent(INK, 0.3)], [0.6, translucent(PALETTE[5], 0.7)], [1, PALETTE[0]]],
        "line": {"width": 1.5},
        "showscale": False,
    }
    cap, path = run.epsilon, run.x @ CORNERS
    allowed = cap + (1 - 3 * cap) * np.eye(3)
    traces = [
        grid | carpet | {"type": "carpet"},
        grid | heights | {"type": "contourcarpet"},
        _outline(np.eye(3), INK, width=1.5),
        _outline(allowed, PALETTE[1], width=1.5)
        | {"fill": "toself", "fillcolor": translucent(PALETTE[1], 0.2)},
        _path(run.x[1:], MOVE, dash="dot", width=2),
        _path(run.x[:2], MOVE, width=4),
        marks(path, {"color": MOVE, "size": 8})
        | {
            "text": [f"x = ({a:.2f}, {b:.2f}, {c:.2f})" for a, b, c in run.x],
            "hovertemplate": "%{text}<extra></extra>",
        },
        rings(path[-1:], 17, MOVE),
    ]
    labels = [
        caption(f"<b>{name}</b>", x=place[0], y=place[1], yshift=12 if place[1] else -12)
        for name, place in zip(NAMES, CORNERS, strict=True)
    ]
    for first, second, shift in ((0, 1, (0, -20)), (0, 2, (-32, 8)), (1, 2, (32, 8))):
        middle = CORNERS[[first, second]].mean(axis=0)
        place = {"x": middle[0], "y": middle[1], "xshift": shift[0], "yshift": shift[1]}
        labels.append(caption(f"edge {MATRIX[first, second]:g}", INK, **place))
    hidden = {"visible": False}
    return figure(
        traces,
        xaxis=hidden | {"range": [-0.04, 1.04]},
        yaxis=hidden | {"range": [-0.1, 0.94], "scaleanchor": "x"},
        annotations=labels,
    )


def _parabola(run: Trace, limits: dict[str, float]) -> Figure:
    """f as weight moves between the first pair, and the three places where the move could stop."""
    direction = (run.x[1] - run.x[0]) / run.alphas[0]
    possible, made = np.linspace(0, 0.36, 40), np.linspace(0, run.alphas[0], 20)
    heights = [_objective(run.x[0] + np.outer(alphas, direction)) for alphas in (possible, made)]
    low, high = 0.37, 0.46
    walls = [curve([limit] * 2, [low, high], INK, width=1, dash="dash") for limit in limits.values()]
    upright = {"y": low, "yanchor": "bottom", "xanchor": "left", "textangle": -90}
    return figure(
        [
            *walls,
            curve(possible, heights[0], translucent(INK, 0.4), width=4),
            curve(made, heights[1], MOVE, width=4),
            marks(np.array([[run.alphas[0], run.f[1]]]), {"color": MOVE, "size": 10}) | {"hoverinfo": "skip"},
        ],
        xaxis=axis("weight moved, α", range=[0, 0.38], showgrid=False),
        yaxis=axis("f", range=[low, high], showgrid=False),
        annotations=[
            caption(name, BAD if np.isclose(limit, run.alphas[0]) else INK, x=limit, **upright)
            for name, limit in limits.items()
        ],
    )
