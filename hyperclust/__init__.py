"""Robust clustering from k-ary affinities, and dense groups in graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hyperclust.affinities.dissimilarity import Dissimilarity as Dissimilarity
    from hyperclust.affinities.hypergraph import Hypergraph as Hypergraph
    from hyperclust.clustering.averaging import CliqueAveraging as CliqueAveraging
    from hyperclust.clustering.ensemble import AffinityClustering as AffinityClustering
    from hyperclust.clustering.game import ClusteringGame as ClusteringGame
    from hyperclust.errors import InputError as InputError
    from hyperclust.graphs import dense_submatrix as dense_submatrix
    from hyperclust.graphs import densest_subgraph as densest_subgraph
    from hyperclust.graphs import sparse_cut_clustering as sparse_cut_clustering
    from hyperclust.matching import match_points as match_points
    from hyperclust.solver.objective import Objective as Objective
    from hyperclust.sweeps import sweep as sweep

# Names load on first use, so that `hyperclust --help` does not wait for the scientific stack.
_HOMES = {
    "AffinityClustering": "clustering.ensemble",
    "CliqueAveraging": "clustering.averaging",
    "ClusteringGame": "clustering.game",
    "Dissimilarity": "affinities.dissimilarity",
    "Objective": "solver.objective",
    "Hypergraph": "affinities.hypergraph",
    "InputError": "errors",
    "dense_submatrix": "graphs",
    "densest_subgraph": "graphs",
    "match_points": "matching",
    "sparse_cut_clustering": "graphs",
    "sweep": "sweeps",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hyperclust' has no attribute {name!r}")
    return getattr(import_module(f"hyperclust.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
