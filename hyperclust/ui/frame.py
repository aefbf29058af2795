"""The frame of a page: its heading, its two columns, and what it shows of refusals and progress."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from hyperclust.errors import InputError
from hyperclust.ui import controls, settings
from hyperclust.ui.state import PageRun, current_run, forget_results, plain

STYLE = Path(__file__).with_name("style.css")
_SCRIPT = Path(__file__).with_name("page.js").read_text(encoding="utf-8")


class NothingYetError(InputError):
    """There is nothing to show, through no mistake. The message says what to do next."""


@contextmanager
def page(title: str, lead: str) -> Iterator[None]:
    """Wrap a page's script. An `InputError` ends it, and its reason stands where the result would."""
    st.html(STYLE)
    with st.container(key="screen"):
        tap = st.components.v2.component("screen", js=_SCRIPT)(
            key="_screen",
            data={"narrow": narrow()},
            on_narrow_change=_note_width,
            on_tap_change=lambda: None,
            on_reconnected_change=lambda: None,
        ).get("tap")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        st.title(title, anchor=False, width="content")
        st.caption(lead, width="content")
    previous = st.session_state.get("_run")
    run = st.session_state["_run"] = PageRun(title, st.container(key="status"), st.container())
    arrived = previous is None or previous.title != title
    controls.apply_picked_preset()
    _follow_address(arrived)
    if previous and not arrived and tap and tap["chart"] in previous.taps:
        previous.taps[tap["chart"]](int(tap["point"]))
    try:
        yield
    except InputError as error:
        with run.main or nullcontext():
            refuse(error)
    run.draw_pending()
    settings.publish()


def _note_width() -> None:
    """The component starts afresh on each page, and the screen stays as wide as it was."""
    if (reported := st.session_state["_screen"].get("narrow")) is not None:
        st.session_state["_narrow"] = reported


def _follow_address(arrived: bool) -> None:
    """A link, Back and Forward set the page. The menu's bare address finds it as the visitor left it."""
    if arrived:
        forget_results()
        st.session_state["_shapes"] = {}  # Pages share the keys of their controls.
    context, query = get_script_run_ctx(), st.query_params.to_dict()
    if (arrived and query) or (context and context.is_history_navigation):
        settings.replace_all(query, from_link=True)
    settings.publish()
    for refusal in settings.of_page().refusals:
        settings.warn(refusal)


def refuse(error: InputError) -> None:
    """Say why there is no result."""
    if isinstance(error, NothingYetError):
        st.info(plain(error))
    else:
        st.error(plain(error), icon=":material/error:")


def narrow() -> bool:
    """Whether the visitor's screen is a phone's, where panels should stack."""
    return st.session_state.get("_narrow", False)


def columns(presets: Mapping[str, controls.Preset] | None = None) -> tuple[DeltaGenerator, DeltaGenerator]:
    """The controls, under their presets, and the picture beside them. On a phone the picture comes first."""
    left, main = st.columns([1, 3], gap="medium")
    current_run().main, side = main, left.container(key="controls", border=True)
    if presets:
        with side:
            controls.presets(presets)
    return side, main


def tabs(names: Sequence[str]) -> tuple[str, DeltaGenerator]:
    """The page's tabs: the open one's name, and its container, in which a refusal then stands."""
    name, tab = controls.tabs(names)
    current_run().main = tab
    return name, tab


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
