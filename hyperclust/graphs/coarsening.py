"""Vertices of a large graph that no sparse cut would part, gathered into groups beforehand.

Each vertex moves to the neighbouring group that raises the modularity most, and the groups then do
the same as vertices (Blondel and others 2008). Groups must stay finer than the clusters, which the
recursion chooses. So one that is already closed merges only over a strong link.
"""

from typing import NamedTuple

import numpy as np

from hyperclust.affinities.adjacency import Adjacency
from hyperclust.arrays import Floats, Indices, kernel
from hyperclust.graphs import spectral

# The modularity's resolution in the first pass. It keeps the first large group from flooding small
# communities. Once they stand, a pass at the usual resolution makes large ones whole.
FINE = 4.0
# With the weight in fewer groups than this, or in open ones, so many eigenvectors give another start.
FEW, VECTORS = 16, 3
# A group with this share of its weight inside is closed, and a link with that share of it is strong.
CLOSED, STRONG = 0.3, 0.1
# A level visits a vertex so many times on average at most, and one that keeps this share of them is dropped.
VISITS, STALLED = 12, 0.95


class Level(NamedTuple):
    """A graph in compressed rows. `degrees` also count the `loops`: the edges inside a group, twice."""

    starts: Indices
    heads: Indices
    weights: Floats
    degrees: Floats
    loops: Floats

    @classmethod
    def of(cls, graph: Adjacency) -> "Level":
        rows = graph.indptr.astype(np.int64), graph.indices.astype(np.uint32), graph.weights.astype(float)
        return cls(*rows, graph.degrees, np.zeros(len(graph.nodes)))


def coarsened(graph: Level) -> tuple[Indices, Level]:
    """Each vertex's group, and the groups' graph. Each connected piece is judged as a graph of its own."""
    pieces = spectral.explore(graph.starts.astype(np.uint32), graph.heads, 0)[0]
    volumes = np.bincount(pieces, graph.degrees)
    prices = 1 / np.maximum(volumes[pieces], 1e-300)
    groups, level = _gathered(graph, prices, _gathered(graph, FINE * prices, np.arange(len(pieces)))[0])
    if np.square(level.degrees / volumes.sum()).sum() < 1 / FEW and _modularity(level) > CLOSED:
        return groups, level
    # A few vast communities look like noise from close by, and show only in the eigenvectors.
    members = np.flatnonzero(pieces == volumes.argmax()).astype(np.int32)
    arrays = spectral.induced(*graph[:3], members, np.full(len(pieces), -1, np.int32))
    start = np.random.default_rng(0).standard_normal(len(members))
    signs = spectral.eigenvectors(spectral.Subgraph(*arrays, graph.degrees[members]), start, VECTORS) > 0
    cells = groups.copy()
    cells[members] = -1 - 2 ** np.arange(len(signs)) @ signs
    rivals = (_gathered(graph, prices, np.unique(each, return_inverse=True)[1]) for each in (groups, cells))
    return max(rivals, key=lambda rival: _modularity(rival[1]))


def _modularity(level: Level) -> float:
    return float(
        level.loops.sum() / level.degrees.sum() - np.square(level.degrees / level.degrees.sum()).sum()
    )


def _gathered(graph: Level, prices: Floats, start: Indices) -> tuple[Indices, Level]:
    """One pass from these groups: vertices move, and then groups of them, level by level."""
    level, moved, groups = graph, start.astype(np.uint32), np.arange(len(start))
    while True:
        _move(*level, prices, moved, VISITS * len(moved))
        _, firsts, merged = np.unique(moved, return_index=True, return_inverse=True)
        if level is not graph and len(firsts) > STALLED * len(moved):
            return groups, level
        level = Level(*_merged(*level, merged.astype(np.uint32), len(firsts)))
        groups, prices, moved = merged[groups], prices[firsts], np.arange(len(firsts), dtype=np.uint32)


@kernel
def _move(
    starts: Indices,
    heads: Indices,
    weights: Floats,
    degrees: Floats,
    loops: Floats,
    prices: Floats,
    groups: Indices,
    visits: int,
) -> None:
    """Move vertices between `groups`. One is visited again only when a neighbour has moved elsewhere."""
    size = len(degrees)
    volumes, links, met = np.zeros(size), np.zeros(size), np.empty(size + 1, np.uint32)
    queue, is_queued = np.empty(size + 1, np.uint32), np.ones(size, np.bool_)
    for vertex in range(size):
        volumes[groups[vertex]] += degrees[vertex]
        queue[vertex] = vertex
    at, end = 0, size
    while at != end and visits:
        vertex = queue[at]
        at, visits, is_queued[vertex] = at + 1 if at < size else 0, visits - 1, False
        entries, count = range(np.uint64(starts[vertex]), np.uint64(starts[vertex + 1])), np.uint64(0)
        for entry in entries:
            met[count] = group = groups[heads[entry]]
            count += np.uint64(links[group] == 0)
            links[group] += weights[entry]
        best = own = groups[vertex]
        degree, price = degrees[vertex], prices[vertex] * degrees[vertex]
        least = STRONG * degree * (loops[vertex] > CLOSED * degree)
        volumes[own] -= degree
        highest = links[own] - price * volumes[own] + 1e-9 * degree
        for place in range(count):
            group = met[place]
            gain = links[group] - price * volumes[group]
            if gain > highest and links[group] >= least:
                best, highest = group, gain
            links[group] = 0
        volumes[best] += degree
        if best != own:
            groups[vertex] = best
            for entry in entries:
                queue[end] = other = heads[entry]
                is_new = (groups[other] != best) & (not is_queued[other])
                is_queued[other] |= is_new
                end = end + is_new if end + is_new <= size else 0


@kernel
def _merged(
    starts: Indices,
    heads: Indices,
    weights: Floats,
    degrees: Floats,
    loops: Floats,
    groups: Indices,
    size: int,
) -> tuple[Indices, Indices, Floats, Floats, Floats]:
    """The arrays of the `Level` whose vertices are these groups."""
    lasts, previous = np.full(size, -1), np.empty(len(groups), np.int64)
    for vertex in range(len(groups)):
        previous[vertex], lasts[groups[vertex]] = lasts[groups[vertex]], vertex
    new_starts, new_heads, new_weights = (
        np.zeros(size + 1, np.int64),
        np.empty(len(heads) + 1, np.uint32),
        np.empty(len(heads)),
    )
    new_degrees, new_loops, links, count = np.zeros(size), np.zeros(size), np.zeros(size), 0
    for group in range(size):
        vertex = lasts[group]
        while vertex >= 0:
            new_degrees[group] += degrees[vertex]
            new_loops[group] += loops[vertex]
            for entry in range(np.uint64(starts[vertex]), np.uint64(starts[vertex + 1])):
                new_heads[count] = other = groups[heads[entry]]
                count += (links[other] == 0) & (other != group)
                links[other] += weights[entry]
            vertex = previous[vertex]
        for entry in range(new_starts[group], count):
            new_weights[entry], links[new_heads[entry]] = links[new_heads[entry]], 0
        new_loops[group] += links[group]
        new_starts[group + 1], links[group] = count, 0
    return new_starts, new_heads[:count], new_weights[:count], new_degrees, new_loops
