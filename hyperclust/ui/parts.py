"""The live parts of a page: sliders, charts, the player and the numbers, all drawn by one component.

Its code is in browser/. A part sends the visitor's actions back as they happen, for a preview, and again
when they are let go, for the script.
"""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import plotly
import streamlit as st

from hyperclust.ui import settings
from hyperclust.ui.state import current_run

FILES = {path.name: path for path in sorted(Path(__file__).with_name("browser").iterdir())}
# A browser keeps these files for good, so their folder is named after what they hold.
FOLDER = sha256(b"".join([plotly.__version__.encode(), *map(Path.read_bytes, FILES.values())])).hexdigest()[
    :12
]
FILES["plotly.min.js"] = Path(plotly.__file__).with_name("package_data") / "plotly.min.js"
STYLE = "".join(FILES[name].read_text(encoding="utf-8") for name in ("style.css", "parts.css"))
_LOADER = f"""export default async (component) =>
  (await import(new URL("_live/{FOLDER}/parts.js", location.href))).mount(component)"""


def show(kind: str, key: str, data: Mapping[str, object], **callbacks: Any) -> None:
    """Put a part on the page, or in a preview note what it would show. `kind` names its code in parts.js."""
    run = current_run()
    if run.shown is not None:
        run.shown[key] = data
        return
    message = {"kind": kind, "key": key, "scope": run.scope, "applied": run.visitor.applied, "data": data}
    component = st.components.v2.component("part", js=_LOADER, isolate_styles=False)
    component(key=key, data=encoded(message), **callbacks)


def slider(setting: str, data: Mapping[str, object]) -> None:
    """A slider for this setting, as browser/slider.js describes `data`."""
    show("slider", f"slider_{setting}", {"setting": setting, **data})


def encoded(message: object) -> bytes:
    """JSON, with arrays as lists and NaN as null."""
    return orjson.dumps(message, lambda array: np.asarray(array).tolist(), orjson.OPT_SERIALIZE_NUMPY)


def carry_out(actions: Sequence[Mapping[str, Any]]) -> bool:
    """Do those of the browser's actions that are new, and say whether there were any.

    An action has a rising `number`, and either sets a control `to` a value or is a `gesture` on a chart.
    """
    run = current_run()
    new = [action for action in actions if action["number"] > run.visitor.applied]
    for action in new:
        if run.shown is None:  # First, since a gesture may leave the page.
            run.visitor.applied = action["number"]
        if "to" in action:
            settings.put(str(action["key"]), action["to"], action["default"])
        elif act := run.visitor.gestures.get(action["key"]):
            act(action["gesture"])
    return bool(new)
