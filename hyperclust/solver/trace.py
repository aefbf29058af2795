"""One ascent replayed step by step, as the paper prints it."""

from dataclasses import dataclass
from math import comb
from typing import TYPE_CHECKING

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats, Indices
from hyperclust.display import counted, plotted
from hyperclust.solver.ascent import SAMPLED_TOLERANCE, TOLERANCE, best_outsiders, spare_places
from hyperclust.solver.exchange import WorkingSet
from hyperclust.solver.priors import PriorEdges

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# x and the rewards are kept for every vertex at every step; this bounds each of the two tables.
MAX_ENTRIES = 10_000_000
MAX_STEPS = 5_000
# Each step prices the vertices outside the working set, for at most this many of the affinity's budgets.
PRICING_BUDGETS = 1_000
CUT_SHORT = "The recording reached its limit before the ascent ended."
OUTGROWN = (
    "The support grew too large to sum exactly with more vertices, so the run ended among those it had."
)


@dataclass(frozen=True, eq=False)
class Trace:
    """The states of one run. Row 0 of `x`, `rewards` and `f` is the prior.

    Attributes:
        vertices: The rows of the data that the columns of `x` and `rewards` stand for.
        x: Shape (steps + 1, len(vertices)).
        rewards: The same shape.
        f: Shape (steps + 1,).
        pairs: Shape (steps, 2): the row that gains and the row that loses. Empty for the game.
        alphas: Shape (steps,): the share moved. Empty for the game.
        epsilon: The cap on x.
        reason: Why the run stopped, as a sentence.
        affinity: The weights that it ran on.
        built: The hyperedges from which Algorithm 2 built the prior, if it did.
        is_game: Whether the dynamics were the clustering game's.
    """

    vertices: Indices
    x: Floats
    rewards: Floats
    f: Floats
    pairs: Indices
    alphas: Floats
    epsilon: float
    reason: str
    affinity: Affinity
    built: PriorEdges | None = None
    is_game: bool = False

    def __repr__(self) -> str:
        steps, held = counted(len(self.f) - 1, "step"), np.count_nonzero(self.x[-1])
        return f"Trace({steps}, f from {self.f[0]:.3g} to {self.f[-1]:.3g}, ending on {held:,} vertices)"

    def plot(self) -> "Figure":
        """The run as a figure that plays, beside the algorithm's lines."""
        return plotted("trace", self)

    @property
    def pair_rewards(self) -> Floats:
        """Shape (steps, 2): r_i and r_j before each exchange."""
        return np.take_along_axis(self.rewards[:-1], self.vertices.searchsorted(self.pairs), axis=1)

    @property
    def bounds(self) -> Floats:
        """Shape (steps, 3): x_j, ε − x_i and (r_i − r_j) / (2(k − 1) r_ij), of which α is the least.

        The third is infinite where r_ij is zero. It is read from the fall of r_i, which is (k − 1) r_ij α.
        """
        columns = self.vertices.searchsorted(self.pairs)
        x_i, x_j = np.take_along_axis(self.x[:-1], columns, axis=1).T
        r_i, r_j = self.pair_rewards.T
        fall = r_i - np.take_along_axis(self.rewards[1:], columns[:, :1], axis=1)[:, 0]
        peak = np.divide((r_i - r_j) * self.alphas, 2 * fall, out=np.full(len(fall), np.inf), where=fall > 0)
        # The fall has few digits left at the top of the hill, where this bound is known to be α.
        is_free = np.minimum(x_j, self.epsilon - x_i) > self.alphas
        return np.column_stack([x_j, self.epsilon - x_i, np.where(is_free, self.alphas, peak)])


def trace_ascent(affinity: Affinity, x: Floats, epsilon: float, vertices: Indices) -> Trace:
    """Run Algorithm 1 over `vertices` (ascending) from the shares `x` on them, recording every step.

    Each step takes the best pair of all vertices. Where sums are sampled, the run keeps to one
    working set and its fixed sample, and the trace covers those vertices only.
    """
    x = x.copy()
    rewards = _price(affinity, x, vertices, np.arange(len(x)))
    working = _working_positions(affinity, x, rewards)
    hyperedges = WorkingSet.listing(*affinity.hyperedges(vertices[working]), len(working))
    exact = affinity.is_exact(len(working), len(np.flatnonzero(x)), len(vertices))
    if not exact:
        vertices, x, working = vertices[working], x[working], np.arange(len(working))
        rewards = hyperedges.rewards(x)

    states, alphas = [(x.copy(), rewards.copy())], []
    pairs: list[Indices] = []
    reason = "No exchange raises f: the KKT conditions hold" + (
        "." if exact else " on the sampled hyperedges."
    )
    max_steps, allowance = min(MAX_STEPS, MAX_ENTRIES // len(vertices)), PRICING_BUDGETS * affinity.budget
    while len(pairs) < max_steps and allowance > 0:
        if exact and reason != OUTGROWN and np.argmax(np.where(x < epsilon, rewards, -1.0)) not in working:
            wider = _working_positions(affinity, x, rewards)
            if affinity.is_exact(len(wider), len(np.flatnonzero(x)), len(vertices)):
                working = wider
                hyperedges = WorkingSet.listing(*affinity.hyperedges(vertices[working]), len(working))
            else:
                reason = OUTGROWN
        shares, updated = x[working], rewards[working]
        tolerance = TOLERANCE if exact else SAMPLED_TOLERANCE
        steps, gains, loses, alpha = hyperedges.exchange(shares, updated, epsilon, tolerance, 1)
        if not steps:
            break
        x[working] = shares
        rewards[working] = updated
        if len(outside := np.delete(np.arange(len(x)), working)):
            rewards[outside] = _price(affinity, x, vertices, outside)
            allowance -= comb(np.count_nonzero(x), affinity.order - 1) * len(outside)
        states.append((x.copy(), rewards.copy()))
        pairs.append(vertices[working[[gains, loses]]])
        alphas.append(alpha)
    else:
        reason = CUT_SHORT
    reason += " f and the rewards are those of a sample, and come out too high on it." * (not exact)
    xs, all_rewards = (np.array(table) for table in zip(*states, strict=True))
    f = (xs * all_rewards).sum(axis=1)
    exchanged = np.array(pairs, np.int64).reshape(-1, 2)
    return Trace(vertices, xs, all_rewards, f, exchanged, np.array(alphas), epsilon, reason, affinity)


def _price(affinity: Affinity, x: Floats, vertices: Indices, priced: Indices) -> Floats:
    support = np.flatnonzero(x)
    return affinity.rewards(vertices[support], x[support], vertices[priced])


def _working_positions(affinity: Affinity, x: Floats, rewards: Floats) -> Indices:
    support = np.flatnonzero(x)
    return np.union1d(support, best_outsiders(rewards, support, spare_places(len(support), affinity.order)))
