"""A group is significant when far fewer vertices lie just beside it than within it."""

from math import comb, log

import numpy as np
from scipy.special import rel_entr

from hyperclust.affinities.base import Affinity
from hyperclust.affinities.subsets import subsets
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.background import Candidate, Settings
from hyperclust.clustering.search.backgrounds.by_vertex import VertexBackground


class GapBackground(VertexBackground):
    """Knows only each vertex's distance to a group, which any affinity gives from its weights.

    In a structureless background, the number of vertices within distance d of anything grows at least
    in proportion to d. Of those within w·d, each is then within d with probability at most 1/w, which
    gives a binomial test that knows nothing of the geometry.
    """

    def __init__(self, affinity: Affinity, settings: Settings) -> None:
        if affinity.sigma:
            # Until σ_d is known it is well under the d of random tuples, so that those weigh next to nothing.
            squared = affinity.squared_dissimilarities(
                self._some_hyperedges(np.arange(affinity.n_vertices), affinity.order)
            )
            # Beyond a function's cut-off, its one value stands for the largest below it.
            squared = np.minimum(squared, squared[squared < squared.max()].max(initial=0))
            usable = squared[squared > 0]
            affinity = affinity.with_sigma(float(np.median(usable)) ** 0.5 / 4 if len(usable) else 1.0)
        super().__init__(affinity, settings)
        # Any k − 1 vertices can found a structure; no search tries more than n³ of them.
        self._log_trials = log(max(1, min(comb(self.n, self.order - 1), self.n**3)) * self.n)
        if affinity.sigma is None and affinity.model_of(np.arange(self.smallest)) is not None:
            self._log_trials += log(constants.MODEL_TRIALS)

    def group(self, seed: Indices) -> Candidate | None:
        members, earlier = np.sort(seed), None
        if len(members) < self.order:
            return None
        for _ in range(constants.ALTERNATIONS):
            distances = self.affinity.distances(members)
            middle = np.median(distances[np.isfinite(distances)]) if np.isfinite(distances).any() else 0
            distances = distances.clip(1e-6 * middle + 1e-300, 1e300)
            nearest = np.argsort(distances, kind="stable")
            size, surprise = self._agreeing_cut(nearest, distances[nearest])
            if surprise <= 0 and self.is_all_one():
                size, surprise = self.n, float(self.n - self.order)
            # A seed that is not yet significant moves to the vertices nearest to it, and one more.
            size = size if surprise > 0 else len(members) + 1
            earlier, members = members, np.sort(nearest[:size])
            if np.array_equal(members, earlier):
                break
        if surprise <= 0 or not (agreement := self.agreement(members)):
            return None
        return Candidate(members, -np.log(distances[members]), surprise / log(10), merit=surprise * agreement)

    def agreement(self, members: Indices) -> float:
        """The members' mean weight, or 0 if many of their hyperedges weigh next to nothing."""
        weights = self.affinity.weights(self._some_hyperedges(members, self.order))
        agree = np.quantile(weights, constants.DISAGREEING) > constants.NEXT_TO_NOTHING * weights.max()
        return float(weights.mean()) if agree else 0.0

    def is_all_one(self) -> bool:
        """With no background to compare with, all the data is one group if its given weights are all high."""
        if self.affinity.sigma:
            return False
        weights = self.affinity.weights(self._some_hyperedges(np.arange(self.n), self.order))
        return bool(np.quantile(weights, 0.25) > constants.ALL_HEAVY * weights.max())

    def _agreeing_cut(self, nearest: Indices, ascending: Floats) -> tuple[int, float]:
        """The best cut whose vertices agree. Two structures together have a gap too, but disagree."""
        # Several equal d at the very top are a function's cut-off. Look for a true gap below it first.
        n_below = int(np.searchsorted(ascending, ascending[-1]))
        is_cut_off = self.affinity.sigma and self.order + 1 < n_below < self.n - 1
        for n in (n_below, self.n) if is_cut_off else (self.n,):
            size, surprise = self._best_cut(ascending[:n], n)
            while surprise > 0 and not self.agreement(nearest[:size]):
                size, surprise = self._best_cut(ascending[:n], size // 2)
            if surprise > 0:
                break
        return size, surprise

    def _best_cut(self, ascending: Floats, most: int) -> tuple[int, float]:
        """The most surprising number of nearest vertices, and −log of how many such to expect by chance."""
        founders, n = self.order - 1, len(ascending)
        sizes = np.arange(self.order + 1, most + 1)
        if not len(sizes):
            return most, 0.0
        inner = ascending[sizes - 1, None]
        # The band stops at the median outsider: farther out, it would leave the data and look empty.
        outer = np.minimum(inner * constants.GAP_WIDTHS, ascending[np.minimum((sizes + n) // 2, n - 1), None])
        inside = sizes[:, None] - founders
        total = np.maximum(np.searchsorted(ascending, outer) - founders, inside)
        share, chance = inside / total, inner / outer
        surprise = total * (rel_entr(share, chance) + rel_entr(1 - share, np.maximum(1 - chance, 1e-12)))
        stands_out = share * (1 - chance) > constants.GAP_CONTRAST * chance * (1 - share)
        best = np.where(stands_out, surprise, 0).max(axis=1)
        return int(sizes[best.argmax()]), float(best.max() - self._log_trials)

    @staticmethod
    def _some_hyperedges(vertices: Indices, order: int) -> Indices:
        return vertices[subsets(len(vertices), order, constants.SAMPLED_VERTICES)[0]]
