"""The search for geometric structures, in rounds on the points still unexplained."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.geometry import sampling
from hyperclust.clustering.geometry.assignment import assign, predict
from hyperclust.clustering.geometry.mixture import Component, Mixture
from hyperclust.clustering.geometry.proposals import Proposal, Proposals
from hyperclust.clustering.geometry.scale import choose_scale
from hyperclust.clustering.geometry.structure import Profile
from hyperclust.clustering.judge import Finding, Judge, Settings
from hyperclust.clustering.tolerance import within_tolerance
from hyperclust.solver.ascent import Maximum
from hyperclust.solver.priors import smallest_size

# A round looks at this many unexplained points, and so does the first pass in all.
SEARCHED = 2_000
# The second pass fits and tests on this many. The other points are only assigned.
FITTED = 30_000
MAX_FAILURES = 6
# In data larger than a round, an ascent ranges over this many points nearest its prior.
NEARBY = 300
# Structures not yet found crowd the flanks, so one is kept on less evidence until the search ends.
PROVISIONAL = -3.0
# A faint structure counts beside others, but in all they must reach this significance.
BEYOND_DOUBT = 0.8
MAX_ROUNDS = 40
MAX_TRIES = 4
# A false lead with this much evidence, such as a dense clump, would crowd out the rest in every round.
STRIKING = 40.0


class GeometricJudge(Judge):
    """Judges a structure by its residuals, against the even background that its flanks reveal."""

    affinity: GeometricAffinity

    def __init__(self, affinity: GeometricAffinity, settings: Settings) -> None:
        self.affinity, self._settings, self.maxima = affinity, settings, []
        self._distinct = sampling.fair_sample(affinity.columns, FITTED)
        first = self._distinct[:SEARCHED]
        self._least_noise = sampling.least_noise(affinity, affinity.take(first))
        self._first_round = self._propose(first, lenient=False)
        usual_sigma = max(sampling.radius(affinity.take(first)) / 50, 2 * self._least_noise)
        sigma, size = choose_scale(affinity, self._first_round, usual_sigma)
        self.affinity = affinity.with_sigma(settings.sigma or sigma)
        self.tolerance = settings.sigma
        self.epsilon = settings.epsilon or 1 / min(size, len(first))
        self.vertices = np.sort(first)
        self._places = np.full(affinity.n_vertices, FITTED, np.int16)
        self._places[self._distinct] = np.arange(len(self._distinct))
        self._mixture = Mixture(self.affinity, first, self._least_noise)
        self._set_aside: list[Proposal] = []
        self._profiles: dict[Maximum, Profile] = {}

    def search(self) -> list[Finding]:
        self._run_rounds(self._first_round)
        if len(self._distinct) > SEARCHED:
            self._mixture = self._mixture.extended(self._distinct)
            self._mixture.settle(-np.inf)
            # Larger data can hold fainter structures, which a round may miss, and affords more tries.
            for _ in range(min(MAX_TRIES, 1 + self.affinity.n_vertices // 20_000)):
                self._run_rounds(self._propose_unexplained(lenient=False))
        self._mixture.join_pieces()
        if self._split_all(lenient=False):
            self._mixture.settle(PROVISIONAL)
            self._mixture.join_pieces()
        self._mixture.settle(0.0)
        if sum(component.significance for component in self._mixture.components) < BEYOND_DOUBT:
            self._mixture.settle(np.inf)
        while len(self._mixture.components) < (self._settings.n_clusters or 0) and self._add_doubtful():
            pass
        self._settings.progress(0.8, "Assigning points")
        if self.tolerance:
            self._apply_tolerance()
        self._profiles = {each.maximum: each.structure.profile for each in self._mixture.components}
        fewest = max(self.affinity.order, smallest_size(self._settings.epsilon or 1))
        return [
            assign(self.affinity, each, fewest, self._settings.n_threads) for each in self._mixture.components
        ]

    def _apply_tolerance(self) -> None:
        mixture = self._mixture
        ranked = sorted(mixture.components, key=lambda each: -each.significance)
        members = {each: each.structure.members for each in ranked}
        for each in ranked:
            profile = replace(each.structure.profile, tolerance=self.tolerance)
            each.structure = replace(each.structure, profile=profile)
        mixture.components = within_tolerance(
            members,
            lambda each: each.structure.profile.claim(self.affinity, mixture.grower.columns)[0],
            self.affinity.order,
        )

    def predictor(self, findings: list[Finding]) -> Callable[[Floats], Indices]:
        return partial(predict, self.affinity, [self._profiles.get(finding.maximum) for finding in findings])

    def _run_rounds(self, proposals: Proposals | None) -> None:
        """Rounds until one neither adds a structure nor sets aside a striking false lead."""
        mixture = self._mixture
        for _ in range(MAX_ROUNDS):
            before, n_set_aside = len(mixture.components), len(self._set_aside)
            self._run_round(proposals)
            mixture.settle(PROVISIONAL)
            count = len(mixture.components)
            if count <= before and len(self._set_aside) == n_set_aside:
                return
            self._settings.progress(0.8 * count / (count + 8), f"Found {count} so far")
            proposals = self._propose_unexplained(lenient=False)

    def _run_round(self, proposals: Proposals | None) -> list[Component]:
        """Ascend from each proposal and grow its core. Keep the promising, and return the others."""
        if proposals is None:
            return []
        mixture, rejected, n_failures = self._mixture, [], 0
        by_vertex = np.argsort(mixture.sample)
        searched = by_vertex[np.searchsorted(mixture.sample, proposals.vertices, sorter=by_vertex)]
        free = mixture.unexplained()[searched]
        while n_failures < MAX_FAILURES and (proposal := proposals.best(free)):
            grown = None
            if len(mixture.sample) <= SEARCHED or mixture.confirms(proposal):
                maximum = self._ascend_from(
                    proposal.model, proposals.vertices[free & proposal.inside], proposal.width
                )
                grown = mixture.grow(maximum, proposal)
            if grown and grown.significance > PROVISIONAL:
                mixture.add(grown)
                free &= mixture.unexplained()[searched]
            else:
                rejected += [grown] if grown else []
                n_failures += 1
            if (proposal.inside & free).sum() > 0.7 * proposal.excess:
                free &= ~proposal.inside
                if proposal.evidence > STRIKING and proposal.is_fine:
                    self._set_aside.append(proposal)
        return rejected

    def _ascend_from(self, model: Floats, preferred: Indices, width: float) -> Maximum:
        """The prior is the vertices nearest a model, which make the heaviest hyperedges with its tuple."""
        affinity, size = self.affinity, max(smallest_size(self.epsilon), self.affinity.order)
        pool = self.vertices
        if self._settings.epsilon and (affinity.n_vertices > SEARCHED or size > len(pool)):
            # A given ε speaks of the whole data, so a sample may hold too few of the cluster.
            pool, preferred = np.arange(affinity.n_vertices), preferred[:0]
        elif len(self._distinct) > SEARCHED:
            pool = np.sort(np.concatenate([np.setdiff1d(pool, preferred, assume_unique=True), preferred]))
        squared = np.fmin(affinity.squared_residuals(model[None], affinity.take(pool))[0], 1e300)
        # A support spreads over all that lies within σ_d, at a cost of its k-th power. So the ascent
        # ranges over only so many of those vertices, the first in the sample's fair order.
        crowd = np.flatnonzero(np.sqrt(squared) < 1.5 * max(affinity.sigma, width))
        most = max(2 * affinity.core_size, 3 * size // 2)
        spare = pool[crowd[np.argsort(self._places[pool[crowd]], kind="stable")[most:]]]
        if len(spare):
            kept = ~np.isin(pool, spare)
            pool, squared, preferred = pool[kept], squared[kept], np.setdiff1d(preferred, spare)
        # The preferred come first, in their own order.
        chosen = np.searchsorted(pool, preferred)
        squared[chosen] = -1 / (squared[chosen] + 1e-300)
        size = max(size, len(chosen))
        count = len(pool) if affinity.n_vertices <= SEARCHED else min(len(pool), max(NEARBY, 4 * size))
        nearest = np.argpartition(squared, [size - 1, count - 1])
        return self.ascend(np.sort(pool[nearest[:size]]), np.sort(pool[nearest[:count]]))

    def _split_all(self, lenient: bool) -> bool:
        """Divide each structure that is really several, and each part in turn; if lenient, only one."""
        mixture, divided = self._mixture, False
        waiting = sorted(mixture.components, key=lambda component: component.structure.profile.noise)
        for _ in range(4 * len(waiting)):
            if not waiting or (lenient and divided):
                break
            component = waiting.pop()
            if component in mixture.components and (
                split := mixture.splitter(component, lenient or self._is_too_thick(component)).best(
                    self._settings.rng
                )
            ):
                members = mixture.sample[split.members]
                maxima = [
                    self._ascend_from(model, members[share > 0.5], 2.5 * split.noise)
                    for model, share in zip(split.models, split.shares, strict=True)
                ]
                parts = mixture.divide(component, split, maxima)
                waiting, divided = waiting + parts, divided or bool(parts)
        return divided

    def _is_too_thick(self, component: Component) -> bool:
        return bool(self.tolerance and component.structure.profile.noise > self.tolerance)

    def _add_doubtful(self) -> bool:
        """The user asked for more than are significant: add the next best, if there is any."""
        mixture, before = self._mixture, len(self._mixture.components)
        rejected = self._run_round(self._propose_unexplained(lenient=True))
        if len(mixture.components) == before and not self._split_all(lenient=True):
            best = max(rejected, key=lambda component: component.significance, default=None)
            if best and best.significance > -np.inf:
                mixture.add(best)
        return len(mixture.components) > before

    def _propose_unexplained(self, lenient: bool) -> Proposals | None:
        free = self._mixture.sample[self._mixture.unexplained()]
        for proposal in self._set_aside:
            squared = self.affinity.squared_residuals(proposal.model[None], self.affinity.take(free))[0]
            free = free[squared > proposal.width**2]
        if len(free) > SEARCHED:
            free = self._settings.rng.choice(free, SEARCHED, replace=False)
        return self._propose(free, lenient)

    def _propose(self, vertices: Indices, lenient: bool) -> Proposals | None:
        if len(vertices) < self.affinity.order:
            return None
        return Proposals(self.affinity, vertices, self._least_noise, self._settings, lenient)
