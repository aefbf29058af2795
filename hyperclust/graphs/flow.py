"""Minimum cuts of the network source → edge → its ends → sink, by push-relabel in exact integers.

A flow in that network shares each edge's weight among its ends, and a vertex passes up to λ of its
load on to the sink. Source and sink therefore need no nodes: load moves from vertices over λ to
vertices under it. An ordinary edge needs no node either, only a link along which its two ends trade
their shares. A hyperedge is a node that is linked to each of its vertices and may keep no load.

Weights are scaled by a power of two so that the largest degree just fits in 64 bits. There is then no
tolerance anywhere, and rounding is finer than a float's. (SciPy's maximum flow wraps at 32 bits.)
"""

import math
from typing import NamedTuple

import numpy as np

from hyperclust.affinities.hypergraph import Hypergraph
from hyperclust.arrays import Floats, Indices, Mask, kernel

BITS = 61
# A front of the search for heights is wide if it holds one node in so many.
WIDE_FRONT = 40


class Network(NamedTuple):
    """Arcs in compressed rows. `spare[a]` can still move along arc a, and `mates[a]` is its reverse.

    The first `vertex_count` nodes are vertices. Amounts are weights times 2 to the power `shift`.
    """

    starts: Indices
    heads: Indices
    mates: Indices
    spare: Indices
    loads: Indices
    vertex_count: int
    shift: int


def graph_network(ends: Indices, weights: Floats, size: int, top_degree: float) -> Network:
    """The network on the vertices alone, for edges (m x 2, uint32) among `size` vertices."""
    shift = BITS - math.frexp(top_degree)[1]
    amounts = np.ldexp(weights, shift).astype(np.int64)
    shares, loads = _even_out(ends, amounts, size)
    return Network(*_arcs(ends, amounts, shares, size), loads, size, shift)


def hypergraph_network(graph: Hypergraph) -> Network:
    """The network with a node for each hyperedge, which starts out holding all of its weight."""
    size, edges = len(graph.nodes), np.repeat(np.arange(len(graph.weights)), graph.sizes)
    shift = BITS - math.frexp(np.bincount(graph.vertices, graph.weights[edges]).max())[1]
    amounts = np.ldexp(graph.weights, shift).astype(np.int64)
    ends = np.column_stack([size + edges, graph.vertices]).astype(np.uint32)
    loads = np.concatenate([np.zeros(size, np.int64), amounts])
    return Network(*_arcs(ends, amounts[edges], amounts[edges], len(loads)), loads, size, shift)


def source_side(network: Network, level: float) -> Mask:
    """The nodes on the source's side of the minimum cut at λ = `level`; of several, the largest.

    Its vertices maximize w(S) − λ|S|. The flow stays in the network, as a start for the next call.
    """
    # No load exceeds a degree, so any λ above them all acts the same.
    whole = int(math.ldexp(min(level, math.ldexp(1, BITS - network.shift)), network.shift))
    return _drain(*network[:6], whole, np.ones(len(network.loads), np.bool_))


def densest_vertices(network: Network, dense: Mask | None = None) -> Mask:
    """The largest densest set. The density of the vertices in `dense` is the first λ (graphs only).

    Each cut's density is the next λ (Dinkelbach's method). The cuts are nested, so every round works
    on what the last one left, and goes on from its flow.
    """
    inside = np.ones(len(network.loads), np.bool_)
    if dense is not None:
        inner = _inner_loads(network.starts, network.heads, network.spare, dense)
        inside = _drain(*network[:6], _mean_load(inner, dense, len(dense)), inside)
    while True:
        level = _mean_load(network.loads, inside, network.vertex_count)
        smaller = _drain(*network[:6], level, inside)
        if np.array_equal(smaller[: network.vertex_count], inside[: network.vertex_count]):
            return inside[: network.vertex_count]
        inside = smaller


@kernel
def _even_out(ends: Indices, amounts: Indices, size: int) -> tuple[Indices, Indices]:
    """A good first flow: from equal shares, each edge in turn levels the loads of its two ends."""
    shares, loads = np.empty_like(amounts), np.zeros(size, np.int64)
    for edge in range(len(amounts)):
        shares[edge] = amounts[edge] >> 1
        loads[ends[edge, 0]] += shares[edge]
        loads[ends[edge, 1]] += amounts[edge] - shares[edge]
    for _ in range(2):
        for edge in range(len(amounts)):
            tail, head = ends[edge, 0], ends[edge, 1]
            moved = max(min((loads[tail] - loads[head]) >> 1, shares[edge]), shares[edge] - amounts[edge])
            shares[edge] -= moved
            loads[tail] -= moved
            loads[head] += moved
    return shares, loads


@kernel
def _arcs(
    ends: Indices, amounts: Indices, shares: Indices, size: int
) -> tuple[Indices, Indices, Indices, Indices]:
    """Two arcs for each link. The first end can give up its share, and the second the rest."""
    starts = np.zeros(size + 2, np.uint32)
    for link in range(len(amounts)):
        starts[ends[link, 0] + 2] += 1
        starts[ends[link, 1] + 2] += 1
    for node in range(size):
        starts[node + 2] += starts[node + 1]
    heads, mates = np.empty(ends.size, np.uint32), np.empty(ends.size, np.uint32)
    spare = np.empty(ends.size, np.int64)
    for link in range(len(amounts)):
        tail, head = ends[link, 0], ends[link, 1]
        out, back = starts[tail + 1], starts[head + 1]
        starts[tail + 1], starts[head + 1] = out + 1, back + 1
        heads[out], mates[out], spare[out] = head, back, shares[link]
        heads[back], mates[back], spare[back] = tail, out, amounts[link] - shares[link]
    return starts[:-1], heads, mates, spare


@kernel
def _inner_loads(starts: Indices, heads: Indices, spare: Indices, inside: Mask) -> Indices:
    """What each vertex inside holds of the edges that stay inside."""
    loads = np.zeros(len(inside), np.int64)
    for vertex in range(len(inside)):
        if inside[vertex]:
            load = 0
            for arc in range(starts[vertex], starts[vertex + 1]):
                load += spare[arc] * inside[heads[arc]]
            loads[vertex] = load
    return loads


@kernel
def _mean_load(loads: Indices, inside: Mask, vertex_count: int) -> int:
    """The density of a cut's source side, rounded down. The sum of the loads itself could overflow."""
    count = 0
    for vertex in range(vertex_count):
        count += inside[vertex]
    whole, rest = 0, 0
    for node in range(len(loads)):
        if inside[node]:
            whole += loads[node] // count
            rest += loads[node] % count
    return whole + rest // count


@kernel
def _drain(
    starts: Indices,
    heads: Indices,
    mates: Indices,
    spare: Indices,
    loads: Indices,
    vertex_count: int,
    level: int,
    inside: Mask,
) -> Mask:
    """Push load downhill to vertices under `level`. Returns the nodes inside that cannot reach one."""
    size = len(loads)
    heights, queue = np.empty(size, np.int32), np.empty(size, np.uint32)
    while True:
        # Heights are measured afresh, as distances to a vertex with room, whenever they have gone stale.
        found, members, budget = 0, 0, 0
        for node in range(size):
            heights[node] = size if inside[node] else size + 1
            members += inside[node]
            budget += inside[node] * (starts[node + 1] - starts[node])
            if inside[node] and node < vertex_count and loads[node] < level:
                heights[node], queue[found] = 0, node
                found += 1
        at = 0
        while at < found < members:
            first, at, height = at, found, heights[queue[at]]
            # Beside a wide front, each node soon meets it among its own arcs, which lie together in memory.
            if WIDE_FRONT * (at - first) > size:
                for node in range(size):
                    for arc in range(starts[node], starts[node + 1] * (heights[node] == size)):
                        if spare[arc] > 0 and heights[heads[arc]] == height:
                            heights[node], queue[found] = height + 1, node
                            found += 1
                            break
                continue
            for near in queue[first:at]:
                for arc in range(starts[near], starts[near + 1]):
                    if heights[heads[arc]] == size and spare[mates[arc]] > 0:
                        heights[heads[arc]], queue[found] = height + 1, heads[arc]
                        found += 1
        active = 0
        for at in range(found):
            if loads[queue[at]] > level * (queue[at] < vertex_count):
                queue[active] = queue[at]
                active += 1
        if active == 0:
            return heights == size
        for at in range(active // 2):
            queue[at], queue[active - 1 - at] = queue[active - 1 - at], queue[at]

        at, end = 0, active % size
        while active > 0 and budget > 0:
            full = queue[at]
            at, active = at + 1 if at + 1 < size else 0, active - 1
            excess = loads[full] - level * (full < vertex_count)
            while excess > 0 and heights[full] < size:
                lowest, height = size, heights[full]
                for arc in range(starts[full], starts[full + 1]):
                    if spare[arc] == 0:
                        continue
                    other = heads[arc]
                    if heights[other] >= height:
                        lowest = min(lowest, heights[other])
                        continue
                    moved, room = min(excess, spare[arc]), level * (other < vertex_count) - loads[other]
                    if 0 <= room < moved:
                        queue[end] = other
                        end, active = end + 1 if end + 1 < size else 0, active + 1
                    spare[arc] -= moved
                    spare[mates[arc]] += moved
                    loads[full] -= moved
                    loads[other] += moved
                    excess -= moved
                    if excess == 0:
                        break
                if excess > 0:
                    heights[full] = min(lowest + 1, size)
                    budget -= 8 * (starts[full + 1] - starts[full])
