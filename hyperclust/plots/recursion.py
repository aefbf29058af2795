"""Recursive sparse cuts after any number of splits: the graph, the sweep, the tree and the bound."""

import numpy as np

from hyperclust.arrays import Floats, Indices
from hyperclust.graphs import CutClustering, Split
from hyperclust.plots.mosaic import Panel, caption, mosaic
from hyperclust.plots.networks import HIDDEN, GraphLike, network_figure, segments
from hyperclust.plots.theme import BAD, INK, PALETTE, Figure, axis, colour, figure, hues

CURVE_POINTS = 400
MAX_TREE_SPLITS = 120


def recursion_figure(graph: GraphLike, result: CutClustering, steps: int | None = None) -> Figure:
    """The two `recursion_panels` side by side."""
    network, details = recursion_panels(graph, result, steps)
    placed = [
        panel._replace(across=(0.56 + 0.44 * panel.across[0], 0.56 + 0.44 * panel.across[1]))
        for panel in details
    ]
    return mosaic([network._replace(across=(0, 0.5)), *placed], height=590)


def recursion_panels(
    graph: GraphLike,
    result: CutClustering,
    steps: int | None = None,
    positions: Floats | None = None,
    *,
    like: Indices | None = None,
) -> tuple[Panel, list[Panel]]:
    """The graph after `steps` splits, or after all, in the colours of `like`; and how they came about."""
    steps = len(result.splits) if steps is None else steps
    split = result.splits[steps - 1] if steps else None
    sides = np.zeros(len(result.labels), int)
    if split:
        sides[split.part], sides[split.rest] = 1, -1
    labels, hue = result.labels_after(steps), hues(result.labels, like)
    tints = np.array([hue(label) for label in range(result.labels.max(initial=-1) + 1)], int)
    network = network_figure(graph, labels, positions, last_cut=sides, like=tints[labels])
    shown = f" (largest {MAX_TREE_SPLITS})" if len(result.splits) > MAX_TREE_SPLITS else ""
    panels = [
        Panel(f"Sweep of split {steps}" if split else "Sweep", _sweep(split, result), (0, 1), (0, 0.47)),
        Panel("Weight cut, and its bound", _bound(result, steps), (0, 0.52), (0.47, 1)),
        Panel(f"Tree of splits{shown}", _tree(result, steps, tints), (0.58, 1), (0.47, 1)),
    ]
    return Panel(f"After {steps} of {len(result.splits)} splits", network, (0, 1), (0, 1)), panels


def _sweep(split: Split | None, result: CutClustering) -> Figure:
    if split is None or split.sweep is None:
        reason = (
            "No split has been made."
            if split is None
            else "A single vertex is cut off:<br>no sweep is needed."
        )
        if split and not split.cut_weight:
            reason = "The parts share no edge:<br>no sweep is needed."
        blank = HIDDEN | {"range": [0, 1]}
        return figure(
            [{"x": [], "y": []}], xaxis=blank, yaxis=blank, annotations=[caption(reason, INK, x=0.5, y=0.5)]
        )
    values, chosen = split.sweep
    stride = -(-len(values) // CURVE_POINTS)
    at = np.arange((chosen - 1) % stride, len(values), stride)
    limit = result.max_conductance
    curve = {"x": at + 1, "y": values[at], "mode": "lines", "line": {"color": PALETTE[0]}}
    taken = {"x": [chosen], "y": [split.conductance], "mode": "markers", "marker": {"color": BAD, "size": 10}}
    hover = {"hovertemplate": "%{x} vertices: %{y:.3f}<extra></extra>"}
    level = segments(np.array([[0, limit]]), np.array([[len(values) + 1, limit]]), INK)
    level["line"]["dash"] = "dash"
    return figure(
        [level, curve | hover, taken | hover],
        xaxis=axis("vertices along the eigenvector"),
        yaxis=axis("conductance", rangemode="tozero"),
        annotations=[caption(f"max {limit:.3g}", INK, x=0, y=limit, xanchor="left", yanchor="top")],
    )


def _tree(result: CutClustering, steps: int, tints: Indices) -> Figure:
    """Each cluster sits over the middle of its leaves, one level under its parent."""
    # A parent is larger than its children, so the splits of the largest clusters form a tree too.
    sizes = [len(split.part) + len(split.rest) for split in result.splits]
    shown = sorted(np.argsort(sizes)[::-1][:MAX_TREE_SPLITS].tolist())
    # Cluster 0 is the whole graph, and the s-th split shown makes clusters 2s + 1 and 2s + 2.
    members: list[Indices] = [np.arange(len(result.labels))]
    parents = []
    for split in (result.splits[index] for index in shown):
        part = 0 if split.parent is None else 2 * shown.index(split.parent) + 1
        parents.append(part + (split.part[0] not in members[part]))
        members += [split.part, split.rest]
    points = _tree_layout(parents)
    done = sum(index < steps for index in shown)
    made, leaves, depth = 2 * done + 1, len(shown) + 1, -points[:, 1].min() or 1
    divided = np.isin(np.arange(made), parents[:done])
    labels = [tints[result.labels[cluster].min()] if len(cluster) else -1 for cluster in members[:made]]
    dots = {
        "x": points[:made, 0],
        "y": points[:made, 1],
        "mode": "markers+text" if leaves <= 16 else "markers",
        "text": [f"{len(cluster):,}" for cluster in members[:made]],
        "textposition": np.where(divided, "top center", "bottom center").tolist(),
        "cliponaxis": False,
        "hovertemplate": "%{text} vertices<extra></extra>",
        "marker": {
            "size": 10 if leaves <= 40 else 6,
            "color": np.where(divided, INK, list(map(colour, labels))).tolist(),
        },
    }
    above = points[np.repeat(parents[:done], 2).astype(int)]
    lines = [segments(above, points[1:made], INK)]
    if steps - 1 in shown:
        lines.append(segments(above[-2:], points[made - 2 : made], BAD, 2))
    return figure(
        [*lines, dots],
        xaxis=HIDDEN | {"range": [0, leaves]},
        yaxis=HIDDEN | {"range": [-1.25 * depth, 0.25 * depth]},
    )


def _tree_layout(parents: list[int]) -> Floats:
    leaves = np.ones(2 * len(parents) + 1)
    lefts, depths = np.zeros_like(leaves), np.zeros_like(leaves)
    for index, parent in reversed(list(enumerate(parents))):
        leaves[parent] = leaves[2 * index + 1] + leaves[2 * index + 2]
    for index, parent in enumerate(parents):
        children = [2 * index + 1, 2 * index + 2]
        lefts[children], depths[children] = lefts[parent] + [0, leaves[children[0]]], depths[parent] + 1
    return np.column_stack([lefts + leaves / 2, -depths])


def _bound(result: CutClustering, steps: int) -> Figure:
    cut = np.cumsum([0, *(split.cut_weight for split in result.splits)])
    bound = result.max_conductance * np.cumsum([0, *(split.volume for split in result.splits)])
    at = np.unique(np.linspace(0, steps, CURVE_POINTS).round().astype(int))
    hover = "after %{x} splits: %{y:.4g}<extra></extra>"
    common = {"x": at, "mode": "lines+markers" if steps < 30 else "lines", "hovertemplate": hover}
    top = 1.3 * (bound[-1] or 1)
    corner = {"x": 0, "y": top, "xanchor": "left", "yanchor": "top"}
    return figure(
        [
            common | {"y": bound[at], "line": {"color": INK, "dash": "dash"}},
            common | {"y": cut[at], "line": {"color": BAD}},
        ],
        xaxis=axis("splits", range=[-0.1, len(cut) - 0.8], **({"dtick": 1} if len(cut) < 8 else {})),
        yaxis=axis("edge weight", range=[0, top]),
        annotations=[
            caption(f"bound: {bound[steps]:.5g}", INK, **corner),
            caption(f"cut: {cut[steps]:.5g}", BAD, **corner, yshift=-16),
        ],
    )
