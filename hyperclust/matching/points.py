"""A checked set of points, in a frame where position, units and stretch no longer matter."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from hyperclust import limits
from hyperclust.arrays import Floats, Indices
from hyperclust.errors import InputError, TooLargeError

MIN_POINTS = 4
# Thinner than this against its length, a set is a line written with a few decimals.
THINNEST = 1e-4
# A point this many times farther out than three quarters of the set does not shape the frame.
STRAY = 8


class PointSet:
    """The distinct points of one side, whitened: their mean is zero and their covariance the identity.

    Two complete affine images of one set differ in this frame only by a rotation or a reflection.
    For a map that `keeps_angles` the frame is only moved and scaled, and the points may be in space.

    Attributes:
        given: The rows as they were passed, shape (n, dimension).
        rows: The first row that holds each distinct point.
        point_of_row: The distinct point that each row holds.
        points: The distinct points, whitened and in an order that does not depend on the rows'.
        frame: The homogeneous map from the given coordinates to the whitened ones.
        circle: What isotropic noise in the given coordinates looks like here: a covariance of determinant 1.
        unit_area: The given area, or volume, that is 1 here.
    """

    def __init__(self, values: ArrayLike, name: str, keeps_angles: bool = False) -> None:
        self.given = _checked(values, name, keeps_angles)
        self.dimension = self.given.shape[1]
        distinct, self.rows, self.point_of_row = np.unique(
            self.given, axis=0, return_index=True, return_inverse=True
        )
        if len(distinct) < MIN_POINTS:
            raise InputError(
                f"{name} has {len(distinct)} distinct points. Matching needs at least {MIN_POINTS}, "
                "since an affine map takes any three points to any other three."
            )
        radii = np.linalg.norm(distinct - np.median(distinct, axis=0), axis=1)
        for bulk in (distinct[radii <= STRAY * np.quantile(radii, 0.75, method="lower")], distinct):
            centre = bulk.mean(axis=0)
            _, spreads, axes = np.linalg.svd((bulk - centre) / np.sqrt(len(bulk)), full_matrices=False)
            if spreads[1] > THINNEST * spreads[0]:
                break
        else:
            raise InputError(
                f"The points of {name} are collinear: their triangles have no area, "
                "so they do not determine a map."
            )
        if keeps_angles:
            spreads, axes = np.full(self.dimension, np.sqrt(np.mean(spreads**2))), np.eye(self.dimension)
        whitening = axes / spreads[:, None]
        self.points = (distinct - centre) @ whitening.T
        self.frame = homogeneous(np.column_stack([whitening, -whitening @ centre]))
        self.unit_area = float(spreads.prod())
        self.circle = np.diag(self.unit_area ** (2 / self.dimension) / spreads**2)
        self.tree = KDTree(self.points)

    def __len__(self) -> int:
        return len(self.points)

    def nearest(self, places: Floats, count: int) -> Indices:
        """The `count` points nearest each of `places`, nearest first; all of them if there are fewer."""
        return self.tree.query(places, min(count, len(self)))[1].reshape(len(places), -1)

    @cached_property
    def neighbourhoods(self) -> tuple[Floats, float]:
        """The covariance of the points around each point, and the share of the set that each covers."""
        around = self.points[self.nearest(self.points, int(np.clip(len(self) // 8, 8, 48)))]
        around -= around.mean(axis=1, keepdims=True)
        return around.transpose(0, 2, 1) @ around / around.shape[1], around.shape[1] / len(self)

    @cached_property
    def distances(self) -> Floats:
        """Between every two points."""
        return cdist(self.points, self.points)

    @cached_property
    def spacing(self) -> Floats:
        """About how far a place near each point is from the nearest, by chance."""
        return self.tree.query(self.points, 4)[0][:, 1:].mean(axis=1) / 1.5

    def log_density(self, blur: Floats) -> Floats:
        """The log of the set's own probability density at each point, blurred by the covariance `blur`.

        Each neighbourhood counts as a uniform ellipse, so a stretch of outline is as dense as it is
        thin, and two outlines gain nothing by merely running along each other.
        """
        covariances, share = self.neighbourhoods
        ellipse = {2: 4 * np.pi, 3: 4 / 3 * np.pi * 5**1.5}[self.dimension]
        return np.log(share / ellipse) - np.log(np.maximum(np.linalg.det(covariances + blur), 1e-300)) / 2

    @cached_property
    def lattice_cell(self) -> float:
        """The whitened area of one cell if the points lie on a grid, such as pixels, and otherwise 0."""
        cell = 1.0
        for axis in self.given.T:
            gaps = np.diff(np.unique(axis))
            if not len(gaps):
                return 0.0
            steps = gaps / gaps.min()
            cell *= gaps.min() if np.abs(steps - steps.round()).max() < 1e-6 else 0.0
        return cell / self.unit_area


def far_apart(points: Floats, count: int) -> Indices:
    """Up to `count` positions, each the farthest from those before it."""
    chosen, distances = [], np.linalg.norm(points, axis=1)
    for _ in range(min(count, len(points))):
        chosen.append(distances.argmax())
        reach = np.linalg.norm(points - points[chosen[-1]], axis=1)
        distances = reach if len(chosen) == 1 else np.minimum(distances, reach)
    return np.array(chosen)


def homogeneous(affine: Floats) -> Floats:
    """A map of shape (d, d + 1) as a square matrix."""
    return np.vstack([affine, np.eye(len(affine) + 1)[-1]])


def _checked(values: ArrayLike, name: str, keeps_angles: bool) -> Floats:
    try:
        points = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers only: {error}.") from error
    if points.ndim != 2 or points.shape[1] not in (2, 2 + keeps_angles):
        hint = ' Points in space take the transform "rigid" or "similarity".' * (points.shape[1:] == (3,))
        raise InputError(
            f"{name} must have one point a row and two{' or three' * keeps_angles} columns; its shape is "
            f"{points.shape}.{hint}"
        )
    if len(points) > limits.MATCHED_POINTS:
        raise TooLargeError(
            f"{name} has {len(points):,} points; matching takes at most {limits.MATCHED_POINTS:,}."
        )
    unusable = np.flatnonzero(~(np.abs(points) < 1e100).all(axis=1))
    if len(unusable):
        raise InputError(f"{name} has a missing (NaN) or infinite coordinate in row {unusable[0]}.")
    return points
