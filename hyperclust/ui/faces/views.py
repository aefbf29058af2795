"""The Faces page's views."""

import numpy as np
import pandas as pd
from scipy.linalg import qr

from hyperclust.affinities.subspace import SubspaceAffinity
from hyperclust.datasets.relighting import light_mix
from hyperclust.errors import InputError
from hyperclust.plots.faces import faces_stage, gallery_figure, spectrum_figure, tuple_figure
from hyperclust.plots.relighting import relighting_figure
from hyperclust.plots.support import support_of
from hyperclust.plots.theme import hues
from hyperclust.ui import comparison, controls, convergence, fitting, frame, settings
from hyperclust.ui.charts import Chart, Gesture, Pointer
from hyperclust.ui.faces.inputs import SLOTS, FaceInputs
from hyperclust.ui.view import View, printed, script


def _fit(inputs: FaceInputs) -> fitting.Fitted:
    return fitting.fit(
        inputs.dataset, "subspace", inputs.knobs, "image", starts=60, subspace_dimension=inputs.dimension
    )


def _credit(inputs: FaceInputs) -> str:
    synthetic = "These faces are synthetic: rendered from height and albedo maps. No real person is shown."
    return "" if inputs.dataset.file_ids else synthetic


def result(inputs: FaceInputs) -> View:
    model = (fitted := _fit(inputs)).model
    support = support_of(model.clusters_, len(model.labels_))
    figure = gallery_figure(
        inputs.faces,
        model.labels_,
        like=fitted.colours,
        support=support,
        epsilon=model.epsilon_,
        with_input=True,
        narrow=frame.narrow(),
    )
    return fitting.result(fitted, Chart("main", figure), notes=[_credit(inputs)])


def quadruple(inputs: FaceInputs) -> View:
    """A tuple of the visitor's choice, with its singular values and its weight."""
    faces, order, model = inputs.faces, inputs.dimension + 1, (fitted := _fit(inputs)).model
    core = fitted.first_core if len(fitted.first_core) >= order else np.arange(order)
    # Images under nearly coplanar lights agree with anyone, so the most different ones are offered.
    offered = core[qr(faces.rows[core].T, mode="r", pivoting=True)[1][:order][::-1]].tolist()
    rows = []
    with frame.toolbar():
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
    gallery = gallery_figure(
        faces, model.labels_, like=fitted.colours, chosen=rows, narrow=frame.narrow(), height=310
    )
    return View(
        [
            Chart("tuple", tuple_figure(faces, rows, fitted.colours), across=2, toolbar=False),
            Chart("spectrum", spectrum_figure(values), across=2, toolbar=False),
            Chart("main", gallery, pointer=Pointer.tap(swap_in)),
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


def relight(inputs: FaceInputs) -> View:
    """One cluster's basis images, and the person that they make under a light of the visitor's choice."""
    faces, model = inputs.faces, (fitted := _fit(inputs)).model
    if not model.clusters_:
        raise frame.NothingYetError("There is no cluster, and so no subspace to show.")
    names, shape = list(map(str, range(len(model.clusters_)))), faces.images.shape[1:]
    with frame.toolbar():
        label = int(
            controls.choice("Cluster", "cluster", names, help="Whose subspace to show.", menu=len(names) > 6)
        )
        light = [
            controls.slider(f"Light {way}", key, -80, 80, usual, format="%d °", help="Or drag the lamp.")
            for way, key, usual in (("from the right", "right", 35), ("from above", "above", 15))
        ]
    for key in ("cluster", "right", "above"):
        controls.ignored_by_presets(key)

    def move_lamp(gesture: Gesture) -> None:
        for key, angle in zip(("right", "above"), gesture.path[-1].clip(-80, 80), strict=True):
            settings.put(key, round(angle))

    cluster = model.clusters_[label]
    vectors, hue = cluster.model.basis, hues(model.labels_, fitted.colours)(label)
    mix = light_mix(vectors, faces.images[cluster.members], *light)
    figure = relighting_figure(vectors, mix, shape, light, hue, stacked=frame.narrow())
    return View(
        [Chart("basis", figure, toolbar=False, pointer=Pointer("stroke", move_lamp))],
        {
            "Data": inputs.dataset.data,
            "Result": (
                "basis.csv",
                lambda: pd.DataFrame(vectors.T).add_prefix("vector_").assign(relit=mix @ vectors),
            ),
        },
        script(
            "import pandas as pd\nfrom hyperclust.datasets.relighting import light_mix",
            f"{fitted.code}\ncluster = model.clusters_[{label}]\nbasis = cluster.model.basis",
            f"mix = light_mix(basis, faces.images[cluster.members], *{light})",
            printed('pd.DataFrame(basis.T).add_prefix("vector_").assign(relit=mix @ basis)'),
        ),
        {"Basis images": len(vectors), "Pixels": vectors.shape[1]},
        notes=[
            "Drag the lamp. The large face is no image of the input: it is a weighted sum of the basis "
            "images, the leading singular vectors of the cluster. For a face the first is its look under "
            "frontal light, and the next two add light from the side and from above; in those, grey is zero. "
            f"The lights of the input are not known, so the lamp's direction is judged from where the face "
            f"is bright. {_credit(inputs)}"
        ],
        uploaded=bool(inputs.dataset.file_ids),
    )


def played(inputs: FaceInputs) -> View:
    labels = (fitted := _fit(inputs)).model.labels_
    return convergence.of_fit(
        fitted, lambda _: faces_stage(inputs.faces, labels, fitted.colours), _credit(inputs)
    )


def maxima(inputs: FaceInputs) -> View:
    return fitting.maxima(_fit(inputs))


def compared(inputs: FaceInputs) -> View:
    return comparison.compare(
        _fit(inputs),
        lambda labels, _, like: gallery_figure(inputs.faces, labels, like=like, small=True, height=210),
    )


VIEWS = {
    "Result": result,
    "Quadruple": quadruple,
    "Basis": relight,
    "Convergence": played,
    "Maxima": maxima,
    "Comparison": compared,
}
