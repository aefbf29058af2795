from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw

from hyperclust.datasets.shapes import affine_map, outline
from hyperclust.errors import InputError
from hyperclust.io.contours import landmarks, read_silhouette


def png(image):
    file = BytesIO()
    image.save(file, "png")
    return file.getvalue()


@pytest.mark.parametrize(
    ("mode", "ground", "ink", "size"),
    [
        ("L", 0, 255, 1),
        ("1", 1, 0, 1),
        ("RGB", "wheat", "navy", 1),
        ("RGBA", (0, 0, 0, 0), "black", 1),
        ("L", 9, 0, 14),
    ],
)
def test_a_disc_is_traced_past_holes_and_specks(mode, ground, ink, size):
    image = Image.new(mode, (150 * size, 100 * size), ground)
    pen = ImageDraw.Draw(image)
    for centre, radius, fill in [((60, 40), 30, ink), ((60, 40), 8, ground), ((130, 80), 5, ink)]:
        pen.circle((centre[0] * size, centre[1] * size), radius * size, fill)
    contour = read_silhouette(png(image), "disc.png") / size
    np.testing.assert_allclose(np.hypot(*(contour - [60, 59.5]).T), 30, atol=1.5)


def test_a_figure_may_touch_every_edge_and_fill_most_of_the_image():
    image = Image.new("L", (101, 101), 255)
    ImageDraw.Draw(image).rounded_rectangle((0, 0, 100, 100), 15, 0)
    assert np.ptp(read_silhouette(png(image), "tile.png"), axis=0) == pytest.approx([101, 101], abs=0.5)


def test_an_image_without_a_figure_is_named():
    image = Image.new("L", (40, 40))
    with pytest.raises(InputError, match=r"black\.png is all one tone"):
        read_silhouette(png(image), "black.png")
    image.putpixel((9, 9), 255)
    with pytest.raises(InputError, match=r"speck\.png has no silhouette"):
        read_silhouette(png(image), "speck.png")


def test_landmarks_move_with_an_affine_map():
    linear, corners = affine_map(70, 3, 2.5, 0.8)[:2, :2], outline("cat")
    moved = landmarks(np.roll(corners, 77, axis=0) @ linear.T + 5)
    np.testing.assert_allclose(moved, landmarks(corners) @ linear.T + 5, atol=1e-6)
