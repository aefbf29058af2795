"""The one table reader, for points, edges and matrices: delimited text and xlsx."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypedDict, Unpack

import numpy as np
import pandas as pd

from hyperclust import limits
from hyperclust.affinities.adjacency import tally
from hyperclust.errors import InputError
from hyperclust.io.layout import Layout, find_delimiter, find_header, uncommented
from hyperclust.io.numbers import decimal_mark
from hyperclust.io.records import Records, check_size, read_workbook, split, split_all
from hyperclust.io.text import decode

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|"}
# The layout is judged from this much of the top.
_TOP_ROWS, _TOP_CELLS, _TOP_CHARACTERS = 200, 20_000, 2_000_000
_OTHER_FILES = {
    (b"\xd0\xcf\x11\xe0",): "an old or protected Excel file. Save it as xlsx or CSV",
    (b"\x89PNG", b"\xff\xd8\xff"): "an image, not a table. To cluster images, give a folder or zip of them",
}


class Choices(TypedDict, total=False):
    """What a reader works out for itself unless it is told.

    Attributes:
        sheet: A workbook's sheet, by name.
        header: The row that names the columns, as a spreadsheet numbers it; 0 for none.
        delimiter: One character, or a key of `DELIMITERS`.
        encoding: Any that Python knows.
    """

    sheet: str | None
    header: int | None
    delimiter: str | None
    encoding: str | None


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table's rows of data, without titles, comments and empty rows.

    Attributes:
        header: The headings, if there are any.
        width: How many cells a row has as a rule.
        decimal: For `to_numbers`.
        notes: The choices that were made, and what was left out.
        titles: A workbook's sheets, this one first.
    """

    records: Records
    header: list[str] | None
    width: int
    decimal: str
    notes: tuple[str, ...]
    titles: list[str]

    @property
    def names(self) -> list[str]:
        """A distinct name for each column.

        One without a heading is "column 1", "column 2", ... by its place.
        """
        names: dict[str, None] = {}
        for place, heading in enumerate(self.header or [""] * self.width, 1):
            name = heading or f"column {place}"
            while name in names:
                name += f".{place}"
            names[name] = None
        return list(names)

    def top(self, count: int) -> pd.DataFrame:
        """The first rows, however long, for a look at them."""
        rows = self.records[:count]
        return (
            pd.DataFrame(list(rows), rows.numbers)
            .rename(columns=dict(enumerate(self.names)))
            .rename(columns=str)
            .fillna("")
        )

    def frame(self) -> pd.DataFrame:
        """The cells under their `names` and row numbers. A column with nothing at all is left out."""
        names, longer = self.names, self.records[np.flatnonzero(self.records.sizes > len(self.names))]
        check_size(len(self.records), len(names))
        for number, row in zip(longer.numbers, longer, strict=True):
            if any(map(str.strip, row[len(names) :])):
                raise InputError(
                    f"Row {number} has more than the {len(names)} columns of the "
                    f"{'header' if self.header else 'other rows'}. Quote any value that holds the delimiter."
                )
        columns = ((place, self.records.column(place)) for place in range(len(names)))
        kept = {
            names[at]: cells.array
            for at, cells in columns
            if (self.header and self.header[at]) or (cells != "").any()
        }
        return pd.DataFrame(kept, self.records.numbers, copy=False)


def read_sheet(data: bytes | str, name: str, *, is_ragged: bool = False, **choices: Unpack[Choices]) -> Sheet:
    """The table in a file's content. In one that `is_ragged`, a row may have any length."""
    for marks, kind in _OTHER_FILES.items():
        if isinstance(data, bytes) and data.startswith(marks):
            raise InputError(f"{name} is {kind}.")
    titles, notes, delimiter, taken = list[str](), tuple[str, ...](), "", [0]
    if is_workbook(data):
        records, titles = read_workbook(data, choices.get("sheet"))  # type: ignore[arg-type]
        rows, notes = (
            iter(records[: _TOP_ROWS + (choices.get("header") or 0)]),
            (f"Sheet {titles[0]!r} of {len(titles)}.",) * (len(titles) > 1),
        )
    elif choices.get("sheet"):
        raise InputError(f"{name} is not a workbook, so it has no sheets.")
    else:
        text, notes = (data, ()) if isinstance(data, str) else decode(data, name, choices.get("encoding"))
        text, given = text.removesuffix("\x1a"), choices.get("delimiter") or ""
        if len(text) > 4 * limits.TABLE_ROWS:
            check_size(text.count("\n") - _TOP_ROWS, 0)
        delimiter = DELIMITERS.get(given, given) or find_delimiter(
            "".join(islice(io.StringIO(text[:_TOP_CHARACTERS], newline=""), _TOP_ROWS))
        )
        if len(delimiter) > 1 or delimiter in '"\r\n' or not delimiter.isascii():
            raise InputError(f"The delimiter must be one character, or one of {', '.join(DELIMITERS)}.")
        is_padded = delimiter != " " and f'{delimiter} "' in text[:10_000].replace(
            f'{delimiter} "{delimiter}', ""
        )
        rows = split(_lines(text, taken), delimiter, is_padded)

    top, numbers, starts, n_cells, start = list[list[str]](), list[int](), list[int](), 0, 0
    for number, row in enumerate(rows, 1):
        if any(map(str.strip, row)) and number >= (choices.get("header") or 0):
            check_size(0, 0 if is_ragged else len(row))
            top, numbers, starts, n_cells = (
                [*top, row],
                [*numbers, number],
                [*starts, start],
                n_cells + len(row),
            )
        start = taken[0]
        if len(top) >= _TOP_ROWS or (len(top) > 4 and n_cells > _TOP_CELLS):
            break
    if not top:
        raise InputError("The file holds no data.")
    layout = Layout.of(top, delimiter == " ")
    header, first = find_header(top, layout, is_ragged)
    if (told := choices.get("header")) is not None and (header is None or numbers[header] != told):
        header, first = (0, 1) if told else (None, first if header is None else header)
    if first == len(top):
        raise InputError("The file holds no rows of data.")
    records = (
        records[numbers[first] - 1 :]
        if titles
        else split_all(_rest(data, text, starts[first]), delimiter, is_padded, layout.width, numbers[first])
    )
    if not titles and '"' in text and (spanned := text.count("\n", starts[first]) - len(records)) > 0:
        notes += tally({"Line breaks within quoted cells": spanned})
    records, n_comments = _without_asides(records, layout)
    if not len(records):
        raise InputError("The file holds no rows of data.")

    names = (
        None
        if header is None
        else uncommented(top[header])
        if layout.is_comment(top[header])
        else [cell.strip() for cell in top[header]]
    )
    if names and len(names) == layout.width - 1 and any(row[-1] for row in top[first:]):
        leading = [row[0] for row in top[first:] if not layout.is_comment(row)]
        is_counted = all(cell == str(place) for place, cell in enumerate(leading, leading[0] == "1"))
        # R leaves out the heading of its row names.
        if len(set(leading)) == len(leading) and (
            is_counted or 0 not in layout.numeric or (delimiter == " " and all(map(str.isdigit, leading)))
        ):
            names, notes = (
                ["", *names],
                (*notes, "The header is one short, so the first column names the rows."),
            )
    above = [at for at in range(first) if at != header]
    n_above = sum(layout.is_comment(top[at]) for at in above)
    notes += (
        (f"Header: row {numbers[header]}.",)
        if header is not None and (above or layout.values(top[header]) or not layout.numeric)
        else ()
    )
    notes += tally(
        {
            "Rows of titles or units skipped": len(above) - n_above,
            "Comment lines skipped": n_comments + n_above,
        }
    )
    decimal = decimal_mark(cell for row in top[first:] for cell in layout.values(row)) or ";" * (
        delimiter == ";"
    )
    return Sheet(records, names, layout.width, decimal, notes, titles)


def is_workbook(data: bytes | str) -> bool:
    return isinstance(data, bytes) and data.startswith(b"PK\x03\x04")


def _rest(data: bytes | str, text: str, start: int) -> bytes:
    """The text from a place on, as UTF-8. Plain ASCII needs no encoding."""
    is_plain = isinstance(data, bytes) and text.isascii() and len(text) == len(data)
    return data[start:] if isinstance(data, bytes) and is_plain else text[start:].encode()


def _lines(text: str, taken: list[int]) -> Iterator[str]:
    """The text's lines, with `taken[0]` kept at the end of the last one given."""
    for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text):
        taken[0] = line.end()
        yield line[0]


def _without_asides(records: Records, layout: Layout) -> tuple[Records, int]:
    """The rows that are neither empty nor comments, and how many comments there were."""
    # Only a row whose first cell sorts before "&" or begins with "/" or "`" can be either.
    first = records.column(0)
    suspects = np.flatnonzero((first < "&") | first.str.startswith(("/", "`")))
    first = first.iloc[suspects if len(suspects) else slice(0)].str.lstrip()
    blank, marked = suspects[first == ""], suspects[first.str.startswith(("#", "%", "//", "```"))]
    comments = marked[np.fromiter(map(layout.is_comment, records[marked]), bool)]
    asides = np.append(blank[records[blank].filled() == 0], comments)
    return records[np.delete(np.arange(len(records)), asides)] if len(asides) else records, len(comments)
