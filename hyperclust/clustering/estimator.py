"""Robust clustering as ensembles of affinity relations (Liu, Latecki and Yan, NIPS 2010)."""

from typing import Literal

import numpy as np
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from hyperclust.affinities.base import Affinity
from hyperclust.affinities.registry import AffinityLike, kind_of
from hyperclust.arrays import Indices
from hyperclust.clustering.base import AffinityEstimator
from hyperclust.clustering.fitting import find_clusters
from hyperclust.clustering.maxima import Peak, survey
from hyperclust.clustering.result import Clustering
from hyperclust.clustering.rows import complete
from hyperclust.clustering.search.background import Settings
from hyperclust.parameters import Seed, boolean, generator
from hyperclust.progress import Progress
from hyperclust.solver.priors import smallest_size
from hyperclust.solver.trace import Trace

# On more rows than this, a trace and the survey of maxima keep to a sample of them.
MAX_REPLAYED = 2_000


class AffinityClustering(AffinityEstimator):
    """Find groups whose k-tuples agree, and leave the other points ungrouped.

    Each cluster starts as a local maximizer of f(x) = Σ M(v₁..v_k) x_v₁ ··· x_v_k over Σx = 1,
    0 ≤ x ≤ ε, where M holds the hyperedges' weights. Memory is linear in the number of points.

    Args:
        affinity: A name such as "line" (all are in `affinities.registry.NAMES`), a list of names that
            compete, a `Dissimilarity`, or an object with an `order` and `weights(tuples)`.
        sigma: σ_d in the weight exp(-d²/σ_d²), in the units of the dissimilarity d. With `refine`,
            a number is also the tolerance: how far a member may lie from its cluster.
        epsilon: The cap on x: one over the smallest cluster size.
        n_clusters: None finds the count; a number keeps that many of the best.
        refine: True grows each maximizer to its full membership and tests it against chance. False is
            the paper's method, on the weights alone: a cluster is a maximizer's support.
        subspace_dimension: The dimension of the subspaces, for "subspace".
        response: For "regression", the column to explain, by name or place. By default it is the last.
        random_state: Seeds the sampling. The result does not depend on `n_jobs`.
        n_jobs: Threads. None is one, and -1 is one a core.
        progress: True shows a bar. A function is called with the fraction done and a message.

    Attributes:
        labels_: Shape (n,): each row's position in `clusters_`, or -1.
        probabilities_: Shape (n,): how surely each row belongs to its cluster, and 0 for a row in none.
        clusters_: `Cluster` records, the most significant first; without `refine`, in the order found.
        objective_: The `Objective` that was maximized.
        sigma_: The σ_d used; None where the weights are given.
        epsilon_: The ε used.
        nodes_: For "precomputed", the name of each row's node.
        notes_: For "precomputed", sentences on what was done with loops, repeats and mixed sizes.

    References:
        Liu, Latecki and Yan, "Robust Clustering as Ensembles of Affinity Relations", NIPS 2010.
        Desolneux, Moisan and Morel, "Meaningful Alignments", IJCV 2000, for the test against chance.

    >>> points = [[0, 0], [1, 1], [2, 2], [3, 3], [0, 2]]
    >>> AffinityClustering("line", sigma=0.1, epsilon=1 / 4, refine=False).fit_predict(points).tolist()
    [0, 0, 0, 0, -1]
    """

    _restarts = True

    def __init__(
        self,
        affinity: AffinityLike = "gaussian",
        *,
        sigma: float | str = "auto",
        epsilon: float | str = "auto",
        n_clusters: int | None = None,
        refine: bool = True,
        subspace_dimension: int = 3,
        response: str | int | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        progress: Progress | bool | None = None,
    ) -> None:
        self.affinity = affinity
        self.sigma = sigma
        self.epsilon = epsilon
        self.n_clusters = n_clusters
        self.refine = refine
        self.subspace_dimension = subspace_dimension
        self.response = response
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def _cluster(self, affinity: Affinity, settings: Settings) -> Clustering:
        return find_clusters(affinity, settings, boolean("refine", self.refine), self._restarts)

    def _has_models(self) -> bool:
        return kind_of(self.affinity).predicts

    @available_if(_has_models)
    def predict(self, X: object) -> Indices:
        """Give each new row to the cluster whose model explains it best, or -1."""
        check_is_fitted(self)
        assert self._predictor
        rows = self._check_rows(X, reset=False)
        labels, is_complete = np.full(len(rows), -1), complete(rows, kind_of(self.affinity))
        if is_complete.any():
            labels[is_complete] = self._predictor(rows[is_complete])
        return labels

    def trace(self, start: int, prior: Literal["heaviest", "poor"] = "heaviest") -> Trace:
        """Replay one ascent from the row `start`, with Algorithm 2's prior or a random one."""
        check_is_fitted(self)
        return self.objective_.replay(start, self.epsilon_, prior, among=self._replayed())

    def maxima(self, max_starts: int = 200, *, paths: bool = False) -> list[Peak]:
        """The distinct maxima from Algorithm 2's prior at every row, best first.

        With more rows than `max_starts`, a seeded sample of them is started from. With `paths`, each
        maximum also holds the way that its starts took.
        """
        check_is_fitted(self)
        vertices = self._replayed()
        starts = np.sort(generator(self.random_state).permutation(vertices)[:max_starts])
        return survey(self.objective_.affinity, self.epsilon_, vertices, starts, self.clusters_, paths)

    def _replayed(self) -> Indices:
        """All the rows that were fitted, or of many a sample that holds the cores."""
        fitted, size = self._fitted_rows, smallest_size(self.epsilon_)
        rows = np.arange(self.objective_.n_vertices) if fitted is None else np.unique(fitted)
        if len(rows) <= max(MAX_REPLAYED, 2 * size) or self.objective_.affinity.is_listed:
            return rows
        sample = generator(self.random_state).choice(rows, max(MAX_REPLAYED, size), False)
        return np.unique(np.concatenate([sample, *(cluster.core for cluster in self.clusters_)]))
