"""The outline of a silhouette, and points along it."""

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.measure import find_contours

from hyperclust.arrays import Floats, Mask
from hyperclust.errors import InputError
from hyperclust.io.images import decode_image
from hyperclust.io.text import Source, load

# A smaller figure has no outline to speak of.
MIN_PIXELS = 16
# Larger images are thinned to this many pixels a side before they are traced.
MAX_SIDE = 2_000
LANDMARKS = 60
# Points this near to the farthest may be its twins, and a fit this many times worse is as good.
TWIN, AS_CLOSE = 0.97, 1.5


def read_silhouette(source: Source, name: str | None = None) -> Floats:
    """The outline in an image file, in the file's own pixels, with y upwards."""
    data, name = load(source, name)
    image = decode_image(data, name)
    step = -(-max(image.shape) // MAX_SIDE)
    # Rows are counted from the bottom, so it is the bottom row that must be kept.
    return step * silhouette_outline(image[::-step, ::step][::-1], name)


def silhouette_outline(image: Floats, name: str = "the image") -> Floats:
    """The outline of the largest figure in a grey image, light on dark or dark on light.

    The background is the tone that holds more of the image's border. A figure cropped so tightly that
    it holds about as much is told from the background by the corners.
    """
    if image.min() == image.max():
        raise InputError(f"{name} is all one tone, so it has no silhouette.")
    light = image > threshold_otsu(image)
    border = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]])
    corners = light[[0, 0, -1, -1], [0, -1, 0, -1]]
    return trace_outline(~light if border.mean() + corners.mean() > 1 else light, name)


def trace_outline(figure: Mask, name: str = "the image") -> Floats:
    """The outer contour of the largest connected part of `figure`: rows x, y in pixels, with y upwards."""
    parts, _ = ndimage.label(figure, structure=np.ones((3, 3)))
    sizes = np.bincount(parts[figure])
    if sizes.max(initial=0) < MIN_PIXELS:
        raise InputError(f"{name} has no silhouette: its largest figure has under {MIN_PIXELS} pixels.")
    filled = ndimage.binary_fill_holes(parts == sizes.argmax())
    contour = max(find_contours(np.pad(filled, 1), 0.5, fully_connected="high"), key=len)[:-1] - 1
    # The pixels' staircase would make slanted stretches longer than level ones.
    rows, columns = ndimage.gaussian_filter1d(contour, 1.5, axis=0, mode="wrap").T
    return np.column_stack([columns, len(figure) - 1 - rows])


def along(outline: Floats, fractions: Floats, ruler: Floats | None = None) -> Floats:
    """The points at these fractions of a closed outline's length, measured after the 2 x 2 map `ruler`."""
    closed = np.vstack([outline, outline[:1]])
    steps = np.diff(closed, axis=0)
    lengths = np.append(0, np.hypot(*(steps if ruler is None else steps @ ruler.T).T).cumsum())
    return np.column_stack([np.interp(fractions * lengths[-1], lengths, axis) for axis in closed.T])


def landmarks(outline: Floats, count: int = LANDMARKS) -> Floats:
    """`count` points that fall on the same places of every affine image of the outline.

    They are evenly spaced in the frame that makes the enclosed region's covariance round, starting
    from the point farthest from its centre there.
    """
    ruler, radii = _round_frame(outline)
    return along(np.roll(outline, -radii.argmax(), axis=0), np.arange(count) / count, ruler)


def landmarks_like(outline: Floats, others: Floats) -> Floats:
    """`landmarks` to be matched with the `others`, those of another outline.

    A symmetric outline has two farthest points. From the wrong one, only a map that mirrors would fit.
    """
    design = np.column_stack([others - others.mean(axis=0), np.ones(len(others))])

    def miss(points: Floats) -> float:
        return float(np.linalg.norm(points - design @ np.linalg.lstsq(design, points)[0]))

    usual, (ruler, radii) = landmarks(outline, len(others)), _round_frame(outline)
    mirrored = miss(np.roll(usual[::-1], 1, axis=0))
    if AS_CLOSE * mirrored >= miss(usual):
        return usual
    starts, places = np.flatnonzero(radii >= TWIN * radii.max()), np.arange(len(others)) / len(others)
    twins = (
        along(np.roll(outline, -start, axis=0), places, ruler) for start in starts[:: 1 + len(starts) // 200]
    )
    best = min(twins, key=miss)
    return best if miss(best) <= AS_CLOSE * mirrored else usual


def _round_frame(outline: Floats) -> tuple[Floats, Floats]:
    """The 2 x 2 map that makes the enclosed region's covariance round, and each corner's radius there."""
    corners = outline - outline.mean(axis=0)
    following = np.roll(corners, -1, axis=0)
    # The region is a fan of signed triangles from the origin, whose moments are known.
    areas = corners[:, 0] * following[:, 1] - corners[:, 1] * following[:, 0]
    shares, sums = areas / areas.sum(), corners + following
    centre = shares @ sums / 3
    second = sum((part.T * shares) @ part for part in (corners, following, sums)) / 12
    ruler = np.linalg.inv(np.linalg.cholesky(second - np.outer(centre, centre)))
    return ruler, np.hypot(*(ruler @ (corners - centre).T))
