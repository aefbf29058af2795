"""A figure on the page, and what a pointer does on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from hyperclust.arrays import Floats, Indices
from hyperclust.plots.theme import Figure
from hyperclust.ui import parts
from hyperclust.ui.state import current_run, is_preview


@dataclass(frozen=True)
class Gesture:
    """A press so far: the `path` in the chart's coordinates, and the points `touched` on it."""

    path: Floats
    touched: Sequence[int]


@dataclass(frozen=True)
class Pointer:
    """What a mouse or a finger does on a chart. `act` changes settings, and is previewed like a slider.

    Attributes:
        kind: A "tap" touches the nearest point, and leaves drags to Plotly. A "grab" starts on a point and
            touches no other. A "stroke" starts anywhere.
        points: The names and places of what can be touched. By default, the traces' first `customdata`.
        is_previewed: False where `act` does more than change settings.
    """

    kind: Literal["tap", "grab", "stroke"]
    act: Callable[[Gesture], None]
    points: tuple[Indices, Floats] | None = None
    is_previewed: bool = True

    @classmethod
    def tap(cls, act: Callable[[int], None], *, is_previewed: bool = True) -> "Pointer":
        return cls("tap", lambda gesture: act(gesture.touched[0]), is_previewed=is_previewed)

    def receive(self, sent: Mapping[str, Any]) -> None:
        self.act(Gesture(np.array(sent["path"], float).reshape(-1, 2), list(map(int, sent["touched"]))))


@dataclass(frozen=True)
class Chart:
    """A figure, and how it stands among others. One with a "script" (see `plots.film`) gets the player.

    Attributes:
        key: Its name on the page.
        figure: None for a method that refused the data. Then `caption` says why.
        title: If given, the chart is a framed panel with this heading, the help `about` and the `caption`.
            All three are plain text.
        across: How many such charts share a row.
        toolbar: Whether Plotly's toolbar shows.
    """

    key: str
    figure: Figure | None
    title: str = ""
    about: str | None = None
    caption: str = ""
    across: int = 1
    toolbar: bool = True
    pointer: Pointer | None = None

    def draw(self, *, fills: bool = False) -> None:
        """With `fills`, its height follows the window's, unless it is a thumbnail or very long."""
        data: dict[str, object] = {"figure": self.figure, "title": self.title, "about": self.about}
        data |= {"caption": self.caption, "toolbar": self.toolbar and not self.title, "fills": fills}
        data["uploads"] = current_run().visitor.uploads
        if pointer := self.pointer:
            data["pointer"] = {"kind": pointer.kind, "points": pointer.points, "live": pointer.is_previewed}
            if not is_preview():
                current_run().visitor.gestures[self.key] = pointer.receive
        parts.show("player" if "script" in (self.figure or {}) else "chart", self.key, data)
