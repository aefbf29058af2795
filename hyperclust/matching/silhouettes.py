"""Two whole outlines, compared after a map has aligned their landmarks."""

import numpy as np
from scipy.spatial import KDTree

from hyperclust.arrays import Floats

# Along this share of their length, two images of one figure lie within that share of its size, and a pixel.
MOST, CLOSE = 0.75, 0.012


def outline_gap(first: Floats, second: Floats, share: float = 1.0) -> float:
    """The distance within which a `share` of each outline lies of the other, over the second's size."""
    gaps = (KDTree(one).query(other)[0] for one, other in ((first, second), (second, first)))
    return float(max(np.quantile(each, share) for each in gaps) / np.ptp(second, axis=0).max())


def are_one_figure(source: Floats, target: Floats, transform: Floats) -> bool:
    """For outlines in pixels. Evenly spaced points on any two rounded ones beat chance, so this decides."""
    pixel = 1 / min(np.ptp(outline, axis=0).max() for outline in (source, target))
    return bool(outline_gap(source @ transform[:2, :2].T + transform[:2, 2], target, MOST) < CLOSE + pixel)
