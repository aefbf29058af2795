"""The Faces page's images: rendered or uploaded."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from streamlit.delta_generator import DeltaGenerator

from hyperclust.datasets.faces import make_faces
from hyperclust.datasets.image_set import ImageSet
from hyperclust.display import counted
from hyperclust.io.columns import PointTable
from hyperclust.io.image_sets import read_images, to_zip
from hyperclust.io.images import IMAGE_SUFFIXES
from hyperclust.ui import controls, frame, settings, uploads
from hyperclust.ui.datasets import Dataset
from hyperclust.ui.parameters import Knobs
from hyperclust.ui.state import mark_heavy, plain, remember, surface

MAX_DIMENSION = 5
MAX_LIVE_IMAGES = 150
SLOTS = [f"image{place}" for place in range(1, MAX_DIMENSION + 2)]


@dataclass(frozen=True)
class FaceInputs:
    """What the controls ask for. The dataset's code also sets `faces`."""

    faces: ImageSet
    dataset: Dataset
    knobs: Knobs
    dimension: int


def read() -> FaceInputs:
    """Draw the controls."""
    method = controls.group()
    controls.section("Data")
    source = controls.choice("Images", "source", ["generate", "upload"], help="Synthetic faces, or yours.")
    usual, rare = controls.group(), controls.fold("More")
    with usual:
        faces, code, file_ids = _rendered(rare) if source == "generate" else _uploaded(rare)
    mark_heavy(bool(file_ids) and len(faces.names) > MAX_LIVE_IMAGES)
    settings.reset_with(file_ids, "sigma", "epsilon")
    settings.reset_with((file_ids, faces.names), "start", "cluster", *SLOTS)
    with method:
        controls.section("Method")
        knobs = Knobs.draw((0.001, 0.3), min(len(faces.names), 40), "all of the person's images")
    with rare:
        dimension = controls.slider(
            "Subspace dimension",
            "dimension",
            1,
            MAX_DIMENSION,
            3,
            help="A hyperedge holds one image more than this.",
        )
    names = pd.DataFrame({"name": faces.names})
    table = PointTable("faces", names, [], faces.rows, np.ones(len(names), bool), faces.labels)
    dataset = Dataset(
        table,
        f"{code}\npoints = faces.rows",
        file_ids,
        ("faces.zip", lambda: to_zip(faces)),
        names=np.array(faces.names),
    )
    return FaceInputs(faces, dataset, knobs, dimension)


def _rendered(rare: DeltaGenerator) -> tuple[ImageSet, str, tuple[str, ...]]:
    angle = controls.slider("Light angle", "angle", 0, 90, 45, help="The most degrees from frontal.")
    noise = controls.slider(
        "Noise", "noise", 0.0, 0.3, 0.01, step=0.005, format="%.3f", help="Each pixel's standard deviation."
    )
    counts, seed = _counts(rare)
    with rare:
        shadows = controls.toggle("Shadows", "shadows", True, help="Shadows lead a face out of its subspace.")
    call = f"make_faces(*{counts}, max_angle={angle}, noise={noise}, shadows={shadows}, seed={seed})"
    faces = remember(
        "faces", call, lambda: make_faces(*counts, max_angle=angle, noise=noise, shadows=shadows, seed=seed)
    )
    return faces, f"from hyperclust.datasets.faces import make_faces\nfaces = {call}", ()


def _uploaded(rare: DeltaGenerator) -> tuple[ImageSet, str, tuple[str, ...]]:
    files = uploads.files(
        "Images, or a zip of them",
        "images",
        [*IMAGE_SUFFIXES, "zip"],
        folder=controls.toggle("A whole folder", "folder", help="Pick a folder, with its subfolders."),
        help="Aligned faces in one pose. A folder or a zip for each person gives the truth.",
    )
    # The script reads a folder from disk, and there an archive inside it is left alone.
    files = [file for file in files if not ("/" in file.name and file.name.lower().endswith(".zip"))]
    if not files:
        raise frame.NothingYetError("There are no images yet. Upload images, a folder or a zip of them.")
    file_ids = tuple(file.id for file in files)
    with frame.working("Reading"):
        faces = remember("images", file_ids, lambda: read_images((f.name, f.data) for f in files), keep=1)
    height, width = faces.images.shape[1:]
    unknown = " Nothing says who is who, so there is no F and no sample." * (faces.labels is None)
    surface().caption(
        f"Read {counted(len(faces.images), 'image')} of {width} × {height} pixels, after shrinking.{unknown}"
    )
    for note in faces.notes:
        surface().warning(plain(note))
    paths = sorted({file.name.split("/")[0] for file in files})
    code = f"from hyperclust.io.image_sets import read_image_set\nfaces = read_image_set(*{paths!r})"
    if faces.angles is not None:
        angle = controls.slider(
            "Light angle", "limit", 0, 130, 52, help="Keep the lights this near to frontal."
        )
        faces, code = faces.within(angle), f"{code}.within({angle})"
    if faces.labels is not None and controls.toggle(
        "Draw a sample", "sample", help="Some people's images, and one image each of other people."
    ):
        counts, seed = _counts(rare)
        faces, code = faces.draw(*counts, seed=seed), f"{code}.draw(*{counts}, seed={seed})"
    return faces, code, file_ids


def _counts(rare: DeltaGenerator) -> tuple[tuple[int, int, int], int]:
    """How many people, images of each and strangers; and the seed."""
    strangers = controls.slider(
        "Strangers", "outliers", 0, 60, 10, help="Other people, who appear once each."
    )
    with rare:
        people = controls.slider(
            "People", "people", 0, 10, 4, help="With none, all the images are of strangers."
        )
        images = controls.slider("Images per person", "images", 4, 40, 10, help="Each under another light.")
        return (people, images, strangers), controls.seed()
