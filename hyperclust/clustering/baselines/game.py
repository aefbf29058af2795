"""The clustering game (Rota Bulò and Pelillo): find an equilibrium, remove its members, and repeat."""

from collections.abc import Iterator
from numbers import Integral

import numpy as np
from sklearn.utils.validation import check_is_fitted

from hyperclust.affinities.base import Affinity
from hyperclust.affinities.registry import AffinityLike
from hyperclust.arrays import Indices
from hyperclust.clustering.base import AffinityEstimator
from hyperclust.clustering.fitting import with_shared_sigma
from hyperclust.clustering.result import Cluster, Clustering
from hyperclust.clustering.search.background import Settings
from hyperclust.clustering.selection import best_claims, claim, select
from hyperclust.errors import InputError
from hyperclust.parameters import Seed
from hyperclust.progress import Progress
from hyperclust.solver.objective import Objective
from hyperclust.solver.replicator import MEMBERSHIP, Equilibrium, check_size, play, trace_game
from hyperclust.solver.table import WeightTable, can_tabulate
from hyperclust.solver.trace import Trace


class ClusteringGame(AffinityEstimator):
    """Clusters as equilibria of the replicator dynamics x_i ← x_i r_i / f: the paper's first baseline.

    Each game starts near the barycentre of the vertices that earlier games left. A cluster's members
    are all the vertices whose reward is above 0.98 f. There is no cap ε, so σ_d alone sets a cluster's
    size, and no test of significance. It shares its rules for the count and for shared vertices with
    the paper's method, `AffinityClustering(refine=False)`.

    The first steps of a game visit all C(n, k) hyperedges, or a sample past 25 million. It takes at
    most 5,000 points, or 100,000 nodes of a graph or hypergraph.

    Args:
        affinity: As in `AffinityClustering`.
        sigma: σ_d. "auto" takes the value that `AffinityClustering(refine=False)` would choose.
        n_clusters: A number keeps that many of the highest scores. None keeps the games before the
            largest fall in strength.
        subspace_dimension: The dimension of the subspaces, for "subspace".
        random_state: Seeds the starting points and any sampling.
        progress: As in `AffinityClustering`.

    Attributes:
        labels_: Shape (n,): each row's position in `clusters_`, or -1.
        clusters_: `Cluster` records, in the order of their games.
        sigma_: The σ_d used; None where the weights are given.
        epsilon_: 1, the cap under which `AffinityClustering` has the same objective.

    References:
        Rota Bulò and Pelillo, "A Game-Theoretic Approach to Hypergraph Clustering", NIPS 2009.
    """

    def __init__(
        self,
        affinity: AffinityLike = "gaussian",
        *,
        sigma: float | str = "auto",
        n_clusters: int | None = None,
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
        check_size(affinity, affinity.n_vertices)
        affinity = with_shared_sigma(affinity, settings)
        self._seed = int(settings.rng.integers(2**62))
        players: dict[Equilibrium, tuple[int, Indices]] = {}
        # A game can end on a weak maximum ahead of a strong one, so one more is played than is kept.
        ends = select(
            self._games(affinity, players), settings.n_clusters, spare=1, progress=settings.progress
        )
        self._starts = [players[end] for end in ends]
        claims = [claim(affinity, end, _members(affinity, end)) for end in ends]
        clusters = [
            Cluster(members, affinity.model_of(members), end.support, end.x, end.score)
            for (members, _), end in zip(claims, ends, strict=True)
        ]
        labels = best_claims(claims, affinity.n_vertices)
        return Clustering(Objective.of(affinity), clusters, labels, [fit for _, fit in claims], 1.0)

    def trace(self, cluster: int = 0) -> Trace:
        """Replay the game that found `clusters_[cluster]`, among the rows that earlier games left."""
        check_is_fitted(self)
        starts = self._starts or [(0, np.arange(len(self.labels_)))]
        if not (isinstance(cluster, Integral) and 0 <= cluster < len(starts)):
            raise InputError(f"cluster must be a number from 0 to {len(starts) - 1}; got {cluster!r}.")
        number, vertices = starts[cluster]
        if self._starts and self._fitted_rows is not None:
            vertices = np.unique(self._fitted_rows[vertices])
        return trace_game(self.objective_.affinity, vertices, np.random.default_rng([self._seed, number]))

    def _games(
        self, affinity: Affinity, players: dict[Equilibrium, tuple[int, Indices]]
    ) -> Iterator[Equilibrium]:
        """One game after another. `players` gets each one's number and the vertices that played it."""
        vertices, table = np.arange(affinity.n_vertices), None
        while len(vertices) >= affinity.order:
            number = len(players)
            if table is None and can_tabulate(affinity, len(vertices)):
                table = WeightTable.complete(affinity, vertices)
            end = play(affinity, vertices, np.random.default_rng([self._seed, number]), table)
            if not len(end.support):
                return
            players[end] = number, vertices
            yield end
            left = ~np.isin(vertices, end.members)
            vertices, table = vertices[left], table and table.within(left)


def _members(affinity: Affinity, end: Equilibrium) -> Indices:
    """The members among all vertices, those that earlier games removed included."""
    rewards = affinity.rewards(end.support, end.x, np.arange(affinity.n_vertices))
    return np.union1d(end.members, np.flatnonzero(rewards > MEMBERSHIP * end.score))
