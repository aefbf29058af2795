"""The Lines page's points: generated, drawn or uploaded."""

from dataclasses import dataclass

import numpy as np

from hyperclust.affinities.registry import generated, kind_of
from hyperclust.arrays import Floats, Indices
from hyperclust.datasets.edits import edit
from hyperclust.datasets.points import make_scene, shuffling
from hyperclust.datasets.strokes import make_drawing
from hyperclust.ui import controls, settings
from hyperclust.ui.datasets import Dataset, own_table
from hyperclust.ui.lines import hands
from hyperclust.ui.parameters import Knobs

# Generated points lie in [-1, 1], but for their noise.
VIEW = 1.12


@dataclass(frozen=True)
class PointInputs:
    """What the controls ask for.

    Attributes:
        serials: A number for each point, which it keeps as the sliders move.
        frame: For a generated scene, the corners of the view, which then holds still.
    """

    dataset: Dataset
    affinity: str
    knobs: Knobs
    is_drawn: bool
    serials: Indices
    frame: Floats | None

    @property
    def is_flat(self) -> bool:
        return self.dataset.table.points.shape[1] == 2


def read() -> PointInputs:
    """Draw the controls."""
    method = controls.group()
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
        dataset = own_table("Table of points", "points", kind, fewest=2)
        scale = _scale_of(dataset.table.points)
        sigmas, serials, corners = (1e-4 * scale, 0.3 * scale), dataset.table.rows, None
    else:
        (dataset, serials), sigmas = _scene(affinity, shape, source == "draw"), (0.001, 0.3)
        corners = np.outer([-VIEW, VIEW], np.ones(dataset.table.points.shape[1]))
    settings.reset_with((dataset.file_ids and dataset.key, source, shape), "picks")
    settings.reset_with(dataset.file_ids and dataset.key, "sigma", "epsilon", "start")
    with method:
        controls.section("Method")
        knobs = Knobs.draw(sigmas, min(len(dataset.table.points), 200), "the shape's full membership")
    return PointInputs(dataset, affinity, knobs, source == "draw", serials, corners)


def _scene(affinity: str, shape: str, is_drawn: bool) -> tuple[Dataset, Indices]:
    """A generated or drawn scene as the visitor has edited it, and its points' serials."""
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
    with controls.fold("More of the scene"):
        if is_drawn:
            drawing = hands.read_drawing()
        else:
            count = controls.slider(
                f"Number of {shape}", "count", 0, 10, 3, help="With none, the scene is pure noise."
            )
        size = controls.slider(
            f"Points per {kind_of(affinity).noun}",
            "points",
            5,
            200,
            30,
            help="The size of each true cluster.",
        )
        seed = controls.seed()
    arguments = f"{size}, {outliers}, {noise}, seed={seed}"
    if is_drawn:
        (points, labels), order = make_drawing(drawing, size, outliers, noise, seed=seed), None
        code = "from hyperclust.datasets.strokes import make_drawing\n"
        code += f"points, labels = make_drawing({drawing!r}, {arguments})"
    else:
        scene = make_scene(affinity, count, size, outliers, noise, seed=seed)
        points, labels, order = scene.points, scene.labels, shuffling(len(scene.labels), seed)
        code = (
            f"from hyperclust.datasets.points import make_scene\nscene = make_scene({affinity!r}, {count}, "
            f"{arguments})\n"
            "points, labels = scene.points, scene.labels"
        )
    edits = hands.read_edits() if points.shape[1] == 2 else ""
    if edits:
        shuffled = "" if is_drawn else f", shuffling(len(points), {seed})"
        code += "\nfrom hyperclust.datasets.points import shuffling" * bool(shuffled)
        code += "\nfrom hyperclust.datasets.edits import edit\n"
        code += f"points = edit(points, labels, {edits!r}, {affinity!r}{shuffled}).points"
    points, labels, serials = edit(points, labels, edits, affinity, order)
    return Dataset.of("points", points, labels, code), serials


def _scale_of(points: Floats) -> float:
    """The power of ten nearest to the points' spread, which sets the range of the σ_d slider."""
    sample = points[:: 1 + len(points) // 5000]
    spread = np.ptp(np.nanquantile(sample, [0.05, 0.95], axis=0), axis=0).max() if len(sample) else 0
    return 10.0 ** round(np.log10(spread)) if 1e-30 < spread < 1e30 else 1.0
