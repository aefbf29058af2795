"""What a lesson shows at one setting, and the panels that lessons share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.result import Cluster
from hyperclust.datasets.points import make_lines
from hyperclust.datasets.strokes import make_drawing
from hyperclust.metrics import f_measure
from hyperclust.plots.listings import holders
from hyperclust.plots.mosaic import Panel, mosaic
from hyperclust.plots.points import points_figure
from hyperclust.plots.theme import OUTLIER, Figure

ROW_HEIGHT = 370
LEFT, RIGHT, WHOLE = (0, 0.48), (0.52, 1), (0, 1)
# A graph beside a picture leaves room for the labels of its upright axis.
RIGHT_GRAPH = (0.58, 1)


@dataclass(frozen=True, eq=False)
class Exhibit:
    """One state of a lesson.

    Attributes:
        panels: The parts of its figure.
        reading: What they show at this setting, in Markdown.
        data: The scene, a row for each point or edge.
        result: What was computed from it.
        query: The URL parameters that open this state on the full page.
        stacks: Whether a phone stacks the panels. Many would push the control out of sight.
    """

    panels: Sequence[Panel]
    reading: str
    data: pd.DataFrame
    result: pd.DataFrame
    query: Mapping[str, object]
    height: int = ROW_HEIGHT
    stacks: bool = True

    def figure(self, stacked: bool = False) -> Figure:
        """The panels in one figure, which cannot be dragged."""
        spec = mosaic(self.panels, height=self.height, stacked=stacked and self.stacks)
        is_cramped = stacked and not self.stacks
        for note in spec["layout"]["annotations"]:  # Large enough for a projector.
            note["font"] = note["font"] | {
                "size": 11 if is_cramped else 14 if note["xref"] == "paper" else 13
            }
        spec["layout"]["dragmode"] = False
        return spec


@dataclass(frozen=True, eq=False)
class Stage:
    """Points, their true labels, and the URL parameters with which the Lines page makes the same."""

    points: Floats
    truth: Indices
    query: Mapping[str, object]

    @classmethod
    def of_lines(cls, count: int, points: int, outliers: int, noise: float, seed: int) -> "Stage":
        scene = make_lines(count, points, outliers, noise, seed=seed)
        query = {"count": count, "points": points, "outliers": outliers, "noise": noise, "seed": seed}
        return cls(scene.points, scene.labels, {"shape": "lines", "source": "generate"} | query)

    @classmethod
    def of_strokes(cls, strokes: str, points: int, outliers: int, noise: float, seed: int) -> "Stage":
        query = {"strokes": strokes, "points": points, "outliers": outliers, "noise": noise, "seed": seed}
        return cls(
            *make_drawing(strokes, points, outliers, noise, seed=seed),
            {"shape": "lines", "source": "draw"} | query,
        )

    def exhibit(
        self, panels: Sequence[Panel], reading: str, result: Mapping[str, np.ndarray], **method: object
    ) -> Exhibit:
        """An exhibit of these points. `method` holds the Lines page's other parameters."""
        data = pd.DataFrame({"x": self.points[:, 0], "y": self.points[:, 1], "label": self.truth})
        usual = {"sigma": "auto", "epsilon": "auto", "refine": "true", "view": "Result"}
        return Exhibit(panels, reading, data, pd.DataFrame(result), {**self.query, **usual, **method})

    def picture(
        self,
        labels: Indices,
        clusters: Sequence[Cluster] = (),
        *,
        like: Indices | None = None,
        under: Sequence[dict[str, Any]] = (),
    ) -> Figure:
        """The points coloured by `labels`, over the traces `under`."""
        spec = points_figure(self.points, labels, clusters, like=like)
        for name in ("xaxis", "yaxis"):
            spec["layout"][name]["visible"] = False
        return spec | {"data": [*under, *spec["data"]]}

    def scored(
        self,
        title: str,
        labels: Indices,
        across: tuple[float, float],
        clusters: Sequence[Cluster] = (),
        *,
        under: Sequence[dict[str, Any]] = (),
    ) -> Panel:
        """A method's answer in the truth's colours, with its F in the title."""
        picture = self.picture(labels, clusters, like=self.truth, under=under)
        return Panel(f"{title} · F {f_measure(self.truth, labels):.2f}", picture, across, WHOLE)

    def weighted(self, x: Floats, tints: str | np.ndarray, *, under: Sequence[dict[str, Any]] = ()) -> Figure:
        """Every point in grey, and over each a dot whose area is its weight."""
        held = holders(x)
        marker = {
            "size": np.maximum(60 * np.sqrt(x[held]), 3).round(1),
            "color": np.broadcast_to(tints, len(x))[held].tolist(),
            "opacity": 0.85,
            "line": {"width": 0},
        }
        dots = marks(self.points[held], marker) | {
            "cliponaxis": False,
            "customdata": np.flatnonzero(held),
            "text": [f"{share:.3f}" for share in x[held]],
            "hovertemplate": "row %{customdata}<br>x = %{text}<extra></extra>",
        }
        spec = self.picture(np.full(len(x), -1), under=under)
        return spec | {"data": [*spec["data"], dots]}


def marks(points: Floats, marker: dict[str, Any]) -> dict[str, Any]:
    """A trace of markers."""
    return {"x": points[:, 0], "y": points[:, 1], "mode": "markers", "marker": marker}


def rings(points: Floats, size: float = 15, tint: str = OUTLIER) -> dict[str, Any]:
    """A ring round each point."""
    marker = {"symbol": "circle-open", "size": size, "color": tint, "line": {"width": 2}}
    return marks(points, marker) | {"hoverinfo": "skip"}


def curve(x: ArrayLike, y: ArrayLike, tint: str, **line: object) -> dict[str, Any]:
    """A trace of one line."""
    return {
        "x": x,
        "y": y,
        "mode": "lines",
        "line": {"color": tint, "width": 2.5} | line,
        "hoverinfo": "skip",
    }


def counted(count: int | np.integer, noun: str) -> str:
    """A bold number and its noun."""
    return f"**{count:,}** {noun}{'' if count == 1 else 's'}"
