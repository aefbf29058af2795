"""The Sensitivity page's presets: the paper's experiments, and a few more."""

from hyperclust.sweeps.experiments import EXPERIMENTS, Experiment
from hyperclust.sweeps.parameters import LABELS, Span
from hyperclust.sweeps.tasks import TASKS
from hyperclust.ui.controls import Preset
from hyperclust.ui.sensitivity.inputs import span_keys, typed


def _preset(experiment: Experiment) -> Preset:
    task, names = experiment.task, [*experiment.swept, "nothing"]
    values: dict[str, object] = {"task": task, f"{task}_across": LABELS[names[0]]}
    values |= {f"{task}_against": LABELS.get(names[1], "nothing"), "trials": experiment.trials}
    values |= {"tell": experiment.count_given, "tune": experiment.tuned}
    values |= {method: method in experiment.methods for method in TASKS[task].methods}
    for name, span in experiment.swept.items():
        ends = [typed(name, end) for end in (span.first, span.last)]
        values |= dict(zip(span_keys(task, name), [*ends, span.steps], strict=True))
    values |= {f"{task}_{name}": typed(name, value) for name, value in experiment.fixed.items()}
    return Preset(experiment.caption, values)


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
