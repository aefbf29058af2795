"""The Convergence view: one run, a race of two, or every start at once, played."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Indices
from hyperclust.clustering.maxima import Peak
from hyperclust.io.results import maxima_table, steps_table
from hyperclust.plots.listings import holders
from hyperclust.plots.pictures import Picture, Stage, dots_picture
from hyperclust.plots.player import ascent_film, race_film
from hyperclust.plots.starts import starts_film
from hyperclust.plots.theme import hues
from hyperclust.solver.ascent import attainable
from hyperclust.solver.replicator import trace_game
from hyperclust.solver.trace import Trace
from hyperclust.ui import controls, frame, settings
from hyperclust.ui.charts import Chart, Pointer
from hyperclust.ui.fitting import Fitted, maxima_facts, missed_clusters
from hyperclust.ui.parameters import AutoSlider
from hyperclust.ui.state import remember
from hyperclust.ui.view import File, View, printed, script

MODES = EXCHANGE, GAME, RACE, ALL_STARTS = "exchange", "game", "race", "all starts"
_EXCHANGE = (
    "In the graph of rewards, grey points have no weight, amber ones some, and blue ones all that ε allows. "
    r"At the end grey lies under the level $\eta$, amber on it and blue over it. Click a point to start "
    r"there."
)
_RACE = (
    "Each takes one step a beat. A step of the game weighs every hyperedge, and an exchange only those of "
    "two points. The game has no cap, so it may end higher, on fewer points, and it does not begin at the "
    "start."
)
_ALL_STARTS = "Many starts fall into one maximum."
_KEYS = "Keys: space plays, ← and → step, with Shift by a line, and + and − set the speed."
_GAME = (
    r"The game starts with weight everywhere and repeats $x_i \leftarrow x_i r_i / f$. "
    "A weight that reaches zero stays there, so it can only drop members; the exchange also adds them."
)
_GAME_CODE = """import numpy as np
from hyperclust.solver.replicator import trace_game
game = trace_game(affinity, np.arange(affinity.n_vertices), np.random.default_rng(0))"""


@dataclass(frozen=True)
class Replays:
    """The runs that a page can play.

    Attributes:
        key: What they depend on, for the cache.
        affinity: The weights, which the game is played on too.
        ascent: The run from a start and a prior ("heaviest" or "poor").
        maxima: The maxima of many starts, with their paths, and `hue` the colours of the `n_clusters`.
        code: Python that sets `affinity`, after which `ascent_code` (with {start} and {prior}) is the run
            and `maxima_code` the maxima.
        numbers: What the page calls each vertex, ascending, and `numbers_code` the same in Python.
        best_start: The vertex to start from until the visitor picks another.
        stage: Where the vertices are drawn, given some that a view in space should face.
        files: The page's downloads of its data.
    """

    key: object
    affinity: Affinity
    ascent: Callable[[int, str], Trace]
    maxima: Callable[[], list[Peak]]
    hue: Callable[[int], int]
    n_clusters: int
    code: str
    ascent_code: str
    maxima_code: str
    numbers: Indices
    numbers_code: str
    best_start: int
    stage: Callable[[Indices], Stage]
    files: Mapping[str, File]
    uploaded: bool
    note: str = ""


def play(replays: Replays, epsilon: AutoSlider) -> View:
    """The player, under the choice of what it plays."""
    numbers = replays.numbers
    with frame.toolbar():
        help = "The paper's ascent, the clustering game's, both side by side, or the ascents of all starts."
        mode = controls.choice("Dynamics", "dynamics", MODES, help=help)
        has_start = mode in (EXCHANGE, RACE)
        prior = controls.choice(
            "Prior",
            "prior",
            ["heaviest", "poor"],
            help="Begin on the start's heaviest hyperedges, as the paper does, or on random points.",
            disabled=not has_start,
        )
        asked = controls.number(
            "Start",
            "start",
            int(numbers[0]),
            int(numbers[-1]),
            None,
            placeholder=str(numbers[replays.best_start]),
            help="The row that the prior is built round. Or click a point. The game begins everywhere.",
            disabled=not has_start,
        )
    if mode == GAME:
        epsilon.idle = "The game has no cap."
    start = replays.best_start if asked is None else int(numbers.searchsorted(asked))
    skipped = has_start and asked not in (None, numbers[start])
    warnings = [f"Row {asked} holds no point, so the run starts from row {numbers[start]}."] * skipped
    with frame.working("Replaying"):
        return _all_starts(replays) if mode == ALL_STARTS else _runs(replays, mode, start, prior, warnings)


def _runs(replays: Replays, mode: str, start: int, prior: str, warnings: list[str]) -> View:
    """The exchange, the game, or both."""
    affinity, runs, code = replays.affinity, dict[str, Trace](), [replays.code]
    if mode != GAME:
        runs[EXCHANGE] = remember("trace", (replays.key, start, prior), lambda: replays.ascent(start, prior))
        code.append(f"exchange = {replays.ascent_code.format(start=start, prior=repr(prior))}")
    if mode != EXCHANGE:
        everyone, rng = np.arange(affinity.n_vertices), np.random.default_rng(0)
        runs[GAME] = remember("game", replays.key, lambda: trace_game(affinity, everyone, rng))
        code.append(_GAME_CODE)
    trace = next(iter(runs.values()))
    first, last = holders(trace.x[[0, -1]])
    stage = replays.stage(trace.vertices[last])
    pictures: list[tuple[Trace, Picture]] = [
        (run, dots_picture(run, stage, None if run.is_game else start)) for run in runs.values()
    ]
    tables = {name: steps_table(run, replays.numbers) for name, run in runs.items()}
    calls = {name: f"steps_table({name}, {replays.numbers_code})" for name in runs}
    facts: dict[str, object]
    if mode == RACE:
        figure = race_film(pictures, stacked=frame.narrow())
        table = pd.concat(tables, names=["dynamics"]).reset_index(level=0)
        both = ", ".join(f"{name!r}: {call}" for name, call in calls.items())
        call = f'pd.concat({{{both}}}, names=["dynamics"]).reset_index(level=0)'
        code.append("import pandas as pd")
        facts, note = {f"Steps of the {name}": len(run.f) - 1 for name, run in runs.items()}, _RACE
    else:
        figure = ascent_film(
            *pictures[0], stacked=frame.narrow(), attainable=attainable(int(last.sum()), affinity.order)
        )
        table, call = tables[mode], calls[mode]
        facts = {
            "Steps": len(trace.f) - 1,
            "f": f"{trace.f[0]:.3f} → {trace.f[-1]:.3f}",
            "Added": int((last & ~first).sum()),
            "Dropped": int((first & ~last).sum()),
        }
        left = mode == EXCHANGE and start not in trace.vertices[last]
        moved = " The start itself ends with no weight: stronger company drew the ascent away." * left
        note = f"**{trace.reason}**{moved} {_GAME if mode == GAME else _EXCHANGE}"
    pointer = None if mode == GAME else Pointer.tap(lambda row: settings.put("start", row))
    return View(
        [Chart("player", figure, toolbar=False, pointer=pointer)],
        {**replays.files, "Result": ("steps.csv", lambda: table)},
        script(*code, "from hyperclust.io.results import steps_table", printed(call)),
        facts,
        warnings=warnings,
        notes=[f"{note} {_KEYS}", replays.note],
        uploaded=replays.uploaded,
    )


def _all_starts(replays: Replays) -> View:
    found = remember("paths", replays.key, replays.maxima)
    table, stage = maxima_table(found), replays.stage(found[0].core)
    return View(
        [Chart("player", starts_film(found, stage, replays.hue, stacked=frame.narrow()), toolbar=False)],
        {**replays.files, "Result": ("maxima.csv", lambda: table)},
        script(
            replays.code,
            "from hyperclust.io.results import maxima_table",
            printed(f"maxima_table({replays.maxima_code})"),
        ),
        maxima_facts(table),
        warnings=missed_clusters(table, replays.n_clusters),
        notes=[f"{_ALL_STARTS} {_KEYS}", replays.note],
        uploaded=replays.uploaded,
    )


def of_fit(fitted: Fitted, stage: Callable[[Indices], Stage], note: str = "") -> View:
    """`play` for a fitted estimator."""
    dataset, model = fitted.dataset, fitted.model
    replays = Replays(
        fitted.key,
        model.objective_.affinity,
        model.trace,  # type: ignore[arg-type]
        lambda: model.maxima(fitted.starts, paths=True),
        hues(model.labels_, fitted.colours),
        len(model.clusters_),
        f"{fitted.code}\naffinity = model.objective_.affinity",
        "model.trace({start}, {prior})",
        f"model.maxima({fitted.starts})",
        dataset.table.rows,
        dataset.rows_code,
        int(next(iter(fitted.first_core), 0)),
        stage,
        {"Data": dataset.data},
        bool(dataset.file_ids),
        note,
    )
    return play(replays, fitted.knobs.epsilon)
