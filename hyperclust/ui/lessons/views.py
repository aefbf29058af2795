"""The course: each lesson's experiment, control and full page, and how one is laid out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from hyperclust.lessons import affinity, climbing, density, rivals, simplex
from hyperclust.lessons.exhibit import Exhibit
from hyperclust.plots.theme import to_html
from hyperclust.ui import controls, frame
from hyperclust.ui.exports import download
from hyperclust.ui.state import current_run

LINES, GRAPHS = "pages/1_Lines.py", "pages/4_Graphs.py"
SCRIPT = """import plotly.io

from {module} import {name}

exhibit = {name}({value!r})
print(exhibit.result.to_csv(index=False), end="")
plotly.io.write_html(exhibit.figure(), "lesson_{name}.html", validate=False)
"""
# Streamlit drops a #fragment from the address, and the lessons above grow as they load. So a link names its
# lesson in the query, and this holds that lesson in view until the visitor acts.
HOLD_IN_VIEW = """<script>{{
  const watcher = new ResizeObserver(() => document.getElementById("{name}")?.scrollIntoView());
  watcher.observe(document.querySelector("[data-testid=stMainBlockContainer]"));
  for (const act of ["wheel", "pointerdown", "keydown"])
    addEventListener(act, () => watcher.disconnect(), {{ once: true, capture: true }});
}}</script>"""


@dataclass(frozen=True)
class Lesson:
    """A lesson. Its experiment's name is also its URL key, its anchor and the name of its text.

    Attributes:
        topic: Its entry in the contents.
        experiment: From the control's value to what is shown.
        control: Draws the control, given its URL key, and returns its value.
        onward: The label of the link to the full `page`.
        clickable: Whether a click on a point sets the control to that point's row.
    """

    topic: str
    experiment: Callable[[Any], Exhibit]
    control: Callable[[str], Any]
    onward: str
    page: str = LINES
    clickable: bool = False

    @property
    def name(self) -> str:
        return self.experiment.__name__


def _slider(label: str, low: Any, high: Any, default: Any, step: Any, help: str) -> Callable[[str], Any]:
    return partial(controls.slider, label, low=low, high=high, default=default, step=step, help=help)


LESSONS = (
    Lesson(
        "Pairs",
        affinity.pairs,
        _slider(
            "Reach of a pair, σ_d", 0.05, 0.5, 0.25, 0.05, "Pairs nearer than this are drawn, and weigh most."
        ),
        "Open these lines",
    ),
    Lesson(
        "Ensembles",
        affinity.ensemble,
        _slider("Points in the group, m", 3, 24, 12, 3, "Every triplet within the group votes."),
        "See every maximum of this scene",
    ),
    Lesson(
        "One exchange",
        simplex.exchange,
        _slider("Cap ε", 0.34, 0.5, 0.45, 0.01, "The most weight that one vertex may hold."),
        "Play the exchange on 150 points, with this cap",
    ),
    Lesson(
        "The cap",
        climbing.cap,
        _slider("Smallest cluster, 1/ε", 1, 50, 1, 1, "At 1 there is no cap."),
        "Play this climb",
    ),
    Lesson(
        "The game",
        climbing.game,
        _slider(
            "Step", 0, climbing.LAST_STEP, 6, 1, "An exchange changes two weights; the game's step, all."
        ),
        "Play both climbs",
    ),
    Lesson(
        "Basins",
        climbing.basins,
        _slider(
            "Start (or click a point)", 0, len(climbing.THREE.points) - 1, 0, 1, "The row in the square."
        ),
        "Play the climb from this start",
        clickable=True,
    ),
    Lesson(
        "Partitions",
        rivals.partition,
        _slider("Outliers", 0, 200, 100, 20, "Points spread evenly round the same three lines of 30."),
        "Compare all four methods here",
    ),
    Lesson(
        "Centres",
        rivals.centres,
        _slider("Distance between the rings' centres", 0.0, 1.2, 0.1, 0.1, "At 0 they share a centre."),
        "Draw on these rings",
    ),
    Lesson(
        "Densities",
        density.densities,
        partial(
            controls.choice,
            "Graph",
            options=density.GRAPHS,
            help="Two real graphs and a planted one, unweighted.",
        ),
        "Open this graph",
        GRAPHS,
    ),
    Lesson(
        "Failures",
        rivals.failures,
        partial(controls.choice, "What is wrong", options=list(rivals.FAILURES), help="Three hard scenes."),
        "Try to rescue this scene",
    ),
)


@lru_cache(maxsize=200)
def _exhibit(experiment: Callable[[Any], Exhibit], value: Any) -> Exhibit:
    """Shared by all visitors: it holds nothing of theirs, and a class asks for the same states."""
    return experiment(value)


def contents() -> None:
    """A link to each lesson. Goes to the one that the URL names."""
    links = (f"[{number} {lesson.topic}](#{lesson.name})" for number, lesson in enumerate(LESSONS, 1))
    place = st.container(key="contents", gap=None)
    place.markdown(" ".join(links))
    names, asked = [lesson.name for lesson in LESSONS], current_run().asked.get("lesson")
    controls.record("lesson", asked if asked in names else None, None, f"one of {', '.join(names)}")
    if asked in names:
        place.html(HOLD_IN_VIEW.format(name=asked), unsafe_allow_javascript=True)


@st.fragment
def show(number: int, lesson: Lesson, texts: Path) -> None:
    """Draw a lesson. Its control reruns this alone.

    Its text is a Markdown file: the claim as a heading, the prose, a rule, and what to try.
    """
    claim, _, text = (texts / f"{lesson.name}.md").read_text(encoding="utf-8").partition("\n")
    prose, _, hint = text.partition("\n---\n")
    run = current_run()
    if lesson.name in run.values:  # The visitor has moved the control, so the link's value no longer applies.
        run.asked.pop(lesson.name, None)

    with st.container(key=f"lesson_{lesson.name}", gap="xsmall"):
        st.header(f":gray[{number}] {claim.removeprefix('# ')}", anchor=lesson.name)
        words, picture = st.columns([2, 3], gap="large")
        words.container(key=f"prose_{lesson.name}").markdown(prose)
        with picture.container(border=True, gap="xsmall"):
            value = lesson.control(lesson.name)
            st.caption(hint)
            with frame.messages():
                with frame.working("Working it out"):
                    exhibit = _exhibit(lesson.experiment, value)
                _chart(lesson, exhibit)
                st.markdown(exhibit.reading)
                with st.container(
                    horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
                ):
                    query = {key: str(setting) for key, setting in exhibit.query.items()}
                    label = f":primary[**{lesson.onward}**]"
                    st.page_link(
                        lesson.page, label=label, icon=":material/arrow_forward:", query_params=query
                    )
                    _take_away(lesson, value, exhibit)


def _chart(lesson: Lesson, exhibit: Exhibit) -> None:
    key = f"figure_{lesson.name}"

    def pick() -> None:
        for row in frame.clicked(key):
            st.session_state[lesson.name] = row

    clicks: dict[str, Any] = {"on_select": pick, "selection_mode": "points"} if lesson.clickable else {}
    frame.chart(exhibit.figure(frame.narrow()), key, config={"displayModeBar": False}, **clicks)


def _take_away(lesson: Lesson, value: Any, exhibit: Exhibit) -> None:
    """This lesson's share link and downloads."""
    name = lesson.name
    script = SCRIPT.format(module=lesson.experiment.__module__, name=name, value=value)
    with st.popover("Share or save", icon=":material/link:", type="tertiary", key=f"_save_{name}"):
        st.caption("This link opens the lesson as you have set it.")
        link = f"{st.context.url or ''}?{urlencode({'lesson': name, name: value})}"
        st.container(key=f"share_{name}").code(link, language=None, wrap_lines=True)
        with st.container(horizontal=True, gap="xsmall"):
            download("Data", f"lesson_{name}_data.csv", lambda: exhibit.data, "table")
            download("Result", f"lesson_{name}_result.csv", lambda: exhibit.result, "table")
            download("Figure", f"lesson_{name}.html", lambda: to_html(exhibit.figure()), "image")
            download("Script", f"lesson_{name}.py", lambda: script, "code")
