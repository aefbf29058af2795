"""What the Photos page shows: the outlines in one photograph, or the planes and motions between two."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from hyperclust import AffinityClustering
from hyperclust.affinities.registry import kind_of
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.outlines import find_outlines
from hyperclust.errors import InputError
from hyperclust.io.writing import to_json
from hyperclust.metrics import f_measure, misclassification
from hyperclust.plots.photos import View, matches_figure, outlines_figure, stage
from hyperclust.plots.pictures import dots_picture
from hyperclust.plots.theme import Figure
from hyperclust.ui import frame, views
from hyperclust.ui.comparison import four_methods
from hyperclust.ui.exports import exports
from hyperclust.ui.parameters import AutoSlider
from hyperclust.ui.photos.inputs import EdgeScene, MatchScene
from hyperclust.ui.state import remember

OUTLINE_SCRIPT = """from hyperclust.clustering.outlines import find_outlines
{scene}
found = find_outlines(
    edges.points, edges.normals, {shape!r}, sigma={sigma!r}, epsilon={epsilon!r}, random_state=0
).at_least({shortest})
print("cluster", *found.labels, sep="\\n")
"""
MATCH_SCRIPT = """from hyperclust import AffinityClustering
{scene}
labels = AffinityClustering(
    {affinity!r}, sigma={sigma!r}, epsilon={epsilon!r}, refine={refine}, random_state=0
).fit_predict(points)
print("cluster", *{labels}, sep="\\n")
"""
_EXPLAINED = {
    "line": "Triplets of edge points vote for lines, which are cut into segments where the edge breaks off.",
    "circle": "Quadruples of edge points vote for circles, which are bold where the edge was seen.",
}


def show_outlines(
    scene: EdgeScene, shape: str, sigma: AutoSlider, epsilon: AutoSlider, shortest: int
) -> None:
    """Find the lines or circles in one photograph, and draw the open view."""
    points, normals = scene.edges.points, scene.edges.normals
    settings: dict[str, Any] = {"sigma": sigma.value, "epsilon": epsilon.value}
    key = (points, shape, settings)
    view, tab = frame.views(["Result", "Convergence", "Maxima"])
    found = None
    with tab, frame.messages(), frame.working() as progress:
        found = remember(
            "outlines", key, lambda: find_outlines(points, normals, shape, progress=progress, **settings)
        ).at_least(shortest)
    figure = outlines_figure(scene.view, points, found, width=_width())
    with tab, frame.messages():
        if view == "Result" or found is None:
            frame.chart(figure, "main")
        if found is None:
            return
        sigma.show(found.fit.sigma_)
        epsilon.show(found.fit.epsilon_)
        if view == "Result":
            segments = {"Segments": len(found.table())} if shape == "line" else {}
            counts = {"Edge points": f"{len(points):,}", "Ungrouped": f"{(found.labels < 0).sum():,}"}
            frame.facts({f"{shape.title()}s": len(found.outlines), **segments, **counts})
            st.caption(f"{_EXPLAINED[shape]} {scene.caption}")
        else:
            batch = points[: len(found.fit.labels_)]
            figure = _inside(view, key, found.fit, batch, scene.view, found.fit.labels_)
            st.caption(f"This is the first round, on {len(batch)} points of the best edges.")
    table = pd.DataFrame(np.hstack([points, normals]), columns=["x", "y", "normal_x", "normal_y"])
    exports(
        files={
            "Data": ("edges.csv", lambda: table),
            "Result": ("clusters.csv", lambda: table.assign(cluster=found.labels)),
            "Segments" if shape == "line" else "Circles": (f"{shape}s.csv", found.table),
        },
        figure=figure,
        script=OUTLINE_SCRIPT.format(scene=scene.code, shape=shape, shortest=shortest, **settings),
        uploaded=scene.uploaded,
    )


def show_matches(
    scene: MatchScene, affinity: str, sigma: AutoSlider, epsilon: AutoSlider, refine: bool, links: bool
) -> None:
    """Find the planes or moving objects among the matches, and draw the open view."""
    points, truth = scene.data.points, scene.data.truth
    noun = kind_of(affinity).noun.title()
    settings: dict[str, Any] = {"sigma": sigma.value, "epsilon": epsilon.value, "refine": refine}
    key = (points, affinity, settings)
    view, tab = frame.views(["Result", "Convergence", "Maxima", "Comparison"])
    fit = None
    with tab, frame.messages(), frame.working() as progress:
        if len(points) < (order := getattr(kind_of(affinity).make, "order", 0)):
            raise InputError(
                f"There are only {len(points)} matches, and {order} vote at a time. "
                "The two views must show the same textured things, from not too far apart."
            )
        estimator = AffinityClustering(affinity, progress=progress, **settings)
        fit = remember("fit", key, lambda: estimator.fit(points))
    labels, clusters = views.recoloured(fit, truth) if fit else (np.full(len(points), -1), {})
    figure = matches_figure(
        points, labels, scene.views, noun=noun, links=links, stacked=frame.narrow(), width=_width()
    )
    with tab, frame.messages():
        if view == "Result" or fit is None:
            frame.chart(figure, "main")
        if fit is None:
            return
        sigma.show(fit.sigma_)
        epsilon.show(fit.epsilon_)
        if view == "Result":
            counts = {"Matches": f"{len(points):,}", "Ungrouped": f"{(labels < 0).sum():,}"}
            frame.facts({f"{noun}s": len(fit.clusters_), **counts, **_scores(truth, labels)})
            st.caption(f"{kind_of(affinity).about} {scene.caption}")
            views.cluster_table(clusters)
        elif view == "Comparison":
            four_methods(
                points,
                fit,
                lambda labels, _: matches_figure(points, labels, scene.views[:1], width=300),
                truth=truth,
                across=2 if truth is None else 3,
            )
        else:
            figure = _inside(view, key, fit, points, scene.views[0], labels)
    matrices = [
        {"cluster": label, "matrix": each.model and each.model.matrix}
        for label, each in enumerate(fit.clusters_)
    ]
    exports(
        files={
            "Data": ("matches.csv", lambda: scene.data.table),
            "Result": ("clusters.csv", lambda: scene.data.labelled(fit.labels_)),
            "Matrices": ("matrices.json", lambda: to_json(matrices)),
        },
        figure=figure,
        script=MATCH_SCRIPT.format(scene=scene.code, labels=scene.labels_code, affinity=affinity, **settings),
        uploaded=scene.uploaded,
    )


def _inside(view: str, key: Any, fit: Any, points: Floats, photo: View, labels: Indices) -> Figure:
    """One ascent played over the photograph, or the maxima of all starts."""
    if view == "Maxima":
        with frame.working("Climbing from every start"):
            return views.maxima(remember("maxima", key, lambda: fit.maxima(max_starts=100)), labels)
    return views.replay(
        key,
        points,
        fit,
        lambda trace, start: dots_picture(trace, points, start=start, layout=stage([photo])[0]),
        fit.objective_.order,
    )


def _scores(truth: Indices | None, labels: Indices) -> dict[str, str]:
    if truth is None:
        return {}
    wrong = misclassification(truth, labels)
    return {"Misclassified": f"{wrong:.1%}", "F against the truth": f"{f_measure(truth, labels):.2f}"}


def _width() -> int:
    return 360 if frame.narrow() else 1000
