"""The Photos page's data: examples, uploads and generated matches, each with the code that makes it again."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from hyperclust.arrays import Floats, Indices
from hyperclust.datasets.photos import PAIRS, PHOTOS, example_pair, example_photo
from hyperclust.datasets.views import make_motions, make_walls
from hyperclust.errors import InputError
from hyperclust.io.columns import PointTable
from hyperclust.io.edges import EDGE_SIDE, Edges, edge_points
from hyperclust.io.features import FEATURE_SIDE, Features, find_features, match_features
from hyperclust.io.images import IMAGE_SUFFIXES, decode_image
from hyperclust.plots.photos import View, blank_views, photo_view
from hyperclust.ui import controls, frame
from hyperclust.ui.state import remember
from hyperclust.ui.uploads import table_code, table_upload

_EXAMPLE_HELP = "The photographs are those that are installed with scikit-image."
_UPLOAD_HELP = "JPEG, PNG and the like, straight from a phone. Only you see the file."
_FRAMES = "Each match is drawn twice: where it lies in the first view, and in the second."
_READING = "from hyperclust.io.images import decode_image\nfrom hyperclust.io.text import read_bytes\n"


@dataclass(frozen=True)
class EdgeScene:
    """One photograph and its edge points. `code` sets `edges`."""

    view: View
    edges: Edges
    code: str
    caption: str
    uploaded: bool


@dataclass(frozen=True)
class MatchScene:
    """Two views and their matches. `code` sets `points`, and `labels_code` gives each row's label."""

    views: Sequence[View]
    data: PointTable
    code: str
    caption: str
    uploaded: bool
    labels_code: str = "labels"


def edge_scene(shape: str) -> EdgeScene | None:
    """Draw the controls for one photograph, and return its scene; None while no file is uploaded."""
    source = controls.choice("Photo", "source", ["example", "upload"], help="A built-in photo, or your own.")
    if source == "example":
        key = controls.choice("Example", "photo", list(PHOTOS), menu=True, help=_EXAMPLE_HELP)
        photo, caption = example_photo(key), f"Photograph: {PHOTOS[key][1]}, from scikit-image."
        code = f"from hyperclust.datasets.photos import example_photo\n\nphoto = example_photo({key!r})"
    else:
        file = st.file_uploader("Your photo", IMAGE_SUFFIXES, key="_photo_file", help=_UPLOAD_HELP)
        if file is None:
            return None
        key = file.file_id
        photo = remember("photo", key, lambda: _decoded(file, EDGE_SIDE), keep=1)
        caption = f"Pixels are those of the photo as analysed, upright, {photo.shape[1]} × {photo.shape[0]}."
        code = f"{_READING}\nname = {file.name!r}\nphoto = {_decoding(EDGE_SIDE)}"
    count = controls.slider(
        "Edge points", "edges", 500, 6000, 3000, step=500, help="More find fainter edges, and take longer."
    )
    blur = controls.slider(
        "Smoothing",
        "blur",
        0.6,
        4.0,
        1.2,
        step=0.2,
        format="%.1f px",
        help="Removes texture finer than this.",
    )
    edges = remember(
        "edges", (key, shape, count, blur), lambda: edge_points(photo, shape, max_points=count, blur=blur)
    )
    code += f"\nedges = edge_points(photo, {shape!r}, max_points={count}, blur={blur})"
    view = remember("view", key, lambda: photo_view(photo))
    return EdgeScene(
        view, edges, f"from hyperclust.io.edges import edge_points\n{code}", caption, source == "upload"
    )


def match_scene(affinity: str) -> MatchScene | None:
    """Draw the controls for two views, and return their scene; None while files are missing."""
    sources = ["example", "upload", "table", "generate"]
    source = controls.choice(
        "Views",
        "views",
        sources,
        menu=True,
        help="A built-in pair, your two photos, your table of matches, or matches with a known truth.",
    )
    if source == "table":
        return _from_table()
    if source == "generate":
        return _generated(affinity)
    if source == "example":
        key = controls.choice("Example", "pair", list(PAIRS), menu=True, help=_EXAMPLE_HELP)
        with frame.working("Finding features"):
            views, features = _analysed_example(key)
        caption = f"{PAIRS[key]}."
        code = f"from hyperclust.datasets.photos import example_pair\n\nphotos = example_pair({key!r})"
    else:
        files = st.file_uploader(
            "Your two photos",
            IMAGE_SUFFIXES,
            accept_multiple_files=True,
            key="_pair_files",
            help=_UPLOAD_HELP,
        )
        if len(files) > 2:
            raise InputError(f"There are {len(files)} photos. Remove all but two.")
        if len(files) < 2:
            return None
        key = " ".join(file.file_id for file in files)
        with frame.working("Finding features"):
            views, features = remember(
                "features", key, lambda: _analysed([_decoded(file, FEATURE_SIDE) for file in files]), keep=1
            )
        sizes = " and ".join("{:.0f} × {:.0f}".format(*view.size) for view in views)
        caption = f"Pixels are those of the photos as analysed, upright, {sizes}."
        code = f"{_READING}\nnames = {[file.name for file in files]!r}\n"
        code += f"photos = [{_decoding(FEATURE_SIDE)} for name in names]"
    ratio = controls.slider(
        "Match ratio",
        "ratio",
        0.5,
        1.0,
        0.85,
        step=0.05,
        help="A match must be this much closer in looks than the runner-up. At 1, many wrong ones get in.",
    )
    matches = remember("matches", (key, ratio), lambda: match_features(features[0], features[1], ratio))
    code = f"from hyperclust.io.features import find_features, match_features\n{code}"
    code += f"\npoints = match_features(*map(find_features, photos), ratio={ratio})"
    return MatchScene(views, _as_table(matches), code, caption, source == "upload")


def _from_table() -> MatchScene | None:
    data = table_upload("Table of matches: x1, y1, x2, y2", "_matches_file", 4)
    if data is None:
        return None
    if len(data.columns) != 4:
        raise InputError(f"A match has the 4 coordinates x1, y1, x2, y2; {len(data.columns)} are chosen.")
    code, labels_code = table_code(data)
    return MatchScene(blank_views(data.points), data, code, _FRAMES, True, labels_code)


def _generated(affinity: str) -> MatchScene:
    make, noun = (make_walls, "wall") if affinity == "homography" else (make_motions, "object")
    count = controls.slider(f"Number of {noun}s", "count", 0, 6, 3, help="With none, every match is random.")
    size = controls.slider(
        f"Matches per {noun}", "points", 10, 200, 60, help="The size of each true cluster."
    )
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
    seed = controls.seed()
    scene = make(count, size, outliers, noise, seed=seed)
    code = f"from hyperclust.datasets.views import {make.__name__}\n\n"
    code += f"points = {make.__name__}({count}, {size}, {outliers}, {noise}, seed={seed}).points"
    return MatchScene(blank_views(scene.points), _as_table(scene.points, scene.labels), code, _FRAMES, False)


def _as_table(matches: Floats, truth: Indices | None = None) -> PointTable:
    return PointTable.of("matches.csv", ["x1", "y1", "x2", "y2"], matches, truth)


def _analysed(photos: Sequence[Floats]) -> tuple[list[View], list[Features]]:
    return [photo_view(photo) for photo in photos], [find_features(photo) for photo in photos]


@st.cache_resource(max_entries=len(PAIRS), show_spinner=False)
def _analysed_example(name: str) -> tuple[list[View], list[Features]]:
    """The examples are the same for everyone, so a class shares the work."""
    return _analysed(example_pair(name))


def _decoded(file: UploadedFile, side: int) -> Floats:
    return decode_image(file.getvalue(), file.name, colour=True, max_side=side)


def _decoding(side: int) -> str:
    return f"decode_image(read_bytes(name), name, colour=True, max_side={side})"
