"""Two photographs to matches, for the "homography" and "fundamental" affinities."""

from dataclasses import dataclass

import numpy as np
from skimage.color import rgb2gray
from skimage.feature import SIFT
from sklearn.metrics.pairwise import euclidean_distances

from hyperclust.arrays import Floats
from hyperclust.errors import InputError

# Shrink a larger photograph to this longest side first: `decode_image(..., max_side=FEATURE_SIDE)`.
FEATURE_SIDE = 1024
# A photograph with fewer pixels is searched at twice its size, for its finer features.
SMALL = 320_000
SHORTEST_SIDE = 32
MAX_FEATURES = 5_000


@dataclass(frozen=True, eq=False)
class Features:
    """A photograph's keypoints: x, y in pixels, shape (n, 2), and their descriptors, shape (n, 128)."""

    points: Floats
    descriptors: Floats


def find_features(photo: Floats) -> Features:
    """The largest `MAX_FEATURES` SIFT keypoints of a photograph of shape (h, w) or (h, w, 3), in [0, 1]."""
    grey = (rgb2gray(photo) if photo.ndim == 3 else photo).astype(np.float32)
    none = Features(np.empty((0, 2)), np.empty((0, 128)))
    if min(grey.shape) < SHORTEST_SIDE or not np.ptp(grey):
        return none
    upsampling = 2 if grey.size < SMALL else 1
    sift = SIFT(upsampling=upsampling, c_dog=0.006)
    try:
        sift.detect_and_extract((grey - grey.min()) / np.ptp(grey))
    except RuntimeError:  # scikit-image's way to say that it found nothing.
        return none
    kept = np.argsort(-sift.sigmas, kind="stable")[:MAX_FEATURES]
    # Square roots turn the Euclidean distance into Hellinger's, which suits histograms better.
    counts = sift.descriptors[kept].astype(np.float32)
    descriptors = np.sqrt(counts / counts.sum(axis=1, keepdims=True).clip(min=1))
    return Features(sift.positions[kept, ::-1].astype(np.float64), descriptors)


def match_features(first: Features, second: Features, ratio: float = 0.85) -> Floats:
    """Rows x1, y1, x2, y2 for the keypoints that are each other's nearest in appearance.

    A match is kept if its distance is under `ratio` times that of the runner-up (Lowe's test).
    A higher ratio gives more right matches, and many more wrong ones.

    One matrix product does this 3.6 times as fast as scikit-image's `match_descriptors` (3,000 a side).
    """
    if not 0 < ratio <= 1:
        raise InputError(f"ratio must be above 0 and at most 1; got {ratio}.")
    if min(len(first.points), len(second.points)) < 2:
        return np.empty((0, 4))
    distances = euclidean_distances(first.descriptors, second.descriptors)
    rows, nearest = np.arange(len(distances)), distances.argmin(axis=1)
    mutual = distances.argmin(axis=0)[nearest] == rows
    best = distances[rows, nearest]
    distances[rows, nearest] = np.inf
    kept = mutual & (best <= ratio * distances.min(axis=1))
    # A keypoint with two orientations is listed twice, and would count twice.
    return np.unique(np.hstack([first.points[kept], second.points[nearest[kept]]]), axis=0)
