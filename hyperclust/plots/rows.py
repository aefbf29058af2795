"""The picture that suits a kind's rows: points, laws with many predictors, or tracks that play."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hyperclust.affinities.geometric import broken
from hyperclust.affinities.kind import Kind
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.result import Cluster
from hyperclust.plots.film import Beat, Listing, film
from hyperclust.plots.points import MAX_LEGEND, plane_axes, points_figure, thinned
from hyperclust.plots.theme import Figure, colour, entry, figure, hues, symbol, translucent

# So many tracks play, over at most so many frames, of which each lasts so many seconds.
MAX_TRACKS, MAX_FRAMES, SECONDS = 600, 100, 0.1
# Rows with more columns than this are not drawn as they are.
SPACE = 3


def rows_figure(
    kind: Kind,
    rows: Floats,
    labels: Indices,
    clusters: Mapping[int, Cluster] | Sequence[Cluster] = (),
    **style: Any,
) -> Figure:
    """`style` is as for `points_figure`."""
    if kind.data == "tracks":
        return tracks_figure(
            rows, labels, **{key: style[key] for key in style.keys() & {"like", "numbers", "small", "height"}}
        )
    if kind.data != "predictors":
        return points_figure(rows, labels, clusters, **style)
    found = clusters if isinstance(clusters, Mapping) else dict(enumerate(clusters))
    laws = [cluster.model for _, cluster in sorted(found.items()) if cluster.model]
    if rows.shape[1] <= SPACE:
        shown = rows
    elif laws:
        # Against what the first law predicts, that law is the diagonal and the others fan out beside it.
        shown, found = np.column_stack([laws[0].predict(rows[:, :-1]), rows[:, -1]]), {}
        style.update(names=[f"{laws[0].response} by the law of cluster 0", laws[0].response], frame=None)
    else:
        names = style.get("names", ())
        shown, style["names"] = rows[:, [0, -1]], [*names[:1], *names[-1:]]
    spec = points_figure(shown, labels, found, **style)
    if style.get("frame") is None:
        free_axes(spec, shown)
    return spec


def free_axes(spec: Figure, points: Floats) -> None:
    """Each column has its own unit."""
    layout = spec["layout"]
    layout |= {
        "shapes": [],
        "annotations": [
            each
            for each in layout["annotations"]
            if each["xref"] == "paper" and "distant" not in each["text"]
        ],
    }
    axes = layout.get("scene", layout)
    for letter, values in zip("xyz", points.T, strict=False):
        margin = 0.05 * np.ptp(values) or 1
        axes[f"{letter}axis"] |= {"range": [values.min() - margin, values.max() + margin]}
        axes[f"{letter}axis"].pop("scaleanchor", None)
    if "scene" in layout:
        axes["aspectratio"] = dict.fromkeys("xyz", 1.1)


def date_axes(spec: Figure, is_date: Sequence[bool]) -> None:
    """Show as dates the columns that were fitted as seconds since 1970."""

    def dates(seconds: ArrayLike) -> list[str | None]:
        texts = np.datetime_as_string((1000 * np.asarray(seconds, float)).astype("datetime64[ms]"))
        return [None if text == "NaT" else text for text in texts.tolist()]

    axes = spec["layout"].get("scene", spec["layout"])
    for letter in compress("xyz", is_date):
        for each in "xyz":
            axes.get(f"{each}axis", {}).pop("scaleanchor", None)
        axes[f"{letter}axis"] |= {"type": "date", "range": dates(axes[f"{letter}axis"]["range"])}
        for trace in spec["data"]:
            trace |= {letter: dates(trace[letter])}


def tracks_figure(
    tracks: Floats,
    labels: Indices,
    *,
    like: Indices | None = None,
    numbers: Indices | None = None,
    small: bool = False,
    height: int = 600,
) -> Figure:
    """Each track as a faint path and a dot that plays along it. y is down, as in a video."""
    rows, hue = thinned(labels, MAX_TRACKS), hues(labels, like)
    frames = np.unique(np.linspace(0, tracks.shape[1] // 2 - 1, MAX_FRAMES).round().astype(int))
    places = tracks[rows].reshape(len(rows), -1, 2)[:, frames]
    groups = {label: np.flatnonzero(labels[rows] == label) for label in np.unique(labels[rows]).tolist()}
    seen = places.reshape(-1, 2)
    layout = plane_axes(seen[np.isfinite(seen).all(axis=1)])
    layout["yaxis"]["range"].reverse()
    paths, dots = [], []
    for label, group in groups.items():
        x, y = broken(places[group[:: 1 + len(group) // 80]]).T
        shade, name = colour(hue(label)), entry(label, np.count_nonzero(labels == label))
        shared = {"type": "scatter", "legendgroup": str(label)}
        stroke = {"color": translucent(shade, 0.15 if label < 0 else 0.25), "width": 1}
        paths.append(
            shared
            | {"x": x, "y": y, "mode": "lines", "line": stroke, "showlegend": False, "hoverinfo": "skip"}
        )
        marker = {"color": shade, "symbol": symbol(hue(label)), "size": (3 if small else 7) - 2 * (label < 0)}
        dots.append(
            shared
            | {
                "x": places[group, 0, 0],
                "y": places[group, 0, 1],
                "mode": "markers",
                "marker": marker,
                "name": name,
            }
            | {"showlegend": label < MAX_LEGEND, "legendrank": 1 + (label if label >= 0 else len(labels))}
            | {
                "customdata": rows[group] if numbers is None else numbers[rows[group]],
                "hovertemplate": f"row %{{customdata}}<br>{name}<extra></extra>",
            }
        )
    if small:
        hidden = {name: each | {"visible": False} for name, each in layout.items()}
        return figure(
            paths + dots, height=height, showlegend=False, margin=dict.fromkeys("lrtb", 0), **hidden
        )
    beats = [
        Beat(
            str(frame + 1),
            f"frame {frame + 1}",
            Listing("", [], ""),
            [],
            [0],
            SECONDS,
            [{"x": places[group, at, 0], "y": places[group, at, 1]} for group in groups.values()],
        )
        for at, frame in enumerate(frames.tolist())
    ]
    return film(paths + dots, beats, None, height=height, **layout)
