"""What the backgrounds without a geometry share: Algorithm 2's starts, and merging by overlap."""

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Indices, Mask
from hyperclust.clustering.prediction import NearestModel
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.background import Background, Candidate, Hypothesis, Predictor, Settings
from hyperclust.solver.ascent import Maximum, best_outsiders
from hyperclust.solver.priors import heaviest_prior, smallest_size


class VertexBackground(Background):
    """Starts from each vertex that is still `free`. A subclass gives `group`.

    Attributes:
        free: The vertices in no candidate.
        smallest: The fewest vertices in a hypothesis.
    """

    def __init__(self, affinity: Affinity, settings: Settings) -> None:
        super().__init__(affinity, settings)
        self.n, self.order = affinity.n_vertices, affinity.order
        self.free: Mask = np.ones(self.n, bool)
        self.smallest = min(self.n, max(self.order + 1, constants.SMALLEST_PRIOR))
        self._holders: dict[int, list[Candidate]] = defaultdict(list)
        self._tried: list[Indices] = []

    @abstractmethod
    def group(self, seed: Indices) -> Candidate | None:
        """The candidate that these vertices belong to, if it is significant."""

    def starts(self) -> Indices:
        """The vertices to start from, the most promising first."""
        return self.settings.rng.permutation(self.n)

    def inliers(self, vertex: int, size: int, allowed: Mask) -> Indices:
        """Algorithm 2 among the allowed vertices."""
        return heaviest_prior(self.affinity, vertex, size, self.sample(allowed))

    def sample(self, allowed: Mask) -> Indices:
        """The allowed vertices, ascending; of many, a random sample."""
        vertices = np.flatnonzero(allowed)
        if len(vertices) <= constants.SAMPLED_VERTICES or self.affinity.is_listed:
            return vertices
        return np.sort(self.settings.rng.choice(vertices, constants.SAMPLED_VERTICES, replace=False))

    def patience(self) -> float:
        """How many starts in a row may bring nothing. A group among few free vertices is met sooner."""
        return min(constants.PATIENCE, 2 + np.count_nonzero(self.free) / 2)

    def scale(self) -> tuple[float | None, int] | None:
        if self.affinity.sigma is None:
            return None, self.smallest
        if not self._tried:
            return None
        groups = [candidate.members for candidate in self.found]
        size = (
            min([max(self.smallest, constants.LARGEST_CORE), *map(len, groups)]) if groups else self.smallest
        )
        reaches = [
            np.quantile(
                self.affinity.typical_dissimilarities(group, group), constants.NEARLY_ALL, method="higher"
            )
            for group in groups or self._tried
        ]
        sigma = constants.TYPICAL_SHARE * float(np.median(reaches))
        # Noise-free data would otherwise set σ_d by its rounding errors.
        return max(sigma, 1e-5 * self.affinity.sigma) if np.isfinite(sigma) else 1.0, size

    def propose(self) -> Iterator[Iterable[Hypothesis]]:
        yield self._hypotheses()

    def _hypotheses(self) -> Iterator[Hypothesis]:
        given = self.settings.epsilon if self.affinity.sigma is None else None
        size, starts, failures = max(self.smallest, smallest_size(given or 1)), self.starts(), 0
        for position, vertex in enumerate(starts.tolist()):
            if not self.free[vertex]:
                continue
            self.settings.progress(0.8 * position / len(starts), f"Found {len(self.found):,} so far")
            n_free = np.count_nonzero(self.free)
            self._tried.append(self.inliers(vertex, size, self.free | (n_free < size)))
            yield Hypothesis(self._tried[-1])
            failures = 0 if np.count_nonzero(self.free) < n_free else failures + 1
            if failures >= self.patience():
                return

    def prior(self, hypothesis: Hypothesis, affinity: Affinity, size: int) -> tuple[Indices, Indices]:
        prior, among = hypothesis.inliers, hypothesis.among
        if len(prior) < size:
            rewards = affinity.rewards(prior, np.full(len(prior), 1 / len(prior)), np.arange(self.n))
            prior = np.append(prior, best_outsiders(rewards, prior, size - len(prior)))
        among = self.sample(np.ones(self.n, bool)) if among is None else among
        return prior, among if len(among) == self.n else np.union1d(among, prior)

    def grow(self, hypothesis: Hypothesis, core: Maximum | None) -> Candidate | None:
        # Where the ascent slid to a known group, the hypothesis may still belong to a weaker one.
        if core and core.score and core.x[~self.free[core.support]].sum() <= 0.5:
            return self.group(core.support)
        return self.group(hypothesis.inliers)

    def merge(self, candidate: Candidate) -> None:
        """Two candidates repeat each other when they share over half of the smaller."""
        shared = Counter(other for vertex in candidate.members.tolist() for other in self._holders[vertex])
        size = len(candidate.members)
        rivals = [other for other, count in shared.items() if 2 * count > min(size, len(other.members))]
        if all(other.merit < candidate.merit - 1e-9 for other in rivals):
            for other in rivals:
                self.remove(other)
            for vertex in candidate.members.tolist():
                self._holders[vertex].append(candidate)
            self.found.append(candidate)
            self.free[candidate.members] = False

    def remove(self, candidate: Candidate) -> None:
        super().remove(candidate)
        for vertex in candidate.members.tolist():
            self._holders[vertex].remove(candidate)
            self.free[vertex] = not self._holders[vertex]

    def within(self, candidate: Candidate, size: int) -> Iterator[Hypothesis]:
        """Its best members. If their ascent slides to a stronger group, it is repeated without the others."""
        if 2 * len(candidate.members) >= size:
            best, inside = self.best_members(candidate, size), np.isin(np.arange(self.n), candidate.members)
            yield Hypothesis(best)
            yield Hypothesis(best, among=self.sample(inside | self.free))
            yield Hypothesis(best, among=self.sample(inside))

    def best_members(self, candidate: Candidate, count: int) -> Indices:
        return candidate.members[np.argsort(-candidate.fit, kind="stable")[: max(count, self.smallest)]]

    def assign(self, candidate: Candidate, tolerance: float | None) -> Candidate:
        members, fit = candidate.members, candidate.fit
        if tolerance:
            everyone = np.arange(self.n)
            distances, was_member = (
                self.affinity.typical_dissimilarities(members, everyone),
                np.isin(everyone, members),
            )
            members = np.flatnonzero(distances <= tolerance * constants.DOUBT ** np.where(was_member, 1, -1))
            # A group's own members stay with it, however near another group they are.
            fit = (2 * was_member - distances / tolerance)[members]
        model = self.affinity.model_of(members) if len(members) >= self.order else None
        noise = (
            None if model is None else float(np.sqrt(np.mean(self.affinity.residuals(model)[members] ** 2)))
        )
        return replace(candidate, members=members, fit=fit, model=model, noise=noise)

    def predictor(self, clusters: list[Candidate]) -> Predictor:
        return NearestModel(self.affinity, [cluster.members for cluster in clusters])
