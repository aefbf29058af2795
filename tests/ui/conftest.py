import json
from io import StringIO
from pathlib import Path
from urllib.parse import parse_qsl

import pandas as pd
import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from benchmarks.driver import run_script
from hyperclust.ui.parts import encoded
from hyperclust.ui.previews import preview

ROOT = Path(__file__).parents[2]


class Session:
    """One visitor, with no browser. `app` is Streamlit's AppTest."""

    def __init__(self, buttons, folder):
        self.app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        self._buttons, self.folder = buttons, folder

    def open(self, link, **query):
        name, _, given = link.partition("?")
        (script,) = ROOT.glob(f"pages/*_{name}.py")
        self.app.switch_page(f"pages/{script.name}")
        self.app.query_params = dict(parse_qsl(given)) | query
        return self.run()

    def run(self):
        self._buttons.clear()
        assert not self.app.run().exception, self.app.exception[0].message
        return self

    def set(self, **values):
        """Work the controls with these keys, one after another."""
        kinds = (
            "number_input",
            "selectbox",
            "multiselect",
            "button_group",
            "toggle",
            "text_area",
        )
        for key, value in values.items():
            if slider := self.parts.get(f"slider_{key}"):
                self.act(key=key, to=value, default=slider["default"])
                continue
            widgets = (each for kind in kinds for each in getattr(self.app, kind))
            next(each for each in widgets if each.key == key).set_value(value)
            self.run()
        return self

    @property
    def visitor(self):
        return self.app.session_state["_visitor"]

    def _numbered(self, action):
        return [action | {"number": self.visitor.applied + 1}]

    def act(self, **action):
        """Commit an action as the browser does."""
        log = {"token": self.visitor.token, "page": self.visitor.title, "actions": self._numbered(action)}
        self.app.session_state["_page"] = {"log": log}
        return self.run()

    def gesture(self, key, path=(), touched=()):
        return self.act(key=key, gesture={"path": path, "touched": touched})

    def preview(self, scope="", **action):
        return json.loads(encoded(preview(self.visitor, self._numbered(action), scope)))

    @property
    def parts(self):
        """What each live part shows, by key."""
        messages = (json.loads(part.proto.bytes) for part in self.app.get("bidi_component"))
        return {message["key"]: message["data"] for message in messages}

    def click(self, label):
        next(button for button in self.app.button if button.label == label).click()
        return self.run()

    def upload(self, files, index=0):
        """Give an uploader {name: text, bytes or table}. The files are also put where scripts run."""
        given = []
        for name, content in files.items():
            content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
            given.append(
                (name, content.encode() if isinstance(content, str) else content, "application/octet-stream")
            )
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(given[-1][1])
        uploader = self.app.file_uploader[index]
        uploader.set_value(given if uploader.accept_multiple_files else given[0])
        return self.run()

    @property
    def facts(self):
        return {label: value for label, value, _ in self.parts.get("_facts", {}).get("facts", ())}

    @property
    def link(self):
        """The share link's settings."""
        return dict(parse_qsl(self.app.code[0].value.partition("?")[2], keep_blank_values=True))

    @property
    def figures(self):
        return [part["figure"] for part in self.parts.values() if part.get("figure")]

    def text(self, block=None):
        """The messages and captions, without Markdown's escapes."""
        block = block or self.app
        parts = [*block.error, *block.warning, *block.info, *block.caption, *block.markdown]
        live = [
            part.get("caption") or part.get("text", "") for part in self.parts.values() if block is self.app
        ]
        return " ".join([*(part.value for part in parts), *live]).replace("\\", "").replace("\u2060", "")

    @property
    def refusal(self):
        """What the main area says when it shows no result."""
        assert not (self.figures or self.facts or self._buttons)
        return self.text(self.app.columns[1])

    def download(self, label):
        make, _ = next(file for name, file in self._buttons.items() if name.startswith(label))
        return make()

    def file_name(self, label):
        return self._buttons[label][1]

    def table(self, label="Result"):
        return pd.read_csv(StringIO(self.download(label)))

    def script_agrees(self):
        printed = pd.read_csv(StringIO(run_script(self.download("Script"), self.folder)))
        pd.testing.assert_frame_equal(printed, self.table()[printed.columns])
        return True


@pytest.fixture
def visit(monkeypatch, tmp_path):
    """Open a link such as "Lines?seed=3" as a new visitor."""
    buttons, real = {}, st.download_button

    def noted(label, make, name, **options):
        buttons[label] = make, name
        return real(label, make, name, **options)

    monkeypatch.setattr(st, "download_button", noted)
    return lambda link, **query: Session(buttons, tmp_path).open(link, **query)
