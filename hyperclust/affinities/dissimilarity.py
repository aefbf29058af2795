"""A user's own dissimilarity d, as a function of rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hyperclust.affinities.base import BLOCK, ScaledAffinity
from hyperclust.affinities.custom import CustomAffinity, check_symmetry, checked_order, checked_values
from hyperclust.arrays import Floats, Indices
from hyperclust.errors import InputError


@dataclass(frozen=True)
class Dissimilarity:
    """An affinity for every estimator, with the weights exp(−d²/σ_d²) for a d of your own.

    Args:
        function: From an array of shape (m, order, columns), the rows of m tuples, to their m values
            of d ≥ 0. It must not depend on the order within a tuple. An infinite d weighs zero, and
            so does NaN, for a tuple that is degenerate.
        order: k, the number of rows in a tuple, from 2 to 16.

    >>> from hyperclust import Objective
    >>> spread = Dissimilarity(lambda rows: np.ptp(rows[:, :, 0], axis=1), order=3)
    >>> Objective(spread, [[1.0], [1.5], [2.0]], sigma=1).weights([[0, 1, 2]]).round(3).tolist()
    [0.368]
    """

    function: Callable[[Floats], ArrayLike]
    order: int

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(f"A Dissimilarity takes a function and then an order; got {self.function!r}.")
        checked_order(self.order)


class DissimilarityAffinity(ScaledAffinity):
    """A `Dissimilarity` on some rows."""

    budget, widening = CustomAffinity.budget, 2.5

    def __init__(self, dissimilarity: Dissimilarity, rows: Floats) -> None:
        self._function, self._rows = dissimilarity.function, rows
        self.order, self.n_vertices = int(dissimilarity.order), len(rows)
        check_symmetry("A Dissimilarity's function", self._values, self.n_vertices, self.order)

    def coordinates(self) -> Floats:
        return self._rows

    def squared_dissimilarities(self, tuples: Indices) -> Floats:
        step = max(1, 16 * BLOCK // (self.order * self._rows.shape[1]))
        blocks = [self._values(tuples[start : start + step]) for start in range(0, len(tuples), step)]
        return np.square(np.concatenate([[], *blocks]))

    def _values(self, tuples: Indices) -> Floats:
        returned = self._function(self._rows[tuples])
        return checked_values("A Dissimilarity's function", returned, len(tuples), finite=False)
