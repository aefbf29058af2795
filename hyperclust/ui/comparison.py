"""The methods side by side, on one data set."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import joblib
import numpy as np
import streamlit as st
from numba.core.event import install_timer
from streamlit.delta_generator import DeltaGenerator

from hyperclust.arrays import Indices
from hyperclust.errors import TooLargeError
from hyperclust.methods import METHODS
from hyperclust.metrics import f_measure
from hyperclust.plots.theme import Figure
from hyperclust.ui import controls, frame
from hyperclust.ui.state import plain, remember
from hyperclust.ui.views import recoloured


@contextmanager
def panel(cell: DeltaGenerator, name: str, help: str | None = None) -> Iterator[None]:
    """One method's place in a comparison. If the method refuses the data, the panel says why."""
    with cell.container(border=True, gap="xsmall", height="stretch"):
        st.markdown(f"**{name}**", help=help)
        with frame.messages():
            try:
                yield
            except TooLargeError as error:  # A method's limit is no mistake of the visitor's.
                st.info(plain(error))


def four_methods(
    data: Any,
    fit: Any,
    draw: Callable[[Indices, dict[int, Any]], Figure],
    *,
    truth: Indices | None,
    across: int = 3,
) -> None:
    """The truth, the refined method and the paper's three, each drawn as soon as it is ready.

    Args:
        fit: Gives the affinity, the parameters and, where there is no truth, the colours.
        draw: The figure for labels and clusters by label.
        across: Panels in a row.
    """
    told = truth is not None and controls.toggle(
        "Tell every method the true count", "told", help="Clique averaging is always told it."
    )
    reference = fit.labels_ if truth is None else truth
    count = len(np.unique(reference[reference >= 0]))
    given = (fit.affinity, fit.sigma, fit.epsilon, max(count, 1), told)
    methods = {
        method.title: (method.make(*given, subspace_dimension=fit.subspace_dimension), method.about)
        for method in METHODS.values()
        if method.by_default
    }
    cells = (cell for _ in methods for cell in st.columns(across))
    small = {"displayModeBar": False}
    if truth is not None:
        with panel(next(cells), "Truth"):
            st.caption(_counted(count))
            frame.chart(draw(truth, {}), "compare_truth", config=small)
    digest = joblib.hash(data)
    for index, (name, (estimator, about)) in enumerate(methods.items()):
        with panel(next(cells), name, about):
            with frame.working(name):
                key = digest, estimator.get_params()
                result, seconds = remember(name, key, partial(_timed, estimator, data))
            labels, clusters = recoloured(result, reference)
            score = "" if truth is None else f"F {f_measure(truth, labels):.2f} · "
            st.caption(
                f"{score}{_counted(len(clusters))} · {1000 * seconds:,.0f} ms · σ_d {result.sigma_:.2g}"
            )
            frame.chart(draw(labels, clusters), f"compare_{index}", config=small)
    st.caption(
        "Colours agree across the panels, and grey is in no cluster. F runs from 0 to 1: a missed cluster "
        "and a spurious one both cost. Clique averaging partitions, so it must put every outlier somewhere. "
        "The paper's method and its two rivals get the same weights and the same σ_d. The refined method "
        "does not follow the sliders."
    )


def _counted(count: int) -> str:
    return f"{count} cluster{'' if count == 1 else 's'}"


def _timed(estimator: Any, data: Any) -> tuple[Any, float]:
    """The fitted estimator and its seconds, without those that a first run spends compiling."""
    compiling: list[float] = []
    with install_timer("numba:compiler_lock", compiling.append):
        began = time.perf_counter()
        estimator.fit(data)
        seconds = time.perf_counter() - began
    return estimator, max(seconds - sum(compiling), 0.0)
