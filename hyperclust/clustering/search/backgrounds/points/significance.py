"""Whether a structure has more points than the density beside it explains."""

from math import comb, exp, log, log1p, pi, sqrt

import numpy as np

from hyperclust.arrays import Floats, Indices, kernel
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.backgrounds.points import density
from hyperclust.clustering.search.backgrounds.points.growth import MixtureFit, Structure
from hyperclust.clustering.search.backgrounds.points.rivalry import Rivals


def significance(em: MixtureFit, structure: Structure, rivals: Rivals) -> float:
    """-log10 of the number of structures as striking as this one to expect from the background alone.

    Points count as far as they lie within the extent and no rival explains them. The result is -inf
    for a structure that does not deserve its model's name.
    """
    affinity, profile, near = em.affinity, structure.profile, structure.near
    members = em.columns.take(structure.members, axis=1)
    thickness = affinity.thickness(profile.model, members, structure.length, profile.noise)
    if structure.size > constants.ALONE * len(em.sample):
        # With nothing beside it, only its shape tells a structure from an oblong cloud.
        thickness *= constants.ALONE_SLENDERNESS
    if not thickness < 1 or members.shape[1] < affinity.order:
        return -np.inf
    if em.is_unscaled and _is_cloud(structure):
        return -np.inf
    unexplained = density.shares(
        np.full(len(near), -np.inf), rivals.log_density(near), profile.log_background
    )[1]
    weights = unexplained * np.minimum(1, 2 * structure.presence)
    band = profile.noise * (sqrt(affinity.codimension) + constants.BAND)
    inner, sidebands = _count_cells(
        structure.offsets, near, structure.squared, weights, band, constants.CLOSE * band
    )
    # A thick structure's sidebands reach past the cloud that it lies in, and so understate the background.
    log_expected = _log_expected(sidebands, profile.reach / band, affinity.codimension) + log1p(thickness**2)
    surprise = _log_improbability(
        inner - (size := affinity.n_fixing(profile.model)), sidebands.sum() + 0.5, log_expected
    )
    surprise /= 1 if affinity.contiguous else _clump_size(structure, affinity.dimension)
    n = len(em.sample)
    n_tuples = min(comb(n, size), n * comb(len(near), size))
    return (surprise - log(n_tuples) - constants.LOG_CHOICES) / log(10)


def _clump_size(structure: Structure, dimension: int) -> float:
    """How many members lie together as a rule. A clump that happens to be on a model is one accident."""
    members = structure.members[: constants.ANCHORS]
    positions, ones = structure.positions.take(members, axis=1), np.ones(len(members))
    reach = constants.CLUMP * structure.profile.noise
    close, around = (
        density.kernel_sums(positions, np.arange(len(ones)), positions, ones, scale * reach).mean()
        for scale in (1, constants.AROUND_CLUMP)
    )
    even = (around - close) / (constants.AROUND_CLUMP**dimension - 1)
    excess = close - constants.CLUMP_CONTRAST * even - constants.SURE_DEVIATIONS * sqrt(2 * close / len(ones))
    # The excess is about a third of a clump, and of a large structure only some members are counted.
    return 1 + 3 * max(excess, 0) * len(structure.members) / len(ones)


def _is_cloud(structure: Structure) -> bool:
    """Whether it would be a box or a blob in other units.

    A true stripe is even along, and bell-shaped across.
    """

    def evenness(columns: Floats) -> float:
        """The log-likelihood of a uniform law over a normal one, along the widest direction."""
        values = columns[np.ptp(columns, axis=1).argmax()]
        n = len(values)
        return n * log(
            values.std() * sqrt(2 * pi * exp(1)) * (n - 1) / (np.ptp(values) * (n + 1) + 1e-300) + 1e-300
        )

    along, across = (
        each.take(structure.members, axis=1) for each in (structure.positions, structure.offsets)
    )
    # Rounding and tilt blunt a box's edges, but leave it without tails.
    widest = across[np.ptp(across, axis=1).argmax()]
    kurtosis = np.mean((widest - widest.mean()) ** 4) / (widest.var() ** 2 + 1e-300)
    is_tailless = kurtosis < 3 - constants.CLOUD_TAILS * sqrt(24 / len(widest)) and np.ptp(widest) > 0
    return is_tailless or evenness(along) < -constants.CLOUD_ODDS or evenness(across) > constants.CLOUD_ODDS


def _log_expected(sidebands: Floats, reach: float, codimension: int) -> float:
    """The background that the band should hold, given sidebands that reach so many band widths.

    The sideband is taken at its densest, by side and by distance, so that the edge or the crest of a
    cloud is no structure. A part of it counts only by what is sure to be there.
    """
    whole, close = (
        codimension * log(ratio) + log1p(-(ratio**-codimension))
        for ratio in (reach, min(reach, constants.CLOSE))
    )
    (left_close, left_far), (right_close, right_far) = sidebands.tolist()
    left, right = left_close + left_far, right_close + right_far
    parts = [
        (max(left, right), whole - log(2)),
        (left_close + right_close, close),
        (max(left_close, right_close), close - log(2)),
    ]
    sure = (
        log(max(count - constants.SURE_DEVIATIONS * sqrt(count) - 1, 1e-9)) - log_volume
        for count, log_volume in parts
    )
    return max(log(left + right + 0.5) - whole, *sure)


def _log_improbability(inner: float, sideband: float, log_expected: float) -> float:
    """-log of the chance of `inner` points or more, where the expectation rests on `sideband` points."""
    if inner <= 0 or log(inner) <= log_expected + log(constants.LEAST_CONTRAST):
        return 0.0
    total, log_odds = inner + sideband, log_expected - log(sideband)
    log_rest = -log1p(exp(log_odds))
    ratio = inner * (log(inner / total) - log_odds - log_rest) + sideband * (log(sideband / total) - log_rest)
    return ratio + 0.5 * log(max(1, 2 * pi * inner * sideband / total))


@kernel
def _count_cells(
    offsets: Floats, near: Indices, squared: Floats, weights: Floats, band: float, close: float
) -> tuple[float, Floats]:
    """The weight within the band, and beyond it by side (rows) and by close or far (columns).

    The sides are divided across the direction in which the sideband's points lean.
    """
    lean = np.zeros(len(offsets))
    for i in range(len(squared)):
        if squared[i] >= band * band:
            for axis in range(len(offsets)):
                lean[axis] += weights[i] * offsets[axis, near[i]] / np.sqrt(squared[i])
    inner, sidebands = 0.0, np.zeros((2, 2))
    for i in range(len(squared)):
        if squared[i] < band * band:
            inner += weights[i]
        else:
            along = 0.0
            for axis in range(len(offsets)):
                along += lean[axis] * offsets[axis, near[i]]
            sidebands[int(along > 0), int(squared[i] > close * close)] += weights[i]
    return inner, sidebands
