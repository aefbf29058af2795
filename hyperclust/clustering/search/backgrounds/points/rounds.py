"""Where hypotheses are sought among points: in samples, in tiles, and closely within wide bands."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from hyperclust.clustering.search import constants
from hyperclust.clustering.search.background import Candidate, Hypothesis, Settings
from hyperclust.clustering.search.backgrounds.points import sampling
from hyperclust.clustering.search.backgrounds.points.gauge import Gauge
from hyperclust.clustering.search.backgrounds.points.hypotheses import (
    MIN_CONTRAST,
    Band,
    Shortlist,
    shortlist,
)
from hyperclust.clustering.search.backgrounds.points.mixture import Mixture


class Rounds:
    """Proposes among the points that `mixture` leaves unexplained, and extends that to the whole sample."""

    def __init__(self, gauge: Gauge, mixture: Mixture, settings: Settings) -> None:
        self.mixture, self._gauge, self._settings = mixture, gauge, settings
        self._working, self._distinct = gauge.working, gauge.sample
        self._set_aside: list[Band] = []
        self._fruitless: list[Band] = []
        self._horizon: float | None = None

    @cached_property
    def first(self) -> Shortlist | None:
        return shortlist(
            self._working, self._distinct[: constants.SEARCHED], self.mixture.least_noise, self._settings
        )

    def every(self) -> Iterator[Iterable[Hypothesis]]:
        """Each round's hypotheses. The search grows and tests them before it asks for the next."""
        yield from self._while_fruitful(self.first)
        if self._working.far_horizon and self.mixture.unexplained().mean() > constants.MOSTLY_LEFT:
            yield from self._while_fruitful(self._among_unexplained(far=True), far=True)
        if len(self._distinct) > constants.SEARCHED:
            self.mixture = self.mixture.extended(self._distinct)
            self.mixture.refit()
            for _ in range(min(constants.TRIES, 1 + self._working.n_vertices // constants.POINTS_PER_TRY)):
                yield from self._while_fruitful(self._among_unexplained())
            yield from self._faint_in_any_sample()
            yield self._in_tiles()
        if not self._working.contiguous:
            yield from self._closer_looks()

    def _closer_looks(self) -> Iterator[Iterable[Hypothesis]]:
        """Small things in a row, such as steps or pipes, make one wide band that outshines each of them.

        So a thick structure is taken out for rounds that see only finer bands, and returns unless they
        explain most of it. The same rounds follow a striking band that came to nothing.
        """
        mixture, looked_at = self.mixture, set[Candidate | Band]()
        for _ in range(constants.CLOSER_LOOKS):
            if not (noises := {each: noise for each, noise in self._coarse() if each not in looked_at}):
                return
            alike = [each for each in noises if constants.FINER * noises[each] > max(noises.values())]
            looked_at.update(alike)
            self._set_aside, self._horizon = [], constants.CLOSER * min(noises[each] for each in alike)
            with mixture.on_trial([each for each in alike if isinstance(each, Candidate)]):
                yield from self._while_fruitful(self._among_unexplained())
                before = len(self.mixture.found)
                yield self._in_tiles()
                if len(self.mixture.found) > before:
                    yield from self._while_fruitful(self._among_unexplained())
            self._horizon = None

    def _coarse(self) -> Iterator[tuple[Candidate | Band, float]]:
        """The thick structures, and the fruitless bands whose points are still free, each with its noise."""
        mixture = self.mixture
        for each in self.mixture.found:
            if mixture.structures[each].is_thick and not self.is_mere_rounding(each):
                yield each, mixture.structures[each].profile.noise
        for band in self._fruitless:
            squared = self._working.squared_to(band.model, mixture.sample[mixture.unexplained()])
            if np.count_nonzero(squared < band.width**2) > band.excess / 2:
                yield band, band.width / 2

    def _faint_in_any_sample(self) -> Iterator[Iterable[Hypothesis]]:
        """Of very many structures a sample holds only a few points each, so its best models meet them all."""
        for _ in range(0 if self._working.needs_polish or self._working.contiguous else constants.ROUNDS):
            before, free = len(self.mixture.found), self.mixture.sample[self.mixture.unexplained()]
            if len(free) <= constants.SEARCHED or not (models := self._among_unexplained(lenient=True)):
                return
            yield self._hypotheses(models.judged_on(free[: constants.JUDGED]))
            if len(self.mixture.found) <= before:
                return

    def _in_tiles(self) -> Iterator[Hypothesis]:
        """The best bands within tiles of the unexplained points.

        A small structure is a large share of its tile.
        """
        free = self.mixture.sample[self.mixture.unexplained()]
        if len(free) <= constants.SEARCHED or self._working.contiguous:
            return
        found, tiles = [], sampling.tiles(self._working.take(free), constants.TILE)
        for tile in tiles:
            models = shortlist(
                self._working,
                free[tile],
                self.mixture.least_noise,
                self._settings,
                most=constants.TILE_TUPLES * (self._working.order - 2) ** 2,
                horizon=self._horizon,
            )
            # A wide band's sidebands lie outside its tile.
            if models and (band := models.best(np.ones(len(tile), bool))) and (band.is_fine or self._horizon):
                inliers = free[tile[band.inside]]
                found.append(
                    (band.log_ratio, Hypothesis(inliers, band.model, band.width, free[tile], band.width))
                )
        for log_ratio, hypothesis in sorted(found, key=lambda each: -each[0])[: constants.BEST_TILES]:
            is_free = np.isin(hypothesis.inliers, self.mixture.sample[self.mixture.unexplained()])
            if (
                log_ratio > np.log(len(tiles) * constants.TILE_TUPLES) + constants.LOG_CHOICES
                and is_free.mean() > 0.5
            ):
                yield hypothesis

    def doubtful(self) -> Iterable[Hypothesis]:
        return self._hypotheses(self._among_unexplained(lenient=True))

    def _while_fruitful(self, models: Shortlist | None, far: bool = False) -> Iterator[Iterable[Hypothesis]]:
        """Rounds until one neither adds a structure nor sets a band aside."""
        for _ in range(constants.ROUNDS):
            before, n_set_aside = len(self.mixture.found), len(self._set_aside)
            yield self._hypotheses(models)
            if (count := len(self.mixture.found)) <= before and len(self._set_aside) == n_set_aside:
                return
            self._settings.progress(0.8 * count / (count + 8), f"Found {count} so far")
            models = self._among_unexplained(far=far)

    def _among_unexplained(self, lenient: bool = False, far: bool = False) -> Shortlist | None:
        free = self.mixture.sample[self.mixture.unexplained()]
        for band in self._set_aside:
            free = free[self._working.squared_to(band.model, free) > band.width**2]
        if len(free) > constants.SEARCHED:
            free = self._settings.rng.choice(free, constants.SEARCHED, replace=False)
        horizon = self._horizon
        if far and len(free):
            horizon = (self._working.far_horizon or 0) * sampling.radius(self._working.take(free))
        return shortlist(
            self._working, free, self.mixture.least_noise, self._settings, lenient, horizon=horizon
        )

    def _hypotheses(self, models: Shortlist | None) -> Iterator[Hypothesis]:
        """The best band among the points still free, again and again."""
        if models is None:
            return
        mixture, failures = self.mixture, 0
        by_vertex = np.argsort(mixture.sample)
        searched = by_vertex[np.searchsorted(mixture.sample, models.vertices, sorter=by_vertex)]
        free = mixture.unexplained()[searched]
        accepted = 0.0
        while failures < constants.FAILURES and (band := models.best(free)):
            # Polish goes to the strongest structures, so the weaker are better sought in a new round.
            if self._working.needs_polish and band.log_ratio < constants.STALE * accepted:
                return
            before = len(self.mixture.found)
            if len(mixture.sample) <= constants.SEARCHED or self._stands_out(band):
                is_plain = band.log_ratio > constants.PLAIN and not (
                    self._working.contiguous or self._settings.n_clusters
                )
                yield Hypothesis(
                    models.vertices[free & band.inside], band.model, band.width, is_plain=is_plain
                )
            failures += len(self.mixture.found) == before
            accepted = max(accepted, band.log_ratio * (len(self.mixture.found) > before))
            free &= mixture.unexplained()[searched]
            if (band.inside & free).sum() > (1 - constants.USED_UP) * band.excess:
                free &= ~band.inside
                if band.log_ratio > constants.STRIKING:
                    self._fruitless.append(band)
                    self._set_aside += [band] * bool(band.is_fine)

    def _stands_out(self, band: Band) -> bool:
        """Whether a band found among a few points stands out among all the unexplained."""
        squared = self._working.squared_residuals(band.model[None], self.mixture.em.columns)[0]
        squared = squared[self.mixture.unexplained()]
        inner, wide = (np.count_nonzero(squared < reach**2) for reach in (band.width, 4 * band.width))
        # A wide band's sidebands may lie half outside the cloud.
        return bool(inner > MIN_CONTRAST * (2 - band.is_fine) * wide / 4**self._working.codimension)

    def is_mere_rounding(self, candidate: Candidate) -> bool:
        """A staircase of rounded values is fitted better by several lines, and is one."""
        structure = self.mixture.structures[candidate]
        dither = self._gauge.dither(structure.profile.model, self.mixture.sample[structure.members])
        return structure.profile.noise < constants.ROUNDING * dither

    def is_out_of_sight(self, candidate: Candidate) -> bool:
        """Whether, in a closer look, it has grown back into the wide band."""
        return 2 * self.mixture.structures[candidate].profile.noise > (self._horizon or np.inf)
