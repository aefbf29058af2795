"""The stages for affinities whose background follows no known law, and is judged from the data itself."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from hyperclust.affinities.base import Affinity, ScaledAffinity
from hyperclust.affinities.precomputed import ExplicitAffinity
from hyperclust.affinities.subspace import NearestSubspace, SubspaceAffinity
from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.clustering.evidence.base import Evidence, Group
from hyperclust.clustering.evidence.gaps import DissimilarityGapEvidence, GapEvidence, SubspaceGapEvidence
from hyperclust.clustering.evidence.ledger import Ledger
from hyperclust.clustering.evidence.links import LinkEvidence
from hyperclust.clustering.evidence.spans import SpanEvidence
from hyperclust.clustering.judge import Finding, Judge, Settings
from hyperclust.clustering.tolerance import DOUBT, within_tolerance
from hyperclust.solver.ascent import Maximum, best_outsiders
from hyperclust.solver.priors import heaviest_prior, smallest_size

# A core costs its size to the power k. One that will be grown may stay small.
AUTO_CORE = 10
# Noise-free data would otherwise set σ_d by its rounding errors.
SMALLEST_SIGMA = 1e-5
MAX_EXTRA_STARTS = 200


def evidence_for(affinity: Affinity, rng: np.random.Generator) -> Evidence:
    """The kind of evidence that an affinity offers."""
    if isinstance(affinity, ExplicitAffinity):
        return LinkEvidence(affinity, rng)
    if isinstance(affinity, SubspaceAffinity):
        return (SpanEvidence if SpanEvidence.suits(affinity) else SubspaceGapEvidence)(affinity, rng)
    if isinstance(affinity, ScaledAffinity):
        return DissimilarityGapEvidence(affinity, rng)
    return GapEvidence(affinity, rng)


class RewardJudge(Judge):
    """Starts from vertices that no group explains yet, grows each maximum, and keeps what is significant.

    Where the weights depend on σ_d, nothing can be maximized until it is known. A pilot pass then
    grows the priors directly; its groups set σ_d and ε, and are the priors of the ascents.
    """

    def __init__(self, affinity: Affinity, settings: Settings) -> None:
        self.affinity, self.maxima, self._settings = affinity, [], settings
        self._evidence = evidence_for(affinity, settings.rng)
        self._ledger = Ledger(affinity.n_vertices)
        self._everyone = np.ones(affinity.n_vertices, bool)
        self._starts = self._evidence.starts()
        self.vertices = self._evidence.sample(self._everyone)
        size = self._evidence.smallest
        self._piloted = isinstance(affinity, ScaledAffinity)
        if isinstance(affinity, ScaledAffinity):
            seeds = [seed for seed in self._priors(size) if not self._grow(seed)]
            groups = [group.members for group in self._ledger.groups]
            self.tolerance = settings.sigma
            self.affinity = affinity.with_sigma(
                settings.sigma or _typical_dissimilarity(affinity, groups or seeds)
            )
            largest = max(size, AUTO_CORE)
            size = min([largest, *map(len, groups)]) if groups else size
        self.epsilon = settings.epsilon or 1 / size
        self._size = smallest_size(self.epsilon)

    def search(self) -> list[Finding]:
        for piloted in list(self._ledger.groups):
            self._find_core(piloted, None)
        for prior in () if self._piloted else self._priors(max(self._size, self._evidence.smallest)):
            maximum = self._ascend_among(prior, self._everyone)
            if self._is_explained(maximum):
                # The ascent slid to a known group. The prior may still belong to a weaker one.
                group = self._grow(prior)
            else:
                group = self._grow(maximum.support if maximum.score else prior)
            if group:
                self._find_core(group, maximum)
        cores = {group: core for group, core in self._ledger.groups.items() if core}
        groups = self._apply_tolerance(list(cores)) if self.tolerance else {group: group for group in cores}
        findings = [self._finding(held, cores[group]) for group, held in groups.items()]
        self._make_up_count(findings)
        self.vertices = self._evidence.sample(self._everyone)
        return findings

    def _apply_tolerance(self, groups: list[Group]) -> dict[Group, Group]:
        """For each group that is left, the vertices whose typical d with it is within σ_d."""
        assert self.tolerance and isinstance(self.affinity, ScaledAffinity)
        held = {}
        for group in groups:
            distances = self.affinity.typical_dissimilarities(group.members, np.flatnonzero(self._everyone))
            is_member = np.isin(np.arange(len(distances)), group.members)
            near = np.flatnonzero(distances <= self.tolerance * np.where(is_member, DOUBT, 1 / DOUBT))
            # A group's own members stay with it, however near another group they are.
            fit = 2 * is_member[near] - distances[near] / self.tolerance
            held[group] = replace(group, members=near, fit=fit)
        ranked = {group: group.members for group in sorted(groups, key=lambda group: -group.significance)}
        kept = within_tolerance(ranked, lambda group: held[group].members, self.affinity.order)
        return {group: held[group] for group in kept}

    def predictor(self, findings: list[Finding]) -> Callable[[Floats], Indices] | None:
        if not (isinstance(self.affinity, SubspaceAffinity) and findings):
            return None
        return NearestSubspace.around(self.affinity, [finding.members for finding in findings])

    def _priors(self, size: int) -> Iterator[Indices]:
        """One prior for each start that is still free, until many in a row have brought nothing."""
        free, failures = self._ledger.free, 0
        for position, vertex in enumerate(self._starts.tolist()):
            if not free[vertex]:
                continue
            n_free = np.count_nonzero(free)
            self._settings.progress(
                position / len(self._starts), f"Groups found: {len(self._ledger.groups):,}"
            )
            yield self._evidence.prior(vertex, size, free if n_free >= size else self._everyone)
            failures = 0 if np.count_nonzero(free) < n_free else failures + 1
            # A group among few free vertices would have been met by now.
            if failures >= min(self._evidence.patience, 2 + n_free * self._evidence.thoroughness):
                return

    def _grow(self, seed: Indices) -> Group | None:
        group = self._evidence.grow(seed, self._ledger.free)
        return group if group and self._ledger.admit(group) else None

    def _ascend_among(self, prior: Indices, allowed: Mask) -> Maximum:
        chosen = self._evidence.sample(allowed)
        self.vertices = chosen if len(chosen) == len(allowed) else np.union1d(chosen, prior)
        return self.ascend(prior)

    def _is_explained(self, maximum: Maximum) -> bool:
        return bool(maximum.x[~self._ledger.free[maximum.support]].sum() > 0.5)

    def _find_core(self, group: Group, reached: Maximum | None) -> None:
        """Ascend from the group's best members, and keep the highest maximum that stays within it.

        If every maximum slides away to a stronger group, the ascent is repeated without the others.
        """
        if 2 * len(group.members) < self._size:
            return
        inside = np.zeros(len(self._everyone), bool)
        inside[group.members] = True
        for prior, allowed in self._attempts(group, inside):
            maxima = [reached, self._ascend_among(self._filled(prior), allowed)]
            held = [top for top in maxima if top and top.score and top.x[inside[top.support]].sum() > 0.51]
            if held:
                self._ledger.groups[group] = max(held, key=lambda top: top.score)
                return

    def _attempts(self, group: Group, inside: Mask) -> Iterator[tuple[Indices, Mask]]:
        """Priors in the group, each with the vertices that its ascent may range over."""
        best = group.best(max(self._size, self._evidence.core_prior))
        yield best, self._everyone
        if self._evidence.may_restrict:
            yield best, inside | self._ledger.free
            yield best, inside
        else:
            size = max(self._size, self.affinity.order)
            for vertex in best[:20].tolist():
                yield heaviest_prior(self.affinity, vertex, size, group.members), self._everyone

    def _filled(self, prior: Indices) -> Indices:
        """The prior, with the best-rewarded other vertices if it is too small to hold x."""
        if len(prior) >= self._size:
            return prior
        rewards = self.affinity.rewards(
            prior, np.full(len(prior), 1 / len(prior)), np.flatnonzero(self._everyone)
        )
        return np.append(prior, best_outsiders(rewards, prior, self._size - len(prior)))

    def _finding(self, group: Group, core: Maximum) -> Finding:
        members, fit = group.members, group.fit
        if len(members) < self._size:
            # ε was given, and allows no cluster this small.
            members = np.union1d(members, core.support)
            fit = np.full(len(members), group.fit.min() - 1e3)
            fit[np.searchsorted(members, group.members)] = group.fit
        finding = Finding(core, members, fit, group.significance, self.affinity.model_of(members))
        if finding.model is None:
            return finding
        residuals = self.affinity.residuals(finding.model)[members]  # type: ignore[attr-defined]
        return replace(finding, noise=float(np.sqrt(np.mean(residuals**2))))

    def _make_up_count(self, findings: list[Finding]) -> None:
        """Ascend from more starts, until `maxima` holds as many distinct ones as were asked for."""
        missing = (self._settings.n_clusters or 0) - len(findings)
        if missing <= 0:
            return
        left, size = self._everyone.copy(), max(self._size, self._evidence.smallest)
        for finding in findings:
            left[finding.members] = False
        for vertex in self._starts[left[self._starts]][: MAX_EXTRA_STARTS + 10 * missing].tolist():
            if not left[vertex]:
                continue
            prior = self._evidence.prior(vertex, size, left if left.sum() >= size else self._everyone)
            for allowed in (self._everyone, left)[: 1 + self._evidence.may_restrict]:
                maximum = self._ascend_among(prior, allowed)
                if maximum.score and maximum.x[left[maximum.support]].sum() > 0.5:
                    left[maximum.support], missing = False, missing - 1
                    break
            if not missing:
                return


def _typical_dissimilarity(affinity: ScaledAffinity, groups: list[Indices]) -> float:
    """The tolerance that holds a group's members: the median over the groups, of nearly their farthest."""
    farthest = [
        np.quantile(affinity.typical_dissimilarities(group, group[:100]), 0.95)
        for group in groups
        if len(group) >= affinity.order
    ]
    typical = 0.8 * float(np.median(farthest)) if farthest else np.inf
    return max(typical, SMALLEST_SIGMA) if np.isfinite(typical) else 1.0
