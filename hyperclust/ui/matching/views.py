"""The Matching page's three views."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from hyperclust.matching import Match, MatchingProblem
from hyperclust.methods import METHODS
from hyperclust.plots.matching import match_figure, matrix_picture
from hyperclust.plots.pictures import MAX_DOTS
from hyperclust.plots.theme import Figure
from hyperclust.solver.replicator import trace_game
from hyperclust.ui import frame, moves, views
from hyperclust.ui.comparison import panel
from hyperclust.ui.matching.inputs import Inputs
from hyperclust.ui.state import remember

Setting = float | str

# The ceiling is an assignment over every two pairs.
MAX_CEILING_PAIRS = 1_000
_HOW = (
    r"An affine map scales every area by $\det A$, so the two triangles of three right matches have "
    r"$d = S - S'/\det A \approx 0$ and weigh $\exp(-d^2/\sigma_d^2) \approx 1$. "
    "The right matches are one cluster among all the candidates."
)
_WHY_NOT_AVERAGING = (
    "**Why is there no clique averaging?** It gives every vertex to one of a few groups, but of the $n^2$ "
    "candidate matches at most $n$ are right and the rest form no group at all. It also reduces triples to "
    "pairs, and some affine map agrees with any two candidates."
)


def _figure(inputs: Inputs, match: Match, **options: Any) -> Figure:
    source, target = inputs.source, inputs.target
    outlines = source.outline, target.outline
    return match_figure(source.points, target.points, match, scene=inputs.scene, outlines=outlines, **options)


def _typeset(number: float) -> str:
    digits, _, exponent = f"{number:.4g}".partition("e")
    return rf"{digits} \cdot 10^{{{int(exponent)}}}" if exponent else digits


def result(inputs: Inputs, match: Match, refined: bool) -> Figure:
    """The pairs, the overlay and the map."""
    if not match.found:
        st.info(match.summary, icon=":material/link_off:")
    figure = _figure(inputs, match, stacked=frame.narrow())
    frame.chart(figure, "main")
    state = moves.Result.of_match(match, refined)
    moves.explain((inputs.source.points, inputs.target.points), state, "pair", lambda: match.summary)
    facts: dict[str, object] = {"Pairs": len(match.pairs)}
    if (scene := inputs.scene) and len(scene.pairs):
        facts["Right"] = f"{scene.is_right(match.pairs).sum()} of {len(scene.pairs)}"
    if match.found:
        facts["det A"] = f"{match.determinant:.3g}"
        if scene:
            facts["True det A"] = f"{np.linalg.det(scene.transform):.3g}"
        facts["Score f"] = f"{match.score:.2f}"
    frame.facts(facts)
    if match.transform is not None:
        (a, b, s), (c, d, t) = (map(_typeset, row) for row in match.transform[:2])
        st.latex(
            rf"p' = \begin{{pmatrix}}{a} & {b}\\{c} & {d}\end{{pmatrix}} p"
            rf" + \begin{{pmatrix}}{s}\\{t}\end{{pmatrix}}",
            width="content",
        )
    if scene and match.found and len(scene.pairs) <= MAX_CEILING_PAIRS and (ceiling := scene.ceiling()) < 1:
        st.caption(
            "Noise has swapped close neighbours: knowing the true map, "
            f"one would get {round(ceiling * len(scene.pairs))} of {len(scene.pairs)} right."
        )
    st.caption(f"**{match.summary}** {_HOW}" if match.found else _HOW)
    return figure


def convergence(
    key: Any, inputs: Inputs, problem: MatchingProblem, sigma: Setting, epsilon: Setting
) -> Figure:
    """The matrix of candidates, as the paper's ascent or the game settles on a permutation."""
    affinity, cap = problem.affinity(sigma), problem.cap(epsilon)

    with frame.working("Trying starts"):
        best_start = remember("best start", key, lambda: problem.best_start(affinity, cap))
    truth = None if inputs.scene is None else inputs.scene.pairs
    st.caption(
        "Each dot is a candidate match of a source point with a target point. A one-to-one match keeps "
        "one dot in each row and column"
        + ("." if truth is None else "; the true pairs are on the diagonal.")
        + " Of the candidates that never hold weight, a sample is drawn." * (affinity.n_vertices > MAX_DOTS)
    )
    return views.convergence(
        key,
        ascent=lambda start, prior: problem.trace(affinity, cap, start, prior),
        game=lambda: trace_game(affinity, np.arange(affinity.n_vertices), np.random.default_rng(0)),
        picture=lambda trace, start: matrix_picture(trace, affinity.candidates, start, truth),
        n_vertices=affinity.n_vertices,
        best_start=best_start,
        order=affinity.order,
    )


def comparison(
    key: Any, inputs: Inputs, problem: MatchingProblem, sigma: Setting, epsilon: Setting
) -> Figure:
    """The three methods on one affinity, each drawn when it is ready. Returns the first one's figure."""
    methods: dict[str, Callable[[], Match]] = {
        method.title: partial(method.match, problem, **method.settings(sigma, epsilon))
        for method in METHODS.values()
        if method.match and method.by_default
    }
    cells = st.columns(len(methods))
    st.caption(
        "Green lines are right and dashed orange ones wrong. " * (inputs.scene is not None)
        + r"The paper's method and the game get the same $\sigma_d$, and the refined method's $\det A$."
    )
    st.info(_WHY_NOT_AVERAGING)
    for index, (name, method) in enumerate(methods.items()):
        with panel(cells[index], name):
            with frame.working(name):
                match = remember(name, key, method)
            scene = inputs.scene
            right = f" · {scene.is_right(match.pairs).sum()} of {len(scene.pairs)} right" if scene else ""
            st.caption(f"{len(match.pairs)} pairs{right}" if match.found else "No match")
            figure = _figure(inputs, match, small=True)
            frame.chart(figure, f"compare_{index}", config={"displayModeBar": False})
    return _figure(inputs, remember(first := next(iter(methods)), key, methods[first]))
