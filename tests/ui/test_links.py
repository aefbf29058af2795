"""Whatever a link holds, every page answers with a result or a message."""

from urllib.parse import parse_qsl

import numpy as np
import pytest

from hyperclust.lessons.course import LESSONS, Menu

# Between them these show each kind of control.
LINKS = [
    "Home",
    "Lines?view=Convergence",
    "Lines?source=draw",
    "Faces",
    "Matching",
    "Graphs",
    "Graphs?view=Flow",
    "Graphs?view=Dense submatrix",
    "Graphs?view=All methods",
    "Photos?edges=500",
    "Photos?find=planes&views=generate",
    "Sensitivity?refined=false&affinity=false&game=false&averaging=false",
    "Lessons",
]
MARKUP = "![x](/x.png)<b>'\"\\"


@pytest.mark.parametrize("link", LINKS)
def test_nonsense_in_every_key_is_reported_as_text(visit, link):
    keys = visit(link).app.session_state["_run"].values.keys() - dict(parse_qsl(link.partition("?")[2]))
    for value in ("9" * 7000, "nan", MARKUP):
        app = visit(link, **dict.fromkeys(keys, value)).app
        messages = [message.value for message in (*app.warning, *app.error)]
        assert messages
        assert not any("![x]" in message or len(message) > 1000 for message in messages)


def test_every_lessons_link_opens_its_scene_without_a_warning(visit):
    for lesson in LESSONS:
        control = lesson.control
        exhibit = lesson.experiment(control.options[-1] if isinstance(control, Menu) else control.high)
        opened = visit(lesson.page, **{key: str(value) for key, value in exhibit.query.items()})
        assert opened.figures and not (opened.app.warning or opened.app.error), lesson.name
        assert opened.facts.get("Distinct maxima") != "1"
        if "x" in exhibit.data:
            np.testing.assert_allclose(opened.table("Data"), exhibit.data)
