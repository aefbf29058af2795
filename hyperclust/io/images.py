"""Bytes to pixels: the one place where an image file is decoded."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from hyperclust import limits
from hyperclust.arrays import Floats
from hyperclust.errors import InputError, TooLargeError
from hyperclust.io.text import Source, load

IMAGE_SUFFIXES = (
    "png",
    "jpg",
    "jpeg",
    "pgm",
    "ppm",
    "pbm",
    "pnm",
    "bmp",
    "gif",
    "tif",
    "tiff",
    "webp",
    "heic",
    "heif",
)
# Pillow knows many more formats, and hands some (EPS) to an outside program.
_FORMATS = ("PNG", "JPEG", "PPM", "BMP", "GIF", "TIFF", "WEBP")


@dataclass(frozen=True, eq=False)
class Photo:
    """An image as it is analysed, and the width and height that it has, upright, in its file."""

    pixels: Floats
    size: tuple[int, int]

    def __repr__(self) -> str:
        return f"Photo({self.size[0]:,} x {self.size[1]:,} pixels)"

    @classmethod
    def of(cls, pixels: Floats) -> "Photo":
        """An image that was not shrunk."""
        return cls(pixels, (pixels.shape[1], pixels.shape[0]))

    @property
    def zoom(self) -> float:
        """How many of the file's pixels one of `pixels` spans."""
        return max(self.size) / max(self.pixels.shape[:2])

    def in_file(self, points: Floats) -> Floats:
        """Rows x, y in `pixels`, as the file's pixels. Both count from the centre of the first."""
        factors = np.divide(self.size, self.pixels.shape[1::-1])
        return points * factors + (factors - 1) / 2


def read_photo(source: Source, name: str | None = None, max_side: int | None = None) -> Photo:
    """`decode_image` in colour, with the way back to the file's own pixels."""
    return next(pages(*load(source, name), True, max_side))


def decode_image(
    source: Source, name: str | None = None, *, colour: bool = False, max_side: int | None = None
) -> Floats:
    """An image as a viewer shows it: float32 in [0, 1], of shape (h, w), or (h, w, 3) with `colour`.

    Of several pages it is the first.
    It is turned upright by its EXIF tag, and shrunk until neither side exceeds `max_side`.
    Transparent parts become white or black, whichever stands out from the rest.
    `name` appears in the message if the file is corrupt or has more than `limits.IMAGE_PIXELS` pixels.
    """
    return next(pages(*load(source, name), colour, max_side)).pixels


def pages(data: bytes, name: str, colour: bool, max_side: int | None) -> Iterator[Photo]:
    """The image, or each one in a TIFF stack."""
    too_large = f"{name} has more than {limits.IMAGE_PIXELS:,} pixels, which is the limit."
    try:
        with Image.open(BytesIO(data), formats=_heif() if data[4:8] == b"ftyp" else _FORMATS) as file:
            for page in ImageSequence.Iterator(file) if file.format == "TIFF" else [file]:
                if page.width * page.height > limits.IMAGE_PIXELS:
                    raise Image.DecompressionBombError
                yield _upright(page, colour, max_side)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise TooLargeError(too_large) from error
    except Image.UnidentifiedImageError as error:
        kinds = "PNG, JPEG, PGM, BMP, GIF, TIFF, WebP or HEIC"
        raise InputError(f"{name} is corrupt, or is not an image of a known kind ({kinds}).") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, KeyError) as error:
        raise InputError(f"{name} is corrupt: {error}.") from error


def _heif() -> tuple[str]:
    import pi_heif

    pi_heif.register_heif_opener()
    return ("HEIF",)


def _upright(page: Image.Image, colour: bool, max_side: int | None) -> Photo:
    stored = page.size
    if max_side:
        # A JPEG decodes several times faster straight to a smaller size.
        page.draft(None, (max_side, max_side))
    image = _opaque(ImageOps.exif_transpose(page), "RGB" if colour else "L")
    longer, shorter = max(stored), min(stored)
    size = (longer, shorter) if image.width >= image.height else (shorter, longer)
    if max_side:
        image.thumbnail((max_side, max_side), Image.Resampling.LANCZOS)
    return Photo(np.asarray(image, np.float32) / 255, size)


def _opaque(image: Image.Image, mode: str) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow clips deep images to 255, and their full scale (10, 12 or 16 bits) is not recorded.
        deep = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
        deep = deep - min(deep.min(), 0)
        image = Image.fromarray(np.rint(deep / (deep.max() or 1) * 255).astype(np.uint8))
    if image.mode == "LAB":
        image = image.convert("RGB")
    if not image.has_transparency_data:
        return image.convert(mode)
    layered = image.convert("RGBA")
    grey, alpha = np.asarray(layered.convert("L")), np.asarray(layered.getchannel("A"))
    is_bright = alpha.any() and grey[alpha > 0].mean() > 127
    backdrop = Image.new("RGBA", image.size, "black" if is_bright else "white")
    return Image.alpha_composite(backdrop, layered).convert(mode)
