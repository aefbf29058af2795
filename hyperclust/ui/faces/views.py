"""The two views that only Faces has: one hyperedge, and the clusters' subspaces."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import streamlit as st
from scipy.linalg import qr

from hyperclust.affinities.subspace import SubspaceAffinity
from hyperclust.arrays import Indices
from hyperclust.clustering.result import Cluster
from hyperclust.datasets.image_set import ImageSet
from hyperclust.errors import InputError
from hyperclust.plots.faces import basis_figure, gallery_figure, spectrum_figure, tuple_figure
from hyperclust.plots.theme import Figure
from hyperclust.ui import controls, frame


def hyperedge(faces: ImageSet, labels: Indices, fit: Any) -> Figure:
    """A tuple of the visitor's choice with its singular values and weight. Returns their figure."""
    order = fit.subspace_dimension + 1
    core = fit.clusters_[0].core if fit.clusters_ else ()
    core = np.asarray(core) if len(core) >= order else np.arange(order)
    # Images under nearly coplanar lights agree with anyone, so the most different ones are offered.
    defaults = core[qr(faces.rows[core].T, mode="r", pivoting=True)[1][:order][::-1]].tolist()
    rows = []
    with st.container(horizontal=True):
        for slot in range(order):
            asked = controls.number(
                f"Image {slot + 1}",
                f"image{slot + 1}",
                0,
                len(labels) - 1,
                None,
                placeholder=str(defaults[slot]),
                help="Its number, which the gallery shows on hover. Or click the gallery.",
            )
            rows.append(defaults[slot] if asked is None else asked)
    if len(set(rows)) < order:
        raise InputError("A tuple that repeats an image weighs zero. Choose different images.")

    def take_clicked() -> None:
        for row in frame.clicked("main"):
            if row not in rows:
                st.session_state.update({f"image{slot + 1}": v for slot, v in enumerate([*rows[1:], row])})

    affinity, everyone = (
        SubspaceAffinity(faces.rows[rows], order - 1).with_sigma(fit.sigma_),
        np.arange(order),
    )
    figure = spectrum_figure(affinity.singular_values(everyone))
    left, right = st.columns(2)
    with left:
        frame.chart(tuple_figure(faces, rows, labels), "tuple", config={"staticPlot": True})
    with right:
        frame.chart(figure, "spectrum", config={"displayModeBar": False})
    d, weight = (
        affinity.squared_dissimilarities(everyone[None])[0] ** 0.5,
        affinity.weights(everyone[None])[0],
    )
    frame.facts({"d": f"{d:.4f}", "Weight": f"{weight:.3f}"})
    st.caption(
        rf"$d^2 = s_{order}^2 / (s_1^2 + \dots + s_{order}^2)$, and the weight is $\exp(-d^2/\sigma_d^2)$. "
        "Click another person's face to swap it in, and watch the last singular value rise."
    )
    gallery = gallery_figure(faces, labels, chosen=rows, narrow=frame.narrow(), height=560)
    frame.chart(gallery, "main", on_select=take_clicked, selection_mode="points")
    return figure


def bases(faces: ImageSet, clusters: Mapping[int, Cluster]) -> Figure | None:
    """One cluster's basis images. Returns their figure."""
    if not clusters:
        st.info("There is no cluster, and so no subspace to show.")
        return None
    names = [str(label) for label in sorted(clusters)]
    label = int(
        controls.choice("Cluster", "cluster", names, help="Whose subspace to show.", menu=len(names) > 8)
    )
    height = 200 if frame.narrow() else 420
    figure = basis_figure(clusters[label].model.basis, faces.images.shape[1:], label, height=height)
    frame.chart(figure, "basis")
    st.caption(
        "The leading singular vectors of the cluster's images. For a face the first is its look under "
        "frontal light, and the next two add light from the side and from above; in those, grey is zero. "
        "Every image in the cluster is close to a weighted sum of them."
    )
    return figure
