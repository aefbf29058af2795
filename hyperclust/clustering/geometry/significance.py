"""Whether a structure has more points than the density beside it explains."""

from math import comb, exp, log, log1p, pi, sqrt

import numpy as np

from hyperclust.arrays import Floats, Indices, kernel
from hyperclust.clustering.geometry import density
from hyperclust.clustering.geometry.structure import Grower, Rivals, Structure

# Besides its tuple, a structure chose its width and its extent. Calibrated on structureless scenes.
LOG_CHOICES = 3.0


def significance(grower: Grower, structure: Structure, rivals: Rivals) -> float:
    """-log10 of the number of structures as striking as this one to expect from the background alone.

    Points count as far as they lie within the extent and no rival explains them. The result is -inf
    for a structure that does not deserve its model's name.
    """
    affinity, profile, near = grower.affinity, structure.profile, structure.near
    members = grower.columns.take(structure.members, axis=1)
    stoutness = affinity.stoutness(profile.model, members, structure.length, profile.noise)
    if structure.size > 0.8 * len(grower.sample):
        # With nothing beside it, only its shape tells a structure from an oblong cloud.
        stoutness *= 1.8
    if not stoutness < 1 or members.shape[1] < affinity.order:
        return -np.inf
    unexplained = density.shares(
        np.full(len(near), -np.inf), rivals.log_density(near), profile.log_background
    )[1]
    weights = unexplained * np.minimum(1, 2 * structure.presence)
    band = profile.noise * (sqrt(affinity.codimension) + 1.2)
    inner, flanks = _count_cells(structure.offsets, near, structure.squared, weights, band)
    # A stout structure's flanks reach past the cloud that it lies in, and so understate the background.
    log_expected = _log_expected(flanks, profile.reach / band, affinity.codimension) + log1p(stoutness**2)
    evidence = _binomial_evidence(inner - (affinity.order - 1), flanks.sum() + 0.5, log_expected)
    n, size = len(grower.sample), affinity.order - 1
    n_tuples = min(comb(n, size), n * comb(len(near), size))
    return (evidence - log(n_tuples) - LOG_CHOICES) / log(10)


def _log_expected(flanks: Floats, reach: float, codimension: int) -> float:
    """The background that the band should hold, given flanks that reach so many band widths.

    The flank is taken on its denser side, by what is sure to be there, so that a cloud's edge is no structure.
    """
    log_volume = codimension * log(reach) + log1p(-(reach**-codimension))
    sure = 2 * (flanks.max() - 1.5 * sqrt(flanks.max()) - 1)
    return log(max(flanks.sum() + 0.5, sure)) - log_volume


def _binomial_evidence(inner: float, flank: float, log_expected: float) -> float:
    """-log of the chance of `inner` points or more, where the expectation rests on `flank` points."""
    if inner <= 0 or log(inner) <= log_expected:
        return 0.0
    total, log_odds = inner + flank, log_expected - log(flank)
    log_rest = -log1p(exp(log_odds))
    ratio = inner * (log(inner / total) - log_odds - log_rest) + flank * (log(flank / total) - log_rest)
    return ratio + 0.5 * log(max(1, 2 * pi * inner * flank / total))


@kernel
def _count_cells(
    offsets: Floats, near: Indices, squared: Floats, weights: Floats, band: float
) -> tuple[float, Floats]:
    """The weight within the band, and beyond it by side.

    The sides are divided across the direction in which the flank's points lean.
    """
    lean = np.zeros(len(offsets))
    for i in range(len(squared)):
        if squared[i] >= band * band:
            for axis in range(len(offsets)):
                lean[axis] += weights[i] * offsets[axis, near[i]] / np.sqrt(squared[i])
    inner, flanks = 0.0, np.zeros(2)
    for i in range(len(squared)):
        if squared[i] < band * band:
            inner += weights[i]
        else:
            along = 0.0
            for axis in range(len(offsets)):
                along += lean[axis] * offsets[axis, near[i]]
            flanks[int(along > 0)] += weights[i]
    return inner, flanks
