"""What a clustering returns."""

from dataclasses import dataclass
from typing import Any

from hyperclust.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class Cluster:
    """One group of rows. Clusters may overlap.

    Attributes:
        members: Row indices, ascending.
        model: The fitted line, plane, ... with its extent, or None.
        core: The support of the maximizer that the cluster started as. None for clique averaging.
        weights: The maximizer x on the core.
        score: f(x).
        significance: -log10 of the number of such clusters to expect by chance; above 0 is significant.
            For images it only ranks the clusters. None without refinement.
        noise: The members' standard deviation about the model, in the data's units.
    """

    members: Indices
    model: Any = None
    core: Indices | None = None
    weights: Floats | None = None
    score: float | None = None
    significance: float | None = None
    noise: float | None = None
