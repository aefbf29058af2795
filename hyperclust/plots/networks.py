"""A graph coloured by its groups: drawn if it is small, and as a reordered matrix if it is not."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from hyperclust.affinities.adjacency import Adjacency
from hyperclust.affinities.hypergraph import Hypergraph, as_adjacency
from hyperclust.arrays import Floats, Indices
from hyperclust.plots.blocks import reordered_figure
from hyperclust.plots.mosaic import Panel, mosaic
from hyperclust.plots.theme import (
    BAD,
    OUTLIER,
    Figure,
    colour,
    entry,
    escape,
    figure,
    hues,
    symbol,
    translucent,
)

if TYPE_CHECKING:
    import networkx as nx

MAX_DRAWN_NODES, MAX_DRAWN_EDGES = 400, 3000
HIDDEN = {"visible": False}
# Lines come in so many widths, since a trace has only one.
WIDTHS = 6

GraphLike: TypeAlias = "Adjacency | Hypergraph | nx.Graph"


def is_drawn(graph: Adjacency) -> bool:
    """Whether a graph is small enough for dots and lines."""
    return len(graph.nodes) <= MAX_DRAWN_NODES and len(graph.indices) <= 2 * MAX_DRAWN_EDGES


def node_positions(graph: Adjacency) -> Floats | None:
    """Fruchterman and Reingold's spring layout, or None for a graph that is summarized.

    networkx's takes six times as long on 64 nodes, which is more than all the rest of a slider's move.
    """
    if not is_drawn(graph):
        return None
    linked, size = (graph.matrix.toarray() > 0).astype(np.float32), len(graph.nodes)
    shared, degrees = linked @ linked, linked.sum(axis=1)
    # An edge pulls harder the more neighbours its ends share, which draws communities apart.
    pulls = linked * (0.4 + 4 * shared / np.maximum(degrees[:, None] + degrees - shared, 1))
    places, rest = np.random.default_rng(0).random((size, 2), np.float32) - 0.5, 1.8 / (size + 1) ** 0.5
    for stride in np.linspace(0.1, 0, 120, endpoint=False, dtype=np.float32):
        squared = np.maximum(sum(np.square(axis[:, None] - axis) for axis in places.T), 1e-4)
        push = rest**2 / squared - pulls * np.sqrt(squared) / rest
        force = push.sum(axis=1, keepdims=True) * places - push @ places
        # A weak spring to the centre keeps unconnected pieces from flying off.
        force -= 0.3 / rest * places * np.hypot(*places.T)[:, None]
        places += stride * force / np.maximum(np.hypot(*force.T), 0.01)[:, None]
    return (places / (abs(places).max(initial=0) or 1)).astype(float).round(3)


def segments(starts: Floats, ends: Floats, line_colour: str, width: float = 1) -> dict[str, Any]:
    """One trace of straight lines, each from a row of `starts` to that of `ends`."""
    points = np.stack([starts, ends, np.full(np.shape(starts), np.nan)], axis=1).reshape(-1, 2)
    x, y = points.T.copy()
    return {
        "x": x,
        "y": y,
        "mode": "lines",
        "line": {"color": line_colour, "width": width},
        "hoverinfo": "skip",
    }


def network_figure(
    graph: GraphLike,
    labels: Indices,
    positions: Floats | None = None,
    *,
    last_cut: Indices | None = None,
    like: Indices | None = None,
) -> Figure:
    """The nodes in their groups' colours, grey for −1. A hyperedge is drawn as its pairs.

    `last_cut` is 1 on one side of a cut, −1 on the other and 0 elsewhere; its edges stand out.
    A heavier edge is wider. A drawn graph takes the colours of the labels `like`.
    """
    graph = as_adjacency(graph)
    if not is_drawn(graph):
        return reordered_figure(graph.matrix, (labels, labels), (graph.nodes, graph.nodes), ticks=False)
    positions = node_positions(graph) if positions is None else positions
    assert positions is not None
    (ends, weights), hue = graph.edges(), hues(labels, like)
    tails, heads = ends.T
    shared = np.where(labels[tails] == labels[heads], labels[tails], -1)
    lines = [
        (shared == label, translucent(colour(hue(label)), 0.3 if label < 0 else 0.45), 0)
        for label in np.unique(shared)
    ]
    if last_cut is not None:
        lines.append((last_cut[tails] * last_cut[heads] < 0, BAD, 1))
    widths = _widths(weights)
    traces = [
        segments(
            positions[tails[at & (widths == width)]],
            positions[heads[at & (widths == width)]],
            tint,
            width + more,
        )
        for at, tint, more in lines
        for width in np.unique(widths[at]).tolist()
    ]
    groups = [entry(label, np.count_nonzero(labels == label)) for label in labels]
    dots = {
        "x": positions[:, 0],
        "y": positions[:, 1],
        "mode": "markers",
        "marker": {
            "color": [colour(hue(label)) for label in labels],
            "symbol": [symbol(hue(label)) for label in labels],
            "size": np.where(labels < 0, 0.7, 1) * np.clip(90 / np.sqrt(len(labels) + 1), 6, 14),
            "opacity": 1,
            "line": {"color": translucent(OUTLIER, 0.5), "width": 0.5},
        },
        "hovertext": [f"{escape(node)}<br>{group}" for node, group in zip(graph.nodes, groups, strict=True)],
        "hoverinfo": "text",
    }
    return figure([*traces, dots], showlegend=False, xaxis=HIDDEN, yaxis=HIDDEN)


def _widths(weights: Floats) -> Floats:
    if not len(weights) or not np.ptp(weights):
        return np.ones(len(weights))
    return 0.7 * (1 + np.rint((WIDTHS - 1) * (weights - weights.min()) / np.ptp(weights)))


def methods_figure(
    graph: GraphLike,
    labellings: Mapping[str, Indices],
    positions: Floats | None = None,
    *,
    like: Indices | None = None,
    stacked: bool = False,
) -> Figure:
    """One panel for each named labelling, two across."""
    graph, rows = as_adjacency(graph), (len(labellings) + 1) // 2
    positions = node_positions(graph) if positions is None else positions
    panels = [
        Panel(
            name,
            network_figure(graph, labels, positions, like=like),
            (0.52, 1) if index % 2 else (0, 0.48),
            (index // 2 / rows, (index // 2 + 1) / rows),
        )
        for index, (name, labels) in enumerate(labellings.items())
    ]
    return mosaic(panels, height=290 * rows, stacked=stacked)
