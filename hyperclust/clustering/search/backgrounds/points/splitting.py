"""One structure or more? Those that nearly coincide grow into one band, which several models fit better."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from math import lgamma, log, log2, sqrt

import numpy as np

from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices, vector_kernel
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.backgrounds.points import density
from hyperclust.clustering.search.backgrounds.points.density import log_ball, log_student_peak
from hyperclust.clustering.search.backgrounds.points.growth import MixtureFit, Structure
from hyperclust.clustering.search.backgrounds.points.hypotheses import draw_tuples
from hyperclust.clustering.search.backgrounds.points.similarity import Traits, similarity


@dataclass(frozen=True, eq=False)
class Parts:
    """A few models with one noise, each with its probability at the `members`, one a row.

    The profit is the log-likelihood gained over one model, less the price of the others.
    """

    models: Floats
    noise: float
    members: Indices
    shares: Floats
    profit: float


class Splitter:
    """Weighs a few models against a structure's one, on its members. A lenient one asks no price."""

    def __init__(
        self, em: MixtureFit, structure: Structure, peers: list[Traits], lenient: bool = False
    ) -> None:
        self._em, self._peers, self._lenient = em, peers, lenient
        self._affinity, self._traits = em.affinity, structure.traits
        self._members = structure.near[structure.share > 0.5 * structure.share.max(initial=0)][
            : constants.SPLIT_POINTS
        ]
        self._columns = em.columns.take(self._members, axis=1)
        self._positions, self._offsets = self._affinity.chart(structure.profile.model, self._columns)
        flare = structure.profile.flare
        self._stretch = flare.at(self._positions) if flare else 1.0
        self._offsets /= self._stretch
        self._bandwidth = 0.7 * structure.profile.extent.bandwidth
        self._smallest = self._affinity.order + constants.SMALLEST_PART

    def best(self, rng: np.random.Generator) -> Parts | None:
        """The most profitable split, if any is."""
        noise = self._traits.noise
        if len(self._members) < 2 * self._smallest or noise <= self._em.least_noise:
            return None
        candidates = self._candidates(rng)
        # A slowly rising loss prefers two exact models, leaving a third structure out, to two compromises.
        losses = np.log((noise / 3) ** 2 + self._squared(candidates))
        chosen = list(_best_pair(losses))
        starts = [candidates[chosen]]
        if self._affinity.contiguous:
            starts += self._slabs()
        splits = [self.refine(models[:2]) for models in starts]
        if not self._lenient:
            # Of many structures in one, no two explain much: add models while each clearly helps.
            while len(chosen) < constants.SPLIT_PARTS:
                least = losses[chosen].min(axis=0)
                savings = np.maximum(least - losses, 0).sum(axis=1)
                if savings.max() < 0.12 * len(least) + 2 * self._affinity.order:
                    break
                chosen.append(int(savings.argmax()))
            splits += [self.refine(candidates[chosen[:count]]) for count in range(3, len(chosen) + 1)]
            splits += [self.refine(models) for models in starts[1:2] if any(splits)]
        return max(filter(None, splits), key=lambda split: split.profit, default=None)

    def refine(self, models: Floats) -> Parts | None:
        """Fit the models by expectation-maximization; None unless they end up worth their price."""
        affinity, em, count, n = self._affinity, self._em, len(models), len(self._members)
        squared, mixing = self._squared(models), np.full((count, 1), 1 / count)
        # The median of χ² is about half its mean.
        middle = np.partition(squared.min(axis=0), n // 2)[n // 2]
        noise = max(sqrt(2 * middle / affinity.codimension), em.least_noise)
        lowest = -constants.HANDICAP * affinity.n_parameters
        highest = self._price(count, affinity.contiguous and not affinity.connected)
        for step in range(constants.ALTERNATIONS + 1):
            log_densities = _log_student(affinity, squared, noise)
            highest_density = log_densities.max(axis=0)
            likelihoods = mixing * np.exp(log_densities - highest_density) + 1e-300
            total = likelihoods.sum(axis=0)
            shares = likelihoods / total
            smallest = shares.sum(axis=1).min()
            gain = self._gain(np.log(total) + highest_density, noise, count)
            # The bar rises with each step, so that hopeless models cost only the first.
            # Models of patches reach poorly beyond them, and get a step free.
            is_behind = (
                gain < lowest + (highest - lowest) * step / constants.ALTERNATIONS
                and step >= affinity.contiguous
            )
            if smallest < self._smallest or is_behind:
                return None
            weights = shares * em.robust_weights(squared, noise)
            models = np.array(
                [
                    affinity.refit(models[row], self._columns, weights[row] / self._stretch**2)
                    for row in range(count)
                ]
            )
            squared = self._squared(models)
            noise = max(sqrt((weights * squared).sum() / (affinity.codimension * n)), em.least_noise)
            # Each model's share among a point's neighbours, drawn towards its share overall.
            mixing = _around(self._positions, shares, self._bandwidth) + 2 / n * shares.sum(axis=1)[:, None]
            mixing /= mixing.sum(axis=0)
        return self._priced(Parts(models, noise, self._members, shares, gain), squared, mixing)

    def _priced(self, split: Parts, squared: Floats, mixing: Floats) -> Parts | None:
        """The split with its price taken from its gain, or None if that leaves nothing."""
        affinity, count, noise, gain = self._affinity, len(split.models), split.noise, split.profit
        if affinity.contiguous:
            # Each point takes the model that its neighbours chose, so that none can pick the luckiest.
            voted = squared[mixing.argmax(axis=0), np.arange(len(self._members))]
            gain = self._gain(_log_student(affinity, voted, noise), noise, count)
        side_by_side = affinity.contiguous or self._is_bent()
        if affinity.connected and self._are_apart(split.shares):
            side_by_side = False
        profit = gain - self._price(count, side_by_side)
        if profit < 0 or (side_by_side and self._traits.noise < warp_noise(affinity, self._columns)):
            return None
        return replace(split, profit=profit)

    def _squared(self, models: Floats) -> Floats:
        squared = self._affinity.squared_residuals(models, self._columns) / self._stretch**2
        return np.fmin(squared, 1e6 * self._traits.noise**2)

    def _are_apart(self, shares: Floats) -> bool:
        """Whether hardly any point has neighbours in another part."""
        around = _around(self._positions, shares == shares.max(axis=0), 1.5 * self._bandwidth)
        return bool(around.max(axis=0).sum() > 0.97 * around.sum())

    def _is_bent(self) -> bool:
        """Whether neighbours miss the one model alike, as on a bend. Mingled structures pull both ways."""
        local = _around(self._positions, [np.ones(len(self._members)), *self._offsets], self._bandwidth)
        unexplained = self._offsets - local[1:] / (local[0] + 0.5)
        return bool(np.square(unexplained).sum() < (1 - constants.BENT) * np.square(self._offsets).sum())

    def _price(self, count: int, side_by_side: bool) -> float:
        if self._lenient:
            return 0.0
        affinity = self._affinity
        per_point = constants.SIDE_BY_SIDE_PRICE if side_by_side else constants.MINGLED_PRICE
        each = constants.PRICE + constants.PARAMETER_PRICE * affinity.n_parameters
        return (count - 1) * each + log2(count) * per_point * len(self._members)

    def _gain(self, log_likelihoods: Floats, noise: float, count: int) -> float:
        return (
            float(log_likelihoods.sum())
            + self._log_prior(Traits(noise, self._traits.size / count))
            - self._single
        )

    @cached_property
    def _single(self) -> float:
        squared = np.square(self._offsets).sum(axis=0)
        return _log_likelihood_of_one(self._affinity, squared, self._traits.noise) + self._log_prior(
            self._traits
        )

    def _log_prior(self, traits: Traits) -> float:
        return log(constants.UNLIKE + similarity(traits, self._peers))

    def _candidates(self, rng: np.random.Generator) -> Floats:
        """Models through random tuples of the members and, on a surface, fitted to patches of them."""
        affinity, points = self._affinity, self._columns.T
        # Each further point halves the chance that a tuple lies in one part.
        count = constants.SPLIT_TUPLES * (2 ** (affinity.order - 3) if affinity.pliant else 1)
        heads = draw_tuples(self._columns, affinity.order - 1, count, 1, int(rng.integers(2**62)))
        size = max(len(points) // 8, affinity.order + 3)
        seeds = points[: constants.SPLIT_PATCHES if affinity.dimension > 1 else 0]
        patches = [self._fit(np.argsort(np.square(points - seed).sum(axis=1))[:size]) for seed in seeds]
        return np.array([*affinity.through(self._em.sample[self._members[heads]]), *patches])

    def _slabs(self) -> list[Floats]:
        """Models of the members' parts along their longest axis: the first, last and middle third.

        Where structures are all of a piece, also those of the two sides of the widest gap.
        """
        along = np.linalg.eigh(np.cov(self._columns))[1][:, -1] @ self._columns
        order = np.argsort(along)
        first, middle, last = np.array_split(order, 3)
        partitions = [[first, last, middle]]
        if self._affinity.connected:
            gaps = np.diff(along[order])[self._smallest - 1 : 1 - self._smallest]
            partitions.append(np.split(order, [self._smallest + gaps.argmax()]))
        return [np.array([self._fit(part) for part in parts]) for parts in partitions]

    def _fit(self, chosen: Indices) -> Floats:
        return self._affinity.fit(self._columns.take(chosen, axis=1), np.ones(len(chosen)))


def warp_noise(affinity: GeometricAffinity, members: Floats) -> float:
    """The noise that unevenness alone gives a real surface of this size."""
    if not (affinity.warp and members.size):
        return 0.0
    return affinity.warp * sqrt(12 * members.var(axis=1).sum() / affinity.dimension)


def _around(positions: Floats, values: Iterable[Floats], bandwidth: float) -> Floats:
    """Each row of values, summed over each point's neighbours."""
    everyone = np.arange(positions.shape[1])
    return np.array(
        [density.kernel_sums(positions, everyone, positions, row.astype(float), bandwidth) for row in values]
    )


def _log_student(affinity: GeometricAffinity, squared: Floats, noise: float) -> Floats:
    peak = log_student_peak(affinity.tail, affinity.codimension, noise)
    return density.log_across(squared, peak, noise, affinity.tail, affinity.codimension)


def _log_likelihood_of_one(affinity: GeometricAffinity, squared: Floats, noise: float) -> float:
    """Under Student's law or a flat-topped exp(-r^power), whichever fits best: a thick stroke is one line."""
    codimension, best = affinity.codimension, float(_log_student(affinity, squared, noise).sum())
    for power in (6, 24):
        ratio = codimension / power
        width = noise * (np.mean((squared / noise**2) ** (power // 2)) / ratio + 1e-100) ** (1 / power)
        entropy = ratio + log_ball(codimension) + lgamma(1 + ratio) + codimension * log(width)
        best = max(best, -len(squared) * entropy - 2)
    return best


@vector_kernel
def _best_pair(squared: Floats) -> tuple[int, int]:
    """The two rows with the least sum of their smaller entries."""
    best, least = (0, 1), np.inf
    for first in range(len(squared)):
        for second in range(first):
            total = 0.0
            for i in range(squared.shape[1]):
                total += squared[first, i] if squared[first, i] < squared[second, i] else squared[second, i]
            if total < least:
                best, least = (first, second), total
    return best
