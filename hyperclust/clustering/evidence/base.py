"""What `RewardJudge` asks of one kind of evidence."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.solver.priors import heaviest_prior

# Priors and ascents range over a sample of this many vertices; growth always visits all.
SAMPLE_SIZE = 1_000


@dataclass(frozen=True, eq=False)
class Group:
    """A significant set of vertices. The first three attributes are those of `Finding`.

    Of two groups that are mostly the same, the one of higher `merit` is kept.
    """

    members: Indices
    fit: Floats
    significance: float
    merit: float

    def best(self, count: int) -> Indices:
        """The members that fit best."""
        return self.members[np.argsort(-self.fit, kind="stable")[:count]]


class Evidence(ABC):
    """Grows seeds into groups. `free` marks the vertices that no group explains yet."""

    #: The search ends after this many starts in a row that bring nothing new.
    patience = 30
    #: ... or after this share of the free vertices, if that is fewer.
    thoroughness = 0.5
    #: Whether a maximum may be one among some of the vertices only.
    may_restrict = True

    def __init__(self, affinity: Affinity, rng: np.random.Generator) -> None:
        self.affinity, self.rng = affinity, rng
        self.n, self.order = affinity.n_vertices, affinity.order
        #: The size of a prior when ε is not given.
        self.smallest = min(self.n, max(self.order + 1, 5))
        #: How many of a group's members the search for its core starts from, at the least.
        self.core_prior = self.smallest

    def starts(self) -> Indices:
        """The vertices to start from, the most promising first."""
        return self.rng.permutation(self.n)

    def prior(self, vertex: int, size: int, free: Mask) -> Indices:
        """Algorithm 2 among the free vertices."""
        return heaviest_prior(self.affinity, vertex, size, self.sample(free))

    def sample(self, chosen: Mask) -> Indices:
        """The chosen vertices, or `SAMPLE_SIZE` of them at random, ascending."""
        vertices = np.flatnonzero(chosen)
        if len(vertices) <= SAMPLE_SIZE:
            return vertices
        return np.sort(self.rng.choice(vertices, SAMPLE_SIZE, replace=False))

    @abstractmethod
    def grow(self, seed: Indices, free: Mask) -> Group | None:
        """The group that `seed` belongs to, if it is significant."""
