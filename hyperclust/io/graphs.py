"""One reader for every graph and hypergraph format, chosen by the file's content and name."""

import io
import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import networkx as nx
import numpy as np

from hyperclust.affinities.adjacency import Adjacency, from_matrix, from_pairs, tally
from hyperclust.affinities.hypergraph import Hypergraph, as_hypergraph
from hyperclust.errors import InputError
from hyperclust.io.edge_lists import read_lines
from hyperclust.io.fields import Lines
from hyperclust.io.hif import read_hif
from hyperclust.io.matrices import as_text, check_side, naming_file, parse_matrix, unpacked

FORMATS = ("auto", "edges", "hyperedges", "matrix", "gml", "graphml", "pajek", "hif")
_SUFFIXES = {
    ".gml": "gml",
    ".graphml": "graphml",
    ".net": "pajek",
    ".paj": "pajek",
    ".mtx": "matrix",
    ".npy": "matrix",
    ".json": "hif",
    ".hif": "hif",
}
_SIGNATURES = {
    "matrix": r"(?i)\A\s*%%MatrixMarket",
    "graphml": r"<graphml\b",
    "gml": r"(?m)^\s*graph\s*\[",
    "pajek": r"(?im)^\s*\*vertices\b",
    "hif": r"\A\s*\{\s*[\"}]",
}


def read_graph(data: bytes, name: str, format: str = "auto", *, weight: str | None = "weight") -> Hypergraph:
    """The graph or hypergraph in the file called `name`, which may be gzipped.

    `format` is one of `FORMATS`. `weight` names the column or attribute that holds the weights, and
    None ignores them. Graphs come back simple and undirected, and `notes` says what that took.
    """
    if format not in FORMATS:
        raise InputError(f"The format must be one of {', '.join(FORMATS)}; got {format!r}.")
    data, name = unpacked(data, name)
    with naming_file(name):
        return as_hypergraph(_read(data, name, format, weight))


def _read(data: bytes, name: str, format: str, weight: str | None) -> Hypergraph | Adjacency:
    suffix = PurePath(name).suffix.lower()
    if format == "auto":
        format = _SUFFIXES.get(suffix, "auto")
    if format == "matrix":
        return _from_matrix_file(data, name, weight)
    if format == "graphml":
        return _parsed("GraphML", lambda: nx.read_graphml(io.BytesIO(data), force_multigraph=True), weight)
    text = as_text(data, name)
    if format == "auto":
        for found, signature in _SIGNATURES.items():
            if re.search(signature, text[:5000]):
                return _read(data, name, found, weight)
    if format == "gml":
        # networkx refuses a repeated edge unless the file calls itself a multigraph.
        text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
        return _parsed("GML", lambda: nx.parse_gml(text, label="id"), weight)
    if format == "pajek":
        return _pajek(text, weight)
    if format == "hif":
        return read_hif(text, weight)
    lines = Lines(text)
    if format == "auto" and lines.is_square_matrix():
        return _from_matrix_file(data, name, weight)
    return read_lines(lines, format, weight)


def _from_matrix_file(data: bytes, name: str, weight: str | None) -> Adjacency:
    matrix = parse_matrix(data, name)
    if len(matrix.rows) != len(matrix.columns):
        raise InputError(
            f"A matrix of {len(matrix.rows):,} rows and {len(matrix.columns):,} columns is not a graph's "
            "adjacency matrix, which is square. Look for its dense submatrix instead."
        )
    rows, columns = (list(map(str, names)) for names in (matrix.rows, matrix.columns))
    values = matrix.values
    if rows != columns and sorted(rows) == sorted(columns):
        values = values[:, np.argsort(columns)[np.argsort(np.argsort(rows))]]
    names = matrix.columns if isinstance(matrix.rows, range) else matrix.rows
    names = _distinct(dict(enumerate(names, start=1)))
    graph = from_matrix(values if weight else values != 0, names=names)
    return replace(graph, notes=matrix.notes + graph.notes)


def _distinct(labels: dict[Any, Any]) -> list[Hashable]:
    """Display names by id. Nodes that share one have their id added, and so stay distinct."""
    uses = Counter(labels.values())
    names = [label if uses[label] == 1 else f"{label} ({node})" for node, label in labels.items()]
    return names if len(set(names)) == len(names) else list(labels)


def _graph(labels: dict[Any, Any], arcs: Sequence[tuple[Any, Any, Any]], directed: int) -> Adjacency:
    """The simple graph of arcs (tail's id, head's id, weight), of which so many were `directed`."""
    position = {node: index for index, node in enumerate(labels)}
    tails, heads = (np.array([position[arc[end]] for arc in arcs], np.int64) for end in (0, 1))
    graph = from_pairs(_distinct(labels), tails, heads, [arc[2] for arc in arcs])
    counts = {
        "Arcs whose direction was ignored": directed,
        "Nodes that share a name, kept apart by their id": sum(
            uses for uses in Counter(labels.values()).values() if uses > 1
        ),
    }
    return replace(graph, notes=tally(counts) + graph.notes)


def _parsed(kind: str, parse: Callable[[], nx.Graph], weight: str | None) -> Adjacency:
    try:
        parsed = parse()
    except Exception as error:  # networkx lets many kinds of error out of a malformed file.
        raise InputError(f"Not valid {kind}: {error}.") from error
    labels = {
        node: str(label) if (label := about.get("label", about.get("name", ""))) != "" else node
        for node, about in parsed.nodes(data=True)
    }
    edges = list(parsed.edges(data=True))
    numeric = {key for *_, about in edges for key, value in about.items() if isinstance(value, int | float)}
    keys = sorted({key for *_, about in edges for key in about})
    key = next((key for key in keys if weight and key.lower() == weight.lower()), None)
    if key is None and weight not in ("weight", None):
        raise InputError(f"No edge has an attribute named {weight!r}. Edges have: {keys or 'none'}.")
    default = parsed.graph.get("edge_default", {}).get(key or weight, 1)
    arcs = [(tail, head, about.get(key, default)) for tail, head, about in edges]
    graph = _graph(labels, arcs, len(arcs) * parsed.is_directed())
    if weight and key is None and (unused := sorted(numeric - {"id"})):
        hint = f"Edges count 1 each. To use {unused[0]!r} as their weight, name it as the weight."
        return replace(graph, notes=(*graph.notes, hint))
    return graph


def _pajek(text: str, weight: str | None) -> Adjacency:
    """networkx's reader is not used: it merges nodes that share a label, and reads one section of edges."""
    labels: dict[int, Hashable] = {}
    arcs: list[tuple[int, int, float]] = []
    section, row, directed = "", 0, 0
    for number, line in enumerate(text.splitlines(), start=1):
        fields = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', line)]
        if not fields or fields[0].startswith("%"):
            continue
        found: list[tuple[int, int, float]] = []
        try:
            if fields[0].startswith("*"):
                section, row = fields[0].lower(), 0
                if section == "*vertices" and labels:
                    break  # What follows in a project file describes the vertices, or another network.
                if section == "*vertices":
                    labels = {node: node for node in range(1, check_side(int(fields[1])) + 1)}
            elif section == "*vertices" and len(fields) > 1:
                labels[_vertex(fields[0], labels)] = fields[1]
            elif section in ("*edges", "*arcs"):
                value = float(fields[2]) if len(fields) > 2 and not fields[2].isalpha() else 1.0
                found = [(_vertex(fields[0], labels), _vertex(fields[1], labels), value)]
            elif section in ("*edgeslist", "*arcslist"):
                found = [(_vertex(fields[0], labels), _vertex(head, labels), 1.0) for head in fields[1:]]
            elif section == "*matrix":
                row += 1
                cells = [(head, value) for head, value in enumerate(map(float, fields), start=1) if value]
                found = [(_vertex(row, labels), _vertex(head, labels), value) for head, value in cells]
        except InputError:
            raise
        except (ValueError, IndexError) as error:
            raise InputError(f"Line {number} ({line.strip()[:60]!r}) is not valid Pajek: {error}.") from error
        arcs += found if weight else [(tail, head, 1.0) for tail, head, _ in found]
        directed += len(found) * section.startswith("*arcs")
    if not labels:
        raise InputError("Not valid Pajek: there is no *Vertices line.")
    return _graph(labels, arcs, directed)


def _vertex(field: str | int, labels: dict[int, Hashable]) -> int:
    if int(field) not in labels:
        raise ValueError(f"vertex {field} is not among the {len(labels):,} declared")
    return int(field)
