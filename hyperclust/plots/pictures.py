"""The picture panel of the convergence player: how one state of a run looks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hyperclust.arrays import Floats, Indices
from hyperclust.plots.film import Traces
from hyperclust.plots.points import plane_axes
from hyperclust.plots.theme import BAD, GOOD, INK, PALETTE, SEQUENTIAL, translucent
from hyperclust.solver.trace import Trace

MAX_DOTS = 600
SMALLEST = 5


@dataclass(frozen=True, eq=False)
class Stage:
    """Where a run's vertices are drawn, on the axes x and y.

    Attributes:
        positions: Shape (rows of the data, 2): points, the centres of thumbnails or the cells of a matrix.
        layout: `xaxis`, `yaxis`, `images`, ...; the player sets the axes' domains.
        backdrop: Traces under the dots.
        largest: The diameter in pixels of the dot with the largest x.
        numbers: What to call each row of the data; by default its place from 0.
    """

    positions: Floats
    layout: dict[str, Any]
    backdrop: Sequence[dict[str, Any]] = ()
    largest: float = 17
    numbers: Indices | None = None

    @property
    def names(self) -> Indices:
        return np.arange(len(self.positions)) if self.numbers is None else self.numbers

    def places(self, rows: Sequence[int] | Indices) -> dict[str, Any]:
        """A trace's x and y. One with no point at all would lose its place in the legend."""
        return dict(zip("xy", self.positions[rows, :2].T if len(rows) else ([None], [None]), strict=True))

    def sizes(self, share: Floats) -> Floats:
        """Diameters, for weights as shares of a usual largest one."""
        return (SMALLEST + (self.largest - SMALLEST) * np.sqrt(np.minimum(share, 1.5))).round(1)


@dataclass(frozen=True)
class Picture:
    """One run on a stage.

    Attributes:
        traces: Plotly traces, those that change last. With rows as `customdata`, a click picks a start.
        at: For a step, the attributes that change in the last traces, one dict for each. Steps below 0
            are those of Algorithm 2, and −1 takes its last hyperedge. One past the last marks no pair.
    """

    stage: Stage
    traces: Traces
    at: Callable[[int], Traces]


def dots_picture(trace: Trace, stage: Stage, start: int | None = None) -> Picture:
    """A dot for each vertex, sized by x and coloured by reward, with the start and the pair marked."""
    shown, built = _worth_showing(trace), trace.built
    rows, top = trace.vertices[shown], max(float(trace.rewards.max()), 1e-12)
    usual = np.quantile(trace.x.max(axis=1), 0.9)

    def hyperedges(others: Indices) -> dict[str, Any]:
        """Each as a closed path from the start."""
        assert built
        corners = stage.positions[np.pad(others, ((0, 0), (1, 2)), constant_values=built.start), :2]
        corners[:, -1] = np.nan
        return dict(zip("xy", corners.reshape(-1, 2).T, strict=True))

    def at(step: int) -> Traces:
        state = min(max(step, 0), len(trace.f) - 1)
        x, rewards, edges = trace.x[state, shown], trace.rewards[state, shown], []
        if built:
            taken = built.others[: len(built.others) + step + 1 if step < 0 else 0]
            edges = [hyperedges(taken), hyperedges(taken[-1:])]
            if step < 0:
                x, rewards = usual * np.isin(rows, [built.start, *taken.ravel()]), 0 * rewards
        dots = {"marker": {"size": stage.sizes(x / usual), "color": (rewards / top).round(2)}}
        pair: Any = trace.pairs[step - 1, :, None] if 0 < step <= len(trace.pairs) else ([], [])
        return [*edges, dots, *(map(stage.places, pair) if len(trace.pairs) else ())]

    def ring(name: str, colour: str, shape: str) -> dict[str, Any]:
        marker = {"symbol": shape, "size": stage.largest + 11, "color": colour, "line": {"width": 2.5}}
        return {"type": "scatter", "mode": "markers", "name": name, "marker": marker, "hoverinfo": "skip"}

    bar = {
        "tickvals": [0, 1],
        "ticktext": ["0", f"{top:.2g}"],
        "title": {"text": "reward r", "side": "right"},
    }
    dots = stage.places(rows) | {
        "type": "scatter",
        "mode": "markers",
        "showlegend": False,
        "customdata": stage.names[rows],
        "hovertemplate": "start from %{customdata}<extra></extra>",
        "marker": {"colorscale": SEQUENTIAL, "cmin": 0, "cmax": 1, "opacity": 0.9, "line": {"width": 0}}
        | {"colorbar": bar},
    }
    paths = [
        {"mode": "lines", "line": {"color": tint, "width": width}, "showlegend": False, "hoverinfo": "skip"}
        for tint, width in ((translucent(PALETTE[1], 0.3), 1), (PALETTE[1], 3))
        if built
    ]
    origin = [] if start is None else [ring("start", INK, "square-open") | stage.places([start])]
    exchange = [ring("gains", GOOD, "triangle-up-open"), ring("loses", BAD, "triangle-down-open")]
    backdrop = stage.backdrop or _bystanders(trace, stage)
    return Picture(stage, [*backdrop, *origin, *paths, dots, *(exchange if len(trace.pairs) else [])], at)


def points_stage(
    points: Floats, facing: Indices, *, edge_on: bool = False, numbers: Indices | None = None
) -> Stage:
    """Points on equal-scale axes.

    In space the view faces the rows `facing`, or with `edge_on` runs along them.
    """
    if points.shape[1] > 2:
        offsets = points[facing] - points[facing].mean(axis=0)
        points = points @ np.linalg.eigh(offsets.T @ offsets)[1][:, [-1, 0 if edge_on else -2]]
    return Stage(points, plane_axes(points), numbers=numbers)


def points_picture(trace: Trace, points: Floats, start: int | None = None) -> Picture:
    """A run on its points."""
    return dots_picture(trace, points_stage(points, trace.vertices[trace.x[-1] > 0]), start)


def _bystanders(trace: Trace, stage: Stage) -> Traces:
    """Faint dots for the rows outside a run, which on sampled sums keeps to a few."""
    others = np.delete(np.arange(len(stage.positions)), trace.vertices)
    if not len(others) or len(trace.vertices) >= MAX_DOTS or stage.layout.get("images"):
        return []
    dots = {"type": "scatter", "mode": "markers", "showlegend": False, "hoverinfo": "skip"}
    marker = {"color": translucent(INK, 0.3), "size": SMALLEST}
    return [dots | stage.places(others[:: 1 + len(others) // MAX_DOTS]) | {"marker": marker}]


def _worth_showing(trace: Trace) -> Indices:
    """Every vertex that ever has weight, then a sample of the rest, up to `MAX_DOTS`."""
    luck = np.random.default_rng(0).random(len(trace.vertices))
    weighty = trace.x.max(axis=0) > 1.001 / len(luck)
    return np.sort(np.argsort(luck - weighty)[:MAX_DOTS])
