"""A figure that plays: its frames, and for each the lines of the algorithm with that moment's numbers.

The app's player reads the figure's "script". `standing_alone` turns that into Plotly's own buttons and text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hyperclust.plots.theme import INK, PALETTE, Figure, figure

Traces = list[dict[str, Any]]
_EMPTY = "empty"  # The name of a frame that changes nothing.
_HOLD = 1e9  # Milliseconds: a frame that stays until the next click.


@dataclass(frozen=True)
class Listing:
    """An algorithm in a few lines, and its symbols in plain words. Markup is <b>, <i> and <sub> only.

    A rule that starts with a space belongs to the one above it.
    """

    title: str
    rules: Sequence[str]
    symbols: str


@dataclass(frozen=True)
class Beat:
    """One frame.

    Attributes:
        name: The frame's name: for a step, its number.
        caption: What stands by the scrubber.
        numbers: A text beside each rule of the `listing`.
        lit: The rules that are lit in turn while it plays. The picture changes with the last.
        changes: The attributes that it sets, a dict for each of the figure's last traces.
    """

    name: str
    caption: str
    listing: Listing
    numbers: Sequence[str]
    lit: Sequence[int]
    seconds: float
    changes: Traces


def film(traces: Traces, beats: Sequence[Beat], box: Sequence[float] | None, **layout: Any) -> Figure:
    """The figure at its first beat. Frames carry only what changes.

    Args:
        traces: Those that change come last. Any named "gains" or "loses" marks a choice, and changes first.
        box: The left, bottom, right and top of the listing's room, if any, as shares of the figure.
    """
    moving = list(range(len(traces) - len(beats[0].changes), len(traces)))
    opening = [
        trace | change | {"marker": trace.get("marker", {}) | change.get("marker", {})}
        for trace, change in zip(traces[moving[0] :], beats[0].changes, strict=True)
    ]
    listings = list({beat.listing.title: beat.listing for beat in beats}.values())
    script = {
        "box": box,
        "listings": list(map(vars, listings)),
        "early": [index for index in moving if traces[index].get("name") in ("gains", "loses")],
        "beats": [
            {"caption": beat.caption, "listing": listings.index(beat.listing), "numbers": beat.numbers}
            | {"lit": beat.lit, "seconds": beat.seconds}
            for beat in beats
        ],
    }
    frames = [{"name": beat.name, "data": beat.changes, "traces": moving} for beat in beats]
    return figure([*traces[: moving[0]], *opening], **layout) | {"frames": frames, "script": script}


def standing_alone(spec: Figure) -> Figure:
    """A film as a plain Plotly figure, with buttons, a scrubber and its listing.

    Other figures pass through.
    """
    if "script" not in spec:
        return spec
    script, data, layout = spec["script"], list(spec["data"]), dict(spec["layout"])
    texts: list[Traces] = [_listing(script, beat) if script["box"] else [] for beat in script["beats"]]
    if script["box"]:
        left, bottom, right, top = script["box"]
        hidden = {"visible": False, "fixedrange": True}
        layout["xaxis9"] = hidden | {"domain": [left, right], "range": [0, 1], "anchor": "y9"}
        layout["yaxis9"] = hidden | {"domain": [bottom, top], "range": [9.5, -0.5], "anchor": "x9"}
        words = {"mode": "text", "xaxis": "x9", "yaxis": "y9", "showlegend": False, "hoverinfo": "skip"}
        data += [
            words | {"textposition": f"middle {side}", "cliponaxis": False} | text
            for side, text in zip(("right", "left"), texts[0], strict=True)
        ]
    # A scatter that a frame leaves out loses its link to the page, and then a click on the chart fails.
    first = spec["frames"][0]["traces"][0]
    still = [index for index in range(first) if data[index].get("type", "scatter") == "scatter"]
    frames = [
        {"name": frame["name"], "data": [{}] * len(still) + frame["data"] + text}
        | {"traces": [*still, *range(first, len(data))]}
        for frame, text in zip(spec["frames"], texts, strict=True)
    ]
    layout |= _transport([frame["name"] for frame in spec["frames"]], script["beats"])
    layout |= {"height": layout["height"] + 90, "margin": layout["margin"] | {"b": 120}}
    return {"data": data, "layout": layout, "frames": [*frames, {"name": _EMPTY}]}


def _listing(script: dict[str, Any], beat: dict[str, Any]) -> Traces:
    listing = script["listings"][beat["listing"]]
    rows = list(range(len(listing["rules"]) + 1))
    font = {"size": 13, "color": [PALETTE[0] if row - 1 == beat["lit"][-1] else INK for row in rows]}
    # A text that starts empty is never drawn.
    columns = (
        [f"<b>{listing['title']}</b>", *listing["rules"]],
        [number or " " for number in ("", *beat["numbers"])],
    )
    return [
        {"x": [side] * len(rows), "y": rows, "text": text, "textfont": font}
        for side, text in enumerate(columns)
    ]


def _transport(names: list[str], beats: Sequence[dict[str, Any]]) -> dict[str, Any]:
    def animate(frames: Sequence[str | None], *durations: float, resume: bool = True) -> dict[str, Any]:
        timing = [{"duration": duration, "redraw": False} for duration in durations]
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
        {"label": "Play"} | animate(names, *(round(1000 * beat["seconds"]) for beat in beats)),
        {"label": "Pause"} | animate([None], 0, resume=False),
        {"label": "Back"} | one_step(names[-2::-1] or names),
        {"label": "Step"} | one_step(names[1:] or names),
    ]
    below = {"x": 0, "y": 0, "yanchor": "top", "xanchor": "left"}
    menu = {"type": "buttons", "direction": "right", "showactive": False, "buttons": buttons}
    scrubber = {
        "pad": {"t": 42, "l": 250},
        "font": {"color": "rgba(0,0,0,0)", "size": 1},
        "currentvalue": {"font": {"color": INK, "size": 14}, "offset": 6},
        "ticklen": 0,
        "minorticklen": 0,
        "bgcolor": PALETTE[0],
        "activebgcolor": PALETTE[0],
        "borderwidth": 0,
        "transition": {"duration": 0},
        "steps": [
            {"label": beat["caption"], "value": name} | animate([name], 0, resume=False)
            for name, beat in zip(names, beats, strict=True)
        ],
    }
    return {
        "updatemenus": [below | menu | {"pad": {"t": 56}, "font": {"size": 14}}],
        "sliders": [below | scrubber],
    }
