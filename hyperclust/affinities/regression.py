"""Rows of a table, weighed by how nearly one linear law gives their last column from the others."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hyperclust.affinities.geometric import GeometricAffinity, Sketch
from hyperclust.affinities.kind import Kind, Scenes, with_times_as_seconds
from hyperclust.arrays import Floats, Indices, vector_kernel
from hyperclust.errors import InputError

# Added to the diagonal of scaled normal equations, so that a constant or repeated predictor is harmless.
RIDGE = 1e-12
# Up to this order every hyperedge of a working set is weighed.
EXACT_ORDER = 4
# A coefficient must rest on so many members.
RARE = 6
# However thick it looks, a law counts if its noise times this is under the spread of its predictions.
EXPLAINING = 0.55


@dataclass(frozen=True, eq=False)
class Law:
    """response = intercept + Σ coefficient · predictor, by least squares on the members.

    Attributes:
        response: Its name. Columns without names are x1, x2, ... and y.
        coefficients: By predictor.
        standard_errors: By predictor; infinite for one that does not vary on its own among the members.
        ranges: The members' lowest and highest value of each predictor.
    """

    response: str
    coefficients: dict[str, float]
    intercept: float
    standard_errors: dict[str, float]
    intercept_error: float
    ranges: dict[str, tuple[float, float]]

    def __str__(self) -> str:
        terms = (
            f" {'−' if value < 0 else '+'} {abs(value):.4g} {name}"
            for name, value in self.coefficients.items()
        )
        return f"{self.response} = {self.intercept:.4g}{''.join(terms)}"

    def predict(self, predictors: Any) -> Floats:
        """Each row's response. Predictors go by name in a DataFrame, or as `coefficients` are ordered."""
        names = list(self.coefficients)
        is_named = set(names) <= set(getattr(predictors, "columns", ()))
        rows = np.asarray(with_times_as_seconds(predictors[names] if is_named else predictors), float)
        if rows.shape[-1:] != (len(names),):
            raise InputError(f"The predictors are {', '.join(names)}; got a table of shape {rows.shape}.")
        return rows @ list(self.coefficients.values()) + self.intercept

    def sketch(self) -> Sketch | None:
        """A segment for one predictor, and a rectangle for two."""
        ranges = list(self.ranges.values())
        if len(ranges) > 2:
            return None
        corners = (
            np.array(ranges).T
            if len(ranges) == 1
            else np.array([[ranges[0][i], ranges[1][j]] for i, j in ((0, 0), (0, 1), (1, 1), (1, 0), (0, 0))])
        )
        curve = np.column_stack([corners, self.predict(corners)])
        return (
            Sketch(curve, np.array([0.0, 1.0]))
            if len(ranges) == 1
            else Sketch(curve, faces=np.array([[0, 1, 2], [0, 2, 3]]))
        )


class RegressionAffinity(GeometricAffinity):
    """d is the root-mean-square residual of the least-squares law of p + 2 rows, for p predictors.

    A model is the p coefficients, and then the intercept. A row's position is how far it lies up the
    law's slope, so the extent is a range of predictions, along which the noise may grow.
    """

    order, dimension = 3, 1
    any_units, measured = True, slice(-1, None)
    horizon, faint, slenderness = 0.25, 0.05, 8.0
    far_horizon, budget = 1.2, 60_000

    def __init__(self, points: Floats) -> None:
        if (width := points.shape[1]) < 2:
            raise InputError("A regression needs a predictor and a response; the data has 1 feature(s).")
        super().__init__(points)
        self.order, self.n_parameters, self.codimension = width + 1, width, 1
        self.core_size, self.needs_polish = max(self.core_size, 2 * self.order), width > 2
        self.max_tuples = 4_000

    def through(self, heads: Indices) -> Floats:
        columns = self.columns[:, heads].transpose(1, 0, 2)
        return _least_squares(columns, np.ones(heads.shape))[0]

    def squared_table(self, heads: Indices, tails: Floats) -> Floats:
        """The residual of the law through the head, shrunk by the row's leverage."""
        columns = self.columns[:, heads].transpose(1, 0, 2)
        models, centres, inverses = _least_squares(columns, np.ones(heads.shape))
        return _squared_table(models, centres, inverses, tails)

    def is_exact(self, n_working: int, n_support: int, n_priced: int) -> bool:
        return self.order <= EXACT_ORDER and super().is_exact(n_working, n_support, n_priced)

    def hyperedges(self, vertices: Indices) -> tuple[Indices, Floats]:
        return (
            super().hyperedges(vertices) if self.order <= EXACT_ORDER else self.sampled_hyperedges(vertices)
        )

    def squared_residuals(self, models: Floats, columns: Floats) -> Floats:
        return _squared_residuals(np.ascontiguousarray(models), columns)

    def fit(self, columns: Floats, weights: Floats) -> Floats:
        return _least_squares(_without_rare_levels(columns)[None], weights[None])[0][0]

    def refit_each(self, models: Floats, columns: Floats, weights: Floats) -> Floats:
        return _least_squares(columns, weights)[0]

    def stretched(self, model: Floats, factors: Floats) -> Floats:
        return model * factors[-1] / np.append(factors[:-1], 1)

    def chart(self, model: Floats, columns: Floats) -> tuple[Floats, Floats]:
        rise, slope = np.einsum("a,ai->i", model[:-1], columns[:-1]), np.linalg.norm(model[:-1])
        return (rise / slope if slope else columns[0].copy())[None], (columns[-1] - rise - model[-1])[None]

    def thickness(self, model: Floats, members: Floats, length: float, noise: float) -> float:
        rise = np.einsum("a,ai->i", model[:-1], members[:-1]).std() if members.size else 0.0
        return min(super().thickness(model, members, length, noise), EXPLAINING * noise / (rise + 1e-300))

    def describe(self, model: Floats, members: Floats) -> Law:
        *names, response = self.names or [*(f"x{place}" for place in range(1, len(members))), "y"]
        n, members = members.shape[1], _without_rare_levels(members)
        model, centre, inverse = (each[0] for each in _least_squares(members[None], np.ones((1, n))))
        spreads, centre = members[:-1].var(axis=1), centre + self.origin[:-1]
        is_free = (spreads > 0) & (inverse.diagonal() * spreads * n < 0.01 / RIDGE)
        freedom = (
            n
            - 1
            - np.linalg.matrix_rank((members[:-1].T - members[:-1].mean(axis=1)) / np.sqrt(spreads + 1e-300))
        )
        variance = self.squared_residuals(model[None], members).sum() / freedom if freedom > 0 else np.nan
        errors = np.where(is_free, np.sqrt(variance * inverse.diagonal()), np.inf)
        centre, predictors = centre * (spreads > 0), members[:-1] + self.origin[:-1, None]
        return Law(
            response,
            dict(zip(names, model[:-1].tolist(), strict=True)),
            float(model[-1] + self.origin[-1] - model[:-1] @ self.origin[:-1]),
            dict(zip(names, errors.tolist(), strict=True)),
            float(np.sqrt(variance * (1 / n + abs(centre @ inverse @ centre))))
            if (is_free | (spreads == 0)).all()
            else np.inf,
            {
                name: (float(values.min()), float(values.max()))
                for name, values in zip(names, predictors, strict=True)
            },
        )


def _without_rare_levels(columns: Floats) -> Floats:
    """A predictor that only a few members vary is made constant: its coefficient would just fit them in."""
    usual = np.median(columns[:-1, :: 1 + columns.shape[1] // 25][:, :25], axis=1, keepdims=True)
    is_rare = (columns[:-1] != usual).sum(axis=1, keepdims=True) < min(RARE, columns.shape[1] / 8)
    return np.vstack([np.where(is_rare, usual, columns[:-1]), columns[-1:]]) if is_rare.any() else columns


def _least_squares(columns: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """For each set of columns: its model, the predictors' mean, and the inverse of their scatter."""
    means = np.einsum("mai,mi->ma", columns, weights) / weights.sum(axis=1, keepdims=True)
    centred = columns - means[..., None]
    scatter = np.einsum("mai,mbi->mab", centred[:, :-1] * weights[:, None], centred)
    spreads = np.sqrt(scatter.diagonal(axis1=1, axis2=2))
    # What is constant but for rounding is constant.
    is_constant = ~(
        spreads > 1e-13 * abs(means[:, :-1]) * np.sqrt(weights.sum(axis=1, keepdims=True)) + 1e-150
    )
    scales = np.where(is_constant, 0, 1 / np.where(is_constant, 1, spreads))
    scales = scales[:, :, None] * scales[:, None]
    inverses = (
        np.linalg.inv(np.nan_to_num(scatter[..., :-1] * scales) + RIDGE * np.eye(len(scales[0]))) * scales
    )
    slopes = np.einsum("mab,mb->ma", inverses, scatter[..., -1])
    intercepts = means[:, -1] - (slopes * means[:, :-1]).sum(axis=1)
    return np.column_stack([slopes, intercepts]), np.ascontiguousarray(means[:, :-1]), inverses


@dataclass(frozen=True, eq=False)
class TrueLaw:
    """A law of a generated scene, on predictors in [-1, 1]."""

    slopes: Floats
    intercept: float

    @classmethod
    def random(cls, rng: np.random.Generator, dimension: int) -> Self:
        slopes = rng.normal(size=dimension - 1)
        slopes *= rng.uniform(0.3, 1) / abs(slopes).sum()
        return cls(slopes, rng.uniform(-1, 1) * (1 - abs(slopes).sum()))

    @classmethod
    def around(cls, points: Floats) -> Self:
        model = _least_squares(points.T[None], np.ones((1, len(points))))[0][0]
        return cls(model[:-1], model[-1])

    def overlaps(self, other: Self) -> bool:
        return bool(
            np.square(self.slopes - other.slopes).sum() / 3 + (self.intercept - other.intercept) ** 2
            < 0.15**2
        )

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        predictors = rng.uniform(-1, 1, (count, len(self.slopes)))
        return np.column_stack([predictors, predictors @ self.slopes + self.intercept])

    def distances(self, points: Floats, bounded: bool = False) -> Floats:
        return abs(points[:, -1] - points[:, :-1] @ self.slopes - self.intercept)


KIND = Kind(
    RegressionAffinity,
    "predictors",
    "law",
    "With p predictors, any p + 1 rows obey some linear law, so p + 2 vote. The last column is the response.",
    scenes=Scenes("laws", 2, TrueLaw.random, TrueLaw.around, TrueLaw.overlaps),
)


@vector_kernel
def _squared_residuals(models: Floats, columns: Floats) -> Floats:
    squared = np.empty((len(models), columns.shape[1]))
    for row in range(len(models)):
        for i in range(columns.shape[1]):
            squared[row, i] = columns[-1, i] - models[row, -1]
        for axis in range(len(columns) - 1):
            slope = models[row, axis]
            for i in range(columns.shape[1]):
                squared[row, i] -= slope * columns[axis, i]
        for i in range(columns.shape[1]):
            squared[row, i] *= squared[row, i]
    return squared


@vector_kernel
def _squared_table(models: Floats, centres: Floats, inverses: Floats, tails: Floats) -> Floats:
    width = tails.shape[1]
    table, leverage = np.empty((len(models), tails.shape[2])), np.empty(tails.shape[2])
    for row in range(len(models)):
        tail = tails[row if len(tails) > 1 else 0]
        squared = _squared_residuals(models[row : row + 1], tail)
        for i in range(len(leverage)):
            leverage[i] = 1 + 1 / width
        for a in range(width - 1):
            for b in range(width - 1):
                for i in range(len(leverage)):
                    leverage[i] += (
                        (tail[a, i] - centres[row, a]) * inverses[row, a, b] * (tail[b, i] - centres[row, b])
                    )
        for i in range(len(leverage)):
            table[row, i] = squared[0, i] / (leverage[i] * (width + 1))
    return table
