"""A figure on the page."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from hyperclust.plots.theme import CONFIG, Figure
from hyperclust.ui.frame import narrow
from hyperclust.ui.state import current_run

PHONE_HEIGHT = 420


@dataclass(frozen=True)
class Chart:
    """A figure, and how it stands among others.

    Attributes:
        key: Its name on the page, by which a browser test finds it.
        figure: None for a method that refused the data. Then `caption` says why.
        title: If given, the chart is a framed panel with this heading, the help `about` and the `caption`.
        across: How many such charts share a row.
        toolbar: Whether Plotly's toolbar shows.
        on_tap: Called with the first `customdata` of the point that is clicked or tapped.
        on_stroke: Called with the x and y of a path that is drawn on it.
    """

    key: str
    figure: Figure | None
    title: str = ""
    about: str | None = None
    caption: str = ""
    across: int = 1
    toolbar: bool = True
    on_tap: Callable[[int], None] | None = None
    on_stroke: Callable[[Sequence[float], Sequence[float]], None] | None = None

    def draw(self) -> None:
        if not self.title:
            return self._plot()
        with st.container(border=True, gap="xsmall", height="stretch"):
            st.markdown(f"**{self.title}**", help=self.about)
            (st.info if self.figure is None else st.caption)(self.caption)
            return self._plot()

    def _plot(self) -> None:
        if self.figure is None:
            return
        layout = {"template": {"layout": {}}, **self.figure["layout"]}
        if narrow() and layout.get("meta") != "stacked":
            layout["height"] = min(layout["height"], PHONE_HEIGHT)
        if self.on_tap:
            current_run().taps[self.key], layout["meta"] = self.on_tap, {"tap": self.key}
        shown = self.toolbar and self.across == 1 and not narrow()
        config = CONFIG | ({} if shown else {"displayModeBar": False})
        sent = _Unchecked({**self.figure, "data": list(map(_packed, self.figure["data"])), "layout": layout})
        pen: dict[str, Any] = (
            {"on_select": self._stroked, "selection_mode": "lasso"} if self.on_stroke else {}
        )
        st.plotly_chart(sent, key=self.key, config=config, height=layout["height"], **pen)

    def _stroked(self) -> None:
        assert self.on_stroke
        for path in st.session_state[self.key]["selection"]["lasso"][-1:]:
            self.on_stroke(path["x"], path["y"])


class _Unchecked(go.Figure):
    """Carries a plain dict past Plotly's validation, which costs more than a clustering does."""

    def __init__(self, spec: Figure) -> None:
        self.__dict__["_spec"] = spec

    def to_dict(self) -> Figure:
        return self.__dict__["_spec"]


def _packed(trace: dict[str, Any]) -> dict[str, Any]:
    """Long coordinates as Plotly's binary arrays: half the bytes of JSON, with no number to spell."""
    return trace | {
        name: {"dtype": "f8", "bdata": b64encode(values.astype("<f8").tobytes()).decode()}
        for name in "xyz"
        if isinstance(values := trace.get(name), np.ndarray)
        and (values.dtype.kind, values.ndim) == ("f", 1)
        and len(values) > 1_000
    }
