"""Lines, circles and planes among outliers."""

import numpy as np
import streamlit as st

from hyperclust import AffinityClustering
from hyperclust.affinities.registry import generated, kind_of
from hyperclust.plots.pictures import points_picture
from hyperclust.plots.points import points_figure
from hyperclust.ui import controls, frame, moves, views
from hyperclust.ui.comparison import four_methods
from hyperclust.ui.exports import exports
from hyperclust.ui.lines.drawing import canvas
from hyperclust.ui.lines.inputs import PRESETS, PointScene, point_scene, scale_of
from hyperclust.ui.parameters import epsilon_slider, refine_toggle, sigma_slider
from hyperclust.ui.state import remember

SCRIPT = """from hyperclust import AffinityClustering
{scene}
model = AffinityClustering(
    {affinity!r}, sigma={sigma!r}, epsilon={epsilon!r}, refine={refine}, random_state=0
)
labels = model.fit_predict(points)
print("cluster", *{labels}, sep="\\n")
"""


def show(scene: PointScene) -> None:
    """Cluster the scene, and draw the open view."""
    points, truth, affinity = scene.data.points, scene.data.truth, generated()[shape]
    settings = {"sigma": sigma.value, "epsilon": epsilon.value, "refine": refine}
    key = (points, affinity, settings)
    view, tab = frame.views(["Result", "Convergence", "Maxima", "Comparison"])
    fit = None
    with tab, frame.messages(), frame.working() as progress:
        estimator = AffinityClustering(affinity, sigma=sigma.value, epsilon=epsilon.value, refine=refine)
        fit = remember("fit", key, lambda: estimator.set_params(progress=progress).fit(points))
    draw = canvas if source == "draw" and kind_of(affinity).columns != 3 else frame.chart
    if fit is None:
        with tab:
            draw(points_figure(points, np.full(len(points), -1)), "main")
        return

    labels, clusters = views.recoloured(fit, truth)
    names = scene.data.columns if source == "upload" else ()
    figure = points_figure(points, labels, clusters, sigma=fit.sigma_, epsilon=fit.epsilon_, names=names)
    with tab, frame.messages():
        if view == "Result":
            draw(figure, "main")  # Ahead of the sliders, so that the browser starts on it sooner.
        sigma.show(fit.sigma_)
        epsilon.show(fit.epsilon_)
        if view == "Result":
            moves.explain_fit((points, affinity), points, fit, "point")
            views.summary(fit, truth)
        elif view == "Convergence":
            figure = views.replay(
                key,
                points,
                fit,
                lambda trace, start: points_picture(
                    trace, points, start, edge_on=kind_of(affinity).columns == 3
                ),
                order=fit.objective_.order,
            )
        elif view == "Maxima":
            with frame.working("Climbing from every start"):
                found = remember("maxima", key, fit.maxima)
            figure = views.maxima(found, labels)
        else:
            four_methods(
                points,
                fit,
                lambda labels, clusters: points_figure(points, labels, clusters, small=True, height=250),
                truth=truth,
            )
    exports(
        files={
            "Data": ("points.csv", lambda: scene.data.table),
            "Result": ("clusters.csv", lambda: scene.data.labelled(fit.labels_)),
        },
        figure=figure,
        script=SCRIPT.format(scene=scene.code, labels=scene.labels_code, affinity=affinity, **settings),
        uploaded=source == "upload",
    )


with frame.page("Lines", "Any two points lie on a line, so triplets vote. Outliers join nothing."):
    side, main = frame.columns()
    with side:
        controls.presets(PRESETS)
        method = st.container(gap="xsmall")
        controls.section("Data")
        shape = controls.choice(
            "Look for", "shape", list(generated()), help="The shape that a cluster lies on."
        )
        source = controls.choice(
            "Points",
            "source",
            ["generate", "draw", "upload"],
            help="A random scene, your drawing, or your table.",
        )
        scene = None
        with frame.messages():
            scene = point_scene(source, shape)
    with method:
        controls.section("Method")
        scale = scale_of(scene.data.points) if scene and source == "upload" else 1
        sigma = sigma_slider(0.001 * scale if source != "upload" else 1e-4 * scale, 0.3 * scale)
        epsilon = epsilon_slider(largest=min(len(scene.data.points), 200) if scene else 200)
        refine = refine_toggle("the shape's full membership")
    with main:
        if scene:
            show(scene)
        else:
            st.info("There are no points yet. Upload a table (CSV, text, xlsx or npy) with one point a row.")
