"""Where an ascent starts. A prior is a set of vertices, on which x is spread evenly."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats, Indices


class PriorEdges(NamedTuple):
    """The hyperedges at `start` that added vertices to its prior, heaviest first.

    Row e of `others` holds a hyperedge's other vertices, and `ranks[e]` its place by weight, from 1.
    """

    start: int
    others: Indices
    weights: Floats
    ranks: list[int]


def smallest_size(epsilon: float) -> int:
    """⌈1/ε⌉, the fewest vertices that can hold x. The tolerance keeps 1/(1/49) at 49."""
    return ceil(1 / epsilon - 1e-9)


def heaviest_prior(affinity: Affinity, vertex: int, size: int, among: Indices) -> Indices:
    """Algorithm 2: the vertices of the heaviest hyperedges at `vertex`, until there are `size`.

    Only hyperedges within `among` count. If they hold too few vertices, others of `among` fill up.
    """
    chosen = dict.fromkeys([vertex, *heaviest_edges(affinity, vertex, size, among).others.ravel().tolist()])
    for other in among[: 2 * size].tolist():
        if len(chosen) < size:
            chosen[other] = None
    return np.fromiter(chosen, np.int64)


def heaviest_edges(affinity: Affinity, vertex: int, size: int, among: Indices) -> PriorEdges:
    """The hyperedges that Algorithm 2 takes."""
    tuples, weights = affinity.incident(vertex, among)
    held, taken, ranks = {vertex}, [], []
    for rank, edge in enumerate(_heaviest_first(weights, 8 * size), 1):
        if not held.issuperset(others := tuples[edge].tolist()):
            held.update(others)
            taken.append(edge)
            ranks.append(rank)
        if len(held) >= size:
            break
    return PriorEdges(vertex, tuples[taken], weights[taken], ranks)


def _heaviest_first(weights: Floats, usual: int) -> Iterator[int]:
    """The order of a stable sort, which past the `usual` number of edges is seldom needed."""
    least = np.partition(weights, -usual)[-usual] if usual < len(weights) else -np.inf
    for is_heavy in (True, False):
        edges = np.flatnonzero((weights >= least) == is_heavy)
        yield from edges[np.argsort(-weights[edges], kind="stable")]


def poor_prior(affinity: Affinity, vertex: int, size: int, among: Indices) -> Indices:
    """`vertex` and others taken at random, to show how much of the work the ascent does."""
    others = np.random.default_rng(vertex).permutation(among[among != vertex])
    return np.append(vertex, others[: max(size, affinity.order) - 1])
