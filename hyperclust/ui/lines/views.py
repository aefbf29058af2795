"""The Lines page's views."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from hyperclust.affinities.registry import kind_of
from hyperclust.errors import InputError
from hyperclust.plots.pictures import points_stage
from hyperclust.plots.points import points_figure
from hyperclust.plots.rows import rows_figure
from hyperclust.plots.support import KEY_RANK
from hyperclust.plots.tuples import completions_figure, worked_example
from hyperclust.ui import comparison, controls, convergence, fitting, frame, settings
from hyperclust.ui.charts import Chart, Gesture, Pointer
from hyperclust.ui.lines import hands
from hyperclust.ui.lines.inputs import PointInputs
from hyperclust.ui.state import plain
from hyperclust.ui.view import View, printed, script

TUPLES = {2: "Pair", 3: "Triplet", 4: "Quadruple"}


def _fit(inputs: PointInputs) -> fitting.Fitted:
    advice = "Drag on the picture to draw some." if inputs.is_drawn else ""
    # Each further point in a hyperedge makes an ascent several times dearer.
    starts = max(6, 200 // 4 ** max(0, _order(inputs) - 3))
    return fitting.fit(inputs.dataset, inputs.affinity, inputs.knobs, "point", starts=starts, advice=advice)


def _order(inputs: PointInputs) -> int:
    kind = kind_of(inputs.affinity)
    return inputs.dataset.table.points.shape[1] + 1 if kind.data == "predictors" else kind.make.order  # type: ignore[attr-defined]


def result(inputs: PointInputs) -> View:
    table, is_editable = inputs.dataset.table, inputs.is_flat and not inputs.dataset.file_ids
    pointer, hint = hands.tools(inputs.is_drawn, inputs.serials, table.points) if is_editable else (None, "")
    try:
        fitted = _fit(inputs)
    except InputError:
        if pointer:  # There is no result, but the visitor needs somewhere to draw.
            figure = points_figure(table.points, np.full(len(table.points), -1), frame=inputs.frame)
            Chart("main", figure, pointer=pointer).draw(fills=True)
        raise
    model = fitted.model
    kind = kind_of(inputs.affinity)
    figure = rows_figure(
        kind,
        table.points,
        model.labels_,
        model.clusters_,
        sigma=model.sigma_,
        epsilon=model.epsilon_,
        names=table.columns if inputs.dataset.file_ids else (),
        like=fitted.colours,
        numbers=table.rows,
        frame=inputs.frame,
    )
    if frame.narrow():  # The key to the marks would take a third of the picture.
        figure["data"] = [trace for trace in figure["data"] if trace.get("legendrank") != KEY_RANK]
    elif inputs.frame is not None:  # A square scene leaves room at its side.
        figure["layout"]["legend"] |= {"orientation": "v", "x": 1.01, "y": 0.5, "yanchor": "middle"}
        figure["layout"]["margin"] |= {"t": 4, "r": 250}
    notes = [hint]
    if kind.data == "predictors":
        notes += [f"Cluster {label}: {plain(cluster.model)}" for label, cluster in enumerate(model.clusters_)]
    if model.clusters_ and inputs.is_flat and hasattr(model.clusters_[0].model, "sketch"):
        notes.append(f"The band round each {kind_of(inputs.affinity).noun} reaches σ_d to either side.")
    return fitting.result(fitted, Chart("main", figure, pointer=pointer), notes=notes)


def weighed(inputs: PointInputs) -> View:
    """All but one point of a hyperedge, picked by hand, and the weight that each other gives it."""
    table, order, objective = inputs.dataset.table, _order(inputs), (fitted := _fit(inputs)).model.objective_
    asked = controls.hidden("picks", limit=100).split()
    controls.ignored_by_presets("picks")
    serials = inputs.serials.tolist()
    picks = [
        serials.index(int(each)) for each in dict.fromkeys(asked) if each.isdecimal() and int(each) in serials
    ]
    if not (picks := picks[:order]):
        core = fitted.first_core if len(fitted.first_core) >= order else np.arange(order)
        along = core[np.argsort(table.points[core, np.ptp(table.points[core], axis=0).argmax()])]
        picks = along[np.linspace(0, len(along) - 1, order - 1).round().astype(int)].tolist()

    def pick(gesture: Gesture) -> None:
        """A pick that is clicked again is let go, and once the tuple is whole a click starts another."""
        held, new = settings.of_page().values.get("picks", "").split(), str(gesture.touched[0])
        held = [each for each in held if each != new] if new in held else [*held * (len(held) < order), new]
        settings.put("picks", " ".join(held), "")

    heads, everyone = picks[: order - 1], np.arange(len(table.points))
    # Until enough are picked the tuples repeat a point, and weigh nothing.
    heads += heads[:1] * (order - 1 - len(heads))
    weights = objective.weights(np.column_stack([np.tile(heads, (len(everyone), 1)), everyone]))
    name = TUPLES[order].lower()
    assert objective.sigma
    facts: dict[str, object] = {
        "Picked": ", ".join(map(str, table.rows[picks])),
        "Agreeing": int((weights > 0.5).sum()),
    }
    model, lead = None, f"Click {order - 1 - len(picks)} more."
    if len(picks) == order:
        model, weight = objective.affinity.model_of(np.array(picks)), weights[picks[-1]]
        d = float(np.sqrt(objective.affinity.squared_dissimilarities(np.array([picks]))[0]))
        facts |= {"d": f"{d:.3g}", "w": f"{weight:.3f}"}
        lead = worked_example(
            objective.affinity.distances(np.array(picks), table.points[picks]), d, objective.sigma, weight
        )
    elif len(picks) == order - 1:
        lead = f"Each point has the colour of the weight w of its {name} with those ringed. "
        lead += "Click one to see w worked out." if asked else f"Click {order - 1} points to choose your own."
    figure = completions_figure(table.points, weights, picks, model, numbers=table.rows, frame=inputs.frame)
    sample = slice(None, None, 1 + len(everyone) // 20_000)
    result = pd.DataFrame({"row": table.rows, "w": weights})
    return View(
        [
            Chart(
                "tuples", figure, pointer=Pointer("tap", pick, (inputs.serials[sample], table.points[sample]))
            )
        ],
        {"Data": inputs.dataset.data, "Result": ("weights.csv", lambda: result)},
        script(
            f"import pandas as pd\n{fitted.code}",
            f"weights = model.objective_.weights([[*{heads}, row] for row in range(len(points))])",
            printed('pd.DataFrame({"w": weights})'),
        ),
        facts,
        lead=lead,
        notes=[
            f"A {name} is a hyperedge. {kind_of(inputs.affinity).about} $d$ is how far it is from agreeing, "
            r"and its vote weighs $w = \exp(-d^2/\sigma_d^2)$. *Agreeing* counts the points with $w$ over a "
            "half. Pick points of one cluster, and the rest of it lights up; pick two that are close, and "
            "nearly all do."
        ],
        uploaded=bool(inputs.dataset.file_ids),
    )


def played(inputs: PointInputs) -> View:
    table = inputs.dataset.table
    # A track stands where it is on average.
    is_tracked = kind_of(inputs.affinity).data == "tracks"
    places = (
        np.nan_to_num(np.nanmean(table.points.reshape(len(table.points), -1, 2), axis=1))
        if is_tracked
        else table.points
    )
    # A surface in space shows best from the side.
    edge_on = kind_of(inputs.affinity).columns == 3
    return convergence.of_fit(
        _fit(inputs), lambda facing: points_stage(places, facing, edge_on=edge_on, numbers=table.rows)
    )


def maxima(inputs: PointInputs) -> View:
    return fitting.maxima(_fit(inputs))


def compared(inputs: PointInputs) -> View:
    table = inputs.dataset.table
    return comparison.compare(
        _fit(inputs),
        lambda labels, clusters, like: rows_figure(
            kind_of(inputs.affinity),
            table.points,
            labels,
            clusters,
            like=like,
            numbers=table.rows,
            frame=inputs.frame,
            small=True,
            height=190,
        ),
    )


def of(inputs: PointInputs) -> dict[str, Callable[[PointInputs], View]]:
    """The views of these points. A tuple can be picked only in the plane."""
    tuples = {TUPLES[_order(inputs)]: weighed} if inputs.is_flat and _order(inputs) in TUPLES else {}
    return {"Result": result, **tuples, "Convergence": played, "Maxima": maxima, "Comparison": compared}
