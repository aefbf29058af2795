"""Affinities whose hyperedges are one point more than fixes a model."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass
from math import comb
from typing import Self

import numpy as np

from hyperclust.affinities.base import ScaledAffinity
from hyperclust.affinities.pieces import pieces
from hyperclust.affinities.rounding import dithered, intervals
from hyperclust.affinities.subsets import subsets
from hyperclust.arrays import Floats, Indices, Mask, kernel

# A model's extent is read from so many of its members.
DESCRIBED = 5_000
# A curved model turns by so many radians among its members, which miss a flat one by so many times the noise.
LEAST_TURN, LEAST_BOW = 0.3, 1.5
#: From a tuple's size and the most wanted, to random tuples of the vertices being searched.
Draw = Callable[[int, int], Indices]


@dataclass(frozen=True, eq=False)
class Sketch:
    """How a model is drawn, which it gives from its `sketch()`.

    Attributes:
        curve: Points to join with a line; a row of NaN breaks it.
        normals: In the plane, unit vectors across the curve, along which a band is laid.
        faces: In space, triangles to fill, as rows of `curve`.
    """

    curve: Floats
    normals: Floats | None = None
    faces: Indices | None = None


def broken(curves: Iterable[Floats]) -> Floats:
    """Several curves as one, with a row of NaN between them."""
    return np.vstack([part for curve in curves for part in (curve, np.full_like(curve[:1], np.nan))])[:-1]


class GeometricAffinity(ScaledAffinity):
    """Points that lie near a model: a curve or surface of some `dimension` in the data's space.

    Points travel as columns, shape (coordinates, n), relative to `origin`, so that loops over them
    vectorize and map coordinates keep their precision. A model is an array that only its own class reads.
    """

    background = "points"
    dimension: int
    #: The numbers that fix a model.
    n_parameters: int
    #: Student's degrees of freedom for the members' residuals; lower tolerates more stragglers.
    tail: float = 12.0
    #: The share of its density that a structure keeps away from its members. It tells only where
    #: there is hardly any background, and then a point on the model does belong to it.
    faint: float = 1e-3
    #: A structure is at least this many times longer than its noise.
    slenderness: float = 12.0
    #: Whether structures keep to their own neighbourhoods, never running through one another.
    contiguous: bool = False
    #: Whether a structure is all of a piece, because one model would fit two distant groups anyway.
    connected: bool = False
    #: Pieces side by side are one structure if they stray from one model by less than this share of its size.
    warp: float = 0.0
    #: Whether a model is still one when each column is given another unit. Then `stretched` converts it.
    any_units: bool = False
    #: The widest residual worth examining, as a share of the data's radius.
    horizon: float = 0.4
    #: If thick structures count too, the horizon of a last round among the points that thin ones leave.
    far_horizon: float | None = None
    #: The size of an automatic core that is going to be grown: enough to fix the model, and quick.
    core_size: int = 20
    #: The most tuples tried in one round of the search.
    max_tuples: int = 20_000
    #: Whether a tuple is so seldom all of one structure that models are refitted before they are judged.
    needs_polish: bool = False
    #: Whether a model bends enough to fit part of one structure with part of another.
    pliant: bool = False
    #: The columns in which a rounded value stands for an interval.
    measured: slice = slice(None)

    def __init__(self, points: Floats) -> None:
        self.n_vertices = len(points)
        self.codimension = points.shape[1] - self.dimension
        # A data point, not a mean: lattices stay exact and a stray point cannot move it.
        spaced = points[:: max(1, len(points) // 1000)]
        self.origin = np.sort(spaced, axis=0)[len(spaced) // 2]
        self.columns = self.to_columns(points)

    def to_columns(self, points: Floats) -> Floats:
        """Rows of data, as the other methods take them."""
        return np.subtract(points.T, self.origin[:, None], order="C")

    def coordinates(self) -> Floats:
        return self.columns.T + self.origin

    def take(self, vertices: Indices) -> Floats:
        """The columns of these vertices."""
        return self.columns.take(vertices, axis=1)

    @abstractmethod
    def squared_table(self, heads: Indices, tails: Floats) -> Floats:
        """d² of each (order - 1)-tuple in `heads` joined by each tail, shape (len(heads), n).

        `tails` holds points, shape (1, coordinates, n) for all heads or (len(heads), coordinates, n).
        """

    @abstractmethod
    def through(self, heads: Indices) -> Floats:
        """The model through each (order - 1)-tuple, stacked. NaN where a tuple fixes none."""

    @abstractmethod
    def squared_residuals(self, models: Floats, columns: Floats) -> Floats:
        """The squared distance of each point to each model, shape (len(models), n)."""

    @abstractmethod
    def fit(self, columns: Floats, weights: Floats) -> Floats:
        """The model of least weighted squared distance."""

    @abstractmethod
    def chart(self, model: Floats, columns: Floats) -> tuple[Floats, Floats]:
        """Where each point lies along the model, and the vector by which it misses it; both as columns."""

    @abstractmethod
    def describe(self, model: Floats, members: Floats) -> object:
        """The model and its extent as users see them, in the data's own coordinates."""

    def stretched(self, model: Floats, factors: Floats) -> Floats:
        """The model for points whose coordinates have been multiplied by these factors."""
        return model

    def squared_to(self, model: Floats, vertices: Indices) -> Floats:
        """These vertices' squared residuals about one model."""
        return self.squared_residuals(model[None], self.take(vertices))[0]

    def with_columns(self, columns: Floats) -> Self:
        """The same kind of affinity on other points."""
        other = copy(self)
        other.columns = columns
        return other

    def pieces(self, model: Floats, members: Floats) -> list[Floats]:
        """The members of each connected piece, as columns. A few far from the rest are in none."""
        members = members[:, :: 1 + members.shape[1] // DESCRIBED]
        positions, offsets = self.chart(model, dithered(members, intervals(members)))
        return [
            members[:, piece]
            for piece in pieces(positions, float(np.sqrt(np.square(offsets).sum(axis=0).mean())))
        ]

    def refit(self, model: Floats, columns: Floats, weights: Floats) -> Floats:
        """A better model than `model` for these weights, where `fit` needs a start."""
        return self.fit(columns, weights)

    def refit_each(self, models: Floats, columns: Floats, weights: Floats) -> Floats:
        """`refit` for many models, each with its own columns and weights."""
        return np.array([self.refit(*each) for each in zip(models, columns, weights, strict=True)])

    def proposals(self, vertices: Indices, draw: Draw) -> Floats:
        """Models to try among these vertices."""
        heads = draw(self.order - 1, self.max_tuples)
        plausible = self.plausible(heads)
        return self.through(heads[plausible] if plausible.any() else heads[:1])

    def n_fixing(self, model: Floats) -> int:
        """How many points fix this model."""
        return self.order - 1

    def normals(self, model: Floats, columns: Floats) -> Floats | None:
        """If the model is curved, the unit vector across it at each point."""
        return None

    def plausible(self, heads: Indices) -> Mask:
        """Which (order - 1)-tuples could come from one structure, as far as can be told without fitting."""
        return np.ones(len(heads), bool)

    def is_spanned(self, model: Floats, vertices: Indices) -> bool:
        """Whether these points near a model spread over enough of it to speak for it."""
        return True

    def thickness(self, model: Floats, members: Floats, length: float, noise: float) -> float:
        """How much a structure of this length (or side) is a mere blob: at 1 it no longer counts."""
        return self.slenderness * noise * self.codimension**0.5 / length

    def model_of(self, members: Indices) -> object:
        if len(members) < self.order - 1:
            return None
        columns = self.take(members)
        return self.describe(self.fit(columns, np.ones(len(members))), columns)

    def distances(self, members: Indices, rows: Floats | None = None) -> Floats:
        model = self.fit(self.take(members), np.ones(len(members)))
        return np.sqrt(
            self.squared_residuals(model[None], self.columns if rows is None else self.to_columns(rows))[0]
        )

    def squared_dissimilarities(self, tuples: Indices) -> Floats:
        tails = np.ascontiguousarray(self.take(tuples[:, -1]).T)[:, :, None]
        return self.squared_table(np.ascontiguousarray(tuples[:, :-1], np.int64), tails)[:, 0]

    def extensions(self, tuples: Indices, vertices: Indices) -> Floats:
        heads = np.ascontiguousarray(tuples, np.int64)
        squared = self.squared_table(heads, self.take(vertices)[None])
        _exclude_repeats(squared, heads, np.ascontiguousarray(vertices, np.int64))
        return self.decay(squared)

    def hyperedges(self, vertices: Indices) -> tuple[Indices, Floats]:
        if comb(len(vertices), self.order) > self.budget:
            return super().hyperedges(vertices)
        # The table holds each hyperedge `order` times, and is still quicker than a list, as it vectorizes.
        heads, _ = subsets(len(vertices), self.order - 1, self.order * self.budget)
        table = self.squared_table(vertices[heads], self.take(vertices)[None])
        edges, squared = _ascending_entries(table, heads)
        return edges, self.decay(squared)


class HeldOutAffinity(GeometricAffinity):
    """d is the distance from one point to the model that the others fix.

    A hyperedge weighs the mean over which point is held out. Working sets are always sampled, as
    tuples that are fitted once and joined by every vertex, which estimates that mean without bias.
    """

    @abstractmethod
    def squared_distances(self, models: Floats, tails: Floats) -> Floats:
        """From each model to the `tails`, which are as in `squared_table`."""

    def squared_residuals(self, models: Floats, columns: Floats) -> Floats:
        return self.squared_distances(models, columns[None])

    def squared_table(self, heads: Indices, tails: Floats) -> Floats:
        return self.squared_distances(self.through(heads), tails)

    def weights(self, tuples: Indices) -> Floats:
        held_out = [
            self.squared_dissimilarities(np.roll(tuples, shift, axis=1)) for shift in range(self.order)
        ]
        return self.decay(np.array(held_out)).mean(axis=0)

    def is_exact(self, n_working: int, n_support: int, n_priced: int) -> bool:
        return False

    def hyperedges(self, vertices: Indices) -> tuple[Indices, Floats]:
        return self.sampled_hyperedges(vertices)


def turn(normals: Floats) -> float:
    """About how many radians a curve turns by, among points with these normals."""
    return float(12 * normals.var(axis=1).sum()) ** 0.5


def is_bowed(affinity: GeometricAffinity, model: Floats, members: Floats, noise: float) -> bool:
    """Whether a model is flat, or its members show that it is not: any large enough curve fits a flat."""
    if (normals := affinity.normals(model, members)) is None:
        return True
    if not members.size:
        return False
    rise = np.linalg.eigvalsh(
        np.einsum("ai,bi->ab", centred := members - members.mean(axis=1, keepdims=True), centred)
    )[0]
    return bool(turn(normals) > LEAST_TURN and rise > (LEAST_BOW * noise) ** 2 * members.shape[1])


@kernel
def _exclude_repeats(squared: Floats, heads: Indices, vertices: Indices) -> None:
    for row in range(len(heads)):
        for slot in range(heads.shape[1]):
            vertex = heads[row, slot]
            for column in range(len(vertices)):
                if vertices[column] == vertex:
                    squared[row, column] = np.inf


@kernel
def _ascending_entries(table: Floats, heads: Indices) -> tuple[Indices, Floats]:
    """The entries whose column comes after all of its head, as hyperedges and values."""
    n_slots, n = heads.shape[1], table.shape[1]
    count = 0
    for row in range(len(heads)):
        count += n - 1 - heads[row, -1]
    edges, values = np.empty((count, n_slots + 1), np.int64), np.empty(count)
    count = 0
    for row in range(len(heads)):
        for column in range(heads[row, -1] + 1, n):
            for slot in range(n_slots):
                edges[count, slot] = heads[row, slot]
            edges[count, n_slots] = column
            values[count] = table[row, column]
            count += 1
    return edges, values
