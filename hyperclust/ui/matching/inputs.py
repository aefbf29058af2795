"""The Matching page's data controls: a built-in shape, or one or two silhouettes or tables."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from hyperclust.arrays import Floats
from hyperclust.datasets.shapes import (
    SHAPES,
    MatchingScene,
    affine_map,
    distort,
    make_matching,
    outline,
    unit_size,
)
from hyperclust.io.images import IMAGE_SUFFIXES
from hyperclust.io.pairs import Side, read_side
from hyperclust.ui import controls, frame
from hyperclust.ui.state import remember
from hyperclust.ui.uploads import table_upload


@dataclass(frozen=True, eq=False)
class Inputs:
    """What the page matches.

    Attributes:
        scene: The truth, where the page made the target itself.
        code: Python that defines `source` and `target`.
    """

    source: Side
    target: Side
    scene: MatchingScene | None
    code: str
    uploaded: bool


def data_controls() -> Inputs:
    """Draw the controls and return their two point sets. Until a file comes, the built-in shape stands in."""
    controls.section("Shape")
    kind = controls.choice(
        "Data",
        "data",
        ["built-in", "images", "tables"],
        help="Upload one silhouette or table to match it with a distorted copy, or two to match them.",
    )
    uploads = [] if kind == "built-in" else _images() if kind == "images" else _tables()
    if kind != "built-in" and not uploads:
        st.caption("Until a file is read, a built-in shape stands in.")
    if len(uploads) == 2:
        return Inputs(uploads[0], uploads[1], None, _spelled_out(uploads[0].points, uploads[1].points), True)
    if uploads and uploads[0].outline is None:
        return _distorted_table(uploads[0])

    shape: Any = uploads[0].outline if uploads else None
    if shape is None:
        shape = controls.choice(
            "Outline",
            "shape",
            SHAPES,
            menu=True,
            help="Points are drawn on it at random. The method sees only the points.",
        )
    count = controls.slider(
        "Points", "points", 6, 200, 20, help="$n$ points a side make $n^2$ candidate matches."
    )
    settings, spelled = _distortion(count)
    scene = make_matching(shape, count, **settings)
    curve = unit_size(shape if uploads else outline(shape))
    code = (
        "from hyperclust.datasets.shapes import affine_map, make_matching\n\n"
        f"scene = make_matching({shape!r}, {count}, {spelled})\nsource, target = scene.source, scene.target"
        if not uploads
        else _spelled_out(scene.source, scene.target)
    )
    image = curve @ scene.transform[:2, :2].T + scene.transform[:2, 2]
    return Inputs(Side.of(scene.source, curve), Side.of(scene.target, image), scene, code, bool(uploads))


def _images() -> list[Side]:
    sides = []
    for role in ("Source", "Target"):
        file = st.file_uploader(
            f"{role} silhouette", IMAGE_SUFFIXES, help="One figure, light on dark or dark on light."
        )
        if file is not None:
            read = partial(read_side, file.getvalue(), file.name)
            with frame.messages():
                sides.append(remember(f"{role} image", file.file_id, read, keep=1))
    return sides


def _tables() -> list[Side]:
    sides = []
    for role in ("source", "target"):
        with frame.messages():
            if table := table_upload(f"{role.title()} points", role, 2, labels=False):
                sides.append(Side.from_table(table))
    return sides


def _distorted_table(source: Side) -> Inputs:
    settings, _ = _distortion(len(source.points))
    settings["noise"] *= np.ptp(source.points, axis=0).max()
    scene = distort(source.points, **settings)
    return Inputs(source, Side.of(scene.target), scene, _spelled_out(scene.source, scene.target), True)


def _distortion(count: int) -> tuple[dict[str, Any], str]:
    """The scene generator's arguments, and the same as Python."""
    noise = controls.slider(
        "Noise", "noise", 0.0, 0.08, 0.01, step=0.001, format="%.3f",
        help="The standard deviation added to each coordinate, as a share of the shape's size.",
    )  # fmt: skip
    occlusion = controls.slider(
        "Occlusion", "occlusion", 0.0, 0.8, 0.0, step=0.05, help="The share of the target that is cut away."
    )
    clutter = controls.slider(
        "Clutter", "clutter", 0, 100, 0, help="How many of the target's points are replaced by random ones."
    )
    settings: dict[str, Any] = {
        "noise": noise,
        "n_clutter": min(clutter, count - int(occlusion * count)),
        "occlusion": occlusion,
        "seed": controls.seed(1),
    }
    spelled = _arguments(settings)
    controls.section("Affine map")
    if (
        controls.choice("Map", "map", ["sliders", "random"], help="Set it below, or draw it from the seed.")
        == "random"
    ):
        return settings, spelled
    parts: dict[str, Any] = {
        "rotation": controls.slider(
            "Rotation", "rotation", -180, 180, 30, step=5, help="In degrees, anticlockwise."
        ),
        "scale": controls.slider(
            "Scale", "scale", 0.2, 3.0, 1.2, step=0.1, help=r"Its square is $|\det A|$."
        ),
        "stretch": controls.slider(
            "Stretch", "stretch", 0.3, 3.0, 1.2, step=0.1, help="Width against height."
        ),
        "shear": controls.slider(
            "Shear", "shear", -1.5, 1.5, 0.3, step=0.1, help="How far the top slides sideways."
        ),
        "mirror": controls.toggle("Mirror", "mirror", help=r"A mirror image has $\det A < 0$."),
    }
    return settings | {
        "transform": affine_map(**parts)
    }, f"{spelled}, transform=affine_map({_arguments(parts)})"


def _arguments(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


def _spelled_out(source: Floats, target: Floats) -> str:
    return f"\nsource = {source.tolist()!r}\ntarget = {target.tolist()!r}"
