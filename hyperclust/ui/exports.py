"""What a visitor takes away: a link, the data, the result, the figure and a script."""

from collections.abc import Callable, Mapping
from typing import TypeAlias
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from hyperclust.io.writing import to_csv
from hyperclust.plots.theme import Figure, to_html
from hyperclust.ui.state import current_run

Content: TypeAlias = pd.DataFrame | str | bytes


def share_link() -> str:
    """The page's address with every control spelled out, so that it outlives a change of defaults."""
    return f"{st.context.url or ''}?{urlencode(current_run().values)}"


def download(label: str, file_name: str, make: Callable[[], Content], icon: str) -> None:
    """A button whose file is made on the click. `icon` names a Material symbol."""

    def content() -> str | bytes:
        made = make()
        return to_csv(made) if isinstance(made, pd.DataFrame) else made

    st.download_button(
        label, content, file_name, on_click="ignore", icon=f":material/{icon}:", help=f"Download {file_name}"
    )


def exports(
    *,
    files: Mapping[str, tuple[str, Callable[[], Content]]],
    figure: Figure | None,
    script: str,
    uploaded: bool = False,
) -> None:
    """A row of downloads and the share link. Call it after the last control.

    Args:
        files: For each button's label, a file name and a function that makes the content on a click.
            The function runs in another thread, so it must not use Streamlit.
        figure: Saved as one HTML file that needs no network.
        script: Python that reproduces the run. Put users' text in it with `!r` only.
        uploaded: Whether the data is the visitor's own, which a link cannot hold.
    """
    stem = current_run().title.lower()
    with st.container(horizontal=True, gap="xsmall"):
        with st.popover("Share", icon=":material/link:"):
            held = "every setting, but not your file" if uploaded else "the scene and every setting"
            st.caption(f"This link restores {held}.")
            st.container(key="share").code(share_link(), language=None, wrap_lines=True)
        for label, (file_name, make) in files.items():
            download(label, file_name, make, "table")
        if figure is not None:
            download("Figure", f"{stem}.html", lambda: to_html(figure), "image")
        download("Script", f"reproduce_{stem}.py", lambda: script, "code")
