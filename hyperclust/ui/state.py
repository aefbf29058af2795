"""What a page keeps for the length of one run, what it caches for one visitor, and text made safe."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import joblib
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

Value = TypeVar("Value")


@dataclass
class PageRun:
    """One run of a page's script.

    Attributes:
        title: The page's title.
        status: Where progress is shown.
        notices: Where a link's refused values are reported.
        main: Where the reason goes if there is nothing to show.
        values: Each control's value so far, spelled as in a link.
        defaults: Each control's default, spelled likewise. Tabs are left out.
        pending: Controls that are drawn once the result is known, by key.
        taps: For each chart that takes taps, what to do with the number of the point tapped.
    """

    title: str
    status: DeltaGenerator
    notices: DeltaGenerator
    main: DeltaGenerator | None = None
    values: dict[str, str] = field(default_factory=dict)
    defaults: dict[str, str] = field(default_factory=dict)
    pending: dict[str, Callable[[], None]] = field(default_factory=dict)
    taps: dict[str, Callable[[int], None]] = field(default_factory=dict)

    def draw_pending(self) -> None:
        while self.pending:
            self.pending.popitem()[1]()


def current_run() -> PageRun:
    """The run that `frame.page` opened."""
    return st.session_state["_run"]


def remember(slot: str, key: object, compute: Callable[[], Value], *, keep: int = 3) -> Value:
    """`compute()`, cached for this visitor alone under `key`: any mix of numbers, text, bytes and arrays.

    A slot holds its `keep` latest results, and all are dropped when the visitor leaves the page.
    Unlike Streamlit's caches this hashes the whole of a large array, and lets `compute` report progress.
    """
    results = st.session_state.setdefault("_remembered", {}).setdefault(slot, {})
    digest = joblib.hash(key)
    results[digest] = results.pop(digest) if digest in results else compute()
    while len(results) > keep:
        del results[next(iter(results))]
    return results[digest]


def forget_results() -> None:
    """Empty this visitor's cache."""
    st.session_state.pop("_remembered", None)


def plain(text: object) -> str:
    """Escape text for a Streamlit element that reads Markdown, so that it shows as it was typed."""
    escaped = re.sub(r"([\\`*_\[\]<>#|~$&!])", r"\\\1", str(text))
    # Bare addresses and :emoji: codes are expanded after escapes are read; a word joiner breaks them.
    return re.sub(r"(:(?=[\w/])|@|(?<=www)\.)", "\u2060\\1\u2060", escaped)


def counted(count: int, noun: str) -> str:
    """A number and its noun: "1 image", "2 matches"."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"
