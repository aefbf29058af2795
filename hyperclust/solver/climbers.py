"""Algorithms 2 and 1 from many starts: on the stored array M where it fits, and on samples where not."""

from abc import ABC, abstractmethod

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.solver.ascent import MAX_STEPS, TOLERANCE, Maximum, ascend
from hyperclust.solver.dense import DenseArray, capacity
from hyperclust.solver.priors import heaviest_prior, smallest_size

# Enough to tell maxima apart and to rank them. Those that are kept are then finished.
ROUGH_TOLERANCE = 1e-3
# Where M is not stored, a round has this many starts; the first has more on a graph, where they cost less.
SAMPLED_STARTS, GRAPH_STARTS = 50, 500
# An ascent on sampled sums keeps to one working set, so it is repeated on others while f rises by this much.
WORTHWHILE_GAIN, MAX_PASSES = 1.05, 8


def climber_for(affinity: Affinity, epsilon: float, rng: np.random.Generator) -> "Climber":
    """Every vertex if M can be stored, and otherwise a sample of the vertices, or else of the starts."""
    n, room = affinity.n_vertices, capacity(affinity.order)
    if n <= room:
        return Stored(affinity, epsilon, np.arange(n))
    # A sample must leave room for several clusters of a few hyperedges each.
    if affinity.survives_sampling and room >= 10 * affinity.order:
        return Stored(affinity, epsilon, np.sort(rng.choice(n, room, replace=False)))
    return OnDemand(affinity, epsilon, rng.permutation(n))


class Climber(ABC):
    """The two algorithms on `n_vertices`, under one cap. A mask limits each to some of the vertices."""

    def __init__(self, affinity: Affinity, epsilon: float, n_vertices: int) -> None:
        self.affinity, self.epsilon, self.n_vertices = affinity, epsilon, n_vertices
        self.size, self.everyone = smallest_size(epsilon), np.ones(n_vertices, bool)

    def starts(self, left: Mask) -> list[int]:
        """The vertices to start from, or none if those `left` cannot hold x."""
        return self._starts(left).tolist() if left.sum() >= max(self.size, self.affinity.order) else []

    def _starts(self, left: Mask) -> Indices:
        return np.flatnonzero(left)

    @abstractmethod
    def prior(self, vertex: int, among: Mask) -> Indices:
        """Algorithm 2."""

    @abstractmethod
    def climb(self, prior: Indices, among: Mask) -> Maximum:
        """Algorithm 1 from even shares on `prior`, at least far enough to rank the maximum."""

    def finish(self, maximum: Maximum, among: Mask) -> Maximum:
        """The same ascent, continued to its end."""
        return maximum

    def in_all_rows(self, maxima: list[Maximum]) -> list[Maximum]:
        """The same maxima, among the rows of the data."""
        return maxima


class OnDemand(Climber):
    """Computes weights as they are needed, and so affords only some starts, taken in the given order."""

    def __init__(self, affinity: Affinity, epsilon: float, order_of_starts: Indices) -> None:
        super().__init__(affinity, epsilon, affinity.n_vertices)
        self._waiting = order_of_starts

    def _starts(self, left: Mask) -> Indices:
        """Each round takes the next ones in turn."""
        count = GRAPH_STARTS if self.affinity.is_listed and left.all() else SAMPLED_STARTS
        waiting = self._waiting[left[self._waiting]]
        self._waiting = np.roll(waiting, -count)
        return waiting[:count]

    def prior(self, vertex: int, among: Mask) -> Indices:
        return heaviest_prior(self.affinity, vertex, self.size, np.flatnonzero(among))

    def climb(self, prior: Indices, among: Mask) -> Maximum:
        vertices = np.flatnonzero(among)
        best = ascend(self.affinity, prior, self.epsilon, vertices)
        for _ in range(0 if best.exact else MAX_PASSES):
            earlier, best = best, ascend(self.affinity, best.support, self.epsilon, vertices)
            if best.exact or best.score <= WORTHWHILE_GAIN * earlier.score:
                break
        return best


class Stored(Climber):
    """Holds M on some `rows` of the data. On a sample, 1/ε shrinks with the clusters."""

    def __init__(self, affinity: Affinity, epsilon: float, rows: Indices) -> None:
        self._rows, self._whole = rows, OnDemand(affinity, epsilon, rows)
        if len(rows) < affinity.n_vertices:
            epsilon = 1 / max(1, round(len(rows) / affinity.n_vertices / epsilon))
        super().__init__(affinity, epsilon, len(rows))
        self._array = DenseArray(affinity, rows)

    def prior(self, vertex: int, among: Mask) -> Indices:
        if self.affinity.order > 2:
            return self._array.prior(vertex, self.size, among)
        # Pairs are sorted along a whole row, whose faint end single precision has lost.
        rows = heaviest_prior(self.affinity, self._rows[vertex], self.size, self._rows[among])
        return np.searchsorted(self._rows, rows)

    def climb(self, prior: Indices, among: Mask) -> Maximum:
        return self._run(prior, min(1 / len(prior), self.epsilon), among, ROUGH_TOLERANCE)

    def finish(self, maximum: Maximum, among: Mask) -> Maximum:
        return self._run(maximum.support, maximum.x, among, TOLERANCE)

    def in_all_rows(self, maxima: list[Maximum]) -> list[Maximum]:
        """From a sample, each maximum's best-rewarded rows are the prior of one more ascent."""
        whole = self._whole
        if self.n_vertices == whole.n_vertices:
            return maxima
        carried = []
        for top in maxima:
            rewards = self.affinity.rewards(self._rows[top.support], top.x, np.arange(whole.n_vertices))
            prior = np.argsort(-rewards, kind="stable")[: max(whole.size, len(top.support))]
            carried.append(whole.climb(prior, whole.everyone))
        return carried

    def _run(self, support: Indices, shares: Floats | float, among: Mask, tolerance: float) -> Maximum:
        x = np.zeros(self.n_vertices)
        x[support] = shares
        rewards = self._array.hyperedges.rewards(x)
        if among is not self.everyone:
            rewards[~among] = -np.inf
        steps = self._array.hyperedges.exchange(x, rewards, self.epsilon, tolerance, MAX_STEPS)[0]
        support = x.nonzero()[0]
        x, rewards = x[support], rewards[support]
        return Maximum(support, x, rewards, float(x @ rewards), self.affinity.order, steps < MAX_STEPS)
