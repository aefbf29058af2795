"""Labelled points with their fitted lines, circles or planes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hyperclust.affinities.geometric import broken
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.result import Cluster
from hyperclust.plots.support import key_traces, magnification, support_of
from hyperclust.plots.theme import (
    INK,
    OUTLIER,
    Figure,
    axis,
    colour,
    entry,
    escape,
    figure,
    hues,
    symbol,
    translucent,
)

MAX_DRAWN = 20_000
# Past this many points SVG is slow, and past this many clusters a legend hides the picture.
MAX_SVG, MAX_LEGEND = 2_500, 12


def thinned(labels: Indices, limit: int) -> Indices:
    """About `limit` rows to draw, evenly, but never so few of a small cluster that it vanishes."""
    if len(labels) <= limit:
        return np.arange(len(labels))
    sizes = np.bincount(labels + 1)
    chance = np.maximum(limit / len(labels), min(100, limit / len(sizes)) / np.maximum(sizes, 1))
    return np.flatnonzero(np.random.default_rng(0).random(len(labels)) < chance[labels + 1])


def _bounds(points: Floats, slack: float = 2) -> Floats:
    """A (low, high) row for each coordinate, with a margin.

    Points further from the bulk than `slack` times its size do not stretch it.
    """
    if not len(points):
        return np.tile([-1.0, 1.0], (points.shape[1], 1))
    inner = np.quantile(points[:: 1 + len(points) // MAX_DRAWN], [0.02, 0.98], axis=0, method="nearest")
    reach = slack * np.ptp(inner, axis=0).max() or np.inf
    near = points[((points >= inner[0] - reach) & (points <= inner[1] + reach)).all(axis=1)]
    low, high = near.min(axis=0), near.max(axis=0)
    margin = 0.04 * (high - low).max() or 1.0
    return np.column_stack([low - margin, high + margin])


def plane_axes(points: Floats, names: Sequence[str] = ()) -> dict[str, Any]:
    """Equal-scale axes round the first two coordinates."""
    ranges = _bounds(points[:, :2]).tolist()
    x, y = (axis(escape(names[i]) if names else None, range=ranges[i]) for i in (0, 1))
    return {"xaxis": x, "yaxis": y | {"scaleanchor": "x"}}


def points_figure(
    points: Floats,
    labels: Indices,
    clusters: Mapping[int, Cluster] | Sequence[Cluster] = (),
    *,
    sigma: float | None = None,
    epsilon: float | None = None,
    names: Sequence[str] = (),
    like: Indices | None = None,
    numbers: Indices | None = None,
    frame: Floats | None = None,
    small: bool = False,
    height: int = 600,
) -> Figure:
    """Points coloured by label (-1 is grey), in 3D if they have three or more coordinates.

    Args:
        clusters: By label. Their models are drawn.
        sigma: σ_d, drawn in the plane as a band round each model and as a scale bar.
        epsilon: ε. If it is given, the supports are solid and sized by x, and the other members hollow.
        names: The axes' titles.
        like: Labels whose colours the clusters take, such as the truth.
        numbers: What to call each row; by default its place from 0.
        frame: Points that the view just holds. By default, the bulk of those drawn.
        small: A thumbnail: no legend or ticks, and fewer points.
    """
    found = clusters if isinstance(clusters, Mapping) else dict(enumerate(clusters))
    if points.shape[1] == 1:
        points, names = (
            np.column_stack([points, np.arange(len(points))]),
            [*names[:1], "row"][: 2 * len(names)],
        )
    solid = points.shape[1] >= 3
    x = support_of(found.values() if epsilon else (), len(labels))
    rows = np.union1d(thinned(labels, MAX_SVG if small else MAX_DRAWN), np.flatnonzero(x)[:MAX_SVG])
    kind = "scatter3d" if solid else "scatter" if len(rows) <= MAX_SVG * 1.2 else "scattergl"
    size = float(np.clip(34 / max(len(rows), 1) ** 0.26, 2.5, 9)) * (0.6 if small or solid else 1)

    hue = hues(labels, like)
    traces = [
        trace | {"legendgroup": str(label), "showlegend": False, "hoverinfo": "skip"}
        for label, cluster in found.items()
        for trace in _model(cluster.model, colour(hue(label)), sigma, solid)
    ]
    if solid and len(found) > MAX_LEGEND:
        traces = []  # So many overlapping faces would hide the points.
    for label in np.unique(labels[rows]).tolist():
        shown = rows[labels[rows] == label]
        shown = shown[np.argsort(-x[shown], kind="stable")]  # The legend shows the first point's mark.
        name = entry(label, np.count_nonzero(labels == label))
        traces.append(
            _coordinates(points[shown])
            | {
                "type": kind,
                "mode": "markers",
                "name": name,
                "legendgroup": str(label),
                "legendrank": 1 + (label if label >= 0 else len(labels)),
                "showlegend": label < MAX_LEGEND,
                "customdata": shown if numbers is None else numbers[shown],
                "hovertemplate": f"row %{{customdata}}<br>{name}<extra></extra>",
                "marker": _marker(hue(label), size, x[shown] if x.any() else None, kind),
            }
        )
    if epsilon and x.any():
        traces += key_traces(epsilon, bool((labels[x == 0] >= 0).any()), kind)

    frame = points[rows] if frame is None else frame
    layout = _space(frame, names, small) if solid else plane_axes(frame, names)
    notes = [f"{len(rows):,} of {len(labels):,} points drawn"] if len(rows) < len(labels) else []
    axes = [layout.get("scene", layout)[f"{letter}axis"] for letter in "xyz"[: points.shape[1]]]
    low, high = np.transpose([each["range"] for each in axes])
    outside = ((points[rows, :3] < low) | (points[rows, :3] > high)).any(axis=1).sum()
    notes += [f"{outside:,} distant, out of view"] if outside and not small else []
    notes += [f"the first 3 of {points.shape[1]} coordinates"] if points.shape[1] > 3 else []
    corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "showarrow": False}
    corner["yanchor"] = "top" if small else "bottom"
    layout["annotations"] = [corner | {"text": "; ".join(notes), "font": {"size": 12}}] if notes else []
    if sigma and not solid:
        _add_scale_bar(layout, sigma)
    if small:
        layout |= {"showlegend": False, "margin": {"l": 0, "r": 0, "t": 0, "b": 20 if notes else 0}}
        for name in () if solid else ("xaxis", "yaxis"):
            layout[name] |= {"visible": False}
    spec = figure(traces, height=height, **layout)
    spec["layout"]["legend"] |= {"itemsizing": "constant", "tracegroupgap": 0, "traceorder": "normal"}
    return spec


def _marker(label: int, size: float, x: Floats | None, kind: str) -> dict[str, Any]:
    usual = size * (0.7 if label < 0 else 1)
    marker = {"color": colour(label), "symbol": symbol(label), "size": usual, "line": {"width": 0}}
    if x is not None:
        marker["size"] = np.where(x > 0, max(size, 6) * magnification(x), 0.85 * usual).round(1)
    if x is not None and label >= 0:
        marker |= {"symbol": np.where(x > 0, symbol(label), "circle-open").tolist()}
        if kind != "scatter":  # WebGL draws an open mark by its line alone.
            marker["line"] = {"width": 1.5, "color": colour(label)}
    return marker | {"opacity": 0.65 if label < 0 else 0.95}


def _coordinates(points: Floats) -> dict[str, Any]:
    return dict(zip("xyz", points.T, strict=False))


def _space(points: Floats, names: Sequence[str], small: bool) -> dict[str, Any]:
    """Equal-scale axes in 3D, with the longest side fitted to the view."""
    # A scanner's few far returns would shrink the room that it stands in to a speck.
    bounds = _bounds(points[:, :3], slack=0.15)
    sides = np.ptp(bounds, axis=1)
    scene: dict[str, Any] = {
        "aspectmode": "manual",
        "aspectratio": dict(zip("xyz", 1.9 * sides / np.linalg.norm(sides), strict=True)),
        "camera": {"eye": {"x": 1.45, "y": 1.3, "z": 0.8}, "center": {"x": 0, "y": 0, "z": -0.12}},
    }
    for letter, title, span in zip("xyz", names or "xyz", bounds.tolist(), strict=False):
        scene[f"{letter}axis"] = {
            "title": {"text": "" if small else escape(title)},
            "range": span,
            "showticklabels": not small,
            "gridcolor": OUTLIER,
        } | dict.fromkeys(("showbackground", "showspikes", "zeroline"), False)
    return {"scene": scene}


def _add_scale_bar(layout: dict[str, Any], sigma: float) -> None:
    left, (bottom, top) = layout["xaxis"]["range"][0], layout["yaxis"]["range"]
    layout["yaxis"]["range"][0] -= 0.04 * (top - bottom)
    place = {"xref": "x", "yref": "paper"}
    layout["shapes"] = [
        place
        | {
            "type": "rect",
            "x0": left,
            "x1": left + sigma,
            "y0": 0.01,
            "y1": 0.03,
            "fillcolor": INK,
            "line": {"width": 0},
        }
    ]
    layout["annotations"].append(
        place
        | {
            "x": left + sigma,
            "y": 0.02,
            "xanchor": "left",
            "yanchor": "middle",
            "xshift": 3,
            "showarrow": False,
        }
        | {"text": f"σ<sub>d</sub> = {sigma:.3g}"}
    )


def _model(model: object, tint: str, sigma: float | None, solid: bool) -> list[dict[str, Any]]:
    """A model's curve or outline, over a band of ±σ_d in the plane or a translucent face in space."""
    if not (hasattr(model, "sketch") and (sketch := model.sketch())):
        return []
    curve = sketch.curve
    line = {"type": "scatter3d" if solid else "scatter", "mode": "lines"}
    if sigma and sketch.normals is not None and not solid:
        # One path a piece, along the curve and back and then round the band: each trace costs a millisecond.
        reach, breaks = np.broadcast_to(sigma * sketch.normals, curve.shape), np.isnan(curve[:, 0])
        runs = (rows[~breaks[rows]] for rows in np.split(np.arange(len(curve)), np.flatnonzero(breaks)))
        path = broken(
            np.vstack([curve[run], curve[run[::-1]], (curve + reach)[run], (curve - reach)[run[::-1]]])
            for run in runs
        )
        stroke = {"line": {"color": translucent(tint, 0.55), "width": 1}}
        return [line | _coordinates(path) | stroke | {"fill": "toself", "fillcolor": translucent(tint, 0.15)}]
    traces = [line | _coordinates(curve) | {"line": {"color": tint, "width": 3 if solid else 1.5}}]
    if sketch.faces is not None:
        face = {"type": "mesh3d", "color": tint, "opacity": 0.18}
        traces.append(
            face
            | _coordinates(np.where(np.isnan(curve), curve[0], curve))
            | dict(zip("ijk", sketch.faces.T, strict=True))
        )
    return traces
