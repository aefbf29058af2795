"""The view of recursive sparse cuts."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hyperclust.graphs import CutClustering, sparse_cut_clustering
from hyperclust.io.graph_results import labels_table
from hyperclust.metrics import f_measure
from hyperclust.plots.recursion import recursion_figure
from hyperclust.ui import controls, frame
from hyperclust.ui.graphs.inputs import Source
from hyperclust.ui.parameters import AutoSlider

MAX_STEPS = 200


def conductance_slider() -> AutoSlider:
    return AutoSlider(
        "Max conductance",
        "conductance",
        [f"{hundredths / 100:g}" for hundredths in (*range(1, 30), *range(30, 51, 5))],
        "auto",
        help=r"A cluster $W$ splits if a part $S$ has $\mathrm{cut}(S, W \setminus S)/d(S)$ at most this. "
        "On *auto*, splitting stops where the clusters best explain the graph; "
        "the same number set by hand goes on to make every cut that it allows.",
        describe=lambda limit: f"cuts up to {limit:.3g}",
        highest=1,
    )


def clustering(source: Source, limit: AutoSlider) -> CutClustering:
    result = source.remember("cuts", limit.value, lambda: sparse_cut_clustering(source.pairs, limit.value))
    limit.show(result.max_conductance)
    return result


def show(load: Callable[[], Source], settings: DeltaGenerator) -> None:
    with settings:
        limit = conductance_slider()
    with frame.working():
        source = load()
        result = clustering(source, limit)
    with st.container() if frame.narrow() else settings:
        # Parting hundreds of unconnected pieces, which comes first, is not worth stepping through.
        first = max(next((at for at, split in enumerate(result.splits) if split.cut_weight), 0) - 1, 0)
        stops = [*map(str, sorted({0, *range(len(result.splits))[first : first + MAX_STEPS]})), "all"]
        stop = st.select_slider(
            "Splits shown",
            stops,
            "all",
            key="step",
            bind="query-params",
            help="Step through the recursion, one split at a time.",
        )
        controls.record("step", stop, "all", "one of the slider's stops")
    steps = None if stop == "all" else int(stop)
    figure = recursion_figure(source.pairs, result, steps, source.positions, stacked=frame.narrow())
    frame.chart(figure, "cuts")
    facts: dict[str, object] = {
        "Clusters": f"{result.labels.max() + 1:,}",
        "Weight cut": f"{result.cut_weight:.5g}",
        "Bound": f"{result.bound:.5g}",
    }
    frame.facts(
        facts | ({} if source.truth is None else {"F": f"{f_measure(source.truth, result.labels):.2f}"})
    )
    st.caption(
        "The vertices of a cluster are sorted along an eigenvector, and each place to cut that order is "
        "tried. The red dot is the cut taken, after single vertices have moved to their better side; its "
        "edges are red in a drawn graph. Every vertex ends in some cluster, outliers too."
    )
    source.explain(result.notes)
    source.offer(
        figure,
        lambda: labels_table(result.nodes, {"cluster": result.labels}),
        "sparse_cut_clustering",
        f"labels = sparse_cut_clustering(graph, {limit.value!r}).labels\nprint(labels.tolist())",
    )
