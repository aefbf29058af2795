"""The paper's objective on some data: its weights, its value, its rewards, and Algorithms 2 and 1."""

from dataclasses import replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from hyperclust.affinities.base import Affinity
from hyperclust.affinities.registry import AffinityLike, kind_of
from hyperclust.arrays import Floats, Indices
from hyperclust.errors import InputError
from hyperclust.parameters import feasible_cap, positive
from hyperclust.solver.ascent import spread
from hyperclust.solver.priors import heaviest_edges, heaviest_prior, poor_prior, smallest_size
from hyperclust.solver.trace import Trace, trace_ascent

# `value` and `rewards` are exact up to ten times this many weights, which take seconds, and sampled beyond.
PATIENT_BUDGET = 50_000_000
PRIORS = {"heaviest": heaviest_prior, "poor": poor_prior}


class Objective:
    """f(x) = Σ M(v₁..v_k) x_v₁ ··· x_v_k, summed over ordered tuples, so that a hyperedge counts k! times.

    M holds the hyperedges' weights, and is zero wherever a vertex repeats. It is never built: a sum
    visits the tuples within the support of x.

    Args:
        affinity: Any that `AffinityClustering` takes.
        X: The data, one vertex a row; for "precomputed", a graph or hypergraph.
        sigma: σ_d in the weight exp(−d²/σ_d²). It is not needed where the weights are given.
        subspace_dimension: The dimension of the subspaces, for "subspace".

    Attributes:
        order: k, the number of vertices in a hyperedge.
        n_vertices: The length of x.
        sigma: σ_d, or None where the weights are given.

    References:
        Liu, Latecki and Yan, "Robust Clustering as Ensembles of Affinity Relations", NIPS 2010.

    >>> objective = Objective("line", [[0, 0], [1, 1], [2, 2], [0, 5]], sigma=0.1)
    >>> objective.weights([[0, 1, 2], [0, 1, 3]]).round(3).tolist()
    [1.0, 0.0]
    >>> trace = objective.ascend([0.25, 0.25, 0.25, 0.25], epsilon=1 / 3)
    >>> trace.x[-1].round(3).tolist(), round(objective.value(trace.x[-1]), 3)
    ([0.333, 0.333, 0.333, 0.0], 0.222)
    """

    def __init__(
        self, affinity: AffinityLike, X: object, *, sigma: float | None = None, subspace_dimension: int = 3
    ) -> None:
        built = kind_of(affinity).build(X, subspace_dimension)
        self.affinity = built.with_sigma(positive("sigma (σ_d)", sigma)) if built.sigma else built

    @classmethod
    def of(cls, affinity: Affinity) -> "Objective":
        """The objective of an affinity that already holds its data and its σ_d."""
        objective = cls.__new__(cls)
        objective.affinity = affinity
        return objective

    @property
    def order(self) -> int:
        return self.affinity.order

    @property
    def n_vertices(self) -> int:
        return self.affinity.n_vertices

    @property
    def sigma(self) -> float | None:
        return self.affinity.sigma

    def weights(self, tuples: ArrayLike) -> Floats:
        """M at each row of `tuples`, shape (m, k). One tuple alone gives one number."""
        rows = self._rows(tuples, "tuples")
        if rows.shape[-1:] != (self.order,):
            raise InputError(f"Each tuple must hold {self.order} row indices; got shape {rows.shape}.")
        flat = rows.reshape(-1, self.order)
        weights, distinct = np.zeros(len(flat)), np.diff(np.sort(flat)).all(axis=1)
        if distinct.any():
            weights[distinct] = self.affinity.weights(flat[distinct])
        return weights.reshape(rows.shape[:-1])[()]

    def value(self, x: ArrayLike) -> float:
        """f(x), for any x ≥ 0 with an entry for each vertex."""
        shares = self._shares(x)
        support = np.flatnonzero(shares)
        return float((shares[support] * self._rewards(shares, support)).sum())

    def rewards(self, x: ArrayLike) -> Floats:
        """For each vertex i, r_i: the sum over the tuples that end in i, without x_i. Σ x_i r_i = f."""
        return self._rewards(self._shares(x), np.arange(self.n_vertices))

    def prior(
        self, vertex: int, epsilon: float, kind: str = "heaviest", *, among: ArrayLike | None = None
    ) -> Floats:
        """Algorithm 2: x spread evenly on the vertices of the heaviest hyperedges at `vertex`.

        Hyperedges are taken until they hold ⌈1/ε⌉ vertices. The `kind` "poor" takes random vertices
        instead. `among` limits the choice to some rows.
        """
        if not (isinstance(vertex, Integral) and 0 <= vertex < self.n_vertices):
            raise InputError(
                f"The start must be a row index from 0 to {self.n_vertices - 1}; got {vertex!r}."
            )
        if kind not in PRIORS:
            raise InputError(f'The prior must be "heaviest" or "poor"; got {kind!r}.')
        vertices = self._among(among, np.array([vertex]))
        cap = feasible_cap(epsilon, len(vertices))
        chosen = PRIORS[kind](self.affinity, int(vertex), smallest_size(cap), vertices)
        x = np.zeros(self.n_vertices)
        x[chosen] = spread(chosen, cap)
        return x

    def ascend(self, x: ArrayLike, epsilon: float, *, among: ArrayLike | None = None) -> Trace:
        """Algorithm 1 from any x with Σx = 1 and 0 ≤ x ≤ ε, with every step recorded.

        `among` limits the vertices that may gain weight to some rows, besides those that have it.
        """
        shares, cap = self._shares(x), feasible_cap(epsilon, self.n_vertices)
        if abs(shares.sum() - 1) > 1e-6:
            raise InputError(f"x must sum to 1; it sums to {shares.sum():.6g}.")
        if shares.max() > cap * (1 + 1e-6):
            raise InputError(f"x must not exceed ε = {cap:.6g}; x[{shares.argmax()}] is {shares.max():.6g}.")
        vertices = self._among(among, np.flatnonzero(shares))
        return trace_ascent(self.affinity, np.minimum(shares[vertices], cap), cap, vertices)

    def replay(
        self, vertex: int, epsilon: float, kind: str = "heaviest", *, among: ArrayLike | None = None
    ) -> Trace:
        """`ascend` from the `prior` of a vertex, with the hyperedges that built the prior recorded too."""
        trace = self.ascend(self.prior(vertex, epsilon, kind, among=among), epsilon, among=among)
        if kind != "heaviest":
            return trace
        vertices = self._among(among, np.array([vertex]))
        size = smallest_size(trace.epsilon)
        return replace(trace, built=heaviest_edges(self.affinity, int(vertex), size, vertices))

    def __repr__(self) -> str:
        scale = f", σ_d = {self.sigma:.3g}" if self.sigma else ""
        return f"Objective({self.n_vertices:,} vertices, k = {self.order}{scale})"

    def _rewards(self, shares: Floats, vertices: Indices) -> Floats:
        support = np.flatnonzero(shares)
        if len(support) < self.order - 1 or not len(vertices):
            return np.zeros(len(vertices))
        return self.affinity.with_budget(PATIENT_BUDGET).rewards(support, shares[support], vertices)

    def _among(self, among: ArrayLike | None, held: Indices) -> Indices:
        return np.arange(self.n_vertices) if among is None else np.union1d(self._rows(among, "among"), held)

    def _rows(self, values: ArrayLike, name: str) -> Indices:
        expected = f"{name} must hold row indices from 0 to {self.n_vertices - 1}"
        try:
            rows = np.asarray(values)
        except ValueError as error:
            raise InputError(f"{expected}, as many in each row.") from error
        if rows.size and not (rows.dtype.kind in "iu" and rows.min() >= 0 and rows.max() < self.n_vertices):
            raise InputError(f"{expected}.")
        return rows.astype(np.int64)

    def _shares(self, x: ArrayLike) -> Floats:
        try:
            shares = np.array(x, np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"x must hold numbers: {error}.") from error
        if shares.shape != (self.n_vertices,):
            raise InputError(
                f"x must have an entry for each of {self.n_vertices} vertices; got {shares.shape}."
            )
        if not (np.isfinite(shares) & (shares >= 0)).all():
            raise InputError("x must hold finite numbers of at least 0.")
        return shares
