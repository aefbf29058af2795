"""Running a plan on joblib, with outcomes handed back as they arrive."""

import time
from collections import deque
from collections.abc import Container, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from statistics import fmean

from joblib import Parallel, delayed
from joblib.parallel import LokyBackend, get_active_backend
from numpy.typing import ArrayLike

from hyperclust.errors import InputError
from hyperclust.progress import Progress, reporting
from hyperclust.sweeps.parameters import Given
from hyperclust.sweeps.plan import Key, Plan, make_plan
from hyperclust.sweeps.results import SweepResults
from hyperclust.sweeps.tasks import OwnData, Run, RunOutcome, Task

# Worker processes take seconds to start. The caller's own process works for a moment first, so
# that first results come at once, and it finishes alone a sweep that is over before they would help.
HEAD_START = 1.0
WORKERS_WORTH = 4.0


def sweep(
    task: str | ArrayLike = "lines",
    *,
    trials: int = 10,
    methods: str | Sequence[str] | None = None,
    count_given: bool = False,
    affinity: str = "line",
    truth: ArrayLike | None = None,
    n_clusters: int | None = None,
    seed: int = 0,
    n_jobs: int | None = -1,
    progress: Progress | bool | None = None,
    **parameters: Given,
) -> SweepResults:
    """Run the methods on every combination of parameter values, over repeated trials.

    All methods and cells share each trial's scene. The result is the same for any `n_jobs` and any
    joblib backend, so `with joblib.parallel_config(backend="dask")` sends a sweep to a cluster.

    Args:
        task: "lines", "circles", "planes", "faces" or "matching"; or your own rows, shape (n, features).
        trials: Scenes for each cell; for your own rows, random subsets.
        methods: Keys of `hyperclust.methods.METHODS`. By default "refined" (on "auto", as a reference),
            "affinity" (the paper's method), "game" and "averaging", as far as they apply.
        count_given: Tell the methods the true count, as the paper does; in matching, the true
            determinant. Clique averaging is always told.
        affinity: For your own rows.
        truth: For your own rows: their labels, which add the column `f`.
        n_clusters: For your own rows: the count to tell the methods.
        seed: Trial t has the seed `seed + t`.
        n_jobs: As in joblib. -1 is one process a core.
        progress: True shows a bar. A function is called with the fraction done and a message.
        **parameters: `sigma`, `epsilon`, and for generated scenes `noise`, `outliers`, `count`,
            `points` and (faces) `angle`. Each is one value, a sequence or a `Span`.

    Returns:
        A row for each method, cell and trial: `method`, the parameters, `trial`, `seed`, the measures
        (`f` and `clusters` or `pairs`; `stability` on your own rows), `sigma_used`, `epsilon_used`,
        and `note`. Where a method refuses a cell, `note` says why and the measures are NaN.
    """
    if not isinstance(task, str):
        own = OwnData(task, affinity, truth, n_clusters)
        return run_plan(
            make_plan(own, parameters, methods, trials, seed, n_clusters is not None), n_jobs, progress
        )
    if truth is not None or n_clusters is not None:
        raise InputError("truth and n_clusters are for your own rows. Use count and count_given for a scene.")
    return run_plan(make_plan(task, parameters, methods, trials, seed, count_given), n_jobs, progress)


def run_plan(plan: Plan, n_jobs: int | None, progress: Progress | bool | None) -> SweepResults:
    """All of a plan's results. If every run is refused, the reason is raised."""
    outcomes, total = {}, len(plan.runs())
    with closing(stream(plan, n_jobs)) as arriving, reporting(progress) as report:
        for key, outcome in arriving:
            outcomes[key] = outcome
            report(len(outcomes) / total, f"{len(outcomes):,} of {total:,} runs")
    table = plan.table(outcomes)
    if (table["note"] != "").all():
        raise InputError(table["note"].iloc[0])
    return table


def stream(
    plan: Plan, n_jobs: int | None = -1, done: Container[Key] = ()
) -> Generator[tuple[Key, RunOutcome], None, None]:
    """Yield the outcomes not yet `done`, in any order. Those of trial 0 have pictures. Close it to stop."""
    if n_jobs == 0:
        raise InputError("n_jobs must not be 0. Use -1 for one process a core.")
    waiting = deque((key, run) for key, run in plan.runs().items() if key not in done)
    if isinstance(get_active_backend()[0], LokyBackend):
        yield from _head_start(plan.task, waiting)
    if not waiting:
        return
    stopped = False
    jobs = (delayed(_attempt)(plan.task, key, run) for key, run in waiting if not stopped)
    arriving = Parallel(n_jobs, return_as="generator_unordered")(jobs)
    try:
        # Not `yield from`, which would pass a close on to joblib.
        for result in arriving:  # noqa: UP028
            yield result
    finally:
        # Joblib stops by killing its workers, which other visitors share. So let the runs under way end.
        stopped = True
        deque(arriving, maxlen=0)


def _head_start(task: Task, waiting: deque[tuple[Key, Run]]) -> Iterator[tuple[Key, RunOutcome]]:
    seconds: list[float] = []
    while waiting:
        # The first few runs also load the kernels, so they say nothing of the rest.
        timed = seconds[len(task.methods) :]
        if sum(timed) > HEAD_START and fmean(timed) * len(waiting) > WORKERS_WORTH:
            return
        began = time.monotonic()
        result = _attempt(task, *waiting.popleft())
        seconds.append(time.monotonic() - began)
        yield result


def _attempt(task: Task, key: Key, run: Run) -> tuple[Key, RunOutcome]:
    try:
        outcome = task.run(run)
    except InputError as error:
        return key, RunOutcome({"note": str(error)})
    return key, outcome if key[1] == 0 else replace(outcome, thumbnail=None)
