import json

import networkx as nx
import pytest


@pytest.fixture
def lollipops(tmp_path):
    """Cliques of five and four, joined by one edge."""
    graph = nx.disjoint_union(nx.complete_graph(5), nx.complete_graph(4))
    graph.add_edges_from([(4, 5), (0, 0)])
    nx.write_edgelist(graph, tmp_path / "graph.txt")
    return tmp_path / "graph.txt"


def test_densest_prints_its_nodes_and_reports_the_loop(run_cli, lollipops):
    status, out, err = run_cli("densest", lollipops)
    assert (status, out.splitlines()) == (0, ["node,group,density", *(f"{node},0,2.0" for node in range(5))])
    assert "Loops left out: 1" in err
    record = json.loads(run_cli("densest", lollipops, "--json", "--count", 2)[1])
    assert (record["density"], record["groups"][1]["nodes"]) == (2, [5, 6, 7, 8])


def test_cuts_prints_labels_and_the_tree(run_cli, lollipops, tmp_path):
    record = json.loads(run_cli("cuts", lollipops, "--json", "--plot", tmp_path / "cuts.html")[1])
    assert (record["labels"], record["cut_weight"]) == ([0] * 5 + [1] * 4, 1)
    assert record["splits"][0]["part"] == [5, 6, 7, 8]
    assert "Tree of splits" in (tmp_path / "cuts.html").read_text(encoding="utf-8")
    assert run_cli("cuts", lollipops, "--max-conductance", "0.01")[1].splitlines()[-1] == "8,0"


def test_submatrix_names_its_rows_and_columns(run_cli, tmp_path):
    (path := tmp_path / "m.csv").write_text(",x,y,z\np,1,1,0\nq,1,1,0\n=r,0,0,9\n")
    assert run_cli("submatrix", path)[1].splitlines()[1:] == ["0,row,2,'=r,9.0", "0,column,2,z,9.0"]
    record = json.loads(run_cli("submatrix", path, "--binary", "--json")[1])
    assert (record["rows"], record["columns"], record["density"]) == ([0, 1], [0, 1], 2)


@pytest.mark.parametrize("command", ["densest", "cuts"])
@pytest.mark.parametrize("incidences", ["", '{"edge": 1, "node": 2}'])
def test_a_graph_without_pairs_has_a_result_and_a_figure(run_cli, tmp_path, command, incidences):
    (path := tmp_path / "g.json").write_text(f'{{"incidences": [{incidences}]}}')
    status, out, _ = run_cli(command, path, "--plot", tmp_path / "g.html")
    assert (status, len(out.splitlines())) == (0, 1 + bool(incidences))


@pytest.mark.parametrize("command", ["densest", "cuts", "submatrix"])
def test_a_negative_weight_ends_with_a_message(run_cli, tmp_path, command):
    (path := tmp_path / "signed.txt").write_text("1 2 -3\n2 3 1\n")
    status, out, err = run_cli(command, path)
    assert (status, out) == (2, "")
    assert "signed.txt" in err and "negative" in err
