"""Seeded scenes of noisy lines, circles and planes among uniform outliers, and the best F they allow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from hyperclust.arrays import Floats, Indices
from hyperclust.errors import InputError, TooLargeError
from hyperclust.metrics import f_measure

MAX_COORDINATES = 50_000_000
MAX_SHAPES = 1_000
SHORTEST_SEGMENT = 1.4


@dataclass(frozen=True, eq=False)
class Patch:
    """A segment or a rectangle: `centre` plus up to ±1 of each of the perpendicular rows of `axes`."""

    centre: Floats
    axes: Floats

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Points spread uniformly on it."""
        return self.centre + rng.uniform(-1, 1, (count, len(self.axes))) @ self.axes

    def distances(self, points: Floats, bounded: bool = False) -> Floats:
        """From each point to the whole line or plane, or with `bounded` to the patch itself."""
        offsets = points - self.centre
        along = offsets @ self.axes.T / (self.axes**2).sum(axis=1)
        return np.linalg.norm(offsets - (along.clip(-1, 1) if bounded else along) @ self.axes, axis=1)


@dataclass(frozen=True, eq=False)
class Ring:
    """A circle in the plane."""

    centre: Floats
    radius: float

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Points spread uniformly on it."""
        angles = rng.uniform(0, 2 * np.pi, count)
        return self.centre + self.radius * np.column_stack([np.cos(angles), np.sin(angles)])

    def distances(self, points: Floats, bounded: bool = False) -> Floats:
        """From each point to the circle, which has no ends for `bounded` to respect."""
        return np.abs(np.linalg.norm(points - self.centre, axis=1) - self.radius)


Shape = Patch | Ring


@dataclass(frozen=True, eq=False)
class Scene:
    """Points in random order, their labels (-1 for outliers), and the true shape of each label."""

    points: Floats
    labels: Indices
    models: list[Shape]

    def ceiling(self, bounded: bool = False) -> float:
        """F from giving each point to the nearest true shape within the best threshold.

        Outliers that fall on a shape keep it under 1. Lines and planes are taken as infinite,
        or with `bounded` as ending where the true patches end.
        """
        if not self.models:
            return 1.0
        distances = np.array([model.distances(self.points, bounded) for model in self.models])
        nearest, distance = distances.argmin(axis=0), distances.min(axis=0)
        # F peaks just as a true member comes in, and among the farther of them.
        thresholds = np.unique(np.quantile(distance[self.labels >= 0], _THRESHOLD_QUANTILES, method="higher"))
        return max(f_measure(self.labels, np.where(distance <= t, nearest, -1)) for t in thresholds)


_THRESHOLD_QUANTILES = np.linspace(0.4, 1, 121)


def make_lines(
    n_lines: int = 3,
    n_points: int | Sequence[int] = 30,
    n_outliers: int = 60,
    noise: float | Sequence[float] = 0.01,
    *,
    dimension: int = 2,
    seed: int = 0,
) -> Scene:
    """Segments longer than 1.4 in [-1, 1]^dimension. The defaults give the paper's scene.

    `n_points` and `noise` (the Gaussian standard deviation of each coordinate) take one value, or
    one for each line. A seed keeps its shapes, and each point its place along them, as the noise
    and the number of outliers change.
    """
    if dimension < 2:
        raise InputError(f"Lines need at least 2 dimensions, got {dimension}.")

    def segment(rng: np.random.Generator) -> Shape:
        while True:
            start, end = rng.uniform(-1, 1, (2, dimension))
            if np.linalg.norm(end - start) > SHORTEST_SEGMENT:
                return Patch((start + end) / 2, (end - start)[None] / 2)

    return Scene(*scatter(segment, n_lines, n_points, n_outliers, noise, dimension, seed))


def make_circles(
    n_circles: int = 3,
    n_points: int | Sequence[int] = 40,
    n_outliers: int = 60,
    noise: float | Sequence[float] = 0.01,
    *,
    seed: int = 0,
) -> Scene:
    """Circles of radius 0.25 to 0.7 inside [-1, 1]². The parameters are those of `make_lines`."""

    def circle(rng: np.random.Generator) -> Shape:
        radius = rng.uniform(0.25, 0.7)
        return Ring(rng.uniform(radius - 1, 1 - radius, 2), radius)

    return Scene(*scatter(circle, n_circles, n_points, n_outliers, noise, 2, seed))


def make_planes(
    n_planes: int = 3,
    n_points: int | Sequence[int] = 60,
    n_outliers: int = 60,
    noise: float | Sequence[float] = 0.01,
    *,
    seed: int = 0,
) -> Scene:
    """Rectangles with sides of 1.1 to 1.6 inside [-1, 1]³. The parameters are those of `make_lines`."""

    def rectangle(rng: np.random.Generator) -> Shape:
        while True:
            axes = np.linalg.qr(rng.normal(size=(3, 2)))[0].T * rng.uniform(0.55, 0.8, (2, 1))
            room = 1 - np.abs(axes).sum(axis=0)
            if room.min() > 0:
                return Patch(rng.uniform(-room, room), axes)

    return Scene(*scatter(rectangle, n_planes, n_points, n_outliers, noise, 3, seed))


def labelled_scene(
    points: ArrayLike, labels: ArrayLike, kind: Literal["line", "circle", "plane"] = "line"
) -> Scene:
    """A labelled point set as a scene, each true shape fitted to its points in least squares."""
    points, labels = np.asarray(points, np.float64), np.asarray(labels)
    names = np.unique(labels[labels >= 0])
    models = [_fitted(points[labels == name], kind) for name in names]
    return Scene(points, np.where(labels >= 0, np.searchsorted(names, labels), -1), models)


def _fitted(points: Floats, kind: str) -> Shape:
    mean = points.mean(axis=0)
    offsets = points - mean
    if kind == "circle":
        squares = (offsets**2).sum(axis=1)
        centre = np.linalg.lstsq(2 * offsets, squares - squares.mean())[0]
        return Ring(mean + centre, float(np.linalg.norm(offsets - centre, axis=1).mean()))
    directions = np.linalg.svd(offsets, full_matrices=False)[2][: 1 if kind == "line" else 2]
    along = offsets @ directions.T
    low, high = along.min(axis=0), along.max(axis=0)
    return Patch(mean + (low + high) / 2 @ directions, directions * (high - low)[:, None] / 2)


class Drawable(Protocol):
    def draw(self, count: int, rng: np.random.Generator) -> Floats: ...


Model = TypeVar("Model", bound=Drawable)


def scatter(
    make_shape: Callable[[np.random.Generator], Model],
    count: int,
    n_points: int | Sequence[int],
    n_outliers: int,
    noise: float | Sequence[float],
    dimension: int,
    seed: int,
) -> tuple[Floats, Indices, list[Model]]:
    """Noisy points on `count` shapes and outliers in [-1, 1]^dimension, their labels, and the shapes."""
    if min(count, n_outliers, seed) < 0:
        raise InputError(
            f"Shapes, outliers and seed must be at least 0, got {count}, {n_outliers} and {seed}."
        )
    if count > MAX_SHAPES:
        raise TooLargeError(f"A scene has at most {MAX_SHAPES:,} shapes, got {count:,}.")
    sizes, noises = _one_each(n_points, count, "n_points", 1), _one_each(noise, count, "noise", 0)
    total = int(sizes.sum()) + n_outliers
    if total * dimension > MAX_COORDINATES:
        raise TooLargeError(f"A scene has at most {MAX_COORDINATES // dimension:,} points, got {total:,}.")

    # A stream for each part: changing one leaves the others where they were.
    shuffler, background, *streams = np.random.default_rng(seed).spawn(2 + count)
    models = [make_shape(rng) for rng in streams]
    parts = [
        model.draw(int(size), rng) + deviation * rng.normal(size=(int(size), dimension))
        for model, size, deviation, rng in zip(models, sizes, noises, streams, strict=True)
    ]
    parts.append(background.uniform(-1, 1, (n_outliers, dimension)))
    labels = np.repeat([*range(count), -1], [len(part) for part in parts])
    order = shuffler.permutation(len(labels))
    return np.concatenate(parts)[order], labels[order], models


def _one_each(value: float | Sequence[float], count: int, name: str, lowest: int) -> Floats:
    values = np.asarray(value, np.float64)
    if values.shape not in ((), (count,)):
        raise InputError(f"{name} must be one number, or one for each of {count} shapes; got {values.size}.")
    if not (np.isfinite(values) & (values >= lowest)).all():
        raise InputError(f"{name} must be finite and at least {lowest}, got {value}.")
    return np.broadcast_to(values, count)
