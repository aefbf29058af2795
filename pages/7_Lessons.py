"""Short lessons: one claim, one figure and one control each."""

from pathlib import Path

import streamlit as st

from hyperclust.lessons.course import LEAD, LESSONS, TEXTS
from hyperclust.ui import frame
from hyperclust.ui.lessons import inputs, views


def body() -> None:
    st.html(Path(views.__file__).with_name("style.css"))
    inputs.contents()
    for number, lesson in enumerate(LESSONS, 1):
        views.show(number, lesson)
    st.markdown((TEXTS / "closing.md").read_text(encoding="utf-8"))


frame.page("Lessons", LEAD, body)
