"""One run as a film: a picture, f, and the sorted rewards. Or two runs, side by side."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hyperclust.arrays import Floats, Indices
from hyperclust.plots import listings
from hyperclust.plots.film import Beat, Traces, film, standing_alone
from hyperclust.plots.listings import holders
from hyperclust.plots.mosaic import caption
from hyperclust.plots.pictures import Picture, Stage
from hyperclust.plots.theme import FAINT, INK, OUTLIER, PALETTE, Figure, axis
from hyperclust.solver.trace import Trace

# For the steps that change the support, and for the others: the most that are shown, the seconds that
# they share, and the most seconds for one.
EVENTS, PLATEAU = (200, 14.0, 1.2), (120, 1.5, 0.25)
PRIOR_SECONDS = 4.0
HEIGHT, STACKED_HEIGHT = 520, 470
_BAND_COLOURS = (OUTLIER, PALETTE[1], PALETTE[0])
_QUIET = {"type": "scatter", "showlegend": False, "hoverinfo": "skip"}
_OF_F = {"xaxis": "x2", "yaxis": "y2"}


def bands(x: Floats, epsilon: float) -> Indices:
    """0 where x is zero, 2 where it is at the cap, 1 between."""
    return holders(x).astype(int) + (x >= epsilon * (1 - 1e-9))


def pacing(*traces: Trace) -> tuple[Indices, Floats]:
    """The steps to show, and the seconds for each: long where a support changes, short on the plateau."""
    is_event = np.zeros(max(len(trace.f) for trace in traces), bool)
    for trace in traces:
        is_event[1 : len(trace.f)] |= np.diff(holders(trace.x), axis=0).any(axis=1)
    is_event[0], seconds = True, np.zeros(len(is_event))
    for chosen, (most, total, longest) in ((is_event, EVENTS), (~is_event, PLATEAU)):
        steps = np.flatnonzero(chosen)
        if len(steps) > most:
            steps = steps[np.unique(np.geomspace(30, len(steps) + 29, most).round().astype(int) - 30)]
        seconds[steps] = min(longest, total / max(len(steps), 1))
    return np.flatnonzero(seconds), seconds[seconds > 0]


def player_figure(
    trace: Trace, picture: Picture, *, stacked: bool = False, attainable: float | None = None
) -> Figure:
    """`ascent_film` with Plotly's own buttons, for a notebook or a file."""
    return standing_alone(ascent_film(trace, picture, stacked=stacked, attainable=attainable))


def ascent_film(
    trace: Trace, picture: Picture, *, stacked: bool = False, attainable: float | None = None
) -> Figure:
    """The exchange, from the building of its prior to its stop; or the game.

    Args:
        stacked: Put the two graphs under the picture, for a narrow screen.
        attainable: The f of a perfect cluster of this size, drawn as a line.
    """
    (steps, seconds), names, last = pacing(trace), picture.stage.names, len(trace.f) - 1
    clock = _clock(seconds)
    ranks = min(len(trace.vertices), max(150, 3 * int(holders(trace.x[-1]).sum())), 600)

    def changes(place: int, step: int) -> Traces:
        order = np.argsort(-trace.rewards[steps[place]], kind="stable")[: ranks * (step >= 0)]
        band = bands(trace.x[steps[place]], trace.epsilon)[order]
        sorted_rewards = {"y": trace.rewards[steps[place], order].round(4), "marker": {"color": band}}
        return [*picture.at(step), *_progress(trace, steps, clock, place + (step >= 0)), sorted_rewards]

    def beat(place: int, listing: listings.Listing, numbers: list[str], lit: Sequence[int]) -> Beat:
        step = int(steps[place])
        return Beat(
            str(step),
            _caption(trace, step, names),
            listing,
            numbers,
            lit,
            seconds[place],
            changes(place, step),
        )

    if trace.is_game:
        beats = [
            beat(
                place,
                listings.GAME,
                listings.game_numbers(trace, step),
                [4 if step == last else min(step, 1)],
            )
            for place, step in enumerate(steps.tolist())
        ]
    else:
        count = len(trace.built.ranks) if trace.built else -1
        beats = [
            Beat(
                f"prior {taken}",
                f"prior: hyperedge {taken} of {count}" if taken else "prior: the start",
                listings.PRIOR,
                listings.prior_numbers(trace, taken, names),
                [1, 3] if taken else [0],
                min(0.7, PRIOR_SECONDS / (count + 1)),
                changes(0, taken - count - 1),
            )
            for taken in range(count + 1)
        ]
        if trace.built:
            beats.append(beat(0, listings.PRIOR, listings.prior_numbers(trace, count + 1, names), [4]))
        else:
            beats.append(beat(0, listings.EXCHANGE, [*[""] * 7, f"<i>f</i> = {trace.f[0]:.4f}"], [0]))
        beats += [
            beat(place, listings.EXCHANGE, numbers, [0, 1, 2, 3, 7])
            for place, numbers in enumerate(listings.exchange_numbers(trace, steps[1:], names), 1)
        ]
        end = changes(len(steps) - 1, last + 1)
        ending = f"stop after step {last}:  f = {trace.f[-1]:.4f}"
        beats.append(
            Beat("stop", ending, listings.EXCHANGE, listings.stop_numbers(trace, names), [2], 0.3, end)
        )

    panels = [([0, 0.88], [0.38, 1]), ([0.1, 0.46], [0, 0.27]), ([0.62, 1], [0, 0.27])]
    if not stacked:
        panels = [([0, 0.47], [0, 1]), ([0.585, 0.755], [0, 0.27]), ([0.83, 1], [0, 0.27])]
    top = max(float(trace.rewards.max()), 1e-12)
    held = trace.rewards[-1][holders(trace.x[-1])]
    layout = staged(picture.stage, *panels[0], stacked=stacked)
    layout |= score_axes(steps, clock, max(float(trace.f.max()), attainable or 0), *panels[1])
    layout["xaxis3"] = axis("points, best first", type="log", range=[-0.05, np.log10(ranks) + 0.05], dtick=1)
    layout["yaxis3"] = axis("reward r", range=[-0.05 * top, 1.25 * top])
    for name, other, domain in zip("xy", "yx", panels[2], strict=True):
        layout[f"{name}axis3"] |= {
            "domain": domain,
            "anchor": f"{other}3",
            "fixedrange": True,
            "automargin": False,
        }
    layout["shapes"] += [_level(3, float(held.min()), "η, the final cut")]
    layout["shapes"] += [_level(2, attainable, "a perfect cluster")] if attainable else []
    by_band = {
        "size": 5,
        "colorscale": list(zip((0, 0.5, 1), _BAND_COLOURS, strict=True)),
        "cmin": 0,
        "cmax": 2,
    }
    traces = [
        _course(trace, steps, clock),
        *_with_colourbar(picture.traces, *panels[0]),
        *_progress_traces(PALETTE[0]),
        _QUIET | {"xaxis": "x3", "yaxis": "y3", "mode": "markers", "x0": 1, "marker": by_band},
    ]
    return film(traces, beats, None if stacked else (0.545, 0.3, 1, 1), **layout)


def race_film(runs: Sequence[tuple[Trace, Picture]], *, stacked: bool = False) -> Figure:
    """The exchange beside the game, a step of each at a time, with both courses of f in one graph."""
    traces = [trace for trace, _ in runs]
    (steps, seconds), tints = pacing(*traces), (PALETTE[0], PALETTE[4])
    clock = _clock(seconds)
    across, up = (([0, 0.49], [0.51, 1]), [0.38, 1]) if stacked else (([0, 0.335], [0.345, 0.68]), [0.0, 1])
    layout, second = (staged(runs[0][1].stage, domain, up, stacked=stacked) for domain in across)
    layout["xaxis4"] = second["xaxis"] | {"anchor": "y4"}
    layout["yaxis4"] = (
        second["yaxis"]
        | {"anchor": "x4", "title": {}}
        | ({"scaleanchor": "x4"} if "scaleanchor" in second["yaxis"] else {})
    )
    for name in ("images", "shapes"):
        layout[name] = [
            *second.get(name, ()),
            *(item | {"xref": "x4", "yref": "y4"} for item in second.get(name, ())),
        ]
    panel = ([0.1, 1], [0, 0.27]) if stacked else ([0.75, 1], [0, 0.4])
    layout |= score_axes(steps, clock, max(float(trace.f.max()) for trace in traces), *panel)
    heads = {"xref": "paper", "yref": "paper", "y": 1, "xanchor": "center", "yanchor": "bottom"}
    layout["annotations"] = [
        caption(f"<b>{name}</b>", tint, x=sum(domain) / 2, **heads)
        for name, tint, domain in zip(("exchange", "game"), tints, across, strict=True)
    ]
    fixed, moving = [_course(trace, steps, clock) for trace in traces], []
    for (_, picture), tint, axes in zip(runs, tints, ({}, {"xaxis": "x4", "yaxis": "y4"}), strict=True):
        drawn = [
            each | axes | {"marker": each.get("marker", {}) | {"showscale": False}} for each in picture.traces
        ]
        count = len(picture.at(0))
        fixed += drawn[:-count]
        moving += [*drawn[-count:], *_progress_traces(tint)]
    beats = [
        Beat(
            str(step),
            f"step {step} of {steps[-1]}",
            listings.RACE,
            [number for trace in traces for number in listings.race_numbers(trace, step)],
            [0 if step < len(traces[0].f) else 3],
            seconds[place],
            [
                change
                for trace, picture in runs
                for change in (
                    *picture.at(min(step, len(trace.f) - 1)),
                    *_progress(trace, steps, clock, place + 1),
                )
            ],
        )
        for place, step in enumerate(steps.tolist())
    ]
    return film(fixed + moving, beats, None if stacked else (0.7, 0.42, 1, 1), **layout, showlegend=False)


def staged(stage: Stage, across: list[float], up: list[float], *, stacked: bool) -> dict[str, Any]:
    """A film's layout, with the stage in this part of it. Margins are given, since finding them is slow."""
    bare = {"showticklabels": False, "automargin": False}
    return stage.layout | {
        "xaxis": stage.layout["xaxis"] | bare | {"domain": across},
        "yaxis": stage.layout["yaxis"] | bare | {"domain": up},
        "shapes": list(stage.layout.get("shapes", ())),
        "height": STACKED_HEIGHT if stacked else HEIGHT,
        "meta": "stacked",
        "margin": {
            "l": 22 if "title" in stage.layout["yaxis"] else 4,
            "r": 8,
            "t": 30,
            "b": 42,
            "autoexpand": False,
        },
    }


def score_axes(
    steps: Indices, clock: Floats, highest: float, across: list[float], up: list[float]
) -> dict[str, Any]:
    """The axes x2 and y2, for f. Steps lie at their time on the `clock`, which squeezes the plateau."""
    ticks = np.unique(clock.searchsorted(np.linspace(0, clock[-1], 4)).clip(max=len(clock) - 1))
    fixed = {"fixedrange": True, "automargin": False}
    return {
        "xaxis2": axis("step", domain=across, anchor="y2", range=[0, clock[-1] or 1], **fixed)
        | {"tickvals": clock[ticks], "ticktext": list(map(str, steps[ticks]))},
        "yaxis2": axis("score f", domain=up, anchor="x2", range=[0, 1.25 * highest or 1], **fixed),
    }


def _clock(seconds: Floats) -> Floats:
    return (seconds.cumsum() - seconds[0]).round(4)


def _course(trace: Trace, steps: Indices, clock: Floats) -> dict[str, Any]:
    """The whole course of f, faintly."""
    line = {"mode": "lines", "line": {"color": FAINT, "width": 3}}
    return _QUIET | _OF_F | line | _progress(trace, steps, clock, len(steps))[0]


def _progress_traces(tint: str) -> Traces:
    return [
        _QUIET | _OF_F | {"mode": "lines", "line": {"color": tint, "width": 3}},
        _QUIET | _OF_F | {"mode": "markers", "marker": {"color": tint, "size": 10}, "cliponaxis": False},
    ]


def _progress(trace: Trace, steps: Indices, clock: Floats, count: int) -> Traces:
    """f over the first so many steps shown, and its head."""
    passed = steps[:count][steps[:count] < len(trace.f)]
    x, y = clock[: len(passed)], trace.f[passed].round(5)
    return [{"x": x, "y": y}, {"x": x[-1:], "y": y[-1:]}]


def _with_colourbar(traces: Traces, across: list[float], up: list[float]) -> Traces:
    place = {
        "x": across[1],
        "y": sum(up) / 2,
        "len": 0.5 * (up[1] - up[0]),
        "thickness": 8,
        "outlinewidth": 0,
    }
    return [
        trace | {"marker": marker | {"colorbar": marker["colorbar"] | place | {"xpad": 4}}}
        if "colorbar" in (marker := trace.get("marker", {}))
        else trace
        for trace in traces
    ]


def _level(panel: int, level: float, text: str) -> dict[str, Any]:
    label = {"text": text, "textposition": "end", "yanchor": "bottom", "font": {"size": 12, "color": INK}}
    across = {"type": "line", "xref": f"x{panel} domain", "x0": 0, "x1": 1, "label": label}
    return across | {
        "yref": f"y{panel}",
        "y0": level,
        "y1": level,
        "line": {"color": INK, "width": 1, "dash": "dot"},
    }


def _caption(trace: Trace, step: int, names: Indices) -> str:
    text = f"step {step} of {len(trace.f) - 1}:  f = {trace.f[step]:.4f}"
    if step and len(trace.pairs):
        gains, loses = names[trace.pairs[step - 1]]
        text += f",  α = {trace.alphas[step - 1]:.2g} moved from {loses} to {gains}"
    return text
