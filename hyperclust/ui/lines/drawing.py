"""Drawing with the mouse. A chart reports nothing of empty space but a lasso's path, so that is the pen."""

from collections.abc import Sequence

import streamlit as st

from hyperclust.datasets.strokes import MAX_LENGTH, add_stroke
from hyperclust.plots.theme import INK, Figure
from hyperclust.ui import controls, settings
from hyperclust.ui.charts import Chart
from hyperclust.ui.state import current_run

OPENING = "L-800_-700_-50_800 L50_800_800_-700"


def drawing_controls() -> str:
    """The pen, undo and clear. Returns the drawing."""
    help = "Drag on the picture to lay down a structure, or to sprinkle outliers."
    controls.choice("Pen", "pen", ["stroke", "outliers"], help=help)
    buttons = st.container(horizontal=True, gap="xsmall")
    with st.expander("The drawing as text"):
        help = "L is a structure and O a sprinkle; x_y pairs follow."
        drawing = controls.text("Strokes", "strokes", OPENING, limit=MAX_LENGTH, height=100, help=help)
    # Undo takes off the last stroke, or from an empty picture the last Clear.
    cleared: list[str] = st.session_state.setdefault("_cleared", [])

    def undo() -> None:
        settings.put("strokes", drawing.rpartition(" ")[0] if drawing else cleared.pop(), OPENING)

    def clear() -> None:
        cleared[:] = [*cleared[-20:], drawing]
        settings.put("strokes", "")

    buttons.button(
        "Undo", icon=":material/undo:", width="stretch", disabled=not (drawing or cleared), on_click=undo
    )
    buttons.button("Clear", icon=":material/delete:", width="stretch", disabled=not drawing, on_click=clear)
    return drawing


def canvas(figure: Figure) -> Chart:
    """A figure of the square [-1, 1]² on which a drag adds a stroke."""
    values = current_run().values

    def add(x: Sequence[float], y: Sequence[float]) -> None:
        longer = add_stroke(values["strokes"], x, y, outliers=values["pen"] == "outliers")
        if len(longer) <= MAX_LENGTH:
            settings.put("strokes", longer)
        else:
            st.toast("The drawing is full. Undo or clear to go on.")

    layout = figure["layout"]
    edge = {"range": [-1.15, 1.15], "constrain": "domain", "showline": True, "mirror": True, "linecolor": INK}
    square = {name: layout[name] | edge for name in ("xaxis", "yaxis")}
    square["legend"] = layout["legend"] | {"y": 1.02, "x": 0.5, "xanchor": "center"}
    # Plotly offers its lasso only while a chart has a point to select.
    anchor = {"x": [0], "y": [0], "mode": "markers", "opacity": 0, "hoverinfo": "skip", "showlegend": False}
    drawable = {"data": [*figure["data"], anchor], "layout": layout | square | {"dragmode": "lasso"}}
    return Chart("main", drawable, on_stroke=add)
