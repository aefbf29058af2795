"""Faces under changing light, clustered by the subspaces that they span."""

import pandas as pd
import streamlit as st

from hyperclust import AffinityClustering
from hyperclust.plots.faces import faces_picture, gallery_figure
from hyperclust.plots.support import support_of
from hyperclust.ui import controls, frame, moves, views
from hyperclust.ui.comparison import four_methods
from hyperclust.ui.exports import exports
from hyperclust.ui.faces import views as face_views
from hyperclust.ui.faces.inputs import PRESETS, FaceScene, as_zip, rendered_scene, uploaded_scene
from hyperclust.ui.parameters import epsilon_slider, refine_toggle, sigma_slider
from hyperclust.ui.state import remember

SCRIPT = """from hyperclust import AffinityClustering
{scene}
model = AffinityClustering(
    "subspace", sigma={sigma!r}, epsilon={epsilon!r}, refine={refine}, subspace_dimension={subspace_dimension}
)
print("cluster", *model.fit_predict(faces.rows), sep="\\n")
"""


def show(scene: FaceScene) -> None:
    """Cluster the images, and draw the open view."""
    faces, truth = scene.faces, scene.faces.labels
    settings = {
        "sigma": sigma.value,
        "epsilon": epsilon.value,
        "refine": refine,
        "subspace_dimension": dimension,
    }
    key = (scene.key, settings)
    view, tab = frame.views(["Result", "Quadruple", "Basis", "Convergence", "Maxima", "Comparison"])
    with frame.working() as progress:
        estimator = AffinityClustering("subspace", progress=progress).set_params(**settings)
        fit = remember("fit", key, lambda: estimator.fit(faces.rows))
    labels, clusters = views.recoloured(fit, truth)
    figure = gallery_figure(
        faces,
        labels,
        support=support_of(fit.clusters_, len(labels)),
        epsilon=fit.epsilon_,
        narrow=frame.narrow(),
    )
    with tab, frame.messages():
        if view == "Result":
            frame.chart(figure, "main")  # Ahead of the sliders, so that the browser starts on it sooner.
        sigma.show(fit.sigma_)
        epsilon.show(fit.epsilon_)
        if view == "Result":
            moves.explain_fit((scene.key, dimension), faces.rows, fit, "image")
            views.summary(fit, truth)
        elif view == "Quadruple":
            figure = face_views.hyperedge(faces, labels, fit)
        elif view == "Basis":
            figure = face_views.bases(faces, clusters) or figure
        elif view == "Convergence":
            figure = views.replay(
                key,
                faces.rows,
                fit,
                lambda trace, start: faces_picture(trace, faces, labels, start),
                order=dimension + 1,
            )
        elif view == "Maxima":
            with frame.working("Climbing from every start"):
                figure = views.maxima(remember("maxima", key, lambda: fit.maxima(max_starts=60)), labels)
        else:
            four_methods(
                faces.rows,
                fit,
                lambda found, _: gallery_figure(faces, found, small=True, height=210),
                truth=truth,
            )
    if source == "generate":
        st.caption(
            "These faces are synthetic: rendered from height and albedo maps. No real person is shown."
        )
    exports(
        files={
            "Data": ("faces.zip", lambda: as_zip(faces)),
            "Result": ("clusters.csv", lambda: pd.DataFrame({"name": faces.names, "cluster": fit.labels_})),
        },
        figure=figure,
        script=SCRIPT.format(scene=scene.code, **settings),
        uploaded=source == "upload",
    )


with frame.page("Faces", "One face under any light spans three dimensions, so images vote in fours."):
    side, main = frame.columns()
    with side:
        controls.presets(PRESETS)
        controls.section("Method")
        sigma, epsilon = sigma_slider(0.001, 0.3), epsilon_slider(largest=40)
        refine = refine_toggle("all of the person's images")
        dimension = controls.slider(
            "Subspace dimension", "dimension", 1, 5, 3, help="A hyperedge holds one image more than this."
        )
        controls.section("Data")
        source = controls.choice(
            "Images", "source", ["generate", "upload"], help="Synthetic faces, or yours."
        )
        scene = None
        with frame.messages():
            scene = rendered_scene() if source == "generate" else uploaded_scene()
    with main, frame.messages():
        if scene:
            show(scene)
        else:
            st.info("There are no images yet. Generate some, or upload images, a folder or a zip of them.")
