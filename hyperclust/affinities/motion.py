"""Tracks over many frames, weighed by how nearly five of them move as one rigid body."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.transform import Rotation

from hyperclust.affinities.flats import FlatAffinity
from hyperclust.affinities.geometric import HeldOutAffinity
from hyperclust.affinities.kind import Kind, Scenes
from hyperclust.arrays import Floats, Indices
from hyperclust.errors import InputError

FEWEST_FRAMES = 3
# Gaps are filled from so many principal components of so many tracks, found in so many steps.
COMPONENTS, LEARNED_FROM, STEPS = 20, 2_000, 25


@dataclass(frozen=True, eq=False)
class Body:
    """A rigid body's tracks are `path` plus a mixture of the three `modes`.

    Attributes:
        path: Shape (frames, 2): where its centre is seen.
        modes: Shape (3, frames, 2), each of unit length: its axes as they are seen, up to a linear map.
    """

    path: Floats
    modes: Floats


class MotionAffinity(HeldOutAffinity, FlatAffinity):
    """Under an affine camera, one body's tracks span a flat of three dimensions (Tomasi and Kanade 1992).

    d is the root-mean-square distance, per frame, from one track to the flat through four others.
    Columns are the tracks with their gaps filled, over the root of the number of frames.

    Attributes:
        seen: For each track, the share of the frames in which it is.
    """

    order, dimension = 5, 3
    background, any_units = "bodies", False
    budget, core_size = 20_000, 10

    def __init__(self, tracks: Floats) -> None:
        if tracks.shape[1] % 2 or tracks.shape[1] < 2 * FEWEST_FRAMES:
            raise InputError(
                f"A track is x1, y1, x2, y2, ... over at least {FEWEST_FRAMES} frames; "
                f"the data has {tracks.shape[1]} feature(s)."
            )
        self.seen = np.isfinite(tracks).mean(axis=1)
        self._filler = GapFiller.of(tracks[:: 1 + len(tracks) // LEARNED_FROM])
        self._root = (tracks.shape[1] / 2) ** 0.5
        super().__init__(self._filler(tracks))

    def to_columns(self, points: Floats) -> Floats:
        return super().to_columns(self._filler(points)) / self._root

    def coordinates(self) -> Floats:
        return self._root * self.columns.T + self.origin

    def squared_residuals(self, models: Floats, columns: Floats) -> Floats:
        return FlatAffinity.squared_residuals(self, models, columns)

    def squared_distances(self, models: Floats, tails: Floats) -> Floats:
        if len(tails) == 1:
            return self.squared_residuals(models, tails[0])
        offsets = tails - models[:, 0, :, None]
        return np.square(offsets - models[:, 1:].mT @ (models[:, 1:] @ offsets)).sum(axis=1)

    def describe(self, model: Floats, members: Floats) -> Body:
        return Body((model[0] * self._root + self.origin).reshape(-1, 2), model[1:].reshape(3, -1, 2))

    def residuals(self, model: object) -> Floats:
        assert isinstance(model, Body)
        flat = np.vstack([(model.path.ravel() - self.origin) / self._root, model.modes.reshape(3, -1)])
        return np.sqrt(self.squared_residuals(flat[None], self.columns)[0])

    def frames(self, vertices: Indices) -> Floats:
        """These tracks, of shape (frames, tracks, 2), in the data's units."""
        return self._root * self.take(vertices).reshape(-1, 2, len(vertices)).transpose(0, 2, 1)


@dataclass(frozen=True, eq=False)
class GapFiller:
    """Probabilistic principal components: a gap gets its expected value, given the rest of its track."""

    mean: Floats
    components: Floats
    variance: float

    @classmethod
    def of(cls, tracks: Floats) -> Self:
        is_gap = np.isnan(tracks)
        if is_gap.all():
            raise InputError("The tracks hold no positions.")
        filled = _bridged(tracks)
        for step in range(STEPS if is_gap.any() else 1):
            mean = filled.mean(axis=0)
            values, vectors = np.linalg.eigh(
                np.einsum("ia,ib->ab", filled - mean, filled - mean) / len(filled)
            )
            # The large components settle first, so that the small ones do not learn the first guess.
            count = min(COMPONENTS, 4 + step if is_gap.any() else COMPONENTS, len(values) - 1)
            variance = max(
                values[:-count].mean() + 0.3 * values[-count - 1] * (step < STEPS - 5),
                1e-12 * values[-1],
                1e-200,
            )
            filler = cls(mean, vectors[:, -count:] * np.sqrt(values[-count:].clip(0)), variance)
            filled = filler(tracks)
        return filler

    def __call__(self, tracks: Floats) -> Floats:
        rows, basis = np.flatnonzero(np.isnan(tracks).any(axis=1)), self.components
        filled = tracks.copy() if len(rows) else tracks
        for block in np.array_split(rows, 1 + len(rows) // LEARNED_FROM) if len(rows) else ():
            is_seen, offsets = np.isfinite(tracks[block]), np.nan_to_num(tracks[block] - self.mean)
            systems = (basis.T * is_seen[:, None]) @ basis + self.variance * np.eye(basis.shape[1])
            expected = self.mean + (basis @ np.linalg.solve(systems, basis.T @ offsets[..., None]))[..., 0]
            filled[block] = np.where(is_seen, tracks[block], expected)
        return filled


def _bridged(tracks: Floats) -> Floats:
    """Gaps as straight lines, and a track at rest before it is first seen and after it is last."""
    filled, frames = tracks.copy(), np.arange(tracks.shape[1] // 2)
    for row in np.flatnonzero(np.isnan(tracks).any(axis=1)):
        for values in (filled[row, 0::2], filled[row, 1::2]):
            is_seen = np.isfinite(values)
            values[:] = (
                np.interp(frames, frames[is_seen], values[is_seen]) if is_seen.any() else np.nanmean(tracks)
            )
    return filled


@dataclass(frozen=True, eq=False)
class TrueBody:
    """A box that drifts and turns, in a generated scene.

    The rows of `modes` are its axes as they are seen.
    """

    path: Floats
    modes: Floats

    @classmethod
    def random(cls, rng: np.random.Generator, dimension: int) -> Self:
        times = np.linspace(-1, 1, dimension // 2)[:, None]
        turns = Rotation.from_rotvec(times * rng.normal(0, 0.45, 3) + times**2 * rng.normal(0, 0.15, 3))
        axes = (turns * Rotation.from_rotvec(rng.normal(0, 2, 3))).as_matrix()[:, :2] * rng.uniform(
            0.12, 0.25, 3
        )
        path = (
            rng.uniform(-0.45, 0.45, 2)
            + times * rng.uniform(-0.3, 0.3, 2)
            + times**2 * rng.uniform(-0.15, 0.15, 2)
        )
        return cls(path.ravel(), axes.reshape(-1, 3).T)

    @classmethod
    def around(cls, tracks: Floats) -> Self:
        return cls(
            tracks.mean(axis=0), np.linalg.svd(tracks - tracks.mean(axis=0), full_matrices=False)[2][:3]
        )

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        return self.path + rng.uniform(-1, 1, (count, 3)) @ self.modes

    def distances(self, points: Floats, bounded: bool = False) -> Floats:
        offsets = points - self.path
        return (
            np.linalg.norm(offsets - offsets @ np.linalg.pinv(self.modes) @ self.modes, axis=1)
            / (len(self.path) / 2) ** 0.5
        )


def _wandering(count: int, dimension: int, rng: np.random.Generator) -> Floats:
    """Tracks that have lost their feature, and walk at random."""
    steps = rng.normal(0, 0.25 / (dimension / 2) ** 0.5, (count, dimension // 2, 2))
    return (
        0.8 * np.tanh(steps[:, :1] * (dimension / 2) ** 0.5 * 4) + steps.cumsum(axis=1) - steps[:, :1]
    ).reshape(count, dimension)


KIND = Kind(
    MotionAffinity,
    "tracks",
    "body",
    "Any four tracks could be of one rigid body, so five vote.",
    scenes=Scenes("motions", 40, TrueBody.random, TrueBody.around, outliers=_wandering),
)
