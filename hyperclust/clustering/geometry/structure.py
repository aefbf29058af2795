"""Growth: a model, its noise and its extent, fitted against the background beside it.

Near a structure, points are a mixture of its own, its rivals' and an even background. Its own have
a density along the model, estimated from its members, and Student's law across it. Each call of
`refit` is one step of expectation-maximization.
"""

from dataclasses import dataclass
from math import exp, lgamma, log, pi, sqrt

import numpy as np

from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.geometry import density
from hyperclust.clustering.geometry.density import dot
from hyperclust.clustering.geometry.ends import find_ends

MAX_ANCHORS = 200
# The background is counted out to this share of the structure's length.
FLANK = 0.2
W0 = 6
POOL = 20
PW = 10
OUT = 0.01
IN = 1
BIAS = -0.2


@dataclass(frozen=True, eq=False)
class Profile:
    """A structure's density anywhere in space, and the background's beside it.

    Attributes:
        model: As the affinity reads it.
        noise: The scale of the offsets, per coordinate.
        reach: The farthest offset considered.
        anchors: Positions along the model of some members, as columns.
        masses: What each anchor adds to the presence, which is 1 at a typical member.
        bandwidth: How far along the model an anchor is felt.
        log_peak: The log density on the model at full presence.
        log_background: The log density of the background.
    """

    model: Floats
    noise: float
    reach: float
    anchors: Floats
    masses: Floats
    bandwidth: float
    log_peak: float
    log_background: float
    ends: tuple[float, float] | None = None

    def claim(self, affinity: GeometricAffinity, columns: Floats) -> tuple[Indices, Floats]:
        """The points likelier to be the structure's than background, and their log densities."""
        tail, codimension = affinity.tail, affinity.codimension
        widest = tail * (
            exp(min(600, 2 * (self.log_peak - self.log_background - BIAS) / (tail + codimension))) - 1
        )
        positions, offsets = affinity.chart(self.model, columns)
        near, squared = density.within(offsets, min(self.reach, self.noise * sqrt(max(widest, 0))))
        presence = _crowding(positions, near, self.anchors, self.masses, self.bandwidth)
        if self.ends:
            presence = _trimmed(presence, positions[0, near], self.ends)
        log_own = density.log_densities(
            squared, presence, self.log_peak, self.noise, tail, codimension, affinity.faint
        )
        claimed = log_own > self.log_background + BIAS
        return near[claimed], log_own[claimed]


@dataclass(frozen=True, eq=False)
class Structure:
    """A profile, and how it stands on a sample. The arrays cover the `near` points, those within reach.

    Attributes:
        length: The extent's measure, as the side of a cube.
        presence: The density along the model, relative to that at a typical member.
        share: The probability of being the structure's.
    """

    profile: Profile
    length: float
    near: Indices
    offsets: Floats
    squared: Floats
    presence: Floats
    log_density: Floats
    share: Floats
    size: float

    @property
    def members(self) -> Indices:
        return self.near[self.share > 0.5]


@dataclass(frozen=True, eq=False)
class Grower:
    """Fits structures to one sample, given the log densities of their rivals as the rows of a table."""

    affinity: GeometricAffinity
    sample: Indices
    columns: Floats
    least_noise: float
    noises: list[float]
    trim = True

    def refit(self, structure: Structure, rivals: Floats, own_row: int) -> Structure | None:
        """One step from a structure's present shares. None if too little is left of it."""
        profile, affinity = structure.profile, self.affinity
        real = structure.share > 0.02
        members, share = structure.near[real], structure.share[real]
        if structure.size < affinity.order - 0.5:
            return None
        firmness = self.firmness(structure.squared[real], profile.noise)
        model = affinity.refit(profile.model, self.columns.take(members, axis=1), share * firmness)
        return self.weigh(model, members, share, profile.noise, rivals, own_row, structure)

    def weigh(
        self,
        model: Floats,
        members: Indices,
        share: Floats,
        noise: float,
        rivals: Floats,
        own_row: int,
        earlier: Structure | None = None,
    ) -> Structure | None:
        """Estimate noise, extent and background from these members, then every point's share anew."""
        affinity, size = self.affinity, float(share.sum())
        dimension, codimension, tail = affinity.dimension, affinity.codimension, affinity.tail
        if size < affinity.order - 0.5:
            return None
        positions, offsets = affinity.chart(model, self.columns)
        residuals = np.square(offsets.take(members, axis=1)).sum(axis=0)
        freedom = max(codimension * size - affinity.n_parameters, 0.5 * codimension)
        variance = dot(share * self.firmness(residuals, noise), residuals) / freedom
        noise = max(sqrt(_pooled(variance, freedom, self.noises, own_row)), self.least_noise)

        # The sample is in random order, so its first members are a fair few.
        anchors, masses = positions.take(members[:MAX_ANCHORS], axis=1), share[:MAX_ANCHORS]
        bandwidth, typical = self._choose_bandwidth(anchors, masses, earlier)
        if not (typical > 0 and np.isfinite(noise)):
            return None
        measure = masses.sum() / typical * _kernel_volume(dimension) * bandwidth**dimension
        length = measure ** (1 / dimension) if dimension else 0.0
        reach = max(FLANK * length, noise * (sqrt(codimension) + 4))
        near, squared = density.within(offsets, reach)
        presence = _crowding(positions, near, anchors, masses / typical, bandwidth)
        log_peak = log(size / measure) + log_student_peak(tail, codimension, noise)
        log_own = density.log_densities(squared, presence, log_peak, noise, tail, codimension, affinity.faint)

        log_rivals = density.log_rival_densities(rivals, own_row, near)
        log_volume = log(measure) + log_ball(codimension) + codimension * log(reach)
        log_background = log(0.5 + max(presence.sum() - size, 0)) - log_volume
        if earlier is not None:
            log_background = min(log_background + 1, max(log_background - 5, earlier.profile.log_background))
        background = density.shares(log_own, log_rivals, log_background)[1]
        log_background = log(0.5 + dot(background, presence)) - log_volume
        share = density.shares(log_own, log_rivals, log_background)[0]
        ends = None
        if len(positions) == 1 and self.trim:
            along = positions[0, near]
            full = density.log_densities(
                squared, np.ones(len(near)), log_peak, noise, tail, codimension, affinity.faint
            )
            odds = np.exp(np.minimum(full - np.logaddexp(log_rivals, log_background), 50))
            close = odds > 0.01
            if close.sum() > 2:
                ends = find_ends(along[close], odds[close], share[close], size / measure)
                log_own = density.log_densities(
                    squared,
                    _trimmed(presence, along, ends),
                    log_peak,
                    noise,
                    tail,
                    codimension,
                    affinity.faint,
                )
                share = density.shares(log_own, log_rivals, log_background)[0]
        profile = Profile(
            model, noise, reach, anchors, masses / typical, bandwidth, log_peak, log_background, ends
        )
        return Structure(
            profile, length, near, offsets, squared, presence, log_own, share, float(share.sum())
        )

    def firmness(self, squared: Floats, noise: float) -> Floats:
        """The weights that make least squares fit Student's law."""
        return (self.affinity.tail + self.affinity.codimension) / (self.affinity.tail + squared / noise**2)

    def _choose_bandwidth(
        self, anchors: Floats, masses: Floats, earlier: Structure | None
    ) -> tuple[float, float]:
        """A window that holds a set mass of anchors around a typical one, and that mass as measured."""
        dimension, total = self.affinity.dimension, masses.sum()
        if not dimension:
            return 1.0, total
        wanted = min(0.4 * total, W0 + total / 25)
        everyone = np.arange(len(masses))
        if earlier is None:
            bandwidth = 2 * sqrt(anchors.var(axis=1).sum()) * (wanted / total) ** (1 / dimension)
        else:
            bandwidth = earlier.profile.bandwidth
        typical = 0.0
        for _ in range(5):
            typical = dot(density.crowding(anchors, everyone, anchors, masses, bandwidth), masses) / total
            if 0.8 < typical / wanted < 1.25:
                return bandwidth, typical
            measured, bandwidth = bandwidth, bandwidth * min(3, wanted / (typical + 1e-9)) ** (1 / dimension)
        return measured, typical


def _pooled(variance: float, freedom: float, noises: list[float], own_row: int) -> float:
    """Draw a variance towards those of the other structures that it does not clearly differ from."""
    total, mass = variance, 1.0
    for row, other in enumerate(noises):
        if row != own_row and variance > 0:
            weight = min(1.0, POOL / freedom) * exp(-0.5 * log(other**2 / variance) ** 2 * freedom / PW)
            total, mass = total + weight * other**2, mass + weight
    return total / mass


def _trimmed(presence: Floats, along: Floats, ends: tuple[float, float]) -> Floats:
    return np.where((along < ends[0]) | (along > ends[1]), OUT * presence, IN * presence)


def _crowding(positions: Floats, near: Indices, anchors: Floats, masses: Floats, bandwidth: float) -> Floats:
    if not len(positions):
        return np.ones(len(near))
    return density.crowding(positions, near, anchors, masses, bandwidth)


def log_ball(dimension: int) -> float:
    return dimension / 2 * log(pi) - lgamma(dimension / 2 + 1)


def _kernel_volume(dimension: int) -> float:
    return exp(log_ball(dimension)) * 2 / (dimension + 2)


def log_student_peak(tail: float, dimension: int, noise: float) -> float:
    return lgamma((tail + dimension) / 2) - lgamma(tail / 2) - dimension / 2 * log(tail * pi * noise**2)
