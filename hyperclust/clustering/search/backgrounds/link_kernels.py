"""Walks over an `ExplicitAffinity`'s lists of hyperedges, with strengths in place of its weights."""

import numpy as np

from hyperclust.arrays import Floats, Indices, Mask, kernel

# Looking only at a vertex's heaviest hyperedges keeps hubs from costing their degree squared.
GLANCE = 128
# The frontier keeps the highest key of each block of this many, so a step does not scan all of it.
BLOCK = 64


@kernel
def links(starts: Indices, listed: Indices, edges: Indices, strengths: Floats, members: Indices) -> Floats:
    """For every vertex, the strength of its hyperedges whose other vertices are all members."""
    inside, sums = np.zeros(len(starts) - 1, np.bool_), np.zeros(len(starts) - 1)
    order = edges.shape[1]
    for vertex in members:
        inside[vertex] = True
    for vertex in members:
        for edge in listed[starts[vertex] : starts[vertex + 1]]:
            n_outside, outsider = 0, 0
            for slot in range(order):
                if not inside[edges[edge, slot]]:
                    n_outside, outsider = n_outside + 1, edges[edge, slot]
            if n_outside == 0:
                sums[vertex] += strengths[edge]
            elif n_outside == 1:
                sums[outsider] += strengths[edge] / (order - 1)
    return sums


@kernel
def closures(starts: Indices, listed: Indices, edges: Indices, strengths: Floats) -> Floats:
    """For every vertex, the strength of the hyperedges among its neighbours: at k = 2, its triangles."""
    n, order = len(starts) - 1, edges.shape[1]
    sums, owner, near = np.zeros(n), np.zeros(n, np.int64), np.empty(GLANCE * order, np.int64)
    for vertex in range(n):
        count = 0
        for edge in listed[starts[vertex] : min(starts[vertex + 1], starts[vertex] + GLANCE)]:
            for slot in range(order):
                other = edges[edge, slot]
                if other != vertex and owner[other] != vertex + 1:
                    owner[other], near[count] = vertex + 1, other
                    count += 1
        for other in near[:count]:
            for edge in listed[starts[other] : min(starts[other + 1], starts[other] + GLANCE)]:
                closed = True
                for slot in range(order):
                    closed = closed and owner[edges[edge, slot]] == vertex + 1
                if closed:
                    sums[vertex] += strengths[edge]
    return sums


@kernel
def _highest(values: Floats, first: int, count: int) -> int:
    best = first
    for position in range(first, first + count):
        if values[position] > values[best]:
            best = position
    return best


@kernel
def greedy_order(
    starts: Indices,
    listed: Indices,
    edges: Indices,
    strengths: Floats,
    degrees: Floats,
    free: Mask,
    seed: Indices,
    limit: int,
) -> tuple[Indices, Floats, Indices]:
    """Extend `seed` to `limit` vertices, each time by the one most drawn to the set for its degree.

    A hyperedge draws a little even before its other vertices are all in, or a sparse hypergraph would
    stall. A vertex that is not `free` is drawn half as much.
    Returns the vertices, and the strength and number of the hyperedges within each prefix.
    """
    n, order = len(degrees), edges.shape[1]
    inside, pull = np.zeros(n, np.bool_), np.zeros(n)
    frontier, keys, place = np.empty(n, np.int64), np.zeros(n + BLOCK), np.zeros(n, np.int64)
    tops = np.zeros(n // BLOCK + 1)
    path, inner, counts = np.empty(limit, np.int64), np.zeros(limit), np.zeros(limit, np.int64)
    n_frontier, total, count, typical = 0, 0.0, 0, 0.0
    for vertex in seed:
        typical += degrees[vertex] / len(seed)
    for step in range(limit):
        if step < len(seed):
            vertex = seed[step]
        else:
            block = _highest(tops, 0, n_frontier // BLOCK + 1)
            if tops[block] <= 0:
                return path[:step], inner[:step], counts[:step]
            vertex = frontier[_highest(keys, block * BLOCK, BLOCK)]
        inside[vertex] = True
        if place[vertex]:
            keys[place[vertex] - 1], block = 0.0, (place[vertex] - 1) // BLOCK
            tops[block] = keys[_highest(keys, block * BLOCK, BLOCK)]
        for edge in listed[starts[vertex] : starts[vertex + 1]]:
            n_inside = 0
            for slot in range(order):
                n_inside += inside[edges[edge, slot]]
            if n_inside == order:
                total, count = total + strengths[edge], count + 1
                continue
            gain = strengths[edge] * (n_inside**3 - (n_inside - 1) ** 3)
            for slot in range(order):
                other = edges[edge, slot]
                if not inside[other]:
                    if not place[other]:
                        frontier[n_frontier], place[other] = other, n_frontier + 1
                        n_frontier += 1
                    pull[other] += gain if free[other] else gain / 2
                    position = place[other] - 1
                    keys[position] = pull[other] ** 2 / (degrees[other] + typical)
                    tops[position // BLOCK] = max(tops[position // BLOCK], keys[position])
        path[step], inner[step], counts[step] = vertex, total, count
    return path, inner, counts
