"""Graphs to try the methods on, and the document-term matrix of a few sentences."""

import unicodedata
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_extraction.text import CountVectorizer

from hyperclust.affinities.hypergraph import Hypergraph, as_hypergraph
from hyperclust.arrays import Floats, Indices
from hyperclust.display import counted, plotted
from hyperclust.errors import InputError

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

CLASSICS: dict[str, Callable[[], nx.Graph]] = {
    "Karate club": nx.karate_club_graph,
    "Les Misérables": nx.les_miserables_graph,
    "Florentine families": nx.florentine_families_graph,
    "Southern women": nx.davis_southern_women_graph,
    "Krackhardt's kite": nx.krackhardt_kite_graph,
}
SENTENCES = """\
Dense clusters hide in a sparse graph
Knead the dough and bake the bread in a hot oven
A sparse cut splits a graph into dense clusters
The telescope found a comet near a distant star
Bread dough rises before you bake it in the oven
Maximum flow finds dense clusters in a graph
A comet outshines the star in my telescope
Every cut of a dense graph crosses many edges
My cat sleeps through the lecture"""


class GraphScene(NamedTuple):
    """A graph, and each node's true group (−1 for an outlier) where that is known."""

    graph: Hypergraph
    labels: Indices | None

    def __repr__(self) -> str:
        groups = "" if self.labels is None else f", {counted(int(self.labels.max(initial=-1)) + 1, 'group')}"
        return f"GraphScene({self.graph}{groups})"

    def plot(self, labels: ArrayLike | None = None) -> "Figure":
        """The graph, coloured by the truth or by other labels."""
        return plotted("graph", self.graph, self.labels, labels)


def classic_graph(name: str) -> GraphScene:
    """One of `CLASSICS`, as networkx ships it. The karate club and Les Misérables carry weights."""
    if name not in CLASSICS:
        raise InputError(f"The classic graphs are {', '.join(CLASSICS)}; got {name!r}.")
    graph = CLASSICS[name]()
    clubs = list(nx.get_node_attributes(graph, "club").values())
    return GraphScene(as_hypergraph(graph), np.unique(clubs, return_inverse=True)[1] if clubs else None)


def make_communities(
    n_communities: int = 4,
    size: int = 14,
    n_outliers: int = 8,
    inside: float = 0.6,
    between: float = 0.03,
    *,
    clique: int = 0,
    seed: int = 0,
) -> GraphScene:
    """Planted communities: a pair is joined with probability `inside` within one and `between` otherwise.

    Outliers belong to none, and are given a random neighbour if chance left them without one.
    `clique` adds a further community of that size in which every pair is joined.
    """
    if min(n_communities, size, n_outliers, clique) < 0 or not (0 <= inside <= 1 and 0 <= between <= 1):
        raise InputError("Counts cannot be negative, and probabilities must be from 0 to 1.")
    sizes = [*[size] * n_communities, clique, n_outliers]
    labels = np.repeat([*range(n_communities + 1), -1], sizes)
    if not labels.size:
        raise InputError("The graph has no nodes. Ask for a community, a clique or outliers.")
    chances = np.full((len(sizes), len(sizes)), between, float)
    np.fill_diagonal(chances, [*[inside] * n_communities, 1, between])
    drawn = nx.stochastic_block_model(sizes, chances.tolist(), seed=seed)
    rng = np.random.default_rng(seed)
    for node in np.flatnonzero(labels < 0).tolist():
        if between and len(labels) > 1 and not drawn.degree[node]:
            drawn.add_edge(node, (node + int(rng.integers(1, len(labels)))) % len(labels))
    return GraphScene(Hypergraph(drawn.edges, nodes=range(len(labels))), labels)


def _words(line: str) -> list[str]:
    """Runs of letters, digits and marks, with their inner apostrophes. `\\w` would cut at each vowel sign."""
    line = unicodedata.normalize("NFC", line).replace("’", "'")
    joiners = "'\u200c\u200d"
    kept = (each if unicodedata.category(each)[0] in "LMN" or each in joiners else " " for each in line)
    return [word for run in "".join(kept).split() if (word := run.strip(joiners))]


def document_terms(
    text: str = SENTENCES, *, common_words: bool = False
) -> tuple[Floats, list[str], list[str]]:
    """How often each line of a text uses each word: the counts, the lines and the words.

    Common English words such as "the" are left out unless `common_words` is set.
    """
    documents = [line.strip() for line in text.splitlines() if line.strip()]
    counter = CountVectorizer(
        tokenizer=_words, token_pattern=None, stop_words=None if common_words else "english"
    )
    try:
        counts = counter.fit_transform(documents)
    except ValueError as error:
        raise InputError("There are no words to count. Type a few sentences, one on each line.") from error
    return counts.toarray().astype(float), documents, counter.get_feature_names_out().tolist()
