"""A lamp to move, the face that it lights, and the basis images that the face is mixed from."""

from collections.abc import Sequence

import numpy as np

from hyperclust.arrays import Floats
from hyperclust.plots import theme
from hyperclust.plots.mosaic import Panel, caption, mosaic
from hyperclust.plots.sheets import GAMMA, sheet
from hyperclust.plots.theme import Figure

LAMP = "#ffc53d"


def relighting_figure(
    basis: Floats,
    mix: Floats,
    shape: tuple[int, ...],
    light: Sequence[float],
    hue: int,
    *,
    stacked: bool = False,
) -> Figure:
    """`light` is in degrees to the right and above.

    Zero is black in the first basis image, and grey in the others.
    """
    tint = theme.colour(hue)
    rows = basis / np.maximum(np.quantile(np.abs(basis), 0.995, axis=1, keepdims=True), 1e-12)
    rows[1:] = 0.5 + rows[1:] / 2
    parts = sheet(rows.clip(0, 1).reshape(-1, *shape), [("", tint, np.arange(len(rows)))], len(rows))
    foot = {"y": parts.layout["yaxis"]["range"][0], "yanchor": "top"}
    parts.layout["annotations"] = [
        caption(f"× {share:.1f}".replace("-", "−"), x=x, **foot)
        for share, x in zip(mix, parts.centres[:, 0], strict=True)
    ]
    relit = (mix @ basis).clip(0, 1).reshape(1, *shape) ** GAMMA
    face = sheet(relit, [("", tint, np.arange(1))], 1)
    places: list[tuple[tuple[float, float], ...]] = [
        ((0, 0.26), (0, 1)),
        ((0.29, 0.65), (0, 1)),
        ((0.68, 1), (0, 1)),
    ]
    if stacked:
        places = [((0, 0.5), (0, 0.55)), ((0.54, 1), (0, 0.55)), ((0, 1), (0.55, 0.97))]
    figures = {
        "Drag the lamp": _lamp(light),
        "The person, relit": theme.figure([], **face.layout),
        "is a sum of the basis images": theme.figure([], **parts.layout),
    }
    panels = [Panel(*part, *place) for part, place in zip(figures.items(), places, strict=True)]
    return mosaic(panels, height=400 if stacked else 440)


def _lamp(light: Sequence[float]) -> Figure:
    turn = np.linspace(0, 2 * np.pi, 60)
    quiet = {"mode": "lines", "hoverinfo": "skip"}
    rings = [
        quiet
        | {"x": angle * np.cos(turn), "y": angle * np.sin(turn), "line": {"color": theme.FAINT}}
        | {"fill": "toself", "fillcolor": "rgba(128,140,160,0.07)"}
        for angle in (30, 60, 90)
    ]
    bulb = {
        "size": [6, 30],
        "color": [theme.INK, LAMP],
        "opacity": 1,
        "line": {"color": "#b07d00", "width": [0, 2]},
    }
    ray = {"x": [0, light[0]], "y": [0, light[1]], "line": {"color": LAMP, "dash": "dot"}, "marker": bulb}
    square = {"visible": False, "range": [-95, 95], "constrain": "domain"}
    return theme.figure(
        [*rings, quiet | ray | {"mode": "lines+markers", "cliponaxis": False}],
        xaxis=square,
        yaxis=square | {"scaleanchor": "x", "constraintoward": "top"},
        annotations=[caption("from the front", theme.INK, x=0, y=-4, yanchor="top")],
    )
