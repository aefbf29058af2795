"""The whole array M in memory, on which the paper's method affords an ascent from every vertex."""

from functools import cache
from math import comb

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats, Indices, Mask, kernel
from hyperclust.solver.exchange import WorkingSet
from hyperclust.solver.table import all_heads, weighed_blocks

# 135 MB: 5,800 vertices at k = 2, 400 at k = 3, 117 at k = 4.
MAX_ENTRIES = 34_000_000
# Rows padded to this many weights leave the processor's vector loop no remainder.
PADDING = 32


@cache
def capacity(order: int) -> int:
    """The most vertices that a `DenseArray` of this order holds."""
    n = order
    while comb(n + 1, order - 1) * (n // PADDING + 1) * PADDING <= MAX_ENTRIES:
        n += 1
    return n


class DenseArray:
    """M on some `vertices`, numbered from 0: a row for each (k − 1)-subset, and a column for each vertex.

    Weights are kept in single precision, but for each row's heaviest, by which Algorithm 2 sorts.
    """

    def __init__(self, affinity: Affinity, vertices: Indices) -> None:
        self.n_vertices, self.order = n, order = len(vertices), affinity.order
        self._slots = (0,) * (order - 1)
        self._binomials = np.array([[comb(top, size) for top in range(n + 1)] for size in range(order)])
        self._rows = np.zeros((comb(n, order - 1), -(-n // PADDING) * PADDING), np.float32)
        scale = 1.0
        self._fill(affinity, vertices, scale)
        if not 1e-6 < (self._heaviest.max() or 1) < 1e6:
            scale = float(self._heaviest.max())
            self._fill(affinity, vertices, scale)
        self.hyperedges = WorkingSet(order, table=(self._rows, self._binomials), scale=scale)

    def _fill(self, affinity: Affinity, vertices: Indices, scale: float) -> None:
        self._heaviest, self._partners = np.zeros(len(self._rows)), np.zeros(len(self._rows), np.int64)
        heads, held = all_heads(self.n_vertices, self.order), (self._rows, self._heaviest, self._partners)
        for rows, block in weighed_blocks(affinity, vertices, heads, heads[:, 0]):
            _scatter(heads[rows], block if scale == 1 else block / scale, self._binomials, *held, self._slots)

    def prior(self, vertex: int, size: int, left: Mask) -> Indices:
        """Algorithm 2 among the vertices `left`, for k of 3 or more."""
        held = (self._rows, self._heaviest, self._partners)
        return _prior(vertex, size, left, self._binomials, *held, self._slots)


@kernel
def _scatter(
    heads: Indices,
    block: Floats,
    binomials: Indices,
    rows: Floats,
    heaviest: Floats,
    partners: Indices,
    slots: tuple[int, ...],
) -> None:
    """Write each hyperedge into its k rows. The row of a < b < ... is C(a, 1) + C(b, 2) + ..."""
    for index in range(len(heads)):
        head, weights = heads[index], block[index, : heads[index, 0]]
        own = np.uint64(0)
        for slot in range(len(slots)):
            own += np.uint64(binomials[slot + 1, head[slot]])
        for lowest in range(len(weights)):
            # Fainter weights times a share would be subnormal, and slow.
            rows[own, lowest] = weights[lowest] if weights[lowest] > 1e-30 else 0
            if weights[lowest] > heaviest[own]:
                heaviest[own], partners[own] = weights[lowest], lowest
        for column in head:
            first = np.uint64(0)
            for slot in range(len(slots)):
                if head[slot] != column:
                    first += np.uint64(binomials[slot + 1 + (head[slot] < column), head[slot]])
            for offset in range(np.uint64(len(weights))):
                rows[first + offset, np.uint64(column)] = rows[own, offset]
                if weights[offset] > heaviest[first + offset]:
                    heaviest[first + offset], partners[first + offset] = weights[offset], column


@kernel
def _prior(
    vertex: int,
    size: int,
    left: Mask,
    binomials: Indices,
    rows: Floats,
    heaviest: Floats,
    partners: Indices,
    slots: tuple[int, ...],
) -> Indices:
    """A vertex joins with the heaviest hyperedge that it shares with `vertex`: the heaviest of some row."""
    n, n_others = len(left), len(slots) - 1
    best, edges = np.zeros(n), np.empty((n, len(slots)), np.int64)
    others = np.arange(n_others)
    for _ in range(binomials[n_others, n]):
        row, before, is_allowed = 0, 0, True
        for slot in range(n_others):
            row += binomials[slot + 1 + (others[slot] > vertex), others[slot]]
            before += others[slot] < vertex
            is_allowed &= left[others[slot]] and others[slot] != vertex
        if is_allowed:
            row += binomials[before + 1, vertex]
            if not left[partners[row]]:
                heaviest[row] = 0
                for column in range(n):
                    if rows[row, column] > heaviest[row] and left[column]:
                        heaviest[row], partners[row] = rows[row, column], column
            for other in others:
                if heaviest[row] > best[other]:
                    best[other], edges[other, n_others] = heaviest[row], partners[row]
                    for slot in range(n_others):
                        edges[other, slot] = others[slot]
        for slot in range(n_others):
            others[slot] += 1
            if slot == n_others - 1 or others[slot] < others[slot + 1]:
                break
            others[slot] = slot

    prior, chosen, count = np.empty(size + len(slots), np.int64), np.zeros(n, np.bool_), 1
    prior[0], chosen[vertex] = vertex, True
    while count < max(size, 2):
        top, weight = -1, -1.0
        for column in range(n):
            if best[column] > weight and left[column] and not chosen[column]:
                top, weight = column, best[column]
        for slot in range(len(slots)):
            joining = edges[top, slot] if weight > 0 else top
            if not chosen[joining]:
                prior[count], chosen[joining], count = joining, True, count + 1
    return prior[:count]
