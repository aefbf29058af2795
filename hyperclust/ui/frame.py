"""The frame of a page: its heading, its two columns, and what it shows of refusals and progress."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from hyperclust.errors import InputError
from hyperclust.ui import controls, parts, previews, settings
from hyperclust.ui.state import (
    NOWHERE,
    PageRun,
    Value,
    Visitor,
    current_run,
    forget_results,
    is_preview,
    plain,
    surface,
)


class NothingYetError(InputError):
    """There is nothing to show, through no mistake. The message says what to do next."""


def page(title: str, lead: str, body: Callable[[], None]) -> None:
    """Run a page. An `InputError` ends its `body`, and the reason stands where the result would."""
    visitor = st.session_state.setdefault("_visitor", Visitor())
    previews.VISITORS[visitor.token] = visitor
    st.html(f"<style>{parts.STYLE}</style>")
    heading = st.container(key="heading", horizontal=True, vertical_alignment="center", wrap=False)
    heading.title(title, anchor=False, width="content")
    heading.caption(lead)
    run = st.session_state["_run"] = PageRun(visitor, title, st.container(key="status"), st.container())
    arrived, visitor.title, visitor.is_heavy = visitor.title != title, title, False
    visitor.scopes = {"": body} if arrived else visitor.scopes | {"": body}
    # The component starts afresh on each page, and the screen stays as wide as it was.
    said = st.session_state.get("_page") or {}
    visitor.narrow = visitor.narrow if said.get("narrow") is None else said["narrow"]
    # After a restart the browser still holds what it told the last server.
    log = said.get("log") or {}
    is_mine = (log.get("token"), log.get("page")) == (visitor.token, title)
    controls.apply_picked_preset(has_moved=is_mine and parts.carry_out(log["actions"]))
    _follow_address(arrived)
    with heading:
        listeners = {f"on_{name}_change": lambda: None for name in ("narrow", "log", "reconnected")}
        data = {"token": visitor.token, "page": title, "narrow": visitor.narrow}
        parts.show("page", "_page", data, width="content", **listeners)
    try:
        body()
    except InputError as error:
        with run.main or nullcontext():
            refuse(error)
    run.draw_pending()
    settings.publish()


def scoped(name: str, body: Callable[[], Value]) -> Value:
    """Run a part of a page that stands alone, so that its sliders' previews run nothing else."""
    run = current_run()
    run.visitor.scopes[name], run.scope = body, name
    made = body()
    run.scope = ""
    return made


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
    return current_run().visitor.narrow


def columns(presets: Mapping[str, controls.Preset] | None = None) -> tuple[DeltaGenerator, DeltaGenerator]:
    """The controls, under their presets, and the picture beside them. On a phone the picture comes first."""
    if is_preview():
        return NOWHERE, NOWHERE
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


def toolbar() -> DeltaGenerator:
    """The row above the picture, which holds its headline numbers and any controls of its own."""
    run = current_run()
    if run.toolbar is None:
        run.toolbar = surface().container(key="toolbar", horizontal=True, vertical_alignment="center")
    return run.toolbar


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
