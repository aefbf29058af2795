"""The connected pieces of a structure, such as a wall's runs either side of a door."""

import numpy as np
import scipy  # Its parts load on first use, which spares a short command their time.

from hyperclust.arrays import Floats, Indices

# Members part where the room between them is this many times the usual nearby, which is judged from so many
# of them. Among even random points on a line, about one gap in 30,000 is so wide.
GAP, NEARBY = 16, 21
# Pieces are found among so many members. One needs so many, and one in so many of all; fewer are strays.
LINKED, FEWEST, FEWEST_SHARE = 1_000, 4, 40


def pieces(positions: Floats, noise: float) -> list[Indices]:
    """The members of each piece, given their positions on the model as columns. Strays are in none."""
    dimension, n = positions.shape
    if n <= 2 * FEWEST:
        return [np.arange(n)]
    labels = _runs(positions[0], noise) if dimension == 1 else _patches(positions.T, noise)
    sizes = np.bincount(labels)
    kept = np.flatnonzero(sizes >= min(max(FEWEST, n / FEWEST_SHARE), sizes.max()))
    return [np.flatnonzero(labels == label) for label in kept]


def _runs(along: Floats, noise: float) -> Indices:
    order = np.argsort(along, kind="stable")
    gaps, is_first = np.diff(along[order]), np.zeros(len(along), bool)
    room = np.convolve(gaps, [0.5, 0.5])
    for gap in np.flatnonzero(gaps > max(GAP * np.median(room) / 2, GAP * noise / 2)):
        first = np.clip(gap - NEARBY // 2, 0, max(len(room) - NEARBY, 0))
        is_first[gap + 1] = gaps[gap] > GAP * np.median(room[first : first + NEARBY])
    labels = np.empty(len(along), np.int64)
    labels[order] = is_first.cumsum()
    return labels


def _patches(points: Floats, noise: float) -> Indices:
    """Delaunay's edges join a scan's profiles, however much closer the points within one are."""
    linked = points[:: 1 + len(points) // LINKED]
    starts, heads = scipy.spatial.Delaunay(linked, qhull_options="QJ").vertex_neighbor_vertices
    tails, tree = np.repeat(np.arange(len(linked)), np.diff(starts)), scipy.spatial.KDTree(linked)
    lengths = np.linalg.norm(linked[tails] - linked[heads], axis=1)
    room = np.bincount(tails, lengths, len(linked)) / np.maximum(np.diff(starts), 1)
    usual = np.median(room[tree.query(linked, min(NEARBY, len(linked)))[1]], axis=1)
    reach = np.maximum(GAP**0.5 * usual, GAP * noise / 2)
    short = lengths <= np.maximum(reach[tails], reach[heads])
    labels = scipy.sparse.csgraph.connected_components(
        scipy.sparse.coo_array((short[short], (tails[short], heads[short])), (len(linked),) * 2)
    )[1]
    if len(linked) == len(points):
        return labels
    distances, nearest = tree.query(points)
    # A stray that was not among those linked is a piece of its own.
    return np.where(distances <= reach[nearest], labels[nearest], len(linked) + np.arange(len(points)))
