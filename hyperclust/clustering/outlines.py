"""Line segments and circles in a photograph: clusters of edge points, checked against the edges' directions.

An edge point says more than where it is. It has a direction, and is good to a fraction of a pixel.
So a cluster here keeps only the unbroken runs of points that lie on its model and run along it. That
takes apart a bundle of parallel edges, and rejoins the arcs of a coin that is not quite round.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hyperclust.affinities.circle import Circle
from hyperclust.affinities.line import Line
from hyperclust.affinities.registry import kind_of
from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.clustering.estimator import AffinityClustering
from hyperclust.clustering.judge import Progress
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


@dataclass(frozen=True, eq=False)
class Outline:
    """One line or circle.

    Attributes:
        members: Rows of the edge points.
        model: A `Line` or a `Circle`.
        spans: Shape (runs, 2): where each run begins and ends, as a distance along the model.
    """

    members: Indices
    model: Line | Circle
    spans: Floats

    @property
    def length(self) -> float:
        """The runs' total length."""
        return float(np.diff(self.spans).sum())

    def pieces(self) -> list[Floats]:
        """Each run as rows x, y: the two ends of a segment, or points along an arc."""
        model = self.model
        if isinstance(model, Line):
            return [model.point + span[:, None] * model.direction for span in self.spans]
        arcs = [np.linspace(start, end, 48) for start, end in self.spans / model.radius]
        return [model.centre + model.radius * np.column_stack([np.cos(arc), np.sin(arc)]) for arc in arcs]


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
        """A row for each segment (cluster, x1, y1, x2, y2) or circle (cluster, x, y, radius, rim seen)."""
        numbered = list(enumerate(self.outlines))
        if self.fit.affinity == "line":
            rows = [(label, *piece.ravel()) for label, outline in numbered for piece in outline.pieces()]
            return pd.DataFrame(rows, columns=["cluster", "x1", "y1", "x2", "y2"])
        rows = [
            (label, *circle.centre, circle.radius, outline.length / (2 * np.pi * circle.radius))
            for label, outline in numbered
            if isinstance(circle := outline.model, Circle)
        ]
        return pd.DataFrame(rows, columns=["cluster", "x", "y", "radius", "rim"])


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
        shape: "line" or "circle".
        progress: Called with the fraction done and a message.
        parameters: For `AffinityClustering`. A `sigma` over one pixel is also how far a member may stray.
    """
    if shape not in ("line", "circle"):
        raise InputError(f'shape must be "line" or "circle"; got {shape!r}.')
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
            if len(members) < FEWEST_POINTS:
                return None
            outline = self._runs(self._affinity.model_of(members))
            if np.array_equal(outline.members, members):
                break
            members = outline.members
        rim = 2 * np.pi * outline.model.radius if isinstance(outline.model, Circle) else 0
        return outline if outline.length >= max(SHORTEST_OUTLINE, LEAST_RIM * rim) else None

    def _runs(self, model: Line | Circle) -> Outline:
        along: Floats
        if isinstance(model, Line):
            offsets, across = self._points - model.point, model.direction[::-1] * [-1, 1]
            residuals, band = offsets @ across, self._tolerance
            near = (abs(residuals) < band) & (abs(self._normals @ across) > ALIGNED)
            rows = np.flatnonzero(near & self.free)
            along = offsets[rows] @ model.direction
        else:
            offsets = self._points - model.centre
            radii = np.hypot(*offsets.T)
            residuals, band = radii - model.radius, self._tolerance + OUT_OF_ROUND * model.radius
            near = abs(residuals) < band
            near &= abs(np.einsum("ij,ij->i", offsets, self._normals)) > ALIGNED * radii
            rows = np.flatnonzero(near & self.free)
            along = _unwound(np.arctan2(*offsets[rows].T[::-1])) * model.radius
        rows, along = rows[np.argsort(along)], np.sort(along)
        firsts = np.flatnonzero(np.diff(along, prepend=-np.inf) > GAP)
        lasts = np.flatnonzero(np.diff(along, append=np.inf) > GAP)
        kept = (along[lasts] - along[firsts] >= SHORTEST_RUN) & (lasts - firsts >= 3)
        # An edge that enters the band on one side and leaves on the other only crosses the model.
        kept &= abs(residuals[rows[lasts]] - residuals[rows[firsts]]) < CROSSING * band
        spans = np.column_stack([along[firsts], along[lasts]])[kept]
        if isinstance(model, Line):
            spans = _bridged(spans)
        inside = ((spans[:, :1] <= along) & (along <= spans[:, 1:])).any(axis=0)
        return Outline(np.sort(rows[inside]), model, spans)


def _bridged(runs: Floats) -> Floats:
    """Runs joined over short gaps, none longer than its two sides together. Stray dashes are dropped."""
    spans: list[list[float]] = []
    for start, end in runs.tolist():
        while spans and start - spans[-1][1] <= min(BRIDGE, end - start + spans[-1][1] - spans[-1][0]):
            start = spans.pop()[0]
        spans.append([start, end])
    return np.reshape([span for span in spans if span[1] - span[0] >= SHORTEST_OUTLINE], (-1, 2))


def _unwound(angles: Floats) -> Floats:
    """The angles counted on from the end of their widest gap, so that no run is cut at ±π."""
    if not len(angles):
        return angles
    ordered = np.sort(angles)
    start: float = ordered[np.diff(ordered, prepend=ordered[-1] - 2 * np.pi).argmax()]
    return start + (angles - start) % (2 * np.pi)
