"""Scenes drawn by hand. A drawing is a short text, so that a link can hold it."""

import numpy as np
from numpy.typing import ArrayLike

from hyperclust.arrays import Floats, Indices
from hyperclust.errors import InputError

MAX_CORNERS = 40
MAX_LENGTH = 6_000
SPRINKLED, SPRINKLE_WIDTH = 25, 0.12


def add_stroke(drawing: str, x: ArrayLike, y: ArrayLike, *, outliers: bool = False) -> str:
    """The drawing with one more path: L (a structure) or O (outliers), then x_y_x_y... in thousandths."""
    path = np.transpose([x, y]).clip(-1.2, 1.2)
    corners = path[np.linspace(0, len(path) - 1, min(len(path), MAX_CORNERS)).round().astype(int)]
    stroke = "LO"[outliers] + "_".join(str(round(1000 * value)) for value in corners.ravel().tolist())
    return f"{drawing} {stroke}".strip()


def make_drawing(
    drawing: str, n_points: int = 30, n_outliers: int = 0, noise: float = 0.01, *, seed: int = 0
) -> tuple[Floats, Indices]:
    """Points and labels: `n_points` along each structure, a sprinkle along each "O", and uniform outliers."""
    background, *streams = np.random.default_rng(seed).spawn(1 + len(drawing.split()))
    parts, labels = [background.uniform(-1, 1, (n_outliers, 2))], [-1]
    for stroke, rng in zip(drawing.split(), streams, strict=True):
        path = _path(stroke)
        count, spread = (n_points, noise) if stroke[0] == "L" else (SPRINKLED, SPRINKLE_WIDTH)
        reached = np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())
        along = (np.arange(count) + rng.random(count)) / count * reached[-1]
        points = np.column_stack([np.interp(along, reached, coordinate) for coordinate in path.T])
        parts.append(points + spread * rng.normal(size=points.shape))
        labels.append(max(labels) + 1 if stroke[0] == "L" else -1)
    return np.concatenate(parts), np.repeat(labels, [len(part) for part in parts])


def _path(stroke: str) -> Floats:
    try:
        path = np.array(stroke[1:].split("_"), float).reshape(-1, 2) / 1000
    except ValueError:
        path = np.full((1, 2), np.nan)
    if stroke[0] not in "LO" or not (np.abs(path) <= 10).all():
        raise InputError(f"The drawing holds {stroke[:30]!r}, which is not a stroke such as L0_0_500_800.")
    return path
