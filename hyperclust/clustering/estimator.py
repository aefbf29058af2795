"""Robust clustering as ensembles of affinity relations (Liu, Latecki and Yan, NIPS 2010)."""

from dataclasses import replace
from numbers import Integral
from typing import Literal, Self
from warnings import warn

import numpy as np
from joblib import effective_n_jobs
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from hyperclust.affinities.base import Affinity
from hyperclust.affinities.registry import AffinityLike, kind_of
from hyperclust.arrays import Indices
from hyperclust.clustering.base import AffinityEstimator
from hyperclust.clustering.maxima import Peak, survey
from hyperclust.clustering.paper import paper_maxima
from hyperclust.clustering.prediction import NearestModel
from hyperclust.clustering.result import Cluster
from hyperclust.clustering.search.background import Predictor, Progress, Settings
from hyperclust.clustering.search.loop import search
from hyperclust.clustering.selection import best_claims, claim
from hyperclust.errors import FewerClustersWarning, InputError
from hyperclust.parameters import Seed, boolean, feasible_cap, generator, number_or_auto
from hyperclust.solver.objective import Objective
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
        progress: Called with the fraction done and a message.

    Attributes:
        labels_: Shape (n,): each row's position in `clusters_`, or -1.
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
        progress: Progress | None = None,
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

    def fit(self, X: object, y: object = None) -> Self:
        """Cluster the rows of X, shape (n, features); for "precomputed", the nodes of a (hyper)graph."""
        settings = self._settings()
        affinity = self._build_affinity(X)
        if settings.epsilon:
            feasible_cap(settings.epsilon, affinity.n_vertices)
        if boolean("refine", self.refine):
            self._fit_refined(affinity, settings)
        else:
            self._fit_as_in_the_paper(affinity, settings)
        if len(self.clusters_) < (settings.n_clusters or 0):
            self._say_why_fewer(affinity)
        settings.progress(1.0, "Done")
        return self

    def _say_why_fewer(self, affinity: Affinity) -> None:
        left = np.count_nonzero(self.labels_ < 0)
        within = ", within this σ_d" * (self.sigma != "auto" and self.sigma_ is not None)
        reason = (
            f"Found {len(self.clusters_):,} of the {self.n_clusters:,} clusters asked for: the {left:,} left "
            f"over hold no further maximum of f on {smallest_size(self.epsilon_):,} or more of them{within}."
        )
        if affinity.is_listed:
            self.notes_ += (reason,)
        warn(reason, FewerClustersWarning, stacklevel=3)

    def _fit_refined(self, affinity: Affinity, settings: Settings) -> None:
        found = search(affinity, settings)
        self.objective_, self.epsilon_ = Objective.of(found.ascent.affinity), found.ascent.epsilon
        self.sigma_ = self.objective_.sigma
        self.clusters_ = [
            Cluster(each.members, each.model, core.support, core.x, core.score, each.significance, each.noise)
            for each in found.clusters
            if (core := each.core)
        ]
        self.labels_ = best_claims(((each.members, each.fit) for each in found.clusters), affinity.n_vertices)
        self._predictor: Predictor = found.predictor

    def _fit_as_in_the_paper(self, affinity: Affinity, settings: Settings) -> None:
        self.epsilon_ = settings.epsilon or 1 / self._smallest_cluster(affinity, settings)
        affinity = self._set_objective(affinity, settings)
        maxima = paper_maxima(
            self.objective_, self.epsilon_, settings.n_clusters, settings.rng, self._restarts
        )
        self.clusters_ = [
            Cluster(top.support, affinity.model_of(top.support), top.support, top.x, top.score)
            for top in maxima
        ]
        self.labels_ = best_claims((claim(affinity, top, top.support) for top in maxima), affinity.n_vertices)
        self._predictor = NearestModel(affinity, [top.support for top in maxima])

    def _smallest_cluster(self, affinity: Affinity, settings: Settings) -> float:
        """1/ε on "auto". A graph's communities are not cliques, so there the cap is left never to bind."""
        if affinity.is_listed:
            return affinity.order
        found = search(affinity, self._on_auto(settings))
        sizes = sorted((len(cluster.members) for cluster in found.clusters), reverse=True)
        return min(sizes[: settings.n_clusters], default=1 / found.ascent.epsilon)

    def _has_models(self) -> bool:
        return kind_of(self.affinity).predicts

    @available_if(_has_models)
    def predict(self, X: object) -> Indices:
        """Give each new row to the cluster whose model explains it best, or -1."""
        check_is_fitted(self)
        return self._predictor(self._check_rows(X, reset=False))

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
        """All rows, or of many a sample that holds the cores."""
        n = self.objective_.n_vertices
        if n <= max(MAX_REPLAYED, 2 * smallest_size(self.epsilon_)) or self.objective_.affinity.is_listed:
            return np.arange(n)
        sample = generator(self.random_state).choice(
            n, max(MAX_REPLAYED, smallest_size(self.epsilon_)), False
        )
        return np.unique(np.concatenate([sample, *(cluster.core for cluster in self.clusters_)]))

    def _settings(self) -> Settings:
        if self.n_jobs is not None and not (isinstance(self.n_jobs, Integral) and self.n_jobs != 0):
            raise InputError(f"n_jobs must be None or a whole number other than 0; got {self.n_jobs!r}.")
        settings = super()._settings()
        return replace(
            settings,
            epsilon=number_or_auto("epsilon (ε)", self.epsilon, highest=1),
            n_threads=1 if self.n_jobs is None else effective_n_jobs(self.n_jobs),
            progress=self.progress or settings.progress,
        )
