"""Clique averaging (Agarwal and others): approximate the hypergraph by a graph, and cut that."""

import numpy as np

from hyperclust import limits
from hyperclust.affinities.base import Affinity
from hyperclust.affinities.registry import AffinityLike
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.base import AffinityEstimator
from hyperclust.clustering.baselines.pair_weights import averaged_weights, pair_means
from hyperclust.clustering.fitting import with_shared_sigma
from hyperclust.clustering.result import Cluster, Clustering
from hyperclust.clustering.search.background import Settings
from hyperclust.clustering.selection import best_claims
from hyperclust.clustering.spectral import partition, top_eigenvectors
from hyperclust.errors import InputError, TooLargeError
from hyperclust.parameters import Seed
from hyperclust.progress import Progress
from hyperclust.solver.objective import Objective

# Every pair gains this many mean weights, or the cut would spend its parts on a few stray outliers.
REGULARIZATION = 1.5


class CliqueAveraging(AffinityEstimator):
    """A partition by normalized cuts of the graph nearest the hypergraph: the paper's second baseline.

    The graph has the weights 0 ≤ g ≤ 1 whose mean over each hyperedge's pairs best fits its weight,
    in least squares. Every point gets a cluster, outliers too, unless no hyperedge at it has weight.

    It visits all C(n, k) hyperedges, or a sample past 25 million, and holds n² pair weights. It
    takes at most 3,000 points or nodes.

    Args:
        affinity: As in `AffinityClustering`.
        sigma: σ_d. "auto" takes the value that `AffinityClustering(refine=False)` would choose.
        n_clusters: The number of parts, which this method cannot find by itself.
        subspace_dimension: The dimension of the subspaces, for "subspace".
        random_state: Seeds k-means and any sampling.
        progress: As in `AffinityClustering`.

    Attributes:
        labels_: Shape (n,): each row's position in `clusters_`, or -1.
        clusters_: `Cluster` records with members and a model, the largest first.
        sigma_: The σ_d used; None where the weights are given.
        affinity_matrix_: The pair weights g among the rows that were fitted.

    References:
        Agarwal, Lim, Zelnik-Manor, Perona, Kriegman and Belongie, "Beyond Pairwise Clustering", CVPR 2005.
    """

    def __init__(
        self,
        affinity: AffinityLike = "gaussian",
        *,
        sigma: float | str = "auto",
        n_clusters: int = 2,
        subspace_dimension: int = 3,
        random_state: Seed = 0,
        progress: Progress | bool | None = None,
    ) -> None:
        self.affinity = affinity
        self.sigma = sigma
        self.n_clusters = n_clusters
        self.subspace_dimension = subspace_dimension
        self.random_state = random_state
        self.progress = progress

    def _cluster(self, affinity: Affinity, settings: Settings) -> Clustering:
        n, count = affinity.n_vertices, settings.n_clusters
        if count is None or count > n:
            raise InputError(f"Clique averaging needs n_clusters, from 1 to the {n} points; got {count}.")
        if n > limits.AVERAGING_VERTICES:
            raise TooLargeError(
                "Clique averaging weighs every pair, and takes at most "
                f"{limits.AVERAGING_VERTICES:,} points; got {n:,}."
            )
        affinity = with_shared_sigma(affinity, settings)
        settings.progress(0.1, "Weighing the pairs")
        means = pair_means(affinity, settings.rng)
        self.affinity_matrix_ = averaged_weights(means, affinity.order)
        settings.progress(0.8, "Cutting the graph")
        joined = np.flatnonzero(means.any(axis=1))
        parts = normalized_cut(self.affinity_matrix_[np.ix_(joined, joined)], count, settings.rng)
        groups = sorted((joined[parts == part] for part in np.unique(parts)), key=len, reverse=True)
        bonds = [self.affinity_matrix_[np.ix_(members, members)].sum(axis=1) for members in groups]
        return Clustering(
            Objective.of(affinity),
            [Cluster(members, affinity.model_of(members)) for members in groups],
            best_claims(zip(groups, bonds, strict=True), n),
            [bond / (bond.max() or 1) for bond in bonds],
        )


def normalized_cut(weights: Floats, count: int, rng: np.random.Generator) -> Indices:
    """Up to `count` parts of a dense graph: k-means on the directions of its top normalized eigenvectors."""
    n = len(weights)
    if count >= n or not weights.any():
        return np.arange(n) % count
    return partition(top_eigenvectors(weights / weights.mean() + REGULARIZATION, count), rng)
