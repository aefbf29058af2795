"""Where the ascent starts, and at which determinant: pairs that one affine map brings together.

One hyperedge constrains three candidates by a single number, so a candidate's heaviest hyperedges
are mostly accidents. Three candidates fix a whole map, though, which the other points can confirm.
"""

from collections.abc import Iterator
from itertools import islice
from math import isqrt

import numpy as np

from hyperclust.arrays import Floats, Indices
from hyperclust.errors import InputError
from hyperclust.matching.candidates import is_among
from hyperclust.matching.congruence import congruent_starts
from hyperclust.matching.growth import Alignment, Sides, grow
from hyperclust.matching.overlay import ELSEWHERE, TIE, Overlay, overlay
from hyperclust.matching.points import MIN_POINTS, PointSet
from hyperclust.matching.scan import MAX_STRETCH, Field, Limits, best_images, is_plausible, polish

ROUNDS = 5
BASES_PER_ROUND = 24
# The most triangles that one base is compared with, and the number of them that are polished.
TRIALS_PER_BASE = 400_000
IMAGES_PER_BASE = 12
PROBES = 24
TURNS = 24
THINNED = 150
SLIDES = 12
CANDIDATE_TRIPLES = 3_000
CANDIDATE_PROBES = 600
# Among candidates, under a map that keeps angles, a match of this significance has no rival.
SURE = 10.0
# Residuals with this correlation between neighbours are a difference of shape, not noise. Under this
# share of the spacing, they leave no doubt that points correspond, and under that they may. Two maps this
# close are one.
SMOOTH, TIGHT, LOOSE, SAME_MAP = 0.5, 0.25, 1.5, 0.15
# Up to so many points, the search for partners goes on after two curves have been aligned.
FEW_ON_A_CURVE = 64
# Neither set has a part hidden if this share of each is soundly paired.
WHOLE = 0.95
# A map may differ from a given determinant by this factor.
DETERMINANT_SLACK = 1.4


def search(sides: Sides, determinant: float | None, rng: np.random.Generator) -> Alignment | None:
    """The best alignment found. `determinant`, if given, is between the whitened frames.

    Points that correspond leave small residuals, unlike their neighbours'. Short of that, two sets
    that lie along curves are also compared as curves.
    """
    rounds = _of_points(sides, determinant, rng)
    paired, curves = next(rounds), None
    if sides.allowed is None and not (
        paired
        and _is_sound(paired, TIGHT)
        and 2 * len(paired.pairs) >= min(len(sides.source), len(sides.target))
    ):
        most = max(len(sides.source), len(sides.target))
        are_whole = bool(paired and _is_sound(paired, LOOSE) and len(paired.pairs) >= WHOLE * most)
        # A generator of its own leaves the search for points the same with and without this step.
        curves = overlay(sides, paired.map if paired else None, determinant, rng.spawn(1)[0], are_whole)
    if curves is None or curves.significance <= 0:
        *_, paired = paired, *rounds
        return paired if curves is None or (paired and _is_sound(paired)) else _as_pairs(sides, curves)
    near = _as_pairs(sides, curves)
    # The points may correspond after all. The more there are, the less their curves can slide.
    fewer = min(len(sides.source), len(sides.target))
    same_map = SAME_MAP * min(1, FEW_ON_A_CURVE / fewer)
    rivals = filter(None, (paired, near and grow(sides, near.pairs)))
    for found in sorted(rivals, key=lambda each: -each.significance):
        is_clear = found.significance > SURE or fewer <= FEW_ON_A_CURVE
        if is_clear and _is_sound(found, LOOSE) and np.linalg.norm(found.map - curves.map) < same_map:
            found.ties = curves.ties
            return found
    # Dense points pair up wherever two curves run together, as a room's walls do when it is turned round.
    if fewer > FEW_ON_A_CURVE and not (paired and paired.significance > curves.significance):
        return near
    # A few points of part of an outline may slide along the whole, where only their partners fix them.
    if fewer <= FEW_ON_A_CURVE:
        *_, paired = paired, *islice(rounds, 3)
    return paired if paired and _is_sound(paired, LOOSE / 2) else near


def _is_sound(found: Alignment, largest: float = np.inf) -> bool:
    size, correlation = found.misfit()
    is_noise = correlation < SMOOTH or (size < TIGHT and found.significance > 2 * SURE)
    return found.significance > 0 and is_noise and size < largest


def _as_pairs(sides: Sides, curves: Overlay) -> Alignment | None:
    """The overlay's map, with the points that it brings near each other."""
    mapped = sides.source.points @ curves.map[:, :2].T + curves.map[:, 2]
    options = sides.options(mapped, np.arange(len(mapped)), 4)
    gaps = np.linalg.norm(mapped[options[:, 0]] - sides.target.points[options[:, 1]], axis=1)
    pairs = sides.best_assignment(options, 1 - gaps / sides.target.spacing[options[:, 1]])
    if len(pairs) < MIN_POINTS:
        return None
    found = Alignment(sides, pairs)
    found.map, found.mapped, found.significance = curves.map, mapped, curves.significance
    found.ties, found.is_overlay = curves.ties, True
    return found


def _of_points(
    sides: Sides, determinant: float | None, rng: np.random.Generator
) -> Iterator[Alignment | None]:
    """After each round, the most significant pairs so far."""
    low, high = -np.inf, np.inf
    if determinant is not None:
        low, high = sorted([determinant / DETERMINANT_SLACK, determinant * DETERMINANT_SLACK])
    limits = Limits(low, high, float(sides.source.circle[0, 0]), float(sides.target.circle[0, 0]))
    best, every = None, list[Alignment]()
    is_affine = sides.transform == "affine"
    for number, starts in enumerate(
        _from_triangles(sides, limits, rng) if is_affine else congruent_starts(sides, rng)
    ):
        earlier = best
        if is_affine and sides.allowed is not None:
            starts = [pairs[is_among(pairs, sides.allowed)] for pairs in starts]
            starts += _from_candidates(sides, sides.allowed, limits, rng)
        for pairs in starts:
            found = grow(sides, pairs)
            if found is None or not (
                _allows(limits, found.map) if is_affine else keeps_size(sides, found.map)
            ):
                continue
            every.append(found)
            if best is None or found.significance > best.significance:
                best = found
        for other in every if best else ():
            is_level = best and other.significance >= TIE * best.significance > 0
            if (
                best
                and is_level
                and all(np.linalg.norm(other.map - known) > ELSEWHERE for known in (best.map, *best.ties))
            ):
                best.ties = [*best.ties, other.map]
        yield best
        # A shape that is nearly symmetric has wrong alignments that are significant too, so only a
        # match with little room for a better one ends the search without another round.
        if best is not None and best.significance > 0:
            smaller = min(len(sides.source), len(sides.target))
            if (number > 1 and best is earlier) or best.significance > (
                0.4 * smaller if is_affine or sides.allowed is None else SURE
            ):
                break


def _from_triangles(sides: Sides, limits: Limits, rng: np.random.Generator) -> Iterator[list[Indices]]:
    """Each round's best sets of pairs. The first round tries only turns, which is enough for whole sets.

    Bases come from the smaller set, where more points have partners.
    """
    swapped = len(sides.source) > len(sides.target)
    small, large = (sides.target, sides.source) if swapped else (sides.source, sides.target)
    limits = limits.inverse() if swapped else limits
    field = Field.of(large, max(14, isqrt(TRIALS_PER_BASE // len(large))))
    seeds = list(_turned(small, large))
    for number in range(1 + ROUNDS):
        for _ in range(BASES_PER_ROUND * (number > 0)):
            seeds.extend(_based(small, field, limits, rng))
        if number and len(large) > 2 * THINNED:
            seeds.extend(_thinned(small, large, field, limits, rng))
        scores = np.array([polish(field, small.points, partners, limits) for partners in seeds])
        best = [seeds[index] for index in _best_distinct(scores, 3)]
        starts = [np.column_stack([np.flatnonzero(seed >= 0), seed[seed >= 0]]) for seed in best]
        yield [pairs[:, ::-1] if swapped else pairs for pairs in starts]
        seeds = []


def _turned(small: PointSet, large: PointSet) -> Iterator[Indices]:
    """Nearest partners under rotations and reflections, one of which is right if both sets are whole.

    Beside even turns there are those that bring the outermost points together, which are exact.
    """
    plane, other = small.points @ [1, 1j], large.points @ [1, 1j]
    outermost = np.angle(other[np.argsort(-np.abs(other))[:4]])
    for side in (plane, plane.conj()):
        angles = np.append(
            2 * np.pi * np.arange(TURNS) / TURNS, outermost - np.angle(side[np.abs(side).argmax()])
        )
        images = np.outer(np.exp(1j * angles), side).ravel()
        yield from large.nearest(np.column_stack([images.real, images.imag]), 1).reshape(len(angles), -1)


def _thinned(
    small: PointSet, large: PointSet, field: Field, limits: Limits, rng: np.random.Generator
) -> Iterator[Indices]:
    """Partners under the maps that bring samples of the two sets together.

    On a dense outline a point's neighbours lie on a straight line and fix no map. Samples share few
    points, but they do share the outline, and polishing slides along it until the points lock.
    """
    rows = [rng.permutation(len(side))[:THINNED] for side in (small, large)]
    try:
        samples = PointSet(small.points[rows[0]], "a sample"), PointSet(large.points[rows[1]], "a sample")
    except InputError:
        return
    rounds = _from_triangles(Sides(*samples), Limits(-np.inf, np.inf, 1.0, 1.0), rng)
    for pairs in next(rounds) + next(rounds):
        partners = np.full(len(small), -1)
        partners[rows[0][samples[0].rows[pairs[:, 0]]]] = rows[1][samples[1].rows[pairs[:, 1]]]
        for _ in range(SLIDES):
            polish(field, small.points, partners, limits)
        yield partners


def _based(small: PointSet, field: Field, limits: Limits, rng: np.random.Generator) -> Iterator[Indices]:
    """Partners for the corners of one random triangle.

    Wide triangles predict best, and narrow ones are likelier to lie within a partial overlap.
    """
    points, reach = small.points, field.neighbours.shape[1]
    widest = len(points) if reach == len(field.points) else min(reach // 2, len(points))
    width = round(widest * rng.uniform(0.3, 1)) if widest > 8 else widest
    first = rng.integers(len(points))
    around = small.nearest(points[[first]], max(width, 5))[0, 1:]
    corners = around[rng.integers(len(around), size=(6, 2))]
    sides = points[corners] - points[first]
    areas = np.abs(np.linalg.det(sides))
    if areas.max() < 1e-9:
        return
    base, inverse = np.append(first, corners[areas.argmax()]), np.linalg.inv(sides[areas.argmax()].T)
    probes = (np.delete(points, base, axis=0) - points[first]) @ inverse.T
    leverage = (probes**2).sum(axis=1) + (1 - probes.sum(axis=1)) ** 2
    probes = probes[np.argsort(leverage)[:PROBES]]
    for image in best_images(field, inverse, probes, reach, limits, IMAGES_PER_BASE):
        if image[0] >= 0:
            partners = np.full(len(points), -1)
            partners[base] = image
            yield partners


def _from_candidates(
    sides: Sides, allowed: Indices, limits: Limits, rng: np.random.Generator
) -> list[Indices]:
    """The best sets of pairs that the maps through random triples of the allowed pairs bring together."""
    inputs = np.column_stack([sides.source.points[allowed[:, 0]], np.ones(len(allowed))])
    outputs = sides.target.points[allowed[:, 1]]
    triples = rng.integers(len(allowed), size=(CANDIDATE_TRIPLES, 3))
    triples = triples[np.abs(np.linalg.det(inputs[triples])) > 1e-9]
    maps = np.linalg.solve(inputs[triples], outputs[triples])
    maps = maps[np.array([_allows(limits, each.T) for each in maps], bool)]

    def closeness(maps: Floats, among: Indices | slice) -> Floats:
        squared = ((inputs[among] @ maps - outputs[among]) ** 2).sum(axis=-1)
        return 1 / (1 + 2 * len(sides.target) * squared)

    scores = closeness(maps, rng.permutation(len(allowed))[:CANDIDATE_PROBES]).sum(axis=1)
    gains = closeness(maps[_best_distinct(scores, 4)], slice(None)) - 0.3
    return [sides.best_assignment(allowed, row) for row in gains]


def keeps_size(sides: Sides, similarity: Floats) -> bool:
    """Whether the source's image is neither a speck beside the target, nor the target a speck in it."""
    return bool(sides.scale or 1 / MAX_STRETCH**2 < np.linalg.norm(similarity[0, :-1]) < MAX_STRETCH**2)


def _allows(limits: Limits, affine: Floats) -> bool:
    return is_plausible(affine[0, 0], affine[0, 1], affine[1, 0], affine[1, 1], limits)


def _best_distinct(scores: Floats, count: int) -> Indices:
    """The positions of the highest finite scores. Equal scores are one set of pairs, reached twice."""
    values, positions = np.unique(scores, return_index=True)
    return positions[np.isfinite(values)][::-1][:count]
