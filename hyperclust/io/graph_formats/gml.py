"""GML, through networkx."""

import re

from hyperclust.affinities.adjacency import Adjacency
from hyperclust.io.graph_formats.declared import label_of, simple_graph, weights_of
from hyperclust.io.text import parsing

# networkx reads igraph's 5e-05 as 5, since GML's grammar wants a point; and takes strings on one line only.
_MENDED = re.compile(r'(?m)^[ \t]*#.*|("[^"]*")|(?<![\w.])(\d+)(?=[eE][+-]?\d)')


def read_gml(text: str, weight: str | None) -> Adjacency:
    import networkx as nx

    text = _MENDED.sub(
        lambda match: f"{match[2]}.0" if match[2] else re.sub(r"\s*\n\s*", " ", match[1] or ""), text
    )
    # networkx refuses a repeated edge unless the file calls itself a multigraph.
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
    with parsing("GML"):
        parsed = nx.parse_gml(text, label="id")
    edges = list(parsed.edges(data=True))
    weights, notes = weights_of([about for *_, about in edges], weight)
    arcs = [(tail, head, value) for (tail, head, _), value in zip(edges, weights, strict=True)]
    labels = {node: label_of(node, about) for node, about in parsed.nodes(data=True)}
    return simple_graph(labels, arcs, len(arcs) * parsed.is_directed(), notes)
