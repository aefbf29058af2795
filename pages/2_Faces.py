"""Faces under changing light, clustered by the subspaces that they span."""

from hyperclust.ui import frame, view
from hyperclust.ui.faces import inputs, presets, views


def body() -> None:
    side, main = frame.columns(presets.PRESETS)
    with side:
        asked = inputs.read()
    with main:
        view.show_tabs(views.VIEWS, asked)


frame.page("Faces", "One face under any light spans three dimensions, so images vote in fours.", body)
