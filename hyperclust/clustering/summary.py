"""A table with a row for each cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd

from hyperclust.arrays import Indices
from hyperclust.clustering.result import Cluster

# A model's fields that have a number for each of the data's columns, and the prefixes of its other pairs.
_VECTORS = ("point", "direction", "normal", "centre", "axis")
_PAIRS = {"axes": ("major", "minor"), "arc": ("arc_start", "arc_end")}
_BY_PREDICTOR = {"coefficients": "coefficient", "standard_errors": "error"}


def summary(clusters: Sequence[Cluster], labels: Indices, names: Sequence[str]) -> pd.DataFrame:
    """Size, significance, noise and score, and the models' parameters under the columns' `names`."""
    sizes = np.bincount(labels + 1, minlength=len(clusters) + 1)[1:]
    table = pd.DataFrame({"size": sizes}).rename_axis("cluster")
    for name in ("significance", "noise", "score"):
        table[name] = np.array([getattr(cluster, name) for cluster in clusters], float)
    kinds = [type(cluster.model).__name__.lower() for cluster in clusters]
    if len(set(kinds) - {"nonetype"}) > 1:
        table.insert(0, "kind", kinds)
    return table.join(pd.DataFrame([dict(_parameters(cluster.model, names)) for cluster in clusters]))


def _parameters(model: object, names: Sequence[str]) -> Iterator[tuple[str, float]]:
    def by_column(prefix: str, vector: np.ndarray) -> Iterator[tuple[str, float]]:
        usual = "xyz" if len(vector) <= 3 else range(len(vector))
        return zip((f"{prefix}_{name}" for name in names or usual), vector, strict=False)

    for name in (field.name for field in (fields(model) if is_dataclass(model) else ())):
        value = getattr(model, name)
        if isinstance(value, float):
            yield name, value
        elif not type(model).__module__.startswith("hyperclust."):
            continue  # Of a user's own model, only plain numbers are understood.
        elif name in _VECTORS:
            yield from by_column(name, value)
        elif name in _PAIRS:
            yield from zip(_PAIRS[name], value, strict=True)
        elif name in _BY_PREDICTOR:
            yield from ((f"{_BY_PREDICTOR[name]}_{predictor}", each) for predictor, each in value.items())
        elif name == "ends":
            yield from (*by_column("start", value[0]), *by_column("end", value[1]))
        elif name == "matrix":
            yield from ((f"matrix_{i + 1}{j + 1}", each) for (i, j), each in np.ndenumerate(value))
