import networkx as nx
import numpy as np
import plotly.graph_objects as go
import pytest

from hyperclust import dense_submatrix, sparse_cut_clustering
from hyperclust.affinities.hypergraph import as_hypergraph
from hyperclust.datasets.graphs import document_terms
from hyperclust.graphs.lecture import bisect, minimum_cut
from hyperclust.plots.blocks import blocks_figure
from hyperclust.plots.flow import flow_figure
from hyperclust.plots.networks import network_figure
from hyperclust.plots.recursion import recursion_figure
from hyperclust.plots.theme import BAD


def test_the_block_of_shared_words_moves_to_the_corner():
    counts, documents, words = document_terms("the cat\nred fox runs\n\n<b>Red</b> fox\nred fox")
    figure = blocks_figure(counts, [dense_submatrix(counts)], documents, words)
    assert figure["layout"]["xaxis"]["ticktext"][:3] == ["fox", "red", "b"]
    assert figure["layout"]["yaxis"]["ticktext"][0] == "&lt;b&gt;Red&lt;/b&gt; fox"
    assert figure["layout"]["yaxis"]["ticktext"][-1] == "the cat"


def test_a_large_graph_is_summarized_with_its_small_group_visible():
    graph = nx.disjoint_union(nx.cycle_graph(3000), nx.complete_graph(20))
    heat, outline = network_figure(graph, np.repeat([-1, 0], [3000, 20]))["data"]
    side = round(max(outline["x"]) + 0.5)
    assert len(heat["z"]) < 200 and side > 10
    assert np.array(heat["z"])[:side, :side].mean() > 0.8


@pytest.mark.parametrize("steps", [0, 1, 3])
def test_the_recursion_marks_the_edges_of_its_last_split(steps):
    graph = nx.ring_of_cliques(4, 5)
    result = sparse_cut_clustering(graph)
    traces = go.Figure(recursion_figure(graph, result, steps)).data
    marked = [trace for trace in traces if trace.xaxis == "x" and trace.line.color == BAD]
    assert sum(len(trace.x) for trace in marked) / 3 == (result.splits[steps - 1].cut_weight if steps else 0)


def test_a_heavier_edge_is_drawn_wider():
    graph = nx.Graph([(0, 1, {"weight": 1}), (1, 2, {"weight": 4}), (2, 3, {"weight": 9})])
    *edges, dots = network_figure(graph, np.zeros(4, int))["data"]
    widths = {list(dots["x"]).index(edge["x"][0]): edge["line"]["width"] for edge in edges}
    assert widths[0] < widths[1] < widths[2]


@pytest.mark.parametrize(("level", "kind"), [(0.5, 2), (1.5, 3), (9, 1)])
def test_the_red_arcs_add_up_to_the_cuts_capacity(level, kind):
    graph = as_hypergraph(nx.krackhardt_kite_graph())
    cut = minimum_cut(graph, level)
    traces = go.Figure(flow_figure(graph, cut, bisect(graph))).data
    assert cut.kind == kind
    assert (len(traces[3].x) + level * len(traces[5].x)) / 3 == pytest.approx(cut.capacity)
