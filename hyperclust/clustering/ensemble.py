"""Robust clustering as ensembles of affinity relations (Liu, Latecki and Yan, NIPS 2010)."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from hyperclust.affinities.registry import AFFINITIES
from hyperclust.arrays import Indices
from hyperclust.clustering import search
from hyperclust.clustering.base import AffinityEstimator, make_judge
from hyperclust.clustering.judge import Progress, Settings
from hyperclust.errors import InputError
from hyperclust.parameters import number_or_auto
from hyperclust.solver.priors import heaviest_prior, poor_prior, smallest_size
from hyperclust.solver.trace import Trace, trace_ascent

PRIORS = {"heaviest": heaviest_prior, "poor": poor_prior}


class AffinityClustering(AffinityEstimator):
    """Find groups whose k-tuples agree, and leave the other points ungrouped.

    Each cluster starts as a local maximizer of f(x) = Σ M(v₁..v_k) x_v₁ ··· x_v_k over Σx = 1,
    0 ≤ x ≤ ε, where M holds the hyperedges' weights. Memory is linear in the number of points.

    Args:
        affinity: "gaussian", "line", "circle", "plane", "subspace", "homography", "fundamental",
            "precomputed", or an object with an `order` and `weights(tuples)`.
        sigma: σ_d in the weight exp(-d²/σ_d²), in the units of the dissimilarity d.
        epsilon: The cap on x: one over the smallest cluster size.
        n_clusters: None finds the count; a number keeps that many of the best.
        refine: False reports each maximizer's support, as the paper does; True grows it to its
            full membership.
        subspace_dimension: The dimension of the subspaces, for "subspace".
        random_state: Seeds the sampling. The result does not depend on `n_jobs`.
        n_jobs: Threads. None is one, and -1 is one a core.
        progress: Called with the fraction done and a message.

    Attributes:
        labels_: Shape (n,): each row's position in `clusters_`, or -1.
        clusters_: `Cluster` records, the most significant first.
        sigma_: The σ_d used; None where the weights are given.
        epsilon_: The ε used.
        nodes_: For "precomputed", the name of each row's node.
        notes_: For "precomputed", sentences on what was done with loops, repeats and mixed sizes.
    """

    def __init__(
        self,
        affinity: Any = "gaussian",
        *,
        sigma: float | str = "auto",
        epsilon: float | str = "auto",
        n_clusters: int | None = None,
        refine: bool = True,
        subspace_dimension: int = 3,
        random_state: Any = 0,
        n_jobs: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.affinity = affinity
        self.sigma = sigma
        self.epsilon = epsilon
        self.n_clusters = n_clusters
        self.refine = refine
        self.subspace_dimension = subspace_dimension
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X, shape (n, features); for "precomputed", the nodes of a (hyper)graph."""
        settings = self._settings()
        affinity = self._build_affinity(X)
        if settings.epsilon and settings.epsilon * affinity.n_vertices < 1 - 1e-9:
            raise InputError(
                f"epsilon (ε) = {settings.epsilon:g} is infeasible: a cluster has at least 1/ε points, "
                f"and the data has {affinity.n_vertices}. Use at least 1/{affinity.n_vertices}."
            )
        judge = make_judge(affinity, settings)
        findings = search.find(judge, settings)
        self.clusters_ = [search.as_cluster(finding) for finding in findings]
        self.labels_ = search.label(findings, affinity.n_vertices)
        self.sigma_, self.epsilon_ = judge.affinity.sigma, judge.epsilon
        self._affinity, self._vertices = judge.affinity, judge.vertices
        if len(judge.vertices) < smallest_size(judge.epsilon):
            self._vertices = np.arange(affinity.n_vertices)
        self._predictor = judge.predictor(findings)
        settings.progress(1.0, "Done")
        return self

    def _has_models(self) -> bool:
        return self.affinity in [*AFFINITIES, "subspace"]

    @available_if(_has_models)
    def predict(self, X: Any) -> Indices:
        """Give each new row to the cluster whose model explains it best, or -1."""
        check_is_fitted(self)
        rows = self._check_rows(X, reset=False)
        return np.full(len(rows), -1) if self._predictor is None else self._predictor(rows)

    def trace(self, start: int, prior: Literal["heaviest", "poor"] = "heaviest") -> Trace:
        """Replay one ascent from the row `start`, with Algorithm 2's prior or a random one."""
        check_is_fitted(self)
        if not (isinstance(start, Integral) and 0 <= start < len(self.labels_)):
            raise InputError(f"start must be a row index from 0 to {len(self.labels_) - 1}; got {start!r}.")
        if prior not in PRIORS:
            raise InputError(f'prior must be "heaviest" or "poor"; got {prior!r}.')
        vertices = np.union1d(self._vertices, [start])
        first = PRIORS[prior](self._affinity, int(start), smallest_size(self.epsilon_), vertices)
        return trace_ascent(self._affinity, first, self.epsilon_, vertices)

    def maxima(self, max_starts: int = 200) -> list[search.Peak]:
        """The distinct maxima from Algorithm 2's prior at every row, best first.

        With more rows than `max_starts`, a seeded sample of them is started from.
        """
        check_is_fitted(self)
        starts = np.sort(self._rng().permutation(self._vertices)[:max_starts])
        return search.survey(self._affinity, self.epsilon_, self._vertices, starts, self.clusters_)

    def _settings(self) -> Settings:
        if self.n_jobs is not None and not (isinstance(self.n_jobs, Integral) and self.n_jobs != 0):
            raise InputError(f"n_jobs must be None or a whole number other than 0; got {self.n_jobs!r}.")
        settings = super()._settings()
        return replace(
            settings,
            epsilon=number_or_auto("epsilon (ε)", self.epsilon, highest=1),
            refine=bool(self.refine),
            n_threads=1 if self.n_jobs is None else effective_n_jobs(self.n_jobs),
            progress=self.progress or settings.progress,
        )
