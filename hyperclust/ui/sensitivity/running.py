"""A sweep that runs as the visitor watches, and stays theirs when they look elsewhere."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field

import joblib
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hyperclust.sweeps.plan import Key
from hyperclust.sweeps.running import stream
from hyperclust.sweeps.tasks import RunOutcome
from hyperclust.ui import frame
from hyperclust.ui.charts import Chart
from hyperclust.ui.sensitivity.inputs import SweepInputs

REDRAW_SECONDS = 0.8
KEPT_SWEEPS = 12


@dataclass
class _Progress:
    outcomes: dict[Key, RunOutcome] = field(default_factory=dict)
    stopped: bool = False


def run_live(
    inputs: SweepInputs, chart: Callable[[pd.DataFrame, str], Chart]
) -> tuple[dict[Key, RunOutcome], DeltaGenerator]:
    """Run what is left of the plan, drawing the `chart` of the results, under a key, as they arrive.

    Returns the outcomes so far, and the place for what is drawn of them. The next sweep's first
    chart takes that place, so that old results never show beside new ones.

    Any click reruns the script, which ends the loop here. The next run goes on from the outcomes so far.
    """
    plan, sweeps = inputs.plan, st.session_state.setdefault("_sweeps", {})
    digest = joblib.hash(
        (inputs.code, inputs.file_ids, plan.values, plan.methods, plan.trials, plan.seed, plan.count_given)
    )
    state = sweeps[digest] = sweeps.pop(digest, _Progress())
    for old in list(sweeps)[:-KEPT_SWEEPS]:
        del sweeps[old]
    outcomes, total = state.outcomes, len(plan.runs())
    status, place = st.empty(), st.empty()
    if len(outcomes) == total:
        return outcomes, place.container()

    row = status.container(horizontal=True, vertical_alignment="center", wrap=False)
    label, icon = ("Resume", "play_arrow") if state.stopped else ("Stop", "stop")
    row.button(label, icon=f":material/{icon}:", on_click=setattr, args=(state, "stopped", not state.stopped))
    bar = row.progress(len(outcomes) / total, f"{len(outcomes):,} of {total:,} runs")
    if state.stopped:
        return outcomes, place.container()
    due = time.monotonic() + REDRAW_SECONDS / 2
    with closing(stream(plan, done=outcomes)) as arriving:
        with frame.working("Starting"):
            outcomes.update([next(arriving)])
        for key, outcome in arriving:
            outcomes[key] = outcome
            if time.monotonic() > due:
                began = time.monotonic()
                bar.progress(len(outcomes) / total, f"{len(outcomes):,} of {total:,} runs")
                with place:
                    chart(plan.table(outcomes), f"so_far_{len(outcomes)}").draw()
                # A large table is drawn less often, so that drawing never takes over a tenth of the time.
                due = began + max(REDRAW_SECONDS, 10 * (time.monotonic() - began))
    status.empty()
    return outcomes, place.container()
