"""The one table reader: CSV, TSV, white-space-separated text, xlsx and npy."""

import csv
import io
import re
import zipfile
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from hyperclust import limits
from hyperclust.arrays import Indices
from hyperclust.errors import InputError, TooLargeError
from hyperclust.io.layout import COMMENT, Layout, find_layout, split
from hyperclust.io.numbers import is_number, stray_text, to_numbers
from hyperclust.io.text import decode

TABLE_SUFFIXES = ("csv", "tsv", "txt", "xyz", "dat", "pts", "xlsx", "npy")
# The layout is judged from this much of the top.
_TOP_LINES, _TOP_CHARACTERS = 200, 200_000


def read_table(data: bytes, name: str) -> pd.DataFrame:
    """The table in a file, without its titles, comments and empty rows.

    Columns of numbers are numeric, with NaN where a value is missing. A column with no heading is
    called "column 1", "column 2", ... by its place.
    """
    return read_numbered_table(data, name)[0]


def read_numbered_table(data: bytes, name: str) -> tuple[pd.DataFrame, Indices]:
    """`read_table`, and each row's number as a spreadsheet shows it. An array's rows count from 0."""
    table = _read(data, name)
    return table.reset_index(drop=True), table.index.to_numpy()


def _read(data: bytes, name: str) -> pd.DataFrame:
    if data.startswith(b"\x93NUMPY"):
        return _read_array(data, name)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or protected Excel file. Save it as xlsx or CSV.")
    if data.startswith((b"\x89PNG", b"\xff\xd8\xff")):
        raise InputError(f"{name} is an image, not a table. To cluster images, give a folder or zip of them.")
    if name.lower().endswith(".npz"):
        raise InputError(f"{name} is an archive of arrays. Save the points alone, with numpy.save.")
    text = _workbook_as_text(data, name) if data.startswith(b"PK\x03\x04") else decode(data, name)
    try:
        return _read_text(text.replace("\r\n", "\n").replace("\r", "\n"), name)
    except (csv.Error, pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        reason = str(error).removeprefix("Error tokenizing data. C error: ").strip()
        raise InputError(
            f"{name} is not a regular table: {reason} (lines count from the first row of data)."
        ) from None


def _check_size(rows: int, columns: int, name: str) -> None:
    if rows > limits.TABLE_ROWS or columns > limits.TABLE_COLUMNS or rows * columns > limits.TABLE_CELLS:
        raise TooLargeError(
            f"{name} is too large a table. The limits are {limits.TABLE_ROWS:,} rows, "
            f"{limits.TABLE_COLUMNS:,} columns and {limits.TABLE_CELLS:,} cells."
        )


def _read_array(data: bytes, name: str) -> pd.DataFrame:
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except Exception as error:  # A damaged header fails in the tokenizer, the parser or the allocator.
        raise InputError(f"{name} is not a plain NumPy array: {error}") from None
    records = array.dtype.names is not None and array.ndim == 1
    if not records and (array.ndim not in (1, 2) or array.dtype.kind not in "iufb"):
        raise InputError(
            f"{name} must hold real numbers, a point a row; it holds {array.dtype} {array.shape}."
        )
    _check_size(len(array), array[:1].size, name)
    table = pd.DataFrame(array.astype(array.dtype.newbyteorder("=")))
    if not records:
        table.columns = _unique_names([""] * table.shape[1])
    return table.dropna(how="all")


def _workbook_as_text(data: bytes, name: str) -> str:
    """The sheet with the most numbers as tab-separated text, so that one set of rules finds its header."""
    import openpyxl

    text = io.StringIO()
    try:
        if (
            sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
            > limits.WORKBOOK_BYTES
        ):
            raise TooLargeError(f"{name} unpacks to over {limits.WORKBOOK_BYTES >> 20} MB. Save it as CSV.")
        sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # Stray formatting can claim a million empty rows.
        sheet = max(sheets, key=_numbers_at_top)
        writer, widest = csv.writer(text, delimiter="\t"), 0
        for count, row in enumerate(sheet.iter_rows(values_only=True), 1):
            _check_size(count, widest := max(widest, len(row)), name)
            writer.writerow([*row, *[None] * (widest - len(row))] if row else [])
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise InputError(f"{name} is not a readable xlsx workbook: {error}") from None
    return text.getvalue()


def _numbers_at_top(sheet: Any) -> int:
    rows = islice(sheet.iter_rows(values_only=True), _TOP_LINES)
    return sum(is_number(str(cell)) for row in rows for cell in row)


def _read_text(text: str, name: str) -> pd.DataFrame:
    _check_size(text.count("\n") - _TOP_LINES, 1, name)
    top = list(islice(re.finditer(r"(?m)^[ \t,;]*[^\s,;].*", text), _TOP_LINES))
    top = top[:3] + [line for line in top[3:] if line.end() < _TOP_CHARACTERS]
    if top and len(top[0][0]) > 40 * limits.TABLE_COLUMNS:
        raise TooLargeError(
            f"{name} begins with a line too long for the limit of {limits.TABLE_COLUMNS:,} columns."
        )
    layout = find_layout([line[0] for line in top])
    if layout is None or layout.first == len(top):
        raise InputError(f"{name} holds no rows of numbers.")
    body = text[top[layout.first].start() :]
    if any(mark in body for mark in ("#", "%", "//")):
        body = re.sub(rf"(?m)^{COMMENT.pattern}.*", lambda line: line[0] * layout.holds_data(line[0]), body)
    rows = [split(line, layout.delimiter) for line in body[:_TOP_CHARACTERS].split("\n")[:_TOP_LINES]]
    width = max(len(layout.header or ()), layout.width, *map(len, rows))
    _check_size(body.count("\n"), width, name)

    # Codes such as 007 are names, and keep their zeros.
    codes = {i for row in rows for i, cell in enumerate(row) if re.fullmatch(r"0\d+", cell)}
    table = pd.read_csv(
        io.BytesIO(body.encode()),
        sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
        names=range(width),
        dtype={i: str for i in range(width) if i in codes or i not in layout.numeric},
        skipinitialspace=True,
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    table = _with_header(table.dropna(how="all").reset_index(drop=True), layout, name)
    first_row = 1 + text.count("\n", 0, top[layout.first].start())
    table.index = first_row + _filled_rows(body, layout.delimiter, len(table))
    for place, (column, cells) in enumerate(list(table.items())):
        if cells.dtype.kind not in "iuf" and place not in codes and _all_numbers(cells):
            where = f"{name}, column {column}"
            table[column] = to_numbers(cells, where, commas_are_decimal=layout.delimiter == ";")
    for column, cells in list(table.items()):
        if cells.dtype.kind == "f" and cells.hasnans and (cells.dropna().abs() < 2**53).all():
            table[column] = cells.convert_dtypes()  # A gap must not turn whole numbers into 1.0, 2.0, ...
    return table.dropna(how="all").dropna(how="all", axis=1)


def _filled_rows(body: str, delimiter: str, count: int) -> Indices:
    """Where the `count` rows that hold anything stand among all. pandas skips the others without a trace."""
    if body.rstrip().count("\n") + 1 == count:
        return np.arange(count)
    rows = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True)
    filled = np.flatnonzero([bool("".join(cells).strip()) for cells in rows])
    return filled if len(filled) == count else np.arange(count)


def _all_numbers(cells: pd.Series) -> bool:
    return stray_text(cells.head(50)).empty and stray_text(cells).empty


def _with_header(table: pd.DataFrame, layout: Layout, name: str) -> pd.DataFrame:
    header = layout.header or [""] * layout.width
    if len(header) == layout.width - 1 and table[0].is_unique and table[0].dtype.kind != "f":
        header = ["", *header]  # R leaves out the heading of its row names.
    overflowing = table.iloc[:, len(header) :].notna().any(axis=1)
    if overflowing.any():
        raise InputError(
            f"{name}: data row {overflowing.idxmax() + 1} has more than the {len(header)} columns of the "
            f"{'header' if layout.header else 'other rows'}. Quote any value that holds the delimiter."
        )
    return table.iloc[:, : len(header)].set_axis(_unique_names(header), axis=1)


def _unique_names(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for place, heading in enumerate(header, 1):
        name = heading or f"column {place}"
        while name in names:
            name += f".{place}"
        names[name] = None
    return list(names)
