"""Pajek's .net. networkx's reader merges nodes that share a label, and reads one section of edges."""

import re
from collections.abc import Hashable

from hyperclust.affinities.adjacency import Adjacency
from hyperclust.errors import InputError
from hyperclust.io.graph_formats.declared import simple_graph
from hyperclust.io.matrices import check_side


def read_pajek(text: str, weight: str | None) -> Adjacency:
    """The first network in the file."""
    labels: dict[int, Hashable] = {}
    arcs: list[tuple[int, int, float]] = []
    section, entries, directed, first_mode = "", 0, 0, 0
    for number, line in enumerate(text.splitlines(), start=1):
        fields = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', line)]
        if not fields or fields[0].startswith("%"):
            continue
        found: list[tuple[int, int, float]] = []
        try:
            if fields[0].startswith("*"):
                section, entries = fields[0].lower(), 0
                if section == "*vertices" and labels:
                    break  # What follows in a project file describes the vertices, or another network.
                if section == "*vertices":
                    labels = {node: node for node in range(1, check_side(int(fields[1])) + 1)}
                    first_mode = int(fields[2]) if len(fields) > 2 else 0
            elif section == "*vertices" and len(fields) > 1:
                labels[_vertex(fields[0], labels)] = fields[1]
            elif section in ("*edges", "*arcs"):
                fields = fields[fields[0].endswith(":") :]  # A relation's number.
                value = float(fields[2]) if len(fields) > 2 and not fields[2].isalpha() else 1.0
                found = [(_vertex(fields[0], labels), _vertex(fields[1], labels), value)]
            elif section in ("*edgeslist", "*arcslist"):
                found = [(_vertex(fields[0], labels), _vertex(head, labels), 1.0) for head in fields[1:]]
            elif section == "*matrix":
                # In a two-mode network the rows are the first mode, and the columns the second.
                cells = (
                    (divmod(at, len(labels) - first_mode), float(cell))
                    for at, cell in enumerate(fields, entries)
                )
                found = [
                    (_vertex(row + 1, labels), _vertex(first_mode + column + 1, labels), value)
                    for (row, column), value in cells
                    if value
                ]
                entries += len(fields)
        except InputError:
            raise
        except (ValueError, IndexError, ZeroDivisionError) as error:
            raise InputError(f"Line {number} ({line.strip()[:60]!r}) is not valid Pajek: {error}.") from error
        arcs += found if weight else [(tail, head, 1.0) for tail, head, _ in found]
        directed += len(found) * section.startswith("*arcs")
    if not labels:
        raise InputError("Not valid Pajek: there is no *Vertices line.")
    return simple_graph(labels, arcs, directed)


def _vertex(field: str | int, labels: dict[int, Hashable]) -> int:
    if int(field) not in labels:
        raise ValueError(f"vertex {field} is not among the {len(labels):,} declared")
    return int(field)
