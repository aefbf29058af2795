"""Shrink a graph to a core that is sure to hold its densest subgraph.

Every vertex of the densest subgraph has at least the optimal density as its degree there, or
leaving it out would raise the density. So a vertex whose degree is under any density already
reached can go, and its neighbours' degrees fall in turn.
"""

import numpy as np

from hyperclust.arrays import Floats, Indices, Mask, kernel

# Degrees are kept by subtraction. This margin is far above the rounding that gathers in them.
SAFETY = 1 - 1e-4
# Each round's threshold is at least this many times the lowest degree left, which bounds the rounds.
GROWTH = 1.1
# But so many rounds remove only what is sure to go. That often leaves the answer, and spares a second flow.
SURE_ROUNDS = 16


@kernel
def peel(indptr: Indices, indices: Indices, weights: Floats, degrees: Floats) -> tuple[Mask, Mask]:
    """Remove vertices from the lowest degree up, in one pass over the edges.

    Returns the densest set met on the way, and the core: what was left when a
    vertex was first removed with a degree as high as that set's density.
    """
    size = len(degrees)
    degrees = degrees.copy()
    waiting, order = np.empty(size, np.uint32), np.empty(size + 1, np.uint32)
    unqueued, removed = np.ones(size, np.bool_), np.empty(size)
    weight = 0.0
    for vertex in range(size):
        waiting[vertex] = vertex
        weight += degrees[vertex] / 2
    best, best_at, left, done, queued = weight / size, 0, size, 0, 0
    # No set is denser than half of the largest degree in it.
    highest, lowest, sure_rounds = np.inf, 0.0, 0
    while queued < size and highest > 2 * best:
        is_sure = lowest <= best and sure_rounds < SURE_ROUNDS
        threshold, sure_rounds = best if is_sure else max(best, GROWTH * lowest), sure_rounds + is_sure
        for vertex in waiting[:left]:
            if degrees[vertex] <= threshold:
                order[queued], unqueued[vertex] = vertex, False
                queued += 1
        while done < queued:
            vertex = order[done]
            removed[done] = degrees[vertex]
            weight -= degrees[vertex]
            done += 1
            if done < size and weight > best * (size - done):
                best, best_at = weight / (size - done), done
            for entry in range(np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1])):
                other = np.uint32(indices[entry])
                degrees[other] -= weights[entry]
                # Written without a branch, which would be mispredicted about once for each vertex.
                falls = unqueued[other] & (degrees[other] <= threshold)
                order[queued] = other
                unqueued[other] ^= falls
                queued += falls
        highest, lowest, kept = 0.0, np.inf, 0
        for vertex in waiting[:left]:
            if unqueued[vertex]:
                waiting[kept] = vertex
                kept += 1
                highest, lowest = max(highest, degrees[vertex]), min(lowest, degrees[vertex])
        left = kept

    densest, core = np.ones(size, np.bool_), np.ones(size, np.bool_)
    for vertex in order[:best_at]:
        densest[vertex] = False
    for step in range(done):
        if removed[step] >= SAFETY * best:
            break
        core[order[step]] = False
    return densest, core


@kernel
def inner_edges(indptr: Indices, indices: Indices, weights: Floats, kept: Mask) -> tuple[Indices, Floats]:
    """The edges among the kept vertices, each once, with the vertices numbered anew from 0."""
    numbers = np.empty(len(kept), np.int32)
    count, entries = 0, 0
    for vertex in range(len(kept)):
        numbers[vertex] = count if kept[vertex] else -1
        count += kept[vertex]
        entries += kept[vertex] * (indptr[vertex + 1] - indptr[vertex])
    ends, inner = np.empty((entries // 2 + 1, 2), np.uint32), np.empty(entries // 2 + 1)
    count = 0
    for vertex in range(len(kept)):
        if kept[vertex]:
            for entry in range(np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1])):
                if indices[entry] > vertex:
                    break
                other = numbers[np.uint32(indices[entry])]
                ends[count, 0], ends[count, 1], inner[count] = numbers[vertex], other, weights[entry]
                count += other >= 0
    return ends[:count], inner[:count]
