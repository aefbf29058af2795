"""GraphML and GEXF. networkx's readers drop nested graphs, and refuse hyperedges and mixed directions."""

from collections.abc import Hashable
from xml.etree.ElementTree import Element, fromstring

from hyperclust.affinities.adjacency import Adjacency, tally
from hyperclust.affinities.hypergraph import Hypergraph
from hyperclust.errors import InputError
from hyperclust.io.graph_formats.declared import distinct, label_of, simple_graph, weights_of
from hyperclust.io.text import parsing


def read_graphml(text: str, weight: str | None) -> Adjacency | Hypergraph:
    """The first graph, with all that is nested in it."""
    root, graph, notes = _parsed(text, "GraphML")
    keys = {key.get("id"): key for key in root.iterfind("{*}key")}
    defaults = {
        domain: {
            key.get("attr.name") or str(name): default
            for name, key in keys.items()
            if key.get("for", "all") in (domain, "all") and (default := key.findtext("{*}default"))
        }
        for domain in ("node", "edge", "hyperedge")
    }

    def attributes(element: Element) -> dict[str, str]:
        found = dict(defaults[element.tag.rpartition("}")[2]])
        for data in element.iterfind("{*}data"):
            name = keys.get(data.get("key"), data).get("attr.name") or data.get("key", "")
            if drawn := data.findtext(".//{*}NodeLabel"):  # yEd's.
                found.setdefault("label", drawn.strip())
            elif data.text and data.text.strip():
                found[name] = data.text.strip()
        return found

    labels = {
        node.get("id"): label_of(node.get("id"), attributes(node)) for node in graph.iterfind(".//{*}node")
    }
    edges, hyperedges = graph.findall(".//{*}edge"), graph.findall(".//{*}hyperedge")
    weights, hints = weights_of([attributes(edge) for edge in edges + hyperedges], weight)
    if not hyperedges:
        usual = str(graph.get("edgedefault") == "directed").lower()
        return _graph(
            labels,
            edges,
            weights,
            sum(edge.get("directed", usual) == "true" for edge in edges),
            notes + hints,
        )
    names = dict(zip(labels, distinct(labels), strict=True))
    ids = [[edge.get("source"), edge.get("target")] for edge in edges]
    ids += [[end.get("node") for end in edge.iterfind("{*}endpoint")] for edge in hyperedges]
    if unknown := [node for edge in ids for node in edge if node not in names]:
        raise InputError(f"An edge joins the node {unknown[0]!r}, which the file does not declare.")
    hypergraph = Hypergraph([[names[node] for node in edge] for edge in ids], weights, nodes=names.values())
    hypergraph.notes += notes + hints
    return hypergraph


def read_gexf(text: str, weight: str | None) -> Adjacency:
    """All nodes and edges, whenever they exist and however they are nested."""
    _, graph, notes = _parsed(text, "GEXF")
    declared = graph.findall("{*}attributes[@class='edge']/{*}attribute")
    titles = {each.get("id"): each.get("title", "") for each in declared}
    defaults = {
        each.get("title", ""): default for each in declared if (default := each.findtext("{*}default"))
    }

    def attributes(edge: Element) -> dict[str, str]:
        values = {
            titles.get(name := each.get("for", each.get("id", "")), name): each.get("value", "")
            for each in edge.iterfind(".//{*}attvalue")
        }
        return defaults | values | ({"weight": edge.attrib["weight"]} if "weight" in edge.attrib else {})

    labels = {node.get("id"): label_of(node.get("id"), node.attrib) for node in graph.iterfind(".//{*}node")}
    edges = graph.findall(".//{*}edge")
    weights, hints = weights_of([attributes(edge) for edge in edges], weight)
    directed = sum(edge.get("type", graph.get("defaultedgetype")) == "directed" for edge in edges)
    notes += ("The graph changes over time, and all its times were taken together.",) * (
        graph.get("mode") == "dynamic"
    )
    return _graph(labels, edges, weights, directed, notes + hints)


def _parsed(text: str, kind: str) -> tuple[Element, Element, tuple[str, ...]]:
    with parsing(kind):
        root = fromstring(text.lstrip())
    if not (graphs := root.findall("{*}graph")):
        raise InputError(f"Not valid {kind}: it holds no graph.")
    return root, graphs[0], tally({"Further graphs in the file, left out": len(graphs) - 1})


def _graph(
    labels: dict[str | None, Hashable],
    edges: list[Element],
    weights: list[float],
    directed: int,
    notes: tuple[str, ...],
) -> Adjacency:
    arcs = [
        (edge.get("source"), edge.get("target"), value) for edge, value in zip(edges, weights, strict=True)
    ]
    return simple_graph(labels, arcs, directed, notes)
