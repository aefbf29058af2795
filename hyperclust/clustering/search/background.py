"""What the search works with: hypotheses, candidate clusters, and a model of the background."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Self

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.search import constants
from hyperclust.errors import InputError
from hyperclust.parameters import Seed, generator, number_or_auto
from hyperclust.progress import Progress, silent
from hyperclust.solver.ascent import Maximum
from hyperclust.threads import thread_count

Predictor = Callable[[Floats], Indices]


@dataclass(frozen=True)
class Settings:
    """What the user asked for. None leaves a choice to the data."""

    rng: np.random.Generator
    sigma: float | None = None
    epsilon: float | None = None
    n_clusters: int | None = None
    n_threads: int = 1
    progress: Progress = silent
    random_state: Seed = 0

    @classmethod
    def checked(
        cls,
        sigma: float | str,
        epsilon: float | str,
        n_clusters: int | None,
        random_state: Seed,
        n_jobs: int | None,
        progress: Progress,
    ) -> Self:
        """From an estimator's parameters."""
        if n_clusters is not None and not (isinstance(n_clusters, Integral) and n_clusters >= 1):
            raise InputError(f"n_clusters must be None or a whole number of at least 1; got {n_clusters!r}.")
        if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs != 0):
            raise InputError(f"n_jobs must be None or a whole number other than 0; got {n_jobs!r}.")
        return cls(
            generator(random_state),
            number_or_auto("sigma (σ_d)", sigma),
            number_or_auto("epsilon (ε)", epsilon, highest=1),
            n_clusters,
            thread_count(n_jobs),
            progress,
            random_state,
        )

    def on_auto(self) -> Self:
        """For the search that chooses σ_d and ε for the other methods."""

        def progress(fraction: float, message: str) -> None:
            self.progress(0.05, "Choosing the scale")

        rng = generator(self.random_state)
        return replace(self, sigma=None, epsilon=None, n_clusters=None, rng=rng, progress=progress)


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A place where a cluster may be.

    Attributes:
        inliers: The vertices that seem to belong to it.
        model: For points, a model through a few of them.
        width: The residual within which the inliers lie.
        among: The only vertices that its ascent may range over, if not all.
        sigma: The σ_d for its ascent, if it is far finer than the scene's.
        is_plain: Whether it is so clear that growth needs no ascent to start from. Its core then comes last.
    """

    inliers: Indices
    model: Floats | None = None
    width: float = 0.0
    among: Indices | None = None
    sigma: float | None = None
    is_plain: bool = False


@dataclass(eq=False)
class Candidate:
    """A hypothesis grown to its full membership. Candidates may overlap.

    Attributes:
        members: Vertices, ascending. For points these are those of the sample, until `assign`.
        fit: How well each member fits, comparable between candidates: the highest takes the label.
        significance: −log₁₀ of the number of such candidates to expect by chance.
        credit: What it is spared of that, for resembling a sure one.
        merit: Of two candidates that are mostly the same, the one with more is kept.
        core: The maximum of f that it grew from, or that was found within it.
        model: What was fitted to the members, as users see it.
        noise: The members' standard deviation about the model.
    """

    members: Indices
    fit: Floats
    significance: float = -np.inf
    credit: float = 0.0
    merit: float = 0.0
    core: Maximum | None = None
    model: object = None
    noise: float | None = None

    @property
    def standing(self) -> float:
        """What decides whether it is a cluster."""
        return self.significance + self.credit


class Background(ABC):
    """What chance would give for one family of affinities, and so where a cluster ends and whether it is one.

    Attributes:
        found: The candidates kept so far.
        provisional: The standing that keeps a candidate while the search goes on.
    """

    provisional = 0.0

    def __init__(self, affinity: Affinity, settings: Settings) -> None:
        self.affinity, self.settings = affinity, settings
        self.found: list[Candidate] = []

    @abstractmethod
    def scale(self) -> tuple[float | None, int] | None:
        """σ_d (None where weights are given) and 1/ε for "auto"; None while only clusters can tell."""

    @abstractmethod
    def propose(self) -> Iterator[Iterable[Hypothesis]]:
        """Rounds of hypotheses, each drawn among the vertices that nothing `found` explains."""

    @abstractmethod
    def prior(self, hypothesis: Hypothesis, affinity: Affinity, size: int) -> tuple[Indices, Indices]:
        """At least `size` vertices to ascend from, and those, ascending, that the ascent ranges over."""

    @abstractmethod
    def grow(self, hypothesis: Hypothesis, core: Maximum | None) -> Candidate | None:
        """The candidate that a core belongs to, with its significance. None if too little is there."""

    @abstractmethod
    def merge(self, candidate: Candidate) -> None:
        """Add a candidate to those `found`, unless it repeats a better one."""

    @abstractmethod
    def within(self, candidate: Candidate, size: int) -> Iterator[Hypothesis]:
        """Hypotheses inside a candidate that has no core yet, to try in turn."""

    @abstractmethod
    def assign(self, candidate: Candidate, tolerance: float | None) -> Candidate:
        """The candidate on all the data, with its model; under a tolerance, as that has it."""

    @abstractmethod
    def predictor(self, clusters: list[Candidate]) -> Predictor:
        """A picklable function from new rows to positions in `clusters`, or -1."""

    def strengths(self, clusters: list[Candidate]) -> list[Floats]:
        """How surely each member belongs, from 0 to 1.

        Here a fit is −log of a distance, and the strength is the best members' distance over one's own.
        """
        fits = (np.fmin(cluster.fit, 700) for cluster in clusters)
        return [np.exp(np.minimum(fit - np.quantile(fit, constants.NEARLY_ALL), 0)) for fit in fits]

    @property
    def climbs_hypotheses(self) -> bool:
        """Whether an ascent comes between a hypothesis and its growth."""
        return True

    def working_scale(self) -> tuple[Affinity, int] | None:
        """If hypotheses are climbed in coordinates of the background's own: the affinity there, and 1/ε."""
        return None

    def unrefined_sigma(self, sigma: float) -> float:
        """The σ_d for the methods that do not refine, given this search's."""
        return sigma

    def second_look(self) -> "Background | None":
        """Another reading of the data, to search if this one gives nothing."""
        return None

    def remove(self, candidate: Candidate) -> None:
        self.found.remove(candidate)

    # Candidates that compete for their members have these further steps.

    def refit(self, *, is_final: bool = False) -> None:  # noqa: B027
        """Fit the candidates against each other, and test them again: those in doubt, or finally all."""

    def join(self) -> None:  # noqa: B027
        """Replace two candidates by one wherever they are pieces of one structure."""

    def split(self, lenient: bool = False) -> bool:
        """Replace a candidate by several wherever they fit clearly better. Says whether any was."""
        return False

    def doubtful(self) -> Iterable[Hypothesis]:
        """One more round, of hypotheses too faint for `propose`."""
        return ()

    def least_total(self) -> float:
        """The standing that all the clusters together must have."""
        return 0.0
