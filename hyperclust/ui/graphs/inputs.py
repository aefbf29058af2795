"""The controls that choose a graph, and the graph that they give."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import joblib
import pandas as pd
import streamlit as st

from hyperclust import limits
from hyperclust.affinities.adjacency import Adjacency
from hyperclust.affinities.hypergraph import Hypergraph, as_adjacency, as_hypergraph
from hyperclust.arrays import Floats, Indices
from hyperclust.datasets.graphs import CLASSICS, GraphScene, classic_graph, make_communities
from hyperclust.errors import InputError, TooLargeError
from hyperclust.io.graphs import FORMATS, read_graph
from hyperclust.io.hif import to_hif
from hyperclust.plots.networks import node_positions
from hyperclust.plots.theme import Figure
from hyperclust.ui import controls
from hyperclust.ui.exports import exports
from hyperclust.ui.state import plain, remember

Result = TypeVar("Result")

PLANTED, UPLOAD = "Planted communities", "Your own file"


@dataclass(frozen=True)
class Source:
    """A graph on the page. `code` is Python that makes it again as `graph`; `key` identifies it."""

    graph: Hypergraph
    truth: Indices | None
    code: str
    key: str
    uploaded: bool

    @cached_property
    def pairs(self) -> Adjacency:
        return as_adjacency(self.graph)

    @cached_property
    def positions(self) -> Floats | None:
        return node_positions(self.pairs)

    def remember(self, slot: str, settings: Any, compute: Callable[[], Result]) -> Result:
        return remember(slot, (self.key, settings), compute)

    def explain(self, notes: tuple[str, ...] = ()) -> None:
        """Say how the graph was read, or give a result's fuller `notes`, and how to read the picture."""
        size = f"{len(self.graph.nodes):,} nodes and {len(self.graph.weights):,} edges."
        lines = [size, *(notes or self.pairs.notes)]
        if self.positions is None:
            lines.append(
                "Too large to draw, so it is shown as its adjacency matrix, sorted by group: "
                "stronger cells hold more edges, and small groups are enlarged."
            )
        st.caption(plain(" ".join(lines)))

    def offer(self, figure: Figure, table: Callable[[], pd.DataFrame], imports: str, code: str) -> None:
        """The downloads. `code` goes on from `graph`, using the names in `imports`."""
        files = {"Data": ("graph.hif.json", lambda: to_hif(self.graph)), "Result": ("groups.csv", table)}
        script = f"from hyperclust import {imports}\n{self.code}\n{code}\n"
        exports(files=files, figure=figure, script=script, uploaded=self.uploaded)


def graph_controls() -> Callable[[], Source]:
    """Draw the controls. The graph is made when asked for, so that a bad file leaves them all in place."""
    name = controls.choice(
        "Graph",
        "graph",
        [PLANTED, *CLASSICS, UPLOAD],
        menu=True,
        help="A generated graph, one of networkx's classics, or a file of yours.",
    )
    if name == UPLOAD:
        return _upload_controls()
    if name == PLANTED:
        return _planted_controls()
    weight = _weight_toggle()
    code = (
        "from hyperclust.affinities.hypergraph import as_hypergraph\n"
        "from hyperclust.datasets.graphs import classic_graph\n\n"
        f"graph = as_hypergraph(classic_graph({name!r}).graph, {weight!r})"
    )

    def make() -> GraphScene:
        graph, labels = classic_graph(name)
        return GraphScene(as_hypergraph(graph, weight), labels)

    return lambda: _source(make, code)


def _weight_toggle() -> str | None:
    return (
        "weight"
        if controls.toggle("Use weights", "weights", True, help="Off, every edge counts 1.")
        else None
    )


def _planted_controls() -> Callable[[], Source]:
    settings: dict[str, Any] = {
        "n_communities": controls.slider("Communities", "count", 0, 10, 4, help="How many are planted."),
        "size": controls.slider("Nodes in each", "size", 3, 100, 14, help="The size of each community."),
        "inside": controls.slider(
            "Edge chance inside", "inside", 0.0, 1.0, 0.6, help="For two nodes of one community."
        ),
        "between": controls.slider(
            "Edge chance elsewhere",
            "between",
            0.0,
            0.3,
            0.03,
            step=0.005,
            format="%.3f",
            help="For other pairs.",
        ),
        "n_outliers": controls.slider("Outliers", "outliers", 0, 200, 8, help="Nodes in no community."),
        "clique": controls.slider(
            "Tight community", "clique", 0, 20, 0, help="The size of one more, in which every pair is joined."
        ),
        "seed": controls.seed(),
    }
    arguments = ", ".join(f"{name}={value!r}" for name, value in settings.items())
    code = (
        "from hyperclust.datasets.graphs import make_communities\n\n"
        f"graph = make_communities({arguments}).graph"
    )
    return lambda: _source(lambda: make_communities(**settings), code)


def _upload_controls() -> Callable[[], Source]:
    file = st.file_uploader(
        "Graph or hypergraph",
        key="_graph_file",
        help="An edge list (text, CSV or xlsx), GML, GraphML, Pajek, Matrix Market, one hyperedge a line, "
        "or HIF. It may be gzipped.",
    )
    format = controls.choice(
        "Format", "format", FORMATS, menu=True, help="Three numbers on each line can be edges or hyperedges."
    )
    column = st.text_input(
        "Weights",
        "weight",
        max_chars=80,
        key="weight",
        bind="query-params",
        help="The column or attribute that holds them. Leave it empty to count every edge as 1.",
    )
    controls.record("weight", column, "weight", "at most 80 characters")
    weight = column.strip() or None

    def load() -> Source:
        if file is None:
            raise InputError("Upload a graph or hypergraph, or choose one of the examples.")
        code = (
            "from hyperclust.io.graphs import read_graph\nfrom hyperclust.io.text import read_bytes\n\n"
            f"graph = read_graph(read_bytes({file.name!r}), {file.name!r}, {format!r}, weight={weight!r})"
        )
        return _source(
            lambda: GraphScene(read_graph(file.getvalue(), file.name, format, weight=weight), None),
            code,
            file.file_id,
        )

    return load


def _source(make: Callable[[], GraphScene], code: str, file_id: str = "") -> Source:
    key = joblib.hash((code, file_id))
    source = remember("graph", key, lambda: Source(*make(), code, key, bool(file_id)), keep=1)
    if len(source.graph.nodes) > limits.PAGE_NODES or len(source.graph.weights) > limits.PAGE_EDGES:
        raise TooLargeError(
            f"The page takes up to {limits.PAGE_NODES:,} nodes and {limits.PAGE_EDGES:,} edges, and this "
            f"graph has {len(source.graph.nodes):,} and {len(source.graph.weights):,}. Use the command line."
        )
    if not source.graph.weights.any():
        raise InputError("The graph has no edges, so it has no dense groups.")
    return source
