"""The graph methods against networkx, in time and in accuracy: `python -m benchmarks.graphs`.

The public graphs are read from the folder that HYPERCLUST_DATA names, and left out without it.
"""

from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
from sklearn.metrics import normalized_mutual_info_score as nmi

from benchmarks.report import data_folder, heading, row, seconds
from hyperclust import Hypergraph, dense_submatrix, densest_subgraph, sparse_cut_clustering
from hyperclust.affinities.hypergraph import as_adjacency
from hyperclust.graphs.densest import labels_of
from hyperclust.io.graphs import read_graph
from hyperclust.io.matrices import read_matrix


def public_graph(folder: Path, name: str) -> Hypergraph:
    return read_graph((folder / "graphs" / name).read_bytes(), name)


def labelled_graph(folder: Path, name: str) -> tuple[Hypergraph, list[int]]:
    """A public graph, and its own labels in node order."""
    if name == "email-Eu-core":
        graph = public_graph(folder, f"{name}.txt")
        departments = dict(np.loadtxt(folder / "graphs" / f"{name}-department-labels.txt", dtype=int))
        return graph, [departments[node] for node in graph.nodes]
    text = (folder / "graphs" / f"{name}.gml").read_text().replace("[", "[ multigraph 1", 1)
    attribute = "value" if name == "football" else "groundTruth"
    labels = nx.get_node_attributes(nx.parse_gml(text, label="id"), attribute)
    return public_graph(folder, f"{name}.gml"), list(labels.values())


def densest_on_public(folder: Path, names: list[str]) -> None:
    heading("Graph", "Optimum, edges/vertices", "Exact, ms", "One Greedy++ pass, ms", "Its density", "Ratio")
    for name in names:
        matrix = as_adjacency(public_graph(folder, f"{name}.txt")).matrix
        graph, found = nx.from_scipy_sparse_array(matrix), densest_subgraph(matrix)
        greedy = partial(nx.approximation.densest_subgraph, graph, 1, method="greedy++")
        ours, theirs = seconds(partial(densest_subgraph, matrix), 51), seconds(greedy, 3)
        optimum = f"{found.weight:.0f}/{len(found.nodes)} = {found.density:.3f}"
        row(
            name,
            optimum,
            f"{1e3 * ours:.2f}",
            f"{1e3 * theirs:.0f}",
            f"{greedy()[0]:.3f}",
            round(theirs / ours),
        )


def cuts_on_public(folder: Path) -> None:
    heading("Graph", "Sparse cuts, NMI", "Clusters", "ms", "networkx Louvain, NMI (mean of 5)", "ms")
    for name in ("karate", "football", "email-Eu-core"):
        graph, truth = labelled_graph(folder, name)
        matrix = as_adjacency(graph).matrix
        labels = sparse_cut_clustering(matrix).labels
        louvain = partial(nx.community.louvain_communities, nx.from_scipy_sparse_array(matrix))
        scores = [
            nmi(truth, labels_of([np.array([*c]) for c in louvain(seed=s)], len(truth))) for s in range(5)
        ]
        ours, theirs = seconds(partial(sparse_cut_clustering, matrix), 3), seconds(louvain, 3)
        cells = f"{1e3 * ours:.1f}", f"{np.mean(scores):.3f}", f"{1e3 * theirs:.1f}"
        row(name, f"{nmi(truth, labels):.3f}", labels.max() + 1, *cells)


def block_on_public(folder: Path) -> None:
    heading("Matrix", "Bands alone", "Block", "σ₁", "ms")
    matrix = read_matrix((folder / "matrices" / "cstr.mtx").read_bytes(), "cstr.mtx").values > 0
    block = dense_submatrix(matrix)
    densities = (f"{value:.2f}" for value in (block.band_density, block.density, block.upper_bound))
    row("cstr, binary", *densities, f"{1e3 * seconds(partial(dense_submatrix, matrix), 5):.0f}")


def main() -> None:
    if folder := data_folder():
        names = ["email-Eu-core", "ca-GrQc", "facebook_combined", "ca-CondMat"]
        densest_on_public(folder, names)
        cuts_on_public(folder)
        block_on_public(folder)


if __name__ == "__main__":
    main()
