"""The clustering game's dynamics (Rota Bulò and Pelillo): x_i ← x_i r_i / f from near the barycentre.

They climb the same f as the exchange ascent with ε = 1, but every vertex starts with a share, so
the first steps visit every hyperedge. Vertices that die out are dropped, which makes the later
steps cheap. Where the hyperedges are too many to store, the first steps estimate the rewards from
tuples drawn by x, afresh each time, until the survivors are few enough.
"""

from dataclasses import dataclass

import numpy as np

from hyperclust import limits
from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats, Indices
from hyperclust.errors import TooLargeError
from hyperclust.solver.ascent import Maximum, Watcher
from hyperclust.solver.table import WeightTable, can_tabulate
from hyperclust.solver.trace import MAX_ENTRIES, Trace

# The authors' code takes every vertex whose reward is this share of f, whether or not it holds any x.
MEMBERSHIP = 0.98
TOLERANCE = 1e-5
# A vertex has died out when it holds this much of an even share.
EXTINCT = 1e-3
MAX_STEPS = 3_000
MAX_WEIGHTS_VISITED = 3_000_000_000
SAMPLED_STEPS = 60
SAMPLED_HEADS = 1_000
MAX_REVIVALS = 5
MAX_TRACED_STEPS = 600


@dataclass(frozen=True, eq=False)
class Equilibrium(Maximum):
    """Where the game comes to rest.

    Attributes:
        members: The vertices whose reward is above 0.98 f, ascending. Empty when f is 0.
    """

    members: Indices


def check_size(affinity: Affinity, n: int) -> None:
    """Refuse more vertices than the game can play on."""
    limit = limits.GAME_NODES if affinity.is_listed else limits.GAME_POINTS
    if n > limit:
        raise TooLargeError(
            f"The clustering game starts from every point, and takes at most {limit:,}; got {n:,}."
        )


def play(
    affinity: Affinity,
    vertices: Indices,
    rng: np.random.Generator,
    table: WeightTable | None = None,
    watch: Watcher | None = None,
) -> Equilibrium:
    """Play one game among `vertices` (ascending).

    `table` may bring their complete `WeightTable`. `watch` is given every state: the positions of
    the vertices still alive, their x and their rewards.
    """
    n = len(vertices)
    check_size(affinity, n)
    # The barycentre itself can be a saddle, as between two equal cliques.
    x: Floats = rng.uniform(0.99, 1.01, n)
    x /= x.sum()
    alive: Indices = np.arange(n)
    if table is None and can_tabulate(affinity, n):
        table = WeightTable.complete(affinity, vertices)
    if table is None:
        alive, x = _play_on_samples(affinity, vertices, x, rng, watch)

    at_rest = False
    rewards = np.zeros(n)
    for revival in range(MAX_REVIVALS + 1):
        tabulated = can_tabulate(affinity, len(alive))
        if tabulated:
            current = _table_on(alive, table, affinity, vertices)
            alive, x, earned, at_rest = _play_on_table(current, alive, x, EXTINCT / n, watch)
            rewards[alive] = earned
        unpriced = np.setdiff1d(np.arange(n), alive) if tabulated else np.arange(n)
        if len(unpriced):
            rewards[unpriced] = affinity.rewards(vertices[alive], x, vertices[unpriced])
        f = float(x @ rewards[alive])
        # In exact arithmetic no share reaches zero, and one that earns more than f grows back.
        fitter = unpriced[rewards[unpriced] > f * 1.01]
        if not (at_rest and len(fitter)) or revival == MAX_REVIVALS:
            break
        shares = np.zeros(n)
        shares[alive], shares[fitter] = x, 0.01 / n
        alive = np.flatnonzero(shares)
        x, at_rest = shares[alive] / shares.sum(), False

    members = rewards > MEMBERSHIP * f if f > 0 else np.zeros(n, bool)
    core = members[alive] & (x > EXTINCT / len(alive))
    support, x = alive[core], x[core] / x[core].sum()
    return Equilibrium(vertices[support], x, rewards[support], f, affinity.order, at_rest, vertices[members])


def trace_game(affinity: Affinity, vertices: Indices, rng: np.random.Generator) -> Trace:
    """Replay `play` with the same generator, recording x and the rewards of all `vertices`.

    f rises at every step of the game, so a state is recorded only once it passes the last one: an
    estimate from sampled tuples may seem to fall, as may a state whose dying vertices were dropped.
    """
    states: list[tuple[Indices, Floats, Floats]] = []
    limit = min(MAX_TRACED_STEPS, MAX_ENTRIES // len(vertices))

    def watch(alive: Indices, shares: Floats, earned: Floats) -> None:
        # An estimate that was too high gives way to the truer states after it.
        while len(states) > 1 and states[-1][1] @ states[-1][2] > shares @ earned:
            states.pop()
        if len(states) == limit:
            states.pop()
        if not states or states[-1][1] @ states[-1][2] <= shares @ earned:
            states.append((alive, shares.copy(), earned.copy()))

    end = play(affinity, vertices, rng, watch=watch)
    if not end.score:
        reason = "No hyperedge has any weight, so there is nothing to play for."
    elif end.exact:
        reason = "x is at rest: every surviving vertex earns f."
    else:
        reason = "The game reached its limit of steps before x came to rest."
    if not can_tabulate(affinity, len(vertices)):
        reason += " The first steps estimate the rewards from sampled tuples; some are not shown."
    if len(states) == limit:
        reason += f" The last state follows many small steps after step {limit - 2}."
    xs, all_rewards = np.zeros((2, len(states), len(vertices)))
    for x, rewards, (alive, shares, earned) in zip(xs, all_rewards, states, strict=True):
        x[alive], rewards[alive] = shares, earned
        if len(dead := np.flatnonzero(x == 0)):
            rewards[dead] = affinity.rewards(vertices[alive], shares, vertices[dead])
    f = np.array([shares @ earned for _, shares, earned in states])
    return Trace(
        vertices,
        xs,
        all_rewards,
        f,
        np.zeros((0, 2), np.int64),
        np.zeros(0),
        1.0,
        reason,
        affinity,
        is_game=True,
    )


def _table_on(
    alive: Indices, whole: WeightTable | None, affinity: Affinity, vertices: Indices
) -> WeightTable:
    if whole is None:
        return WeightTable.complete(affinity, vertices[alive])
    return whole if len(alive) == whole.n else whole.within(np.isin(np.arange(whole.n), alive))


def _play_on_table(
    table: WeightTable, alive: Indices, x: Floats, floor: float, watch: Watcher | None
) -> tuple[Indices, Floats, Floats, bool]:
    """The survivors, their x and rewards, and whether they came to rest."""
    steps_left, visits_left = MAX_STEPS, MAX_WEIGHTS_VISITED
    if watch:
        watch(alive, x, table.replicate(x, 0, TOLERANCE, floor)[2])
    while True:
        allowed = min(steps_left, visits_left // max(1, len(table.weights)), 1 if watch else MAX_STEPS)
        steps, at_rest, rewards = table.replicate(x, allowed, TOLERANCE, floor)
        steps_left, visits_left = steps_left - steps, visits_left - steps * len(table.weights)
        if watch and steps:
            watch(alive, x, rewards)
        if at_rest or not allowed:
            return alive, x, rewards, at_rest
        kept = x >= floor
        if 5 * np.count_nonzero(~kept) > len(x):
            table, alive, x = table.within(kept), alive[kept], x[kept] / x[kept].sum()


def _play_on_samples(
    affinity: Affinity, vertices: Indices, x: Floats, rng: np.random.Generator, watch: Watcher | None
) -> tuple[Indices, Floats]:
    """A reward is the mean weight of a vertex joined to tuples drawn by x, which a sample estimates."""
    alive = np.arange(len(vertices))
    for _ in range(SAMPLED_STEPS):
        heads = np.sort(rng.choice(len(x), (SAMPLED_HEADS, affinity.order - 1), p=x), axis=1)
        heads = heads[np.diff(heads, axis=1).all(axis=1)]
        weights = WeightTable.joining(affinity, vertices[alive], heads).weights.reshape(-1, len(x))
        rewards = weights.sum(axis=0, dtype=np.float64) / SAMPLED_HEADS
        if watch:
            watch(alive, x, rewards)
        if not x @ rewards:
            break
        x = x * rewards / (x @ rewards)
        kept = x >= EXTINCT / len(vertices)
        alive, x = alive[kept], x[kept] / x[kept].sum()
        if can_tabulate(affinity, len(alive)):
            break
    return alive, x
