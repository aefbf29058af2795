"""The k-subsets of a set: all of them, or a fixed even sample."""

from math import comb

import numpy as np

from hyperclust.arrays import Indices, kernel


def subsets(n: int, k: int, limit: int) -> tuple[Indices, float]:
    """Return at most `limit` k-subsets of range(n), one a row, and how many subsets each row stands for.

    A sample depends on n, k and the limit alone, so sums over it repeat exactly. It is cut from
    whole permutations, so that no element is drawn more often than another.
    """
    total = comb(n, k)
    if total <= limit:
        return _all_subsets(n, k, total), 1.0
    per_permutation = n // k
    permutations = np.tile(np.arange(n), (-(-limit // per_permutation), 1))
    np.random.default_rng([n, k]).permuted(permutations, axis=1, out=permutations)
    return permutations[:, : per_permutation * k].reshape(-1, k)[:limit], total / limit


@kernel
def _all_subsets(n: int, k: int, total: int) -> Indices:
    rows = np.empty((total, k), np.int64)
    current = np.arange(k)
    for row in range(total):
        for slot in range(k):
            rows[row, slot] = current[slot]
        moving = k - 1
        while moving > 0 and current[moving] == n - k + moving:
            moving -= 1
        current[moving] += 1
        for slot in range(moving + 1, k):
            current[slot] = current[slot - 1] + 1
    return rows
