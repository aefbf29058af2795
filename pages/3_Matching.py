"""Contour matching under an unknown affine map."""

from hyperclust.ui import frame, view
from hyperclust.ui.matching import inputs, presets, views


def body() -> None:
    side, main = frame.columns(presets.PRESETS)
    with side:
        asked = inputs.read()
    with main:
        view.show_tabs(views.VIEWS, asked)


frame.page("Matching", "Which point is which, after a shape has been turned, stretched and sheared?", body)
