"""Between the user's rows and the distinct points that the search works on."""

from collections import defaultdict

import numpy as np
from numpy.typing import ArrayLike

from hyperclust import limits
from hyperclust.arrays import Indices, Mask
from hyperclust.errors import InputError, TooLargeError
from hyperclust.matching.points import PointSet


def checked_candidates(candidates: ArrayLike, source: PointSet, target: PointSet) -> Indices:
    """The user's candidate pairs of rows, each once."""
    expected = "candidates must be pairs of whole row numbers, shape (m, 2)"
    try:
        rows = np.asarray(candidates, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{expected}: {error}.") from error
    if rows.ndim != 2 or rows.shape[1] != 2 or not len(rows) or (rows != rows.round()).any():
        raise InputError(f"{expected}; got {rows.size} numbers of shape {rows.shape}.")
    if len(rows) > limits.CANDIDATES:
        raise TooLargeError(f"There are {len(rows):,} candidates; the limit is {limits.CANDIDATES:,}.")
    for name, column, side in (("source", rows[:, 0], source), ("target", rows[:, 1], target)):
        outside = column[(column < 0) | (column >= len(side.given))]
        if len(outside):
            raise InputError(
                f"candidates name {name} row {outside[0]:g}, but its rows are 0 to {len(side.given) - 1}."
            )
    return np.unique(rows.astype(np.int64), axis=0)


def is_among(pairs: Indices, others: Indices) -> Mask:
    """Which of `pairs` are also in `others`."""
    return np.isin(pairs @ [limits.MATCHED_POINTS, 1], others @ [limits.MATCHED_POINTS, 1])


def to_points(rows: Indices, source: PointSet, target: PointSet) -> Indices:
    """The distinct points that these pairs of rows hold."""
    return np.column_stack([source.point_of_row[rows[:, 0]], target.point_of_row[rows[:, 1]]])


def first_rows(pairs: Indices, source: PointSet, target: PointSet) -> Indices:
    """The first rows that hold these pairs of distinct points."""
    return np.column_stack([source.rows[pairs[:, 0]], target.rows[pairs[:, 1]]])


def to_rows(pairs: Indices, source: PointSet, target: PointSet, candidates: Indices | None) -> Indices:
    """One-to-one pairs of rows, in the source's order. A point repeated on both sides pairs its copies."""
    if candidates is None:
        sources, targets = _copies(source), _copies(target)
        rows = [row for i, j in pairs.tolist() for row in zip(sources[i], targets[j], strict=False)]
    else:
        chosen = candidates[is_among(to_points(candidates, source, target), pairs)]
        rows, taken = [], set[tuple[int, int]]()
        for i, j in chosen.tolist():
            if taken.isdisjoint([(0, i), (1, j)]):
                taken |= {(0, i), (1, j)}
                rows.append((i, j))
    return np.array(sorted(rows), np.int64).reshape(-1, 2)


def _copies(side: PointSet) -> dict[int, list[int]]:
    rows = defaultdict(list)
    for row, point in enumerate(side.point_of_row.tolist()):
        rows[point].append(row)
    return rows
