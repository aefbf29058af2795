"""Lines and other shapes among outliers."""

from hyperclust.ui import frame, view
from hyperclust.ui.lines import inputs, presets, views


def body() -> None:
    side, main = frame.columns(presets.PRESETS)
    with side:
        asked = inputs.read()
    with main:
        view.show_tabs(views.of(asked), asked)


frame.page(
    "Lines",
    "Any two points lie on a line, so triplets vote; other shapes take more. Outliers join nothing.",
    body,
)
