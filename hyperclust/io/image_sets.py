"""Many images as one set: loose files, folders and zip archives, Extended Yale B among them."""

import lzma
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from itertools import chain, islice
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from hyperclust import limits
from hyperclust.arrays import Floats, Indices
from hyperclust.datasets.image_set import ImageSet
from hyperclust.errors import InputError, TooLargeError
from hyperclust.io.images import IMAGE_SUFFIXES, pages
from hyperclust.io.text import read_bytes

# Finer detail than this adds time and tells people apart no better.
LONGEST_SIDE = 64
_YALE_NAME = re.compile(r"yaleB(\d+)_P\d+A([+-]\d+)E([+-]\d+)", re.IGNORECASE)
_YALE_AMBIENT = re.compile(r"yaleB\d+_P\d+_Ambient", re.IGNORECASE)

_SAYS_UTF_8 = 0x800

File = tuple[str, bytes]


def read_image_set(*paths: str | Path) -> ImageSet:
    """The images in these folders (at any depth), zip archives or image files. See `read_images`."""
    return read_images(file for path in paths for file in _files_at(Path(path), len(paths) > 1))


def read_images(files: Iterable[File]) -> ImageSet:
    """Named images, or zip archives of them, as grey thumbnails of one size, sorted by name.

    People and light angles come from Extended Yale B's file names. Otherwise, if the images lie in
    several folders, each folder is a person. A person with a single image is an outlier.
    Beside other files, an archive counts as a folder of its name.
    Files that are no images are left out; `notes` says so, and names those that are corrupt or black.
    """
    decoded: list[tuple[str, Floats]] = []
    strays: list[str] = []
    problems: list[str] = []
    files = iter(files)
    opening = list(islice(files, 2))
    several = len(opening) > 1
    for name, data in (member for file in chain(opening, files) for member in _unpacked(*file, several)):
        if not _is_wanted(name):
            strays.append(name)
            continue
        try:
            stack = [
                page.pixels for page in islice(pages(data, name, False, LONGEST_SIDE), limits.IMAGES + 1)
            ]
        except InputError as error:
            problems.append(f"{error} It was left out.")
        else:
            stem, _, suffix = name.rpartition(".")
            numbered = (
                f"{stem} ({page:0{len(str(len(stack)))}}).{suffix}" for page in range(1, len(stack) + 1)
            )
            decoded += zip(numbered if len(stack) > 1 else [name], stack, strict=True)
        if len(decoded) + len(problems) > limits.IMAGES:
            raise TooLargeError(f"There are more than {limits.IMAGES:,} images, which is the limit.")
    if not decoded:
        raise InputError(" ".join([f"No image could be read ({', '.join(IMAGE_SUFFIXES)}).", *problems[:3]]))
    decoded.sort(key=lambda item: item[0])
    names = [name for name, _ in decoded]
    height, width = Counter(image.shape for _, image in decoded).most_common(1)[0][0]
    images = np.array([Image.fromarray(image).resize((width, height)) for _, image in decoded]).clip(0, 1)
    listed = {
        "Could not be read, and left out": [problem.split(" is corrupt")[0] for problem in problems[10:]],
        "Not face images, and left out": strays,
        "Of another shape than the rest, and resized": [n for n, i in decoded if i.shape != (height, width)],
        "All black, and so in no cluster": [name for name, image in decoded if not image.any()],
    }
    notes = problems[:10] + [f"{what}: {_some(which)}." for what, which in listed.items() if which]
    unnamed = [name for name in names if not _YALE_NAME.match(PurePosixPath(name).name)]
    if 0 < len(unnamed) < len(names):
        notes.append(
            f"Not named as in Extended Yale B: {_some(unnamed)}. So the lights' angles are unknown, "
            "and only folders tell who is who."
        )
    return ImageSet(images, names, *_people_and_angles(names), tuple(notes))


def to_zip(images: ImageSet) -> bytes:
    """The thumbnails as an archive that `read_images` takes, each under its name."""
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, image in zip(images.names, images.images, strict=True):
            # HEIC cannot be written. Images are known by their content, so a PNG under that name is read.
            kind = (
                "PNG"
                if name.lower().endswith((".heic", ".heif"))
                else Image.registered_extensions()[PurePosixPath(name).suffix.lower()]
            )
            Image.fromarray(np.rint(255 * image).astype(np.uint8)).save(file := BytesIO(), kind)
            # A name from an upload must not lead out of the folder that the archive is unpacked in.
            parts = (part for part in re.split(r"[/\\]", name) if part not in ("", ".."))
            archive.writestr("/".join(parts), file.getvalue())
    return buffer.getvalue()


def _is_wanted(name: str) -> bool:
    """macOS adds hidden `._name.jpg` files to archives, and Yale's ambient shots have no light."""
    path = PurePosixPath(name)
    is_image = path.suffix[1:].lower() in IMAGE_SUFFIXES
    return is_image and not path.name.startswith(".") and not _YALE_AMBIENT.match(path.name)


def _files_at(path: Path, prefixed: bool) -> Iterator[File]:
    if not path.is_dir():
        yield path.name, read_bytes(path)
        return
    for file in sorted(filter(Path.is_file, path.rglob("*"))):
        name = file.relative_to(path).as_posix()
        name = f"{path.name}/{name}" if prefixed else name
        yield name, read_bytes(file) if _is_wanted(name) else b""


def _unpacked(name: str, data: bytes, prefixed: bool) -> Iterator[File]:
    """A zip archive's files, read in memory, or else the file itself."""
    if not (name.lower().endswith(".zip") and data):
        yield name, data
        return
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            if (
                sum(entry.file_size for entry in entries if _is_wanted(entry.filename))
                > limits.UNPACKED_BYTES
            ):
                raise TooLargeError(
                    f"{name} unpacks to more than {limits.UNPACKED_BYTES // 10**6:,} MB, the limit."
                )
            for entry in entries:
                inner = entry.filename.replace("\\", "/")
                if not entry.flag_bits & _SAYS_UTF_8:  # macOS writes UTF-8 without saying so.
                    with suppress(UnicodeError):
                        inner = inner.encode("cp437").decode()
                inner = f"{name[:-4]}/{inner}" if prefixed else inner
                with archive.open(entry) as member:
                    yield inner, member.read(entry.file_size) if _is_wanted(inner) else b""
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, EOFError, OSError) as error:
        raise InputError(f"{name} cannot be unpacked: {error}.") from error


def _people_and_angles(names: list[str]) -> tuple[Indices | None, Floats | None]:
    paths = [PurePosixPath(name) for name in names]
    matches = [match for path in paths if (match := _YALE_NAME.match(path.name))]
    people, angles = [str(path.parent) for path in paths], None
    if len(matches) == len(names):
        people = [match[1] for match in matches]
        azimuth, elevation = np.radians([(float(match[2]), float(match[3])) for match in matches]).T
        angles = np.degrees(np.arccos(np.cos(azimuth) * np.cos(elevation))).round(6)
    elif len(set(people)) == 1:
        return None, None
    _, person, counts = np.unique(people, return_inverse=True, return_counts=True)
    return np.where(counts > 1, np.cumsum(counts > 1) - 1, -1)[person], angles


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
