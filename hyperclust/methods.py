"""The methods that are compared. A new one is an estimator and a line of `METHODS`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from hyperclust.affinities.registry import AffinityLike
from hyperclust.clustering.base import AffinityEstimator
from hyperclust.clustering.baselines.averaging import CliqueAveraging
from hyperclust.clustering.baselines.game import ClusteringGame
from hyperclust.clustering.baselines.one_round import OneRound
from hyperclust.clustering.estimator import AffinityClustering
from hyperclust.matching import Match, MatchingProblem

Setting = float | str


@dataclass(frozen=True)
class Method:
    """One row of a comparison. Its colour and marker follow from its place in `METHODS`.

    Attributes:
        title: Its name in a legend.
        about: A sentence or two on it.
        estimator: Its class.
        follows: Which of "sigma" and "epsilon" it takes from the sliders. The others stay on "auto".
        fixed: Further parameters of the estimator.
        match: Its run on a matching problem, given the settings that it follows; None if it has none.
        needs_count: Whether it must always be told the number of clusters.
        by_default: Whether a comparison includes it unasked.
    """

    title: str
    about: str
    estimator: type[AffinityEstimator]
    follows: tuple[str, ...] = ("sigma",)
    fixed: Mapping[str, object] = field(default_factory=dict)
    match: Callable[..., Match] | None = None
    needs_count: bool = False
    by_default: bool = True

    def settings(self, sigma: Setting, epsilon: Setting) -> dict[str, Setting]:
        """Those of the two that it follows."""
        return {
            name: value for name, value in (("sigma", sigma), ("epsilon", epsilon)) if name in self.follows
        }

    def make(
        self,
        affinity: AffinityLike,
        sigma: Setting,
        epsilon: Setting,
        count: int | None,
        told: bool,
        **more: int,
    ) -> AffinityEstimator:
        """Its estimator, which gets the `count` if it is `told` or cannot do without."""
        n_clusters = (count or 1) if self.needs_count else count if told else None
        return self.estimator(
            affinity, n_clusters=n_clusters, **self.settings(sigma, epsilon), **self.fixed, **more
        )


_BOTH, _PLAIN = ("sigma", "epsilon"), {"refine": False}

METHODS = {
    "refined": Method(
        "Refined, on auto",
        "This package's default, as a reference: it chooses its own σ_d and ε, and grows each support.",
        AffinityClustering,
        follows=(),
        match=MatchingProblem.refined,
    ),
    "affinity": Method(
        "The paper's method",
        "Algorithm 2 from every vertex, then Algorithm 1. A cluster is a maximizer's support. Like the game, "
        "it starts again among the vertices left.",
        AffinityClustering,
        _BOTH,
        _PLAIN,
        MatchingProblem.plain,
    ),
    "game": Method(
        "Clustering game",
        "Rota Bulò and Pelillo: multiply each weight by its reward over the mean until they rest, remove the "
        "cluster, and play again. It has no ε.",
        ClusteringGame,
        match=MatchingProblem.game,
    ),
    "averaging": Method(
        "Clique averaging",
        "Agarwal et al.: fit weights to pairs, then cut the graph. It is always told the count.",
        CliqueAveraging,
        needs_count=True,
    ),
    "one_round": Method(
        "The paper's, in one round",
        "The algorithm as printed, which never starts again.",
        OneRound,
        _BOTH,
        _PLAIN,
        by_default=False,
    ),
    "tolerance": Method(
        "Refined, at this σ_d",
        "The refined method with σ_d as its tolerance.",
        AffinityClustering,
        _BOTH,
        match=MatchingProblem.refined,
        by_default=False,
    ),
}
