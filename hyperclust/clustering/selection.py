"""How many maxima are clusters, and who gets a shared vertex: rules of the paper's method and the game."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats, Indices
from hyperclust.progress import Progress, silent
from hyperclust.solver.ascent import Maximum

MAX_ROUNDS = 200
# With no count given, rounds go on until a maximum is this much weaker than the strongest.
WEAKEST = 0.1

Found = TypeVar("Found", bound=Maximum)


def select(
    rounds: Iterator[Found], count: int | None, spare: int = 0, progress: Progress = silent
) -> list[Found]:
    """The maxima to keep, in the order of their rounds.

    Given a `count`, they are the highest of the first `count + spare`. Otherwise a maximum's strength is
    f times the size of its support, and those before the steepest fall in strength are kept.
    """
    rounds = _reported(rounds, count and count + spare, progress)
    if count:
        found = list(islice(rounds, count + spare))
        highest = sorted(found, key=lambda top: -top.score)[:count]
        return [top for top in found if top in highest]
    found, strengths = [], []
    for top in islice(rounds, MAX_ROUNDS):
        found.append(top)
        strengths.append(len(top.support) * top.score)
        if strengths[-1] < WEAKEST * max(strengths):
            break
    if not found:
        return []
    # On the scale of roots, neither the strongest maxima's differences decide, nor the weakest's ratios.
    falls = -np.diff(np.sqrt([*sorted(strengths, reverse=True), WEAKEST * max(strengths)]))
    weakest_kept = sorted(strengths, reverse=True)[falls.argmax()]
    return [top for top, strength in zip(found, strengths, strict=True) if strength >= weakest_kept]


def _reported(rounds: Iterator[Found], count: int | None, progress: Progress) -> Iterator[Found]:
    progress(0.1, "Seeking the first maximum")
    for done, top in enumerate(rounds, 1):
        progress(0.1 + 0.8 * done / (count or done + 3), f"Found {done} so far")
        yield top


def claim(affinity: Affinity, maximum: Maximum, members: Indices) -> tuple[Indices, Floats]:
    """How well each member fits, from its reward: a shared vertex goes where it is nearer the best member."""
    x, earned = np.zeros(affinity.n_vertices), np.zeros(affinity.n_vertices)
    x[maximum.support], earned[maximum.support] = maximum.x, maximum.rewards
    if len(outside := members[x[members] == 0]):
        earned[outside] = affinity.rewards(maximum.support, maximum.x, outside)
    # Tuples that repeat a vertex weigh nothing, so its own share lowers its reward.
    agreement = earned[members] / (1 - x[members]) ** (affinity.order - 1)
    return members, agreement / agreement.max()


def best_claims(claims: Iterable[tuple[Indices, Floats]], n_vertices: int) -> Indices:
    """The position of each vertex's best claim, or -1. A claim is some vertices, and how well each fits."""
    labels, best = np.full(n_vertices, -1), np.full(n_vertices, -np.inf)
    for number, (members, fit) in enumerate(claims):
        better = fit > best[members]
        labels[members[better]], best[members[better]] = number, fit[better]
    return labels


def labelled_strengths(claims: Iterable[tuple[Indices, Floats]], labels: Indices) -> Floats:
    """Each vertex's strength in the claim whose position is its label, and 0 in none."""
    strengths = np.zeros(len(labels))
    for label, (members, strength) in enumerate(claims):
        is_own = labels[members] == label
        strengths[members[is_own]] = strength[is_own]
    return strengths
