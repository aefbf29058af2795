from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from hyperclust.errors import InputError, TooLargeError
from hyperclust.io.images import decode_image

RAMP = np.linspace(0, 255, 24 * 16).reshape(24, 16).astype(np.uint8)


def saved(image, kind="PNG", **options):
    buffer = BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        ("L", "PPM"),
        ("RGB", "JPEG"),
        ("RGBA", "PNG"),
        ("LA", "PNG"),
        ("P", "GIF"),
        ("CMYK", "JPEG"),
        ("F", "TIFF"),
    ],
)
def test_every_mode_gives_the_same_picture(mode, kind):
    data = saved(Image.fromarray(RAMP).convert(mode), kind)
    assert decode_image(data, "a") == pytest.approx(RAMP / 255, abs=0.03)
    assert decode_image(data, "a", colour=True).shape == (24, 16, 3)


def test_sixteen_bits_are_scaled_not_clipped():
    data = saved(Image.fromarray(RAMP.astype(np.uint16) * 257))
    assert decode_image(data, "a") == pytest.approx(RAMP / 255, abs=0.01)


def test_exif_turns_the_image_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    data = saved(Image.fromarray(np.rot90(RAMP)), "JPEG", exif=exif)
    assert decode_image(data, "a") == pytest.approx(RAMP / 255, abs=0.03)
    assert decode_image(data, "a", max_side=12).shape == (12, 8)


@pytest.mark.parametrize("ink", [0, 255])
def test_a_shape_on_transparency_stays_visible(ink):
    pixels = np.full((4, 4, 4), ink, np.uint8)
    pixels[..., 3] = 255 * np.eye(4)
    picture = decode_image(saved(Image.fromarray(pixels)), "a")
    assert abs(picture[0, 0] - picture[0, 1]) == 1


@pytest.mark.parametrize("data", [b"", b"words", b"P5 16 24 255 short", saved(Image.fromarray(RAMP))[:60]])
def test_a_corrupt_file_is_named(data):
    with pytest.raises(InputError, match=r"me\.png is corrupt"):
        decode_image(data, "me.png")


@pytest.mark.parametrize("side", [9_000, 50_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    with pytest.raises(TooLargeError, match=r"big\.pgm has more than"):
        decode_image(b"P5 %d %d 255 " % (side, side), "big.pgm")


def test_heic():
    pixels = decode_image(Path(__file__).with_name("halves.heic"))
    assert pixels.shape == (32, 64) and pixels[:, :30].max() < 0.1 and pixels[:, 34:].min() > 0.9
