"""Controls that live in the URL, have help, and are known to presets and to the share link."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st
from streamlit.errors import StreamlitAPIException

from hyperclust.ui.state import current_run, plain

Number = TypeVar("Number", int, float)
Value = TypeVar("Value")


def section(title: str) -> None:
    """A small heading between groups of controls."""
    st.markdown(f"#### {title}", anchors=False)


def record(key: str, value: Value, default: Any, allowed: str) -> Value:
    """Enter a control in the share link and the presets, and say so if it refused the URL's value."""
    run = current_run()
    run.values[key] = _spelled(value)
    run.defaults[key] = default
    asked = run.asked.get(key)
    if asked is not None and not _same(asked, run.values[key]):
        used = run.values[key][:40] or "the default"
        run.notices.warning(
            plain(f"The link gives {key} = {asked[:40]}, but it must be {allowed}. Using {used}."),
            icon=":material/link_off:",
        )
    return value


def _spelled(value: Any) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _same(asked: str, used: str) -> bool:
    try:
        return float(asked) == float(used)
    except ValueError:
        return asked.lower() == used.lower()


def _in_range(key: str, value: Any, low: Number, high: Number, default: Number | None) -> Any:
    kind = "a whole number" if isinstance(low, int) else "a number"
    return record(key, value, default, f"{kind} from {low} to {high}")


def slider(
    label: str, key: str, low: Number, high: Number, default: Number, *, help: str, **options: Any
) -> Number:
    """A slider. `options` (step, format, ...) go to `st.slider`."""
    value = st.slider(label, low, high, default, key=key, help=help, bind="query-params", **options)
    return _in_range(key, value, low, high, default)


def number(
    label: str, key: str, low: Number, high: Number, default: Number | None, *, help: str, **options: Any
) -> Any:
    """A box for a number. With a default of None it may be left empty."""
    # Streamlit overflows on an infinite value in the URL, so that one is kept from it.
    bind: Any = "query-params"
    with suppress(ValueError):
        if math.isinf(float(current_run().asked.get(key, 0))):
            bind = None
            st.query_params.pop(key, None)
    value = st.number_input(label, low, high, default, key=key, help=help, bind=bind, **options)
    return _in_range(key, value, low, high, default)


def seed(default: int = 0) -> int:
    """The seed of a generated scene."""
    return number("Seed", "seed", 0, 999_999, default, help="The same seed always gives the same scene.")


def choice(
    label: str,
    key: str,
    options: Sequence[Value],
    default: Value | None = None,
    *,
    help: str,
    menu: bool = False,
) -> Value:
    """One of a few options, as a row of buttons or as a drop-down `menu`. The first is the default."""
    default = options[0] if default is None else default
    common: dict[str, Any] = {"key": key, "help": help, "bind": "query-params", "width": "stretch"}
    if menu:
        value = st.selectbox(label, options, options.index(default), **common)
    else:
        value = st.segmented_control(label, options, default=default, required=True, **common)
    return record(key, default if value is None else value, default, f"one of {', '.join(map(str, options))}")


def toggle(label: str, key: str, default: bool = False, *, help: str) -> bool:
    """A switch."""
    value = st.toggle(label, default, key=key, help=help, bind="query-params")
    return record(key, value, default, "true or false")


def text(label: str, key: str, default: str = "", *, help: str, limit: int = 4000, **options: Any) -> str:
    """A box for up to `limit` characters."""
    value = st.text_area(label, default, max_chars=limit, key=key, help=help, bind="query-params", **options)
    return record(key, value, default, f"at most {limit} characters")


@dataclass(frozen=True)
class Preset:
    """A scene that makes one `point`. Controls that `values` leaves out go back to their defaults."""

    point: str
    values: Mapping[str, Any] = field(default_factory=dict)


def presets(scenes: Mapping[str, Preset]) -> None:
    """A menu of presets. It names the one that the controls match, and says what it shows."""
    known = st.session_state.setdefault("_defaults", {}).setdefault(current_run().title, {})

    def apply() -> None:
        if name := st.session_state["_preset"]:
            st.session_state.update({**known, **scenes[name].values})
            # A control on the page tells the URL itself, and refuses this. One yet to appear does not.
            for key, value in scenes[name].values.items():
                with suppress(StreamlitAPIException):
                    st.query_params[key] = _spelled(value)

    def draw() -> None:
        run = current_run()
        known.update(run.defaults | run.first_tabs)

        def matches(preset: Preset) -> bool:
            wanted = {**run.defaults, **preset.values}
            return all(_same(_spelled(wanted[key]), run.values[key]) for key in run.defaults)

        st.session_state["_preset"] = name = next((n for n, p in scenes.items() if matches(p)), None)
        place.selectbox(
            "Preset",
            list(scenes),
            index=None,
            key="_preset",
            on_change=apply,
            placeholder="Your own settings",
            help="Each preset sets every control so as to make one point.",
        )
        place.caption(scenes[name].point if name else "Pick a preset to see one point made.")

    # Which preset matches is known only once every control has been read.
    place = st.container(gap="xsmall")
    current_run().pending["_preset"] = draw
