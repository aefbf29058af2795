"""One structure or two? Two that nearly coincide grow into one band, and one can be found in two pieces."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import lgamma, log, sqrt

import numpy as np

from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices, vector_kernel
from hyperclust.clustering.geometry import density
from hyperclust.clustering.geometry.density import log_ball, log_student_peak
from hyperclust.clustering.geometry.proposals import draw_tuples
from hyperclust.clustering.geometry.structure import Grower, Rivals, Structure

MAX_POINTS = 240
N_TUPLES = 48
N_PATCHES = 12
STEPS = 9
# What a second model must gain in log-likelihood: outright, and for each parameter.
PRICE, PARAMETER_PRICE = 4.0, 1.5
# And for each point, since no real surface is exact and enough points would always show it. Any bend
# makes two models side by side fit better, so they pay more than two that run through one another.
MINGLED_PRICE, SIDE_BY_SIDE_PRICE = 0.02, 0.5
# How far behind the one model two unrefined ones may start, for each parameter.
HANDICAP = 2.0


@dataclass(frozen=True, eq=False)
class Split:
    """Two models with one noise, each with its probability at the `members`, shape (2, m)."""

    models: Floats
    noise: float
    members: Indices
    shares: Floats
    gain: float


class Splitter:
    """Weighs pairs of models against a structure's one, on its members."""

    def __init__(
        self, grower: Grower, structure: Structure, others: list[Structure], lenient: bool = False
    ) -> None:
        self._grower, self._profile, self._others = grower, structure.profile, others
        self._affinity = affinity = grower.affinity
        self._members = structure.members[:MAX_POINTS]
        self._columns = grower.columns.take(self._members, axis=1)
        self._positions, self._offsets = affinity.chart(structure.profile.model, self._columns)
        noise = structure.profile.noise
        self._single = _log_likelihood_of_one(
            affinity, np.square(self._offsets).sum(axis=0), noise
        ) + _log_prior(noise, others)
        self._bandwidth = 0.7 * structure.profile.extent.bandwidth
        self._rate = 0.0 if lenient else 1.0

    def best(self, rng: np.random.Generator) -> Split | None:
        """The likeliest split that is worth its price."""
        affinity = self._affinity
        if (
            len(self._members) < 2 * (affinity.order + 6)
            or self._profile.noise < 1.3 * self._grower.least_noise
        ):
            return None
        candidates = self._candidates(rng)
        squared = np.fmin(
            affinity.squared_residuals(candidates, self._columns), (10 * self._profile.noise) ** 2
        )
        # A slowly rising loss prefers two exact models, leaving a third structure out, to two compromises.
        starts = [candidates[list(_best_pair(np.log((self._profile.noise / 3) ** 2 + squared)))]]
        if affinity.contiguous:
            starts.append(self._halves())
        return max(filter(None, map(self.refine, starts)), key=lambda split: split.gain, default=None)

    def refine(self, models: Floats) -> Split | None:
        """Fit two models by expectation-maximization; None unless they end up worth their price."""
        affinity, grower, n = self._affinity, self._grower, len(self._members)
        squared = np.fmin(affinity.squared_residuals(models, self._columns), 1e100)
        noise = max(
            1.15 * sqrt(np.median(squared.min(axis=0)) / (affinity.codimension - 0.55)), grower.least_noise
        )
        mixing = np.full((2, 1), 0.5)
        # The bar rises with each step, so that a hopeless pair costs only the first.
        for bar in np.linspace(-HANDICAP * affinity.n_parameters, self._price(affinity.contiguous), STEPS):
            likelihoods = mixing * np.exp(_log_student(affinity, squared, noise)) + 1e-300
            total = likelihoods.sum(axis=0)
            shares = likelihoods / total
            smaller = shares.sum(axis=1).min()
            # A small half is more often some stragglers, so it must gain more.
            gain = self._gain(np.log(total), noise) - 20 * max(0.0, 0.35 - smaller / n)
            if smaller < affinity.order + 6 or gain < bar:
                return None
            weights = shares * grower.firmness(squared, noise)
            models = np.array(
                [
                    affinity.refit(model, self._columns, row)
                    for model, row in zip(models, weights, strict=True)
                ]
            )
            squared = affinity.squared_residuals(models, self._columns)
            noise = max(sqrt((weights * squared).sum() / (affinity.codimension * n)), grower.least_noise)
            # Each model's share among a point's neighbours, drawn towards its share overall.
            mixing = _around(self._positions, shares, self._bandwidth) + 2 * shares.mean(
                axis=1, keepdims=True
            )
            mixing /= mixing.sum(axis=0)
        side_by_side = affinity.contiguous or self._is_bent()
        if affinity.contiguous:
            # Each point takes the model that its neighbours chose, so that none can pick the luckier of two.
            gain = self._gain(_log_student(affinity, np.where(mixing[0] > 0.5, *squared), noise), noise)
        if gain < self._price(side_by_side) or (
            side_by_side and self._profile.noise < _warp(affinity, self._columns)
        ):
            return None
        return Split(models, noise, self._members, shares, gain)

    def _is_bent(self) -> bool:
        """Whether neighbours miss the one model alike, as on a bend. Mingled structures pull both ways."""
        local = _around(self._positions, [np.ones(len(self._members)), *self._offsets], self._bandwidth)
        unexplained = self._offsets - local[1:] / (local[0] + 0.5)
        return bool(np.square(unexplained).sum() < 0.7 * np.square(self._offsets).sum())

    def _price(self, side_by_side: bool) -> float:
        affinity = self._affinity
        per_point = SIDE_BY_SIDE_PRICE if side_by_side else MINGLED_PRICE
        if not affinity.dimension:
            # An elongated blob is better fitted by two round ones, the more so the more coordinates it has.
            per_point = 0.12 * max(1, affinity.codimension - 1)
        return self._rate * (PRICE + PARAMETER_PRICE * affinity.n_parameters + per_point * len(self._members))

    def _gain(self, log_likelihoods: Floats, noise: float) -> float:
        return float(log_likelihoods.sum()) + _log_prior(noise, self._others) - self._single

    def _candidates(self, rng: np.random.Generator) -> Floats:
        """Models through random tuples of the members and, on a surface, fitted to patches of them."""
        affinity, points = self._affinity, self._columns.T
        heads = draw_tuples(self._columns, affinity.order - 1, N_TUPLES, 1, rng.integers(2**62))
        size = max(len(points) // 5, affinity.order + 3)
        seeds = points[: N_PATCHES if affinity.dimension > 1 else 0]
        patches = [self._fit(np.argsort(np.square(points - seed).sum(axis=1))[:size]) for seed in seeds]
        return np.array([*affinity.through(self._grower.sample[self._members[heads]]), *patches])

    def _halves(self) -> Floats:
        """The models of the two ends of the members' longest axis."""
        order = np.argsort(np.linalg.eigh(np.cov(self._columns))[1][:, -1] @ self._columns)
        return np.array([self._fit(order[: len(order) // 3]), self._fit(order[-len(order) // 3 :])])

    def _fit(self, chosen: Indices) -> Floats:
        return self._affinity.fit(self._columns.take(chosen, axis=1), np.ones(len(chosen)))


def union(
    grower: Grower, first: Structure, second: Structure, rest: dict[int, Structure], table: Floats
) -> Structure | None:
    """One structure for two, unless two are clearly likelier. `rest` is the others, by row of `table`."""
    affinity, pieces = grower.affinity, (first, second)
    models, noises = (
        np.array([piece.profile.model for piece in pieces]),
        [piece.profile.noise for piece in pieces],
    )
    warp = _warp(affinity, grower.columns.take(first.members[:MAX_POINTS], axis=1))
    squared = affinity.squared_residuals(models[:1], grower.columns.take(second.members[:MAX_POINTS], axis=1))
    if (squared < affinity.codimension * (5 * max(*noises, warp)) ** 2).sum() <= 0.5 * squared.size:
        return None
    rivals, members = Rivals(table[list(rest)]), np.union1d(first.members, second.members)
    columns, ones = grower.columns.take(members, axis=1), np.ones(len(members))
    whole = grower.weigh(affinity.fit(columns, ones), members, ones, max(noises), rivals)
    for _ in range(3):
        whole = whole and grower.refit(whole, rivals)
    if whole is None or min(np.isin(piece.members, whole.members).mean() for piece in pieces) < 0.8:
        return None
    # A thick structure takes in any thin one, whose points it would fit far worse.
    if whole.profile.noise > max(4 * min(noises), _warp(affinity, columns)):
        return None
    return None if Splitter(grower, whole, list(rest.values())).refine(models) else whole


def _warp(affinity: GeometricAffinity, members: Floats) -> float:
    """The noise that unevenness alone gives a real surface of this size."""
    if not (affinity.warp and members.size):
        return 0.0
    return affinity.warp * sqrt(12 * members.var(axis=1).sum() / affinity.dimension)


def _around(positions: Floats, values: Iterable[Floats], bandwidth: float) -> Floats:
    """Each row of values, summed over each point's neighbours."""
    everyone = np.arange(positions.shape[1])
    return np.array([density.crowding(positions, everyone, positions, row, bandwidth) for row in values])


def _log_student(affinity: GeometricAffinity, squared: Floats, noise: float) -> Floats:
    peak = log_student_peak(affinity.tail, affinity.codimension, noise)
    return density.log_across(squared, peak, noise, affinity.tail, affinity.codimension)


def _log_likelihood_of_one(affinity: GeometricAffinity, squared: Floats, noise: float) -> float:
    """Under Student's law or the flat-topped exp(-r⁶), whichever fits better: a thick stroke is one line."""
    codimension = affinity.codimension
    width = noise * (6 / codimension * np.mean((squared / noise**2) ** 3) + 1e-9) ** (1 / 6)
    flat = codimension / 6 + log_ball(codimension) + lgamma(1 + codimension / 6) + codimension * log(width)
    return float(max(_log_student(affinity, squared, noise).sum(), -len(squared) * flat - 2))


def _log_prior(noise: float, others: list[Structure]) -> float:
    """Structures of one scene often share their noise, though they need not."""
    if not others:
        return 0.0
    ratios = np.log([other.profile.noise / noise for other in others])
    return log(0.02 + np.exp(-0.5 * (ratios / 0.2) ** 2).mean())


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
