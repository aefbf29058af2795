"""The views that pages share: one run played, all maxima, and a fit in numbers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

import hyperclust
from hyperclust.arrays import Indices
from hyperclust.clustering.result import Cluster
from hyperclust.metrics import aligned_labels, f_measure
from hyperclust.plots.maxima import label_of, maxima_figure
from hyperclust.plots.pictures import Picture
from hyperclust.plots.player import bands, player_figure
from hyperclust.plots.theme import Figure
from hyperclust.solver.ascent import attainable
from hyperclust.solver.trace import Trace
from hyperclust.ui import controls, frame
from hyperclust.ui.state import remember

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
            "Dynamics",
            "dynamics",
            ["exchange", "game"],
            help="The paper's ascent, or the clustering game's.",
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
        for row in frame.clicked("player"):
            st.session_state["start"] = row

    first, last = (bands(x, trace.epsilon) > 0 for x in trace.x[[0, -1]])
    size = int(last.sum())
    figure = player_figure(
        trace,
        picture(trace, None if dynamics == "game" else start),
        stacked=frame.narrow(),
        attainable=attainable(size, order),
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
    left = dynamics == "exchange" and start not in trace.vertices[last]
    moved = " The start itself ends with no weight: stronger company drew the ascent away." * left
    st.caption(f"**{trace.reason}**{moved} {_GAME if dynamics == 'game' else _EXCHANGE}")
    return figure


def replay(
    key: Any, data: Any, fit: Any, picture: Callable[[Trace, int | None], Picture], order: int
) -> Figure:
    """`convergence` for an `AffinityClustering` fitted to `data`."""
    return convergence(
        key,
        ascent=fit.trace,
        game=lambda: (
            hyperclust.ClusteringGame(
                fit.affinity, sigma=fit.sigma, n_clusters=1, subspace_dimension=fit.subspace_dimension
            )
            .fit(data)
            .trace()
        ),
        picture=picture,
        n_vertices=len(data),
        best_start=int(fit.clusters_[0].core[0]) if fit.clusters_ else 0,
        order=order,
    )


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
    clusters = set(np.unique(labels).tolist()) - {-1}
    if missed := len(clusters - {label_of(maximum, labels) for maximum in found}):
        st.info(
            f"These starts miss {missed} of the {len(clusters)} clusters, since the paper's priors slide to "
            "the tightest groups. The result finds the others from further starts, among what is left."
        )
    st.caption(
        "Every start climbs to a local maximum of $f$, and many reach the same one. "
        "A maximum counts as significant if it belongs to a cluster of the result. "
        "Those of one colour are merged into one cluster, and the grey ones are dropped."
    )
    return figure


def recoloured(fit: Any, reference: Indices | None) -> tuple[Indices, dict[int, Any]]:
    """A fit's labels and its clusters by label, renumbered so that colours agree with `reference`."""
    labels = fit.labels_ if reference is None else aligned_labels(reference, fit.labels_)
    own, first = np.unique(fit.labels_, return_index=True)
    return labels, {
        int(labels[row]): fit.clusters_[label] for label, row in zip(own, first, strict=True) if label >= 0
    }


def summary(fit: Any, truth: Indices | None) -> None:
    """A fit's headline numbers, and those of each cluster."""
    labels, clusters = recoloured(fit, truth)
    score = {} if truth is None else {"F against the truth": f"{f_measure(truth, labels):.2f}"}
    frame.facts({"Clusters": len(fit.clusters_), "Ungrouped": f"{(labels < 0).sum():,}"} | score)
    cluster_table(clusters)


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
            "chance would give. Noise is the members' standard deviation about their model."
        )
