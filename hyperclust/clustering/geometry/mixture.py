"""The structures found so far, competing for the points of one sample."""

from dataclasses import dataclass, replace
from itertools import combinations
from math import hypot, log, sqrt

import numpy as np

from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.clustering.geometry import density
from hyperclust.clustering.geometry.joining import union
from hyperclust.clustering.geometry.likeness import likeness
from hyperclust.clustering.geometry.proposals import MIN_CONTRAST, Proposal
from hyperclust.clustering.geometry.significance import significance
from hyperclust.clustering.geometry.splitting import Split, Splitter
from hyperclust.clustering.geometry.structure import Grower, Rivals, Structure
from hyperclust.solver.ascent import Maximum

GROWTH_STEPS = 20
SETTLING_SWEEPS = 8
# The significance granted for being just like a sure structure, which few by chance are.
LIKENESS_CREDIT = 4.0
SURE = 2.0
# A structure of about this significance may be a lucky sliver of a wider one.
SLIVERS = (-4.0, 5.0)


@dataclass(eq=False)
class Component:
    """A structure and the maximum that it started as.

    Attributes:
        settled: Whether its fit has stopped moving.
        whole: For a part of a split, the component that was divided.
    """

    maximum: Maximum
    structure: Structure
    significance: float
    settled: bool = False
    whole: "Component | None" = None


class Mixture:
    """Components, with each one's log density at every point of the sample."""

    def __init__(self, affinity: GeometricAffinity, sample: Indices, least_noise: float) -> None:
        self.affinity, self.sample = affinity, sample
        self.grower = Grower(affinity, sample, affinity.take(sample), least_noise)
        self.components: list[Component] = []
        self._table = np.empty((0, len(sample)))

    def unexplained(self) -> Mask:
        """The points that no structure claims."""
        backgrounds = np.array([each.structure.profile.log_background for each in self.components])
        return np.asarray((self._table <= backgrounds[:, None]).all(axis=0))

    def confirms(self, lead: Proposal) -> bool:
        """Whether a band that stood out among a few points does so among all the unexplained."""
        squared = self.affinity.squared_residuals(lead.model[None], self.grower.columns)[0][
            self.unexplained()
        ]
        inner, wide = (np.count_nonzero(squared < reach**2) for reach in (lead.width, 4 * lead.width))
        # A wide band's flanks may lie half outside the cloud.
        contrast = MIN_CONTRAST if lead.is_fine else 2 * MIN_CONTRAST
        return bool(inner > contrast * wide * 0.25**self.affinity.codimension)

    def grow(self, maximum: Maximum, lead: Proposal) -> Component | None:
        """Grow the part of a core that lies in a lead's band, from the unexplained points near it."""
        model, width, core = lead.model, lead.width, self.affinity.take(maximum.support)
        # Vertices that only fill the core up to 1/ε, or that a wide σ_d lets in, must not tilt the model.
        inside = self.affinity.squared_residuals(model[None], core)[0] < (2 * width) ** 2
        if np.count_nonzero(inside) > self.affinity.order:
            weights = maximum.x * (maximum.rewards / (maximum.rewards.max() or 1) + 1e-9) ** 2
            model = self.affinity.fit(core, weights * inside)
        grown = self._grow_from(maximum, model, width)
        if grown and SLIVERS[0] < grown.significance < SLIVERS[1]:
            wider = self._grow_from(maximum, model, 4 * width)
            if wider and wider.significance > grown.significance:
                return wider
        return grown

    def _grow_from(self, maximum: Maximum, model: Floats, width: float) -> Component | None:
        band, _ = density.within(self.affinity.chart(model, self.grower.columns)[1], width)
        band, rivals = band[self.unexplained()[band]], self._rivals()
        noise = width / (1 + sqrt(self.affinity.codimension))
        structure = self.grower.weigh(model, band, np.ones(len(band)), noise, rivals)
        for _ in range(GROWTH_STEPS):
            earlier, structure = structure, structure and self.grower.refit(structure, rivals)
            if not (earlier and structure):
                break
            if _is_still(earlier, structure, 0.04):
                break
        return Component(maximum, structure, self._significance(structure, -1)) if structure else None

    def add(self, component: Component) -> None:
        self._unsettle_around(component.structure)
        self.components.append(component)
        self._table = np.vstack([self._table, np.empty(len(self.sample))])
        self._update(len(self._table) - 1, component.structure)

    def settle(self, least_significance: float) -> None:
        """Refit all against each other, and drop the weakest until all are significant enough."""
        while True:
            if not all(component.settled for component in self.components):
                for _ in range(SETTLING_SWEEPS):
                    self._sweep()
                self._judge_all()
            weakest = min(self.components, key=lambda component: component.significance, default=None)
            if weakest is None or weakest.significance >= least_significance:
                return
            self._remove(weakest)

    def splitter(self, component: Component, lenient: bool) -> Splitter:
        return Splitter(self.grower, component.structure, lenient)

    def divide(self, component: Component, split: Split, maxima: list[Maximum]) -> list[Component]:
        """Replace a component by its parts, and return them."""
        rivals = self._rivals(self.components.index(component))
        parts = [
            Component(maximum, part, component.significance, whole=component)
            for maximum, model, share in zip(maxima, split.models, split.shares, strict=True)
            if (part := self.grower.weigh(model, split.members, share, split.noise, rivals))
        ]
        if len(parts) < len(maxima):
            return []
        self._remove(component)
        for each in parts:
            self.add(each)
        for _ in range(3):
            self._sweep()
        for each in parts:
            each.settled = False
        return parts

    def join_pieces(self) -> None:
        """Replace two components by one wherever two models are not clearly likelier than one."""
        for first, second in combinations(sorted(self.components, key=lambda each: -each.structure.size), 2):
            if first in self.components and second in self.components:
                rest = {
                    row: each.structure
                    for row, each in enumerate(self.components)
                    if each not in (first, second)
                }
                if whole := union(self.grower, first.structure, second.structure, rest, self._table):
                    self._remove(second)
                    self._update(self.components.index(first), whole)
                    first.settled = False

    def extended(self, sample: Indices) -> "Mixture":
        """The same structures on a larger sample."""
        larger = Mixture(self.affinity, sample, self.grower.least_noise)
        for component in self.components:
            profile = component.structure.profile
            members, _ = profile.claim(self.affinity, larger.grower.columns)
            share = np.ones(len(members))
            if structure := larger.grower.weigh(
                profile.model, members, share, profile.noise, larger._rivals()
            ):
                larger.add(replace(component, structure=structure, settled=False))
        return larger

    def _rivals(self, own_row: int = -1) -> Rivals:
        others = [each.structure.traits for row, each in enumerate(self.components) if row != own_row]
        return Rivals(self._table, others, own_row)

    def _judge_all(self) -> None:
        for row, component in enumerate(self.components):
            structure, whole = component.structure, component.whole
            component.significance, component.settled = self._significance(structure, row), True
            # Parts that nearly coincide explain each other away, so a sound one answers for the whole.
            is_sound = component.significance > -np.inf and structure.size > self.affinity.order + 6
            if whole and is_sound and structure.profile.noise < whole.structure.profile.noise:
                component.significance = max(component.significance, whole.significance)

    def _significance(self, structure: Structure, own_row: int) -> float:
        sure = [
            each.structure.traits
            for row, each in enumerate(self.components)
            if row != own_row and each.significance > SURE
        ]
        return significance(self.grower, structure, self._rivals(own_row)) + LIKENESS_CREDIT * likeness(
            structure.traits, sure
        )

    def _sweep(self) -> None:
        for row, component in reversed(list(enumerate(self.components))):
            if not component.settled:
                if structure := self.grower.refit(component.structure, self._rivals(row)):
                    component.settled = _is_still(component.structure, structure, 0.012)
                    self._update(row, structure)
                else:
                    self._remove(component)

    def _update(self, row: int, structure: Structure) -> None:
        self.components[row].structure = structure
        self._table[row] = -np.inf
        self._table[row, structure.near] = structure.log_density

    def _remove(self, component: Component) -> None:
        self._table = np.delete(self._table, self.components.index(component), axis=0)
        self.components.remove(component)
        self._unsettle_around(component.structure)

    def _unsettle_around(self, structure: Structure) -> None:
        """Structures with many of these members in reach have a new rival, or have lost one."""
        n_in_reach = np.isfinite(self._table[:, structure.members]).sum(axis=1)
        for component, count in zip(self.components, n_in_reach, strict=True):
            component.settled &= bool(count < 0.03 * len(component.structure.near))


def _is_still(earlier: Structure, later: Structure, tolerance: float) -> bool:
    return hypot(*(log(new / old) for old, new in zip(earlier.traits, later.traits, strict=True))) < tolerance
