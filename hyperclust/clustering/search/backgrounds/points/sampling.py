"""Which points to look at first, and how finely they can be trusted."""

import numpy as np

from hyperclust.affinities.rounding import intervals
from hyperclust.arrays import Floats, Indices, kernel
from hyperclust.clustering.search import constants


def column_units(columns: Floats, origin: Floats) -> Floats:
    """Each column's range, without its few farthest values."""
    spaced = columns[:, :: 1 + columns.shape[1] // (2 * constants.FITTED)]
    n = spaced.shape[1]
    cut = min(max(2, n // constants.TRIMMED), n // 8)
    ordered = np.sort(spaced, axis=1)
    for values in ordered:
        # A code for "missing", such as -999, is one far value however often it comes.
        others = values[(values > values[0]) & (values < values[-1])]
        if 2 * len(others) > n and (span := others[-1] - others[0]):
            values[(values < others[0] - constants.FAR_CODE * span)] = others[0]
            values[(values > others[-1] + constants.FAR_CODE * span)] = others[-1]
    inner, whole = ordered[:, n - 1 - cut] - ordered[:, cut], ordered[:, -1] - ordered[:, 0]
    # A column that varies only by the rounding of floats is constant.
    least = 8 * np.spacing(abs(origin) + whole)
    return np.where(inner > least, inner, np.where(whole > least, whole, whole.max() or 1))


def fair_sample(columns: Floats, limit: int, is_rounded: bool = True) -> Indices:
    """Up to `limit` vertices, in an order of which any prefix is a fair sample.

    The order comes from the points' ranks, so it is the same in any units and any order of rows.
    A point or two far from all others are left out: they could be no structure, and would change it.
    So are copies of a point, unless the data `is_rounded` so coarsely that points must coincide.
    """
    chosen = _distinct(columns, limit)
    if is_rounded and len(chosen) < min(limit, columns.shape[1]):
        chosen = _with_copies(columns, limit) if _is_coarse(columns.take(chosen, axis=1)) else chosen
    distances = _distances_from_middle(columns.take(chosen, axis=1))
    strays = distances > constants.STRAY * np.partition(distances, len(distances) // 2)[len(distances) // 2]
    chosen = chosen[~strays] if strays.sum() <= 2 < len(chosen) // 4 else chosen
    return shuffled(columns, chosen)


def shuffled(columns: Floats, vertices: Indices) -> Indices:
    """The vertices in a random order that depends only on their points' ranks."""
    return np.random.default_rng(0).permutation(vertices[np.lexsort(columns[:4].take(vertices, axis=1))])


def sample_with_copies(columns: Floats, limit: int) -> Indices:
    """`fair_sample` where a pile of equal points is evidence, unless most points come in piles."""
    rows, ranks, counts = _copies(columns, limit)
    distinct = rows[ranks == 0]
    if len(distinct) < len(rows) and len(distinct) > constants.PILES:
        own = counts[ranks == 0]
        rows = rows[
            ranks
            < counts
            // (np.gcd.reduce(own) if _is_coarse(columns[:, distinct]) else np.ceil(own.mean() - 0.1))
            + (ranks == 0)
        ]
    return shuffled(columns, rows)


def _is_coarse(distinct: Floats) -> bool:
    return bool((intervals(distinct) > 0).mean(axis=1).min() > constants.COARSE)


def _with_copies(columns: Floats, limit: int) -> Indices:
    """Copies count, but not those of a table that was pasted twice, nor of a reading that got stuck."""
    rows, ranks, counts = _copies(columns, limit)
    counts //= np.gcd.reduce(counts)
    return rows[ranks < np.minimum(counts, np.quantile(counts[ranks == 0], 0.99, method="lower"))]


def _copies(columns: Floats, limit: int) -> tuple[Indices, Indices, Indices]:
    """Up to `limit` rows, each one's place among those equal to it, and their number."""
    n = columns.shape[1]
    rows = np.arange(n) if n <= limit else np.random.default_rng(0).choice(n, limit, replace=False)
    keys = _hashes(columns.take(rows, axis=1).view(np.uint64))
    order = np.argsort(keys)
    _, firsts, counts = np.unique(keys[order], return_index=True, return_counts=True)
    return rows[order], np.arange(len(rows)) - firsts.repeat(counts), counts.repeat(counts)


def _distinct(columns: Floats, limit: int) -> Indices:
    """The distinct points with the lowest hashes."""
    keys = _hashes(columns.view(np.uint64))
    n_wanted = 2 * limit
    while True:
        # The keys are uniform, so a threshold selects the first few without sorting them all.
        candidates = np.flatnonzero(keys <= min(2**64 * n_wanted // len(keys), 2**64 - 1))
        distinct = candidates[np.unique(keys[candidates], return_index=True)[1]]
        if len(distinct) >= limit or n_wanted >= len(keys):
            return distinct[:limit]
        n_wanted *= 4


def tiles(columns: Floats, size: int) -> list[Indices]:
    """The points, halved along their widest coordinate until no part has more than `size`."""
    done, waiting = list[Indices](), list[Indices]([np.arange(columns.shape[1])])
    while waiting:
        if len(tile := waiting.pop()) <= size:
            done.append(tile)
        else:
            places = columns.take(tile, axis=1)
            waiting += np.array_split(
                tile[np.argpartition(places[np.ptp(places, axis=1).argmax()], len(tile) // 2)], 2
            )
    return done


def _distances_from_middle(columns: Floats) -> Floats:
    half = columns.shape[1] // 2
    return np.sqrt(np.square(columns - np.partition(columns, half, axis=1)[:, half, None]).sum(axis=0))


def radius(columns: Floats) -> float:
    """The distance from the points' middle within which nine tenths lie."""
    rank = 9 * columns.shape[1] // 10
    return float(np.partition(_distances_from_middle(columns), rank)[rank])


def least_noise(origin: Floats, columns: Floats) -> float:
    """The noise that rounding alone adds. Without it, every row of a pixel grid is a perfect line."""
    rounding = 4 * np.spacing(np.abs(origin).max())
    return max(_lattice_step(np.sort(columns, axis=1)) / 12**0.5, 1e-7 * radius(columns), rounding, 1e-100)


@kernel
def _lattice_step(ascending: Floats) -> float:
    """The finest step of a lattice that holds all the points and repeats values on every axis, or 0."""
    finest = np.inf
    for values in ascending:
        step, n_repeats = np.inf, 0
        for i in range(1, len(values)):
            if values[i] - values[i - 1] > 1e-9 * (abs(values[i]) + abs(values[i - 1])):
                step = min(step, values[i] - values[i - 1])
            else:
                n_repeats += 1
        n_off_lattice = 0
        for i in range(1, len(values)):
            steps = (values[i] - values[i - 1]) / step
            n_off_lattice += abs(steps - np.rint(steps)) > 0.1
        if n_repeats == 0 or n_off_lattice > 0.1 * (len(values) - n_repeats):
            return 0.0
        finest = min(finest, step)
    return finest if finest < np.inf else 0.0


@kernel
def _hashes(bits: Indices) -> Indices:
    keys = np.zeros(bits.shape[1], np.uint64)
    for axis in range(len(bits)):
        for i in range(len(keys)):
            key = keys[i] + np.uint64(0x9E3779B97F4A7C15)
            # Negative zero is zero.
            key += bits[axis, i] if bits[axis, i] << np.uint64(1) else np.uint64(0)
            for _ in range(2):
                key = (key ^ (key >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
            keys[i] = key ^ (key >> np.uint64(29))
    return keys
