"""A lesson on the page."""

from collections.abc import Callable
from functools import lru_cache, partial

import streamlit as st
from markdown_it import MarkdownIt

from hyperclust.lessons.course import Lesson
from hyperclust.lessons.exhibit import Exhibit
from hyperclust.ui import frame, parts, settings, view
from hyperclust.ui.charts import Chart, Pointer
from hyperclust.ui.lessons import inputs
from hyperclust.ui.view import View

_MARKDOWN = MarkdownIt().enable("table")
_PAGES = {"Lines": "pages/1_Lines.py", "Faces": "pages/2_Faces.py", "Graphs": "pages/4_Graphs.py"}


@lru_cache(maxsize=200)
def _exhibit(experiment: Callable[..., Exhibit], value: float | str) -> Exhibit:
    """Shared by all visitors: it holds nothing of theirs, and a class asks for the same states."""
    return experiment(value)


@st.fragment
def show(number: int, lesson: Lesson) -> None:
    """Draw a lesson. Its control runs this alone."""
    name, text = lesson.name, lesson.text
    with st.container(key=f"lesson_{name}", gap="xsmall"):
        st.header(f":gray[{number}] {text.claim}", anchor=name)
        words, picture = st.columns([2, 3], gap="large")
        words.container(key=f"prose_{name}").markdown(text.prose)
        with words.container(key=f"question_{name}", gap=None):
            st.markdown(text.question)
            st.expander("Answer").markdown(text.answer)
        with picture.container(border=True, gap="xsmall"):
            value, exhibit, chart = frame.scoped(name, partial(_experiment, lesson))
            with st.container(
                horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
            ):
                query = {key: str(setting) for key, setting in exhibit.query.items()}
                label = f":primary[**{lesson.onward}**]"
                st.page_link(
                    _PAGES[lesson.page], label=label, icon=":material/arrow_forward:", query_params=query
                )
                with st.popover(
                    "Share or save", icon=":material/link:", type="tertiary", key=f"_save_{name}"
                ):
                    st.caption("This link opens the lesson as you have set it.")
                    view.show_link({"lesson": name, name: value}, f"share_{name}")
                    with st.container(horizontal=True, gap="xsmall"):
                        view.offer(_record(lesson, value, exhibit, chart), [chart], f"lesson_{name}")


def _experiment(lesson: Lesson) -> tuple[float | str, Exhibit, Chart]:
    """The control, and what follows it. The reading stands above the figure, where both stay in view."""
    value = inputs.read(lesson)
    with frame.working("Working it out"):
        exhibit = _exhibit(lesson.experiment, value)
    parts.show("text", f"reading_{lesson.name}", {"html": _MARKDOWN.render(exhibit.reading)})
    pick = Pointer.tap(partial(settings.put, lesson.name)) if lesson.clickable else None
    chart = Chart(f"figure_{lesson.name}", exhibit.figure(frame.narrow()), toolbar=False, pointer=pick)
    chart.draw()
    return value, exhibit, chart


def _record(lesson: Lesson, value: float | str, exhibit: Exhibit, chart: Chart) -> View:
    name = lesson.name
    return View(
        [chart],
        {
            "Data": (f"lesson_{name}_data.csv", lambda: exhibit.data),
            "Result": (f"lesson_{name}_result.csv", lambda: exhibit.result),
        },
        view.script(
            f"import plotly.io\nfrom {lesson.experiment.__module__} import {name}\n"
            f"exhibit = {name}({value!r})",
            f'plotly.io.write_html(exhibit.figure(), "lesson_{name}.html", validate=False)',
            view.printed("exhibit.result"),
        ),
    )
