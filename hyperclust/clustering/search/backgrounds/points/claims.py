"""Which of the user's points, old or new, a finished structure holds."""

from dataclasses import dataclass

import numpy as np

from hyperclust.affinities.base import BLOCK
from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.search.backgrounds.points.growth import Profile
from hyperclust.clustering.selection import best_claims
from hyperclust.threads import map_blocks


@dataclass(frozen=True, eq=False)
class Claim:
    """A `profile`, which is for columns divided by `units`; and the `model` and `tolerance` in the user's."""

    affinity: GeometricAffinity
    units: Floats
    profile: Profile
    model: Floats
    tolerance: float | None

    def __call__(self, columns: Floats, n_threads: int = 1) -> tuple[Indices, Floats]:
        """The members among these points, and their log densities."""

        def claim_block(block: slice) -> tuple[Indices, Floats]:
            misses = None
            if self.tolerance:
                squared = self.affinity.squared_residuals(
                    self.model[None], np.ascontiguousarray(columns[:, block])
                )
                misses = np.sqrt(squared[0]) / self.tolerance
            members, fit = self.profile.claim(self.affinity, columns[:, block] / self.units[:, None], misses)
            return members + block.start, fit

        members, fits = zip(*map_blocks(claim_block, columns.shape[1], BLOCK // 2, n_threads), strict=True)
        return np.concatenate(members), np.concatenate(fits)


@dataclass(frozen=True, eq=False)
class LikeliestStructure:
    """Gives each new row to the structure under which it is likeliest, or -1 if that is the background."""

    affinity: GeometricAffinity
    claims: list[Claim | None]

    def __call__(self, rows: Floats) -> Indices:
        columns, nothing = self.affinity.to_columns(rows), (np.zeros(0, np.int64), np.zeros(0))
        return best_claims((claim(columns) if claim else nothing for claim in self.claims), len(rows))
