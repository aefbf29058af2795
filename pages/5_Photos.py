"""Lines, circles and ellipses in one photograph; planes and moving objects in two."""

from hyperclust.ui import frame, view
from hyperclust.ui.photos import inputs, presets, views


def body() -> None:
    side, main = frame.columns(presets.PRESETS)
    with side:
        asked = inputs.read()
    with main:
        if isinstance(asked, inputs.EdgeInputs):
            view.show_tabs(views.ONE_VIEW, asked)
        else:
            view.show_tabs(views.TWO_VIEWS, asked)


frame.page("Photos", "Lines, circles and ellipses in one photo. Planes and moving objects in two.", body)
