"""Unordered points joined up into a curve, and one such curve slid onto another."""

from math import log, pi, sqrt
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from hyperclust.arrays import Floats, Indices, kernel, vector_kernel

# This share of the points is on no curve, and misses it by up to so much. Curves have unit spread.
STRAY, BY_CHANCE = 0.25, 0.25
# No curve is known more finely than this.
FINEST = 0.002


class Curve(NamedTuple):
    """Points, and chords between neighbours.

    Attributes:
        points: Shape (2, n).
        chords: Shape (6, m): a chord's start, its vector, one over its squared length, and how far the
            true curve is expected to stray from its middle.
        noise: How far it strays at a chord's end.
    """

    points: Floats
    chords: Floats
    noise: float

    @classmethod
    def of(cls, points: Floats, n_probes: int | None = None) -> Self:
        """The curve through the rows, of which only the first `n_probes` are kept as points."""
        ways, spans, (inner, *beside) = own_misses(points, ends := joined(points))
        # A chord strays by its curvature times its squared length, on top of the noise. So the noise shows
        # in the shortest chords, and in what the curvature at a point's neighbours leaves of its own.
        misses, curvatures = abs(ways), np.zeros(len(points), complex)
        curvatures[inner] = ways / spans**2
        unforeseen = abs(ways - curvatures[beside].mean(axis=0) * spans**2)
        noise = max(
            min(1.2 * np.median(misses[spans <= np.quantile(spans, 0.3)]), 0.7 * np.median(unforeseen)),
            FINEST,
        )
        bends = np.full(len(points), np.quantile(misses / spans**2, 0.75))
        bends[inner] = np.sqrt(np.maximum(misses**2 - 2 * noise**2, 0)) / spans**2
        vectors = points[ends[:, 1]] - points[ends[:, 0]]
        squared = np.square(vectors).sum(axis=1) + 1e-12
        strays = np.minimum(
            (bends[ends].mean(axis=1) + 0.3 * np.median(bends)) * squared, 0.2 * np.sqrt(squared)
        )
        chords = np.vstack([points[ends[:, 0]].T, vectors.T, 1 / squared, strays])
        return cls(points[:n_probes].T.copy(), np.ascontiguousarray(chords), float(noise))


def joined(points: Floats) -> Indices:
    """Each point with its nearest, and with the nearest on its other side (Dey and Kumar 1999)."""
    distances, everyone = (
        cdist(points, points) + np.diag(np.full(len(points), np.inf)),
        np.arange(len(points)),
    )
    nearest = distances.argmin(axis=1)
    towards = points[nearest] - points
    beyond = np.where(towards @ points.T < (towards * points).sum(axis=1, keepdims=True), distances, np.inf)
    others = beyond.argmin(axis=1)
    longest = 3 * np.quantile(minimum_spanning_tree(np.nan_to_num(distances, posinf=0)).data, 0.95)
    is_near = beyond[everyone, others] < longest
    ends = np.vstack([np.column_stack([everyone, nearest]), np.column_stack([everyone, others])[is_near]])
    return np.unique(np.sort(ends), axis=0)


def own_misses(points: Floats, ends: Indices) -> tuple[Floats, Floats, Indices]:
    """For the points between two others: the way to their chord, a length to match, and the three's rows."""
    links = np.vstack([ends, ends[:, ::-1]])
    links = links[np.argsort(links[:, 0], kind="stable")]
    inner, firsts, counts = np.unique(links[:, 0], return_index=True, return_counts=True)
    rows = np.array([inner, links[firsts, 1], links[firsts + (counts > 1), 1]])[:, counts > 1]
    a, b = (points[rows[1:]] - points[rows[0]]) @ [1, 1j]
    return 1j * (a * b.conj()).imag / (a - b + 1e-12).conj(), 2 * np.sqrt(abs(a * b)) + 1e-12, rows


@kernel
def changed(fit: Floats, change: Floats) -> Floats:
    """The map followed by a shift, a turn, a scaling and two shears."""
    cosine, sine, grown = np.cos(change[2]), np.sin(change[2]), np.exp(change[3])
    a, b = grown * (cosine + change[4]), grown * (change[5] - sine)
    c, d = grown * (sine + change[5]), grown * (cosine - change[4])
    result = np.empty((2, 3))
    for column in range(3):
        result[0, column] = a * fit[0, column] + b * fit[1, column] + change[0] * (column == 2)
        result[1, column] = c * fit[0, column] + d * fit[1, column] + change[1] * (column == 2)
    return result


@kernel
def slide_all(
    maps: Floats, source: Curve, target: Curve, kind: int, steps: int, first_blur: float, last_blur: float
) -> Floats:
    scores, misses = (
        np.empty(len(maps)),
        np.empty((2, 2, max(source.points.shape[1], target.points.shape[1]))),
    )
    for row in range(len(maps)):
        scores[row] = slide(maps[row], source, target, kind, steps, first_blur, last_blur, misses)
    return scores


@kernel
def slide(
    fit: Floats,
    source: Curve,
    target: Curve,
    kind: int,
    steps: int,
    first_blur: float,
    last_blur: float,
    misses: Floats,
) -> float:
    """Improve a map in place by Gauss and Newton, as a blur fades, and return the mean evidence of a point.

    For each side, `misses` is filled with its points' distances to the other curve, and those expected.
    """
    sums, terms, evidence = np.empty((6, 7)), np.empty(7), np.zeros(2)
    keys = np.empty(max(source.chords.shape[1], target.chords.shape[1]))
    for step in range(steps + 1):
        blur = last_blur + (first_blur - last_blur) * max(0.0, 1 - step / max(steps - 2, 1)) ** 2
        a, b, c, d = fit[0, 0], fit[0, 1], fit[1, 0], fit[1, 1]
        area = a * d - b * c
        if not (0.2 < abs(area) < 5 or kind == 3) or not a * a + b * b + c * c + d * d < 4 * abs(area):
            return -np.inf
        for p in range(6):
            for q in range(7):
                sums[p, q] = 1e-3 * (p == q)
        for side in range(2):
            points, chords = (source.points, target.chords) if side == 0 else (target.points, source.chords)
            own, other = (
                (target.noise, source.noise * sqrt(abs(area)))
                if side == 0
                else (source.noise, target.noise / sqrt(abs(area)))
            )
            evidence[side] = 0.0
            for i in range(points.shape[1]):
                x, y = points[0, i], points[1, i]
                if side == 0:
                    x, y = a * x + b * y + fit[0, 2], c * x + d * y + fit[1, 2]
                    u, v = x, y
                else:
                    u, v = x, y
                    x, y = (
                        (d * (u - fit[0, 2]) - b * (v - fit[1, 2])) / area,
                        (a * (v - fit[1, 2]) - c * (u - fit[0, 2])) / area,
                    )
                nearest = _nearest_chord(chords, x, y, keys)
                dx, dy = x - chords[0, nearest], y - chords[1, nearest]
                along = min(
                    max((dx * chords[2, nearest] + dy * chords[3, nearest]) * chords[4, nearest], 0.0), 1.0
                )
                dx, dy = dx - along * chords[2, nearest], dy - along * chords[3, nearest]
                miss = sqrt(dx * dx + dy * dy) + 1e-12
                variance = (
                    (own**2 + other**2) / 2 + (4 * along * (1 - along) * chords[5, nearest]) ** 2
                ) + blur**2
                # Cauchy's law on the curve, against an even one off it.
                odds = (1 - STRAY) * BY_CHANCE * 2 / (pi * sqrt(variance)) / (1 + miss * miss / variance)
                misses[side, 0, i], misses[side, 1, i] = miss, sqrt(variance)
                evidence[side] += log(STRAY + odds)
                weight = odds / (STRAY + odds) / (variance + miss * miss)
                nx, ny = dx / miss, dy / miss
                if side == 1:
                    nx, ny = (c * ny - d * nx) / area, (b * nx - a * ny) / area
                terms[0], terms[1], terms[2], terms[3] = nx, ny, ny * u - nx * v, nx * u + ny * v
                terms[4], terms[5], terms[6] = nx * u - ny * v, nx * v + ny * u, -miss
                for p in range(kind):
                    for q in range(7):
                        sums[p, q] += weight * terms[p] * terms[q]
        if step < steps:
            for p in range(kind):
                for row in range(kind):
                    factor = sums[row, p] / sums[p, p] * (row != p)
                    for q in range(7):
                        sums[row, q] -= factor * sums[p, q]
            for p in range(6):
                # Reweighting holds each step back, so it is taken half as far again.
                terms[p] = min(max(1.5 * sums[p, 6] / sums[p, p], -0.3), 0.3) if p < kind else 0.0
            moved = changed(fit, terms)
            for p in range(6):
                fit[p // 3, p % 3] = moved[p // 3, p % 3]
    return (evidence[0] / source.points.shape[1] + evidence[1] / target.points.shape[1]) / 2


@vector_kernel
def _nearest_chord(chords: Floats, x: float, y: float, squared: Floats) -> int:
    for i in range(chords.shape[1]):
        dx, dy = x - chords[0, i], y - chords[1, i]
        along = (dx * chords[2, i] + dy * chords[3, i]) * chords[4, i]
        along = 0.0 if along < 0 else 1.0 if along > 1 else along
        squared[i] = (dx - along * chords[2, i]) ** 2 + (dy - along * chords[3, i]) ** 2
    nearest, least = 0, np.inf
    for i in range(chords.shape[1]):
        if squared[i] < least:
            nearest, least = i, squared[i]
    return nearest
