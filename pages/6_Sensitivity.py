"""Sweeps of the parameters and the scene, over repeated trials."""

import pandas as pd
import streamlit as st

from hyperclust.plots.sweeps import MEASURES, sweep_figure
from hyperclust.plots.theme import Figure
from hyperclust.sweeps import summarize
from hyperclust.sweeps.plan import Key
from hyperclust.sweeps.tasks import Outcome
from hyperclust.ui import controls, frame
from hyperclust.ui.exports import exports
from hyperclust.ui.sensitivity import views as sweep_views
from hyperclust.ui.sensitivity.inputs import OWN, NoDataError, Request, sweep_request
from hyperclust.ui.state import plain

MEASURE_HELP = (
    r"$F = 2PR/(P+R)$ of each found cluster against its true one, averaged so that missed and spurious "
    "clusters both cost. Stability is the F of the clusters in a random 80% of the rows against those in all."
)


def show(request: Request) -> None:
    """Run the sweep, and draw what it has given so far."""
    plan = request.plan
    names = {MEASURES[measure]: measure for measure in plan.task.measures}
    with st.container(width=360):
        measure = names[controls.choice("Measure", "measure", list(names), help=MEASURE_HELP)]

    def draw(results: pd.DataFrame) -> Figure:
        axes = {name: plan.values[name] for name in request.axes}
        return sweep_figure(results, measure, best_of=request.best_of, axes=axes, stacked=frame.narrow())

    outcomes, place = sweep_views.run_live(plan, draw)
    if outcomes:
        results = plan.table(outcomes)
        with place:
            report(request, outcomes, results, measure, draw(results))


def report(
    request: Request, outcomes: dict[Key, Outcome], results: pd.DataFrame, measure: str, figure: Figure
) -> None:
    """The chart, the strip or the table, and the downloads."""
    plan, own = request.plan, request.task == OWN
    summary = summarize(results, measure, best_of=request.best_of)
    event = frame.chart(figure, "sweep", on_select="ignore" if own else "rerun", selection_mode="points")
    for point in [] if own else event["selection"]["points"]:
        sweep_views.open_cell(request, summary.to_dict("records")[point["customdata"][0]])
    if measure == "f":
        sweep_views.judge_claims(request, summary, len(results) == plan.n_rows)
    curves = len(request.axes) == 1
    reading = (
        "Bands are 95% confidence intervals of the mean." if curves else "A cell is the mean of its trials."
    )
    click = f"Click a {'point' if curves else 'cell'} to open its first trial's scene, seed {plan.seed}."
    st.caption(reading if own else f"{reading} {click}")
    refused = results.loc[results["note"] != "", "note"]
    if len(refused):
        st.warning(
            plain(f"{len(refused):,} of {len(results):,} runs were refused. The first: {refused.iloc[0]}")
        )

    view, tab = frame.views(["Strip", "Table"], key="below")
    with tab:
        if view == "Strip":
            sweep_views.strip(request, outcomes, summary)
        else:
            st.dataframe(sweep_views.means_table(request, summary, measure), hide_index=True)
    files = {"Result": ("sweep.csv", lambda: results), "Means": ("sweep_means.csv", lambda: summary)}
    exports(files=files, figure=figure, script=sweep_views.script(request), uploaded=own)


with frame.page("Sensitivity", "How much each method depends on its parameters, the noise and the outliers."):
    side, main = frame.columns()
    with main, frame.messages():
        try:
            with side:
                request = sweep_request()
        except NoDataError:
            st.info("Upload a table (CSV, text, xlsx or npy) with one point a row.")
        else:
            show(request)
