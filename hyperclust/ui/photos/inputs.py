"""The Photos page's data: one photo's edge points, or the matches between two views."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hyperclust.affinities.registry import kind_of
from hyperclust.clustering.outlines import SHORTEST_OUTLINE
from hyperclust.datasets.photos import PAIRS, PHOTOS, example_pair, example_photo
from hyperclust.datasets.views import TwoViewScene, make_motions, make_walls
from hyperclust.display import counted
from hyperclust.errors import InputError
from hyperclust.io.edges import EDGE_SIDE, Edges, edge_points
from hyperclust.io.features import FEATURE_SIDE, Features, find_features, match_features
from hyperclust.io.images import IMAGE_SUFFIXES, Photo, read_photo
from hyperclust.plots.photos import Backdrop, blank_views, photo_view
from hyperclust.ui import controls, frame, settings, uploads
from hyperclust.ui.datasets import Dataset, own_table
from hyperclust.ui.parameters import Knobs, epsilon_slider, sigma_slider
from hyperclust.ui.state import mark_heavy, remember

_EXAMPLE_HELP = "The photographs are those that are installed with scikit-image."
_UPLOAD_HELP = "JPEG, PNG and the like, straight from a phone."
_FRAMES = "Each match is drawn twice: where it lies in the first view, and in the second."
_READING = "from hyperclust import read_photo"


@dataclass(frozen=True)
class OneViewTask:
    """Shapes in one photo. Its table has a row for each of the `pieces`."""

    affinity: str
    pieces: str
    about: str


@dataclass(frozen=True)
class TwoViewTask:
    """Structures between two views, and the generator whose scenes hold some `things`."""

    affinity: str
    make: Callable[..., TwoViewScene]
    thing: str


TASKS: dict[str, OneViewTask | TwoViewTask] = {
    "lines": OneViewTask(
        "line",
        "Segments",
        "Triplets of edge points vote for lines, which are cut into segments where the edge breaks off.",
    ),
    "circles": OneViewTask(
        "circle",
        "Circles",
        "Quadruples of edge points vote for circles, which are bold where the edge was seen.",
    ),
    "ellipses": OneViewTask(
        "ellipse",
        "Ellipses",
        "Six edge points at a time vote for ellipses, which are bold where the edge was seen.",
    ),
    "planes": TwoViewTask("homography", make_walls, "wall"),
    "motions": TwoViewTask("fundamental", make_motions, "object"),
}


@dataclass(frozen=True)
class EdgeInputs:
    """One photo and its edge points, which `code` sets. σ_d and `shortest` are in the file's pixels."""

    task: OneViewTask
    photo: Photo
    backdrop: Backdrop
    edges: Edges
    code: str
    file_ids: tuple[str, ...]
    caption: str
    knobs: Knobs
    shortest: int


@dataclass(frozen=True)
class MatchInputs:
    """Two views and their matches, in the files' pixels."""

    task: TwoViewTask
    backdrops: Sequence[Backdrop]
    dataset: Dataset
    caption: str
    knobs: Knobs
    links: bool


def read() -> EdgeInputs | MatchInputs:
    """Draw the controls."""
    method = controls.group()
    controls.section("Data")
    help = "Lines, circles and ellipses need one photo. Planes and motions need two views of one scene."
    task = TASKS[controls.choice("Look for", "find", list(TASKS), menu=True, help=help)]
    return _one_view(task, method) if isinstance(task, OneViewTask) else _two_views(task, method)


def _pixels_note(photos: Sequence[Photo]) -> str:
    sizes = " and ".join("{} × {}".format(*photo.size) for photo in photos)
    return f"Coordinates are your pixels, upright, {sizes}, with y down."


def _one_view(task: OneViewTask, method: DeltaGenerator) -> EdgeInputs:
    file_ids: tuple[str, ...] = ()
    mark_heavy()
    if (
        controls.choice("Photo", "source", ["example", "upload"], help="A built-in photo, or your own.")
        == "example"
    ):
        name = controls.choice("Example", "photo", list(PHOTOS), menu=True, help=_EXAMPLE_HELP)
        photo, caption = Photo.of(example_photo(name)), f"Photograph: {PHOTOS[name][1]}, from scikit-image."
        code = (
            "from hyperclust.datasets.photos import example_photo\nfrom hyperclust.io.images import Photo\n"
            f"photo = Photo.of(example_photo({name!r}))"
        )
    elif file := uploads.one_file("Your photo", "photo", IMAGE_SUFFIXES, help=_UPLOAD_HELP):
        photo = remember("photo", file.id, lambda: read_photo(file.data, file.name, EDGE_SIDE), keep=1)
        caption, file_ids = _pixels_note([photo]), (file.id,)
        code = f"{_READING}\nphoto = read_photo({file.name!r}, max_side={EDGE_SIDE})"
    else:
        raise frame.NothingYetError(
            "There is no photo yet. Upload one with straight or round edges: a building, or coins."
        )
    backdrop = remember("backdrop", (code, file_ids), lambda: photo_view(photo))
    settings.reset_with((code, file_ids), "start")
    settings.reset_with(("one view", file_ids), "sigma", "epsilon", "shortest")
    count = controls.slider(
        "Edge points", "edges", 500, 6000, 3000, step=500, help="More find fainter edges, and take longer."
    )
    help = f"Removes texture finer than this, in a copy of at most {EDGE_SIDE:,} pixels a side."
    blur = controls.slider("Smoothing", "blur", 0.6, 4.0, 1.2, step=0.2, format="%.1f px", help=help)
    code += (
        "\nfrom hyperclust.io.edges import edge_points\n"
        f"edges = edge_points(photo.pixels, {task.affinity!r}, max_points={count}, blur={blur})"
    )
    edges = remember(
        "edges",
        (code, file_ids),
        lambda: edge_points(photo.pixels, task.affinity, max_points=count, blur=blur),
    )
    with method:
        controls.section("Method")
        knobs = Knobs(sigma_slider(0.1 * photo.zoom, 5 * photo.zoom, "px"), epsilon_slider(100))
    low, high, usual = (5 * round(length * photo.zoom / 5) for length in (SHORTEST_OUTLINE, 300, 40))
    help = "Hide an outline with less edge along it than this."
    shortest = controls.slider(
        "Shortest outline", "shortest", low, high, usual, step=5, format="%d px", help=help
    )
    return EdgeInputs(task, photo, backdrop, edges, code, file_ids, caption, knobs, shortest)


def _two_views(task: TwoViewTask, method: DeltaGenerator) -> MatchInputs:
    help = "A built-in pair, your two photos, your table of matches, or matches with a known truth."
    source = controls.choice(
        "Views", "views", ["example", "upload", "table", "generate"], menu=True, help=help
    )
    if source in ("example", "upload"):
        dataset, backdrops, caption = _matched(source == "upload")
    else:
        dataset = (
            _generated(task)
            if source == "generate"
            else own_table("Table of matches: x1, y1, x2, y2", "matches", kind_of(task.affinity))
        )
        backdrops, caption = blank_views(dataset.table.points), _FRAMES
    settings.reset_with(dataset.key, "start")
    settings.reset_with(("two views", dataset.file_ids), "sigma", "epsilon", "shortest")
    zoom = max((backdrop.photo.zoom for backdrop in backdrops if backdrop.photo), default=1)
    most = min(len(dataset.table.points), 100)
    with method:
        controls.section("Method")
        knobs = Knobs.draw((0.1 * zoom, 30 * zoom), most, "all the matches that obey its matrix", "px")
    links = controls.toggle("Join the matches", "links", help="Draw a line from view to view for each.")
    return MatchInputs(task, backdrops, dataset, caption, knobs, links)


def _matched(uploaded: bool) -> tuple[Dataset, list[Backdrop], str]:
    file_ids: tuple[str, ...] = ()
    mark_heavy()
    if uploaded:
        files = uploads.files("Your two photos", "pair", IMAGE_SUFFIXES, help=_UPLOAD_HELP)
        if len(files) > 2:
            raise InputError(f"There are {len(files)} photos. Remove all but two.")
        if len(files) < 2:
            raise frame.NothingYetError(
                f"Upload {counted(2 - len(files), 'more photo' if files else 'photo')}: two views of "
                "one scene, taken a few steps apart or after things have moved."
            )
        file_ids = tuple(file.id for file in files)
        with frame.working("Finding features"):
            photos, backdrops, features = remember(
                "features",
                file_ids,
                lambda: _analysed([read_photo(f.data, f.name, FEATURE_SIDE) for f in files]),
                keep=1,
            )
        caption = _pixels_note(photos)
        code = (
            f"{_READING}\n"
            f"photos = [{', '.join(f'read_photo({file.name!r}, max_side={FEATURE_SIDE})' for file in files)}]"
        )
    else:
        name = controls.choice("Example", "pair", list(PAIRS), menu=True, help=_EXAMPLE_HELP)
        with frame.working("Finding features"):
            photos, backdrops, features = _analysed_example(name)
        caption = f"{PAIRS[name]}."
        code = (
            "from hyperclust.datasets.photos import example_pair\nfrom hyperclust.io.images import Photo\n"
            f"photos = [Photo.of(pixels) for pixels in example_pair({name!r})]"
        )
    help = "A match must be this much closer in looks than the runner-up. At 1, many wrong ones get in."
    ratio = controls.slider("Match ratio", "ratio", 0.5, 1.0, 0.85, step=0.05, help=help)
    code += (
        "\nimport numpy as np\nfrom hyperclust.io.features import find_features, match_features\n"
        f"found = match_features(*(find_features(photo.pixels) for photo in photos), ratio={ratio})\n"
        "points = np.hstack([photos[0].in_file(found[:, :2]), photos[1].in_file(found[:, 2:])])"
    )
    found = remember("matches", (code, file_ids), lambda: match_features(features[0], features[1], ratio))
    points = np.hstack([photos[0].in_file(found[:, :2]), photos[1].in_file(found[:, 2:])])
    dataset = Dataset.of("matches", points, None, code, file_ids)
    return replace(dataset, names=points[:, :2] @ [1, 1j]), backdrops, caption


def _generated(task: TwoViewTask) -> Dataset:
    noise = controls.slider(
        "Noise",
        "noise",
        0.0,
        4.0,
        0.5,
        step=0.1,
        format="%.1f px",
        help="Each coordinate's standard deviation.",
    )
    outliers = controls.slider(
        "Mismatches", "outliers", 0, 1000, 60, step=10, help="Each joins two random places."
    )
    with controls.fold("More of the scene"):
        count = controls.slider(
            f"Number of {task.thing}s", "count", 0, 6, 3, help="With none, every match is random."
        )
        size = controls.slider(
            f"Matches per {task.thing}", "points", 10, 200, 60, help="The size of each true cluster."
        )
        seed, name = controls.seed(), task.make.__name__
    scene = task.make(count, size, outliers, noise, seed=seed)
    code = (
        f"from hyperclust.datasets.views import {name}\n"
        f"points = {name}({count}, {size}, {outliers}, {noise}, seed={seed}).points"
    )
    return Dataset.of("matches", scene.points, scene.labels, code)


def _analysed(photos: list[Photo]) -> tuple[list[Photo], list[Backdrop], list[Features]]:
    return photos, [photo_view(photo) for photo in photos], [find_features(photo.pixels) for photo in photos]


@st.cache_resource(max_entries=len(PAIRS), show_spinner=False)
def _analysed_example(name: str) -> tuple[list[Photo], list[Backdrop], list[Features]]:
    """The examples are the same for everyone, so a class shares the work."""
    return _analysed(list(map(Photo.of, example_pair(name))))
