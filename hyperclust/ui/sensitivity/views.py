"""A sweep on the page: its chart, whose cells open their scenes, its strip and its table."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
import streamlit as st

from hyperclust import AffinityClustering
from hyperclust.methods import METHODS
from hyperclust.plots.strip import strip_figure
from hyperclust.plots.sweeps import MEASURES, spelled, sweep_figure
from hyperclust.sweeps import summarize
from hyperclust.sweeps.claims import verdicts
from hyperclust.sweeps.parameters import LABELS
from hyperclust.sweeps.plan import Key
from hyperclust.sweeps.tasks import RunOutcome
from hyperclust.ui import controls, frame, view
from hyperclust.ui.charts import Chart, Pointer
from hyperclust.ui.sensitivity.inputs import OWN, SweepInputs
from hyperclust.ui.sensitivity.running import run_live
from hyperclust.ui.state import plain
from hyperclust.ui.view import View, offer_slides

_MEASURE_HELP = (
    r"$F = 2PR/(P+R)$ of each found cluster against its true one, averaged so that missed and spurious "
    "clusters both cost. Stability is the F of the clusters in a random 80% of the rows against those in all."
)
# Tasks open on the Lines page but for these: their page, its names for some parameters, and other settings.
_PAGES: dict[str, tuple[str, dict[str, str], dict[str, str]]] = {
    "faces": ("pages/2_Faces.py", {"count": "people", "points": "images"}, {}),
    "matching": ("pages/3_Matching.py", {"outliers": "clutter"}, {"map": "random"}),
}


def show(inputs: SweepInputs) -> None:
    """Run the sweep, and draw what it has given so far."""
    names = {MEASURES[measure]: measure for measure in inputs.plan.task.measures}
    with frame.toolbar():
        measure = names[controls.choice("Measure", "measure", list(names), help=_MEASURE_HELP)]
    outcomes, place = run_live(inputs, partial(_chart, inputs, measure))
    if outcomes:
        with place:
            view.show(_view(inputs, measure, outcomes))


def _chart(inputs: SweepInputs, measure: str, results: pd.DataFrame, key: str) -> Chart:
    axes = {name: inputs.plan.values[name] for name in inputs.axes}
    figure = sweep_figure(results, measure, best_of=inputs.best_of, axes=axes, stacked=frame.narrow())
    summary = summarize(results, measure, best_of=inputs.best_of)
    pointer = Pointer.tap(lambda row: _open_cell(inputs, summary.iloc[row]), is_previewed=False)
    return Chart(key, figure, pointer=None if inputs.task == OWN else pointer)


def _open_cell(inputs: SweepInputs, cell: pd.Series) -> None:
    """Go to the first trial's scene for a row of the summary, with the method's settings."""
    plan, method = inputs.plan, METHODS[cell["method"]]
    page, renamed, others = _PAGES.get(inputs.task, ("pages/1_Lines.py", {}, {"shape": inputs.task}))
    values = {renamed.get(name, name): spelled(name, cell[name]) for name in plan.values}
    values["epsilon"] = values["epsilon"] if values["epsilon"] == "auto" else f"1/{values['epsilon']}"
    values |= dict.fromkeys({"sigma", "epsilon"} - set(method.follows), "auto")
    values |= {"seed": str(plan.seed), "refine": str(method.fixed.get("refine", True)).lower()}
    values["told"] = str(plan.count_given).lower()
    # Only the comparison runs the other methods, or tells one the count.
    if method.estimator is not AffinityClustering or plan.count_given:
        values |= {"view": "Comparison"} | ({} if method.by_default else {"also": cell["method"]})
    st.switch_page(page, query_params=others | values)


def _view(inputs: SweepInputs, measure: str, outcomes: Mapping[Key, RunOutcome]) -> View:
    plan = inputs.plan
    results = plan.table(outcomes)
    summary = summarize(results, measure, best_of=inputs.best_of)
    finished, curves, warnings = len(results) == plan.n_rows, len(inputs.axes) == 1, []
    if not finished:
        warnings.append(
            f"The sweep is unfinished: the chart and the downloads hold {len(results):,} of its "
            f"{plan.n_rows:,} results."
        )
    if len(refused := results.loc[results["note"] != "", "note"]):
        warnings.append(
            f"{len(refused):,} of {len(results):,} runs were refused. The first: {refused.iloc[0]}"
        )

    def below() -> None:
        for verdict in verdicts(inputs.claims if measure == "f" else (), summary, inputs.axes):
            outcome = ":green-badge[Held]" if verdict.held else ":orange-badge[Did not hold]"
            st.markdown(
                f"{outcome} **{plain(verdict.claim)}** {'Here' if finished else 'So far'} "
                f"{plain(verdict.numbers)}"
            )
        reading = (
            "Bands are 95% confidence intervals of the mean."
            if curves
            else "A cell is the mean of its trials."
        )
        if inputs.task == OWN and measure != "stability":
            reading += " Here every trial clusters all your rows, and only the search's seed differs."
        click = f"Click a {'point' if curves else 'cell'} to open its first trial's scene, seed {plan.seed}."
        st.caption(reading if inputs.task == OWN else f"{reading} {click}")
        name, tab = controls.tabs(["Strip", "Table"], key="below")
        with tab:
            if name == "Strip":
                _strip(inputs, outcomes, summary)
            else:
                st.dataframe(_means_table(inputs, summary, measure), hide_index=True)

    stem, mark = ("sweep", {}) if finished else ("sweep_partial", {"partial": True})
    return View(
        [_chart(inputs, measure, results, "sweep")],
        {
            "Result": (f"{stem}.csv", lambda: results.assign(**mark)),
            "Means": (f"{stem}_means.csv", lambda: summary.assign(**mark)),
        },
        lambda: _script(inputs, None if finished else plan.finished_rows(outcomes)),
        warnings=warnings,
        extra=below,
        uploaded=inputs.task == OWN,
    )


def _strip(inputs: SweepInputs, outcomes: Mapping[Key, RunOutcome], summary: pd.DataFrame) -> None:
    """The first trial along the first axis. A map's strip follows one of its rows."""
    plan, (name, *others) = inputs.plan, inputs.axes
    for other in others:
        rows = {spelled(other, value): value for value in plan.values[other]}
        with st.container(width=220):
            label, middle = f"Along the row of {LABELS[other]}", list(rows)[len(rows) // 2]
            row = controls.choice(
                label, "row", list(rows), middle, menu=True, help="The map's row that the strip shows."
            )
        summary = summary[summary[other] == rows[row]]
    stops: dict[str, dict[str, RunOutcome | None]] = {}
    for cell in summary.to_dict("records"):
        caption = ", ".join(f"{LABELS[axis]} = {spelled(axis, cell[axis])}" for axis in (name, *others))
        stop = stops.setdefault(caption, dict.fromkeys(plan.methods))
        stop[cell["method"]] = outcomes.get(plan.key(cell["method"], 0, cell))
    if stops:
        strip = Chart("strip", strip_figure(stops, stacked=frame.narrow()), toolbar=False)
        strip.draw()
        offer_slides([strip], "strip")
        st.caption(f"Drag the handle through the first trial's results. {plan.task.key}")


def _means_table(inputs: SweepInputs, summary: pd.DataFrame, measure: str) -> pd.DataFrame:
    """A row for each cell and a column for each method, as "mean ± reach of the interval"."""
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for cell in summary.to_dict("records"):
        place = {LABELS[axis]: spelled(axis, cell[axis]) for axis in inputs.axes}
        text = f"{cell['mean']:.3f}" if cell["trials"] else f"no {MEASURES[measure]}"
        text += f" ± {cell['high'] - cell['mean']:.3f}" if cell["trials"] > 1 else ""
        text += f" at σ_d {cell['sigma']:g}" if inputs.best_of else ""
        rows.setdefault(tuple(place.values()), place)[METHODS[cell["method"]].title] = text
    return pd.DataFrame(rows.values())


def _script(inputs: SweepInputs, rows: list[int] | None) -> str:
    """Python that prints the same table of results: all of it, or these `rows`."""
    plan = inputs.plan
    arguments: dict[str, object] = {
        name: values if len(values) > 1 else values[0] for name, values in plan.values.items()
    }
    arguments |= {
        "methods": plan.methods,
        "trials": plan.trials,
        "seed": plan.seed,
        "count_given": plan.count_given,
    }
    lines = [f"    {name}={value!r}," for name, value in arguments.items()]
    stop = (
        []
        if rows is None
        else [
            "# The sweep was stopped. Delete the next line for all of it.",
            f"results = results.iloc[{rows}]",
        ]
    )
    return view.script(
        "from hyperclust import sweep", inputs.code, *lines, ")", *stop, view.printed("results")
    )
