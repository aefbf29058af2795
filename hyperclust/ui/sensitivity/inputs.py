"""The Sensitivity page's controls, which make a plan, and its presets.

Their URL keys differ from those of the pages that a cell opens: Streamlit will not switch pages
with a parameter that a widget of the current page holds.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from hyperclust import limits
from hyperclust.affinities.registry import kinds
from hyperclust.errors import InputError
from hyperclust.methods import METHODS
from hyperclust.plots.sweeps import shown
from hyperclust.sweeps.claims import Claim
from hyperclust.sweeps.experiments import EXPERIMENTS, TUNING_STEPS, Experiment, tuning
from hyperclust.sweeps.parameters import LABELS, Span
from hyperclust.sweeps.plan import Plan, make_plan
from hyperclust.sweeps.tasks import TASKS, OwnData, Task
from hyperclust.ui import controls
from hyperclust.ui.controls import Preset
from hyperclust.ui.parameters import EPSILON_HELP, SIGMA_HELP
from hyperclust.ui.state import current_run
from hyperclust.ui.uploads import table_upload

OWN = "own data"
# The usual choice comes first.
_AFFINITIES = dict.fromkeys(["line"]) | {
    name: kind.columns for name, kind in kinds().items() if kind.takes_rows
}
# The ranges that the pages themselves take, so that every cell can be opened.
_RANGES: dict[str, Any] = {
    "sigma": (1e-12, 1e12),
    "epsilon": (1, 500),
    "noise": (0.0, 0.08),
    "angle": (5, 90),
}
_RANGES |= {"outliers": (0, 1000), "count": (0, 10), "points": (5, 200)}
_HELP = {
    "sigma": SIGMA_HELP,
    "epsilon": EPSILON_HELP,
    "noise": "The standard deviation added to each coordinate or pixel.",
    "outliers": "Uniform points, strangers' faces, or in matching the points replaced by clutter.",
    "count": "How many lines, circles, planes or people the scene has.",
    "points": "The size of each true cluster; in matching, of the source.",
    "angle": "How far from frontal the lights may be, in degrees.",
}


@dataclass(frozen=True)
class Request:
    """What the visitor asked for.

    Attributes:
        task: A key of `TASKS`, or `OWN`.
        axes: The swept parameters, in the order of the figure's axes.
        best_of: The parameter that is tuned, if any.
        source: The Python that starts a call of `sweep` on the same data.
        claims: What the paper says of this sweep, if it is one of its experiments.
    """

    task: str
    plan: Plan
    axes: list[str]
    best_of: str | None
    source: str
    claims: tuple[Claim, ...]


def _preset(experiment: Experiment) -> Preset:
    task, names = experiment.task, [*experiment.swept, "nothing"]
    values: dict[str, Any] = {"task": task, f"{task}_across": LABELS[names[0]]}
    values |= {f"{task}_against": LABELS.get(names[1], "nothing"), "trials": experiment.trials}
    values |= {"tell": experiment.count_given, "tune": experiment.tuned}
    values |= {method: method in experiment.methods for method in TASKS[task].methods}
    for name, span in experiment.swept.items():
        ends = [_typed(name, end) for end in span[:2]]
        values |= dict(zip(_span_keys(task, name), [*ends, span.steps], strict=True))
    values |= {f"{task}_{name}": _typed(name, value) for name, value in experiment.fixed.items()}
    return Preset(experiment.caption, values)


def _span_keys(task: str, name: str) -> list[str]:
    return [f"{task}_{name}_{part}" for part in ("from", "to", "steps")]


def _typed(name: str, value: Any) -> Any:
    """A value as its control holds it."""
    return round(shown(name, value)) if isinstance(_RANGES[name][0], int) else float(value)


_EXTRAS = (
    Experiment(
        "Pure noise",
        "With no line in the scene, F is 1 only for finding nothing. The rivals always find some.",
        "lines",
        {"outliers": Span(50, 200, 4)},
        {"count": 0},
        ("refined", "affinity", "game"),
        trials=5,
        count_given=False,
    ),
    Experiment(
        "Failure: drowned lines",
        "Even the refined method loses lines once noise and outliers make them no denser than chance.",
        "lines",
        {"noise": Span(0.01, 0.07, 7), "outliers": Span(0, 500, 6)},
        methods=("refined",),
        trials=3,
        count_given=False,
    ),
)
PRESETS = {
    "A quick look": Preset("Three methods across σ_d, and the refined one on auto as a level line to reach.")
} | {experiment.title: _preset(experiment) for experiment in (*EXPERIMENTS.values(), *_EXTRAS)}


def sweep_request() -> Request:
    """Draw the controls."""
    controls.presets(PRESETS)
    name = controls.choice(
        "Task", "task", [*TASKS, OWN], menu=True, help="A generated scene, or your own table."
    )
    task, source = _own_data() if name == OWN else (TASKS[name], f"\nresults = sweep(\n    {name!r},")
    # Each task has its own units and defaults, and so its own keys in the URL.
    prefix = "own" if name == OWN else name

    controls.section("Sweep")
    names = {LABELS[parameter]: parameter for parameter in task.parameters}
    across = controls.choice(
        "Across", f"{prefix}_across", list(names), menu=True, help="The horizontal axis."
    )
    given: dict[str, Any] = {names[across]: _span(prefix, names[across], task)}
    against = controls.choice(
        "Against",
        f"{prefix}_against",
        ["nothing", *names],
        menu=True,
        help="A second parameter makes a heat map.",
    )
    if against not in ("nothing", across):
        given[names[against]] = _span(prefix, names[against], task)
    axes = list(given)
    trials = controls.slider(
        "Trials", "trials", 1, 50, 5, help="Scenes for each cell; on your own data, random subsets of it."
    )
    seed = controls.number("First seed", "first_seed", 0, 999_999, 0, help="Each trial takes the next seed.")

    controls.section("Methods")
    methods = [
        key
        for key in task.methods
        if controls.toggle(METHODS[key].title, key, METHODS[key].by_default, help=METHODS[key].about)
    ]
    if isinstance(task, OwnData):
        told = task.n_clusters is not None
    else:
        label = "Tell them det A" if name == "matching" else "Tell them the count"
        told = controls.toggle(
            label, "tell", help="Give the methods this part of the truth, as the paper does."
        )
    tuned = "sigma" not in given and controls.toggle(
        "Tune σ_d", "tune", help=f"Try {TUNING_STEPS} values in every cell, and show each method at its best."
    )
    given |= tuning(task) if tuned else {}
    given |= _fixed(prefix, task, given)
    # The menu is otherwise drawn as the page ends, which a long sweep puts off.
    current_run().pending.pop("_preset")()
    plan = make_plan(task, given, methods, trials, seed, told, limits.PAGE_SWEEP_RESULTS)
    if any(len(plan.values[axis]) < 2 for axis in axes):
        raise InputError("A swept range needs two different ends.")
    chosen = (each.claims for each in EXPERIMENTS.values() if each.title == st.session_state["_preset"])
    return Request(name, plan, axes, "sigma" if tuned else None, source, next(chosen, ()))


def _own_data() -> tuple[Task, str]:
    affinity = controls.choice(
        "Affinity", "own_affinity", list(_AFFINITIES), menu=True, help="What a cluster lies on."
    )
    count = controls.number(
        "Clusters",
        "clusters",
        1,
        100,
        None,
        placeholder="Found from the data",
        help="Clique averaging needs it.",
    )
    data = table_upload("Table of points", "_sweep_file", _AFFINITIES[affinity])
    if data is None:
        raise NoDataError
    truth = "" if data.truth is None else f"\n    truth={data.truth.tolist()},"
    return OwnData(data.points, affinity, data.truth, count), (
        "from hyperclust.io.columns import read_points\nfrom hyperclust.io.text import read_bytes\n\n"
        f"name = {data.name!r}\npoints = read_points(read_bytes(name), name, {data.columns!r}).points\n"
        f"results = sweep(\n    points,\n    affinity={affinity!r},\n    n_clusters={count},{truth}"
    )


class NoDataError(Exception):
    """The visitor has chosen their own data, and not uploaded it yet."""


def _span(prefix: str, name: str, task: Task) -> Span:
    default, (low, high) = task.parameters[name].span, _RANGES[name]
    keys = _span_keys(prefix, name)
    with st.container(horizontal=True, wrap=False):
        ends = [
            controls.number(
                label,
                key,
                low,
                high,
                _typed(name, end),
                help=f"One end of {LABELS[name]}.",
                **_number_style(name),
            )
            for label, key, end in zip(("From", "To"), keys, default, strict=False)
        ]
    steps = controls.slider(
        "Values", keys[2], 2, 25, default.steps, help="σ_d steps by ratios, the others evenly."
    )
    first, last = sorted(ends)
    return Span(1 / first, 1 / last, steps) if name == "epsilon" else Span(first, last, steps)


def _number_style(name: str) -> dict[str, Any]:
    return {"format": "%g", "step": 0.005} if name in ("sigma", "noise") else {}


def _fixed(prefix: str, task: Task, swept: Mapping[str, Any]) -> dict[str, Any]:
    held = {name: parameter.default for name, parameter in task.parameters.items() if name not in swept}
    if held:
        controls.section("Held fixed")
    for name, default in held.items():
        label = LABELS[name] if default == "auto" else LABELS[name].capitalize()
        typed = None if default == "auto" else _typed(name, default)
        options = {"help": _HELP[name], "placeholder": "auto", **_number_style(name)}
        low, high = _RANGES[name]
        value = controls.number(label, f"{prefix}_{name}", low, high, typed, **options)
        held[name] = default if value is None else 1 / value if name == "epsilon" else value
    return held
