"""How a picture tells a maximizer's support, solid and sized by x, from what refinement added."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hyperclust.arrays import Floats
from hyperclust.clustering.result import Cluster
from hyperclust.plots.theme import INK

# The key comes last in a legend.
KEY_RANK = 1e9


def support_of(clusters: Iterable[Cluster], n_rows: int) -> Floats:
    """Each row's largest x in any of the clusters' maximizers."""
    x = np.zeros(n_rows)
    for cluster in clusters:
        if cluster.core is not None and cluster.weights is not None:
            x[cluster.core] = np.maximum(x[cluster.core], cluster.weights)
    return x


def magnification(x: Floats) -> Floats:
    """A mark's diameter over the usual: its area grows with x, and is the usual at about 1/30."""
    return np.clip(0.45 + 3.6 * np.sqrt(x), 0, 2.6).round(2)


def key_traces(epsilon: float, any_added: bool, kind: str = "scatter") -> list[dict[str, Any]]:
    """The legend's entries for the two kinds of mark."""
    entries = [(f"support, sized by weight x ≤ ε = 1/{1 / epsilon:.4g}", "circle")]
    entries += [("added by refinement", "circle-open")] if any_added else []
    nowhere = dict.fromkeys("xyz" if kind == "scatter3d" else "xy", (None,))
    return [
        nowhere
        | {"type": kind, "mode": "markers", "name": name, "legendrank": KEY_RANK, "hoverinfo": "skip"}
        | {"marker": {"color": INK, "symbol": symbol, "size": 9}}
        for name, symbol in entries
    ]
