"""The search's stages for points that are near each other."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import log

import numpy as np
from scipy.special import log_ndtr

from hyperclust.affinities.base import Affinity
from hyperclust.affinities.gaussian import GaussianAffinity
from hyperclust.affinities.rounding import dithered, intervals
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.background import Background, Candidate, Hypothesis, Predictor, Settings
from hyperclust.clustering.search.backgrounds.peaks.landscape import TREE_DIMENSIONS, Landscape, Neighbours
from hyperclust.clustering.search.backgrounds.peaks.valleys import Hill, chance_depth, halves, hills
from hyperclust.clustering.search.backgrounds.points import sampling
from hyperclust.solver.ascent import Maximum


class PeakBackground(Background):
    """An even density over the data's box. A cluster is a hill that stands significantly above it.

    Only the clusters can tell σ_d, so their cores come last: the maxima of f round their peaks.
    """

    affinity: GaussianAffinity

    def __init__(self, affinity: GaussianAffinity, settings: Settings) -> None:
        super().__init__(affinity, settings)
        is_wide = len(affinity.columns) > TREE_DIMENSIONS
        self._sample = sampling.sample_with_copies(affinity.columns, constants.LANDSCAPE // (1 + is_wide))
        self._proposed: dict[Hypothesis, Candidate] = {}
        self._dense: dict[Candidate, Indices] = {}
        self._assigned: dict[Candidate, Candidate] = {}
        self._claims: dict[float | None, tuple[Reach, Indices, Floats]] = {}

    @cached_property
    def _land(self) -> Landscape:
        columns = self.affinity.take(self._sample)
        # Copies of a point become a speck, in which each has neighbours at some distance.
        speck = 1e-6 * (np.ptp(columns, axis=1).max() or 1)
        return Landscape.of(
            dithered(columns, np.maximum(intervals(columns, two_levels=False), speck)).T.copy(), speck
        )

    def propose(self) -> Iterator[Iterable[Hypothesis]]:
        land, wanted = self._land, self.settings.n_clusters or 0
        bar = chance_depth(land)
        # For a count that was asked for, shallower valleys and lower hills will do, and then plain halves.
        found = list[Hill]()
        for share in constants.LOWER_BARS:
            lower = [hill for hill in hills(land, share * bar) if self._height(hill) >= share * bar]
            if len(found := max(found, lower, key=len)) >= wanted:
                break
        if wanted and not found:
            found = [Hill(np.arange(len(land.heights)), int(land.heights.argmax()), 0.0)]
        while len(found) < wanted:
            widest = max(
                found, key=lambda hill: len(hill.members) * land.points[hill.members].var(axis=0).sum()
            )
            if len(both := halves(land, widest)) < 2:
                break
            found = [*(hill for hill in found if hill is not widest), *both]
        candidates = filter(None, map(self._candidate, found))
        self._proposed = {Hypothesis(each.members): each for each in candidates}
        yield self._proposed

    def _height(self, hill: Hill) -> float:
        """By how many ripples its top stands above the background."""
        land = self._land
        rise = np.sort(land.heights[hill.members])[-3:].mean() - land.floor - log(constants.LEAST_CONTRAST)
        return float(rise / land.ripple - constants.ABOVE_FLOOR)

    def _candidate(self, hill: Hill) -> Candidate | None:
        land, members = self._land, hill.members
        level = max(log(constants.HILL_CONTRAST), constants.HILL_RIPPLES * land.ripple)
        rise = land.heights[members] - land.floor
        # A point beside a cluster owes its neighbours to that cluster, but has them much farther off.
        is_inner = land.radii[members] < constants.FRINGE * np.median(
            land.radii[land.neighbours[members]], axis=1
        )
        dense = members[is_inner & (rise >= min(level, rise.max() - constants.HILL_RIPPLES * land.ripple))]
        if len(dense) < 2:
            return None
        surety = min(hill.depth, self._height(hill))
        significance = float(log_ndtr(-chance_depth(land)) - log_ndtr(-surety)) / log(10)
        # One that is there only because a count was asked for must pass the loop's test.
        candidate = Candidate(
            np.sort(self._sample[dense]), np.zeros(len(dense)), significance, max(0, -significance)
        )
        self._dense[candidate] = dense
        return candidate

    def grow(self, hypothesis: Hypothesis, core: Maximum | None) -> Candidate | None:
        return self._proposed[hypothesis]

    def merge(self, candidate: Candidate) -> None:
        self.found.append(candidate)

    def scale(self) -> tuple[float, int] | None:
        """σ_d is the reach within which nearly all of the clusters' points have their neighbours."""
        if "_land" not in vars(self):
            return None
        dense = np.concatenate([self._dense[each] for each in self.found] or [np.arange(len(self._sample))])
        size = min([constants.LARGEST_CORE, len(self._sample), *(len(each.members) for each in self.found)])
        return float(np.quantile(self._land.radii[dense], constants.NEARLY_ALL)), size

    def unrefined_sigma(self, sigma: float) -> float:
        """It must span a whole cluster, for the rim to earn about as much as the middle."""
        groups = [self._land.points[self._dense[each]] for each in self.found] or [self._land.points]
        return (
            constants.SPANNED * float(np.median([np.sqrt(points.var(axis=0).sum()) for points in groups]))
            or sigma
        )

    def within(self, candidate: Candidate, size: int) -> Iterator[Hypothesis]:
        dense = self._dense[candidate]
        yield Hypothesis(self._sample[dense[[self._land.heights[dense].argmax()]]], among=candidate.members)

    def prior(self, hypothesis: Hypothesis, affinity: Affinity, size: int) -> tuple[Indices, Indices]:
        """Algorithm 2 at the peak: its nearest points."""
        n = affinity.n_vertices
        pool = np.arange(n) if n <= constants.SEARCHED or size > constants.LARGEST_CORE else self._sample
        if (
            pool is self._sample
            and hypothesis.among is not None
            and len(hypothesis.among) >= constants.THINNED
        ):
            pool = hypothesis.among
        squared = affinity.squared_dissimilarities(
            np.column_stack([np.full(len(pool), hypothesis.inliers[0]), pool])
        )
        nearest = pool[np.argsort(squared, kind="stable")]
        # A support spreads over all that lies within σ_d, so in large data it is kept to the nearest points.
        count = len(pool) if n <= constants.SEARCHED else max(constants.THINNED, 3 * size // 2)
        return np.sort(nearest[:size]), np.sort(nearest[:count])

    def _claimed(self, tolerance: float | None) -> "tuple[Reach, Indices, Floats]":
        if tolerance not in self._claims:
            land, groups = self._land, [self._dense[each] for each in self.found]
            dense = np.concatenate(groups)
            # The higher above the background, the farther out a point is still likelier a member.
            stretch = np.clip(
                constants.REACH * (land.heights[dense] - land.floor) / land.dimension, *constants.REACHES
            )
            labels = np.repeat(np.arange(len(groups)), list(map(len, groups)))
            reach = Reach(
                self.affinity.origin,
                land.points[dense],
                labels,
                stretch * land.radii[dense],
                land.radii[dense],
                tolerance,
            )
            self._claims[tolerance] = reach, *reach.claim(self.affinity.columns.T)
        return self._claims[tolerance]

    def assign(self, candidate: Candidate, tolerance: float | None) -> Candidate:
        _, labels, fit = self._claimed(tolerance)
        members = np.flatnonzero(labels == self.found.index(candidate))
        cluster = replace(candidate, members=members, fit=fit[members])
        if len(members):
            cluster.model = self.affinity.model_of(members)
            cluster.noise = float(np.sqrt(self.affinity.take(members).var(axis=1).mean()))
        self._assigned[cluster] = candidate
        return cluster

    def predictor(self, clusters: list[Candidate]) -> Predictor:
        places = np.full(len(self.found) + 1, -1)
        for place, cluster in enumerate(clusters):
            if cluster in self._assigned:
                places[self.found.index(self._assigned[cluster])] = place
        if not self.found:
            return Reach.of_nothing(self.affinity.origin)
        reach = self._claimed(self.settings.sigma)[0]
        return replace(reach, labels=places[reach.labels])


@dataclass(frozen=True, eq=False)
class Reach:
    """Gives a row the label of the nearest of the clusters' dense `points`, if that one reaches it.

    Under a `tolerance`, every point reaches that far, and none counts whose own neighbours lie much farther.
    """

    origin: Floats
    points: Floats
    labels: Indices
    reaches: Floats
    radii: Floats
    tolerance: float | None = None

    @classmethod
    def of_nothing(cls, origin: Floats) -> "Reach":
        return cls(origin, 0 * origin[None], np.array([-1]), np.zeros(1), np.zeros(1))

    def claim(self, rows: Floats) -> tuple[Indices, Floats]:
        """For rows relative to the origin: their labels, and how well they fit."""
        distances, nearest = Neighbours(self.points).of(rows, 1)
        distances, nearest = distances[:, 0], nearest[:, 0]
        reaches = self.reaches[nearest]
        if self.tolerance:
            is_tight = self.radii[nearest] <= constants.LOOSEST * self.tolerance
            reaches = np.where(
                is_tight,
                np.clip(reaches, self.tolerance / constants.LOOSEST, self.tolerance * constants.SLACK),
                -1,
            )
        return np.where(distances <= reaches, self.labels[nearest], -1), -np.log(
            distances + self.radii[nearest] + 1e-300
        )

    def __call__(self, rows: Floats) -> Indices:
        return self.claim(rows - self.origin)[0]
