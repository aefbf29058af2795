"""The Lessons page's controls: the contents, and each lesson's one control."""

import streamlit as st

from hyperclust.lessons.course import LESSONS, Lesson, Menu
from hyperclust.ui import controls, settings

# Streamlit drops a #fragment from the address, and the lessons above grow as they load. So a link names its
# lesson in the query, and this holds that lesson in view until the visitor acts.
HOLD_IN_VIEW = """<script>{{
  const watcher = new ResizeObserver(() => document.getElementById("{name}")?.scrollIntoView());
  watcher.observe(document.querySelector("[data-testid=stMainBlockContainer]"));
  for (const act of ["wheel", "pointerdown", "keydown"])
    addEventListener(act, () => watcher.disconnect(), {{ once: true, capture: true }});
}}</script>"""


def contents() -> None:
    """A link to each lesson. Goes to the one that the address names."""
    links = (f"[{number} {lesson.topic}](#{lesson.name})" for number, lesson in enumerate(LESSONS, 1))
    place = st.container(key="contents", gap=None)
    place.markdown(" ".join(links))
    names = [lesson.name for lesson in LESSONS]
    if asked := settings.read(
        "lesson", "", lambda text: names[names.index(text)], f"one of {', '.join(names)}"
    ):
        place.html(HOLD_IN_VIEW.format(name=asked), unsafe_allow_javascript=True)
        del settings.of_page().values["lesson"]  # Back returns to where the visitor has got to, not here.


def read(lesson: Lesson) -> float | str:
    """Draw a lesson's control."""
    if isinstance(control := lesson.control, Menu):
        return controls.choice(control.label, lesson.name, control.options, help=control.help)
    label, low, high, default, step, help = control
    return controls.slider(
        label, lesson.name, low, high, default, step=step, help=help, format=f"%.{control.digits}f"
    )
