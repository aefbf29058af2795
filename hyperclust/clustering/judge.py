"""The stages around the ascent: choosing the scale, placing priors, growing cores, weighing evidence."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats, Indices
from hyperclust.solver.ascent import Maximum, ascend

Progress = Callable[[float, str], None]
# The fit of a member that takes a label only if no other finding wants it.
WORST_FIT = -1e300


@dataclass(frozen=True)
class Settings:
    """What the user asked for. None leaves a choice to the data."""

    sigma: float | None
    n_clusters: int | None
    rng: np.random.Generator
    epsilon: float | None = None
    n_threads: int = 1
    progress: Progress = lambda fraction, message: None


@dataclass(frozen=True, eq=False)
class Finding:
    """A significant maximum, grown to its full membership.

    Attributes:
        maximum: The maximizer that it started as.
        members: Row indices, ascending. Findings may overlap.
        fit: How well each member fits, comparable between findings: the highest takes the label.
        significance: -log10 of the number of such findings to expect by chance.
        model: What was fitted to the members, if anything.
        noise: The members' standard deviation about the model.
    """

    maximum: Maximum
    members: Indices
    fit: Floats
    significance: float
    model: Any = None
    noise: float | None = None


class Judge(ABC):
    """Tells structure from background for one family of affinities.

    The constructor chooses the scale and sets the attributes.

    Attributes:
        affinity: The affinity at the σ_d given or chosen.
        epsilon: The cap given or chosen.
        vertices: The vertices that an ascent ranges over unless told otherwise, ascending.
        tolerance: σ_d, if it was given and applies.
        maxima: Every maximum reached so far.
    """

    affinity: Affinity
    epsilon: float
    vertices: Indices
    maxima: list[Maximum]
    tolerance: float | None = None

    @abstractmethod
    def search(self) -> list[Finding]:
        """Place priors, `ascend` from them, and return the significant maxima grown, in any order."""

    def ascend(self, prior: Indices, vertices: Indices | None = None) -> Maximum:
        """The maximum that a prior of at least 1/ε vertices leads to. It is also noted in `maxima`."""
        among = self.vertices if vertices is None else vertices
        self.maxima.append(ascend(self.affinity, prior, self.epsilon, among))
        return self.maxima[-1]

    def predictor(self, findings: list[Finding]) -> Callable[[Floats], Indices] | None:
        """A picklable callable from new rows to positions in `findings` or -1; None without models."""
        return None
