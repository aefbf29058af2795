"""Growth: a model, its noise and its extent, fitted against the background beside it.

Near a structure, points are a mixture of its own, its rivals' and an even background. Its own have
a density along the model, estimated from its members, and Student's law across it. Each `refit`
is one step of expectation-maximization.
"""

from dataclasses import dataclass
from functools import cached_property
from math import exp, isfinite, log, sqrt

import numpy as np
import scipy

from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.backgrounds.points import density
from hyperclust.clustering.search.backgrounds.points.density import dot, log_ball, log_student_peak
from hyperclust.clustering.search.backgrounds.points.extent import Extent, estimate_extent, find_ends, trimmed
from hyperclust.clustering.search.backgrounds.points.flare import Flare, estimate_flare
from hyperclust.clustering.search.backgrounds.points.rivalry import Rivals
from hyperclust.clustering.search.backgrounds.points.similarity import Traits, pooled_noise


@dataclass(frozen=True, eq=False)
class Profile:
    """A structure's density anywhere in space, and the background's beside it.

    Attributes:
        model: As the affinity reads it.
        noise: The scale of the offsets, per coordinate.
        reach: The farthest offset considered.
        ends: For a segment, its lowest and highest position.
        log_peak: The log density on the model at full presence.
        log_background: The log density of the background.
        flare: How the noise grows along it, if it does. Offsets are then measured in the local noise.
    """

    model: Floats
    noise: float
    reach: float
    extent: Extent
    ends: tuple[float, float] | None
    log_peak: float
    log_background: float
    flare: Flare | None = None

    def claim(
        self, affinity: GeometricAffinity, columns: Floats, misses: Floats | None = None
    ) -> tuple[Indices, Floats]:
        """The points likelier to be the structure's than background, and their log densities.

        Under a tolerance, `misses` holds each point's distance to the model in units of it.
        """
        tail, codimension, least = affinity.tail, affinity.codimension, self.log_background
        positions, offsets = affinity.chart(self.model, columns)
        stretch = _stretch(self.flare, positions, offsets)
        if misses is None:
            narrowest = codimension * log(constants.NARROWEST) if self.flare else 0
            widest = tail * (
                exp(min(600, 2 * (self.log_peak - narrowest - least) / (tail + codimension))) - 1
            )
            near, squared = density.within(offsets, min(self.reach, self.noise * sqrt(max(widest, 0))))
        else:
            near = np.flatnonzero(misses < constants.SLACK)
            squared = np.square(offsets[:, near]).sum(axis=0)
        presence = self.extent.presence(positions, near)
        if self.ends:
            presence = trimmed(presence, positions[0].take(near), self.ends)
        across = density.log_across(squared, self.log_peak, self.noise, tail, codimension)
        if stretch is not None:
            across -= codimension * np.log(stretch[near])
        log_own = density.log_along(across, presence, affinity.faint)
        claimed = log_own > least
        if misses is not None:
            # Within the tolerance only the extent is left to judge: as if the point lay on the model.
            claimed |= (misses[near] < 1) & (log_own - across + self.log_peak > least)
        return near[claimed], log_own[claimed]


def _stretch(flare: Flare | None, positions: Floats, offsets: Floats) -> Floats | None:
    """The local noise over the middle's, by which the offsets are divided in place."""
    if flare is None:
        return None
    offsets /= (stretch := flare.at(positions))
    return stretch


@dataclass(frozen=True, eq=False)
class Structure:
    """A profile, and how it stands on a sample. The arrays after `offsets` cover the `near` points only.

    Attributes:
        length: The extent's measure, as the side of a cube.
        near: The points within reach.
        squared: Their squared residuals.
        share: Their probability of being the structure's.
        size: The sum of the shares.
    """

    profile: Profile
    length: float
    positions: Floats
    offsets: Floats
    near: Indices
    squared: Floats
    presence: Floats
    log_density: Floats
    share: Floats
    size: float

    @cached_property
    def members(self) -> Indices:
        return self.near[self.share > 0.5]

    @cached_property
    def traits(self) -> Traits:
        return Traits(self.profile.noise, self.size + 1e-9)

    @cached_property
    def is_thick(self) -> bool:
        """Whether it may be many finer structures: very wide, or wide and missed alike by neighbours."""
        slenderness = self.length / self.profile.noise
        if len(self.members) < constants.THICK_POINTS or slenderness > constants.THICK:
            return False
        if slenderness < constants.VERY_THICK:
            return True
        places, offsets = (
            each.take(self.members[: constants.SEARCHED], axis=1) for each in (self.positions, self.offsets)
        )
        some = np.arange(constants.THICK_POINTS)
        distances = scipy.spatial.distance.cdist(places.T[some], places.T, "sqeuclidean")
        distances[some, some] = np.inf
        own, neighbours = offsets[:, some], offsets[:, distances.argmin(axis=1)]
        return bool((own * neighbours).sum() > constants.BENT * np.square(own).sum())


@dataclass(frozen=True, eq=False)
class MixtureFit:
    """Fits structures to one sample of the vertices. None means that too little is left of one.

    `is_unscaled` says that the columns, which may be in any units, have been left in the user's.
    """

    affinity: GeometricAffinity
    sample: Indices
    columns: Floats
    least_noise: float
    is_unscaled: bool = False

    def refit(self, structure: Structure, rivals: Rivals) -> Structure | None:
        """One step from a structure's present shares."""
        if structure.size < self.affinity.order - 0.5:
            return None
        profile, real = structure.profile, np.flatnonzero(structure.share > 0.02)
        members, share = structure.near[real], structure.share[real]
        weights = share * self.robust_weights(structure.squared[real], profile.noise)
        if profile.flare:
            weights /= profile.flare.at(structure.positions.take(members, axis=1)) ** 2
        model = self.affinity.refit(profile.model, self.columns.take(members, axis=1), weights)
        return self.weigh(model, members, share, profile.noise, rivals, profile)

    def weigh(
        self,
        model: Floats,
        members: Indices,
        share: Floats,
        noise: float,
        rivals: Rivals,
        earlier: Profile | None = None,
    ) -> Structure | None:
        """Estimate noise, extent and background from these members, then every point's share anew."""
        affinity, size = self.affinity, float(share.sum())
        dimension, codimension = affinity.dimension, affinity.codimension
        if size < affinity.order - 0.5:
            return None
        positions, offsets = affinity.chart(model, self.columns)
        flare = None
        if not affinity.contiguous and size >= constants.FLARED_POINTS:
            squared = np.square(offsets.take(members, axis=1)).sum(axis=0)
            flare = estimate_flare(positions.take(members, axis=1), squared, share, codimension)
        stretch = _stretch(flare, positions, offsets)
        noise = self._noise(offsets, members, share, noise, rivals)
        extent = estimate_extent(positions, members, share, dimension, earlier.extent if earlier else None)
        if extent is None or not isfinite(noise):
            return None

        length = extent.measure ** (1 / dimension)
        least_reach = noise * (sqrt(codimension) + constants.SIDEBAND_NOISES)
        near, squared = density.within(offsets, reach := max(constants.SIDEBAND * length, least_reach))
        # In a crowded scene a narrower sideband measures the background as well.
        if len(near) > 2 * (enough := constants.SIDEBAND_POINTS + constants.SIDEBAND_SIZES * size):
            reach = max(reach * (enough / len(near)) ** (1 / codimension), min(reach, 4 * least_reach))
            near, squared = near[is_near := squared < reach**2], squared[is_near]
        presence = extent.presence(positions, near)
        log_peak = log(size / extent.measure) + log_student_peak(affinity.tail, codimension, noise)
        across = density.log_across(squared, log_peak, noise, affinity.tail, codimension)
        if stretch is not None:
            across -= codimension * np.log(stretch[near])
        log_own, log_rivals = density.log_along(across, presence, affinity.faint), rivals.log_density(near)

        # Half a point stands in for a background that is not seen at all.
        log_volume = log(extent.measure) + log_ball(codimension) + codimension * log(reach)
        log_background = log(0.5 + max(presence.sum() - size, 0)) - log_volume
        if earlier:
            log_background = min(log_background + 1, max(log_background - 5, earlier.log_background))
        log_background = (
            log(0.5 + dot(density.shares(log_own, log_rivals, log_background)[1], presence)) - log_volume
        )
        share = density.shares(log_own, log_rivals, log_background)[0]

        ends = None
        if len(positions) == 1:
            along = positions[0].take(near)
            ends = find_ends(
                along, across - np.maximum(log_rivals, log_background), share, size / extent.measure
            )
            log_own = density.log_along(across, trimmed(presence, along, ends), affinity.faint)
            share = density.shares(log_own, log_rivals, log_background)[0]
        profile = Profile(model, noise, reach, extent, ends, log_peak, log_background, flare)
        return Structure(
            profile, length, positions, offsets, near, squared, presence, log_own, share, float(share.sum())
        )

    def robust_weights(self, squared: Floats, noise: float) -> Floats:
        """The weights that make least squares fit Student's law."""
        tail = self.affinity.tail
        return (tail + self.affinity.codimension) * noise**2 / (tail * noise**2 + squared)

    def _noise(self, offsets: Floats, members: Indices, share: Floats, noise: float, rivals: Rivals) -> float:
        codimension = self.affinity.codimension
        squared = density.within(offsets.take(members, axis=1), np.inf)[1]
        if len(squared) < len(members):
            return np.inf
        freedom = max(codimension * share.sum() - self.affinity.n_parameters, 0.5 * codimension)
        variance = dot(share * self.robust_weights(squared, noise), squared) / freedom
        own = Traits(max(sqrt(variance), self.least_noise), float(share.sum()))
        return pooled_noise(own, freedom, rivals.traits)
