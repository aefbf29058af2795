"""Two samples of one outline, or two scans of one room, aligned though no points correspond.

Each set is joined up into a curve. A map is good as far as the points of each set lie on the other's
curve as closely as that curve's own points do.
"""

from dataclasses import dataclass
from math import log, pi

import numpy as np
from scipy.spatial.distance import cdist

from hyperclust.arrays import Floats, Indices
from hyperclust.matching.curves import BY_CHANCE, STRAY, Curve, changed, joined, own_misses, slide, slide_all
from hyperclust.matching.growth import Sides
from hyperclust.matching.points import PointSet, far_apart, homogeneous

# A curve has at least so many points, and is thinned to so many. Maps are first tried on a rough curve of
# so many, and with so many of those.
FEWEST, MOST, ROUGH, SCOUTED = 30, 400, 100, 28
# On a curve, the typical point misses the chord between its neighbours by under this share of its length.
STRAIGHT = 0.16
# So many starts. Each stage keeps so many, makes so many shaken copies of each, and takes so many points.
STARTS, STAGES = 600, ((40, 1, ROUGH), (8, 6, ROUGH), (5, 4, 2 * ROUGH), (5, 1, MOST))
# If neither curve has a part hidden, their frames differ by little more than a turn, and these are enough.
WHOLE_STARTS, WHOLE_STAGES = 96, ((8, 1, ROUGH), (5, 1, MOST))
# In a match, only this share of one set is off the other's curve, and the two sets' points have so many nats
# of evidence each. Of different MPEG-7 outlines, fewer than one pair in a hundred reach that.
FEW_STRAY, ONE_CURVE = 0.02, 1.15
# A map with this share of the best one's evidence fits as well, if it puts the points this far elsewhere.
TIE, ELSEWHERE = 0.9, 0.3
_KINDS = {"affine": 6, "similarity": 4, "rigid": 3}


def _framed(side: PointSet, whiten: bool) -> tuple[Floats, Floats] | None:
    """If the points lie along curves: some that cover them, and the map to their frame from the side's.

    There the curve, by its length and not by its points, has its middle at 0 and unit spread.
    """
    if len(side) < FEWEST or side.dimension > 2:
        return None
    points = side.points[far_apart(side.points, MOST)]
    ways, spans, _ = own_misses(points, ends := joined(points))
    if len(spans) < 0.6 * len(points) or np.quantile(abs(ways) / spans, 0.4) > STRAIGHT:
        return None
    weights = np.bincount(
        ends.ravel(), np.linalg.norm(np.subtract(*points[ends.T]), axis=1).repeat(2), len(points)
    )
    centre, spread = np.average(points, 0, weights), np.cov(points.T, aweights=weights, bias=True)
    spread = spread + 1e-9 * np.eye(2) if whiten else np.eye(2) * np.trace(spread) / 2
    linear = np.linalg.inv(np.linalg.cholesky(spread))
    return (points - centre) @ linear.T, homogeneous(np.column_stack([linear, -linear @ centre]))


@dataclass(frozen=True, eq=False)
class Overlay:
    """The best map between two curves.

    Attributes:
        map: Shape (2, 3), between the sides' frames.
        significance: In powers of ten; above 0, the curves are one.
        ties: Other maps that fit as well.
    """

    map: Floats
    significance: float
    ties: list[Floats]


def overlay(
    sides: Sides, known: Floats | None, determinant: float | None, rng: np.random.Generator, are_whole: bool
) -> Overlay | None:
    """The best of many local fits, if both sides are curves. A `known` map is one of the starts."""
    is_affine, kind = sides.transform == "affine", _KINDS[sides.transform]
    first, second = (_framed(side, is_affine) for side in (sides.source, sides.target))
    if first is None or second is None:
        return None
    (source, here), (target, there) = first, second
    scale = sides.scale and sides.scale * there[0, 0] / here[0, 0]
    n_starts, stages = (WHOLE_STARTS, WHOLE_STAGES) if are_whole else (STARTS, STAGES)
    maps = _turns(n_starts // (2 - is_affine), is_affine, scale or 1)
    maps = maps if are_whole else _shaken(maps, 1, kind, rng)
    if determinant:
        maps = maps[np.linalg.det(maps[:, :, :2]) * determinant > 0]

    def curves(count: int, n_probes: int | None = None) -> tuple[Curve, Curve]:
        return Curve.of(source[:count], n_probes), Curve.of(target[:count], n_probes)

    scores = slide_all(maps, *curves(ROUGH, SCOUTED), kind, 7, 0.25, 0.06)
    for stage, (count, copies, size) in enumerate(stages):
        maps = maps[_distinct(maps, scores, 0.08)[:count]]
        if known is not None and not stage:
            maps = np.vstack([maps, [(there @ homogeneous(known) @ np.linalg.inv(here))[:2]]])
        maps = np.vstack([maps, _shaken(maps.repeat(copies - 1, axis=0), 0.3 / (stage or 1), kind, rng)])
        scores = slide_all(maps, *(finest := curves(size)), kind, 12, 0.08, 0.0)
    if not np.isfinite(scores.max()):
        return None
    order = _distinct(maps, scores, ELSEWHERE)
    tied = order[scores[order] >= scores.max() - (1 - TIE) * abs(scores.max())]
    slide(maps[tied[0]].copy(), *finest, kind, 0, 0.0, 0.0, misses := np.zeros((2, 2, MOST)))
    best, *ties = (np.linalg.solve(there, homogeneous(each) @ here)[:2] for each in maps[tied])
    return Overlay(best, _significance([misses[0, :, : len(source)], misses[1, :, : len(target)]]), ties)


def _significance(sides: list[Floats]) -> float:
    """From each side's misses and those expected. One set must lie nearly all on the other's curve.

    Its points follow Student's law of three degrees there, which forgives less than the fit's Cauchy.
    """

    def evidence(side: Floats, stray: float) -> float:
        misses, expected = side
        return float(
            np.log(
                stray + (1 - stray) * BY_CHANCE / expected / (1 + (misses / expected) ** 2 / 3) ** 2
            ).mean()
        )

    total = max(evidence(inner, FEW_STRAY) + evidence(outer, STRAY) for inner, outer in (sides, sides[::-1]))
    return (total - ONE_CURVE) * min(side.shape[1] for side in sides) / log(10)


def _turns(count: int, mirrors: bool, scale: float) -> Floats:
    angles, signs = (
        np.linspace(0, 2 * pi, count, endpoint=False),
        np.where(mirrors * np.arange(count) % 2, -1, 1),
    )
    cosines, sines, zeros = scale * np.cos(angles), scale * np.sin(angles), np.zeros(count)
    return (
        np.array([[cosines, -signs * sines, zeros], [sines, signs * cosines, zeros]])
        .transpose(2, 0, 1)
        .copy()
    )


def _shaken(maps: Floats, force: float, kind: int, rng: np.random.Generator) -> Floats:
    """The maps, each changed at random within its kind: some a little, and some as a hidden part would."""
    draws = rng.normal(size=(len(maps), 6)) * force * rng.uniform(0, 1, (len(maps), 1))
    changes = np.zeros((len(maps), 6))
    changes[:, :kind] = draws[:, :kind] * [0.5, 0.5, 0.2, 0.25, 0.25, 0.25][:kind]
    return np.array([changed(each, change) for each, change in zip(maps, changes, strict=True)]).reshape(
        -1, 2, 3
    )


def _distinct(maps: Floats, scores: Floats, apart: float) -> Indices:
    """Best first, without those that lie within `apart` of a better one."""
    order = np.argsort(-scores, kind="stable")[:400]
    flat = maps[order].reshape(-1, 6)
    return order[~np.tril(cdist(flat, flat) < apart, -1).any(axis=1)]
