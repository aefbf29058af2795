"""Which of the user's rows are fitted, and how often: missing values, and sample weights."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from hyperclust.affinities.kind import Kind
from hyperclust.affinities.renumbered import RenumberedAffinity
from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.clustering.result import Cluster, Clustering
from hyperclust.clustering.search.backgrounds.points.claims import LikeliestStructure
from hyperclust.errors import InputError
from hyperclust.solver.objective import Objective

# Weights that sum to more than this, and than the rows, are scaled down. A density needs far fewer.
MOST_COPIES = 200_000


def complete(rows: Floats, kind: Kind) -> Mask:
    """The rows with no value missing. A track may have gaps."""
    return np.ones(len(rows), bool) if kind.data == "tracks" else ~np.isnan(np.einsum("ij->i", rows))


@dataclass(frozen=True, eq=False)
class Selection:
    """The vertices of a fit are the `chosen` of the `rows`, ascending, and may repeat."""

    rows: Floats
    chosen: Indices
    is_complete: Mask

    @classmethod
    def of(cls, rows: Floats, kind: Kind, sample_weight: ArrayLike | None) -> Self | None:
        """None if every row counts once."""
        is_complete = complete(rows, kind)
        copies: np.ndarray = is_complete
        if not is_complete.any():
            raise InputError("Every row has a missing value (NaN). Leave out the columns that are empty.")
        if sample_weight is not None:
            copies = _copies(rows, _checked(sample_weight, is_complete), kind)
        return None if (copies == 1).all() else cls(rows, np.arange(len(rows)).repeat(copies), is_complete)

    @cached_property
    def places(self) -> Indices:
        """Each row's first vertex, or -1."""
        places = np.full(len(self.rows), -1)
        rows, firsts = np.unique(self.chosen, return_index=True)
        places[rows] = firsts
        return places

    def restored(self, found: Clustering) -> Clustering:
        """A clustering of the vertices as one of the rows. Those too light to be fitted are predicted."""
        labels = np.append(found.labels, -1)[self.places]
        light = np.flatnonzero(self.is_complete & (self.places < 0))
        if len(light) and found.predictor:
            labels[light] = found.predictor(self.rows[light])
        clusters, strengths = [], []
        for label, (cluster, strength) in enumerate(zip(found.clusters, found.strengths, strict=True)):
            joining = light[labels[light] == label]
            members, firsts = np.unique(np.append(self.chosen[cluster.members], joining), return_index=True)
            clusters.append(replace(self._with_rows_as_core(cluster), members=members))
            likened = self._likened(found, cluster.members, strength, joining)
            strengths.append(np.append(strength, likened)[firsts])
        objective = Objective.of(RenumberedAffinity(found.objective.affinity, self.places, self.rows))
        return replace(found, objective=objective, clusters=clusters, labels=labels, strengths=strengths)

    def _likened(self, found: Clustering, members: Indices, strength: Floats, joining: Indices) -> Floats:
        """Each joining row's probability, or else the strength of members that lie as far from the model."""
        affinity, rows = found.objective.affinity, self.rows[joining]
        if not len(joining):
            return np.zeros(0)
        if isinstance(found.predictor, LikeliestStructure):
            return found.predictor.probabilities(rows)
        known, new = affinity.distances(members)[members], affinity.distances(members, rows)
        return np.interp(new, np.sort(known), np.sort(strength)[::-1])

    def _with_rows_as_core(self, cluster: Cluster) -> Cluster:
        if cluster.core is None:
            return cluster
        core, slots = np.unique(self.chosen[cluster.core], return_inverse=True)
        return replace(cluster, core=core, weights=np.bincount(slots, cluster.weights).astype(float))


def _checked(sample_weight: ArrayLike, is_complete: Mask) -> Floats:
    try:
        weights = np.asarray(sample_weight, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"sample_weight must hold numbers: {error}.") from None
    if weights.shape not in ((), is_complete.shape):
        raise InputError(f"sample_weight must have one number for each of {len(is_complete):,} rows.")
    weights = np.where(is_complete, weights, 0)
    if not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise InputError("sample_weight must be finite and not negative, with not every weight zero.")
    return weights


def _copies(rows: Floats, weights: Floats, kind: Kind) -> Indices:
    """A weight is so many copies of its row. Fractions are carried over to the next row in sorted order."""
    is_weighty = weights > 0
    if not kind.counts_mass:
        if np.ptp(weights[is_weighty]):
            raise InputError(
                f'Unequal weights in sample_weight have a meaning only for "gaussian": a {kind.noun} is '
                "judged by how many different rows agree on it. A weight of 0 leaves a row out of the fit."
            )
        return is_weighty.astype(np.int64)
    most = max(MOST_COPIES, 2 * len(rows))
    if weights.max() <= most and weights.sum() <= most and not (weights % 1).any():
        return weights.astype(np.int64)
    order, shares = np.lexsort((weights, *rows.T)), weights / weights.max()
    total = max(np.count_nonzero(is_weighty), min(weights.max(), most / shares.sum()) * shares.sum())
    copies = np.empty(len(rows), np.int64)
    copies[order] = np.diff((shares[order].cumsum() * (total / shares.sum())).round(), prepend=0)
    return copies
