"""The density of one structure's points: along its model, across it, and against its rivals."""

from math import lgamma, log, pi

import numpy as np

from hyperclust.arrays import Floats, Indices, kernel, vector_kernel


def log_ball(dimension: int) -> float:
    """The log of the unit ball's volume."""
    return dimension / 2 * log(pi) - lgamma(dimension / 2 + 1)


def log_student_peak(tail: float, dimension: int, noise: float) -> float:
    """The log of Student's density at its centre."""
    return lgamma((tail + dimension) / 2) - lgamma(tail / 2) - dimension / 2 * log(tail * pi * noise**2)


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
def kernel_sums(
    positions: Floats, near: Indices, anchors: Floats, masses: Floats, bandwidth: float
) -> Floats:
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


def log_across(squared: Floats, log_peak: float, noise: float, tail: float, codimension: int) -> Floats:
    """The log density at these squared residuals under Student's law, given its value on the model."""
    return log_peak - (tail + codimension) / 2 * np.log(1 + squared * (1 / (tail * noise**2)))


@kernel
def log_along(across: Floats, presence: Floats, faint: float) -> Floats:
    """Lower the log densities where the structure is less than fully present, to `faint` at the least.

    A presence of a half counts as full, because that is what the kernel sees at a structure's end.
    """
    result = np.empty(len(across))
    for i in range(len(across)):
        along = faint + presence[i] + 2 * presence[i] ** 2
        result[i] = across[i] + (np.log(along) if along < 1 else 0.0)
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
