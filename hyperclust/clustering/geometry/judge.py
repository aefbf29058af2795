"""The search for geometric structures, in rounds on the points still unexplained."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from hyperclust.affinities.base import BLOCK
from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.geometry import sampling
from hyperclust.clustering.geometry.mixture import Component, Mixture
from hyperclust.clustering.geometry.proposals import Proposal, Proposals
from hyperclust.clustering.geometry.structure import Profile
from hyperclust.clustering.judge import Finding, Judge, Settings
from hyperclust.solver.ascent import Maximum
from hyperclust.solver.priors import smallest_size
from hyperclust.threads import map_blocks

# A round looks at this many unexplained points, and so does the first pass in all.
SEARCHED = 2_000
# The second pass fits and tests on this many. The other points are only assigned.
FITTED = 30_000
MAX_REJECTIONS = 6
MAX_STRUCTURES = 250


class GeometricJudge(Judge):
    """Judges a structure by its residuals, against the even background that its flanks reveal."""

    affinity: GeometricAffinity

    def __init__(self, affinity: GeometricAffinity, settings: Settings) -> None:
        self.affinity, self._settings = affinity, settings
        self._distinct = sampling.distinct_in_random_order(affinity.columns, FITTED)
        first = self._distinct[:SEARCHED]
        self._least_noise = sampling.least_noise(affinity, affinity.take(first))
        self._first_round = self._propose(first, lenient=False)
        sigma, size = self._choose_scale(first)
        self.affinity = affinity.with_sigma(settings.sigma or sigma)
        self.epsilon = settings.epsilon or 1 / size
        self.vertices = np.sort(first)
        self._mixture = Mixture(self.affinity, first, self._least_noise)
        self._profiles: dict[Maximum, Profile] = {}

    def priors(self) -> Iterator[Indices]:
        yield from self._rounds(self._first_round)
        if len(self._distinct) > SEARCHED:
            self._mixture = self._mixture.extended(self._distinct)
            self._mixture.settle(0)
            yield from self._rounds(self._propose_unexplained(lenient=False))
        wanted = self._settings.n_clusters or 0
        while (count := len(self._mixture.components)) < wanted:
            yield from self._round(self._propose_unexplained(lenient=True), lenient=True)
            self._mixture.settle(wanted)
            if len(self._mixture.components) <= count:
                break

    def consider(self, maximum: Maximum) -> None:
        self._grown = self._mixture.grow(maximum, self._width)

    def findings(self) -> list[Finding]:
        self._settings.progress(0.8, "Assigning points")
        self._profiles = {each.maximum: each.structure.profile for each in self._mixture.components}
        return [self._finding(component) for component in self._mixture.components]

    def model_of(self, members: Indices) -> Any:
        columns = self.affinity.take(members)
        if len(members) < self.affinity.order - 1:
            return None
        return self.affinity.describe(self.affinity.fit(columns, np.ones(len(members))), columns)

    def predictor(self, findings: list[Finding]) -> Callable[[Floats], Indices]:
        return partial(_predict, self.affinity, [self._profiles.get(finding.maximum) for finding in findings])

    def _choose_scale(self, sample: Indices) -> tuple[float, int]:
        """σ_d from the typical width of the first round's bands, and a core that the smallest can fill."""
        affinity, found = self.affinity, []
        free = np.ones(len(sample), bool)
        while self._first_round and len(found) < 8 and (proposal := self._first_round.best(free)):
            found.append(proposal)
            free &= ~proposal.inside
        largest = affinity.core_size if self._settings.refine else 4 * affinity.core_size
        if not found:
            width = max(sampling.radius(affinity.take(sample)) / 50, 2 * self._least_noise)
            return width, min(affinity.core_size, len(sample))
        strongest = max(proposal.evidence for proposal in found)
        clear = [proposal for proposal in found if proposal.evidence > 0.3 * strongest]
        widths = sorted(proposal.width for proposal in clear)
        size = round(min(proposal.excess for proposal in clear)) + affinity.order - 1
        return widths[len(widths) // 2], min(max(size, affinity.order + 1), largest, len(sample))

    def _rounds(self, proposals: Proposals | None) -> Iterator[Indices]:
        """Rounds until one adds nothing."""
        while True:
            before = set(self._mixture.components)
            yield from self._round(proposals, lenient=False)
            if set(self._mixture.components) == before:
                return
            self._mixture.settle(0)
            count = len(self._mixture.components)
            if not len(before) < count < MAX_STRUCTURES:
                return
            self._settings.progress(0.8 * count / (count + 8), f"Found {count} so far")
            proposals = self._propose_unexplained(lenient=False)

    def _round(self, proposals: Proposals | None, lenient: bool) -> Iterator[Indices]:
        if proposals is None:
            return
        mixture = self._mixture
        by_vertex = np.argsort(mixture.sample)
        searched = by_vertex[np.searchsorted(mixture.sample, proposals.vertices, sorter=by_vertex)]
        untried = np.ones(len(searched), bool)
        rejected: list[Component | None] = []
        while len(rejected) < MAX_REJECTIONS:
            free = untried & mixture.unexplained()[searched]
            if (proposal := proposals.best(free)) is None:
                break
            self._width = proposal.width
            yield self._prior(proposal, proposals.vertices, free)
            if self._grown and self._grown.significance > 0:
                mixture.add(self._grown)
            else:
                rejected.append(self._grown)
            if not (proposal.inside & free & ~mixture.unexplained()[searched]).sum() > 0.3 * proposal.excess:
                untried &= ~proposal.inside
        if lenient and (grown := [each for each in rejected if each and each.significance > -np.inf]):
            mixture.add(max(grown, key=lambda component: component.significance))

    def _prior(self, proposal: Proposal, searched: Indices, free: Any) -> Indices:
        """The vertices nearest the proposal's model: those of the heaviest hyperedges at its tuple."""
        affinity, size = self.affinity, max(smallest_size(self.epsilon), self.affinity.order)
        if self._settings.epsilon and (affinity.n_vertices > SEARCHED or size > len(self._distinct)):
            # A given ε speaks of the whole data, so a sample may hold too few of the cluster.
            everywhere = affinity.squared_residuals(proposal.model[None], affinity.columns)[0]
            nearest = np.argsort(everywhere, kind="stable")[: 4 * size]
            self.vertices = np.union1d(searched, nearest)
        elif len(self._distinct) > SEARCHED:
            self.vertices = np.union1d(searched, self._distinct[:size])
        squared = affinity.squared_residuals(proposal.model[None], affinity.take(self.vertices))[0]
        squared[np.searchsorted(self.vertices, searched[free])] -= proposal.width**2
        return self.vertices[np.argsort(squared, kind="stable")[:size]]

    def _propose_unexplained(self, lenient: bool) -> Proposals | None:
        free = self._mixture.sample[self._mixture.unexplained()]
        if len(free) > SEARCHED:
            free = self._settings.rng.choice(free, SEARCHED, replace=False)
        return self._propose(free, lenient)

    def _propose(self, vertices: Indices, lenient: bool) -> Proposals | None:
        if len(vertices) <= self.affinity.order:
            return None
        return Proposals(self.affinity, vertices, self._least_noise, self._settings, lenient)

    def _finding(self, component: Component) -> Finding:
        affinity, profile = self.affinity, component.structure.profile
        members, fit = _claim(affinity, profile, affinity.columns, self._settings.n_threads)
        core = component.maximum.support
        if len(members) < len(core):
            # A cluster has at least 1/ε members: the core's nearest make up the number.
            spare = np.setdiff1d(core, members)
            nearest = np.argsort(affinity.squared_residuals(profile.model[None], affinity.take(spare))[0])
            spare = spare[nearest[: max(0, smallest_size(self.epsilon) - len(members))]]
            members, fit = np.append(members, spare), np.append(fit, np.full(len(spare), -1e300))
            members, fit = np.sort(members), fit[np.argsort(members)]
        model = affinity.describe(profile.model, affinity.take(members))
        return Finding(component.maximum, members, fit, component.significance, model, profile.noise)


def _claim(
    affinity: GeometricAffinity, profile: Profile, columns: Floats, n_threads: int
) -> tuple[Indices, Floats]:
    def claim_block(block: slice) -> tuple[Indices, Floats]:
        members, fit = profile.claim(affinity, np.ascontiguousarray(columns[:, block]))
        return members + block.start, fit

    members, fits = zip(*map_blocks(claim_block, columns.shape[1], BLOCK // 2, n_threads), strict=True)
    return np.concatenate(members), np.concatenate(fits)


def _predict(affinity: GeometricAffinity, profiles: list[Profile | None], rows: Floats) -> Indices:
    columns = affinity.to_columns(rows)
    table = np.full((len(profiles) + 1, len(rows)), -np.inf)
    for row, profile in enumerate(profiles, start=1):
        if profile is not None:
            members, fit = _claim(affinity, profile, columns, 1)
            table[row, members] = fit
    return table.argmax(axis=0) - 1
