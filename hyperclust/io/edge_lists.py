"""Text with one edge, or one hyperedge, on each line."""

import re
from collections.abc import Hashable
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pandas as pd

from hyperclust.affinities.adjacency import Adjacency, from_pairs, tally
from hyperclust.affinities.hypergraph import Hypergraph
from hyperclust.arrays import Indices
from hyperclust.errors import InputError
from hyperclust.io.fields import Lines

# Headings of an edge's two ends, in lower case and without anything but letters and digits.
_END = r"(?:node|vertex|id|name|label)*"
_TAIL = re.compile(rf"{_END}(?:source|src|from|tail|start|origin){_END}|(?:node|vertex|id)[1a]|u")
_HEAD = re.compile(rf"{_END}(?:target|dst|dest|to|head|end|destination){_END}|(?:node|vertex|id)[2b]|v")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
# How NumPy and pandas write whole numbers that share an array with weights.
_WRITTEN_AS_FLOAT = re.compile(r"[0-9]{1,15}\.0|[0-9]\.[0-9]+e\+(?:0[0-9]|1[0-4])")
# How many lines are looked at for a heading.
HEADING_LINES = 10


def read_lines(lines: Lines, format: str, weight: str | None) -> Adjacency | Hypergraph:
    """Read "edges", "hyperedges", or with "auto" whichever the fields show them to be."""
    notes = lines.notes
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
        if np.isnan(lines.numbers[lines.fields(0)]).all() and not _recurs(lines, 0, slice(2)):
            notes += (
                "The first line was read as an edge. If it names the columns, write source and target.",
            )
        if width > 2:
            third = "the third field as the weight" if weight else "no weights"
            notes += (f"Read as edges, with {third}. If the lines are hyperedges, give that format.",)
    elif weight and named[2] is None and np.diff(lines.offsets).max(initial=0) > 2:
        notes += ("No column is named weight, so every edge counts 1. To use another column, name it.",)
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
    if isinstance(nodes[0], str):
        lookalikes = len(nodes) - len({str(node).casefold() for node in nodes})
        notes += tally({"Names that differ only in letter case, kept apart": lookalikes})
    graph = from_pairs(nodes, positions[::2], positions[1::2], weights)
    return replace(graph, notes=notes + graph.notes)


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
    if np.any(values > np.floor(values)) or np.any(values < 0):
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
    if all(map(_WRITTEN_AS_FLOAT.fullmatch, names)) and not np.any(lines.numbers[used] % 1):
        names = lines.numbers[used]
    elif not all(map(_INTEGER.fullmatch, names)):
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
