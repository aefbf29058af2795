"""Points moved, added and erased by hand. The edits are a short text, so that a link can hold them.

A point goes by a serial number, which it keeps as the noise and the counts change. An edit is a serial with
the point's new place in thousandths, such as 10012_350_-200, or a serial alone for a point that is erased.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from hyperclust.arrays import Floats, Indices
from hyperclust.datasets.points import labelled_scene
from hyperclust.errors import InputError

REACH = 1.2
# Serials come in blocks of so many: the outliers, each shape's points, and from `ADDED` on the visitor's own.
BLOCK = 10_000
ADDED = 1_000 * BLOCK

Edits = dict[int, tuple[int, ...]]


class Edited(NamedTuple):
    points: Floats
    labels: Indices
    serials: Indices


def edit(points: Floats, labels: Indices, edits: str, kind: str, order: Indices | None = None) -> Edited:
    """A scene in the plane after `edits`. `order` is the scene's `shuffling`, if it was shuffled.

    A point that was placed by hand belongs to a true shape if it is as near as the shape's own points are.
    """
    ranks = pd.Series(np.arange(len(labels)) if order is None else order).groupby(labels).rank()
    serials = BLOCK * (labels + 1) + ranks.to_numpy(int) - 1
    if not (changes := _parse(edits)):
        return Edited(points, labels, serials)
    known = set(serials.tolist())
    placed = {serial: to for serial, to in changes.items() if to and (serial >= ADDED or serial in known)}
    places = np.reshape(list(placed.values()), (-1, 2)) / 1000
    truth, nearest = np.full(len(places), -1), np.full(len(places), np.inf)
    for label, shape in enumerate(labelled_scene(points, labels, kind).models):
        distances = shape.distances(places, bounded=True)
        is_on = (distances <= max(shape.distances(points[labels == label]).max(), 0.005)) & (
            distances < nearest
        )
        truth[is_on], nearest[is_on] = label, distances[is_on]
    rows = {
        serial: (*point, label) for serial, point, label in zip(serials.tolist(), points, labels, strict=True)
    }
    rows |= {serial: (*point, label) for serial, point, label in zip(placed, places, truth, strict=True)}
    kept = [serial for serial in rows if changes.get(serial) != ()]
    table = np.reshape([rows[serial] for serial in kept], (-1, 3))
    return Edited(table[:, :2].copy(), table[:, 2].astype(np.int64), np.array(kept, np.int64))


def place(edits: str, serial: int | None, point: Floats) -> str:
    """The edits with this point put there; with a `serial` of None, a new one."""
    changes = _parse(edits)
    serial = max([ADDED - 1, *changes]) + 1 if serial is None else serial
    return _spell(changes | {serial: tuple(round(1000 * value) for value in point.clip(-REACH, REACH))})


def erase(edits: str, serials: Iterable[int]) -> str:
    """The edits with these points gone."""
    changes: Edits = _parse(edits) | dict.fromkeys(serials, ())
    return _spell({serial: to for serial, to in changes.items() if to or serial < ADDED})


def _parse(edits: str) -> Edits:
    changes = {}
    for word in edits.split():
        try:
            serial, *to = map(int, word.split("_"))
            if (
                len(to) not in (0, 2)
                or not 0 <= serial < 2 * ADDED
                or max(map(abs, to), default=0) > 1000 * REACH
            ):
                raise ValueError
        except ValueError:
            raise InputError(
                f"The edits hold {word[:30]!r}, which is not an edit such as 12_350_-200."
            ) from None
        changes[serial] = tuple(to)
    return changes


def _spell(changes: Edits) -> str:
    return " ".join("_".join(map(str, (serial, *to))) for serial, to in changes.items())
