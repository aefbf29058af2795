"""A group of a given (hyper)graph is significant when it holds more weight than its degrees explain."""

from collections.abc import Iterator
from math import comb, log

import numpy as np
from scipy.special import gammaln, kl_div, logsumexp, rel_entr

from hyperclust.affinities.precomputed import ListedAffinity
from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.background import Candidate, Hypothesis, Settings
from hyperclust.clustering.search.backgrounds import link_kernels
from hyperclust.clustering.search.backgrounds.by_vertex import VertexBackground
from hyperclust.solver.priors import heaviest_prior


class LinkBackground(VertexBackground):
    """Compares a set's inner hyperedges with the same weights dealt out over all tuples at random.

    A hyperedge's *strength* is −log of the share of all tuples that are heavier, so that only the
    order of the weights matters. A vertex's *links* to a set are the strengths of the hyperedges that
    join it to k − 1 members. Isolated vertices count for nothing.
    """

    affinity: ListedAffinity

    def __init__(self, affinity: ListedAffinity, settings: Settings) -> None:
        super().__init__(affinity, settings)
        self._lists = lists = affinity.searched
        self.smallest, self.order = affinity.order, lists.order
        self._size = int(np.count_nonzero(np.diff(lists.starts)))
        n_tuples = float(max(1, comb(self._size, self.order)))
        level, entries = _levels(lists.values)
        counts = entries / self.order
        values = -np.log(np.maximum(counts.cumsum() - counts / 2, 0.5) / n_tuples)
        mean, square = counts @ values / n_tuples, counts @ values**2 / n_tuples
        # With variance equal to mean, sums of strengths can be read as Poisson counts.
        unit = max(square - mean**2, 0.05 * square) / mean if mean else 1.0
        values, self._mean = values / unit, mean / unit
        self._strengths = values[level]
        self._graph = (lists.starts, lists.others, self._strengths, (0,) * (self.order - 1))
        self._degrees = link_kernels.links(*self._graph, np.arange(self.n))
        self._volume = float(self._degrees.sum())
        self._n_tuples, self._n_free, self._small = n_tuples, self._size, set[Candidate]()
        if mean:
            self._rates = self._background = _rate_function(values, counts / n_tuples)

    def starts(self) -> Indices:
        """Vertices whose neighbours are joined to each other come first."""
        promise = link_kernels.closures(*self._graph) / np.maximum(self._degrees, 1e-300)
        return np.lexsort((-self._degrees, -promise))[: np.count_nonzero(self._degrees)]

    def patience(self) -> float:
        """In a dense graph a start sees a large part of it, and costs as much."""
        affordable = constants.PATIENT_LINKS * self._size / max(len(self._strengths), 1)
        return min(constants.GRAPH_PATIENCE, max(affordable, constants.ALTERNATIONS))

    @property
    def climbs_hypotheses(self) -> bool:
        return self._lists is self.affinity

    def within(self, candidate: Candidate, size: int) -> Iterator[Hypothesis]:
        """Its best members, then Algorithm 2 at each. A core is always a maximum over all the vertices."""
        if 2 * len(candidate.members) >= size:
            best = self.best_members(candidate, max(size, constants.GRAPH_PATIENCE))
            # Subsets of large hyperedges grow as a high power of the prior.
            yield Hypothesis(best if self.climbs_hypotheses else best[: max(size, constants.PRIOR_EDGES)])
            for vertex in best[: constants.CORE_STARTS].tolist():
                yield Hypothesis(heaviest_prior(self.affinity, vertex, size, candidate.members))

    def inliers(self, vertex: int, size: int, allowed: Mask) -> Indices:
        """Algorithm 2, with ties between equal weights going to neighbours that are joined to each other."""
        entries = slice(*self._lists.starts[vertex : vertex + 2])
        heaviest = np.argsort(-self._strengths[entries], kind="stable")[: max(size, constants.PRIOR_CHOICES)]
        others, strengths = (
            self._lists.others[entries][heaviest].astype(np.int64),
            self._strengths[entries][heaviest],
        )
        near = np.union1d(others, [vertex])
        cohesion = link_kernels.links(*self._graph, near) * np.where(allowed, 1, 0.1)
        ranked = others[
            np.argsort(-strengths * (cohesion[vertex] + cohesion[others].sum(axis=1)), kind="stable")
        ]
        chosen = dict.fromkeys([vertex, *ranked[: max(size, constants.PRIOR_EDGES)].ravel().tolist()])
        if len(chosen) < size:
            grown = self._greedy(np.fromiter(chosen, np.int64), size)[0]
            chosen = dict.fromkeys([*grown.tolist(), *range(size)][: 2 * size])
            return np.fromiter(chosen, np.int64)[:size]
        return np.fromiter(chosen, np.int64)

    def group(self, seed: Indices) -> Candidate | None:
        self._update_background()
        best = self._best_prefix(seed[self._degrees[seed] > 0])
        if best is None:
            return None
        members, significance, merit = best
        settled = self._settle(members)
        if len(settled) >= self.order and not np.array_equal(settled, members):
            _, inner, counts = self._greedy(settled, len(settled))
            significances, merits = self._assess(settled, inner, counts)
            if np.isfinite(merits[-1]):
                members, significance, merit = settled, significances[-1], merits[-1]
        # The share of a vertex's strength that stays in the group.
        fit = link_kernels.links(*self._graph, members)[members] / self._degrees[members]
        # What counts only because the graph is small must wait for `join`.
        is_sure = significance > 0 and self._outdoes_its_hyperedges(members)
        if not is_sure and self._size > constants.SMALL_GRAPH:
            return None
        candidate = Candidate(members, fit, max(float(significance), 0) / log(10), merit=float(merit))
        self._small.update([] if is_sure else [candidate])
        return candidate

    def join(self) -> None:
        """Groups too small to be significant stand only if, with the others, they hold most of the graph."""
        if doubtful := [candidate for candidate in self.found if candidate in self._small]:
            held = sum(
                link_kernels.links(*self._graph, each.members)[each.members].sum() for each in self.found
            )
            for candidate in doubtful if held < constants.NEARLY * self._volume else ():
                self.remove(candidate)

    def strengths(self, clusters: list[Candidate]) -> list[Floats]:
        """The share of a member's links that stay in its group, over the best member's."""
        return [each.fit.clip(0) / (each.fit.clip(0).max() or 1) for each in clusters]

    def _outdoes_its_hyperedges(self, members: Indices) -> bool:
        """The subsets of one large hyperedge are one observation. So the hyperedges as given must vouch too.

        Each vertex of a hyperedge after its first member is a trial, which falls in the set by its degree.
        """
        if (graph := self.affinity.unspread) is None:
            return True
        sizes, weights = graph.sizes, graph.weights / graph.weights.mean()
        overlaps = np.add.reduceat(np.isin(graph.vertices, members).astype(float), graph.offsets[:-1])
        share = overlaps @ weights / (sizes @ weights)
        seen, expected = (
            weights @ each / np.mean(weights**2)
            for each in (np.maximum(overlaps - 1, 0), sizes * share - 1 + (1 - share) ** sizes)
        )
        naming = _log_comb(self._size, len(members))
        if seen > expected and kl_div(seen, expected) > naming:
            return True
        # Large hyperedges meet any set, so ask too whether many lie mostly inside it. The best one is free.
        if not 0 < share < constants.NEARLY:
            return False
        inside = overlaps * log(constants.NEARLY / share) + (sizes - overlaps) * log(
            (1 - constants.NEARLY) / (1 - share)
        )
        evidence = np.logaddexp(log(share) + inside, log(1 - share))[weights > 0]
        return bool(evidence.sum() - evidence.max() > naming)

    def _greedy(self, seed: Indices, limit: int) -> tuple[Indices, Floats, Indices]:
        return link_kernels.greedy_order(*self._graph, self._degrees, self.free, seed, limit)

    def _update_background(self) -> None:
        """Leave out the tuples among explained vertices, so that strong groups do not hide weak ones."""
        free, n_free = self.free, int(np.count_nonzero(self.free & (self._degrees > 0)))
        if not 0 < n_free < 0.9 * self._n_free:
            return
        self._n_free = n_free
        entries = np.arange(
            0, len(self._strengths), step := 1 + 2 * (len(self._strengths) // constants.RANKED)
        )
        owners = self._lists.starts.searchsorted(entries, "right") - 1
        strengths = self._strengths[entries[free[owners] | free[self._lists.others[entries]].any(axis=1)]]
        if len(strengths):
            n_tuples = self._n_tuples - comb(self._size - n_free, self.order)
            chance = min(step / self.order / n_tuples, 1 / len(strengths))
            self._background = _rate_function(strengths, np.full(len(strengths), chance))

    def _best_prefix(self, seed: Indices) -> tuple[Indices, float, float] | None:
        """Add the best-linked vertex again and again, and cut where the evidence per member is highest."""
        if len(seed) < self.order:
            return None
        length = constants.FIRST_ORDER
        while length <= constants.LONGEST_ORDER:
            limit = min(length + len(seed), self._size)
            ranked, inner, counts = self._greedy(seed, limit)
            significances, merits = self._assess(ranked, inner, counts)
            cut = int(merits.argmax())
            found = np.isfinite(merits[cut])
            # An order that has run into known groups will not turn into a new one.
            if not found and self.free[ranked].mean() < constants.LEAST_HELD:
                break
            if len(ranked) < limit or limit == self._size or (found and 3 * cut < limit):
                break
            length *= 4
        return (np.sort(ranked[: cut + 1]), significances[cut], merits[cut]) if found else None

    def _assess(self, ranked: Indices, inner: Floats, counts: Indices) -> tuple[Floats, Floats]:
        """For each prefix: −log of how many such sets chance gives, and its merit (−∞ if no group)."""
        sizes = np.arange(1, len(ranked) + 1)
        tuples = np.maximum(np.exp(_log_comb(sizes, self.order)), 1)
        density = inner / tuples
        # Chernoff's bound on the chance that this one set is so heavy.
        surprise = tuples * np.interp(density, *self._rates)
        naming = _log_comb(self._size, sizes)
        novelty = self.free[ranked].cumsum() / sizes
        beyond_background = np.where(
            novelty >= constants.NEARLY, tuples * np.interp(density, *self._background), 0
        )

        volumes = self._degrees[ranked].cumsum()
        kept = np.minimum(self.order * inner / volumes, 1)
        by_degree = ((volumes / self._volume) * (1 - 1 / sizes)).clip(1e-9, 1 - 1e-9) ** (self.order - 1)
        divergence = rel_entr(kept, by_degree) + rel_entr(1 - kept, 1 - by_degree)
        closure = np.where(kept > by_degree, volumes * divergence / self.order, 0)
        # About half a graph lifts the very mean that it is compared with, but its closure still shows it.
        low, high = constants.HALF_A_GRAPH
        # What is merely left over beside a community is closed too, but no denser within than without.
        crossing = sizes * np.exp(_log_comb(np.maximum(self._size - sizes, self.order - 1), self.order - 1))
        is_half = (low * self._size <= sizes) & (sizes <= high * self._size)
        is_denser = density > constants.GAP_CONTRAST * volumes * (1 - kept) / crossing
        apart = np.where(is_half & is_denser, constants.CLOSURE_DISCOUNT * closure, 0)
        # Hubs meet by their degrees alone.
        pull, expected = self._pull(ranked, inner), tuples * self._mean
        explained = np.where(inner > pull * expected, inner * np.log(pull) - expected * (pull - 1), np.inf)
        unexplained = np.maximum(surprise, beyond_background) - np.where(pull > 1, explained, 0)
        # The appetites of a large set show in its own degrees, which then differ more than counts do.
        squares, means = np.square(self._degrees[ranked]).cumsum() / sizes, volumes / sizes
        is_uneven = squares - means**2 > constants.UNEVEN * means + (constants.SPREAD * means) ** 2
        unexplained = np.where(is_uneven, np.minimum(unexplained, closure + naming / 2), unexplained)
        significance = np.maximum(unexplained, apart) - naming - log(self._size)

        counted = significance > 0
        merit = ((surprise + closure) / 2 - naming) / sizes
        if self._size <= constants.SMALL_GRAPH:
            complete = counts >= constants.NEARLY * tuples
            if len(ranked) == self._size:
                # All the vertices are one group only if they are all joined alike.
                weights = self._lists.values
                complete[-1] = complete[-1] and 2 * weights.min() >= weights.max()
            counted |= (
                complete & (sizes >= self.order + (self._size > 4 * self.order)) & (kept >= constants.NEARLY)
            )
        return significance, np.where(counted & (sizes >= self.order) & (novelty >= 0.5), merit, -np.inf)

    def _pull(self, ranked: Indices, inner: Floats) -> Floats:
        """For each prefix: how many times the mean weight its tuples would have by their vertices' appetites.

        A community raises its own degrees, so appetites are read from the hyperedges that leave it. They are
        drawn towards the mean as far as the degrees, within the set and without, vary no more than counts do.
        """
        n, degrees, mean = self._size, self._degrees[ranked], self._volume / self._size
        sizes, volumes = np.arange(1, len(ranked) + 1), degrees.cumsum()
        between = volumes**2 / sizes + (self._volume - volumes) ** 2 / np.maximum(n - sizes, 1)
        # The shape of a gamma law for the appetites.
        shape = mean**2 / np.maximum((self._degrees @ self._degrees - between) / n - mean, 1e-9 * mean)
        leaving = np.maximum(volumes - self.order * inner, 0) / sizes
        appetite = (shape + leaving) / (shape + mean * (1 - (volumes / self._volume) ** (self.order - 1)))
        return np.maximum(appetite, 1) ** self.order

    def _settle(self, members: Indices) -> Indices:
        """Keep the vertices whose links are likelier to be a member's than an outsider's."""
        for _ in range(constants.ALTERNATIONS):
            size = len(members)
            if not self.order < size < self._size:
                break
            links = link_kernels.links(*self._graph, members)
            near = np.flatnonzero(links)
            inside = np.isin(near, members)
            typical, volume = links[members].mean(), self._degrees[members].sum()
            if not typical:
                break
            by_chance = self._mean * comb(size - 1, self.order - 1)
            # A set with most of the volume sets the mean and its own degrees, so only outsiders tell chance.
            if is_majority := 2 * volume > self._volume:
                by_chance = min(by_chance, (links[near[~inside]].sum() + 0.5) / (self._size - size))
            uniform = links[near] * log(typical / by_chance) - (typical - by_chance)
            share = (volume / self._volume) ** (self.order - 1)
            kept = size * typical / volume
            by_degree = links[near] * log(kept / share) - self._degrees[near] * (kept - share)
            odds = max(log((self._size - size) / size), 0)
            joins = (uniform if is_majority else np.minimum(uniform, by_degree)) > odds
            stays = (uniform > -1) & (np.maximum(uniform, by_degree) > 0)
            settled = near[np.where(inside, stays, joins)]
            if np.array_equal(settled, members):
                break
            members = settled
        return members


def _levels(weights: Floats) -> tuple[Indices, Indices]:
    """Each weight's level from the heaviest down, and the count at each. Of many, close ones are level."""
    if len(weights) <= constants.RANKED:
        return np.unique(-weights, return_inverse=True, return_counts=True)[1:]
    # Positive floats order as their bits do.
    levels = weights.max().view(np.int64) - weights.view(np.int64)
    levels >>= max(int(levels.max()).bit_length() - constants.LEVEL_BITS, 0)
    return levels, np.bincount(levels)


def _log_comb(n: Indices | int, k: Indices | int) -> Floats:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def _rate_function(values: Floats, chances: Floats) -> tuple[Floats, Floats]:
    """Points (a, I(a)) such that the mean of m tuples' strengths reaches a with chance ≤ exp(−m I(a))."""
    # Pooling close strengths keeps this quick with millions of distinct weights.
    pool = (200 * values / values.max()).astype(np.int64)
    totals, pooled = np.bincount(pool, chances * values), np.bincount(pool, chances)
    values = np.append(totals[pooled > 0] / pooled[pooled > 0], 0)
    chances = np.append(pooled[pooled > 0], max(1 - chances.sum(), 1e-300))
    tilts = np.linspace(0, 1, 600) ** 2 * (12 - 2 * np.log(chances[:-1].min())) / values.max()
    exponents = tilts[:, None] * values + np.log(chances)
    cumulants = logsumexp(exponents, axis=1)
    means = np.exp(exponents - cumulants[:, None]) @ values
    return np.maximum.accumulate(means), tilts * means - cumulants
