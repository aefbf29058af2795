"""A visitor's settings for each page. They outlive their widgets, and the address bar mirrors them.

Streamlit forgets a widget that a run does not draw, so a widget here only shows and edits a setting.
"""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import TypeVar

import joblib
import streamlit as st

from hyperclust.ui.state import current_run, is_preview, kept, plain

Value = TypeVar("Value")


@dataclass
class PageSettings:
    """One page's settings.

    Attributes:
        values: Those that were set, spelled as in a link.
        unchecked: The keys that a link gave and that no control has read yet.
        refusals: Why values of the last link were not used. They stand until the visitor's next change.
        lasting: The keys that go with an upload, and so stay when a preset or a link does not name them.
        data: For each group of keys that depend on the data, the data that they were set for.
    """

    values: dict[str, str] = field(default_factory=dict)
    unchecked: set[str] = field(default_factory=set)
    refusals: list[str] = field(default_factory=list)
    lasting: set[str] = field(default_factory=set)
    data: dict[tuple[str, ...], str] = field(default_factory=dict)


def of_page() -> PageSettings:
    """The settings of the page that is running. A preview has a copy, so that it changes nothing."""
    run, pages = current_run(), kept("settings", dict[str, PageSettings])
    page = pages.setdefault(run.title, PageSettings())
    if is_preview():
        run.draft = run.draft or PageSettings(*map(copy, vars(page).values()))
    return run.draft or page


def spelled(value: object) -> str:
    """A value as a link has it."""
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def replace_all(values: Mapping[str, object], *, from_link: bool = False) -> None:
    """Start afresh from a preset or a link. What it does not name goes back to its default."""
    page = of_page()
    staying = {key: value for key, value in page.values.items() if key in page.lasting}
    page.values = staying | {key: spelled(value) for key, value in values.items()}
    page.unchecked, page.refusals = set(values) if from_link else set(), []
    # The new values are meant for whatever data comes next. Those kept still belong to their file.
    page.data = {keys: data for keys, data in page.data.items() if set(keys) <= page.lasting - set(values)}


def put(key: str, value: object, default: object = None) -> None:
    """Change one setting, as the visitor asked."""
    page = of_page()
    page.values[key] = spelled(value)
    if value == default:
        del page.values[key]
    page.unchecked.discard(key)
    page.refusals.clear()
    publish()


def read(key: str, default: Value, parse: Callable[[str], Value], allowed: str) -> Value:
    """A setting, entered in the share link. If `parse` raises a ValueError, the default takes its place."""
    run, page, value = current_run(), of_page(), default
    if key in page.values:
        try:
            value = parse(page.values[key])
        except ValueError:
            asked, used = page.values.pop(key)[:40], spelled(default)[:40] or "the default"
            if key in page.unchecked:
                page.refusals.append(
                    f"The link gives {key} = {asked}, but it must be {allowed}. Using {used}."
                )
                warn(page.refusals[-1])
    page.unchecked.discard(key)
    run.values[key], run.defaults[key] = spelled(value), spelled(default)
    return value


def warn(refusal: str) -> None:
    """Say that a link's value was not used."""
    current_run().notices.warning(plain(refusal), icon=":material/link_off:")


def reset_with(data: object, *keys: str) -> None:
    """Put these settings back to their defaults whenever `data` changes. Call it before their controls."""
    page, digest = of_page(), joblib.hash(data)
    if page.data.get(keys, digest) != digest:
        for key in keys:
            page.values.pop(key, None)
    page.data[keys] = digest


def publish() -> None:
    """Bring the address bar up to date."""
    if not is_preview() and st.query_params.to_dict() != (values := of_page().values):
        st.query_params.from_dict(values)
