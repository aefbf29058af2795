"""The paper's σ_d curve and the σ_d x ε map, timed; with --claims, every experiment's table of mean F.

python -m benchmarks.sweeps [--trials N] [--claims [NAME ...]]
"""

import argparse
import time
from itertools import combinations

import numpy as np
from joblib.externals.loky import get_reusable_executor

from benchmarks.report import heading, row
from hyperclust import sweep
from hyperclust.datasets.points import make_lines
from hyperclust.methods import METHODS
from hyperclust.plots.sweeps import spelled
from hyperclust.sweeps import summarize
from hyperclust.sweeps.claims import verdicts
from hyperclust.sweeps.experiments import EXPERIMENTS, tuning
from hyperclust.sweeps.parameters import LABELS
from hyperclust.sweeps.tasks import TASKS


def run(name, trials, **options):
    experiment = EXPERIMENTS[name]
    tuned = tuning(TASKS[experiment.task]) if experiment.tuned else {}
    settings = {"methods": experiment.methods, "count_given": experiment.count_given}
    settings |= {**experiment.swept, **experiment.fixed, **tuned, **options}
    return sweep(experiment.task, trials=trials or experiment.trials, **settings)


def numpy_triplet_seconds():
    """What a direct implementation spends on one scene's weights, before any method starts."""
    points, triplets = make_lines().points, np.array(list(combinations(range(150), 3)))
    began = time.perf_counter()
    centred = points[triplets] - points[triplets].mean(axis=1, keepdims=True)
    x, y = centred[..., 0], centred[..., 1]
    angle = np.arctan2(2 * (x * y).sum(axis=1), (x * x - y * y).sum(axis=1))[:, None] / 2
    np.exp(-((abs(y * np.cos(angle) - x * np.sin(angle)).mean(axis=1) / 0.02) ** 2))
    return time.perf_counter() - began


def timings(trials):
    run("sigma", 1, n_jobs=1)  # Compiles, if this is the first run ever.
    heading("Sweep", "Runs", "First result", "All, with new workers", "NumPy, one core: the weights alone")
    for name in ("sigma", "map"):
        get_reusable_executor().shutdown()
        arrivals, began = [], time.perf_counter()
        results = run(name, trials, progress=lambda *_, log=arrivals: log.append(time.perf_counter()))
        whole, first = time.perf_counter() - began, arrivals[0] - began
        weights = numpy_triplet_seconds() * results.groupby(["sigma", "trial"]).ngroups
        row(name, f"{len(arrivals):,}", f"{first:.2f} s", f"{whole:.1f} s", f"{weights:.0f} s")


def claims(names, trials):
    for name in names or [name for name in EXPERIMENTS if name != "map"]:
        experiment = EXPERIMENTS[name]
        results = run(
            name, trials, methods=(*experiment.methods, *["one_round"] * (experiment.task != "matching"))
        )
        summary = summarize(results, best_of="sigma" if experiment.tuned else None)
        axes = list(experiment.swept)
        summary["cell"] = [", ".join(spelled(a, at[a]) for a in axes) for at in summary.to_dict("records")]
        cells = summary["cell"].unique()
        print(f"\n{experiment.title}", *verdicts(experiment.claims, summary, axes), sep="\n")
        heading(", ".join(LABELS[axis] for axis in axes), *cells)
        for method, rows in summary.groupby("method", sort=False):
            row(METHODS[method].title, *(f"{mean:.2f}" for mean in rows["mean"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, help="in place of each experiment's own")
    parser.add_argument("--claims", nargs="*", choices=list(EXPERIMENTS))
    arguments = parser.parse_args()
    if arguments.claims is None:
        timings(arguments.trials)
    else:
        claims(arguments.claims, arguments.trials)
