"""Runs, maxima and models as tables, the same in the app and in the scripts that it exports."""

from collections.abc import Sequence
from dataclasses import asdict, is_dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from hyperclust.arrays import Indices
from hyperclust.clustering.outlines import Outlines
from hyperclust.clustering.result import Cluster
from hyperclust.io.images import Photo
from hyperclust.solver.trace import Trace

# A 3 x 3 matrix is the largest parameter that a table spells out.
MAX_ENTRIES = 9


class Summit(Protocol):
    """One of the maxima that `AffinityClustering.maxima` returns."""

    @property
    def core(self) -> Indices: ...
    @property
    def starts(self) -> Indices: ...
    @property
    def score(self) -> float: ...
    @property
    def cluster(self) -> int: ...


def steps_table(trace: Trace, rows: Indices | None = None) -> pd.DataFrame:
    """A row for each state of a run: f and, for an exchange, its pair and α. `rows` numbers the vertices."""
    table = pd.DataFrame({"step": np.arange(len(trace.f)), "f": trace.f})
    if not len(trace.pairs):
        return table
    pairs = trace.pairs if rows is None else rows[trace.pairs]
    moves = pd.DataFrame(pairs, table.index[1:], ["gains", "loses"], "Int64")
    return table.join(moves.assign(alpha=trace.alphas))


def maxima_table(maxima: Sequence[Summit]) -> pd.DataFrame:
    """A row for each maximum: its score, the sizes of its basin and core, and its cluster or -1."""
    rows = [(top.score, len(top.starts), len(top.core), top.cluster) for top in maxima]
    return pd.DataFrame(rows, columns=["score", "starts", "core", "cluster"])


def outlines_table(found: Outlines, photo: Photo) -> pd.DataFrame:
    """`Outlines.table` in the pixels of the photo's file."""
    table = found.table()
    for pair in (["x", "y"], ["x1", "y1"], ["x2", "y2"]):
        if pair[0] in table:
            table[pair] = photo.in_file(table[pair].to_numpy(float))
    return table.assign(
        **{name: table[name] * photo.zoom for name in ("radius", "major", "minor") if name in table}
    )


def model_records(clusters: Sequence[Cluster]) -> list[dict[str, object]]:
    """Each cluster's number, with every field of its model."""
    return [{"cluster": label} | _fields(cluster.model) for label, cluster in enumerate(clusters)]


def models_table(clusters: Sequence[Cluster]) -> pd.DataFrame:
    """A row for each cluster, and a column for each of its model's small parameters."""
    models = [_fields(cluster.model) for cluster in clusters]
    # Outlines and the like vary in size, and say where the members lie rather than what the model is.
    large = {name for model in models for name, value in model.items() if not _is_small(value)}
    return pd.DataFrame([{name: model[name] for name in model if name not in large} for model in models])


def _is_small(value: object) -> bool:
    return isinstance(value, dict) or (not isinstance(value, list) and np.asarray(value).size <= MAX_ENTRIES)


def _fields(model: object) -> dict[str, object]:
    return asdict(model) if is_dataclass(model) and not isinstance(model, type) else {}
