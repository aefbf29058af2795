"""Ten short lessons: one claim, one figure and one control each."""

from pathlib import Path

import streamlit as st

from hyperclust.lessons.course import LESSONS
from hyperclust.ui import frame
from hyperclust.ui.lessons import inputs, views

TEXTS = Path(__file__).parents[1] / "assets" / "lessons"


def body() -> None:
    st.html(TEXTS / "style.css")
    inputs.contents()
    for number, lesson in enumerate(LESSONS, 1):
        views.show(number, lesson, TEXTS)
    st.markdown((TEXTS / "closing.md").read_text(encoding="utf-8"))


frame.page(
    "Lessons", "Ten claims, each with a control to test it. Every figure is computed, not drawn.", body
)
