"""One scene's results along a swept parameter, to be scrubbed in the browser with no call to the server."""

from collections.abc import Mapping
from math import ceil
from typing import Any

import numpy as np

from hyperclust.methods import METHODS
from hyperclust.plots.points import plane_axes
from hyperclust.plots.sweeps import MEASURES, panel_number, panel_title
from hyperclust.plots.theme import INK, OUTLIER, PALETTE, Figure, figure
from hyperclust.sweeps.tasks import RunOutcome

# Colour numbers, which are lighter to send than colours: 0 is grey and the palette follows.
_SCALE = [[place / len(PALETTE), colour] for place, colour in enumerate((OUTLIER, *PALETTE))]


def strip_figure(stops: Mapping[str, Mapping[str, RunOutcome | None]], *, stacked: bool = False) -> Figure:
    """A panel for each method, and a slider whose `stops` give their outcomes under a caption."""
    methods = list(next(iter(stops.values())))
    pictures = [outcome.thumbnail for stop in stops.values() for outcome in stop.values() if outcome]
    everything = np.vstack([np.zeros((0, 2)), *(picture.positions for picture in pictures if picture)])
    ranges = plane_axes(everything)
    across = min(len(methods), 2 if stacked else 4)
    down = ceil(len(methods) / across)

    layout: dict[str, Any] = {}
    for number in map(panel_number, range(len(methods))):
        hidden = {"visible": False, "fixedrange": True, "constrain": "domain"}
        layout[f"xaxis{number}"] = ranges["xaxis"] | hidden
        layout[f"yaxis{number}"] = ranges["yaxis"] | hidden | {"scaleanchor": f"x{number}"}
    frames: list[dict[str, Any]] = [
        {
            "name": caption,
            "data": [_dots(outcome, panel_number(i)) for i, outcome in enumerate(stop.values())],
            "layout": {
                "annotations": [
                    panel_title(f"{METHODS[method].title}<br>{_score(outcome)}", panel_number(i))
                    for i, (method, outcome) in enumerate(stop.items())
                ]
            },
        }
        for caption, stop in stops.items()
    ]
    at_once = {"mode": "immediate", "frame": {"duration": 0, "redraw": True}, "transition": {"duration": 0}}
    opening = len(frames) // 2
    slider = {
        "active": opening,
        "pad": {"t": 4, "b": 0, "l": 8, "r": 8},
        "font": {"color": "rgba(0,0,0,0)", "size": 1},
        "currentvalue": {"font": {"color": INK, "size": 14}},
        "tickcolor": INK,
        "bgcolor": PALETTE[0],
        "activebgcolor": PALETTE[0],
        "borderwidth": 0,
        "steps": [{"label": caption, "method": "animate", "args": [[caption], at_once]} for caption in stops],
    }
    spec = figure(
        frames[opening]["data"],
        height=110 + (210 if stacked else 290) * down,
        margin={"l": 4, "r": 4, "t": 44, "b": 70},
        grid={"rows": down, "columns": across, "pattern": "independent", "xgap": 0.08, "ygap": 0.25},
        sliders=[slider],
        meta="stacked",
        **frames[opening]["layout"],
        **layout,
    )
    return spec | {"frames": frames}


def _dots(outcome: RunOutcome | None, number: str) -> dict[str, Any]:
    picture = outcome and outcome.thumbnail
    positions, labels = (picture.positions, picture.labels) if picture else (np.zeros((0, 2)), np.zeros(0))
    size = float(np.clip(30 / max(len(labels), 1) ** 0.33, 3, 10))
    marker = {"colorscale": _SCALE, "cmin": 0, "cmax": len(PALETTE), "line": {"width": 0}, "opacity": 0.9}
    marker |= {"color": np.where(labels < 0, 0, 1 + labels % len(PALETTE))}
    marker |= {"size": np.where(labels < 0, 0.65 * size, size).round(1)}
    panel = {"xaxis": f"x{number}", "yaxis": f"y{number}", "showlegend": False, "hoverinfo": "skip"}
    return panel | {"x": positions[:, 0], "y": positions[:, 1], "mode": "markers", "marker": marker}


def _score(outcome: RunOutcome | None) -> str:
    if outcome is None or outcome.thumbnail is None:
        return "not run yet" if outcome is None else "refused"
    measured = [(name, outcome.columns[name]) for name in MEASURES if name in outcome.columns]
    (name, value), (counted, count) = measured[0], measured[-1]
    quality = "" if np.isnan(value) else f"{MEASURES[name]} {value:.2f} · "
    return f"{quality}{count} {counted[:-1] if count == 1 else counted}"
