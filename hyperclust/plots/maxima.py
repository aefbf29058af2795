"""The maxima that all starts reach, best first."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hyperclust.arrays import Indices
from hyperclust.plots.theme import INK, OUTLIER, Figure, axis, colour, figure, translucent

MAX_BARS = 80


def label_of(maximum: Any, labels: Indices) -> int:
    """The label that most of a maximum's core has."""
    return int(np.bincount(labels[maximum.core] + 1).argmax()) - 1


def maxima_figure(maxima: Sequence[Any], labels: Indices, *, height: int = 540) -> Figure:
    """A bar for each maximum, as high as its score and as wide as the starts that reach it.

    The significant ones come first, in the colour that `labels` gives most of their core.
    """
    ranked = sorted(maxima, key=lambda maximum: (not maximum.significant, -maximum.score))[:MAX_BARS]
    widths = np.array([max(len(maximum.starts), 1) for maximum in ranked])
    count = sum(bool(maximum.significant) for maximum in ranked)
    colours = [colour(label_of(maximum, labels)) for maximum in ranked[:count]]
    colours += [OUTLIER] * (len(ranked) - count)
    total = max(int(widths.sum()), 1)
    bars = {
        "type": "bar",
        "x": np.cumsum(widths) - widths / 2,
        "y": [maximum.score for maximum in ranked],
        "width": np.maximum(widths - total / 200, widths / 2),
        "marker": {"color": [translucent(c, 0.4) for c in colours], "line": {"color": colours, "width": 1.5}},
        "text": [
            f"{maximum.score:.2f}" if wide else ""
            for maximum, wide in zip(ranked, widths > total / 25, strict=True)
        ],
        "textposition": "outside",
        "customdata": [[len(maximum.starts), len(maximum.core)] for maximum in ranked],
        "hovertemplate": "f = %{y:.3f}<br>%{customdata[0]} starts<br>core of %{customdata[1]}<extra></extra>",
    }
    edge = int(widths[:count].sum())
    above = {"yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False, "xref": "paper"}
    sides = [
        above | {"x": 0, "xanchor": "left", "text": f"◀ {count} significant"},
        above | {"x": 1, "xanchor": "right", "text": f"{len(maxima) - count} not significant ▶"},
    ]
    divide = {"type": "line", "x0": edge, "x1": edge, "yref": "paper", "y0": 0, "y1": 1}
    return figure(
        [bars],
        height=height,
        xaxis=axis(
            "starts, grouped by the maximum that they reach",
            showgrid=False,
            range=[-total / 100, total * 1.01],
        ),
        yaxis=axis("score f", rangemode="tozero"),
        shapes=[divide | {"line": {"color": INK, "width": 2, "dash": "dash"}}],
        annotations=sides,
    )
