import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hyperclust import Hypergraph, InputError
from hyperclust.affinities.hypergraph import as_adjacency, as_hypergraph


def test_names_sizes_and_weights_are_kept():
    graph = Hypergraph([("b", ("x", 1), "a", "b"), ["a"], {"c", "b"}], [2, 3, 0], nodes=["lone"])
    assert graph.nodes == ["lone", "b", ("x", 1), "a", "c"]
    assert [graph.edge(e) for e in range(3)] == [("b", ("x", 1), "a"), ("a",), ("b", "c")]
    assert graph.weights.tolist() == [2, 3, 0]
    assert graph.notes == ("Names repeated within a hyperedge, counted once: 1.",)


def test_integer_names_are_sorted():
    assert Hypergraph(np.array([[5, 2], [2, 0]])).nodes == [0, 2, 5]


@pytest.mark.parametrize(
    ("edges", "weights", "cause"),
    [
        ([("a", "b")], [-1], r"\('a', 'b'\) has the negative weight -1"),
        ([("a", "b")], [np.nan], "finite"),
        ([("a", "b")], ["heavy"], "must be numbers"),
        ([("a", "b")], [1, 2], "one weight for each"),
        (["ab"], None, "is a string"),
        ([()], None, "empty"),
        ([1, 2], None, "sequence of hashable"),
        ([([1], 2)], None, "sequence of hashable"),
        ([(None, 2)], None, "missing"),
    ],
)
def test_bad_hypergraphs_are_refused_with_the_cause(edges, weights, cause):
    with pytest.raises(InputError, match=cause):
        Hypergraph(edges, weights)


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist, sparse.csr_array, sparse.csc_matrix])
def test_any_matrix_becomes_the_larger_of_it_and_its_transpose(form):
    rng = np.random.default_rng(0)
    for trial in range(150):
        size = rng.integers(1, 6)
        matrix = rng.integers(0, 3, (size, size)).astype(float)
        if trial % 3:  # Symmetric, or one entry away from it.
            matrix = np.triu(matrix, 1) + np.triu(matrix, 1).T
            matrix[tuple(rng.integers(size, size=2))] = rng.integers(3)
        expected = np.maximum(matrix, matrix.T) * (1 - np.eye(size))
        graph = as_adjacency(form(matrix))
        assert np.array_equal(graph.matrix.toarray(), expected)
        assert np.array_equal(graph.degrees, expected.sum(axis=1))


def test_a_clean_matrix_is_not_copied_and_an_unsorted_one_is_not_changed():
    clean = nx.to_scipy_sparse_array(nx.complete_graph(3), dtype=float)
    assert as_adjacency(clean).weights is clean.data
    unsorted = sparse.csr_array((np.ones(4), [2, 1, 0, 0], [0, 2, 3, 4]))
    assert as_adjacency(unsorted).degrees.tolist() == [2, 1, 1]
    assert unsorted.indices.tolist() == [2, 1, 0, 0]


def test_a_data_frame_is_aligned_by_its_names():
    frame = pd.DataFrame([[0, 0, 4], [0, 0, 0], [0, 4, 0]], index=list("abc"), columns=list("bac"))
    assert as_hypergraph(frame).edge(0) == ("a", "c")


def test_directions_loops_and_parallel_edges_are_reported():
    graph = as_adjacency(nx.MultiDiGraph([("a", "b"), ("a", "b"), ("b", "a"), ("c", "c")]))
    assert graph.degrees.tolist() == [2, 2, 0]
    assert all(word in " ".join(graph.notes) for word in ("direction", "Parallel", "Loops"))


def test_spreading_hyperedges_over_pairs_keeps_the_degrees():
    graph = Hypergraph([(0, 1, 2, 3), (0, 1), (2, 3, 4)], [3, 1, 5])
    assert as_adjacency(graph).degrees == pytest.approx([4, 4, 8, 8, 5])


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (np.ones((2, 3)), "square"),
        ([[0, -1], [-1, 0]], "negative"),
        ("file.txt", "numbers"),
        (None, "matrix"),
    ],
)
def test_bad_graphs_are_refused_with_the_cause(graph, cause):
    with pytest.raises(InputError, match=cause):
        as_adjacency(graph)
