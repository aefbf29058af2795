"""The affinities that need only the data, by name. A new kind is one new file and one line here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.affinities.circle import CircleAffinity
from hyperclust.affinities.custom import CustomAffinity
from hyperclust.affinities.dissimilarity import Dissimilarity, DissimilarityAffinity
from hyperclust.affinities.explicit import ExplicitAffinity
from hyperclust.affinities.fundamental import FundamentalAffinity
from hyperclust.affinities.gaussian import GaussianAffinity
from hyperclust.affinities.homography import HomographyAffinity
from hyperclust.affinities.hypergraph import as_hypergraph
from hyperclust.affinities.line import LineAffinity
from hyperclust.affinities.plane import PlaneAffinity
from hyperclust.affinities.subspace import SubspaceAffinity
from hyperclust.arrays import Floats
from hyperclust.errors import InputError

AffinityLike = Any
# Dissimilarities multiply up to eight coordinates, which must stay within the range of floats.
LARGEST_VALUE = 1e30

AFFINITIES: dict[str, Callable[[Floats], Affinity]] = {
    "gaussian": GaussianAffinity,
    "line": LineAffinity,
    "circle": CircleAffinity,
    "plane": PlaneAffinity,
    "homography": HomographyAffinity,
    "fundamental": FundamentalAffinity,
}


@dataclass(frozen=True)
class Kind:
    """How to make an affinity from data and the dimension of subspaces."""

    make: Callable[[Any, int], Affinity]
    takes_rows: bool = True

    def build(self, X: object, subspace_dimension: int) -> Affinity:
        """The affinity on this data, before σ_d is set."""
        affinity = self.make(checked_rows(X) if self.takes_rows else X, subspace_dimension)
        if affinity.n_vertices < affinity.order:
            raise InputError(
                f"Too few points: this affinity weighs {affinity.order} at a time, "
                f"and the data has {affinity.n_vertices} sample(s)."
            )
        return affinity


def kind_of(affinity: AffinityLike) -> Kind:
    """The kind that a user's `affinity` argument stands for."""
    if isinstance(affinity, Dissimilarity):
        return Kind(lambda rows, _: DissimilarityAffinity(affinity, rows))
    if not isinstance(affinity, str):
        return Kind(lambda X, _: CustomAffinity(affinity, len(X)), takes_rows=False)
    if affinity == "precomputed":
        return Kind(lambda graph, _: ExplicitAffinity(as_hypergraph(graph)), takes_rows=False)
    if affinity == "subspace":
        return Kind(SubspaceAffinity)
    if affinity in AFFINITIES:
        return Kind(lambda rows, _: AFFINITIES[affinity](rows))
    names = ", ".join(f'"{name}"' for name in [*AFFINITIES, "subspace", "precomputed"])
    raise InputError(f"affinity must be one of {names}, or an object of your own; got {affinity!r}.")


def checked_rows(X: object) -> Floats:
    """A table of numbers, one point a row."""
    try:
        rows = np.asarray(X, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The data must be a table of numbers, one point a row: {error}.") from None
    if rows.ndim != 2 or not rows.size:
        raise InputError(f"The data must be a table of numbers, one point a row; got shape {rows.shape}.")
    if not (rows.max() <= LARGEST_VALUE and rows.min() >= -LARGEST_VALUE):
        bad = np.flatnonzero(~(abs(rows) <= LARGEST_VALUE).all(axis=1))
        raise InputError(
            f"{len(bad)} row(s) hold NaN, infinity or a value beyond ±{LARGEST_VALUE:g}, "
            f"the first at index {bad[0]}. Remove them or fill them in."
        )
    return rows
