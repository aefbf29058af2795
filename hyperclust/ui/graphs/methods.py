"""The view of all four methods on one graph."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import hyperclust
from hyperclust.arrays import Indices
from hyperclust.graphs import dense_submatrices, densest_subgraphs
from hyperclust.graphs.densest import labels_of
from hyperclust.io.graph_results import labels_table
from hyperclust.metrics import aligned_labels, f_measure
from hyperclust.plots.networks import methods_figure
from hyperclust.ui import controls, frame
from hyperclust.ui.graphs.cuts import clustering, conductance_slider
from hyperclust.ui.graphs.inputs import Source
from hyperclust.ui.parameters import epsilon_slider

SCRIPT = """\
from hyperclust.affinities.hypergraph import as_adjacency
from hyperclust.graphs import dense_submatrices, densest_subgraphs

print(sparse_cut_clustering(graph, {limit!r}).labels.tolist())
print([group.nodes for group in densest_subgraphs(graph, {count})])
print([(block.rows, block.columns) for block in dense_submatrices(as_adjacency(graph).matrix, {count})])
print(AffinityClustering("precomputed", epsilon={epsilon!r}).fit_predict(graph).tolist())"""


def show(load: Callable[[], Source], settings: DeltaGenerator) -> None:
    with settings:
        epsilon, limit = epsilon_slider(largest=100), conductance_slider()
        count = controls.slider(
            "Groups by flow and blocks",
            "groups",
            1,
            10,
            1,
            help="These two methods find one group at a time.",
        )
    with frame.working():
        source = load()
        groups = source.remember("groups", count, lambda: densest_subgraphs(source.graph, count))
        blocks = source.remember("graph blocks", count, lambda: dense_submatrices(source.pairs.matrix, count))
        size = len(source.graph.nodes)
        found = {
            "Sparse cuts": clustering(source, limit).labels,
            "Densest subgraph (flow)": labels_of([group.indices for group in groups], size),
            "Dense submatrix": labels_of([np.union1d(b.rows, b.columns) for b in blocks], size),
        }
        with frame.messages():
            method = hyperclust.AffinityClustering("precomputed", epsilon=epsilon.value)
            fit = source.remember("affinity", epsilon.value, lambda: method.fit(source.graph))
            epsilon.show(fit.epsilon_)
            found["Affinity method"] = fit.labels_
    coloured = found
    if source.positions is not None:
        reference = found["Sparse cuts"] if source.truth is None else source.truth
        coloured = {name: aligned_labels(reference, labels) for name, labels in found.items()}
    figure = methods_figure(source.pairs, coloured, source.positions, stacked=frame.narrow())
    frame.chart(figure, "methods")
    st.table(pd.DataFrame([_summary(source, labels) for labels in found.values()], index=list(found)))
    st.caption(
        r"Flow maximizes $w(S)/|S|$, which favours large sets. The affinity method maximizes about "
        r"$w(S)/|S|^2$, the share of pairs joined, which favours tight ones. Cuts look for few edges "
        "*between* groups, and place every node. Grey nodes are in no group."
    )
    source.explain()
    source.offer(
        figure,
        lambda: labels_table(source.graph.nodes, found),
        "AffinityClustering, sparse_cut_clustering",
        SCRIPT.format(limit=limit.value, count=count, epsilon=epsilon.value),
    )


def _summary(source: Source, labels: Indices) -> dict[str, str]:
    """A method's row of the table."""
    sizes = np.bincount(labels[labels >= 0], minlength=1)
    graph = source.graph
    low, high = (
        pick.reduceat(labels[graph.vertices], graph.offsets[:-1]) for pick in (np.minimum, np.maximum)
    )
    within = (low == high) & (low >= 0)
    inner = np.bincount(low[within], graph.weights[within], len(sizes))
    tightness = inner / np.maximum(sizes * (sizes - 1) / 2, 1)
    row = {
        "Groups": f"{np.count_nonzero(sizes):,}",
        "Nodes placed": f"{sizes.sum():,}",
        "Best weight per node": f"{(inner / np.maximum(sizes, 1)).max():.3g}",
        "Best weight per pair": f"{tightness.max():.3g}",
    }
    return row | ({} if source.truth is None else {"F": f"{f_measure(source.truth, labels):.2f}"})
