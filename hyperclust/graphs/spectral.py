"""Kernels that look for a sparse cut inside one cluster: its subgraph, eigenvector and sweep.

Degrees are always those of the whole graph, so the eigenproblem is L x = μ D x with the Laplacian L
of the cluster alone and the whole graph's D.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh_tridiagonal

from hyperclust.arrays import Floats, Indices, Mask, kernel, vector_kernel

# A cut needs the vector's rough shape only, so Lanczos stops here whether or not it has converged.
LANCZOS_STEPS = 48
POLISH_PASSES = 20
# The resolution of the modularity that polishing raises. At 1 it would tear communities to even the sides.
EVENNESS = 0.5


class Subgraph(NamedTuple):
    """A cluster's edges in compressed rows, with each vertex's degree inside it and in the whole graph."""

    starts: Indices
    heads: Indices
    weights: Floats
    inner: Floats
    degrees: Floats


@kernel
def induced(
    starts: Indices, heads: Indices, weights: Floats, members: Indices, numbers: Indices
) -> tuple[Indices, Indices, Floats, Floats]:
    """The first four arrays of a `Subgraph`. `numbers` is scratch space, all −1 before and after."""
    entries = 0
    for at, vertex in enumerate(members):
        numbers[vertex] = at
        entries += starts[vertex + 1] - starts[vertex]
    new_starts, inner = np.zeros(len(members) + 1, np.uint32), np.zeros(len(members))
    new_heads, new_weights = np.empty(entries, np.uint32), np.empty(entries)
    count = 0
    for at, vertex in enumerate(members):
        for entry in range(starts[vertex], starts[vertex + 1]):
            if numbers[heads[entry]] >= 0:
                new_heads[count], new_weights[count] = numbers[heads[entry]], weights[entry]
                inner[at] += weights[entry]
                count += 1
        new_starts[at + 1] = count
    for vertex in members:
        numbers[vertex] = -1
    return new_starts, new_heads[:count], new_weights[:count], inner


@kernel
def explore(starts: Indices, heads: Indices, first: int) -> tuple[Indices, Indices]:
    """Breadth-first search from `first`: each vertex's component, and its distance within that."""
    size = len(starts) - 1
    components, distances = np.full(size, -1), np.zeros(size, np.int64)
    queue = np.empty(size, np.int64)
    count, at, end = 0, 0, 0
    for step in range(size):
        root = (first + step) % size
        if components[root] < 0:
            components[root], queue[end] = count, root
            end += 1
            while at < end:
                vertex = queue[at]
                at += 1
                for other in heads[starts[vertex] : starts[vertex + 1]]:
                    if components[other] < 0:
                        components[other], distances[other], queue[end] = count, distances[vertex] + 1, other
                        end += 1
            count += 1
    return components, distances


def eigenvectors(graph: Subgraph, start: Floats, count: int) -> Floats:
    """Approximations to the lowest eigenvectors after the constant one, one a row.

    SciPy's `eigsh` at a tolerance of 0.01 takes 6 times as long up to 1,000 nodes, and 3 times at 20,000.
    """
    start = start / (abs(start).max() * np.sqrt(graph.degrees.max()) or 1)  # So that no square overflows.
    basis, diagonal, beside = _lanczos(*graph, start, min(len(start) - 1, LANCZOS_STEPS))
    lowest = (0, min(count, len(diagonal)) - 1)
    _, mixtures = eigh_tridiagonal(diagonal, beside, select="i", select_range=lowest, check_finite=False)
    # einsum adds in one fixed order, where BLAS's depends on the number of threads.
    return np.einsum("sk,sn->kn", mixtures, basis) / np.sqrt(graph.degrees)


@vector_kernel
def _lanczos(
    starts: Indices,
    heads: Indices,
    weights: Floats,
    inner: Floats,
    degrees: Floats,
    start: Floats,
    steps: int,
) -> tuple[Floats, Floats, Floats]:
    """A Krylov basis of D^-½ L D^-½, kept clear of its null vector, and the tridiagonal matrix in it."""
    size = len(degrees)
    basis, diagonal, beside = np.empty((steps, size)), np.zeros(steps), np.zeros(steps)
    roots, vector, scaled, volume = np.sqrt(degrees), np.empty(size), np.empty(size), 0.0
    for vertex in range(size):
        vector[vertex] = start[vertex] * roots[vertex]
        volume += degrees[vertex]
    for step in range(steps):
        overlap, square = 0.0, 0.0
        for vertex in range(size):
            overlap += vector[vertex] * roots[vertex]
        for vertex in range(size):
            vector[vertex] -= overlap / volume * roots[vertex]
            square += vector[vertex] ** 2
        if step > 0 and square < 1e-24:
            return basis[:step], diagonal[:step], beside[1:step]
        beside[step] = norm = np.sqrt(square) + 1e-300
        for vertex in range(size):
            basis[step, vertex] = vector[vertex] / norm
            scaled[vertex] = basis[step, vertex] / roots[vertex]
        along = 0.0
        for vertex in range(size):
            total = inner[vertex] * scaled[vertex]
            for entry in range(starts[vertex], starts[vertex + 1]):
                total -= weights[entry] * scaled[heads[entry]]
            vector[vertex] = total / roots[vertex]
            along += total * scaled[vertex]
        diagonal[step] = along
        for vertex in range(size):
            vector[vertex] -= (
                along * basis[step, vertex] + (step > 0) * norm * basis[max(step - 1, 0), vertex]
            )
    return basis, diagonal, beside[1:]


@kernel
def sweep(
    starts: Indices, heads: Indices, weights: Floats, inner: Floats, degrees: Floats, order: Indices
) -> tuple[Floats, Floats]:
    """For each proper prefix of `order`: the conductance of cutting there, and the smaller side's share.

    Each is summed from the nearer end, so that a light side is not lost in a heavy one's rounding.
    """
    size = len(order)
    conductances, volumes = np.empty(size - 1), np.full(size - 1, np.inf)
    for backwards in range(2):
        passed, cut, volume = np.zeros(size, np.bool_), 0.0, 0.0
        for step in range(size - 1):
            vertex = order[size - 1 - step if backwards else step]
            at = size - 2 - step if backwards else step
            volume += degrees[vertex]
            if volume >= volumes[at]:
                break
            passed[vertex] = True
            cut += inner[vertex]
            for entry in range(starts[vertex], starts[vertex + 1]):
                cut -= 2 * weights[entry] * passed[heads[entry]]
            conductances[at], volumes[at] = max(cut, 0.0) / volume, volume
    total = 0.0
    for degree in degrees:
        total += degree
    for at in range(size - 1):
        volumes[at] /= total
    return conductances, volumes


@kernel
def polish(
    starts: Indices, heads: Indices, weights: Floats, inner: Floats, degrees: Floats, side: Mask
) -> Mask:
    """Move single vertices across the cut while that raises the modularity of the two parts.

    A sweep misplaces vertices near the cut, and the recursion could never put them back.
    """
    side = side.copy()
    volume, lead, count = 0.0, 0.0, 0
    for vertex in range(len(side)):
        volume += degrees[vertex]
        lead += degrees[vertex] if side[vertex] else -degrees[vertex]
        count += side[vertex]
    for _ in range(POLISH_PASSES):
        settled = True
        for vertex in range(len(side)):
            across = 0.0
            for entry in range(starts[vertex], starts[vertex + 1]):
                across += weights[entry] * (side[heads[entry]] != side[vertex])
            sign = 1 if side[vertex] else -1
            evening = degrees[vertex] / volume * (sign * lead - degrees[vertex])
            gain = 2 * across - inner[vertex] + EVENNESS * evening
            if gain > 1e-9 * degrees[vertex] and 0 < count - sign < len(side):
                side[vertex], settled = not side[vertex], False
                lead -= 2 * sign * degrees[vertex]
                count -= sign
        if settled:
            break
    return side


@kernel
def measure(
    starts: Indices, heads: Indices, weights: Floats, inner: Floats, degrees: Floats, side: Mask
) -> tuple[float, float, float]:
    """The weight cut, and the degree sums of `side` and of the rest, each added up from nothing."""
    cut, volume, other = 0.0, 0.0, 0.0
    for vertex in range(len(side)):
        if side[vertex]:
            volume += degrees[vertex]
            for entry in range(starts[vertex], starts[vertex + 1]):
                cut += weights[entry] * (not side[heads[entry]])
        else:
            other += degrees[vertex]
    return cut, volume, other
