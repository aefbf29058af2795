"""The algorithms as the player prints them, and one moment's numbers for their lines."""

import numpy as np

from hyperclust.arrays import Floats, Indices
from hyperclust.plots.film import Listing
from hyperclust.solver.priors import smallest_size
from hyperclust.solver.trace import CUT_SHORT, Trace

R_I, R_J, X_I, X_J = (f"<i>{name}<sub>{index}</sub></i>" for name in "rx" for index in "ij")
_WEIGHT = (
    "<i>x</i> is a point's weight, its size here. <i>r</i> is its reward, its colour: how well it agrees"
)
_SYMBOLS = f"{_WEIGHT} with those that have weight. <i>f</i>, the score, is the mean reward by weight."

PRIOR = Listing(
    "Algorithm 2 · build a first guess round the start",
    (
        "take the start <i>v</i>",
        "take the next heaviest hyperedge at <i>v</i>",
        " its weight <i>w</i>",
        "add its points, until there are ⌈1/ε⌉",
        "spread the weight <i>x</i> evenly on them",
    ),
    "A hyperedge is a few points that vote together. It weighs <i>w</i> = 1 if they fit perfectly, "
    "and nearly 0 if they miss by more than σ<sub>d</sub>. The guess is called the prior.",
)
EXCHANGE = Listing(
    "Algorithm 1 · move weight from worst to best",
    (
        f"<i>i</i> ← highest reward with {X_I} &lt; ε",
        f"<i>j</i> ← lowest reward with {X_J} &gt; 0",
        f"stop if {R_I} ≤ {R_J}",
        "α ← the least of",
        f" {X_J}, all that <i>j</i> has",
        f" ε − {X_I}, the room in <i>i</i>",
        f" ({R_I} − {R_J}) / 2(<i>k</i> − 1)<i>r<sub>ij</sub></i>, the peak of <i>f</i>",
        "move α from <i>j</i> to <i>i</i>",
    ),
    f"{_SYMBOLS} <i>k</i> points vote together, and <i>r<sub>ij</sub></i> is what <i>i</i> and <i>j</i> earn "
    f"jointly.",
)
GAME = Listing(
    "The clustering game · let the fit multiply",
    (
        "spread <i>x</i> on every point",
        f"{X_I} ← {X_I} {R_I} / <i>f</i>, for all <i>i</i> at once",
        " the fastest growth",
        " points that still have weight",
        "stop when all of them earn <i>f</i>",
    ),
    _SYMBOLS,
)
RACE = Listing(
    "Two ways to climb <i>f</i>",
    (
        "<b>exchange:</b> <i>j</i> gives to <i>i</i>",
        " score <i>f</i>",
        " points with weight",
        f"<b>game:</b> {X_I} ← {X_I} {R_I} / <i>f</i>",
        " score <i>f</i>",
        " points with weight",
    ),
    f"{_WEIGHT} with those that have weight.",
)
ALL_STARTS = Listing(
    "The paper's method · climb from everywhere",
    (
        "build a prior at each start (Algorithm 2)",
        "climb from each (Algorithm 1)",
        " still climbing",
        "merge the maxima that coincide",
    ),
    "A diamond is one climb, drawn at the centre of its weight, in the colour of the cluster that it "
    "ends in. A dot's size is its mean weight over all climbs. <i>f</i> is a climb's score.",
)


def holders(x: Floats) -> np.ndarray:
    """Which vertices hold weight, in one state or in each row of several. The game's only tends to zero."""
    return x > 1e-4 * x.max(axis=-1, keepdims=True)


def prior_numbers(trace: Trace, taken: int, names: Indices) -> list[str]:
    """For `PRIOR`, once so many hyperedges are taken. One more than there are is the finished prior."""
    built = trace.built
    assert built
    numbers, edge = [f"<i>v</i> = {names[built.start]}", "", "", "", ""], min(taken, len(built.ranks)) - 1
    size = 1 + len(np.unique(built.others[:taken]))
    if edge >= 0:
        members = ", ".join(map(str, names[[built.start, *built.others[edge]]]))
        numbers[1:3] = f"no. {built.ranks[edge]}: {{{members}}}", f"<i>w</i> = {built.weights[edge]:.4f}"
    if taken > len(built.ranks):
        size = int(np.count_nonzero(trace.x[0]))
        numbers[4] = f"<i>x</i> = 1/{size}, <i>f</i> = {trace.f[0]:.4f}"
    numbers[3] = f"{size} of {smallest_size(trace.epsilon)}"
    return numbers


def exchange_numbers(trace: Trace, steps: Indices, names: Indices) -> list[list[str]]:
    """For `EXCHANGE`, at each of these steps from 1."""
    rows = []
    for step, (i, j), (r_i, r_j), bounds, alpha in zip(
        steps,
        *(table[steps - 1] for table in (trace.pairs, trace.pair_rewards, trace.bounds, trace.alphas)),
        strict=True,
    ):
        limits = [f"{bound:.4g}" if np.isfinite(bound) else "none" for bound in bounds]
        rows.append(
            [
                *_pair(names[i], names[j], r_i, r_j),
                f"{R_I} − {R_J} = {r_i - r_j:.3g}: go on",
                f"α = {alpha:.4g}",
                *(
                    f"<b>binds: {text}</b>" if bound <= alpha * (1 + 1e-9) else text
                    for text, bound in zip(limits, bounds, strict=True)
                ),
                f"<i>f</i>: {trace.f[step - 1]:.4f} → {trace.f[step]:.4f}",
            ]
        )
    return rows


def stop_numbers(trace: Trace, names: Indices) -> list[str]:
    """For `EXCHANGE`, when no step is left."""
    x, rewards = trace.x[-1], trace.rewards[-1]
    i, j = np.where(x < trace.epsilon, rewards, -1).argmax(), np.where(x > 0, rewards, np.inf).argmin()
    gap, pair = (
        rewards[i] - rewards[j],
        _pair(names[trace.vertices[i]], names[trace.vertices[j]], rewards[i], rewards[j]),
    )
    if x[i] >= trace.epsilon:
        gap, pair[0] = 0, "none has room"
    verdict = "<b>stop</b>" if gap <= 0 else f"{R_I} − {R_J} = {gap:.1g}: <b>near enough</b>"
    if trace.reason.startswith(CUT_SHORT):
        verdict = "not yet: <b>the recording ends</b>"
    return [*pair, verdict, "", "", "", "", f"<i>f</i> = {trace.f[-1]:.4f}"]


def _pair(i: int, j: int, r_i: float, r_j: float) -> list[str]:
    return [f"<i>i</i> = {i}, {R_I} = {r_i:.4f}", f"<i>j</i> = {j}, {R_J} = {r_j:.4f}"]


def game_numbers(trace: Trace, step: int) -> list[str]:
    """For `GAME`."""
    before = max(step - 1, 0)
    growth = trace.rewards[before, trace.x[before] > 0].max() / (trace.f[before] or 1)
    return [
        f"<i>x</i> ≈ 1/{len(trace.vertices):,}",
        f"<i>f</i>: {trace.f[before]:.4f} → {trace.f[step]:.4f}" if step else "",
        f"× {growth:.3f}" if step else "",
        f"{holders(trace.x[step]).sum():,}",
        "<b>stop</b>" * (step == len(trace.f) - 1),
    ]


def race_numbers(trace: Trace, step: int) -> list[str]:
    """One runner's half of `RACE`."""
    last = len(trace.f) - 1
    state = f"step {step}" if step < last else f"<b>done at {last}</b>"
    return [state, f"{trace.f[min(step, last)]:.4f}", f"{holders(trace.x[min(step, last)]).sum():,}"]
