"""What each result's `plot()` gives: one of this folder's figures, as a `plotly.graph_objects.Figure`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from hyperclust.affinities.base import Affinity
from hyperclust.affinities.hypergraph import GraphLike, Hypergraph, as_adjacency
from hyperclust.affinities.registry import AffinityLike, kind_of
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.base import AffinityEstimator
from hyperclust.datasets.image_set import ImageSet
from hyperclust.datasets.shapes import MatchingScene
from hyperclust.errors import InputError
from hyperclust.graphs import CutClustering, DenseBlock
from hyperclust.graphs.submatrix import checked_matrix
from hyperclust.matching import Match
from hyperclust.plots.blocks import blocks_figure
from hyperclust.plots.faces import gallery_figure
from hyperclust.plots.film import standing_alone
from hyperclust.plots.matching import match_figure
from hyperclust.plots.networks import network_figure, node_positions
from hyperclust.plots.photos import matches_figure
from hyperclust.plots.pictures import dots_picture, points_stage
from hyperclust.plots.player import ascent_film
from hyperclust.plots.recursion import recursion_figure
from hyperclust.plots.rows import SPACE, date_axes, free_axes, rows_figure
from hyperclust.plots.sweeps import sweep_figure
from hyperclust.plots.theme import Figure
from hyperclust.solver.trace import Trace
from hyperclust.sweeps.parameters import LABELS

HEIGHT = 500
# Columns whose ranges differ by more than this factor are taken to have different units.
UNLIKE_RANGES = 8
# Principal components are those of so many rows.
SAMPLED = 500


def rows(
    kind: AffinityLike,
    points: Floats,
    truth: Indices | None,
    labels: ArrayLike | None,
    names: Sequence[str] = (),
) -> go.Figure:
    shown = _labels(labels, truth, len(points))
    return _finished(_rows_figure(kind, points, shown, names=names, like=truth))


def images(faces: ImageSet, labels: ArrayLike | None) -> go.Figure:
    return _finished(gallery_figure(faces, _labels(labels, faces.labels, len(faces.images)), height=HEIGHT))


def graph(network: GraphLike, truth: Indices | None, labels: ArrayLike | None) -> go.Figure:
    pairs = as_adjacency(network)
    return _finished(network_figure(pairs, _labels(labels, truth, len(pairs.nodes)), like=truth))


def clustering(model: AffinityEstimator) -> go.Figure:
    affinity = model.objective_.affinity
    if affinity.is_listed:
        return graph(_network(affinity), None, model.labels_)
    points = affinity.coordinates()
    if points is None:  # The user's own object holds the data.
        points = np.column_stack([np.arange(affinity.n_vertices), model.probabilities_])
        spec = _rows_figure("line", points, model.labels_, names=["row", "probability"])
        return _finished(spec)
    is_known = np.isfinite(points).all(axis=1)
    style = {"clusters": model.clusters_, "names": affinity.names, "numbers": np.flatnonzero(is_known)}
    spec = _rows_figure(model.affinity, points[is_known], model.labels_[is_known], **style)
    if points.shape[1] <= SPACE:
        date_axes(spec, model._dates)
    return _finished(spec)


def trace(run: Trace) -> go.Figure:
    affinity = run.affinity
    points = (
        node_positions(as_adjacency(_network(affinity))) if affinity.is_listed else affinity.coordinates()
    )
    if points is None:
        points = np.column_stack(np.divmod(np.arange(affinity.n_vertices), int(affinity.n_vertices**0.5)))
    points = np.where(np.isnan(points), np.nanmedian(points, axis=0), points)
    if points.shape[1] == 1:
        points = np.column_stack([points, np.linspace(0, np.ptp(points), len(points))])
    if points.shape[1] > SPACE:
        points = _components(points)
    if _has_unlike_ranges(points):
        points = points / np.ptp(points, axis=0)
    stage = points_stage(points, run.vertices[run.x[-1] > 0])
    return _finished(ascent_film(run, dots_picture(run, stage, run.built.start if run.built else None)))


def match(found: Match) -> go.Figure:
    return _finished(match_figure(*found.points, found))


def matching_scene(scene: MatchingScene) -> go.Figure:
    ends = scene.source, scene.target
    return match(Match(scene.pairs, scene.transform, 0, scene.pairs[:0], np.zeros(0), np.inf, 0, 1, ends))


def cuts(found: CutClustering) -> go.Figure:
    return _finished(recursion_figure(found.graph, found))


def block(found: DenseBlock) -> go.Figure:
    matrix = checked_matrix(found.matrix)
    names = found.matrix.axes if isinstance(found.matrix, pd.DataFrame) else map(range, matrix.shape)
    return _finished(blocks_figure(matrix, [found], *map(list, names)))


def sweep(results: pd.DataFrame, measure: str | None, best_of: str | None) -> go.Figure:
    is_swept = any(results[name].nunique() > 1 for name in LABELS if name in results and name != best_of)
    axes = None if is_swept else {"epsilon": results["epsilon"].unique().tolist()}
    return _finished(sweep_figure(results, measure, best_of=best_of, axes=axes))


def _finished(spec: Figure) -> go.Figure:
    """On a white ground, since a notebook does not tell a figure its theme."""
    spec = standing_alone(spec)
    ground = {"template": "plotly_white", "paper_bgcolor": "white"}
    return go.Figure(spec["data"], spec["layout"] | ground, spec.get("frames"))


def _labels(given: ArrayLike | None, truth: Indices | None, n: int) -> Indices:
    labels = np.asarray(given if given is not None else truth if truth is not None else np.full(n, -1))
    if labels.shape != (n,) or labels.dtype.kind not in "iu":
        raise InputError(f"labels must be {n:,} whole numbers; got {labels.dtype} of shape {labels.shape}.")
    return np.maximum(labels.astype(np.int64), -1)


def _rows_figure(affinity: AffinityLike, points: Floats, labels: Indices, **style: Any) -> Figure:
    kind = kind_of(affinity)
    if kind.data == "matches":
        return matches_figure(points, labels, like=style.get("like"), numbers=style.get("numbers"))
    if points.shape[1] > SPACE and kind.data not in ("predictors", "tracks"):
        points = _components(points)
        style |= {"clusters": (), "names": [f"principal component {place}" for place in (1, 2)]}
    spec = rows_figure(kind, points, labels, height=HEIGHT, **style)
    if points.shape[1] == 1:
        free_axes(spec, np.column_stack([points, np.arange(len(points))]))
    elif kind.data != "tracks" and points.shape[1] <= SPACE and _has_unlike_ranges(points):
        free_axes(spec, points)
    return spec


def _has_unlike_ranges(points: Floats) -> bool:
    ranges = np.ptp(points, axis=0)
    return bool(ranges.max() > UNLIKE_RANGES * ranges.min() > 0)


def _components(points: Floats) -> Floats:
    centred = points - points.mean(axis=0)
    return centred @ np.linalg.svd(centred[:: 1 + len(points) // SAMPLED], full_matrices=False)[2][:2].T


def _network(affinity: Affinity) -> Hypergraph:
    edges, weights = affinity.hyperedges(np.arange(affinity.n_vertices))
    offsets = np.arange(0, edges.size + 1, affinity.order)
    return Hypergraph.from_arrays(affinity.nodes, offsets, np.sort(edges).ravel(), weights)
