"""A run as an animation that plays in the browser: a picture, f, and the sorted rewards."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.plots.pictures import Picture
from hyperclust.plots.theme import FAINT, INK, OUTLIER, PALETTE, Figure, axis, figure
from hyperclust.solver.trace import Trace

MAX_FRAMES = 150
_BAND_COLOURS = (OUTLIER, PALETTE[1], PALETTE[0])
_EMPTY = "empty"  # The name of a frame that changes nothing.
_HOLD = 1e9  # Milliseconds: a frame that stays until the next click.


def holders(x: Floats) -> Mask:
    """Which vertices hold weight. The game's shares only tend to zero."""
    return x > 1e-4 * x.max()


def bands(x: Floats, epsilon: float) -> Indices:
    """0 where x is zero, 2 where it is at the cap, 1 between."""
    return holders(x).astype(int) + (x >= epsilon * (1 - 1e-9))


def player_figure(
    trace: Trace, picture: Picture, *, stacked: bool = False, attainable: float | None = None
) -> Figure:
    """Play, pause, step and scrub through a run. Frames carry only what changes.

    Args:
        stacked: Put the two graphs under the picture, for a narrow screen.
        attainable: The f of a perfect cluster of this size, drawn as a line.
    """
    steps = _steps_shown(len(trace.f))
    support = int(np.count_nonzero(bands(trace.x[-1], trace.epsilon)))
    ranks = min(len(trace.vertices), max(150, 3 * support), 600)

    def changes(step: int) -> list[dict[str, Any]]:
        order = np.argsort(-trace.rewards[step], kind="stable")[:ranks]
        passed = steps[steps <= step]
        return [
            *picture.at(step),
            {"x": passed, "y": trace.f[passed].round(5)},
            {"x": [step], "y": [trace.f[step]]},
            {
                "y": trace.rewards[step, order].round(4),
                "marker": {"color": bands(trace.x[step], trace.epsilon)[order]},
            },
        ]

    traces = [*_fixed_traces(trace, steps), *picture.traces, *_moving_traces()]
    opening = changes(0)
    moving = list(range(len(traces) - len(opening), len(traces)))
    for index, change in zip(moving, opening, strict=True):
        traces[index] = (
            traces[index] | change | {"marker": traces[index].get("marker", {}) | change.get("marker", {})}
        )

    panels = _panels(trace, picture, ranks, stacked, attainable)
    for drawn in traces:
        if "colorbar" in drawn.get("marker", {}):
            bottom, top = panels["yaxis"]["domain"]
            place = {"x": panels["xaxis"]["domain"][1], "y": (bottom + top) / 2, "len": 0.6 * (top - bottom)}
            drawn["marker"]["colorbar"] |= place | {"thickness": 8, "outlinewidth": 0, "xpad": 4}
    spec = figure(traces, **panels, **_transport(trace, steps, picture, stacked))
    # A scatter that a frame leaves out loses its link to the page, and then a click on the chart fails.
    still = [index for index in range(moving[0]) if traces[index].get("type", "scatter") == "scatter"]
    spec["frames"] = [
        {"name": str(step), "data": [{}] * len(still) + changes(step), "traces": still + moving}
        for step in steps.tolist()
    ]
    spec["frames"].append({"name": _EMPTY})
    return spec


def _steps_shown(count: int) -> Indices:
    """Every step of a short run; of a long one, the early steps, where most happens, and ever fewer later."""
    if count <= MAX_FRAMES:
        return np.arange(count)
    return np.unique(np.geomspace(30, count + 29, MAX_FRAMES).round().astype(int) - 30)


def _fixed_traces(trace: Trace, steps: Indices) -> list[dict[str, Any]]:
    """The whole course of f, faintly, and the key to the bands."""
    course = {"x": steps, "y": trace.f[steps], "line": {"color": FAINT, "width": 3}, "showlegend": False}
    names = ["x = 0", "0 &lt; x &lt; ε", "x = ε"] if trace.epsilon < 1 else ["x = 0", "x &gt; 0"]
    key = {"x": [None], "y": [None], "mode": "markers", "xaxis": "x3", "yaxis": "y3", "legend": "legend2"}
    return [
        course
        | {
            "mode": "lines",
            "xaxis": "x2",
            "yaxis": "y2",
            "hovertemplate": "step %{x}: %{y:.4f}<extra></extra>",
        },
        *(
            key | {"name": n, "marker": {"color": c, "size": 8}}
            for n, c in zip(names, _BAND_COLOURS, strict=False)
        ),
    ]


def _moving_traces() -> list[dict[str, Any]]:
    quiet = {"type": "scatter", "showlegend": False, "hoverinfo": "skip"}
    objective = quiet | {"xaxis": "x2", "yaxis": "y2"}
    scale = [[band / 2, colour] for band, colour in enumerate(_BAND_COLOURS)]
    by_band = {"size": 6, "colorscale": scale, "cmin": 0, "cmax": 2}
    return [
        objective | {"mode": "lines", "line": {"color": PALETTE[0], "width": 3}},
        objective | {"mode": "markers", "marker": {"color": PALETTE[0], "size": 10}, "cliponaxis": False},
        quiet | {"xaxis": "x3", "yaxis": "y3", "mode": "markers", "x0": 1, "marker": by_band},
    ]


def _panels(
    trace: Trace, picture: Picture, ranks: int, stacked: bool, attainable: float | None
) -> dict[str, Any]:
    across = [[0, 0.9], [0.1, 1], [0.1, 1]] if stacked else [[0, 0.57], [0.7, 1], [0.7, 1]]
    up = [[0.55, 1], [0.32, 0.48], [0.03, 0.2]] if stacked else [[0.02, 1], [0.62, 1], [0.07, 0.45]]
    highest = max(float(trace.f.max()), attainable or 0, 1e-12)
    top = max(float(trace.rewards.max()), 1e-12)
    fixed = {"fixedrange": True}
    layout: dict[str, Any] = picture.layout | {
        "xaxis": picture.layout.get("xaxis", {}) | {"domain": across[0], "showticklabels": False},
        "yaxis": picture.layout.get("yaxis", {}) | {"domain": up[0], "showticklabels": False},
        "xaxis2": axis("step", domain=across[1], anchor="y2", range=[0, max(len(trace.f) - 1, 1)], **fixed)
        | ({"dtick": 1} if len(trace.f) < 8 else {}),
        "yaxis2": axis("objective f", domain=up[1], anchor="x2", range=[0, 1.15 * highest], **fixed),
        "xaxis3": axis(
            "rank",
            domain=across[2],
            anchor="y3",
            type="log",
            range=[-0.05, np.log10(ranks) + 0.05],
            dtick=1,
            **fixed,
        ),
        "yaxis3": axis("reward", domain=up[2], anchor="x3", range=[-0.05 * top, 1.1 * top], **fixed),
        "legend2": {"orientation": "h", "x": 1, "xanchor": "right", "y": up[2][1], "yanchor": "bottom"}
        | {"bgcolor": "rgba(0,0,0,0)", "font": {"size": 12}, "itemclick": False},
        "height": 800 if stacked else 620,
        "meta": "stacked",
        "margin": {"l": 4, "r": 8, "t": 30, "b": 130 if stacked else 90},
    }
    held = trace.rewards[-1][bands(trace.x[-1], trace.epsilon) > 0]
    levels = [(3, float(held.min()), "η at the end")] + (
        [(2, attainable, "a perfect cluster")] if attainable else []
    )
    layout["shapes"] = list(picture.layout.get("shapes", ())) + [
        {
            "type": "line",
            "xref": f"x{panel} domain",
            "x0": 0,
            "x1": 1,
            "yref": f"y{panel}",
            "y0": level,
            "y1": level,
        }
        | {"line": {"color": INK, "width": 1, "dash": "dot"}}
        | {
            "label": {
                "text": text,
                "textposition": "end",
                "yanchor": "bottom",
                "font": {"size": 12, "color": INK},
            }
        }
        for panel, level, text in levels
    ]
    return layout


def _caption(trace: Trace, step: int, numbers: Indices | None, brief: bool) -> str:
    text = f"step {step} of {len(trace.f) - 1}:  f = {trace.f[step]:.4f}"
    if step and len(trace.pairs):
        gains, loses = trace.pairs[step - 1] if numbers is None else numbers[trace.pairs[step - 1]]
        text += f",  α = {trace.alphas[step - 1]:.2g}" + ("" if brief else f" moved from {loses} to {gains}")
    return text


def _transport(trace: Trace, steps: Indices, picture: Picture, stacked: bool) -> dict[str, Any]:
    """The buttons and the scrubber."""
    names = [str(step) for step in steps]

    def animate(frames: Sequence[str | None], *durations: float, resume: bool = True) -> dict[str, Any]:
        timing = [{"duration": duration, "redraw": picture.redraw} for duration in durations]
        options = {"mode": "immediate", "fromcurrent": resume, "transition": {"duration": 0}}
        return {
            "method": "animate",
            "args": [frames, options | {"frame": timing if timing[1:] else timing[0]}],
        }

    def one_step(order: list[str]) -> dict[str, Any]:
        # Plotly has no step, and cannot resume from the head of a list. So each frame follows an
        # empty one: a click passes that at once, shows the next real frame, and holds it.
        return animate([item for name in [*order, order[-1]] for item in (_EMPTY, name)], 0, _HOLD)

    buttons = [
        {"label": "Play"} | animate(names, float(np.clip(6000 / len(names), 40, 300))),
        {"label": "Pause"} | animate([None], 0, resume=False),
        {"label": "Back"} | one_step(names[-2::-1] or names),
        {"label": "Step"} | one_step(names[1:] or names),
    ]
    below = {"y": 0, "yanchor": "top", "xanchor": "left"}
    menu = {"type": "buttons", "direction": "right", "showactive": False, "x": 0, "buttons": buttons}
    scrubber = {
        "x": 0,
        "pad": {"t": 62, "l": 0} if stacked else {"t": 18, "l": 250},
        "font": {"color": "rgba(0,0,0,0)", "size": 1},
        "currentvalue": {"font": {"color": INK, "size": 14}, "offset": 6},
        "ticklen": 0,
        "minorticklen": 0,
        "bgcolor": PALETTE[0],
        "activebgcolor": PALETTE[0],
        "borderwidth": 0,
        "transition": {"duration": 0},
        "steps": [
            {"label": _caption(trace, int(name), picture.numbers, stacked), "value": name}
            | animate([name], 0, resume=False)
            for name in names
        ],
    }
    return {
        "updatemenus": [below | menu | {"pad": {"t": 26 if stacked else 32}, "font": {"size": 14}}],
        "sliders": [below | scrubber],
    }
