import gzip
import io
import json

import jsonschema
import networkx as nx
import numpy as np
import pytest

from hyperclust import Hypergraph, InputError
from hyperclust.errors import TooLargeError
from hyperclust.io.graphs import read_graph
from hyperclust.io.hif import to_hif
from hyperclust.io.matrices import read_matrix


def read(content, name="g.txt", *arguments, **options):
    return read_graph(content.encode() if isinstance(content, str) else content, name, *arguments, **options)


def edges(graph):
    return {"".join(sorted(map(str, graph.edge(e)))): weight for e, weight in enumerate(graph.weights)}


def spreadsheet(table, index=False):
    table.to_excel(buffer := io.BytesIO(), index=index)
    return buffer.getvalue()


WEIGHTED = nx.Graph([(1, 2, {"weight": 0.5}), (2, 3, {"weight": 2.0}), (3, 4, {"weight": 1.0})])
SAME_GRAPH = {
    "plain.txt": "1 2 0.5\n2 3 2\n3 4 1\n",
    "snap.txt": "# From\tTo\n1\t2\t0.5\n2\t1\t0.5\n2\t3\t2\n3\t3\t7\n3\t4\t1\r\n",
    "optional.txt": "1 2 0.5\n2  3 2 # heavy\n\n 3 4\n",
    "networkx.txt": "1 2 {'weight': 0.5}\n2 3 {'colour': 'red', 'weight': 2}\n3 4 {}\n",
    "gephi.csv": "\ufeffId,Target,Source,Type,Weight\n0,2,1,Undirected,0.5\n1,3,2,x,2\n2,4,3,x,1\n",
    "german.csv": "Mein Graph;;\n\nvon;nach;Gewicht\n1;2;0,5\n;;\n2;3;2\n3;4;1\n",
    "pandas.csv": nx.to_pandas_edgelist(WEIGHTED).to_csv(),
    "excel.xlsx": spreadsheet(nx.to_pandas_edgelist(WEIGHTED)),
    "savetxt.txt": "1.0e+00 2.0e+00 5.0e-01\n2.0e+00 3.0e+00 2.0e+00\n3.0e+00 4.0e+00 1.0e+00\n",
    "wide.txt": "1\t2\t0.5\n2\t3\t2\n3\t4\t1\n".encode("utf-16"),
    "packed.txt.gz": gzip.compress(b"1 2 0.5\n2 3 2\n3 4 1\n"),
    "adjacency.csv": nx.to_pandas_adjacency(WEIGHTED).to_csv(),
    "bare.csv": "0,0.5,0,0\n0.5,0,2,0\n0,2,0,1\n0,0,1,0\n",
    "g.gml": "\n".join(nx.generate_gml(WEIGHTED)),
    "gml.txt": "\n".join(nx.generate_gml(WEIGHTED)),
    "g.graphml": "\n".join(nx.generate_graphml(WEIGHTED)),
    "adjacency.xlsx": spreadsheet(nx.to_pandas_adjacency(WEIGHTED), index=True),
    "networkx.csv": "\n".join(nx.generate_edgelist(WEIGHTED, ",")),
    "g.gexf": "\n".join(nx.generate_gexf(WEIGHTED)),
    "g.net": "*Vertices 4\n*Arcs\n1 2 0.5\n*Edges\n2 3 2 c Blue\n*Edgeslist\n3 4\n",
    "g.mtx": "%%MatrixMarket matrix coordinate real symmetric\n4 4 3\n2 1 0.5\n3 2 2\n4 3 1",
    "g.json": to_hif(WEIGHTED),
}


@pytest.mark.parametrize("name", SAME_GRAPH)
def test_every_format_gives_the_same_graph(name):
    assert edges(read(SAME_GRAPH[name], name)) == {"12": 0.5, "23": 2, "34": 1}
    assert edges(read(SAME_GRAPH[name], name, weight=None)) == {"12": 1, "23": 1, "34": 1}


def test_loops_directions_and_repeats_are_reported():
    assert read("a b\nb a\na b\nc c\n").notes == (
        "Loops left out: 1.",
        "Edges listed in both directions, counted once: 1.",
        "Repeated edges, counted once: 1.",
    )


def test_doubtful_names_are_reported():
    first_line, letter_case = read("person,friend\nAnna,Bo\nBo,anna\n").notes
    assert "first line" in first_line and "letter case" in letter_case


def test_names_stay_as_written():
    assert read('source,target\nNA,"Lee, J"\nnull,New York\n').nodes == ["NA", "Lee, J", "null", "New York"]
    assert read("007 7\n7 07\n").nodes == ["007", "7", "07"]
    assert read("9007199254740993 9007199254740992\n").nodes == [2**53, 2**53 + 1]
    assert len(read("u v\nv w\n").weights) == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.net", '*Vertices 2\n1 "Springfield"\n2 "Springfield"\n*Edges\n1 2\n'),
        (
            "g.gml",
            'graph [ node [ id 1 label "Springfield" ] node [ id 2 label "Springfield" ] '
            "edge [ source 1 target 2 ] edge [ source 2 target 1 ] ]",
        ),
    ],
)
def test_nodes_that_share_a_name_stay_distinct(name, text):
    graph = read(text, name)
    assert (graph.edge(0), graph.weights.tolist()) == (("Springfield (1)", "Springfield (2)"), [1])


def test_hyperedges_are_told_from_weighted_edges():
    assert edges(read("1,2,3\n3,4\n5\n")) == {"123": 1, "34": 1, "5": 1}
    assert edges(read("a b c\nb c d\n")) == {"abc": 1, "bcd": 1}
    assert edges(read("1 2 3\n2 3 4\n")) == {"12": 3, "23": 4}
    assert "give that format" in read("1 2 3\n2 3 4\n").notes[0]
    assert edges(read("1 2 3\n2 3 4\n", "g.txt", "hyperedges")) == {"123": 1, "234": 1}


def test_another_attribute_is_offered_and_can_be_named():
    text = "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 value 8 ] ]"
    assert "'value'" in read(text).notes[-1]
    assert edges(read(text, weight="value")) == {"12": 8}
    with pytest.raises(InputError, match="'cost'"):
        read(text, weight="cost")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("g.txt", "", "no data"),
        ("g.txt", "a b -1\n", r"\('a', 'b'\) has the negative weight"),
        ("g.txt", "1 2\n3\n", "Row 2 needs two nodes"),
        ("g.txt", "1 2 1 99\n2 3 1 98\n", "edges or hyperedges"),
        ("g.csv", "from,to,weight\na,b,heavy\n", "'heavy' in row 2 is not a number"),
        ("g.csv", "from,to,weight\na,b,ca 3\nb,c,1\nc,d,2\n", "'ca 3' in row 2"),
        ("g.gz", gzip.compress(b"1 2\n" * 99, mtime=0)[:-9], "damaged"),
        ("g.gml", "graph [ node [", "Not valid GML"),
        ("g.graphml", "<graphml", "Not valid GraphML"),
        ("g.net", "*Vertices 2\n*Edges\n1 3\n", "Line 3 .* vertex 3"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 3 1\n1 1 1\n", "square"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n", "Not valid Matrix"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 1,5\n", "plain numbers"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 1 \0\n", "not a text file"),
        ("g.mtx", "%%MatrixMarket matrix array real symmetric\n1 2\n1\n1\n", "symmetric"),
        ("g.json", '{"incidences": [], "edges": [{"edge": "e", "weight": -1}]}', "'e' has the negative"),
        ("g.json", '{"incidences": [{"edge": 1, "node": true}]}', r"'node' in incidences\[0\]"),
    ],
)
def test_bad_files_are_refused_by_name_with_the_cause(name, content, cause):
    with pytest.raises(InputError, match=f"^{name[:2]}.*{cause}"):
        read(content, name)


@pytest.mark.parametrize(
    "text", ["*Vertices 99999999999\n", "%%MatrixMarket matrix array real general\n99999999 99999999\n"]
)
def test_a_declared_size_is_refused_before_it_is_allocated(text):
    with pytest.raises(TooLargeError):
        read(text)


def test_hif_keeps_names_weights_and_isolated_nodes():
    graph = Hypergraph([("a", 1, "é"), (1,)], [0.1, 3], nodes=["lone"])
    again = read(to_hif(graph), "g.json")
    assert (again.nodes, edges(again)) == (graph.nodes, edges(graph))


@pytest.mark.parametrize(
    ("text", "rows", "columns"),
    [
        ("1 0 2\n0 3 0\n", [1, 2], [1, 2, 3]),
        (",x,y,z\n0,1,0,2\n1,0,3,0\n", ["0", "1"], ["x", "y", "z"]),
        ("Counts\ndoc;x;y;z\np;1;;2,0\nq;0;3;0\n", ["p", "q"], ["x", "y", "z"]),
        ('"x" "y" "z"\n"p" 1 0 2\n"q" 0 3 0\n', ["p", "q"], ["x", "y", "z"]),
        ("x,doc,y,z,note\n1,p,0,2,a\n0,q,3,0,b\n1,Total,3,2,\n", ["p", "q"], ["x", "y", "z"]),
        ("user,10,20,30\n7,1,,2\n9,,3,\n", ["7", "9"], ["10", "20", "30"]),
        ("x,y,z\n1,0,2\n0,3,0\n", [1, 2], ["x", "y", "z"]),
    ],
)
def test_tables_become_matrices_with_their_names(text, rows, columns):
    matrix = read_matrix(text.encode(), "m.csv")
    assert matrix.values.toarray().tolist() == [[1, 0, 2], [0, 3, 0]]
    assert (list(matrix.rows), list(matrix.columns)) == (rows, columns)


def test_numpy_files_are_read_but_never_unpickled():
    np.save(plain := io.BytesIO(), np.eye(2))
    assert read_matrix(plain.getvalue(), "m.npy").values.sum() == 2
    np.save(pickled := io.BytesIO(), np.array([[{}]]))
    with pytest.raises(InputError, match="NumPy"):
        read_matrix(pickled.getvalue(), "m.npy")


@pytest.mark.parametrize(
    ("path", "nodes", "count"),
    [
        ("graphs/USAir97.net", 332, 2126),
        ("graphs/airlines.graphml", 235, 1297),
        ("hypergraphs/hyperedges-contact-high-school-classes.txt", 327, 7818),
        ("hypergraphs/hif/lesmis.hif.json", 80, 402),
    ],
)
def test_published_files_have_their_known_sizes(data_dir, path, nodes, count):
    graph = read((data_dir / path).read_bytes(), path)
    assert (len(graph.nodes), len(graph.weights)) == (nodes, count)


def test_hif_conformance(data_dir):
    folder = data_dir / "hypergraphs" / "hif"
    schema = json.loads((folder / "hif_schema.json").read_text())
    good, bad = (list((folder / kind).iterdir()) for kind in ("HIF-compliant", "HIF-non-compliant"))
    assert good and bad
    for path in good:
        jsonschema.validate(json.loads(to_hif(read(path.read_bytes(), path.name))), schema)
    for path in bad:
        with pytest.raises(InputError, match="Not valid HIF"):
            read(path.read_bytes(), path.name)


def test_the_one_column_of_numbers_is_the_weight_and_two_are_a_question():
    graph = read("id,from,to,year,Strength\n1,a,b,2020,3\n2,b,c,2021,2\n")
    assert edges(graph) == {"ab": 3, "bc": 2} and "Weights: Strength" in graph.notes[0]
    with pytest.raises(InputError, match="Which column is the weight: km, cost"):
        read(both := "from,to,km,cost\na,b,3,7\nb,c,2,8\n")
    assert edges(read(both, weight="cost")) == {"ab": 7, "bc": 8}
    assert edges(read("n,who,whom\n1,a,b\n2,b,c\n", columns=["who", "3"], weight=None)) == {"ab": 1, "bc": 1}


GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{}</graphml>'
NODES = "".join(f'<node id="{name}"/>' for name in "abc")
SPECIFIED = {
    "exponent.gml": (
        'graph [ node [ id 1 label "5e3" ] node [ id 2 ] edge [ source 1 target 2 weight 3e-05 ] ]',
        {"25e3": 3e-5},
    ),
    "konect": ("% bip unweighted\n% 2 2 1\n1 1\n2 1\n", {"left 1right 1": 1, "left 2right 1": 1}),
    "timed": ("% sym positive\n1 2 3 1700000000\n2 3 1 1700000009\n", {"12": 3, "23": 1}),
    "two-mode.net": ("*Vertices 5 2\n*Matrix\n1 0 2\n0 3 0\n", {"13": 1, "15": 2, "24": 3}),
    "relations.net": ('*Vertices 3\n*Arcs :1 "likes"\n1 2\n*Arcs\n2: 2 3 4\n', {"12": 1, "23": 4}),
    "nested.graphml": (
        GRAPHML.format(
            f'<key id="w" for="all" attr.name="weight"><default>2</default></key>'
            f'<graph><node id="n"><graph>{NODES}'
            '<edge source="a" target="b"/></graph></node><edge source="n" target="c" directed="true">'
            '<data key="w">5</data></edge></graph>'
        ),
        {"ab": 2, "cn": 5},
    ),
    "hyper.graphml": (
        GRAPHML.format(
            f"<graph>{NODES}<hyperedge>{NODES.replace('node id', 'endpoint node')}</hyperedge></graph>"
        ),
        {"abc": 1},
    ),
    "new.gexf": (
        '<gexf xmlns="http://gexf.net/1.3"><graph><nodes>'
        '<node id="0" label="a"><nodes><node id="1"/></nodes></node>'
        '</nodes><edges><edge source="0" target="1" weight="2.5"/></edges></graph></gexf>',
        {"1a": 2.5},
    ),
    "tags.csv": ("source,target\n#go,#c\n# checked\n#c,ann\n", {"#c#go": 1, "#cann": 1}),
    "tags.txt": ("#go #c\n# checked\nann #go\n", {"#c#go": 1, "#goann": 1}),
    "snap.txt": ("# Nodes: 3 Edges: 2\na b\nb c\n", {"ab": 1, "bc": 1}),
    "r.csv": ('"","V1","V2"\n"1","a","b"\n"2","b","c"\n', {"ab": 1, "bc": 1}),
    "counted.csv": ("0,1,2\n0,1,3\n1,0,0\n3,0,0\n", {"01": 1, "02": 3}),
    "authors.csv": ("name1,name2,name3\na,b,c\nc,d,\n", {"abc": 1, "cd": 1}),
    "named.json": (
        '{"nodes": [{"node": 0, "attrs": {"name": "a"}}], '
        '"incidences": [{"edge": 0, "node": 0}, {"edge": 0, "node": 1}]}',
        {"1a": 1},
    ),
    "accents.txt": ("\u00e9 a\ne\u0301 b\n", {"aé": 1, "bé": 1}),
    "units.csv": ('from,to,weight\n,,kg\na,b,"1,200.5"\nb,c,"2,000"\n', {"ab": 1200.5, "bc": 2000}),
    "addresses.csv": ("Road 12,Road 13\nRoad 13,Road 7\n", {"Road 12Road 13": 1, "Road 13Road 7": 1}),
}


@pytest.mark.parametrize("name", SPECIFIED)
def test_a_file_means_what_its_format_says(name):
    assert edges(read(SPECIFIED[name][0], name)) == SPECIFIED[name][1]


def test_a_workbook_of_names_alone():
    assert edges(read(spreadsheet(nx.to_pandas_edgelist(nx.path_graph("abc"))), "g.xlsx")) == {
        "ab": 1,
        "bc": 1,
    }


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.txt", "digraph G {\na -> b\n}\n"),
        ("g.txt", "<graph>\n<node id='a'/>\n</graph>\n"),
        ("g.txt", "c a graph\np edge 2 1\ne 1 2\n"),
        ("g.txt", "DL n=2\ndata:\n1 2\n"),
        ("g.adjlist", "1 2 3\n2 3\n"),
    ],
)
def test_an_unknown_format_is_not_read_as_words(name, text):
    with pytest.raises(InputError, match="not read as a graph"):
        read(text, name)


def test_years_head_a_matrix():
    matrix = read_matrix(b"land,2031,2032,2033\np,1,0,2\nq,0,3,0\n")
    assert (matrix.values.toarray().tolist(), matrix.columns) == (
        [[1, 0, 2], [0, 3, 0]],
        ["2031", "2032", "2033"],
    )
