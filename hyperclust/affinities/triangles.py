"""The affinity of three candidate matches: an affine map scales every triangle's area alike."""

import numpy as np

from hyperclust.affinities.base import ScaledAffinity
from hyperclust.arrays import Floats, Indices, kernel


class TriangleAffinity(ScaledAffinity):
    """Vertex v is a candidate match: source point `candidates[v, 0]` with target point `candidates[v, 1]`.

    For three candidates d = S - S′/det A, where S and S′ are the areas of their triangles in the
    source and in the target. Areas are signed, so a mirror image is a negative determinant.
    Candidates that share a point weigh zero. σ_d is in the source's units of area.
    """

    order, survives_sampling = 3, False

    def __init__(
        self, source: Floats, target: Floats, candidates: Indices, determinant: float, sigma: float
    ) -> None:
        self.candidates = np.ascontiguousarray(candidates, np.int64)
        self.n_vertices = len(candidates)
        self.determinant = determinant
        self.sigma = sigma
        # Dividing one axis of the target by det A divides all its areas.
        self._corners = np.hstack([source[candidates[:, 0]], target[candidates[:, 1]] / [determinant, 1]])

    def coordinates(self) -> Floats:
        return self.candidates[:, ::-1].astype(float)

    def squared_dissimilarities(self, tuples: Indices) -> Floats:
        return _of_triples(self._corners, self.candidates, np.ascontiguousarray(tuples, np.int64))

    def extensions(self, tuples: Indices, vertices: Indices) -> Floats:
        pairs = np.ascontiguousarray(tuples, np.int64)
        corners, ends = self._corners[vertices].T.copy(), self.candidates[vertices].T.copy()
        return self.decay(_of_extensions(self._corners[pairs], self.candidates[pairs], corners, ends))


@kernel
def _of_triples(corners: Floats, ends: Indices, triples: Indices) -> Floats:
    squared = np.empty(len(triples))
    for row in range(len(triples)):
        a, b, c = triples[row, 0], triples[row, 1], triples[row, 2]
        gap, shared = 0.0, False
        for side in range(2):
            x, y = 2 * side, 2 * side + 1
            area = (corners[b, x] - corners[a, x]) * (corners[c, y] - corners[a, y])
            area -= (corners[b, y] - corners[a, y]) * (corners[c, x] - corners[a, x])
            gap = area - gap
            shared |= (ends[a, side] == ends[b, side]) | (ends[a, side] == ends[c, side])
            shared |= ends[b, side] == ends[c, side]
        squared[row] = np.inf if shared else gap * gap / 4
    return squared


@kernel
def _of_extensions(pair_corners: Floats, pair_ends: Indices, corners: Floats, ends: Indices) -> Floats:
    """With two candidates fixed, d is linear in the third one's coordinates, and the loop vectorizes."""
    squared = np.empty((len(pair_ends), ends.shape[1]))
    for row in range(len(pair_ends)):
        a, b = pair_corners[row, 0], pair_corners[row, 1]
        x, y, u, v = a[0], a[1], a[2], a[3]
        dx, dy, du, dv = b[0] - x, b[1] - y, b[2] - u, b[3] - v
        i, j, p, q = pair_ends[row, 0, 0], pair_ends[row, 1, 0], pair_ends[row, 0, 1], pair_ends[row, 1, 1]
        for c in range(ends.shape[1]):
            gap = dx * (corners[1, c] - y) - dy * (corners[0, c] - x)
            gap -= du * (corners[3, c] - v) - dv * (corners[2, c] - u)
            shared = (i == j) | (p == q) | (ends[0, c] == i) | (ends[0, c] == j)
            shared |= (ends[1, c] == p) | (ends[1, c] == q)
            squared[row, c] = np.inf if shared else gap * gap / 4
    return squared
