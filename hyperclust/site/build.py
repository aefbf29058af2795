"""Every state of every lesson, worked out beforehand, and the page that shows them."""

import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
import orjson
import plotly
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from hyperclust.lessons.course import LEAD, LESSONS, TEXTS, Dial, Lesson
from hyperclust.progress import Progress, silent

HERE = Path(__file__).parent
# The app's own code draws and saves the charts. A page opened from a file may not import modules, so
# they are joined into one.
SCRIPTS = [
    *(HERE.parent / "ui" / "browser" / f"{name}.js" for name in ("dom", "canvas", "slides", "targets")),
    HERE / "site.js",
]
DIGITS = 4


def _typeset(tex: str, options: dict[str, Any]) -> str:
    # The converter knows these environments by other names.
    tex = tex.replace("{aligned}", "{align*}").replace("{gathered}", "{matrix}")
    tex = tex.replace(" & ", r" \quad & ") if "{cases}" in tex else tex
    mathml = convert(tex, display="block" if options["display_mode"] else "inline")
    # Bars stand round a set here, and a browser would space them as operators.
    return re.sub(r"<mo[^>]*>&#x0007C;</mo>", '<mi mathvariant="normal">|</mi>', mathml)


_MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin, renderer=_typeset)


def site_files(lessons: Sequence[Lesson] = LESSONS, progress: Progress = silent) -> dict[str, bytes]:
    """The site's files, by name."""
    pool, states = dict[bytes, int](), {}
    for place, lesson in enumerate(lessons):
        progress(place / len(lessons), lesson.topic)
        states[lesson.name] = [_state(lesson, value, pool) for value in lesson.control.options]
    contents = (f'<a href="#{each.name}">{number} {each.topic}</a>' for number, each in enumerate(lessons, 1))
    page = Template(_read(HERE / "index.html")).substitute(
        lead=LEAD,
        style=_read(HERE / "site.css"),
        contents="".join(contents),
        lessons="".join(_section(number, lesson) for number, lesson in enumerate(lessons, 1)),
        closing=_MARKDOWN.render(_read(TEXTS / "closing.md")),
        script=re.sub(r"(?m)^import .*$|^export ", "", "".join(map(_read, SCRIPTS))),
    )
    return {
        "plotly.min.js": (Path(plotly.__file__).with_name("package_data") / "plotly.min.js").read_bytes(),
        "states.js": b"const POOL = [%b];\nconst STATES = %b;\n" % (b",\n".join(pool), orjson.dumps(states)),
        "index.html": page.encode(),
    }


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _state(lesson: Lesson, value: object, pool: dict[bytes, int]) -> dict[str, object]:
    """Most traces are the same in many states, so each is stored once, in the `pool`."""

    def pooled(part: object) -> int:
        return pool.setdefault(orjson.dumps(part, _rounded), len(pool))

    exhibit, control = lesson.experiment(value), lesson.control
    wide, narrow = exhibit.figure(), exhibit.figure(stacked=True)
    return {
        "text": f"{value:.{control.digits}f}" if isinstance(control, Dial) else value,
        "reading": _MARKDOWN.render(exhibit.reading),
        "data": list(map(pooled, wide["data"])),
        "layouts": [pooled(wide["layout"]), pooled(narrow["layout"])],
    }


def _rounded(array: np.ndarray) -> object:
    return (array.round(DIGITS) if array.dtype.kind == "f" else array).tolist()


def _section(number: int, lesson: Lesson) -> str:
    control, text, name = lesson.control, lesson.text, lesson.name
    label = escape(control.label)
    if isinstance(control, Dial):
        widget = (
            f'<input type="range" aria-label="{label}" min="{control.low}" max="{control.high}" '
            f'step="{control.step}" value="{control.default}">'
        )
    else:
        widget = "".join(
            f'<label><input type="radio" name="{name}" value="{place}"{" checked" * (not place)}>'
            f"{option}</label>"
            for place, option in enumerate(map(escape, control.options))
        )
    return Template(_read(HERE / "lesson.html")).substitute(
        {part: _MARKDOWN.render(getattr(text, part)) for part in ("prose", "question", "answer")},
        name=name,
        number=number,
        claim=escape(text.claim),
        label=label.replace("σ_d", "σ<sub>d</sub>"),
        help=escape(control.help),
        widget=widget,
        clickable=str(lesson.clickable).lower(),
    )
