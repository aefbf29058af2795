"""Which columns of a table are the points, and which their true labels."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.display import counted, plotted
from hyperclust.errors import InputError
from hyperclust.io.headings import IDENTIFIER, LABEL, axis_name, key, listed, place_of, set_aside
from hyperclust.io.numbers import MISSING, is_missing, is_number, is_time, to_numbers
from hyperclust.io.records import check_size
from hyperclust.io.scans import SCAN_SUFFIXES, Scan, read_scan
from hyperclust.io.tables import Choices, read_sheet
from hyperclust.io.text import Source, load, naming_file, parsing

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

TABLE_SUFFIXES = ("csv", "tsv", "txt", "xyz", "dat", "pts", "xlsx", "npy", "gz", *SCAN_SUFFIXES)
_UNNAMED = re.compile(r"(column )?\d+")
_HEIGHTS = ("elevation", "altitude", "height", "elev", "alt")


class AmbiguousColumnsError(InputError):
    """Several sets of columns could be the coordinates."""


@dataclass(frozen=True, eq=False)
class Table:
    """A file's columns: text, unless the file itself holds binary numbers.

    Attributes:
        cells: Indexed by each row's number as a spreadsheet shows it. An array's or a scan's count from 0.
        decimal, notes: As in `Sheet`.
        scan: The file, if it is a scan.
    """

    name: str
    cells: pd.DataFrame
    decimal: str = ""
    notes: tuple[str, ...] = ()
    scan: Scan | None = None

    def numbers(self, column: str) -> Floats:
        try:
            return to_numbers(self.cells[column], self.decimal, times=True)
        except InputError as error:
            raise InputError(f"{self.name}, column {column.removeprefix('column ')}: {error}") from None


@dataclass(frozen=True, eq=False)
class PointTable:
    """A table, and the points in it.

    Attributes:
        name: The file's name.
        table: Every row and column, as in the file.
        columns: The coordinates' names.
        points: The coordinates of the complete rows.
        complete: For each row of `table`, whether it has every coordinate.
        truth: The true label of each of `points` (-1 for outliers), or None.
        numbers: The number of each row of `table` in its file, where that is known.
        choices: How the file was understood, in sentences.
        scan: The file, if it is a scan. Its `labelled` writes it back.
    """

    name: str
    table: pd.DataFrame
    columns: list[str]
    points: Floats
    complete: Mask
    truth: Indices | None = None
    numbers: Indices | None = None
    choices: tuple[str, ...] = ()
    scan: Scan | None = None

    @classmethod
    def of(cls, name: str, columns: list[str], points: Floats, truth: Indices | None = None) -> "PointTable":
        """Points that came from no file, with the truth, if any, in a `label` column."""
        table = pd.DataFrame(points, columns=columns)
        table = table if truth is None else table.assign(label=truth)
        return cls(name, table, columns, points, np.ones(len(points), bool), truth)

    def __repr__(self) -> str:
        shown = ", ".join(self.columns[:6]) + ", …" * (len(self.columns) > 6)
        return f"PointTable({self.name!r}: {counted(len(self.points), 'point')} in {shown})"

    def plot(self, labels: ArrayLike | None = None) -> "Figure":
        """The points, coloured by their true labels or by others."""
        return plotted("rows", "gaussian", self.points, self.truth, labels, self.columns)

    @property
    def notes(self) -> list[str]:
        """What the user must not miss."""
        count = np.count_nonzero(~self.complete)
        rows = "1 row has" if count == 1 else f"{count:,} rows have"
        return [f"{rows} a missing coordinate: kept in the output, in no cluster."] if count else []

    @property
    def named(self) -> pd.DataFrame:
        """`points` under their columns' names, which an estimator passes on to its models."""
        return pd.DataFrame(self.points, columns=self.columns, copy=False)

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
        table = self.table.rename(
            columns={name: set_aside(name, list(self.table.columns)) for name in labellings}
        )
        return table.assign(**{name: self.everywhere(labels) for name, labels in labellings.items()})


def read_points(
    source: Source,
    name: str | None = None,
    columns: Sequence[str] | None = None,
    *,
    last: str | None = None,
    labels: str | None = None,
    outlier: str | None = None,
    width: int | None = None,
    features: bool = False,
    all_numeric: bool = False,
    gaps: bool = False,
    **choices: Unpack[Choices],
) -> PointTable:
    """The points in a table or a scan, given as a path, an open file or bytes.

    Args:
        name: What messages call the file.
        columns: The coordinates. By default they are chosen as `guess_columns` describes.
        last: A column to put after the others, as a regression's response.
        labels: The column of true labels, or "" for none. By default it is one named like "label".
        outlier: A label that marks outliers, besides the usual marks.
        gaps: Whether a row may lack some of its numbers, as a track may.
        choices: `sheet`, `header`, `delimiter` and `encoding`, as in `Choices`.
    """
    table = read_table(source, name, **choices)
    chosen = list(columns or ()) or guess_columns(
        table, width=width, features=features, all_numeric=all_numeric
    )
    if last:
        header = list(table.cells.columns)
        with naming_file(table.name):
            final = place_of(last, header)
            chosen = [*(each for each in chosen if place_of(each, header) != final), header[final]]
    return select_points(
        table, chosen, guess_labels(table, chosen) if labels is None else labels, outlier, gaps
    )


def read_table(source: Source, name: str | None = None, **choices: Unpack[Choices]) -> Table:
    """The columns of a text table, a workbook's sheet, a NumPy array or a scan."""
    data, name = load(source, name)
    with naming_file(name):
        if scan := read_scan(data):
            return Table(name, scan.fields, scan=scan)
        if data.startswith(b"\x93NUMPY"):
            return Table(name, _read_array(data))
        if name.lower().endswith((".obj", ".stl", ".off", ".e57")):
            raise InputError(f"{name} is in a format that is not read. Save it as PLY, PCD or LAS.")
        if name.lower().endswith(".npz"):
            raise InputError(f"{name} is an archive of arrays. Save the points alone, with numpy.save.")
        sheet = read_sheet(data, name, **choices)
        return Table(name, sheet.frame(), sheet.decimal, sheet.notes)


def _read_array(data: bytes) -> pd.DataFrame:
    with parsing("NumPy data"):
        array = np.load(io.BytesIO(data), allow_pickle=False)
        has_fields = array.dtype.names is not None and array.ndim == 1
        if not has_fields and (array.ndim not in (1, 2) or array.dtype.kind not in "iufb"):
            raise InputError(
                f"It must hold real numbers, a point a row; it holds {array.dtype} {array.shape}."
            )
        check_size(len(array), array[:1].size)
        cells = pd.DataFrame(array.astype(array.dtype.newbyteorder("=")))
    return cells if has_fields else cells.rename(columns=lambda place: f"column {place + 1}")


def _sample(table: Table, column: str) -> list[str]:
    cells, middle = table.cells[column].array, len(table.cells) // 2
    some = cells if middle < 50 else [*cells[:30], *cells[middle : middle + 30], *cells[-30:]]
    return [cell for cell in map(str, some) if not is_missing(cell)]


def measured_columns(table: Table, fewest: int = 2) -> list[str]:
    """The numeric columns that are no labels or index; dates too, if there are under `fewest`."""
    samples = {
        name: _sample(table, name)
        for name in table.cells
        if not (LABEL.fullmatch(name) or IDENTIFIER.fullmatch(name))
    }
    numeric = {name for name, cells in samples.items() if 2 * sum(map(is_number, cells)) > len(cells)}
    first = str(next(iter(table.cells), ""))
    if first in numeric and first.startswith("column ") and len(numeric) > fewest and _is_index(table, first):
        numeric.remove(first)
    dated = [name for name, cells in samples.items() if 2 * sum(map(is_time, cells)) > len(cells)]
    return dated * (len(numeric) < fewest) + [name for name in samples if name in numeric]


def _is_index(table: Table, first: str) -> bool:
    """Whether an unnamed first column holds whole numbers beside named ones, or counts the rows."""
    is_whole = all(cell.strip().isdigit() for cell in _sample(table, first))
    is_headed = not all(column.startswith("column ") for column in table.cells)
    return is_whole and (is_headed or bool((np.diff(table.numbers(first)) == 1).all()))


def has_height(names: Iterable[str]) -> bool:
    """Whether a column is named as surveyors name z."""
    return any(key(name) in _HEIGHTS for name in names)


def guess_columns(
    table: Table, *, width: int | None = None, features: bool = False, all_numeric: bool = False
) -> list[str]:
    """The coordinates: x, y, z or x1, y1, x2, y2 in any case, or else the numbers that are no label or index.

    Args:
        width: How many are needed, if that is fixed.
        features: Whether to take any number of named columns, as for a table of measurements.
        all_numeric: Whether to take them all even where some are named like coordinates.
    """
    names = list(table.cells.columns)
    axes = [
        axis_name(name)
        or ("z" if width == 3 and key(name) in _HEIGHTS and "z" not in map(key, names[:50]) else None)
        for name in names
    ]
    for wanted in (["x1", "y1", "x2", "y2"], ["x", "y", "z"], ["x", "y"]) * (not all_numeric):
        if all(axes.count(axis) == 1 for axis in wanted) and width in (None, len(wanted)):
            return [names[axes.index(axis)] for axis in wanted]

    found = measured_columns(table, width or 2)
    if len(found) < (width or 1):
        raise InputError(
            f"{table.name} needs {width or 'some'} columns of numbers, and has "
            f"{len(found) or 'no rows of numbers'}."
        )
    if width is None and len(found) > 2 and not all_numeric:
        is_clear = features
        if all(map(_UNNAMED.fullmatch, found)):
            is_clear = (
                len({all(cell.strip(" +-").isdigit() for cell in _sample(table, name)) for name in found})
                == 1
            )
    else:
        is_clear = width in (None, len(found))
    if not is_clear:
        raise AmbiguousColumnsError(
            f"Which columns of {table.name} are the coordinates? It has numbers in {listed(found)}. "
            f"Choose with --columns (in Python, columns=[...]), by name or by place: "
            f"--columns '{','.join(found[: width or 2])}'."
        )
    return found


def guess_labels(table: Table, coordinates: Sequence[str]) -> str | None:
    """The column of true labels, if one is named so. `cluster` is an earlier result, not the truth."""
    return next(
        (name for name in table.cells if LABEL.fullmatch(name) and name not in ("cluster", *coordinates)),
        None,
    )


def select_points(
    table: Table,
    columns: Sequence[str],
    labels: str | None = None,
    outlier: str | None = None,
    gaps: bool = False,
) -> PointTable:
    """The points in these columns, each given by its name in any case or by its place from 1."""
    cells, header = table.cells, list(table.cells.columns)
    with naming_file(table.name):
        names = [header[place_of(column, header)] for column in columns]
        labels = labels and header[place_of(labels, header)]
        if not names or len(set(names)) < len(names):
            raise InputError("Choose the columns that hold the coordinates, each once.")
        if any(
            key(str(cell)) in ("total", "totals", "grandtotal") for cell in cells.iloc[-1:, :1].values.flat
        ):
            raise InputError("The last row is a total, not a point. Remove it.")
        with ThreadPoolExecutor(min(4, len(names))) as pool:
            points = np.array(list(pool.map(table.numbers, names))).T
        complete = (
            ~(np.isinf(points).any(axis=1) | np.isnan(points).all(axis=1))
            if gaps
            else np.isfinite(points).all(axis=1)
        )
        truth = _label_codes(cells[labels], outlier)[complete] if labels else None
    dated = [name for name in names if any(map(is_time, _sample(table, name)[:1]))]
    choices = (
        *table.notes,
        f"Coordinates: {', '.join(names) if len(names) <= 8 else f'{len(names)} columns'}.",
        *(f"{name} counts in seconds." for name in dated),
        *([f"True labels: {labels}."] if labels else []),
    )
    points, numbers = points if complete.all() else points[complete], cells.index.to_numpy()
    return PointTable(
        table.name,
        cells.reset_index(drop=True),
        names,
        points,
        np.asarray(complete),
        truth,
        numbers,
        choices,
        table.scan,
    )


def _label_codes(cells: pd.Series, mark: str | None) -> Indices:
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    text = pd.Series(distinct).astype(str).fillna("").str.strip()
    numbers = pd.to_numeric(text.str.replace(",", ".").str.replace("−", "-"), errors="coerce")
    is_marked = (text == mark.strip()) | (numbers == pd.to_numeric(mark, errors="coerce")) if mark else False
    if mark and not np.any(is_marked):
        raise InputError(f"No row has the label {mark!r}. The labels are {listed(text.tolist())}.")
    is_outlier = text.str.lower().isin({*MISSING, "outlier", "noise"}) | (numbers < 0) | is_marked
    labels = numbers if numbers[~is_outlier].notna().all() else text
    return pd.factorize(labels.mask(is_outlier), sort=True)[0][codes]
