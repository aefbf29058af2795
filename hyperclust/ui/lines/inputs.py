"""The Lines page's points: generated, drawn or uploaded."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from hyperclust.affinities.registry import generated, kind_of
from hyperclust.arrays import Floats
from hyperclust.datasets.points import make_scene
from hyperclust.datasets.strokes import make_drawing
from hyperclust.ui import controls, settings
from hyperclust.ui.datasets import Dataset, own_table
from hyperclust.ui.lines.drawing import drawing_controls
from hyperclust.ui.parameters import Knobs


@dataclass(frozen=True)
class PointInputs:
    """What the controls ask for."""

    dataset: Dataset
    affinity: str
    knobs: Knobs
    is_drawn: bool


def read() -> PointInputs:
    """Draw the controls."""
    method = st.container(gap="xsmall")
    controls.section("Data")
    shapes = generated()
    shape = controls.choice(
        "Look for", "shape", list(shapes), help="The shape that a cluster lies on.", menu=len(shapes) > 3
    )
    affinity = shapes[shape]
    kind = kind_of(affinity)
    in_plane = kind.scenes is not None and kind.scenes.dimension == 2
    sources = ["generate", "draw", "upload"] if in_plane else ["generate", "upload"]
    source = controls.choice("Points", "source", sources, help="A random scene, or your own.")
    if source == "upload":
        dataset = own_table("Table of points", "points", kind.columns, fewest=2)
        scale = _scale_of(dataset.table.points)
        sigmas = 1e-4 * scale, 0.3 * scale
    else:
        dataset, sigmas = _scene(affinity, shape, source == "draw"), (0.001, 0.3)
    settings.reset_with(dataset.file_ids and dataset.key, "sigma", "epsilon", "start")
    with method:
        controls.section("Method")
        knobs = Knobs.draw(sigmas, min(len(dataset.table.points), 200), "the shape's full membership")
    return PointInputs(dataset, affinity, knobs, source == "draw")


def _scene(affinity: str, shape: str, is_drawn: bool) -> Dataset:
    if is_drawn:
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
        help="Each coordinate's standard deviation.",
    )
    outliers = controls.slider(
        "Outliers", "outliers", 0, 1000, 60, step=10, help="Points spread evenly over the scene."
    )
    seed = controls.seed()
    arguments = f"{size}, {outliers}, {noise}, seed={seed}"
    if is_drawn:
        code = (
            f"from hyperclust.datasets.strokes import make_drawing\n"
            f"points, _ = make_drawing({drawing!r}, {arguments})"
        )
        return Dataset.of("points", *make_drawing(drawing, size, outliers, noise, seed=seed), code)
    scene = make_scene(affinity, count, size, outliers, noise, seed=seed)
    code = (
        f"from hyperclust.datasets.points import make_scene\n"
        f"points = make_scene({affinity!r}, {count}, {arguments}).points"
    )
    return Dataset.of("points", scene.points, scene.labels, code)


def _scale_of(points: Floats) -> float:
    """The power of ten nearest to the points' spread, which sets the range of the σ_d slider."""
    sample = points[:: 1 + len(points) // 5000]
    spread = np.ptp(np.quantile(sample, [0.05, 0.95], axis=0), axis=0).max() if len(sample) else 0
    return 10.0 ** round(np.log10(spread)) if 1e-30 < spread < 1e30 else 1.0
