"""Text or a workbook's sheet, cut into rows of cells. Every cell stays text."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from hyperclust import limits
from hyperclust.arrays import Indices, Mask
from hyperclust.errors import InputError, TooLargeError
from hyperclust.io.text import parsing

csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))


def check_size(rows: int, columns: int, cells: int | None = None) -> None:
    """Refuse a table past the limits."""
    if (
        rows > limits.TABLE_ROWS
        or columns > limits.TABLE_COLUMNS
        or (cells or rows * columns) > limits.TABLE_CELLS
    ):
        raise TooLargeError(
            f"The table is too large. The limits are {limits.TABLE_ROWS:,} rows, "
            f"{limits.TABLE_COLUMNS:,} columns and {limits.TABLE_CELLS:,} cells."
        )


@dataclass(frozen=True, eq=False)
class Records:
    """Row r has `sizes[r]` cells, `stride` apart from `starts[r]` on.

    A spreadsheet shows it as `numbers[r]`.
    """

    cells: pa.Array | pa.ChunkedArray
    starts: Indices
    sizes: Indices
    numbers: Indices
    stride: int = 1

    @classmethod
    def of(cls, rows: Iterable[list[str]], first: int) -> Self:
        rows, parts, sizes = iter(rows), [pa.array([], pa.large_string())], list[int]()
        while batch := list(islice(rows, 50_000)):
            parts.append(pa.array(list(chain.from_iterable(batch)), pa.large_string()))
            sizes += map(len, batch)
            check_size(len(sizes), 0, sum(map(len, parts)))
        counts = np.array(sizes, np.int64)
        return cls(pa.concat_arrays(parts), counts.cumsum() - counts, counts, first + np.arange(len(sizes)))

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, rows: slice | Mask | Indices) -> Self:
        starts = self.starts[rows]
        # Every `take` from chunks would join them anew.
        is_chunked = isinstance(self.cells, pa.ChunkedArray)
        cells = (
            self.cells if not is_chunked else self.cells.combine_chunks() if len(starts) else self.cells[:0]
        )
        return replace(self, cells=cells, starts=starts, sizes=self.sizes[rows], numbers=self.numbers[rows])

    def __iter__(self) -> Iterator[list[str]]:
        cells = iter(self.flat().tolist())
        return (list(islice(cells, size)) for size in self.sizes.tolist())

    def column(self, place: int) -> pd.Series:
        count = len(self)
        if self.stride == count > 1 and place < self.sizes[0]:  # As Arrow cut it, with no row left out.
            return pd.Series(pd.array(self.cells.slice(place * count, count), "str"), self.numbers)
        return self.flat([place])

    def flat(self, places: list[int] | None = None) -> pd.Series:
        """All cells, or those at some places, under their rows' numbers. Past a row's end they are empty."""
        if places is None:
            counts, firsts = self.sizes, self.starts - (self.sizes.cumsum() - self.sizes) * self.stride
            wanted = pa.array(firsts.repeat(counts) + np.arange(counts.sum()) * self.stride)
        else:
            counts, is_past = np.array(len(places)), (self.sizes[:, None] <= places).ravel()
            wanted = pa.array((self.starts[:, None] + np.multiply(places, self.stride)).ravel(), mask=is_past)
        return pd.Series(pd.array(self.cells.take(wanted).fill_null(""), "str"), self.numbers.repeat(counts))

    def filled(self) -> Indices:
        """How many of each row's cells hold anything."""
        is_filled = (self.flat().str.strip() != "").to_numpy()
        return np.bincount(np.arange(len(self)).repeat(self.sizes)[is_filled], minlength=len(self))


def split(lines: Iterable[str], delimiter: str, is_padded: bool, first: int = 1) -> Iterator[list[str]]:
    """Each row's cells, as RFC 4180 has them. A space stands for any run of white space."""
    if delimiter == " ":
        for line in lines:
            if '"' in line or "#" in line:
                found = re.findall(r'"((?:[^"]|"")*)"(?!\S)|(?<=\s)#\s.*|(\S+)', line)
                yield [quoted.replace('""', '"') or bare for quoted, bare in found][
                    : -1 if found[-1:] == [("", "")] else None
                ]
            else:
                yield line.split()
        return
    reader, opened = csv.reader(lines, delimiter=delimiter, skipinitialspace=is_padded, strict=True), 0
    try:
        for row in reader:
            opened = reader.line_num
            yield row
    except csv.Error as error:
        raise InputError(
            f"A quotation mark on line {first + opened} opens a cell that does not close properly: {error}."
        ) from None


def split_all(data: bytes, delimiter: str, is_padded: bool, width: int, first: int) -> Records:
    """`split` for a whole text in UTF-8.

    Arrow does that ten times as fast, where all rows have one `width`.
    """
    is_spaced = delimiter == " " and (
        data[:1] == b" " or any(mark in data for mark in (b"\t", b"  ", b"\n ", b" \n", b" \r", b"#", b'"'))
    )
    if not (is_padded or is_spaced or (b'"' in data and data.count(b'"') % 2)):
        names = list(map(str, range(width)))
        with suppress(pa.ArrowInvalid):
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 22),
                pyarrow.csv.ParseOptions(
                    delimiter=delimiter, newlines_in_values=b'"' in data, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())
                ),
            )
            check_size(count := len(table), 0, count * width)
            cells = pa.chunked_array([chunk for column in table.columns for chunk in column.chunks])
            return Records(
                cells, np.arange(count), np.broadcast_to(width, count), np.arange(first, first + count), count
            )
    return Records.of(split(io.StringIO(data.decode(), newline=""), delimiter, is_padded, first), first)


def read_workbook(data: bytes, wanted: str | None) -> tuple[Records, list[str]]:
    """The `wanted` sheet, or the fullest visible one; and all sheets' names, its own first."""

    def rows(sheet: Any) -> Iterator[list[str]]:
        sheet.reset_dimensions()  # Stray formatting can claim a million empty rows.
        return ([_as_shown(cell) for cell in row] for row in sheet.iter_rows())

    def promise(sheet: Any) -> tuple[bool, int]:
        count = sum(bool(cell) + cell[-1:].isdigit() for row in islice(rows(sheet), 200) for cell in row)
        return count > 0 and sheet.sheet_state == "visible", count

    with parsing("xlsx"):
        sheets = _open(data)
        if wanted and wanted not in sheets:
            raise InputError(f"There is no sheet {wanted!r}. The sheets are {', '.join(map(repr, sheets))}.")
        chosen = wanted or max(sheets, key=lambda title: promise(sheets[title]))
        return Records.of(rows(sheets[chosen]), 1), list(dict.fromkeys([chosen, *sheets]))


def sheet_titles(data: bytes) -> list[str]:
    with parsing("xlsx"):
        return list(_open(data))


def _open(data: bytes) -> dict[str, Any]:
    import openpyxl

    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > limits.WORKBOOK_BYTES:
        raise TooLargeError(f"It unpacks to over {limits.WORKBOOK_BYTES >> 20} MB. Save it as CSV.")
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    return {sheet.title: sheet for sheet in book.worksheets}


def _as_shown(cell: Any) -> str:
    if type(cell.value) is int and re.fullmatch("0+", cell.number_format):  # As for zip codes.
        return str(cell.value).zfill(len(cell.number_format))
    text = "" if cell.value is None else str(cell.value)
    return text.removesuffix(" 00:00:00") if cell.is_date and "h" not in cell.number_format.lower() else text
