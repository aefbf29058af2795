"""Seeded scenes of noisy shapes among uniform outliers, and the best F they allow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from hyperclust import limits
from hyperclust.affinities.kind import Scenes, Shape
from hyperclust.affinities.registry import kind_of
from hyperclust.arrays import Floats, Indices
from hyperclust.display import counted, plotted
from hyperclust.errors import InputError, TooLargeError
from hyperclust.metrics import f_measure

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False)
class Scene:
    """Points in random order, their labels (-1 for outliers), and the true shape of each label."""

    points: Floats
    labels: Indices
    models: list[Shape]
    kind: str | Sequence[str] = "line"

    def __repr__(self) -> str:
        shapes, n_outliers = counted(len(self.models), kind_of(self.kind).noun), int((self.labels < 0).sum())
        return f"Scene({counted(len(self.points), 'point')}: {shapes} and {counted(n_outliers, 'outlier')})"

    def plot(self, labels: ArrayLike | None = None) -> "Figure":
        """The points, coloured by the truth or by other labels."""
        return plotted("rows", self.kind, self.points, self.labels, labels)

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


# A crowded scene has shapes that overlap after all.
_TRIES = 20
_THRESHOLD_QUANTILES = np.linspace(0.4, 1, 121)


def make_scene(
    kind: str | Sequence[str],
    count: int = 3,
    n_points: int | Sequence[int] = 60,
    n_outliers: int = 60,
    noise: float | Sequence[float] = 0.01,
    *,
    dimension: int | None = None,
    seed: int = 0,
) -> Scene:
    """`count` shapes for the affinity named `kind`. The other parameters are those of `make_lines`."""
    scenes = _scenes_of(kind)
    width = dimension or scenes.dimension
    made, makers = (
        list[Shape](),
        scenes.random_shape if isinstance(scenes.random_shape, tuple) else (scenes.random_shape,),
    )

    def next_shape(rng: np.random.Generator) -> Shape:
        for _ in range(_TRIES):
            shape = makers[len(made) % len(makers)](rng, width)
            if not (scenes.overlap and any(scenes.overlap(shape, other) for other in made)):
                break
        made.append(shape)
        return shape

    return Scene(*scatter(next_shape, count, n_points, n_outliers, noise, width, seed, scenes.outliers), kind)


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
    return make_scene("line", n_lines, n_points, n_outliers, noise, dimension=dimension, seed=seed)


def make_circles(
    n_circles: int = 3,
    n_points: int | Sequence[int] = 40,
    n_outliers: int = 60,
    noise: float | Sequence[float] = 0.01,
    *,
    seed: int = 0,
) -> Scene:
    """Circles of radius 0.25 to 0.7 inside [-1, 1]². The parameters are those of `make_lines`."""
    return make_scene("circle", n_circles, n_points, n_outliers, noise, seed=seed)


def make_planes(
    n_planes: int = 3,
    n_points: int | Sequence[int] = 60,
    n_outliers: int = 60,
    noise: float | Sequence[float] = 0.01,
    *,
    seed: int = 0,
) -> Scene:
    """Rectangles with sides of 1.1 to 1.6 inside [-1, 1]³. The parameters are those of `make_lines`."""
    return make_scene("plane", n_planes, n_points, n_outliers, noise, seed=seed)


def labelled_scene(points: ArrayLike, labels: ArrayLike, kind: str | Sequence[str] = "line") -> Scene:
    """A labelled point set as a scene, each true shape fitted to its points in least squares."""
    points, labels = np.asarray(points, np.float64), np.asarray(labels)
    names = np.unique(labels[labels >= 0])
    models = [_scenes_of(kind).fitted_shape(points[labels == name]) for name in names]
    return Scene(points, np.where(labels >= 0, np.searchsorted(names, labels), -1), models, kind)


def _scenes_of(kind: str | Sequence[str]) -> Scenes:
    if scenes := kind_of(kind).scenes:
        return scenes
    raise InputError(f'The "{kind}" affinity has no generated scenes.')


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
    outliers: Callable[[int, int, np.random.Generator], Floats] | None = None,
) -> tuple[Floats, Indices, list[Model]]:
    """Noisy points on `count` shapes and outliers in [-1, 1]^dimension, their labels, and the shapes."""
    if min(count, n_outliers, seed) < 0:
        raise InputError(
            f"Shapes, outliers and seed must be at least 0, got {count}, {n_outliers} and {seed}."
        )
    if count > limits.SCENE_SHAPES:
        raise TooLargeError(f"A scene has at most {limits.SCENE_SHAPES:,} shapes, got {count:,}.")
    sizes, noises = _one_each(n_points, count, "n_points", 1), _one_each(noise, count, "noise", 0)
    total = int(sizes.sum()) + n_outliers
    if total * dimension > limits.SCENE_COORDINATES:
        raise TooLargeError(
            f"A scene has at most {limits.SCENE_COORDINATES // dimension:,} points, got {total:,}."
        )

    # A stream for each part: changing one leaves the others where they were.
    _, background, *streams = np.random.default_rng(seed).spawn(2 + count)
    models = [make_shape(rng) for rng in streams]
    parts = [
        model.draw(int(size), rng) + deviation * rng.normal(size=(int(size), dimension))
        for model, size, deviation, rng in zip(models, sizes, noises, streams, strict=True)
    ]
    parts.append(
        outliers(n_outliers, dimension, background)
        if outliers
        else background.uniform(-1, 1, (n_outliers, dimension))
    )
    labels = np.repeat([*range(count), -1], [len(part) for part in parts])
    order = shuffling(len(labels), seed)
    return np.concatenate(parts)[order], labels[order], models


def shuffling(n: int, seed: int) -> Indices:
    """For each row of a scene of `n` points, its place in the order that they were made in."""
    return np.random.default_rng(seed).spawn(1)[0].permutation(n)


def _one_each(value: float | Sequence[float], count: int, name: str, lowest: int) -> Floats:
    values = np.asarray(value, np.float64)
    if values.shape not in ((), (count,)):
        raise InputError(f"{name} must be one number, or one for each of {count} shapes; got {values.size}.")
    if not (np.isfinite(values) & (values >= lowest)).all():
        raise InputError(f"{name} must be finite and at least {lowest}, got {value}.")
    return np.broadcast_to(values, count)
