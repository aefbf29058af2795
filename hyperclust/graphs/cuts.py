"""Clustering by recursive sparse cuts."""

import heapq
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, islice
from numbers import Integral, Real
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hyperclust import limits
from hyperclust.affinities.adjacency import Adjacency
from hyperclust.affinities.hypergraph import GraphLike, as_adjacency, of_similarities
from hyperclust.arrays import Indices
from hyperclust.display import counted, plotted
from hyperclust.errors import InputError, TooLargeError
from hyperclust.graphs.candidates import Cut, CutFinder, Piece, Sweep
from hyperclust.graphs.coarsening import Level, coarsened
from hyperclust.graphs.stopping import StoppingRule

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# On "auto", a graph with more edges is cut between groups of its nodes.
COARSENED_FROM = 100_000


@dataclass(frozen=True, eq=False)
class Split:
    """One cluster W divided into `part` (S) and `rest`, as positions in the graph's node order.

    `volume` is d(S), at most half of d(W), and `conductance` is `cut_weight` over it. `parent` is the
    index of the split that made W, or None for the whole graph. `sweep` is the curve that led to the
    cut; unconnected pieces and single vertices need none.
    """

    part: Indices = field(repr=False)
    rest: Indices = field(repr=False)
    cut_weight: float
    volume: float
    conductance: float
    parent: int | None
    sweep: Sweep | None = field(repr=False)


@dataclass(frozen=True, eq=False)
class CutClustering:
    """`labels` in the order of `nodes`, with 0 for the largest cluster, and the tree of `splits`.

    No split's conductance is above `max_conductance`. `cut_weight` is the weight between clusters.
    """

    labels: Indices
    cut_weight: float
    max_conductance: float
    splits: list[Split] = field(repr=False)
    nodes: Sequence[Hashable] = field(repr=False)
    graph: Adjacency
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        parts = f"{counted(len(self.splits) + 1, 'cluster')} of {counted(len(self.nodes), 'node')}"
        return f"CutClustering({parts}, cut weight {self.cut_weight:.6g})"

    def plot(self) -> "Figure":
        """The clusters, beside the tree of splits and the last one's sweep."""
        return plotted("cuts", self)

    @property
    def bound(self) -> float:
        """`max_conductance` times the sum of d(S) over the splits, which `cut_weight` cannot exceed."""
        return self.max_conductance * sum(split.volume for split in self.splits)

    def labels_after(self, steps: int) -> Indices:
        """The clusters after so many splits, each with the label of its largest final cluster."""
        labels = np.zeros_like(self.labels)
        for split in self.splits[:steps]:
            for side in (split.part, split.rest):
                labels[side] = self.labels[side].min()
        return labels


def sparse_cut_clustering(
    graph: GraphLike,
    max_conductance: float | str = "auto",
    *,
    n_clusters: int | None = None,
    weight: str | None = "weight",
) -> CutClustering:
    """Split a graph along sparse cuts, and its parts in turn.

    A cluster W is split when a part S with at most half its degree sum has cut(S, W∖S)/d(S) at most
    `max_conductance`. Degrees stay those of the whole graph. Finding the sparsest S is NP-hard, so
    cuts come from sweeps along eigenvectors. Unconnected pieces always end up apart.

    With a number, splitting goes on until no such cut is found. The same cut costs less in a smaller
    cluster, so a threshold that opens the first cut may shatter the rest. "auto" therefore makes the
    most surprising splits first and stops where the partition best explains the graph; the result's
    `max_conductance` is then the highest among the splits made. Given back as a number, it may well
    split further. Each unconnected piece is judged as a graph of its own.

    With `n_clusters`, and `max_conductance` left on "auto", the most surprising splits are made until
    there are that many.

    `graph` is a networkx graph or an adjacency matrix; a `Hypergraph` is spread over its pairs.
    `weight` names networkx's edge attribute; None makes every edge weigh 1.

    >>> import networkx as nx
    >>> sparse_cut_clustering(nx.barbell_graph(3, 0)).labels.tolist()
    [0, 0, 0, 1, 1, 1]
    """
    if max_conductance != "auto" and not (isinstance(max_conductance, Real) and 0 <= max_conductance <= 1):
        raise InputError(f"max_conductance must be 'auto' or a number from 0 to 1; got {max_conductance!r}.")
    if n_clusters is not None and not (isinstance(n_clusters, Integral) and n_clusters >= 1):
        raise InputError(f"n_clusters must be None or a whole number of at least 1; got {n_clusters!r}.")
    if n_clusters and max_conductance != "auto":
        raise InputError("Give n_clusters or max_conductance, not both: each says when to stop.")
    graph = as_adjacency(of_similarities(graph, weight), weight)
    if (
        len(graph.nodes) > limits.GRAPH_PIECES
        and (pieces := connected_components(graph.matrix)[0]) > limits.GRAPH_PIECES
    ):
        raise TooLargeError(
            f"The graph has {pieces:,} unconnected pieces; the limit is {limits.GRAPH_PIECES:,}."
        )
    if max_conductance == "auto":
        splits = _counted_splits(graph, n_clusters) if n_clusters else _explanatory_splits(graph)
        limit = max((split.conductance for split in splits), default=0.0)
    else:
        limit = float(max_conductance)
        finder = CutFinder(Level.of(graph))
        steps = _recurse(finder, [(finder.whole(), None)], lambda cluster: _cut_within(cluster, limit))
        splits = [step.split for step in steps]
    cut_weight = float(sum(split.cut_weight for split in splits))
    notes = graph.notes
    if pieces := next((at for at, split in enumerate(splits) if split.cut_weight), len(splits)):
        notes += (f"The graph is in {pieces + 1:,} unconnected pieces, which no cluster spans.",)
    return CutClustering(
        _labels(splits, len(graph.nodes)), cut_weight, limit, splits, graph.nodes, graph, notes
    )


class _Step(NamedTuple):
    """A split just made."""

    split: Split
    priority: float
    whole: Piece
    parts: list[Piece]


#: A cluster, and the index of the split that made it.
_Leaf = tuple[Piece, int | None]


def _recurse(
    finder: CutFinder,
    leaves: list[_Leaf],
    choose: Callable[[Piece], tuple[float, Cut] | None],
    index: int = 0,
) -> Iterator[_Step]:
    """Make the cuts that `choose` picks, lowest priority first, until it picks none.

    The first is split `index`.
    """
    ties, waiting = count(), list[tuple[float, int, Cut, Piece, int | None]]()

    def offer(cluster: Piece, parent: int | None) -> None:
        if choice := choose(cluster):
            heapq.heappush(waiting, (choice[0], next(ties), choice[1], cluster, parent))

    for leaf in leaves:
        offer(*leaf)
    while waiting:
        priority, _, cut, whole, parent = heapq.heappop(waiting)
        part, rest = whole.members[cut.side], whole.members[~cut.side]
        parts = [finder.examine(part), finder.examine(rest)]
        for each in parts:
            offer(each, index)
        yield _Step(
            Split(part, rest, cut.weight, cut.volume, cut.conductance, parent, cut.sweep),
            priority,
            whole,
            parts,
        )
        index += 1


def _components(finder: CutFinder) -> tuple[list[Split], list[_Leaf]]:
    """The splits that cut no edge, and the connected pieces that they leave."""
    splits, leaves = list[Split](), dict[Piece, int | None].fromkeys([whole := finder.whole()])
    for step in _recurse(finder, [(whole, None)], lambda cluster: _cut_within(cluster, 0.0)):
        del leaves[step.whole]
        leaves |= dict.fromkeys(step.parts, len(splits))
        splits.append(step.split)
    return splits, list(leaves.items())


def _cut_within(cluster: Piece, limit: float) -> tuple[float, Cut] | None:
    valid = [cut for cut in cluster.cuts if cut.conductance <= limit]
    if not valid:
        return None
    cut = valid[0] if cluster.large else min(valid, key=lambda cut: cut.conductance)
    return cut.conductance, cut


def _explanatory_splits(graph: Adjacency) -> list[Split]:
    """In each piece, split in order of surprise, and keep as many splits as the stopping rule says."""
    level, matrix = Level.of(graph), graph.matrix
    groups: Indices = np.arange(len(graph.nodes))
    if is_coarse := len(graph.weights) > 2 * COARSENED_FROM:
        groups, level = coarsened(level)
    holders = sparse.csr_array(
        (np.ones(len(groups), bool), (groups, np.arange(len(groups)))),
        shape=(len(level.degrees), len(groups)),
    )

    def nodes_of(vertices: Indices) -> Indices:
        if not is_coarse:
            return vertices
        if len(vertices) == 1:
            return holders.indices[holders.indptr[vertices[0]] : holders.indptr[vertices[0] + 1]]
        return np.sort(holders[vertices].indices)

    splits, components = _components(finder := CutFinder(level, np.diff(holders.indptr)))
    for whole, parent in components:
        # Fewer than four vertices cannot make two clusters that each hold an edge.
        if whole.size >= 4 and whole.cuts:
            weights = matrix[nodes_of(whole.members)].data if splits else graph.weights
            rule, made = StoppingRule(whole, weights), []
            for step in _recurse(
                finder, [(whole, parent)], partial(_most_surprising, total=whole.volume), len(splits)
            ):
                made.append(step.split)
                rule.divide(step.whole, step.parts, step.split.cut_weight)
                if rule.consider(len(made), step.priority):
                    break
            splits += made[: rule.best]
    return [replace(split, part=nodes_of(split.part), rest=nodes_of(split.rest)) for split in splits]


def _counted_splits(graph: Adjacency, wanted: int) -> list[Split]:
    splits, components = _components(finder := CutFinder(Level.of(graph)))
    if not len(components) <= wanted <= len(graph.nodes):
        raise InputError(
            f"There cannot be {wanted:,} clusters: the graph has {len(graph.nodes):,} nodes in "
            f"{len(components):,} unconnected pieces ({np.count_nonzero(graph.degrees == 0):,} of them "
            f"isolated nodes), and no cluster spans two."
        )
    totals = np.zeros(len(graph.nodes))
    for whole, _ in components:
        totals[whole.members] = whole.volume
    steps = _recurse(
        finder, components, lambda each: _most_surprising(each, totals[each.members[0]]), len(splits)
    )
    return splits + [step.split for step in islice(steps, wanted - len(components))]


def _most_surprising(cluster: Piece, total: float) -> tuple[float, Cut] | None:
    """A cut with its resolution: its weight over the d(S) d(W∖S)/d(V) that chance would put there."""

    def chance(cut: Cut) -> float:
        return cut.volume * (cut.other_volume / total)

    def resolution(cut: Cut) -> float:
        return cut.weight / max(chance(cut), 1e-300)

    if not cluster.cuts:
        return None
    cut = max(cluster.cuts, key=lambda cut: chance(cut) - cut.weight)
    if chance(cut) <= cut.weight:
        cut = min(cluster.cuts, key=resolution)
    return resolution(cut), cut


def _labels(splits: list[Split], size: int) -> Indices:
    """Number the final clusters from the largest down, and those of one size in node order."""
    leaves = np.zeros(size, np.int64)
    for number, split in enumerate(splits, start=1):
        leaves[split.part] = number
    _, firsts, sizes = np.unique(leaves, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((firsts, -sizes)))[leaves]
