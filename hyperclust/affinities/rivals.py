"""Several kinds that compete for the same points. Each structure is of the simplest that explains it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import combinations_with_replacement
from math import log, prod
from typing import Any, Self

import numpy as np

from hyperclust.affinities.geometric import Draw, GeometricAffinity, HeldOutAffinity, is_bowed
from hyperclust.affinities.kind import Kind, Scenes, Shape
from hyperclust.arrays import Floats, Indices
from hyperclust.errors import InputError

# Kinds are compared on so many members. A parameter costs so many nats, and so many more for each member,
# since no real surface is exact.
COMPARED, PARAMETER_PRICE, MEMBER_PRICE = 200, 3.0, 0.04
# Richer kinds are tried where a quadratic explains this share of the residuals.
BENT = 0.25
# Each kind's share of a round's tuples is at most so many.
TUPLES_EACH = 1_500


class RivalKinds(HeldOutAffinity):
    """d is the distance from one point to the nearest of the models, one of each kind, that the others fix.

    A model is its kind's place among `kinds`, which run from the simplest, and then that kind's own.
    """

    needs_polish, core_size, budget = True, 14, 1_500

    def __init__(self, makers: Sequence[Callable[[Floats], Any]], points: Floats) -> None:
        kinds = sorted((make(points[:1]) for make in makers), key=lambda kind: kind.n_parameters)
        first, last = kinds[0], kinds[-1]
        self.order, self.dimension, self.n_parameters = last.order, last.dimension, last.n_parameters
        self.tail, self.warp = first.tail, first.warp
        super().__init__(points)
        self.kinds = kinds
        self._shapes = [
            kind.through(np.zeros((1, kind.order - 1), np.int64)).shape[1:] for kind in self.kinds
        ]
        self._width = 1 + max(prod(shape) for shape in self._shapes)
        self._share_columns()

    def _share_columns(self) -> None:
        self.kinds = [copy(kind) for kind in self.kinds]
        for kind in self.kinds:
            kind.origin, kind.columns = self.origin, self.columns

    def with_columns(self, columns: Floats) -> Self:
        other = super().with_columns(columns)
        other._share_columns()
        return other

    def _marked(self, place: int, models: Floats) -> Floats:
        marked, size = np.zeros((len(models), self._width)), prod(self._shapes[place])
        marked[:, 0], marked[:, 1 : 1 + size] = place, models.reshape(-1, size)
        return marked

    def _by_kind(self, models: Floats) -> Iterator[tuple[int, Indices, Floats]]:
        """For each kind among the models: its place, their rows, and the models as it reads them."""
        for place, shape in enumerate(self._shapes):
            if len(rows := np.flatnonzero(models[:, 0] == place)):
                yield (
                    place,
                    rows,
                    np.ascontiguousarray(models[rows, 1 : 1 + prod(shape)]).reshape(-1, *shape),
                )

    def _own(self, model: Floats) -> tuple[GeometricAffinity, Floats]:
        shape = self._shapes[place := int(model[0])]
        return self.kinds[place], model[1 : 1 + prod(shape)].reshape(shape)

    def through(self, heads: Indices) -> Floats:
        """The kinds take turns, so the models come in another order than the heads."""
        count = len(self.kinds)
        return np.vstack(
            [
                self._marked(place, kind.through(heads[place::count, : kind.order - 1]))
                for place, kind in enumerate(self.kinds)
            ]
        )

    def proposals(self, vertices: Indices, draw: Draw) -> Floats:
        def fewer(size: int, most: int) -> Indices:
            return draw(size, min(most, TUPLES_EACH))

        return np.vstack(
            [self._marked(place, kind.proposals(vertices, fewer)) for place, kind in enumerate(self.kinds)]
        )

    def squared_table(self, heads: Indices, tails: Floats) -> Floats:
        def table(kind: GeometricAffinity) -> Floats:
            models = kind.through(heads[:, : kind.order - 1])
            if len(tails) == 1:
                return kind.squared_residuals(models, tails[0])
            if isinstance(kind, HeldOutAffinity):
                return kind.squared_distances(models, tails)
            return np.vstack(
                [kind.squared_residuals(model[None], tail) for model, tail in zip(models, tails, strict=True)]
            )

        return np.fmin.reduce([table(kind) for kind in self.kinds])

    def squared_distances(self, models: Floats, tails: Floats) -> Floats:
        if len(models) == 1:
            kind, own = self._own(models[0])
            return kind.squared_residuals(own[None], tails[0])
        squared = np.empty((len(models), tails.shape[2]))
        for place, rows, own in self._by_kind(models):
            squared[rows] = self.kinds[place].squared_residuals(own, tails[0])
        return squared

    def refit_each(self, models: Floats, columns: Floats, weights: Floats) -> Floats:
        better = models.copy()
        for place, rows, own in self._by_kind(models):
            better[rows] = self._marked(
                place, self.kinds[place].refit_each(own, columns[rows], weights[rows])
            )
        return better

    def fit(self, columns: Floats, weights: Floats) -> Floats:
        return self.refit(self._marked(0, self.kinds[0].fit(columns, weights)[None])[0], columns, weights)

    def refit(self, model: Floats, columns: Floats, weights: Floats) -> Floats:
        """Here a structure changes its kind: a strip of a pillar bends, and a vast sphere is a plane."""
        (kind, own), held = self._own(model), int(model[0])
        some, shares = (
            np.ascontiguousarray(columns[:, :: (step := 1 + len(weights) // COMPARED)]),
            weights[::step],
        )
        models = {held: kind.refit(own, columns, weights)}
        n_tried = len(self.kinds) if _is_bent(some, kind.chart(models[held], some)[1], shares) else held
        models |= {place: self.kinds[place].fit(some, shares) for place in range(n_tried) if place != held}

        def cost(place: int) -> float:
            kind, n = self.kinds[place], len(shares)
            variance = float(np.average(kind.squared_residuals(models[place][None], some)[0], weights=shares))
            if not (np.isfinite(variance) and is_bowed(kind, models[place], some, variance**0.5)):
                return np.inf
            least = 1e-14 * some.var(axis=1).sum() + 1e-300
            return n / 2 * log(max(variance, least)) + kind.n_parameters * (
                PARAMETER_PRICE + MEMBER_PRICE * n
            )

        best = min(models, key=cost) if len(models) > 1 else held
        return self._marked(
            best,
            (models[best] if best == held else self.kinds[best].refit(models[best], columns, weights))[None],
        )[0]

    def chart(self, model: Floats, columns: Floats) -> tuple[Floats, Floats]:
        kind, own = self._own(model)
        return kind.chart(own, columns)

    def normals(self, model: Floats, columns: Floats) -> Floats | None:
        kind, own = self._own(model)
        return kind.normals(own, columns)

    def n_fixing(self, model: Floats) -> int:
        return self._own(model)[0].order - 1

    def is_spanned(self, model: Floats, vertices: Indices) -> bool:
        kind, own = self._own(model)
        return kind.is_spanned(own, vertices)

    def thickness(self, model: Floats, members: Floats, length: float, noise: float) -> float:
        kind, own = self._own(model)
        return kind.thickness(own, members, length, noise)

    def describe(self, model: Floats, members: Floats) -> object:
        kind, own = self._own(model)
        return kind.describe(own, members)


def rival_kind(kinds: Mapping[str, Kind]) -> Kind:
    """The kind in which these compete."""
    if len(kinds) == 1:
        return next(iter(kinds.values()))
    shapes = {
        (kind.data, getattr(kind.make, "dimension", 0), kind.scenes and kind.scenes.dimension)
        for kind in kinds.values()
    }
    if shapes not in ({("coordinates", 1, 2)}, {("coordinates", 2, 3)}):
        raise InputError(
            f"Kinds that compete must be all curves in the plane, or all surfaces in space; got "
            f"{list(kinds)}."
        )
    scenes = [kind.scenes for kind in kinds.values() if kind.scenes]
    width, dimension = scenes[0].dimension, scenes[0].dimension - 1
    noun = ("curve", "surface")[dimension - 1]

    def fitted(points: Floats) -> Shape:
        return min(
            (each.fitted_shape(points) for each in scenes),
            key=lambda shape: np.nan_to_num(shape.distances(points).mean(), nan=np.inf),
        )

    make = partial(RivalKinds, [kind.make for kind in kinds.values()])
    vars(make).update(
        order=max(getattr(kind.make, "order", 0) for kind in kinds.values()), dimension=dimension
    )
    return Kind(
        make,
        "coordinates",
        noun,
        f"The kinds compete, and each {noun} is of the simplest that explains it.",
        columns=width,
        scenes=Scenes(
            f"{noun}s",
            dimension + 1,
            tuple(each.random_shape for each in scenes if callable(each.random_shape)),
            fitted,
        ),
    )


def _is_bent(columns: Floats, offsets: Floats, weights: Floats) -> bool:
    """Whether a quadratic in the coordinates explains more of the offsets than it would of noise."""
    centred = columns - columns.mean(axis=1, keepdims=True)
    lifted = [np.ones(len(weights)), *centred / (centred.std() + 1e-300)]
    terms = np.array(
        [first * second for first, second in combinations_with_replacement(lifted, 2)]
    ) * np.sqrt(weights)
    values = offsets * np.sqrt(weights)
    if not np.isfinite(values).all():
        return True
    # The ridge keeps it from explaining the offsets by the coordinate that they are measured along.
    scatter = terms @ terms.T
    explained = (
        (values @ terms.T)
        * np.linalg.solve(scatter + 0.01 * scatter[0, 0] * np.eye(len(terms)), terms @ values.T).T
    ).sum()
    return bool(explained > (BENT + len(terms) / len(weights)) * np.square(values).sum())
