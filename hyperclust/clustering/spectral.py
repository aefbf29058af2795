"""Partitions of a dense graph by its top normalized eigenvectors (Ng, Jordan and Weiss 2001)."""

import numpy as np
from scipy.linalg import eigh

from hyperclust.arrays import Floats, Indices, kernel

RESTARTS = 10


def top_eigenvectors(weights: Floats, count: int) -> Floats:
    """As columns, the highest last."""
    n, scales = len(weights), weights.sum(axis=1) ** -0.5
    return eigh(weights * np.outer(scales, scales), subset_by_index=[n - count, n - 1], check_finite=False)[1]


def partition(vectors: Floats, rng: np.random.Generator) -> Indices:
    """As many parts as there are vectors, at most: k-means on the rows' directions."""
    directions = np.ascontiguousarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-300))
    runs = [_k_means(directions, draws) for draws in rng.random((RESTARTS, vectors.shape[1]))]
    # Rounding keeps the choice between equal runs from turning on the last bits of the eigenvectors.
    return min(runs, key=lambda run: round(run[1], 9))[0]


@kernel
def _k_means(points: Floats, draws: Floats) -> tuple[Indices, float]:
    """Lloyd's algorithm from k-means++ centres, picked by the uniform `draws`; the labels and their cost.

    Ten restarts on 150 points take a fortieth of the time of scikit-learn's `KMeans`, which is all set-up.
    """
    n, width = points.shape
    centres, labels, nearest = np.zeros((len(draws), width)), np.zeros(n, np.int64), np.full(n, 4.0)
    previous = np.inf
    for sweep in range(100):
        for centre in range(len(draws)):
            if sweep == 0:
                pick, remaining = 0, draws[centre] * nearest.sum() - nearest[0]
                while remaining > 0 and pick < n - 1:
                    pick += 1
                    remaining -= nearest[pick]
                for axis in range(width):
                    centres[centre, axis] = points[pick, axis]
            for i in range(n):
                squared = 0.0
                for axis in range(width):
                    squared += (points[i, axis] - centres[centre, axis]) ** 2
                if centre == 0 or squared < nearest[i]:
                    labels[i], nearest[i] = centre, squared
        if nearest.sum() >= previous:
            break
        previous = nearest.sum()
        sizes, centres = np.zeros(len(draws)), np.zeros_like(centres)
        for i in range(n):
            sizes[labels[i]] += 1
        for i in range(n):
            for axis in range(width):
                centres[labels[i], axis] += points[i, axis] / sizes[labels[i]]
    return labels, previous
