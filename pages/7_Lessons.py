"""Ten short lessons: one claim, one figure and one control each."""

from pathlib import Path

import streamlit as st

from hyperclust.ui import frame
from hyperclust.ui.lessons import views as lessons

TEXTS = Path(__file__).parents[1] / "assets" / "lessons"

with frame.page(
    "Lessons", "Ten claims, each with a control to test it. Every figure is computed, not drawn."
):
    st.html(TEXTS / "style.css")
    lessons.contents()
    for number, lesson in enumerate(lessons.LESSONS, 1):
        lessons.show(number, lesson, TEXTS)
    st.markdown((TEXTS / "closing.md").read_text(encoding="utf-8"))
