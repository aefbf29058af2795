"""A sweep's checked settings, and the runs that they stand for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from numbers import Integral

import pandas as pd

from hyperclust import limits
from hyperclust.errors import InputError, TooLargeError
from hyperclust.methods import METHODS
from hyperclust.parameters import boolean
from hyperclust.sweeps.parameters import Given, Value, checked_values
from hyperclust.sweeps.results import SweepResults
from hyperclust.sweeps.tasks import TASKS, OwnData, Run, RunOutcome, Task

#: A method, a trial, and a value for each parameter in the task's order.
Key = tuple[str, int, tuple[Value, ...]]


@dataclass(frozen=True, eq=False)
class Plan:
    """Every combination of `values`, for each trial and method. Make one with `make_plan`."""

    task: Task
    values: Mapping[str, list[Value]]
    methods: tuple[str, ...]
    trials: int
    seed: int
    count_given: bool

    @property
    def swept(self) -> list[str]:
        """The parameters that have several values."""
        return [name for name, values in self.values.items() if len(values) > 1]

    @property
    def n_rows(self) -> int:
        return self.trials * len(self.methods) * prod(map(len, self.values.values()))

    def key(self, method: str, trial: int, cell: Mapping[str, Value]) -> Key:
        """The run that gives a cell's result. Parameters that `cell` leaves out take their first value."""
        chosen = {name: cell.get(name, values[0]) for name, values in self.values.items()}
        # One run serves every value of a setting that the method does not follow.
        unheeded = dict.fromkeys({"sigma", "epsilon"} - set(METHODS[method].follows), "auto")
        return method, trial, tuple((chosen | unheeded).values())

    def runs(self) -> dict[Key, Run]:
        """The distinct runs, trial by trial, so that a whole curve comes early and then sharpens."""
        keys = dict.fromkeys(self.key(*row) for row in self._rows())
        return {
            key: Run(
                key[0], dict(zip(self.values, key[2], strict=True)), self.seed + key[1], self.count_given
            )
            for key in keys
        }

    def table(self, outcomes: Mapping[Key, RunOutcome]) -> SweepResults:
        """One row for each method, trial and cell that has an outcome."""
        rows = [
            {
                "method": method,
                **cell,
                "trial": trial,
                "seed": self.seed + trial,
                "note": "",
                **outcome.columns,
            }
            for method, trial, cell in self._rows()
            if (outcome := outcomes.get(self.key(method, trial, cell)))
        ]
        used = {"sigma_used": float, "epsilon_used": float}
        columns = ["method", *self.values, "trial", "seed", *self.task.measures, *used, "note"]
        return SweepResults(pd.DataFrame(rows, columns=columns).astype(used))

    def finished_rows(self, outcomes: Mapping[Key, RunOutcome]) -> list[int]:
        """Where the rows of `table(outcomes)` stand in the table of the whole sweep."""
        return [place for place, row in enumerate(self._rows()) if self.key(*row) in outcomes]

    def _rows(self) -> Iterator[tuple[str, int, dict[str, Value]]]:
        for trial, values, method in product(
            range(self.trials), product(*self.values.values()), self.methods
        ):
            yield method, trial, dict(zip(self.values, values, strict=True))


def make_plan(
    task: str | Task,
    parameters: Mapping[str, Given],
    methods: str | Sequence[str] | None = None,
    trials: int = 10,
    seed: int = 0,
    count_given: bool = False,
    max_rows: int = limits.SWEEP_RESULTS,
) -> Plan:
    """Check the arguments of `sweep`."""
    if isinstance(task, str):
        if task not in TASKS:
            raise InputError(f"The task must be one of {', '.join(TASKS)}, or your own rows; got {task!r}.")
        task = TASKS[task]
    for name in parameters.keys() - task.parameters.keys():
        raise InputError(f"{name} does not apply here. The parameters are {', '.join(task.parameters)}.")
    usual = tuple(key for key in task.methods if METHODS[key].by_default)
    chosen = usual if methods is None else (methods,) if isinstance(methods, str) else tuple(methods)
    if not chosen or not set(chosen) <= set(task.methods):
        uncounted = isinstance(task, OwnData) and bool(METHODS.keys() & set(chosen) - set(task.methods))
        hint = " Clique averaging needs n_clusters." if uncounted else ""
        raise InputError(f"Choose methods among {', '.join(task.methods)}; got {list(chosen)}.{hint}")
    for name, number, lowest in (("trials", trials, 1), ("seed", seed, 0)):
        if not (isinstance(number, Integral) and number >= lowest):
            raise InputError(f"{name} must be a whole number of at least {lowest}; got {number!r}.")
    values = {
        name: checked_values(name, parameters.get(name, parameter.default))
        for name, parameter in task.parameters.items()
    }
    plan = Plan(
        task,
        values,
        tuple(dict.fromkeys(chosen)),
        int(trials),
        int(seed),
        boolean("count_given", count_given),
    )
    if plan.n_rows > max_rows:
        raise TooLargeError(
            f"This sweep has {plan.n_rows:,} results (values × trials × methods); the limit is {max_rows:,}."
        )
    return plan
