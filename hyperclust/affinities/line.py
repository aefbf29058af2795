"""Triplets of points, weighed by how nearly they lie on a line."""

from dataclasses import dataclass

import numpy as np

from hyperclust.affinities.flats import FlatAffinity, Patch
from hyperclust.affinities.geometric import Sketch, broken
from hyperclust.affinities.kind import Kind, Scenes
from hyperclust.arrays import Floats, Indices, vector_kernel
from hyperclust.errors import InputError

SHORTEST_SEGMENT = 1.4


@dataclass(frozen=True, eq=False)
class Line:
    """A line through `point` along the unit vector `direction`.

    Its members lie between the two `ends`, but for a few far ones. `pieces`, of shape (m, 2, coordinates),
    holds the ends of each of their unbroken runs.
    """

    point: Floats
    direction: Floats
    ends: Floats
    pieces: Floats

    def sketch(self) -> Sketch:
        return Sketch(broken(self.pieces), np.array([-self.direction[1], self.direction[0]]))


class LineAffinity(FlatAffinity):
    """d is the mean distance of three points to their total-least-squares line, in any dimension."""

    order, dimension = 3, 1

    def __init__(self, points: Floats) -> None:
        if points.shape[1] < 2:
            raise InputError("A line needs at least 2 coordinates; the data has 1 feature(s).")
        super().__init__(points)

    def squared_table(self, heads: Indices, tails: Floats) -> Floats:
        return _squared_table(self.columns, heads, tails)

    def describe(self, model: Floats, members: Floats) -> Line:
        runs = (self.chart(model, piece)[0][0] for piece in self.pieces(model, members))
        spans = np.array([(along.min(), along.max()) for along in runs])
        point, direction = model[0] + self.origin, model[1]
        pieces = point + spans[..., None] * direction
        return Line(point, direction, pieces[[0, -1], [0, 1]], pieces)


def _random_segment(rng: np.random.Generator, dimension: int) -> Patch:
    while True:
        start, end = rng.uniform(-1, 1, (2, dimension))
        if np.linalg.norm(end - start) > SHORTEST_SEGMENT:
            return Patch((start + end) / 2, (end - start)[None] / 2)


KIND = Kind(
    LineAffinity,
    "coordinates",
    "line",
    "Any two points lie on a line, so triplets vote.",
    scenes=Scenes("lines", 2, _random_segment, lambda points: Patch.around(points, 1)),
)


@vector_kernel
def _squared_table(columns: Floats, heads: Indices, tails: Floats) -> Floats:
    """Three points span a plane, in which they are (0, 0), (base, 0) and (along, height)."""
    n_coordinates, n = tails.shape[1:]
    table = np.zeros((len(heads), n))
    direction, along = np.empty(n_coordinates), np.empty(n)
    for row in range(len(heads)):
        first, second = heads[row, 0], heads[row, 1]
        tail = row if len(tails) > 1 else 0
        base = 0.0
        for axis in range(n_coordinates):
            direction[axis] = columns[axis, second] - columns[axis, first]
            base += direction[axis] * direction[axis]
        base = np.sqrt(base)
        for i in range(n):
            along[i] = 0.0
        for axis in range(n_coordinates):
            direction[axis] = direction[axis] / base if base > 0 else 0.0
            start, cosine = columns[axis, first], direction[axis]
            for i in range(n):
                along[i] += (tails[tail, axis, i] - start) * cosine
        for axis in range(n_coordinates):
            start, cosine = columns[axis, first], direction[axis]
            for i in range(n):
                table[row, i] += (tails[tail, axis, i] - start - along[i] * cosine) ** 2
        for i in range(n):
            table[row, i] = _squared_mean_distance(base, along[i], table[row, i])
    return table


@vector_kernel
def _squared_mean_distance(base: float, along: float, squared_height: float) -> float:
    """Signed distances to the best line sum to zero, so their mean size is 2/3 of the largest.

    The line's direction is the scatter's leading eigenvector, in whichever of its two closed forms
    does not cancel. Both are scaled so that the height appears only squared, which saves a root.
    """
    third = 2 * along - base
    half_gap = base * base - base * along + along * along - squared_height
    root = np.sqrt(half_gap * half_gap + third * third * squared_height)
    wide = half_gap >= 0
    run = (half_gap + root if root > 0 else 1.0) if wide else third * squared_height
    rise = third if wide else root - half_gap
    first = (rise * (base + along) - run) ** 2
    second = (rise * (along - 2 * base) - run) ** 2
    last = (2 * run - rise * third) ** 2
    largest = first if first > second else second
    largest = largest if largest > last else last
    if wide:
        return 4 / 81 * largest * squared_height / (run * run + rise * rise * squared_height)
    return 4 / 81 * largest / (third * third * squared_height + rise * rise)
