"""Every hyperedge's weight, stored: what both baselines need and the exchange ascent does without."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb, factorial
from typing import Self

import numpy as np

from hyperclust.affinities.base import BLOCK, Affinity
from hyperclust.affinities.subsets import subsets
from hyperclust.arrays import Floats, Indices, Mask, kernel, vector_kernel

MAX_WEIGHTS = 25_000_000
# A head may cost a fitted model, so heads have a limit of their own.
MAX_HEADS = 250_000


def can_tabulate(affinity: Affinity, n: int) -> bool:
    """Whether all the hyperedges among `n` vertices fit in a `WeightTable`."""
    order = affinity.order
    return affinity.is_listed or (comb(n, order) <= MAX_WEIGHTS and comb(n, order - 1) <= MAX_HEADS)


def all_heads(n: int, order: int) -> Indices:
    """The (k − 1)-tuples which, joined by each vertex under their first, give every hyperedge once."""
    return subsets(max(n - 1, 0), order - 1, comb(n, order - 1))[0] + 1


def weighed_blocks(
    affinity: Affinity, vertices: Indices, heads: Indices, lengths: Indices
) -> Iterator[tuple[slice, Floats]]:
    """Some rows of `heads` at a time, with their weights when joined by the first `lengths` vertices."""
    offsets = np.append(0, np.cumsum(lengths))
    # Rows never get shorter, so a block's last row is as wide as it needs to be.
    starts = np.unique(np.searchsorted(offsets, np.arange(0, offsets[-1], BLOCK // 2), "right") - 1)
    for start, stop in zip(starts, np.append(starts[1:], len(heads)), strict=False):
        block = affinity.extensions(vertices[heads[start:stop]], vertices[: lengths[stop - 1]])
        yield slice(start, stop), np.ascontiguousarray(block, np.float64)


@dataclass(frozen=True, eq=False)
class WeightTable:
    """Hyperedges on `n` vertices, in rows that share all their vertices but one.

    Row t joins `heads[t]` to the vertices `firsts[t]`, `firsts[t] + 1`, ... in turn, with the
    weights `scale * weights[offsets[t]:offsets[t + 1]]`. A hyperedge thus takes four bytes, and
    sums along a row vectorize.
    """

    heads: Indices
    firsts: Indices
    offsets: Indices
    weights: Floats
    n: int
    scale: float = 1.0

    @classmethod
    def complete(cls, affinity: Affinity, vertices: Indices) -> Self:
        """Each hyperedge within `vertices` once, by positions in that array. Ask `can_tabulate` first."""
        n = len(vertices)
        if affinity.is_listed:
            edges, weights = affinity.hyperedges(vertices)
            edges, scale = edges.astype(np.int64), float(weights.max(initial=0)) or 1.0
            scaled = (weights / scale).astype(np.float32)
            return cls(edges[:, 1:].copy(), edges[:, 0].copy(), np.arange(len(edges) + 1), scaled, n, scale)
        heads = all_heads(n, affinity.order)
        return cls._weighed(affinity, vertices, heads, heads[:, 0])

    @classmethod
    def joining(cls, affinity: Affinity, vertices: Indices, heads: Indices) -> Self:
        """The hyperedges that join each of a sample of `heads` to every vertex."""
        return cls._weighed(affinity, vertices, heads.astype(np.int64), np.full(len(heads), len(vertices)))

    @classmethod
    def _weighed(cls, affinity: Affinity, vertices: Indices, heads: Indices, lengths: Indices) -> Self:
        offsets = np.append(0, np.cumsum(lengths))
        weights = np.empty(offsets[-1], np.float32)
        for rows, block in weighed_blocks(affinity, vertices, heads, lengths):
            _pack(block, offsets[rows.start : rows.stop + 1], weights)
        return cls(heads, np.zeros(len(heads), np.int64), offsets, weights, len(vertices))

    def within(self, kept: Mask) -> Self:
        """The hyperedges among the kept vertices, which are numbered again from 0."""
        before = np.append(0, np.cumsum(kept))
        rows = _within(self.heads, self.firsts, self.offsets, self.weights, kept, before)
        return type(self)(*rows, int(before[-1]), self.scale)

    def pair_sums(self) -> Floats:
        """The total weight of the hyperedges that hold each pair, over `scale`; shape (n, n)."""
        sums = np.zeros((self.n, self.n))
        _add_pair_sums(self.heads, self.firsts, self.offsets, self.weights, sums)
        return sums + sums.T

    def replicate(
        self, x: Floats, max_steps: int, tolerance: float, floor: float
    ) -> tuple[int, bool, Floats]:
        """Repeat x_i ← x_i r_i / f in place. Return the steps made, whether x is at rest, and its rewards.

        x is at rest when a step would move less than `tolerance` of it. The run also returns early
        once a fifth of the shares are under `floor`, when a smaller table is worth making.
        """
        slots = (0,) * self.heads.shape[1]
        steps, at_rest, sums = _replicate(
            self.heads, self.firsts, self.offsets, self.weights, x, max_steps, tolerance, floor, slots
        )
        return steps, at_rest, sums * (self.scale * factorial(len(slots)))


@kernel
def _pack(block: Floats, offsets: Indices, weights: Floats) -> None:
    for row in range(len(block)):
        packed = weights[offsets[row] : offsets[row + 1]]
        for column in range(len(packed)):
            # Single precision turns subnormal, and slow, just below this.
            packed[column] = block[row, column] if block[row, column] > 1e-37 else 0.0


@kernel
def _within(
    heads: Indices, firsts: Indices, offsets: Indices, weights: Floats, kept: Mask, before: Indices
) -> tuple[Indices, Indices, Indices, Floats]:
    """`before[v]` counts the kept vertices under v, and so is the new number of a kept v."""
    old_numbers = np.empty(len(kept), np.int64)
    for vertex in range(len(kept)):
        old_numbers[before[vertex]] = vertex
    new_heads, new_firsts = np.empty_like(heads), np.empty_like(firsts)
    new_offsets, new_weights = np.empty_like(offsets), np.empty_like(weights)
    n_rows = new_offsets[0] = 0
    for row in range(len(heads)):
        low, high = before[firsts[row]], before[firsts[row] + offsets[row + 1] - offsets[row]]
        survives = high > low
        for slot in range(heads.shape[1]):
            survives = survives and kept[heads[row, slot]]
            new_heads[n_rows, slot] = before[heads[row, slot]]
        if survives:
            source, target = weights[offsets[row] :], new_weights[new_offsets[n_rows] :]
            for column in range(high - low):
                target[column] = source[old_numbers[low + column] - firsts[row]]
            new_firsts[n_rows] = low
            new_offsets[n_rows + 1] = new_offsets[n_rows] + high - low
            n_rows += 1
    return (
        new_heads[:n_rows],
        new_firsts[:n_rows],
        new_offsets[: n_rows + 1],
        new_weights[: new_offsets[n_rows]],
    )


@vector_kernel
def _add_pair_sums(heads: Indices, firsts: Indices, offsets: Indices, weights: Floats, sums: Floats) -> None:
    for row in range(len(heads)):
        run = weights[offsets[row] : offsets[row + 1]]
        for slot in range(heads.shape[1]):
            line = sums[heads[row, slot], firsts[row] :]
            total = 0.0
            for column in range(len(run)):
                line[column] += run[column]
                total += run[column]
            for other in range(slot):
                sums[heads[row, slot], heads[row, other]] += total


@vector_kernel
def _replicate(
    heads: Indices,
    firsts: Indices,
    offsets: Indices,
    weights: Floats,
    x: Floats,
    max_steps: int,
    tolerance: float,
    floor: float,
    slots: tuple[int, ...],
) -> tuple[int, bool, Floats]:
    sums = np.empty(len(x))
    step = 0
    while True:
        for vertex in range(len(x)):
            sums[vertex] = 0.0
        for row in range(len(heads)):
            share = 1.0
            for slot in range(len(slots)):
                share *= x[heads[row, slot]]
            # Unsigned indices spare the test for negative ones, which would stop the loop vectorizing.
            start, first = np.uint64(offsets[row]), np.uint64(firsts[row])
            total = 0.0
            for column in range(np.uint64(offsets[row + 1]) - start):
                total += weights[start + column] * x[first + column]
                sums[first + column] += weights[start + column] * share
            for slot in range(len(slots)):
                term = total
                for other in range(len(slots)):
                    if other != slot:
                        term *= x[heads[row, other]]
                sums[heads[row, slot]] += term

        f, moved, dying = 0.0, 0.0, 0
        for vertex in range(len(x)):
            f += x[vertex] * sums[vertex]
        for vertex in range(len(x)):
            moved += x[vertex] * abs(sums[vertex] - f)
            dying += x[vertex] < floor
        at_rest = moved <= tolerance * f
        if at_rest or step == max_steps or (step > 0 and 5 * dying > len(x)):
            return step, at_rest, sums
        for vertex in range(len(x)):
            share = x[vertex] * sums[vertex] / f
            x[vertex] = share if share > 1e-30 else 0.0
        step += 1
