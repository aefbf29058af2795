"""The Graphs page's data: a graph, or for the dense submatrix a matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import pandas as pd
from scipy import sparse

from hyperclust import limits
from hyperclust.affinities.adjacency import Adjacency
from hyperclust.affinities.hypergraph import Hypergraph, as_adjacency, as_hypergraph
from hyperclust.arrays import Floats, Indices
from hyperclust.datasets.graphs import (
    CLASSICS,
    SENTENCES,
    GraphScene,
    classic_graph,
    document_terms,
    make_communities,
)
from hyperclust.errors import InputError, TooLargeError
from hyperclust.io.graph_formats.declared import distinct
from hyperclust.io.graphs import FORMATS, read_graph_and_sheet
from hyperclust.io.matrices import NamedMatrix, read_matrix
from hyperclust.io.writing import formula_notes
from hyperclust.plots.networks import node_positions
from hyperclust.ui import controls, frame, reading, settings, uploads
from hyperclust.ui.state import mark_heavy, remember

Value = TypeVar("Value")

PLANTED, UPLOAD = "Planted communities", "Your own file"
MAX_LIVE_ENTRIES = 20_000


@dataclass(frozen=True)
class GraphInputs:
    """A graph on the page. `code` sets `graph`."""

    graph: Hypergraph
    truth: Indices | None
    code: str
    file_id: str

    @cached_property
    def pairs(self) -> Adjacency:
        return as_adjacency(self.graph)

    @cached_property
    def positions(self) -> Floats | None:
        return node_positions(self.pairs)

    def remember(self, slot: str, given: object, compute: Callable[[], Value]) -> Value:
        with frame.working():
            return remember(slot, (self.code, self.file_id, given), compute)


@dataclass(frozen=True)
class MatrixInputs:
    """A matrix on the page. `code` sets `matrix` to its values."""

    matrix: NamedMatrix
    code: str
    uploaded: bool


def read_graph_inputs() -> GraphInputs:
    """Draw the controls of a graph."""
    help = "A generated graph, one of networkx's classics, or a file of yours."
    name = controls.choice("Graph", "graph", [PLANTED, *CLASSICS, UPLOAD], menu=True, help=help)
    make, code, file_id = _uploaded() if name == UPLOAD else _planted() if name == PLANTED else _classic(name)
    settings.reset_with((code, file_id), "lambda", "step")
    settings.reset_with((name, file_id), "epsilon", "conductance")
    with frame.working("Reading"):
        inputs = remember(
            "graph", (code, file_id), lambda: GraphInputs(*make(), code, file_id), keep=1 if file_id else 3
        )
    graph = inputs.graph
    if len(graph.nodes) > limits.PAGE_NODES or len(graph.weights) > limits.PAGE_EDGES:
        raise TooLargeError(
            f"The page takes up to {limits.PAGE_NODES:,} nodes and {limits.PAGE_EDGES:,} edges, and this "
            f"graph has {len(graph.nodes):,} and {len(graph.weights):,}. Use the command line."
        )
    mark_heavy(bool(file_id) and len(graph.weights) > MAX_LIVE_ENTRIES)
    if not graph.weights.any():
        raise InputError("The graph has no edges, so it has no dense groups.")
    return inputs


def _classic(name: str) -> tuple[Callable[[], GraphScene], str, str]:
    weight = (
        "weight"
        if controls.toggle("Use weights", "weights", True, help="Off, every edge counts 1.")
        else None
    )
    code = (
        "from hyperclust.affinities.hypergraph import as_hypergraph\n"
        "from hyperclust.datasets.graphs import classic_graph\n"
        f"graph = as_hypergraph(classic_graph({name!r}).graph, {weight!r})"
    )

    def make() -> GraphScene:
        graph, labels = classic_graph(name)
        return GraphScene(as_hypergraph(graph, weight), labels)

    return make, code, ""


def _planted() -> tuple[Callable[[], GraphScene], str, str]:
    inside = controls.slider(
        "Edge chance inside", "inside", 0.0, 1.0, 0.6, help="For two nodes of one community."
    )
    between = controls.slider(
        "Edge chance elsewhere", "between", 0.0, 0.3, 0.03, step=0.005, format="%.3f", help="For other pairs."
    )
    outliers = controls.slider("Outliers", "outliers", 0, 200, 8, help="Nodes in no community.")
    with controls.fold("More of the graph"):
        given: dict[str, Any] = {
            "n_communities": controls.slider("Communities", "count", 0, 10, 4, help="How many are planted."),
            "size": controls.slider("Nodes in each", "size", 3, 100, 14, help="The size of each community."),
            "inside": inside,
            "between": between,
            "n_outliers": outliers,
            "clique": controls.slider(
                "Tight community",
                "clique",
                0,
                20,
                0,
                help="The size of one more, in which every pair is joined.",
            ),
            "seed": controls.seed(),
        }
    arguments = ", ".join(f"{name}={value!r}" for name, value in given.items())
    code = (
        f"from hyperclust.datasets.graphs import make_communities\n"
        f"graph = make_communities({arguments}).graph"
    )
    return lambda: make_communities(**given), code, ""


def _uploaded() -> tuple[Callable[[], GraphScene], str, str]:
    file = uploads.one_file(
        "Graph or hypergraph",
        "graph",
        help="An edge list (text, CSV or xlsx), GML, GraphML, GEXF, Pajek, Matrix Market, one hyperedge a "
        "line, or HIF. It may be gzipped.",
    )
    settings.of_page().lasting.update(("format", "weight", "ends"))
    format = controls.choice(
        "Format", "format", FORMATS, menu=True, help="Three numbers on each line can be edges or hyperedges."
    )
    help = "The column or attribute that holds them. Leave it empty to count every edge as 1."
    weight = controls.text("Weights", "weight", "weight", limit=80, help=help).strip() or None
    if file is None:
        raise frame.NothingYetError("Upload a graph or hypergraph, or choose one of the examples.")
    how = reading.ask(file)
    settings.reset_with(file.id, "ends")
    with how.fold:
        help = "In a table of edges: the two columns of nodes, by name or place, such as 2,3."
        ends = [
            end.strip()
            for end in controls.text("Ends", "ends", "", limit=200, help=help).split(",")
            if end.strip()
        ]
    chosen = f", columns={ends!r}" * bool(ends) + how.code
    code = "from hyperclust import read_graph\n"
    code += f"graph = read_graph({file.name!r}, format={format!r}, weight={weight!r}{chosen})"

    def read() -> tuple[Hypergraph, pd.DataFrame | None, list[str]]:
        graph, sheet = read_graph_and_sheet(file.data, file.name, format, weight, ends, **how.choices)
        changed = [
            f"{note} HIF keeps them exact." for note in formula_notes(pd.DataFrame({"node": graph.nodes}))
        ]
        return graph, sheet.top(reading.SHOWN_ROWS) if sheet else None, changed

    with frame.working("Reading"):
        graph, top, changed = remember("graph file", (code, file.id), read, keep=1)
    how.show(top, changed)
    return lambda: GraphScene(graph, None), code, file.id


def read_matrix_inputs() -> MatrixInputs:
    """Draw the controls of a matrix."""
    help = "The words of some sentences, a graph's adjacency matrix, or a matrix of yours."
    kind = controls.choice("Matrix", "matrix", ["Words", "Graph", "File"], help=help)
    if kind == "Graph":
        pairs = (inputs := read_graph_inputs()).pairs
        code = (
            f"from hyperclust.affinities.hypergraph import as_adjacency\n{inputs.code}\n"
            f"matrix = as_adjacency(graph).matrix"
        )
        return MatrixInputs(
            NamedMatrix(pairs.matrix, pairs.nodes, pairs.nodes, pairs.notes), code, bool(inputs.file_id)
        )
    if kind == "Words":
        help = "One on each line. Each is a row of the matrix."
        text = controls.text("Sentences", "sentences", SENTENCES, height=230, help=help)
        common = controls.toggle("Keep common words", "common", help="English words such as *the* and *in*.")
        counts, documents, words = document_terms(text, common_words=common)
        code = (
            f"from hyperclust.datasets.graphs import document_terms\n"
            f"matrix = document_terms({text!r}, common_words={common})[0]"
        )
        return MatrixInputs(NamedMatrix(sparse.csr_array(counts), documents, words), code, False)
    file = uploads.one_file(
        "Matrix", "matrix", help="Matrix Market, .npy, or a table that may name its rows and columns."
    )
    if file is None:
        raise frame.NothingYetError("Upload a matrix, or choose the words or a graph.")
    how = reading.ask(file, "matrix")
    code = f"from hyperclust import read_matrix\nmatrix = read_matrix({file.name!r}{how.code}).values"
    with frame.working("Reading"):
        matrix = remember(
            "matrix", (code, file.id), lambda: read_matrix(file.data, file.name, **how.choices), keep=1
        )
    rows, columns = slice(reading.SHOWN_ROWS), slice(reading.SHOWN_COLUMNS)
    how.show(
        pd.DataFrame(
            matrix.values[rows, columns].toarray(),
            matrix.rows[rows],
            distinct(dict(enumerate(matrix.columns[columns], 1))),
        ),
        (),
    )
    mark_heavy(matrix.values.nnz > MAX_LIVE_ENTRIES)
    return MatrixInputs(matrix, code, True)
