"""`hyperclust sweep`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hyperclust.cli.cluster import load_points
from hyperclust.cli.options import (
    LabelsOption,
    OutlierOption,
    SeedOption,
    number_or_auto,
    table_choices,
    with_options,
)
from hyperclust.cli.output import Destination, note, progress_bar
from hyperclust.errors import InputError

if TYPE_CHECKING:
    from hyperclust.io.tables import Choices
    from hyperclust.sweeps.parameters import Span


def _values(help: str) -> object:
    return typer.Option(metavar="VALUES", help=help)


@with_options(choices=table_choices, to=Destination)
def sweep(
    task: Annotated[
        str,
        typer.Argument(
            metavar="[TASK|FILE]", help="Shapes such as lines or planes; faces; matching; or a table."
        ),
    ] = "lines",
    sigma: Annotated[str | None, _values("The tolerance sigma_d.")] = None,
    epsilon: Annotated[str | None, _values("One over the smallest cluster size.")] = None,
    noise: Annotated[str | None, _values("The scene's noise.")] = None,
    outliers: Annotated[str | None, _values("The scene's outliers, or clutter.")] = None,
    count: Annotated[str | None, _values("The scene's true clusters.")] = None,
    points: Annotated[str | None, _values("Points or images in each.")] = None,
    angle: Annotated[str | None, _values("For faces: the lights' largest angle.")] = None,
    methods: Annotated[
        str | None, typer.Option(metavar="A,B", help="Such as refined, affinity, game, averaging.")
    ] = None,
    trials: Annotated[int | None, typer.Option(min=1, help="Scenes for each cell.  [default: 10]")] = None,
    count_given: Annotated[
        bool, typer.Option("--count-given", help="Tell the methods the true count.")
    ] = False,
    tune: Annotated[bool, typer.Option("--tune", help="Summarize each method at its best sigma_d.")] = False,
    paper: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Start from an experiment: sigma, noise, outliers, epsilon, faces, matching-noise, "
            "matching-sigma or map.",
        ),
    ] = None,
    affinity: Annotated[str, typer.Option(help="For a table: what a cluster lies on.")] = "line",
    columns: Annotated[str | None, typer.Option(metavar="A,B", help="For a table: the coordinates.")] = None,
    labels: LabelsOption = None,
    outlier: OutlierOption = None,
    n_clusters: Annotated[int | None, typer.Option(min=1, help="For a table: the count to tell.")] = None,
    summary: Annotated[bool, typer.Option("--summary", help="Print means and 95% intervals.")] = False,
    jobs: Annotated[int, typer.Option(help="Processes; -1 is one a core.")] = -1,
    seed: SeedOption = 0,
    *,
    choices: "Choices",
    to: Destination,
) -> None:
    """Run the methods across parameter values, over repeated trials.

    VALUES is one value (0.02, 1/30, auto), a list (0.01,0.02,0.04) or a range FROM:TO:STEPS
    (0.005:0.14:8). With none given, sigma_d is swept.
    """
    from hyperclust.plots.sweeps import sweep_figure
    from hyperclust.sweeps.claims import verdicts
    from hyperclust.sweeps.experiments import EXPERIMENTS, tuning
    from hyperclust.sweeps.plan import make_plan
    from hyperclust.sweeps.running import run_plan
    from hyperclust.sweeps.summary import summarize
    from hyperclust.sweeps.tasks import TASKS, OwnData

    texts = {"sigma": sigma, "epsilon": epsilon, "noise": noise, "outliers": outliers}
    texts |= {"count": count, "points": points, "angle": angle}
    given: dict[str, float | str | Span | Iterable[float | str]] = {
        name: _parse(text, f"--{name}") for name, text in texts.items() if text is not None
    }
    chosen: Sequence[str] | None = [method.strip() for method in methods.split(",")] if methods else None
    if paper is not None:
        if paper not in EXPERIMENTS:
            raise InputError(f"--paper must be one of {', '.join(EXPERIMENTS)}; got {paper!r}.")
        experiment = EXPERIMENTS[paper]
        task, given = experiment.task, {**experiment.swept, **experiment.fixed, **given}
        chosen, trials = chosen or experiment.methods, trials or experiment.trials
        count_given, tune = count_given or experiment.count_given, tune or experiment.tuned
        note(experiment.caption)

    if task in TASKS and (n_clusters or columns):
        raise InputError(
            "--n-clusters and --columns are for a table. Use --count and --count-given for a scene."
        )
    to.check(None if task in TASKS else Path(task))
    if (subject := TASKS.get(task)) is None:
        if not Path(task).exists():
            raise InputError(f"{task} is neither a file nor one of the tasks {', '.join(TASKS)}.")
        data = load_points(Path(task), affinity, columns, labels, outlier, choices)
        note(" ".join([*data.choices, *data.notes]))
        subject = OwnData(data.points, affinity, data.truth, n_clusters)
    given = (tuning(subject) if tune else {}) | (given or {"sigma": subject.parameters["sigma"].span})
    plan = make_plan(subject, given, chosen, trials or 10, seed, count_given or n_clusters is not None)
    best_of = "sigma" if tune else None
    if to.plot and len(set(plan.swept) - {best_of}) not in (1, 2):
        raise InputError("--plot needs one or two parameters with several values.")
    with progress_bar() as progress:
        results = run_plan(plan, jobs, progress)
    for reason, times in results.loc[results["note"] != "", "note"].value_counts().head(5).items():
        note(f"{times:,} run(s) refused: {reason}")
    if paper is not None and set(plan.swept) - {best_of} == set(experiment.swept):
        for verdict in verdicts(
            experiment.claims, summarize(results, best_of=best_of), list(experiment.swept)
        ):
            note(str(verdict))
    table = summarize(results, subject.measures[0], best_of=best_of) if summary else results
    to.emit(
        table=lambda: table,
        record=lambda: table.to_dict("records"),
        figure=lambda: sweep_figure(results, best_of=best_of),
    )


def _parse(text: str, option: str) -> "Span | list[float | str]":
    from hyperclust.sweeps.parameters import Span

    if ":" not in text:
        return [number_or_auto(part.strip(), option) for part in text.split(",")]
    *ends, steps = text.split(":")
    numbers = [end for part in ends if (end := number_or_auto(part, option)) != "auto"]
    if not (len(ends) == len(numbers) == 2 and steps.isdecimal()):
        raise InputError(f"{option} takes a range as FROM:TO:STEPS, such as 0.01:0.1:5; got {text!r}.")
    return Span(float(numbers[0]), float(numbers[1]), int(steps))
