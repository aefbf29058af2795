"""What is kept for a visitor and for one run of a page, and text made safe.

A page runs in two ways: as a Streamlit script, and as a preview, which draws nothing and only collects
what the live parts would show (see `previews`). So page code draws on `surface()`, and keeps its state here.
"""

import re
import secrets
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar, cast

import joblib
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hyperclust.ui.sharing import shared

Value = TypeVar("Value")


class _Nowhere:
    """Takes any drawing, and does nothing."""

    def __getattr__(self, name: str) -> Callable[..., Self]:
        return lambda *arguments, **options: self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def __bool__(self) -> bool:
        return False


NOWHERE = cast(DeltaGenerator, _Nowhere())


@dataclass(eq=False)
class Visitor:
    """One browser tab's state. All from `title` on goes with the open page.

    Attributes:
        token: The secret by which the browser asks for previews.
        applied: The number of the last of the browser's actions that was carried out.
        narrow: Whether the screen is a phone's.
        uploads: How many they have made. A new one ends any zoom.
        lasting: Settings and uploads. See `kept`.
        title: The open page.
        is_heavy: Whether its work is too much to repeat under a moving slider.
        results: What `remember` holds.
        scopes: The code that a preview runs: under "" the page's, and under other names parts of it.
        gestures: For each chart, what to do with a tap or a drag on it.
        curves: For each slider that has a curve behind it, the curve's scene and its height at a stop.
    """

    token: str = field(default_factory=secrets.token_urlsafe)
    applied: int = 0
    narrow: bool = False
    uploads: int = 0
    lasting: dict[str, Any] = field(default_factory=dict)
    title: str = ""
    is_heavy: bool = False
    results: dict[str, dict[str, Any]] = field(default_factory=dict)
    scopes: dict[str, Callable[[], object]] = field(default_factory=dict)
    gestures: dict[str, Callable[[Mapping[str, Any]], None]] = field(default_factory=dict)
    curves: dict[str, tuple[str, Callable[[str], float]]] = field(default_factory=dict)


@dataclass
class PageRun:
    """One run of a page's code.

    Attributes:
        status: Where progress is shown.
        notices: Where a link's refused values are reported.
        main: Where the reason goes if there is nothing to show.
        toolbar: The row above the picture, for its headline numbers and its own controls.
        values: Each control's value so far, spelled as in a link.
        defaults: Each control's default, spelled likewise. Those that no preset minds are left out.
        pending: Controls that are drawn once the result is known, by key.
        scope: The name of the part of the page that is running.
        shown: In a preview, what each live part shows. None in a script.
        draft: In a preview, its own copy of the page's settings.
        is_rehearsal: Whether it is a preview of a move that the visitor may never make.
    """

    visitor: Visitor
    title: str
    status: DeltaGenerator = NOWHERE
    notices: DeltaGenerator = NOWHERE
    main: DeltaGenerator | None = None
    toolbar: DeltaGenerator | None = None
    values: dict[str, str] = field(default_factory=dict)
    defaults: dict[str, str] = field(default_factory=dict)
    pending: dict[str, Callable[[], None]] = field(default_factory=dict)
    scope: str = ""
    shown: dict[str, object] | None = None
    draft: Any = None
    is_rehearsal: bool = False

    def draw_pending(self) -> None:
        while self.pending:
            self.pending.popitem()[1]()


PREVIEW: ContextVar[PageRun | None] = ContextVar("preview", default=None)


def current_run() -> PageRun:
    """The preview that this thread is running, or else the run that `frame.page` opened."""
    return PREVIEW.get() or st.session_state["_run"]


def is_preview() -> bool:
    return PREVIEW.get() is not None


def surface() -> DeltaGenerator:
    """What to draw on in place of `st`."""
    return NOWHERE if is_preview() else cast(DeltaGenerator, st)


def kept(name: str, empty: Callable[[], Value]) -> Value:
    """Something of this visitor's that outlasts runs and pages. It starts as `empty()`."""
    return current_run().visitor.lasting.setdefault(name, empty())


def mark_heavy(is_heavy: bool = True) -> None:
    """Say that the page's sliders should act only when they are let go."""
    if is_heavy and not is_preview():
        current_run().visitor.is_heavy = True


def remember(slot: str, key: object, compute: Callable[[], Value], *, keep: int = 3) -> Value:
    """`compute()`, cached under `key`: any mix of numbers, text, bytes and arrays that fixes the result.

    A visitor's slot holds its `keep` latest results, and all are dropped when they leave the page. Those who
    have uploaded nothing also share theirs. Unlike Streamlit's caches this hashes the whole of a large
    array, and lets `compute` report progress.
    """
    run, digest = current_run(), joblib.hash(key)
    slots = run.visitor.results
    if digest in (held := slots.get(slot, {})):
        value = held[digest]
    else:
        value = compute() if run.visitor.uploads else shared((run.title, slot), digest, compute)
    # A slot is replaced whole, since a preview and a script may be here at once.
    others = [entry for entry in slots.get(slot, {}).items() if entry[0] != digest]
    slots[slot] = dict([*others, (digest, value)][-keep:])
    return value


def forget_results() -> None:
    """Let go of all that was computed for this visitor."""
    visitor = current_run().visitor
    visitor.results, visitor.gestures, visitor.curves = {}, {}, {}


def plain(text: object) -> str:
    """Escape text for a Streamlit element that reads Markdown, so that it shows as it was typed."""
    escaped = re.sub(r"([\\`*_\[\]<>#|~$&!])", r"\\\1", str(text))
    # Bare addresses and :emoji: codes are expanded after escapes are read; a word joiner breaks them.
    return re.sub(r"(:(?=[\w/])|@|(?<=www)\.)", "\u2060\\1\u2060", escaped)
