from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics.pairwise import rbf_kernel

from benchmarks.corners import teams
from hyperclust import AffinityClustering, Hypergraph
from hyperclust.affinities.precomputed import ExplicitAffinity, SpreadAffinity
from hyperclust.datasets.graphs import make_communities
from hyperclust.errors import InputError, TooLargeError
from hyperclust.metrics import f_measure


def fit(graph, **parameters):
    return AffinityClustering("precomputed", **parameters).fit(graph)


def groups(model):
    return sorted(
        "".join(sorted(str(model.nodes_[v]) for v in cluster.members)) for cluster in model.clusters_
    )


@pytest.mark.parametrize("order", [2, 3, 4])
def test_results_meet_the_kkt_conditions_of_the_explicit_array(order):
    rng = np.random.default_rng(order)
    edges = [edge for edge in combinations(range(12), order) if max(edge) < 6 or rng.random() < 0.3]
    weights = rng.uniform(0.5, 1, len(edges))
    array = np.zeros((12,) * order)
    for edge, weight in zip(edges, weights, strict=True):
        for ordering in permutations(edge):
            array[ordering] = weight
    graph = Hypergraph(edges, weights)
    everything = np.array(list(permutations(range(12), order)))
    assert ExplicitAffinity(graph).weights(everything) == pytest.approx(array[tuple(everything.T)])
    clusters = fit(graph, epsilon=0.2, n_clusters=2).clusters_
    assert clusters
    for cluster in clusters:
        x, rewards = np.zeros(12), array
        x[cluster.core] = cluster.weights
        for _ in range(order - 1):
            rewards = rewards @ x
        assert cluster.score == pytest.approx(x @ rewards)
        assert rewards[x < 0.2 - 1e-9].max() <= rewards[x > 0].min() + 1e-6


@pytest.mark.parametrize(("n", "p", "size"), [(40, 0.2, 7), (200, 0.5, 20), (1000, 0.008, 6)])
def test_a_planted_clique_is_found_with_its_known_score(n, p, size):
    graph = nx.fast_gnp_random_graph(n, p, seed=1)
    graph.add_edges_from(combinations(range(size), 2))
    (cluster,) = fit(graph, epsilon=1).clusters_
    assert cluster.score == pytest.approx(1 - 1 / size)
    assert set(range(size)) <= set(cluster.members)
    assert len(cluster.members) <= size + 2


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (nx.complete_graph(5), ["01234"]),
        (nx.barbell_graph(3, 0), ["012", "345"]),
        (nx.path_graph(9), []),
        (nx.empty_graph(4), []),
        (Hypergraph([*combinations("abcd", 3), tuple("def")]), ["abcd"]),
        (Hypergraph([*combinations("abcde", 2), *combinations("efghi", 2)]), ["abcde", "efghi"]),
        (
            Hypergraph([*combinations("abcde", 2), *combinations("vwxyz", 2)], [1e-9] * 10 + [1e12] * 10),
            ["abcde", "vwxyz"],
        ),
        (Hypergraph(combinations("abcd", 2), [5, 5, 0.1, 5, 0.1, 0.1]), ["abc"]),
    ],
)
def test_tiny_graphs_give_the_obvious_answer(graph, expected):
    assert groups(fit(graph)) == expected


def test_mixed_sizes_keep_degrees_and_are_reported():
    affinity = ExplicitAffinity(Hypergraph([(0, 1, 2), (0, 1, 2, 3, 4), (5,)], [1, 6, 2]))
    assert np.add.reduceat(affinity.values, affinity.starts[:5]) == pytest.approx([7, 7, 7, 6, 6])
    assert len(affinity.notes) == 2
    with pytest.raises(TooLargeError, match="10,000 vertices"):
        ExplicitAffinity(Hypergraph([(0, 1), range(10_000)]))


def test_communities_are_found_among_outliers():
    graph, truth = make_communities(3, 20, 40, 0.6, 0.03)
    assert f_measure(truth, fit(graph).labels_) > 0.95


@pytest.mark.parametrize(("size", "inside", "between"), [(30, 0.4, 0.08), (50, 0.3, 0.05), (100, 0.15, 0.03)])
def test_two_faint_halves_are_found(size, inside, between):
    for seed in range(4):
        graph = nx.planted_partition_graph(2, size, inside, between, seed=seed)
        assert f_measure(np.arange(2 * size) // size, fit(graph).labels_) > 0.8


@pytest.mark.parametrize(("n", "p"), [(30, 0.1), (50, 0.5), (100, 0.17), (300, 0.02)])
def test_random_graphs_give_nothing_unless_a_count_is_asked_for(n, p):
    graph = nx.fast_gnp_random_graph(n, p, seed=0)
    assert not fit(graph).clusters_
    assert len(fit(graph, n_clusters=2).clusters_) == 2


def test_school_classes(data_dir):
    folder, name = data_dir / "hypergraphs", "contact-high-school-classes.txt"
    edges = [map(int, line.split(",")) for line in (folder / f"hyperedges-{name}").read_text().split()]
    assert f_measure(np.loadtxt(folder / f"node-labels-{name}", int), fit(Hypergraph(edges)).labels_) > 0.9


@pytest.mark.parametrize("order", [3, 4])
def test_hyperedges_kept_whole_give_the_sums_of_their_subsets(order):
    rng = np.random.default_rng(order)
    edges = [rng.choice(14, size, replace=False) for size in (order, 1, 5, 6, 9, 9, 11, 7)]
    graph = Hypergraph(edges, np.append(rng.random(7), 0), nodes=range(15))
    whole, listed, everyone = SpreadAffinity(graph), ExplicitAffinity(graph), np.arange(15)
    tuples = np.array(list(combinations(range(15), order)))
    assert whole.weights(tuples) == pytest.approx(listed.weights(tuples))
    for size in (order - 1, order, 8):
        support, x = rng.permutation(15)[:size], rng.dirichlet(np.ones(size))
        assert whole.rewards(support, x, everyone) == pytest.approx(listed.rewards(support, x, everyone))
        within, weights = whole.hyperedges(support)
        assert weights == pytest.approx(listed.weights(support[within]))
        assert len(within) == len(listed.hyperedges(support)[0])
    for mine, theirs in zip(whole.incident(3, everyone[2:]), listed.incident(3, everyone[2:]), strict=True):
        assert mine == pytest.approx(theirs)


def test_groups_of_large_hyperedges_are_found_and_random_ones_give_none():
    graph, truth = teams(0)
    assert f_measure(truth, AffinityClustering("precomputed").fit_predict(graph)) > 0.97
    rng = np.random.default_rng(0)
    chance = Hypergraph([rng.choice(300, rng.integers(4, 32), replace=False) for _ in range(100)])
    assert not AffinityClustering("precomputed").fit(chance).clusters_


def test_a_large_kernel_matrix_is_read_as_its_sparse_form_is():
    points = np.random.default_rng(0).normal(size=(600, 2)) + 9 * np.repeat(np.eye(3, 2), 200, axis=0)
    matrix = rbf_kernel(points) * (1 + 1e-9 * np.tri(600))
    dense, listed = (AffinityClustering("precomputed").fit(each) for each in (matrix, csr_array(matrix)))
    assert np.array_equal(dense.labels_, listed.labels_) and set(dense.notes_) <= set(listed.notes_)
    assert f_measure(np.arange(600) // 200, dense.labels_) > 0.97


def test_hyperedges_that_are_all_large_are_taken_as_pairs():
    rng = np.random.default_rng(0)
    graph = Hypergraph(
        [80 * (edge % 3) + rng.choice(80, 10 + edge % 40, replace=False) for edge in range(90)]
    )
    assert f_measure(np.arange(240) // 80, AffinityClustering("precomputed").fit_predict(graph)) > 0.95


@pytest.mark.filterwarnings("error")
def test_infinity_is_refused_in_a_large_matrix_of_single_precision():
    matrix = np.full((240, 240), 0.01, np.float32)
    matrix[3, 4] = np.inf
    with pytest.raises(InputError, match=r"\(3, 4\)"):
        AffinityClustering("precomputed").fit(matrix)
