"""`hyperclust cluster`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hyperclust.affinities.registry import NAMES, kind_of
from hyperclust.cli.graphs import load_graph
from hyperclust.cli.options import (
    EpsilonOption,
    FormatOption,
    LabelsOption,
    OutlierOption,
    SeedOption,
    SigmaOption,
    UnweightedOption,
    WeightOption,
    names,
    number_or_auto,
    table_choices,
    with_options,
)
from hyperclust.cli.output import Destination, note, progress_bar
from hyperclust.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from hyperclust.affinities.hypergraph import Hypergraph
    from hyperclust.arrays import Indices
    from hyperclust.clustering.result import Clustering
    from hyperclust.io.columns import PointTable
    from hyperclust.io.tables import Choices
    from hyperclust.plots.theme import Figure


@dataclass(frozen=True)
class _Input:
    """What to fit, and how to present the result."""

    data: object
    notes: list[str]
    table: Callable[["Indices"], "pd.DataFrame"]
    figure: Callable[["Clustering"], "Figure"]
    points: "PointTable | None" = None


@with_options(choices=table_choices, to=Destination)
def cluster(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A table, a scan, a graph, or a folder or zip of images.")
    ],
    affinity: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help=f"{', '.join(NAMES)} (a graph); or several that compete, as plane,cylinder,sphere.",
        ),
    ] = "gaussian",
    columns: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="The coordinates, or an edge's ends, by name or by place from 1."),
    ] = None,
    response: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="For regression; by default the last column.")
    ] = None,
    labels: LabelsOption = None,
    outlier: OutlierOption = None,
    sigma: SigmaOption = "auto",
    epsilon: EpsilonOption = "auto",
    n_clusters: Annotated[int | None, typer.Option(min=1, help="Keep this many of the best.")] = None,
    refine: Annotated[
        bool, typer.Option(help="Grow each core to its full membership; --no-refine is the paper's method.")
    ] = True,
    subspace_dimension: Annotated[int, typer.Option(min=1, help="For the subspace affinity.")] = 3,
    max_angle: Annotated[
        float | None,
        typer.Option(min=0, help="Keep Extended Yale B images lit within these degrees of frontal."),
    ] = None,
    format: FormatOption = "auto",
    weight: WeightOption = "weight",
    unweighted: UnweightedOption = False,
    seed: SeedOption = 0,
    jobs: Annotated[int, typer.Option(help="Threads; -1 is one a core. The result is the same.")] = -1,
    *,
    choices: "Choices",
    to: Destination,
) -> None:
    """Cluster points, images or a graph.

    Prints the input's rows with a cluster column, in which -1 means "in no cluster".
    """
    from hyperclust.clustering.fitting import find_clusters
    from hyperclust.clustering.search.background import Settings
    from hyperclust.metrics import f_measure
    from hyperclust.threads import serial_blas
    from hyperclust.warming import helped

    scales = number_or_auto(sigma, "--sigma"), number_or_auto(epsilon, "--epsilon")
    if kind_of(affinity).data == "graph":
        given = _graph(load_graph(file, format, None if unweighted else weight, columns, choices))
    elif file.is_dir() or file.suffix.lower() in (".zip", ".tif", ".tiff"):
        given = _images(file, affinity, max_angle)
    elif max_angle is not None:
        raise InputError(f"--max-angle applies to a folder or zip of images, and {file.name} is neither.")
    else:
        given = _table(load_points(file, affinity, columns, labels, outlier, choices, response), affinity)
    read, scan = given.points, given.points.scan if given.points else None
    to.check(file, scans=scan.suffixes if scan else ())
    for message in given.notes:
        note(message)
    with progress_bar() as progress, serial_blas(), helped(affinity):
        settings = Settings.checked(*scales, n_clusters, seed, jobs, progress)
        weights = kind_of(affinity).build(given.data, subspace_dimension)
        weights.names = read.columns if read else ()
        fit = find_clusters(weights, settings, refine)
    if fit.shortfall:
        note(fit.shortfall)
    scale = "" if fit.objective.sigma is None else f"sigma {fit.objective.sigma:.4g}, "
    note(
        f"{len(fit.clusters)} cluster(s); {(fit.labels < 0).sum():,} of {len(fit.labels):,} ungrouped; "
        f"{scale}epsilon 1/{1 / (fit.epsilon or 1):.4g}."
    )
    for label, each in enumerate(fit.clusters if kind_of(affinity).data == "predictors" else ()):
        note(f"{label}: {each.model}")
    if read and read.truth is not None:
        note(f"F against the true labels: {f_measure(read.truth, fit.labels):.3f}.")
    to.emit(
        table=lambda: given.table(fit.labels),
        record=lambda: _record(fit, given),
        figure=lambda: given.figure(fit),
        scan=(lambda suffix: scan.labelled(read.everywhere(fit.labels), suffix)) if read and scan else None,
    )


def _record(fit: "Clustering", given: _Input) -> dict[str, object]:
    """The result, with indices that count every row of the input."""
    table, clusters = given.table(fit.labels), fit.clusters
    if read := given.points:
        others = () if read.scan else read.table.drop(columns=read.columns).items()
        rest: dict[str, object] = {"cells": {name: cells.tolist() for name, cells in others}}
        rows = read.complete.nonzero()[0]
        clusters = [replace(c, members=rows[c.members], core=rows[c.core]) for c in clusters]
    else:
        rest = {f"{table.columns[0]}s": table.iloc[:, 0].tolist()}
    labels = table["cluster"].to_numpy()
    return rest | {
        "labels": labels,
        "clusters": clusters,
        "sigma": fit.objective.sigma,
        "epsilon": fit.epsilon,
    }


def load_points(
    file: Path,
    affinity: str,
    columns: str | None,
    labels: str | None,
    outlier: str | None,
    choices: "Choices",
    response: str | None = None,
) -> "PointTable":
    """The points in a table, as many coordinates wide as the affinity needs."""
    from hyperclust.io.columns import read_points

    kind = kind_of(affinity)
    if response and kind.data != "predictors":
        raise InputError("--response applies to --affinity regression only.")
    return read_points(
        file,
        None,
        names(columns),
        last=response,
        labels=labels,
        outlier=outlier,
        gaps=kind.data == "tracks",
        **kind.guessing,
        **choices,
    )


def _table(read: "PointTable", affinity: str) -> _Input:
    def figure(fit: "Clustering") -> "Figure":
        from hyperclust.plots.photos import matches_figure
        from hyperclust.plots.rows import rows_figure

        if kind_of(affinity).data == "matches":
            return matches_figure(read.points, fit.labels, numbers=read.rows)
        return rows_figure(
            kind_of(affinity),
            read.points,
            fit.labels,
            fit.clusters,
            sigma=fit.objective.sigma,
            epsilon=fit.epsilon,
            names=read.columns,
            numbers=read.rows,
        )

    return _Input(read.points, [*read.choices, *read.notes], read.labelled, figure, read)


def _graph(graph: "Hypergraph") -> _Input:
    from hyperclust.io.graph_results import labels_table

    def figure(fit: "Clustering") -> "Figure":
        from hyperclust.plots.networks import network_figure

        return network_figure(graph, fit.labels)

    return _Input(graph, [], lambda labels: labels_table(graph.nodes, {"cluster": labels}), figure)


def _images(file: Path, affinity: str, max_angle: float | None) -> _Input:
    import pandas as pd

    from hyperclust.io.image_sets import read_image_set
    from hyperclust.plots.faces import gallery_figure

    if kind_of(affinity).data != "directions":
        note("Images are clustered as rows of pixels. For faces, use --affinity subspace.")
    images = read_image_set(file)
    images = images if max_angle is None else images.within(max_angle)
    return _Input(
        images.rows,
        list(images.notes),
        lambda labels: pd.DataFrame({"name": list(images.names), "cluster": labels}),
        lambda fit: gallery_figure(images, fit.labels),
    )
