"""Controls. Each shows a setting, has help, and is known to the presets and to the share link."""

import csv
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from io import StringIO
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hyperclust.ui import parts, settings
from hyperclust.ui.settings import spelled
from hyperclust.ui.state import NOWHERE, current_run, is_preview, surface

Number = TypeVar("Number", int, float)


def section(title: str) -> None:
    """A small heading between groups of controls."""
    surface().markdown(f"#### {title}", anchors=False)


def group() -> DeltaGenerator:
    """A place for controls that are read after those which stand below them."""
    return surface().container(gap="xsmall")


def fold(title: str) -> DeltaGenerator:
    """A place for rarer controls, closed at first."""
    return surface().expander(title)


def ignored_by_presets(key: str) -> None:
    """A preset is still that preset whatever this control says."""
    del current_run().defaults[key]


def bound(
    key: str,
    value: object,
    default: object,
    shape: object = None,
    spell: Callable[[Any], object] = lambda v: v,
) -> dict[str, Any]:
    """The arguments with which a widget shows `value` and stores what the visitor makes of it.

    Streamlit takes a widget of another `shape` (range or options) for a new one, which must be set again.
    It is not set on every run, since the echo would undo a key press that is still on its way.
    """
    if is_preview():
        return {}
    shapes = st.session_state.setdefault("_shapes", {})
    is_new = key not in st.session_state or (shape is not None and shapes.get(key) != shape)
    if is_new or st.session_state[key] != value:
        st.session_state[key] = value
    shapes[key] = shape

    def store() -> None:
        st.session_state["_moved"] = True
        settings.put(key, spell(st.session_state[key]), default)

    return {"key": key, "on_change": store}


def _number(key: str, low: Number, high: Number, default: Number | None) -> Number | None:
    def parse(text: str) -> Number | None:
        if default is None and not text:
            return None
        if not low <= (value := float(text)) <= high or type(low)(value) != value:
            raise ValueError
        return type(low)(value)

    kind = "a whole number" if isinstance(low, int) else "a number"
    return settings.read(key, default, parse, f"{kind} from {low} to {high}")


def slider(
    label: str,
    key: str,
    low: Number,
    high: Number,
    default: Number,
    *,
    help: str,
    step: Number | None = None,
    format: str = "",
) -> Number:
    """A slider that the result follows as it moves. `help` is plain text, and `format` such as "%d px"."""
    value, stride = _number(key, low, high, default), step or (1 if isinstance(low, int) else 0.01)
    assert value is not None
    format = format or ("%d" if isinstance(low, int) else "%.2f")
    data = {"label": label, "help": help, "value": value, "text": format % value, "default": default}
    parts.slider(key, data | {"range": [low, high, stride], "unit": format.partition(" ")[2]})
    return value


def number(
    label: str,
    key: str,
    low: Number,
    high: Number,
    default: Number | None,
    *,
    help: str,
    placeholder: str | None = None,
    step: Number | None = None,
    disabled: bool = False,
) -> Number | None:
    """A box for a number. With a default of None it may be left empty."""
    value, format = _number(key, low, high, default), "%d" if isinstance(low, int) else "%g"
    binding = bound(key, value, default, (low, high))
    surface().number_input(
        label,
        low,
        high,
        default,
        step,
        format,
        help=help,
        placeholder=placeholder,
        disabled=disabled,
        **binding,
    )
    return value


def seed(default: int = 0) -> int:
    """The seed of a generated scene."""
    return number("Seed", "seed", 0, 999_999, default, help="The same seed always gives the same scene.") or 0


def _one_of(key: str, options: Sequence[str], default: str) -> str:
    named = ", ".join(option[:40] for option in options[:12] if option) + ", …" * (len(options) > 12)
    return settings.read(key, default, lambda text: options[options.index(text)], f"one of {named}")


def choice(
    label: str,
    key: str,
    options: Sequence[str],
    default: str | None = None,
    *,
    help: str,
    menu: bool = False,
    disabled: bool = False,
) -> str:
    """One of a few options, as a row of buttons or as a drop-down `menu`. The first is the default."""
    default = options[0] if default is None else default
    value = _one_of(key, options, default)
    common: dict[str, Any] = bound(key, value, default, options) | {
        "help": help,
        "width": "stretch",
        "disabled": disabled,
    }
    if menu:
        surface().selectbox(label, options, options.index(default), **common)
    else:
        surface().segmented_control(label, options, default=default, required=True, **common)
    return value


def optional_choice(
    label: str, key: str, options: Sequence[str], default: str | None, *, help: str, placeholder: str = "None"
) -> str | None:
    """A menu that may be left empty."""
    value = _one_of(key, ["", *options], default or "") or None
    surface().selectbox(
        label, options, None, placeholder=placeholder, help=help, **bound(key, value, default, options)
    )
    return value


def several(
    label: str,
    key: str,
    options: Sequence[str],
    default: Sequence[str],
    *,
    help: str,
    names: Callable[[str], str] = str,
) -> list[str]:
    """Any of the options, in the order chosen. A link has them as one line of CSV."""

    def spell(chosen: Sequence[str]) -> str:
        csv.writer(line := StringIO()).writerow(chosen)
        return line.getvalue().removesuffix("\r\n")

    def split(text: str) -> list[str]:
        try:
            return list(dict.fromkeys(next(csv.reader(StringIO(text)), [])))
        except csv.Error as error:
            raise ValueError from error

    def parse(text: str) -> str:
        return spell([options[options.index(name)] for name in split(text)])

    among = ", ".join(option[:40] for option in options[:12])
    value = split(settings.read(key, spell(default), parse, f"some of {among}"))
    surface().multiselect(
        label, options, None, names, help=help, **bound(key, value, spell(default), options, spell)
    )
    return value


def stops(label: str, key: str, options: Sequence[str], default: str, *, help: str) -> str:
    """A slider over named stops."""
    value = _one_of(key, options, default)
    data = {"label": label, "help": help, "text": value, "default": default}
    parts.slider(key, data | {"stops": list(options), "value": options.index(value)})
    return value


def tabs(names: Sequence[str], key: str = "view") -> tuple[str, DeltaGenerator]:
    """Tabs. Returns the open one's name and container, so that only it is computed."""
    name = _one_of(key, names, names[0])
    ignored_by_presets(key)
    if is_preview():
        return name, NOWHERE
    st.tabs(names, **bound(key, name, names[0], names))
    # Inside a tab's own panel, Streamlit would walk the whole of a chart at each redraw.
    return name, st.container(key=f"tab_{key}", gap="xsmall")


def toggle(label: str, key: str, default: bool = False, *, help: str) -> bool:
    """A switch."""
    value = settings.read(
        key, default, lambda text: bool(["false", "true"].index(text.lower())), "true or false"
    )
    surface().toggle(label, default, help=help, **bound(key, value, default))
    return value


def hidden(key: str, default: str = "", *, limit: int) -> str:
    """A setting of up to `limit` characters, with no control of its own."""

    def parse(typed: str) -> str:
        if len(typed) > limit:
            raise ValueError
        return typed

    return settings.read(key, default, parse, f"at most {limit} characters")


def text(
    label: str, key: str, default: str, *, help: str, limit: int = 4000, height: int | None = None
) -> str:
    """A box for up to `limit` characters: one line, unless it has a `height`."""
    value = hidden(key, default, limit=limit)
    common: dict[str, Any] = bound(key, value, default) | {"max_chars": limit, "help": help}
    if height:
        surface().text_area(label, default, height, **common)
    else:
        surface().text_input(label, default, **common)
    return value


@dataclass(frozen=True)
class Preset:
    """A scene that makes one `point`. Controls that `values` leaves out go back to their defaults."""

    point: str
    values: Mapping[str, object] = field(default_factory=dict)


def presets(scenes: Mapping[str, Preset]) -> None:
    """A menu of presets. It names the one that the controls match, and says what it shows."""
    if is_preview():
        return
    run, place = current_run(), st.container(key="presets", gap="xxsmall")

    def pick() -> None:
        if name := st.session_state["_preset"]:
            st.session_state["_picked"] = scenes[name].values, name == st.session_state.get("_named")

    def matches(preset: Preset) -> bool:
        return all(
            _same(spelled(preset.values.get(key, usual)), run.values[key])
            for key, usual in run.defaults.items()
        )

    def draw() -> None:
        st.session_state["_preset"] = name = next((n for n, p in scenes.items() if matches(p)), None)
        if name:
            st.session_state["_named"] = name
        place.selectbox(
            "Preset",
            list(scenes),
            index=None,
            key="_preset",
            on_change=pick,
            placeholder="Presets",
            label_visibility="collapsed",
        )
        place.caption(
            scenes[name].point
            if name
            else "These are your own settings. A preset sets them all, to make one point."
        )

    run.pending["_preset"] = draw  # Which preset matches is known only once every control has been read.


def apply_picked_preset(*, has_moved: bool) -> None:
    """Call it before any control is read, and say whether a live part has moved.

    A slider that passes through a preset makes the menu name it, and the browser may send that back
    with the next move, as if it had been picked.
    """
    values, was_named = st.session_state.pop("_picked", (None, False))
    is_echo = (st.session_state.pop("_moved", False) or has_moved) and was_named
    if values is not None and not is_echo:
        settings.replace_all(values)


def _same(first: str, second: str) -> bool:
    try:
        return float(first) == float(second)
    except ValueError:
        return first == second
