"""Dense groups in graphs, hypergraphs and matrices."""

import streamlit as st

from hyperclust.ui import controls, frame
from hyperclust.ui.controls import Preset
from hyperclust.ui.graphs import cuts, flow, methods, submatrix
from hyperclust.ui.graphs.inputs import graph_controls

CUTS, SUBMATRIX, FLOW, METHODS = VIEWS = ("Sparse cuts", "Dense submatrix", "Flow", "All methods")
PRESETS = {
    "Four communities": Preset("Few edges join the communities, so sparse cuts part them.", {"view": CUTS}),
    "The karate club": Preset(
        "One cut foretells how the club broke up, for all members but one.",
        {"view": CUTS, "graph": "Karate club"},
    ),
    "The lecture's network": Preset(
        "Small enough to follow each arc. Move λ to meet all three types of cut.",
        {"view": FLOW, "graph": "Krackhardt's kite"},
    ),
    "A tight group that flow misses": Preset(
        "The large, loose community has more edges per node, so flow takes it. "
        "The affinity method finds the small one, in which every pair is joined.",
        {"view": METHODS, "count": 1, "size": 40, "inside": 0.4, "outliers": 20, "clique": 8},
    ),
    "Pure noise": Preset(
        "Even a random graph has a densest subgraph: an optimum is not yet a community.",
        {"view": METHODS, "count": 0, "outliers": 80, "between": 0.1},
    ),
    "Failure: a threshold too high": Preset(
        "Each cut makes the next ones cheaper, and the communities shatter.",
        {"view": CUTS, "conductance": "0.35"},
    ),
}
TOPICS = {
    "Topics in sentences": Preset(
        "Sentences on one topic share their words, and so form a dense block. Type your own.",
        {"view": SUBMATRIX},
    )
}

with frame.page("Graphs", "Three meanings of a dense group, and the affinity method beside them."):
    side, main = frame.columns()
    with main:
        view, tab = frame.views(VIEWS)
    with side:
        # Of the presets that fit the controls in view, the first is named.
        controls.presets(TOPICS | PRESETS if view == SUBMATRIX else PRESETS | TOPICS)
        controls.section("Method")
        settings = st.container()
        controls.section("Data")
        if view == SUBMATRIX:
            load_matrix = submatrix.matrix_controls(graph_controls)
        else:
            load_graph = graph_controls()
    with tab, frame.messages():
        if view == SUBMATRIX:
            submatrix.show(load_matrix, settings)
        else:
            {CUTS: cuts.show, FLOW: flow.show, METHODS: methods.show}[view](load_graph, settings)
