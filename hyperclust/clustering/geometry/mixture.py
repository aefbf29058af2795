"""The structures found so far, competing for the points of one sample."""

from dataclasses import dataclass, replace
from math import log, sqrt

import numpy as np

from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Indices, Mask
from hyperclust.clustering.geometry import density
from hyperclust.clustering.geometry.significance import significance
from hyperclust.clustering.geometry.structure import Grower, Structure
from hyperclust.solver.ascent import Maximum

GROWTH_STEPS = 12
SETTLING_SWEEPS = 8


@dataclass(eq=False)
class Component:
    """A structure, the maximum that it started as, and whether its fit has stopped moving."""

    maximum: Maximum
    structure: Structure
    significance: float
    settled: bool = False


class Mixture:
    """Components, with each one's log density at every point of the sample as a row of `table`."""

    def __init__(self, affinity: GeometricAffinity, sample: Indices, least_noise: float) -> None:
        self.affinity, self.sample = affinity, sample
        self.grower = Grower(affinity, affinity.take(sample), least_noise)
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
        return structure and Component(maximum, structure, significance(affinity, structure, self.table, -1))

    def add(self, component: Component) -> None:
        self.components.append(component)
        self.table = np.vstack([self.table, np.empty(len(self.sample))])
        self._update(len(self.table) - 1, component.structure)

    def settle(self, n_kept: int) -> None:
        """Refit all against each other, and drop the insignificant while more than `n_kept` remain."""
        while True:
            for component in self.components:
                component.settled = False
            for _ in range(SETTLING_SWEEPS):
                self._sweep()
            for row, component in enumerate(self.components):
                component.significance = significance(self.affinity, component.structure, self.table, row)
            weakest = min(self.components, key=lambda component: component.significance, default=None)
            if weakest is None or weakest.significance > 0 or len(self.components) <= n_kept:
                return
            self._remove(self.components.index(weakest))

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
                larger.add(replace(component, structure=structure))
        return larger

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
        self.table[row] = -np.inf
        self.table[row, structure.near] = structure.log_density

    def _remove(self, row: int) -> None:
        del self.components[row]
        self.table = np.delete(self.table, row, axis=0)


def _is_still(earlier: Structure, later: Structure, tolerance: float) -> bool:
    changes = later.size / earlier.size, later.profile.noise / earlier.profile.noise
    return all(abs(log(change + 1e-300)) < tolerance for change in changes)
