"""The Faces page's views."""

import numpy as np
import pandas as pd
import streamlit as st
from scipy.linalg import qr

from hyperclust.affinities.subspace import SubspaceAffinity
from hyperclust.errors import InputError
from hyperclust.plots.faces import basis_figure, faces_picture, gallery_figure, spectrum_figure, tuple_figure
from hyperclust.plots.support import support_of
from hyperclust.plots.theme import hues
from hyperclust.ui import comparison, controls, convergence, fitting, frame, settings
from hyperclust.ui.charts import Chart
from hyperclust.ui.faces.inputs import SLOTS, FaceInputs
from hyperclust.ui.view import View, printed, script


def _fit(inputs: FaceInputs) -> fitting.Fitted:
    return fitting.fit(inputs.dataset, "subspace", inputs.knobs, "image", subspace_dimension=inputs.dimension)


def _credit(inputs: FaceInputs) -> str:
    synthetic = "These faces are synthetic: rendered from height and albedo maps. No real person is shown."
    return "" if inputs.dataset.file_ids else synthetic


def result(inputs: FaceInputs) -> View:
    model = (fitted := _fit(inputs)).model
    support = support_of(model.clusters_, len(model.labels_))
    figure = gallery_figure(
        inputs.faces, model.labels_, support=support, epsilon=model.epsilon_, narrow=frame.narrow()
    )
    return fitting.result(fitted, Chart("main", figure), notes=[_credit(inputs)])


def quadruple(inputs: FaceInputs) -> View:
    """A tuple of the visitor's choice, with its singular values and its weight."""
    faces, order, model = inputs.faces, inputs.dimension + 1, (fitted := _fit(inputs)).model
    core = fitted.first_core if len(fitted.first_core) >= order else np.arange(order)
    # Images under nearly coplanar lights agree with anyone, so the most different ones are offered.
    offered = core[qr(faces.rows[core].T, mode="r", pivoting=True)[1][:order][::-1]].tolist()
    rows = []
    with st.container(horizontal=True):
        for place, (key, usual) in enumerate(zip(SLOTS, offered, strict=False), 1):
            help = "Its number, which the gallery shows on hover. Or click the gallery."
            asked = controls.number(
                f"Image {place}", key, 0, len(faces.names) - 1, None, placeholder=str(usual), help=help
            )
            rows.append(usual if asked is None else asked)
    if len(set(rows)) < order:
        raise InputError("A tuple that repeats an image weighs zero. Choose different images.")

    def swap_in(row: int) -> None:
        for key, image in zip(SLOTS, [] if row in rows else [*rows[1:], row], strict=False):
            settings.put(key, image)

    values = SubspaceAffinity(faces.rows[rows], order - 1).singular_values(np.arange(order))
    weight = float(model.objective_.weights(rows))
    table = pd.DataFrame({"image": rows, "name": [faces.names[row] for row in rows]})
    gallery = gallery_figure(faces, model.labels_, chosen=rows, narrow=frame.narrow(), height=560)
    return View(
        [
            Chart("tuple", tuple_figure(faces, rows, model.labels_), across=2),
            Chart("spectrum", spectrum_figure(values), across=2),
            Chart("main", gallery, on_tap=swap_in),
        ],
        {
            "Data": inputs.dataset.data,
            "Result": ("tuple.csv", lambda: table.assign(singular_value=values, weight=weight)),
            "Clusters": ("clusters.csv", lambda: inputs.dataset.table.labelled(model.labels_)),
        },
        script(
            "import numpy as np\nimport pandas as pd\n"
            "from hyperclust.affinities.subspace import SubspaceAffinity",
            f"{fitted.code}\nrows = {rows}",
            f"values = SubspaceAffinity(points[rows], {order - 1}).singular_values(np.arange({order}))",
            "weight = model.objective_.weights(rows)",
            printed('pd.DataFrame({"image": rows, "singular_value": values, "weight": weight})'),
        ),
        {"d": f"{values[-1] / (np.linalg.norm(values) or 1):.4f}", "Weight": f"{weight:.3f}"},
        notes=[
            rf"$d^2 = s_{order}^2 / (s_1^2 + \dots + s_{order}^2)$, and the weight is "
            rf"$\exp(-d^2/\sigma_d^2)$. "
            f"Click another person's face to swap it in, and watch the last singular value rise. "
            f"{_credit(inputs)}"
        ],
        uploaded=bool(inputs.dataset.file_ids),
    )


def basis(inputs: FaceInputs) -> View:
    """One cluster's basis images."""
    faces, model = inputs.faces, (fitted := _fit(inputs)).model
    if not model.clusters_:
        raise frame.NothingYetError("There is no cluster, and so no subspace to show.")
    names = list(map(str, range(len(model.clusters_))))
    label = int(
        controls.choice("Cluster", "cluster", names, help="Whose subspace to show.", menu=len(names) > 8)
    )
    vectors, hue = model.clusters_[label].model.basis, hues(model.labels_, faces.labels)(label)
    figure = basis_figure(vectors, faces.images.shape[1:], hue, height=200 if frame.narrow() else 420)
    return View(
        [Chart("basis", figure)],
        {
            "Data": inputs.dataset.data,
            "Result": ("basis.csv", lambda: pd.DataFrame(vectors.T).add_prefix("vector_")),
        },
        script(
            f"import pandas as pd\n{fitted.code}",
            printed(f'pd.DataFrame(model.clusters_[{label}].model.basis.T).add_prefix("vector_")'),
        ),
        {"Basis images": len(vectors), "Pixels": vectors.shape[1]},
        notes=[
            "The leading singular vectors of the cluster's images. For a face the first is its look under "
            "frontal light, and the next two add light from the side and from above; in those, grey is zero. "
            f"Every image in the cluster is close to a weighted sum of them. {_credit(inputs)}"
        ],
        uploaded=bool(inputs.dataset.file_ids),
    )


def played(inputs: FaceInputs) -> View:
    labels = (fitted := _fit(inputs)).model.labels_
    return convergence.of_fit(
        fitted, lambda trace, start: faces_picture(trace, inputs.faces, labels, start), _credit(inputs)
    )


def maxima(inputs: FaceInputs) -> View:
    return fitting.maxima(_fit(inputs), starts=60)


def compared(inputs: FaceInputs) -> View:
    return comparison.compare(
        _fit(inputs),
        lambda labels, _, like: gallery_figure(inputs.faces, labels, like=like, small=True, height=210),
    )


VIEWS = {
    "Result": result,
    "Quadruple": quadruple,
    "Basis": basis,
    "Convergence": played,
    "Maxima": maxima,
    "Comparison": compared,
}
