"""A group is significant when far fewer vertices lie just beside it than within it."""

from math import comb, log

import numpy as np
from scipy.special import rel_entr

from hyperclust.affinities.base import BLOCK, Affinity, ScaledAffinity
from hyperclust.affinities.custom import CustomAffinity
from hyperclust.affinities.subsets import subsets
from hyperclust.affinities.subspace import SubspaceAffinity
from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.clustering.evidence.base import SAMPLE_SIZE, Evidence, Group
from hyperclust.solver.priors import heaviest_prior

# The band beside a group ends at one of these multiples of the group's own width.
BAND_WIDTHS = np.array([1.5, 2, 3, 5, 10, 30, 100])
# However many points attest it, a gentle slope in the background is no structure.
LEAST_CONTRAST = 3.0
MAX_ROUNDS = 12


class GapEvidence(Evidence):
    """Needs only `weights`, and uses a model where the affinity has one.

    In a structureless background, the number of vertices within distance d of anything grows at least
    in proportion to d. Of those within w·d, each is then within d with probability at most 1/w, which
    gives a binomial test that knows nothing of the geometry.
    """

    def __init__(self, affinity: Affinity, rng: np.random.Generator) -> None:
        super().__init__(affinity, rng)
        # Any k − 1 vertices can found a structure; no search tries more than n³ of them.
        self._log_trials = log(max(1, min(comb(self.n, self.order - 1), self.n**3)) * self.n)
        self._heaviest = 0.0

    def grow(self, seed: Indices, free: Mask) -> Group | None:
        members, seen = np.sort(seed), set()
        if len(members) < self.order:
            return None
        self._heaviest = 0.0
        for _ in range(MAX_ROUNDS):
            seen.add(members.tobytes())
            distances, n_near = self._distances(members)
            if n_near <= self.order:
                return None
            nearest = np.argsort(distances, kind="stable")
            size, surprise = self._best_cut(distances[nearest], n_near)
            if surprise <= 0 and n_near == self.n and self._is_all_one():
                size, surprise = self.n, float(self.n - self.order)
            if surprise > 0:
                members = np.sort(nearest[:size])
            if members.tobytes() in seen:
                break
        agreement = self._agreement(members) if surprise > 0 else 0.0
        if not agreement:
            return None
        return Group(members, -np.log(distances[members]), surprise / log(10), surprise * agreement)

    def _agreement(self, members: Indices) -> float:
        """The members' mean weight, or 0 if a third of their hyperedges weigh next to nothing.

        Two structures together can have a gap around them too, but do not agree with each other.
        """
        weights = self.affinity.weights(members[subsets(len(members), self.order, 1_000)[0]])
        return float(weights.mean()) if np.quantile(weights, 0.35) > 0.01 * weights.max() else 0.0

    def _best_cut(self, ascending: Floats, n_near: int) -> tuple[int, float]:
        """The most surprising number of nearest vertices, and −log of how many such to expect by chance."""
        founders = self.order - 1
        sizes = np.arange(self.order + 1, n_near + 1)
        inner = ascending[sizes - 1, None]
        # The band stops at the median outsider: farther out, it would leave the data and look empty.
        outer = np.minimum(
            inner * BAND_WIDTHS, ascending[np.minimum((sizes + self.n) // 2, self.n - 1), None]
        )
        inside = sizes[:, None] - founders
        total = np.maximum(np.searchsorted(ascending, outer) - founders, inside)
        share, chance = inside / total, inner / outer
        surprise = total * (rel_entr(share, chance) + rel_entr(1 - share, np.maximum(1 - chance, 1e-12)))
        stands_out = share * (1 - chance) > LEAST_CONTRAST * chance * (1 - share)
        best = np.where(stands_out, surprise, 0).max(axis=1)
        return int(sizes[best.argmax()]), float(best.max() - self._log_trials)

    def _distances(self, members: Indices) -> tuple[Floats, int]:
        """Every vertex's distance (> 0) to the members' structure, and how many are near enough to join."""
        levels = self._levels(members, np.arange(self.n))
        top = levels.max()
        self._heaviest = max(self._heaviest, top)
        n_near = int(np.count_nonzero(levels > self._heaviest * np.exp(-4)))
        if isinstance(self.affinity, CustomAffinity) and self.affinity.has_model:
            distances = self.affinity.residuals(self.affinity.model_of(members))
            return np.maximum(distances, 1e-9 * distances.max() + 1e-300), n_near
        # Read as exp(−d²), the weights give a distance in units of their own scale.
        return np.sqrt(1e-8 - np.log(np.maximum(levels / (top or 1), 1e-300))), n_near

    def _levels(self, members: Indices, vertices: Indices) -> Floats:
        """Each vertex's mean weight with tuples of the other members, the heaviest quarter left out.

        Degenerate tuples, such as two close points on a line, agree with every vertex.
        """
        tuples = members[subsets(len(members), self.order - 1, 96)[0]]
        levels = []
        for block in np.array_split(vertices, 1 + len(vertices) * len(tuples) // BLOCK):
            own = (tuples[:, :, None] == block).any(axis=1)
            weights = np.sort(np.where(own, np.inf, self.affinity.extensions(tuples, block)), axis=0)
            counts = np.maximum(np.ceil(0.75 * (~own).sum(axis=0)), 1)
            kept = (np.arange(len(tuples))[:, None] < counts) & np.isfinite(weights)
            levels.append(np.where(kept, weights, 0).sum(axis=0) / counts)
        return np.concatenate(levels)

    def _is_all_one(self) -> bool:
        """With no background to compare with, all the data is one group if its weights are all high."""
        weights = self.affinity.weights(subsets(self.n, self.order, 1_000)[0])
        return bool(np.quantile(weights, 0.25) > 0.6 * weights.max())


class DissimilarityGapEvidence(GapEvidence):
    """The same test on each vertex's typical d with the members, which does not depend on σ_d."""

    affinity: ScaledAffinity

    def __init__(self, affinity: ScaledAffinity, rng: np.random.Generator) -> None:
        super().__init__(affinity, rng)
        everyone = self.sample(np.ones(self.n, bool))
        typical = affinity.typical_dissimilarities(everyone, everyone[:100])
        self._by_chance = (
            float(np.median(typical[np.isfinite(typical)])) if np.isfinite(typical).any() else 0.0
        )

    def prior(self, vertex: int, size: int, free: Mask) -> Indices:
        """The order of the weights is the same at any σ_d at which they do not underflow."""
        return heaviest_prior(self.affinity.with_sigma(self._by_chance or 1), vertex, size, self.sample(free))

    def _distances(self, members: Indices) -> tuple[Floats, int]:
        distances = self.affinity.typical_dissimilarities(members, np.arange(self.n))
        distances = distances.clip(1e-9 * self._by_chance + 1e-300, 1e300)
        return distances, int(np.count_nonzero(distances < 0.7 * self._by_chance))

    def _agreement(self, members: Indices) -> float:
        """How far under chance the members' d is, or 0 if a third of their hyperedges are no better."""
        squared = self.affinity.squared_dissimilarities(members[subsets(len(members), self.order, 1_000)[0]])
        return max(0.0, 1 - 2 * float(np.quantile(squared, 0.65, method="lower")) ** 0.5 / self._by_chance)

    def _is_all_one(self) -> bool:
        return False


class SubspaceGapEvidence(GapEvidence):
    """The same test on the distances to a fitted subspace, which do not depend on σ_d."""

    affinity: SubspaceAffinity

    def _distances(self, members: Indices) -> tuple[Floats, int]:
        distances = np.maximum(self.affinity.residuals(self.affinity.model_of(members)), 1e-6)
        by_chance = np.sqrt(1 - self.affinity.dimension / self.affinity.units.shape[1])
        return distances, int(np.count_nonzero(distances < 0.5 * by_chance))

    def _agreement(self, members: Indices) -> float:
        """Rows near one subspace always agree."""
        return 1.0

    def _is_all_one(self) -> bool:
        return self._is_flat(self.sample(~self.affinity.blank))

    def _is_flat(self, members: Indices) -> bool:
        """Whether the members' singular values drop by more than half within `dimension` steps."""
        spectrum = self.affinity.singular_values(members[:SAMPLE_SIZE])[: self.order]
        return bool(spectrum[-1] < max(0.45 * spectrum[-2], 1e-6 * spectrum[0]))
