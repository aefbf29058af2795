"""The result of matching two point sets."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from hyperclust.arrays import Floats, Indices
from hyperclust.display import plotted

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False)
class Match:
    """Which points correspond, and under which map.

    Attributes:
        pairs: Source rows and their target rows, one to one, shape (m, 2). Empty when there is no match.
        transform: The homogeneous map from source to target: of least squares on the pairs, or between two
            samples of one curve, on the curves. None when there is no match.
        score: f(x) at the maximizer that the match started as, or 0 when there is no match.
        core: The maximizer's support, as pairs of rows.
        weights: x on the core.
        significance: By how many powers of ten the evidence passes what is asked of a match; below 0,
            chance explains the pairs. A tolerance that thins them leaves it as it is. When
            there is no match, that of the best pairs found.
        sigma: The σ_d used, in the source's units of area, or unless the map is affine, of length.
        epsilon: The ε used.
        points: The source and the target.
        ties: Other maps that were found to fit as well, as for a symmetric shape.
    """

    pairs: Indices
    transform: Floats | None
    score: float
    core: Indices
    weights: Floats
    significance: float
    sigma: float
    epsilon: float
    points: tuple[Floats, Floats]
    ties: tuple[Floats, ...] = ()

    def __repr__(self) -> str:
        return f"Match({self.summary.removesuffix('.')})"

    def plot(self) -> "Figure":
        """Both sets with a line for each pair, and the source mapped onto the target."""
        return plotted("match", self)

    @property
    def found(self) -> bool:
        return len(self.pairs) > 0

    @property
    def determinant(self) -> float | None:
        """The transform's determinant: the ratio of areas, negative for a mirror image."""
        return None if self.transform is None else float(np.linalg.det(self.transform[:-1, :-1]))

    def apply(self, points: Floats) -> Floats:
        """Where the transform takes these source points; NaN when there is no match."""
        if self.transform is None:
            return np.full(np.shape(points), np.nan)
        return np.asarray(points) @ self.transform[:-1, :-1].T + self.transform[:-1, -1]

    @property
    def summary(self) -> str:
        """The outcome in a sentence or two."""
        if self.determinant is None:
            if self.significance > 0:
                return f"No match within σ_d = {self.sigma:.3g}: the sets do correspond, but less exactly."
            return "No match: no map that was tried brings the sets closer than chance would."
        mirror = " (a mirror image, unless the shape is symmetric)" if self.determinant < 0 else ""
        doubt = "" if self.significance > 0 else " They fit no better than chance would."
        doubt += f" It is a tie: {len(self.ties)} other map(s) fit as well." * bool(self.ties)
        return f"{len(self.pairs)} pairs under a map of determinant {self.determinant:.4g}{mirror}.{doubt}"
