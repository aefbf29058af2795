"""New rows, given to clusters that have a model but no fitted density."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.selection import best_claims


@dataclass(frozen=True, eq=False)
class NearestModel:
    """Gives each new row to the nearest of the clusters' models that has it within reach, or -1.

    A cluster reaches halfway, on a log scale, from its farthest member to the nearest outsider beyond.
    """

    affinity: Affinity
    clusters: list[Indices]

    def __call__(self, rows: Floats) -> Indices:
        return best_claims((self._claim(members, rows) for members in self.clusters), len(rows))

    def _claim(self, members: Indices, rows: Floats) -> tuple[Indices, Floats]:
        known, new = self.affinity.distances(members), self.affinity.distances(members, rows)
        farthest = max(known[members].max(), 1e-9 * known.max())
        beyond = known[known > farthest]
        near = np.flatnonzero(new <= (sqrt(farthest * beyond.min()) if len(beyond) else 2 * farthest))
        return near, -new[near]
