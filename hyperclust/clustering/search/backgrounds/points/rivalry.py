"""The structures' densities over a sample, kept so that rivals cost no more to ask as they multiply."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hyperclust.arrays import Floats, Indices, Mask, kernel
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.backgrounds.points.similarity import Traits


class Densities:
    """Each structure's log density where it is not negligible, and what they add up to at each point.

    Attributes:
        unexplained: The points at which no structure is likelier than its background.
    """

    def __init__(self, n: int) -> None:
        self.unexplained: Mask = np.ones(n, bool)
        self._slots: dict[object, int] = {}
        self._spare, self._table, self._floors = list[int](), np.empty((n, 0)), np.empty(0)
        self._held: dict[object, Indices] = {}
        # The highest log density at each point, and the log of the sum of all the others.
        self._highest, self._rest = np.full((2, n), -np.inf)

    def put(self, key: object, near: Indices, log_density: Floats, log_background: float) -> None:
        """Add a structure, or replace its densities."""
        if key not in self._slots:
            if not self._spare:
                self._spare = list(range(len(self._floors), 2 * len(self._floors) + 4))[::-1]
                self._table = np.hstack([self._table, np.full((len(self._table), len(self._spare)), -np.inf)])
                self._floors = np.append(self._floors, np.zeros(len(self._spare)))
            self._slots[key] = self._spare.pop()
        slot, matters = self._slots[key], log_density > log_background - constants.NEGLIGIBLE
        before, after = self._held.get(key, near[:0]), near[matters]
        self._table[before, slot] = -np.inf
        self._table[after, slot], self._floors[slot], self._held[key] = (
            log_density[matters],
            log_background,
            after,
        )
        _sum_up(
            self._table,
            self._floors,
            np.concatenate([before, after]),
            self._highest,
            self._rest,
            self.unexplained,
        )

    def remove(self, key: object) -> None:
        self.put(key, np.zeros(0, np.int64), np.zeros(0), 0.0)
        self._spare.append(self._slots.pop(key))
        del self._held[key]

    def without(self, keys: Sequence[object], near: Indices) -> Floats:
        """At these points, the log of the summed densities of all structures but at most two."""
        left_out = np.array([self._slots[key] for key in keys if key in self._slots], np.int64)
        return _others(self._table, left_out, near, self._highest, self._rest)


@dataclass(frozen=True, eq=False)
class Rivals:
    """All the structures but one's `own`, and the traits of those that it may be likened to."""

    densities: Densities
    own: Sequence[object]
    traits: list[Traits] = field(default_factory=list)

    def log_density(self, near: Indices) -> Floats:
        return self.densities.without(self.own, near)


@kernel
def _log_add(first: float, second: float) -> float:
    high, low = max(first, second), min(first, second)
    return high + np.log1p(np.exp(low - high)) if low > high - 8 else high


@kernel
def _sum_up(
    table: Floats, floors: Floats, points: Indices, highest: Floats, rest: Floats, unexplained: Mask
) -> None:
    for point in points:
        top, others, is_free = -np.inf, -np.inf, True
        for slot in range(len(floors)):
            value = table[point, slot]
            if value > -np.inf:
                top, others = max(top, value), _log_add(others, min(top, value))
                is_free &= value <= floors[slot]
        highest[point], rest[point], unexplained[point] = top, others, is_free


@kernel
def _others(table: Floats, left_out: Indices, near: Indices, highest: Floats, rest: Floats) -> Floats:
    sums = np.full(len(near), -np.inf)
    for i, point in enumerate(near):
        if highest[point] == -np.inf:
            continue
        is_own = False
        for slot in left_out:
            is_own |= table[point, slot] > -np.inf
        if not is_own:
            sums[i] = _log_add(highest[point], rest[point])
        elif rest[point] > -np.inf:
            for slot in range(table.shape[1]):
                if table[point, slot] > -np.inf and slot != left_out[0] and slot != left_out[-1]:
                    sums[i] = _log_add(sums[i], table[point, slot])
    return sums
