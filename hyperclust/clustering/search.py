"""From a judge's findings to clusters and labels, and the survey of all starts' maxima."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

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
    if not settings.refine:
        findings = [_core_only(judge, finding.maximum, finding.significance) for finding in findings]
    for maximum in sorted(judge.maxima, key=lambda maximum: -maximum.mean_affinity):
        if len(findings) >= (settings.n_clusters or 0) or not maximum.score:
            break
        if all(_share(maximum, finding.members) < 0.5 for finding in findings):
            findings.append(
                replace(_core_only(judge, maximum, -np.inf), fit=np.full(len(maximum.x), WORST_FIT))
            )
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


def label(findings: list[Finding], n_vertices: int) -> Indices:
    """Give each vertex to the finding that it fits best, or -1."""
    return best_claims(enumerate((finding.members, finding.fit) for finding in findings), n_vertices)


def best_claims(claims: Iterable[tuple[int, tuple[Indices, Floats]]], n_vertices: int) -> Indices:
    """The number of each vertex's best claim, or -1. A claim is some vertices, and how well each fits."""
    labels, best = np.full(n_vertices, -1), np.full(n_vertices, -np.inf)
    for number, (members, fit) in claims:
        better = fit > best[members]
        labels[members[better]], best[members[better]] = number, fit[better]
    return labels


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
        same = next((better for better in basins if _share(maximum, better.support) > 0.5), maximum)
        basins.setdefault(same, []).append(start)
    return [
        Peak(top.support, top.x, top.score, top.mean_affinity, np.sort(basin), _holder(top, clusters))
        for top, basin in basins.items()
    ]


def _holder(maximum: Maximum, clusters: list[Cluster]) -> int:
    shares = [_share(maximum, cluster.members) for cluster in clusters]
    return int(np.argmax(shares)) if max(shares, default=0) > 0.7 else -1


def _share(maximum: Maximum, vertices: Indices) -> float:
    """How much of x lies on `vertices`, which are ascending."""
    nearest = vertices.take(np.searchsorted(vertices, maximum.support), mode="clip")
    return float(maximum.x[nearest == maximum.support].sum())


def _core_only(judge: Judge, maximum: Maximum, significance: float) -> Finding:
    """The paper's cluster: the support. A vertex fits as its share says, and its reward breaks ties."""
    fit = maximum.x + 1e-6 * maximum.rewards / (maximum.score or 1)
    return Finding(maximum, maximum.support, fit, significance, judge.affinity.model_of(maximum.support))
