"""Text with one edge, or one hyperedge, on each line."""

import csv
import re
from array import array
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from itertools import count, islice, pairwise

import numpy as np
import pandas as pd

from hyperclust.affinities.adjacency import Adjacency, from_pairs, tally
from hyperclust.affinities.hypergraph import Hypergraph
from hyperclust.arrays import Floats, Indices
from hyperclust.errors import InputError

# Headings of an edge's two ends, in lower case and without anything but letters and digits.
_END = r"(?:node|vertex|id|name|label)*"
_TAIL = re.compile(rf"{_END}(?:source|src|from|tail|start|origin){_END}|(?:node|vertex|id)[1a]|u")
_HEAD = re.compile(rf"{_END}(?:target|dst|dest|to|head|end|destination){_END}|(?:node|vertex|id)[2b]|v")
_NUMBERS = re.compile(r"\s*\S+\s+[-+\d.eE]+(?:\s+[-+\d.,eE]+)*\s*")
_ATTRIBUTES = re.compile(r"[ \t]+\{.*\}[ \t]*$")
# How many lines are looked at for a separator, and for a heading.
SAMPLE, HEADING_LINES = 200, 10


class Lines:
    """The lines of a text that hold something, split into fields.

    Line i has the fields `words[codes[offsets[i]:offsets[i + 1]]]`, where code 0 is an empty field.
    Each distinct word is thus stripped, and read as a number, only once.
    """

    def __init__(self, text: str) -> None:
        lines = [line.strip(" ") for line in text.splitlines()]
        self.comments = sum(line.startswith(("#", "%")) for line in lines)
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
            rows = map(str.split, lines)
        else:
            rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=False)  # type: ignore[assignment]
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


def read_lines(lines: Lines, format: str, weight: str | None) -> Adjacency | Hypergraph:
    """Read "edges", "hyperedges", or with "auto" whichever the fields show them to be."""
    notes = tally({"Comment lines skipped": lines.comments})
    named = _named_columns(lines, weight) if format != "hyperedges" else None
    if named is None:
        lines.drop_empty_fields()
        notes += tally({"Heading lines skipped": _skip_headings(lines)})
        if weight not in ("weight", None):
            raise InputError(f"There is no line of column names, so no column is named {weight!r}.")
        if format == "hyperedges" or (format == "auto" and _holds_hyperedges(lines)):
            return _hyperedges(lines, notes)
        width = np.diff(lines.offsets).max()
        named = (0, 1, 2 if width > 2 and weight else None)
        if width > 2:
            third = "the third field as the weight" if weight else "no weights"
            notes += (f"Read as edges, with {third}. If the lines are hyperedges, give that format.",)
    if not len(lines):
        raise InputError("The file holds no edges.")
    ends = np.stack([lines.column(named[0]), lines.column(named[1])], axis=1)
    if not ends.all():
        raise lines.refuse(int(ends.all(axis=1).argmin()), "needs two nodes.")
    weights = np.ones(len(lines))
    if named[2] is not None:
        given = lines.column(named[2])
        weights[given > 0] = lines.numbers[given[given > 0]]
        if np.isnan(weights).any():
            raise lines.refuse(int(np.isnan(weights).argmax()), "has a weight that is not a plain number.")
        notes += tally({"Edges without a weight, given 1": np.count_nonzero(given == 0)})
    nodes, positions = _nodes(lines, ends.ravel())
    graph = from_pairs(nodes, positions[::2], positions[1::2], weights)
    return replace(graph, notes=notes + graph.notes)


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


def _named_columns(lines: Lines, weight: str | None) -> tuple[int, int, int | None] | None:
    """Find a line that names the ends, such as "source, target", and skip past it."""
    for line in range(min(HEADING_LINES, len(lines))):
        names = [_key(word) for word in lines.words[lines.fields(line)]]
        tail, head = (
            next((at for at, name in enumerate(names) if end.fullmatch(name)), None) for end in (_TAIL, _HEAD)
        )
        if tail is None or head is None or _recurs(lines, line, [tail, head]):
            continue
        lines.skip(line + 1)
        if not weight or _key(weight) in names:
            return tail, head, names.index(_key(weight)) if weight else None
        if weight != "weight":
            raise InputError(f"No column is named {weight!r}. The columns are: {', '.join(names)}.")
        return (
            tail,
            head,
            next((names.index(name) for name in ("value", "count", "w") if name in names), None),
        )
    return None


def _key(word: str) -> str:
    return re.sub(r"[\W_]|\(.*\)", "", word.lower())


def _recurs(lines: Lines, line: int, places: list[int] | slice) -> bool:
    """Whether a line's words at these places are used again, as the names of nodes are."""
    words = lines.fields(line)[places]
    return bool(np.isin(lines.codes[lines.offsets[line + 1] :], words).any())


def _skip_headings(lines: Lines) -> int:
    """Skip first lines that hold words where all the later ones hold numbers: everywhere, or as weights."""
    worded = np.add.reduceat(np.isnan(lines.numbers[lines.codes]), lines.offsets[:-1]) > 0
    unweighted = np.isnan(lines.numbers[lines.column(2)])
    for odd in (worded, unweighted & worded if len(lines) > 2 else worded):
        first = int(odd.argmin())
        if 0 < first <= HEADING_LINES and not odd[first:].any() and not _recurs(lines, first - 1, slice(2)):
            lines.skip(first)
            return first
    return 0


def _holds_hyperedges(lines: Lines) -> bool:
    """Two fields are an edge and a third number its weight; lines of several lengths are hyperedges."""
    sizes = np.diff(lines.offsets)
    if lines.has_attributes or sizes.max() <= 2:
        return False
    third = lines.column(2)[sizes > 2]
    values, ends = lines.numbers[third], np.concatenate([lines.column(0), lines.column(1)])
    numeric = ~np.isnan(values)
    if sizes.max() == 3 and numeric.all() and sizes.min() == 3:
        return False
    # A fraction, a negative number, or a number beside nodes that are words, is no node.
    if np.any(values[numeric] % 1 != 0) or np.any(values < 0):
        return False
    if numeric.any() and np.isnan(lines.numbers[ends]).all():
        return False
    if sizes.min() < sizes.max() or (not numeric.any() and np.isin(third, ends).any()):
        return True
    raise lines.refuse(
        0, "may be an edge with further columns, or a hyperedge. Give the format: edges or hyperedges."
    )


def _nodes(lines: Lines, codes: Indices) -> tuple[list[Hashable], Indices]:
    """The names that the codes use, and each code's position among them. Whole numbers are sorted."""
    positions, used = pd.factorize(codes)
    names = lines.words[used].tolist()
    if not all(re.fullmatch(r"-?[0-9]{1,18}", name) and str(int(name)) == name for name in names):
        return names, positions
    numbers, ranks = np.unique(np.array(names, np.int64), return_inverse=True)
    return numbers.tolist(), ranks[positions]


def _hyperedges(lines: Lines, notes: tuple[str, ...]) -> Hypergraph:
    nodes, positions = _nodes(lines, lines.codes)
    names = (nodes[position] for position in positions.tolist())
    edges = [list(islice(names, stop - start)) for start, stop in pairwise(lines.offsets.tolist())]
    graph = Hypergraph(edges, nodes=nodes)
    repeats = len(edges) - len(set(map(frozenset, edges)))
    graph.notes += (
        *notes,
        "Read as one hyperedge a line.",
        *tally({"Repeated hyperedges, added up": repeats}),
    )
    return graph
