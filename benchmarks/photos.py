"""From a JPEG's bytes to its segments, against scikit-image's Canny and probabilistic Hough transform.

The photos are drawn: polygons of known sides, blurred and grainy. Both methods get the same shrunken image.
"""

import argparse
import time
from collections.abc import Callable
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy.spatial import KDTree
from skimage.color import rgb2gray
from skimage.feature import canny
from skimage.transform import probabilistic_hough_line

from benchmarks.report import heading, row
from hyperclust.arrays import Floats
from hyperclust.clustering.outlines import find_outlines
from hyperclust.io.edges import EDGE_SIDE, edge_points
from hyperclust.io.images import decode_image

SHORTEST, NEAR = 40, 2.0


def drawn_photo(width: int, seed: int, across: int = 4) -> tuple[bytes, Floats]:
    """A 4:3 JPEG of quadrilaterals, stored on its side as a phone does, and their sides in widths."""
    rng, height = np.random.default_rng(seed), 3 * width // 4
    image, sides = Image.new("RGB", (width, height), (60, 70, 80)), []
    for cell in np.ndindex(across, 3 * across // 4):
        angles = rng.uniform(0, np.pi) + np.arange(4) * np.pi / 2 + rng.uniform(-0.3, 0.3, 4)
        corners = (np.add(cell, 0.5) + 0.43 * np.column_stack([np.cos(angles), np.sin(angles)])) / across
        fill = tuple(rng.integers(120, 250, 3).tolist())
        ImageDraw.Draw(image).polygon((corners * width).ravel().tolist(), fill)
        sides += list(np.stack([corners, np.roll(corners, 1, axis=0)], axis=1))
    grain = rng.integers(-12, 13, (height, width, 1), np.int16)
    pixels = (np.asarray(image.filter(ImageFilter.BoxBlur(width / 1000))) + grain).clip(0, 255)
    exif, file = Image.Exif(), BytesIO()
    exif[0x0112] = 6  # Orientation: turn a quarter clockwise to view.
    Image.fromarray(np.rot90(pixels.astype(np.uint8))).save(file, "JPEG", quality=88, exif=exif)
    return file.getvalue(), np.array(sides)


def ours(photo: Floats) -> Floats:
    edges = edge_points(photo)
    table = find_outlines(edges.points, edges.normals).at_least(SHORTEST).table()
    return table.to_numpy()[:, 1:].reshape(-1, 2, 2)


def hough(photo: Floats) -> Floats:
    edges = canny(rgb2gray(photo), 1.2)
    angles = np.linspace(-np.pi / 2, np.pi / 2, 720, endpoint=False)
    return np.array(probabilistic_hough_line(edges, 10, SHORTEST, 10, angles, rng=0), float).reshape(-1, 2, 2)


def covered(segments: Floats, by: Floats) -> float:
    """The share of the segments' length that is within `NEAR` pixels of the others."""

    def along(ends: Floats) -> Floats:
        return np.vstack([np.linspace(a, b, int(np.linalg.norm(b - a)) + 1) for a, b in ends])

    return float((KDTree(along(by)).query(along(segments))[0] < NEAR).mean())


def measure(method: Callable[[Floats], Floats], data: bytes, sides: Floats) -> list[float]:
    began = time.perf_counter()
    photo = decode_image(data, "photo.jpg", colour=True, max_side=EDGE_SIDE)
    found = method(photo)
    seconds, truth = time.perf_counter() - began, sides * photo.shape[1] - 0.5
    return [len(sides), len(found), covered(truth, found), covered(found, truth), seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=3)
    trials = parser.parse_args().trials
    measure(ours, *drawn_photo(640, 0))  # Compiles.
    heading("Photo", "Method", "True sides", "Segments", "Recall", "Precision", "Seconds")
    for width, across in ((1280, 4), (4000, 4), (4000, 8)):
        photos = [drawn_photo(width, seed, across) for seed in range(trials)]
        for name, method in (("hyperclust", ours), ("Canny and Hough", hough)):
            means = np.mean([measure(method, *photo) for photo in photos], axis=0)
            figures = map(format, means, (".0f", ".0f", ".3f", ".3f", ".2f"))
            row(f"{0.75 * width**2 / 1e6:.3g} MP", name, *figures)


if __name__ == "__main__":
    main()
