"""A matrix reordered so that its groups of rows and columns form blocks."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hyperclust.arrays import Floats, Indices
from hyperclust.graphs import DenseBlock
from hyperclust.graphs.densest import labels_of
from hyperclust.plots.theme import Figure, axis, colour, escape, figure

# A side longer than this is averaged down to about as many cells.
MAX_CELLS = 160
MAX_NAMED, WIDE_NAMED = 48, 64
MAX_GROUPS = 24
# In characters. A wide screen has room for longer names beside the rows.
NAME_LENGTH, WIDE_NAME_LENGTH = 24, 56
_SHADES = [[0, "rgba(128,140,160,0.07)"], [1, "rgba(112,128,160,1)"]]


class _Side(NamedTuple):
    """`means` averages rows into cells. Group g has the cells from `edges[g]` to `edges[g + 1]`."""

    means: sparse.csr_array
    edges: Indices
    names: list[str]


def blocks_figure(
    matrix: Floats | sparse.sparray,
    blocks: Sequence[DenseBlock],
    rows: Sequence[Hashable],
    columns: Sequence[Hashable],
    *,
    upright: bool = False,
) -> Figure:
    """The matrix with its dense blocks first, each outlined. `upright` turns a wide one, for a phone."""
    row_labels = labels_of([block.rows for block in blocks], len(rows))
    column_labels = labels_of([block.columns for block in blocks], len(columns))
    if upright and len(rows) < len(columns) <= MAX_NAMED:
        turned = reordered_figure(sparse.csr_array(matrix.T), (column_labels, row_labels), (columns, rows))
        turned["layout"] |= {"meta": "stacked", "height": 220 + 15 * len(columns)}
        return turned
    return reordered_figure(
        sparse.csr_array(matrix), (row_labels, column_labels), (rows, columns), wide=not upright
    )


def reordered_figure(
    matrix: sparse.csr_array,
    labels: tuple[Indices, Indices],
    names: tuple[Sequence[Hashable], Sequence[Hashable]],
    *,
    ticks: bool = True,
    wide: bool = False,
) -> Figure:
    """Rows and columns sorted by label, and within a label by their sums; −1 comes last.

    On a long side each group gets cells by the root of its size, so that a small one stays visible.
    """
    down = _side(labels[0], matrix.sum(axis=1), names[0], WIDE_NAME_LENGTH if wide else NAME_LENGTH)
    across = _side(labels[1], matrix.sum(axis=0), names[1], NAME_LENGTH)
    cells = (down.means @ matrix @ across.means.T).toarray()
    # In an averaged matrix a few cells are far fuller than the rest, and would leave those too faint.
    top = 100 if max(matrix.shape) <= MAX_CELLS else 97
    fullest = np.percentile(cells[cells > 0], top) if cells.any() else 1
    heat = {
        "type": "heatmap",
        # The root lets faint cells show beside full ones.
        "z": np.sqrt(np.minimum(cells / fullest, 1)).round(2).tolist(),
        "zmin": 0,
        "zmax": 1,
        "colorscale": _SHADES,
        "showscale": False,
        "hoverinfo": "skip",
    }
    if max(cells.shape) <= MAX_NAMED or (ticks and max(matrix.shape) <= MAX_CELLS):
        hover = [
            [
                f"{row}<br>{column}: {value:.4g}" if value else ""
                for column, value in zip(across.names, line, strict=True)
            ]
            for row, line in zip(down.names, cells, strict=True)
        ]
        heat |= {"hovertext": hover, "hoverinfo": "text", "xgap": 1, "ygap": 1}
    outlines = [
        _outline(group, across.edges[group : group + 2], down.edges[group : group + 2], labels[0])
        for group in range(min(labels[0].max(initial=-1) + 1, MAX_GROUPS))
    ]
    return figure(
        [heat, *outlines],
        showlegend=False,
        xaxis=_axis(across, len(names[1]), "columns", ticks, WIDE_NAMED if wide else MAX_NAMED)
        | {"tickangle": -60 if len(across.names) <= MAX_NAMED else -90},
        yaxis=_axis(down, len(names[0]), "rows", ticks, MAX_NAMED) | {"range": [len(cells) - 0.4, -0.6]},
    )


def _side(labels: Indices, sums: Floats, names: Sequence[Hashable], length: int) -> _Side:
    groups = np.where((labels < 0) | (labels >= MAX_GROUPS), MAX_GROUPS, labels)
    order = np.lexsort((-sums, groups))
    sizes = counts = np.bincount(groups, minlength=MAX_GROUPS + 1)
    if len(labels) > MAX_CELLS:
        counts = np.minimum(sizes, np.ceil(MAX_CELLS * np.sqrt(sizes) / np.sqrt(sizes).sum()).astype(int))
    edges, sorted_groups = np.concatenate([[0], np.cumsum(counts)]), groups[order]
    ranks = np.arange(len(order)) - (np.cumsum(sizes) - sizes)[sorted_groups]
    cells = edges[sorted_groups] + ranks * counts[sorted_groups] // sizes[sorted_groups]
    means = sparse.csr_array((1 / np.bincount(cells)[cells], (cells, order)), shape=(edges[-1], len(order)))
    firsts = order[np.flatnonzero(np.diff(cells, prepend=-1))]
    return _Side(means, edges, [_short(str(names[first]), length) for first in firsts])


def _short(text: str, length: int) -> str:
    return escape(text if len(text) <= length else text[: length - 1] + "…")


def _outline(group: int, across: Indices, down: Indices, labels: Indices) -> dict[str, Any]:
    return {
        "x": (across[[0, 1, 1, 0, 0]] - 0.5).tolist(),
        "y": (down[[0, 0, 1, 1, 0]] - 0.5).tolist(),
        "mode": "lines",
        "line": {"color": colour(group), "width": 2.5},
        "hoverinfo": "text",
        "hovertext": f"Group {group}: {np.count_nonzero(labels == group):,} down the side",
    }


def _axis(side: _Side, size: int, what: str, ticks: bool, room: int) -> dict[str, Any]:
    plain = {"showgrid": False, "range": [-0.6, len(side.names) - 0.4], "ticks": ""}
    if not ticks:
        return axis(None, showticklabels=False, **plain)
    places = list(range(0, len(side.names), -(-len(side.names) // room)))
    averaged = ", averaged into cells" if size > MAX_CELLS else ""
    title = None if len(places) == size else f"{size:,} {what}{averaged}; {len(places)} are named"
    names = [side.names[place] for place in places]
    return axis(title, tickvals=places, ticktext=names, tickfont={"size": 11}, **plain)
