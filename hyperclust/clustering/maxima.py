"""From a judge's findings to clusters and labels, and the survey of all starts' maxima."""

from dataclasses import dataclass

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.judge import WORST_FIT, Finding, Judge, Settings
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


def find(judge: Judge, settings: Settings) -> list[Finding]:
    """The findings to report, best first: a count that was asked for is made up from insignificant maxima."""
    findings = sorted(judge.search(), key=lambda finding: -finding.significance)[: settings.n_clusters]
    for maximum in sorted(judge.maxima, key=lambda maximum: -maximum.mean_affinity):
        # A given σ_d says who may be a member, which a bare maximum has not been held to.
        if len(findings) >= (settings.n_clusters or 0) or not maximum.score or judge.tolerance:
            break
        if all(maximum.share_in(finding.members) < 0.5 for finding in findings):
            fit, model = np.full(len(maximum.x), WORST_FIT), judge.affinity.model_of(maximum.support)
            findings.append(Finding(maximum, maximum.support, fit, -np.inf, model))
    return findings


def as_cluster(finding: Finding) -> Cluster:
    maximum = finding.maximum
    return Cluster(
        members=finding.members,
        model=finding.model,
        core=maximum.support,
        weights=maximum.x,
        score=maximum.score,
        significance=finding.significance,
        noise=finding.noise,
    )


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
