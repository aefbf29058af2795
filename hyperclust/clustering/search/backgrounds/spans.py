"""Images belong together when they explain each other better than all other images do."""

from collections.abc import Callable
from functools import cached_property, wraps
from itertools import combinations
from math import log, sqrt
from typing import Any, TypeVar

import numpy as np

from hyperclust.affinities.subspace import SubspaceAffinity
from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.background import Candidate, Settings
from hyperclust.clustering.search.backgrounds import span_algebra
from hyperclust.clustering.search.backgrounds.gaps import GapBackground
from hyperclust.solver.priors import heaviest_prior

# Rows this nearly parallel are copies.
COPY = 1 - 1e-4

Value = TypeVar("Value")


class SubspaceBackground(GapBackground):
    """The test of gaps on the distances to a fitted subspace."""

    affinity: SubspaceAffinity

    def agreement(self, members: Indices) -> float:
        """Rows near one subspace always agree."""
        return 1.0

    def is_all_one(self) -> bool:
        return self._is_all_flat

    @cached_property
    def _is_all_flat(self) -> bool:
        return self.is_flat(self.sample(~self.affinity.blank))

    def is_flat(self, members: Indices) -> bool:
        """Whether the members' singular values drop sharply within `dimension` steps."""
        spectrum = self.affinity.singular_values(members[: constants.SAMPLED_VERTICES])[: self.order]
        if len(spectrum) < self.order:
            return False
        return bool(spectrum[-1] < max(constants.SPECTRAL_DROP * spectrum[-2], 1e-6 * spectrum[0]))


def _once(method: Callable[..., Value]) -> Callable[..., Value]:
    """Cache a method of arrays. Every start among the outliers leads to the same few sets of them."""

    @wraps(method)
    def cached(self: "SpanBackground", *arrays: np.ndarray) -> Value:
        key = method, *(array.tobytes() for array in arrays)
        if key not in self.answers:
            self.answers[key] = method(self, *arrays)
        return self.answers[key]

    return cached


class SpanBackground(SubspaceBackground):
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

    def __init__(self, affinity: SubspaceAffinity, settings: Settings) -> None:
        super().__init__(affinity, settings)
        assert affinity.gram is not None
        # A copy would explain its original perfectly, so each set of copies has one slot.
        copies = (np.abs(affinity.gram) > COPY) | np.eye(self.n, dtype=bool)
        self._rows, self._slots = np.unique(copies.argmax(axis=1), return_inverse=True)
        self._gram = affinity.gram[np.ix_(self._rows, self._rows)]
        np.fill_diagonal(self._gram, 1 + constants.RIDGE)
        self._gram -= np.diag(span_algebra.excess_noise(self._gram))
        self._precision = np.linalg.inv(self._gram)
        self.answers: dict[object, Any] = {}
        self._least_bond = constants.BOND_BY_SIZE / sqrt(len(self._rows))

    def inliers(self, vertex: int, size: int, allowed: Mask) -> Indices:
        """Algorithm 2 among the first rows that the vertex draws in."""
        near = self._rows[self._greedy(self._slots[[vertex]], allowed[self._rows], size + 1)[0]]
        if len(near) < size:
            return super().inliers(vertex, size, allowed)
        return heaviest_prior(self.affinity, vertex, size, np.sort(near))

    def group(self, seed: Indices) -> Candidate | None:
        slots: Indices = np.unique(self._slots[seed])
        allowed = self.free[self._rows]
        allowed[slots] = True
        best, isolation = self._cut(slots[[self._measure(slots)[1][slots].argmax()]], allowed)
        # A greedy order may stray through outliers or another group first. One from its midst does not.
        for start in best[
            np.linspace(len(best) - 1, 0, constants.SPAN_RESTARTS, endpoint=False).astype(int), None
        ]:
            best, isolation = max((best, isolation), self._cut(start, allowed), key=lambda cut: cut[1])
        candidates = [best] if np.isfinite(isolation) else []
        if allowed.sum() < min(constants.SPAN_ORDER, len(allowed)):
            # If no order stays clear of the outliers, a group may be what is left when they fall away.
            candidates.append(np.flatnonzero(allowed))
        for candidate in candidates:
            settled = self._settle(self._smallest_part(candidate))
            if settled is not None and len(part := self._smallest_part(settled)) < len(settled):
                settled = self._settle(part)
            if settled is not None:
                slots = self._absorbing(self._completed(settled))
                is_large = len(slots) > min(
                    constants.LARGE_SHARE * len(self._rows), constants.NEARLY * allowed.sum()
                )
                if is_large and not self._is_set_apart(slots):
                    continue
                found = self._as_group(slots)
                # Most of the data always has a wide margin over the rest, so it must show more.
                is_tight = np.median(found.fit) > -log(constants.MAJORITY_RESIDUAL) / 2
                if 2 * len(slots) <= allowed.sum() or found.merit > constants.MAJORITY_ISOLATION or is_tight:
                    return found
        # With few other rows there is little to be tied against, but a tight group still stands apart.
        tight = self._smallest_part(self._absorbing(np.unique(self._slots[seed])))
        if (
            len(tight) > self.smallest
            and self._own_residual(tight) < constants.MAJORITY_RESIDUAL
            and self.free[self._rows[tight]].all()
        ):
            return self._as_group(tight)
        # A group too large for a greedy order, or with nothing outside it, shows in its spectrum instead.
        group = super().group(seed) if self.is_flat(seed) else None
        is_group = (
            group
            and self.is_flat(group.members)
            and self._is_set_apart(np.unique(self._slots[group.members]))
        )
        return group if is_group else None

    def join(self) -> None:
        """One person's images may come as two groups, lit from the left and from the right."""
        while pair := next((pair for pair in combinations(self.found, 2) if self._are_one(*pair)), None):
            for part in pair:
                self.remove(part)
            slots = np.unique(self._slots[np.append(pair[0].members, pair[1].members)])
            whole = self._as_group(self._absorbing(slots))
            whole.merit = np.inf
            self.merge(whole)
        # Beside one person, strangers explain each other better than that person does, but far from as well.
        held = {each: np.unique(self._slots[each.members]) for each in self.found}
        large = [own for own in held.values() if len(own) > constants.LARGE_SHARE * len(self._rows)]
        tightest = min(map(self._own_residual, large), default=np.inf)
        for each, own in held.items():
            is_loose = self._own_residual(own) > max(
                constants.NEAR * tightest, constants.DOUBT * constants.STRANGER
            )
            # A few images of one person cannot explain each other well either.
            if is_loose and len(own) >= 2 * self.smallest and not self._is_set_apart(own):
                self.remove(each)

    def _are_one(self, first: Candidate, second: Candidate) -> bool:
        """Whether two spans meet as two people's do not, and one subspace fits both nearly as well."""
        ours, theirs = (np.unique(self._slots[each.members]) for each in (first, second))
        ours, theirs = sorted((ours, theirs), key=len)
        # A row that both hold would make any two spans meet. It stays only where a span needs it.
        own, dimension = np.setdiff1d(ours, theirs), self.order - 1
        ours, theirs = own if len(own) > dimension else ours, np.setdiff1d(theirs, ours)
        if min(len(ours), len(theirs)) <= dimension:
            return False
        parts = self._rows[ours], self._rows[theirs]
        gram = self.affinity.gram
        assert gram is not None
        spectra = [np.linalg.eigh(gram[np.ix_(rows, rows)]) for rows in parts]
        left, right = (
            vectors[:, -dimension:] / np.sqrt(values[-dimension:].clip(1e-12)) for values, vectors in spectra
        )
        nearest = 1 - np.linalg.norm(left.T @ gram[np.ix_(*parts)] @ right, 2) ** 2
        typical = min(
            np.median(span_algebra.conditional(self._gram, span)[rows])
            for span, rows in ((ours, theirs), (theirs, ours))
        )
        if min(nearest, typical / constants.DOUBT) > constants.STRANGER:
            return False
        both, apart = np.union1d(*parts), np.concatenate([values[:-dimension] for values, _ in spectra])
        return bool(
            np.linalg.eigvalsh(gram[np.ix_(both, both)])[:-dimension].mean()
            < constants.ONE_PERSON * apart.mean()
        )

    def _own_residual(self, slots: Indices) -> float:
        return float(np.median(span_algebra.conditional(self._gram, slots)[slots]))

    def _absorbing(self, slots: Indices) -> Indices:
        """With the free rows that the group explains nearly as its own, and better than any stranger."""
        for _ in range(constants.ALTERNATIONS):
            if len(slots) == len(self._rows):
                break
            _, margins, distances = self._measure(slots)
            reach = min(constants.NEAR * float(np.median(distances[slots])), constants.STRANGER)
            # One stray member explains its own person's other images, but those explain each other better.
            joins = (distances < reach) & (margins > constants.JOINING_MARGIN) & self.free[self._rows]
            larger = np.union1d(slots, np.flatnonzero(joins))
            if len(larger) == len(slots):
                break
            slots = larger
        return slots

    def _is_set_apart(self, slots: Indices) -> bool:
        """Whether it explains its own rows as no set of strangers would, or much better than the others."""
        distances = span_algebra.conditional(self._gram, slots)
        own, others = np.median(distances[slots]), np.delete(distances, slots)
        return bool(own < constants.STRANGER or (len(others) and np.median(others) > constants.NEAR * own))

    def _greedy(self, first: Indices, allowed: Mask, limit: int) -> tuple[Indices, Floats]:
        limit = min(limit, len(self._rows))
        return span_algebra.greedy_order(
            self._gram, self._precision, first.astype(np.int64), allowed.copy(), limit
        )

    @_once
    def _cut(self, first: Indices, allowed: Mask) -> tuple[Indices, float]:
        """The most isolated prefix of the order from `first`, and its isolation."""
        order, isolation = self._isolations(first, allowed, constants.SPAN_ORDER)
        return order[: isolation.argmax() + 1] if isolation.max() > -np.inf else order, isolation.max()

    def _isolations(self, first: Indices, allowed: Mask, limit: int) -> tuple[Indices, Floats]:
        """The order from `first`, and how well each prefix stands apart: −∞ if it cannot be a group."""
        n = len(self._rows)
        order, factors = self._greedy(first, allowed, max(1, min(limit, n - 1)))
        isolation = np.full(len(order), -np.inf)
        sizes = np.arange(1, len(order) + 1)
        ties, margins = self._member_ties(order, factors)
        valid = (sizes >= self.smallest) & (margins.sum(axis=1) > constants.LEAST_MARGIN * sizes)
        if not valid.any():
            return order, isolation
        sizes, ties = sizes[valid], ties[valid]
        places = np.full(n, n)
        places[order] = np.arange(len(order))
        inside = places < sizes[:, None]
        explained = np.square(factors).cumsum(axis=1)[:, valid]

        weakest = np.where(inside[:, order], ties, np.inf).min(axis=1)
        cohesion = np.sqrt(np.maximum(weakest, 1e-9) * ties.sum(axis=1) / sizes)
        shares = np.sort(np.where(inside, 0, explained[1] / self._precision.diagonal()))[:, -4:]
        pull = 1e-9 - np.log1p(-shares).sum(axis=1) / np.minimum(n - sizes, 4)
        # An outsider much nearer than most is a member still to come.
        distances = np.sort(np.where(inside, np.inf, self._gram.diagonal() - explained[0]))
        nearness = distances[:, 0] / distances[np.arange(len(sizes)), (n - sizes) // 2]
        isolation[valid] = np.log(cohesion / pull * nearness) - constants.SIZE_PENALTY * np.log(sizes)
        return order, isolation

    def _member_ties(self, order: Indices, factors: Floats) -> tuple[Floats, Floats]:
        """Row t holds the ties, and the margins, of the members of the order's first t + 1; then zeros."""
        within = np.tri(len(order), dtype=bool)
        inverses = map(span_algebra.transposed_inverse, np.ascontiguousarray(factors[:, :, order]))
        near, far = (np.where(within, np.square(inverse).cumsum(axis=0), 1) for inverse in inverses)
        return np.log(far * self._precision.diagonal()[order]) * within, np.log(far * near)

    @_once
    def _smallest_part(self, slots: Indices) -> Indices:
        """Cut the set down while it has two parts that are separate groups."""
        if len(slots) < 2 * self.smallest:
            return slots
        allowed = np.isin(np.arange(len(self._rows)), slots)
        sizes = np.arange(self.smallest, len(slots) - self.smallest + 1)
        ordered = slots[span_algebra.fiedler_order(self._precision[np.ix_(slots, slots)])]
        weakest, part = min(constants.SPLIT_BOND, self._least_bond), slots
        for first in (ordered, ordered[::-1]):
            order, factors = self._greedy(first, allowed, len(slots))
            margins = self._member_ties(order, factors)[1].sum(axis=1)[sizes - 1]
            bonds = np.where(margins > constants.LEAST_MARGIN * sizes, self._bonds(order)[sizes - 1], np.inf)
            if bonds.min() < weakest:
                weakest, part = bonds.min(), order[: sizes[bonds.argmin()]]
        return slots if part is slots else self._smallest_part(part)

    def _completed(self, slots: Indices) -> Indices:
        """Add a further part that is bound to the group, as side-lit images are to frontal ones."""
        size = len(slots)
        order, isolation = self._isolations(
            slots, np.ones(len(self._rows), bool), min(4 * size, constants.SPAN_ORDER)
        )
        beyond = np.append(isolation[size - 1 :], -np.inf)
        peaks = np.flatnonzero((beyond[1:-1] > beyond[:-2]) & (beyond[1:-1] > beyond[2:])) + 1
        for extra in peaks[np.argsort(-beyond[peaks])][:3]:
            if beyond[extra] > beyond[0] - 1 and self._bonds(order[: size + extra])[size - 1] > min(
                constants.JOIN_BOND, self._least_bond
            ):
                larger = self._settle(order[: size + extra])
                if larger is not None and len(larger) > size:
                    return self._completed(larger)
        return slots

    def _bonds(self, order: Indices) -> Floats:
        """For each cut: what the two parts tell of each other, given all else, over their ties."""
        block = self._precision[np.ix_(order, order)]
        heads, tails = (
            span_algebra.log_determinants(block),
            span_algebra.log_determinants(block[::-1, ::-1])[::-1],
        )
        ties = np.log(block.diagonal() * np.linalg.inv(block).diagonal()).clip(min=1e-9).cumsum()
        return (heads[:-1] + tails[1:] - heads[-1]) / np.sqrt(ties[:-1] * (ties[-1] - ties[:-1]))

    def _measure(self, slots: Indices) -> tuple[Floats, Floats, Floats]:
        """Every row's tie, margin and squared distance to the group, itself left out of both sides."""
        inside, outside = (
            span_algebra.conditional(self._gram, slots),
            1 / span_algebra.conditional(self._precision, slots),
        )
        return np.log(outside * self._precision.diagonal()), np.log(outside / inside), inside

    @_once
    def _settle(self, slots: Indices) -> Indices | None:
        """Let tied rows join and loose members leave, until nothing changes."""
        slots = np.sort(slots)
        for _ in range(constants.ALTERNATIONS):
            ties, margins, _ = self._measure(slots)
            # A group that holds most of the data explains strangers too, for want of anything else.
            balance = log(len(slots) / (len(self._rows) - len(slots)))
            least = max(
                constants.LEAST_TIE * float(np.median(ties[slots])), constants.TIE_FLOOR
            ) + constants.MAJORITY_TIE * max(balance + 0.5, 0)
            # A row that others explain far better would bring its whole group along.
            margins_allow = (margins > constants.JOINING_MARGIN) | np.isin(np.arange(len(ties)), slots)
            settled = np.flatnonzero((ties > least) & margins_allow)
            if not self.smallest <= len(settled) < len(self._rows):
                return None
            if np.array_equal(settled, slots):
                break
            slots = settled
        # With few other rows, even strangers who are lit from one side are tied to each other.
        least = constants.LEAST_MEDIAN_TIE * np.clip(4 * len(slots) / len(self._rows), 1, 2)
        holds = np.median(margins[slots]) > constants.LEAST_MARGIN and np.median(ties[slots]) > least
        return slots if holds else None

    def _as_group(self, slots: Indices) -> Candidate:
        if len(slots) == len(self._rows):  # Nothing is outside, so the margin is over a stranger's residual.
            distances = span_algebra.conditional(self._gram, slots)
            margin = float(np.log10(constants.STRANGER / distances).clip(min=0).sum())
            return Candidate(np.arange(self.n), -np.log(distances[self._slots]) / 2, margin, merit=np.inf)
        _, margins, distances = self._measure(slots)
        members = np.flatnonzero(np.isin(self._slots, slots))
        fit = -np.log(distances[self._slots[members]]) / 2
        isolation = self._isolations(slots, np.zeros(len(self._rows), bool), len(slots))[1][-1]
        return Candidate(members, fit, float(margins[slots].sum()) / log(10), merit=float(isolation))
