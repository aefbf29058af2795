"""Several figures as the titled panels of one, which a browser redraws in one go."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from hyperclust.plots.theme import Figure, figure

# In pixels: a stacked panel's height, the room for a title, and the room under and beside an axis.
STACKED_HEIGHT, TITLE, FOOT, SIDE = 330, 26, 46, 50


class Panel(NamedTuple):
    """A figure with one pair of axes, and its place as shares of the width and of the height from the top."""

    title: str
    figure: Figure
    across: tuple[float, float]
    down: tuple[float, float]


def mosaic(panels: Sequence[Panel], *, height: int, stacked: bool = False) -> Figure:
    """The panels in their places or, for a phone, `stacked` in one column."""
    height = STACKED_HEIGHT * len(panels) if stacked else height
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": [], "shapes": [], "images": []}
    margin = {"l": 8, "r": 12, "t": 14, "b": 8}
    for index, (title, part, across, down) in enumerate(panels):
        if stacked:
            across, down = (0, 1), (index / len(panels), (index + 1) / len(panels))
        x, y = (f"{letter}{index + 1 if index else ''}" for letter in "xy")
        own = part["layout"]
        foot = FOOT if "title" in own["xaxis"] else 10
        rise = [1 - down[1] + foot / height, 1 - down[0] - TITLE / height]
        layout[f"xaxis{x[1:]}"] = _placed(own["xaxis"], list(across), y)
        layout[f"yaxis{y[1:]}"] = _placed(own["yaxis"], rise, x)
        if "title" in own["yaxis"] and not across[0]:
            margin["l"] = SIDE
        traces += [trace | {"xaxis": x, "yaxis": y} for trace in part["data"]]
        for kind in ("annotations", "shapes", "images"):
            layout[kind] += [item | {"xref": x, "yref": y} for item in own.get(kind, ())]
        corner: dict[str, Any] = {"xref": "paper", "yref": "paper", "x": across[0], "y": rise[1], "yshift": 4}
        layout["annotations"].append(caption(f"<b>{title}</b>", **corner, xanchor="left", yanchor="bottom"))
    return figure(traces, height=height, showlegend=False, margin=margin, meta="stacked", **layout)


def _placed(axis: dict[str, Any], domain: list[float], anchor: str) -> dict[str, Any]:
    """Margins are given, since Plotly finds them by laying the whole figure out again."""
    title = {"title": axis["title"] | {"standoff": 4}} if "title" in axis else {}
    scale = {"scaleanchor": anchor} if "scaleanchor" in axis else {}
    return axis | title | scale | {"domain": domain, "anchor": anchor, "automargin": False}


def caption(text: str, colour: str | None = None, **place: Any) -> dict[str, Any]:
    """Text on a figure, with no arrow."""
    return {"text": text, "showarrow": False, "font": {"size": 12, "color": colour}, **place}
