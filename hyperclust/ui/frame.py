"""The frame of a page: its heading, its two columns, its charts, and what it shows of errors and progress."""

import threading
import time
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hyperclust.errors import InputError
from hyperclust.plots.theme import CONFIG, Figure
from hyperclust.ui.state import Run, current_run, plain

STYLE = Path(__file__).with_name("style.css")
_REPORT_SCREEN = """
export default function ({ data, setStateValue }) {
  const phone = window.matchMedia("(max-width: 760px)");
  phone.onchange = () => setStateValue("narrow", phone.matches);
  if (phone.matches !== data.narrow) phone.onchange();
  return () => { phone.onchange = null; };
}
"""


@contextmanager
def page(title: str, lead: str) -> Iterator[None]:
    """Wrap a page's script: draw its heading, and show an `InputError` as a message."""
    st.html(STYLE)
    previous = st.session_state.get("_run")
    if previous is not None and previous.title != title:
        # Pages share the names of their controls, and one page's σ_d means nothing on the next.
        known = st.session_state.get("_defaults", {}).get(previous.title, {})
        for key in ("_remembered", *previous.values, *known):
            st.session_state.pop(key, None)
        previous = None
    # A phone reports its width just after the first run, which must not wipe that run's warnings.
    resized = st.session_state.pop("_resized", False)
    asked = st.query_params.to_dict() if previous is None else previous.asked if resized else {}
    with st.container(key="screen"):
        report_screen = st.components.v2.component("screen", js=_REPORT_SCREEN)
        report_screen(
            key="_screen",
            data={"narrow": narrow()},
            on_narrow_change=lambda: st.session_state.update(_resized=True),
        )
    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        st.title(title, anchor=False, width="content")
        st.caption(lead, width="content")
    run = st.session_state["_run"] = Run(title, asked, st.container(key="status"), st.container())
    with messages():
        yield
    for draw in list(run.pending.values()):
        draw()


def narrow() -> bool:
    """Whether the visitor's screen is a phone's, where panels should stack."""
    return bool(st.session_state.get("_screen", {}).get("narrow"))


def columns() -> tuple[DeltaGenerator, DeltaGenerator]:
    """The controls and the picture beside them. On a phone the picture comes first."""
    left, right = st.columns([1, 3], gap="medium")
    return left.container(key="controls", border=True), right


def views(names: Sequence[str], key: str = "view") -> tuple[str, DeltaGenerator]:
    """Tabs kept in the URL. Returns the open one's name and container, so that only it is computed."""
    tabs = st.tabs(names, key=key, on_change="rerun", bind="query-params")
    name, tab = next(((name, tab) for name, tab in zip(names, tabs, strict=True) if tab.open))
    run = current_run()
    run.values[key], run.first_tabs[key] = name, names[0]
    return name, tab


@contextmanager
def messages() -> Iterator[None]:
    """Show an `InputError` raised in the block as a message, in place, and carry on after the block."""
    try:
        yield
    except InputError as error:
        st.error(plain(error), icon=":material/error:")


@contextmanager
def working(task: str = "Clustering") -> Iterator[Callable[[float, str], None]]:
    """Show progress if the block takes a while. Yields a `progress(fraction, message)` callback."""
    owner, due = threading.current_thread(), time.monotonic() + 0.5
    status = current_run().status
    waiting, bar = status.empty(), status.empty()

    def report(fraction: float, message: str = "") -> None:
        nonlocal due
        if threading.current_thread() is owner and time.monotonic() > due:
            due = time.monotonic() + 0.2
            bar.progress(min(max(float(fraction), 0.0), 1.0), plain(message))

    with waiting.spinner(f"{task}… The first run ever also compiles the solver.", show_time=True):
        try:
            yield report
        finally:
            bar.empty()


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


def chart(figure: Figure | go.Figure, key: str, **options: Any) -> Any:
    """Draw a figure, at most 420 pixels high on a phone unless its layout's `meta` is "stacked".

    `options` go to `st.plotly_chart`. A browser test finds the chart by its `key`.
    """
    spec = figure if isinstance(figure, dict) else figure.to_dict()
    layout = {"template": {"layout": {}}, **spec["layout"]}
    if narrow() and layout.get("meta") != "stacked":
        layout["height"] = min(layout.get("height", 420), 420)
    config = {**CONFIG, **({"displayModeBar": False} if narrow() else {}), **options.pop("config", {})}
    height = layout.get("height", 450)
    sent = _Unchecked({**spec, "data": list(map(_packed, spec["data"])), "layout": layout})
    return st.plotly_chart(sent, key=key, config=config, height=height, **options)


def clicked(key: str) -> list[int]:
    """The rows selected in the chart with this `key`: the first `customdata` of each point that has any."""
    points = st.session_state[key]["selection"]["points"]
    return [int(np.ravel(point["customdata"])[0]) for point in points if "customdata" in point]


def facts(values: dict[str, object]) -> None:
    """A row of headline numbers, which wraps on a phone."""
    with st.container(horizontal=True, gap="medium"):
        for label, value in values.items():
            st.metric(label, str(value), width="content")
