"""From a prior to a local maximum of f, pricing all vertices but exchanging among few."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import perm

import numpy as np

from hyperclust.affinities.base import PRICING_ALLOWANCE, Affinity
from hyperclust.arrays import Floats, Indices
from hyperclust.solver.exchange import WorkingSet

TOLERANCE = 1e-7
# A sampled objective is not worth solving beyond its own noise.
SAMPLED_TOLERANCE = 1e-2
MAX_STEPS = 100_000
SHORTLIST = 3

#: Takes one state of a run: some vertices, among which is the support, their x and their rewards.
Watcher = Callable[[Indices, Floats, Floats], None]


@dataclass(frozen=True, eq=False)
class Maximum:
    """A point that meets the KKT conditions.

    Attributes:
        support: The vertices with x > 0, ascending.
        x: Their shares.
        rewards: Their rewards.
        score: f(x).
        order: The number of vertices in a hyperedge.
        exact: False when the conditions hold for a fixed sample of hyperedges only.
    """

    support: Indices
    x: Floats
    rewards: Floats
    score: float
    order: int
    exact: bool

    @property
    def mean_affinity(self) -> float:
        """f over what unit weights would score on as many vertices, which compares across sizes."""
        return self.score / attainable(len(self.support), self.order) if self.score else 0.0

    def overlap(self, other: Floats) -> float:
        """The weight that x has in common with an x over all vertices, from 0 to 1."""
        return float(np.minimum(self.x, other[self.support]).sum())

    def share_in(self, vertices: Indices) -> float:
        """How much of x lies on `vertices`, which are ascending."""
        nearest = vertices.take(np.searchsorted(vertices, self.support), mode="clip")
        return float(self.x[nearest == self.support].sum())


def attainable(size: int, order: int) -> float:
    """The highest f on `size` vertices with weights of 1: tuples that repeat a vertex weigh nothing."""
    return perm(size, order) / size**order


def spread(prior: Indices, epsilon: float) -> Floats:
    """Even shares on a prior."""
    return np.full(len(prior), min(1 / len(prior), epsilon))


def best_outsiders(rewards: Floats, inside: Indices, count: int) -> Indices:
    """The positions of the `count` highest rewards that are not `inside`, highest first."""
    outside = -rewards
    outside[inside] = np.inf
    count = min(count, len(rewards) - len(inside))
    best = np.argpartition(outside, count - 1)[:count]
    return best[np.argsort(outside[best], kind="stable")]


def spare_places(size: int, order: int) -> int:
    """How many outsiders a working set takes: its hyperedges then number about four times the support's."""
    return max(4, 3 * size // (2 * order))


def ascend(
    affinity: Affinity, prior: Indices, epsilon: float, vertices: Indices, watch: Watcher | None = None
) -> Maximum:
    """Maximize f over `vertices` (ascending, the prior among them), from even shares on `prior`.

    Exchanges run on the support and the best-rewarded vertices outside it. Then all vertices are
    priced again, until none breaks the stopping rule: the end is a KKT point of the whole problem.
    Where exact sums exceed the affinity's budget, one sample of hyperedges is drawn and held fixed.
    `watch` is given the prior and the state after each exchange.
    """
    support, shares, level = prior, spread(prior, epsilon), -np.inf
    priced, exact = vertices, True
    while exact:
        rewards = affinity.rewards(support, shares, priced)
        inside = np.searchsorted(priced, support)
        outsiders = best_outsiders(rewards, inside, spare_places(len(support), affinity.order))
        if rewards[outsiders[:1]].sum() * (1 - 2 * TOLERANCE) <= level:
            if priced is vertices:
                break
            priced = vertices
            continue
        # Those far below the support's level would only enlarge the working set.
        outsiders = outsiders[: 3 + np.count_nonzero(rewards[outsiders] > 0.9 * rewards[inside].min())]
        working = np.concatenate([support, priced[outsiders]])
        exact = affinity.is_exact(len(working), len(support), len(vertices))
        was_everyone = priced is vertices
        if len(priced) > 2 * SHORTLIST * len(working):
            # Only a shortlist is priced until it is content, and then everyone again.
            listed = best_outsiders(rewards, inside, SHORTLIST * len(working))
            priced = priced[np.sort(np.concatenate([inside, listed]))]

        hyperedges = WorkingSet.listing(*affinity.hyperedges(working), len(working))
        x = np.concatenate([shares, np.zeros(len(outsiders))])
        rewards = hyperedges.rewards(x)
        exchange = partial(
            hyperedges.exchange, x, rewards, epsilon, TOLERANCE if exact else SAMPLED_TOLERANCE
        )
        if watch and support is prior:
            watch(working, x, rewards)
        steps = 0 if watch else exchange(MAX_STEPS)[0]
        while watch and steps < MAX_STEPS and exchange(1)[0]:
            steps += 1
            watch(working, x, rewards)
        kept = np.flatnonzero(x)
        support, shares, earned = working[kept], x[kept], rewards[kept]
        level, exact = earned.min(), exact and steps < MAX_STEPS
        if not steps and was_everyone:
            break
        if not steps:
            priced = vertices
    if not exact:
        # x was fitted to the sample, and so scores far too high on it. A fresh one is drawn within x.
        earned = affinity.with_budget(affinity.budget // PRICING_ALLOWANCE).rewards(support, shares, support)
    ascending, score = np.argsort(support), float((shares * earned).sum())
    return Maximum(support[ascending], shares[ascending], earned[ascending], score, affinity.order, exact)
