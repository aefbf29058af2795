import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score as nmi

from benchmarks.graphs import labelled_graph
from hyperclust import InputError, sparse_cut_clustering
from hyperclust.datasets.graphs import make_communities


def check_tree(matrix, result):
    """Each split is valid by the definition, and the splits add up to the labels and the weight cut."""
    degrees, clusters = matrix.sum(axis=1), {frozenset(range(len(matrix))): None}
    for index, split in enumerate(result.splits):
        assert len(split.part) and len(split.rest)
        assert clusters.pop(frozenset([*split.part, *split.rest])) == split.parent
        clusters |= {frozenset(split.part): index, frozenset(split.rest): index}
        cut, volume = matrix[np.ix_(split.part, split.rest)].sum(), degrees[split.part].sum()
        assert (split.cut_weight, split.volume) == pytest.approx((cut, volume), rel=1e-12, abs=0)
        assert volume <= degrees[split.rest].sum() * (1 + 1e-12)
        assert cut <= result.max_conductance * volume * (1 + 1e-12)
    assert set(clusters) == {
        frozenset(np.flatnonzero(result.labels == label)) for label in set(result.labels)
    }
    assert result.cut_weight == pytest.approx(matrix[result.labels[:, None] != result.labels].sum() / 2)
    assert result.cut_weight <= result.bound * (1 + 1e-12)
    for cluster in map(list, clusters):
        assert nx.is_connected(nx.from_numpy_array(matrix[np.ix_(cluster, cluster)]))


@pytest.mark.parametrize("limit", ["auto", 0, 0.02, 0.1, 0.3, 1])
@pytest.mark.parametrize("weighted", [False, True])
def test_every_split_is_valid_and_the_theorem_holds(limit, weighted):
    rng = np.random.default_rng(3)
    for _ in range(15):
        size = rng.integers(1, 40)
        matrix = np.triu(rng.random((size, size)) < rng.uniform(0.03, 0.4), 1).astype(float)
        matrix *= 10 ** rng.uniform(-6, 10, matrix.shape) if weighted else 1
        matrix += matrix.T
        result = sparse_cut_clustering(matrix, limit)
        check_tree(matrix, result)
        if not weighted and (edges := matrix.sum() / 2):
            assert result.cut_weight <= 2 * result.max_conductance * edges * np.log2(2 * edges)


@pytest.mark.parametrize("limit", ["auto", 0.06])
def test_large_clusters_are_split_validly_into_the_planted_ones(limit):
    graph = nx.planted_partition_graph(12, 50, 0.4, 0.002, seed=0)
    result = sparse_cut_clustering(graph, limit)
    check_tree(nx.to_numpy_array(graph), result)
    assert nmi(np.arange(600) // 50, result.labels) == pytest.approx(1)


def test_a_threshold_is_used_as_given():
    barbell = nx.barbell_graph(5, 0)  # The bridge has conductance 1/21.
    assert [sparse_cut_clustering(barbell, limit).labels.max() for limit in (0.047, 0.048, 1)] == [0, 1, 9]


def test_a_small_piece_is_cut_from_a_large_cluster():
    graph = nx.disjoint_union(nx.gnm_random_graph(600, 6000, seed=0), nx.complete_graph(5))
    graph.add_edge(0, 600)
    assert np.flatnonzero(sparse_cut_clustering(graph, 0.05).labels).tolist() == [600, 601, 602, 603, 604]


@pytest.mark.parametrize(
    ("graph", "count"),
    [
        (nx.ring_of_cliques(30, 5), 30),
        (nx.barbell_graph(3, 0), 2),
        (nx.complete_graph(12), 1),
        (nx.star_graph(20), 1),
        (nx.gnp_random_graph(200, 0.06, seed=0), 1),
        (nx.random_regular_graph(3, 300, seed=0), 1),
        (nx.barabasi_albert_graph(500, 2, seed=0), 1),
        (nx.Graph([(node % 2, node) for node in range(1, 120)]), 2),
        (nx.empty_graph(4), 4),
        (nx.Graph(), 0),
    ],
)
def test_auto_finds_the_count(graph, count):
    assert len(set(sparse_cut_clustering(graph).labels)) == count


@pytest.mark.parametrize("degree", [2, 3, 4])
def test_a_sparse_random_graph_is_parted_only_where_it_is_unconnected(degree):
    graph = nx.gnm_random_graph(2000, 1000 * degree, seed=1)
    result, pieces = sparse_cut_clustering(graph), nx.number_connected_components(graph)
    assert f"in {pieces} unconnected pieces" in result.notes[-1]
    assert len(set(result.labels[list(max(nx.connected_components(graph), key=len))])) == 1
    # Each piece is judged alone, and a small tree may have a bottleneck.
    assert pieces <= result.labels.max() + 1 <= 1.01 * pieces


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_weights_decide_at_any_scale(scale):
    groups = np.arange(30) // 10
    matrix = scale * np.where(groups[:, None] == groups, 1, 0.05)
    assert np.array_equal(sparse_cut_clustering(matrix).labels, groups)
    assert not sparse_cut_clustering(matrix, weight=None).labels.any()


def test_steps_lead_from_one_cluster_to_the_labels():
    result = sparse_cut_clustering(make_communities(n_outliers=0).graph)
    assert [len(set(result.labels_after(step))) for step in range(4)] == [1, 2, 3, 4]
    assert np.array_equal(result.labels_after(3), result.labels)


@pytest.mark.parametrize("limit", [-0.1, 2, np.nan, "tight", None])
def test_a_bad_threshold_is_refused(limit):
    with pytest.raises(InputError, match="max_conductance"):
        sparse_cut_clustering(nx.path_graph(3), limit)


@pytest.mark.parametrize(
    ("name", "leiden"), [("football", 0.887), ("karate", 0.687), ("email-Eu-core", 0.575)]
)
def test_reaches_leidens_nmi(data_dir, name, leiden):
    graph, truth = labelled_graph(data_dir, name)
    assert nmi(truth, sparse_cut_clustering(graph).labels) >= leiden


@pytest.mark.parametrize("sizes", [[40] * 60, [1_200] * 2, [50] * 8 + [200] * 4 + [600] * 2], ids=len)
def test_a_large_graph_is_cut_between_groups_and_its_splits_are_true(sizes, monkeypatch):
    monkeypatch.setattr("hyperclust.graphs.cuts.COARSENED_FROM", 1_000)
    chances = np.diag(14 / np.array(sizes)) + 0.001
    graph = nx.stochastic_block_model(sizes, chances.tolist(), seed=1)
    graph.add_nodes_from([2_400, 2_401])
    found, truth = sparse_cut_clustering(graph), np.append(np.repeat(range(len(sizes)), sizes), [98, 99])
    assert nmi(truth, found.labels) > 0.97
    assert found.cut_weight == sum(found.labels[u] != found.labels[v] for u, v in graph.edges)
    for split in found.splits[:8]:
        part, rest = split.part.tolist(), split.rest.tolist()
        assert (split.cut_weight, split.volume) == (nx.cut_size(graph, part, rest), nx.volume(graph, part))
