"""Each point climbs to a peak, and two peaks are joined unless the valley between them is significant."""

from collections import Counter
from dataclasses import dataclass
from math import log, pi, sqrt

import numpy as np
from scipy.spatial.distance import cdist

from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.backgrounds.peaks.landscape import Landscape


@dataclass(eq=False)
class Hill:
    """Points that belong together, the highest of them, and how many errors deep its shallowest valley is."""

    members: Indices
    peak: int
    depth: float = np.inf


def hills(land: Landscape, bar: float) -> list[Hill]:
    """Join basins over their saddles, highest first, unless the valley is `bar` standard errors deep."""
    peaks, heights = _peaks(land), land.heights
    order = np.argsort(peaks, kind="stable")
    tops, firsts = np.unique(peaks[order], return_index=True)
    found = {
        top: Hill(members, top)
        for top, members in zip(tops.tolist(), np.split(order, firsts[1:]), strict=True)
    }
    joined = {top: top for top in found}

    def hill_of(top: int) -> Hill:
        while joined[top] != top:
            joined[top] = top = joined[joined[top]]
        return found[top]

    saddles = _saddles(land, peaks)
    links = {top: Counter[int]() for top in found}
    for first, second, _, count in saddles:
        links[first][second] = links[second][first] = count
    # A pair is judged at its highest saddle only, unless it has since come to touch far more widely.
    parted: dict[tuple[int, int], int] = {}
    for first, second, saddle, _ in saddles:
        low, high = sorted(
            (hill_of(first), hill_of(second)), key=lambda hill: (heights[hill.peak], hill.peak)
        )
        if low is high or (count := links[low.peak][high.peak]) <= parted.get((low.peak, high.peak), 0):
            continue
        depth = (heights[low.peak] - saddle) / (sqrt(2) * land.error)
        if not land.is_spacious and saddle - land.floor > constants.HIGH_PASS * (
            heights[low.peak] - land.floor
        ):
            depth -= constants.NARROW_VALLEY
        narrowness = _narrowness(land, low, high, count)
        if depth + narrowness < bar:
            depth = max(depth, _dip(land, low, high))
        if depth + narrowness >= bar:
            parted[low.peak, high.peak] = 2 * count if depth < bar else land.neighbours.size
            low.depth, high.depth = (min(hill.depth, depth + narrowness) for hill in (low, high))
            continue
        high.members, joined[low.peak] = np.append(high.members, found.pop(low.peak).members), high.peak
        for other, count in links.pop(low.peak).items():
            del links[other][low.peak]
            if other != high.peak:
                links[other][high.peak] = links[high.peak][other] = links[other][high.peak] + count
    return [part for hill in found.values() for part in _parts(land, hill, bar)]


def _narrowness(land: Landscape, low: Hill, high: Hill, count: int) -> float:
    """What it adds to a valley's depth that only `count` neighbours are had across it.

    Heights are averages over k neighbours, so they hardly dip in a narrow gap. Even a thread of points has
    about k²/4 neighbours across a cut.
    """
    k = land.neighbours.shape[1]
    if land.is_spacious or min(len(low.members), len(high.members)) < constants.BESIDE_A_GAP * k:
        return 0.0
    return constants.GAP_DEPTH * max(log(constants.FEW_ACROSS * k * k / count), 0)


def _parts(land: Landscape, hill: Hill, bar: float) -> list[Hill]:
    """In many dimensions a loose group beside a tight one has no peak, but shows when they are halved."""
    if not land.is_spacious or len(hill.members) < 2 * constants.COUNTED_POINTS:
        return [hill]
    if len(both := halves(land, hill)) < 2 or (depth := _dip(land, *both)) <= bar:
        return [hill]
    for half in both:
        half.depth = min(hill.depth, depth)
    return [part for half in both for part in _parts(land, half, bar)]


def halves(land: Landscape, hill: Hill) -> list[Hill]:
    """Two means, from a cut across the principal axis. A single point, or a pile, stays whole."""
    centred = land.points[hill.members] - land.points[hill.members].mean(axis=0)
    axis = centred[np.square(centred).sum(axis=1).argmax()]
    if np.abs(axis).max() <= 2 * land.speck:
        return [hill]
    for _ in range(constants.ALTERNATIONS):
        axis = np.einsum("i,ia->a", np.einsum("ia,a->i", centred, axis / np.linalg.norm(axis)), centred)
    side = np.einsum("ia,a->i", centred, axis) > 0
    for _ in range(constants.ALTERNATIONS):
        side = cdist(centred, [centred[~side].mean(axis=0), centred[side].mean(axis=0)]).argmin(axis=1) > 0
    return [
        Hill(part, int(part[land.heights[part].argmax()]), 0.0)
        for part in (hill.members[side], hill.members[~side])
    ]


def chance_depth(land: Landscape) -> float:
    """How deep the deepest valley of an even landscape may be, with a peak for each few neighbourhoods."""
    return (
        constants.VALLEY + sqrt(2 * log(1 + len(land.heights) * land.error**2 / 4)) * constants.VALLEY_GROWTH
    )


def _peaks(land: Landscape) -> Indices:
    """Where each point ends by going to its nearest higher neighbour, again and again."""
    everyone, is_higher = np.arange(len(land.heights)), land.heights[land.neighbours] > land.heights[:, None]
    peaks = np.where(is_higher.any(axis=1), land.neighbours[everyone, is_higher.argmax(axis=1)], everyone)
    while not np.array_equal(further := peaks[peaks], peaks):
        peaks = further
    return peaks


def _saddles(land: Landscape, peaks: Indices) -> list[tuple[int, int, float, int]]:
    """Each two basins that touch, their best pass and the neighbours had across; the highest pass first."""
    rows, slots = np.nonzero(peaks[land.neighbours] != peaks[:, None])
    others = land.neighbours[rows, slots]
    passes = np.minimum(land.heights[rows], land.heights[others])
    pairs = np.sort([peaks[rows], peaks[others]], axis=0)
    order = np.argsort(-passes, kind="stable")
    _, firsts, counts = np.unique(
        (pairs[0] * len(peaks) + pairs[1])[order], return_index=True, return_counts=True
    )
    best, counts = order[np.sort(firsts)], counts[np.argsort(firsts)]
    return list(zip(*pairs[:, best].tolist(), passes[best].tolist(), counts.tolist(), strict=True))


def _dip(land: Landscape, low: Hill, high: Hill) -> float:
    """The valley's depth along the line between two hills, which shows broad ones that heights do not.

    It is the evidence for two normal laws over one, or over an even one. A bent hill's shadow dips
    where the hill has no valley, so both must hold their own centres.
    """
    bodies = [_body(land, hill) for hill in (low, high)]
    if min(map(len, bodies)) < constants.COUNTED_POINTS:
        return 0.0
    stride = min(1 + sum(map(len, bodies)) // constants.SEARCHED, min(map(len, bodies)) // 10)
    sides = [land.points[members[::stride]] for members in bodies]
    centres = [side.mean(axis=0) for side in sides]
    if np.abs(centres[0] - centres[1]).max() < 2 * land.speck:
        return 0.0
    for centre, members in zip(centres, bodies, strict=True):
        around = np.linalg.norm(land.points[members] - centre, axis=1) < np.median(land.radii[members])
        if around.sum() < constants.SOLID * min(land.neighbours.shape[1], len(around) / 2):
            return 0.0
    shadow = np.append(_along(sides[0], *centres), 1 - _along(sides[1], *centres[::-1]))
    # A third hill may fill the gap between these two, and what lies far aside is not on the way.
    axis, others = centres[1] - centres[0], np.delete(land.points, np.append(*bodies), 0)[::stride]
    offsets = np.vstack([*sides, others]) - centres[0]
    places = np.einsum("ia,a->i", offsets, axis) / (axis @ axis + 1e-300)
    aside, n = np.square(offsets - places[:, None] * axis).sum(axis=1), len(shadow)
    is_inside = aside <= np.quantile(aside[:n], constants.NEARLY_ALL)
    is_inside[n:] &= abs(places[n:] - 0.5) < 0.5
    shadow = np.append(shadow, places[n:])[is_inside]
    shares = np.array([shadow < 0.5, shadow >= 0.5], float)
    for _ in range(constants.ALTERNATIONS):
        sizes = shares.sum(axis=1, keepdims=True) + 1e-9
        means = (shares * shadow).sum(axis=1, keepdims=True) / sizes
        spreads = np.sqrt((shares * (shadow - means) ** 2).sum(axis=1, keepdims=True) / sizes + 1e-6)
        places = np.append(shadow, np.linspace(means[0, 0], means[1, 0], 9))
        densities = sizes / len(shadow) / spreads * np.exp(-(((places - means) / spreads) ** 2) / 2) + 1e-300
        total, between = np.split(densities.sum(axis=0) / sqrt(2 * pi), [len(shadow)])
        shares = (densities / densities.sum(axis=0))[:, : len(shadow)]
    if between[[0, -1]].min() < constants.DIP_CONTRAST * between.min():
        return 0.0
    single = min(shadow.std() * sqrt(2 * pi * np.e), np.ptp(shadow))
    return sqrt(2 * max(np.log(total * single).sum() - constants.DIP_PRICE, 0))


def _body(land: Landscape, hill: Hill) -> Indices:
    """Its members without the outliers that climb to it."""
    return hill.members[land.heights[hill.members] - land.floor > log(constants.HILL_CONTRAST)]


def _along(side: Floats, own: Floats, other: Floats) -> Floats:
    """Each point's place from its own centre (0) to the other (1), with itself left out of its own."""
    offsets = side - own
    shifts = offsets / max(len(side) - 1, 1)
    axes = other - own + shifts
    return ((offsets + shifts) * axes).sum(axis=1) / np.maximum(np.square(axes).sum(axis=1), 1e-300)
