"""A dataset clustered as the controls say, and the Result and Maxima views that all such pages share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hyperclust import AffinityClustering
from hyperclust.affinities.registry import kind_of
from hyperclust.arrays import Indices
from hyperclust.display import counted
from hyperclust.errors import InputError
from hyperclust.io.results import maxima_table, model_records, models_table
from hyperclust.io.writing import to_json
from hyperclust.methods import Setting
from hyperclust.metrics import f_measure
from hyperclust.plots.maxima import maxima_figure
from hyperclust.progress import Progress
from hyperclust.ui import frame, moves
from hyperclust.ui.charts import Chart
from hyperclust.ui.colours import kept_colours
from hyperclust.ui.datasets import Dataset
from hyperclust.ui.parameters import Knobs
from hyperclust.ui.state import plain, remember
from hyperclust.ui.view import File, Table, View, printed, script

F_NOTE = "F runs from 0 to 1, where the clusters are the true ones. Missed and spurious members both cost."
_CLUSTERS_NOTE = (
    "Size is as in the legend and in Result. A row that fits several clusters is labelled with the "
    "one that it fits best, and the others count it as shared. The core is the maximizer's support: "
    "ε forces 1/ε rows into it, and refinement may drop some. Significance is −log₁₀ of how many "
    "such clusters chance would give. Noise is the members' standard deviation about their model."
)


@dataclass(frozen=True, eq=False)
class Fitted:
    """A dataset and its fitted `model`. `code` sets `points` and `model`, and `noun` is what a row is.

    `starts` is how many ascents the views of all starts can afford.
    """

    dataset: Dataset
    model: AffinityClustering
    code: str
    knobs: Knobs
    noun: str
    starts: int

    @cached_property
    def colours(self) -> Indices:
        """For a figure's `like`."""
        dataset = self.dataset
        return kept_colours(dataset.key, self.model.labels_, dataset.table.truth, dataset.names)

    @property
    def first_core(self) -> Indices:
        """The support of the best cluster's maximizer; empty if there is no cluster."""
        cores = (cluster.core for cluster in self.model.clusters_ if cluster.core is not None)
        return next(cores, np.zeros(0, int))

    @property
    def key(self) -> object:
        return self.code, self.dataset.file_ids


def fit(
    dataset: Dataset, affinity: str, knobs: Knobs, noun: str, *, starts: int, advice: str = "", **more: int
) -> Fitted:
    """Cluster a dataset. `more` are further parameters, and `advice` follows a complaint of too few rows."""
    points, epsilon = dataset.table.points, knobs.epsilon.value
    order = getattr(kind_of(affinity).make, "order", more.get("subspace_dimension", 0) + 1)
    if len(points) < order:
        raise InputError(
            f"It takes {order} to vote, and the data has only {counted(len(points), noun)}. {advice}"
        )
    if epsilon != "auto" and epsilon * len(points) < 1 - 1e-9:
        raise InputError(
            f"This ε is infeasible: it asks for a cluster of {1 / epsilon:.4g}, and there are only "
            f"{counted(len(points), noun)}."
        )
    is_named = kind_of(affinity).data == "predictors" and dataset.table.numbers is not None
    arguments = "".join(f", {name}={value}" for name, value in more.items())
    code = (
        f"from hyperclust import AffinityClustering\n{dataset.code}\n"
        f"model = AffinityClustering({affinity!r}, {knobs.code}{arguments}, "
        f"random_state=0).fit({'table.named' if is_named else 'points'})"
    )

    def fitted(sigma: Setting, epsilon: Setting, progress: Progress | None = None) -> AffinityClustering:
        model = AffinityClustering(affinity, sigma=sigma, epsilon=epsilon, refine=knobs.refine)
        return model.set_params(progress=progress, **more).fit(dataset.table.named if is_named else points)

    def height(sigma: Setting, epsilon: Setting) -> float:
        return quality(dataset.table.truth, fitted(sigma, epsilon).labels_)

    with frame.working() as progress:
        model = remember(
            "fit", (code, dataset.file_ids), lambda: fitted(knobs.sigma.value, epsilon, progress)
        )
    knobs.trace_behind(measure(dataset.table.truth), (dataset.key, affinity, more), height)
    knobs.sigma.used, knobs.epsilon.used = model.sigma_, model.epsilon_
    return Fitted(dataset, model, code, knobs, noun, starts)


def measure(truth: object) -> str:
    """What `quality` gives."""
    return "count" if truth is None else "F"


def quality(truth: Indices | None, labels: Indices) -> float:
    """F, or without a truth the number of clusters."""
    return len(np.unique(labels[labels >= 0])) if truth is None else f_measure(truth, labels)


def result(
    fitted: Fitted,
    chart: Chart,
    *,
    notes: Sequence[str] = (),
    plural: str = "Clusters",
    models: str = "Models",
    more_facts: Mapping[str, object] | None = None,
) -> View:
    """The Result view round a page's own chart. `plural` labels the count, and `models` their download."""
    dataset, model = fitted.dataset, fitted.model
    table, labels = dataset.table, model.labels_
    facts: dict[str, object] = {
        plural: len(np.unique(labels[labels >= 0])),
        "Ungrouped": int((labels < 0).sum()),
    }
    if not table.complete.all():
        facts["Incomplete rows"] = int((~table.complete).sum())
    if table.truth is not None:
        facts["F against the truth"] = f"{f_measure(table.truth, labels):.2f}"
    scans: dict[str, File] = {}
    if scan := table.scan:
        scans["Labelled scan"] = (
            f"clusters.{scan.suffixes[0]}",
            lambda: scan.labelled(table.everywhere(labels)),
        )
    return View(
        [chart],
        {
            "Data": dataset.data,
            "Result": ("clusters.csv", lambda: table.labelled(labels)),
            **scans,
            models: (f"{models.lower()}.json", lambda: to_json(model_records(model.clusters_))),
        },
        script(fitted.code, f'print("cluster", *{dataset.labels_code("model.labels_")}, sep="\\n")'),
        {**facts, **(more_facts or {})},
        lead=moves.explain_fit(
            (dataset.key, model.affinity, model.subspace_dimension), table.points, model, fitted.noun
        ),
        warnings=unmarked_outliers(dataset, lambda: labels),
        notes=[" ".join([*notes, F_NOTE * (table.truth is not None)]).strip(), *map(plain, dataset.notes)],
        tables=[Table(lambda: _clusters_table(model), "Each cluster in numbers", _CLUSTERS_NOTE)]
        if model.clusters_
        else [],
        uploaded=bool(dataset.file_ids),
    )


def unmarked_outliers(dataset: Dataset, cluster: Callable[[], Indices]) -> list[str]:
    """Many files label their outliers 0, which F would take for a cluster that was missed."""
    truth, names = dataset.table.truth, dataset.label_names
    if truth is None or not names or (truth < 0).any() or ((labels := cluster()) < 0).all():
        return []
    ungrouped = pd.Series(labels < 0).groupby(truth).mean()
    if ungrouped.max() <= 0.5:
        return []
    suspect = ungrouped.idxmax()
    score = f_measure(np.where(truth == suspect, -1, truth), labels)
    return [
        f"F counts the rows labelled {str(names[suspect])[:40]} as a true cluster, and most are "
        f"ungrouped. If they are the outliers, choose that under Outliers' label, and F is {score:.2f}."
    ]


def _clusters_table(model: AffinityClustering) -> pd.DataFrame:
    def short(number: float | None) -> str | None:
        return None if number is None else f"{number:.3g}"

    rows = [
        {
            "cluster": label,
            "size": np.count_nonzero(model.labels_ == label),
            "shared": np.count_nonzero(model.labels_[cluster.members] != label),
            "core": None if cluster.core is None else len(cluster.core),
            "score f": short(cluster.score),
            "significance": short(cluster.significance),
            "noise": short(cluster.noise),
        }
        for label, cluster in enumerate(model.clusters_)
    ]
    facts, models = pd.DataFrame(rows).dropna(how="all", axis=1), models_table(model.clusters_)
    return facts.join(models.rename(columns={name: f"{name} of model" for name in facts}))


def maxima_facts(table: pd.DataFrame) -> dict[str, object]:
    """The headline numbers of a `maxima_table`."""
    significant = int((table["cluster"] >= 0).sum())
    return {"Starts": int(table["starts"].sum()), "Distinct maxima": len(table), "Significant": significant}


def missed_clusters(table: pd.DataFrame, count: int) -> list[str]:
    """A warning, if the maxima of a `maxima_table` do not reach all of so many clusters."""
    missed = len(set(range(count)) - set(table["cluster"]))
    return [
        f"These starts miss {missed} of the {counted(count, 'cluster')}, since the paper's priors slide to "
        "the tightest groups. The result finds the others from further starts, among what is left."
    ] * bool(missed)


def maxima(fitted: Fitted, note: str = "") -> View:
    """The distinct maxima that many starts reach."""
    dataset, model, starts = fitted.dataset, fitted.model, fitted.starts
    with frame.working("Climbing from every start"):
        found = remember("maxima", fitted.key, lambda: model.maxima(starts))
    table = maxima_table(found)
    return View(
        [Chart("maxima", maxima_figure(found, model.labels_, like=fitted.colours))],
        {"Data": dataset.data, "Result": ("maxima.csv", lambda: table)},
        script(
            fitted.code,
            "from hyperclust.io.results import maxima_table",
            printed(f"maxima_table(model.maxima({starts}))"),
        ),
        maxima_facts(table),
        warnings=missed_clusters(table, len(model.clusters_)),
        notes=[
            "Every start climbs to a local maximum of $f$, and many reach the same one. A maximum counts as "
            "significant if it belongs to a cluster of the result. Those of one colour are merged into one "
            f"cluster, and the grey ones are dropped. {note}",
        ],
        uploaded=bool(dataset.file_ids),
    )
