"""Which columns of a table are the points, and which their true labels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.errors import InputError
from hyperclust.io.layout import axis_name
from hyperclust.io.numbers import MISSING, is_number, stray_text, to_numbers
from hyperclust.io.tables import read_numbered_table

_LABEL = re.compile(r"(true[ _]?)?(labels?|class|cluster|group)|(ground[ _]?)?truth|target", re.IGNORECASE)
_NAME = re.compile(r"(.*[ _])?id|index|name|no\.?|nr|row|#|unnamed: \d+", re.IGNORECASE)
_UNNAMED = re.compile(r"(column )?\d+")


class AmbiguousColumnsError(InputError):
    """Several sets of columns could be the coordinates."""


@dataclass(frozen=True, eq=False)
class PointTable:
    """A table, and the points in it.

    Attributes:
        name: The file's name.
        table: Every row and column.
        columns: The coordinates' names.
        points: The coordinates of the complete rows.
        complete: For each row of `table`, whether it has every coordinate.
        truth: The true label of each of `points` (-1 for outliers), or None.
        numbers: The number of each row of `table` in its file, where that is known.
    """

    name: str
    table: pd.DataFrame
    columns: list[str]
    points: Floats
    complete: Mask
    truth: Indices | None = None
    numbers: Indices | None = None

    @classmethod
    def of(cls, name: str, columns: list[str], points: Floats, truth: Indices | None = None) -> "PointTable":
        """Points that came from no file, with the truth, if any, in a `label` column."""
        table = pd.DataFrame(points, columns=columns)
        table = table if truth is None else table.assign(label=truth)
        return cls(name, table, columns, points, np.ones(len(points), bool), truth)

    @property
    def notes(self) -> list[str]:
        """What the user should be told."""
        count = np.count_nonzero(~self.complete)
        rows = "1 row has" if count == 1 else f"{count:,} rows have"
        return [f"{rows} a missing coordinate: kept in the output, in no cluster."] if count else []

    @property
    def rows(self) -> Indices:
        """The number of each of `points`: its row in the file, or else its place from 0."""
        return np.flatnonzero(self.complete) if self.numbers is None else self.numbers[self.complete]

    def everywhere(self, labels: Indices) -> Indices:
        """The labels of `points` as one for each row of `table`."""
        spread = np.full(len(self.table), -1)
        spread[self.complete] = labels
        return spread

    def labelled(self, labels: Indices) -> pd.DataFrame:
        """The table with a `cluster` column, from the labels of `points`. An earlier one is kept, renamed."""
        return self.beside({"cluster": labels})

    def beside(self, labellings: Mapping[str, Indices]) -> pd.DataFrame:
        """The table with a column for each labelling of `points`. Columns of those names are renamed."""
        table = self.table.rename(columns={name: f"input_{name}" for name in labellings})
        return table.assign(**{name: self.everywhere(labels) for name, labels in labellings.items()})


def read_points(
    data: bytes,
    name: str,
    columns: Sequence[str] | None = None,
    *,
    width: int | None = None,
    features: bool = False,
) -> PointTable:
    """The points in a file. Without `columns`, they are chosen as `guess_columns` describes."""
    table, numbers = read_numbered_table(data, name)
    chosen = columns or guess_columns(table, name, width=width, features=features)
    return select_points(table, name, chosen, guess_labels(table), numbers=numbers)


def numeric_columns(table: pd.DataFrame) -> list[str]:
    """The columns that hold numbers, at least for the most part."""
    return [
        str(column)
        for column, cells in table.items()
        if cells.dtype.kind in "iuf"
        or cells.dropna().head(100).astype(str).map(is_number).astype(float).mean() > 0.5
    ]


def measured_columns(table: pd.DataFrame) -> list[str]:
    """The numeric columns that are not named as labels or as an index."""
    return [name for name in numeric_columns(table) if not (_LABEL.fullmatch(name) or _NAME.fullmatch(name))]


def guess_columns(
    table: pd.DataFrame, name: str, *, width: int | None = None, features: bool = False
) -> list[str]:
    """The coordinates: x, y, z or x1, y1, x2, y2 in any case, or else the numbers that are no label or index.

    Args:
        width: How many are needed, if that is fixed.
        features: Whether to take any number of named columns, as for a table of measurements.
    """
    axes = [axis_name(column) for column in table.columns]
    for wanted in (["x1", "y1", "x2", "y2"], ["x", "y", "z"], ["x", "y"]):
        if all(axes.count(axis) == 1 for axis in wanted) and width in (None, len(wanted)):
            return [table.columns[axes.index(axis)] for axis in wanted]

    numeric, found = numeric_columns(table), measured_columns(table)
    if len(found) > (width or 2) and found[0] == "column 1" and _is_index(table):
        found = found[1:]
    if len(found) < (width or 1):
        raise InputError(f"{name} needs {width or 'some'} columns of coordinates, and has {len(found)}.")
    if width is None and len(found) > 2:
        whole = {table[column].dtype.kind in "iu" for column in found}
        unnamed = all(map(_UNNAMED.fullmatch, found))
        clear = len(whole) == 1 if unnamed else features
    else:
        clear = width in (None, len(found))
    if not clear:
        raise AmbiguousColumnsError(
            f"Which columns of {name} are the coordinates? It has numbers in {_listed(numeric)}. "
            f"Choose with --columns, by name or by place: --columns '{','.join(found[: width or 2])}'."
        )
    return found


def _is_index(table: pd.DataFrame) -> bool:
    first = table["column 1"]
    headed = not all(column.startswith("column ") for column in table.columns)
    return first.dtype.kind in "iu" and (headed or bool((first.diff().iloc[1:] == 1).all()))


def _listed(columns: Sequence[str]) -> str:
    return ", ".join(columns[:12]) + (", ..." if len(columns) > 12 else "")


def guess_labels(table: pd.DataFrame) -> str | None:
    """The column of true labels, if one is named so. `cluster` is an earlier result, not the truth."""
    return next(
        (column for column in table.columns if _LABEL.fullmatch(column) and column != "cluster"), None
    )


def select_points(
    table: pd.DataFrame,
    name: str,
    columns: Sequence[str],
    labels: str | None = None,
    *,
    outlier: str | None = None,
    numbers: Indices | None = None,
) -> PointTable:
    """The points in these columns, each given by its name in any case or by its place from 1.

    Args:
        labels: The column of true labels.
        outlier: A value of that column, as text, that marks outliers besides the usual marks.
        numbers: Each row's number in the file.
    """
    names = [_find(table, column, name) for column in columns]
    if not names or len(set(names)) < len(names):
        raise InputError(f"Choose the columns of {name} that hold the coordinates, each once.")
    if any(
        str(cell).strip().lower() in ("total", "totals", "grand total")
        for cell in table.iloc[-1:, :1].values.flat
    ):
        raise InputError(f"The last row of {name} is a total, not a point. Remove it.")
    points = np.column_stack([_coordinate(table[column], f"{name}, column {column}") for column in names])
    complete = np.asarray(np.isfinite(points).all(axis=1))
    truth = None if labels is None else _label_codes(table[labels], outlier)[complete]
    return PointTable(name, table, names, points[complete], complete, truth, numbers)


def _find(table: pd.DataFrame, column: str, name: str) -> str:
    if column in table.columns:
        return column
    for place, candidate in enumerate(table.columns, 1):
        if column.strip().lower() in (candidate.lower(), str(place)):
            return candidate
    raise InputError(f"{name} has no column {column!r}. Its columns are {_listed(list(table.columns))}.")


def _coordinate(cells: pd.Series, where: str) -> Floats:
    if cells.dtype.kind not in "iufb":
        stray = stray_text(cells)
        if len(stray):
            raise InputError(
                f"{where}: {stray.iloc[0][:40]!r} in data row {stray.index[0] + 1} is not a number."
            )
        cells = to_numbers(cells, where)
    return cells.to_numpy(float, na_value=np.nan)


def _label_codes(cells: pd.Series, mark: str | None) -> Indices:
    if cells.dtype.kind in "iuf":
        outlier = (cells < 0).fillna(True)
    else:
        outlier = cells.astype(str).str.strip().str.lower().isin({*MISSING, "-1", "outlier", "noise"})
    if mark is not None:
        outlier |= cells.astype(str) == mark
    return pd.factorize(cells.mask(outlier), sort=True)[0]
