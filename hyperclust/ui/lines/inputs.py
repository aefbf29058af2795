"""The Lines page's data: generated, drawn or uploaded, each with the code that makes it again."""

from dataclasses import dataclass

import numpy as np

from hyperclust.affinities.registry import generated, kind_of
from hyperclust.arrays import Floats, Indices
from hyperclust.datasets.points import make_scene
from hyperclust.datasets.strokes import make_drawing
from hyperclust.io.columns import PointTable
from hyperclust.ui import controls
from hyperclust.ui.controls import Preset
from hyperclust.ui.lines.drawing import drawing_controls
from hyperclust.ui.uploads import table_code, table_upload

PRESETS = {
    "The paper's scene": Preset("Three lines among 60 outliers, found with nothing told."),
    "Mostly outliers": Preset("Over three points in four are clutter, and stay grey.", {"outliers": 300}),
    "Pure noise": Preset("Nothing is there, and nothing is found.", {"count": 0, "outliers": 200}),
    "Cores only": Preset(
        "The paper's method: a cluster is a maximizer's support, and nothing is added.",
        {"refine": False, "sigma": "0.02", "epsilon": "1/30"},
    ),
    "A poor start": Preset(
        "From a random prior, the exchange still climbs to a line. Press Play.",
        {"view": "Convergence", "prior": "poor", "sigma": "0.04", "epsilon": "1/25"},
    ),
    "Many lines": Preset(
        "The count is found too.", {"count": 8, "points": 60, "outliers": 500, "noise": 0.005}
    ),
    "Circles": Preset("Any three points lie on a circle, so four vote.", {"shape": "circles", "points": 50}),
    "Planes": Preset("The same solver in space. Drag to turn it.", {"shape": "planes", "points": 80}),
    "Draw your own": Preset("Drag on the picture to add a third side.", {"source": "draw", "outliers": 30}),
    "Failure: drowned lines": Preset(
        "Lines this sparse and noisy are no denser than chance, and are missed.",
        {"points": 15, "noise": 0.04, "outliers": 300},
    ),
}


@dataclass(frozen=True)
class PointScene:
    """The points to cluster, and the Python that sets `points` to them and gives each row's label."""

    data: PointTable
    code: str
    labels_code: str = "labels"


def point_scene(source: str, shape: str) -> PointScene | None:
    """Draw the controls of a source of data, and return its scene; None while no file is uploaded."""
    affinity = generated()[shape]
    if source == "upload":
        data = table_upload("Table of points", "_points_file", kind_of(affinity).columns)
        return None if data is None else PointScene(data, *table_code(data))
    if source == "draw":
        drawing = drawing_controls()
    else:
        count = controls.slider(
            f"Number of {shape}", "count", 0, 10, 3, help="With none, the scene is pure noise."
        )
    size = controls.slider(
        f"Points per {kind_of(affinity).noun}", "points", 5, 200, 30, help="The size of each true cluster."
    )
    noise = controls.slider(
        "Noise",
        "noise",
        0.0,
        0.08,
        0.01,
        step=0.001,
        format="%.3f",
        help="The standard deviation of each coordinate.",
    )
    outliers = controls.slider(
        "Outliers", "outliers", 0, 1000, 60, step=10, help="Points spread evenly over the scene."
    )
    seed = controls.seed()
    arguments = f"{size}, {outliers}, {noise}, seed={seed}"
    if source == "draw":
        return PointScene(
            _as_table(*make_drawing(drawing, size, outliers, noise, seed=seed)),
            "from hyperclust.datasets.strokes import make_drawing\n\n"
            f"points, _ = make_drawing({drawing!r}, {arguments})",
        )
    scene = make_scene(affinity, count, size, outliers, noise, seed=seed)
    return PointScene(
        _as_table(scene.points, scene.labels),
        f"from hyperclust.datasets.points import make_scene\n\n"
        f"points = make_scene({affinity!r}, {count}, {arguments}).points",
    )


def _as_table(points: Floats, labels: Indices) -> PointTable:
    return PointTable.of("points.csv", list("xyz")[: points.shape[1]], points, labels)


def scale_of(points: Floats) -> float:
    """The power of ten nearest to the points' spread, which sets the range of the σ_d slider."""
    sample = points[:: 1 + len(points) // 5000]
    spread = np.ptp(np.quantile(sample, [0.05, 0.95], axis=0), axis=0).max() if len(sample) else 0
    return 10.0 ** round(np.log10(spread)) if 1e-30 < spread < 1e30 else 1.0
