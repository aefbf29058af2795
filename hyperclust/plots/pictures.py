"""The picture panel of the convergence player: how one state of a run looks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hyperclust.arrays import Floats, Indices
from hyperclust.plots.points import plane_axes
from hyperclust.plots.theme import BAD, GOOD, INK, SEQUENTIAL
from hyperclust.solver.trace import Trace

MAX_DOTS = 600


@dataclass(frozen=True)
class Picture:
    """A panel on the axes x and y.

    Attributes:
        traces: Plotly traces, those that change last. With rows as `customdata`, a click picks a start.
        at: For a step, the attributes that change in the last traces, one dict for each.
        layout: `xaxis`, `yaxis`, `images`, ...; the player sets the axes' domains.
        redraw: True if the traces are not all SVG scatters: heat maps and WebGL need a full redraw.
        numbers: What to call each row of the data; by default its place from 0.
    """

    traces: list[dict[str, Any]]
    at: Callable[[int], list[dict[str, Any]]]
    layout: dict[str, Any] = field(default_factory=dict)
    redraw: bool = False
    numbers: Indices | None = None


def dots_picture(
    trace: Trace,
    positions: Floats,
    *,
    start: int | None = None,
    backdrop: Sequence[dict[str, Any]] = (),
    layout: dict[str, Any] | None = None,
    largest: float = 17,
    numbers: Indices | None = None,
) -> Picture:
    """A dot for each vertex, sized by x and coloured by reward, with the exchanged pair marked.

    Args:
        positions: Shape (rows of the data, 2): points, the centres of thumbnails or the cells of a matrix.
        start: The row that the run started from.
        backdrop: Traces under the dots.
        layout: By default, equal-scale axes round the positions.
        largest: The diameter in pixels of the dot with the largest x.
        numbers: As in `Picture`.
    """
    shown = _worth_showing(trace)
    rows, top = trace.vertices[shown], max(float(trace.rewards.max()), 1e-12)
    usual = np.quantile(trace.x.max(axis=1), 0.9)

    def marks(chosen: Sequence[int] | Indices) -> dict[str, Any]:
        return {"x": positions[chosen, 0], "y": positions[chosen, 1]}

    def at(step: int) -> list[dict[str, Any]]:
        sizes = 5 + (largest - 5) * np.sqrt(np.minimum(trace.x[step, shown] / usual, 1.5))
        dots = {"marker": {"size": sizes.round(1), "color": (trace.rewards[step, shown] / top).round(2)}}
        if not len(trace.pairs):
            return [dots]
        if not step:  # A trace with no point at all would lose its place in the legend.
            return [dots, *[{"x": [None], "y": [None]}] * 2]
        pair = trace.pairs[step - 1]
        return [dots, marks(pair[:1]), marks(pair[1:])]

    def ring(name: str, colour: str, shape: str) -> dict[str, Any]:
        marker = {"symbol": shape, "size": largest + 11, "color": colour, "line": {"width": 2.5}}
        return {"type": "scatter", "mode": "markers", "name": name, "marker": marker, "hoverinfo": "skip"}

    bar = {"tickvals": [0, 1], "ticktext": ["0", f"{top:.2g}"], "title": {"text": "reward", "side": "right"}}
    dots = marks(rows) | {
        "type": "scatter",
        "mode": "markers",
        "showlegend": False,
        "customdata": rows if numbers is None else numbers[rows],
        "hovertemplate": "start from %{customdata}<extra></extra>",
        "marker": {
            "colorscale": SEQUENTIAL,
            "cmin": 0,
            "cmax": 1,
            "opacity": 0.9,
            "line": {"width": 0},
            "colorbar": bar,
        },
    }
    origin = [] if start is None else [ring("start", INK, "square-open") | marks([start])]
    exchange = [ring("gains", GOOD, "triangle-up-open"), ring("loses", BAD, "triangle-down-open")]
    traces = [*backdrop, *origin, dots, *(exchange if len(trace.pairs) else [])]
    return Picture(traces, at, plane_axes(positions[rows]) if layout is None else layout, numbers=numbers)


def points_picture(
    trace: Trace,
    points: Floats,
    start: int | None = None,
    *,
    edge_on: bool = False,
    numbers: Indices | None = None,
) -> Picture:
    """`dots_picture` of points. In space the view faces the cluster, or with `edge_on` runs along it."""
    if points.shape[1] > 2:
        offsets = points[trace.vertices] - trace.x[-1] @ points[trace.vertices]
        directions = np.linalg.eigh(offsets.T * trace.x[-1] @ offsets)[1]
        points = points @ directions[:, [-1, 0 if edge_on else -2]]
    return dots_picture(trace, points, start=start, numbers=numbers)


def _worth_showing(trace: Trace) -> Indices:
    """Every vertex that ever has weight, then a sample of the rest, up to `MAX_DOTS`."""
    luck = np.random.default_rng(0).random(len(trace.vertices))
    weighty = trace.x.max(axis=0) > 1.001 / len(luck)
    return np.sort(np.argsort(luck - weighty)[:MAX_DOTS])
