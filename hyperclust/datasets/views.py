"""Seeded matches between two views, x1, y1, x2, y2 in pixels: of adjoining walls, or of moving objects."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from hyperclust.arrays import Floats, Indices
from hyperclust.datasets.points import scatter
from hyperclust.display import counted, plotted

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

WIDTH, HEIGHT = 640, 480
CAMERA = np.array([[600.0, 0, WIDTH / 2], [0, 600, HEIGHT / 2], [0, 0, 1]])
DISTANCE = 10.0


@dataclass(frozen=True, eq=False)
class Body:
    """The box `centre` ± the rows of `axes`, flat if there are two, that moves by X -> rotation X + shift."""

    centre: Floats
    axes: Floats
    rotation: Floats
    shift: Floats

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Matches of points spread uniformly in it."""
        before = self.centre + rng.uniform(-1, 1, (count, len(self.axes))) @ self.axes
        views = [points @ CAMERA.T for points in (before, before @ self.rotation.T + self.shift)]
        return np.hstack([view[:, :2] / view[:, 2:] for view in views])

    @property
    def matrix(self) -> Floats:
        """Of unit norm: H with x2 ~ H x1 if it is flat, and otherwise F with x2ᵀ F x1 = 0."""
        inverse = np.linalg.inv(CAMERA)
        if len(self.axes) == 2:
            normal = np.cross(*self.axes)
            matrix = (
                CAMERA @ (self.rotation + np.outer(self.shift, normal / (normal @ self.centre))) @ inverse
            )
        else:
            matrix = inverse.T @ np.cross(self.shift, self.rotation.T).T @ inverse
        return matrix / np.linalg.norm(matrix)


@dataclass(frozen=True, eq=False)
class TwoViewScene:
    """Matches in random order, their labels (-1 for mismatches), and the true body of each label."""

    points: Floats
    labels: Indices
    models: list[Body]

    def __repr__(self) -> str:
        parts = f"{counted(len(self.models), 'body')} and {counted(int((self.labels < 0).sum()), 'mismatch')}"
        return f"TwoViewScene({counted(len(self.points), 'match')}: {parts})"

    def plot(self, labels: ArrayLike | None = None) -> "Figure":
        """Both views, coloured by the truth or by other labels."""
        return plotted("rows", "homography", self.points, self.labels, labels)


def make_walls(
    n_walls: int = 3,
    n_points: int | Sequence[int] = 60,
    n_outliers: int = 60,
    noise: float | Sequence[float] = 0.5,
    *,
    seed: int = 0,
) -> TwoViewScene:
    """Walls that join like a folding screen, seen from two places. Each wall is one homography.

    `n_points` and `noise` (each coordinate's standard deviation, in pixels) take one value, or one for
    each wall. A mismatch joins two random places in frames of 640 x 480 pixels.
    """

    def walls(rng: np.random.Generator) -> Iterator[Body]:
        turn = Rotation.from_euler("yxz", rng.uniform([10, -5, -4], [18, 5, 4]), degrees=True).as_matrix()
        rotation = turn if rng.random() < 0.5 else turn.T
        pivot = np.array([0, 0, DISTANCE])
        widths = rng.uniform(0.7, 1.3, n_walls)
        across = 8 * np.cumsum([0, *widths / widths.sum()]) - 4
        slopes = rng.uniform(0.45, 0.9, n_walls) * (-1) ** (np.arange(n_walls) + rng.integers(2))
        depths = np.cumsum([0, *slopes * np.diff(across)])
        corners = np.column_stack([across, 0 * across, DISTANCE + depths - depths.mean()])
        shift = pivot - rotation @ pivot
        for left, right in pairwise(corners):
            yield Body((left + right) / 2, np.array([(right - left) / 2, [0, 2.6, 0]]), rotation, shift)

    return _scene(walls, n_walls, n_points, n_outliers, noise, seed)


def make_motions(
    n_objects: int = 3,
    n_points: int | Sequence[int] = 60,
    n_outliers: int = 60,
    noise: float | Sequence[float] = 0.5,
    *,
    seed: int = 0,
) -> TwoViewScene:
    """Solid objects that each turn and move their own way. Each is one fundamental matrix.

    The parameters are those of `make_walls`.
    """

    def objects(rng: np.random.Generator) -> Iterator[Body]:
        for index in range(n_objects):
            angle = 2 * np.pi * (index + rng.uniform(-0.1, 0.1)) / n_objects
            centre = np.array([2.9 * np.cos(angle), 1.9 * np.sin(angle), DISTANCE + rng.uniform(-0.5, 1)])
            axes = Rotation.random(rng=rng).as_matrix() * rng.uniform(0.8, 1.2, (3, 1))
            pole = rng.normal(size=3)
            rotation = Rotation.from_rotvec(pole / np.linalg.norm(pole) * rng.uniform(0.25, 0.6)).as_matrix()
            moved = centre * [0.8, 0.8, 1] + rng.uniform(-1, 1, 3)
            yield Body(centre, axes, rotation, moved - rotation @ centre)

    return _scene(objects, n_objects, n_points, n_outliers, noise, seed)


def _scene(
    make_bodies: Callable[[np.random.Generator], Iterator[Body]],
    count: int,
    n_points: int | Sequence[int],
    n_outliers: int,
    noise: float | Sequence[float],
    seed: int,
) -> TwoViewScene:
    # The bodies are built on first use, once the count has been checked.
    bodies = make_bodies(np.random.default_rng(abs(seed)))
    points, labels, models = scatter(lambda _: next(bodies), count, n_points, n_outliers, noise, 4, seed)
    points[labels < 0] = (points[labels < 0] + 1) / 2 * [WIDTH, HEIGHT, WIDTH, HEIGHT]
    return TwoViewScene(points, labels, models)
