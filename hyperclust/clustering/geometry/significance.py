"""Whether a structure has more points than the density beside it explains."""

from math import comb, exp, log, sqrt

import numpy as np

from hyperclust.arrays import Floats, kernel
from hyperclust.clustering.geometry import density
from hyperclust.clustering.geometry.structure import Grower, Structure

# The band must be this much denser than its flank, however many points agree: no background is quite even.
MIN_CONTRAST = 1.5
# Besides its tuple, a structure chose its width and its extent: about this many ways.
STOUT = 12
import os

LOG_CHOICES = log(float(os.environ.get("CH", 3)))


def significance(grower: Grower, structure: Structure, rivals: Floats, own_row: int) -> float:
    """-log10 of the number of structures as striking as this one to expect from the background alone.

    Points count as far as they lie within the extent and no rival explains them. The flank is taken
    at its densest, by side and by distance, so that the edge or the crest of a cloud is no structure.
    """
    affinity, profile, codimension = grower.affinity, structure.profile, grower.affinity.codimension
    members = grower.columns.take(structure.members, axis=1)
    if not affinity.admits(profile.model, members, structure.length, profile.noise):
        return -np.inf
    log_rivals = density.log_rival_densities(rivals, own_row, structure.near)
    unexplained = density.shares(np.full(len(log_rivals), -np.inf), log_rivals, profile.log_background)[1]
    weights = unexplained * np.minimum(1, 0.05 + 2 * structure.presence)
    band = profile.noise * (sqrt(codimension) + 1.2)
    offsets = structure.offsets.take(structure.near, axis=1)
    inner, flanks = _count_cells(offsets, structure.squared, weights, band, 3 * band)

    def log_flank_volume(reach: float) -> float:
        log_ratio = codimension * log(reach / band)
        return log_ratio + log(1 - exp(-log_ratio))

    whole, close = log_flank_volume(profile.reach), log_flank_volume(min(profile.reach, 3 * band))
    cells = [
        (flanks.sum(axis=1).max(), whole - log(2)),
        (flanks[:, 0].sum(), close),
        (flanks[:, 0].max(), close - log(2)),
    ]
    # Rates are per volume of the band. A part of the flank counts only by what is sure to be there.
    log_rate = max(
        log(flanks.sum() + 0.5) - whole,
        *(log(max(count - 1.5 * sqrt(count) - 1, 1e-9)) - volume for count, volume in cells),
    )
    if log(inner + 1e-9) < log_rate + log(MIN_CONTRAST):
        return -np.inf
    evidence = _binomial_evidence(inner - (affinity.order - 1), flanks.sum() + 0.5, log_rate)
    n_points = max(rivals.shape[1], affinity.order)
    if structure.length:
        evidence -= STOUT * (affinity.slenderness * profile.noise / structure.length) ** 2
    return (
        evidence
        - log(
            min(comb(n_points, affinity.order - 1), n_points * comb(len(weights) + 1, affinity.order - 1)) + 1
        )
        - LOG_CHOICES
    ) / log(10)


def _binomial_evidence(inner: float, flank: float, log_expected: float) -> float:
    """-log of the chance of `inner` points or more, where the expectation rests on `flank` points."""
    if inner <= 0 or log(inner) <= log_expected:
        return 0.0
    total, log_odds = inner + flank, log_expected - log(flank)
    log_rest = -np.logaddexp(0, log_odds)
    ratio = inner * (log(inner / total) - log_odds - log_rest) + flank * (log(flank / total) - log_rest)
    return float(ratio + 0.5 * log(max(1, 2 * np.pi * inner * flank / total)))


@kernel
def _count_cells(
    offsets: Floats, squared: Floats, weights: Floats, band: float, close: float
) -> tuple[float, Floats]:
    """The weight within the band, and beyond it by side (rows) and by close or far (columns).

    The sides are divided across the direction in which the flank's points lean.
    """
    lean = np.zeros(len(offsets))
    for i in range(len(squared)):
        if squared[i] >= band * band:
            for axis in range(len(offsets)):
                lean[axis] += weights[i] * offsets[axis, i] / np.sqrt(squared[i])
    inner, flanks = 0.0, np.zeros((2, 2))
    for i in range(len(squared)):
        if squared[i] < band * band:
            inner += weights[i]
        else:
            along = 0.0
            for axis in range(len(offsets)):
                along += lean[axis] * offsets[axis, i]
            flanks[int(along > 0), int(squared[i] > close * close)] += weights[i]
    return inner, flanks
