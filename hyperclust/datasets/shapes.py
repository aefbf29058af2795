"""Built-in outlines, and seeded matching problems on any outline."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from hyperclust import limits
from hyperclust.arrays import Floats, Indices
from hyperclust.display import counted, plotted
from hyperclust.errors import InputError, TooLargeError
from hyperclust.io.contours import along, trace_outline
from hyperclust.matching.points import MIN_POINTS

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# Each drawing is a closed spline through these places, written as x + yj.
_DRAWINGS = {
    "fish": [
        0 + 30j, 14 + 44j, 34 + 52j, 46 + 68j, 62 + 66j, 58 + 49j, 76 + 37j, 90 + 50j, 100 + 56j, 93 + 32j,
        99 + 10j, 88 + 16j, 76 + 26j, 56 + 15j, 52 + 2j, 40 + 11j, 18 + 13j, 5 + 21j, 12 + 27j,
    ],
    "bird": [
        0 + 62j, 12 + 68j, 22 + 76j, 34 + 68j, 42 + 56j, 54 + 76j, 78 + 96j, 76 + 70j, 64 + 44j, 82 + 34j,
        100 + 30j, 90 + 22j, 94 + 8j, 70 + 24j, 44 + 22j, 24 + 36j, 15 + 56j,
    ],
    "cat": [
        14 + 0j, 20 + 10j, 16 + 40j, 19 + 58j, 8 + 68j, 9 + 82j, 10 + 99j, 21 + 89j, 30 + 89j, 41 + 98j,
        41 + 80j, 42 + 64j, 58 + 48j, 66 + 26j, 67 + 12j, 78 + 16j, 78 + 40j, 86 + 52j, 87 + 36j, 85 + 10j,
        68 + 1j, 40 + 0j,
    ],
}  # fmt: skip
SHAPES = ("horse", *_DRAWINGS, "star")


@cache
def outline(name: str) -> Floats:
    """The corners of a built-in outline. The horse is scikit-image's (Andreas Preuss, CC0)."""
    if name == "horse":
        from skimage.data import horse

        return trace_outline(~horse())
    turn = np.linspace(0, 1, 400, endpoint=False)
    if name == "star":
        curve = (1 + 0.4 * np.cos(10 * np.pi * turn)) * 1j * np.exp(2j * np.pi * turn)
    elif name in _DRAWINGS:
        places = np.array([*_DRAWINGS[name], _DRAWINGS[name][0]])
        knots = np.append(0, np.sqrt(np.abs(np.diff(places))).cumsum())
        curve = CubicSpline(knots / knots[-1], places, bc_type="periodic")(turn)
    else:
        raise InputError(f"shape must be one of {', '.join(SHAPES)}; got {name!r}.")
    return np.column_stack([curve.real, curve.imag])


@dataclass(frozen=True, eq=False)
class MatchingScene:
    """Two point sets and the truth about them.

    Attributes:
        source: Shape (n, 2), at unit size.
        target: Shape (m, 2), its rows shuffled.
        pairs: The true pairs of rows, shape (k, 2).
        transform: The true 3 x 3 map from source to target.
    """

    source: Floats
    target: Floats
    pairs: Indices
    transform: Floats

    def __repr__(self) -> str:
        sizes = f"{len(self.source):,} and {len(self.target):,} points"
        return f"MatchingScene({sizes}, {counted(len(self.pairs), 'true pair')})"

    def plot(self) -> "Figure":
        """Both sets with their true pairs, and the source under the true map."""
        return plotted("matching_scene", self)

    def is_right(self, pairs: Indices) -> np.ndarray:
        """Which of `pairs` are true."""
        return np.isin(pairs @ [len(self.target), 1], self.pairs @ [len(self.target), 1])

    def accuracy(self, pairs: Indices) -> float:
        """The share of the true pairs that are among `pairs`."""
        return float(self.is_right(pairs).sum() / max(len(self.pairs), 1))

    def clutter_share(self, pairs: Indices) -> float:
        """The share of `pairs` that involve a point with no true partner."""
        partnered = np.isin(pairs[:, 0], self.pairs[:, 0]) & np.isin(pairs[:, 1], self.pairs[:, 1])
        return float((~partnered).sum() / max(len(pairs), 1))

    def ceiling(self) -> float:
        """The accuracy of one who knows the transform and which points have partners."""
        returned = (self.target[self.pairs[:, 1]] - self.transform[:2, 2]) @ np.linalg.inv(
            self.transform[:2, :2]
        ).T
        rows, columns = linear_sum_assignment(cdist(self.source[self.pairs[:, 0]], returned, "sqeuclidean"))
        return float((rows == columns).sum() / max(len(rows), 1))


def affine_map(
    rotation: float = 0, scale: float = 1, stretch: float = 1, shear: float = 0, mirror: bool = False
) -> Floats:
    """The 3 x 3 map that mirrors, stretches x against y, shears, scales and then turns by degrees."""
    cosine, sine = np.cos(np.radians(rotation)), np.sin(np.radians(rotation))
    axes = np.diag([(-1 if mirror else 1) * np.sqrt(stretch), 1 / np.sqrt(stretch)])
    transform = np.eye(3)
    transform[:2, :2] = scale * np.array([[cosine, -sine], [sine, cosine]]) @ [[1, shear], [0, 1]] @ axes
    return transform


def make_matching(
    shape: str | Floats = "horse",
    n_points: int = 20,
    noise: float = 0.01,
    n_clutter: int = 0,
    occlusion: float = 0.0,
    transform: Floats | None = None,
    seed: int = 0,
) -> MatchingScene:
    """Draw points at random on an outline of unit size, and make a noisy affine image of them.

    Args:
        shape: One of `SHAPES`, or the corners of a closed outline.
        n_points: The number of source points.
        noise: The standard deviation added to each coordinate before the map.
        n_clutter: How many of the target's points are replaced by uniform ones in the shape's box.
        occlusion: The share of the target's points that is cut away, from one side.
        transform: A 3 x 3 map. By default a random one of condition number under 3, mirrored half the time.
        seed: The same seed gives the same scene.
    """
    if n_points > limits.MATCHED_POINTS:
        raise TooLargeError(f"n_points must be at most {limits.MATCHED_POINTS:,}; got {n_points:,}.")
    if n_points < MIN_POINTS:
        raise InputError(f"n_points must be at least {MIN_POINTS}; got {n_points}.")
    corners = outline(shape) if isinstance(shape, str) else shape
    rng = np.random.default_rng([seed, 0])
    source = along(unit_size(corners), rng.random(n_points))
    return distort(source, noise, n_clutter, occlusion, transform, seed)


def unit_size(points: Floats) -> Floats:
    """The points moved and scaled so that their box is centred and its longer side is 1."""
    return (points - (points.min(axis=0) + points.max(axis=0)) / 2) / np.ptp(points, axis=0).max()


def distort(
    source: Floats,
    noise: float = 0.01,
    n_clutter: int = 0,
    occlusion: float = 0.0,
    transform: Floats | None = None,
    seed: int = 0,
) -> MatchingScene:
    """A matching problem on given source points. The arguments are those of `make_matching`."""
    if not 0 <= noise < np.inf:
        raise InputError(f"noise must be a finite number, at least 0; got {noise}.")
    if not 0 <= occlusion < 1:
        raise InputError(f"occlusion must be at least 0 and below 1; got {occlusion}.")
    n_visible = len(source) - int(occlusion * len(source))
    if not 0 <= n_clutter <= n_visible:
        raise InputError(f"n_clutter must be from 0 to the {n_visible} visible points; got {n_clutter}.")
    # Everything is drawn for every point, so that moving one control leaves the rest of the scene alone.
    rng = np.random.default_rng([seed, 1])
    drawn = affine_map(rng.uniform(0, 360), rng.uniform(0.6, 1.6), rng.uniform(1, 3), 0, rng.random() < 0.5)
    drawn = drawn @ affine_map(rng.uniform(0, 360))
    drawn[:2, 2] = rng.uniform(-1, 1, 2)
    transform = drawn if transform is None else transform
    moved = source + noise * rng.standard_normal(source.shape)
    clutter = rng.uniform(source.min(axis=0), source.max(axis=0), source.shape)
    depth = (source @ rng.standard_normal(2)).argsort().argsort()
    replaced_first, shuffled = rng.permutation(len(source)), rng.permutation(len(source))

    replaced = replaced_first[depth[replaced_first] < n_visible][:n_clutter]
    moved[replaced] = clutter[replaced]
    shown = shuffled[depth[shuffled] < n_visible]
    pairs = np.column_stack([shown, np.arange(n_visible)])[~np.isin(shown, replaced)]
    target = moved[shown] @ transform[:2, :2].T + transform[:2, 2]
    return MatchingScene(source, target, pairs[np.argsort(pairs[:, 0])], transform)
