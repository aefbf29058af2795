"""Matrices from Matrix Market files, NumPy files, spreadsheets and text, with their names."""

import io
import re
from collections.abc import Hashable, Sequence
from pathlib import PurePath
from typing import NamedTuple, Unpack

import numpy as np
import scipy.io
from scipy import sparse

from hyperclust import limits
from hyperclust.affinities.adjacency import real_matrix, tally
from hyperclust.errors import InputError, TooLargeError
from hyperclust.io.headings import IDENTIFIER, edge_ends, key
from hyperclust.io.numbers import is_missing, is_number, to_numbers
from hyperclust.io.records import check_size
from hyperclust.io.tables import Choices, Sheet, is_workbook, read_sheet
from hyperclust.io.text import Source, decode, load, naming_file, parsing

_TOTALS = ("total", "totals", "grandtotal")


class NamedMatrix(NamedTuple):
    """A matrix with a name for each row and column. Where the file has none, they count from 1."""

    values: sparse.csr_array
    rows: Sequence[Hashable]
    columns: Sequence[Hashable]
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"NamedMatrix({len(self.rows):,} x {len(self.columns):,}, {self.values.nnz:,} not zero)"


def read_matrix(source: Source, name: str | None = None, **choices: Unpack[Choices]) -> NamedMatrix:
    """The matrix in a file, given as a path, an open file or bytes. A table may name its rows and columns."""
    data, name = load(source, name)
    with naming_file(name):
        if data.startswith(b"\x93NUMPY") or name.lower().endswith(".npy"):
            with parsing("NumPy data"):
                return _unnamed(np.load(io.BytesIO(data), allow_pickle=False))
        if is_workbook(data):
            return from_sheet(read_sheet(data, name, **choices))
        text, notes = decode(data, name, choices.get("encoding"))
        if PurePath(name).suffix.lower() == ".mtx" or re.match(r"(?i)\s*%%MatrixMarket", text):
            with parsing("Matrix Market"):
                return _unnamed(_matrix_market(text.lstrip()))
        matrix = from_sheet(read_sheet(text, name, **choices))
        return matrix._replace(notes=notes + matrix.notes)


def _unnamed(values: sparse.coo_array | np.ndarray) -> NamedMatrix:
    matrix = real_matrix(values)
    rows, columns = (range(1, check_side(side) + 1) for side in matrix.shape)
    return NamedMatrix(sparse.csr_array(matrix, dtype=float), rows, columns)


def check_side(size: int) -> int:
    """A declared number of nodes, rows or columns, if it is within the limit."""
    if size > limits.DECLARED_SIDE:
        raise TooLargeError(
            f"The file declares {size:,} nodes, rows or columns; the limit is {limits.DECLARED_SIDE:,}."
        )
    return size


def _matrix_market(text: str) -> sparse.coo_array | np.ndarray:
    if not text.lower().startswith("%%matrixmarket"):
        raise InputError("A Matrix Market file starts with %%MatrixMarket, and this one does not.")
    data = "\n".join([*filter(str.strip, text.replace("\xa0", " ").splitlines()), ""]).encode()
    # SciPy reads "1,5" as 1, and a NUL byte after a number crashes it.
    if stray := re.search(rb"(?m)^(?![ \t]*%)[-+.0-9eE \t]*+[^\n].*", data):
        raise InputError(
            f"The line {stray[0][:60].decode(errors='replace')!r} holds more than plain numbers."
        )
    rows, columns, entries, *_, symmetry = scipy.io.mminfo(io.BytesIO(data))
    if symmetry != "general" and rows != columns:
        raise InputError(f"The header calls a matrix of {rows:,} rows and {columns:,} columns {symmetry}.")
    check_side(max(rows, columns))
    # SciPy allocates what the header declares before it reads. A symmetric array lists half its entries.
    if entries > 2 * len(data):
        raise InputError(f"The header declares {entries:,} entries, far more than the file holds.")
    return scipy.io.mmread(io.BytesIO(data))


def is_adjacency(sheet: Sheet) -> bool:
    """Whether rows and columns have the same names, or it is square with 0 (or 1) on the diagonal."""
    records, header, size = sheet.records, sheet.header or [], len(sheet.records)
    if not 0 <= (extra := sheet.width - size) <= 2 or size < 2 or edge_ends(header):
        return False
    if any(set(records.column(at).str.strip()) == set(header[at + 1 :]) - {""} for at in range(extra)):
        return True
    if extra or size < 3 or (records.sizes != size).any():
        return False
    diagonal = {
        cell.strip()
        for cell in records.cells.take(records.starts + np.arange(size) * records.stride).to_pylist()
    }
    return any(
        all(re.fullmatch(rf"{digit}(?:[.,]0*)?(?:[eE][+-]?0+)?", cell) for cell in diagonal)
        for digit in "01"[: 1 + (size > 3)]
    )


def _names_rows(header: list[str]) -> bool:
    """Whether the first of these headings stands over names, though they are numbers."""
    is_corner = not is_number(header[0]) and len(header) > 1 and all(map(is_number, header[1:]))
    return (
        not header[0]
        or is_corner
        or key(header[0]) in ("year", "date", "time")
        or bool(IDENTIFIER.fullmatch(header[0]))
    )


def from_sheet(sheet: Sheet) -> NamedMatrix:
    """The numbers of a table. Its first column of text, or one without a heading, names the rows."""
    records, header = sheet.records, sheet.header or []
    width = max(len(header), sheet.width)
    check_size(len(records), width)
    if (uneven := records.sizes != records.sizes[0]).any() and not sheet.titles:
        raise InputError(
            f"Row {records.numbers[uneven.argmax()]} does not have {records.sizes[0]} fields like the first."
        )
    width = max(width, int(records.sizes.max()))
    header = [*header, *[""] * (width - len(header))] if header else []
    top = [[*row, *[""] * (width - len(row))] for row in records[: max(5, min(200, 20_000 // width))]]
    samples = [[cell for cell in column if not is_missing(cell)] for column in zip(*top, strict=True)]
    used = [
        at
        for at in range(width)
        if samples[at] or (header and header[at]) or (records.column(at) != "").any()
    ]
    worded = [at for at in used if 2 * sum(map(is_number, samples[at])) < len(samples[at])]
    if header and used and used[0] not in worded and _names_rows(header[used[0] :]):
        worded.insert(0, used[0])
    totals = [at for at in used[-1:] if header and key(header[at]) in _TOTALS]
    numeric = sorted(set(used) - {*worded, *totals})
    rows: Sequence[Hashable] = (
        records.column(worded[0]).str.strip().tolist() if worded else range(1, len(records) + 1)
    )
    has_total = key(str(rows[-1])) in _TOTALS
    records = records[: len(records) - has_total]
    if not numeric or not len(records):
        raise InputError("The file holds no table of numbers.")
    values = to_numbers(records.flat(numeric), sheet.decimal).reshape(len(records), -1)
    counts: dict[str, int | np.integer] = {
        "Rows and columns of totals left out": has_total + len(totals),
        "Further columns of text left out": max(len(worded) - 1, 0),
        "Empty cells, read as 0": np.count_nonzero(np.isnan(values)),
    }
    columns = [header[at] for at in numeric] if header else range(1, len(numeric) + 1)
    rows = columns if not worded and columns == list(map(str, range(len(records)))) else rows
    matrix = sparse.csr_array(np.where(np.isnan(values), 0, values))
    return NamedMatrix(matrix, rows[: len(records)], columns, sheet.notes + tally(counts))
