"""What the solver asks of an affinity, all derived from the weight of one hyperedge."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from copy import copy
from math import comb, factorial, log
from typing import Protocol, Self

import numpy as np

from hyperclust.affinities.subsets import subsets
from hyperclust.arrays import Floats, Indices, vector_kernel

# Weights are computed in blocks of this many, which stay in the processor's cache.
BLOCK = 1 << 16
# Pricing may weigh this many times the budget: unlike a working set, it stores nothing.
PRICING_ALLOWANCE = 10


class Weights(Protocol):
    """All that an affinity must have, built in or a user's own."""

    @property
    def order(self) -> int:
        """k, the number of vertices in a hyperedge."""

    def weights(self, tuples: Indices) -> Floats:
        """The weight of each row of `tuples`, shape (m, order), whose vertices are distinct."""


class Affinity(ABC):
    """The symmetric array M of hyperedge weights, never built whole.

    A subclass sets `order` and `n_vertices` and gives `weights`. It overrides the rest only for speed.
    """

    order: int
    n_vertices: int
    sigma: float | None = None
    #: The most hyperedges in a working set. Larger sums are estimated from a sample.
    budget: int = 400_000
    #: Whether the hyperedges are given as a list, so that sums over them are exact at any size.
    is_listed = False
    #: The model of what chance would give, in `clustering/search/backgrounds`.
    background = "gaps"
    #: For listed hyperedges: the vertices' names, and sentences on what was done to the list.
    nodes: Sequence[Hashable] = ()
    notes: tuple[str, ...] = ()
    #: For rows: the columns' names, if they have any.
    names: Sequence[str] = ()
    #: Whether a cluster still shows among a few hundred vertices drawn at random.
    survives_sampling = True

    @abstractmethod
    def weights(self, tuples: Indices) -> Floats:
        """The weight of each row of `tuples`, shape (m, order), whose vertices are distinct."""

    def extensions(self, tuples: Indices, vertices: Indices) -> Floats:
        """The weight of each (order - 1)-tuple joined by each vertex: shape (len(tuples), len(vertices))."""
        rows, columns = np.nonzero((tuples[:, :, None] != vertices).all(axis=1))
        table = np.zeros((len(tuples), len(vertices)))
        if len(rows):
            table[rows, columns] = self.weights(np.column_stack([tuples[rows], vertices[columns]]))
        return table

    def is_exact(self, n_working: int, n_support: int, n_priced: int) -> bool:
        """Whether `hyperedges` and `rewards` give exact sums at these sizes."""
        return comb(n_working, self.order) <= self.budget and comb(
            n_support, self.order - 1
        ) <= self._pricing_limit(n_priced)

    def rewards(self, support: Indices, x: Floats, vertices: Indices) -> Floats:
        """The reward r_i of each of `vertices`, when `x` is spread on `support`."""
        positions, multiplicity = subsets(len(support), self.order - 1, self._pricing_limit(len(vertices)))
        tuples, shares = support[positions], x[positions].prod(axis=1)
        total = np.zeros(len(vertices))
        step = max(1, BLOCK // len(vertices))
        for start in range(0, len(tuples), step):
            block = slice(start, start + step)
            # einsum sums in one order, where BLAS may follow its thread count.
            total += np.einsum("t,tv->v", shares[block], self.extensions(tuples[block], vertices))
        return total * (multiplicity * factorial(self.order - 1))

    def hyperedges(self, vertices: Indices) -> tuple[Indices, Floats]:
        """The hyperedges within `vertices`, as positions in that array, and their weights.

        Past the budget they are a sample, weighted so that sums over it are unbiased.
        """
        n = len(vertices)
        if comb(n, self.order) <= self.budget:
            edges, _ = subsets(n, self.order, self.budget)
            return edges, self.weights(vertices[edges]) if len(edges) else np.zeros(0)
        return self.sampled_hyperedges(vertices)

    def sampled_hyperedges(self, vertices: Indices) -> tuple[Indices, Floats]:
        """A sample of (order - 1)-tuples of `vertices`, each joined by every other one."""
        tuples, multiplicity = subsets(len(vertices), self.order - 1, max(1, self.budget // len(vertices)))
        table = self.extensions(vertices[tuples], vertices)
        rows, columns = np.nonzero(table)
        return np.column_stack([tuples[rows], columns]), table[rows, columns] * (multiplicity / self.order)

    def incident(self, vertex: int, among: Indices) -> tuple[Indices, Floats]:
        """The other vertices of the hyperedges that join `vertex` to `among`, and their weights."""
        others = among[among != vertex]
        positions, _ = subsets(len(others), self.order - 1, min(self.budget, BLOCK))
        tuples = others[positions]
        if not len(tuples):
            return tuples, np.zeros(0)
        return tuples, self.weights(np.column_stack([tuples, np.full(len(tuples), vertex)]))

    def with_sigma(self, sigma: float) -> Self:
        """The same data at another σ_d. Weights that are given have none, and stay as they are."""
        other = copy(self)
        other.sigma = self.sigma and sigma
        return other

    def with_budget(self, budget: int) -> Self:
        """The same weights, with sums estimated from at most so many hyperedges."""
        other = copy(self)
        other.budget = budget
        return other

    def coordinates(self) -> Floats | None:
        """A row of numbers for each vertex, from which it can be drawn."""
        return None

    def drawn(self, rows: Floats) -> Floats:
        """The `coordinates` that other rows would have."""
        return rows

    def model_of(self, members: Indices) -> object:
        """The model through these vertices, or None if there is none."""
        return None

    def residuals(self, model: object) -> Floats:
        """The distance of every vertex to a model that `model_of` gave."""
        raise NotImplementedError

    def distances(self, members: Indices, rows: Floats | None = None) -> Floats:
        """From every vertex to the structure of `members`; where there is a model, also from new `rows`."""
        return self.typical_dissimilarities(members, np.arange(self.n_vertices))

    def squared_dissimilarities(self, tuples: Indices) -> Floats:
        """d² for each row of `tuples`, in a new array. Given weights are read as exp(−d²) of the heaviest."""
        weights = self.weights(tuples)
        return -np.log(np.maximum(weights / (weights.max(initial=0) or 1), 1e-300))

    def typical_dissimilarities(self, members: Indices, vertices: Indices) -> Floats:
        """The median d of each of `vertices` with tuples of the other `members`.

        A mean would be swayed by degenerate tuples: two close points on a line agree with every third.
        """
        tuples = members[subsets(len(members), self.order - 1, 64)[0]]
        medians = []
        for block in np.array_split(vertices, 1 + len(vertices) * len(tuples) // BLOCK):
            rows, columns = np.nonzero((tuples[:, :, None] != block).all(axis=1))
            table = np.full((len(tuples), len(block)), np.inf)
            table[rows, columns] = self.squared_dissimilarities(
                np.column_stack([tuples[rows], block[columns]])
            )
            table.sort(axis=0)
            medians.append(table[np.bincount(columns, minlength=len(block)) // 2, np.arange(len(block))])
        return np.sqrt(np.concatenate(medians))

    def _pricing_limit(self, n_priced: int) -> int:
        return max(32, PRICING_ALLOWANCE * self.budget // max(n_priced, 50))


class ScaledAffinity(Affinity):
    """An affinity whose weights are exp(-d²/σ_d²) for a dissimilarity d."""

    sigma: float = 1.0

    @abstractmethod
    def squared_dissimilarities(self, tuples: Indices) -> Floats:
        """d² for each row of `tuples`, in a new array."""

    def weights(self, tuples: Indices) -> Floats:
        return self.decay(self.squared_dissimilarities(tuples))

    def decay(self, squared: Floats) -> Floats:
        """Turn d² into weights, in place. An infinite or undefined d weighs exactly zero."""
        flat = squared.reshape(-1)
        _decay(flat, 1 / max(self.sigma * self.sigma, 1e-300))
        return flat.reshape(squared.shape)


@vector_kernel
def _decay(squared: Floats, precision: float) -> None:
    """exp(−d²/σ_d²) to 13 digits in a loop that vectorizes, five times as fast as NumPy's exp on doubles.

    Weights under e⁻³⁰⁰ are zero: their products would be subnormal, and a hundred times slower.
    """
    for i in range(len(squared)):
        exponent = squared[i] * precision
        is_heavy = exponent < 300
        exponent = exponent if is_heavy else 0.0
        halvings = np.int32(exponent * (1 / log(2)) + 0.5)
        rest, series = halvings * log(2) - exponent, 1.0
        for term in range(11, 0, -1):
            series = 1 + series * (rest * (1 / term))
        power = np.int64((1023 - np.int64(halvings)) << 52).view(np.float64)
        squared[i] = series * power if is_heavy else 0.0
