"""The Convergence view: one run, played."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import streamlit as st

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Indices
from hyperclust.io.results import steps_table
from hyperclust.plots.pictures import Picture
from hyperclust.plots.player import bands, player_figure
from hyperclust.solver.ascent import attainable
from hyperclust.solver.replicator import trace_game
from hyperclust.solver.trace import Trace
from hyperclust.ui import controls, frame, settings
from hyperclust.ui.charts import Chart
from hyperclust.ui.fitting import Fitted
from hyperclust.ui.parameters import AutoSlider
from hyperclust.ui.state import remember
from hyperclust.ui.view import File, View, printed, script

_EXCHANGE = (
    "Size is the weight $x_i$ and colour the reward $r_i$. Each step moves "
    r"$\alpha = \min\left(x_j,\ \varepsilon - x_i,\ \frac{r_i - r_j}{2(k-1)\,r_{ij}}\right)$ "
    "from the lowest reward with weight to the highest with room, until the rewards lie in three bands: "
    r"under $\eta$ where $x = 0$, at $\eta$ in between, and over it where $x = \varepsilon$."
)
_GAME = (
    r"The game starts with weight everywhere and repeats $x_i \leftarrow x_i r_i / f$. "
    "A weight that reaches zero stays there, so it can only drop members; the exchange also adds them."
)
_GAME_CODE = """import numpy as np
from hyperclust.solver.replicator import trace_game
trace = trace_game(affinity, np.arange(affinity.n_vertices), np.random.default_rng(0))"""


@dataclass(frozen=True)
class Replays:
    """The runs that a page can play.

    Attributes:
        key: What they depend on, for the cache.
        affinity: The weights, which the game is played on too.
        ascent: The run from a start and a prior ("heaviest" or "poor").
        code: Python that sets `affinity`, after which `ascent_code` (with {start} and {prior}) is the run.
        numbers: What the page calls each vertex, ascending, and `numbers_code` the same in Python.
        best_start: The vertex to start from until the visitor picks another.
    """

    key: object
    affinity: Affinity
    ascent: Callable[[int, str], Trace]
    code: str
    ascent_code: str
    numbers: Indices
    numbers_code: str
    best_start: int


def play(
    replays: Replays,
    picture: Callable[[Trace, int | None], Picture],
    epsilon: AutoSlider,
    files: Mapping[str, File],
    *,
    note: str = "",
    uploaded: bool,
) -> View:
    """The player under its controls. `picture` draws a run, given its start (None for the game)."""
    affinity, numbers = replays.affinity, replays.numbers
    with st.container(horizontal=True):
        help = "The paper's ascent, or the clustering game's."
        is_game = controls.choice("Dynamics", "dynamics", ["exchange", "game"], help=help) == "game"
        prior = controls.choice(
            "Prior",
            "prior",
            ["heaviest", "poor"],
            help="Begin on the start's heaviest hyperedges, as the paper does, or on random points.",
            disabled=is_game,
        )
        asked = controls.number(
            "Start (or click)",
            "start",
            int(numbers[0]),
            int(numbers[-1]),
            None,
            placeholder=str(numbers[replays.best_start]),
            help="The row that the prior is built round. The game begins everywhere.",
            disabled=is_game,
        )
    start = replays.best_start if asked is None else int(numbers.searchsorted(asked))
    with frame.working("Replaying"):
        if is_game:
            everyone, rng = np.arange(affinity.n_vertices), np.random.default_rng(0)
            trace, call = (
                remember("trace", replays.key, lambda: trace_game(affinity, everyone, rng)),
                _GAME_CODE,
            )
            epsilon.idle = "The game has no cap."
        else:
            trace = remember("trace", (replays.key, start, prior), lambda: replays.ascent(start, prior))
            call = "trace = " + replays.ascent_code.format(start=start, prior=repr(prior))
    first, last = (bands(x, trace.epsilon) > 0 for x in trace.x[[0, -1]])
    figure = player_figure(
        trace,
        picture(trace, None if is_game else start),
        stacked=frame.narrow(),
        attainable=attainable(int(last.sum()), affinity.order),
    )
    left = not is_game and start not in trace.vertices[last]
    moved = " The start itself ends with no weight: stronger company drew the ascent away." * left
    skipped = not is_game and asked not in (None, numbers[start])
    return View(
        [Chart("player", figure, on_tap=None if is_game else lambda row: settings.put("start", row))],
        {**files, "Result": ("steps.csv", lambda: steps_table(trace, numbers))},
        script(
            replays.code,
            f"from hyperclust.io.results import steps_table\n{call}",
            printed(f"steps_table(trace, {replays.numbers_code})"),
        ),
        {
            "Steps": len(trace.f) - 1,
            "f": f"{trace.f[0]:.3f} → {trace.f[-1]:.3f}",
            "Added": int((last & ~first).sum()),
            "Dropped": int((first & ~last).sum()),
        },
        warnings=[f"Row {asked} holds no point, so the run starts from row {numbers[start]}."]
        if skipped
        else [],
        notes=[f"**{trace.reason}**{moved} {_GAME if is_game else _EXCHANGE}", note],
        uploaded=uploaded,
    )


def of_fit(fitted: Fitted, picture: Callable[[Trace, int | None], Picture], note: str = "") -> View:
    """`play` for a fitted estimator."""
    dataset, model = fitted.dataset, fitted.model
    replays = Replays(
        fitted.key,
        model.objective_.affinity,
        model.trace,  # type: ignore[arg-type]
        f"{fitted.code}\naffinity = model.objective_.affinity",
        "model.trace({start}, {prior})",
        dataset.table.rows,
        dataset.rows_code,
        int(next(iter(fitted.first_core), 0)),
    )
    files = {"Data": dataset.data}
    return play(replays, picture, fitted.knobs.epsilon, files, note=note, uploaded=bool(dataset.file_ids))
