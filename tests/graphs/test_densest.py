from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

from hyperclust import Hypergraph, InputError, densest_subgraph
from hyperclust.affinities.hypergraph import as_adjacency, as_hypergraph
from hyperclust.graphs import densest, densest_subgraphs
from hyperclust.graphs.lecture import bisect, minimum_cut
from hyperclust.io.graphs import read_graph

WEIGHTS = {
    "unit": lambda rng, count: np.ones(count),
    "spread": lambda rng, count: 10 ** rng.uniform(-6, 10, count),
    "tiny": lambda rng, count: 1e-6 * rng.uniform(1, 2, count),
    "huge, nearly tied": lambda rng, count: 1e10 + 1e-3 * rng.integers(3, size=count),
    "extreme": lambda rng, count: 10.0 ** rng.choice([-300, 270]) * rng.uniform(1, 2, count),
}


def random_hypergraph(rng, sizes, weights):
    size = rng.integers(4, 8)
    edges = [rng.choice(size, rng.choice(sizes), replace=False) for _ in range(rng.integers(1, 12))]
    return Hypergraph(edges, WEIGHTS[weights](rng, len(edges)), nodes=range(size))


def inner_weights(graph):
    """Every non-empty set of vertices with its inner weight, in exact arithmetic."""
    edges = [(set(graph.edge(e)), Fraction(weight)) for e, weight in enumerate(graph.weights)]
    sets = (set(s) for size in range(len(graph.nodes)) for s in combinations(graph.nodes, size + 1))
    return {frozenset(s): sum((weight for edge, weight in edges if edge <= s), Fraction()) for s in sets}


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("sizes", [[2], [1, 2, 3, 4]])
def test_equals_brute_force(sizes, weights):
    rng = np.random.default_rng(1)
    for _ in range(60):
        graph = random_hypergraph(rng, sizes, weights)
        densities = {nodes: weight / len(nodes) for nodes, weight in inner_weights(graph).items()}
        best, found = max(densities.values()), densest_subgraph(graph)
        assert densities[frozenset(found.nodes)] >= best * (1 - Fraction(1, 10**15))
        assert found.density == pytest.approx(float(best), rel=1e-14, abs=0)
        if weights == "unit":
            assert set(found.nodes) == set().union(*(s for s in densities if densities[s] == best))


@pytest.mark.parametrize("seed", range(8))
def test_equals_charikars_linear_program_on_larger_graphs(seed):
    graph = [nx.gnm_random_graph(120, 300, seed), nx.random_geometric_graph(120, 0.13, seed=seed)][seed % 2]
    for (_, _, about), weight in zip(
        graph.edges(data=True), np.random.default_rng(seed).random(9999), strict=False
    ):
        about["weight"] = weight + seed // 4
    edges = as_hypergraph(graph)
    count, rows = len(edges.weights), np.arange(len(edges.vertices))
    # An edge's variable is at most that of each of its ends, and the vertices' variables sum to 1.
    under = sparse.eye_array(count + 120, format="csr")
    program = linprog(
        np.r_[-edges.weights, np.zeros(120)],
        under[rows // 2] - under[count + edges.vertices],
        np.zeros(len(rows)),
        [np.r_[np.zeros(count), np.ones(120)]],
        [1],
    )
    assert densest_subgraph(graph).density == pytest.approx(-program.fun)


def test_every_form_of_a_graph_gives_the_known_optimum():
    graph = nx.karate_club_graph()
    forms = [graph, graph.to_directed(), nx.to_numpy_array(graph), nx.to_scipy_sparse_array(graph)]
    for form in [*forms, as_hypergraph(graph)]:
        found = densest_subgraph(form, weight=None)
        assert (found.weight, len(found.nodes)) == (42, 16)
        assert densest_subgraph(form).density == densest_subgraph(graph).density > found.density


@pytest.mark.parametrize(
    "graph", [nx.Graph(), nx.empty_graph(3), Hypergraph([]), Hypergraph([(1, 2, 3)], [0])]
)
def test_no_edges_give_no_group(graph):
    assert (densest_subgraph(graph).nodes, densest_subgraph(graph).density) == ([], 0)
    assert densest_subgraphs(graph, 2) == []


def test_next_groups_are_disjoint_and_ties_come_apart():
    graph = nx.disjoint_union_all([nx.complete_graph(size) for size in (4, 6, 6)])
    graph.add_edge(0, 4)
    groups = densest_subgraphs(graph, 5)
    assert [(group.nodes[0], len(group.nodes), group.density) for group in groups] == [
        (4, 6, 2.5),
        (10, 6, 2.5),
        (0, 4, 1.5),
    ]
    with pytest.raises(InputError, match="count"):
        densest_subgraphs(graph, 0)


def test_minimum_cuts_and_bisection_equal_brute_force():
    rng, kinds = np.random.default_rng(2), set()
    for _ in range(40):
        graph, level = random_hypergraph(rng, [2, 3], "unit"), rng.uniform(0, 2)
        inner = inner_weights(graph)
        surplus = max(0, *(weight - level * len(nodes) for nodes, weight in inner.items()))
        cut = minimum_cut(graph, level)
        kinds.add(cut.kind)
        assert cut.capacity == pytest.approx(graph.weights.sum() - surplus)
        last = [cut for cut in bisect(graph) if cut.kind != 1][-1]
        assert last.density == float(max(weight / len(nodes) for nodes, weight in inner.items()))
    assert kinds == {1, 2, 3}


@pytest.mark.parametrize(
    ("name", "edges", "vertices"),
    [
        ("karate.gml", 42, 16),
        ("football.gml", 613, 115),
        ("dolphins.mtx", 62, 20),
        ("lesmis.gml", 124, 23),
        ("email-Eu-core.txt", 6175, 224),
        ("ca-GrQc.txt", 1030, 46),
        ("facebook_combined.txt", 15624, 202),
        ("ca-CondMat.txt", 401, 30),
    ],
)
def test_published_optima(data_dir, name, edges, vertices):
    found = densest_subgraph(read_graph((data_dir / "graphs" / name).read_bytes(), name))
    assert (found.weight, len(found.nodes)) == (edges, vertices)


def test_trimming_drops_a_pair_that_only_together_lowers_the_density():
    # Each of the pair has degree 5, over the density of 4.55, but together they bring only 4.5 each.
    graph = nx.complete_graph(10)
    graph.add_edge(0, 1, weight=1.5)
    graph.add_edges_from([(10, 11), *((10 + end // 4, end) for end in range(8))])
    trimmed = densest._trimmed(as_adjacency(graph, "weight"), np.ones(12, bool))
    assert np.flatnonzero(trimmed).tolist() == list(range(10))


@pytest.mark.parametrize("weights", WEIGHTS)
def test_trimming_changes_no_answer(weights, monkeypatch):
    rng = np.random.default_rng(2)
    edges = [nx.gnm_random_graph(80, 300 + 20 * seed, seed).edges for seed in range(15)]
    graphs = [Hypergraph(list(each), WEIGHTS[weights](rng, len(each))) for each in edges]
    plain = [densest_subgraph(graph).nodes for graph in graphs]
    monkeypatch.setattr(densest, "LARGE", 0)
    assert [densest_subgraph(graph).nodes for graph in graphs] == plain
