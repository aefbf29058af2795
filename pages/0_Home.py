"""What this is, with a live picture and the way in."""

from pathlib import Path

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hyperclust import AffinityClustering
from hyperclust.datasets.points import make_lines
from hyperclust.plots.points import points_figure
from hyperclust.ui import controls, frame
from hyperclust.ui.charts import Chart
from hyperclust.ui.state import NOWHERE, current_run, is_preview, remember

COUNT, POINTS, NOISE, SEED = 4, 50, 0.008, 213
WAYS_IN = {
    "Lines": ("polyline", "Lines, circles and planes in points."),
    "Faces": ("face", "Who is who, under any light."),
    "Matching": ("compare_arrows", "Pair up two distorted outlines."),
    "Graphs": ("hub", "Cuts, flows and dense blocks."),
    "Photos": ("photo_camera", "Edges, walls and moving objects."),
    "Sensitivity": ("tune", "Sweep the parameters."),
    "Lessons": ("school", "One claim at a time."),
}


def live(slider: DeltaGenerator = NOWHERE, picture: DeltaGenerator = NOWHERE) -> None:
    """The slider, and the picture that follows it."""
    with slider:
        help = "The picture is clustered afresh as you drag."
        outliers = controls.slider("Bury the lines in outliers", "outliers", 0, 800, 250, step=10, help=help)
    with picture, frame.working():
        scene = make_lines(COUNT, POINTS, outliers, NOISE, seed=SEED)
        fit = remember("fit", outliers, lambda: AffinityClustering("line").fit(scene.points))
        height = 260 if frame.narrow() else 460
        figure = points_figure(
            scene.points,
            fit.labels_,
            fit.clusters_,
            like=scene.labels,
            frame=np.array([[-1, -1], [1, 1]]),
            height=height,
        )
        for name in ("xaxis", "yaxis"):
            figure["layout"][name]["visible"] = False
        figure["layout"] |= {"showlegend": False, "margin": dict.fromkeys("lrtb", 0)}
        Chart("main", figure, toolbar=False).draw()


def body() -> None:
    if is_preview():
        return live()
    words, picture = st.columns([5, 6], gap="large", vertical_alignment="center")
    with words.container(key="welcome"):
        st.header("Find the structure. Leave the rest alone.", anchor=False)
        st.markdown(
            "Any two points lie on a line, so pairs say nothing. **Triplets do.** Score every triplet by how "
            "well it agrees, $M$. Then share a weight $x$ among the points, at most ε each, so that those "
            "which have it agree the most:"
        )
        st.latex(r"\max \sum M_{ijk}\, x_i x_j x_k, \quad \sum x_i = 1,\ 0 \le x_i \le \varepsilon")
        st.markdown(
            "Nothing is partitioned, so outliers join nothing. The tolerance, the sizes and the number of "
            "clusters all come from the data."
        )
        live(st.container(), picture)
        with st.container(horizontal=True):
            if st.button("Explore it", type="primary", icon=":material/arrow_forward:"):
                outliers = current_run().values["outliers"]
                query = {"count": COUNT, "points": POINTS, "outliers": outliers, "noise": NOISE, "seed": SEED}
                st.switch_page("pages/1_Lines.py", query_params={k: str(v) for k, v in query.items()})
            if st.button("Bring your own points", icon=":material/upload:"):
                st.switch_page("pages/1_Lines.py", query_params={"source": "upload"})

    scripts = sorted(Path(__file__).parent.glob("[1-9]_*.py"))
    for script, card in zip(scripts, st.columns(len(scripts), gap="xsmall", border=True), strict=True):
        title = script.stem.partition("_")[2]
        icon, gist = WAYS_IN[title]
        card.page_link(f"pages/{script.name}", label=f"**{title}**", icon=f":material/{icon}:")
        card.caption(gist)
    st.caption(
        "After Liu, Latecki and Yan, *Robust Clustering as Ensembles of Affinity Relations* (NIPS 2010), "
        "and Blum, Hopcroft and Kannan, *Foundations of Data Science*."
    )


frame.page("hyperclust", "Robust clustering from k-ary affinities.", body)
