"""The maxima that the paper's starts reach, and which cluster holds each."""

from dataclasses import dataclass

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.result import Cluster
from hyperclust.solver.ascent import Maximum, ascend
from hyperclust.solver.priors import heaviest_prior, smallest_size


@dataclass(frozen=True, eq=False)
class Peak:
    """A distinct maximum among those reached from many starts.

    Attributes:
        core: The support, as row indices.
        weights: x on the core.
        score: f(x).
        mean_affinity: f over the most that a core of this size can score.
        starts: The rows whose priors led here.
        cluster: The position in `clusters_` of the cluster that holds the bulk of the core, or -1.
    """

    core: Indices
    weights: Floats
    score: float
    mean_affinity: float
    starts: Indices
    cluster: int

    @property
    def significant(self) -> bool:
        return self.cluster >= 0


def survey(
    affinity: Affinity, epsilon: float, vertices: Indices, starts: Indices, clusters: list[Cluster]
) -> list[Peak]:
    """Ascend from Algorithm 2's prior at each start, and merge maxima that share most of their x."""
    size = smallest_size(epsilon)
    maxima = {
        start: ascend(affinity, heaviest_prior(affinity, start, size, vertices), epsilon, vertices)
        for start in starts.tolist()
    }
    basins: dict[Maximum, list[int]] = {}
    for start, maximum in sorted(maxima.items(), key=lambda item: -item[1].score):
        same = next((better for better in basins if maximum.share_in(better.support) > 0.5), maximum)
        basins.setdefault(same, []).append(start)
    return [
        Peak(top.support, top.x, top.score, top.mean_affinity, np.sort(basin), _holder(top, clusters))
        for top, basin in basins.items()
    ]


def _holder(maximum: Maximum, clusters: list[Cluster]) -> int:
    shares = [maximum.share_in(cluster.members) for cluster in clusters]
    return int(np.argmax(shares)) if max(shares, default=0) > 0.7 else -1
