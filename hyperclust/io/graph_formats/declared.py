"""Graphs whose files declare nodes by id, and give edges attributes."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np

from hyperclust.affinities.adjacency import Adjacency, from_pairs, tally
from hyperclust.errors import InputError
from hyperclust.io.numbers import is_number


def distinct(labels: Mapping[Any, Any]) -> list[Hashable]:
    """Display names by id. Nodes that share one have their id added, and so stay distinct."""
    uses = Counter(normalize("NFC", str(label)) for label in labels.values())
    names = [
        label if uses[normalize("NFC", str(label))] == 1 else f"{label} ({node})"
        for node, label in labels.items()
    ]
    return names if len(set(names)) == len(names) else list(labels)


def label_of(node: Hashable, attributes: Mapping[str, Any]) -> Hashable:
    """A node's label or name, or else its id."""
    named = {key.lower(): str(value) for key, value in attributes.items() if value is not None}
    return named.get("label") or named.get("name") or node


def weights_of(edges: Sequence[Mapping[str, Any]], weight: str | None) -> tuple[list[Any], tuple[str, ...]]:
    """Each edge's attribute of that name, in any case, or 1; and a note if another might be meant."""
    keys = sorted({key for about in edges for key in about})
    key = next((key for key in keys if weight and key.lower() == weight.lower()), None)
    if key is None and weight not in ("weight", None):
        raise InputError(f"No edge has an attribute named {weight!r}. Edges have: {keys or 'none'}.")
    unused = {key for about in edges[:200] for key, value in about.items() if is_number(str(value))} - {
        "id",
        "key",
    }
    hints = [
        f"Edges count 1 each. To use {name!r} as their weight, name it as the weight."
        for name in sorted(unused)
    ]
    values = [about.get(key, 1) if key else 1 for about in edges]
    try:
        return [float(value) for value in values], tuple(hints[:1] if weight and key is None else ())
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"An edge's {key} is not a number: {str(error)[:100]}.") from None


def simple_graph(
    labels: Mapping[Any, Any],
    arcs: Sequence[tuple[Any, Any, Any]],
    directed: int,
    notes: tuple[str, ...] = (),
) -> Adjacency:
    """The simple graph of arcs (tail's id, head's id, weight), of which so many were `directed`."""
    position = {node: index for index, node in enumerate(labels)}
    try:
        tails, heads = (np.array([position[arc[end]] for arc in arcs], np.int64) for end in (0, 1))
    except KeyError as error:
        raise InputError(f"An edge joins the node {error}, which the file does not declare.") from None
    graph = from_pairs(distinct(labels), tails, heads, [arc[2] for arc in arcs])
    counts = {
        "Arcs whose direction was ignored": directed,
        "Nodes that share a name, kept apart by their id": sum(
            uses for uses in Counter(labels.values()).values() if uses > 1
        ),
    }
    return replace(graph, notes=tally(counts) + graph.notes + notes)
