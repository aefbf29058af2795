"""What the three estimators share: checking parameters and data, and showing the result."""

from collections.abc import Sequence
from contextlib import suppress
from html import escape
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self
from warnings import warn

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from hyperclust.affinities.base import Affinity
from hyperclust.affinities.kind import checked_rows, with_times_as_seconds
from hyperclust.affinities.registry import AffinityLike, kind_of
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.result import Cluster, Clustering
from hyperclust.clustering.rows import Selection
from hyperclust.clustering.search.background import Settings
from hyperclust.clustering.summary import summary
from hyperclust.display import counted, plotted
from hyperclust.errors import FewerClustersWarning, InputError
from hyperclust.parameters import Seed
from hyperclust.progress import reporting
from hyperclust.threads import serial_blas

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class AffinityEstimator(ClusterMixin, BaseEstimator):
    """A subclass's constructor stores the parameters named here, and it gives `_cluster`."""

    affinity: AffinityLike
    sigma: float | str
    n_clusters: int | None
    random_state: Seed
    subspace_dimension: int
    sigma_: float | None
    labels_: Indices
    clusters_: list[Cluster]
    #: Which of the affinity's columns were dates.
    _dates: Sequence[bool] = ()

    def _cluster(self, affinity: Affinity, settings: Settings) -> Clustering:
        """The method itself, on an affinity whose σ_d is not set yet."""
        raise NotImplementedError

    def fit(self, X: object, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X, shape (n, features); for "precomputed", the nodes of a (hyper)graph.

        A row with a missing value is left ungrouped. For "gaussian", `sample_weight` counts a row as so
        many copies of it. With any affinity that takes rows, a weight of 0 leaves one out of the fit.
        """
        given = self.get_params(deep=False)
        with reporting(given.get("progress")) as progress, serial_blas():
            epsilon, n_jobs = given.get("epsilon", "auto"), given.get("n_jobs")
            settings = Settings.checked(
                self.sigma, epsilon, self.n_clusters, self.random_state, n_jobs, progress
            )
            affinity, selection = self._build_affinity(X, sample_weight)
            found = self._cluster(affinity, settings)
            found = selection.restored(found) if selection else found
            progress(1.0, "Done")
        self.objective_, self.sigma_ = found.objective, found.objective.sigma
        self.clusters_, self.labels_, self.probabilities_ = found.clusters, found.labels, found.probabilities
        self._predictor, self._fitted_rows = found.predictor, selection.chosen if selection else None
        if found.epsilon:
            self.epsilon_ = found.epsilon
        if affinity.is_listed:
            self.nodes_, self.notes_ = affinity.nodes, (*affinity.notes, *filter(None, [found.shortfall]))
        if found.shortfall:
            warn(found.shortfall, FewerClustersWarning, stacklevel=2)
        return self

    def summary(self) -> pd.DataFrame:
        """A row for each cluster: its size, significance, noise and score, and its model's parameters.

        Those with a number for each column are named after it, as in `centre_price`.
        """
        check_is_fitted(self)
        return summary(self.clusters_, self.labels_, self.objective_.affinity.names)

    def plot(self) -> "Figure":
        """The data coloured by cluster, with the fitted models."""
        check_is_fitted(self)
        return plotted("clustering", self)

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        call = super().__repr__(N_CHAR_MAX)
        if not hasattr(self, "labels_"):
            return call
        ungrouped = f"{np.count_nonzero(self.labels_ < 0):,} of {len(self.labels_):,} ungrouped"
        return f"{call}  # {counted(len(self.clusters_), 'cluster')}, {ungrouped}"

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, str]:
        if not hasattr(self, "labels_"):
            return super()._repr_mimebundle_(**kwargs)
        return {"text/plain": repr(self), "text/html": f"<pre>{escape(repr(self))}</pre>"}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        with suppress(InputError):  # A wrong name is for `fit` to report.
            tags.input_tags.pairwise = tags.input_tags.sparse = kind_of(self.affinity).data == "graph"
            tags.input_tags.allow_nan = kind_of(self.affinity).takes_rows
        return tags

    def _build_affinity(
        self, X: object, sample_weight: ArrayLike | None
    ) -> tuple[Affinity, Selection | None]:
        """The affinity on this data before σ_d is set, and which rows its vertices are, if not all."""
        kind = kind_of(self.affinity)
        if not kind.takes_rows:
            if sample_weight is not None:
                raise InputError(
                    "sample_weight is for rows. A graph's weights, or your own, are on its edges."
                )
            return kind.build(X, self.subspace_dimension), None
        selection = Selection.of(rows := self._check_rows(X), kind, sample_weight)
        affinity = kind.build(rows[selection.chosen] if selection else rows, self.subspace_dimension)
        if hasattr(self, "feature_names_in_"):
            affinity.names = self.feature_names_in_[self._column_order()].tolist()
        is_date = [dtype.kind == "M" for dtype in X.dtypes] if isinstance(X, pd.DataFrame) else []
        self._dates = np.array(is_date)[self._column_order()].tolist() if is_date else []
        return affinity, selection

    def _check_rows(self, X: object, reset: bool = True) -> Floats:
        if isinstance(X, pd.DataFrame) and any(isinstance(name, str) for name in X.columns):
            X = X.rename(columns=str)  # scikit-learn refuses a mix of names and numbers.
        try:
            rows = validate_data(
                self, with_times_as_seconds(X), reset=reset, dtype=np.float64, ensure_all_finite=False
            )
        except ValueError as error:
            texts = (
                X.select_dtypes(["object", "string"]).columns.tolist() if isinstance(X, pd.DataFrame) else []
            )
            advice = f" Leave out {texts}, or code them as 0 and 1." * bool(texts)
            raise InputError(
                f"The data must be a table of numbers, one point a row. {error}.{advice}"
            ) from None
        return checked_rows(rows[:, self._column_order()], gaps=True)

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
