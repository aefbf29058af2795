"""The Hypergraph Interchange Format (HIF), read and written.

Fields are checked here, since jsonschema takes 12 times as long as the whole read (21,000 incidences).
"""

import json
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from hyperclust.affinities.adjacency import checked_weights, tally
from hyperclust.affinities.hypergraph import Hypergraph, as_hypergraph
from hyperclust.errors import InputError
from hyperclust.io.graph_formats.declared import distinct, label_of

# What a field must be, in words and as a test.
Rule = tuple[str, Callable[[Any], bool]]
_NAME: Rule = ("a string or an integer", lambda v: type(v) in (str, int) or (type(v) is float and v % 1 == 0))
_OBJECT: Rule = ("an object", lambda v: isinstance(v, dict))
_LIST: Rule = ("a list", lambda v: isinstance(v, list))
_EXTRAS: dict[str, Rule] = {"weight": ("a number", lambda v: type(v) in (int, float)), "attrs": _OBJECT}
_DIRECTION: Rule = ("head or tail", lambda v: v in ("head", "tail"))
_KIND: Rule = ("undirected, directed or asc", lambda v: v in ("undirected", "directed", "asc"))
# For each list of records: the fields that it must have, and those that it may.
_RECORDS: dict[str, tuple[dict[str, Rule], dict[str, Rule]]] = {
    "incidences": ({"edge": _NAME, "node": _NAME}, {**_EXTRAS, "direction": _DIRECTION}),
    "nodes": ({"node": _NAME}, _EXTRAS),
    "edges": ({"edge": _NAME}, _EXTRAS),
}
_TOP = ({"incidences": _LIST}, {"network-type": _KIND, "metadata": _OBJECT, "nodes": _LIST, "edges": _LIST})


def read_hif(text: str, weight: str | None = "weight") -> Hypergraph:
    """The hypergraph in a HIF document, which is refused with the reason unless it meets the standard.

    An edge's weight is its own `weight` field, or that in its `attrs`. Those of incidences are not used.
    A node is called by the `label` or `name` in its `attrs`, if it has one.
    """
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"Not valid JSON: {error}.") from error
    _check(document, "the document", *_TOP)
    for kind, rules in _RECORDS.items():
        for index, record in enumerate(document.get(kind, ())):
            _check(record, f"{kind}[{index}]", *rules)

    incidences, declared = document["incidences"], document.get("edges", ())
    members: dict[Hashable, list[Hashable]] = {}
    for record in incidences:
        members.setdefault(record["edge"], []).append(record["node"])
    given = {
        record["edge"]: fields[weight]
        for record in declared
        if weight in (fields := {**record.get("attrs", {}), **record})
    }
    if weight not in ("weight", None) and not given:
        raise InputError(f"No edge has an attribute named {weight!r}.")
    checked_weights(list(given.values()), lambda at: repr(list(given)[at]))
    nodes = [record["node"] for record in document.get("nodes", ())]
    graph = Hypergraph(members.values(), [given.get(edge, 1) for edge in members], nodes=nodes)
    about = {record["node"]: record.get("attrs", {}) for record in document.get("nodes", ())}
    graph.nodes = (
        distinct({node: label_of(node, about.get(node, {})) for node in graph.nodes})
        if any(about.values())
        else graph.nodes
    )
    counts = {
        "Edges without any node, left out": len({record["edge"] for record in declared} - set(members)),
        "Incidence weights, which are not edge weights, ignored": sum("weight" in r for r in incidences),
        "Incidences whose direction was ignored": sum("direction" in record for record in incidences),
    }
    graph.notes += tally(counts)
    return graph


def to_hif(graph: Any) -> str:
    """A graph or hypergraph as a HIF document. Names that are not integers are written as strings."""
    graph = as_hypergraph(graph)
    names = [int(node) if isinstance(node, int | np.integer) else str(node) for node in graph.nodes]
    if len(set(names)) < len(names):
        raise InputError("Two nodes have the same name once written as text, so HIF would merge them.")
    edges = np.repeat(np.arange(len(graph.weights)), graph.sizes).tolist()
    document = {
        "network-type": "undirected",
        "nodes": [{"node": name} for name in names],
        "edges": [{"edge": edge, "weight": weight} for edge, weight in enumerate(graph.weights.tolist())],
        "incidences": [{"edge": e, "node": names[v]} for e, v in zip(edges, graph.vertices, strict=True)],
    }
    return json.dumps(document)


def _check(record: Any, place: str, required: dict[str, Rule], optional: dict[str, Rule]) -> None:
    if not isinstance(record, dict):
        raise InputError(f"Not valid HIF: {place} must be an object.")
    for key in required:
        if key not in record:
            raise InputError(f"Not valid HIF: {place} lacks the field {key!r}.")
    for key, value in record.items():
        rule = required.get(key) or optional.get(key)
        if rule is None:
            raise InputError(f"Not valid HIF: {place} has the unknown field {key[:40]!r}.")
        if not rule[1](value):
            raise InputError(f"Not valid HIF: {key!r} in {place} must be {rule[0]}, not {value!r:.40}.")
