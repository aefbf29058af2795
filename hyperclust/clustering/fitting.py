"""The affinity method, refined or as in the paper. The command line calls it without loading scikit-learn."""

from dataclasses import replace

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.clustering.paper import paper_maxima
from hyperclust.clustering.prediction import NearestModel
from hyperclust.clustering.result import Cluster, Clustering
from hyperclust.clustering.search.background import Settings
from hyperclust.clustering.search.loop import chosen_sigma, search
from hyperclust.clustering.selection import best_claims, claim
from hyperclust.parameters import feasible_cap
from hyperclust.solver.objective import Objective
from hyperclust.solver.priors import smallest_size


def find_clusters(affinity: Affinity, settings: Settings, refine: bool, restarts: bool = True) -> Clustering:
    """Cluster an affinity whose σ_d is not set yet. Without `restarts`, the paper's method has one round."""
    if settings.epsilon:
        feasible_cap(settings.epsilon, affinity.n_vertices)
    found = _refined(affinity, settings) if refine else _as_in_the_paper(affinity, settings, restarts)
    if len(found.clusters) >= (settings.n_clusters or 0):
        return found
    within = ", within this σ_d" * bool(settings.sigma and affinity.sigma)
    shortfall = (
        f"Found {len(found.clusters):,} of the {settings.n_clusters:,} clusters asked for: the "
        f"{np.count_nonzero(found.labels < 0):,} left over hold no further maximum of f on "
        f"{smallest_size(found.epsilon or 1):,} or more of them{within}."
    )
    return replace(found, shortfall=shortfall)


def with_shared_sigma(affinity: Affinity, settings: Settings) -> Affinity:
    """At σ_d as given, or as the refined search chooses it, which is the same for every other method."""
    if not affinity.sigma:
        return affinity
    return affinity.with_sigma(settings.sigma or chosen_sigma(affinity, settings.on_auto()))


def _refined(affinity: Affinity, settings: Settings) -> Clustering:
    found = search(affinity, settings)
    clusters = [
        Cluster(each.members, each.model, core.support, core.x, core.score, each.significance, each.noise)
        for each in found.clusters
        if (core := each.core)
    ]
    labels = best_claims(((each.members, each.fit) for each in found.clusters), affinity.n_vertices)
    objective = Objective.of(found.ascent.affinity)
    return Clustering(objective, clusters, labels, found.strengths, found.ascent.epsilon, found.predictor)


def _as_in_the_paper(affinity: Affinity, settings: Settings, restarts: bool) -> Clustering:
    epsilon = settings.epsilon or 1 / _smallest_cluster(affinity, settings)
    objective = Objective.of(affinity := with_shared_sigma(affinity, settings))
    maxima = paper_maxima(objective, epsilon, settings.n_clusters, settings.rng, restarts, settings.progress)
    claims = [claim(affinity, top, top.support) for top in maxima]
    return Clustering(
        objective,
        [
            Cluster(top.support, affinity.model_of(top.support), top.support, top.x, top.score)
            for top in maxima
        ],
        best_claims(claims, affinity.n_vertices),
        [fit for _, fit in claims],
        epsilon,
        NearestModel(affinity, [top.support for top in maxima]),
    )


def _smallest_cluster(affinity: Affinity, settings: Settings) -> float:
    """1/ε on "auto". A graph's communities are not cliques, so there the cap is left never to bind."""
    if affinity.is_listed:
        return affinity.order
    found = search(affinity, settings.on_auto())
    sizes = sorted((len(cluster.members) for cluster in found.clusters), reverse=True)
    return min(sizes[: settings.n_clusters], default=1 / found.ascent.epsilon)
