"""The structures found so far, competing for the points of one sample."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from math import hypot, log, sqrt

import numpy as np

from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.background import Candidate
from hyperclust.clustering.search.backgrounds.points import density
from hyperclust.clustering.search.backgrounds.points.growth import MixtureFit, Structure
from hyperclust.clustering.search.backgrounds.points.joining import near_pairs, union
from hyperclust.clustering.search.backgrounds.points.reselection import reselected
from hyperclust.clustering.search.backgrounds.points.rivalry import Densities, Rivals
from hyperclust.clustering.search.backgrounds.points.significance import significance
from hyperclust.clustering.search.backgrounds.points.similarity import Traits, similarity
from hyperclust.clustering.search.backgrounds.points.splitting import Parts


@dataclass(eq=False)
class Mixture:
    """Candidates with their fitted densities, on the points `sample`.

    Attributes:
        found: The components, which the search shares.
        structures: The fit of each candidate, those not `found` included.
        wholes: For each part of a split, the candidate that was divided, and its noise.
    """

    affinity: GeometricAffinity
    sample: Indices
    least_noise: float
    found: list[Candidate]
    is_unscaled: bool = False
    structures: dict[Candidate, Structure] = field(default_factory=dict)
    wholes: dict[Candidate, tuple[Candidate, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.em = MixtureFit(
            self.affinity, self.sample, self.affinity.take(self.sample), self.least_noise, self.is_unscaled
        )
        self._densities = Densities(len(self.sample))
        self._moving, self._untested = set[Candidate](), set[Candidate]()

    def unexplained(self) -> Mask:
        """The points that no structure claims."""
        return self._densities.unexplained

    def grow(self, model: Floats, width: float, among: Indices | None = None) -> Candidate | None:
        """Expectation-maximization from the unexplained points within `width` of a model, and the test."""
        band, _ = density.within(self.affinity.chart(model, self.em.columns)[1], width)
        band, rivals = band[self.unexplained()[band]], self._rivals()
        band = band if among is None else band[np.isin(self.sample[band], among)]
        noise = width / (1 + sqrt(self.affinity.codimension))
        structure = self.em.weigh(model, band, np.ones(len(band)), noise, rivals)
        for _ in range(constants.GROWTH_STEPS):
            earlier, structure = structure, structure and self.em.refit(structure, rivals)
            if not (earlier and structure):
                break
            # A slab of a cloud creeps outwards, and must be followed until it shows itself too thick.
            is_thick = 0 < structure.length < constants.SLAB * structure.profile.noise
            is_slab = is_thick and structure.size > constants.SLAB_POINTS
            if _change(earlier, structure) < (constants.SETTLED if is_slab else constants.GROWN):
                break
        if structure is None:
            return None
        self._test(candidate := self._candidate(structure))
        return candidate

    def add(self, candidate: Candidate) -> None:
        self._unsettle_around(candidate)
        self._moving.add(candidate)
        self.found.append(candidate)
        self._update(candidate, self.structures[candidate])

    def remove(self, candidate: Candidate) -> None:
        self._densities.remove(candidate)
        self.found.remove(candidate)
        self._moving.discard(candidate)
        self._unsettle_around(candidate)

    def refit(self, *, is_final: bool = False) -> None:
        """Refit against each other those that have not settled, and then test those that may have changed."""
        if moved := set(self._moving):
            for _ in range(constants.ALTERNATIONS):
                self._sweep()
            self._untested.update(self.found)
            self._moving.clear()
        for candidate in self.found:
            is_due = is_final or candidate in moved or candidate.significance < constants.BEYOND_RIVALS
            if is_due and candidate in self._untested:
                self._test(candidate)
                self._untested.remove(candidate)

    def divide(self, whole: Candidate, split: Parts) -> list[Candidate]:
        """Replace a candidate by its parts, and return them."""
        rivals = self._rivals(whole)
        structures = [
            self.em.weigh(model, split.members, share, split.noise, rivals)
            for model, share in zip(split.models, split.shares, strict=True)
        ]
        parts = [
            self._candidate(structure)
            for structure in structures
            if structure and self._is_spanned(structure)
        ]
        if len(parts) < len(structures):
            return []
        self.remove(whole)
        for part in parts:
            part.significance, part.credit = whole.significance, whole.credit
            self.wholes[part] = whole, self.structures[whole].profile.noise
            self.add(part)
        for _ in range(3):
            self._sweep()
        self._moving.update(part for part in parts if part in self.found)
        return parts

    def join(self) -> None:
        """Replace two candidates by one wherever two models are not clearly likelier than one."""
        structures = self.structures
        ranked = sorted(self.found, key=lambda each: -structures[each].size)
        for places in near_pairs(self.em, [structures[each] for each in ranked]):
            first, second = (ranked[place] for place in places)
            if first in self.found and second in self.found:
                rivals = partial(self._rivals, first, second)
                if whole := union(self.em, structures[first], structures[second], rivals):
                    self.remove(second)
                    self._update(first, whole)
                    self._moving.add(first)

    def reselect(self, rng: np.random.Generator) -> bool:
        """Choose the models of like noise anew and together, and say whether that changed any."""
        structures = self.structures
        noise = float(np.median([structures[each].profile.noise for each in self.found] or [0]))
        alike = [
            each
            for each in self.found
            if abs(log(structures[each].profile.noise / noise)) < constants.ALIKE
            and len(structures[each].members) > 3 * self.affinity.order
        ][: constants.RESELECTED]
        if not alike:
            return False
        # With all its points, a large curve would gain more from a second model than a small one from any.
        held = [rng.permutation(structures[each].members)[: constants.POLISHED_ON] for each in alike]
        free = rng.permutation(np.flatnonzero(self.unexplained()))[: sum(map(len, held))]
        places = np.unique(np.concatenate([*held, free]))
        stays, models, shares = reselected(
            self.affinity,
            self.sample[places],
            np.array([structures[each].profile.model for each in alike]),
            np.array([np.isin(places, own) for own in held]),
            noise,
            rng,
        )
        for each in compress(alike, ~stays):
            self.remove(each)
        for model, share in zip(models, shares, strict=True):
            if structure := self.em.weigh(model, places[share > 0], share[share > 0], noise, self._rivals()):
                self.add(self._candidate(structure))
        return not stays.all()

    @contextmanager
    def on_trial(self, wholes: list[Candidate]) -> Iterator[None]:
        """Take candidates out for a block. Each returns, unless it finds far finer ones for most members."""
        for whole in wholes:
            self.remove(whole)
        earlier = set(self.found)
        yield
        new, structures = [each for each in self.found if each not in earlier], self.structures
        for whole in wholes:
            members, noise = structures[whole].members, structures[whole].profile.noise
            held = {each: np.isin(structures[each].members, members).sum() for each in new}
            fine = sum(
                count
                for each, count in held.items()
                if constants.FINER * structures[each].profile.noise < noise
            )
            if fine < len(members) / 2:
                for each, count in held.items():
                    if each in self.found and count > len(structures[each].members) / 2:
                        self.remove(each)
                self.add(whole)

    def extended(self, sample: Indices) -> "Mixture":
        """The same candidates on a larger sample."""
        candidates, self.found[:] = list(self.found), []
        larger = Mixture(self.affinity, sample, self.least_noise, self.found, self.is_unscaled)
        for candidate in candidates:
            profile = self.structures[candidate].profile
            members, _ = profile.claim(self.affinity, larger.em.columns)
            share = np.ones(len(members))
            if structure := larger.em.weigh(profile.model, members, share, profile.noise, larger._rivals()):
                larger.structures[candidate] = structure
                larger.add(candidate)
        return larger

    def peers(self, *candidates: Candidate) -> list[Traits]:
        """The noise and size of the others."""
        return self._traits([each for each in self.found if each not in candidates])

    def _traits(self, candidates: list[Candidate]) -> list[Traits]:
        """Of many candidates, a fair few."""
        return [
            self.structures[each].traits for each in candidates[:: 1 + len(candidates) // constants.PEERS]
        ]

    def _candidate(self, structure: Structure) -> Candidate:
        candidate = Candidate(np.zeros(0, np.int64), np.zeros(0))
        self.structures[candidate] = structure
        return candidate

    def _is_spanned(self, structure: Structure) -> bool:
        return self.affinity.is_spanned(structure.profile.model, self.sample[structure.members])

    def _rivals(self, *candidates: Candidate) -> Rivals:
        return Rivals(self._densities, candidates, self.peers(*candidates))

    def _test(self, candidate: Candidate) -> None:
        structure = self.structures[candidate]
        sure = self._traits(
            [each for each in self.found if each is not candidate and each.standing > constants.SURE]
        )
        candidate.significance = significance(self.em, structure, Rivals(self._densities, [candidate]))
        candidate.credit = constants.SIMILARITY_CREDIT * similarity(structure.traits, sure)
        # Parts that nearly coincide explain each other away, so a sound one answers for the whole.
        whole, noise = self.wholes.get(candidate, (candidate, 0.0))
        is_sound = structure.size > self.affinity.order + constants.SMALLEST_PART
        if is_sound and structure.profile.noise < noise and -np.inf < candidate.standing < whole.standing:
            candidate.significance, candidate.credit = whole.significance, whole.credit

    def _sweep(self) -> None:
        for candidate in self.found[::-1]:
            if candidate in self._moving:
                earlier = self.structures[candidate]
                if structure := self.em.refit(earlier, self._rivals(candidate)):
                    if _change(earlier, structure) < constants.SETTLED:
                        self._moving.remove(candidate)
                    self._update(candidate, structure)
                else:
                    self.remove(candidate)

    def _update(self, candidate: Candidate, structure: Structure) -> None:
        self.structures[candidate] = structure
        self._densities.put(
            candidate, structure.near, structure.log_density, structure.profile.log_background
        )

    def _unsettle_around(self, candidate: Candidate) -> None:
        """Structures with many of its members in reach have a new rival, or have lost one."""
        is_member = np.zeros(len(self.sample), bool)
        is_member[self.structures[candidate].members] = True
        for other in self.found:
            if np.count_nonzero(is_member[near := self.structures[other].near]) >= 0.03 * len(near):
                self._moving.add(other)


def _change(earlier: Structure, later: Structure) -> float:
    return hypot(*(log(new / old) for old, new in zip(earlier.traits, later.traits, strict=True)))
