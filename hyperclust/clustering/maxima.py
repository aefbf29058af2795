"""The maxima that the paper's starts reach, and which cluster holds each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.result import Cluster
from hyperclust.solver.ascent import MAX_STEPS, Maximum, ascend
from hyperclust.solver.priors import heaviest_prior, smallest_size

# A path keeps its state at these steps: all of the first, where the support changes, and then ever fewer.
MILESTONES = np.unique(np.geomspace(20, MAX_STEPS, 170).round().astype(int) - 20)


class Path:
    """A start's way to its top: some vertices, their x and f, at each of `MILESTONES` and at the end."""

    def __init__(self) -> None:
        self.states: list[tuple[Indices, Floats, float]] = []
        self.steps = -1

    def __call__(self, vertices: Indices, x: Floats, rewards: Floats) -> None:
        if self.states and MILESTONES[len(self.states) - 1] != self.steps:
            self.states.pop()
        self.steps += 1
        self.states.append((vertices, x.copy(), float(x @ rewards)))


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
        paths: If they were asked for, one for each of `starts`.
    """

    core: Indices
    weights: Floats
    score: float
    mean_affinity: float
    starts: Indices
    cluster: int
    paths: Sequence[Path] = ()

    def __repr__(self) -> str:
        reach = f"{len(self.starts):,} starts, core of {len(self.core):,}"
        return f"Peak(score {self.score:.3g}, {reach}, cluster {self.cluster})"

    @property
    def significant(self) -> bool:
        return self.cluster >= 0


def survey(
    affinity: Affinity,
    epsilon: float,
    vertices: Indices,
    starts: Indices,
    clusters: list[Cluster],
    paths: bool = False,
) -> list[Peak]:
    """Ascend from Algorithm 2's prior at each start, and merge maxima that share most of their x."""
    size, taken = smallest_size(epsilon), {start: Path() for start in starts.tolist() if paths}
    maxima = {
        start: ascend(
            affinity, heaviest_prior(affinity, start, size, vertices), epsilon, vertices, taken.get(start)
        )
        for start in starts.tolist()
    }
    basins: dict[Maximum, list[int]] = {}
    for start, maximum in sorted(maxima.items(), key=lambda item: -item[1].score):
        same = next((better for better in basins if maximum.share_in(better.support) > 0.5), maximum)
        basins.setdefault(same, []).append(start)
    return [
        Peak(
            top.support,
            top.x,
            top.score,
            top.mean_affinity,
            np.sort(basin),
            _holder(top, clusters),
            [taken[start] for start in sorted(basin) if paths],
        )
        for top, basin in basins.items()
    ]


def _holder(maximum: Maximum, clusters: list[Cluster]) -> int:
    shares = [maximum.share_in(cluster.members) for cluster in clusters]
    return int(np.argmax(shares)) if max(shares, default=0) > 0.7 else -1
