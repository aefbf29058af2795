"""Small dense places in large data, which a sample of it would miss."""

from collections.abc import Iterator
from math import log

import numpy as np
from scipy.special import gammainc

from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.search import constants

# A cell is compared with the block of so many cells a side that it lies in.
BLOCK = 4


def hotspots(columns: Floats) -> Iterator[Indices]:
    """The points round each cell of a grid that holds far more than the cells about it, the fullest first."""
    places, n = columns[:3], columns.shape[1]
    low, high = np.quantile(places[:, :2_000], [0.001, 0.999], axis=1)[..., None]
    places = ((places - low) / np.maximum(high - low, 1e-300)).clip(0, 1 - 1e-9)
    found = []
    for per_cell in (1, 8):
        blocks = max(1, round((n / per_cell) ** (1 / len(places)) / BLOCK))
        cells = (places * blocks * BLOCK).astype(np.int64)
        keys, coarse = (
            np.ravel_multi_index(tuple(cells // side), (blocks * BLOCK // side,) * len(cells))
            for side in (1, BLOCK)
        )
        counts = np.bincount(keys)[keys]
        expected = np.maximum(
            (np.bincount(coarse)[coarse] - counts + 1) / (BLOCK ** len(cells) - 1), per_cell / 2
        )
        full = np.flatnonzero(counts > expected + 4 * np.sqrt(expected))
        surprise = -np.log(gammainc(counts[full], expected[full]) + 1e-300)
        found += [
            (each, point)
            for each, point in zip(surprise.tolist(), full.tolist(), strict=True)
            if each > log(n)
        ]
    is_seen = np.zeros(n, bool)
    for _, point in sorted(found, reverse=True):
        if not is_seen[point]:
            distances = np.square(places - places[:, point, None]).sum(axis=0)
            near = np.argpartition(distances, min(constants.NEARBY, n - 1))[: constants.NEARBY]
            is_seen[near] = True
            yield np.sort(near)
