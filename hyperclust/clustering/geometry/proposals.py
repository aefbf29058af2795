"""Where to start, and at what scale: tuples whose model has more points near it than beside it."""

from dataclasses import dataclass
from math import comb, log, log2

import numpy as np
from scipy.special import xlogy

from hyperclust.affinities.base import BLOCK
from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices, Mask, kernel
from hyperclust.clustering.geometry.sampling import radius
from hyperclust.clustering.judge import Settings
from hyperclust.threads import map_blocks

# One round computes at most this many residuals, of up to four coordinates.
MAX_RESIDUALS = 8_000_000
SHORTLIST = 160
# Bands are compared with flanks this many bins wider; a bin doubles the squared residual.
FLANK_BINS = 4
MIN_CONTRAST = 1.4
# Bands this many bins under the horizon and finer rank alike, or a few exact coincidences would lead.
FINEST_RANKED = 15


@dataclass(frozen=True, eq=False)
class Proposal:
    """A model with an excess of points within `width` of it. `inside` marks them among those searched."""

    model: Floats
    width: float
    evidence: float
    excess: float
    inside: Mask
    #: Whether the band is so narrow that leaving it out spares any other structure.
    is_fine: bool


class Proposals:
    """One round of random tuples among `vertices`, each judged at every scale at once."""

    def __init__(
        self,
        affinity: GeometricAffinity,
        vertices: Indices,
        least_noise: float,
        settings: Settings,
        lenient: bool,
    ) -> None:
        self.vertices = vertices
        self._affinity = affinity
        columns = affinity.take(vertices)
        n, size = len(vertices), affinity.order - 1
        # Bin b holds the squared residuals under 2^(b + 1) units.
        finest = (2 * least_noise) ** 2 * affinity.codimension
        widest = max((affinity.horizon * radius(columns)) ** 2 / 1.4, 64 * finest)
        self._n_bins = min(60, int(log2(widest / finest)))
        self._unit = max(finest, widest / 2**self._n_bins)
        self._x_log_x = xlogy(np.arange(n + 1), np.arange(n + 1))

        n_tuples = min(_count_tuples(n, size, len(columns)), affinity.max_tuples)
        # The more points, the more the slightest unevenness of the background counts as evidence.
        self._threshold = 0.0 if lenient else log(n_tuples) + 2 + n / 500
        heads = draw_tuples(columns, size, n_tuples, 64, int(settings.rng.integers(2**62)))
        heads = vertices[heads]
        plausible = affinity.plausible(heads)
        models = affinity.through(heads[plausible] if plausible.any() else heads[:1])

        def priorities(block: slice) -> Floats:
            return self._scan(affinity.squared_residuals(models[block], columns))[0]

        priority = np.concatenate(map_blocks(priorities, len(models), max(1, BLOCK // n), settings.n_threads))
        best = np.argsort(-priority, kind="stable")[:SHORTLIST]
        self._models = models[best[priority[best] > 0]]
        self._squared = affinity.squared_residuals(self._models, columns)

    def best(self, free: Mask) -> Proposal | None:
        """The most promising model, counting only the `free` vertices. Fine structures come before coarse."""
        priority, bins, evidence, excess = self._scan(self._squared.compress(free, axis=1))
        if not priority.any():
            return None
        row = priority.argmax()
        squared_width = self._unit * 2.0 ** (bins[row] + 1)
        inside = self._squared[row] < squared_width
        return Proposal(
            self._models[row],
            squared_width**0.5,
            evidence[row],
            excess[row],
            inside,
            bins[row] < self._n_bins - 6,
        )

    def _scan(self, squared: Floats) -> tuple[Floats, Indices, Floats, Floats]:
        """Each row's best band. The residuals are overwritten."""
        affinity = self._affinity
        squared *= 1 / self._unit
        counts = _count_within(squared.view(np.int64), self._n_bins, affinity.order - 1)
        return _finest_bands(counts, affinity.codimension, self._threshold, self._x_log_x)


def _count_tuples(n: int, size: int, n_coordinates: int) -> int:
    """Enough that some tuple falls within the smallest structure that could stand out of n points."""
    smallest = 12 + n / 40
    wanted = 6 * max(n / smallest, 1) ** size
    return int(max(min(wanted, MAX_RESIDUALS / (n * max(1, n_coordinates / 4))), min(120, 2 * comb(n, size))))


@kernel
def draw_tuples(columns: Floats, size: int, count: int, most_rivals: int, state: int) -> Indices:
    """A random vertex and partners that are each the nearest of 1, 4, 16 or 64 random others.

    That mixes far tuples, which fix a long structure well, with near ones, which small structures need.
    """
    n_coordinates, n = columns.shape
    tuples = np.empty((count, size), np.int64)
    for row in range(count):
        n_rivals = min(4 ** max(0, row % 5 - 1), most_rivals, 1 + n // (size + 4))
        for slot in range(size):
            nearest, n_seen = np.inf, 0
            while n_seen < (n_rivals if slot else 1):
                state = state * 6364136223846793005 + 1442695040888963407
                vertex = (((state >> 33) & 0x7FFFFFFF) * n) >> 31
                repeated = False
                for earlier in range(slot):
                    repeated |= tuples[row, earlier] == vertex
                if not repeated:
                    n_seen += 1
                    distance = 0.0
                    for axis in range(n_coordinates if slot else 0):
                        distance += (columns[axis, vertex] - columns[axis, tuples[row, 0]]) ** 2
                    if distance < nearest:
                        nearest, tuples[row, slot] = distance, vertex
    return tuples


@kernel
def _count_within(bits: Indices, n_bins: int, n_fitted: int) -> Indices:
    """How many squared residuals are under each power of two, less the points that fixed the model.

    A float's exponent field is its logarithm, at the price of a shift.
    """
    counts = np.empty((len(bits), n_bins), np.int32)
    # Two tallies, so that a run of points in one bin does not wait on one counter.
    tallies = np.zeros((2, 64), np.int32)
    for row in range(len(bits)):
        for i in range(bits.shape[1]):
            tallies[i & 1, min(max(((bits[row, i] >> 52) & 0x7FF) - 1023, 0), 63)] += 1
        total = -n_fitted
        for level in range(n_bins):
            total += tallies[0, level] + tallies[1, level]
            counts[row, level] = max(total, 0)
            tallies[0, level] = tallies[1, level] = 0
    return counts


@kernel
def _finest_bands(
    counts: Indices, codimension: int, threshold: float, x_log_x: Floats
) -> tuple[Floats, Indices, Floats, Floats]:
    """For each model, the finest band at which the evidence peaks above the threshold.

    Under a locally even background, the share of a wide band's points that fall in a narrow one is
    the ratio of their volumes. The evidence is the binomial log-likelihood ratio against that.
    """
    n_models, n_bins = counts.shape
    priority, evidence, excess = np.zeros(n_models), np.zeros(n_models), np.zeros(n_models)
    bins = np.zeros(n_models, np.int64)
    share, log_share, log_rest = np.empty(n_bins), np.empty(n_bins), np.empty(n_bins)
    for span in range(1, n_bins):
        log_share[span] = -0.5 * codimension * span * np.log(2.0)
        share[span] = np.exp(log_share[span])
        log_rest[span] = np.log1p(-share[span])
    for row in range(n_models):
        peak = 0.0
        for level in range(n_bins - 2):
            if evidence[row] > 0 and level > bins[row] + 2:
                break
            inner = counts[row, level]
            if inner < 2 or (level and inner == counts[row, level - 1]):
                continue
            # The close flank says where the band ends; a wide one may add the evidence that it exists.
            widest = n_bins - 1 - level
            close, best, surplus = 0.0, 0.0, 0.0
            for span in (min(2 * FLANK_BINS if level else widest, widest), min(FLANK_BINS, widest)):
                total, close = counts[row, level + span], 0.0
                if inner > MIN_CONTRAST * share[span] * total:
                    close = x_log_x[inner] + x_log_x[total - inner] - x_log_x[total]
                    close -= inner * log_share[span] + (total - inner) * log_rest[span]
                    best, surplus = max(best, close), (inner - share[span] * total) / (1 - share[span])
            if best > threshold and close >= peak:
                peak, evidence[row], bins[row], excess[row] = close, best, level, surplus
        if evidence[row] > 0:
            fineness = min(n_bins - bins[row], FINEST_RANKED) if threshold > 0 else 0
            priority[row] = evidence[row] * 2.0 ** (fineness / 2)
    return priority, bins, evidence, excess
