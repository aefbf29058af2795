"""Rounded measurements. A value that repeats in its column stands for an interval."""

import numpy as np
import scipy  # Its parts load on first use, which spares a short command their time.

from hyperclust.arrays import UNUSUAL_SEED, Floats

# Two values alone are two exact levels, unless their gap is under this share of the widest column's range.
FINE_GAP = 0.05
# Where few values repeat, the step is the smallest gap among so many values on either side.
NEARBY_LEVELS = 10
# One of up to so many levels fixes another column, if that steps by so many times its median scatter.
FEW_LEVELS, STEP_OVER_SCATTER = 30, 5.0


def intervals(columns: Floats, two_levels: bool = True) -> Floats:
    """For each entry, how far its interval reaches to either side: half-way to the nearest other value.

    That is 0 for a value which only one distinct point has. Without `two_levels`, a column needs three.
    """
    reaches, ordered = np.zeros(columns.shape), np.sort(columns, axis=1)
    # Values that differ in their last digits only, as after a change of units, are one value.
    is_new = np.diff(ordered, axis=1) > 1e-12 * abs(ordered).max(axis=1, keepdims=True, initial=0)
    if is_new.all():
        return reaches
    levels = [values[np.append(True, new)] for values, new in zip(ordered, is_new, strict=True)]
    codes = np.array(
        [each.searchsorted(values, "right") - 1 for each, values in zip(levels, columns, strict=True)]
    )
    by_point = codes.take(np.lexsort(codes), axis=1)
    distinct = by_point[:, np.append(True, np.diff(by_point, axis=1).any(axis=0))]
    fine = FINE_GAP * np.ptp(columns, axis=1).max() * two_levels
    for reach, each, code, held in zip(reaches, levels, codes, distinct, strict=True):
        if len(each) > 2 or 0 < np.ptp(each) < fine:
            gaps = np.diff(each, prepend=-np.inf, append=np.inf)
            # With one column, every repeat is a repeated point.
            repeats = np.bincount(code if len(columns) == 1 else held) > 1
            # Rounding makes a run of such values. One alone may be a true level, far from all others.
            is_alone = ~(np.append(repeats[1:], False) | np.append(False, repeats[:-1]))
            steps = np.where(
                is_alone,
                scipy.ndimage.minimum_filter1d(gaps, 2 * NEARBY_LEVELS)[1:],
                np.minimum(gaps[:-1], gaps[1:]),
            )
            reach[:] = (steps / 2 * repeats)[code]
    return reaches


def dithered(columns: Floats, reaches: Floats) -> Floats:
    """Each value moved to a random place in its interval, so that levels of rounding are no structures."""
    if not reaches.any():
        return columns
    return columns + reaches * np.random.default_rng(UNUSUAL_SEED).uniform(-1, 1, columns.shape)


def along_trends(columns: Floats, moved: Floats) -> Floats:
    """The `dithered` points, with any column that a rounded one nearly fixes moved along with it.

    Replicates at a few settings would otherwise become a staircase, whose steps are thinner than its line.
    """
    followed = moved.copy()
    for values, shifts in zip(columns, moved - columns, strict=True):
        levels, codes = np.unique(values, return_inverse=True)
        if not (shifts.all() and 3 <= len(levels) <= FEW_LEVELS):
            continue
        middles = np.array([np.median(columns[:, codes == code], axis=1) for code in range(len(levels))]).T
        scatter = np.median(abs(columns - middles[:, codes]), axis=1)
        is_fixed = (scatter > 0) & (STEP_OVER_SCATTER * scatter < np.median(abs(np.diff(middles)), axis=1))
        followed[is_fixed] += np.gradient(middles, levels, axis=1)[is_fixed][:, codes] * shifts
    return followed
