"""A user's own affinity object, checked and completed."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hyperclust import limits
from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats, Indices
from hyperclust.errors import InputError


class CustomAffinity(Affinity):
    """Adapts an object that holds its own data of `n_vertices` rows.

    It must have `order`, and `weights(tuples)`: one weight ≥ 0 for each row of an (m, order) array
    of distinct row indices, whatever their order within the row. It may add
    `rewards(support, x, vertices)`, as in `Affinity`, for speed; and a model, as the pair
    `fit(members) -> model` and `residuals(model) -> the distance of every row`.
    """

    # Weights written in NumPy cost about ten times the compiled ones.
    budget = 60_000

    def __init__(self, obj: Any, n_vertices: int) -> None:
        self._name = type(obj).__name__
        if isinstance(obj, type):
            raise InputError(f"affinity is the class {obj.__name__}. Pass an instance of it.")
        if not callable(getattr(obj, "weights", None)) or not hasattr(obj, "order"):
            raise InputError(f"An affinity needs `order` and `weights(tuples)`; {self._name} lacks them.")
        if hasattr(obj, "fit") != hasattr(obj, "residuals"):
            raise InputError(f"{self._name} must have both `fit` and `residuals`, or neither.")
        self.obj, self.order, self.n_vertices = obj, checked_order(obj.order), n_vertices
        self.has_model = hasattr(obj, "fit")
        check_symmetry(f"{self._name}.weights", self.weights, n_vertices, self.order)

    def weights(self, tuples: Indices) -> Floats:
        return self._checked("weights", self.obj.weights(tuples), len(tuples))

    def rewards(self, support: Indices, x: Floats, vertices: Indices) -> Floats:
        if not hasattr(self.obj, "rewards"):
            return super().rewards(support, x, vertices)
        return self._checked("rewards", self.obj.rewards(support, x, vertices), len(vertices))

    def model_of(self, members: Indices) -> object:
        """The object's model through these rows, if it has one."""
        return self.obj.fit(members) if self.has_model else None

    def distances(self, members: Indices, rows: Floats | None = None) -> Floats:
        return self.residuals(self.model_of(members)) if self.has_model else super().distances(members)

    def residuals(self, model: object) -> Floats:
        """The distance of every row to `model`. The object may give them signed."""
        return self._checked("residuals", np.abs(self.obj.residuals(model)), self.n_vertices)

    def _checked(self, method: str, result: Any, length: int) -> Floats:
        return checked_values(f"{self._name}.{method}", result, length)


def checked_order(order: object) -> int:
    """The k of a user's affinity."""
    if not isinstance(order, int | np.integer) or not 2 <= order <= limits.CUSTOM_ORDER:
        raise InputError(f"order must be a whole number from 2 to {limits.CUSTOM_ORDER}, got {order!r}.")
    return int(order)


def checked_values(source: str, result: object, length: int, finite: bool = True) -> Floats:
    """What a user's function returned, as `length` numbers ≥ 0. Unless they must be `finite`, NaN is ∞."""
    try:
        values = np.array(result, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{source} must return numbers: {error}.") from error
    if values.shape != (length,):
        raise InputError(f"{source} must return shape ({length},), got {values.shape}.")
    wrong = (values < 0) | (finite & ~np.isfinite(values))
    if wrong.any():
        raise InputError(f"{source} must return {'finite ' * finite}numbers ≥ 0, got {values[wrong][0]}.")
    return np.where(np.isnan(values), np.inf, values)


def check_symmetry(source: str, function: Callable[[Indices], Floats], n_vertices: int, order: int) -> None:
    """The exchange step assumes a symmetric array, and would otherwise go wrong in silence."""
    if n_vertices < order:
        return
    rng = np.random.default_rng(0)
    tuples = np.array([rng.choice(n_vertices, order, replace=False) for _ in range(64)])
    values = function(tuples)
    slack = 1e-3 * values[np.isfinite(values)].max(initial=0) + 1e-12
    # A rotation and one swap generate every order.
    for reordered in (np.roll(tuples, 1, axis=1), tuples[:, [1, 0, *range(2, order)]]):
        others = function(reordered)
        for row in np.flatnonzero(~np.isclose(values, others, rtol=0, atol=slack))[:1]:
            raise InputError(
                f"{source} must not depend on the order within a tuple, but "
                f"{tuples[row].tolist()} gives {values[row]:.4g} and {others[row]:.4g}."
            )
