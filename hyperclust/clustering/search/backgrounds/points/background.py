"""The search's stages for points near a geometric model."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.background import Background, Candidate, Hypothesis, Settings
from hyperclust.clustering.search.backgrounds.points import sampling
from hyperclust.clustering.search.backgrounds.points.claims import Claim, LikeliestStructure
from hyperclust.clustering.search.backgrounds.points.gauge import Gauge
from hyperclust.clustering.search.backgrounds.points.hypotheses import (
    MIN_CONTRAST,
    Band,
    Shortlist,
    shortlist,
)
from hyperclust.clustering.search.backgrounds.points.mixture import Mixture
from hyperclust.clustering.search.backgrounds.points.splitting import Splitter
from hyperclust.solver.ascent import Maximum


class PointBackground(Background):
    """An even density, measured in the sidebands of each structure. The search works in a `Gauge`."""

    affinity: GeometricAffinity
    provisional = constants.PROVISIONAL

    def __init__(self, affinity: GeometricAffinity, settings: Settings, *, is_unscaled: bool = False) -> None:
        super().__init__(affinity, settings)
        self._gauge = Gauge.of(affinity, rescale=affinity.any_units and not is_unscaled)
        self._working, self._distinct = self._gauge.working, self._gauge.sample
        self._first = self._distinct[: constants.SEARCHED]
        self._least_noise = sampling.least_noise(
            affinity.origin / self._gauge.units, self._working.take(self._first)
        )
        self._mixture = Mixture(self._working, self._first, self._least_noise, self.found, is_unscaled)
        self._set_aside: list[Band] = []
        self._claims: dict[Candidate, Claim] = {}

    def second_look(self) -> Background | None:
        """Scaling turns a lone level line into a cloud, so the user's units are tried too."""
        units = self._gauge.units
        if units.max() < constants.UNEQUAL_UNITS * units.min():
            return None
        return PointBackground(self.affinity, self.settings, is_unscaled=True)

    @cached_property
    def _first_round(self) -> Shortlist | None:
        return shortlist(self._working, self._first, self._least_noise, self.settings)

    @cached_property
    def _first_bands(self) -> list[Band]:
        return self._first_round.distinct() if self._first_round else []

    def scale(self) -> tuple[float, int]:
        gauge = self._gauge
        return self._scale(
            [
                band.width * gauge.magnification(band.model, self._first[band.inside])
                for band in self._first_bands
            ],
            gauge.units.min(),
        )

    @property
    def climbs_hypotheses(self) -> bool:
        """A polished model rests on more points than a core has, so its core comes last."""
        return not self.affinity.needs_polish

    def working_scale(self) -> tuple[Affinity, int]:
        sigma, size = self._scale([band.width for band in self._first_bands], 1)
        return self._working.with_sigma(sigma), size

    def _scale(self, widths: list[float], unit: float) -> tuple[float, int]:
        """σ_d is the median width of the first bands, and the smallest of them can fill a core."""
        order, largest = self.affinity.order, min(self.affinity.core_size, len(self._first))
        if not widths:
            return unit * max(
                sampling.radius(self._working.take(self._first)) / 50, 2 * self._least_noise
            ), largest
        size = round(constants.CORE_SHARE * min(band.excess for band in self._first_bands)) + order - 1
        return float(sorted(widths)[(len(widths) - 1) // 2]), min(max(size, order + 1), largest)

    def propose(self) -> Iterator[Iterable[Hypothesis]]:
        yield from self._rounds(self._first_round)
        if self.affinity.far_horizon and self._mixture.unexplained().mean() > constants.MOSTLY_LEFT:
            yield from self._rounds(self._among_unexplained(far=True), far=True)
        if len(self._distinct) > constants.SEARCHED:
            self._mixture = self._mixture.extended(self._distinct)
            self._mixture.refit()
            for _ in range(min(constants.TRIES, 1 + self.affinity.n_vertices // constants.POINTS_PER_TRY)):
                yield from self._rounds(self._among_unexplained())
            yield from self._faint_in_any_sample()
            yield self._in_tiles()

    def _faint_in_any_sample(self) -> Iterator[Iterable[Hypothesis]]:
        """Of very many structures a sample holds only a few points each, so its best models meet them all."""
        for _ in range(0 if self.affinity.needs_polish or self.affinity.contiguous else constants.ROUNDS):
            before, free = len(self.found), self._mixture.sample[self._mixture.unexplained()]
            if len(free) <= constants.SEARCHED or not (models := self._among_unexplained(lenient=True)):
                return
            yield self._hypotheses(models.judged_on(free[: constants.JUDGED]))
            if len(self.found) <= before:
                return

    def _in_tiles(self) -> Iterator[Hypothesis]:
        """The best bands within tiles of the unexplained points.

        A small structure is a large share of its tile.
        """
        free = self._mixture.sample[self._mixture.unexplained()]
        if len(free) <= constants.SEARCHED or self.affinity.contiguous:
            return
        found, tiles = [], sampling.tiles(self._working.take(free), constants.TILE)
        for tile in tiles:
            models = shortlist(
                self._working,
                free[tile],
                self._least_noise,
                self.settings,
                most=constants.TILE_TUPLES * (self.affinity.order - 2) ** 2,
            )
            # A wide band's sidebands lie outside its tile.
            if models and (band := models.best(np.ones(len(tile), bool))) and band.is_fine:
                inliers = free[tile[band.inside]]
                found.append(
                    (band.log_ratio, Hypothesis(inliers, band.model, band.width, free[tile], band.width))
                )
        for log_ratio, hypothesis in sorted(found, key=lambda each: -each[0])[: constants.BEST_TILES]:
            is_free = np.isin(hypothesis.inliers, self._mixture.sample[self._mixture.unexplained()])
            if (
                log_ratio > np.log(len(tiles) * constants.TILE_TUPLES) + constants.LOG_CHOICES
                and is_free.mean() > 0.5
            ):
                yield hypothesis

    def doubtful(self) -> Iterable[Hypothesis]:
        return self._hypotheses(self._among_unexplained(lenient=True))

    def _rounds(self, models: Shortlist | None, far: bool = False) -> Iterator[Iterable[Hypothesis]]:
        """Rounds until one neither adds a structure nor sets a band aside."""
        for _ in range(constants.ROUNDS):
            before, n_set_aside = len(self.found), len(self._set_aside)
            yield self._hypotheses(models)
            if (count := len(self.found)) <= before and len(self._set_aside) == n_set_aside:
                return
            self.settings.progress(0.8 * count / (count + 8), f"Found {count} so far")
            models = self._among_unexplained(far=far)

    def _among_unexplained(self, lenient: bool = False, far: bool = False) -> Shortlist | None:
        free = self._mixture.sample[self._mixture.unexplained()]
        for band in self._set_aside:
            free = free[_squared(self._working, band.model, free) > band.width**2]
        if len(free) > constants.SEARCHED:
            free = self.settings.rng.choice(free, constants.SEARCHED, replace=False)
        return shortlist(self._working, free, self._least_noise, self.settings, lenient, far=far)

    def _hypotheses(self, models: Shortlist | None) -> Iterator[Hypothesis]:
        """The best band among the points still free, again and again."""
        if models is None:
            return
        mixture, failures = self._mixture, 0
        by_vertex = np.argsort(mixture.sample)
        searched = by_vertex[np.searchsorted(mixture.sample, models.vertices, sorter=by_vertex)]
        free = mixture.unexplained()[searched]
        accepted = 0.0
        while failures < constants.FAILURES and (band := models.best(free)):
            # Polish goes to the strongest structures, so the weaker are better sought in a new round.
            if self.affinity.needs_polish and band.log_ratio < constants.STALE * accepted:
                return
            before = len(self.found)
            if len(mixture.sample) <= constants.SEARCHED or self._stands_out(band):
                is_plain = band.log_ratio > constants.PLAIN and not (
                    self.affinity.contiguous or self.settings.n_clusters
                )
                yield Hypothesis(
                    models.vertices[free & band.inside], band.model, band.width, is_plain=is_plain
                )
            failures += len(self.found) == before
            accepted = max(accepted, band.log_ratio * (len(self.found) > before))
            free &= mixture.unexplained()[searched]
            if (band.inside & free).sum() > (1 - constants.USED_UP) * band.excess:
                free &= ~band.inside
                if band.log_ratio > constants.STRIKING and band.is_fine:
                    self._set_aside.append(band)

    def _stands_out(self, band: Band) -> bool:
        """Whether a band found among a few points stands out among all the unexplained."""
        squared = self._working.squared_residuals(band.model[None], self._mixture.em.columns)[0]
        squared = squared[self._mixture.unexplained()]
        inner, wide = (np.count_nonzero(squared < reach**2) for reach in (band.width, 4 * band.width))
        # A wide band's sidebands may lie half outside the cloud.
        return bool(inner > MIN_CONTRAST * (2 - band.is_fine) * wide / 4**self.affinity.codimension)

    def prior(self, hypothesis: Hypothesis, affinity: Affinity, size: int) -> tuple[Indices, Indices]:
        """The inliers, and the points nearest the model: with its tuple they make the heaviest hyperedges."""
        assert hypothesis.model is not None and affinity.sigma and isinstance(affinity, GeometricAffinity)
        n, pool, inliers = affinity.n_vertices, self._first, hypothesis.inliers
        if hypothesis.among is not None:
            pool = hypothesis.among
        elif size > len(pool) or (size > affinity.core_size and n > constants.SEARCHED):
            # A given ε speaks of the whole data, so a sample may hold too few of the cluster.
            pool, inliers = self.settings.rng.permutation(n), inliers[:0]
        elif len(self._distinct) > constants.SEARCHED:
            pool = np.append(pool, np.sort(inliers[~np.isin(inliers, pool)]))
        distances = np.sqrt(np.fmin(_squared(affinity, hypothesis.model, pool), 1e300))
        # A support spreads over all that lies within σ_d, at a cost of its k-th power. So the ascent
        # ranges over only so many of those points, the first in the sample's random order.
        reach = max(affinity.sigma, hypothesis.width)
        is_near = distances < constants.DOUBT * reach
        most = (4 if n > constants.SEARCHED else 6) * self.affinity.core_size // 3
        most = max(min(most, constants.THINNED), 3 * size // 2)
        # The fringe would fill the places of those that were left out.
        is_fringe = distances < constants.FRINGE_REACH * reach * (is_near.sum() > most)
        kept = np.where(is_near, is_near.cumsum() <= most, ~is_fringe)
        pool, distances = pool[kept], distances[kept]
        is_inlier = np.isin(pool, inliers)
        nearest = pool[np.lexsort((distances, ~is_inlier))]
        size = max(size, int(is_inlier.sum()))
        # An ascent that slides to another structure finds it unthinned, which above k = 3 takes too long.
        nearby = (
            max(constants.NEARBY, 4 * size) if affinity.order <= 3 or affinity.contiguous else 3 * size // 2
        )
        count = len(pool) if n <= constants.SEARCHED else nearby
        # This maximum only starts the growth. But a count may ask for faint structures, which it must find.
        if affinity.columns is not self.affinity.columns and not self.settings.n_clusters:
            size = min(size, affinity.core_size)
            count = size + constants.SPARE
        return np.sort(nearest[:size]), np.sort(nearest[:count])

    def grow(self, hypothesis: Hypothesis, core: Maximum | None) -> Candidate | None:
        assert hypothesis.model is not None
        model, width = hypothesis.model, hypothesis.width
        # The core may tilt the model, which is how a chance sliver finds the faint structure that it lies in.
        if core and len(core.support) > self.affinity.order and self._working.is_spanned(model, core.support):
            weights = core.x * (core.rewards / (core.rewards.max() or 1) + 1e-9) ** 2
            model = self._working.fit(self._working.take(core.support), weights)
        grown = self._mixture.grow(model, width, hypothesis.among)
        if grown and constants.SLIVERS[0] < grown.standing < constants.SLIVERS[1]:
            wider = self._mixture.grow(model, 4 * width, hypothesis.among)
            grown = max(grown, wider or grown, key=lambda each: each.standing)
        if (
            grown
            and self._working is self.affinity
            and not (self.settings.sigma or self.settings.epsilon or hypothesis.sigma)
        ):
            grown.core = core
        return grown

    def merge(self, candidate: Candidate) -> None:
        """It grew among the unexplained points only, so it repeats nothing. Pieces are for `join`."""
        self._mixture.add(candidate)

    def remove(self, candidate: Candidate) -> None:
        self._mixture.remove(candidate)

    def refit(self, *, is_final: bool = False) -> None:
        self._mixture.refit(is_final=is_final)

    def join(self) -> None:
        for _ in range(constants.RESELECTIONS * self.affinity.pliant):
            if not self._mixture.reselect(self.settings.rng):
                break
            self._mixture.refit()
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
                # A staircase of rounded values is fitted better by two lines, and is one.
                dither = self._gauge.dither(structure.profile.model, mixture.sample[structure.members])
                if structure.profile.noise < constants.ROUNDING * dither:
                    continue
                is_thick = bool(sigma := self.settings.sigma) and self._as_given(whole)[1] > (sigma or 0)
                if split := Splitter(mixture.em, structure, mixture.peers(whole), lenient or is_thick).best(
                    self.settings.rng
                ):
                    parts = mixture.divide(whole, split)
                    waiting, divided = waiting + parts, divided or bool(parts)
        return divided

    def _as_given(self, candidate: Candidate) -> tuple[Floats, float]:
        """Its model, scaled but not dithered, and its noise in the user's units."""
        structure = self._mixture.structures[candidate]
        members, profile = self._mixture.sample[structure.members], structure.profile
        model = self._gauge.undithered(profile.model, members)
        return model, profile.noise * self._gauge.magnification(profile.model, members, undithered=model)

    def within(self, candidate: Candidate, size: int) -> Iterator[Hypothesis]:
        members = self._mixture.sample[self._mixture.structures[candidate].members]
        candidate.members, (model, noise) = np.sort(members), self._as_given(candidate)
        whole = Hypothesis(members, self._gauge.in_given_units(model), 2 * noise)
        if len(members):  # A doubtful structure may have lost them all to its rivals.
            yield whole
        if len(members) >= size:
            yield replace(whole, among=members)

    def assign(self, candidate: Candidate, tolerance: float | None) -> Candidate:
        affinity, (model, noise) = self.affinity, self._as_given(candidate)
        model = self._gauge.in_given_units(model)
        claim = Claim(
            affinity, self._gauge.units, self._mixture.structures[candidate].profile, model, tolerance
        )
        members, fit = claim(affinity.columns, self.settings.n_threads)
        described = (
            affinity.describe(model, affinity.take(members)) if len(members) >= affinity.order else None
        )
        cluster = replace(candidate, members=members, fit=fit, model=described, noise=noise)
        self._claims[cluster] = claim
        return cluster

    def strengths(self, clusters: list[Candidate]) -> list[Floats]:
        """The probability under the mixture, against the other clusters and the background."""
        held = [(cluster.members, cluster.fit) for cluster in clusters]
        return self.predictor(clusters).posteriors(held, self.affinity.n_vertices)

    def predictor(self, clusters: list[Candidate]) -> LikeliestStructure:
        return LikeliestStructure(self.affinity, [self._claims.get(cluster) for cluster in clusters])


def _squared(affinity: GeometricAffinity, model: Floats, vertices: Indices) -> Floats:
    return affinity.squared_residuals(model[None], affinity.take(vertices))[0]
