"""What a page keeps: for the length of one run, and for one visitor."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import joblib
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

Result = TypeVar("Result")


@dataclass
class Run:
    """One run of a page's script.

    Attributes:
        title: The page's title.
        asked: The URL's parameters, before any control has dropped a value that it cannot take.
        status: Where progress is shown.
        notices: Where refused URL values are reported.
        values: Each control's value so far, spelled as in a link.
        defaults: Each control's default.
        first_tabs: Where a preset that names no tab goes back to.
        pending: Controls that are still to be drawn, by key.
    """

    title: str
    asked: dict[str, str]
    status: DeltaGenerator
    notices: DeltaGenerator
    values: dict[str, str] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)
    first_tabs: dict[str, str] = field(default_factory=dict)
    pending: dict[str, Callable[[], None]] = field(default_factory=dict)


def current_run() -> Run:
    """The run that `frame.page` opened."""
    return st.session_state["_run"]


def remember(slot: str, key: Any, compute: Callable[[], Result], *, keep: int = 3) -> Result:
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


def plain(text: object) -> str:
    """Escape text for a Streamlit element that reads Markdown, so that it shows as it was typed."""
    escaped = re.sub(r"([\\`*_\[\]<>#|~$&!])", r"\\\1", str(text))
    # Bare addresses and :emoji: codes are expanded after escapes are read; a word joiner breaks them.
    return re.sub(r"(:(?=[\w/])|@|(?<=www)\.)", "\u2060\\1\u2060", escaped)
