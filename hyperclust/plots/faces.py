"""Figures of image sets: galleries, one tuple's singular values, and the clusters' basis images."""

import math
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.datasets.image_set import ImageSet
from hyperclust.metrics import aligned_labels
from hyperclust.plots import theme
from hyperclust.plots.mosaic import caption
from hyperclust.plots.pictures import Picture, dots_picture
from hyperclust.plots.support import key_traces, magnification
from hyperclust.plots.theme import Figure
from hyperclust.solver.trace import Trace

MAX_THUMBNAILS = 700
# In pixels of the thumbnails: the space between two of them.
GAP = 4
# In pixels of the screen: a gallery's usual width, and the least that each face gets of it.
WIDTH, SMALLEST = 1000, 44


@dataclass(frozen=True, eq=False)
class Sheet:
    """Thumbnails in bands, sent to the browser as one picture.

    `centres` has shape (images, 2), with NaN for those not shown. `layout` draws the picture.
    """

    centres: Floats
    layout: dict[str, Any]


def sheet(
    images: Floats, bands: Sequence[tuple[str, str, Indices]], across: int, opacity: float = 1
) -> Sheet:
    """Lay out bands, each a title (or ""), a colour and the rows of `images`, `across` to a line."""
    height, width = images.shape[1:]
    step = np.array([width + GAP, height + GAP])
    corners, shapes, titles, top = np.full((len(images), 2), np.nan), [], [], 0
    for title, colour, rows in bands:
        top += round(max(0.035 * across, 0.4) * step[0]) if title else GAP
        lines, columns = np.divmod(np.arange(len(rows)), across)
        corners[rows] = np.column_stack([columns, lines]) * step + (GAP, top + GAP)
        (right, bottom), (last, _) = corners[rows].max(axis=0) + step, corners[rows[-1]] + step
        notch = bottom - step[1]
        outline = f"M0,{top}H{right}V{notch}H{last}V{bottom}H0Z"
        shapes.append(
            {"type": "path", "path": outline, "layer": "below", "fillcolor": colour, "line": {"width": 0}}
        )
        if title:
            titles.append(caption(title, x=0, y=top, xref="x", yref="y", xanchor="left", yanchor="bottom"))
        top = int(bottom)
    canvas = np.zeros((top, across * step[0] + GAP, 2), np.uint8)
    for row in np.flatnonzero(~np.isnan(corners[:, 0])):
        x, y = corners[row].astype(int)
        canvas[y : y + height, x : x + width] = np.dstack([255 * images[row], np.full((height, width), 255)])
    buffer = BytesIO()
    Image.fromarray(canvas).save(buffer, "WEBP", quality=88, method=0)
    source = f"data:image/webp;base64,{b64encode(buffer.getvalue()).decode()}"
    place = {"xref": "x", "yref": "y", "x": 0, "y": 0, "sizex": canvas.shape[1], "sizey": top}
    hidden = {"visible": False, "constrain": "domain"}
    layout = {
        "images": [{"source": source, "layer": "below", "sizing": "stretch", "opacity": opacity, **place}],
        "shapes": shapes,
        "annotations": titles,
        "xaxis": hidden | {"range": [0, canvas.shape[1]]},
        "yaxis": hidden | {"range": [top, 0], "scaleanchor": "x", "constraintoward": "top"},
    }
    return Sheet(corners + np.array([width, height]) / 2, layout)


def _grouped(
    faces: ImageSet,
    labels: Indices,
    like: Indices | None,
    *,
    titled: bool,
    opacity: float = 1,
    narrow: bool = False,
) -> Sheet:
    """A band for each cluster and one for the ungrouped. Past the limit, mistakes are shown first."""
    share, wrong = min(1, MAX_THUMBNAILS / len(labels)), _mistakes(faces, labels)
    hue, bands = theme.hues(labels, like), []
    for label in sorted(set(labels.tolist()), key=lambda label: (label < 0, label)):
        rows = np.flatnonzero(labels == label)
        shown = rows[np.argsort(~wrong[rows], kind="stable")][: math.ceil(share * len(rows))]
        title = theme.entry(label, len(rows)) + (f", {len(shown)} shown" if len(shown) < len(rows) else "")
        tint = theme.translucent(theme.colour(hue(label)), opacity)
        bands.append((title if titled else "", tint, np.sort(shown)))
    sizes = np.array([len(rows) for *_, rows in bands])
    # The number to a line that lets the thumbnails be largest in a frame about 3 wide to 2 high.
    counts = range(8, WIDTH // SMALLEST + 1 if titled else 60)
    across = min(counts, key=lambda count: max(count, 1.7 * np.ceil(sizes / count).sum()))
    return sheet(faces.images**0.8, bands, 5 if narrow else across, opacity)


def _mistakes(faces: ImageSet, labels: Indices) -> Mask:
    if faces.labels is None:
        return np.zeros(len(labels), bool)
    return aligned_labels(faces.labels, labels) != aligned_labels(faces.labels, faces.labels)


def gallery_figure(
    faces: ImageSet,
    labels: Indices,
    *,
    like: Indices | None = None,
    chosen: Sequence[int] = (),
    support: Floats | None = None,
    epsilon: float = 1,
    small: bool = False,
    narrow: bool = False,
    height: int = 600,
) -> Figure:
    """Each cluster as a gallery, with mistakes marked, in the colours of the truth or of the labels `like`.

    With each image's x as `support`, a dot tells the maximizers' supports from what refinement added.
    """
    laid = _grouped(faces, labels, faces.labels if like is None else like, titled=not small, narrow=narrow)
    tall = laid.layout["yaxis"]["range"][0]
    if narrow:
        height = 24 + round(350 * tall / laid.layout["xaxis"]["range"][1])
    elif not small:  # Many people make the gallery longer, not their faces smaller.
        height = max(height, 24 + round(tall * SMALLEST / (faces.images.shape[2] + GAP)))
    corner = laid.centres + np.array([0.3, -0.33]) * faces.images.shape[:0:-1]

    def marks(name: str, rows: Indices, shape: str, colour: str) -> dict[str, Any]:
        marker = {
            "symbol": shape,
            "size": 9 if small else 14,
            "color": colour,
            "line": {"color": "white", "width": 1.5},
        }
        place = {"x": corner[rows, 0], "y": corner[rows, 1]}
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "marker": marker,
            "hoverinfo": "skip",
            **place,
        }

    targets = {
        "type": "scatter",
        "mode": "markers",
        "x": laid.centres[:, 0],
        "y": laid.centres[:, 1],
        "customdata": np.arange(len(labels)),
        "text": [f"{row}: {theme.escape(name)}" for row, name in enumerate(faces.names)],
        "hovertemplate": "%{text}<extra></extra>",
        "marker": {"size": 30, "color": "rgba(0,0,0,0)"},
        "showlegend": False,
    }
    wrong = np.flatnonzero(_mistakes(faces, labels))
    traces = [targets]
    if support is not None and support.any():
        rows = np.flatnonzero((support > 0) | (labels >= 0))
        foot, held = (
            laid.centres[rows] + np.array([-0.32, 0.34]) * faces.images.shape[:0:-1],
            support[rows] > 0,
        )
        size = np.clip(70 / len(labels) ** 0.5, 4, 10) * np.where(held, magnification(support[rows]), 1)
        marker = {"size": size.round(1), "symbol": np.where(held, "circle", "circle-open").tolist()}
        marker |= {"color": "white", "opacity": 1, "line": {"width": 1.5, "color": "#1c2330"}}
        dots = {"x": foot[:, 0], "y": foot[:, 1], "mode": "markers", "marker": marker}
        traces += [dots | {"hoverinfo": "skip", "showlegend": False}, *key_traces(epsilon, not held.all())]
    if len(chosen):
        traces.append(marks("chosen", np.array(chosen), "circle", theme.GOOD))
    elif len(wrong):
        traces.append(marks("mistake", wrong, "x", theme.BAD))
    margin = {"l": 0, "r": 0, "t": 0 if small else 24, "b": 0}
    return theme.figure(
        traces, height=height, margin=margin, showlegend=not small, meta="stacked", **laid.layout
    )


def faces_picture(trace: Trace, faces: ImageSet, labels: Indices, start: int | None) -> Picture:
    """The convergence player's picture: a dot on each thumbnail."""
    laid = _grouped(faces, labels, faces.labels, titled=False, opacity=0.75)
    layout = {key: laid.layout[key] for key in ("images", "xaxis", "yaxis")}
    below = laid.centres + np.array([0, 0.22 * faces.images.shape[1]])
    return dots_picture(trace, below, start=start, layout=layout, largest=22)


def tuple_figure(faces: ImageSet, rows: Sequence[int], labels: Indices) -> Figure:
    """The chosen images, large."""
    laid = sheet(faces.images[list(rows)] ** 0.8, [("", theme.FAINT, np.arange(len(rows)))], len(rows))
    foot = {"y": laid.layout["yaxis"]["range"][0], "xref": "x", "yref": "y", "yanchor": "top"}
    hue = theme.hues(labels, faces.labels)
    names = [
        caption(f"<b>{row}</b>", theme.colour(hue(labels[row])), x=x, **foot)
        for row, x in zip(rows, laid.centres[:, 0], strict=True)
    ]
    margin = {"l": 0, "r": 0, "t": 10, "b": 24}
    return theme.figure([], height=200, margin=margin, **laid.layout | {"annotations": names})


def spectrum_figure(values: Floats) -> Figure:
    """A tuple's singular values. The last is what the subspace leaves unexplained."""
    shown = np.maximum(values, 1e-4)
    bars = {
        "type": "bar",
        "x": [f"s<sub>{number + 1}</sub>" for number in range(len(values))],
        "y": shown,
        "text": [f"{value:.3f}" for value in values],
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "marker": {"color": [theme.INK] * (len(values) - 1) + [theme.PALETTE[1]]},
    }
    lowest = min(-2, math.floor(math.log10(shown.min()) - 0.1))
    scale = theme.axis("singular value", type="log", range=[lowest, 0.7], dtick=1)
    return theme.figure([bars], height=200, yaxis=scale, xaxis=theme.axis(showgrid=False))


def basis_figure(basis: Floats, shape: tuple[int, ...], hue: int, *, height: int = 420) -> Figure:
    """The rows of a cluster's basis as images. Zero is black in the first, and mid-grey in the others."""
    rows = basis / np.maximum(np.quantile(np.abs(basis), 0.995, axis=1, keepdims=True), 1e-12)
    rows[1:] = 0.5 + rows[1:] / 2
    laid = sheet(
        rows.clip(0, 1).reshape(-1, *shape), [("", theme.colour(hue), np.arange(len(rows)))], len(rows)
    )
    return theme.figure([], height=height, margin={"l": 0, "r": 0, "t": 20, "b": 0}, **laid.layout)
