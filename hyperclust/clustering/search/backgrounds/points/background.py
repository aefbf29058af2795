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
from hyperclust.clustering.search.backgrounds.points.hypotheses import Band
from hyperclust.clustering.search.backgrounds.points.mixture import Mixture
from hyperclust.clustering.search.backgrounds.points.rounds import Rounds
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
        mixture = Mixture(self._working, self._first, self._least_noise, self.found, is_unscaled)
        self._rounds = Rounds(self._gauge, mixture, settings)
        self._claims: dict[Candidate, Claim] = {}

    @property
    def _mixture(self) -> Mixture:
        return self._rounds.mixture

    def second_look(self) -> Background | None:
        """Scaling turns a lone level line into a cloud, so the user's units are tried too."""
        units = self._gauge.units
        if units.max() < constants.UNEQUAL_UNITS * units.min():
            return None
        return PointBackground(self.affinity, self.settings, is_unscaled=True)

    @cached_property
    def _first_bands(self) -> list[Band]:
        return self._rounds.first.distinct() if self._rounds.first else []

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
        return self._rounds.every()

    def doubtful(self) -> Iterable[Hypothesis]:
        return self._rounds.doubtful()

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
        distances = np.sqrt(np.fmin(affinity.squared_to(hypothesis.model, pool), 1e300))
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
        if grown and self._rounds.is_out_of_sight(grown):
            return None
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
        if self._gauge.working is not self._gauge.scaled:
            self._drop_dithered_twins()

    def _drop_dithered_twins(self) -> None:
        """Exact whole numbers repeat by chance. Those that do are dithered, and form a second structure."""
        mixture = self._mixture
        for exact in list(self.found):
            if (profile := mixture.structures[exact].profile).noise > 2 * self._least_noise:
                continue
            for other in (each for each in list(self.found) if each is not exact):
                members = mixture.sample[mixture.structures[other].members]
                is_on = self._gauge.scaled.squared_to(profile.model, members) < (3 * profile.noise) ** 2
                if exact in self.found and is_on.sum() > constants.ABSORBED * len(members):
                    mixture.remove(min(exact, other, key=lambda each: each.standing))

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
                if self._rounds.is_mere_rounding(whole):
                    continue
                structure = mixture.structures[whole]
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
