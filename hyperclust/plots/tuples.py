"""One hyperedge being picked: the weight that each point would give it, and its d and w worked out."""

from collections.abc import Sequence

import numpy as np

from hyperclust.arrays import Floats, Indices
from hyperclust.plots.networks import segments
from hyperclust.plots.points import MAX_DRAWN, MAX_SVG, plane_axes
from hyperclust.plots.theme import BAD, INK, SEQUENTIAL, Figure, figure


def completions_figure(
    points: Floats,
    weights: Floats,
    picks: Sequence[int],
    model: object = None,
    *,
    numbers: Indices | None = None,
    frame: Floats | None = None,
) -> Figure:
    """Points in the plane coloured by `weights`, with the `picks` ringed and joined to their best `model`."""
    rows = np.arange(len(points))[:: 1 + len(points) // MAX_DRAWN]
    rows, names = rows[np.argsort(weights[rows])], np.arange(len(points)) if numbers is None else numbers
    bar = {"title": {"text": "weight w", "side": "right"}, "thickness": 10, "len": 0.6, "outlinewidth": 0}
    size = np.clip(34 / len(rows) ** 0.26, 2.5, 9) * (0.8 + 0.7 * weights[rows])
    dots = {
        "type": "scatter" if len(rows) <= MAX_SVG else "scattergl",
        "x": points[rows, 0],
        "y": points[rows, 1],
        "mode": "markers",
        "customdata": names[rows],
        "hovertemplate": "row %{customdata}<br>w = %{marker.color:.3f}<extra></extra>",
        "marker": {
            "color": weights[rows].round(4),
            "colorscale": SEQUENTIAL,
            "cmin": 0,
            "cmax": 1,
            "colorbar": bar,
        }
        | {"size": size.round(1), "opacity": 0.95, "line": {"width": 0}},
    }
    chosen = points[list(picks)]
    ring = {"symbol": "circle-open", "size": 22, "color": BAD, "line": {"width": 2.5}}
    rings = {
        "x": chosen[:, 0],
        "y": chosen[:, 1],
        "mode": "markers+text",
        "marker": ring,
        "hoverinfo": "skip",
    }
    rings |= {"text": list(map(str, names[list(picks)])), "textposition": "top right"}
    worked = _misses(model.sketch().curve, chosen) if hasattr(model, "sketch") else []
    return figure(
        [*worked, dots, rings],
        height=600,
        showlegend=False,
        **plane_axes(points[rows] if frame is None else frame),
    )


def _misses(curve: Floats, points: Floats) -> list[dict[str, object]]:
    """The curve, and the shortest way to it from each point."""
    starts, steps = curve[:-1], np.diff(curve, axis=0)
    along = ((points[:, None] - starts) * steps).sum(axis=2) / np.maximum(
        np.square(steps).sum(axis=1), 1e-300
    )
    feet = starts + along.clip(0, 1)[..., None] * steps
    nearest = np.linalg.norm(points[:, None] - feet, axis=2).argmin(axis=1)
    return [
        segments(starts, curve[1:], INK, 1.5),
        segments(points, feet[np.arange(len(points)), nearest], BAD, 3),
    ]


def worked_example(misses: Floats, d: float, sigma: float, weight: float) -> str:
    """The sum by which these distances to the best shape become d, and d the weight w."""
    terms = [f"{miss:.3g}" for miss in misses]
    if np.isclose(misses.mean(), d, rtol=1e-6, atol=0):
        how = f"The mean miss is d = ({' + '.join(terms)}) / {len(terms)} = {d:.3g}"
    elif len(misses) == 2:
        how = f"They lie d = {d:.3g} apart"
    else:
        how = f"They miss by {', '.join(terms)}, and to first order the root mean square is d = {d:.3g}"
    return f"{how}. So the weight is w = exp(−d²/σ_d²) = exp(−({d:.3g} / {sigma:.3g})²) = {weight:.3f}."
