"""Which of the user's points, old or new, a finished structure holds."""

from dataclasses import dataclass

import numpy as np

from hyperclust.affinities.base import BLOCK
from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.search.backgrounds.points.growth import Profile
from hyperclust.clustering.selection import best_claims, labelled_strengths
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
        return best_claims(self._held(rows), len(rows))

    def _held(self, rows: Floats) -> list[tuple[Indices, Floats]]:
        columns, nothing = self.affinity.to_columns(rows), (np.zeros(0, np.int64), np.zeros(0))
        return [claim(columns) if claim else nothing for claim in self.claims]

    def probabilities(self, rows: Floats) -> Floats:
        """Each new row's probability under the structure that takes it."""
        held = self._held(rows)
        shares = zip((members for members, _ in held), self.posteriors(held, len(rows)), strict=True)
        return labelled_strengths(shares, best_claims(held, len(rows)))

    def posteriors(self, held: list[tuple[Indices, Floats]], n: int) -> list[Floats]:
        """From each structure's members and log densities, their probability against all else."""
        floors = (claim.profile.log_background if claim else 0 for claim in self.claims)
        odds = [np.exp(np.minimum(fit - floor, 300)) for (_, fit), floor in zip(held, floors, strict=True)]
        total = np.ones(n)
        for (members, _), own in zip(held, odds, strict=True):
            total[members] += own
        return [own / total[members] for (members, _), own in zip(held, odds, strict=True)]
