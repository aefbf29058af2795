"""A photograph to edge points, for the "line", "circle" and "ellipse" affinities."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.errors import InputError

# Shrink a larger photograph to this longest side first: `decode_image(..., max_side=EDGE_SIDE)`.
EDGE_SIDE = 1024
# A step of eight grey levels in 255 is the faintest that counts as an edge.
FAINTEST = 8 / 255
SHORTEST_CHAIN = 10
# Of an edge's pixels, at least one in this many is kept.
MAX_STRIDE = 4
# An edge may turn by so many degrees within this many pixels.
REACH = 2.0
MAX_TURN = {"line": 12.0, "circle": 25.0, "ellipse": 30.0}
# A staircase of pixels: the smoothing that levels it, and in degrees how much it then turns, and how
# far a stair leans from the whole.
STAIRS, STAIR_TURN, STAIR_TILT = 2.5, 4.0, 20.0


@dataclass(frozen=True, eq=False)
class Edges:
    """Points on a photograph's edges.

    Attributes:
        points: Shape (n, 2): x to the right and y down, in pixels, from the centre of the first pixel.
            Each chain's points come together, the best chain first.
        normals: Shape (n, 2): unit vectors across the edge, towards its brighter side.
    """

    points: Floats
    normals: Floats


def edge_points(photo: Floats, shape: str = "line", *, max_points: int = 3000, blur: float = 1.2) -> Edges:
    """At most `max_points` points, to a fraction of a pixel, on the edges that could be part of a `shape`.

    This is Canny's detector on the colour channel that changes most at each pixel. Corners and texture
    are cut out, which leaves smooth chains. The longest and strongest are kept, and thinned evenly.

    Args:
        photo: Shape (h, w) or (h, w, 3), in [0, 1], as `decode_image` gives it.
        shape: "line" keeps edges that run straight, and "circle" or "ellipse" those that bend evenly.
        blur: The standard deviation in pixels of the smoothing, which removes finer texture.
    """
    if shape not in MAX_TURN:
        raise InputError(f'shape must be "line", "circle" or "ellipse"; got {shape!r}.')
    if max_points < 1 or not blur > 0:
        raise InputError(f"max_points and blur must be above 0; got {max_points} and {blur}.")
    gradient = _gradient(np.atleast_3d(photo).astype(np.float32), blur)
    strength = np.hypot(*gradient) * blur * np.sqrt(2 * np.pi)  # The height of a step with this slope.
    ridge, shift = _ridges(strength, gradient)
    ridge &= strength > FAINTEST
    points = (np.argwhere(ridge)[:, ::-1] + shift[:, ridge].T).astype(np.float64)
    normals = (gradient[:, ridge] / np.hypot(*gradient[:, ridge])).T.astype(np.float64)
    smooth = _turns(points, normals, gradient) < MAX_TURN[shape]
    # An edge without anti-aliasing turns at each stair. It is straight once the stairs are smoothed away.
    coarse = ndimage.gaussian_filter(gradient, STAIRS, axes=(1, 2))
    lengths = np.hypot(*coarse[:, ridge])
    steady = (coarse[:, ridge] / np.maximum(lengths, 1e-12)).T
    stairs = ~smooth & (_turns(points, steady, coarse) < STAIR_TURN)
    stairs &= np.einsum("ij,ij->i", normals, steady) > np.cos(np.radians(STAIR_TILT))
    normals[stairs], smooth = steady[stairs], smooth | stairs
    ridge[ridge] = smooth
    chains = ndimage.label(ridge, np.ones((3, 3)))[0][ridge]
    points, normals = points[smooth], normals[smooth]
    kept = _thinned(chains, ridge, strength[ridge], max_points)
    points, normals = points[kept], normals[kept]
    # Left on whole rows or columns of pixels, the points of different edges would line up exactly.
    slide = np.random.default_rng(0).uniform(-0.5, 0.5, (len(points), 1))
    return Edges(points + slide * _along(normals), normals)


def _along(normals: Floats) -> Floats:
    return normals[:, ::-1] * [-1, 1]


def _turns(points: Floats, normals: Floats, gradient: Floats) -> Floats:
    """The larger of the angles, in degrees, by which the edge turns within `REACH` on either side."""
    turns = np.zeros(len(points))
    for step in (-REACH, REACH):
        places = (points + step * _along(normals)).T[::-1]
        x, y = (ndimage.map_coordinates(slope, places, order=1, mode="nearest") for slope in gradient)
        turns = np.maximum(turns, abs(np.angle((x + 1j * y) * (normals @ [1, -1j]), deg=True)))
    return turns


def _gradient(channels: Floats, blur: float) -> Floats:
    slopes = np.array(
        [ndimage.gaussian_filter(channels, blur, order, axes=(0, 1)) for order in ((0, 1), (1, 0))]
    )
    steepest = (slopes**2).sum(axis=0).argmax(axis=2)
    return np.take_along_axis(slopes, steepest[None, :, :, None], axis=3)[..., 0]


def _ridges(strength: Floats, gradient: Floats) -> tuple[Mask, Floats]:
    """Pixels that top both neighbours across the edge, and the shift to the top of their parabola."""
    upright = abs(gradient[0]) >= abs(gradient[1])
    padded = np.pad(strength, 1, constant_values=np.inf)
    before = np.where(upright, padded[1:-1, :-2], padded[:-2, 1:-1])
    after = np.where(upright, padded[1:-1, 2:], padded[2:, 1:-1])
    ridge = (strength > before) & (strength >= after)
    shift = np.zeros_like(strength)
    rise, fall = strength[ridge] - before[ridge], strength[ridge] - after[ridge]
    shift[ridge] = (rise - fall) / (2 * (rise + fall))
    return ridge, np.array([shift * upright, shift * ~upright])


def _thinned(chains: Indices, ridge: Mask, strength: Floats, max_points: int) -> Indices:
    """Evenly spaced pixels of the best chains. Length counts for more than contrast."""
    ranked = np.lexsort([chains, -np.bincount(chains, np.sqrt(strength))[chains]])
    ranked = ranked[np.bincount(chains)[chains[ranked]] >= SHORTEST_CHAIN][: MAX_STRIDE * max_points]
    reach = max(len(ranked) - 1, 0) // max_points
    covered_by, kept = np.zeros(np.add(ridge.shape, 2 * reach), int), []
    for index, (row, column) in zip(ranked, np.argwhere(ridge)[ranked].tolist(), strict=True):
        if covered_by[row + reach, column + reach] != chains[index]:
            covered_by[row : row + 2 * reach + 1, column : column + 2 * reach + 1] = chains[index]
            kept.append(index)
    return np.array(kept[:max_points], int)
