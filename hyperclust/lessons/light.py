"""Why it takes four images to tell that they show one face."""

import numpy as np
import pandas as pd

from hyperclust.arrays import Floats
from hyperclust.datasets.faces import make_faces
from hyperclust.lessons.exhibit import WHOLE, Exhibit, curve, marks
from hyperclust.plots.mosaic import Panel, caption
from hyperclust.plots.sheets import GAMMA, sheet
from hyperclust.plots.theme import OUTLIER, axis, colour, figure

MOST, ANGLE, SEED = 6, 60, 0


def _rebuilt(image: Floats, others: Floats) -> tuple[Floats, float]:
    """The nearest mixture of the others, and the share of the image's length that it misses."""
    columns = others.reshape(len(others), -1).T
    mixture = (columns @ np.linalg.lstsq(columns, image.ravel())[0]).reshape(image.shape)
    return mixture, float(np.linalg.norm(image - mixture) / np.linalg.norm(image))


def faces(size: int) -> Exhibit:
    """`size` − 1 images of one person, mixed to look like one more of theirs, and like a stranger's."""
    shots = make_faces(1, MOST, 1, max_angle=ANGLE, noise=0.0, shadows=False, seed=SEED)
    own, stranger, known = shots.images[0], shots.images[-1], shots.images[1:MOST]
    sizes, names = np.arange(2, MOST + 1), ("same person", "stranger")
    misses = np.array(
        [[_rebuilt(image, known[: each - 1])[1] for each in sizes] for image in (own, stranger)]
    )
    panels = [_strip("One person", known[: size - 1], OUTLIER, MOST - 1, (0, 0.56), (0, 0.3))]
    traces, notes = [], []
    for number, (name, image, miss) in enumerate(zip(names, (own, stranger), misses, strict=True)):
        mixture, tint = _rebuilt(image, known[: size - 1])[0], colour(number)
        shown = np.array([image, mixture, 3 * abs(image - mixture)])
        down = (0.3 + 0.35 * number, 0.65 + 0.35 * number)
        panels.append(_strip(f"{name.split()[0].capitalize()} · mix · miss", shown, tint, 4, (0, 0.56), down))
        dot = marks(np.array([[size, miss[size - 2]]]), {"color": tint, "size": 12})
        traces += [
            curve(sizes[: size - 1], miss[: size - 1], tint),
            dot | {"hoverinfo": "skip", "cliponaxis": False},
        ]
        notes.append(caption(name.split()[0], tint, x=size, y=miss[size - 2], yshift=18))
    scale = axis(range=[0, 1.15 * misses.max()], tickformat=".0%")
    graph = figure(
        traces,
        xaxis=axis("images, k", tickvals=sizes, range=[1.3, MOST + 0.7]),
        yaxis=scale,
        annotations=notes,
    )
    own_miss, other_miss = misses[:, size - 2]
    return Exhibit(
        [*panels, Panel("The miss", graph, (0.68, 1), WHOLE)],
        f"The best mix of {size - 1} misses the same person by **{own_miss:.1%}**, "
        f"and the stranger by **{other_miss:.1%}**.",
        pd.DataFrame(shots.rows, shots.names).reset_index(names="name"),
        pd.DataFrame({"k": sizes} | dict(zip(names, misses, strict=True))),
        {"view": "Quadruple", "shadows": "false", "noise": 0.0, "angle": ANGLE},
        height=400,
        stacks=False,
    )


def _strip(
    title: str, images: Floats, tint: str, room: int, across: tuple[float, float], down: tuple[float, float]
) -> Panel:
    layout = sheet(images.clip(0, 1) ** GAMMA, [("", tint, np.arange(len(images)))], room).layout
    layout["xaxis"]["constraintoward"] = "left"
    return Panel(title, figure([], **layout), across, down)
