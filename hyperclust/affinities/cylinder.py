"""Sextuples of points in space, weighed by how nearly they lie on a cylinder."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from hyperclust.affinities.geometric import Draw, HeldOutAffinity, Sketch, is_bowed
from hyperclust.affinities.kind import Kind, Scenes
from hyperclust.affinities.pieces import pieces
from hyperclust.arrays import Floats, Indices, vector_kernel

# An axis is sought among so many directions and on so many points, and then improved in so many steps.
DIRECTIONS, SOUGHT, STEPS = 48, 60, 5
# A point's normal is that of the plane through so many neighbours.
NEIGHBOURS = 9


@dataclass(frozen=True, eq=False)
class Cylinder:
    """The points at `radius` from the line along the unit vector `axis`, between its two `ends`."""

    axis: Floats
    radius: float
    ends: Floats

    def sketch(self) -> Sketch:
        """Its two rims, and the wall between them."""
        (first,), (second,) = _across(self.axis[None])
        turn = np.linspace(0, 2 * np.pi, 33)[:, None]
        rim, gap = self.radius * (first * np.cos(turn) + second * np.sin(turn)), np.full((1, 3), np.nan)
        corners = np.arange(len(turn) - 1)[:, None]
        faces = (
            corners[:, None] + np.array([[0, 1, len(turn) + 1], [1, len(turn) + 1, len(turn) + 2]])
        ).reshape(-1, 3)
        return Sketch(np.vstack([self.ends[0] + rim, gap, self.ends[1] + rim]), faces=faces)

    @classmethod
    def random(cls, rng: np.random.Generator, dimension: int) -> Self:
        axis = rng.normal(size=3)
        axis /= np.linalg.norm(axis)
        radius, half = rng.uniform(0.18, 0.35), rng.uniform(0.4, 0.65)
        room = 1 - half * abs(axis) - radius * np.sqrt(1 - axis**2)
        return cls(axis, radius, rng.uniform(-room, room) + np.outer([-half, half], axis))

    @classmethod
    def around(cls, points: Floats) -> "Cylinder":
        affinity = CylinderAffinity(points)
        return affinity.describe(affinity.fit(affinity.columns, np.ones(len(points))), affinity.columns)

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        (first,), (second,) = _across(self.axis[None])
        along, turn = rng.random((2, count, 1))
        rim = first * np.cos(2 * np.pi * turn) + second * np.sin(2 * np.pi * turn)
        return self.ends[0] + along * (self.ends[1] - self.ends[0]) + self.radius * rim

    def distances(self, points: Floats, bounded: bool = False) -> Floats:
        along = (points - self.ends[0]) @ self.axis
        across = np.linalg.norm(points - self.ends[0] - np.outer(along, self.axis), axis=1) - self.radius
        return np.hypot(across, bounded * (along - along.clip(0, (self.ends[1] - self.ends[0]) @ self.axis)))


class CylinderAffinity(HeldOutAffinity):
    """d is the distance from one point to a cylinder through five others.

    A model is a point of the axis, its direction, and the radius.
    """

    order, dimension, n_parameters = 6, 2, 5
    tail, slenderness = 6.0, 24.0
    core_size, budget = 14, 1_500
    needs_polish, max_tuples = True, 1_500

    def through(self, heads: Indices) -> Floats:
        return _fitted(self.columns[:, heads].transpose(1, 0, 2), np.ones(heads.shape))

    def proposals(self, vertices: Indices, draw: Draw) -> Floats:
        """Five points are seldom all on one cylinder.

        Two are enough with their normals, which meet the axis.
        """
        pairs, points = draw(2, self.max_tuples), self.take(vertices).T
        used, places = np.unique(pairs, return_inverse=True)
        near = points[KDTree(points).query(self.take(used).T, min(NEIGHBOURS, len(points)))[1]]
        near -= near.mean(axis=1, keepdims=True)
        (p, q), (m, n) = self.columns.T[pairs.T], np.linalg.eigh(near.mT @ near)[1][:, :, 0][places.T]
        with np.errstate(all="ignore"):
            axes = np.cross(m, n)
            axes /= np.linalg.norm(axes, axis=1, keepdims=True)
            across = np.cross(axes, n)
            centres = p + m * (((q - p) * across).sum(axis=1) / (m * across).sum(axis=1))[:, None]
            spokes = q - centres - axes * ((q - centres) * axes).sum(axis=1, keepdims=True)
            radii = np.linalg.norm([p - centres, spokes], axis=2)
        models = np.column_stack([centres, axes, radii.mean(axis=0)])
        return models[
            np.argsort(np.ptp(radii, axis=0) / (radii.sum(axis=0) + 1e-300))[: 1 + len(models) // 2]
        ]

    def squared_distances(self, models: Floats, tails: Floats) -> Floats:
        return _squared_distances(np.ascontiguousarray(models), tails)

    def fit(self, columns: Floats, weights: Floats) -> Floats:
        some = slice(None, None, 1 + len(weights) // SOUGHT)
        return self.refit(_fitted(columns[None, :, some], weights[None, some])[0], columns, weights)

    def refit(self, model: Floats, columns: Floats, weights: Floats) -> Floats:
        return _stepped(model[None], columns[None], weights[None])[0]

    def refit_each(self, models: Floats, columns: Floats, weights: Floats) -> Floats:
        return _stepped(models, columns, weights)

    def chart(self, model: Floats, columns: Floats) -> tuple[Floats, Floats]:
        spokes = _spokes(model, columns)
        distances = np.maximum(np.sqrt(np.square(spokes).sum(axis=0)), 1e-12 * model[6])
        return columns + spokes * (model[6] / distances - 1), (distances - model[6])[None]

    def normals(self, model: Floats, columns: Floats) -> Floats:
        return (spokes := _spokes(model, columns)) / (np.linalg.norm(spokes, axis=0) + 1e-300)

    def thickness(self, model: Floats, members: Floats, length: float, noise: float) -> float:
        if not is_bowed(self, model, members, noise):
            return np.inf
        height = 12**0.5 * np.einsum("a,ai->i", model[3:6], members).std()
        return super().thickness(model, members, min(length, 5 * model[6], 2 * height), noise)

    def describe(self, model: Floats, members: Floats) -> Cylinder:
        axis = model[3:6] * np.sign(model[3 + abs(model[3:6]).argmax()])
        along = np.einsum("a,ai->i", axis, members - model[:3, None])
        along = along[np.concatenate(pieces(along[None], 0.0))]
        return Cylinder(
            axis, float(model[6]), model[:3] + self.origin + np.outer([along.min(), along.max()], axis)
        )


def _spokes(model: Floats, columns: Floats) -> Floats:
    """From the axis to each point."""
    offsets = columns - model[:3, None]
    return offsets - model[3:6, None] * np.einsum("a,ai->i", model[3:6], offsets)


def _across(axes: Floats) -> tuple[Floats, Floats]:
    """Two unit vectors at right angles to each axis and to each other (Duff et al. 2017)."""
    x, y, z = axes.T
    sign = np.copysign(1, z)
    a = -1 / (sign + z)
    return np.column_stack([1 + sign * x * x * a, sign * x * y * a, -sign * x]), np.column_stack(
        [x * y * a, sign + y * y * a, -y]
    )


@cache
def _directions() -> tuple[Floats, Floats, Floats]:
    """Axes spread evenly over a hemisphere, and the two vectors across each."""
    heights, turns = (np.arange(DIRECTIONS) + 0.5) / DIRECTIONS, np.arange(DIRECTIONS) * np.pi * (3 - 5**0.5)
    rims = np.sqrt(1 - heights**2)
    axes = np.column_stack([rims * np.cos(turns), rims * np.sin(turns), heights])
    return axes, *_across(axes)


def _fitted(columns: Floats, weights: Floats) -> Floats:
    """For each set of columns, the direction along which they look most like a circle, improved."""
    columns, weights = np.ascontiguousarray(columns), np.ascontiguousarray(weights)
    models = _roundest(columns, weights, *_directions())
    for _ in range(STEPS):
        models = _stepped(models, columns, weights)
    return models


def _stepped(models: Floats, columns: Floats, weights: Floats) -> Floats:
    """One damped step of Gauss and Newton: the axis shifts and tilts, and the radius changes."""
    models, columns, weights = map(np.ascontiguousarray, (models, columns, weights))
    return _gauss_newton(models, columns, weights, *_across(models[:, 3:6]))


KIND = Kind(
    CylinderAffinity,
    "coordinates",
    "cylinder",
    "Five points fix a cylinder, so six vote.",
    columns=3,
    scenes=Scenes("cylinders", 3, Cylinder.random, Cylinder.around),
)


@vector_kernel
def _roundest(columns: Floats, weights: Floats, axes: Floats, firsts: Floats, seconds: Floats) -> Floats:
    """Kåsa's circle for the points' shadow along each axis; of those, the one that misses them least."""
    models, n = np.full((len(columns), 7), np.nan), columns.shape[2]
    u, v, mean = np.empty(n), np.empty(n), np.empty(3)
    for row in range(len(columns)):
        points, w, least, total = columns[row], weights[row], np.inf, 0.0
        for i in range(n):
            total += w[i]
        for a in range(3):
            mean[a] = 0.0
            for i in range(n):
                mean[a] += w[i] * points[a, i] / total
        for k in range(len(axes)):
            uu = uv = vv = uq = vq = qq = 0.0
            for i in range(n):
                x, y, z = points[0, i] - mean[0], points[1, i] - mean[1], points[2, i] - mean[2]
                u[i] = x * firsts[k, 0] + y * firsts[k, 1] + z * firsts[k, 2]
                v[i] = x * seconds[k, 0] + y * seconds[k, 1] + z * seconds[k, 2]
                q = u[i] * u[i] + v[i] * v[i]
                uu, uv, vv = uu + w[i] * u[i] * u[i], uv + w[i] * u[i] * v[i], vv + w[i] * v[i] * v[i]
                uq, vq, qq = uq + w[i] * u[i] * q, vq + w[i] * v[i] * q, qq + w[i] * q * q
            cu, cv = (
                (vv * uq - uv * vq) / (2 * (uu * vv - uv * uv)),
                (uu * vq - uv * uq) / (2 * (uu * vv - uv * uv)),
            )
            squared = cu * cu + cv * cv + (uu + vv) / total
            miss = (qq - (uu + vv) ** 2 / total - 2 * (cu * uq + cv * vq)) / squared
            if miss < least:
                least, models[row, 6] = miss, np.sqrt(squared)
                for a in range(3):
                    models[row, a], models[row, 3 + a] = (
                        mean[a] + cu * firsts[k, a] + cv * seconds[k, a],
                        axes[k, a],
                    )
    return models


@vector_kernel
def _gauss_newton(
    models: Floats, columns: Floats, weights: Floats, firsts: Floats, seconds: Floats
) -> Floats:
    better, n = np.empty(models.shape), columns.shape[2]
    terms, sums = np.empty((6, n)), np.empty((5, 6))
    for row in range(len(models)):
        points, w, m, first, second = columns[row], weights[row], models[row], firsts[row], seconds[row]
        total = middle = spread = 0.0
        for i in range(n):
            x, y, z = points[0, i] - m[0], points[1, i] - m[1], points[2, i] - m[2]
            u, v = x * first[0] + y * first[1] + z * first[2], x * second[0] + y * second[1] + z * second[2]
            distance = np.sqrt(u * u + v * v) + 1e-300
            terms[0, i], terms[1, i], terms[5, i] = u / distance, v / distance, distance - m[6]
            terms[2, i] = x * m[3] + y * m[4] + z * m[5]
            total, middle = total + w[i], middle + w[i] * terms[2, i]
        middle /= total
        for i in range(n):
            spread += w[i] * (terms[2, i] - middle) ** 2
        reach = np.sqrt(spread / total) + 0.01 * m[6]
        for i in range(n):
            along = (terms[2, i] - middle) / reach
            terms[2, i], terms[3, i], terms[4, i] = terms[0, i] * along, terms[1, i] * along, 1.0
        for a in range(5):
            for b in range(6):
                product = 0.0
                for i in range(n):
                    product += w[i] * terms[a, i] * terms[b, i]
                sums[a, b] = product / total + 1e-7 * (a == b)
        step = _solved(sums)
        # A long step leaves the range in which the residuals are linear.
        part = 1 / max(1, 2 * abs(step[2]) / reach, 2 * abs(step[3]) / reach, 2 * abs(step[4]) / m[6])
        for a in range(3):
            better[row, a] = m[a] + middle * m[3 + a] + part * (step[0] * first[a] + step[1] * second[a])
            better[row, 3 + a] = m[3 + a] + part * (step[2] * first[a] + step[3] * second[a]) / reach
        length = np.sqrt(better[row, 3] ** 2 + better[row, 4] ** 2 + better[row, 5] ** 2)
        for a in range(3):
            better[row, 3 + a] /= length
        better[row, 6] = m[6] + part * step[4]
    return better


@vector_kernel
def _solved(system: Floats) -> Floats:
    """In place, with the right side as the last column. A positive definite system needs no row swaps."""
    for pivot in range(len(system)):
        for column in range(pivot + 1, len(system) + 1):
            system[pivot, column] /= system[pivot, pivot]
        for row in range(len(system)):
            if row != pivot:
                for column in range(pivot + 1, len(system) + 1):
                    system[row, column] -= system[row, pivot] * system[pivot, column]
    return system[:, -1]


@vector_kernel
def _squared_distances(models: Floats, tails: Floats) -> Floats:
    squared = np.empty((len(models), tails.shape[2]))
    for row in range(len(models)):
        tail, m = row if len(tails) > 1 else 0, models[row]
        px, py, pz, ax, ay, az, radius = m[0], m[1], m[2], m[3], m[4], m[5], m[6]
        for i in range(tails.shape[2]):
            x, y, z = tails[tail, 0, i] - px, tails[tail, 1, i] - py, tails[tail, 2, i] - pz
            across = (y * az - z * ay) ** 2 + (z * ax - x * az) ** 2 + (x * ay - y * ax) ** 2
            squared[row, i] = (np.sqrt(across) - radius) ** 2
    return squared
