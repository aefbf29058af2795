"""Algorithm 1 on an explicit list of hyperedges: the one exchange step behind every method."""

from math import factorial

import numpy as np

from hyperclust.arrays import Floats, Indices, kernel, vector_kernel

# A share this close to a bound is on it: rounding must not leave dust in the support.
DUST = 1e-14


class WorkingSet:
    """The hyperedges among `n` vertices, listed by vertex."""

    def __init__(self, edges: Indices, weights: Floats, n: int) -> None:
        self.order = edges.shape[1]
        # A tuple's length is part of its type, so the kernels' inner loops unroll for each order.
        self._slots = (0,) * (self.order - 1)
        self._lists = _list_by_vertex(
            np.ascontiguousarray(edges, np.int64), np.ascontiguousarray(weights, np.float64), n, self._slots
        )

    def rewards(self, x: Floats) -> Floats:
        """r_i for every vertex."""
        return _rewards(*self._lists, x, self._slots) * factorial(self.order - 1)

    def exchange(
        self, x: Floats, rewards: Floats, epsilon: float, tolerance: float, max_steps: int
    ) -> tuple[int, int, int, float]:
        """Run up to `max_steps` exchanges, updating `x` and `rewards` in place.

        Stops early when no reward that may gain exceeds one that may lose by `tolerance` of itself.
        Returns the number of steps, and the last one's gaining vertex, losing vertex and α.
        """
        orderings = float(factorial(self.order - 1))
        return _exchange(*self._lists, x, rewards, epsilon, tolerance, max_steps, orderings, self._slots)


@kernel
def _list_by_vertex(
    edges: Indices, weights: Floats, n: int, slots: tuple[int, ...]
) -> tuple[Indices, Indices, Floats]:
    """Entries starts[v]:starts[v + 1] hold the other vertices and the weight of each hyperedge at v."""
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


@vector_kernel
def _rewards(starts: Indices, others: Indices, weights: Floats, x: Floats, slots: tuple[int, ...]) -> Floats:
    sums = np.zeros(len(x))
    for vertex in range(len(x)):
        total = 0.0
        for entry in range(starts[vertex], starts[vertex + 1]):
            term = weights[entry]
            for slot in range(len(slots)):
                term *= x[others[entry, slot]]
            total += term
        sums[vertex] = total
    return sums


@kernel
def _pair_sums(
    first: int, last: int, others: Indices, weights: Floats, x: Floats, slots: tuple[int, ...], out: Floats
) -> None:
    """r_vu / (k - 2)! for every u, from entries first:last of the vertex v."""
    for vertex in range(len(out)):
        out[vertex] = 0.0
    for entry in range(first, last):
        for partner in range(len(slots)):
            term = weights[entry]
            for slot in range(len(slots)):
                if slot != partner:
                    term *= x[others[entry, slot]]
            out[others[entry, partner]] += term


@kernel
def _exchange(
    starts: Indices,
    others: Indices,
    weights: Floats,
    x: Floats,
    rewards: Floats,
    epsilon: float,
    tolerance: float,
    max_steps: int,
    orderings: float,
    slots: tuple[int, ...],
) -> tuple[int, int, int, float]:
    """Each r_u is linear in x_v with slope (k - 1) r_vu, so a step visits only two vertices' hyperedges."""
    sums = np.empty(len(x))
    last = (-1, -1, 0.0)
    for step in range(max_steps):
        gains, loses = -1, -1
        for vertex in range(len(x)):
            if x[vertex] < epsilon and (gains < 0 or rewards[vertex] > rewards[gains]):
                gains = vertex
            if x[vertex] > 0 and (loses < 0 or rewards[vertex] < rewards[loses]):
                loses = vertex
        gap = rewards[gains] - rewards[loses]
        if gains < 0 or gap <= tolerance * abs(rewards[gains]):
            return step, last[0], last[1], last[2]

        _pair_sums(starts[gains], starts[gains + 1], others, weights, x, slots, sums)
        alpha = min(x[loses], epsilon - x[gains])
        if sums[loses] > 0:
            alpha = min(alpha, gap / (2 * orderings * sums[loses]))
        for vertex in range(len(x)):
            rewards[vertex] += alpha * orderings * sums[vertex]
        x[gains] = x[gains] + alpha if x[gains] + alpha < epsilon - DUST else epsilon

        _pair_sums(starts[loses], starts[loses + 1], others, weights, x, slots, sums)
        for vertex in range(len(x)):
            rewards[vertex] -= alpha * orderings * sums[vertex]
        x[loses] = x[loses] - alpha if x[loses] - alpha > DUST else 0.0
        last = (gains, loses, alpha)
    return max_steps, last[0], last[1], last[2]
