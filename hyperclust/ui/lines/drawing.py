"""Drawing with the mouse. A chart reports nothing of empty space but a lasso's path, so that is the pen."""

import streamlit as st

from hyperclust.datasets.strokes import MAX_LENGTH, add_stroke
from hyperclust.plots.theme import INK, Figure
from hyperclust.ui import controls, frame

OPENING = "L-800_-700_-50_800 L50_800_800_-700"


def drawing_controls() -> str:
    """The pen, undo and clear. Returns the drawing."""
    controls.choice(
        "Pen",
        "pen",
        ["stroke", "outliers"],
        help="Drag on the picture to lay down a structure, or to sprinkle outliers.",
    )
    buttons = st.container(horizontal=True, gap="xsmall")
    with st.expander("The drawing as text"):
        drawing = controls.text(
            "Strokes",
            "strokes",
            OPENING,
            limit=MAX_LENGTH,
            help="L is a structure and O a sprinkle; x_y pairs follow.",
        )
    for label, icon, left in (("Undo", "undo", drawing.rpartition(" ")[0]), ("Clear", "delete", "")):
        buttons.button(
            label,
            icon=f":material/{icon}:",
            width="stretch",
            disabled=not drawing,
            on_click=st.session_state.update,
            args=({"strokes": left},),
        )
    return drawing


def canvas(figure: Figure, key: str) -> None:
    """Draw a figure of the square [-1, 1]² on which a drag adds a stroke."""

    def add() -> None:
        for path in st.session_state[key]["selection"]["lasso"][-1:]:
            outliers = st.session_state["pen"] == "outliers"
            longer = add_stroke(st.session_state["strokes"], path["x"], path["y"], outliers=outliers)
            if len(longer) <= MAX_LENGTH:
                st.session_state["strokes"] = longer
            else:
                st.toast("The drawing is full. Undo or clear to go on.")

    layout = figure["layout"]
    edge = {"range": [-1.15, 1.15], "constrain": "domain", "showline": True, "mirror": True, "linecolor": INK}
    square = {name: layout[name] | edge for name in ("xaxis", "yaxis")}
    square["legend"] = layout["legend"] | {"y": 1.02, "x": 0.5, "xanchor": "center"}
    # Plotly offers its lasso only while a chart has a point to select.
    anchor = {"x": [0], "y": [0], "mode": "markers", "opacity": 0, "hoverinfo": "skip", "showlegend": False}
    drawable = {"data": [*figure["data"], anchor], "layout": layout | square | {"dragmode": "lasso"}}
    frame.chart(drawable, key, on_select=add, selection_mode="lasso")
    st.caption("Drag on the picture to draw.")
