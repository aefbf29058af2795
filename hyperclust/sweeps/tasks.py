"""What a sweep runs on. A task makes one trial's scene, gives it to a method and scores the result."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from warnings import catch_warnings

import numpy as np
from numpy.typing import ArrayLike

from hyperclust.affinities.kind import checked_rows
from hyperclust.affinities.registry import AffinityLike, generated, kind_of
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.base import AffinityEstimator
from hyperclust.clustering.rows import complete
from hyperclust.datasets.faces import make_faces
from hyperclust.datasets.points import make_scene
from hyperclust.datasets.shapes import make_matching
from hyperclust.errors import FewerClustersWarning, InputError
from hyperclust.matching import MatchingProblem
from hyperclust.methods import METHODS
from hyperclust.metrics import aligned_labels, f_measure
from hyperclust.sweeps.parameters import Parameter, Span

# Stability compares the clusters of all the data with those of this share of it.
SUBSAMPLE = 0.8
MAX_PICTURED = 1_000


@dataclass(frozen=True)
class Run:
    """One method on one trial's scene. `values` holds every parameter of the task."""

    method: str
    values: Mapping[str, Any]
    seed: int
    count_given: bool


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """A result small enough to keep for every cell: places in the plane, and their labels."""

    positions: Floats
    labels: Indices


@dataclass(frozen=True, eq=False)
class RunOutcome:
    """A run's columns in the table of results, and how it looks."""

    columns: dict[str, Any]
    thumbnail: Thumbnail | None = None


class Task(ABC):
    """A family of scenes.

    Attributes:
        parameters: What may be swept, by name.
        methods: The keys of `METHODS` that apply.
        measures: The columns that say how good a result is, the main one first.
        key: What the colours of its pictures mean.
        told: The part of the truth that `count_given` gives away.
    """

    parameters: Mapping[str, Parameter]
    methods: tuple[str, ...] = tuple(METHODS)
    measures: tuple[str, ...] = ("f", "clusters")
    key = "Colours are clusters, and grey points are in none."
    told = "the count"

    @abstractmethod
    def run(self, run: Run) -> RunOutcome:
        """Everything random follows from `run.seed`, so any process gives the same outcome."""


def _fit(
    run: Run, affinity: AffinityLike, rows: Floats, count: int | None, share: float = 1.0
) -> AffinityEstimator:
    """The run's estimator, fitted. On a `share` of the data, 1/ε shrinks with the clusters."""
    epsilon = run.values["epsilon"]
    epsilon = epsilon if epsilon == "auto" else min(1.0, epsilon / share)
    with catch_warnings(action="ignore", category=FewerClustersWarning):  # The table has the count.
        return (
            METHODS[run.method].make(affinity, run.values["sigma"], epsilon, count, run.count_given).fit(rows)
        )


def _outcome(fit: AffinityEstimator, truth: Indices | None, positions: Floats) -> RunOutcome:
    columns: dict[str, Any] = {} if truth is None else {"f": f_measure(truth, fit.labels_)}
    columns |= {"clusters": len(fit.clusters_)}
    columns |= {"sigma_used": fit.sigma_, "epsilon_used": getattr(fit, "epsilon_", None)}
    labels = fit.labels_ if truth is None else aligned_labels(truth, fit.labels_)
    shown = np.linspace(0, len(labels) - 1, min(len(labels), MAX_PICTURED)).astype(int)
    return RunOutcome(columns, Thumbnail(positions[shown], labels[shown]))


class Shapes(Task):
    """Lines, or any other kind that has scenes, among uniform outliers."""

    def __init__(self, affinity: str) -> None:
        self.affinity = affinity
        self.parameters = {
            "sigma": Parameter("auto", Span(0.005, 0.14, 8)),
            "epsilon": Parameter("auto", Span(1 / 5, 1 / 50, 10)),
            "noise": Parameter(0.01, Span(0.01, 0.08, 8)),
            "outliers": Parameter(60, Span(0, 200, 6)),
            "count": Parameter(3, Span(1, 6, 6)),
            "points": Parameter(30, Span(10, 60, 6)),
        }

    def run(self, run: Run) -> RunOutcome:
        count, size, outliers, noise = (run.values[name] for name in ("count", "points", "outliers", "noise"))
        scene = make_scene(self.affinity, count, size, outliers, noise, seed=run.seed)
        return _outcome(
            _fit(run, self.affinity, scene.points, count or None), scene.labels, scene.points[:, :2]
        )


class Faces(Task):
    """Synthetic faces under changing light, with single images of strangers as outliers."""

    key = "Each dot is an image and each row a person, with the strangers last. Colours are clusters."

    def __init__(self) -> None:
        self.parameters = {
            "sigma": Parameter("auto", Span(0.004, 0.128, 6)),
            "epsilon": Parameter("auto", Span(1 / 4, 1 / 14, 6)),
            "noise": Parameter(0.01, Span(0.0, 0.05, 6)),
            "outliers": Parameter(10, Span(0, 20, 5)),
            "count": Parameter(4, Span(2, 6, 5)),
            "points": Parameter(10, Span(6, 14, 5)),
            "angle": Parameter(45, Span(20, 80, 5)),
        }

    def run(self, run: Run) -> RunOutcome:
        count, size, outliers = (run.values[name] for name in ("count", "points", "outliers"))
        faces = make_faces(
            count, size, outliers, max_angle=run.values["angle"], noise=run.values["noise"], seed=run.seed
        )
        assert faces.labels is not None
        rank = np.where(faces.labels < 0, count, faces.labels).argsort(kind="stable").argsort()
        grid = np.column_stack([rank % size, -(rank // size)]).astype(float)
        return _outcome(_fit(run, "subspace", faces.rows, count or None), faces.labels, grid)


class Matching(Task):
    """Points on the horse's outline against a noisy affine image of them. F is that of the pairs."""

    methods = tuple(key for key, method in METHODS.items() if method.match)
    measures = ("f", "pairs")
    key = "The source's points: blue ones are matched rightly, orange ones wrongly and grey ones not at all."
    told = "det A"

    def __init__(self) -> None:
        self.parameters = {
            "sigma": Parameter("auto", Span(0.001, 0.1, 7)),
            "epsilon": Parameter("auto", Span(1 / 5, 1 / 20, 6)),
            "noise": Parameter(0.01, Span(0.0, 0.04, 5)),
            "outliers": Parameter(0, Span(0, 10, 6)),
            "points": Parameter(20, Span(10, 30, 5)),
        }

    def run(self, run: Run) -> RunOutcome:
        values = run.values
        scene = make_matching("horse", values["points"], values["noise"], values["outliers"], seed=run.seed)
        # The paper's methods need det A, and get the true one when the truth's count would be given.
        told = float(np.linalg.det(scene.transform)) if run.count_given else "auto"
        problem = MatchingProblem(scene.source, scene.target, determinant=told)
        method = METHODS[run.method]
        assert method.match
        match = method.match(problem, **method.settings(values["sigma"], values["epsilon"]))
        right, total = scene.is_right(match.pairs), len(match.pairs) + len(scene.pairs)
        labels = np.full(len(scene.source), -1)
        labels[match.pairs[:, 0]] = ~right
        columns = {"f": 2 * right.sum() / total if total else 1.0, "pairs": len(match.pairs)}
        used = {"sigma_used": match.sigma, "epsilon_used": match.epsilon}
        return RunOutcome(columns | used, Thumbnail(scene.source, labels))


class OwnData(Task):
    """The user's rows. A trial clusters them all, then a random 80% of them.

    Stability is the F of the second result against the first on the rows that they share, and is
    undefined where neither has a cluster. Clique averaging applies only when `n_clusters` is given.
    """

    def __init__(
        self,
        rows: ArrayLike,
        affinity: AffinityLike = "line",
        truth: ArrayLike | None = None,
        n_clusters: int | None = None,
    ) -> None:
        self.affinity, self.n_clusters = affinity, n_clusters
        # The result on all the rows is the same in every trial.
        self._wholes: dict[object, tuple[Indices, RunOutcome]] = {}
        rows = checked_rows(rows, gaps=True)
        if not kind_of(self.affinity).takes_rows:
            raise InputError("A sweep draws subsets of the rows, so it needs an affinity that takes rows.")
        if truth is not None and np.shape(truth) != (len(rows),):
            raise InputError(f"truth must hold one label for each of the {len(rows)} rows.")
        if not (is_complete := complete(rows, kind_of(affinity))).any():
            raise InputError("Every row has a missing value (NaN).")
        self.rows, n = rows[is_complete], int(is_complete.sum())
        self.truth = None if truth is None else np.asarray(truth)[is_complete]
        self.positions = np.column_stack([self.rows[:, :2], np.arange(n)])[:, :2]
        self.methods = tuple(
            key for key, method in METHODS.items() if self.n_clusters or not method.needs_count
        )
        self.measures = ("stability", "clusters") if self.truth is None else ("f", "stability", "clusters")
        spread = np.ptp(np.nanquantile(self.rows, [0.05, 0.95], axis=0), axis=0).max() or 1.0
        scale = 1.0 if kind_of(self.affinity).data == "directions" else float(f"{spread:.1g}")
        self.parameters = {
            "sigma": Parameter("auto", Span(scale / 1000, scale / 10, 7)),
            "epsilon": Parameter("auto", Span(1 / 5, 1 / min(max(n // 4, 6), 40), 6)),
        }

    def run(self, run: Run) -> RunOutcome:
        n = len(self.rows)
        kept = np.sort(np.random.default_rng(run.seed).permutation(n)[: round(SUBSAMPLE * n)])
        cell = (run.method, run.count_given, *run.values.values())
        if cell not in self._wholes:
            fit = _fit(run, self.affinity, self.rows, self.n_clusters)
            self._wholes[cell] = fit.labels_.astype(np.int32), _outcome(fit, self.truth, self.positions)
        labels, whole = self._wholes[cell]
        part = _fit(run, self.affinity, self.rows[kept], self.n_clusters, len(kept) / n)
        is_empty = labels.max() < 0 and not part.clusters_
        stability = np.nan if is_empty else f_measure(labels[kept], part.labels_)
        return RunOutcome(whole.columns | {"stability": stability}, whole.thumbnail)


TASKS: dict[str, Task] = {
    **{name: Shapes(affinity) for name, affinity in generated().items()},
    "faces": Faces(),
    "matching": Matching(),
}
