"""What a clustering returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.search.background import Predictor
from hyperclust.clustering.selection import labelled_strengths
from hyperclust.display import counted
from hyperclust.solver.objective import Objective

# The probability of a member that is one only to make up 1/ε.
LEAST_PROBABILITY = 1e-6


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

    def __repr__(self) -> str:
        facts = [counted(len(self.members), "member")]
        facts += [type(self.model).__name__] * (self.model is not None)
        numbers = {"score": self.score, "significance": self.significance, "noise": self.noise}
        facts += [f"{name} {value:.3g}" for name, value in numbers.items() if value is not None]
        return f"Cluster({', '.join(facts)})"


@dataclass(frozen=True, eq=False)
class Clustering:
    """What any method makes of an affinity.

    Attributes:
        labels: Each vertex's position in `clusters`, or -1.
        strengths: For each cluster, how surely each of its members belongs.
        epsilon: The cap, if the method has one.
        shortfall: Why there are fewer clusters than were asked for, if there are.
    """

    objective: Objective
    clusters: list[Cluster]
    labels: Indices
    strengths: Sequence[Floats]
    epsilon: float | None = None
    predictor: Predictor | None = None
    shortfall: str = ""

    @property
    def probabilities(self) -> Floats:
        """Each vertex's strength in the cluster that labels it, and 0 in none."""
        strengths = (strength.clip(LEAST_PROBABILITY, 1) for strength in self.strengths)
        members = (cluster.members for cluster in self.clusters)
        return labelled_strengths(zip(members, strengths, strict=True), self.labels)
