"""The paper's ascent within the refined search: every cluster has a maximum of f as its core."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.background import Background, Candidate, Hypothesis, Settings
from hyperclust.solver.ascent import Maximum, ascend
from hyperclust.solver.priors import heaviest_prior, smallest_size

# The fit of a member that takes a label only if no other cluster wants it.
WORST_FIT = -1e300


@dataclass(frozen=True, eq=False)
class Ascent:
    """Algorithm 1 on an affinity at its σ_d, under a cap."""

    affinity: Affinity
    epsilon: float

    @classmethod
    def chosen(cls, background: Background) -> Self | None:
        """With the values given, and the background's for those on "auto"; None while it cannot tell."""
        if (scale := background.scale()) is None:
            return None
        sigma, size = scale
        affinity, settings = background.affinity, background.settings
        return cls(affinity.with_sigma(settings.sigma or sigma or 1), settings.epsilon or 1 / size)

    @classmethod
    def for_hypotheses(cls, background: Background) -> Self | None:
        """The ascent within the search's loop."""
        if not background.climbs_hypotheses:
            return None
        working = background.working_scale()
        return cls(working[0], 1 / working[1]) if working else cls.chosen(background)

    @property
    def size(self) -> int:
        """The fewest vertices in a prior."""
        return max(smallest_size(self.epsilon), self.affinity.order)

    def __call__(self, background: Background, hypothesis: Hypothesis) -> Maximum:
        affinity = self.affinity.with_sigma(hypothesis.sigma) if hypothesis.sigma else self.affinity
        prior, vertices = background.prior(hypothesis, affinity, self.size)
        return ascend(affinity, prior, self.epsilon, vertices)


def give_cores(background: Background, ascent: Ascent) -> Iterator[Candidate]:
    """The candidates, each with the first maximum found that lies mostly within it, and else the last.

    One under half the size that a given ε asks is left out, as is a graph's group with no such maximum.
    """
    for candidate in background.found:
        if candidate.core is None:
            for hypothesis in background.within(candidate, ascent.size):
                candidate.core = ascent(background, hypothesis)
                if _holds_core(candidate):
                    break
            if candidate.core is None or (ascent.affinity.is_listed and not _holds_core(candidate)):
                continue
        yield candidate


def _holds_core(candidate: Candidate) -> bool:
    core = candidate.core
    return bool(core and core.score > 0 and core.share_in(candidate.members) > 0.5 + 1e-9)


def filled_up(cluster: Candidate, ascent: Ascent, settings: Settings) -> Candidate:
    """A given ε is one over the smallest cluster, so the core's best vertices make up the number."""
    missing = (ascent.size if settings.epsilon else ascent.affinity.order) - len(cluster.members)
    if missing > 0 and cluster.core:
        ranked = cluster.core.support[np.argsort(-cluster.core.rewards, kind="stable")]
        members = np.append(cluster.members, ranked[~np.isin(ranked, cluster.members)][:missing])
        fit = np.append(cluster.fit, np.full(len(members) - len(cluster.fit), WORST_FIT))
        cluster.members, cluster.fit = np.sort(members), fit[np.argsort(members)]
        cluster.model = cluster.model or ascent.affinity.model_of(cluster.members)
    return cluster


def bare_maxima(
    ascent: Ascent, clusters: list[Candidate], count: int, rng: np.random.Generator
) -> list[Candidate]:
    """Up to `count` more clusters, of no significance: maxima from Algorithm 2 among the vertices left."""
    affinity, extra = ascent.affinity, list[Candidate]()
    if count <= 0:
        return extra
    everyone = rng.permutation(affinity.n_vertices)
    if not affinity.is_listed:
        everyone = everyone[: max(constants.SAMPLED_VERTICES, 2 * ascent.size)]
    left = everyone[~np.isin(everyone, np.concatenate([[], *(cluster.members for cluster in clusters)]))]
    for start in left[: constants.EXTRA_STARTS + count].tolist():
        if start not in left:
            continue
        ranges = [np.sort(everyone), *[np.sort(left)] * (len(left) >= ascent.size)]
        prior = heaviest_prior(affinity, start, ascent.size, ranges[-1])
        # On a graph, a core is always a maximum over all the vertices.
        for among in ranges[:1] if affinity.is_listed else ranges:
            top = ascend(affinity, prior, ascent.epsilon, among)
            if top.score and top.share_in(np.sort(left)) > 0.5:
                fit, model = np.full(len(top.x), WORST_FIT), affinity.model_of(top.support)
                extra.append(Candidate(top.support, fit, core=top, model=model))
                left = left[~np.isin(left, top.support)]
                break
        if len(extra) == count:
            break
    return extra
