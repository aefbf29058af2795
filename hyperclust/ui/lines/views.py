"""The Lines page's views."""

import numpy as np

from hyperclust.affinities.registry import kind_of
from hyperclust.errors import InputError
from hyperclust.plots.pictures import points_picture
from hyperclust.plots.points import points_figure
from hyperclust.ui import comparison, convergence, fitting
from hyperclust.ui.charts import Chart
from hyperclust.ui.lines.drawing import canvas
from hyperclust.ui.lines.inputs import PointInputs
from hyperclust.ui.view import View


def _fit(inputs: PointInputs) -> fitting.Fitted:
    advice = "Drag on the picture to draw some." if inputs.is_drawn else ""
    return fitting.fit(inputs.dataset, inputs.affinity, inputs.knobs, "point", advice=advice)


def result(inputs: PointInputs) -> View:
    table = inputs.dataset.table
    try:
        fitted = _fit(inputs)
    except InputError:
        if inputs.is_drawn:  # There is no result, but the visitor needs somewhere to draw.
            canvas(points_figure(table.points, np.full(len(table.points), -1))).draw()
        raise
    model = fitted.model
    figure = points_figure(
        table.points,
        model.labels_,
        model.clusters_,
        sigma=model.sigma_,
        epsilon=model.epsilon_,
        names=table.columns if inputs.dataset.file_ids else (),
        like=table.truth,
        numbers=table.rows,
    )
    notes = ["Drag on the picture to draw."] if inputs.is_drawn else []
    if model.clusters_ and table.points.shape[1] == 2:
        notes.append(f"The band round each {kind_of(inputs.affinity).noun} reaches σ_d to either side.")
    return fitting.result(fitted, canvas(figure) if inputs.is_drawn else Chart("main", figure), notes=notes)


def played(inputs: PointInputs) -> View:
    table = inputs.dataset.table
    # A surface in space shows best from the side.
    edge_on = kind_of(inputs.affinity).columns == 3
    return convergence.of_fit(
        _fit(inputs),
        lambda trace, start: points_picture(trace, table.points, start, edge_on=edge_on, numbers=table.rows),
    )


def maxima(inputs: PointInputs) -> View:
    fitted = _fit(inputs)
    # Each further point in a hyperedge makes an ascent several times dearer.
    return fitting.maxima(fitted, starts=200 // 4 ** max(0, fitted.model.objective_.order - 3))


def compared(inputs: PointInputs) -> View:
    table = inputs.dataset.table
    return comparison.compare(
        _fit(inputs),
        lambda labels, clusters, like: points_figure(
            table.points, labels, clusters, like=like, numbers=table.rows, small=True, height=250
        ),
    )


VIEWS = {"Result": result, "Convergence": played, "Maxima": maxima, "Comparison": compared}
