"""How a visitor's table is read: the choices that can be changed, and the table as it was understood."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from streamlit.delta_generator import DeltaGenerator

from hyperclust.io.records import sheet_titles
from hyperclust.io.tables import DELIMITERS, Choices, is_workbook
from hyperclust.io.text import naming_file
from hyperclust.ui import controls, settings
from hyperclust.ui.state import is_preview, plain, remember, surface
from hyperclust.ui.uploads import Upload

ENCODINGS = (
    *(
        "utf-8",
        "utf-16-le",
        "utf-16-be",
        "mac-roman",
        "cp437",
        "cp850",
        "iso-8859-2",
        "iso-8859-15",
        "koi8-r",
    ),
    *(f"windows-{page}" for page in range(1250, 1259)),
    *("cp874", "shift_jis", "euc-jp", "gb18030", "big5", "euc-kr"),
)
SHOWN_ROWS, SHOWN_COLUMNS = 5, 30


@dataclass(frozen=True)
class Reading:
    """What the visitor has chosen, and the fold that the controls stand in."""

    choices: Choices
    fold: DeltaGenerator

    @property
    def code(self) -> str:
        """Further arguments for a reader in a script."""
        return "".join(f", {name}={value!r}" for name, value in self.choices.items())

    def show(self, cells: pd.DataFrame | None, notes: Sequence[str]) -> None:
        """The top of the table, under the controls. A note on the sheet or the encoding stays in sight."""
        if is_preview():
            return
        for note in notes:
            is_urgent = note.startswith("Sheet") or "UTF-8" in note or "apostrophe" in note
            (surface() if is_urgent else self.fold).caption(
                plain(note.replace(" (--encoding)", " under How it is read"))
            )
        if cells is not None:
            self.fold.dataframe(cells.iloc[:SHOWN_ROWS, :SHOWN_COLUMNS].astype(str).rename_axis("row"))


def ask(file: Upload, role: str = "", *, is_text: bool = True) -> Reading:
    """Draw the controls for reading this file. `role` tells two files of one page apart."""
    keys = {name: f"{role}_{name}".lstrip("_") for name in ("sheet", "header", "delimiter", "encoding")}
    settings.of_page().lasting.update(keys.values())
    settings.reset_with(file.id, *keys.values())
    choices, fold = Choices(), controls.fold("How it is read")
    if not is_text:
        return Reading(choices, fold)

    def menu(label: str, name: str, options: Sequence[str], help: str) -> str | None:
        return controls.optional_choice(label, keys[name], options, None, help=help, placeholder="Automatic")

    with fold:
        if is_workbook(file.data):
            with naming_file(file.name):
                titles = remember(f"{role} sheets", file.id, lambda: sheet_titles(file.data), keep=1)
            choices["sheet"] = menu(
                "Sheet", "sheet", titles, "By default, the visible one with the most in it."
            )
        else:
            choices["delimiter"] = menu(
                "Delimiter", "delimiter", list(DELIMITERS), "What stands between cells."
            )
            choices["encoding"] = menu(
                "Encoding", "encoding", ENCODINGS, "UTF and Windows-1252 are recognized."
            )
        help = "The row that names the columns, as a spreadsheet numbers it. With 0 there is none."
        choices["header"] = controls.number(
            "Header row", keys["header"], 0, 10_000, None, help=help, placeholder="Automatic"
        )
    return Reading({name: value for name, value in choices.items() if value is not None}, fold)  # type: ignore[arg-type]
