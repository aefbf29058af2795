"""The record that every view returns, and the one piece of code that draws it and offers its downloads."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar
from urllib.parse import urlencode

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hyperclust import limits
from hyperclust.io.writing import to_csv
from hyperclust.plots.film import standing_alone
from hyperclust.plots.theme import panels_to_html, to_html
from hyperclust.ui import frame, parts
from hyperclust.ui.charts import Chart
from hyperclust.ui.state import NOWHERE, current_run, is_preview, plain

Inputs = TypeVar("Inputs")
#: A download's name, and a function that makes it. That runs in another thread, so it must not use Streamlit.
File: TypeAlias = tuple[str, Callable[[], pd.DataFrame | str | bytes]]
#: Headline numbers whose labels do not say all, in plain words.
GLOSSES = {
    "F against the truth": "1 is perfect",
    "F": "1 is the truth",
    "f": "the score",
    "Score f": "1 is full agreement",
    "d": "the misfit",
    "w": "its weight",
    "det A": "ratio of areas",
    "Significance": "over 2 beats chance",
    "Upper bound σ₁": "top singular value",
}


@dataclass(frozen=True)
class Table:
    """Numbers under the picture. With a `title` they are folded away, and made only when asked for."""

    make: Callable[[], pd.DataFrame]
    title: str = ""
    note: str = ""


@dataclass(frozen=True)
class View:
    """All that a tab shows and offers, made from one result with one numbering.

    Attributes:
        charts: The picture. A generator's charts are drawn as each is ready.
        files: The downloads, by their buttons' labels. One starts with "Result".
        script: Python that prints, as CSV, the columns of Result that were computed. See `script`.
        facts: The headline numbers, by label.
        lead: A line straight under the picture, as plain text.
        warnings: What the visitor must not miss, as plain text.
        notes: How to read it all, in Markdown. Users' text goes through `plain`.
        extra: Draws what no other field describes, above the notes.
        uploaded: Whether the data is the visitor's own, which a link cannot hold.
    """

    charts: Iterable[Chart]
    files: Mapping[str, File]
    script: str | Callable[[], str]
    facts: Mapping[str, object] = field(default_factory=dict)
    lead: str = ""
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()
    tables: Sequence[Table] = ()
    extra: Callable[[], object] | None = None
    uploaded: bool = False


def script(*parts: str) -> str:
    """Pieces of Python as one script, with their imports first. Put users' text in them with `!r` only."""
    lines = "\n".join(parts).splitlines()
    imports = {line for line in lines if line.startswith(("from ", "import "))}
    head = sorted(imports, key=lambda line: ("hyperclust" in line, line))
    return "\n".join([*head, "", *(line for line in lines if line not in imports), ""])


def printed(table: str) -> str:
    """The last line of a script, which prints this DataFrame as Result has it."""
    return f'from hyperclust.io.writing import to_csv\nprint(to_csv({table}), end="")'


def show_tabs(views: Mapping[str, Callable[[Inputs], View]], inputs: Inputs) -> None:
    """A tab for each view of the inputs. Only the open one is computed."""
    name, tab = frame.tabs(list(views))
    with tab:
        show(views[name](inputs))


def show(view: View) -> None:
    """Draw a view, with its downloads and its link."""
    run, drawn, cells = current_run(), list[Chart](), list[DeltaGenerator]()
    if view.facts:
        facts = [
            [label, f"{value:,}" if isinstance(value, int) else str(value), GLOSSES.get(label)]
            for label, value in view.facts.items()
        ]
        with frame.toolbar():
            parts.show("facts", "_facts", {"facts": facts})
    for chart in view.charts:
        if chart.across > 1:
            cells = cells or ([NOWHERE] if is_preview() else list(st.columns(chart.across, gap="xsmall")))
            with cells.pop(0):
                chart.draw(fills=len(drawn) < chart.across and not chart.title)
        else:
            chart.draw(fills=not drawn)
        drawn.append(chart)
        run.draw_pending()  # After the first chart, so that the browser starts on that sooner.
    if view.lead:
        parts.show("text", "move", {"text": view.lead})
    if not is_preview():
        with st.container(key="afterword"):
            _show_rest(view, drawn)


def _show_rest(view: View, charts: Sequence[Chart]) -> None:
    """What waits for a slider to be let go."""
    run = current_run()
    for warning in view.warnings:
        st.warning(plain(warning))
    if view.extra:
        view.extra()
    with st.container(key="downloads", horizontal=True, gap="xsmall"):
        with st.popover("Share", icon=":material/link:"):
            held = "every setting, but not your file" if view.uploaded else "the scene and every setting"
            st.caption(f"This link restores {held}.")
            # Every control is spelled out, so that the link outlives a change of defaults.
            show_link(run.values, "share")
        offer(view, charts, run.title.lower())
    for note in filter(None, view.notes):
        st.caption(note)
    for table in view.tables:
        _show_table(table)


def show_link(query: Mapping[str, object], key: str) -> None:
    """This page's address with these settings, ready to copy."""
    st.container(key=key).code(f"{st.context.url or ''}?{urlencode(query)}", language=None, wrap_lines=True)


def offer(view: View, charts: Sequence[Chart], stem: str) -> None:
    """A button for each of the view's files, for its `charts` and for its script."""

    def figure() -> str:
        panels = [(f"{c.title}: {c.caption}" if c.title else "", c.figure) for c in charts if c.figure]
        return to_html(standing_alone(panels[0][1])) if len(charts) == 1 else panels_to_html(panels)

    for label, file in view.files.items():
        _download(label, file, "table")
    _download("Figure", (f"{stem}.html", figure), "image")
    offer_slides(charts, stem)
    code = view.script
    _download("Script", (f"reproduce_{stem}.py", code if callable(code) else lambda: code), "code")


def offer_slides(charts: Sequence[Chart], stem: str) -> None:
    """Buttons that save these charts as one slide, and a player's film as an animation."""
    if drawn := {chart.key: chart.figure for chart in charts if chart.figure}:
        frames = limits.ANIMATION_FRAMES * ("script" in next(iter(drawn.values())))
        data = {"keys": list(drawn), "stem": stem, "mostFrames": frames}
        parts.show("saving", f"_saving_{stem}", data, width="content")


def _download(label: str, file: File, icon: str) -> None:
    name, make = file

    def content() -> str | bytes:
        made = make()
        return to_csv(made) if isinstance(made, pd.DataFrame) else made

    st.download_button(
        label, content, name, on_click="ignore", icon=f":material/{icon}:", help=f"Download {name}"
    )


def _show_table(table: Table) -> None:
    fold = st.expander(table.title, key="_details", on_change="rerun") if table.title else None
    if fold is None or fold.open:
        with fold or st.container():
            st.table(table.make().map(_cell), hide_index=True)
            if table.note:
                st.caption(table.note)


def _cell(value: object) -> str:
    """A cell as text, with enough digits for survey coordinates."""
    if isinstance(value, float):
        return f"{value:.10g}"
    if hasattr(value, "tolist"):
        return _cell(value.tolist())
    if isinstance(value, dict):
        return ", ".join(f"{plain(name)}: {_cell(each)}" for name, each in value.items())
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_cell, value))})"
    return "" if value is None else plain(value)
