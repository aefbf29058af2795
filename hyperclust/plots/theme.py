"""The look of every figure. Figures are plain dicts, which `plotly.io.show` takes as they are.

The colours have enough contrast on a light page and on a dark one, and text takes the page's colour.
"""

import html
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import plotly.io

from hyperclust.arrays import Indices
from hyperclust.metrics import aligned_labels

Figure = dict[str, Any]

# The first six follow Okabe and Ito's hues, which readers with colour blindness tell apart.
PALETTE = (
    *("#2a85d8", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56c4e9"),
    *("#8f6be0", "#b5b52a", "#a8683f", "#e8567c", "#4fc9a4", "#6478b4"),
)
SYMBOLS = ("circle", "diamond", "square", "cross", "x")
OUTLIER = "#9aa1ab"
INK = "#7c8594"
FAINT = "rgba(128,140,160,0.18)"
GOOD, BAD = PALETTE[2], PALETTE[4]
# Viridis without its darkest end, which a dark page would swallow.
SEQUENTIAL = [[0, "#5b4a9e"], [0.35, "#2f7fa6"], [0.7, "#35b779"], [1, "#ecc800"]]
CONFIG: dict[str, object] = {"displaylogo": False, "responsive": True, "showSendToCloud": False}
# The toolbar's camera saves a slide of 1920 x 1080 pixels.
CONFIG |= {"toImageButtonOptions": {"width": 1280, "height": 720, "scale": 1.5}}


def colour(label: int) -> str:
    """A cluster's colour; grey for -1."""
    return OUTLIER if label < 0 else PALETTE[label % len(PALETTE)]


def symbol(label: int) -> str:
    """A cluster's marker, which changes each time the colours run out."""
    return SYMBOLS[max(label, 0) // len(PALETTE) % len(SYMBOLS)]


def hues(labels: Indices, like: Indices | None) -> Callable[[int], int]:
    """From a label to its place in the palette: its partner among the labels `like`, or one that they lack.

    A cluster keeps its number everywhere. The truth, or the last result, chooses only its colour.
    """
    if like is None:
        return int
    own, first = np.unique(labels, return_index=True)
    taken = np.unique(like[like >= 0])
    offered = np.concatenate([taken, np.setdiff1d(np.arange(len(own) + len(taken)), taken), [-1]])
    places = dict(zip(own.tolist(), offered[aligned_labels(like, labels)[first]].tolist(), strict=True))
    return lambda label: places.get(label, label)


def entry(label: int, size: int | np.integer) -> str:
    """What a legend calls a cluster."""
    return f"{'ungrouped' if label < 0 else f'cluster {label}'} ({size:,})"


def translucent(hex_colour: str, opacity: float) -> str:
    """A "#rrggbb" colour with an opacity."""
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def escape(text: object) -> str:
    """Users' text for a title, legend or hover label, in which Plotly finds no tag, TeX or template."""
    return html.escape(str(text), quote=False).replace("$", "&#36;").replace("%", "&#37;")


def axis(title: str | None = None, **settings: Any) -> dict[str, Any]:
    """An axis with a faint grid."""
    titled = {"title": {"text": title, "standoff": 6, "font": {"size": 13}}} if title else {}
    return {"showgrid": True, "gridcolor": FAINT, "zeroline": False, "automargin": True, **titled, **settings}


def figure(data: list[dict[str, Any]], *, height: int = 520, **layout: Any) -> Figure:
    """A figure with the common layout, which `layout` overrides key by key."""
    common = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 28, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "colorway": list(PALETTE),
        "hovermode": "closest",
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "bgcolor": "rgba(0,0,0,0)"},
        "xaxis": axis(),
        "yaxis": axis(),
    }
    return {"data": data, "layout": common | layout}


def to_html(spec: Figure) -> str:
    """A whole web page that holds Plotly itself, and so works offline."""
    return plotly.io.to_html(spec, config=CONFIG, include_plotlyjs=True, auto_play=False, validate=False)


def panels_to_html(panels: Sequence[tuple[str, Figure]]) -> str:
    """`to_html` of several figures in a grid, each under its heading."""
    cells = "".join(
        f"<section><h4>{html.escape(heading)}</h4>"
        + plotly.io.to_html(spec, CONFIG, False, index == 0, full_html=False, validate=False)
        + "</section>"
        for index, (heading, spec) in enumerate(panels)
    )
    grid = "display:grid;grid-template-columns:repeat(auto-fill,minmax(360px,1fr));font-family:sans-serif"
    return (
        f'<!doctype html><html><head><meta charset="utf-8"></head><body style="{grid}">{cells}</body></html>'
    )
