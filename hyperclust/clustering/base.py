"""What the three estimators share: checking parameters and data, and building the affinity."""

from contextlib import suppress
from dataclasses import replace
from numbers import Integral

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from hyperclust.affinities.base import Affinity
from hyperclust.affinities.kind import checked_rows, with_times_as_seconds
from hyperclust.affinities.registry import AffinityLike, kind_of
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.result import Cluster
from hyperclust.clustering.search.background import Settings
from hyperclust.clustering.search.loop import chosen_sigma
from hyperclust.errors import InputError
from hyperclust.parameters import Seed, generator, number_or_auto
from hyperclust.solver.objective import Objective


class AffinityEstimator(ClusterMixin, BaseEstimator):
    """A subclass's constructor stores the parameters named here, and its `fit` sets the results.

    `fit` begins with `_settings`, `_build_affinity` and `_set_objective`, which sets `sigma_`.
    """

    affinity: AffinityLike
    sigma: float | str
    n_clusters: int | None
    random_state: Seed
    subspace_dimension: int
    sigma_: float | None
    labels_: Indices
    clusters_: list[Cluster]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        with suppress(InputError):  # A wrong name is for `fit` to report.
            tags.input_tags.pairwise = tags.input_tags.sparse = kind_of(self.affinity).data == "graph"
        return tags

    def _settings(self) -> Settings:
        """The checked parameters that every estimator has."""
        count = self.n_clusters
        if count is not None and not (isinstance(count, Integral) and count >= 1):
            raise InputError(f"n_clusters must be None or a whole number of at least 1; got {count!r}.")
        return Settings(
            sigma=number_or_auto("sigma (σ_d)", self.sigma),
            n_clusters=count,
            rng=generator(self.random_state),
        )

    def _build_affinity(self, X: object) -> Affinity:
        """The affinity on this data, before σ_d is set."""
        kind = kind_of(self.affinity)
        affinity = kind.build(self._check_rows(X) if kind.takes_rows else X, self.subspace_dimension)
        if kind.takes_rows and hasattr(self, "feature_names_in_"):
            affinity.names = self.feature_names_in_[self._column_order()].tolist()
        if affinity.is_listed:
            self.nodes_, self.notes_ = affinity.nodes, affinity.notes
        return affinity

    def _set_objective(self, affinity: Affinity, settings: Settings) -> Affinity:
        """Set σ_d as given, or as the refined search chooses it, which is the same for every method."""
        if affinity.sigma:
            sigma = settings.sigma or chosen_sigma(affinity, self._on_auto(settings))
            affinity = affinity.with_sigma(sigma)
        self.objective_, self.sigma_ = Objective.of(affinity), affinity.sigma
        return affinity

    def _on_auto(self, settings: Settings) -> Settings:
        return replace(settings, sigma=None, epsilon=None, n_clusters=None, rng=generator(self.random_state))

    def _check_rows(self, X: object, reset: bool = True) -> Floats:
        try:
            rows = validate_data(
                self, with_times_as_seconds(X), reset=reset, dtype=np.float64, ensure_all_finite=False
            )
        except ValueError as error:
            raise InputError(f"The data must be a table of numbers, one point a row. {error}") from None
        return checked_rows(rows[:, self._column_order()], gaps=kind_of(self.affinity).data == "tracks")

    def _column_order(self) -> slice | list[int]:
        """The columns as the affinity takes them: with a `response` last."""
        if (response := getattr(self, "response", None)) is None:
            return slice(None)
        if kind_of(self.affinity).data != "predictors":
            raise InputError('response applies to the "regression" affinity only.')
        names, places = list(getattr(self, "feature_names_in_", ())), range(self.n_features_in_)
        if response not in names and not (
            isinstance(response, Integral) and -len(places) <= int(response) < len(places)
        ):
            raise InputError(
                f"response must be a column's name or its place from 0; got {response!r}. The columns are "
                f"{names or len(places)}."
            )
        last = names.index(response) if response in names else places[response]
        return [*(place for place in places if place != last), last]
