"""Images belong together when they explain each other better than all other images do."""

from math import log, sqrt

import numpy as np

from hyperclust.affinities.subspace import SubspaceAffinity
from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.clustering.evidence import gram_algebra
from hyperclust.clustering.evidence.base import Group
from hyperclust.clustering.evidence.gaps import SubspaceGapEvidence
from hyperclust.solver.priors import heaviest_prior

# The least typical margin of a group, the least tie of a member over the median one, and the least median.
LEAST_MARGIN = 0.5
LEAST_TIE = 0.27
LEAST_MEDIAN_TIE = 0.9
# The least tie of any member, and the least margin of a newcomer.
TIE_FLOOR, JOINING_MARGIN = 0.35, -0.8
# A majority is this isolated, or leaves less than this share of a typical member unexplained.
MAJORITY_ISOLATION, MAJORITY_RESIDUAL = -0.55, 0.02
# Parts with a weaker bond than SPLIT are two groups, and with a stronger one than JOIN are one.
# More data explains more of any bond away, so both also stay under BOND_BY_SIZE / √n.
SPLIT, JOIN, BOND_BY_SIZE = 0.11, 0.18, 1.1
MAX_TRAIL = 160
RESTARTS = 3


class SpanEvidence(SubspaceGapEvidence):
    """For rows with many more features than a subspace has dimensions.

    Shadows push a face as far from its own 3-D subspace as other faces are, so no gap opens there.
    But what the model leaves over is personal too. With r(i | S) the squared distance of row i to the
    span of the other rows of S, and C a group:

    - the margin, log r(i | outside C) / r(i | C), says which side explains i better;
    - the tie, log r(i | outside C) / r(i | all), says how much of i only C explains.

    A group has a wide margin, and its members are tied to it as no outsider is. The rest of the data
    is the background, so what all faces share counts for nothing. Conditioning the Gram matrix on C
    gives r(i | C), and conditioning its inverse gives 1 / r(i | outside C).
    """

    def __init__(self, affinity: SubspaceAffinity, rng: np.random.Generator) -> None:
        super().__init__(affinity, rng)
        assert affinity.gram is not None
        # A copy would explain its original perfectly, so each set of copies has one slot.
        copies = (np.abs(affinity.gram) > 1 - 1e-4) | np.eye(self.n, dtype=bool)
        self._rows, self._slots = np.unique(copies.argmax(axis=1), return_inverse=True)
        self._gram = affinity.gram[np.ix_(self._rows, self._rows)]
        np.fill_diagonal(self._gram, 1 + gram_algebra.RIDGE)
        self._gram -= np.diag(gram_algebra.excess_noise(self._gram))
        self._precision = np.linalg.inv(self._gram)
        self._least_bond = BOND_BY_SIZE / sqrt(len(self._rows))

    @staticmethod
    def suits(affinity: SubspaceAffinity) -> bool:
        """With few features, the rows outside any group span everything."""
        return affinity.gram is not None and affinity.units.shape[1] >= min(2 * affinity.n_vertices, 400)

    def prior(self, vertex: int, size: int, free: Mask) -> Indices:
        """Algorithm 2 among the first rows that the vertex draws in."""
        near = self._rows[self._trail(self._slots[[vertex]], free[self._rows], size + 1)[0]]
        if len(near) < size:
            return super().prior(vertex, size, free)
        return heaviest_prior(self.affinity, vertex, size, np.sort(near))

    def grow(self, seed: Indices, free: Mask) -> Group | None:
        slots = np.unique(self._slots[seed])
        allowed = free[self._rows]
        allowed[slots] = True
        best, isolation = self._cut(slots[[self._measure(slots)[1][slots].argmax()]], allowed)
        # A trail may stray through outliers or another group first. One from its midst does not.
        for start in best[np.linspace(len(best) - 1, 0, RESTARTS, endpoint=False).astype(int), None]:
            best, isolation = max((best, isolation), self._cut(start, allowed), key=lambda cut: cut[1])
        candidates = [best] if np.isfinite(isolation) else []
        if allowed.sum() < min(MAX_TRAIL, len(allowed)):
            # If no trail stays clear of the outliers, a group may be what is left when they fall away.
            candidates.append(np.flatnonzero(allowed))
        for candidate in candidates:
            settled = self._settle(self._smallest_part(candidate))
            if settled is not None and len(part := self._smallest_part(settled)) < len(settled):
                settled = self._settle(part)
            if settled is not None:
                found = self._as_group(self._completed(settled))
                # Most of the data always has a wide margin over the rest, so it must show more.
                is_tight = np.median(found.fit) > -log(MAJORITY_RESIDUAL) / 2
                if 2 * len(found.members) <= self.n or found.merit > MAJORITY_ISOLATION or is_tight:
                    return found
        # A group too large for a trail, or with nothing outside it, shows in its spectrum instead.
        group = super().grow(seed, free) if self._is_flat(seed) else None
        return group if group and self._is_flat(group.members) else None

    def _trail(self, first: Indices, allowed: Mask, limit: int) -> tuple[Indices, Floats]:
        limit = min(limit, len(self._rows))
        return gram_algebra.greedy_trail(
            self._gram, self._precision, first.astype(np.int64), allowed.copy(), limit
        )

    def _cut(self, first: Indices, allowed: Mask) -> tuple[Indices, float]:
        """The most isolated prefix of the trail from `first`, and its isolation."""
        trail, isolation = self._isolations(first, allowed, MAX_TRAIL)
        return trail[: isolation.argmax() + 1] if isolation.max() > -np.inf else trail, isolation.max()

    def _isolations(self, first: Indices, allowed: Mask, limit: int) -> tuple[Indices, Floats]:
        """The trail from `first`, and how well each prefix stands apart: −∞ if it cannot be a group."""
        n = len(self._rows)
        trail, factors = self._trail(first, allowed, max(1, min(limit, n - 1)))
        isolation = np.full(len(trail), -np.inf)
        sizes = np.arange(1, len(trail) + 1)
        ties, margins = self._member_ties(trail, factors)
        valid = (sizes >= self.smallest) & (margins.sum(axis=1) > LEAST_MARGIN * sizes)
        if not valid.any():
            return trail, isolation
        sizes, ties = sizes[valid], ties[valid]
        places = np.full(n, n)
        places[trail] = np.arange(len(trail))
        inside = places < sizes[:, None]
        explained = np.square(factors).cumsum(axis=1)[:, valid]

        weakest = np.where(inside[:, trail], ties, np.inf).min(axis=1)
        cohesion = np.sqrt(np.maximum(weakest, 1e-9) * ties.sum(axis=1) / sizes)
        shares = np.sort(np.where(inside, 0, explained[1] / self._precision.diagonal()))[:, -4:]
        pull = 1e-9 - np.log1p(-shares).sum(axis=1) / np.minimum(n - sizes, 4)
        # An outsider much nearer than most is a member still to come.
        distances = np.sort(np.where(inside, np.inf, self._gram.diagonal() - explained[0]))
        nearness = distances[:, 0] / distances[np.arange(len(sizes)), (n - sizes) // 2]
        # Two groups together are isolated too, so the smaller set is preferred.
        isolation[valid] = np.log(cohesion / pull * nearness) - 0.6 * np.log(sizes)
        return trail, isolation

    def _member_ties(self, trail: Indices, factors: Floats) -> tuple[Floats, Floats]:
        """Row t holds the ties, and the margins, of the members of the trail's first t + 1; then zeros."""
        within = np.tri(len(trail), dtype=bool)
        inverses = map(gram_algebra.transposed_inverse, np.ascontiguousarray(factors[:, :, trail]))
        near, far = (np.where(within, np.square(inverse).cumsum(axis=0), 1) for inverse in inverses)
        return np.log(far * self._precision.diagonal()[trail]) * within, np.log(far * near)

    def _smallest_part(self, slots: Indices) -> Indices:
        """Cut the set down while it has two parts that are separate groups."""
        if len(slots) < 2 * self.smallest:
            return slots
        allowed = np.isin(np.arange(len(self._rows)), slots)
        sizes = np.arange(self.smallest, len(slots) - self.smallest + 1)
        ordered = slots[gram_algebra.fiedler_order(self._precision[np.ix_(slots, slots)])]
        weakest, part = min(SPLIT, self._least_bond), slots
        for first in (ordered, ordered[::-1]):
            trail, factors = self._trail(first, allowed, len(slots))
            margins = self._member_ties(trail, factors)[1].sum(axis=1)[sizes - 1]
            bonds = np.where(margins > LEAST_MARGIN * sizes, self._bonds(trail)[sizes - 1], np.inf)
            if bonds.min() < weakest:
                weakest, part = bonds.min(), trail[: sizes[bonds.argmin()]]
        return slots if part is slots else self._smallest_part(part)

    def _completed(self, slots: Indices) -> Indices:
        """Add a further part that is bound to the group, as side-lit images are to frontal ones."""
        size = len(slots)
        trail, isolation = self._isolations(slots, np.ones(len(self._rows), bool), min(4 * size, MAX_TRAIL))
        beyond = np.append(isolation[size - 1 :], -np.inf)
        peaks = np.flatnonzero((beyond[1:-1] > beyond[:-2]) & (beyond[1:-1] > beyond[2:])) + 1
        for extra in peaks[np.argsort(-beyond[peaks])][:3]:
            if beyond[extra] > beyond[0] - 1 and self._bonds(trail[: size + extra])[size - 1] > min(
                JOIN, self._least_bond
            ):
                larger = self._settle(trail[: size + extra])
                if larger is not None and len(larger) > size:
                    return self._completed(larger)
        return slots

    def _bonds(self, trail: Indices) -> Floats:
        """For each cut: what the two parts tell of each other, given all else, over their ties."""
        block = self._precision[np.ix_(trail, trail)]
        heads, tails = (
            gram_algebra.log_determinants(block),
            gram_algebra.log_determinants(block[::-1, ::-1])[::-1],
        )
        ties = np.log(block.diagonal() * np.linalg.inv(block).diagonal()).clip(min=1e-9).cumsum()
        return (heads[:-1] + tails[1:] - heads[-1]) / np.sqrt(ties[:-1] * (ties[-1] - ties[:-1]))

    def _measure(self, slots: Indices) -> tuple[Floats, Floats, Floats]:
        """Every row's tie, margin and squared distance to the group, itself left out of both sides."""
        inside, outside = (
            gram_algebra.conditional(self._gram, slots),
            1 / gram_algebra.conditional(self._precision, slots),
        )
        return np.log(outside * self._precision.diagonal()), np.log(outside / inside), inside

    def _settle(self, slots: Indices) -> Indices | None:
        """Let tied rows join and loose members leave, until nothing changes."""
        slots = np.sort(slots)
        for _ in range(8):
            ties, margins, _ = self._measure(slots)
            # A group that holds most of the data explains strangers too, for want of anything else.
            balance = log(len(slots) / (len(self._rows) - len(slots)))
            least = max(LEAST_TIE * float(np.median(ties[slots])), TIE_FLOOR) + 0.4 * max(balance + 0.5, 0)
            # A row that others explain far better would bring its whole group along.
            margins_allow = (margins > JOINING_MARGIN) | np.isin(np.arange(len(ties)), slots)
            settled = np.flatnonzero((ties > least) & margins_allow)
            if not self.smallest <= len(settled) < len(self._rows):
                return None
            if np.array_equal(settled, slots):
                break
            slots = settled
        # With few other rows, even strangers who are lit from one side are tied to each other.
        least = LEAST_MEDIAN_TIE * np.clip(4 * len(slots) / len(self._rows), 1, 2)
        holds = np.median(margins[slots]) > LEAST_MARGIN and np.median(ties[slots]) > least
        return slots if holds else None

    def _as_group(self, slots: Indices) -> Group:
        _, margins, distances = self._measure(slots)
        members = np.flatnonzero(np.isin(self._slots, slots))
        fit = -np.log(distances[self._slots[members]]) / 2
        isolation = self._isolations(slots, np.zeros(len(self._rows), bool), len(slots))[1][-1]
        return Group(members, fit, float(margins[slots].sum()) / log(10), float(isolation))
