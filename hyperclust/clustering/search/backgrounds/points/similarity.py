"""Structures of one scene often share their noise and their size, though they need not."""

from math import exp, log, sqrt
from typing import NamedTuple

from hyperclust.clustering.search import constants


class Traits(NamedTuple):
    noise: float
    size: float


def similarity(traits: Traits, peers: list[Traits]) -> float:
    """From 0 to 1: how well the nearest peer matches. Size matters as far as the peers agree on theirs."""
    sizes = [log(peer.size) for peer in peers]
    size_spread = max(constants.SPREAD, 0.7 * (max(sizes, default=0) - min(sizes, default=0)))
    gaps = (
        (log(traits.noise / peer.noise) / constants.SPREAD) ** 2
        + (log(traits.size / peer.size) / size_spread) ** 2
        for peer in peers
    )
    return exp(-0.5 * min(gaps, default=1e3)) * sqrt(constants.SPREAD / size_spread)


def pooled_noise(traits: Traits, freedom: float, peers: list[Traits]) -> float:
    """A noise drawn towards those of the peers that it does not clearly differ from.

    A much larger peer is left out: it may be two structures in one wider band.
    """
    total, mass = traits.noise**2, 1.0
    for peer in peers:
        if peer.size < constants.LARGER_PEER * traits.size or peer.noise < traits.noise:
            weight = min(1.0, constants.POOLED_FREEDOM / freedom) * exp(
                -(log(peer.noise / traits.noise) ** 2) * freedom / 5
            )
            total, mass = total + weight * peer.noise**2, mass + weight
    return sqrt(total / mass)
