"""Quadruples of points in space, weighed by how nearly they lie on a plane."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull

from hyperclust.affinities.flats import FlatAffinity, Patch
from hyperclust.affinities.geometric import Sketch, broken
from hyperclust.affinities.kind import Kind, Scenes
from hyperclust.arrays import Floats, Indices, Mask, vector_kernel

# A triangle that is to fix a plane is at least this share of the points' spread high.
LOWEST_TRIANGLE = 0.015
# A patch is at least this share of its length wide, as so many of its points show: more if they thin out
# across it like noise. Their median offset is 0.53 of the 95th percentile if they are even, and 0.34 if
# normal.
NARROWEST_PATCH, EVEN_ACROSS, SPANNING = (0.06, 0.02), 0.46, 200


@dataclass(frozen=True, eq=False)
class Plane:
    """A plane through `point` with the unit `normal`.

    `outline` is the convex hull of its members, but for a few far ones, with the corners in order.
    `pieces` holds the hull of each connected patch of them.
    """

    point: Floats
    normal: Floats
    outline: Floats
    pieces: list[Floats]

    def sketch(self) -> Sketch:
        firsts = np.cumsum([0, *(len(piece) + 2 for piece in self.pieces)])
        fans = [
            (first, first + corner, first + corner + 1)
            for first, piece in zip(firsts, self.pieces, strict=False)
            for corner in range(1, len(piece) - 1)
        ]
        return Sketch(broken(np.vstack([piece, piece[:1]]) for piece in self.pieces), faces=np.array(fans))


class PlaneAffinity(FlatAffinity):
    """d is the root-mean-square distance of four points to their best plane, to first order."""

    order, dimension = 4, 2
    tail = 6.0
    slenderness = 24.0
    warp = 1 / 150
    core_size = 12

    def squared_table(self, heads: Indices, tails: Floats) -> Floats:
        return _squared_table(self.columns, heads, tails)

    def plausible(self, heads: Indices) -> Mask:
        """Three points of one profile of a scan fix the scanner's plane, not the surface's."""
        first, second, third = self.columns.T[heads.T]
        longest = np.linalg.norm([second - first, third - first, third - second], axis=2).max(axis=0)
        spread = np.median(np.linalg.norm(first - np.median(first, axis=0), axis=1))
        return (
            np.linalg.norm(np.cross(second - first, third - first), axis=1)
            > LOWEST_TRIANGLE * spread * longest
        )

    def is_spanned(self, model: Floats, vertices: Indices) -> bool:
        """A ribbon is a line, which many planes hold."""
        if len(vertices) < self.order:
            return True
        positions = self.chart(model, self.take(vertices[:SPANNING]))[0]
        positions -= np.median(positions, axis=1, keepdims=True)
        axes = np.linalg.eigh(np.einsum("ai,bi->ab", positions, positions))[1]
        (middle, _), (across, along) = np.quantile(
            abs(np.einsum("ab,ai->bi", axes, positions)), [0.5, 0.95], axis=1
        )
        return bool(across > NARROWEST_PATCH[bool(middle > EVEN_ACROSS * across)] * along)

    def describe(self, model: Floats, members: Floats) -> Plane:
        def hull(positions: Floats) -> Floats:
            # Joggling lets members that happen to be collinear have a hull too.
            return positions[ConvexHull(positions, qhull_options="QJ").vertices]

        patches = [hull(self.chart(model, piece)[0].T) for piece in self.pieces(model, members)]
        point = model[0] + self.origin
        outline, *pieces = (point + corners @ model[1:] for corners in (hull(np.vstack(patches)), *patches))
        return Plane(point, np.cross(model[1], model[2]), outline, pieces)


def _random_rectangle(rng: np.random.Generator, dimension: int) -> Patch:
    while True:
        axes = np.linalg.qr(rng.normal(size=(dimension, 2)))[0].T * rng.uniform(0.55, 0.8, (2, 1))
        room = 1 - np.abs(axes).sum(axis=0)
        if room.min() > 0:
            return Patch(rng.uniform(-room, room), axes)


KIND = Kind(
    PlaneAffinity,
    "coordinates",
    "plane",
    "Any three points lie on a plane, so four vote.",
    columns=3,
    scenes=Scenes("planes", 3, _random_rectangle, lambda points: Patch.around(points, 2)),
)


@vector_kernel
def _squared_table(columns: Floats, heads: Indices, tails: Floats) -> Floats:
    """The tetrahedron's volume over the length of its gradient, whose parts are the faces' areas."""
    table = np.empty((len(heads), tails.shape[2]))
    for row in range(len(heads)):
        a, b, c = heads[row, 0], heads[row, 1], heads[row, 2]
        tail = row if len(tails) > 1 else 0
        ax, ay, az = columns[0, a], columns[1, a], columns[2, a]
        bx, by, bz = columns[0, b] - ax, columns[1, b] - ay, columns[2, b] - az
        cx, cy, cz = columns[0, c] - ax, columns[1, c] - ay, columns[2, c] - az
        nx, ny, nz = by * cz - bz * cy, bz * cx - bx * cz, bx * cy - by * cx
        for i in range(tails.shape[2]):
            dx, dy, dz = tails[tail, 0, i] - ax, tails[tail, 1, i] - ay, tails[tail, 2, i] - az
            px, py, pz = cy * dz - cz * dy, cz * dx - cx * dz, cx * dy - cy * dx
            qx, qy, qz = dy * bz - dz * by, dz * bx - dx * bz, dx * by - dy * bx
            gradient = nx * nx + ny * ny + nz * nz + px * px + py * py + pz * pz + qx * qx + qy * qy + qz * qz
            gradient += (nx + px + qx) ** 2 + (ny + py + qy) ** 2 + (nz + pz + qz) ** 2
            table[row, i] = (nx * dx + ny * dy + nz * dz) ** 2 / (4 * gradient)
    return table
