"""The Sensitivity page's controls, which make a plan."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import streamlit as st

from hyperclust import AffinityClustering, limits
from hyperclust.affinities.registry import generated, kind_of, kinds
from hyperclust.errors import InputError
from hyperclust.methods import METHODS
from hyperclust.plots.sweeps import shown
from hyperclust.sweeps.claims import Claim
from hyperclust.sweeps.experiments import EXPERIMENTS, TUNING_STEPS, tuning
from hyperclust.sweeps.parameters import LABELS, Span, Value
from hyperclust.sweeps.plan import Plan, make_plan
from hyperclust.sweeps.tasks import TASKS, OwnData, Task
from hyperclust.ui import controls, frame, settings
from hyperclust.ui.datasets import own_table
from hyperclust.ui.fitting import unmarked_outliers
from hyperclust.ui.parameters import EPSILON_HELP, SIGMA_HELP
from hyperclust.ui.state import current_run, mark_heavy, plain, remember

OWN = "own data"
# For each parameter, its help and the range that the pages themselves take, so that a cell can be opened.
_BOXES: dict[str, tuple[str, float, float]] = {
    "sigma": (SIGMA_HELP, 1e-12, 1e12),
    "epsilon": (EPSILON_HELP, 1, 500),
    "noise": ("The standard deviation added to each coordinate or pixel.", 0.0, 0.08),
    "outliers": ("Uniform points, strangers' faces, or in matching the points replaced by clutter.", 0, 1000),
    "count": ("How many shapes or people the scene has.", 0, 10),
    "points": ("The size of each true cluster; in matching, of the source.", 5, 200),
    "angle": ("How far from frontal the lights may be, in degrees.", 5, 90),
}


@dataclass(frozen=True)
class SweepInputs:
    """What the controls ask for.

    Attributes:
        task: A key of `TASKS`, or `OWN`.
        axes: The swept parameters, in the order of the figure's axes.
        best_of: The parameter that is tuned, if any.
        code: The Python that starts a call of `sweep` on the same data.
        file_ids: The upload that it reads.
        claims: What the paper says of this sweep, if it is one of its experiments.
    """

    task: str
    plan: Plan
    axes: list[str]
    best_of: str | None
    code: str
    file_ids: tuple[str, ...]
    claims: tuple[Claim, ...]


def span_keys(task: str, name: str) -> list[str]:
    """The keys of a range's controls. Each task has its own, as it has its own units and defaults."""
    return [f"{task}_{name}_{part}" for part in ("from", "to", "steps")]


def typed(name: str, value: Value) -> float:
    """A number as its control holds it."""
    number = float(shown(name, value))
    return round(number) if isinstance(_BOXES[name][1], int) else number


def read() -> SweepInputs:
    """Draw the controls."""
    mark_heavy()
    name = controls.choice(
        "Task", "task", [*TASKS, OWN], menu=True, help="A generated scene, or your own table."
    )
    task, code, file_ids = (
        _own_data() if name == OWN else (TASKS[name], f"results = sweep(\n    {name!r},", ())
    )
    prefix = "own" if name == OWN else name

    controls.section("Sweep")
    names = {LABELS[parameter]: parameter for parameter in task.parameters}
    across = controls.choice(
        "Across", f"{prefix}_across", list(names), menu=True, help="The horizontal axis."
    )
    given: dict[str, Span | Value] = {names[across]: _span(prefix, names[across], task)}
    others = ["nothing", *(label for label in names if label != across)]
    against = controls.choice(
        "Against", f"{prefix}_against", others, menu=True, help="A second parameter makes a heat map."
    )
    if against in names:
        given[names[against]] = _span(prefix, names[against], task)
    axes = list(given)
    trials = controls.slider(
        "Trials", "trials", 1, 50, 5, help="Scenes for each cell; on your own data, seeds and subsets."
    )
    seed = (
        controls.number("First seed", "first_seed", 0, 999_999, 0, help="Each trial takes the next seed.")
        or 0
    )

    controls.section("Methods")
    methods = [
        key
        for key in task.methods
        if controls.toggle(METHODS[key].title, key, METHODS[key].by_default, help=METHODS[key].about)
    ]
    if isinstance(task, OwnData):
        told = task.n_clusters is not None
    else:
        help = "Give the methods this part of the truth, as the paper does."
        told = controls.toggle(f"Tell them {task.told}", "tell", help=help)
    tuned = "sigma" not in given and controls.toggle(
        "Tune σ_d", "tune", help=f"Try {TUNING_STEPS} values in every cell, and show each method at its best."
    )
    given |= tuning(task) if tuned else {}
    given |= _fixed(prefix, task, given)
    current_run().draw_pending()  # Or else a long sweep would hold up the menu of presets.
    if not methods:
        raise frame.NothingYetError("Switch on at least one method.")
    plan = make_plan(task, given, methods, trials, seed, told, limits.PAGE_SWEEP_RESULTS)
    if any(len(plan.values[axis]) < 2 for axis in axes):
        raise InputError("A swept range needs two different ends.")
    chosen = (each.claims for each in EXPERIMENTS.values() if each.title == st.session_state["_preset"])
    return SweepInputs(name, plan, axes, "sigma" if tuned else None, code, file_ids, next(chosen, ()))


def _own_data() -> tuple[Task, str, tuple[str, ...]]:
    # The kinds that have scenes are the usual choices, and come first.
    names = list(
        dict.fromkeys([*generated().values(), *(name for name, kind in kinds().items() if kind.takes_rows)])
    )
    affinity = controls.choice("Affinity", "own_affinity", names, menu=True, help="What a cluster lies on.")
    count = controls.number(
        "Clusters",
        "clusters",
        1,
        100,
        None,
        placeholder="Found from the data",
        help="Clique averaging needs it.",
    )
    kind = kind_of(affinity)
    dataset = own_table("Table of points", "rows", kind, fewest=2 if kind.data == "coordinates" else 1)
    ranges = (key for name in ("sigma", "epsilon") for key in (f"own_{name}", *span_keys("own", name)[:2]))
    settings.reset_with(dataset.key, *ranges)
    table = dataset.table
    on_auto = partial(AffinityClustering(affinity).fit_predict, table.points)
    for warning in unmarked_outliers(dataset, lambda: remember("on auto", (dataset.key, affinity), on_auto)):
        current_run().notices.warning(plain(warning))
    truth = "" if table.truth is None else f"\n    truth={table.truth.tolist()},"
    code = (
        f"{dataset.code}\nresults = sweep(\n    points,\n    affinity={affinity!r},\n"
        f"    n_clusters={count},{truth}"
    )
    return OwnData(table.points, affinity, table.truth, count), code, dataset.file_ids


def _box(label: str, key: str, name: str, default: Value, help: str) -> float | None:
    _, low, high = _BOXES[name]
    usual, step = None if default == "auto" else typed(name, default), None if isinstance(low, int) else 0.005
    return controls.number(label, key, low, high, usual, help=help, placeholder="auto", step=step)


def _span(prefix: str, name: str, task: Task) -> Span:
    default, keys = task.parameters[name].span, span_keys(prefix, name)
    with st.container(horizontal=True, wrap=False):
        first, last = sorted(
            _box(label, key, name, end, f"One end of {LABELS[name]}.") or 0
            for label, key, end in (("From", keys[0], default.first), ("To", keys[1], default.last))
        )
    steps = controls.slider(
        "Values", keys[2], 2, 25, default.steps, help="σ_d steps by ratios, the others evenly."
    )
    return Span(1 / first, 1 / last, steps) if name == "epsilon" else Span(first, last, steps)


def _fixed(prefix: str, task: Task, swept: Mapping[str, object]) -> dict[str, Value]:
    held = {name: parameter.default for name, parameter in task.parameters.items() if name not in swept}
    place = controls.fold("Held fixed") if held else st.container()
    for name, default in held.items():
        label = LABELS[name] if default == "auto" else LABELS[name].capitalize()
        with place:
            value = _box(label, f"{prefix}_{name}", name, default, _BOXES[name][0])
        held[name] = default if value is None else 1 / value if name == "epsilon" else value
    return held
