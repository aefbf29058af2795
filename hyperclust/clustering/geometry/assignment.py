"""Giving every point, seen in the search or not, to the structures that claim it."""

import numpy as np

from hyperclust.affinities.base import BLOCK
from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.geometry.mixture import Component
from hyperclust.clustering.geometry.structure import Profile
from hyperclust.clustering.judge import WORST_FIT, Finding
from hyperclust.clustering.selection import best_claims
from hyperclust.threads import map_blocks


def assign(affinity: GeometricAffinity, component: Component, fewest: int, n_threads: int) -> Finding:
    """A component's members in the whole data. The core's nearest make them up to `fewest`."""
    profile = component.structure.profile
    members, fit = _claim(affinity, profile, affinity.columns, n_threads)
    if len(members) < fewest:
        spare = np.setdiff1d(component.maximum.support, members)
        nearest = np.argsort(affinity.squared_residuals(profile.model[None], affinity.take(spare))[0])
        spare = spare[nearest[: fewest - len(members)]]
        members, fit = np.append(members, spare), np.append(fit, np.full(len(spare), WORST_FIT))
        members, fit = np.sort(members), fit[np.argsort(members)]
    model = affinity.describe(profile.model, affinity.take(members))
    return Finding(component.maximum, members, fit, component.significance, model, profile.noise)


def predict(affinity: GeometricAffinity, profiles: list[Profile | None], rows: Floats) -> Indices:
    """The position of the profile that fits each new row best, or -1."""
    columns = affinity.to_columns(rows)
    nothing = np.zeros(0, np.int64), np.zeros(0)
    claims = (_claim(affinity, profile, columns, 1) if profile else nothing for profile in profiles)
    return best_claims(claims, len(rows))


def _claim(
    affinity: GeometricAffinity, profile: Profile, columns: Floats, n_threads: int
) -> tuple[Indices, Floats]:
    def claim_block(block: slice) -> tuple[Indices, Floats]:
        members, fit = profile.claim(affinity, np.ascontiguousarray(columns[:, block]))
        return members + block.start, fit

    members, fits = zip(*map_blocks(claim_block, columns.shape[1], BLOCK // 2, n_threads), strict=True)
    return np.concatenate(members), np.concatenate(fits)
