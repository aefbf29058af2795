"""The method of Liu, Latecki and Yan (NIPS 2010), which sees the hyperedges' weights and nothing else.

Algorithm 2 builds a prior at every vertex, Algorithm 1 climbs from each to a local maximum of f,
and maxima that repeat one another are merged. A cluster is the support of a maximum.

It gets the one help that the clustering game gets: once a cluster is kept, it starts again among
the vertices left. Otherwise nearly all starts slide to the tightest few clusters.
"""

from collections.abc import Iterator

import numpy as np

from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.clustering.selection import select
from hyperclust.progress import Progress, silent
from hyperclust.solver.ascent import Maximum
from hyperclust.solver.climbers import Climber, climber_for
from hyperclust.solver.objective import Objective

# Most starts lead to a maximum already known. So on more vertices than this, a start is skipped when
# this share of its prior lies in a maximum that this many ascents have reached.
FEW_VERTICES, ATTRACTED, CONFIRMATIONS = 100, 0.25, 8


def paper_maxima(
    objective: Objective,
    epsilon: float,
    count: int | None,
    rng: np.random.Generator,
    restart: bool = True,
    progress: Progress = silent,
) -> list[Maximum]:
    """The maxima whose supports are the clusters: `count` of them, or as many as `select` keeps.

    Without `restart` there is one round of starts, which is the algorithm as printed.
    """
    climber = climber_for(objective.affinity, epsilon, rng)
    return climber.in_all_rows(select(_rounds(climber, restart), count, progress=progress))


class Basin:
    """A maximum `among` some vertices, the starts that lead to it, and how many of them really climbed."""

    def __init__(self, top: Maximum, among: Mask) -> None:
        self.top, self.among, self.ascents = top, among, 0
        self.starts: list[int] = []
        self.x = np.zeros(len(among))
        self.x[top.support] = top.x

    @property
    def is_confirmed(self) -> bool:
        return self.ascents >= CONFIRMATIONS and len(self.x) > FEW_VERTICES

    def attracts(self, prior: Indices) -> bool:
        return self.is_confirmed and int(np.count_nonzero(self.x[prior])) > ATTRACTED * len(prior)


def _rounds(climber: Climber, restart: bool) -> Iterator[Maximum]:
    """Yield the highest maximum, merge into it those that repeat it, and go on among the vertices left."""
    kept = np.zeros(climber.n_vertices)  # Each vertex's largest x in the maxima kept so far.
    basins: list[Basin] = []
    while True:
        left = kept == 0
        settled = {start for basin in basins if basin.is_confirmed for start in basin.starts}
        for start in climber.starts(left) if restart or left.all() else []:
            if start not in settled:
                _start_from(start, climber, left, kept, basins)
        best = max(basins, key=lambda basin: basin.top.score, default=None)
        if best is None or not best.top.score:
            return
        yield climber.finish(best.top, best.among)
        kept = np.maximum(kept, best.x)
        basins = [basin for basin in basins if not _repeats(basin.top, kept)]


def _start_from(start: int, climber: Climber, left: Mask, kept: Floats, basins: list[Basin]) -> None:
    """Algorithms 2 and 1. An ascent that slides back to a kept cluster is repeated among those left."""
    prior = climber.prior(start, left)
    basin = next((basin for basin in basins if basin.attracts(prior)), None)
    if basin is None:
        top = climber.climb(prior, among := climber.everyone)
        if _repeats(top, kept):
            top = climber.climb(prior, among := left)
        level = (basin for basin in basins if abs(top.score - basin.top.score) <= 1e-4 * top.score)
        basin = next((basin for basin in level if top.overlap(basin.x) > 0.9), None)
        if basin is None:
            basins.append(basin := Basin(top, among))
        basin.ascents += 1
    basin.starts.append(start)


def _repeats(maximum: Maximum, kept: Floats) -> bool:
    """Whether a maximum has half of its weight in common with the clusters kept."""
    return maximum.overlap(kept) > 0.5 - 1e-9
