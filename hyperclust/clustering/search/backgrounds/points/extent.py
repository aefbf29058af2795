"""Where along its model a structure's points are."""

from dataclasses import dataclass
from math import exp

import numpy as np

from hyperclust.arrays import Floats, Indices, kernel
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.backgrounds.points.density import dot, kernel_sums, log_ball

# A segment's ends are sought outwards from the member this far from the last, so inner gaps do not cut it.
N_IN_DOUBT = 6
PRESENCE_PAST_ENDS = 0.01


@dataclass(frozen=True, eq=False)
class Extent:
    """A kernel estimate of the density along a model, relative to that at a typical member.

    Attributes:
        anchors: The positions of some members, as columns.
        masses: What each anchor adds to the presence.
        bandwidth: How far an anchor is felt.
        measure: The length, area or volume that the members would fill at the typical density.
    """

    anchors: Floats
    masses: Floats
    bandwidth: float
    measure: float

    def presence(self, positions: Floats, near: Indices) -> Floats:
        """About 1 within the structure and 0 away from it, at the `near` positions."""
        return kernel_sums(positions, near, self.anchors, self.masses, self.bandwidth)


def estimate_extent(
    positions: Floats, members: Indices, share: Floats, dimension: int, earlier: Extent | None
) -> Extent | None:
    """Widen or narrow the kernel until it holds a set mass around a typical member; None if it holds none."""
    # The sample is in random order, so its first members are a fair few.
    anchors, masses = positions.take(members[: constants.ANCHORS], axis=1), share[: constants.ANCHORS]
    total = masses.sum()
    wanted = min(0.4 * total, constants.KERNEL_MASS + total / constants.KERNEL_SHARE)
    if earlier:
        bandwidth = earlier.bandwidth
    else:
        bandwidth = 2 * anchors.var(axis=1).sum() ** 0.5 * (wanted / total) ** (1 / dimension)
    everyone = np.arange(len(masses))
    for attempts_left in range(4, -1, -1):
        typical = dot(kernel_sums(anchors, everyone, anchors, masses, bandwidth), masses) / total
        if 0.8 < typical / wanted < 1.25 or not attempts_left:
            break
        bandwidth *= min(3, wanted / (typical + 1e-9)) ** (1 / dimension)
    if not typical > 0:
        return None
    kernel_volume = exp(log_ball(dimension)) * 2 / (dimension + 2) * bandwidth**dimension
    return Extent(anchors, masses / typical, bandwidth, total / typical * kernel_volume)


def find_ends(along: Floats, log_odds: Floats, share: Floats, rate: float) -> tuple[float, float]:
    """The median positions of a segment's ends, which the kernel blurs by several points.

    Members arrive at `rate` per unit of length. `log_odds` compares each point's density under
    the segment, were it to reach that far, with its density otherwise.
    """
    telling = np.flatnonzero(log_odds > -5)
    if len(telling) < 3:
        return -np.inf, np.inf
    order = telling[along[telling].argsort()]
    return -_far_end(along, log_odds, share, order[::-1].copy(), -rate), _far_end(
        along, log_odds, share, order, rate
    )


@kernel
def trimmed(presence: Floats, along: Floats, ends: tuple[float, float]) -> Floats:
    result = np.empty(len(presence))
    for i in range(len(presence)):
        result[i] = presence[i] * (1.0 if ends[0] <= along[i] <= ends[1] else PRESENCE_PAST_ENDS)
    return result


@kernel
def _far_end(along: Floats, log_odds: Floats, share: Floats, order: Indices, rate: float) -> float:
    """An end's likelihood gains a factor 1 + odds at each point passed, and decays at the rate between.

    A negative rate walks downwards, and returns the end negated.
    """
    size = 0.0
    for point in order:
        size += share[point]
    first, passed = len(order) - 1, 0.0
    while first > 0 and passed < min(N_IN_DOUBT + 0.05 * size, 0.4 * size):
        passed += share[order[first]]
        first -= 1
    order = order[first:]
    levels, stopping = np.zeros(len(order)), np.ones(len(order))
    top = 0.0
    for i in range(1, len(order)):
        gap = rate * (along[order[i]] - along[order[i - 1]])
        stopping[i - 1] = -np.expm1(-gap)
        levels[i] = levels[i - 1] - gap + np.log1p(np.exp(min(log_odds[order[i]], 50.0)))
        top = max(top, levels[i])
    remaining = 0.0
    for i in range(len(order)):
        levels[i] = np.exp(levels[i] - top)
        remaining += 0.5 * levels[i] * stopping[i]
    for i in range(len(order)):
        if levels[i] * stopping[i] >= remaining:
            return (rate * along[order[i]] - np.log1p(-remaining / levels[i])) / abs(rate)
        remaining -= levels[i] * stopping[i]
    return np.inf
