"""A table with one edge, or one hyperedge, in each row."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from hyperclust.affinities.adjacency import Adjacency, from_pairs, tally
from hyperclust.affinities.hypergraph import Hypergraph
from hyperclust.arrays import Floats, Indices
from hyperclust.errors import InputError
from hyperclust.io.headings import IDENTIFIER, edge_ends, is_numbered, key, listed, place_of
from hyperclust.io.numbers import NUMBER, is_missing, is_number, to_numbers
from hyperclust.io.tables import Sheet

_WEIGHTS = ("weight", "weights", "value", "count", "w")
_NO_WEIGHT = re.compile(r".*(?:time|date|year|stamp|type|kind|label|class|key|layer).*")
_INTEGER = r"0|-?[1-9][0-9]{0,17}"
# How NumPy and pandas write whole numbers that share an array with weights.
_WRITTEN_AS_FLOAT = r"[0-9]{1,15}\.0|[0-9]\.[0-9]+e\+(?:0[0-9]|1[0-4])"
_ATTRIBUTES = re.compile(r"""(?m)([ \t,;])"?(\{(?:['"].*)?\})"?[ \t]*(?=\r?$)""")


def without_attributes(text: str, weight: str | None) -> tuple[str, bool]:
    """networkx ends each line with a Python dict. This leaves its weight alone, and says if there was any."""

    def kept(match: re.Match[str]) -> str:
        found = re.search(rf"""['"]{re.escape(weight or "")}['"]+:\s*(?:np\.\w+\()?([^,)}}]+)""", match[2])
        return match[1] + found[1] if found else ""

    if not text[-200:].rstrip().rstrip('"').endswith("}"):
        return text, False
    text, count = _ATTRIBUTES.subn(kept, text)
    return text, count > 0


def read_rows(
    sheet: Sheet, format: str, weight: str | None, ends: Sequence[str] | None, sides: bool = False
) -> Adjacency | Hypergraph:
    """Read "edges", "hyperedges", or with "auto" whichever the cells show them to be.

    `ends` names the two columns of nodes. With `sides`, those are numbered apart.
    """
    header, notes, names = sheet.header or [], sheet.notes, sheet.names
    if ends and len(ends) != 2:
        raise InputError(f"An edge has two ends, and {len(ends)} columns were chosen.")
    places = [place_of(end, names) for end in ends] if ends else list(edge_ends(header) or ())
    if (
        not ends
        and header
        and is_numbered(header, ())
        and key(header[2 % len(header)]).endswith("3")
        and format == "auto"
    ):
        format = "hyperedges"
    # The first column is pandas' index if it has no heading, and is empty where a table stands aside.
    first = next(
        (
            at
            for at in range(sheet.width)
            if (header[at : at + 1] != [""] if header else sheet.records[:200].column(at).any())
        ),
        0,
    )
    weighed = _weight_column(sheet, weight, places or [first, first + 1], format == "hyperedges")
    is_named = bool(places) or (bool(header) and weighed is not None and key(names[weighed]) in _WEIGHTS)
    if format == "hyperedges" or (format == "auto" and not is_named and _holds_hyperedges(sheet, first)):
        return _hyperedges(sheet, first, weighed if header and (format == "hyperedges" or is_named) else None)

    places = places or [first, first + 1]
    cells = pd.concat([sheet.records.column(place) for place in places])
    nodes, positions = _nodes(cells)
    if (positions < 0).any():
        raise InputError(f"Row {cells.index[positions < 0].min()} needs two nodes.")
    tails, heads = positions.reshape(2, -1)
    if sides:
        (left, tails), (right, heads) = (np.unique(each, return_inverse=True) for each in (tails, heads))
        nodes, heads = (
            [f"{side} {nodes[at]}" for side, used in (("left", left), ("right", right)) for at in used],
            heads + len(left),
        )
        notes += ("The two sides are numbered apart, as left and right.",)
    if header:
        notes += (
            f"Ends: {' and '.join(names[at] for at in places if at < len(names))}. Weights: "
            f"{'none' if weighed is None else names[weighed]}.",
        )
    elif weighed is not None and format == "auto":
        notes += (
            "Read as edges, with the third field as the weight. If they are hyperedges, give that format.",
        )
    if (
        not (header or sides)
        and isinstance(nodes[0], str)
        and np.bincount(positions)[[tails[0], heads[0]]].max() == 1
    ):
        notes += ("The first line was read as an edge. If it names the columns, give it as the header.",)
    if isinstance(nodes[0], str):
        lookalikes = len(nodes) - len({str(node).casefold() for node in nodes})
        notes += tally({"Names that differ only in letter case, kept apart": lookalikes})
    weights, unweighted = _weights(sheet, weighed)
    graph = from_pairs(nodes, tails, heads, weights)
    return replace(graph, notes=notes + unweighted + graph.notes)


def _weight_column(sheet: Sheet, weight: str | None, ends: list[int], by_name_only: bool) -> int | None:
    """The column named so, or the third of a table with no header, or the only other one of numbers."""
    header = sheet.header or []
    keys = list(map(key, header))
    if weight != "weight":
        return (
            None
            if not weight
            else keys.index(key(weight))
            if key(weight) in keys
            else place_of(weight, sheet.names)
        )
    if not header:
        return max(ends) + 1 if sheet.records.sizes.max() > max(ends) + 1 else None
    if named := [keys.index(name) for name in _WEIGHTS if name in keys and keys.index(name) not in ends]:
        return named[0]
    others = (
        at
        for at, name in enumerate(header)
        if at not in ends and name and not (IDENTIFIER.fullmatch(name) or _NO_WEIGHT.fullmatch(keys[at]))
    )
    samples = (
        (at, [cell for cell in sheet.records[:200].column(at) if not is_missing(cell)]) for at in others
    )
    numeric = (
        [] if by_name_only else [at for at, cells in samples if 2 * sum(map(is_number, cells)) > len(cells)]
    )
    if len(numeric) > 1 and edge_ends(header):
        raise InputError(
            f"Which column is the weight: {listed([header[at] for at in numeric])}? "
            "Name it (--weight), or count every edge as 1 (--unweighted)."
        )
    return numeric[0] if len(numeric) == 1 else None


def _weights(sheet: Sheet, place: int | None) -> tuple[Floats, tuple[str, ...]]:
    if place is None:
        return np.ones(len(sheet.records)), ()
    try:
        weights = to_numbers(sheet.records.column(place), sheet.decimal)
    except InputError as error:
        raise InputError(f"The weight {error}") from None
    return np.where(np.isnan(weights), 1, weights), tally(
        {"Edges without a weight, given 1": np.isnan(weights).sum()}
    )


def _holds_hyperedges(sheet: Sheet, first: int) -> bool:
    """Two fields are an edge and a third number its weight; rows of several lengths are hyperedges."""
    records = sheet.records
    if records.sizes.max() <= first + 2:
        return False
    third = records.column(first + 2).str.strip()
    third = third[third != ""]
    is_numeric = third.str.fullmatch(NUMBER)
    if records.sizes.max() == first + 3 and len(third) == len(records) and is_numeric.all():
        return False
    sizes = records.filled() - bool(sheet.header and first)
    ends = pd.concat([records.column(first), records.column(first + 1)]).str.strip()
    if sizes.max() <= 2:
        return False
    # A fraction, a negative number, or a number beside nodes that are words, is no node.
    if not third[is_numeric].str.fullmatch(r"[0-9]+(?:\.0)?").all() or (
        is_numeric.any() and not ends.str.fullmatch(NUMBER).any()
    ):
        return False
    if sizes.min() < sizes.max() or (not is_numeric.any() and third.isin(ends.unique()).any()):
        return True
    if sizes.max() == 3 and is_numeric.all():
        return False
    raise InputError(
        f"Row {records.numbers[0]} may be an edge with further columns, or a hyperedge. "
        "Give the format: edges or hyperedges."
    )


def _nodes(cells: pd.Series) -> tuple[list[Hashable], Indices]:
    """The names in these cells, and each cell's position among them, or -1. Whole numbers are sorted."""
    positions, distinct = pd.factorize(cells)
    # In order of appearance, row by row.
    firsts = np.full(len(distinct), np.inf)
    np.minimum.at(firsts, positions, cells.index.to_numpy() + np.arange(len(cells)) / len(cells))
    order = np.argsort(firsts)
    names = pd.Series(distinct).take(order).str.strip()
    names = names.mask(names == "")
    used = names.dropna()
    if used.str.fullmatch(_INTEGER).all():
        codes, nodes = pd.factorize(names.astype("int64[pyarrow]"), sort=True)
    elif used.str.fullmatch(_WRITTEN_AS_FLOAT).all() and not (used.astype(float) % 1).any():
        codes, nodes = pd.factorize(names.astype(float).astype("Int64"), sort=True)
    else:
        # An accent may be part of its letter or follow it. The name keeps its first spelling.
        codes = pd.factorize(names.str.normalize("NFC"))[0]
        nodes = names[codes >= 0].groupby(codes[codes >= 0]).first()
    return nodes.tolist(), codes[np.argsort(order)][positions]


def _hyperedges(sheet: Sheet, first: int, weighed: int | None) -> Hypergraph:
    records = sheet.records
    rows = np.arange(len(records)).repeat(records.sizes)
    places = np.arange(len(rows)) - (records.sizes.cumsum() - records.sizes)[rows]
    # A column of weights is no column of nodes, even if the weights are not wanted.
    aside = [at for at, name in enumerate(sheet.header or ()) if at == weighed or key(name) in _WEIGHTS[:2]]
    is_node = (places >= first) & ~np.isin(places, aside)
    nodes, positions = _nodes(records.flat()[is_node])
    names = (nodes[position] for position in positions[positions >= 0].tolist())
    sizes = np.bincount(rows[is_node][positions >= 0], minlength=len(records))
    edges, (weights, notes) = [list(islice(names, size)) for size in sizes.tolist()], _weights(sheet, weighed)
    graph = Hypergraph(edges, weights, nodes=nodes)
    repeats = tally({"Repeated hyperedges, added up": len(edges) - len(set(map(frozenset, edges)))})
    graph.notes += (*sheet.notes, "Read as one hyperedge a line.", *notes, *repeats)
    return graph
