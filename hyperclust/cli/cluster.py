"""`hyperclust cluster`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from warnings import catch_warnings

import typer

from hyperclust.affinities.registry import NAMES, kind_of
from hyperclust.cli import output
from hyperclust.errors import FewerClustersWarning, InputError

if TYPE_CHECKING:
    import pandas as pd

    from hyperclust import AffinityClustering
    from hyperclust.arrays import Indices
    from hyperclust.io.columns import PointTable
    from hyperclust.plots.theme import Figure


@dataclass(frozen=True)
class _Input:
    """What to fit, and how to present the fitted estimator."""

    data: object
    notes: list[str]
    table: Callable[["Indices"], "pd.DataFrame"]
    figure: Callable[["AffinityClustering"], "Figure"]
    rows: "Indices | None" = None  # The file's row for each row of the data, where some were left out.


def cluster(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A table, a graph, or a folder or zip of images.")
    ],
    affinity: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help=f"{', '.join(NAMES)} (a graph).",
        ),
    ] = "gaussian",
    columns: Annotated[
        str | None, typer.Option(metavar="A,B", help="The coordinates, by name or by place from 1.")
    ] = None,
    sigma: output.SigmaOption = "auto",
    epsilon: output.EpsilonOption = "auto",
    n_clusters: Annotated[int | None, typer.Option(min=1, help="Keep this many of the best.")] = None,
    refine: Annotated[
        bool, typer.Option(help="Grow each core to its full membership; --no-refine is the paper's method.")
    ] = True,
    subspace_dimension: Annotated[int, typer.Option(min=1, help="For the subspace affinity.")] = 3,
    max_angle: Annotated[
        float | None,
        typer.Option(min=0, help="Keep Extended Yale B images lit within these degrees of frontal."),
    ] = None,
    seed: output.SeedOption = 0,
    jobs: Annotated[int, typer.Option(help="Threads; -1 is one a core. The result is the same.")] = -1,
    as_json: output.JsonOption = False,
    plot: output.PlotOption = None,
) -> None:
    """Cluster points, images or a graph.

    Prints the input's rows with a cluster column, in which -1 means "in no cluster".
    """
    from hyperclust import AffinityClustering

    estimator = AffinityClustering(
        affinity,
        sigma=output.number_or_auto(sigma, "--sigma"),
        epsilon=output.number_or_auto(epsilon, "--epsilon"),
        n_clusters=n_clusters,
        refine=refine,
        subspace_dimension=subspace_dimension,
        random_state=seed,
        n_jobs=jobs,
    )
    if kind_of(affinity).data == "graph":
        given = _graph(file)
    elif file.is_dir() or file.suffix.lower() == ".zip":
        given = _images(file, affinity, max_angle)
    elif max_angle is not None:
        raise InputError(f"--max-angle applies to a folder or zip of images, and {file.name} is neither.")
    else:
        given = _table(file, affinity, columns)
    for note in given.notes:
        output.note(note)
    with (
        output.progress_bar() as progress,
        catch_warnings(record=True, action="always", category=FewerClustersWarning) as shortfalls,
    ):
        fit = estimator.set_params(progress=progress).fit(given.data)
    for shortfall in shortfalls:
        output.note(str(shortfall.message))
    scale = "" if fit.sigma_ is None else f"sigma {fit.sigma_:.4g}, "
    output.note(
        f"{len(fit.clusters_)} cluster(s); {(fit.labels_ < 0).sum():,} of {len(fit.labels_):,} ungrouped; "
        f"{scale}epsilon 1/{1 / fit.epsilon_:.4g}."
    )
    output.emit(
        table=lambda: given.table(fit.labels_),
        record=lambda: _record(fit, given),
        figure=lambda: given.figure(fit),
        as_json=as_json,
        plot=plot,
    )


def _record(fit: "AffinityClustering", given: _Input) -> dict[str, object]:
    """The estimator's attributes, with indices that count every row of the input."""
    table, clusters = given.table(fit.labels_), fit.clusters_
    if given.rows is None:
        names = {f"{table.columns[0]}s": table.iloc[:, 0].tolist()}
    else:
        names = {}
        clusters = [replace(c, members=given.rows[c.members], core=given.rows[c.core]) for c in clusters]
    labels = table["cluster"].to_numpy()
    return names | {"labels": labels, "clusters": clusters, "sigma": fit.sigma_, "epsilon": fit.epsilon_}


def load_points(file: Path, affinity: str, columns: str | None) -> "PointTable":
    """The points in a table, as many coordinates wide as the affinity needs."""
    from hyperclust.io.columns import read_points
    from hyperclust.io.text import read_bytes

    chosen = columns.split(",") if columns else None
    kind = kind_of(affinity)
    features = kind.data in ("features", "directions")
    return read_points(read_bytes(file), file.name, chosen, width=kind.columns, features=features)


def _table(file: Path, affinity: str, columns: str | None) -> _Input:
    read = load_points(file, affinity, columns)

    def figure(fit: "AffinityClustering") -> "Figure":
        from hyperclust.plots.photos import matches_figure
        from hyperclust.plots.points import points_figure

        if kind_of(affinity).data == "matches":
            return matches_figure(read.points, fit.labels_, numbers=read.rows)
        return points_figure(
            read.points,
            fit.labels_,
            fit.clusters_,
            sigma=fit.sigma_,
            epsilon=fit.epsilon_,
            names=read.columns,
            numbers=read.rows,
        )

    used = ", ".join(read.columns) if len(read.columns) <= 8 else f"{len(read.columns)} columns"
    notes = [f"Coordinates: {used}.", *read.notes]
    return _Input(read.points, notes, read.labelled, figure, read.complete.nonzero()[0])


def _graph(file: Path) -> _Input:
    from hyperclust.cli.graphs import load_graph
    from hyperclust.io.graph_results import labels_table

    graph = load_graph(file)

    def figure(fit: "AffinityClustering") -> "Figure":
        from hyperclust.plots.networks import network_figure

        return network_figure(graph, fit.labels_)

    return _Input(graph, [], lambda labels: labels_table(graph.nodes, {"cluster": labels}), figure)


def _images(file: Path, affinity: str, max_angle: float | None) -> _Input:
    import pandas as pd

    from hyperclust.io.image_sets import read_image_set
    from hyperclust.plots.faces import gallery_figure

    if kind_of(affinity).data != "directions":
        output.note("Images are clustered as rows of pixels. For faces, use --affinity subspace.")
    images = read_image_set(file)
    images = images if max_angle is None else images.within(max_angle)
    return _Input(
        images.rows,
        list(images.notes),
        lambda labels: pd.DataFrame({"name": list(images.names), "cluster": labels}),
        lambda fit: gallery_figure(images, fit.labels_),
    )
