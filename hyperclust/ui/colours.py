"""A cluster keeps its colour from one result to the next, whatever its number."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hyperclust.arrays import Indices
from hyperclust.plots.theme import hues
from hyperclust.ui.state import current_run


@dataclass(frozen=True)
class _Painted:
    scene: object
    names: np.ndarray | None
    places: Indices


def kept_colours(
    scene: object, labels: Indices, truth: Indices | None, names: np.ndarray | None = None
) -> Indices:
    """Each row's place in the palette, for a figure's `like`.

    A new `scene` takes the colours of its truth. Without one, its rows are recognised by their `names`.
    """
    results = current_run().visitor.results.setdefault("colours", {})
    last: _Painted | None = results.get("last")
    if last and last.scene == scene and len(last.places) == len(labels):
        like = last.places
    elif truth is None and names is not None and last and last.names is not None:
        known = pd.Series(last.places, last.names)
        like = known[~known.index.duplicated()].reindex(names, fill_value=-1).to_numpy()
    else:
        like = np.full(len(labels), -1) if truth is None else truth
    hue = hues(labels, like)
    places = np.array([*map(hue, range(labels.max(initial=-1) + 1)), -1])[labels]
    if not current_run().is_rehearsal:
        results["last"] = _Painted(scene, names, np.where(labels < 0, like, places))
    return places
