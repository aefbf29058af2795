"""Where the ascent starts under a rigid map or a similarity: triangles of the same shape on both sides."""

from collections.abc import Iterator
from itertools import permutations, product

import numpy as np

from hyperclust.arrays import Floats, Indices, vector_kernel
from hyperclust.matching.growth import Sides, similarities

ROUNDS, BASES_PER_ROUND = 8, 6
# A round of candidates tries so many pairs of them, and a base so many pairs of points, each with its best
# third.
CANDIDATE_PAIRS, IMAGES = 3_000, 2_500
# Among candidates, a partner is the best of so many, and a third of so many. Maps are judged on so many.
PARTNERS, THIRDS, JUDGED = 80, 1_500, 1_500
# Without candidates, triangles are sought among at most so many points, and judged on so many.
MAX_POINTS, PROBES = 700, 16
# So many of the closest triangles give a map, and the best so many of those are grown.
MAPS, STARTS = 1_000, 4


def congruent_starts(sides: Sides, rng: np.random.Generator) -> Iterator[list[Indices]]:
    """Each round's best sets of pairs."""
    if sides.allowed is not None:
        yield from (_among_candidates(sides, sides.allowed, rng) for _ in range(ROUNDS))
        return
    yield _nearest_pairs(sides, _turned(sides), rng, steps=12)
    for _ in range(ROUNDS * (max(len(sides.source), len(sides.target)) <= MAX_POINTS)):
        yield _nearest_pairs(
            sides, np.vstack([_based(sides, rng) for _ in range(BASES_PER_ROUND)]), rng, steps=2
        )


def _among_candidates(sides: Sides, allowed: Indices, rng: np.random.Generator) -> list[Indices]:
    here, there = sides.source.points[allowed[:, 0]], sides.target.points[allowed[:, 1]]
    firsts = rng.integers(len(allowed), size=CANDIDATE_PAIRS)
    seconds = rng.integers(len(allowed), size=(CANDIDATE_PAIRS, PARTNERS if sides.scale else 1))
    thirds = rng.permutation(len(allowed))[:THIRDS]
    triples, gaps = _closest_triples(
        here,
        there,
        firsts,
        seconds,
        thirds,
        here[thirds].T.copy(),
        there[thirds].T.copy(),
        sides.scale or 0.0,
    )
    triples = triples[np.argsort(gaps, kind="stable")[:MAPS]]
    maps = similarities(here[triples], there[triples], sides.scale)
    judged = rng.permutation(len(allowed))[:JUDGED]
    starts = []
    for each in maps[
        np.argsort(
            -_surprise(_squared_misses(maps, here[judged].T.copy(), there[judged].T.copy()), here.shape[1])[0]
        )[:STARTS]
    ]:
        squared = _squared_misses(each[None], here.T.copy(), there.T.copy())
        starts.append(
            sides.best_assignment(allowed, 1.001 - squared[0] / _surprise(squared, here.shape[1])[1])
        )
    return starts


def _surprise(squared: Floats, dimension: int) -> tuple[Floats, Floats]:
    """For each map: the log-likelihood ratio of its closest pairs against chance, and their squared reach.

    The three closest may have made it. By chance, the count within r grows as r to the dimension, or
    one less on a surface.
    """
    ordered = np.sort(squared, axis=1) + 1e-20
    counts = np.arange(1, squared.shape[1] + 1)
    expected = len(counts) * np.minimum(ordered / 4, 1) ** ((dimension + 1) / 3)
    spare = np.maximum(counts - 3, 1e-9)
    ratios = np.where(spare > expected, spare * np.log(spare / expected) - spare + expected, 0)
    best = np.maximum(ratios.argmax(axis=1), min(4, len(counts)) - 1)[:, None]
    return ratios.max(axis=1), np.take_along_axis(ordered, best, 1)[:, 0]


def _turned(sides: Sides) -> Floats:
    """The maps that bring the principal axes together, one of which is near if both sets are whole."""
    here, there = (np.linalg.eigh(np.cov(side.points.T))[1] for side in (sides.source, sides.target))
    size = len(here)
    turns = np.array(
        [
            there @ (np.eye(size)[list(order)] * signs) @ here.T
            for order in permutations(range(size))
            for signs in product((1, -1), repeat=size)
        ]
    )
    turns = turns[np.linalg.det(turns) > 0] * (sides.scale or 1)
    return np.concatenate([turns, np.zeros((len(turns), size, 1))], axis=2)


def _based(sides: Sides, rng: np.random.Generator) -> Floats:
    """Maps from one triangle of the smaller set to the triangles most like it in the other."""
    swapped = len(sides.source) > len(sides.target)
    small, large = (sides.target, sides.source) if swapped else (sides.source, sides.target)
    scale = sides.scale and sides.scale ** (-1 if swapped else 1)
    first = rng.integers(len(small))
    around = small.nearest(small.points[[first]], max(5, round(len(small) * rng.uniform(0.2, 1))))[0, 1:]
    corners = small.points[around[rng.integers(len(around), size=(6, 2))]]
    arms = corners - small.points[first]
    base = np.vstack([small.points[first], corners[np.linalg.det(arms @ arms.mT).argmax()]])
    lengths = np.linalg.norm(base[[1, 2, 2]] - base[[0, 0, 1]], axis=1) + 1e-12
    misfits = abs(np.log(large.distances / (lengths[0] * (scale or 1)) + 1e-300)).ravel()
    count = min(IMAGES * (1 if scale else 8), len(misfits) - len(large))
    pairs = np.column_stack(np.divmod(np.argpartition(misfits, count - 1)[:count], len(large)))
    thirds, gaps = _closest_thirds(large.distances, pairs, lengths, scale or 0.0)
    images = large.points[np.column_stack([pairs, thirds])[np.argsort(gaps, kind="stable")[: MAPS // 4]]]
    bases = np.broadcast_to(base, images.shape)
    return similarities(images, bases, sides.scale) if swapped else similarities(bases, images, sides.scale)


def _nearest_pairs(sides: Sides, maps: Floats, rng: np.random.Generator, steps: int) -> list[Indices]:
    """The best maps by how near they bring points, each then fitted to its closer half so many times."""
    source, target = sides.source, sides.target

    def misses(maps: Floats, count: int) -> tuple[Indices, Indices, Floats]:
        some = rng.permutation(len(source))[:count]
        distances, nearest = target.tree.query(
            source.points[some] @ maps[:, :, :-1].mT + maps[:, None, :, -1]
        )
        return some, nearest, distances / target.spacing[nearest]

    def best(maps: Floats, n_probes: int, count: int) -> Floats:
        # A similarity that shrinks the source to a speck brings it near anything.
        _, nearest, distances = misses(maps, n_probes)
        variety = (np.diff(np.sort(nearest), axis=1) > 0).mean(axis=1)
        return maps[np.argsort(-variety * (1 / (0.1 + distances**2)).sum(axis=1), kind="stable")[:count]]

    maps = best(best(maps, PROBES, 12 * STARTS), 8 * PROBES, 6 * STARTS)
    for _ in range(steps):
        some, nearest, distances = misses(maps, 16 * PROBES)
        closer = np.argsort(distances, axis=1, kind="stable")[
            :, : max(4, min(len(some), len(target)) * (2 if steps > 2 else 1) // 3)
        ]
        maps = similarities(
            source.points[some[closer]], target.points[np.take_along_axis(nearest, closer, 1)], sides.scale
        )
    some, nearest, distances = misses(best(maps, 16 * PROBES, STARTS), len(source))
    return [
        sides.best_assignment(
            np.column_stack([some, each]),
            np.quantile(row, 0.4 * min(1, len(target) / len(row))).clip(1e-9) * 1.5 - row,
        )
        for each, row in zip(nearest, distances, strict=True)
    ]


@vector_kernel
def _closest_triples(
    here: Floats,
    there: Floats,
    firsts: Indices,
    seconds: Indices,
    thirds: Indices,
    third_here: Floats,
    third_there: Floats,
    scale: float,
) -> tuple[Indices, Floats]:
    """For each first candidate, the second and third whose distances agree best, and their miss."""
    triples, gaps = np.zeros((len(firsts), 3), np.int64), np.full(len(firsts), np.inf)
    misses, sums = np.empty(len(thirds)), np.empty((2, len(thirds)))
    for row in range(len(firsts)):
        first, least, ratio, length = firsts[row], np.inf, scale, 0.0
        for second in seconds[row]:
            near, far = 0.0, 0.0
            for axis in range(here.shape[1]):
                near += (here[first, axis] - here[second, axis]) ** 2
                far += (there[first, axis] - there[second, axis]) ** 2
            near, far = np.sqrt(near), np.sqrt(far)
            if near > 0 and far > 0 and abs(scale - far / near) < least:
                least, triples[row, 1], length = abs(scale - far / near), second, far
                ratio = scale if scale else far / near
        triples[row, 0] = first
        for i in range(len(thirds)):
            misses[i] = 0.0
        for corner in triples[row, :2]:
            for i in range(len(thirds)):
                sums[0, i] = sums[1, i] = 0.0
            for axis in range(here.shape[1]):
                for i in range(len(thirds)):
                    sums[0, i] += (third_here[axis, i] - here[corner, axis]) ** 2
                    sums[1, i] += (third_there[axis, i] - there[corner, axis]) ** 2
            for i in range(len(thirds)):
                # A third beside a corner agrees with anything, and a shared point with nothing.
                misses[i] += (ratio * np.sqrt(sums[0, i]) - np.sqrt(sums[1, i])) ** 2 / min(
                    sums[1, i], length**2
                )
                misses[i] += 1e9 * (sums[0, i] == 0)
        for i in range(len(thirds) * (length > 0)):
            if misses[i] < gaps[row]:
                gaps[row], triples[row, 2] = misses[i], thirds[i]
    return triples, gaps


@vector_kernel
def _closest_thirds(
    distances: Floats, pairs: Indices, lengths: Floats, scale: float
) -> tuple[Indices, Floats]:
    """For each pair of points, the third that best completes a triangle of these sides, and its miss."""
    thirds, gaps = np.zeros(len(pairs), np.int64), np.full(len(pairs), np.inf)
    for row in range(len(pairs)):
        i, j = pairs[row, 0], pairs[row, 1]
        ratio = scale if scale else distances[i, j] / lengths[0]
        for k in range(len(distances)):
            gap = (distances[i, k] - ratio * lengths[1]) ** 2 + (distances[j, k] - ratio * lengths[2]) ** 2
            if gap < gaps[row]:
                gaps[row], thirds[row] = gap, k
        gaps[row] = (gaps[row] + (distances[i, j] - ratio * lengths[0]) ** 2) / ratio**2
    return thirds, gaps


@vector_kernel
def _squared_misses(maps: Floats, here: Floats, there: Floats) -> Floats:
    squared, miss = np.zeros((len(maps), here.shape[1])), np.empty(here.shape[1])
    for row in range(len(maps)):
        for axis in range(len(here)):
            for i in range(len(miss)):
                miss[i] = maps[row, axis, -1] - there[axis, i]
            for other in range(len(here)):
                factor = maps[row, axis, other]
                for i in range(len(miss)):
                    miss[i] += factor * here[other, i]
            for i in range(len(miss)):
                squared[row, i] += miss[i] * miss[i]
    return squared
