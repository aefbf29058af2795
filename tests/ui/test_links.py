"""Whatever a link holds, every page answers with a result or a message."""

from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from streamlit.testing.v1 import AppTest

PAGES = Path(__file__).parents[2] / "pages"
# Between them these show each kind of control. Uploads need no work, so they stand in where they can.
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
    "Photos?source=upload",
    "Photos?find=planes&views=generate",
    "Sensitivity?refined=false&affinity=false&game=false&averaging=false",
    "Lessons",
]
MARKUP = "![x](/x.png)<b>'\"\\"


def visit(name, query):
    (script,) = PAGES.glob(f"*_{name}.py")
    app = AppTest.from_file(PAGES.parent / "app.py", default_timeout=120).switch_page(f"pages/{script.name}")
    app.query_params.update(query)
    assert not app.run().exception, (query, app.exception[0].message)
    return app


@pytest.mark.parametrize("link", LINKS)
def test_nonsense_in_every_key_is_reported_as_text(link):
    name, _, query = link.partition("?")
    state = dict(parse_qsl(query))
    keys = visit(name, state).session_state["_run"].defaults
    assert set(keys) - set(state)
    for value in ("9" * 7000, "nan", MARKUP):
        app = visit(name, dict.fromkeys(keys, value) | state)
        messages = [message.value for message in (*app.warning, *app.error)]
        assert messages
        assert not any("![x]" in message or len(message) > 1000 for message in messages)
