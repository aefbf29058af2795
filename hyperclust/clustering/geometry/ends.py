"""Where a segment ends. A smoothed density blurs that by several points, each a chance to take in an outlier."""

import numpy as np

from hyperclust.arrays import Floats, kernel

# Ends are sought outwards from the member this far from the last, so gaps further in do not cut a segment.
N_IN_DOUBT = 6


def find_ends(along: Floats, odds: Floats, share: Floats, rate: float) -> tuple[float, float]:
    """The median positions of both ends, for members that arrive at `rate` per unit length.

    `odds` is each point's density under the segment, were it to reach there, over its density otherwise.
    """
    order = np.argsort(along)
    along, odds, share = along[order], odds[order], share[order]
    n_in_doubt = min(N_IN_DOUBT + 0.05 * share.sum(), 0.4 * share.sum())
    return -_upper_end(-along[::-1], odds[::-1].copy(), share[::-1].copy(), rate, n_in_doubt), _upper_end(
        along, odds, share, rate, n_in_doubt
    )


@kernel
def _upper_end(along: Floats, odds: Floats, share: Floats, rate: float, n_in_doubt: float) -> float:
    """The likelihood of an end gains a factor 1 + odds at each point passed, and decays at `rate` between."""
    first, passed = len(along) - 1, 0.0
    while first > 0 and passed < n_in_doubt:
        passed += share[first]
        first -= 1
    n = len(along) - first
    levels, gaps = np.zeros(n), np.full(n, np.inf)
    top = 0.0
    for i in range(1, n):
        gaps[i - 1] = rate * (along[first + i] - along[first + i - 1])
        levels[i] = levels[i - 1] - gaps[i - 1] + np.log1p(odds[first + i])
        top = max(top, levels[i])
    remaining = 0.0
    for i in range(n):
        levels[i] = np.exp(levels[i] - top)
        remaining += 0.5 * levels[i] * -np.expm1(-gaps[i])
    for i in range(n):
        mass = levels[i] * -np.expm1(-gaps[i])
        if mass >= remaining:
            return along[first + i] - np.log1p(-remaining / levels[i]) / rate
        remaining -= mass
    return np.inf
