"""Line segments and circles in a photograph: clusters of edge points, checked against the edges' directions.

An edge point says more than where it is. It has a direction, and is good to a fraction of a pixel.
So a cluster here keeps only the unbroken runs of points that lie on its model and run along it. That
takes apart a bundle of parallel edges, and rejoins the arcs of a coin that is not quite round.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from hyperclust.affinities.circle import Circle, unwound
from hyperclust.affinities.ellipse import Ellipse
from hyperclust.affinities.line import Line
from hyperclust.affinities.registry import kind_of
from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.clustering.estimator import AffinityClustering
from hyperclust.clustering.search.background import Progress
from hyperclust.errors import InputError

# A photograph has hundreds of outlines. So many points are clustered at a time.
BATCH = 500
FEWEST_POINTS = 8
# In pixels: how far a member may always stray, the gap that ends a run, and the shortest run.
TOLERANCE, GAP, SHORTEST_RUN = 1.0, 10.0, 8.0
SHORTEST_OUTLINE = 20
# Whatever crosses a straight edge hides a little of it, so a segment goes on over a gap this wide.
BRIDGE = 32.0
CROSSING = 1.3
ALIGNED = np.cos(np.radians(20))
# A circle may be out of round by this share of its radius, and must show this share of its rim.
OUT_OF_ROUND, LEAST_RIM = 0.03, 0.4
OUT_OF_OVAL, LEAST_OVAL_RIM = 0.015, 0.45


@dataclass(frozen=True, eq=False)
class Outline(ABC):
    """One line, circle or ellipse.

    Attributes:
        members: Rows of the edge points.
        model: A `Line`, a `Circle` or an `Ellipse`.
        spans: Shape (runs, 2): where each run begins and ends, as a distance along the model.
    """

    members: Indices
    model: Line | Circle | Ellipse
    spans: Floats
    #: The columns of its rows in a table.
    columns: ClassVar[tuple[str, ...]]

    @property
    def length(self) -> float:
        """The runs' total length."""
        return float(np.diff(self.spans).sum())

    @property
    def is_long_enough(self) -> bool:
        return self.length >= SHORTEST_OUTLINE

    @classmethod
    @abstractmethod
    def along(cls, model: Any, points: Floats, normals: Floats, free: Mask, tolerance: float) -> Self:
        """The runs of free points that lie on a model and run along it."""

    @abstractmethod
    def pieces(self) -> list[Floats]:
        """Each run as rows x, y: the two ends of a segment, or points along an arc."""

    @abstractmethod
    def rows(self) -> list[tuple[float, ...]]:
        """Its rows in a table."""


class Segments(Outline):
    model: Line
    columns = ("x1", "y1", "x2", "y2")

    @classmethod
    def along(cls, model: Line, points: Floats, normals: Floats, free: Mask, tolerance: float) -> Self:
        offsets, across = points - model.point, model.direction[::-1] * [-1, 1]
        residuals = offsets @ across
        rows = np.flatnonzero(free & (abs(residuals) < tolerance) & (abs(normals @ across) > ALIGNED))
        places = offsets[rows] @ model.direction
        spans = _bridged(_runs(places, residuals[rows] / tolerance))
        return cls(rows[_covered(places, spans)], model, spans)

    def pieces(self) -> list[Floats]:
        return [self.model.point + span[:, None] * self.model.direction for span in self.spans]

    def rows(self) -> list[tuple[float, ...]]:
        return [tuple(piece.ravel()) for piece in self.pieces()]


class Arcs(Outline):
    model: Circle
    columns = ("x", "y", "radius", "rim")

    @property
    def rim(self) -> float:
        """The share of the circle that is seen."""
        return self.length / (2 * np.pi * self.model.radius)

    @property
    def is_long_enough(self) -> bool:
        return super().is_long_enough and self.rim >= LEAST_RIM

    @classmethod
    def along(cls, model: Circle, points: Floats, normals: Floats, free: Mask, tolerance: float) -> Self:
        offsets = points - model.centre
        radii = np.hypot(*offsets.T)
        residuals = (radii - model.radius) / (tolerance + OUT_OF_ROUND * model.radius)
        is_aligned = abs(np.einsum("ij,ij->i", offsets, normals)) > ALIGNED * radii
        rows = np.flatnonzero(free & (abs(residuals) < 1) & is_aligned)
        places = unwound(np.arctan2(*offsets[rows].T[::-1])) * model.radius
        spans = _runs(places, residuals[rows])
        return cls(rows[_covered(places, spans)], model, spans)

    def pieces(self) -> list[Floats]:
        return [
            replace(self.model, arc=tuple(arc), pieces=()).sketch().curve
            for arc in self.spans / self.model.radius
        ]

    def rows(self) -> list[tuple[float, ...]]:
        return [(*self.model.centre, self.model.radius, self.rim)]


class Ovals(Outline):
    """Places along an ellipse are its parameter t times the mean of its axes."""

    model: Ellipse
    columns = ("x", "y", "major", "minor", "angle", "rim")

    @property
    def rim(self) -> float:
        return self.length / (2 * np.pi * self.model.axes.mean())

    @property
    def is_long_enough(self) -> bool:
        """An ellipse has two parameters more than a circle, and must show more of itself."""
        return super().is_long_enough and self.rim >= LEAST_OVAL_RIM

    @classmethod
    def along(cls, model: Ellipse, points: Floats, normals: Floats, free: Mask, tolerance: float) -> Self:
        turn, (major, minor) = np.exp(-1j * model.angle), model.axes
        spokes = ((points - model.centre) @ [1, 1j]) * turn
        rounded, gradients = (
            spokes.real / major + 1j * spokes.imag / minor,
            spokes.real / major**2 + 1j * spokes.imag / minor**2,
        )
        slopes = abs(gradients) + 1e-300
        residuals = abs(rounded) * (abs(rounded) - 1) / slopes / (tolerance + OUT_OF_OVAL * minor)
        is_aligned = abs((gradients.conj() * (normals @ [1, 1j]) * turn).real) > ALIGNED * slopes
        rows = np.flatnonzero(free & (abs(residuals) < 1) & is_aligned)
        places = unwound(np.angle(rounded[rows])) * model.axes.mean()
        spans = _runs(places, residuals[rows])
        return cls(rows[_covered(places, spans)], model, spans)

    def pieces(self) -> list[Floats]:
        return [
            self.model.at(np.linspace(start, end, 90)) for start, end in self.spans / self.model.axes.mean()
        ]

    def rows(self) -> list[tuple[float, ...]]:
        return [(*self.model.centre, *self.model.axes, float(np.degrees(self.model.angle)), self.rim)]


OUTLINES: dict[object, type[Outline]] = {"line": Segments, "circle": Arcs, "ellipse": Ovals}


@dataclass(frozen=True, eq=False)
class Outlines:
    """The outlines, longest first; each point's position among them, or -1; and the first round's fit."""

    outlines: list[Outline]
    labels: Indices
    fit: AffinityClustering

    def at_least(self, length: float) -> "Outlines":
        """Only the outlines whose runs add up to this many pixels."""
        kept = [outline for outline in self.outlines if outline.length >= length]
        return Outlines(kept, np.where(self.labels < len(kept), self.labels, -1), self.fit)

    def table(self) -> pd.DataFrame:
        """A row for each segment or curve: its cluster, and the `columns` of its kind of outline."""
        rows = [(label, *row) for label, outline in enumerate(self.outlines) for row in outline.rows()]
        return pd.DataFrame(rows, columns=["cluster", *OUTLINES[self.fit.affinity].columns])


def find_outlines(
    points: Floats,
    normals: Floats,
    shape: str = "line",
    *,
    progress: Progress = lambda fraction, message: None,
    **parameters: Any,
) -> Outlines:
    """Cluster edge points into lines or circles, in rounds on `BATCH` points still unexplained.

    Each cluster is then followed through all the points, so an outline may reach beyond its batch.

    Args:
        points: Shape (n, 2), in pixels, at most a few pixels apart along an edge, and chain by chain.
        normals: Shape (n, 2): unit vectors across the edge.
        shape: "line", "circle" or "ellipse".
        progress: Called with the fraction done and a message.
        parameters: For `AffinityClustering`. A `sigma` over one pixel is also how far a member may stray.
    """
    if shape not in OUTLINES:
        raise InputError(f'shape must be "line", "circle" or "ellipse"; got {shape!r}.')
    if len(points) < FEWEST_POINTS:
        raise InputError(f"Only {len(points)} edge points were found: the photo has no clear, smooth edges.")
    first = AffinityClustering(shape, **parameters).fit(points[:BATCH])
    tracer = _Tracer(
        points, normals, shape, TOLERANCE if isinstance(first.sigma, str) else max(first.sigma, TOLERANCE)
    )
    found = tracer.claim(first, np.arange(len(first.labels_)))
    for done, rows in _later_batches(tracer.free):
        if len(rows) >= max(2 * FEWEST_POINTS, 1 / first.epsilon_):
            progress(done, f"Found {len(found)} so far")
            found += tracer.claim(AffinityClustering(shape, **parameters).fit(points[rows]), rows)
    found.sort(key=lambda outline: -outline.length)
    labels = np.full(len(points), -1)
    for label, outline in enumerate(found):
        labels[outline.members] = label
    return Outlines(found, labels, first)


def _later_batches(free: Mask) -> Iterator[tuple[float, Indices]]:
    """The share done and the next rows to cluster, among those `free` at the time."""
    start = BATCH
    while len(rows := start + np.flatnonzero(free[start:])[:BATCH]):
        yield start / len(free), rows
        start = rows[-1] + 1
    # A short edge that was missed in a crowd stands out among what is left.
    yield 1.0, np.flatnonzero(free)[: BATCH // 2]


class _Tracer:
    """Follows a cluster's model along the edge points that are still free."""

    def __init__(self, points: Floats, normals: Floats, shape: str, tolerance: float) -> None:
        self._points, self._normals, self._tolerance = points, normals, tolerance
        self._affinity = kind_of(shape).build(points)
        self._along = OUTLINES[shape].along
        self.free: Mask = np.ones(len(points), bool)

    def claim(self, fit: AffinityClustering, rows: Indices) -> list[Outline]:
        """The outlines that a fit of these rows leads to. The longest has first pick of the points."""
        # A cluster that is a whole bundle of edges still has its core on one of them.
        seeds = [rows[seed] for cluster in fit.clusters_ for seed in (cluster.members, cluster.core)]
        claimed = []
        for outline in sorted(filter(None, map(self._follow, seeds)), key=lambda each: -each.length):
            if rest := outline if self.free[outline.members].all() else self._follow(outline.members):
                self.free[rest.members] = False
                claimed.append(rest)
        return claimed

    def _follow(self, members: Indices) -> Outline | None:
        members = members[self.free[members]]
        for _ in range(5):
            if len(members) < FEWEST_POINTS or (model := self._affinity.model_of(members)) is None:
                return None
            outline = self._along(model, self._points, self._normals, self.free, self._tolerance)
            if np.array_equal(outline.members, members):
                break
            members = outline.members
        return outline if outline.is_long_enough else None


def _runs(places: Floats, residuals: Floats) -> Floats:
    """Where each unbroken run of points begins and ends. The residuals are in widths of the band."""
    residuals, places = residuals[np.argsort(places)], np.sort(places)
    firsts = np.flatnonzero(np.diff(places, prepend=-np.inf) > GAP)
    lasts = np.flatnonzero(np.diff(places, append=np.inf) > GAP)
    kept = (places[lasts] - places[firsts] >= SHORTEST_RUN) & (lasts - firsts >= 3)
    # An edge that enters the band on one side and leaves on the other only crosses the model.
    kept &= abs(residuals[lasts] - residuals[firsts]) < CROSSING
    return np.column_stack([places[firsts], places[lasts]])[kept]


def _covered(places: Floats, spans: Floats) -> Mask:
    return np.asarray(((spans[:, :1] <= places) & (places <= spans[:, 1:])).any(axis=0))


def _bridged(runs: Floats) -> Floats:
    """Runs joined over short gaps, none longer than its two sides together. Stray dashes are dropped."""
    spans: list[list[float]] = []
    for start, end in runs.tolist():
        while spans and start - spans[-1][1] <= min(BRIDGE, end - start + spans[-1][1] - spans[-1][0]):
            start = spans.pop()[0]
        spans.append([start, end])
    return np.reshape([span for span in spans if span[1] - span[0] >= SHORTEST_OUTLINE], (-1, 2))
