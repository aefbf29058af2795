"""The structures' densities over a sample, kept so that rivals cost no more to ask as they multiply."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hyperclust.arrays import Floats, Indices, Mask, kernel
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.backgrounds.points.similarity import Traits


class Densities:
    """Each structure's log density where it is not negligible.

    Attributes:
        unexplained: The points at which no structure is likelier than its background.
    """

    def __init__(self, n: int) -> None:
        self.unexplained: Mask = np.ones(n, bool)
        self._numbers: dict[object, int] = {}
        self._held: dict[object, Indices] = {}
        # A point's row lists the first `_counts` structures there: their numbers, log densities and floors.
        self._counts, self._entries = np.zeros(n, np.int64), np.empty((n, 3, 3))

    def put(self, key: object, near: Indices, log_density: Floats, log_background: float) -> None:
        """Add a structure, or replace its densities."""
        number = self._numbers.setdefault(key, len(self._numbers))
        matters = log_density > log_background - constants.NEGLIGIBLE
        before, after = self._held.get(key, near[:0]), near[matters]
        if self._counts[after].max(initial=0) == self._entries.shape[1]:
            self._entries = np.hstack([self._entries, self._entries])
        self._held[key] = after
        _replace(
            self._entries,
            self._counts,
            self.unexplained,
            number,
            before,
            after,
            log_density[matters],
            float(log_background),
        )

    def remove(self, key: object) -> None:
        self.put(key, np.zeros(0, np.int64), np.zeros(0), 0.0)

    def without(self, keys: Sequence[object], near: Indices) -> Floats:
        """At these points, the log of the summed densities of all structures but at most two."""
        first, second = (self._numbers.get(key, -1) for key in (*keys, None, None)[:2])
        return _others(self._entries, self._counts, first, second, near)


@dataclass(frozen=True, eq=False)
class Rivals:
    """All the structures but one's `own`, and the traits of those that it may be likened to."""

    densities: Densities
    own: Sequence[object]
    traits: list[Traits] = field(default_factory=list)

    def log_density(self, near: Indices) -> Floats:
        return self.densities.without(self.own, near)


@kernel
def _replace(
    entries: Floats,
    counts: Indices,
    unexplained: Mask,
    number: int,
    before: Indices,
    after: Indices,
    log_densities: Floats,
    floor: float,
) -> None:
    for point in before:
        kept, unexplained[point] = 0, True
        for place in range(counts[point]):
            if entries[point, place, 0] != number:
                for part in range(3):
                    entries[point, kept, part] = entries[point, place, part]
                unexplained[point] &= entries[point, kept, 1] <= entries[point, kept, 2]
                kept += 1
        counts[point] = kept
    for i in range(len(after)):
        point, place = after[i], counts[after[i]]
        entries[point, place, 0], entries[point, place, 1] = number, log_densities[i]
        entries[point, place, 2], counts[point] = floor, place + 1
        unexplained[point] &= log_densities[i] <= floor


@kernel
def _others(entries: Floats, counts: Indices, first: int, second: int, near: Indices) -> Floats:
    sums = np.empty(len(near))
    for i in range(len(near)):
        point, total = near[i], -np.inf
        for place in range(counts[point]):
            if entries[point, place, 0] != first and entries[point, place, 0] != second:
                high, low = max(total, entries[point, place, 1]), min(total, entries[point, place, 1])
                total = high + np.log1p(np.exp(low - high)) if low > high - 8 else high
        sums[i] = total
    return sums
