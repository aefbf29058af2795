"""The views that Lines, Faces and Matching share: one run played, all maxima, and methods side by side."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from numba.core.event import install_timer

import hyperclust
from hyperclust.arrays import Indices
from hyperclust.clustering.result import Cluster
from hyperclust.metrics import aligned_labels, f_measure
from hyperclust.plots.maxima import maxima_figure
from hyperclust.plots.pictures import Picture
from hyperclust.plots.player import bands, player_figure
from hyperclust.plots.theme import Figure
from hyperclust.solver.trace import Trace
from hyperclust.ui import controls, frame
from hyperclust.ui.state import plain, remember

_EXCHANGE = (
    "Size is the weight $x_i$ and colour the reward $r_i$. Each step moves "
    r"$\alpha = \min\left(x_j,\ \varepsilon - x_i,\ \frac{r_i - r_j}{2(k-1)\,r_{ij}}\right)$ "
    "from the lowest reward with weight to the highest with room, until the rewards lie in three bands: "
    r"under $\eta$ where $x = 0$, at $\eta$ in between, and over it where $x = \varepsilon$."
)
_GAME = (
    r"The game starts with weight everywhere and repeats $x_i \leftarrow x_i r_i / f$. "
    "A weight that reaches zero stays there, so it can only drop members; the exchange also adds them."
)


def convergence(
    key: Any,
    *,
    ascent: Callable[[int, Any], Trace],
    game: Callable[[], Trace],
    picture: Callable[[Trace, int | None], Picture],
    n_vertices: int,
    best_start: int,
    order: int,
) -> Figure:
    """The player with its controls. Returns its figure.

    Args:
        key: What the runs depend on, for the cache.
        ascent: The run from a start and a prior ("heaviest" or "poor").
        game: The clustering game's run on the same data.
        picture: The picture panel for a run and its start (None for the game).
        best_start: The start until the visitor clicks another.
        order: The affinity's k.
    """
    with st.container(horizontal=True):
        dynamics = controls.choice(
            "Dynamics", "dynamics", ["exchange", "game"], help="The paper's ascent, or the clustering game's."
        )
        prior = controls.choice(
            "Prior",
            "prior",
            ["heaviest", "poor"],
            help="Begin on the start's heaviest hyperedges, as the paper does, or on random points.",
        )
        asked = controls.number(
            "Start (or click)",
            "start",
            0,
            n_vertices - 1,
            None,
            placeholder=str(best_start),
            help="The row that the prior is built round. Pause before you click. The game begins everywhere.",
        )
    start = best_start if asked is None else asked
    with frame.working("Replaying"):
        if dynamics == "game":
            trace = remember("trace", (key, dynamics), game)
        else:
            trace = remember("trace", (key, start, prior), lambda: ascent(start, prior))

    def start_at_click() -> None:
        for point in st.session_state["player"]["selection"]["points"]:
            if "customdata" in point:
                st.session_state["start"] = int(np.ravel(point["customdata"])[0])

    first, last = (bands(x, trace.epsilon) > 0 for x in trace.x[[0, -1]])
    size = int(last.sum())
    figure = player_figure(
        trace,
        picture(trace, None if dynamics == "game" else start),
        stacked=frame.narrow(),
        attainable=math.perm(size, order) / size**order,
    )
    frame.chart(figure, "player", on_select=start_at_click, selection_mode="points")
    frame.facts(
        {
            "Steps": len(trace.f) - 1,
            "f": f"{trace.f[0]:.3f} → {trace.f[-1]:.3f}",
            "Added": np.count_nonzero(last & ~first),
            "Dropped": np.count_nonzero(first & ~last),
        }
    )
    st.caption(f"**{trace.reason}** {_GAME if dynamics == 'game' else _EXCHANGE}")
    return figure


def maxima(found: Sequence[Any], labels: Indices) -> Figure:
    """The distinct maxima of all starts, coloured by the `labels` of their cores. Returns the figure."""
    figure = maxima_figure(found, labels)
    frame.chart(figure, "maxima")
    frame.facts(
        {
            "Starts": sum(len(maximum.starts) for maximum in found),
            "Distinct maxima": len(found),
            "Significant": sum(bool(maximum.significant) for maximum in found),
        }
    )
    st.caption(
        "Every start climbs to a local maximum of $f$, and many reach the same one. "
        "A maximum is significant if it belongs to a cluster that chance would not give. "
        "Those of one colour are merged into one cluster, and the grey ones are dropped."
    )
    return figure


def _timed(run: Callable[[], Any]) -> tuple[Any, float]:
    """A result and its seconds, without those that a first run spends compiling."""
    compiling: list[float] = []
    with install_timer("numba:compiler_lock", compiling.append):
        began = time.perf_counter()
        result = run()
        seconds = time.perf_counter() - began
    return result, max(seconds - sum(compiling), 0.0)


def recoloured(fit: Any, reference: Indices | None) -> tuple[Indices, dict[int, Any]]:
    """A fit's labels and its clusters by label, renumbered so that colours agree with `reference`."""
    labels = fit.labels_ if reference is None else aligned_labels(reference, fit.labels_)
    own, first = np.unique(fit.labels_, return_index=True)
    return labels, {
        int(labels[row]): fit.clusters_[label] for label, row in zip(own, first, strict=True) if label >= 0
    }


def comparison(
    key: Any,
    methods: Mapping[str, Callable[[], Any]],
    draw: Callable[[Indices, dict[int, Any]], Figure | None],
    *,
    truth: Indices | None,
    reference: Indices | None = None,
    across: int = 3,
) -> None:
    """The truth and each method in a panel of its own, drawn as soon as it is ready.

    Args:
        key: What the results depend on, for the cache.
        methods: For each name, a function that returns a fitted estimator.
        draw: The figure for labels and clusters by label; or None, having drawn with Streamlit itself.
        reference: The labels whose colours to follow where there is no truth.
        across: Panels in a row.
    """
    names = ([] if truth is None else ["Truth"]) + list(methods)
    cells = [cell for _ in range(0, len(names), across) for cell in st.columns(across)]
    for index, (name, cell) in enumerate(zip(names, cells, strict=False)):
        with cell.container(border=True, gap="xsmall", height="stretch"):
            st.markdown(f"**{plain(name)}**")
            with frame.messages():
                if truth is not None and index == 0:
                    labels, clusters, scores = truth, dict[int, Any](), "{}"
                else:
                    with frame.working(name):
                        fit, seconds = remember(f"compare {name}", key, partial(_timed, methods[name]))
                    labels, clusters = recoloured(fit, reference if truth is None else truth)
                    score = "" if truth is None else f"F {f_measure(truth, labels):.2f} · "
                    scores = f"{score}{{}} · {1000 * seconds:,.0f} ms"
                count = len(np.unique(labels[labels >= 0]))
                st.caption(scores.format(f"{count} cluster{'' if count == 1 else 's'}"))
                if figure := draw(labels, clusters):
                    frame.chart(figure, f"compare_{index}", config={"displayModeBar": False})


def four_methods(
    data: Any,
    fit: Any,
    draw: Callable[[Indices, dict[int, Any]], Figure | None],
    *,
    truth: Indices | None,
    across: int = 3,
) -> None:
    """`comparison` of the refined method and the paper's three, on the affinity and parameters of `fit`."""
    told = controls.toggle(
        "Tell every method the true count",
        "told",
        help="Clique averaging is always told a count: the true one, or else the one found.",
    )
    count = max(len(fit.clusters_) if truth is None else len(np.unique(truth[truth >= 0])), 1)
    own: dict[str, Any] = {name: value for name, value in fit.get_params().items() if name != "progress"}
    own["n_clusters"] = count if told and truth is not None else None
    shared = {name: own[name] for name in ("affinity", "n_clusters", "subspace_dimension")} | {
        "sigma": fit.sigma_
    }
    estimators = {
        "Affinity method, refined": hyperclust.AffinityClustering(**own).set_params(refine=True),
        "Affinity method, as in the paper": hyperclust.AffinityClustering(**own).set_params(refine=False),
        "Clustering game": hyperclust.ClusteringGame(**shared),
        "Clique averaging": hyperclust.CliqueAveraging(**shared | {"n_clusters": count}),
    }
    methods = {name: partial(estimator.fit, data) for name, estimator in estimators.items()}
    comparison((data, own, count), methods, draw, truth=truth, reference=fit.labels_, across=across)
    st.caption(
        "Colours agree across the panels, and grey is in no cluster. F runs from 0 to 1: a missed cluster "
        "and a spurious one both cost. Clique averaging partitions, so it must put every outlier somewhere."
    )


def cluster_table(clusters: Mapping[int, Cluster]) -> None:
    """Each cluster's numbers, folded away until asked for."""
    details = st.expander("Each cluster in numbers", key="_details", on_change="rerun")
    if details.open:
        rows = [
            (label, len(c.members), None if c.core is None else len(c.core), c.score, c.significance, c.noise)
            for label, c in sorted(clusters.items())
        ]
        names = ["cluster", "members", "core", "score f", "significance", "noise"]
        details.dataframe(pd.DataFrame(rows, columns=names), hide_index=True)
        details.caption(
            "The core is the maximizer's support. Significance is −log₁₀ of how many such clusters "
            "that chance would give. Noise is the members' standard deviation about their model."
        )
