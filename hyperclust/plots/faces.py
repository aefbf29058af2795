"""Figures of image sets: galleries, and one tuple with its singular values."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.datasets.image_set import ImageSet
from hyperclust.metrics import aligned_labels
from hyperclust.plots import theme
from hyperclust.plots.mosaic import caption
from hyperclust.plots.pictures import Stage
from hyperclust.plots.sheets import GAMMA, GAP, Sheet, sheet
from hyperclust.plots.support import key_traces, magnification
from hyperclust.plots.theme import Figure

MAX_THUMBNAILS = 700
MAX_SHUFFLED = 120
FEW_LINES = 5
# In pixels of the screen: a gallery's usual width, and the least that each face gets of it.
WIDTH, SMALLEST = 1000, 44
# The share of a figure's width that the shuffled input takes.
INPUT_SHARE = 0.3


def _grouped(
    faces: ImageSet,
    labels: Indices,
    like: Indices | None,
    *,
    titled: bool,
    opacity: float = 1,
    width: float = WIDTH,
) -> Sheet:
    """A band for each cluster and one for the ungrouped. Past the limit, mistakes are shown first."""
    share, wrong = min(1, MAX_THUMBNAILS / len(labels)), _mistakes(faces, labels)
    hue, bands = theme.hues(labels, like), []
    for label in sorted(set(labels.tolist()), key=lambda label: (label < 0, label)):
        rows = np.flatnonzero(labels == label)
        shown = rows[np.argsort(~wrong[rows], kind="stable")][: math.ceil(share * len(rows))]
        title = theme.entry(label, len(rows)) + (f", {len(shown)} shown" if len(shown) < len(rows) else "")
        bands.append((title if titled else "", theme.colour(hue(label)), np.sort(shown)))
    sizes = np.array([len(rows) for *_, rows in bands])
    # The number to a line that lets the thumbnails be largest in a frame about 3 wide to 2 high.
    counts = range(8, max(10, int(width // SMALLEST)) + 1 if titled else 60)
    across = min(counts, key=lambda count: max(count, 1.7 * np.ceil(sizes / count).sum()))
    return sheet(faces.images**GAMMA, bands, across, opacity)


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
    with_input: bool = False,
    small: bool = False,
    narrow: bool = False,
    height: int = 600,
) -> Figure:
    """Each cluster as a gallery, with mistakes marked, in the colours of the truth or of the labels `like`.

    With each image's x as `support`, a dot tells the maximizers' supports from what refinement added.
    `with_input` puts the images beside it in a shuffled order, which is all that the method knows.
    """
    width = 350 if narrow else WIDTH * (1 - INPUT_SHARE * with_input)
    laid = _grouped(faces, labels, faces.labels if like is None else like, titled=not small, width=width)
    tall = laid.layout["yaxis"]["range"][0]
    if narrow:
        height = 24 + round(350 * tall / laid.layout["xaxis"]["range"][1])
    elif (
        not small and len(np.unique(laid.centres[:, 1])) > FEW_LINES
    ):  # Many people make the gallery longer, not their faces smaller.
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
        size = np.clip((40 if narrow else 60) / len(labels) ** 0.5, 4, 10) * np.where(
            held, magnification(support[rows]), 1
        )
        marker = {"size": size.round(1), "symbol": np.where(held, "circle", "circle-open").tolist()}
        marker |= {"color": "white", "opacity": 1, "line": {"width": 1.5, "color": "#1c2330"}}
        dots = {"x": foot[:, 0], "y": foot[:, 1], "mode": "markers", "marker": marker}
        traces += [dots | {"hoverinfo": "skip", "showlegend": False}, *key_traces(epsilon, not held.all())]
    if len(chosen):
        traces.append(marks("chosen", np.array(chosen), "circle", theme.GOOD))
    elif len(wrong):
        traces.append(marks("mistake", wrong, "x", theme.BAD))
    margin = {"l": 0, "r": 0, "t": 0 if small else 24, "b": 0}
    spec = theme.figure(
        traces, height=height, margin=margin, showlegend=not small, meta="stacked", **laid.layout
    )
    if with_input:
        _add_input(spec["layout"], faces, narrow)
    return spec


def _add_input(layout: dict[str, Any], faces: ImageSet, narrow: bool) -> None:
    """The shuffled images on the axes x2 and y2: left of the gallery, or on a phone under it."""
    rows = np.random.default_rng(0).permutation(len(faces.names))[:MAX_SHUFFLED]
    title = "the input, shuffled" + f" ({len(rows)} of {len(faces.names):,})" * (len(rows) < len(faces.names))
    across = max(4, round(math.sqrt(len(rows) * (3 if narrow else 0.75))))
    shuffled = sheet(faces.images[rows] ** GAMMA, [(title, theme.INK, np.arange(len(rows)))], across).layout
    for kind in ("images", "annotations"):
        layout[kind] += [item | {"xref": "x2", "yref": "y2"} for item in shuffled[kind]]
    layout["xaxis2"] = shuffled["xaxis"] | {"anchor": "y2"}
    layout["yaxis2"] = shuffled["yaxis"] | {"anchor": "x2", "scaleanchor": "x2"}
    if narrow:
        added = round(350 * shuffled["yaxis"]["range"][0] / shuffled["xaxis"]["range"][1])
        layout["height"] += added + 16
        layout["yaxis2"]["domain"] = [0, added / layout["height"]]
        layout["yaxis"]["domain"] = [(added + 16) / layout["height"], 1]
    else:
        layout["xaxis2"]["domain"], layout["xaxis"]["domain"] = [0, INPUT_SHARE], [INPUT_SHARE + 0.03, 1]
        layout["legend"] |= {"x": INPUT_SHARE + 0.03}


def faces_stage(faces: ImageSet, labels: Indices, like: Indices) -> Stage:
    """For the player: a dot's place on each thumbnail."""
    laid = _grouped(faces, labels, like, titled=False, opacity=0.75)
    layout = {key: laid.layout[key] for key in ("images", "xaxis", "yaxis")}
    return Stage(laid.centres + np.array([0, 0.22 * faces.images.shape[1]]), layout, largest=20)


def tuple_figure(faces: ImageSet, rows: Sequence[int], like: Indices) -> Figure:
    """The chosen images, large, over their numbers in the colours `like`."""
    laid = sheet(faces.images[list(rows)] ** GAMMA, [("", theme.OUTLIER, np.arange(len(rows)))], len(rows))
    foot = {"y": laid.layout["yaxis"]["range"][0], "xref": "x", "yref": "y", "yanchor": "top"}
    names = [
        caption(f"<b>{row}</b>", theme.colour(like[row]), x=x, **foot)
        for row, x in zip(rows, laid.centres[:, 0], strict=True)
    ]
    margin = {"l": 0, "r": 0, "t": 10, "b": 24}
    return theme.figure([], height=170, margin=margin, **laid.layout | {"annotations": names})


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
    return theme.figure([bars], height=170, yaxis=scale, xaxis=theme.axis(showgrid=False))
