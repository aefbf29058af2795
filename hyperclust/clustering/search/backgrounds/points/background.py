"""The search's stages for points near a geometric model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hyperclust.affinities.base import BLOCK, Affinity
from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.background import Background, Candidate, Hypothesis, Predictor, Settings
from hyperclust.clustering.search.backgrounds.points import sampling
from hyperclust.clustering.search.backgrounds.points.growth import Profile
from hyperclust.clustering.search.backgrounds.points.hypotheses import (
    MIN_CONTRAST,
    Band,
    Shortlist,
    shortlist,
)
from hyperclust.clustering.search.backgrounds.points.mixture import Mixture
from hyperclust.clustering.search.backgrounds.points.splitting import Splitter
from hyperclust.clustering.selection import best_claims
from hyperclust.solver.ascent import Maximum
from hyperclust.threads import map_blocks


class PointBackground(Background):
    """An even density, measured in the sidebands of each structure."""

    affinity: GeometricAffinity
    provisional = constants.PROVISIONAL

    def __init__(self, affinity: GeometricAffinity, settings: Settings) -> None:
        super().__init__(affinity, settings)
        self._distinct = sampling.fair_sample(affinity.columns, constants.FITTED)
        self._first = self._distinct[: constants.SEARCHED]
        self._least_noise = sampling.least_noise(affinity, affinity.take(self._first))
        self._mixture = Mixture(affinity, self._first, self._least_noise, self.found)
        self._set_aside: list[Band] = []
        self._profiles: dict[Candidate, Profile] = {}

    @cached_property
    def _first_round(self) -> Shortlist | None:
        return shortlist(self.affinity, self._first, self._least_noise, self.settings)

    def scale(self) -> tuple[float, int]:
        """σ_d is the median width of the first bands, and the smallest of them can fill a core."""
        affinity, bands = self.affinity, self._first_round.distinct() if self._first_round else []
        largest = min(affinity.core_size, len(self._first))
        if not bands:
            return max(sampling.radius(affinity.take(self._first)) / 50, 2 * self._least_noise), largest
        size = round(constants.CORE_SHARE * min(band.excess for band in bands)) + affinity.order - 1
        sigma = sorted(band.width for band in bands)[(len(bands) - 1) // 2]
        return float(sigma), min(max(size, affinity.order + 1), largest)

    def propose(self) -> Iterator[Iterable[Hypothesis]]:
        yield from self._rounds(self._first_round)
        if len(self._distinct) > constants.SEARCHED:
            self._mixture = self._mixture.extended(self._distinct)
            self._mixture.refit()
            for _ in range(min(constants.TRIES, 1 + self.affinity.n_vertices // constants.POINTS_PER_TRY)):
                yield from self._rounds(self._among_unexplained())

    def doubtful(self) -> Iterable[Hypothesis]:
        return self._hypotheses(self._among_unexplained(lenient=True))

    def _rounds(self, models: Shortlist | None) -> Iterator[Iterable[Hypothesis]]:
        """Rounds until one neither adds a structure nor sets a band aside."""
        for _ in range(constants.ROUNDS):
            before, n_set_aside = len(self.found), len(self._set_aside)
            yield self._hypotheses(models)
            if (count := len(self.found)) <= before and len(self._set_aside) == n_set_aside:
                return
            self.settings.progress(0.8 * count / (count + 8), f"Found {count} so far")
            models = self._among_unexplained()

    def _among_unexplained(self, lenient: bool = False) -> Shortlist | None:
        free = self._mixture.sample[self._mixture.unexplained()]
        for band in self._set_aside:
            free = free[self._squared(band.model, free) > band.width**2]
        if len(free) > constants.SEARCHED:
            free = self.settings.rng.choice(free, constants.SEARCHED, replace=False)
        return shortlist(self.affinity, free, self._least_noise, self.settings, lenient)

    def _hypotheses(self, models: Shortlist | None) -> Iterator[Hypothesis]:
        """The best band among the points still free, again and again."""
        if models is None:
            return
        mixture, failures = self._mixture, 0
        by_vertex = np.argsort(mixture.sample)
        searched = by_vertex[np.searchsorted(mixture.sample, models.vertices, sorter=by_vertex)]
        free = mixture.unexplained()[searched]
        while failures < constants.FAILURES and (band := models.best(free)):
            before = len(self.found)
            if len(mixture.sample) <= constants.SEARCHED or self._stands_out(band):
                yield band.hypothesis(models.vertices, free)
            failures += len(self.found) == before
            free &= mixture.unexplained()[searched]
            if (band.inside & free).sum() > (1 - constants.USED_UP) * band.excess:
                free &= ~band.inside
                if band.log_ratio > constants.STRIKING and band.is_fine:
                    self._set_aside.append(band)

    def _stands_out(self, band: Band) -> bool:
        """Whether a band found among a few points stands out among all the unexplained."""
        squared = self.affinity.squared_residuals(band.model[None], self._mixture.em.columns)[0]
        squared = squared[self._mixture.unexplained()]
        inner, wide = (np.count_nonzero(squared < reach**2) for reach in (band.width, 4 * band.width))
        # A wide band's sidebands may lie half outside the cloud.
        return bool(inner > MIN_CONTRAST * (2 - band.is_fine) * wide / 4**self.affinity.codimension)

    def prior(self, hypothesis: Hypothesis, affinity: Affinity, size: int) -> tuple[Indices, Indices]:
        """The inliers, and the points nearest the model: with its tuple they make the heaviest hyperedges."""
        assert hypothesis.model is not None and affinity.sigma
        n, pool, inliers = affinity.n_vertices, self._first, hypothesis.inliers
        if hypothesis.among is not None:
            pool = hypothesis.among
        elif self.settings.epsilon and (n > constants.SEARCHED or size > len(pool)):
            # A given ε speaks of the whole data, so a sample may hold too few of the cluster.
            pool, inliers = self.settings.rng.permutation(n), inliers[:0]
        elif len(self._distinct) > constants.SEARCHED:
            pool = np.append(pool, np.setdiff1d(inliers, pool))
        distances = np.sqrt(np.fmin(self._squared(hypothesis.model, pool), 1e300))
        # A support spreads over all that lies within σ_d, at a cost of its k-th power. So the ascent
        # ranges over only so many of those points, the first in the sample's random order.
        is_near = distances < constants.DOUBT * max(affinity.sigma, hypothesis.width)
        most = min(2 * self.affinity.core_size, constants.THINNED)
        kept = ~is_near | (is_near.cumsum() <= max(most, 3 * size // 2))
        pool, distances = pool[kept], distances[kept]
        is_inlier = np.isin(pool, inliers)
        nearest = pool[np.lexsort((distances, ~is_inlier))]
        size = max(size, int(is_inlier.sum()))
        count = len(pool) if n <= constants.SEARCHED else max(constants.NEARBY, 4 * size)
        return np.sort(nearest[:size]), np.sort(nearest[:count])

    def grow(self, hypothesis: Hypothesis, core: Maximum | None) -> Candidate | None:
        assert hypothesis.model is not None and core
        model, width = hypothesis.model, hypothesis.width
        # Vertices that a given ε or σ_d forces into the core must not tilt the model. On "auto" they
        # may, which is how a chance sliver finds the faint structure that it lies in.
        reach = 2 * width if self.settings.sigma or self.settings.epsilon else np.inf
        inside = self._squared(model, core.support) < reach**2
        if np.count_nonzero(inside) > self.affinity.order:
            weights = core.x * (core.rewards / (core.rewards.max() or 1) + 1e-9) ** 2
            model = self.affinity.fit(self.affinity.take(core.support), weights * inside)
        grown = self._mixture.grow(model, width)
        if grown and constants.SLIVERS[0] < grown.standing < constants.SLIVERS[1]:
            grown = max(grown, self._mixture.grow(model, 4 * width) or grown, key=lambda each: each.standing)
        if grown:
            grown.core = core
        return grown

    def merge(self, candidate: Candidate) -> None:
        """It grew among the unexplained points only, so it repeats nothing. Pieces are for `join`."""
        self._mixture.add(candidate)

    def remove(self, candidate: Candidate) -> None:
        self._mixture.remove(candidate)

    def refit(self) -> None:
        self._mixture.refit()

    def join(self) -> None:
        self._mixture.join()

    def least_total(self) -> float:
        return constants.BEYOND_DOUBT

    def split(self, lenient: bool = False) -> bool:
        """The thickest first, and then its parts; if lenient, one only. One thicker than σ_d pays nothing."""
        mixture, divided = self._mixture, False
        waiting = sorted(self.found, key=lambda each: mixture.structures[each].profile.noise)
        for _ in range(4 * len(waiting)):
            if not waiting or (lenient and divided):
                break
            if (whole := waiting.pop()) in self.found:
                structure = mixture.structures[whole]
                is_thick = structure.profile.noise > (self.settings.sigma or np.inf)
                if split := Splitter(mixture.em, structure, mixture.peers(whole), lenient or is_thick).best(
                    self.settings.rng
                ):
                    parts = mixture.divide(whole, split)
                    waiting, divided = waiting + parts, divided or bool(parts)
        return divided

    def within(self, candidate: Candidate, size: int) -> Iterator[Hypothesis]:
        structure = self._mixture.structures[candidate]
        members, profile = self._mixture.sample[structure.members], structure.profile
        candidate.members = np.sort(members)
        if len(members):  # A doubtful structure may have lost them all to its rivals.
            yield Hypothesis(members, profile.model, 2 * profile.noise)
        if len(members) >= size:
            yield Hypothesis(members, profile.model, 2 * profile.noise, members)

    def assign(self, candidate: Candidate, tolerance: float | None) -> Candidate:
        affinity, profile = (
            self.affinity,
            replace(self._mixture.structures[candidate].profile, tolerance=tolerance),
        )
        members, fit = _claim(affinity, profile, affinity.columns, self.settings.n_threads)
        model = (
            affinity.describe(profile.model, affinity.take(members))
            if len(members) >= affinity.order
            else None
        )
        cluster = replace(candidate, members=members, fit=fit, model=model, noise=profile.noise)
        self._profiles[cluster] = profile
        return cluster

    def predictor(self, clusters: list[Candidate]) -> Predictor:
        return LikeliestStructure(self.affinity, [self._profiles.get(cluster) for cluster in clusters])

    def _squared(self, model: Floats, vertices: Indices) -> Floats:
        return self.affinity.squared_residuals(model[None], self.affinity.take(vertices))[0]


@dataclass(frozen=True, eq=False)
class LikeliestStructure:
    """Gives each new row to the structure under which it is likeliest, or -1 if that is the background."""

    affinity: GeometricAffinity
    profiles: list[Profile | None]

    def __call__(self, rows: Floats) -> Indices:
        columns, nothing = self.affinity.to_columns(rows), (np.zeros(0, np.int64), np.zeros(0))
        claims = (
            _claim(self.affinity, profile, columns, 1) if profile else nothing for profile in self.profiles
        )
        return best_claims(claims, len(rows))


def _claim(
    affinity: GeometricAffinity, profile: Profile, columns: Floats, n_threads: int
) -> tuple[Indices, Floats]:
    def claim_block(block: slice) -> tuple[Indices, Floats]:
        members, fit = profile.claim(affinity, np.ascontiguousarray(columns[:, block]))
        return members + block.start, fit

    members, fits = zip(*map_blocks(claim_block, columns.shape[1], BLOCK // 2, n_threads), strict=True)
    return np.concatenate(members), np.concatenate(fits)
