"""Where to start, and at what scale: tuples whose model has more points near it than beside it."""

from dataclasses import dataclass, replace
from math import comb, log, log2

import numpy as np

from hyperclust.affinities.base import BLOCK
from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices, Mask, kernel
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.background import Settings
from hyperclust.clustering.search.backgrounds.points.sampling import radius
from hyperclust.threads import map_blocks

# Bands are compared with sidebands this many bins wider; a bin doubles the squared residual.
SIDEBAND_BINS = 4
# A band must be this much denser than its sidebands, however many points agree.
MIN_CONTRAST = 1.4
# Bands this many bins under the horizon and finer rank alike, or a few exact coincidences would lead.
FINEST_RANKED = 15
# `_count_within` has 64 counters.
MAX_BINS = 60
# A NaN may carry a sign.
UNSIGNED = 2**63 - 1


@dataclass(frozen=True, eq=False)
class Band:
    """A model with an excess of points within `width` of it. `inside` marks them among those searched.

    Attributes:
        log_ratio: The log-likelihood ratio of that count against an even background.
        is_fine: Whether it is so narrow that leaving it out spares any other structure.
    """

    model: Floats
    width: float
    log_ratio: float
    excess: float
    inside: Mask
    is_fine: bool


@dataclass(frozen=True, eq=False)
class Histogram:
    """Counts squared residuals in bins that double from `unit`, and finds each model's best band."""

    affinity: GeometricAffinity
    unit: float
    n_bins: int
    threshold: float
    x_log_x: Floats

    def scan(self, squared: Floats, free: Mask | None = None) -> tuple[Floats, Indices, Floats, Floats]:
        """For each row: its priority, bin, log-likelihood ratio and excess, among the `free` columns."""
        free = np.ones(squared.shape[1], bool) if free is None else free
        unit = int(np.float64(self.unit).view(np.int64))
        counts = _count_within(squared.view(np.int64), free, unit, self.n_bins, self.affinity.order - 1)
        return _finest_bands(counts, self.affinity.codimension, self.threshold, self.x_log_x)

    def priorities(self, models: Floats, columns: Floats, n_threads: int = 1) -> Floats:
        """Each model's priority among these points, in blocks that stay in the processor's cache."""

        def of_block(block: slice) -> Floats:
            return self.scan(self.affinity.squared_residuals(models[block], columns))[0]

        blocks = map_blocks(of_block, len(models), max(1, BLOCK // columns.shape[1]), n_threads)
        return np.concatenate([np.zeros(0), *blocks])


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The best models of one round, with their squared residuals at the `vertices` searched."""

    vertices: Indices
    models: Floats
    squared: Floats
    histogram: Histogram

    def best(self, free: Mask) -> Band | None:
        """The most promising band, counting only the `free` vertices. Fine structures come before coarse."""
        priority, bins, log_ratio, excess = self.histogram.scan(self.squared, free)
        affinity = self.histogram.affinity
        for row in np.argsort(-priority, kind="stable")[: np.count_nonzero(priority)].tolist():
            limit = self.histogram.unit * 2.0 ** (bins[row] + 1)
            inside = self.squared[row] < limit
            if affinity.is_spanned(self.models[row], self.vertices[inside & free]):
                is_fine = bins[row] < self.histogram.n_bins - constants.FINE_BINS
                return Band(self.models[row], limit**0.5, log_ratio[row], excess[row], inside, is_fine)
        return None

    def judged_on(self, vertices: Indices) -> "Shortlist":
        """The same models among more points, where a structure that was faint in a sample is plain."""
        affinity, n = self.histogram.affinity, len(vertices)
        histogram = replace(self.histogram, threshold=_threshold(affinity.max_tuples, n), x_log_x=_x_log_x(n))
        columns = affinity.take(vertices)
        models = self.models[histogram.priorities(self.models, columns) > 0]
        return Shortlist(vertices, models, affinity.squared_residuals(models, columns), histogram)

    def distinct(self) -> list[Band]:
        """The best few bands, each among the vertices that the earlier ones leave."""
        bands, free = list[Band](), np.ones(len(self.vertices), bool)
        while len(bands) < constants.ALTERNATIONS and (band := self.best(free)):
            bands.append(band)
            free &= ~band.inside
        return bands


def shortlist(
    affinity: GeometricAffinity,
    vertices: Indices,
    least_noise: float,
    settings: Settings,
    lenient: bool = False,
    most: int | None = None,
    horizon: float | None = None,
) -> Shortlist | None:
    """Fit models to random tuples of `vertices`, at `most` so many, and judge each at every width at once.

    No sideband reaches beyond the `horizon`, which by default is a share of the points' radius.
    """
    columns, n, size = affinity.take(vertices), len(vertices), affinity.order - 1
    if n <= size:
        return None
    finest = (2 * least_noise) ** 2 * affinity.codimension
    horizon = horizon or affinity.horizon * radius(columns)
    widest = max(horizon**2 / MIN_CONTRAST, 2**constants.FINE_BINS * finest)
    n_bins = min(MAX_BINS, int(log2(widest / finest)))
    n_tuples = min(_count_tuples(n, size, len(columns)), most or affinity.max_tuples)
    threshold = 0.0 if lenient else _threshold(n_tuples, n)
    histogram = Histogram(affinity, max(finest, widest / 2**n_bins), n_bins, threshold, _x_log_x(n))

    def draw(size: int, limit: int) -> Indices:
        count = min(_count_tuples(n, max(size, affinity.order - 2), len(columns)), most or limit, limit)
        return vertices[draw_tuples(columns, size, count, n, int(settings.rng.integers(2**62)))]

    models = affinity.proposals(vertices, draw)
    if affinity.needs_polish:
        models = _polished(
            replace(histogram, threshold=0.0), models, columns, constants.POLISHED // (1 + 3 * bool(most))
        )

    priority = histogram.priorities(models, columns, settings.n_threads)
    best = np.argsort(-priority, kind="stable")[: constants.SHORTLIST]
    models = models[best[priority[best] > 0]]
    return Shortlist(vertices, models, affinity.squared_residuals(models, columns), histogram)


def _threshold(n_tuples: int, n_points: int) -> float:
    return log(n_tuples) + 2 + n_points / constants.POINTS_PER_NAT


def _x_log_x(n: int) -> Floats:
    counts = np.arange(n + 1)
    return counts * np.log(counts.clip(1))


def _polished(histogram: Histogram, models: Floats, columns: Floats, count: int) -> Floats:
    """The `count` most promising models, each fitted again and again to the points in its best band."""
    affinity, n = histogram.affinity, columns.shape[1]

    models = models[np.isfinite(models).reshape(len(models), -1).all(axis=1)]
    if not len(models):
        return affinity.through(np.zeros((1, affinity.order - 1), np.int64))
    priority = histogram.priorities(models, columns)
    models = models[np.argsort(-priority, kind="stable")[:count]]
    fewest, settled = min(n, constants.POLISHING_POINTS * affinity.order), list[Floats]()
    for step in range(constants.POLISHING_STEPS):
        squared = np.nan_to_num(affinity.squared_residuals(models, columns), nan=1e300)
        priority, bins = histogram.scan(squared)[:2]
        if step % 2 == 0 and step:
            order = np.argsort(-priority, kind="stable")
            kept = order[: max(2 * len(order) // 3, 1)]
            settled.append(models[order[len(kept) :]])
            models, squared, bins = models[kept], squared[kept], bins[kept]
        limits = np.maximum(
            histogram.unit * 2.0 ** (bins + 2), np.partition(squared, fewest - 1)[:, fewest - 1]
        )[:, None]
        # The vertices are in random order, so the first within the band are a fair few.
        chosen = np.argsort(squared > limits, axis=1, kind="stable")[:, : max(fewest, constants.POLISHED_ON)]
        weights = (
            np.square(np.maximum(1 - np.take_along_axis(squared, chosen, 1) / (1.5 * limits), 0)) + 1e-12
        )
        models = affinity.refit_each(
            models, np.ascontiguousarray(columns[:, chosen].transpose(1, 0, 2)), weights
        )
    return np.concatenate([models, *settled])


def _count_tuples(n: int, size: int, n_coordinates: int) -> int:
    """Enough that some tuple falls within the smallest structure that could stand out of n points."""
    wanted = constants.HITS * max(n / (constants.SMALLEST + n / constants.SMALLEST_SHARE), 1) ** size
    affordable = constants.RESIDUALS / (n * max(1, n_coordinates / 4))
    return int(max(min(wanted, affordable), min(120, 2 * comb(n, size))))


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
def _count_within(bits: Indices, free: Mask, unit: int, n_bins: int, n_fitted: int) -> Indices:
    """How many squared residuals are under each doubling of the unit, less the points that fixed the model.

    The difference of two floats' bits is the logarithm of their ratio, at the price of a shift.
    """
    counts, bins = np.empty((len(bits), n_bins), np.int32), np.empty(bits.shape[1], np.uint8)
    # Four tallies, so that a run of points in one bin does not wait on one counter.
    tallies = np.zeros((4, 64), np.int32)
    for row in range(len(bits)):
        # Apart from the tally, this loop vectorizes.
        for i in range(len(bins)):
            bins[i] = min(max(((bits[row, i] & UNSIGNED) - unit) >> 52, 0), 63) if free[i] else 63
        for i in range(len(bins)):
            tallies[i & 3, bins[i]] += 1
        total = -n_fitted
        for level in range(n_bins):
            for tally in range(4):
                total += tallies[tally, level]
                tallies[tally, level] = 0
            counts[row, level] = max(total, 0)
    return counts


@kernel
def _finest_bands(
    counts: Indices, codimension: int, threshold: float, x_log_x: Floats
) -> tuple[Floats, Indices, Floats, Floats]:
    """For each model, the finest band at which the log-likelihood ratio peaks above the threshold.

    Under a locally even background, the share of a wide band's points that fall in a narrow one is
    the ratio of their volumes. The binomial log-likelihood ratio is taken against that.
    """
    n_models, n_bins = counts.shape
    priority, log_ratio, excess = np.zeros(n_models), np.zeros(n_models), np.zeros(n_models)
    bins = np.zeros(n_models, np.int64)
    share, log_share, log_rest = np.empty(n_bins), np.empty(n_bins), np.empty(n_bins)
    for span in range(1, n_bins):
        log_share[span] = -0.5 * codimension * span * np.log(2.0)
        share[span] = np.exp(log_share[span])
        log_rest[span] = np.log1p(-share[span])
    for row in range(n_models):
        peak = 0.0
        for level in range(n_bins - 2):
            if log_ratio[row] > 0 and level > bins[row] + 2:
                break
            inner = counts[row, level]
            if inner < 2 or (level and inner == counts[row, level - 1]):
                continue
            # The close sideband says where the band ends; a wide one may add the evidence that it exists.
            widest = n_bins - 1 - level
            close, best, surplus = 0.0, 0.0, 0.0
            for span in (min(2 * SIDEBAND_BINS if level else widest, widest), min(SIDEBAND_BINS, widest)):
                total, close = counts[row, level + span], 0.0
                if inner > MIN_CONTRAST * share[span] * total:
                    close = x_log_x[inner] + x_log_x[total - inner] - x_log_x[total]
                    close -= inner * log_share[span] + (total - inner) * log_rest[span]
                    best, surplus = max(best, close), (inner - share[span] * total) / (1 - share[span])
            if best > threshold and close >= peak:
                peak, log_ratio[row], bins[row], excess[row] = close, best, level, surplus
        if log_ratio[row] > 0:
            fineness = min(n_bins - bins[row], FINEST_RANKED) if threshold > 0 else 0
            priority[row] = log_ratio[row] * 2.0 ** (fineness / 2)
    return priority, bins, log_ratio, excess
