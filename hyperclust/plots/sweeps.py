"""A sweep's results: curves with confidence bands over one parameter, heat maps over two."""

from collections.abc import Iterable, Mapping, Sequence
from math import ceil, log10
from typing import Any

import numpy as np
import pandas as pd

from hyperclust.errors import InputError
from hyperclust.methods import METHODS
from hyperclust.plots.theme import PALETTE, SEQUENTIAL, Figure, axis, figure, translucent
from hyperclust.sweeps.parameters import LABELS, Value
from hyperclust.sweeps.summary import summarize

MEASURES = {"f": "F", "stability": "stability", "clusters": "clusters found", "pairs": "pairs found"}
_SHARES = ("f", "stability")
_COLOURS = (PALETTE[3], *PALETTE[:3], *PALETTE[4:])
_SYMBOLS = ("square", "circle", "diamond", "triangle-up", "x", "star")
MAX_TICKS = 8


def shown(name: str, value: Value) -> Value:
    """A parameter's value as an axis has it: ε as the smallest cluster size."""
    return round(1 / value, 6) if name == "epsilon" and not isinstance(value, str) else value


def spelled(name: str, value: Value) -> str:
    """The same, as text."""
    return value if isinstance(value, str) else f"{shown(name, value):g}"


def sweep_figure(
    results: pd.DataFrame,
    measure: str | None = None,
    *,
    best_of: str | None = None,
    axes: Mapping[str, Sequence[Value]] | None = None,
    stacked: bool = False,
) -> Figure:
    """Draw what `sweep` returned. A point's `customdata` starts with its row in `summarize`'s table.

    Args:
        measure: The column to draw; by default the first after `seed`.
        best_of: As in `summarize`.
        axes: The one or two parameters to draw, with all their values, so that an unfinished sweep
            keeps its frame. By default those that vary.
        stacked: One map under another, for a narrow screen.
    """
    measure = measure or results.columns[results.columns.get_loc("seed") + 1]
    if axes is None:
        varying = [name for name in LABELS if name in results and results[name].nunique() > 1]
        axes = {name: results[name].unique().tolist() for name in varying if name != best_of}
    if len(axes) not in (1, 2):
        raise InputError(f"A figure needs one or two swept parameters; this sweep has {len(axes)}.")
    summary = summarize(results, measure, best_of=best_of)
    summary["hover"] = [_hover(row, axes, measure, best_of) for row in summary.to_dict("records")]
    return _curves(summary, axes, measure) if len(axes) == 1 else _maps(summary, axes, measure, stacked)


def _hover(row: pd.Series, axes: Iterable[str], measure: str, best_of: str | None) -> str:
    place = ", ".join(f"{LABELS[name]} = {spelled(name, row[name])}" for name in [*axes, best_of] if name)
    interval = f" ± {row['high'] - row['mean']:.3f}" if row["trials"] > 1 else ""
    value = f"{MEASURES[measure]} {row['mean']:.3f}{interval} in {row['trials']} trial(s)"
    return f"<b>{METHODS[row['method']].title}</b><br>{place}<br>{value if row['trials'] else 'no result'}"


def _pointing(rows: pd.DataFrame) -> dict[str, Any]:
    return {
        "customdata": [[index] for index in rows.index],
        "hovertext": rows["hover"].tolist(),
        "hoverinfo": "text",
    }


def _curves(summary: pd.DataFrame, axes: Mapping[str, Sequence[Value]], measure: str) -> Figure:
    ((name, values),) = axes.items()
    numeric = "auto" not in values
    places = {value: float(shown(name, value)) if numeric else index for index, value in enumerate(values)}
    top = 1 if measure in _SHARES else np.inf
    bands, lines = [], []
    for method, rows in summary.assign(x=summary[name].map(places)).groupby("method", sort=False):
        rows, place = rows.sort_values("x"), list(METHODS).index(method)
        colour, symbol = _COLOURS[place % len(_COLOURS)], _SYMBOLS[place % len(_SYMBOLS)]
        known = rows.dropna(subset="low")
        bands.append(
            {
                "x": [*known["x"], *known["x"][::-1]],
                "y": np.append(known["high"], known["low"][::-1]).clip(0, top),
                "mode": "none",
                "fill": "toself",
                "fillcolor": translucent(colour, 0.16),
                "legendgroup": method,
                "showlegend": False,
                "hoverinfo": "skip",
            }
        )
        # A method that does not follow the swept setting is a level line to measure the others against.
        is_level = name in ("sigma", "epsilon") and name not in METHODS[method].follows
        look = {"color": colour, "width": 2.5, "dash": "dash" if is_level else "solid"}
        lines.append(
            _pointing(rows)
            | {"x": rows["x"].tolist(), "y": rows["mean"].tolist(), "mode": "lines+markers"}
            | {"name": METHODS[method].title, "legendgroup": method, "showlegend": True}
            | {"line": look, "marker": {"size": 4 if is_level else 9, "symbol": symbol}}
        )
    logarithmic = numeric and name == "sigma"
    low, high = (log10(end) if logarithmic else end for end in (min(places.values()), max(places.values())))
    margin = 0.03 * (high - low) or 1
    across = axis(
        LABELS[name],
        type="log" if logarithmic else "linear",
        range=[low - margin, high + margin],
        **_ticks(name, values, list(places.values())),
    )
    extent = {"range": [0, 1.03]} if measure in _SHARES else {"rangemode": "tozero"}
    spec = figure(bands + lines, height=440, xaxis=across, yaxis=axis(MEASURES[measure], **extent))
    spec["layout"]["legend"] |= {"tracegroupgap": 0, "traceorder": "normal"}
    return spec


def _ticks(name: str, values: Sequence[Value], places: Sequence[float]) -> dict[str, Any]:
    step = ceil(len(values) / MAX_TICKS)
    return {"tickvals": list(places[::step]), "ticktext": [spelled(name, value) for value in values[::step]]}


def panel_title(text: str, number: str) -> dict[str, Any]:
    """A heading over the panel whose axes end in `number`."""
    place = {"xref": f"x{number} domain", "yref": f"y{number} domain", "x": 0.5, "y": 1, "yanchor": "bottom"}
    return place | {"text": text, "showarrow": False, "font": {"size": 13}}


def panel_number(index: int) -> str:
    """What Plotly appends to the names of a panel's axes."""
    return str(index + 1) if index else ""


def _maps(summary: pd.DataFrame, axes: Mapping[str, Sequence[Value]], measure: str, stacked: bool) -> Figure:
    (first, columns), (second, rows) = axes.items()
    by_method = summary.groupby("method", sort=False)
    across = 1 if stacked else 2 if len(by_method) == 4 else max(len(by_method), 1)
    down = max(ceil(len(by_method) / across), 1)
    height = min(130 + 50 * len(rows), 480 if len(by_method) == 1 and not stacked else 340)
    traces, layout = [], dict[str, Any](annotations=[])
    for index, (method, cells) in enumerate(by_method):
        number = panel_number(index)
        x, y = ([list(values).index(value) for value in cells[name]] for name, values in axes.items())
        grid = np.full((len(rows), len(columns)), np.nan)
        grid[y, x] = cells["mean"]
        panel = {"xaxis": f"x{number}", "yaxis": f"y{number}", "showlegend": False}
        heat = {"type": "heatmap", "z": grid.tolist(), "coloraxis": "coloraxis", "xgap": 1, "ygap": 1}
        if len(columns) * across <= (6 if stacked else 16) and len(rows) <= 15:
            text = [["" if np.isnan(mean) else f"{mean:.2f}" for mean in line] for line in grid]
            heat |= {"text": text, "texttemplate": "%{text}", "textfont": {"size": 12}}
        # A heat map reports no clicks, so each cell has an invisible marker that does.
        targets = {"x": x, "y": y, "mode": "markers", "marker": {"size": 14, "color": "rgba(0,0,0,0)"}}
        traces += [panel | heat | {"hoverinfo": "skip"}, panel | targets | _pointing(cells)]
        for letter, name, values in (("x", first, columns), ("y", second, rows)):
            title = LABELS[name] if letter == "x" or index % across == 0 else None
            layout[f"{letter}axis{number}"] = axis(
                title, showgrid=False, range=[-0.5, len(values) - 0.5], fixedrange=True
            ) | _ticks(name, values, range(len(values)))
        layout["annotations"].append(panel_title(METHODS[method].title, number))
    bar = {"title": {"text": MEASURES[measure], "side": "right"}, "thickness": 10, "outlinewidth": 0}
    layout["coloraxis"] = {"colorscale": SEQUENTIAL, "cmin": 0, "colorbar": bar | {"len": 1 / down}}
    layout["coloraxis"]["cmax"] = 1 if measure in _SHARES else max(1, summary["mean"].fillna(0).max())
    layout["grid"] = {"rows": down, "columns": across, "pattern": "independent", "xgap": 0.16, "ygap": 0.34}
    hovering = {"hoverdistance": 200, "hoverlabel": {"bgcolor": "#333a45", "font": {"color": "white"}}}
    margin = {"l": 60, "r": 8, "t": 28, "b": 8}
    return figure(traces, height=height * down, margin=margin, meta="stacked", **hovering, **layout)
