"""The maxima that all starts reach, best first."""

from collections.abc import Sequence

import numpy as np

from hyperclust.arrays import Indices
from hyperclust.io.results import Summit
from hyperclust.plots.theme import INK, Figure, axis, colour, entry, figure, hues, translucent

MAX_BARS = 80


def maxima_figure(
    maxima: Sequence[Summit], labels: Indices, *, like: Indices | None = None, height: int = 540
) -> Figure:
    """A bar for each maximum, as high as its score and as wide as the starts that reach it.

    The significant ones come first, in the colours of their clusters, which follow the labels `like`.
    """
    ranked = sorted(maxima, key=lambda maximum: (maximum.cluster < 0, -maximum.score))[:MAX_BARS]
    hue = hues(labels, like)
    widths = np.array([max(len(maximum.starts), 1) for maximum in ranked])
    count = sum(maximum.cluster >= 0 for maximum in maxima)
    colours = [colour(hue(maximum.cluster)) for maximum in ranked]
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
        "hovertext": [
            f"in {entry(top.cluster, np.sum(labels == top.cluster))}" if top.cluster >= 0 else "in no cluster"
            for top in ranked
        ],
        "hovertemplate": "f = %{y:.3f}<br>%{customdata[0]} starts<br>core of %{customdata[1]}<br>%{hovertext}"
        "<extra></extra>",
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
