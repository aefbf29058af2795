"""The Graphs page's views. Each draws its method's controls in the place that it is given."""

from collections.abc import Mapping
from io import BytesIO

import numpy as np
import pandas as pd
import scipy.io
from streamlit.delta_generator import DeltaGenerator

from hyperclust import AffinityClustering
from hyperclust.arrays import Indices
from hyperclust.display import counted
from hyperclust.errors import InputError
from hyperclust.graphs import (
    CutClustering,
    dense_submatrices,
    densest_subgraph,
    densest_subgraphs,
    sparse_cut_clustering,
)
from hyperclust.graphs.densest import labels_of
from hyperclust.graphs.lecture import bisect, minimum_cut
from hyperclust.io.graph_results import blocks_table, cut_table, groups_table, labels_table
from hyperclust.io.hif import to_hif
from hyperclust.metrics import f_measure
from hyperclust.plots.blocks import blocks_figure
from hyperclust.plots.flow import flow_figure
from hyperclust.plots.mosaic import mosaic
from hyperclust.plots.networks import methods_figure, network_figure
from hyperclust.plots.recursion import recursion_panels
from hyperclust.ui import controls, frame, settings
from hyperclust.ui.charts import Chart
from hyperclust.ui.colours import kept_colours
from hyperclust.ui.fitting import F_NOTE, measure, quality
from hyperclust.ui.graphs.inputs import GraphInputs, MatrixInputs
from hyperclust.ui.graphs.presets import CUTS, FLOW, METHODS, SUBMATRIX
from hyperclust.ui.parameters import AutoSlider, epsilon_slider
from hyperclust.ui.state import plain, remember
from hyperclust.ui.view import Table, View, printed, script

NAMES = (CUTS, SUBMATRIX, FLOW, METHODS)
MAX_STEPS = 200
MAX_LISTED = 60
# The lecture's search cuts the whole network two dozen times, where `densest_subgraph` cuts a core once.
MAX_TAUGHT_EDGES = 200_000
MEANINGS = {
    1: "**Type 1:** cutting all the source's arcs is cheapest, so no set has more than λ weight per vertex.",
    2: "**Type 2:** cutting all the sink's arcs is cheapest: λ is so low that every vertex is worth keeping.",
    3: "**Type 3:** the cut pays λ for each blue vertex and the weight of each grey edge. That is no more "
    "than the total weight, so the blue vertices hold at least λ weight each.",
}


def _view(
    inputs: GraphInputs,
    charts: list[Chart],
    result: pd.DataFrame,
    code: str,
    note: str,
    facts: Mapping[str, object],
    *,
    tables: tuple[Table, ...] = (),
    warnings: tuple[str, ...] = (),
) -> View:
    """A view of a graph, whose `code` goes on from `graph`. It says how the graph was read and drawn."""
    graph = inputs.graph
    reading = [
        f"{counted(len(graph.nodes), 'node')} and {counted(len(graph.weights), 'edge')}.",
        *inputs.pairs.notes,
    ]
    if inputs.positions is None:
        reading.append(
            "Too large to draw, so it is shown as its adjacency matrix, sorted by group: "
            "stronger cells hold more edges, and small groups are enlarged."
        )
    elif len(weights := inputs.pairs.weights) and np.ptp(weights):
        reading.append(f"A wider edge weighs more, from {weights.min():.3g} to {weights.max():.3g}.")
    return View(
        charts,
        {"Data": ("graph.hif.json", lambda: to_hif(graph)), "Result": ("groups.csv", lambda: result)},
        script(inputs.code, code),
        facts,
        warnings=warnings,
        notes=[note, plain(" ".join(reading))],
        tables=tables,
        uploaded=bool(inputs.file_id),
    )


def _cuts(inputs: GraphInputs) -> tuple[CutClustering, str]:
    """The conductance slider, the recursion at its value, and Python that sets `cuts` to that."""
    limit = AutoSlider(
        "Max conductance",
        "conductance",
        [f"{hundredths / 100:g}" for hundredths in (*range(1, 30), *range(30, 51, 5))],
        help="A cluster splits if it has a part that is only loosely tied to the rest: the weight cut, over "
        "the part's sum of degrees, is at most this. On auto, splitting stops where the clusters best "
        "explain the graph; the same number set by hand goes on to make every cut that it allows.",
        describe=lambda limit: f"cut off a part if at most {100 * limit:.3g}% of its ties lead out",
        highest=1,
    )
    result = inputs.remember("cuts", limit.value, lambda: sparse_cut_clustering(inputs.pairs, limit.value))
    limit.used = result.max_conductance
    limit.trace_behind(
        measure(inputs.truth),
        (inputs.code, inputs.file_id),
        lambda moved: quality(inputs.truth, sparse_cut_clustering(inputs.pairs, moved).labels),
    )
    return (
        result,
        f"from hyperclust import sparse_cut_clustering\ncuts = sparse_cut_clustering(graph, {limit.value!r})",
    )


def cuts(inputs: GraphInputs, method: DeltaGenerator) -> View:
    """The recursion after any number of splits."""
    with method:
        result, code = _cuts(inputs)
    settings.reset_with(code, "step")
    # Parting hundreds of unconnected pieces, which comes first, is not worth stepping through.
    first = max(next((at for at, split in enumerate(result.splits) if split.cut_weight), 0) - 1, 0)
    stops = [*map(str, sorted({0, *range(len(result.splits))[first : first + MAX_STEPS]})), "all"]
    with method:
        stop = controls.stops(
            "Splits shown", "step", stops, "all", help="Step through the recursion, one split at a time."
        )
    steps = len(result.splits) if stop == "all" else int(stop)
    made, labels = result.splits[:steps], result.labels if stop == "all" else result.labels_after(steps)
    like = kept_colours((inputs.code, inputs.file_id), result.labels, inputs.truth)
    whole, parts = recursion_panels(inputs.pairs, result, steps, inputs.positions, like=like)
    # Apart, the graph can follow a slider without waiting for the three small plots.
    network, details = (mosaic(panels, height=470, stacked=frame.narrow()) for panels in ([whole], parts))
    facts: dict[str, object] = {
        "Clusters": len(np.unique(labels)),
        "Weight cut": f"{sum(split.cut_weight for split in made):.5g}",
        "Bound": f"{result.max_conductance * sum(split.volume for split in made):.5g}",
    }
    return _view(
        inputs,
        [Chart("cuts", network, across=2), Chart("splits", details, across=2)],
        labels_table(result.nodes, {"cluster": labels}),
        f"{code}\n"
        f'print("cluster", *cuts.{"labels" if stop == "all" else f"labels_after({steps})"}, sep="\\n")',
        "The vertices of a cluster are sorted along an eigenvector, and each place to cut that order is "
        "tried. The red dot is the cut taken, after single vertices have moved to their better side; its "
        "edges are red in a drawn graph. The bound is the limit times the sum of degrees of each part cut "
        "off. Every vertex ends in some cluster, outliers too. "
        + F_NOTE * (inputs.truth is not None)
        + plain(" ".join(note for note in result.notes if note not in inputs.pairs.notes)),
        facts | ({} if inputs.truth is None else {"F": f"{f_measure(inputs.truth, labels):.2f}"}),
    )


def flow(inputs: GraphInputs, method: DeltaGenerator) -> View:
    """The minimum cut at one λ, and the densest subgraph."""
    graph = inputs.graph
    best = inputs.remember("densest", (), lambda: densest_subgraph(graph))
    facts: dict[str, object] = {"Best density": f"{best.density:.5g}"}
    if len(graph.weights) > MAX_TAUGHT_EDGES:
        return _view(
            inputs,
            [Chart("flow", network_figure(inputs.pairs, labels_of([best.indices], len(graph.nodes))))],
            groups_table([best]),
            "from hyperclust import densest_subgraph\nfrom hyperclust.io.graph_results import groups_table\n"
            + printed("groups_table([densest_subgraph(graph)])"),
            f"The flow network is shown for graphs of up to {MAX_TAUGHT_EDGES:,} edges.",
            facts | {"Vertices marked": len(best.nodes)},
        )
    with method:
        level = _level(best.density)
    cut = inputs.remember("cut", level, lambda: minimum_cut(graph, level))
    search = inputs.remember("search", (), lambda: bisect(graph))
    drawing = network_figure(inputs.pairs, cut.vertices - 1, inputs.positions)
    facts |= {"Vertices marked": int(cut.vertices.sum()), "Their density": f"{cut.density:.5g}"}
    return _view(
        inputs,
        [Chart("flow", flow_figure(graph, cut, search, drawing, stacked=frame.narrow()))],
        cut_table(graph.nodes, cut),
        "from hyperclust.graphs.lecture import minimum_cut\n"
        "from hyperclust.io.graph_results import cut_table\n"
        + printed(f"cut_table(graph.nodes, minimum_cut(graph, {level!r}))"),
        f"{MEANINGS[cut.kind]} The arcs that are cut are red. The densest set has {len(best.nodes):,} "
        f"vertices.",
        facts | {"Cut type": cut.kind, "Capacity": f"{cut.capacity:.5g}", "Total weight": f"{cut.total:.5g}"},
    )


def _level(optimum: float) -> float:
    slider = AutoSlider(
        "λ (density asked for)",
        "lambda",
        [f"{level:.3g}" for level in optimum * np.arange(1, 46) / 32],
        help="The capacity of each arc to the sink. A cut below the total weight shows a set with more than "
        "λ edge weight per vertex. On auto it is the highest λ that still finds one.",
        describe=lambda level: f"is there a set with over {level:.4g} edges per vertex?",
        highest=1000 * optimum,
    )
    slider.used = optimum
    # At the optimum two cuts tie, and rounding must not tip it to the empty one.
    return float(optimum) * (1 - 1e-12) if slider.value == "auto" else slider.value


_METHODS_SCRIPT = """import numpy as np
import pandas as pd
from hyperclust.affinities.hypergraph import as_adjacency
from hyperclust.graphs import dense_submatrices, densest_subgraphs
from hyperclust.graphs.densest import labels_of
groups, blocks = densest_subgraphs(graph, {count}), dense_submatrices(as_adjacency(graph).matrix, {count})
found = {{
    "Sparse cuts": cuts.labels,
    "Densest subgraph (flow)": labels_of([group.indices for group in groups], len(graph.nodes)),
    "Dense submatrix": labels_of([np.union1d(b.rows, b.columns) for b in blocks], len(graph.nodes)),
}}
"""


def methods(inputs: GraphInputs, method: DeltaGenerator) -> View:
    """All four methods on one graph."""
    graph, size = inputs.graph, len(inputs.graph.nodes)
    with method:
        epsilon, (parts, code) = epsilon_slider(min(size, 100)), _cuts(inputs)
        help = "These two methods find one group at a time."
        count = controls.slider("Groups by flow and blocks", "groups", 1, 10, 1, help=help)
    groups = inputs.remember("groups", count, lambda: densest_subgraphs(graph, count))
    blocks = inputs.remember("graph blocks", count, lambda: dense_submatrices(inputs.pairs.matrix, count))
    found = {
        "Sparse cuts": parts.labels,
        "Densest subgraph (flow)": labels_of([group.indices for group in groups], size),
        "Dense submatrix": labels_of([np.union1d(b.rows, b.columns) for b in blocks], size),
    }
    code += f"\n{_METHODS_SCRIPT.format(count=count)}"
    refusal: tuple[str, ...] = ()
    epsilon.trace_behind(
        measure(inputs.truth),
        (inputs.code, inputs.file_id),
        lambda moved: quality(
            inputs.truth, AffinityClustering("precomputed", epsilon=moved).fit_predict(graph)
        ),
    )
    try:
        model = AffinityClustering("precomputed", epsilon=epsilon.value)
        model = inputs.remember("affinity", epsilon.value, lambda: model.fit(graph))
        epsilon.used, found["Affinity method"] = model.epsilon_, model.labels_
        code += "from hyperclust import AffinityClustering\n"
        code += (
            f'found["Affinity method"] = AffinityClustering("precomputed", '
            f"epsilon={epsilon.value!r}).fit_predict(graph)\n"
        )
    except InputError as error:
        refusal = (f"The affinity method is left out. {error}",)
    like = (
        kept_colours((inputs.code, inputs.file_id), parts.labels, None)
        if inputs.truth is None
        else inputs.truth
    )
    rows = [{"Method": name} | _summary(inputs, labels) for name, labels in found.items()]
    return _view(
        inputs,
        [
            Chart(
                "methods",
                methods_figure(inputs.pairs, found, inputs.positions, like=like, stacked=frame.narrow()),
            )
        ],
        labels_table(graph.nodes, found),
        code + printed("pd.DataFrame(found)"),
        r"Flow maximizes $w(S)/|S|$, which favours large sets. The affinity method maximizes about "
        r"$w(S)/|S|^2$, the share of pairs joined, which favours tight ones. Cuts look for few edges "
        "*between* groups, and place every node. Grey nodes are in no group.",
        {},
        tables=(Table(lambda: pd.DataFrame(rows)),),
        warnings=refusal,
    )


def _summary(inputs: GraphInputs, labels: Indices) -> dict[str, str]:
    """A method's row of the table."""
    sizes = np.bincount(labels[labels >= 0], minlength=1)
    graph = inputs.graph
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
    return row | ({} if inputs.truth is None else {"F": f"{f_measure(inputs.truth, labels):.2f}"})


def submatrix(inputs: MatrixInputs, method: DeltaGenerator) -> View:
    """A matrix reordered round its dense blocks."""
    with method:
        help = "Each is found among the rows and columns that the others leave."
        count = controls.slider("Blocks", "blocks", 1, 8, 3, help=help)
        binary = controls.toggle("Binary", "binary", help="Count every entry that is not 0 as 1.")
    (values, rows, columns, notes), code = inputs.matrix, inputs.code
    if binary:
        values, code = abs(values).sign(), code + "\nmatrix = matrix != 0"
    with frame.working("Finding blocks"):
        key = values.indptr, values.indices, values.data, count
        blocks = remember("blocks", key, lambda: dense_submatrices(values, count))
    if not blocks:
        raise InputError("Every entry of the matrix is 0, so it has no dense block.")
    first, table = blocks[0], blocks_table(blocks, rows, columns)

    def matrix_market() -> bytes:
        scipy.io.mmwrite(buffer := BytesIO(), values)
        return buffer.getvalue()

    def listed(names: pd.Series) -> str:
        more = f"; and {len(names) - MAX_LISTED:,} more" * (len(names) > MAX_LISTED)
        return "; ".join(str(name)[:60] for name in names[:MAX_LISTED]) + more

    return View(
        [Chart("submatrix", blocks_figure(values, blocks, rows, columns, upright=frame.narrow()))],
        {"Data": ("matrix.mtx", matrix_market), "Result": ("blocks.csv", lambda: table)},
        script(
            "from hyperclust.graphs import dense_submatrices\n"
            "from hyperclust.io.graph_results import blocks_table",
            f"{code}\ntable = blocks_table(dense_submatrices(matrix, {count}), *map(range, matrix.shape))",
            printed('table.drop(columns="name")'),
        ),
        {
            "First block": f"{len(first.rows):,} × {len(first.columns):,}",
            "Density": f"{first.density:.4g}",
            "Upper bound σ₁": f"{first.upper_bound:.4g}",
            "Bands alone": f"{first.band_density:.4g}",
        },
        notes=[
            r"A block's density is $A(S,T)/\sqrt{|S||T|}$, and none exceeds the top singular value "
            r"$\sigma_1$. "
            "The theorem's bands of the singular vectors give a first block, which is improved by choosing "
            "rows and columns in turn. Stronger cells are larger entries. " + plain(" ".join(notes))
        ],
        tables=[
            Table(
                lambda: (
                    table.pivot_table("name", "block", "axis", listed)[["row", "column"]]
                    .add_suffix("s")
                    .reset_index()
                ),
                "Each block by name",
            )
        ],
        uploaded=inputs.uploaded,
    )


OF_GRAPHS = {CUTS: cuts, FLOW: flow, METHODS: methods}
