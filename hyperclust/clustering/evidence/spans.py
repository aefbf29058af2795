"""Images belong together when they explain each other better than all other images do."""

from math import log, sqrt

import numpy as np
from scipy.linalg import eigvalsh, solve_triangular

from hyperclust.affinities.subspace import SubspaceAffinity
from hyperclust.arrays import Floats, Indices, Mask, vector_kernel
from hyperclust.clustering.evidence.base import Group
from hyperclust.clustering.evidence.gaps import SubspaceGapEvidence
from hyperclust.solver.priors import heaviest_prior

# No row counts as explained beyond this share of its energy, which keeps the Gram matrix invertible.
RIDGE = 1.2e-3
# The least typical margin of a group, the least tie of a member over the median one, and the least median.
LEAST_MARGIN = 0.5
LEAST_TIE = 0.27
LEAST_MEDIAN_TIE = 0.9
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
        np.fill_diagonal(self._gram, 1 + RIDGE)
        self._gram -= np.diag(_excess_noise(self._gram))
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
        settled = self._settle(self._smallest_part(best)) if np.isfinite(isolation) else None
        if settled is not None:
            return self._as_group(self._completed(settled))
        # A group too large for a trail, or with nothing outside it, shows in its spectrum instead.
        group = super().grow(seed, free) if self._is_flat(seed) else None
        return group if group and self._is_flat(group.members) else None

    def _trail(self, first: Indices, allowed: Mask, limit: int) -> tuple[Indices, Floats]:
        limit = min(limit, len(self._rows))
        return _trail(self._gram, self._precision, first.astype(np.int64), allowed.copy(), limit)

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
        identity, within = np.eye(len(trail)), np.tri(len(trail), dtype=bool)
        near, far = (
            np.where(within, np.square(solve_triangular(upper, identity, trans="T")).cumsum(axis=0), 1)
            for upper in factors[:, :, trail]
        )
        return np.log(far * self._precision.diagonal()[trail]) * within, np.log(far * near)

    def _smallest_part(self, slots: Indices) -> Indices:
        """Cut the set down while it has two parts that are separate groups."""
        allowed = np.isin(np.arange(len(self._rows)), slots)
        for first in slots[[-1, 0], None] if len(slots) >= 2 * self.smallest else ():
            trail, factors = self._trail(first, allowed, len(slots))
            sizes = np.arange(self.smallest, len(trail) - self.smallest + 1)
            margins = self._member_ties(trail, factors)[1].sum(axis=1)[sizes - 1]
            bonds = np.where(margins > LEAST_MARGIN * sizes, self._bonds(trail)[sizes - 1], np.inf)
            if bonds.min() < min(SPLIT, self._least_bond):
                return self._smallest_part(trail[: sizes[bonds.argmin()]])
        return slots

    def _completed(self, slots: Indices) -> Indices:
        """Add a further part that is bound to the group, as a face's side-lit images are to its frontal ones."""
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
        """For each cut of the trail: what the two parts tell of each other, given all else, over their ties."""
        block = self._precision[np.ix_(trail, trail)]
        heads, tails = _log_determinants(block), _log_determinants(block[::-1, ::-1])[::-1]
        ties = np.log(block.diagonal() * np.linalg.inv(block).diagonal()).clip(min=1e-9).cumsum()
        return (heads[:-1] + tails[1:] - heads[-1]) / np.sqrt(ties[:-1] * (ties[-1] - ties[:-1]))

    def _measure(self, slots: Indices) -> tuple[Floats, Floats, Floats]:
        """Every row's tie, margin and squared distance to the group, itself left out of both sides."""
        inside, outside = _conditional(self._gram, slots), 1 / _conditional(self._precision, slots)
        return np.log(outside * self._precision.diagonal()), np.log(outside / inside), inside

    def _settle(self, slots: Indices) -> Indices | None:
        """Let tied rows join and loose members leave, until nothing changes."""
        slots = np.sort(slots)
        for _ in range(8):
            ties, margins, _ = self._measure(slots)
            # A group that holds most of the data explains strangers too, for want of anything else.
            balance = log(len(slots) / (len(self._rows) - len(slots)))
            settled = np.flatnonzero(ties > LEAST_TIE * np.median(ties[slots]) + 0.4 * max(balance + 0.5, 0))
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


def _excess_noise(gram: Floats) -> Floats:
    """The energy in each row that is its own noise, beyond a little. Left in, it would level all ties."""
    own = 1 / np.linalg.inv(gram).diagonal()
    if np.median(own) < 4 * RIDGE:
        return np.zeros(len(gram))
    # The Gram matrix stays positive definite while less than this multiple of `own` is taken off.
    most = eigvalsh(gram / np.sqrt(own[:, None] * own), subset_by_index=[0, 0])[0]
    return np.maximum(0.85 * most * np.minimum(own, 2 * np.median(own)) - 3 * RIDGE, 0)


def _log_determinants(matrix: Floats) -> Floats:
    """Those of the leading blocks of a positive definite matrix."""
    return 2 * np.log(np.linalg.cholesky(matrix).diagonal()).cumsum()


def _conditional(matrix: Floats, slots: Indices) -> Floats:
    """The Schur complement of each diagonal entry, given the other rows of `slots`."""
    inverse, columns = np.linalg.inv(matrix[np.ix_(slots, slots)]), matrix[slots]
    left = matrix.diagonal() - np.einsum("sv,sv->v", inverse @ columns, columns)
    left[slots] = 1 / inverse.diagonal()
    return np.maximum(left, 1e-12)


@vector_kernel
def _condition(matrix: Floats, factor: Floats, left: Floats, row: int, step: int) -> None:
    """One step of Cholesky's method, with `row` as the pivot. `left` is the diagonal that remains."""
    scale = 1 / np.sqrt(left[row])
    for column in range(len(left)):
        factor[step, column] = matrix[row, column] * scale
    for earlier in range(step):
        share = factor[earlier, row] * scale
        for column in range(len(left)):
            factor[step, column] -= share * factor[earlier, column]
    for column in range(len(left)):
        left[column] -= factor[step, column] ** 2


@vector_kernel
def _trail(
    gram: Floats, precision: Floats, first: Indices, allowed: Mask, limit: int
) -> tuple[Indices, Floats]:
    """After `first`, add the allowed row that is nearest to the set and most tied to it, up to `limit` rows.

    Returns the rows in that order, and the Cholesky factors of both matrices with them as pivots.
    """
    n = len(gram)
    trail, left, factors = np.empty(limit, np.int64), np.empty((2, n)), np.empty((2, limit, n))
    for row in range(n):
        left[0, row], left[1, row] = gram[row, row], precision[row, row]
    start, length = first[0], 0
    while start >= 0 and length < limit:
        trail[length], allowed[start] = start, False
        _condition(gram, factors[0], left[0], start, length)
        _condition(precision, factors[1], left[1], start, length)
        start, lowest, length = -1, np.inf, length + 1
        for row in range(n):
            remoteness = left[0, row] * (left[1, row] / precision[row, row]) ** 3
            if allowed[row] and remoteness < lowest:
                start, lowest = row, remoteness
        if length < len(first):
            start = first[length]
    return trail[:length], factors[:, :length]
