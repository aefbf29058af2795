"""The one table of kinds. A new affinity is a file in this folder that sets `KIND`, and its name here."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, TypeAlias

from hyperclust.errors import InputError

if TYPE_CHECKING:
    from hyperclust.affinities.base import Weights
    from hyperclust.affinities.dissimilarity import Dissimilarity
    from hyperclust.affinities.kind import Kind

# Each file loads on first use, so that `hyperclust --help` can list these at once.
NAMES = (
    "line",
    "circle",
    "ellipse",
    "plane",
    "sphere",
    "cylinder",
    "regression",
    "gaussian",
    "homography",
    "fundamental",
    "motion",
    "subspace",
    "precomputed",
)
# The kinds that compete on the Lines page and in sweeps. Any curves may, or any surfaces.
RIVALS = ("line,circle", "plane,cylinder,sphere")

AffinityLike: TypeAlias = "str | Sequence[str] | Dissimilarity | Weights"


def kind_of(affinity: AffinityLike) -> Kind:
    """The kind that an estimator's `affinity` stands for: names, a `Dissimilarity`, or an object."""
    from hyperclust.affinities.base import Affinity
    from hyperclust.affinities.custom import CustomAffinity
    from hyperclust.affinities.dissimilarity import Dissimilarity, DissimilarityAffinity
    from hyperclust.affinities.kind import Kind

    if isinstance(affinity, str) and "," in affinity:
        affinity = [name.strip() for name in affinity.split(",")]
    if isinstance(affinity, Sequence) and not isinstance(affinity, str):
        from hyperclust.affinities.rivals import rival_kind

        return rival_kind({name: kind_of(str(name)) for name in affinity})
    if isinstance(affinity, str):
        if affinity not in NAMES:
            names = ", ".join(f'"{name}"' for name in NAMES)
            raise InputError(f"affinity must be one of {names}, or an object of your own; got {affinity!r}.")
        return import_module(f"hyperclust.affinities.{affinity}").KIND
    if isinstance(affinity, Dissimilarity):
        return Kind(partial(DissimilarityAffinity, affinity), "features", predicts=False)
    if isinstance(affinity, Affinity):
        return Kind(lambda X: affinity, "own", predicts=False)
    return Kind(lambda X: CustomAffinity(affinity, len(X)), "own", predicts=False)


def kinds() -> dict[str, Kind]:
    """Every built-in kind, by name."""
    return {name: kind_of(name) for name in NAMES}


def generated() -> dict[str, str]:
    """The kinds that have generated scenes, by the scenes' name: "lines" gives "line"."""
    return {scenes.name: name for name in (*NAMES, *RIVALS) if (scenes := kind_of(name).scenes)}
