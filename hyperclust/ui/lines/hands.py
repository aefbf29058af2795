"""What a hand does to a scene in the plane: draw strokes, and move, add and erase points."""

from collections.abc import Callable

from hyperclust.arrays import Floats, Indices
from hyperclust.datasets import edits, strokes
from hyperclust.ui import controls, frame, settings
from hyperclust.ui.charts import Gesture, Pointer
from hyperclust.ui.state import is_preview, kept, surface

OPENING = "L-800_-700_-50_800 L50_800_800_-700"
MAX_UNDONE = 100
HINTS = {
    "zoom": "",
    "stroke": "Drag on the picture to draw.",
    "outliers": "Drag on the picture to sprinkle outliers.",
    "move": "Drag a point.",
    "add": "Click to add a point.",
    "erase": "Click a point, or sweep over several, to erase them.",
}
_USUAL = {"strokes": OPENING, "edits": ""}


def read_drawing() -> str:
    """The strokes, which can also be typed. The pen is part of a drawing's link on every tab."""
    controls.hidden("pen", "stroke", limit=20)
    controls.ignored_by_presets("pen")
    help = "L is a structure and O a sprinkle; x_y pairs follow."
    return controls.text("Strokes", "strokes", OPENING, limit=strokes.MAX_LENGTH, height=100, help=help)


def read_edits() -> str:
    """The edits, which have no control but the picture."""
    return controls.hidden("edits", limit=strokes.MAX_LENGTH)


def tools(is_drawn: bool, serials: Indices, points: Floats) -> tuple[Pointer | None, str]:
    """The choice of a tool, with Undo and Clear. Returns what the tool does on the picture, and a hint."""
    key, names = ("pen", ["stroke", "outliers", "zoom"]) if is_drawn else ("tool", ["zoom"])
    with frame.toolbar():
        help = "What a drag or a click on the picture does."
        tool = controls.choice("Pointer", key, [*names, "move", "add", "erase"], help=help)
        controls.ignored_by_presets(key)
        _undo_and_clear(is_drawn)

    def stroke(gesture: Gesture) -> None:
        if len(gesture.path) > 1:
            _change(
                "strokes", lambda old: strokes.add_stroke(old, *gesture.path.T, outliers=tool == "outliers")
            )

    def place(gesture: Gesture) -> None:
        serial = gesture.touched[0] if tool == "move" else None
        _change("edits", lambda old: edits.place(old, serial, gesture.path[-1]))

    def erase(gesture: Gesture) -> None:
        _change("edits", lambda old: edits.erase(old, gesture.touched))

    pointers = {
        "zoom": None,
        "move": Pointer("grab", place, (serials, points)),
        "add": Pointer("stroke", place),
        "erase": Pointer("stroke", erase, (serials, points)),
    }
    return pointers.get(tool, Pointer("stroke", stroke)), HINTS[tool]


def _now(key: str) -> str:
    return settings.of_page().values.get(key, _USUAL[key])


def _history() -> list[tuple[dict[str, str], dict[str, str]]]:
    """The strokes and the edits before and after each change."""
    return kept("undo", list)


def _change(key: str, change: Callable[[str], str]) -> None:
    if len(changed := change(_now(key))) > strokes.MAX_LENGTH:
        surface().toast("The picture holds no more changes. Undo or clear to go on.")
    elif changed != _now(key):
        _put({key: changed})


def _put(values: dict[str, str]) -> None:
    before = {key: _now(key) for key in _USUAL}
    for key, value in values.items():
        settings.put(key, value, _USUAL[key])
    if not is_preview():
        _history()[:] = [*_history()[-MAX_UNDONE:], (before, before | values)]


def _undo_and_clear(is_drawn: bool) -> None:
    now, history = {key: _now(key) for key in _USUAL}, _history()
    is_traced = bool(history) and history[-1][1] == now
    last = "strokes" if is_drawn and not now["edits"] else "edits"

    def undo() -> None:
        """Where a link or a preset has made the scene, its last edit or stroke comes off."""
        for key, value in (history.pop()[0] if is_traced else {last: now[last].rpartition(" ")[0]}).items():
            settings.put(key, value, _USUAL[key])

    row = surface().container(key="undo", horizontal=True, gap="xxsmall", width="content", wrap=False)
    row.button("Undo", icon=":material/undo:", disabled=not (is_traced or now[last]), on_click=undo)
    cleared = dict.fromkeys({"edits", "strokes"} if is_drawn else {"edits"}, "")
    row.button("Clear", icon=":material/delete:", disabled=not now[last], on_click=_put, args=(cleared,))
