"""Find the delimiter, the header and the first row of data from the top lines of a text table."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from hyperclust.io.numbers import is_missing, is_number

# A space stands for any run of white space.
DELIMITERS = ("\t", ";", ",", "|", " ")
# A spreadsheet's error, such as #N/A or #DIV/0!, is a cell and no comment.
COMMENT = re.compile(r"[ \t]*(?:#(?!N/A|(?:DIV/0|VALUE|REF|NUM|NULL|NAME)[!?])|%|//)")
_AXIS = re.compile(r"([xyz])[ _]?([12]?)(?:\s*[\[(].*)?")


def axis_name(column: str) -> str | None:
    """The coordinate that a heading such as "X", "y_2" or "z (m)" names: "x", "y2", "z"; or None."""
    match = _AXIS.fullmatch(column.strip().lower())
    return match and match[1] + match[2]


def split(line: str, delimiter: str) -> list[str]:
    """One line's cells, stripped."""
    if '"' not in line:  # The csv module refuses a long line that has no delimiter in it.
        return line.split() if delimiter == " " else [cell.strip() for cell in line.split(delimiter)]
    line = line.replace("\t", " ").strip() if delimiter == " " else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


@dataclass(frozen=True)
class Layout:
    """How a table is laid out. Its data begins at line `first`, and has numbers in the `numeric` columns."""

    delimiter: str
    width: int
    numeric: list[int]
    first: int
    header: list[str] | None

    def holds_data(self, line: str) -> bool:
        """Whether a line is a row of the table. That tells a row named "#3" from a comment."""
        return _is_row(split(line, self.delimiter), self.width, self.numeric)


def find_layout(lines: list[str]) -> Layout | None:
    """The layout of a table that begins with these lines, or None if they hold no numbers."""
    body = [line for line in lines if not COMMENT.match(line)]
    if not any(character.isdigit() for line in body for character in line):
        body = lines
    # Cut at white space, the name "site 12" would give one more number than it does between tabs.
    tabbed = [row for row in _usual_rows(body, "\t")[1] if sum(map(is_number, row)) > 1]
    spaced = any(" " in cell and not all(map(is_number, cell.split())) for row in tabbed for cell in row)
    candidates = [mark for mark in DELIMITERS if not (spaced and mark == " ")]
    delimiter = max(candidates, key=lambda candidate: _share_of_numbers(body, candidate))
    delimiter = delimiter if _share_of_numbers(body, delimiter) else ","
    width, usual = _usual_rows(body, delimiter)
    numeric = [i for i in range(width) if _mostly_numbers([row[i] for row in usual])]
    rows = [split(line, delimiter) for line in lines]
    first = next((i for i, row in enumerate(rows) if _is_row(row, width, numeric)), None)
    if first is None:
        return None
    if _counts_columns(rows[first], usual):
        return Layout(delimiter, width, numeric, first + 1, rows[first])

    # Above the data: titles, comments, and perhaps a header, which numpy.savetxt writes as a comment.
    above = [
        (i, split(COMMENT.sub("", lines[i], 1), delimiter) if COMMENT.match(lines[i]) else rows[i])
        for i in range(first)
    ]
    named = [
        (i, row)
        for i, row in above
        if sum(bool(axis_name(cell)) for cell in row) >= 2 and len(row) >= width - 1
    ]
    named = [(i, row) for i, row in named if len(row) <= width or not COMMENT.match(lines[i])]
    full = [
        (i, row)
        for i, row in above
        if not COMMENT.match(lines[i]) and sum(map(bool, row)) >= max(width - 1, min(width, 2))
    ]
    full = [(i, row) for i, row in full if delimiter != " " or len(row) <= width]
    if not named and not full:
        return Layout(delimiter, width, numeric, first, None)
    place, header = (named or full)[-1]
    if any(is_number(cell) and not cell.isdigit() for cell in header):
        return Layout(delimiter, width, numeric, place, None)  # A first row with a flaw, to be reported.
    first = next((i for i in range(place + 1, first) if any(map(is_number, rows[i]))), first)
    return Layout(delimiter, width, numeric, first, header)


def _usual_rows(lines: list[str], delimiter: str) -> tuple[int, list[list[str]]]:
    """The commonest width among rows that hold a number, and the rows of that width."""
    rows = [row for line in lines if any(map(is_number, row := split(line, delimiter)))]
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    return width, [row for row in rows if len(row) == width]


def _share_of_numbers(lines: list[str], delimiter: str) -> int:
    """How many digits fall in well-formed numbers when lines are cut at this delimiter."""
    width, rows = _usual_rows(lines, delimiter)
    numbers = (cell for row in rows for cell in row if is_number(cell))
    return sum(sum(map(str.isdigit, cell)) for cell in numbers) if width > 1 else 0


def _mostly_numbers(cells: list[str]) -> bool:
    filled = [cell for cell in cells if not is_missing(cell)]
    return sum(map(is_number, filled)) > len(filled) / 2


def _is_row(cells: list[str], width: int, numeric: list[int]) -> bool:
    values = [cells[i] for i in numeric if i < len(cells) and not is_missing(cells[i])]
    return len(cells) >= width and bool(values) and all(map(is_number, values))


def _counts_columns(row: list[str], rows: list[list[str]]) -> bool:
    """Whether a row is the header 0, 1, ... that pandas gives to unnamed columns, and not a point."""
    counts = [cell for cell in row if cell]
    fractions = any(is_number(cell) and not cell.lstrip("-").isdigit() for other in rows for cell in other)
    return len(counts) > 1 and counts == [str(i) for i in range(len(counts))] and (fractions or not row[0])
