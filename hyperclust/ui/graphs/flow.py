"""The view of the densest subgraph by maximum flow."""

from collections.abc import Callable

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hyperclust.graphs import densest_subgraph
from hyperclust.graphs.densest import labels_of
from hyperclust.graphs.lecture import bisect, minimum_cut
from hyperclust.io.graph_results import groups_table
from hyperclust.plots.flow import flow_figure
from hyperclust.plots.networks import network_figure
from hyperclust.ui import frame
from hyperclust.ui.graphs.inputs import Source
from hyperclust.ui.parameters import AutoSlider

# The lecture's search cuts the whole network two dozen times, where `densest_subgraph` cuts a core once.
MAX_TAUGHT_EDGES = 200_000
MEANINGS = {
    1: "**Type 1:** cutting all the source's arcs is cheapest, so no set has more than λ weight per vertex.",
    2: "**Type 2:** cutting all the sink's arcs is cheapest: λ is so low that every vertex is worth keeping.",
    3: "**Type 3:** the cut pays λ for each blue vertex and the weight of each grey edge. That is no more "
    "than the total weight, so the blue vertices hold at least λ weight each.",
}


def show(load: Callable[[], Source], settings: DeltaGenerator) -> None:
    with frame.working("Cutting the network"):
        source = load()
        best = source.remember("densest", (), lambda: densest_subgraph(source.graph))
        facts: dict[str, object] = {"Best density": f"{best.density:.5g}", "Its vertices": len(best.nodes)}
        if len(source.graph.weights) > MAX_TAUGHT_EDGES:
            figure = network_figure(source.pairs, labels_of([best.indices], len(source.graph.nodes)))
            meaning = f"The flow network is shown for graphs of up to {MAX_TAUGHT_EDGES:,} edges."
        else:
            with st.container() if frame.narrow() else settings:
                level = _level(best.density)
            cut = minimum_cut(source.graph, level)
            search = source.remember("search", (), lambda: bisect(source.graph))
            drawing = network_figure(source.pairs, cut.vertices - 1, source.positions)
            figure = flow_figure(source.graph, cut, search, drawing, stacked=frame.narrow())
            facts |= {
                "Cut type": cut.kind,
                "Capacity": f"{cut.capacity:.5g}",
                "Total weight": f"{cut.total:.5g}",
            }
            meaning = f"{MEANINGS[cut.kind]} The arcs that are cut are red."
    frame.chart(figure, "flow")
    frame.facts(facts)
    st.caption(meaning)
    source.explain()
    code = "group = densest_subgraph(graph)\nprint(group.nodes, group.density)"
    source.offer(figure, lambda: groups_table([best]), "densest_subgraph", code)


def _level(optimum: float) -> float:
    slider = AutoSlider(
        "λ (density asked for)",
        "lambda",
        [f"{level:.3g}" for level in optimum * np.arange(1, 46) / 32],
        "auto",
        help=r"The capacity of each arc to the sink. A cut below the total weight shows a set with "
        r"$w(S)/|S| > \lambda$. On *auto* it is the highest λ that still finds one.",
        describe=lambda level: f"λ = {level:.4g}",
        highest=1000 * optimum,
    )
    slider.show(optimum)
    # At the optimum two cuts tie, and rounding must not tip it to the empty one.
    return optimum * (1 - 1e-12) if slider.value == "auto" else slider.value
