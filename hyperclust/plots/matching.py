"""Two point sets with their pairs, the aligned overlay, and the matrix of candidate matches."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hyperclust.arrays import Floats, Indices
from hyperclust.datasets.shapes import MatchingScene, unit_size
from hyperclust.matching import Match
from hyperclust.matching.candidates import is_among
from hyperclust.plots.pictures import Stage
from hyperclust.plots.points import points_figure
from hyperclust.plots.support import key_traces, magnification
from hyperclust.plots.theme import BAD, FAINT, GOOD, INK, OUTLIER, PALETTE, Figure, axis, figure, translucent

SOURCE, TARGET = PALETTE[0], PALETTE[3]
MAX_LINES = 400
_GAP = 1.2
_Outlines = tuple[Floats | None, Floats | None]


def match_figure(
    source: Floats,
    target: Floats,
    match: Match,
    *,
    scene: MatchingScene | None = None,
    outlines: _Outlines = (None, None),
    names: tuple[Sequence[str], Sequence[str]] | None = None,
    stacked: bool = False,
    small: bool = False,
) -> Figure:
    """Both sets with a line for each pair, and beside them the source mapped onto the target.

    Args:
        scene: The truth, which colours the pairs right or wrong.
        outlines: The curves that the two sets were drawn from, where known.
        names: What to call the points of each set; by default their places from 0.
        stacked: Put the overlay under the pairs, for a narrow screen.
        small: A stacked panel with no legend, to stand in a row of methods.
    """
    if source.shape[1] == 3:
        return _in_space(source, target, match, small)
    stacked = stacked or small
    size = (5 if small else 9) * min(1, max(0.4, (40 / len(source)) ** 0.3))
    called = [np.array(side) for side in names] if names else [np.arange(len(source)), np.arange(len(target))]
    traces = _paired(source, target, match, scene, outlines, called, size)
    overlay = [_curve(outlines[1], TARGET), _dots(target, called[1], "target", TARGET, size)]
    if match.found:
        mapped = None if outlines[0] is None else match.apply(outlines[0])
        rings = _dots(match.apply(source), called[0], "source, mapped", SOURCE, size + 5, "circle-open")
        overlay += [_curve(mapped, SOURCE), rings | {"showlegend": True}]
    traces += [trace | {"xaxis": "x2", "yaxis": "y2"} for trace in overlay]

    across = ([0, 1], [0, 1]) if stacked else ([0, 0.62], [0.65, 1])
    up = ([0.54, 0.95], [0, 0.47]) if stacked else ([0, 0.93], [0, 0.93])
    titles = [
        (0.22 * across[0][1], up[0][1], "Source"),
        (0.78 * across[0][1], up[0][1], "Target"),
        (sum(across[1]) / 2, up[1][1], "Aligned" if match.found else "Nothing to align"),
    ]
    label = {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "bottom", "showarrow": False}
    hidden = {"visible": False}
    return figure(
        [trace for trace in traces if len(trace["x"]) or trace.get("showlegend")],
        height=380 if small else 540 if stacked else 460,
        xaxis=hidden | {"domain": across[0], "range": [-0.56, _GAP + 0.56]},
        yaxis=hidden | {"domain": up[0], "range": [-0.56, 0.56], "scaleanchor": "x"},
        xaxis2=hidden | {"domain": across[1], "anchor": "y2"},
        yaxis2=hidden | {"domain": up[1], "anchor": "x2", "scaleanchor": "x2"},
        annotations=[label | {"x": x, "y": y, "text": text, "font": {"size": 14}} for x, y, text in titles],
        legend={"orientation": "h", "x": 0.5, "xanchor": "center", "y": 0, "yanchor": "top"},
        showlegend=not small,
        margin={"l": 4, "r": 4, "t": 8, "b": 8},
        meta="stacked",
    )


def _in_space(source: Floats, target: Floats, match: Match, small: bool) -> Figure:
    """The target, and the source where the map takes it."""
    moved = match.apply(source) if match.found else source
    spec = points_figure(
        np.vstack([moved, target]),
        np.repeat([0, 1], [len(source), len(target)]),
        numbers=np.r_[: len(source), : len(target)],
        small=small,
        height=380 if small else 520,
    )
    for trace, name in zip(
        spec["data"], ("source, mapped" if match.found else "source", "target"), strict=True
    ):
        trace |= {"name": name, "hovertemplate": f"{name} %{{customdata}}<extra></extra>"}
    return spec


def _paired(
    source: Floats,
    target: Floats,
    match: Match,
    scene: MatchingScene | None,
    outlines: _Outlines,
    called: Sequence[np.ndarray],
    size: float,
) -> list[dict[str, Any]]:
    """The two sets next to each other, each at unit size."""
    traces, places, held = [], [], is_among(match.core, match.pairs)
    for side, (points, name, colour) in enumerate([(source, "source", SOURCE), (target, "target", TARGET)]):
        curve = outlines[side]
        placed = unit_size(points if curve is None else np.vstack([points, curve])) + np.array(
            [side * _GAP, 0]
        )
        places.append(placed[: len(points)])
        paired = np.isin(np.arange(len(points)), match.pairs[:, side])
        traces.append(_curve(placed[len(points) :], colour))
        x = np.zeros(len(points))
        x[match.core[held, side]] = match.weights[held]
        marks = _dots(places[side], called[side], name, colour, size)
        marks["marker"] |= {
            "size": np.where(x > 0, size * magnification(x), size).round(1),
            "symbol": np.where(x > 0, "circle", np.where(paired, "circle-open", "x-thin-open")).tolist(),
            "color": np.where(paired, colour, OUTLIER).tolist(),
            "line": {"width": 1.5 * (x == 0)},
            "opacity": 1,
        }
        traces.append(marks)
    if len(match.pairs) < max(len(source), len(target)):
        key = _dots(np.full((1, 2), np.nan), np.zeros(1), "unpaired", OUTLIER, size, "x-thin-open")
        traces.append(key | {"showlegend": True})
    traces += key_traces(match.epsilon, held.sum() < len(match.pairs)) if match.found else []

    kinds = [("pairs", INK, "solid", match.pairs)]
    if scene is not None:
        right = scene.is_right(match.pairs)
        kinds = [("right", GOOD, "solid", match.pairs[right]), ("wrong", BAD, "dash", match.pairs[~right])]
    lines = []
    for name, colour, dash, pairs in kinds:
        shown = pairs[:: len(match.pairs) // MAX_LINES + 1]
        ends = np.stack([places[0][shown[:, 0]], places[1][shown[:, 1]], np.full((len(shown), 2), np.nan)], 1)
        faded = 1 if name == "wrong" else float(np.clip(16 / max(len(shown), 1), 0.25, 0.7))
        line = {"color": translucent(colour, faded), "width": 2 if name == "wrong" else 1.3, "dash": dash}
        lines.append(_line(ends.reshape(-1, 2), line) | {"name": f"{len(pairs)} {name}", "showlegend": True})
    return lines + traces


def _line(points: Floats, line: dict[str, Any]) -> dict[str, Any]:
    quiet = {"type": "scatter", "mode": "lines", "hoverinfo": "skip", "showlegend": False}
    return quiet | {"x": points[:, 0], "y": points[:, 1], "line": line}


def _curve(outline: Floats | None, colour: str) -> dict[str, Any]:
    corners = np.zeros((0, 2)) if outline is None else outline[:: len(outline) // 300 + 1]
    edge = _line(np.vstack([corners, corners[:1]]), {"color": translucent(colour, 0.45), "width": 1})
    return edge | {"fill": "toself", "fillcolor": translucent(colour, 0.09)}


def _dots(
    points: Floats, called: np.ndarray, name: str, colour: str, size: float | Floats, symbol: str = "circle"
) -> dict[str, Any]:
    return {
        "type": "scattergl" if len(points) > 2_000 else "scatter",
        "mode": "markers",
        "name": name,
        "showlegend": False,
        "x": points[:, 0],
        "y": points[:, 1],
        "customdata": called,
        "hovertemplate": f"{name}: point %{{customdata}}<extra></extra>",
        "marker": {
            "color": colour,
            "size": size,
            "symbol": symbol,
            "line": {"width": 1.5 * ("open" in symbol)},
        },
    }


def matrix_stage(candidates: Indices, truth: Indices | None = None) -> Stage:
    """The candidates as a matrix, a source point a row and a target point a column, for the player.

    One-to-one pairs form a permutation. The `truth`, if known, is put in order on the diagonal.
    """
    shape = candidates.max(axis=0) + 1
    known = np.zeros((0, 2), np.int64) if truth is None else truth[(truth < shape).all(axis=1)]
    rows, columns = (
        np.argsort(np.append(known[:, side], np.setdiff1d(np.arange(shape[side]), known[:, side])))
        for side in (0, 1)
    )
    cells = np.column_stack([columns[candidates[:, 1]], rows[candidates[:, 0]]]).astype(float)
    diagonal = _line(np.array([[-0.3, -0.3], [len(known) - 0.7] * 2]), {"color": FAINT, "width": 22})
    bare = {"showgrid": False, "fixedrange": True}
    return Stage(
        cells,
        backdrop=[diagonal | {"name": "true pairs", "showlegend": True}] if len(known) else [],
        layout={
            "xaxis": axis("target point", range=[-1, shape[1]], **bare),
            "yaxis": axis("source point", range=[shape[0], -1], **bare),
        },
        largest=float(np.clip(340 / shape.max(), 11, 18)),
    )
