"""Walks over an `ExplicitAffinity`'s lists of hyperedges, with strengths in place of its weights.

`slots` has an entry for each other vertex of a hyperedge. Its length is part of its type, so loops unroll.
"""

import numpy as np

from hyperclust.arrays import Floats, Indices, Mask, kernel, vector_kernel

# Of more hyperedges than the first, a vertex looks only at about the second many of the heaviest, or hubs
# would cost their degree squared.
HUB, GLANCE = 128, 48

Slots = tuple[int, ...]


@kernel
def links(starts: Indices, others: Indices, strengths: Floats, slots: Slots, members: Indices) -> Floats:
    """For every vertex, the strength of its hyperedges whose other vertices are all members."""
    inside, sums = np.zeros(len(starts) - 1, np.bool_), np.zeros(len(starts) - 1)
    for vertex in members:
        inside[vertex] = True
    for vertex in members:
        for entry in range(np.uint64(starts[vertex]), np.uint64(starts[vertex + 1])):
            for slot in range(len(slots)):
                is_held = True
                for other in range(len(slots)):
                    is_held &= other == slot or inside[others[entry, other]]
                sums[others[entry, slot]] += strengths[entry] * is_held
    return sums / len(slots)


@vector_kernel
def _heaviest(starts: Indices, strengths: Floats) -> tuple[Indices, Indices]:
    """The entries that each vertex looks at, in compressed rows. The bar rises to the mean of those left."""
    n = len(starts) - 1
    firsts, entries, count = (
        np.zeros(n + 1, np.int64),
        np.empty(min(len(strengths), n * HUB) + 1, np.int64),
        0,
    )
    for vertex in range(n):
        own, bar = strengths[starts[vertex] : starts[vertex + 1]], 0.0
        for _ in range(8 * (len(own) > HUB)):
            total, left = 0.0, 0
            for place in range(len(own)):
                total += own[place] if own[place] >= bar else 0.0
                left += own[place] >= bar
            if left <= GLANCE:
                break
            bar = total / left * (1 - 1e-9)
        for place in range(len(own)):
            entries[count] = starts[vertex] + place
            count += (own[place] >= bar) & (count - firsts[vertex] < HUB)
        firsts[vertex + 1] = count
    return firsts, entries[:count]


def closures(starts: Indices, others: Indices, strengths: Floats, slots: Slots) -> Floats:
    """For every vertex, the strength of the hyperedges among its neighbours: at k = 2, its triangles."""
    firsts, entries = _heaviest(starts, strengths)
    return _closures(firsts, others[entries], strengths[entries], slots)


@kernel
def _closures(starts: Indices, others: Indices, strengths: Floats, slots: Slots) -> Floats:
    n = len(starts) - 1
    sums, owner, near = np.zeros(n), np.zeros(n, np.int64), np.empty(HUB * len(slots), np.uint32)
    for vertex in range(n):
        count, total = 0, 0.0
        for entry in range(starts[vertex], starts[vertex + 1]):
            for slot in range(len(slots)):
                if owner[others[entry, slot]] != vertex + 1:
                    owner[others[entry, slot]], near[count] = vertex + 1, others[entry, slot]
                    count += 1
        for other in near[:count]:
            for entry in range(np.uint64(starts[other]), np.uint64(starts[other + 1])):
                is_closed = True
                for slot in range(len(slots)):
                    is_closed &= owner[others[entry, slot]] == vertex + 1
                total += strengths[entry] * is_closed
        sums[vertex] = total
    return sums


@vector_kernel
def _highest(values: Floats) -> int:
    """The place of the first highest of values that are not negative, which order as their bits do."""
    bits, top = values.view(np.int64), 0
    for place in range(len(bits)):
        top = max(top, bits[place])
    place = 0
    while bits[place] != top:
        place += 1
    return place


@kernel
def greedy_order(
    starts: Indices,
    others: Indices,
    strengths: Floats,
    slots: Slots,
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
    n, typical = len(degrees), 0.0
    for vertex in seed:
        typical += degrees[vertex] / len(seed)
    # The highest key of each block is kept, so that a step does not scan them all.
    shift = np.uint32(max(3, int(np.log2(n) / 2)))
    inside, keys, tops = np.zeros(n, np.bool_), np.zeros(n), np.zeros((n >> shift) + 1)
    scales = np.empty(n)
    for vertex in range(n):
        scales[vertex] = (1.0 if free[vertex] else 0.5) / np.sqrt(degrees[vertex] + typical)
    path, inner, counts = np.empty(limit, np.int64), np.zeros(limit), np.zeros(limit, np.int64)
    total, count, is_stale = 0.0, 0, False
    for step in range(limit):
        if step < len(seed):
            vertex = seed[step]
        else:
            first = 0 if is_stale else _highest(tops) << shift
            vertex = first + _highest(keys if is_stale else keys[first : first + (1 << shift)])
            if keys[vertex] <= 0:
                return path[:step], inner[:step], counts[:step]
        inside[vertex], keys[vertex], scales[vertex] = True, 0.0, 0.0
        # In a dense graph, scanning all the keys is quicker than keeping the blocks' tops.
        is_stale |= 8 * (starts[vertex + 1] - starts[vertex]) > n
        first = vertex >> shift << shift
        tops[vertex >> shift] = keys[first + _highest(keys[first : first + (1 << shift)])]
        for entry in range(np.uint64(starts[vertex]), np.uint64(starts[vertex + 1])):
            n_inside = 1
            for slot in range(len(slots)):
                n_inside += inside[others[entry, slot]]
            total += strengths[entry] * (n_inside > len(slots))
            count += n_inside > len(slots)
            gain = strengths[entry] * (3 * n_inside * (n_inside - 1) + 1 if len(slots) > 1 else 1)
            for slot in range(len(slots)):
                other = others[entry, slot]
                keys[other] += gain * scales[other]
                if not is_stale:
                    tops[other >> shift] = max(tops[other >> shift], keys[other])
        path[step], inner[step], counts[step] = vertex, total, count
    return path, inner, counts
