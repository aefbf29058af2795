"""A visitor's files. They are kept apart from the widget that took them, until replaced or removed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from hyperclust.display import counted
from hyperclust.ui import settings
from hyperclust.ui.state import current_run, forget_results, is_preview, kept, plain

MAX_LISTED = 6


@dataclass(frozen=True)
class Upload:
    """A file, and an `id` that no other upload has."""

    name: str
    data: bytes = field(repr=False)
    id: str


@dataclass
class _Shelf:
    files: dict[str, Upload] = field(default_factory=dict)
    # An uploader cannot be emptied, so a new one takes its place after each upload.
    turn: int = 0


def one_file(label: str, slot: str, types: Sequence[str] | None = None, *, help: str) -> Upload | None:
    """An uploader, and the file last given to it. `slot` is its name among all pages."""
    return next(iter(files(label, slot, types, help=help, many=False)), None)


def files(
    label: str, slot: str, types: Sequence[str] | None, *, help: str, many: bool = True, folder: bool = False
) -> list[Upload]:
    """An uploader to which files are added, and all that it has been given."""
    shelf = kept(f"upload: {slot}", _Shelf)
    if is_preview():
        return list(shelf.files.values())
    key = f"_{slot}_{shelf.turn}_{folder}"

    def take() -> None:
        given, context = st.session_state[key], get_script_run_ctx()
        for file in given if many else filter(None, [given]):
            shelf.files = (shelf.files if many else {}) | {
                file.name: Upload(file.name, file.getvalue(), file.file_id)
            }
            if context:  # Streamlit would keep its own copy of a replaced file until the visitor leaves.
                context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
        shelf.turn += 1
        current_run().visitor.uploads += 1
        settings.of_page().refusals.clear()

    def remove(names: list[str]) -> None:
        shelf.files = {name: file for name, file in shelf.files.items() if name not in names}
        forget_results()

    st.file_uploader(
        label,
        types,
        accept_multiple_files="directory" if folder else many,
        key=key,
        on_change=take,
        help=f"{help} Only you see it, and it stays until you replace it or leave.",
    )
    groups: dict[str, list[str]] = {}
    for name in shelf.files:
        groups.setdefault(name.split("/")[0], []).append(name)
    if len(groups) > MAX_LISTED:
        groups = {counted(len(shelf.files), "file"): list(shelf.files)}
    for place, (title, names) in enumerate(groups.items()):
        row = st.container(horizontal=True, vertical_alignment="center", wrap=False)
        row.caption(f":material/draft: {plain(title)}")
        row.button("Remove", key=f"_remove_{slot}_{place}", type="tertiary", on_click=remove, args=(names,))
    return list(shelf.files.values())
