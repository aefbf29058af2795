"""Text split into lines of fields, which unlike a table's rows may differ in length."""

import csv
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np
import pandas as pd

from hyperclust.affinities.adjacency import tally
from hyperclust.arrays import Floats, Indices
from hyperclust.errors import InputError

_NUMBERS = re.compile(r"\s*\S+\s+[-+\d.eE]+(?:\s+[-+\d.,eE]+)*\s*")
_ATTRIBUTES = re.compile(r"[ \t]+\{.*\}[ \t]*$")
# How many lines are looked at for a separator.
SAMPLE = 200


class Lines:
    """The lines of a text that hold something, split into fields.

    Line i has the fields `words[codes[offsets[i]:offsets[i + 1]]]`, where code 0 is an empty field.
    Each distinct word is thus stripped, and read as a number, only once.
    """

    def __init__(self, text: str) -> None:
        lines = [line.strip(" ") for line in text.splitlines()]
        comments = sum(line.startswith(("#", "%")) for line in lines)
        kept = [at for at, line in enumerate(lines) if line.strip(',;\t" \xa0') and line[0] not in "#%"]
        lines, self.line_numbers = [lines[at] for at in kept], np.array(kept, np.int64) + 1
        if not lines:
            raise InputError("The file holds no data.")
        self.has_attributes = bool(_ATTRIBUTES.search(lines[-1]))
        if self.has_attributes:
            lines = [_ATTRIBUTES.sub(_weight_attribute, line) for line in lines]
        if " # " in text:
            lines = [line.partition(" # ")[0] if '"' not in line else line for line in lines]
        separator = _separator(lines[:SAMPLE])
        if separator == " " and '"' not in text:
            rows: Iterable[list[str]] = map(str.split, lines)
        else:
            rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        code_of: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        codes, offsets = array("q"), array("q", [0])
        try:
            for row in rows:
                codes.extend(map(code_of.__getitem__, row))
                offsets.append(len(codes))
        except csv.Error as error:
            raise InputError(
                f"Line {self.line_numbers[len(offsets) - 1]} cannot be read: {error}."
            ) from error
        if len(offsets) - 1 != len(lines):
            raise InputError("A quotation mark opens on one line and does not close there.")
        merged, self.words = pd.factorize(np.array([word.strip() for word in code_of], object))
        self.codes, self.offsets = merged[np.asarray(codes)], np.asarray(offsets)
        self.numbers = _as_numbers(self.words, decimal_comma=separator != ",")
        commas = sum("," in word for word in self.words[~np.isnan(self.numbers)])
        self.notes = tally({"Comment lines skipped": comments, "Numbers read with a decimal comma": commas})

    def __len__(self) -> int:
        return len(self.line_numbers)

    def fields(self, line: int) -> Indices:
        return self.codes[self.offsets[line] : self.offsets[line + 1]]

    def column(self, place: int) -> Indices:
        """Each line's field at a place, or an empty one where the line is shorter."""
        at = self.offsets[:-1] + place
        return np.where(at < self.offsets[1:], self.codes.take(at, mode="clip"), 0)

    def skip(self, lines: int) -> None:
        self.codes = self.codes[self.offsets[lines] :]
        self.offsets, self.line_numbers = (
            self.offsets[lines:] - self.offsets[lines],
            self.line_numbers[lines:],
        )

    def drop_empty_fields(self) -> None:
        self.offsets = np.concatenate([[0], np.cumsum(self.codes > 0)])[self.offsets]
        self.codes = self.codes[self.codes > 0]

    def is_square_matrix(self) -> bool:
        """Whether the fields form a square with all 0 or, in a larger one, all 1 on the diagonal."""
        size = len(self)
        if size < 3 or np.any(np.diff(self.offsets) != size):
            return False
        diagonal = self.numbers[self.codes[size + 1 :: size + 1]]
        return bool(np.all(diagonal == 0) or (size > 3 and np.all(diagonal == 1)))

    def refuse(self, line: int, problem: str) -> InputError:
        shown = ", ".join(self.words[self.fields(line)])[:60]
        return InputError(f"Line {self.line_numbers[line]} ({shown}) {problem}")


def _weight_attribute(match: re.Match[str]) -> str:
    """networkx writes an edge's attributes as a Python dict; only the weight is kept."""
    found = re.search(r"""['"]weight['"]:\s*(?:np\.\w+\()?([^,)}]+)""", match[0])
    return f" {found[1]}" if found else ""


def _separator(sample: list[str]) -> str:
    """The first separator that most lines hold. Numbers between spaces may have decimal commas."""
    if all(_NUMBERS.fullmatch(line) and not re.match(r"\S*[,;]|.*\t\t", line) for line in sample):
        return " "
    return next((mark for mark in "\t;,|" if 2 * sum(mark in line for line in sample) > len(sample)), " ")


def _as_numbers(words: np.ndarray, decimal_comma: bool) -> Floats:
    """Each word's value, or NaN."""
    text = pd.Series(words, dtype="str").str.replace("−", "-")
    return pd.to_numeric(text.str.replace(",", ".") if decimal_comma else text, errors="coerce").to_numpy(
        float
    )
