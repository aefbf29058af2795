"""Numbers and dates as people write them: decimal commas, grouped thousands, marks for a missing value."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from hyperclust.arrays import Floats
from hyperclust.errors import InputError

MISSING = frozenset(
    {"", "-", "--", "?", ".", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "nat", "null", "none"}
)
_SPACES = "[ '’\u00a0\u202f]"
_DIGITS = rf"(?:[0-9]+|[0-9]{{1,3}}(?:(?:[.,]|{_SPACES})[0-9]{{3}})+)"
NUMBER = rf"[+−-]?(?:(?:{_DIGITS}(?:[.,][0-9]+|\.)?|[.,][0-9]+)(?:[eE][+−-]?[0-9]+)?|[iI]nf(?:inity)?)"
_GROUPED = r"[+−-]?[1-9][0-9]{0,2}(?:[.,][0-9]{3})?"
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
_YEAR_FIRST, _YEAR_LAST = r"\d{4}(?:-\d\d|([-/.])\d\d?\1\d\d?)", r"\d\d?([-/.])\d\d?[-/.](?:\d\d){1,2}"
_NAMED = rf"(?:\d\d?[ -]{_MONTH}|{_MONTH} \d\d?,?)[ -](?:\d\d){{1,2}}"
_TIME = re.compile(rf"(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED})(?:[T ]{_CLOCK}.{{0,7}})?|{_CLOCK}")
_IS_NUMBER = re.compile(NUMBER).fullmatch


def is_number(cell: str) -> bool:
    """Whether a cell holds a number in any of the usual spellings."""
    return _IS_NUMBER(cell.strip()) is not None


def is_time(cell: str) -> bool:
    """Whether a cell holds a date, a time of day, or both."""
    return _TIME.fullmatch(cell.strip()) is not None and not is_number(cell)


def is_missing(cell: str) -> bool:
    """Whether a cell is empty or says that it has no value."""
    return cell.strip().lower() in MISSING


def ratio(text: str) -> float:
    """The number in a parameter written as "0.02" or "1/30"; NaN for anything else."""
    top, _, bottom = text.partition("/")
    try:
        return float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        return float("nan")


def decimal_mark(cells: Iterable[str]) -> str:
    """The one mark that these cells show to be decimal, or "". `1,234` and `1.234` show nothing."""
    telling = (cell for cell in map(str.strip, cells) if is_number(cell) and not re.fullmatch(_GROUPED, cell))
    marks = {
        found[-1] for cell in telling if (found := re.findall("[.,]", cell)) and found.count(found[-1]) == 1
    }
    return marks.pop() if len(marks) == 1 else ""


def to_numbers(cells: pd.Series, decimal: str = "", *, times: bool = False) -> Floats:
    """The cells' values, with NaN for those missing. An error names a cell's row by the index.

    Args:
        decimal: The table's `decimal_mark`, for cells that could be read either way; or ";" if only its
            delimiter hints at a comma.
        times: Whether dates count, as seconds since 1970, and times of day.
    """
    if cells.dtype.kind in "iufb":
        return cells.to_numpy(float, na_value=np.nan)
    with suppress(pa.ArrowInvalid):
        if decimal != "," or not cells.str.contains(".", regex=False).any():
            return _plain(cells.str.replace(",", ".") if decimal == "," else cells)
    text = cells.astype("str").str.strip()
    text = text.mask(text.str.lower().isin(MISSING))
    if times and is_time(next(iter(text.dropna().head(1)), "")):
        return _seconds(text)
    if decimal != ",":
        with suppress(pa.ArrowInvalid):
            return _plain(text)
    _refuse(text, ~text.str.fullmatch(NUMBER), "is not a number")
    text = text.str.replace("−", "-").str.replace(_SPACES, "", regex=True)
    is_unclear = text.str.fullmatch(_GROUPED) | ~text.str.contains("[.,]")
    mark = decimal_mark(text[~is_unclear].head(1_000)) or decimal
    if text.str.contains(r",\d{3},").any() or text.str.contains(r"\.\d{3}\.").any():
        mark = "." if text.str.contains(r",\d{3},").any() else ","
    if not mark:
        _refuse(text, is_unclear & text.str.contains(","), "has a comma that may mark decimals or thousands")
    if mark in (".", ","):
        group = ",."[mark == ","]
        is_grouped = text.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+(?:[{mark}]\d*)?")
        # A value that cannot be grouped, such as 0.5 among decimal commas, means what it can.
        text = text.mask(is_grouped, text.str.replace(group, ""))
    text = text.str.replace(",", ".")
    _refuse(cells, text.str.contains(r"\..*\."), "is not written as the other numbers are")
    return _plain(text)


def _plain(text: pd.Series) -> Floats:
    return pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False)


def _refuse(cells: pd.Series, is_wrong: pd.Series, problem: str) -> None:
    if len(wrong := cells[is_wrong & cells.notna()]):
        raise InputError(f"{wrong.iloc[0][:40]!r} in row {wrong.index[0]} {problem}.")


def _seconds(text: pd.Series) -> Floats:
    def since_1970(format: str, dayfirst: bool = False) -> pd.Series:
        dates = pd.to_datetime(text, errors="coerce", utc=True, format=format, dayfirst=dayfirst)
        return (dates - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds()

    first = text.dropna().iloc[0]
    if re.fullmatch(_CLOCK, first):
        seconds = pd.to_timedelta(
            text.str.replace(r"^(\d+:\d+)$", r"\1:00", regex=True), errors="coerce"
        ).dt.total_seconds()
    elif year_last := re.match(_YEAR_LAST, first):
        leading, second = (text.str.extract(r"^(\d+)\D(\d+)").astype(float)[part] for part in (0, 1))
        if year_last[1] != "." and max(leading.max(), second.max()) <= 12:
            _refuse(text, leading != second, "may begin with the day or the month. Write dates as 2024-12-31")
        is_dayfirst = bool(second.max() <= 12)
        _refuse(
            text,
            (second if is_dayfirst else leading) > 12,
            "has day and month in another order than the rest",
        )
        seconds = since_1970("mixed", is_dayfirst)
    else:
        seconds = since_1970("ISO8601" if first[:4].isdigit() else "mixed")
    _refuse(text, seconds.isna(), "is not a date like the others")
    return seconds.to_numpy(float)
