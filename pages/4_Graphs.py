"""Dense groups in graphs, hypergraphs and matrices."""

from hyperclust.ui import controls, frame, view
from hyperclust.ui.graphs import inputs, presets, views


def body() -> None:
    side, main = frame.columns()
    with main:
        name, tab = frame.tabs(views.NAMES)  # The controls depend on the view.
    of_graph = name in views.OF_GRAPHS
    with side:
        # Of the presets that fit the controls in view, the first is named.
        controls.presets(presets.PRESETS | presets.TOPICS if of_graph else presets.TOPICS | presets.PRESETS)
        method = controls.group()
        controls.section("Data")
        asked = inputs.read_graph_inputs() if of_graph else inputs.read_matrix_inputs()
    with method:
        controls.section("Method")
    with tab:
        if isinstance(asked, inputs.GraphInputs):
            view.show(views.OF_GRAPHS[name](asked, method))
        else:
            view.show(views.submatrix(asked, method))


frame.page("Graphs", "Three meanings of a dense group, and the affinity method beside them.", body)
