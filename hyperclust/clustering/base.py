"""What the three estimators share: checking parameters and data, and building the affinity."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import validate_data

from hyperclust.affinities.base import Affinity, ScaledAffinity
from hyperclust.affinities.custom import CustomAffinity
from hyperclust.affinities.explicit import ExplicitAffinity
from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.affinities.hypergraph import as_hypergraph
from hyperclust.affinities.registry import AFFINITIES
from hyperclust.affinities.subspace import SubspaceAffinity
from hyperclust.arrays import Floats
from hyperclust.clustering.geometry.judge import GeometricJudge
from hyperclust.clustering.judge import Judge, Settings
from hyperclust.clustering.reward_judge import RewardJudge
from hyperclust.errors import InputError
from hyperclust.parameters import number_or_auto

# Dissimilarities multiply up to eight coordinates, which must stay within the range of floats.
LARGEST_VALUE = 1e30


def make_judge(affinity: Affinity, settings: Settings) -> Judge:
    """The stages that suit this affinity, with the scale chosen."""
    if isinstance(affinity, GeometricAffinity):
        return GeometricJudge(affinity, settings)
    return RewardJudge(affinity, settings)


class AffinityEstimator(ClusterMixin, BaseEstimator):
    """A subclass's constructor stores at least the parameters named here."""

    affinity: Any
    sigma: float | str
    n_clusters: int | None
    random_state: Any
    subspace_dimension: int

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = self.affinity == "precomputed"
        return tags

    def _settings(self) -> Settings:
        """The checked parameters that every estimator has."""
        count = self.n_clusters
        if count is not None and not (isinstance(count, Integral) and count >= 1):
            raise InputError(f"n_clusters must be None or a whole number of at least 1; got {count!r}.")
        return Settings(sigma=number_or_auto("sigma (σ_d)", self.sigma), n_clusters=count, rng=self._rng())

    def _rng(self) -> np.random.Generator:
        seed = self.random_state
        try:
            return np.random.default_rng(
                int(seed) if isinstance(seed, Integral) else check_random_state(seed).randint(2**31)
            )
        except ValueError:
            raise InputError(
                f"random_state must be None, a RandomState or a whole number of at least 0; got {seed!r}."
            ) from None

    def _build_affinity(self, X: Any) -> Affinity:
        """The affinity on this data, before σ_d is set."""
        affinity: Affinity
        if not isinstance(self.affinity, str):
            affinity = CustomAffinity(self.affinity, len(X))
        elif self.affinity == "precomputed":
            affinity = ExplicitAffinity(as_hypergraph(X))
            self.nodes_, self.notes_ = affinity.nodes, affinity.notes
        elif self.affinity == "subspace":
            affinity = SubspaceAffinity(self._check_rows(X), self.subspace_dimension)
        elif self.affinity in AFFINITIES:
            affinity = AFFINITIES[self.affinity](self._check_rows(X))
        else:
            names = ", ".join(f'"{name}"' for name in [*AFFINITIES, "subspace", "precomputed"])
            raise InputError(
                f"affinity must be one of {names}, or an object of your own; got {self.affinity!r}."
            )
        if affinity.n_vertices < affinity.order:
            raise InputError(
                f"Too few points: this affinity weighs {affinity.order} at a time, "
                f"and the data has {affinity.n_vertices} sample(s)."
            )
        return affinity

    def _scaled(self, affinity: Affinity, settings: Settings) -> Affinity:
        """The affinity at the σ_d given, or at the one that the paper's method would be given."""
        if not isinstance(affinity, ScaledAffinity):
            return affinity
        return (
            affinity.with_sigma(settings.sigma)
            if settings.sigma
            else make_judge(affinity, replace(settings, refine=False)).affinity
        )

    def _check_rows(self, X: Any, reset: bool = True) -> Floats:
        try:
            rows: Floats = validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite=False)
        except ValueError as error:
            raise InputError(f"The data must be a table of numbers, one point a row. {error}") from None
        if not (rows.max() <= LARGEST_VALUE and rows.min() >= -LARGEST_VALUE):
            bad = np.flatnonzero(~(abs(rows) <= LARGEST_VALUE).all(axis=1))
            raise InputError(
                f"{len(bad)} row(s) hold NaN, infinity or a value beyond ±{LARGEST_VALUE:g}, "
                f"the first at index {bad[0]}. Remove them or fill them in."
            )
        return rows
