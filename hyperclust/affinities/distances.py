"""The affinity of two candidate matches: a rigid map keeps every distance."""

import numpy as np
from scipy.spatial.distance import cdist

from hyperclust.affinities.base import ScaledAffinity
from hyperclust.arrays import Floats, Indices


class DistanceAffinity(ScaledAffinity):
    """Vertex v is a candidate match: source point `candidates[v, 0]` with target point `candidates[v, 1]`.

    For two candidates d = ‖p − q‖ − ‖p′ − q′‖/s, for the map's scale s: the paper's method at k = 2.
    Candidates that share a point weigh zero. σ_d is in the source's units of length.
    """

    order, survives_sampling = 2, False

    def __init__(
        self, source: Floats, target: Floats, candidates: Indices, determinant: float, sigma: float
    ) -> None:
        self.candidates = np.ascontiguousarray(candidates, np.int64)
        self.n_vertices, self.determinant, self.sigma = len(candidates), determinant, sigma
        self._ends = source[candidates[:, 0]], target[candidates[:, 1]] / determinant ** (1 / source.shape[1])

    def coordinates(self) -> Floats:
        return self.candidates[:, ::-1].astype(float)

    def squared_dissimilarities(self, tuples: Indices) -> Floats:
        first, second = np.asarray(tuples).T
        here, there = (np.linalg.norm(points[first] - points[second], axis=1) for points in self._ends)
        return np.where(
            (self.candidates[first] == self.candidates[second]).any(axis=1), np.inf, (here - there) ** 2
        )

    def extensions(self, tuples: Indices, vertices: Indices) -> Floats:
        here, there = (cdist(points[tuples[:, 0]], points[vertices]) for points in self._ends)
        squared = np.square(here - there)
        for ends in self.candidates.T:
            squared[ends[tuples] == ends[vertices]] = np.inf
        return self.decay(squared)
