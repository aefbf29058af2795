"""The density of one structure's points: along its model, across it, and against its rivals."""

import numpy as np

from hyperclust.arrays import Floats, Indices, kernel, vector_kernel

# The share of its typical density that a structure keeps beyond its ends. It matters only where
# there is hardly any background, and then a point on the model does belong to it.
FAINT = 1e-3


@vector_kernel
def within(offsets: Floats, reach: float) -> tuple[Indices, Floats]:
    """The points whose offset is shorter than `reach`, and its squared length."""
    n = offsets.shape[1]
    squared = np.zeros(n)
    for axis in range(len(offsets)):
        for i in range(n):
            squared[i] += offsets[axis, i] * offsets[axis, i]
    near, count = np.empty(n, np.int64), 0
    for i in range(n):
        near[count], squared[count] = i, squared[i]
        count += squared[i] < reach * reach
    return near[:count], squared[:count]


@vector_kernel
def crowding(positions: Floats, near: Indices, anchors: Floats, masses: Floats, bandwidth: float) -> Floats:
    """The mass of anchors around each near point under Epanechnikov's kernel, itself left out."""
    n = len(near)
    scaled, squared, total = (
        np.empty((len(positions), n), np.float32),
        np.empty(n, np.float32),
        np.zeros(n, np.float32),
    )
    for axis in range(len(positions)):
        for i in range(n):
            scaled[axis, i] = (positions[axis, near[i]] - anchors[axis, 0]) / bandwidth
    zero, one = np.float32(0), np.float32(1)
    for anchor in range(len(masses)):
        for i in range(n):
            squared[i] = zero
        for axis in range(len(positions)):
            place = np.float32((anchors[axis, anchor] - anchors[axis, 0]) / bandwidth)
            for i in range(n):
                squared[i] += (scaled[axis, i] - place) * (scaled[axis, i] - place)
        mass = np.float32(masses[anchor])
        for i in range(n):
            total[i] += mass * (one - squared[i]) if np.float32(1e-9) < squared[i] < one else zero
    result = np.empty(n)
    for i in range(n):
        result[i] = total[i]
    return result


@kernel
def log_densities(
    squared: Floats,
    presence: Floats,
    log_peak: float,
    noise: float,
    tail: float,
    codimension: int,
    faint: float,
) -> Floats:
    """Student's law across the model, times how fully the structure is present along it.

    A presence of a half counts as full, because that is what the kernel sees at a structure's end.
    """
    result = np.empty(len(squared))
    for i in range(len(squared)):
        along = min(1.0, faint + presence[i] + 2 * presence[i] ** 2)
        across = -0.5 * (tail + codimension) * np.log1p(squared[i] / (tail * noise * noise))
        result[i] = log_peak + across + (np.log(along) if along < 1 else 0.0)
    return result


@kernel
def log_rival_densities(table: Floats, own_row: int, near: Indices) -> Floats:
    """The log of the other structures' summed density at the near points."""
    result = np.full(len(near), -np.inf)
    for row in range(len(table)):
        if row != own_row:
            for i in range(len(near)):
                high, low = max(result[i], table[row, near[i]]), min(result[i], table[row, near[i]])
                result[i] = high + np.log1p(np.exp(low - high)) if low > high - 8 else high
    return result


@kernel
def shares(log_own: Floats, log_rivals: Floats, log_background: float) -> tuple[Floats, Floats]:
    """The probability that each point is the structure's, and that it is background."""
    own, background = np.empty(len(log_own)), np.empty(len(log_own))
    for i in range(len(log_own)):
        top = max(log_own[i], log_rivals[i], log_background)
        ours = np.exp(log_own[i] - top) if log_own[i] > top - 30 else 0.0
        theirs = np.exp(log_rivals[i] - top) if log_rivals[i] > top - 30 else 0.0
        nobodys = np.exp(log_background - top) if log_background < top else 1.0
        own[i], background[i] = ours / (ours + theirs + nobodys), nobodys / (ours + theirs + nobodys)
    return own, background


@vector_kernel
def dot(first: Floats, second: Floats) -> float:
    """A sum in one fixed order, which BLAS does not promise across thread counts."""
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total
