"""Graphs as checked adjacency arrays: undirected, without loops, every weight positive and finite."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hyperclust import limits
from hyperclust.arrays import Floats, Indices, vector_kernel
from hyperclust.errors import InputError, TooLargeError

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

MatrixLike: TypeAlias = "ArrayLike | pd.DataFrame | sparse.sparray | sparse.spmatrix"

# Sums of a billion such weights, times a count of vertices, stay finite.
MAX_WEIGHT = 1e280
# A dense matrix with more entries is made simple in place, and not by sorting its arcs.
LARGE_DENSE = 40_000


@dataclass(frozen=True, eq=False)
class Adjacency:
    """The compressed rows of a symmetric matrix. The arrays may be the caller's own: never write to them.

    `degrees` holds the row sums, and `notes` a sentence for each thing done to make the graph simple.
    """

    nodes: Sequence[Hashable]
    indptr: Indices
    indices: Indices
    weights: Floats
    degrees: Floats
    notes: tuple[str, ...] = ()

    @property
    def matrix(self) -> sparse.csr_array:
        """The same graph for SciPy."""
        size = len(self.nodes)
        return sparse.csr_array((self.weights, self.indices, self.indptr), shape=(size, size), dtype=float)

    def edges(self) -> tuple[Indices, Floats]:
        """Each edge once: its ends (m x 2, the lower first) and its weight."""
        rows = np.repeat(np.arange(len(self.nodes)), np.diff(self.indptr))
        upper = rows < self.indices
        return np.column_stack([rows[upper], self.indices[upper]]), self.weights[upper].astype(float)


def checked_weights(values: ArrayLike, edge_at: Callable[[int], object]) -> Floats:
    """Weights as floats. `edge_at(position)` names the edge whose weight is refused."""
    try:
        weights = np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"Edge weights must be numbers: {error}.") from error
    refused = np.flatnonzero(~((weights >= 0) & (weights <= MAX_WEIGHT)))
    if refused.size:
        value = weights.flat[refused[0]]
        kind = "negative weight" if value < 0 else "weight"
        raise InputError(
            f"Edge {edge_at(refused[0])} has the {kind} {value:g}. "
            f"Weights must be finite numbers from 0 to {MAX_WEIGHT:g}."
            + " For a correlation c, give abs(c) or (1 + c) / 2."
            * bool(-1 <= value < 0)
        )
    return weights


def from_pairs(nodes: Sequence[Hashable], tails: Indices, heads: Indices, weights: ArrayLike) -> Adjacency:
    """The simple graph of a list of arcs, given as positions in `nodes`.

    Loops and arcs of weight 0 are left out. A pair listed several times, in either direction,
    counts once, with its largest weight. The notes say how often each of these happened.
    """
    weights = checked_weights(weights, lambda at: (nodes[tails[at]], nodes[heads[at]]))
    size, loops = len(nodes), tails == heads
    kept = ~loops & (weights > 0)
    low, high = np.minimum(tails, heads)[kept].astype(np.int64), np.maximum(tails, heads)[kept]
    keys = 2 * (low * size + high) + (tails > heads)[kept]
    order = np.argsort(keys)
    keys, weights = keys[order], weights[kept][order]
    firsts = np.flatnonzero(np.diff(keys // 2, prepend=-1))
    largest = np.maximum.reduceat(weights, firsts)
    repeats = np.count_nonzero(keys[1:] == keys[:-1])
    counts = {
        "Loops left out": np.count_nonzero(loops),
        "Edges of weight 0 left out": np.count_nonzero(~loops & ~kept),
        "Edges listed in both directions, counted once": len(keys) - len(firsts) - repeats,
        "Repeated edges, counted once": repeats,
        "Edges listed with different weights, given the largest": np.count_nonzero(
            np.minimum.reduceat(weights, firsts) < largest
        ),
    }
    upper = sparse.csr_array((largest, np.divmod(keys[firsts] // 2, size)), shape=(size, size))
    matrix = upper + upper.T
    return Adjacency(nodes, matrix.indptr, matrix.indices, matrix.data, matrix.sum(axis=1), tally(counts))


def tally(counts: Mapping[str, int | np.integer]) -> tuple[str, ...]:
    """A note for each count that is not zero."""
    return tuple(f"{what}: {count:,}." for what, count in counts.items() if count)


def from_networkx(graph: "nx.Graph", weight: str | None) -> Adjacency:
    """Directions are ignored. The parallel edges of a multigraph add up, as they do in networkx."""
    nodes = list(graph)
    position = {node: index for index, node in enumerate(nodes)}
    edges = list(graph.edges(data=weight, default=1) if weight else ((u, v, 1) for u, v in graph.edges()))
    tails, heads = (np.array([position[edge[end]] for edge in edges], dtype=np.int64) for end in (0, 1))
    weights = checked_weights([edge[2] for edge in edges], lambda at: edges[at][:2])
    counts = {"Arcs whose direction was ignored": len(edges) * graph.is_directed()}
    if graph.is_multigraph() and edges:
        summed = sparse.csr_array((weights, (tails, heads)), shape=(len(nodes), len(nodes))).tocoo()
        tails, heads, weights = summed.row, summed.col, summed.data
        counts["Parallel edges, added up"] = len(edges) - summed.nnz
    simple = from_pairs(nodes, tails, heads, weights)
    return replace(simple, notes=tally(counts) + simple.notes)


def real_matrix(given: MatrixLike) -> sparse.sparray:
    """A SciPy sparse matrix as it is, and anything else as a two-dimensional array of numbers."""
    matrix: sparse.sparray = given
    if not sparse.issparse(matrix):
        try:
            matrix = np.asarray(matrix)
            if matrix.dtype.kind not in "biufc":
                matrix = matrix.astype(float)
        except (TypeError, ValueError) as error:
            raise InputError(f"Expected a matrix of numbers: {error}.") from error
    if matrix.ndim != 2 or matrix.dtype.kind == "c":
        raise InputError(f"Expected a real matrix, got {matrix.dtype} values of shape {matrix.shape}.")
    if max(matrix.shape) > limits.MATRIX_SIDE:
        raise TooLargeError(
            f"The matrix has shape {matrix.shape}; the limit is {limits.MATRIX_SIDE:,} on each side."
        )
    return matrix.astype(float) if matrix.dtype == np.float16 else matrix


def from_matrix(
    given: MatrixLike, weighted: bool = True, names: Sequence[Hashable] | None = None
) -> Adjacency:
    """The graph of a square matrix. Its nodes are `names`, a DataFrame's index, or 0 to n − 1.

    A symmetric CSR or CSC matrix with an empty diagonal is checked in one pass and not copied.
    """
    if hasattr(given, "columns"):
        frame: pd.DataFrame = given
        names = list(frame.index)
        if len(set(names)) == len(frame.columns) and set(names) == set(frame.columns):
            given = frame[names]
    matrix = real_matrix(given)
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"An adjacency matrix must be square, got shape {matrix.shape}. "
            "For a list of edges, use Hypergraph(edges)."
        )
    nodes = names or range(matrix.shape[0])
    if (
        not sparse.issparse(matrix)
        and matrix.size > LARGE_DENSE
        and 0 <= matrix.min() <= float(matrix.max()) <= MAX_WEIGHT
    ):
        matrix, notes = _symmetric(matrix)
        degrees = matrix @ np.ones(len(nodes))
        graph = Adjacency(nodes, matrix.indptr, matrix.indices, matrix.data, degrees, notes)
    else:
        graph = _from_entries(nodes, matrix)
    if weighted:
        return graph
    return replace(graph, weights=np.ones(len(graph.indices)), degrees=np.diff(graph.indptr).astype(float))


def _from_entries(nodes: Sequence[Hashable], matrix: Any) -> Adjacency:
    if getattr(matrix, "format", None) not in ("csr", "csc"):
        matrix = sparse.csr_array(matrix)
    values = matrix.data if matrix.dtype in (np.float64, np.int64) else matrix.data.astype(float)
    degrees = np.zeros(len(nodes))
    if _is_simple(matrix.indptr, matrix.indices, values, degrees):
        return Adjacency(nodes, matrix.indptr, matrix.indices, values, degrees)
    # The copy keeps SciPy from sorting the caller's arrays in place.
    arcs = sparse.coo_array(matrix, dtype=float, copy=True)
    arcs.sum_duplicates()
    arcs.eliminate_zeros()
    return from_pairs(nodes, arcs.row, arcs.col, arcs.data)


def _symmetric(dense: Floats) -> tuple[sparse.csr_array, tuple[str, ...]]:
    """What `from_pairs` makes of a dense matrix, with the notes that tell of a change."""
    simple = np.maximum(dense, dense.T, dtype=float)
    counts = {
        "Loops left out": np.count_nonzero(dense.diagonal()),
        "Edges listed with different weights, given the largest": np.count_nonzero(
            (simple != dense) & (dense > 0)
        ),
    }
    np.fill_diagonal(simple, 0)
    is_edge = simple > 0
    columns = np.broadcast_to(np.arange(len(dense), dtype=np.int32), dense.shape)[is_edge]
    starts = np.append(0, np.count_nonzero(is_edge, axis=1).cumsum())
    starts = starts.astype(np.int32 if starts[-1] < 2**31 else np.int64)
    return sparse.csr_array((simple[is_edge], columns, starts), shape=dense.shape), tally(counts)


@vector_kernel
def _is_simple(indptr: Indices, indices: Indices, weights: Floats, degrees: Floats) -> bool:
    """Whether the rows are sorted, symmetric, free of loops and positive. Fills `degrees` on the way.

    Going down the rows, the mirror image of an entry is always the next unread entry of its own row.
    """
    size = len(degrees)
    unread = indptr[:-1].copy()
    for row in range(size):
        previous, total = row, 0.0
        # Unsigned positions spare numba its check for negative ones.
        for entry in range(np.uint64(unread[row]), np.uint64(indptr[row + 1])):
            column, weight = indices[entry], weights[entry]
            if not (previous < column < size and 0 < weight <= MAX_WEIGHT):
                return False
            other = np.uint64(column)
            mirror = np.uint64(unread[other])
            if mirror >= len(indices) or indices[mirror] != row or weights[mirror] != weight:
                return False
            unread[other] += 1
            previous = column
        if unread[row] > indptr[row + 1]:
            return False
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            total += weights[entry]
        degrees[row] = total
    return True
