"""The densest, cuts and submatrix commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hyperclust.cli.options import (
    FormatOption,
    UnweightedOption,
    WeightOption,
    names,
    number_or_auto,
    table_choices,
    with_options,
)
from hyperclust.cli.output import Destination, note

if TYPE_CHECKING:
    from hyperclust.affinities.hypergraph import Hypergraph
    from hyperclust.io.tables import Choices

GraphFile = Annotated[
    Path,
    typer.Argument(
        help="An edge list, GML, GraphML, GEXF, Pajek, Matrix Market, hyperedge list or HIF file."
    ),
]
EndsOption = Annotated[str | None, typer.Option(metavar="A,B", help="The columns of an edge's two ends.")]
CountOption = Annotated[int, typer.Option(min=1, help="How many to find, each among what the others leave.")]


def load_graph(
    file: Path, format: str, weight: str | None, ends: str | None, choices: "Choices"
) -> "Hypergraph":
    """Read a graph, and tell the user what it holds and what was done to it."""
    from hyperclust.io.graphs import read_graph

    graph = read_graph(file, None, format, weight=weight, columns=names(ends), **choices)
    note(" ".join([f"{len(graph.nodes):,} nodes, {len(graph.weights):,} edges.", *graph.notes]))
    return graph


@with_options(choices=table_choices, to=Destination)
def densest(
    file: GraphFile,
    count: CountOption = 1,
    format: FormatOption = "auto",
    columns: EndsOption = None,
    weight: WeightOption = "weight",
    unweighted: UnweightedOption = False,
    *,
    choices: "Choices",
    to: Destination,
) -> None:
    """Find the exact densest subgraph of a graph or hypergraph."""
    from hyperclust.graphs import densest_subgraph, densest_subgraphs
    from hyperclust.graphs.densest import labels_of
    from hyperclust.io.graph_results import groups_table
    from hyperclust.plots.networks import network_figure

    to.check(file)
    graph = load_graph(file, format, None if unweighted else weight, columns, choices)
    groups = (count > 1 and densest_subgraphs(graph, count)) or [densest_subgraph(graph)]
    for group in groups:
        note(f"Density {group.density:.6g}: edge weight {group.weight:.6g} on {len(group.nodes):,} nodes.")
    records = [_fields(group, "nodes", "density", "weight") for group in groups]
    to.emit(
        table=lambda: groups_table(groups),
        record=lambda: {**records[0], "groups": records, "notes": graph.notes},
        figure=lambda: network_figure(graph, labels_of([g.indices for g in groups], len(graph.nodes))),
    )


@with_options(choices=table_choices, to=Destination)
def cuts(
    file: GraphFile,
    max_conductance: Annotated[
        str, typer.Option(metavar="NUMBER|auto", help="Split wherever a cut is this sparse, from 0 to 1.")
    ] = "auto",
    n_clusters: Annotated[int | None, typer.Option(min=1, help="Split until there are this many.")] = None,
    format: FormatOption = "auto",
    columns: EndsOption = None,
    weight: WeightOption = "weight",
    unweighted: UnweightedOption = False,
    *,
    choices: "Choices",
    to: Destination,
) -> None:
    """Cluster a graph by recursive sparse cuts."""
    from hyperclust.graphs import sparse_cut_clustering
    from hyperclust.io.graph_results import labels_table
    from hyperclust.plots.recursion import recursion_figure

    limit = number_or_auto(max_conductance, "--max-conductance")
    to.check(file)
    graph = load_graph(file, format, None if unweighted else weight, columns, choices)
    result = sparse_cut_clustering(graph, limit, n_clusters=n_clusters)
    summary = (
        f"Clusters: {result.labels.max(initial=-1) + 1:,}. Weight cut: {result.cut_weight:.6g} "
        f"(bound {result.bound:.6g}, max conductance {result.max_conductance:.3g})."
    )
    note(" ".join([*result.notes[len(graph.notes) :], summary]))
    to.emit(
        table=lambda: labels_table(graph.nodes, {"cluster": result.labels}),
        record=lambda: {
            **_fields(result, "labels", "cut_weight", "max_conductance", "bound", "notes"),
            "nodes": list(result.nodes),
            "splits": [
                _fields(split, "part", "rest", "cut_weight", "volume", "conductance", "parent")
                for split in result.splits
            ],
        },
        figure=lambda: recursion_figure(graph, result),
    )


@with_options(choices=table_choices, to=Destination)
def submatrix(
    file: Annotated[Path, typer.Argument(help="A Matrix Market, .npy, CSV or xlsx file.")],
    count: CountOption = 1,
    binary: Annotated[bool, typer.Option("--binary", help="Count every entry that is not 0 as 1.")] = False,
    *,
    choices: "Choices",
    to: Destination,
) -> None:
    """Find a dense block in a non-negative matrix."""
    from hyperclust.graphs import dense_submatrices, dense_submatrix
    from hyperclust.io.graph_results import blocks_table
    from hyperclust.io.matrices import read_matrix
    from hyperclust.io.text import naming_file
    from hyperclust.plots.blocks import blocks_figure

    to.check(file)
    values, rows, columns, notes = read_matrix(file, **choices)
    note(" ".join([f"{len(rows):,} rows, {len(columns):,} columns.", *notes]))
    values = abs(values).sign() if binary else values
    with naming_file(file.name):
        blocks = dense_submatrices(values, count) or [dense_submatrix(values)]
    for block in blocks:
        size = f"{len(block.rows):,} x {len(block.columns):,}"
        note(f"Density {block.density:.6g} on a block of {size} (upper bound {block.upper_bound:.6g}).")
    records = [_fields(block, "rows", "columns", "density", "upper_bound") for block in blocks]
    to.emit(
        table=lambda: blocks_table(blocks, rows, columns),
        record=lambda: {
            **records[0],
            "blocks": records,
            "row_names": list(rows),
            "column_names": list(columns),
        },
        figure=lambda: blocks_figure(values, blocks, rows, columns),
    )


def _fields(result: object, *names: str) -> dict[str, object]:
    return {name: getattr(result, name) for name in names}
