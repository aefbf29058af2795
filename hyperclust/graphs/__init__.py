"""Dense groups in graphs, hypergraphs and matrices (Blum, Hopcroft and Kannan, sections 7.9 to 7.11)."""

from hyperclust.graphs.cuts import CutClustering, Split, sparse_cut_clustering
from hyperclust.graphs.densest import DenseGroup, densest_subgraph, densest_subgraphs
from hyperclust.graphs.submatrix import DenseBlock, dense_submatrices, dense_submatrix

__all__ = [
    "CutClustering",
    "DenseBlock",
    "DenseGroup",
    "Split",
    "dense_submatrices",
    "dense_submatrix",
    "densest_subgraph",
    "densest_subgraphs",
    "sparse_cut_clustering",
]
