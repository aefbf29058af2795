"""Quadruples of points in the plane, weighed by how nearly they lie on a circle."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hyperclust.affinities.geometric import GeometricAffinity, Sketch, broken
from hyperclust.affinities.kind import Kind, Scenes
from hyperclust.affinities.pieces import pieces
from hyperclust.affinities.rounding import dithered, intervals
from hyperclust.arrays import Floats, Indices, vector_kernel

# Every large enough circle fits a straight line. So an arc must turn by so many radians, or else rise from
# its chord by so many times its noise.
SHORTEST_ARC, LEAST_RISE = 0.6, 5.0


@dataclass(frozen=True, eq=False)
class Circle:
    """A circle whose members lie on the `arc` that runs counterclockwise between two angles, in radians.

    `pieces` holds the two angles of each of their unbroken runs.
    """

    centre: Floats
    radius: float
    arc: tuple[float, float]
    pieces: tuple[tuple[float, float], ...] = ()

    def sketch(self) -> Sketch:
        angles = (np.linspace(*arc, 90) for arc in self.pieces or [self.arc])
        normals = broken(np.column_stack([np.cos(each), np.sin(each)]) for each in angles)
        return Sketch(self.centre + self.radius * normals, normals)


class CircleAffinity(GeometricAffinity):
    """d is the root-mean-square distance of four points to their best circle, to first order.

    A model is (centre x, centre y, radius).
    """

    order, dimension, n_parameters = 4, 1, 3
    core_size = 12

    def squared_table(self, heads: Indices, tails: Floats) -> Floats:
        return _squared_table(self.columns, heads, tails)

    def through(self, heads: Indices) -> Floats:
        a, b, c = (self.columns[0][heads] + 1j * self.columns[1][heads]).T
        b, c = b - a, c - a
        with np.errstate(all="ignore"):
            spoke = (b * abs(c) ** 2 - c * abs(b) ** 2) / (2j * (b * c.conj()).imag)
            return np.column_stack([(a + spoke).real, (a + spoke).imag, abs(spoke)])

    def squared_residuals(self, models: Floats, columns: Floats) -> Floats:
        return _squared_residuals(models, columns)

    def fit(self, columns: Floats, weights: Floats) -> Floats:
        return self.refit_each(columns, columns[None], weights[None])[0]

    def refit_each(self, models: Floats, columns: Floats, weights: Floats) -> Floats:
        """Taubin's algebraic fit, which is nearly the geometric one even on short arcs. It needs no start."""
        weights = weights / weights.sum(axis=1, keepdims=True)
        means = np.einsum("mai,mi->ma", columns, weights)
        centred = columns - means[..., None]
        squares = np.square(centred).sum(axis=1)
        variances = (squares * weights).sum(axis=1, keepdims=True) + 1e-300
        design = np.concatenate(
            [((squares - variances) / (2 * np.sqrt(variances)))[:, None], centred], axis=1
        )
        least = np.linalg.eigh(np.einsum("mai,mbi->mab", design * weights[:, None], design))[1][:, :, 0]
        centres = (
            -least[:, 1:]
            * np.sqrt(variances)
            / np.copysign(np.maximum(abs(least[:, :1]), 1e-9), least[:, :1])
        )
        return np.column_stack([centres + means, np.sqrt(np.square(centres).sum(axis=1) + variances[:, 0])])

    def chart(self, model: Floats, columns: Floats) -> tuple[Floats, Floats]:
        spokes, radius = columns - model[:-1, None], model[-1]
        distances = np.maximum(np.sqrt(np.square(spokes).sum(axis=0)), 1e-12 * radius)
        return spokes * (radius / distances), (distances - radius)[None]

    def normals(self, model: Floats, columns: Floats) -> Floats:
        return self.chart(model, columns)[0] / model[-1]

    def thickness(self, model: Floats, members: Floats, length: float, noise: float) -> float:
        if length < SHORTEST_ARC * model[-1] and length**2 < 8 * model[-1] * LEAST_RISE * noise:
            return np.inf
        return super().thickness(model, members, min(length, 2 * float(model[-1])), noise)

    def describe(self, model: Floats, members: Floats) -> object:
        spread = dithered(members, intervals(members)) - model[:2, None]
        angles, radius = unwound(np.arctan2(spread[1], spread[0])), float(model[2])
        runs = pieces(angles[None], float(np.hypot(*spread).std()) / radius)
        arcs = tuple((float(angles[run].min()), float(angles[run].max())) for run in runs)
        return Circle(model[:2] + self.origin, radius, (arcs[0][0], arcs[-1][1]), arcs)


def unwound(angles: Floats) -> Floats:
    """The angles counted on from the end of their widest gap, so that no arc is cut at ±π."""
    if not len(angles):
        return angles
    ordered = np.sort(angles)
    start: float = ordered[np.diff(ordered, prepend=ordered[-1] - 2 * np.pi).argmax()]
    return start + (angles - start) % (2 * np.pi)


@dataclass(frozen=True, eq=False)
class Ring:
    """A circle in the plane."""

    centre: Floats
    radius: float

    @classmethod
    def random(cls, rng: np.random.Generator, dimension: int) -> Self:
        radius = rng.uniform(0.25, 0.7)
        return cls(rng.uniform(radius - 1, 1 - radius, dimension), radius)

    @classmethod
    def around(cls, points: Floats) -> Self:
        """The algebraic fit."""
        mean = points.mean(axis=0)
        squares = np.square(points - mean).sum(axis=1)
        centre = mean + np.linalg.lstsq(2 * (points - mean), squares - squares.mean())[0]
        return cls(centre, float(np.linalg.norm(points - centre, axis=1).mean()))

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Points spread uniformly on it."""
        angles = rng.uniform(0, 2 * np.pi, count)
        return self.centre + self.radius * np.column_stack([np.cos(angles), np.sin(angles)])

    def distances(self, points: Floats, bounded: bool = False) -> Floats:
        """From each point to the circle, which has no ends for `bounded` to respect."""
        return np.abs(np.linalg.norm(points - self.centre, axis=1) - self.radius)


KIND = Kind(
    CircleAffinity,
    "coordinates",
    "circle",
    "Any three points lie on a circle, so four vote.",
    columns=2,
    scenes=Scenes("circles", 2, Ring.random, Ring.around),
)


@vector_kernel
def _squared_residuals(models: Floats, columns: Floats) -> Floats:
    squared = np.empty((len(models), columns.shape[1]))
    for row in range(len(models)):
        x, y, radius = models[row, 0], models[row, 1], models[row, 2]
        for i in range(columns.shape[1]):
            squared[row, i] = (np.sqrt((columns[0, i] - x) ** 2 + (columns[1, i] - y) ** 2) - radius) ** 2
    return squared


@vector_kernel
def _squared_table(columns: Floats, heads: Indices, tails: Floats) -> Floats:
    """The in-circle determinant over the length of its gradient in the eight coordinates."""
    table = np.empty((len(heads), tails.shape[2]))
    for row in range(len(heads)):
        ax, ay = columns[0, heads[row, 0]], columns[1, heads[row, 0]]
        bx, by = columns[0, heads[row, 1]] - ax, columns[1, heads[row, 1]] - ay
        cx, cy = columns[0, heads[row, 2]] - ax, columns[1, heads[row, 2]] - ay
        tail = row if len(tails) > 1 else 0
        for i in range(tails.shape[2]):
            dx, dy = tails[tail, 0, i] - ax, tails[tail, 1, i] - ay
            determinant, ux, uy = _in_circle(dx, dy, bx, by, cx, cy)
            _, vx, vy = _in_circle(bx, by, cx, cy, dx, dy)
            _, wx, wy = _in_circle(cx, cy, dx, dy, bx, by)
            gradient = ux * ux + uy * uy + vx * vx + vy * vy + wx * wx + wy * wy
            table[row, i] = determinant**2 / (4 * (gradient + (ux + vx + wx) ** 2 + (uy + vy + wy) ** 2))
    return table


@vector_kernel
def _in_circle(x: float, y: float, px: float, py: float, qx: float, qy: float) -> tuple[float, float, float]:
    """A value that is zero when (x, y) is on the circle through 0, p and q, and its gradient there."""
    p, q = px * px + py * py, qx * qx + qy * qy
    a, b, c = py * q - p * qy, p * qx - px * q, px * qy - py * qx
    return a * x + b * y + c * (x * x + y * y), a + 2 * c * x, b + 2 * c * y
