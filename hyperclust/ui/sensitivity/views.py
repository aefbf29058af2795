"""A sweep on the page: run as the visitor watches, scrubbed, opened cell by cell, and written as a script."""

import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import joblib
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hyperclust import AffinityClustering
from hyperclust.affinities.registry import generated
from hyperclust.methods import METHODS
from hyperclust.plots.strip import strip_figure
from hyperclust.plots.sweeps import MEASURES, spelled
from hyperclust.plots.theme import Figure
from hyperclust.sweeps.claims import verdicts
from hyperclust.sweeps.parameters import LABELS
from hyperclust.sweeps.plan import Key, Plan
from hyperclust.sweeps.running import stream
from hyperclust.sweeps.tasks import Outcome, OwnData
from hyperclust.ui import controls, frame
from hyperclust.ui.sensitivity.inputs import Request
from hyperclust.ui.state import plain

REDRAW_SECONDS = 0.8
# For each task: its page, the parameters that the page names otherwise, and its other settings.
_PAGES: dict[str, tuple[str, dict[str, str], dict[str, str]]] = {
    **{shape: ("pages/1_Lines.py", {}, {"shape": shape}) for shape in generated()},
    "faces": ("pages/2_Faces.py", {"count": "people", "points": "images"}, {}),
    "matching": ("pages/3_Matching.py", {"outliers": "clutter"}, {"map": "random"}),
}


@dataclass
class _Progress:
    digest: str
    outcomes: dict[Key, Outcome] = field(default_factory=dict)
    stopped: bool = False


def run_live(plan: Plan, draw: Callable[[pd.DataFrame], Figure]) -> tuple[dict[Key, Outcome], DeltaGenerator]:
    """Run what is left of the plan, redrawing as results arrive.

    Returns the outcomes so far, and the place for what is drawn of them. The next sweep's first
    chart takes that place, so that old results never show beside new ones.

    Any click reruns the script, which ends the loop here. The outcomes stay with the visitor, so the
    next run goes on from them, as does a return from a cell's page.
    """
    task = plan.task
    data = (task.rows, task.affinity, task.truth, task.n_clusters) if isinstance(task, OwnData) else id(task)
    digest = joblib.hash((data, plan.values, plan.methods, plan.trials, plan.seed, plan.count_given))
    state = st.session_state.get("_sweep")
    if state is None or state.digest != digest:
        state = st.session_state["_sweep"] = _Progress(digest)
    outcomes, total = state.outcomes, len(plan.runs())
    status, chart = st.empty(), st.empty()
    if len(outcomes) == total:
        return outcomes, chart.container()

    row = status.container(horizontal=True, vertical_alignment="center", wrap=False)
    label, icon = ("Resume", "play_arrow") if state.stopped else ("Stop", "stop")
    row.button(label, icon=f":material/{icon}:", on_click=setattr, args=(state, "stopped", not state.stopped))
    bar = row.progress(len(outcomes) / total, f"{len(outcomes):,} of {total:,} runs")
    if state.stopped:
        return outcomes, chart.container()
    due = time.monotonic() + REDRAW_SECONDS / 2
    with closing(stream(plan, done=outcomes)) as arriving:
        with frame.working("Starting"):
            outcomes.update([next(arriving)])
        for key, outcome in arriving:
            outcomes[key] = outcome
            if time.monotonic() > due:
                began = time.monotonic()
                bar.progress(len(outcomes) / total, f"{len(outcomes):,} of {total:,} runs")
                with chart:
                    frame.chart(draw(plan.table(outcomes)), f"so_far_{len(outcomes)}")
                # A large table is drawn less often, so that drawing never takes over a tenth of the time.
                due = began + max(REDRAW_SECONDS, 10 * (time.monotonic() - began))
    status.empty()
    return outcomes, chart.container()


def open_cell(request: Request, cell: Mapping[str, Any]) -> None:
    """Go to the first trial's scene for a row of the summary, with the method's settings."""
    page, renamed, settings = _PAGES[request.task]
    values = {renamed.get(name, name): spelled(name, cell[name]) for name in request.plan.values}
    values["epsilon"] = values["epsilon"] if values["epsilon"] == "auto" else f"1/{values['epsilon']}"
    method = METHODS[cell["method"]]
    if not method.follows:
        values |= {"sigma": "auto", "epsilon": "auto"}
    values |= {"seed": str(request.plan.seed), "refine": str(method.fixed.get("refine", True)).lower()}
    # Only the comparison runs the baselines, or tells a method the count.
    is_ours = method.estimator is AffinityClustering
    view = "Result" if is_ours and not request.plan.count_given else "Comparison"
    if view == "Comparison" and request.task != "matching":
        values["told"] = str(request.plan.count_given).lower()
    st.switch_page(page, query_params=settings | values | {"view": view})


def judge_claims(request: Request, summary: pd.DataFrame, finished: bool) -> None:
    """Say whether each of the paper's claims held in the means on the screen."""
    for verdict in verdicts(request.claims, summary, request.axes):
        outcome = ":green-badge[Held]" if verdict.held else ":orange-badge[Did not hold]"
        when = "Here" if finished else "So far"
        st.markdown(f"{outcome} **{plain(verdict.claim)}** {when} {plain(verdict.numbers)}")


def strip(request: Request, outcomes: Mapping[Key, Outcome], summary: pd.DataFrame) -> None:
    """The first trial along the first axis. A map's strip follows one of its rows."""
    plan, (name, *others) = request.plan, request.axes
    for other in others:
        rows = {spelled(other, value): value for value in plan.values[other]}
        with st.container(width=220):
            label, middle = f"Along the row of {LABELS[other]}", list(rows)[len(rows) // 2]
            row = controls.choice(
                label, "row", list(rows), middle, menu=True, help="The map's row that the strip shows."
            )
        summary = summary[summary[other] == rows[row]]
    stops: dict[str, dict[str, Outcome | None]] = {}
    for cell in summary.to_dict("records"):
        caption = ", ".join(f"{LABELS[axis]} = {spelled(axis, cell[axis])}" for axis in (name, *others))
        stop = stops.setdefault(caption, dict.fromkeys(plan.methods))
        stop[cell["method"]] = outcomes.get(plan.key(cell["method"], 0, cell))
    if stops:
        frame.chart(strip_figure(stops, stacked=frame.narrow()), "strip", config={"displayModeBar": False})
        st.caption(f"Drag the handle through the first trial's results. {plan.task.key}")


def means_table(request: Request, summary: pd.DataFrame, measure: str) -> pd.DataFrame:
    """A row for each cell and a column for each method, as "mean ± reach of the interval"."""
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for cell in summary.to_dict("records"):
        place = {LABELS[axis]: spelled(axis, cell[axis]) for axis in request.axes}
        text = f"{cell['mean']:.3f}" if cell["trials"] else f"no {MEASURES[measure]}"
        text += f" ± {cell['high'] - cell['mean']:.3f}" if cell["trials"] > 1 else ""
        text += f" at σ_d {cell['sigma']:g}" if request.best_of else ""
        rows.setdefault(tuple(place.values()), place)[METHODS[cell["method"]].title] = text
    return pd.DataFrame(rows.values())


def script(request: Request) -> str:
    """Python that prints the same table of results."""
    plan = request.plan
    arguments = {name: values if len(values) > 1 else values[0] for name, values in plan.values.items()}
    settings = {
        "methods": plan.methods,
        "trials": plan.trials,
        "seed": plan.seed,
        "count_given": plan.count_given,
    }
    lines = "".join(f"    {name}={value!r},\n" for name, value in (arguments | settings).items())
    printing = 'print(results.to_csv(index=False), end="")'
    return f"from hyperclust import sweep\n{request.source}\n{lines})\n{printing}\n"
