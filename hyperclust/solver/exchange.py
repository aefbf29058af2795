"""Algorithm 1: the one exchange step behind every ascent, on hyperedges held as lists or as a table."""

from dataclasses import dataclass
from math import factorial
from typing import Self

import numpy as np

from hyperclust.arrays import Floats, Indices, kernel, vector_kernel

# A share this close to a bound is on it: rounding must not leave dust in the support.
DUST = 1e-14

#: Entries starts[v]:starts[v + 1] hold the other vertices, and the weight, of each hyperedge at v.
Lists = tuple[Indices, Indices, Floats]
#: Row t holds the t-th (k − 1)-subset joined by each vertex; and the binomials that number the subsets.
Table = tuple[Floats, Indices]


@dataclass(frozen=True, eq=False)
class WorkingSet:
    """The hyperedges among some vertices, numbered from 0. They weigh `scale` times what is stored."""

    order: int
    lists: Lists | None = None
    table: Table | None = None
    scale: float = 1.0

    @classmethod
    def listing(cls, edges: Indices, weights: Floats, n: int) -> Self:
        """These hyperedges among `n` vertices."""
        edges, weights = np.ascontiguousarray(edges, np.int64), np.ascontiguousarray(weights, np.float64)
        return cls(edges.shape[1], _list_by_vertex(edges, weights, n, (0,) * (edges.shape[1] - 1)))

    def rewards(self, x: Floats) -> Floats:
        """r_i for every vertex."""
        return _rewards(self.lists, self.table, x, *self._constants)

    def exchange(
        self, x: Floats, rewards: Floats, epsilon: float, tolerance: float, max_steps: int
    ) -> tuple[int, int, int, float]:
        """Run up to `max_steps` exchanges, updating `x` and `rewards` in place.

        Stops early when no reward that may gain exceeds one that may lose by `tolerance` of itself.
        Returns the number of steps, and the last one's gaining vertex, losing vertex and α.
        """
        return _exchange(self.lists, self.table, x, rewards, epsilon, tolerance, max_steps, *self._constants)

    @property
    def _constants(self) -> tuple[float, tuple[int, ...]]:
        # A tuple's length is part of its type, so the kernels' inner loops unroll for each order.
        return self.scale * factorial(self.order - 1), (0,) * (self.order - 1)


@kernel
def _exchange(
    lists: Lists | None,
    table: Table | None,
    x: Floats,
    rewards: Floats,
    epsilon: float,
    tolerance: float,
    max_steps: int,
    orderings: float,
    slots: tuple[int, ...],
) -> tuple[int, int, int, float]:
    """Each r_u is linear in x_v with slope (k − 1) r_vu, so a step visits only two vertices' hyperedges."""
    slopes, support = np.empty(len(x)), np.empty(len(x) + 1, np.int64)
    last = (-1, -1, 0.0)
    for step in range(max_steps):
        i, j, highest, lowest, size = -1, -1, -np.inf, np.inf, 0
        for vertex in range(len(x)):
            if rewards[vertex] > highest and x[vertex] < epsilon:
                i, highest = vertex, rewards[vertex]
            support[size] = vertex
            size += x[vertex] > 0
        for place in range(size):
            if rewards[support[place]] < lowest:
                j, lowest = support[place], rewards[support[place]]
        if i < 0 or highest - lowest <= tolerance * abs(highest):
            return step, last[0], last[1], last[2]

        _pair_rewards(lists, table, i, x, support[:size], slots, slopes)
        alpha = min(x[j], epsilon - x[i])
        if slopes[j] > 0:
            alpha = min(alpha, (highest - lowest) / (2 * orderings * slopes[j]))
        if x[i] == 0:
            size += _insert(support, size, i)
        for vertex in range(len(x)):
            rewards[vertex] += alpha * orderings * slopes[vertex]
        x[i] = x[i] + alpha if x[i] + alpha < epsilon - DUST else epsilon

        _pair_rewards(lists, table, j, x, support[:size], slots, slopes)
        for vertex in range(len(x)):
            rewards[vertex] -= alpha * orderings * slopes[vertex]
        x[j] = x[j] - alpha if x[j] - alpha > DUST else 0.0
        last = (i, j, alpha)
    return max_steps, last[0], last[1], last[2]


@kernel
def _insert(ascending: Indices, size: int, vertex: int) -> int:
    while size and ascending[size - 1] > vertex:
        ascending[size] = ascending[size - 1]
        size -= 1
    ascending[size] = vertex
    return 1


@vector_kernel
def _rewards(
    lists: Lists | None, table: Table | None, x: Floats, orderings: float, slots: tuple[int, ...]
) -> Floats:
    rewards = np.zeros(len(x))
    if lists is not None:
        starts, others, weights = lists
        for vertex in range(len(x)):
            total = 0.0
            for entry in range(starts[vertex], starts[vertex + 1]):
                term = weights[entry]
                for slot in range(len(slots)):
                    term *= x[others[entry, slot]]
                total += term
            rewards[vertex] = orderings * total
    if table is not None:
        sums, support, size = np.empty(len(x)), np.empty(len(x), np.int64), 0
        for last in range(len(x)):
            if x[last] > 0:
                _sum_rows(table, last, x, support[:size], slots, sums)
                for vertex in range(len(x)):
                    rewards[vertex] += orderings * x[last] * sums[vertex]
                support[size], size = last, size + 1
    return rewards


@kernel
def _pair_rewards(
    lists: Lists | None,
    table: Table | None,
    vertex: int,
    x: Floats,
    support: Indices,
    slots: tuple[int, ...],
    out: Floats,
) -> None:
    """r_vu / (k − 2)! for the vertex v and every u."""
    if table is not None:
        _sum_rows(table, vertex, x, support, slots, out)
    if lists is not None:
        starts, others, weights = lists
        for partner in range(len(out)):
            out[partner] = 0.0
        for entry in range(starts[vertex], starts[vertex + 1]):
            for partner in range(len(slots)):
                term = weights[entry]
                for slot in range(len(slots)):
                    if slot != partner:
                        term *= x[others[entry, slot]]
                out[others[entry, partner]] += term


@vector_kernel
def _sum_rows(
    table: Table, vertex: int, x: Floats, support: Indices, slots: tuple[int, ...], out: Floats
) -> None:
    """Add up the rows of `vertex` with each (k − 2)-subset of the support, weighted by the subset's x."""
    weights, binomials = table
    size = len(slots) - 1
    places, total = np.arange(size), np.zeros(weights.shape[1], np.float32)
    count = binomials[size, len(support)]
    a = b = c = np.uint64(0)
    p = q = r = np.float32(0)
    for subset in range(count + (-count) % 4):
        row, share, before = 0, 1.0 * (subset < count), 0
        for slot in range(size if subset < count else 0):
            other = support[places[slot]]
            row += binomials[slot + 1 + (other > vertex), other]
            share *= x[other] * (other != vertex)
            before += other < vertex
        for slot in range(size):
            places[slot] += 1
            if slot == size - 1 or places[slot] < places[slot + 1]:
                break
            places[slot] = slot
        d, s = np.uint64((row + binomials[before + 1, vertex]) * (share > 0)), np.float32(share)
        # Four rows at a time spare three quarters of the writes.
        if subset % 4 == 3:
            for u in range(len(total)):
                total[u] += p * weights[a, u] + q * weights[b, u] + r * weights[c, u] + s * weights[d, u]
        a, b, c, p, q, r = b, c, d, q, r, s
    for u in range(len(out)):
        out[u] = total[u]


@kernel
def _list_by_vertex(edges: Indices, weights: Floats, n: int, slots: tuple[int, ...]) -> Lists:
    order = len(slots) + 1
    starts = np.zeros(n + 1, np.int64)
    for edge in range(len(weights)):
        if weights[edge] > 0:
            for slot in range(order):
                starts[edges[edge, slot] + 1] += 1
    cursor = np.zeros(n, np.int64)
    for vertex in range(n):
        cursor[vertex] = starts[vertex]
        starts[vertex + 1] += starts[vertex]
    others = np.empty((starts[n], order - 1), np.uint32)
    listed = np.empty(starts[n])
    for edge in range(len(weights)):
        if weights[edge] > 0:
            for slot in range(order):
                entry = cursor[edges[edge, slot]]
                cursor[edges[edge, slot]] += 1
                listed[entry] = weights[edge]
                for other in range(order - 1):
                    others[entry, other] = edges[edge, other + (other >= slot)]
    return starts, others, listed
