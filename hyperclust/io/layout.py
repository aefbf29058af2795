"""Find the delimiter, the header and the first row of data from the top of a table.

Of 21 usual ways to save one table, DuckDB's sniffer misreads 7, and CleverCSV's 3; and that finds no header.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import count

from hyperclust.io.headings import axis_name, edge_ends, is_numbered
from hyperclust.io.numbers import is_missing, is_number, is_time

Row = list[str]
# A spreadsheet's error, such as #N/A or #DIV/0!, is a cell and no comment.
COMMENT = re.compile(r"\s*(?:#(?!N/A|(?:DIV/0|VALUE|REF|NUM|NULL|NAME)[!?])|%|//|```)")
_NAME = re.compile(r"\s*[#%/]+[^\s#%/]")
_UNIT = re.compile(r"|[\[(].*[\])]|\D{1,3}[23]?|.*[/°%].*")


def find_delimiter(top: str) -> str:
    """Of the marks that many lines hold, the one that leaves the most digits in numbers; or a space."""
    lines = [
        line for line in re.split("[\r\n]", re.sub(r'(?<![^\s,;|])"[^"]*"', "q", top)) if line.strip(" \t,;")
    ]
    lines = [line for line in lines if not COMMENT.match(line)] or lines
    low = lines[len(lines) // 2 :]

    def merit(mark: str) -> tuple[int, int]:
        cells = (cell for line in low[:20] for cell in line.split(None if mark == " " else mark, 200)[:200])
        return sum(sum(map(str.isdigit, cell)) for cell in cells if is_number(cell)), sum(
            mark in line for line in lines
        )

    held = [mark for mark in "\t;|," if 2 * sum(mark in line for line in low) >= len(low) > 0]
    best = max(held, key=merit, default=" ")
    # Between spaces, a comma may be decimal and a tab just more space.
    words = [word for line in low[:20] for word in line.split(None, 200)[:200]]
    is_spaced = all(is_number(word) for word in words if best == "\t" or best in word) and all(
        " " in line.strip() for line in lines if best in line
    )
    return " " if is_spaced and merit(" ")[0] > merit(best)[0] else best


@dataclass(frozen=True)
class Layout:
    """What a table's rows are like: how wide, where their numbers are, and whether names begin with #."""

    width: int
    numeric: list[int]
    opens_with_numbers: bool
    has_tags: bool
    is_spaced: bool

    @classmethod
    def of(cls, top: list[Row], is_spaced: bool) -> "Layout":
        rows = [row for row in top if not COMMENT.match(row[0])]
        has_tags = any(re.match(r"#[^\W\d]", cell) and COMMENT.match(cell) for row in top for cell in row[1:])
        named = [row for row in top if COMMENT.match(row[0]) and _NAME.match(row[0])]
        # Under a title and a header, every row may begin with a mark.
        is_bare = len(rows) <= 3 and not any(_is_value(cell) for row in rows for cell in row)
        if has_tags or not rows or (is_bare and any(len(row) == len(rows[-1]) for row in named)):
            rows = rows + named or top
        rows = [row for row in rows[-100:] if any(map(_is_value, row))] or rows
        widths = Counter(map(len, rows))
        width = max(widths, key=lambda width: (widths[width], width))
        filled = (
            [cell for cell in column if not is_missing(cell)]
            for column in zip(*(row for row in rows if len(row) == width), strict=True)
        )
        numeric = [place for place, cells in enumerate(filled) if 2 * sum(map(_is_value, cells)) > len(cells)]
        opens_with_numbers = 0 in numeric and all(
            _is_value(row[0]) or is_missing(row[0]) for row in rows if len(row) == width
        )
        return cls(width, numeric, opens_with_numbers, has_tags, is_spaced)

    def words(self, row: Row) -> Row:
        """Its text where other rows have numbers."""
        return [
            row[at]
            for at in self.numeric
            if at < len(row) and not (_is_value(row[at]) or is_missing(row[at]))
        ]

    def values(self, row: Row) -> Row:
        return [row[at] for at in self.numeric if at < len(row) and _is_value(row[at])]

    def is_comment(self, row: Row) -> bool:
        """A row named "#3" or "#python" is none."""
        if not COMMENT.match(row[0]):
            return False
        is_name = _NAME.match(row[0]) is not None
        fits = (
            len(row) == self.width
            and not self.is_spaced
            and ((is_name and not self.words(row)) or bool(self.values(row)))
        )
        return (
            self.opens_with_numbers and not (fits and re.match(r"\s*#[^\W\d]", row[0]) and self.values(row))
        ) or not (fits or (is_name and self.has_tags))


def find_header(top: list[Row], layout: Layout, is_ragged: bool) -> tuple[int | None, int]:
    """The places among the `top` rows of the header, if there is one, and of the first row of data."""
    width, plain = layout.width, [at for at, row in enumerate(top) if not layout.is_comment(row)]
    whole = (
        at for at in plain if len(top[at]) >= width and layout.values(top[at]) and not layout.words(top[at])
    )
    first = next(whole, min(len(top), 12))
    if (
        layout.numeric
        and first < len(top)
        and _heads_numbers(top[first], [top[at] for at in plain if at > first], layout)
    ):
        return first, first + 1

    def rank(at: int) -> int:
        row, later = (
            uncommented(top[at]),
            {cell for other in top[at + 1 :] if other != top[at] for cell in other},
        )
        ends = edge_ends(row)
        if at not in plain:  # As numpy.savetxt writes it.
            return 2 * (
                len(row) == width
                and not layout.values(row)
                and sum(bool(axis_name(cell)) for cell in row) >= 2
            )
        is_cornered = layout.numeric == [0] and len(row) == width > 2 and not row[0] and all(row[1:])
        if is_cornered or (ends and not later & {row[end] for end in ends}) or is_numbered(row, later):
            return 2
        # As a pivot table has it: user, 10, 20, 30.
        if (
            width == len(row) > 3
            and layout.words(row) == [row[0]]
            and row[0].isalpha()
            and all(map(str.isdecimal, row[1:]))
            and not is_ragged
        ):
            return int(row[1:] == sorted(set(row[1:]), key=float))
        is_full = sum(map(bool, row)) >= max(len(layout.numeric) - 1, min(width, 2)) and len(row) >= width - 1
        if (
            not is_full
            or (layout.is_spaced and len(row) > width)
            or not layout.words(row)
            or layout.values(row)
        ):
            return 0
        if sum(bool(axis_name(cell)) for cell in row) >= 2:
            return 2
        return int(
            not (
                is_ragged and any(set(layout.words(row)) & set(layout.words(other)) for other in top[first:])
            )
        )

    ranked = [at for at in range(first) if rank(at)]
    if not ranked:
        # A title is one cell, or words alone above numbers. A first row with a flaw stays, to be reported.
        is_even = all(len(top[at]) >= 2 for at in plain if at >= first) and width > 1
        titles = {
            at
            for at in range(first)
            if (sum(map(bool, top[at])) == 1 and is_even and (layout.numeric or at == 0))
            or (
                layout.words(top[at])
                and (len(top[at]) != width or not layout.values(top[at]))
                and not (is_ragged and len(top[at]) == width)
            )
        }
        return None, next((at for at in plain if at not in titles), len(top))

    def is_units(at: int) -> bool:
        """Not a first row with a flaw: that has a number, or names beside its one word."""
        if at >= first or at not in plain or layout.values(row := top[at]):
            return False
        if len(layout.numeric) < width and row == ["-" * (place in layout.numeric) for place in range(width)]:
            return True
        words = layout.words(row)
        is_alone = len(words) == sum(not is_missing(cell) for cell in row)
        return bool(words) and not words[0].startswith("#") and (len(words) > 1 or is_alone)

    header = max(ranked, key=lambda at: (rank(at), at))
    # Of several full rows, the first names the columns and the others give units and the like.
    while (
        rank(header) == 1
        and header - 1 in ranked
        and (len(top[header - 1]) == width > 2 or all(map(_UNIT.fullmatch, top[header])))
    ):
        header -= 1
    start = next(at for at in count(header + 1) if not is_units(at))
    # CloudCompare and PTS give the number of points.
    return header, start + (
        start < first
        and width > 2
        and len(top[start]) == 1
        and top[start][0].strip().isdigit()
        and not is_ragged
    )


def uncommented(row: Row) -> Row:
    """A header's cells, without the mark of a comment."""
    first = re.sub(r"^\s*(?:#|%|//)\s*(?=[xyzXYZ]|$)", "", row[0]) if len(row) > 1 else row[0]
    return [cell.strip() for cell in [first, *row[1:]]][
        row[0] in ("#", "%") and bool(axis_name(row[-1])) and len(row) > 2 :
    ]


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_time(cell)


def _heads_numbers(row: Row, rest: list[Row], layout: Layout) -> bool:
    """Whether a row of numbers is a header: beside an empty corner, as 0, 1, ..., or of years or dates."""
    names, rest = layout.values(row), [other for other in rest if len(other) == len(row)]
    if len(set(names)) < max(len(names), 2) or not rest:
        return False
    columns = [[other[at] for other in rest] for at in layout.numeric if _is_value(row[at])]
    if all(map(is_time, names)):
        return not any(is_time(cell) for column in columns for cell in column)
    if not all(name.isascii() and name.isdigit() and len(name) < 10 for name in names):
        return False
    corner = next(at for at in range(len(row)) if any(other[at] for other in rest) or at == len(row) - 1)
    counts = list(map(int, names))
    if (
        not row[corner]
        and all(other[corner] for other in rest)
        and (counts == sorted(counts) or set(names) == {other[corner] for other in rest})
    ):
        return True
    if counts == list(range(len(counts))):
        return len(counts) == len(row) and (
            all(any(re.search("[.,]", cell) for cell in column) for column in columns)
            or (
                len(rest) == len(row) > 2
                and (len(row) > 3 or rest == [list(column) for column in zip(*rest, strict=True)])
            )
        )
    year = re.compile(r"(?:19|20)\d\d").fullmatch
    is_run = (
        counts in (sorted(counts), sorted(counts, reverse=True))
        and len(row) > 2
        and abs(counts[0] - counts[1]) <= 10
    )
    return is_run and all(map(year, names)) and not any(all(map(year, column)) for column in columns)
