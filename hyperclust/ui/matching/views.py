"""The Matching page's views."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from hyperclust.arrays import Floats
from hyperclust.datasets.shapes import MatchingScene
from hyperclust.display import counted
from hyperclust.errors import InputError
from hyperclust.io.contours import AS_CLOSE
from hyperclust.io.pairs import Side, pairs_table, silhouettes
from hyperclust.io.writing import to_json
from hyperclust.matching import Match, MatchingProblem
from hyperclust.matching.silhouettes import outline_gap
from hyperclust.methods import METHODS
from hyperclust.plots.matching import match_figure, matrix_stage
from hyperclust.plots.pictures import MAX_DOTS
from hyperclust.plots.theme import Figure
from hyperclust.ui import convergence, frame, moves
from hyperclust.ui.charts import Chart
from hyperclust.ui.comparison import chosen_methods
from hyperclust.ui.fitting import F_NOTE
from hyperclust.ui.matching.inputs import MatchingInputs, Pairing
from hyperclust.ui.state import remember
from hyperclust.ui.view import File, View, printed, script

# The ceiling is an assignment over every two pairs.
MAX_CEILING_PAIRS = 1_000
# In powers of ten: a match that passes the test of chance by less than this is called weak.
WEAK = 2.0
# In the target's size: images of one figure align to 3% or better, and look-alikes to 7% or worse.
FAR_APART = 0.05
_BY_AREA = (
    r"An affine map scales every area by $\det A$, so the two triangles of three right matches have "
    r"$d = S - S'/\det A \approx 0$ and weigh $\exp(-d^2/\sigma_d^2) \approx 1$."
)
_BY_LENGTH = (
    r"The map scales every length alike, so pairs vote: two right matches have $d = l - l'/s \approx 0$ and "
    r"weigh $\exp(-d^2/\sigma_d^2) \approx 1$."
)
_HOW = (
    "The right matches are one cluster among all the candidates. Significance is by how many powers of ten "
    "the match beats chance. With Refine, that counts every pair that its map explains, whatever σ_d."
)
_WHY_NOT_AVERAGING = (
    "**Why is there no clique averaging?** It gives every vertex to one of a few groups, but of the $n^2$ "
    "candidate matches at most $n$ are right and the rest form no group at all. It also reduces triples to "
    "pairs, and some affine map agrees with any two candidates."
)


@dataclass(frozen=True)
class _Posed:
    """A problem, and the Python that sets `problem` to it."""

    problem: MatchingProblem
    code: str
    is_symmetric: bool = False


def _pose(inputs: MatchingInputs) -> _Posed:
    sets = inputs.sets
    whole = None if sets.scene else silhouettes(sets.source, sets.target)

    def with_determinant(determinant: float | str, is_symmetric: bool = False) -> _Posed:
        code = (
            f"from hyperclust.matching import MatchingProblem\n{sets.code}\n"
            f"problem = MatchingProblem(source.points, target.points, transform={inputs.transform!r}, "
            f"determinant={determinant!r}{', silhouettes=(source.outline, target.outline)' * bool(whole)})"
        )
        problem = MatchingProblem(
            sets.source.points,
            sets.target.points,
            transform=inputs.transform,
            determinant=determinant,
            silhouettes=whole,
        )
        return _Posed(problem, code, is_symmetric)

    def pose() -> _Posed:
        if sets.scene:
            return with_determinant(float(np.linalg.det(sets.scene.transform)) if inputs.told else "auto")
        free = with_determinant("auto")
        found = free.problem.refined()
        if found.determinant is None or found.determinant > 0:
            return free
        # A symmetric shape fits its copy both ways round, and the plainer map is the one to give.
        upright = with_determinant(-found.determinant, is_symmetric=True)
        other = upright.problem.refined()
        as_good = len(other.pairs) >= len(found.pairs) and _miss(other, sets) <= AS_CLOSE * _miss(found, sets)
        return upright if as_good else free

    with frame.working("Matching"):
        return remember("problem", (sets.code, inputs.told, inputs.transform), pose)


def _miss(match: Match, sets: Pairing) -> float:
    """How far the map typically misses, but no less than the rounding of coordinates could cause."""
    residual = pairs_table(match, sets.source, sets.target)["residual"].mean()
    return max(residual, 1e-3 * np.ptp(sets.target.points, axis=0).max())


def _figure(sets: Pairing, match: Match, *, stacked: bool = False, small: bool = False) -> Figure:
    source, target = sets.source, sets.target
    return match_figure(
        source.points,
        target.points,
        match,
        scene=sets.scene,
        outlines=(source.outline, target.outline),
        names=(_names(source), _names(target)),
        stacked=stacked,
        small=small,
    )


def _names(side: Side) -> list[str]:
    """Each point's number in the table of pairs, and where it stands in the visitor's file."""
    if side.numbers is None:
        return list(map(str, side.rows))
    return [
        f"{row}, in row {number} of the file" for row, number in zip(side.rows, side.numbers, strict=True)
    ]


def _files(sets: Pairing) -> dict[str, File]:
    return {"Source": ("source.csv", sets.source.table), "Target": ("target.csv", sets.target.table)}


def _score(scene: MatchingScene, match: Match) -> tuple[int, int, float]:
    """How many pairs are right and wrong, and their F."""
    right, total = int(scene.is_right(match.pairs).sum()), len(match.pairs) + len(scene.pairs)
    return right, len(match.pairs) - right, 2 * right / total if total else 1.0


def _trace_behind(inputs: MatchingInputs, posed: _Posed) -> None:
    scene, solve = inputs.sets.scene, posed.problem.refined if inputs.knobs.refine else posed.problem.plain
    if scene:
        inputs.knobs.trace_behind("F", posed.code, lambda *given: _score(scene, solve(*given))[2])
    else:
        inputs.knobs.trace_behind("pairs", posed.code, lambda *given: len(solve(*given).pairs))


def _show_map(transform: Floats, source: Floats) -> None:
    # Far from the origin, a rounded map misses by more than the shape's size.
    digits = 5 + max(0, int(np.ceil(np.log10(abs(source).max() / np.ptp(source, axis=0).max()))))

    def typeset(number: float) -> str:
        mantissa, _, exponent = f"{number:.{digits}g}".partition("e")
        return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else mantissa

    linear, shift = (
        r"\\".join(" & ".join(map(typeset, row)) for row in part)
        for part in (transform[:-1, :-1], transform[:-1, -1:])
    )
    st.latex(rf"p' = \begin{{pmatrix}}{linear}\end{{pmatrix}} p + \begin{{pmatrix}}{shift}\end{{pmatrix}}")


def result(inputs: MatchingInputs) -> View:
    """The pairs, the overlay and the map."""
    sets, knobs, posed = inputs.sets, inputs.knobs, _pose(inputs)
    solve, given = (
        posed.problem.refined if knobs.refine else posed.problem.plain,
        (knobs.sigma.value, knobs.epsilon.value),
    )
    code = f"{posed.code}\nmatch = problem.{'refined' if knobs.refine else 'plain'}{given!r}"
    with frame.working("Matching"):
        match = remember("match", code, lambda: solve(*given))
    knobs.sigma.used, knobs.epsilon.used = match.sigma, match.epsilon
    _trace_behind(inputs, posed)
    facts: dict[str, object] = {"Pairs": len(match.pairs)}
    notes = [f"**{match.summary}**"] if match.found else []
    if (scene := sets.scene) and len(scene.pairs):
        right, wrong, f = _score(scene, match)
        facts |= {
            "Right": f"{right} of {len(scene.pairs)}",
            "Wrong": wrong,
            "F against the truth": f"{f:.2f}",
        }
        if match.found and len(scene.pairs) <= MAX_CEILING_PAIRS and (ceiling := scene.ceiling()) < 1:
            notes.append(
                "Noise has swapped close neighbours: knowing the true map, "
                f"one would get {round(ceiling * len(scene.pairs))} of {len(scene.pairs)} right."
            )
    files = _files(sets) | {
        "Result (pairs)": ("pairs.csv", lambda: pairs_table(match, sets.source, sets.target))
    }
    if match.found:
        facts["det A"] = f"{match.determinant:.4g}"
        facts |= {"True det A": f"{np.linalg.det(scene.transform):.4g}"} if scene else {}
        facts |= {"Score f": f"{match.score:.2f}", "Significance": f"{match.significance:.1f}"}
        files["Map"] = (
            "map.json",
            lambda: to_json(
                {"transform": match.transform, "determinant": match.determinant, "ties": match.ties}
            ),
        )
    if posed.is_symmetric:
        notes.append("The shape is symmetric, so a map that mirrors it fits as well.")
    if sets.uploaded and sets.source.outline is not None:
        notes.append("Coordinates are the images' pixels, from the bottom left: y counts upwards.")
    warnings = []
    if match.found and match.significance < WEAK:
        warnings.append(
            f"These pairs may well be chance: their significance is only {match.significance:.1f}."
        )
    if match.found and not scene and (whole := silhouettes(sets.source, sets.target)):
        gap = outline_gap(match.apply(whole[0]), whole[1])
        facts["Outlines apart"] = f"{gap:.1%}"
        if gap > FAR_APART:
            warnings.append(
                f"These may be different shapes: aligned, the outlines lie up to {gap:.1%} of the "
                f"target's size apart."
            )
    transform, standing = match.transform, moves.Standing.of_match(match, knobs.refine)
    return View(
        [Chart("main", _figure(sets, match, stacked=frame.narrow()))],
        files,
        script(
            code, "from hyperclust.io.pairs import pairs_table", printed("pairs_table(match, source, target)")
        ),
        facts,
        lead=moves.explain(posed.code, standing, "pair", lambda: match.summary),
        warnings=warnings,
        notes=[
            " ".join(notes),
            f"{_BY_AREA if inputs.transform == 'affine' else _BY_LENGTH} {_HOW} "
            f"{F_NOTE * ('Right' in facts)}",
        ],
        extra=None if transform is None else lambda: _show_map(transform, sets.source.points),
        uploaded=sets.uploaded,
    )


def played(inputs: MatchingInputs) -> View:
    """The matrix of candidates, as the paper's ascent or the game settles on a permutation."""
    sets, knobs, problem = inputs.sets, inputs.knobs, (posed := _pose(inputs)).problem
    affinity, cap = problem.affinity(knobs.sigma.value), problem.cap(knobs.epsilon.value)
    knobs.sigma.used, knobs.epsilon.used = affinity.sigma, cap
    code = (
        f"{posed.code}\n"
        f"affinity, cap = problem.affinity({knobs.sigma.value!r}), problem.cap({knobs.epsilon.value!r})"
    )
    with frame.working("Trying starts"):
        best_start = remember("best start", code, lambda: problem.best_start(affinity, cap))
    truth = None if sets.scene is None else sets.scene.pairs
    _trace_behind(inputs, posed)
    replays = convergence.Replays(
        code,
        affinity,
        lambda start, prior: problem.trace(affinity, cap, start, prior),
        lambda: problem.maxima(affinity, cap),
        int,
        0,
        code,
        "problem.trace(affinity, cap, {start}, {prior})",
        "problem.maxima(affinity, cap)",
        np.arange(affinity.n_vertices),
        "None",
        best_start,
        lambda _: matrix_stage(affinity.candidates, truth),
        _files(sets),
        sets.uploaded,
        "Each dot is a candidate match of a source point with a target point. A one-to-one match keeps "
        "one dot in each row and column"
        + ("." if truth is None else "; the true pairs are on the diagonal.")
        + " Of the candidates that never hold weight, a sample is drawn." * (affinity.n_vertices > MAX_DOTS),
    )
    return convergence.play(replays, knobs.epsilon)


def compared(inputs: MatchingInputs) -> View:
    """The methods on one affinity, each drawn when it is ready."""
    sets, knobs, posed = inputs.sets, inputs.knobs, _pose(inputs)
    with frame.toolbar():
        keys = chosen_methods([key for key, method in METHODS.items() if method.match])
    _trace_behind(inputs, posed)
    given, matches = (knobs.sigma.value, knobs.epsilon.value), dict[str, Match]()
    knobs.epsilon.used = posed.problem.cap(knobs.epsilon.value)

    def panels() -> Iterator[Chart]:
        for index, key in enumerate(keys):
            method = METHODS[key]
            assert method.match
            try:
                with frame.working(method.title):
                    run = partial(method.match, posed.problem, **method.settings(*given))
                    match = matches[key] = remember(method.title, (posed.code, method.settings(*given)), run)
            except InputError as error:
                yield Chart(f"compare_{index}", None, method.title, method.about, str(error), 3)
                continue
            knobs.sigma.used = match.sigma
            caption = counted(len(match.pairs), "pair") if match.found else "No match"
            if sets.scene and match.found:
                caption += " · {} right, {} wrong · F {:.2f}".format(*_score(sets.scene, match))
            yield Chart(
                f"compare_{index}", _figure(sets, match, small=True), method.title, method.about, caption, 3
            )

    def table() -> pd.DataFrame:
        tables = {
            METHODS[key].title: pairs_table(match, sets.source, sets.target) for key, match in matches.items()
        }
        return pd.concat(tables, names=["method"]).reset_index(level=0)

    def code() -> str:
        return script(
            "import pandas as pd\nfrom hyperclust.io.pairs import pairs_table\n"
            "from hyperclust.methods import METHODS",
            f"{posed.code}\ntables = {{}}\nfor method in map(METHODS.get, {list(matches)}):",
            f"    match = method.match(problem, **method.settings{given!r})",
            "    tables[method.title] = pairs_table(match, source, target)",
            printed('pd.concat(tables, names=["method"]).reset_index(level=0)'),
        )

    return View(
        panels(),
        _files(sets) | {"Result (pairs)": ("comparison.csv", table)},
        code,
        notes=[
            "Green lines are right and dashed orange ones wrong. " * (sets.scene is not None)
            + r"The paper's method and the game get the same $\sigma_d$ and the same $\det A$.",
            _WHY_NOT_AVERAGING,
        ],
        uploaded=sets.uploaded,
    )


VIEWS = {"Result": result, "Convergence": played, "Comparison": compared}
