"""Four meanings of a dense group, on one graph."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from hyperclust.affinities.hypergraph import Hypergraph, as_adjacency, as_hypergraph
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.estimator import AffinityClustering
from hyperclust.datasets.graphs import classic_graph, make_communities
from hyperclust.graphs import dense_submatrix, densest_subgraph, sparse_cut_clustering
from hyperclust.lessons.exhibit import LEFT, RIGHT, Exhibit
from hyperclust.plots.mosaic import Panel
from hyperclust.plots.networks import network_figure, node_positions

PLANTED = "Crowd and clique"
GRAPHS = ("Karate club", PLANTED, "Les Misérables")
#: Each measure's heading, and which end of its column wins.
MEASURES: dict[str, Callable[[Floats], float]] = {"leak": min, "block": max, "per node": max, "per pair": max}


def scene(name: str) -> tuple[Hypergraph, dict[str, object]]:
    """An unweighted graph, and the URL parameters with which the Graphs page makes the same."""
    if name != PLANTED:
        return as_hypergraph(classic_graph(name).graph, None), {"graph": name, "weights": "false"}
    query = {"count": 1, "size": 40, "outliers": 12, "inside": 0.3, "between": 0.02, "clique": 8, "seed": 0}
    return make_communities(1, 40, 12, 0.3, 0.02, clique=8, seed=0).graph, {
        "graph": "Planted communities",
        **query,
    }


def _measures(matrix: Floats, rows: Indices, columns: Indices | None = None) -> list[float]:
    """`MEASURES` of a set of nodes, or of a block, whose nodes are its rows and columns together."""
    columns = rows if columns is None else columns
    group = np.union1d(rows, columns)
    inner, degree = matrix[np.ix_(group, group)].sum(), matrix[group].sum()
    leak = (degree - inner) / min(degree, matrix.sum() - degree)
    block = matrix[np.ix_(rows, columns)].sum() / np.sqrt(len(rows) * len(columns))
    return [leak, block, inner / len(group), inner / len(group) ** 2]


def densities(name: str) -> Exhibit:
    """Each method's best group in one of `GRAPHS`, scored by all four measures."""
    graph, query = scene(name)
    pairs = as_adjacency(graph)
    matrix, block = pairs.matrix.toarray(), dense_submatrix(pairs.matrix)
    parts = sparse_cut_clustering(graph).labels
    clusters = AffinityClustering("precomputed", refine=False).fit(graph).clusters_
    sides = [np.flatnonzero(parts == part) for part in np.unique(parts)]
    found: dict[str, tuple[Indices, ...]] = {
        "Cuts": (min(sides, key=lambda side: (round(_measures(matrix, side)[0], 9), len(side))),),
        "Submatrix": (block.rows, block.columns),
        "Flow": (densest_subgraph(graph).indices,),
        "Affinity": (max(clusters, key=lambda cluster: cluster.score or 0).members,),
    }
    scores = np.array([_measures(matrix, *sets) for sets in found.values()]).round(2)
    best = [pick(column) for pick, column in zip(MEASURES.values(), scores.T, strict=True)]
    table = [["", *MEASURES], [":--", *["--:"] * len(MEASURES)]]
    panels, members, positions = [], {}, node_positions(pairs)
    for number, (method, sets) in enumerate(found.items()):
        inside = members[method.lower()] = np.isin(np.arange(len(matrix)), np.concatenate(sets))
        picture = network_figure(pairs, np.where(inside, number, -1), positions)
        down = (number // 2 / 2, (number // 2 + 1) / 2)
        panels.append(Panel(f"{method} · {inside.sum()} nodes", picture, (LEFT, RIGHT)[number % 2], down))
        cells = zip(scores[number], best, strict=True)
        table.append([method, *(f"**{own:.2f}** ★" if own == top else f"{own:.2f}" for own, top in cells)])
    return Exhibit(
        panels,
        "\n".join(f"|{'|'.join(row)}|" for row in table),
        pd.DataFrame(np.array(graph.nodes)[pairs.edges()[0]], columns=["source", "target"]),
        pd.DataFrame({"node": graph.nodes} | members),
        query | {"view": "All methods", "epsilon": "auto", "conductance": "auto", "groups": 1},
        height=480,
        stacks=False,
    )
