"""The lecture's flow network with a minimum cut, the cuts' capacities, and the search for λ."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hyperclust.affinities.hypergraph import Hypergraph
from hyperclust.arrays import Floats, Mask
from hyperclust.graphs.lecture import MinimumCut
from hyperclust.plots.mosaic import Panel, caption, mosaic
from hyperclust.plots.networks import HIDDEN, network_figure, segments
from hyperclust.plots.theme import BAD, INK, OUTLIER, PALETTE, Figure, axis, escape, figure, translucent

# With more arcs between edges and vertices than this, the nodes on each side of the cut are merged.
MAX_DRAWN_ARCS = 700
KEPT = PALETTE[0]


def flow_figure(
    graph: Hypergraph,
    cut: MinimumCut,
    search: Sequence[MinimumCut],
    drawing: Figure | None = None,
    *,
    stacked: bool = False,
) -> Figure:
    """`cut` in the network and in the graph (`drawing`, if that is at hand), among the cuts of `search`."""
    drawing = drawing or network_figure(graph, cut.vertices - 1)
    panels = [
        Panel(
            f"Minimum cut at λ = {cut.level:.4g}: type {cut.kind}", _network(graph, cut), (0, 0.56), (0, 0.6)
        ),
        Panel("The vertices on the source's side", drawing, (0.62, 1), (0, 0.6)),
        Panel("Capacity of each type of cut", _capacities(cut, search), (0, 0.52), (0.6, 1)),
        Panel("The search for λ", _search(search), (0.62, 1), (0.6, 1)),
    ]
    return mosaic(panels, height=620, stacked=stacked)


def _network(graph: Hypergraph, cut: MinimumCut) -> Figure:
    """Four columns: source, edges, vertices and sink. The source's side is on top."""
    if len(graph.vertices) <= MAX_DRAWN_ARCS and len(graph.nodes) <= MAX_DRAWN_ARCS:
        kept_edges, kept_vertices = cut.edges, cut.vertices
        arc_edges, arc_vertices = np.repeat(np.arange(len(graph.weights)), graph.sizes), graph.vertices
        vertices = _column(2, kept_vertices, np.arange(len(graph.nodes)))
        edges = _column(1, kept_edges, -np.bincount(arc_edges, vertices[arc_vertices, 1]) / graph.sizes)
        vertex_names = [escape(node) for node in graph.nodes]
        edge_names = [escape(", ".join(map(str, graph.edge(edge)))) for edge in range(len(edges))]
    else:
        kept_edges, kept_vertices = np.unique(cut.edges), np.unique(cut.vertices)
        sides = np.repeat(cut.edges, graph.sizes), cut.vertices[graph.vertices]
        pairs = np.flatnonzero(np.bincount(2 * sides[0] + sides[1]))
        arc_edges, arc_vertices = (
            np.searchsorted(kept_edges, pairs // 2),
            np.searchsorted(kept_vertices, pairs % 2),
        )
        edges, vertices = _column(1, kept_edges, kept_edges), _column(2, kept_vertices, kept_vertices)
        edge_names = [f"{np.sum(cut.edges == side):,} edges" for side in kept_edges]
        vertex_names = [f"{np.sum(cut.vertices == side):,} vertices" for side in kept_vertices]

    ends = np.array([[0, 0.5], [3, 0.5]])
    source, sink = np.tile(ends[0], (len(edges), 1)), np.tile(ends[1], (len(vertices), 1))
    opacity = float(np.clip(6 / np.sqrt(len(arc_edges)), 0.25, 0.8))
    blue, grey, red = (
        translucent(KEPT, opacity),
        translucent(OUTLIER, opacity * 0.7),
        translucent(BAD, opacity + 0.2),
    )
    inner = kept_edges[arc_edges]
    traces = [
        segments(edges[arc_edges[~inner]], vertices[arc_vertices[~inner]], grey),
        segments(edges[arc_edges[inner]], vertices[arc_vertices[inner]], blue),
        segments(source[kept_edges], edges[kept_edges], blue),
        segments(source[~kept_edges], edges[~kept_edges], red),
        segments(vertices[~kept_vertices], sink[~kept_vertices], grey),
        segments(vertices[kept_vertices], sink[kept_vertices], red),
        _dots(edges, kept_edges, edge_names, "square"),
        _dots(vertices, kept_vertices, vertex_names, "circle"),
        _dots(ends, np.array([True, False]), ["source", "sink"], "diamond")
        | {"textposition": ["top left", "top right"]},
    ]
    headings = {0.5: "weight", 1: "<b>edges</b>", 1.5: "∞", 2: "<b>vertices</b>", 2.5: "λ"}
    return figure(
        traces,
        xaxis=HIDDEN | {"range": [-0.45, 3.35]},
        yaxis=HIDDEN | {"range": [-0.02, 1.1]},
        annotations=[caption(text, INK, x=x, y=1.06) for x, text in headings.items()],
    )


def _column(x: float, kept: Mask, keys: np.ndarray) -> Floats:
    ranks = np.argsort(np.lexsort((keys, ~kept)))
    return np.column_stack([np.full(len(kept), x), 1 - (ranks + 0.5) / len(kept)])


def _dots(points: Floats, kept: Mask, names: list[str], symbol: str) -> dict[str, Any]:
    # Above a dot in a close column, a name could be taken for its neighbour's.
    inside = len(points) <= 12 and max(map(len, names)) <= 2
    size = 18 if inside else float(np.clip(260 / len(points), 3, 13))
    return {
        "x": points[:, 0],
        "y": points[:, 1],
        "mode": "markers+text" if inside or len(points) <= 6 else "markers",
        "text": names,
        "textposition": "middle center" if inside else "top center",
        "textfont": {"color": "white", "size": 11} if inside else {},
        "cliponaxis": False,
        "hoverinfo": "text",
        "marker": {"color": np.where(kept, KEPT, OUTLIER).tolist(), "symbol": symbol, "size": size},
    }


def _capacities(cut: MinimumCut, search: Sequence[MinimumCut]) -> Figure:
    """Each cut's capacity is a line in λ, and the minimum cut is the lowest of them."""
    best = max(search, key=lambda found: found.density)
    right, total, size = 1.1 * max(cut.level, 1.3 * best.density), cut.total, len(cut.vertices)
    starts = {(total - c.inner, int(c.vertices.sum())) for c in (cut, best) if c.kind == 3}
    lines = [((total, 0), INK), ((0.0, size), PALETTE[1]), *((start, KEPT) for start in sorted(starts))]
    traces = [
        segments(np.array([[0, base]]), np.array([[right, base + slope * right]]), line_colour, 2)
        for (base, slope), line_colour in lines
    ]
    here = {"x": [cut.level], "y": [cut.capacity], "mode": "markers", "marker": {"color": BAD, "size": 11}}
    corner = {"x": right, "y": 0, "xanchor": "right", "yanchor": "bottom"}
    keys = [("3: some of each", KEPT), ("2: all sink arcs, λ|V|", PALETTE[1]), ("1: all source arcs", INK)]
    return figure(
        [*traces, here | {"hovertemplate": "minimum cut: %{y:.4g}<extra></extra>"}],
        xaxis=axis("λ", range=[0, right]),
        yaxis=axis("capacity", range=[0, 1.25 * total]),
        annotations=[caption(text, tint, **corner, yshift=16 * row) for row, (text, tint) in enumerate(keys)],
    )


def _search(search: Sequence[MinimumCut]) -> Figure:
    levels = [cut.level for cut in search]
    steps = {
        "x": list(range(1, len(search) + 1)),
        "y": levels,
        "mode": "lines+markers",
        "line": {"color": INK, "width": 1},
        "marker": {"color": [OUTLIER if cut.kind == 1 else KEPT for cut in search], "size": 8},
        "hovertext": [f"λ = {cut.level:.6g}: type {cut.kind}" for cut in search],
        "hoverinfo": "text",
    }
    top = 1.5 * max(levels)
    corner = {"x": len(search), "y": top, "xanchor": "right", "yanchor": "top"}
    keys = [("type 1: try lower", INK), ("a set is found: try higher", KEPT)]
    return figure(
        [steps],
        xaxis=axis("step of the bisection"),
        yaxis=axis("λ", range=[0, top]),
        annotations=[
            caption(text, tint, **corner, yshift=-16 * row) for row, (text, tint) in enumerate(keys)
        ],
    )
