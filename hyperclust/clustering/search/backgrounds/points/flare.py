"""Noise that grows along a structure, as an error of so many percent does."""

from dataclasses import dataclass

import numpy as np

from hyperclust.arrays import Floats
from hyperclust.clustering.search import constants


@dataclass(frozen=True, eq=False)
class Flare:
    """The noise at a position, over that at the members' `centre`: 1 + `gradient` · (position − centre)."""

    centre: Floats
    gradient: Floats

    def at(self, positions: Floats) -> Floats:
        rise = np.einsum("a,ai->i", self.gradient, positions - self.centre[:, None])
        return np.clip(1 + rise, constants.NARROWEST, 1 / constants.NARROWEST)


def estimate_flare(positions: Floats, squared: Floats, share: Floats, codimension: int) -> Flare | None:
    """From the members' positions and squared residuals;

    None unless it is clearly likelier than even noise.
    """
    size = share.sum()
    if size < constants.FLARED_POINTS:
        return None
    centre, misses = np.einsum("ai,i->a", positions, share) / size, np.sqrt(squared)
    stretch: Floats
    design, stretch = np.vstack([np.ones(len(share)), positions - centre[:, None]]), np.ones(len(share))

    def log_likelihood(stretch: Floats) -> float:
        """Under Laplace's law, which a few stragglers do not sway."""
        spread = (share * misses / stretch).sum() / size + 1e-300
        return -codimension * float((share * np.log(stretch * spread)).sum())

    even, price = log_likelihood(stretch), constants.FLARE_PRICE + constants.MINGLED_PRICE * size
    for _ in range(3):
        weighted = design * (share / stretch**2)
        normal, moments = np.einsum("ai,bi->ab", weighted, design), np.einsum("ai,i->a", weighted, misses)
        level, *slope = np.linalg.lstsq(normal, moments)[0]
        if not level > 0:
            return None
        flare = Flare(centre, np.array(slope) / level)
        if log_likelihood(stretch := flare.at(positions)) < even + price:
            return None
    return flare
