"""From a few pairs to all that one map explains, and the evidence that they are no accident."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import lgamma, log, pi
from typing import Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial import KDTree

from hyperclust.arrays import Floats, Indices
from hyperclust.matching.points import MIN_POINTS, PointSet

# Rounding, in the whitened frame: exact data has this variance.
LEAST_VARIANCE = 1e-14
# The residuals' covariance leans towards a circle with the weight of this many pairs.
ROUNDNESS = 12
GROWTH_STEPS = 12
WIDEST_BLUR = 0.004
Transform = Literal["affine", "similarity", "rigid"]
# More pairs than this are decisive without counting the other ways to pair them.
MAX_SWAPPED = 50


@dataclass(frozen=True, eq=False)
class Sides:
    """The two sets, and the pairs of their distinct points that the user allows, if not all."""

    source: PointSet
    target: PointSet
    allowed: Indices | None = None
    transform: Transform = "affine"

    @property
    def scale(self) -> float | None:
        """That of a rigid map, between the frames."""
        return float(self.target.frame[0, 0] / self.source.frame[0, 0]) if self.transform == "rigid" else None

    @property
    def n_parameters(self) -> int:
        size = self.source.dimension
        return (
            size * (size + 1)
            if self.transform == "affine"
            else size * (size + 1) // 2 + (self.transform == "similarity")
        )

    def options(self, mapped: Floats, points: Indices, count: int) -> Indices:
        """The allowed pairs of these source points, or else each with `count` targets near its image."""
        if self.allowed is not None:
            return self.allowed[np.isin(self.allowed[:, 0], points)]
        nearest = self.target.nearest(mapped[points], count)
        return np.column_stack([np.repeat(points, nearest.shape[1]), nearest.ravel()])

    @property
    def bar(self) -> float:
        """The log10 Bayes factor that a match must pass.

        Accidents reach 2 or 3 among ten points or fewer, and stay below −1 from twenty on, where
        choosing the pairs costs more. Among given candidates it never does.
        """
        if self.allowed is not None:
            return 2.0
        return float(np.clip(5.5 - min(len(self.source), len(self.target)) / 3.2, -0.75, 3))

    def best_assignment(self, options: Indices, gains: Floats) -> Indices:
        """The one-to-one choice among `options` with the highest total gain, in the source's order."""
        options, gains = options[gains > 0], gains[gains > 0]
        # Each source point gets a column of its own that stands for staying single. Whole costs keep
        # the solver's arithmetic exact.
        single, m = np.arange(len(self.source)), len(self.target)
        costs = np.round(1e4 * (gains.max(initial=0) + 1 - np.append(gains, np.zeros(len(single)))))
        table = csr_array((costs, (np.append(options[:, 0], single), np.append(options[:, 1], m + single))))
        pairs = np.column_stack(min_weight_full_bipartite_matching(table)).astype(np.int64)
        return pairs[pairs[:, 1] < m]

    def log_matchings(self, size: int) -> float:
        """The log of the number of ways to choose `size` pairs one to one."""
        ways = _log_choose(len(self.source), size) + _log_choose(len(self.target), size) + lgamma(size + 1)
        return ways if self.allowed is None else min(ways, _log_choose(len(self.allowed), size))


class Alignment:
    """At least four pairs, with the map and the noise that fit them best, between whitened frames.

    Attributes:
        pairs: Distinct points of the source and of the target, shape (k, 2).
        map: Shape (d, d + 1).
        mapped: The image of every source point.
        noise: The covariance of the residuals.
        significance: log10 of the Bayes factor between "these pairs are images under some map, with
            some noise" and "the target is a fresh draw from its own density", less the bar. It
            charges for the choice of the pairs, the map and the noise. Above 0 is a match.
        ties: Other maps that fit as well.
        is_overlay: Whether the map and its significance are those of two curves, and the pairs merely near.
    """

    ties: Sequence[Floats] = ()
    is_overlay = False

    def __init__(self, sides: Sides, pairs: Indices) -> None:
        self.sides, self.pairs = sides, pairs
        source, target = sides.source, sides.target
        lifted = np.column_stack([source.points, np.ones(len(source))])
        inputs, outputs = lifted[pairs[:, 0]], target.points[pairs[:, 1]]
        size, width = len(pairs), source.dimension
        if sides.transform == "affine":
            scatter = inputs.T @ inputs + 1e-10 * np.eye(3)
            inverse = np.linalg.inv(scatter)
            self.map, log_information = outputs.T @ inputs @ inverse, log(max(np.linalg.det(scatter), 1.0))
            self._leverage = ((lifted @ inverse) * lifted).sum(axis=1)
        else:
            self.map = similarities(inputs[None, :, :-1], outputs[None], sides.scale)[0]
            arms = np.square(lifted - inputs.mean(axis=0)).sum(axis=1)
            self._leverage = (1 + arms / (arms[pairs[:, 0]].mean() + 1e-10)) / size
            log_information = sides.n_parameters / 2 * log(size)
        self.mapped = lifted @ self.map.T

        # How many pairs' worth of residuals the map leaves.
        self._spare = spare = size - sides.n_parameters / width
        residuals = outputs - self.mapped[pairs[:, 0]]
        self.noise = self._rounded(residuals.T @ residuals / spare + LEAST_VARIANCE * np.eye(width), spare)
        variance = float(np.linalg.det(self.noise) ** (1 / width))
        if size < min(len(source), len(target)):
            # Points of two grids coincide exactly by chance, which says no more than sharing a cell.
            cell = min(source.lattice_cell * abs(self.determinant), target.lattice_cell)
            variance = max(variance, cell ** (2 / width) / 12)
        # Choosing among candidates costs so little that a broad blur alone would make a match of them.
        blur = self.noise * (1 if sides.allowed is None else min(1, WIDEST_BLUR / variance))
        self._background, freedom = target.log_density(blur), width * spare
        log_bayes_factor = lgamma(freedom / 2) - freedom / 2 * log(pi * freedom * variance)
        log_bayes_factor -= sides.n_parameters / 2 * log(2 * pi) + log_information
        log_bayes_factor -= self._background[pairs[:, 1]].sum() + sides.log_matchings(size)
        if size <= MAX_SWAPPED and sides.allowed is None:
            log_bayes_factor += self._log_swaps()
        self.significance = float(log_bayes_factor / log(10)) - sides.bar

    @property
    def determinant(self) -> float:
        return float(np.linalg.det(self.map[:, :-1]))

    def misfit(self) -> tuple[float, float]:
        """The typical residual over the targets' spacing, and its correlation between neighbouring pairs."""
        i, j = self.pairs.T
        places = self.sides.target.points[j]
        residuals, (gaps, nearest) = places - self.mapped[i], KDTree(places).query(places, 2)
        squares = np.square(residuals).sum(axis=1) + len(self.noise) * LEAST_VARIANCE
        return float(np.sqrt(squares.mean()) / np.median(gaps[:, 1])), float(
            (residuals * residuals[nearest[:, 1]]).sum() / squares.sum()
        )

    def _log_swaps(self) -> float:
        """Under noise, neighbours may trade partners and fit nearly as well. Each such way is evidence."""
        i, j = self.pairs.T
        cross = self.mapped[i] @ np.linalg.solve(self.noise, self.sides.target.points[j].T)
        losses = cross.diagonal() + cross.diagonal()[:, None] - cross - cross.T
        return float(np.log(np.exp(-losses.clip(0, 50)).sum(axis=1)).sum() / 2)

    def _rounded(self, covariance: Floats, spare: float) -> Floats:
        """Lean towards noise that is round in the source or in the target, whichever fits better."""
        if self.sides.transform != "affine":
            return np.eye(len(covariance)) * covariance.diagonal().mean()
        linear = self.map[:, :2]
        shapes = np.array([linear @ self.sides.source.circle @ linear.T, self.sides.target.circle])
        shapes[0] += 1e-9 * (1 + np.trace(shapes[0])) * np.eye(2)
        shapes *= np.trace(np.linalg.solve(shapes, covariance), axis1=1, axis2=2)[:, None, None] / 2
        return (spare * covariance + ROUNDNESS * shapes[np.linalg.det(shapes).argmin()]) / (spare + ROUNDNESS)

    def paired_again(self, leniency: float = 0.0) -> Indices:
        """The one-to-one pairs that are likeliest under this map; a point may stay single.

        `leniency` is added to every pair's log odds.
        """
        n, m = len(self.sides.source), len(self.sides.target)
        options = self.sides.options(self.mapped, np.arange(n), 10)
        i, j = options.T
        residuals = self.sides.target.points[j] - self.mapped[i]
        doubt = 1 + self._leverage
        doubt[self.pairs[:, 0]] = 1
        squared = ((residuals @ np.linalg.inv(self.noise)) * residuals).sum(axis=1) / doubt[i]
        # Student's tails allow for a noise level that few pairs have measured.
        width = len(self.noise)
        freedom = width * self._spare
        likelihood = -(freedom + width) / 2 * np.log1p(squared / freedom)
        likelihood -= (width * np.log(2 * pi * doubt[i]) + np.linalg.slogdet(self.noise)[1]) / 2
        # A small start is expected to grow, so a pair is priced as if half the points had partners.
        size = min(max(len(self.pairs), min(n, m) // 2), min(n, m) - 1)
        price = self.sides.log_matchings(size + 1) - self.sides.log_matchings(size)
        return self.sides.best_assignment(options, likelihood - self._background[j] - price + leniency)


def similarities(sources: Floats, targets: Floats, scale: float | None) -> Floats:
    """For each set of pairs, the least-squares turn, shift and scale, unless given (Umeyama 1991)."""
    here, there = sources.mean(axis=1, keepdims=True), targets.mean(axis=1, keepdims=True)
    left, values, right = np.linalg.svd((targets - there).mT @ (sources - here))
    handedness = np.sign(np.linalg.det(left @ right))
    left[:, :, -1] *= handedness[:, None]
    values[:, -1] *= handedness
    scales = scale or values.sum(axis=1)[:, None, None] / (
        np.square(sources - here).sum(axis=(1, 2), keepdims=True) + 1e-300
    )
    linear = scales * left @ right
    return np.concatenate([linear, there.mT - linear @ here.mT], axis=2)


def grow(sides: Sides, pairs: Indices) -> Alignment | None:
    """Fit and pair in turn until the pairs repeat; return the most significant state, if there was any."""
    states: dict[bytes, Alignment] = {}
    pairs = pairs[np.argsort(pairs[:, 0])]
    while len(pairs) >= MIN_POINTS and pairs.tobytes() not in states and len(states) < GROWTH_STEPS:
        state = states[pairs.tobytes()] = Alignment(sides, pairs)
        pairs = state.paired_again()
    return max(states.values(), key=lambda state: state.significance, default=None)


def _log_choose(n: int, k: int) -> float:
    k = min(k, n)
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
