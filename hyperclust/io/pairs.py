"""One side of a matching problem from a file, and the pairs as a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Unpack

import numpy as np
import pandas as pd

from hyperclust.arrays import Floats, Indices
from hyperclust.errors import InputError
from hyperclust.io.columns import (
    PointTable,
    guess_columns,
    has_height,
    read_table,
    select_points,
)
from hyperclust.io.contours import LANDMARKS, landmarks, read_silhouette
from hyperclust.io.images import IMAGE_SUFFIXES
from hyperclust.io.tables import Choices
from hyperclust.io.text import Source, load
from hyperclust.matching import Match
from hyperclust.matching.points import PointSet


@dataclass(frozen=True, eq=False)
class Side:
    """Points to be matched.

    Attributes:
        points: Shape (n, 2) or (n, 3).
        rows: Each point's row in its file, from 0. A row with a missing coordinate has no point.
        outline: The silhouette's contour, if the points lie on one.
        notes: What reading the file left out or assumed.
        numbers: Each point's row as a spreadsheet numbers it, if it comes from a table.
    """

    points: Floats
    rows: Indices
    outline: Floats | None = None
    notes: Sequence[str] = field(default_factory=list)
    numbers: Indices | None = None

    @classmethod
    def of(cls, points: Floats, outline: Floats | None = None) -> "Side":
        return cls(points, np.arange(len(points)), outline)

    @classmethod
    def from_table(cls, table: PointTable, may_be_solid: bool = False) -> "Side":
        """The table's points. If they cannot be matched, the message names the file."""
        missing = np.count_nonzero(~table.complete)
        notes = (
            [f"{table.name}: rows with a missing coordinate stay unpaired ({missing:,})."] if missing else []
        )
        points = PointSet(table.points, table.name, may_be_solid).given
        return cls(points, np.flatnonzero(table.complete), None, notes, table.rows)

    def table(self) -> pd.DataFrame:
        """The columns x, y and any z.

        A row with no point stays, numbered and empty, so that `rows` count in it.
        """
        table = pd.DataFrame(self.points, self.rows, list("xyz"[: self.points.shape[1]])).reindex(
            range(self.rows[-1] + 1)
        )
        return table if len(table) == len(self.rows) else table.reset_index(names="row")


def read_side(
    source: Source,
    name: str | None = None,
    columns: Sequence[str] | None = None,
    count: int = LANDMARKS,
    *,
    may_be_solid: bool = False,
    **choices: Unpack[Choices],
) -> Side:
    """A table's points, or `count` landmarks on the outline of a silhouette. `may_be_solid` allows a z."""
    data, name = load(source, name)
    if PurePath(name).suffix[1:].lower() in IMAGE_SUFFIXES:
        outline = read_silhouette(data, name)
        return Side.of(PointSet(landmarks(outline, count), name).given, outline)
    table = read_table(data, name, **choices)
    chosen = list(columns or ()) or guess_columns(table, width=None if may_be_solid else 2)
    if may_be_solid and not columns and len(chosen) == 2 and has_height(table.cells.columns):
        chosen = guess_columns(table, width=3)
    return Side.from_table(select_points(table, chosen), may_be_solid)


def silhouettes(source: Side, target: Side) -> tuple[Floats, Floats] | None:
    """Both outlines, if both sides have one."""
    return None if source.outline is None or target.outline is None else (source.outline, target.outline)


def read_candidates(data: bytes, name: str, source: Side, target: Side) -> Indices:
    """A table of source and target rows, as positions among the two sides' points."""
    table, ends = read_table(data, name), {"source": source, "target": target}
    named = set(ends) <= {column.lower() for column in table.cells}
    rows = select_points(table, list(ends) if named else guess_columns(table, width=2)).points
    for (role, side), column in zip(ends.items(), rows.T, strict=True):
        unknown = column[~np.isin(column, side.rows)]
        if len(unknown):
            raise InputError(f"{name} names {role} row {unknown[0]:g}, which is no point. Rows count from 0.")
    return np.column_stack([source.rows.searchsorted(rows[:, 0]), target.rows.searchsorted(rows[:, 1])])


def file_rows(pairs: Indices, source: Side, target: Side) -> Indices:
    """Pairs of points as pairs of the files' rows."""
    return np.column_stack([source.rows[pairs[:, 0]], target.rows[pairs[:, 1]]])


def pairs_table(match: Match, source: Side, target: Side) -> pd.DataFrame:
    """A row for each pair: its rows, its points, and how far the map misses, in the target's units."""
    ends = source.points[match.pairs[:, 0]], target.points[match.pairs[:, 1]]
    table = pd.DataFrame(file_rows(match.pairs, source, target), columns=["source", "target"])
    table[[f"{role}_{axis}" for role in table for axis in "xyz"[: ends[0].shape[1]]]] = np.hstack(ends)
    return table.assign(residual=np.linalg.norm(match.apply(ends[0]) - ends[1], axis=1))
