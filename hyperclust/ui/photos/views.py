"""The Photos page's views: of the outlines in one photograph, or of the planes and motions between two."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hyperclust.affinities.registry import kind_of
from hyperclust.clustering.outlines import Outlines, find_outlines
from hyperclust.io.results import outlines_table
from hyperclust.metrics import misclassification
from hyperclust.plots.photos import matches_figure, outlines_figure, stage
from hyperclust.plots.pictures import Stage
from hyperclust.ui import comparison, convergence, fitting, frame
from hyperclust.ui.charts import Chart
from hyperclust.ui.colours import kept_colours
from hyperclust.ui.datasets import Dataset
from hyperclust.ui.photos.inputs import EdgeInputs, MatchInputs
from hyperclust.ui.state import remember
from hyperclust.ui.view import Table, View, script

STARTS = 100


def _width() -> int:
    return 360 if frame.narrow() else 1000


def _outlines(inputs: EdgeInputs) -> tuple[Outlines, str]:
    """Every outline, however short, and the Python that sets `found` to them."""
    edges, knobs, zoom, shape = inputs.edges, inputs.knobs, inputs.photo.zoom, inputs.task.affinity
    sigma, epsilon = "auto" if knobs.sigma.value == "auto" else knobs.sigma.value / zoom, knobs.epsilon.value
    code = (
        f"from hyperclust.clustering.outlines import find_outlines\n{inputs.code}\n"
        f"found = find_outlines(edges.points, edges.normals, {shape!r}, sigma={sigma!r}, epsilon={epsilon!r})"
    )
    with frame.working() as progress:
        found = remember(
            "outlines",
            (code, inputs.file_ids),
            lambda: find_outlines(
                edges.points, edges.normals, shape, progress=progress, sigma=sigma, epsilon=epsilon
            ),
        )
    knobs.sigma.used, knobs.epsilon.used = zoom * (found.fit.sigma_ or 0), found.fit.epsilon_
    return found, code


def _edges_table(inputs: EdgeInputs) -> pd.DataFrame:
    columns = np.hstack([inputs.photo.in_file(inputs.edges.points), inputs.edges.normals])
    return pd.DataFrame(columns, columns=["x", "y", "normal_x", "normal_y"])


def outlines(inputs: EdgeInputs) -> View:
    (found, code), task, shortest = _outlines(inputs), inputs.task, inputs.shortest / inputs.photo.zoom
    found = found.at_least(shortest)
    edges, pieces = _edges_table(inputs), outlines_table(found, inputs.photo)
    like = kept_colours((inputs.code, inputs.file_ids), found.labels, None, inputs.edges.points @ [1, 1j])
    plural = f"{kind_of(task.affinity).noun}s"
    return View(
        [
            Chart(
                "main",
                outlines_figure(inputs.backdrop, inputs.edges.points, found, like=like, width=_width()),
            )
        ],
        {
            "Data": ("edges.csv", lambda: edges),
            "Result": ("clusters.csv", lambda: edges.assign(cluster=found.labels)),
            task.pieces: (f"{plural}.csv", lambda: pieces),
        },
        script(code, f'print("cluster", *found.at_least({shortest}).labels, sep="\\n")'),
        {
            plural.title(): len(found.outlines),
            task.pieces: len(pieces),
            "Edge points": len(edges),
            "Ungrouped": int((found.labels < 0).sum()),
        },
        notes=[f"{task.about} {inputs.caption}"],
        tables=[Table(lambda: pieces.round(2), f"{task.pieces} in numbers")] if len(pieces) else [],
        uploaded=bool(inputs.file_ids),
    )


def _first_round(inputs: EdgeInputs) -> tuple[fitting.Fitted, str]:
    """The fit of the best edges' points, and a note that says so."""
    found, code = _outlines(inputs)
    count, edges = len(found.fit.labels_), _edges_table(inputs)
    code += f"\nmodel, points = found.fit, edges.points[:{count}]"
    dataset = Dataset.of("edges", inputs.edges.points[:count], None, code, inputs.file_ids)
    dataset = replace(dataset, download=("edges.csv", lambda: edges))
    note = (
        f"This is the first round, on {count} points of the best edges. Its clusters are not yet the "
        f"outlines."
    )
    return fitting.Fitted(dataset, found.fit, code, inputs.knobs, "point", STARTS), note


def outlines_played(inputs: EdgeInputs) -> View:
    fitted, note = _first_round(inputs)
    places, layout = inputs.photo.in_file(fitted.dataset.table.points), stage([inputs.backdrop])[0]
    return convergence.of_fit(fitted, lambda _: Stage(places, layout), note)


def outlines_maxima(inputs: EdgeInputs) -> View:
    fitted, note = _first_round(inputs)
    return fitting.maxima(fitted, note)


def _fit(inputs: MatchInputs) -> fitting.Fitted:
    advice = "The two views must show the same textured things, from not too far apart."
    return fitting.fit(
        inputs.dataset, inputs.task.affinity, inputs.knobs, "match", starts=STARTS, advice=advice
    )


def matches(inputs: MatchInputs) -> View:
    table, kind, labels = (
        inputs.dataset.table,
        kind_of(inputs.task.affinity),
        (fitted := _fit(inputs)).model.labels_,
    )
    figure = matches_figure(
        table.points,
        labels,
        inputs.backdrops,
        like=fitted.colours,
        numbers=table.rows,
        links=inputs.links,
        stacked=frame.narrow(),
        width=_width(),
    )
    facts: dict[str, object] = {"Matches": len(labels)}
    if table.truth is not None:
        facts["Misclassified"] = f"{misclassification(table.truth, labels):.1%}"
    return fitting.result(
        fitted,
        Chart("main", figure),
        notes=[kind.about, inputs.caption],
        plural=f"{kind.noun.title()}s",
        models="Matrices",
        more_facts=facts,
    )


def matches_played(inputs: MatchInputs) -> View:
    table, layout = inputs.dataset.table, stage(inputs.backdrops[:1])[0]
    return convergence.of_fit(
        _fit(inputs),
        lambda _: Stage(table.points, layout, numbers=table.rows),
    )


def matches_maxima(inputs: MatchInputs) -> View:
    return fitting.maxima(_fit(inputs))


def compared(inputs: MatchInputs) -> View:
    table = inputs.dataset.table
    return comparison.compare(
        _fit(inputs),
        lambda labels, _, like: matches_figure(
            table.points, labels, inputs.backdrops[:1], like=like, numbers=table.rows, width=300
        ),
        across=2 if table.truth is None else 3,
    )


ONE_VIEW = {"Result": outlines, "Convergence": outlines_played, "Maxima": outlines_maxima}
TWO_VIEWS = {
    "Result": matches,
    "Convergence": matches_played,
    "Maxima": matches_maxima,
    "Comparison": compared,
}
