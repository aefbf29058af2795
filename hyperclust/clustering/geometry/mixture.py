"""The structures found so far, competing for the points of one sample."""

from dataclasses import dataclass, replace
from itertools import combinations
from math import exp, log, sqrt

import numpy as np

from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Indices, Mask
from hyperclust.clustering.geometry import density
from hyperclust.clustering.geometry.significance import significance
from hyperclust.clustering.geometry.splitting import Split, Splitter
from hyperclust.clustering.geometry.structure import Grower, Structure
from hyperclust.solver.ascent import Maximum

GROWTH_STEPS = 12
LIKE = 3
NEAR = 5
SETTLING_SWEEPS = 8


@dataclass(eq=False)
class Component:
    """A structure, the maximum that it started as, and whether its fit has stopped moving."""

    maximum: Maximum
    structure: Structure
    significance: float
    settled: bool = False
    #: The significance of the whole that it is a half of: halves that nearly coincide explain each other away.
    inherited: float = -np.inf


class Mixture:
    """Components, with each one's log density at every point of the sample as a row of `table`."""

    def __init__(self, affinity: GeometricAffinity, sample: Indices, least_noise: float) -> None:
        self.affinity, self.sample = affinity, sample
        self.grower = Grower(affinity, sample, affinity.take(sample), least_noise, [])
        self.components: list[Component] = []
        self.table = np.empty((0, len(sample)))

    def unexplained(self) -> Mask:
        """The points that no structure claims."""
        free = np.ones(len(self.sample), bool)
        for row, component in zip(self.table, self.components, strict=True):
            free &= row <= component.structure.profile.log_background
        return free

    def grow(self, maximum: Maximum, width: float) -> Component | None:
        """Grow a core, starting from the unexplained points within `width` of its model."""
        affinity = self.affinity
        # Rewards, so that vertices that only fill the core up to 1/ε do not tilt the model.
        rewards = affinity.rewards(maximum.support, maximum.x, maximum.support)
        model = affinity.fit(
            affinity.take(maximum.support), maximum.x * (rewards / (rewards.max() or 1) + 1e-9) ** 2
        )
        band, _ = density.within(affinity.chart(model, self.grower.columns)[1], width)
        band = band[self.unexplained()[band]]
        noise = width / (1 + sqrt(affinity.codimension))
        structure = self.grower.weigh(model, band, np.ones(len(band)), noise, self.table, -1)
        for _ in range(GROWTH_STEPS):
            if structure is None:
                return None
            earlier, structure = structure, self.grower.refit(structure, self.table, -1)
            if structure and _is_still(earlier, structure, 0.04):
                break
        return structure and Component(maximum, structure, self._significance(structure, -1))

    def add(self, component: Component) -> None:
        self._unsettle_around(component.structure)
        self.components.append(component)
        self.grower.noises.append(0.0)
        self.table = np.vstack([self.table, np.empty(len(self.sample))])
        self._update(len(self.table) - 1, component.structure)

    def settle(self, least_significance: float) -> None:
        """Refit all against each other, and drop the weakest until all are significant enough."""
        while True:
            for _ in range(SETTLING_SWEEPS):
                self._sweep()
            for row, component in enumerate(self.components):
                component.significance = max(
                    self._significance(component.structure, row), component.inherited
                )
            weakest = min(self.components, key=lambda component: component.significance, default=None)
            if weakest is None or weakest.significance >= least_significance:
                return
            self._remove(self.components.index(weakest))

    def divide(self, component: Component, split: Split, maxima: list[Maximum]) -> list[Component]:
        """Replace a component by its two halves, which keep its significance, and return them."""
        row = self.components.index(component)
        halves = [
            self.grower.weigh(model, split.members, share, split.noise, self.table, row)
            for model, share in zip(split.models, split.shares, strict=True)
        ]
        if None in halves:
            return []
        self._remove(row)
        for maximum, half in zip(maxima, filter(None, halves), strict=True):
            self.add(Component(maximum, half, component.significance, inherited=component.significance))
        for _ in range(3):
            self._sweep()
        return [each for each in self.components if each.maximum in maxima]

    def join_pieces(self) -> None:
        """Replace two components by one wherever two models are not clearly likelier than one."""
        for first, second in combinations(sorted(self.components, key=lambda each: -each.structure.size), 2):
            if (
                first in self.components
                and second in self.components
                and (whole := self._union(first, second))
            ):
                self._remove(self.components.index(second))
                self._update(self.components.index(first), whole)
                first.settled = False

    def _union(self, first: Component, second: Component) -> Structure | None:
        affinity, pieces = self.affinity, (first.structure, second.structure)
        models = np.array([piece.profile.model for piece in pieces])
        noise = max(piece.profile.noise for piece in pieces)
        squared = affinity.squared_residuals(models[:1], self.grower.columns.take(pieces[1].members, axis=1))
        if (squared < affinity.codimension * (NEAR * noise) ** 2).sum() <= 0.5 * squared.size:
            return None
        rest = [row for row, each in enumerate(self.components) if each not in (first, second)]
        rivals, members = self.table[rest], np.union1d(pieces[0].members, pieces[1].members)
        grower, ones = replace(self.grower, noises=[]), np.ones(len(members))
        whole = grower.weigh(
            affinity.fit(grower.columns.take(members, axis=1), ones), members, ones, noise, rivals, -1
        )
        for _ in range(3):
            whole = whole and grower.refit(whole, rivals, -1)
        if whole is None or min(np.isin(piece.members, whole.members).mean() for piece in pieces) < 0.8:
            return None
        others = [self.components[row].structure for row in rest]
        return None if Splitter(grower, whole, others).refine(models) else whole

    def extended(self, sample: Indices) -> "Mixture":
        """The same structures on a larger sample."""
        larger = Mixture(self.affinity, sample, self.grower.least_noise)
        for component in self.components:
            profile = component.structure.profile
            members, _ = profile.claim(self.affinity, larger.grower.columns)
            rivals = larger.table
            structure = larger.grower.weigh(
                profile.model, members, np.ones(len(members)), profile.noise, rivals, -1
            )
            if structure is not None:
                larger.add(replace(component, structure=structure, settled=False))
        return larger

    def _significance(self, structure: Structure, own_row: int) -> float:
        """Less is asked of a structure as large and as thin as one beyond doubt: few by chance would be."""
        likeness = 0.0
        for row, other in enumerate(self.components):
            if row != own_row and other.significance > 2:
                noises = structure.profile.noise / other.structure.profile.noise
                sizes = structure.size / other.structure.size
                likeness = max(likeness, exp(-0.5 * (log(noises) ** 2 + log(sizes + 1e-9) ** 2) / 0.25**2))
        return significance(self.grower, structure, self.table, own_row) + LIKE * likeness

    def _sweep(self) -> None:
        for row, component in reversed(list(enumerate(self.components))):
            if not component.settled:
                structure = self.grower.refit(component.structure, self.table, row)
                if structure is None:
                    self._remove(row)
                else:
                    component.settled = _is_still(component.structure, structure, 0.01)
                    self._update(row, structure)

    def _update(self, row: int, structure: Structure) -> None:
        self.components[row].structure = structure
        self.grower.noises[row] = structure.profile.noise
        self.table[row] = -np.inf
        self.table[row, structure.near] = structure.log_density

    def _remove(self, row: int) -> None:
        removed = self.components.pop(row)
        del self.grower.noises[row]
        self.table = np.delete(self.table, row, axis=0)
        self._unsettle_around(removed.structure)

    def _unsettle_around(self, structure: Structure) -> None:
        """Structures with many of these members in reach have a new rival, or have lost one."""
        n_in_reach = np.isfinite(self.table[:, structure.members]).sum(axis=1)
        for component, count in zip(self.components, n_in_reach, strict=True):
            component.settled &= bool(count < 0.03 * len(component.structure.near))


def _is_still(earlier: Structure, later: Structure, tolerance: float) -> bool:
    changes = later.size / earlier.size, later.profile.noise / earlier.profile.noise
    return all(abs(log(change + 1e-300)) < tolerance for change in changes)
