"""Example photographs: those inside the scikit-image package, and pairs rendered from them."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files

import numpy as np
from PIL import Image, ImageOps

from hyperclust.arrays import Floats
from hyperclust.datasets.views import CAMERA, HEIGHT, WIDTH, Body, make_motions, make_walls
from hyperclust.errors import InputError
from hyperclust.io.images import decode_image

# Each of these is installed with scikit-image. Some of its other images are downloaded, so none is used.
PHOTOS = {
    "rocket": ("rocket.jpg", "SpaceX, public domain"),
    "bricks": ("brick.png", "CC0Textures, CC0"),
    "tripod": ("camera.png", "Lav Varshney, CC0"),
    "coins": ("coins.png", "Brooklyn Museum, no known copyright restrictions"),
    "coffee": ("coffee.png", "Rachel Michetti, CC0"),
    "gravel": ("gravel.png", "CC0Textures, CC0"),
}
PAIRS = {
    "screen": "Synthetic: scikit-image's photographs on a folding screen, rendered from two places",
    "boxes": "Synthetic: scikit-image's photographs on three boxes, rendered before and after they move",
    "motorcycle": "Middlebury 2014 stereo data (Scharstein et al.), from scikit-image",
    "unrelated": "NASA, public domain, and Rachel Michetti, CC0, from scikit-image",
}
_TEXTURES = ("astronaut.png", "motorcycle_left.png", "coins.png", "ihc.png", "camera.png", "gravel.png")
_BACKDROP = (38, 43, 54)
_OVERSAMPLING = 2


def example_photo(name: str) -> Floats:
    """One of `PHOTOS`, of shape (h, w, 3), in [0, 1]."""
    if name not in PHOTOS:
        raise InputError(f"The example photos are {', '.join(PHOTOS)}; got {name!r}.")
    return _load(PHOTOS[name][0])


def example_pair(name: str) -> tuple[Floats, Floats]:
    """The two views of one of `PAIRS`."""
    if name == "motorcycle":
        return _load("motorcycle_left.png"), _load("motorcycle_right.png")
    if name == "unrelated":
        return _load("astronaut.png"), _load("coffee.png")
    if name not in PAIRS:
        raise InputError(f"The example pairs are {', '.join(PAIRS)}; got {name!r}.")
    bodies = (make_walls(seed=1) if name == "screen" else make_motions(seed=5)).models
    return photograph(bodies, moved=False, zoom=1.12), photograph(bodies, moved=True, zoom=1.12)


def photograph(bodies: list[Body], *, moved: bool, zoom: float = 1.0) -> Floats:
    """What the camera sees of these bodies, before or after they move, with a picture on every face."""
    size = (_OVERSAMPLING * WIDTH, _OVERSAMPLING * HEIGHT)
    canvas = Image.new("RGB", size, _BACKDROP)
    camera = np.diag([_OVERSAMPLING, _OVERSAMPLING, 1]) @ CAMERA @ np.diag([zoom, zoom, 1])
    faces = []
    every_face = [(body, face) for body in bodies for face in _faces(body)]
    for index, (body, face) in enumerate(every_face):
        placed = body.rotation @ face + np.outer(body.shift, [0, 0, 1]) if moved else face
        if np.linalg.det(placed) > 0:  # It faces the camera.
            faces.append((placed, index))
    for placed, index in sorted(faces, key=lambda face: -np.linalg.norm(face[0][:, 2])):
        texture = _texture(index, *np.linalg.norm(placed[:, :2], axis=0))
        from_face = np.array([[1, 0, 1], [0, 1, 1], [0, 0, 2]]) * np.array([*texture.size, 1])[:, None]
        from_pixel = from_face @ np.linalg.inv(camera @ placed)
        entries = tuple((from_pixel / from_pixel[2, 2]).ravel()[:8])
        layer = texture.transform(size, Image.Transform.PERSPECTIVE, entries, Image.Resampling.BILINEAR)
        canvas.paste(layer, mask=layer)
    return np.asarray(canvas.reduce(_OVERSAMPLING), np.float32) / 255


def _faces(body: Body) -> Iterator[Floats]:
    """Each face as three columns: half its width, half its height (crossed, they point in), its centre."""
    if len(body.axes) == 2:
        yield np.column_stack([*body.axes, body.centre])
        return
    for axis in range(3):
        across, down, inward = np.roll(body.axes, axis, axis=0)
        for side in (1, -1):
            yield np.column_stack([side * across, down, body.centre - side * inward])


def _texture(index: int, width: float, height: float) -> Image.Image:
    """A picture cropped to a face's shape. A second use is mirrored, so that the two do not match."""
    lap, which = divmod(index, len(_TEXTURES))
    picture = Image.fromarray(np.rint(_load(_TEXTURES[which]) * 255).astype(np.uint8)).convert("RGBA")
    size = (round(170 * width), round(170 * height))
    return ImageOps.fit(ImageOps.mirror(picture) if lap % 2 else picture, size)


@cache
def _load(file_name: str) -> Floats:
    photo = decode_image((files("skimage.data") / file_name).read_bytes(), file_name, colour=True)
    photo.flags.writeable = False
    return photo
