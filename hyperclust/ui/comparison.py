"""The Comparison view: the methods side by side, on one dataset."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from numba.core.event import install_timer

from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.base import AffinityEstimator
from hyperclust.clustering.result import Cluster
from hyperclust.display import counted
from hyperclust.errors import InputError
from hyperclust.methods import METHODS
from hyperclust.metrics import f_measure
from hyperclust.plots.theme import Figure
from hyperclust.ui import controls, frame
from hyperclust.ui.charts import Chart
from hyperclust.ui.fitting import F_NOTE, Fitted
from hyperclust.ui.state import remember
from hyperclust.ui.view import View, printed, script

#: From labels, their clusters, and the labels whose colours they take, to a small figure.
Draw = Callable[[Indices, Sequence[Cluster], Indices], Figure]


def chosen_methods(applicable: Sequence[str]) -> list[str]:
    """The keys of the usual methods, and of any that the visitor adds."""
    others = [key for key in applicable if not METHODS[key].by_default]
    also = controls.several(
        "Further methods", "also", others, [], help="Each adds a panel.", names=lambda key: METHODS[key].title
    )
    return [key for key in applicable if key not in others] + also


def compare(fitted: Fitted, draw: Draw, across: int = 3) -> View:
    """The truth and each method in a panel, drawn as soon as it is ready."""
    dataset, model = fitted.dataset, fitted.model
    truth, across = dataset.table.truth, 2 if frame.narrow() else across
    with frame.toolbar():
        told = truth is not None and controls.toggle(
            "Tell every method the true count", "told", help="Clique averaging is always told it."
        )
        keys = chosen_methods(list(METHODS))
    reference = fitted.colours if truth is None else truth
    given = (model.affinity, model.sigma, model.epsilon, max(_count(reference), 1), told)
    labellings = {} if truth is None else {"Truth": truth}
    scores: list[dict[str, object]] = []

    def panels() -> Iterator[Chart]:
        if truth is not None:
            caption = counted(_count(truth), "cluster")
            yield Chart("compare_truth", draw(truth, (), truth), "Truth", None, caption, across)
        for index, key in enumerate(keys):
            method = METHODS[key]
            estimator = method.make(*given, subspace_dimension=model.subspace_dimension)
            try:
                with frame.working(method.title):
                    run = partial(_timed, estimator, dataset.table.points)
                    found, seconds = remember(method.title, (dataset.key, estimator.get_params()), run)
            except InputError as error:
                yield Chart(f"compare_{index}", None, method.title, method.about, str(error), across)
                continue
            labels = labellings[method.title] = found.labels_
            score = {} if truth is None else {"f": f_measure(truth, labels)}
            scores.append(
                {
                    "method": method.title,
                    **score,
                    "clusters": _count(labels),
                    "sigma": found.sigma_,
                    "seconds": seconds,
                }
            )
            caption = "".join(f"F {f:.2f} · " for f in score.values()) + counted(_count(labels), "cluster")
            caption += f" · {1000 * seconds:,.0f} ms · σ_d {found.sigma_:.2g}"
            figure = draw(labels, found.clusters_, reference)
            yield Chart(f"compare_{index}", figure, method.title, method.about, caption, across)

    def code() -> str:
        arguments = f"{', '.join(map(repr, given))}, subspace_dimension={model.subspace_dimension}"
        return script(
            "import pandas as pd\nfrom hyperclust.methods import METHODS",
            dataset.code,
            f"result = pd.DataFrame()\n"
            f"for key in {[key for key in keys if METHODS[key].title in labellings]}:",
            "    # The affinity, σ_d, ε, the count, and whether every method is told it.",
            f"    model = METHODS[key].make({arguments})",
            f"    result[METHODS[key].title] = {dataset.labels_code('model.fit_predict(points)')}",
            printed("result"),
        )

    return View(
        panels(),
        {
            "Data": dataset.data,
            "Result": ("comparison.csv", lambda: dataset.table.beside(labellings)),
            "Scores": ("scores.csv", lambda: pd.DataFrame(scores)),
        },
        code,
        notes=[
            "Colours agree across the panels, and grey is in no cluster; each method keeps its own numbers. "
            f"{F_NOTE * (truth is not None)} Clique averaging partitions, so it must put every "
            "outlier somewhere. The paper's method and its two rivals get the same weights and the "
            "same σ_d. The refined method stays on auto as a reference; *Further methods* adds it at your "
            "σ_d and ε."
        ],
        uploaded=bool(dataset.file_ids),
    )


def _count(labels: Indices) -> int:
    return len(np.unique(labels[labels >= 0]))


def _timed(estimator: AffinityEstimator, data: Floats) -> tuple[AffinityEstimator, float]:
    """The fitted estimator and its seconds, without those that a first run spends compiling."""
    compiling: list[float] = []
    with install_timer("numba:compiler_lock", compiling.append):
        began = time.perf_counter()
        estimator.fit(data)
        seconds = time.perf_counter() - began
    return estimator, max(seconds - sum(compiling), 0.0)
