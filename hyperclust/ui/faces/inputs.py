"""The Faces page's data: rendered or uploaded, each with the code that makes it again."""

import zipfile
from dataclasses import dataclass
from io import BytesIO

import numpy as np
import streamlit as st
from PIL import Image

from hyperclust.datasets.faces import make_faces
from hyperclust.datasets.image_set import ImageSet
from hyperclust.io.image_sets import read_images
from hyperclust.io.images import IMAGE_SUFFIXES
from hyperclust.ui import controls, frame
from hyperclust.ui.controls import Preset
from hyperclust.ui.state import plain, remember

PRESETS = {
    "Four people, ten strangers": Preset("Each person is found, and the strangers are left out."),
    "No shadows": Preset(
        "Without shadows or noise, a face fills a 3-D subspace exactly: s₄ is zero.",
        {"shadows": False, "noise": 0.0, "view": "Quadruple"},
    ),
    "Harsh light": Preset("Deep shadows break the 3-D model; growth still finds the people.", {"angle": 75}),
    "Only strangers": Preset("Nobody appears twice, and nothing is found.", {"people": 0, "outliers": 40}),
    "Cores only": Preset(
        "The paper's method: a cluster is a maximizer's support, and nothing is added.",
        {"refine": False, "sigma": "0.02", "epsilon": "1/10"},
    ),
    "Failure: drowned in noise": Preset(
        "When noise outweighs what sets people apart, no group is significant.", {"noise": 0.3}
    ),
}


@dataclass(frozen=True)
class FaceScene:
    """The images to cluster, a cheap cache key for them, and the Python that sets `faces` to them."""

    faces: ImageSet
    key: object
    code: str


def rendered_scene() -> FaceScene:
    """Draw the controls of the synthetic faces, and render them."""
    counts = _counts()
    angle = controls.slider("Light angle", "angle", 0, 90, 45, help="The most degrees from frontal.")
    noise = controls.slider(
        "Noise", "noise", 0.0, 0.3, 0.01, step=0.005, format="%.3f", help="Each pixel's standard deviation."
    )
    shadows = controls.toggle("Shadows", "shadows", True, help="Shadows lead a face out of its subspace.")
    seed = controls.seed()
    call = f"make_faces(*{counts}, max_angle={angle}, noise={noise}, shadows={shadows}, seed={seed})"
    faces = remember(
        "faces", call, lambda: make_faces(*counts, max_angle=angle, noise=noise, shadows=shadows, seed=seed)
    )
    return FaceScene(faces, call, f"from hyperclust.datasets.faces import make_faces\n\nfaces = {call}")


def uploaded_scene() -> FaceScene | None:
    """Draw the uploader and read its files; None while there are none."""
    folder = controls.toggle("A whole folder", "folder", help="Pick a folder, with its subfolders.")
    files = st.file_uploader(
        "Images, or a zip of them",
        [*IMAGE_SUFFIXES, "zip"],
        accept_multiple_files="directory" if folder else True,
        key=f"_images_{folder}",
        help="Aligned faces in one pose. A folder for each person gives the truth. Only you see the files.",
    )
    if not files:
        return None
    identity = [file.file_id for file in files]
    with frame.working("Reading"):
        faces = remember(
            "images", identity, lambda: read_images((f.name, f.getvalue()) for f in files), keep=1
        )
    height, width = faces.images.shape[1:]
    st.caption(f"Read {len(faces.images):,} images of {width} × {height} pixels, after shrinking.")
    for note in faces.notes:
        st.warning(plain(note))
    paths = sorted({file.name.split("/")[0] for file in files})
    code = f"from hyperclust.io.image_sets import read_image_set\n\nfaces = read_image_set(*{paths!r})"
    if faces.angles is not None:
        angle = controls.slider(
            "Light angle", "limit", 0, 130, 52, help="Keep the lights this near to frontal."
        )
        faces, code = faces.within(angle), f"{code}.within({angle})"
    if faces.labels is not None and controls.toggle(
        "Draw a sample", "sample", help="Some people's images, and one image each of other people."
    ):
        counts, seed = _counts(), controls.seed()
        faces, code = faces.draw(*counts, seed=seed), f"{code}.draw(*{counts}, seed={seed})"
    return FaceScene(faces, (identity, code), code)


def _counts() -> tuple[int, int, int]:
    return (
        controls.slider("People", "people", 0, 10, 4, help="With none, all the images are of strangers."),
        controls.slider("Images per person", "images", 4, 40, 10, help="Each under another light."),
        controls.slider("Strangers", "outliers", 0, 60, 10, help="Other people, who appear once each."),
    )


def as_zip(faces: ImageSet) -> bytes:
    """The thumbnails as PNG files in their order, with a folder for each person, as an upload takes them."""
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for row, image in enumerate(faces.images):
            label = None if faces.labels is None else faces.labels[row]
            folder = "images" if label is None else f"stranger{row}" if label < 0 else f"person{label:03}"
            with archive.open(f"{folder}/{row:04}.png", "w") as file:
                Image.fromarray(np.rint(255 * image).astype(np.uint8)).save(file, "PNG")
    return buffer.getvalue()
