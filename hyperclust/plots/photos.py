"""Photographs with what was found drawn over them: outlines on one, and matches on two."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image
from scipy.spatial import Delaunay

from hyperclust.affinities.circle import Circle
from hyperclust.affinities.ellipse import Ellipse
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.outlines import Outline, Outlines
from hyperclust.io.images import Photo
from hyperclust.plots.points import MAX_DRAWN, MAX_SVG, thinned
from hyperclust.plots.theme import (
    FAINT,
    OUTLIER,
    PALETTE,
    Figure,
    colour,
    entry,
    figure,
    hues,
    symbol,
    translucent,
)

CASING = "rgba(10,14,22,0.75)"
TALLEST = 620
# Beyond this many, the lines that join matches hide the photographs.
MAX_LINKS = 400
_MATCH = "row %{customdata[0]}<br>(%{customdata[1]}, %{customdata[2]}) → (%{customdata[3]}, %{customdata[4]})"
_PLACE = "x = %{x:.1f}, y = %{y:.1f}"


@dataclass(frozen=True, eq=False)
class Backdrop:
    """A rectangle in pixels, from `corner` (top left) over `size`, and the photograph in it if any."""

    corner: Floats
    size: Floats
    source: str | None = None
    photo: Photo | None = None


def photo_view(photo: Floats | Photo) -> Backdrop:
    """A photograph, encoded once, and a little darkened so that colours stand out on it."""
    photo, file = photo if isinstance(photo, Photo) else Photo.of(photo), BytesIO()
    Image.fromarray((photo.pixels * 205).astype(np.uint8)).save(file, "JPEG", quality=85)
    source = f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"
    return Backdrop(np.full(2, -0.5), np.array(photo.size, float), source, photo)


def blank_views(matches: Floats) -> list[Backdrop]:
    """An empty frame round each view's points, for matches that come without photographs."""
    views = []
    for points in (matches[:, :2], matches[:, 2:]):
        low, span = (points.min(axis=0), np.ptp(points, axis=0)) if len(points) else (np.zeros(2), np.ones(2))
        margin = 0.04 * (span.max() or 1)
        views.append(Backdrop(low - margin, span + 2 * margin))
    return views


def stage(views: Sequence[Backdrop], stacked: bool = False) -> tuple[dict[str, Any], list[Floats]]:
    """The layout for views side by side or `stacked`, and what to add to each one's pixels to place them."""
    step = np.array([0, 1] if stacked else [1, 0])
    corners = np.cumsum([views[0].corner, *(1.02 * view.size * step for view in views[:-1])], axis=0)
    far = np.max([corner + view.size for corner, view in zip(corners, views, strict=True)], axis=0)
    images, frames = [], []
    on_axes = {"xref": "x", "yref": "y", "layer": "below"}
    for (x, y), view in zip(corners.tolist(), views, strict=True):
        width, height = view.size.tolist()
        if view.source:
            box = {"x": x, "y": y, "sizex": width, "sizey": height, "sizing": "stretch"}
            images.append(on_axes | box | {"source": view.source})
        else:
            box = {"type": "rect", "x0": x, "y0": y, "x1": x + width, "y1": y + height}
            frames.append(on_axes | box | {"fillcolor": FAINT, "opacity": 0.6, "line": {"width": 0}})
    hidden = {"visible": False, "constrain": "domain"}
    layout = {
        "xaxis": hidden | {"range": [corners[0, 0], far[0]]},
        "yaxis": hidden | {"range": [far[1], corners[0, 1]], "scaleanchor": "x"},
    }
    shifts = [corner - view.corner for corner, view in zip(corners, views, strict=True)]
    return layout | ({"images": images} if images else {"shapes": frames}), shifts


def outlines_figure(
    view: Backdrop,
    points: Floats,
    found: Outlines | None = None,
    *,
    like: Indices | None = None,
    width: int = 1000,
) -> Figure:
    """A photograph with its edge `points`, and the segments or circles found, for a chart `width` wide.

    They are given in the pixels that were analysed, and drawn in those of the photo's file.
    """
    place, zoom = (view.photo.in_file, view.photo.zoom) if view.photo else (np.asarray, 1.0)
    points = place(points)
    outlines = found.outlines if found else []
    labels = found.labels if found else np.full(len(points), -1)
    traces = []
    for name, rows, shade in (
        ("Other edge points", labels < 0, OUTLIER),
        ("Members", labels >= 0, "#ffd766"),
    ):
        marker = {"size": 2.2 if width > 500 else 1.4, "color": shade, "opacity": 0.8}
        traces.append(_dots(points[rows], marker) | {"name": name, "hoverinfo": "skip"})
    traces[1]["visible"] = "legendonly"
    thick = 2.6 if width > 500 else 1.6
    drawn = [_path([place(piece) for each in outlines for piece in each.pieces()], CASING, thick + 1.6)]
    # One trace a colour, since a photograph may have hundreds of outlines.
    hue = hues(labels, like)
    for first in sorted({hue(label) % len(PALETTE) for label in range(len(outlines))}):
        alike = [(label, each) for label, each in enumerate(outlines) if hue(label) % len(PALETTE) == first]
        if rims := [_rim(each.model) for _, each in alike if isinstance(each.model, Circle | Ellipse)]:
            drawn.append(_path(list(map(place, rims)), translucent(colour(first), 0.7), 1))
        pieces = [(place(piece), label, each) for label, each in alike for piece in each.pieces()]
        texts = [
            text for piece, label, each in pieces for text in [_caption(label, each, zoom)] * (len(piece) + 1)
        ]
        hover = {"text": texts, "hoverinfo": "all", "hovertemplate": f"%{{text}}<br>{_PLACE}<extra></extra>"}
        drawn.append(_path([piece for piece, *_ in pieces], colour(first), thick) | hover)
    name = (
        f"{type(outlines[0].model).__name__}s"
        if outlines and hasattr(outlines[0].model, "arc")
        else "Segments"
    )
    drawn[-1] |= {"name": name, "showlegend": bool(outlines)}
    drawn = [trace | {"legendgroup": name} for trace in drawn]
    return _figure([traces[0], *drawn, traces[1]], stage([view])[0], width)


def matches_figure(
    matches: Floats,
    labels: Indices,
    views: Sequence[Backdrop] | None = None,
    *,
    like: Indices | None = None,
    numbers: Indices | None = None,
    links: bool = False,
    stacked: bool = False,
    width: int = 1000,
) -> Figure:
    """Rows x1, y1, x2, y2 coloured by label in both views, with each cluster's region tinted.

    Args:
        views: The two photographs; or the first alone, for a thumbnail. By default, two empty frames.
        like: Labels whose colours the clusters take, such as the truth.
        numbers: What to call each row; by default its place from 0.
        links: Whether to join the two ends of each match.
        stacked: Whether the second view goes under the first.
        width: The width in pixels that the height is chosen for.
    """
    layout, shifts = stage(views or blank_views(matches), stacked)
    shown = thinned(labels, MAX_DRAWN // 2)
    ends = np.array([matches[shown, 2 * i : 2 * i + 2] + shift for i, shift in enumerate(shifts)])
    small, under, over = len(shifts) == 1, [], []
    mesh, hue = _mesh(ends[0], labels[shown]), hues(labels, like)
    called = shown if numbers is None else numbers[shown]
    view_width = width if small or stacked else width / 2
    size = float(np.clip(0.25 * view_width / np.sqrt(len(shown) + 1), 3.5, 8))
    for label in np.unique(labels).tolist():
        mine, shade = labels[shown] == label, colour(hue(label))
        group = {"legendgroup": str(label)}
        if label >= 0:
            tint = {"fill": "toself", "fillcolor": translucent(shade, 0.36)}
            triangles = ends[:, mesh[mine[mesh[:, 0]]]].reshape(-1, 3, 2)
            under.append(_path(list(triangles), shade, 0) | tint | group)
        if links:
            joined = ends[:, mine][:, :: 1 + len(shown) // MAX_LINKS].swapaxes(0, 1)
            under.append(_path(list(joined), translucent(shade, 0.6), 0.8) | group)
        rim = {"width": size / 10, "color": CASING}
        marker = {
            "size": size if label >= 0 else 4,
            "color": shade,
            "symbol": symbol(hue(label)),
            "line": rim,
        }
        dots = _dots(ends[:, mine].reshape(-1, 2), marker)
        dots |= {"type": "scattergl" if len(shown) > MAX_SVG else "scatter", "showlegend": not small}
        dots |= {"name": entry(label, np.count_nonzero(labels == label)), "legendrank": label % 1000}
        places = np.column_stack([called[mine], matches[shown[mine]].round(1)])
        hover = {"customdata": np.tile(places, (len(ends), 1)), "hovertemplate": _MATCH}
        over.append(dots | hover | group)
    return _figure(under + over, layout, width, legend=not small)


def _figure(traces: list[dict[str, Any]], layout: dict[str, Any], width: int, legend: bool = True) -> Figure:
    across, down = (abs(np.ptp(layout[name]["range"])) for name in ("xaxis", "yaxis"))
    below = (34 if width > 500 else 70) * legend
    return figure(
        traces,
        height=int(np.clip(width * down / across, 120, TALLEST)) + below,
        margin={"l": 0, "r": 0, "t": 0, "b": below},
        legend={"orientation": "h", "x": 0.5, "xanchor": "center", "y": 0, "yanchor": "top"}
        | {"itemsizing": "constant", "bgcolor": "rgba(0,0,0,0)"},
        showlegend=legend,
        meta="stacked",
        **layout,
    )


def _dots(points: Floats, marker: dict[str, Any]) -> dict[str, Any]:
    return {"type": "scatter", "mode": "markers", "x": points[:, 0], "y": points[:, 1], "marker": marker}


def _path(pieces: Sequence[Floats], shade: str, thickness: float) -> dict[str, Any]:
    """Separate strokes in one trace."""
    gap = np.full((1, 2), np.nan)
    x, y = np.vstack([*(part for piece in pieces for part in (piece, gap)), gap]).T.round(2)
    quiet = {"showlegend": False, "hoverinfo": "skip"}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "line": {"color": shade, "width": thickness},
    } | quiet


def _rim(model: Circle | Ellipse) -> Floats:
    """The whole curve, seen or not."""
    return replace(model, arc=(0, 2 * np.pi), pieces=()).sketch().curve


def _caption(label: int, outline: Outline, zoom: float) -> str:
    name = entry(label, len(outline.members))
    if isinstance(outline.model, Circle):
        return f"{name}: radius {zoom * outline.model.radius:.1f} px"
    if isinstance(outline.model, Ellipse):
        return "{}: semi-axes {:.1f} and {:.1f} px".format(name, *zoom * outline.model.axes)
    return f"{name}: {zoom * outline.length:.0f} px long"


def _mesh(points: Floats, labels: Indices) -> Indices:
    """Triangles, as rows of corners, that join neighbouring members of one cluster."""
    rows = np.flatnonzero(labels >= 0)
    if not 4 <= len(rows) <= MAX_SVG:
        return np.empty((0, 3), int)
    # Joggled, so that repeated points and points on one line pass.
    triangles = rows[Delaunay(points[rows] - points[rows[0]], qhull_options="QJ").simplices]
    sides = np.linalg.norm(points[triangles] - points[np.roll(triangles, 1, axis=1)], axis=2).max(axis=1)
    return triangles[(np.ptp(labels[triangles], axis=1) == 0) & (sides <= 4 * np.median(sides))]
