"""Compiled trials of many affine maps. A map is a 2 x 3 array between whitened frames."""

from math import log, pi, sqrt
from typing import NamedTuple

import numpy as np

from hyperclust.arrays import Floats, Indices, kernel
from hyperclust.matching.points import PointSet

# The grid covers this many standard deviations around the centre.
REACH = 3.5
# A map that stretches more than this, both as given and between the whitened frames, is a collapse.
MAX_STRETCH = 5.0
# A trial is dropped once its probes have missed this much more than they have hit.
GIVE_UP = -3.5
POLISH_STEPS = 16


class Limits(NamedTuple):
    """The range of a map's determinant, and the width over the length of the sets before and after it."""

    lowest: float
    highest: float
    before: float
    after: float

    def inverse(self) -> "Limits":
        """The same limits on the inverse map."""
        bounds = (
            (self.lowest, self.highest) if self.highest == np.inf else (1 / self.highest, 1 / self.lowest)
        )
        return Limits(*bounds, self.after, self.before)


class Field(NamedTuple):
    """What the kernels look up about the set that maps lead into.

    Attributes:
        points: Its whitened points.
        grid: The point nearest each cell of a square grid.
        neighbours: The points nearest each point, itself first.
        density: The number of points per unit area around each point.
        circle: The shape that noise is expected to have.
    """

    points: Floats
    grid: Indices
    neighbours: Indices
    density: Floats
    circle: Floats

    @classmethod
    def of(cls, points: PointSet, n_neighbours: int) -> "Field":
        side = int(np.clip(12 * sqrt(len(points)), 40, 600))
        ticks = (np.arange(side) + 0.5) * (2 * REACH / side) - REACH
        cells = np.stack(np.meshgrid(ticks, ticks, indexing="ij"), axis=-1).reshape(-1, 2)
        neighbours = points.nearest(points.points, n_neighbours)
        rank = min(6, len(points) - 1)
        squared = ((points.points[neighbours[:, rank]] - points.points) ** 2).sum(axis=1)
        grid = points.nearest(cells, 1).reshape(side, side).astype(np.int32)
        return cls(points.points, grid, neighbours, rank / (pi * np.maximum(squared, 1e-12)), points.circle)


@kernel
def _nearest(grid: Indices, x: float, y: float) -> int:
    last, scale = len(grid) - 1.0, len(grid) / (2 * REACH)
    return grid[int(min(max((x + REACH) * scale, 0.0), last)), int(min(max((y + REACH) * scale, 0.0), last))]


@kernel
def _walk(field: Field, x: float, y: float) -> int:
    """Where points are denser than the grid's cells, step from neighbour to neighbour towards (x, y)."""
    here, closest, best = -1, _nearest(field.grid, x, y), np.inf
    while closest != here:
        here = closest
        for j in field.neighbours[here, :8]:
            squared = (field.points[j, 0] - x) ** 2 + (field.points[j, 1] - y) ** 2
            if squared < best:
                closest, best = j, squared
    return here


@kernel
def is_plausible(a: float, b: float, c: float, d: float, limits: Limits) -> bool:
    """Whether [[a, b], [c, d]] has an allowed determinant, and keeps shapes, whitened or as given."""
    lowest, highest, before, after = limits
    determinant = a * d - b * c
    whitened = a * a + b * b + c * c + d * d
    given = (a * a * before + b * b / before) / after + (c * c * before + d * d / before) * after
    keeps_shape = min(whitened, given) < (MAX_STRETCH + 1 / MAX_STRETCH) * abs(determinant)
    return keeps_shape and lowest <= determinant <= highest


@kernel
def best_images(
    field: Field, inverse: Floats, probes: Floats, reach: int, limits: Limits, count: int
) -> Indices:
    """The `count` triangles of the field that a base triangle most likely maps to; rows of -1 if fewer.

    Every point is tried as the first corner, with its `reach` nearest as the other two. `inverse`
    inverts the matrix of the base's two sides, and `probes` are other points in terms of those sides.
    A probe that lands near an unused point scores about its log-likelihood ratio.
    """
    points, grid, neighbours, density, _ = field
    images, scores = np.full((count, 3), -1), np.full(count, GIVE_UP)
    used_by, trial, worst = np.zeros(len(points), np.int64), 0, 0
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        for j in neighbours[i, 1:reach]:
            ux, uy = points[j, 0] - x, points[j, 1] - y
            for k in neighbours[i, 1:reach]:
                vx, vy = points[k, 0] - x, points[k, 1] - y
                a, b = ux * inverse[0, 0] + vx * inverse[1, 0], ux * inverse[0, 1] + vx * inverse[1, 1]
                c, d = uy * inverse[0, 0] + vy * inverse[1, 0], uy * inverse[0, 1] + vy * inverse[1, 1]
                if not is_plausible(a, b, c, d, limits):
                    continue
                trial += 1
                used_by[i] = used_by[j] = used_by[k] = trial
                score = 0.0
                for probe in range(len(probes)):
                    px = x + probes[probe, 0] * ux + probes[probe, 1] * vx
                    py = y + probes[probe, 0] * uy + probes[probe, 1] * vy
                    hit = _nearest(grid, px, py)
                    by_chance = pi * density[hit] * ((px - points[hit, 0]) ** 2 + (py - points[hit, 1]) ** 2)
                    score += (used_by[hit] != trial) * 0.34 / (0.1 + by_chance) - 1
                    used_by[hit] = trial
                    if score < GIVE_UP:
                        break
                if score > scores[worst]:
                    scores[worst], images[worst, 0], images[worst, 1], images[worst, 2] = score, i, j, k
                    for slot in range(count):
                        if scores[slot] < scores[worst]:
                            worst = slot
    return images


@kernel
def polish(field: Field, points: Floats, partners: Indices, limits: Limits) -> float:
    """Alternate between fitting a map to the pairs and pairing again; return the pairs' log-likelihood ratio.

    `partners` holds each point's partner in the field or -1, and is updated in place. A point far
    from the pairs so far is predicted less surely, so a match that starts in one corner spreads out.
    """
    fit, leverage, noise = np.zeros((2, 3)), np.zeros(5), np.zeros(3)
    gains, owners = np.zeros(len(field.points)), np.zeros(len(field.points), np.int64)
    score = -np.inf
    for _ in range(POLISH_STEPS):
        count = _fit(field, points, partners, fit, leverage, noise)
        if count < 3 or not is_plausible(fit[0, 0], fit[0, 1], fit[1, 0], fit[1, 1], limits):
            return -np.inf
        previous, score = score, _pair(field, points, partners, fit, leverage, noise, count, gains, owners)
        if score == previous:
            break
    return score


@kernel
def _fit(
    field: Field, points: Floats, partners: Indices, fit: Floats, leverage: Floats, noise: Floats
) -> int:
    """Least squares. Fills the map, the pairs' centre and inverse scatter, and the residuals' covariance."""
    sums, row = np.zeros((5, 5)), np.ones(5)
    crowding = 0.0
    for i in range(len(points)):
        if partners[i] >= 0:
            row[0], row[1] = points[i, 0], points[i, 1]
            row[2], row[3] = field.points[partners[i], 0], field.points[partners[i], 1]
            crowding += field.density[partners[i]]
            for p in range(5):
                for q in range(5):
                    sums[p, q] += row[p] * row[q]
    count = sums[4, 4]
    for p in range(4):
        for q in range(4):
            sums[p, q] -= sums[p, 4] * sums[q, 4] / count
    scatter = sums[0, 0] * sums[1, 1] - sums[0, 1] ** 2
    leverage[0], leverage[1] = sums[0, 4] / count, sums[1, 4] / count
    leverage[2], leverage[3], leverage[4] = sums[1, 1] / scatter, -sums[0, 1] / scatter, sums[0, 0] / scatter
    for axis in range(2):
        fit[axis, 0] = sums[2 + axis, 0] * leverage[2] + sums[2 + axis, 1] * leverage[3]
        fit[axis, 1] = sums[2 + axis, 0] * leverage[3] + sums[2 + axis, 1] * leverage[4]
        fit[axis, 2] = sums[2 + axis, 4] / count - fit[axis, 0] * leverage[0] - fit[axis, 1] * leverage[1]
    # Three pairs leave no residual, so noise starts as a fraction of the spacing, a guess that soon fades.
    guess = 0.02 * count / crowding / (count - 2)
    for entry in range(3):
        p, q = entry // 2, (entry + 1) // 2
        residual = sums[2 + p, 2 + q] - fit[p, 0] * sums[2 + q, 0] - fit[p, 1] * sums[2 + q, 1]
        noise[entry] = (residual + guess * field.circle[p, q]) / (count - 2)
    level = (noise[0] / field.circle[0, 0] + noise[2] / field.circle[1, 1]) / 2
    for entry in range(3):
        noise[entry] += (level * field.circle[entry // 2, (entry + 1) // 2] - noise[entry]) * 6 / (count + 6)
    return int(count)


@kernel
def _pair(
    field: Field,
    points: Floats,
    partners: Indices,
    fit: Floats,
    leverage: Floats,
    noise: Floats,
    count: int,
    gains: Floats,
    owners: Indices,
) -> float:
    """Let each point claim the partner that it explains best. A better claim ousts it, and it tries again."""
    spread = noise[0] * noise[2] - noise[1] ** 2
    for j in range(len(gains)):
        gains[j], owners[j] = 0.0, -1
    for first in range(len(points)):
        i = first
        while i >= 0:
            dx, dy = points[i, 0] - leverage[0], points[i, 1] - leverage[1]
            doubt = 1 + 1 / count + leverage[2] * dx * dx + 2 * leverage[3] * dx * dy + leverage[4] * dy * dy
            x = fit[0, 0] * points[i, 0] + fit[0, 1] * points[i, 1] + fit[0, 2]
            y = fit[1, 0] * points[i, 0] + fit[1, 1] * points[i, 1] + fit[1, 2]
            hit = _walk(field, x, y)
            # The odds that a point has a partner are taken as 5 to 1.
            peak = log(5 / (2 * pi * doubt * sqrt(spread) * field.density[hit]))
            best, gain = -1, 0.0
            for j in field.neighbours[hit, :5]:
                rx, ry = field.points[j, 0] - x, field.points[j, 1] - y
                squared = (noise[2] * rx * rx - 2 * noise[1] * rx * ry + noise[0] * ry * ry) / (
                    spread * doubt
                )
                if peak - squared / 2 > max(gain, gains[j]):
                    best, gain = j, peak - squared / 2
            partners[i] = best
            if best < 0:
                break
            gains[best], owners[best], i = gain, i, owners[best]
    score = 0.0
    for j in range(len(gains)):
        score += gains[j]
    return score
