"""Numbers as people write them: decimal commas, grouped thousands, and marks for a missing value."""

import re

import pandas as pd

from hyperclust.errors import InputError

MISSING = frozenset({"", "-", "--", "?", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"})
_SPACES = "[ '’\u00a0\u202f]"
_DIGITS = rf"(?:[0-9]+|[0-9]{{1,3}}(?:(?:[.,]|{_SPACES})[0-9]{{3}})+)"
_NUMBER = rf"[+−-]?(?:(?:{_DIGITS}(?:[.,][0-9]+|\.)?|[.,][0-9]+)(?:[eE][+−-]?[0-9]+)?|[iI]nf)"
_IS_NUMBER = re.compile(_NUMBER).fullmatch


def is_number(cell: str) -> bool:
    """Whether a cell holds a number in any of the usual spellings."""
    return _IS_NUMBER(cell.strip()) is not None


def ratio(text: str) -> float:
    """The number in a parameter written as "0.02" or "1/30"; NaN for anything else."""
    top, _, bottom = text.partition("/")
    try:
        return float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        return float("nan")


def is_missing(cell: str) -> bool:
    """Whether a cell is empty or says that it has no value."""
    return cell.strip().lower() in MISSING


def stray_text(cells: pd.Series) -> pd.Series:
    """The cells of a text column that are neither numbers nor missing."""
    cells = cells.dropna().astype(str).str.strip()
    return cells[~cells.str.fullmatch(_NUMBER) & ~cells.str.lower().isin(MISSING)]


def to_numbers(cells: pd.Series, where: str, *, commas_are_decimal: bool = False) -> pd.Series:
    """A text column with no `stray_text` as numbers. The whole column decides what a comma means."""
    text = cells.astype(str).str.strip().str.replace("−", "-").str.replace(_SPACES, "", regex=True)
    text = text.mask(text.str.lower().isin(MISSING))
    with_comma = text[text.str.contains(",", na=False)]
    could_group = with_comma.str.fullmatch(r"[+-]?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?").all()
    if could_group and with_comma.str.contains(r",.*[.,]").any():
        text = text.str.replace(",", "")
    elif len(with_comma):
        if could_group and not commas_are_decimal:
            raise InputError(
                f"{where}: the comma in {with_comma.iloc[0]!r} may mark decimals or thousands. "
                "Save the numbers with a decimal point and no thousands separator."
            )
        if with_comma.str.contains(".", regex=False).any():
            text = text.str.replace(".", "")
        text = text.str.replace(",", ".")
    try:
        return text.astype(float)
    except ValueError as error:
        raise InputError(f"{where} mixes ways of writing numbers: {error}.") from None
