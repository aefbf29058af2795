"""The Matching page's two point sets: from a built-in shape, or from one or two silhouettes or tables."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, get_args

import numpy as np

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
from hyperclust.io.contours import along, landmarks, landmarks_like
from hyperclust.io.images import IMAGE_SUFFIXES
from hyperclust.io.pairs import Side, read_side
from hyperclust.matching.growth import Transform
from hyperclust.ui import controls, frame, settings, uploads
from hyperclust.ui.datasets import pick_columns, table_file
from hyperclust.ui.parameters import Knobs
from hyperclust.ui.state import mark_heavy, remember
from hyperclust.ui.uploads import Upload

# Two sets of so many make few enough candidates for every method.
LANDMARKS = 40
MAX_POINTS = 200
_ROLES = ("source", "target")


@dataclass(frozen=True, eq=False)
class Pairing:
    """Two sets, which `code` names `source` and `target`. `scene` is the truth, where the page knows it."""

    source: Side
    target: Side
    scene: MatchingScene | None
    code: str
    uploaded: bool


@dataclass(frozen=True)
class MatchingInputs:
    """What the controls ask for. `told` says whether the methods get the true det A."""

    sets: Pairing
    knobs: Knobs
    told: bool
    transform: Transform


def read() -> MatchingInputs:
    """Draw the controls."""
    method = controls.group()
    controls.section("Shape")
    help = "Upload one silhouette or table to match it with a distorted copy, or two to match them."
    kind = controls.choice("Data", "data", ["built-in", "images", "tables"], help=help)
    help = "A rigid map turns and moves. A similarity also scales, and an affine map stretches and mirrors."
    transform: Any = controls.choice("Allow", "transform", get_args(Transform), help=help)
    sets = {"built-in": _built_in, "images": _from_images, "tables": _from_tables}[kind](transform)
    settings.reset_with(("transform", transform), "sigma")
    area = np.ptp(sets.source.points, axis=0).max() ** (2 if transform == "affine" else 1)
    mark_heavy(max(len(sets.source.points), len(sets.target.points)) > MAX_POINTS)
    with method:
        controls.section("Method")
        most = min(len(sets.source.points), len(sets.target.points))
        knobs = Knobs.draw(
            (0.0002 * area, 0.3 * area), most, "every pair that its map explains, and test it against chance"
        )
    told = (
        sets.scene is not None
        and transform == "affine"
        and controls.toggle(
            "Tell it det A", "told", help="Give the methods the true ratio of areas, as the paper does."
        )
    )
    return MatchingInputs(sets, knobs, told, transform)


def _new_source(identity: object) -> None:
    """σ_d is in the source's units of area."""
    settings.reset_with(identity, "sigma", "epsilon", "start")


def _built_in(transform: Transform) -> Pairing:
    _new_source(None)
    help = "Points are drawn on it at random. The method sees only the points."
    shape, count = controls.choice("Outline", "shape", SHAPES, menu=True, help=help), _count("points", 20)
    arguments, spelled = _distortion(count, transform)
    scene, curve = make_matching(shape, count, **arguments), unit_size(outline(shape))
    code = (
        "from hyperclust.datasets.shapes import affine_map, make_matching\n"
        "from hyperclust.io.pairs import Side\n"
        f"scene = make_matching({shape!r}, {count}, {spelled})\n"
        "source, target = Side.of(scene.source), Side.of(scene.target)"
    )
    return Pairing(
        Side.of(scene.source, curve), Side.of(scene.target, _mapped(curve, scene)), scene, code, False
    )


def _from_images(transform: Transform) -> Pairing:
    help = "One figure, light on dark or dark on light."
    files = [
        uploads.one_file(f"{role.title()} silhouette", f"{role} image", IMAGE_SUFFIXES, help=help)
        for role in _ROLES
    ]
    _new_source(_needed(files[0], "silhouette").id)
    read = (
        remember("silhouette", file.id, partial(read_side, file.data, file.name)) for file in files if file
    )
    curves = [side.outline for side in read if side.outline is not None]
    if len(curves) == 2:
        marks = landmarks(curves[0], _count("landmarks", LANDMARKS))
        sides = Side.of(marks, curves[0]), Side.of(landmarks_like(curves[1], marks), curves[1])
        return _spelled_out(*sides, with_outlines=True)
    places = np.random.default_rng(0).random(_count("points", 20))
    return _distorted(Side.of(along(curves[0], places), curves[0]), transform)


def _from_tables(transform: Transform) -> Pairing:
    # Both uploaders come first, so that a refused source leaves the target's in place.
    places = [controls.group() for _ in _ROLES]
    files, sides, may_be_solid = [], [], transform != "affine"
    for role, place in zip(_ROLES, places, strict=True):
        with place:
            files.append(table_file(f"{role.title()} points", f"{role} table"))
    first = _needed(files[0], "table")
    for role, place, file in zip(_ROLES, places, files, strict=True):
        with place:
            sides += (
                [
                    Side.from_table(
                        pick_columns(file, None if may_be_solid else 2, fewest=2, role=role).table,
                        may_be_solid,
                    )
                ]
                if file
                else []
            )
    _new_source((first.id, sides[0].points))
    return _spelled_out(sides[0], sides[1]) if len(sides) == 2 else _distorted(sides[0], transform)


def _needed(source: Upload | None, noun: str) -> Upload:
    if source is None:
        raise frame.NothingYetError(
            f"There is no source yet. Upload a {noun} to match it with a distorted copy, or with a "
            f"target of yours."
        )
    return source


def _count(key: str, default: int) -> int:
    return controls.slider(
        "Points", key, 6, MAX_POINTS, default, help="n points a side make n² candidate matches."
    )


def _mapped(curve: Floats | None, scene: MatchingScene) -> Floats | None:
    return None if curve is None else curve @ scene.transform[:2, :2].T + scene.transform[:2, 2]


def _distorted(source: Side, transform: Transform) -> Pairing:
    if source.points.shape[1] > 2:
        raise frame.NothingYetError("The source is in space. Upload a target to match it with.")
    arguments, _ = _distortion(len(source.points), transform)
    arguments["noise"] *= np.ptp(source.points, axis=0).max()
    scene = distort(source.points, **arguments)
    return replace(_spelled_out(source, Side.of(scene.target, _mapped(source.outline, scene))), scene=scene)


def _spelled_out(source: Side, target: Side, *, with_outlines: bool = False) -> Pairing:
    """The script holds the points themselves, since the two files may have one name."""
    sides = "\n".join(
        f"{role} = Side(np.array({side.points.tolist()}), np.array({side.rows.tolist()})"
        + (f", np.array({np.asarray(side.outline).tolist()}))" if with_outlines else ")")
        for role, side in zip(_ROLES, (source, target), strict=True)
    )
    return Pairing(
        source, target, None, f"import numpy as np\nfrom hyperclust.io.pairs import Side\n{sides}", True
    )


def _distortion(count: int, transform: Transform) -> tuple[dict[str, Any], str]:
    """The scene generator's arguments, and the same as Python."""
    noise = controls.slider(
        "Noise", "noise", 0.0, 0.08, 0.01, step=0.001, format="%.3f",
        help="The standard deviation added to each coordinate, as a share of the shape's size.",
    )  # fmt: skip
    clutter = controls.slider(
        "Clutter", "clutter", 0, 100, 0, help="How many of the target's points are replaced by random ones."
    )
    with controls.fold("Occlusion and the map"):
        occlusion = controls.slider(
            "Occlusion",
            "occlusion",
            0.0,
            0.8,
            0.0,
            step=0.05,
            help="The share of the target that is cut away.",
        )
        arguments: dict[str, Any] = {
            "noise": noise,
            "n_clutter": min(clutter, count - int(occlusion * count)),
        }
        return _mapping(arguments | {"occlusion": occlusion, "seed": controls.seed(1)}, transform)


def _mapping(arguments: dict[str, Any], transform: Transform) -> tuple[dict[str, Any], str]:
    """`arguments` with the affine map, unless that is left to the seed."""
    spelled = _arguments(arguments)
    if transform == "affine" and (
        controls.choice("Map", "map", ["sliders", "random"], help="Set it below, or draw it from the seed.")
        == "random"
    ):
        return arguments, spelled
    parts: dict[str, Any] = {
        "rotation": controls.slider(
            "Rotation", "rotation", -180, 180, 30, step=5, help="In degrees, anticlockwise."
        ),
    }
    if transform != "rigid":
        parts["scale"] = controls.slider(
            "Scale", "scale", 0.2, 3.0, 1.2, step=0.1, help="Its square is the ratio of areas, det A."
        )
    if transform == "affine":
        parts["stretch"] = controls.slider(
            "Stretch", "stretch", 0.3, 3.0, 1.2, step=0.1, help="Width against height."
        )
        parts["shear"] = controls.slider(
            "Shear", "shear", -1.5, 1.5, 0.3, step=0.1, help="How far the top slides sideways."
        )
        parts["mirror"] = controls.toggle("Mirror", "mirror", help=r"A mirror image has $\det A < 0$.")
    return arguments | {
        "transform": affine_map(**parts)
    }, f"{spelled}, transform=affine_map({_arguments(parts)})"


def _arguments(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())
