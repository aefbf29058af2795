"""One reader for every graph and hypergraph format, chosen by the file's content and name."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Unpack

import numpy as np

from hyperclust.affinities.adjacency import Adjacency, from_matrix
from hyperclust.affinities.hypergraph import Hypergraph, as_hypergraph
from hyperclust.errors import InputError
from hyperclust.io.edge_lists import read_rows, without_attributes
from hyperclust.io.graph_formats.declared import distinct
from hyperclust.io.graph_formats.gml import read_gml
from hyperclust.io.graph_formats.markup import read_gexf, read_graphml
from hyperclust.io.graph_formats.pajek import read_pajek
from hyperclust.io.hif import read_hif
from hyperclust.io.matrices import NamedMatrix, from_sheet, is_adjacency, read_matrix
from hyperclust.io.tables import Choices, Sheet, is_workbook, read_sheet
from hyperclust.io.text import Source, decode, load, naming_file

_READERS: dict[str, Callable[[str, str | None], Adjacency | Hypergraph]] = {
    "gml": read_gml,
    "graphml": read_graphml,
    "gexf": read_gexf,
    "pajek": read_pajek,
    "hif": read_hif,
}
FORMATS = ("auto", "edges", "hyperedges", "matrix", *_READERS)
_SUFFIXES = {
    "net": "pajek",
    "paj": "pajek",
    "mtx": "matrix",
    "npy": "matrix",
    "json": "hif",
    **{name: name for name in _READERS},
}
_SIGNATURES = {
    "matrix": r"(?i)\A\s*%%MatrixMarket",
    "graphml": r"<(?:\w+:)?graphml\b",
    "gexf": r"<gexf\b",
    "gml": r"(?m)^[ \t]*graph\s*\[",
    "pajek": r"(?im)^[ \t]*\*vertices\b",
    "hif": r"\A\s*\{\s*[\"}]",
}
# Formats that are not read, and whose words and numbers would pass for edges.
_OTHERS = {
    "XML or HTML": r"\A\s*<(?:[?!]|[\w:]+[\s>])",
    "JSON": r"\A\s*\[\s*[\[{\"\]]",
    "DOT": r"(?im)^[ \t]*(?:strict\s+)?(?:di)?graph\b[^{\n]*\s*\{",
    "UCINET's DL": r"(?i)\A\s*dl[\s,]+n\w?\s*=",
    "GDF": r"(?i)\A\s*nodedef>",
    "DIMACS": r"(?m)^p +[a-z]+ +\d+ +\d+",
    "VNA": r"(?im)^\*(?:node|tie) (?:data|properties)",
    "Tulip": r"\A\s*\(tlp\b",
    "LEDA": r"(?m)^LEDA\.GRAPH",
    "RDF": r"(?m)^@(?:prefix|base) +\S*[:<]",
    "a scan": r"\A(?:ply\s|# \.PCD)",
}
_OTHER_SUFFIXES = (
    "adjlist",
    "graph",
    "metis",
    "lgl",
    "g6",
    "s6",
    "tgf",
    "sif",
    "rb",
    "hb",
    "hgr",
    "yaml",
    "yml",
    "dot",
    "gv",
    "npz",
)
# KONECT's first line says whether the graph has two sides, and whether its third column is a weight.
_KONECT = re.compile(r"%[ \t]*(sym|asym|bip)[ \t]+(\w+)")


def read_graph(
    source: Source,
    name: str | None = None,
    format: str = "auto",
    *,
    weight: str | None = "weight",
    columns: Sequence[str] | None = None,
    **choices: Unpack[Choices],
) -> Hypergraph:
    """The graph or hypergraph in a file, given as a path, an open file or bytes. It may be gzipped.

    `format` is one of `FORMATS`. `weight` names the column or attribute that holds the weights, and
    None ignores them. `columns` names the two ends in a table of edges. Graphs come back simple and
    undirected, and `notes` says what that took.
    """
    return read_graph_and_sheet(source, name, format, weight, columns, **choices)[0]


def read_graph_and_sheet(
    source: Source,
    name: str | None,
    format: str,
    weight: str | None,
    columns: Sequence[str] | None,
    **choices: Unpack[Choices],
) -> tuple[Hypergraph, Sheet | None]:
    """`read_graph`, and the table that the graph was read from, if it was."""
    if format not in FORMATS:
        raise InputError(f"The format must be one of {', '.join(FORMATS)}; got {format!r}.")
    data, name = load(source, name)
    with naming_file(name):
        is_binary = is_workbook(data) or data.startswith((b"\x93NUMPY", b"\xd0\xcf\x11\xe0"))
        text, notes = (
            ("", ()) if is_binary else decode(data, name, choices.get("encoding") or _declared_encoding(data))
        )
        format, sheet, konect = (
            _format_of(data, text, name) if format == "auto" else format,
            None,
            _KONECT.match(text),
        )
        if format in _READERS:
            read = _READERS[format](text, weight)
        elif format == "matrix":
            read, notes = _from_matrix(read_matrix(data, name, **choices), weight), ()
        else:
            text, has_attributes = without_attributes(text, weight)
            if has_attributes or konect:
                format, weight = "edges", weight and "weight"
            sheet = read_sheet(data if is_binary else text, name, is_ragged=True, **choices)
            if format == "auto" and not columns and is_adjacency(sheet):
                read = _from_matrix(from_sheet(sheet), weight)
            else:
                read = read_rows(sheet, format, weight, columns, sides=bool(konect and konect[1] == "bip"))
        graph = as_hypergraph(read)
        graph.notes = notes + graph.notes
        return graph, sheet


def _declared_encoding(data: bytes) -> str | None:
    declared = re.match(rb"<\?xml[^>]*encoding=[\"'](?!(?i:utf))([\w-]+)", data[:200])
    return declared[1].decode() if declared else None


def _format_of(data: bytes, text: str, name: str) -> str:
    """One of `FORMATS`; "auto" for a table."""
    suffix, top = PurePath(name).suffix[1:].lower(), text[:5000]
    if data.startswith(b"\x93NUMPY"):
        return "matrix"
    if known := next(
        (kind for kind, signature in _SIGNATURES.items() if re.search(signature, top)), _SUFFIXES.get(suffix)
    ):
        return known
    other = next((kind for kind, signature in _OTHERS.items() if re.search(signature, top)), None)
    if other or suffix in _OTHER_SUFFIXES:
        raise InputError(
            f"{name} looks like {other or f'a .{suffix} file'}, which is not read as a graph. Save it as an "
            "edge list, GraphML, GEXF, GML or Pajek; or if it does list one edge on each line, give the "
            "format edges."
        )
    return "auto"


def _from_matrix(matrix: NamedMatrix, weight: str | None) -> Adjacency:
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
    names = distinct(dict(enumerate(names, start=1)))
    graph = from_matrix(values if weight else values != 0, names=names)
    return replace(graph, notes=matrix.notes + graph.notes)
