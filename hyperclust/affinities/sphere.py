"""Quintuples of points in space, weighed by how nearly they lie on a sphere."""

from dataclasses import dataclass

import numpy as np

from hyperclust.affinities.circle import CircleAffinity, Ring
from hyperclust.affinities.geometric import Sketch
from hyperclust.affinities.kind import Kind, Scenes
from hyperclust.arrays import Floats, Indices, vector_kernel

Vector = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Sphere:
    """A whole sphere, of which the members may cover a part."""

    centre: Floats
    radius: float

    def sketch(self) -> Sketch:
        """Six great circles through its poles, and its equator."""
        turn = np.append(np.linspace(0, 2 * np.pi, 49), np.nan)[:, None]
        x, y, z = np.eye(3)
        planes = [(x, y), *((z, x * np.cos(angle) + y * np.sin(angle)) for angle in np.arange(6) * np.pi / 6)]
        return Sketch(
            self.centre + self.radius * np.vstack([a * np.cos(turn) + b * np.sin(turn) for a, b in planes])
        )


class SphereAffinity(CircleAffinity):
    """d is the root-mean-square distance of five points to their best sphere, to first order.

    A model is (centre x, y, z, radius). It is fitted and charted as a circle is.
    """

    order, dimension, n_parameters = 5, 2, 4
    slenderness = 24.0
    core_size = 10

    def squared_table(self, heads: Indices, tails: Floats) -> Floats:
        return _squared_table(self.columns, heads, tails)

    def through(self, heads: Indices) -> Floats:
        first, *others = self.columns.T[heads.T]
        b, c, d = others - first
        normals = np.cross([c, d, b], [d, b, c])
        with np.errstate(all="ignore"):
            spoke = (np.square([b, c, d]).sum(axis=2, keepdims=True) * normals).sum(axis=0)
            spoke /= 2 * (b * normals[0]).sum(axis=1, keepdims=True)
            return np.column_stack([first + spoke, np.linalg.norm(spoke, axis=1)])

    def squared_residuals(self, models: Floats, columns: Floats) -> Floats:
        return _squared_residuals(models, columns)

    def describe(self, model: Floats, members: Floats) -> Sphere:
        return Sphere(model[:3] + self.origin, float(model[3]))


class Shell(Ring):
    """A true sphere of a generated scene."""

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        directions = rng.normal(size=(count, 3))
        return self.centre + self.radius * directions / np.linalg.norm(directions, axis=1, keepdims=True)


KIND = Kind(
    SphereAffinity,
    "coordinates",
    "sphere",
    "Any four points lie on a sphere, so five vote.",
    columns=3,
    scenes=Scenes("spheres", 3, Shell.random, Shell.around),
)


@vector_kernel
def _squared_residuals(models: Floats, columns: Floats) -> Floats:
    squared = np.empty((len(models), columns.shape[1]))
    for row in range(len(models)):
        centre, radius = (models[row, 0], models[row, 1], models[row, 2]), models[row, 3]
        for i in range(columns.shape[1]):
            spoke = _from(centre, columns, i)
            squared[row, i] = (np.sqrt(_dot(spoke, spoke)) - radius) ** 2
    return squared


@vector_kernel
def _squared_table(columns: Floats, heads: Indices, tails: Floats) -> Floats:
    """The in-sphere determinant over the length of its gradient in the fifteen coordinates."""
    table = np.empty((len(heads), tails.shape[2]))
    for row in range(len(heads)):
        a = columns[0, heads[row, 0]], columns[1, heads[row, 0]], columns[2, heads[row, 0]]
        b, c = _from(a, columns, heads[row, 1]), _from(a, columns, heads[row, 2])
        d, tail = _from(a, columns, heads[row, 3]), tails[row if len(tails) > 1 else 0]
        for i in range(tails.shape[2]):
            e = _from(a, tail, i)
            # These four orders are even permutations, so they give the determinant one sign.
            determinant, t = _in_sphere(e, b, c, d)
            u, v, w = _in_sphere(b, e, d, c)[1], _in_sphere(c, d, e, b)[1], _in_sphere(d, c, b, e)[1]
            at_a = _mix(1.0, _mix(1.0, t, 1.0, u), 1.0, _mix(1.0, v, 1.0, w))
            gradient = _dot(t, t) + _dot(u, u) + _dot(v, v) + _dot(w, w) + _dot(at_a, at_a)
            table[row, i] = determinant**2 / (5 * gradient)
    return table


@vector_kernel
def _in_sphere(x: Vector, p: Vector, q: Vector, r: Vector) -> tuple[float, Vector]:
    """A value that is zero when x is on the sphere through 0, p, q and r, and its gradient there."""
    volume = _dot(p, _cross(q, r))
    slope = _mix(_dot(p, p), _cross(q, r), 1.0, _mix(_dot(q, q), _cross(r, p), _dot(r, r), _cross(p, q)))
    return volume * _dot(x, x) - _dot(slope, x), _mix(2 * volume, x, -1.0, slope)


@vector_kernel
def _from(origin: Vector, columns: Floats, i: int) -> Vector:
    return columns[0, i] - origin[0], columns[1, i] - origin[1], columns[2, i] - origin[2]


@vector_kernel
def _mix(s: float, p: Vector, t: float, q: Vector) -> Vector:
    return s * p[0] + t * q[0], s * p[1] + t * q[1], s * p[2] + t * q[2]


@vector_kernel
def _dot(p: Vector, q: Vector) -> float:
    return p[0] * q[0] + p[1] * q[1] + p[2] * q[2]


@vector_kernel
def _cross(p: Vector, q: Vector) -> Vector:
    return p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]
