"""Clique averaging's graph: the pair weights whose means over hyperedges best fit the hyperedges' weights.

The least-squares problem has a row for each of the C(n, k) hyperedges, but is never built. Two pairs
lie together in a number of hyperedges that depends only on how many vertices they share, so the normal
matrix acts on g through its row sums and its total. Its condition number is about k(k - 1)/2 at any n,
and a few dozen projected gradient steps of n² operations each reach the optimum.
"""

from math import comb

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.affinities.subsets import subsets
from hyperclust.arrays import Floats, vector_kernel
from hyperclust.solver.table import MAX_WEIGHTS, WeightTable, can_tabulate

TOLERANCE = 1e-6
MAX_STEPS = 2_000
SAMPLED_HEADS = 20_000


def pair_means(affinity: Affinity, rng: np.random.Generator) -> Floats:
    """The mean weight of the hyperedges that hold each pair: clique expansion, up to a factor.

    An explicit hypergraph is scaled so that its heaviest hyperedge weighs 1, and those that it lacks
    weigh 0. Where hyperedges are too many to visit, the means are over a sample.
    """
    n, order = affinity.n_vertices, affinity.order
    vertices = np.arange(n)
    if can_tabulate(affinity, n):
        return WeightTable.complete(affinity, vertices).pair_sums() / float(max(1, comb(n - 2, order - 2)))
    heads = rng.permutation(n)[subsets(n, order - 1, min(SAMPLED_HEADS, MAX_WEIGHTS // n))[0]]
    table = WeightTable.joining(affinity, vertices, heads)
    sums = table.pair_sums()
    # The same sums over weights of 1 count the hyperedges. A head cannot be joined to its own vertices.
    table.weights[:] = 1
    table.weights.reshape(-1, n)[np.arange(len(heads))[:, None], heads] = 0
    return sums / np.maximum(table.pair_sums(), 1)


def averaged_weights(means: Floats, order: int) -> Floats:
    """The 0 ≤ g ≤ 1 that minimizes Σ_e (mean of g over the pairs in e − w_e)², from `pair_means`."""
    n, n_pairs = len(means), comb(order, 2)
    if order == 2 or n <= order:
        return means.clip(0, 1)
    # Of the hyperedges that hold one pair, these shares hold a given touching pair, and a given disjoint one.
    touching = (order - 2) / (n - 2)
    disjoint = touching * (order - 3) / (n - 3)
    own = 1 - 2 * touching + disjoint
    # The normal matrix has its eigenvalues between `own` and `n_pairs`.
    return _descend(n_pairs * means, own, touching - disjoint, disjoint, 2 / (own + n_pairs))


@vector_kernel
def _descend(target: Floats, own: float, by_row: float, by_total: float, step: float) -> Floats:
    n = len(target)
    g, degrees = np.zeros((n, n)), np.zeros(n)
    for _ in range(MAX_STEPS):
        total = 0.0
        for a in range(n):
            degree = 0.0
            for b in range(n):
                degree += g[a, b]
            degrees[a] = degree
            total += degree / 2
        moved = 0.0
        for a in range(n):
            for b in range(n):
                gradient = (
                    own * g[a, b] + by_row * (degrees[a] + degrees[b]) + by_total * total - target[a, b]
                )
                updated = g[a, b] - step * gradient
                updated = 0.0 if updated < 0 or a == b else 1.0 if updated > 1 else updated
                moved += abs(updated - g[a, b])
                g[a, b] = updated
        if moved <= TOLERANCE * total:
            break
    return g
