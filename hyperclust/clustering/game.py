"""The clustering game (Rota Bulò and Pelillo): find an equilibrium, remove its members, and repeat."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from hyperclust.affinities.base import Affinity
from hyperclust.affinities.gaussian import GaussianAffinity
from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Indices
from hyperclust.clustering import search
from hyperclust.clustering.base import AffinityEstimator
from hyperclust.clustering.judge import WORST_FIT, Finding
from hyperclust.clustering.result import Cluster
from hyperclust.errors import InputError
from hyperclust.solver.replicator import MEMBERSHIP, Equilibrium, check_size, play, trace_game
from hyperclust.solver.table import WeightTable, can_tabulate
from hyperclust.solver.trace import Trace

MAX_GAMES = 200
# With no count given, games go on until one is this much weaker than the strongest.
WEAKEST = 0.2
# The game does not grow its cores, so σ_d must span a whole blob for its rim to be within 2% of f.
BLOB_WIDENING = 3.5

#: A game's number, the vertices that played it, and where it ended.
Game = tuple[int, Indices, Equilibrium]


class ClusteringGame(AffinityEstimator):
    """Clusters as equilibria of the replicator dynamics x_i ← x_i r_i / f: the paper's first baseline.

    Each game starts near the barycentre of the vertices that earlier games left. A cluster's members
    are all the vertices whose reward is above 0.98 f. A shared one goes to the nearest geometric
    model, or else where it earns most. There is no cap ε, so σ_d alone sets a cluster's size, and no
    test of significance.

    The first steps of a game visit all C(n, k) hyperedges, or a sample past 25 million. It takes at
    most 5,000 points, or 100,000 nodes of a graph or hypergraph.

    Args:
        affinity: As in `AffinityClustering`.
        sigma: σ_d. "auto" takes the value that `AffinityClustering(refine=False)` would choose, and
            3.5 times that for "gaussian".
        n_clusters: A number keeps that many of the highest scores. None ranks the games by the size
            of their support times f, and keeps those before the steepest fall.
        subspace_dimension: The dimension of the subspaces, for "subspace".
        random_state: Seeds the starting points and any sampling.

    Attributes:
        labels_: Shape (n,): each row's position in `clusters_`, or -1.
        clusters_: `Cluster` records, in the order of their games.
        sigma_: The σ_d used; None where the weights are given.
        epsilon_: 1, the cap under which `AffinityClustering` has the same objective.
    """

    def __init__(
        self,
        affinity: Any = "gaussian",
        *,
        sigma: float | str = "auto",
        n_clusters: int | None = None,
        subspace_dimension: int = 3,
        random_state: Any = 0,
    ) -> None:
        self.affinity = affinity
        self.sigma = sigma
        self.n_clusters = n_clusters
        self.subspace_dimension = subspace_dimension
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X, shape (n, features); for "precomputed", a (hyper)graph's nodes."""
        settings = self._settings()
        affinity = self._build_affinity(X)
        check_size(affinity, affinity.n_vertices)
        affinity = self._scaled(affinity, settings)
        if settings.sigma is None and isinstance(affinity, GaussianAffinity):
            affinity = affinity.with_sigma(BLOB_WIDENING * affinity.sigma)
        self._affinity = affinity
        self._seed = int(settings.rng.integers(2**62))
        played = self._games(affinity)
        games = _best(played, settings.n_clusters) if settings.n_clusters else _strong(played)
        findings = [_claim(affinity, end) for _, _, end in games]
        self._starts = [(number, vertices) for number, vertices, _ in games]
        self.clusters_ = [
            Cluster(found.members, affinity.model_of(found.members), end.support, end.x, end.score)
            for found, (_, _, end) in zip(findings, games, strict=True)
        ]
        self.labels_ = search.label(findings, affinity.n_vertices)
        self.sigma_, self.epsilon_ = affinity.sigma, 1.0
        return self

    def trace(self, cluster: int = 0) -> Trace:
        """Replay the game that found `clusters_[cluster]`, among the rows that earlier games left."""
        check_is_fitted(self)
        starts = self._starts or [(0, np.arange(len(self.labels_)))]
        if not (isinstance(cluster, Integral) and 0 <= cluster < len(starts)):
            raise InputError(f"cluster must be a number from 0 to {len(starts) - 1}; got {cluster!r}.")
        number, vertices = starts[cluster]
        return trace_game(self._affinity, vertices, np.random.default_rng([self._seed, number]))

    def _games(self, affinity: Affinity) -> Iterator[Game]:
        vertices, table = np.arange(affinity.n_vertices), None
        for number in range(max(MAX_GAMES, self.n_clusters or 0)):
            if len(vertices) < affinity.order:
                return
            if table is None and can_tabulate(affinity, len(vertices)):
                table = WeightTable.complete(affinity, vertices)
            end = play(affinity, vertices, np.random.default_rng([self._seed, number]), table)
            if not len(end.support):
                return
            yield number, vertices, end
            left = ~np.isin(vertices, end.members)
            vertices, table = vertices[left], table and table.within(left)


def _best(played: Iterator[Game], count: int) -> list[Game]:
    """A game can end on a weak maximum ahead of a strong one, so one more is played than is kept."""
    games = [game for _, game in zip(range(count + 1), played, strict=False)]
    return sorted(sorted(games, key=lambda game: -game[2].score)[:count], key=lambda game: game[0])


def _strong(played: Iterator[Game]) -> list[Game]:
    games, strengths = [], []
    for game in played:
        games.append(game)
        strengths.append(len(game[2].support) * game[2].score)
        if strengths[-1] < WEAKEST * max(strengths):
            break
    if not games:
        return []
    ranked = np.append(sorted(strengths, reverse=True), 0).clip(WEAKEST * max(strengths))
    weakest_kept = ranked[np.argmax(ranked[:-1] / ranked[1:])]
    return [game for game, strength in zip(games, strengths, strict=True) if strength >= weakest_kept]


def _claim(affinity: Affinity, end: Equilibrium) -> Finding:
    """The members among all vertices, those that earlier games removed included."""
    rewards = affinity.rewards(end.support, end.x, np.arange(affinity.n_vertices))
    members = np.union1d(end.members, np.flatnonzero(rewards > MEMBERSHIP * end.score))
    fit = rewards[members]
    if isinstance(affinity, GeometricAffinity) and len(end.support) >= affinity.order:
        # At a wide σ_d rewards hardly fall off within a cluster, and the stronger one would take all.
        model = affinity.fit(affinity.take(end.support), end.x * len(end.x))
        squared = affinity.squared_residuals(model[None], affinity.take(members))[0]
        fit = np.fmax(-squared.astype(np.float64), WORST_FIT)
    return Finding(end, members, fit, significance=np.nan)
