"""Inputs that are slow for their size unless care is taken: python -m benchmarks.corners [NAME ...]

igraph is used if it is installed.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_blobs
from sklearn.metrics import normalized_mutual_info_score

import hyperclust as hc
from benchmarks.report import heading, row, seconds, timed
from hyperclust.metrics import f_measure

#: What was done, its seconds, and what to compare them with.
Rows = Iterator[tuple[str, float, str]]


def _fit(model: object, data: object, truth: np.ndarray, repeats: int = 3) -> tuple[float, str]:
    score = f_measure(truth, model.fit_predict(data))
    return seconds(partial(model.fit, data), repeats), f"F {score:.2f}"


def kernel(seed: int) -> Rows:
    for n in (2_000, 3_000):
        points, truth = make_blobs(n, centers=5, cluster_std=0.6, center_box=(-20, 20), random_state=seed)
        matrix = np.exp(-cdist(points, points, "sqeuclidean") / 2)
        took, score = _fit(hc.AffinityClustering("precomputed"), matrix, truth, 1)
        theirs, their_score = _fit(SpectralClustering(5, affinity="precomputed"), matrix, truth, 1)
        beside = f"`SpectralClustering`, told the count: {theirs:.2f} s, {their_score}"
        yield f"A dense kernel matrix of {n:,} points", took, f"{score}; {beside}"


def teams(seed: int, count: int = 300) -> tuple[hc.Hypergraph, np.ndarray]:
    """Hyperedges of 4 to 31 nodes, each within one of five groups of 60, and a few across them."""
    rng = np.random.default_rng(seed)
    edges = [60 * (edge % 5) + rng.choice(60, 4 + edge % 28, replace=False) for edge in range(count)]
    edges += [rng.choice(300, rng.integers(4, 32), replace=False) for _ in range(count // 20)]
    return hc.Hypergraph(edges, nodes=range(300)), np.arange(300) // 60


def hyperedges(seed: int) -> Rows:
    for count in (300, 3_000):
        graph, truth = teams(seed, count)
        yield (
            f"{len(graph.weights):,} hyperedges of 4 to 31 nodes",
            *_fit(hc.AffinityClustering("precomputed"), graph, truth),
        )


def busy(seed: int) -> Rows:
    faces = hc.datasets.make_faces(20, 10, 10, seed=seed)
    alone, _ = _fit(model := hc.AffinityClustering("subspace"), faces.rows, faces.labels)
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
        took, score = _fit(model, faces.rows, faces.labels)
        other.kill()
    yield "210 faces while another process uses a core", took, f"{score}; alone, {alone:.2f} s"


def many(seed: int) -> Rows:
    def lines(count: int) -> tuple[float, str]:
        scene = hc.datasets.make_lines(count, 60, 20 * count, 0.0005, seed=seed)
        return _fit(hc.AffinityClustering("line"), scene.points, scene.labels, 1 + 2 * (count < 100))

    def blobs(count: int) -> tuple[float, str]:
        centres = 12.0 * np.column_stack(np.divmod(np.arange(count), round(count**0.5)))
        return _fit(hc.AffinityClustering(), *make_blobs(50 * count, centers=centres, random_state=seed))

    for fit, count in ((lines, 15), (blobs, 20)):
        (few, _), (took, score) = fit(count), fit(10 * count)
        yield f"{10 * count} {fit.__name__}", took, f"{score}; {took / few:.0f} times the time of {count}"


def random_graph(kind: str, n_edges: int, seed: int) -> tuple[sparse.csr_array, np.ndarray]:
    """Of mean degree 20. In a planted one, four in five edges stay within groups of 1,000 nodes."""
    rng, n = np.random.default_rng(seed), n_edges // 10
    tails, heads = (n * rng.random((2, n_edges)) ** (3 if kind == "power law" else 1)).astype(int)
    if kind == "planted":
        heads = np.where(rng.random(n_edges) < 0.8, tails // 1_000 * 1_000 + heads % 1_000, heads)
    names = rng.permutation(n)
    arcs = sparse.csr_array((np.ones(n_edges), (names[tails], names[heads])), shape=(n, n))
    upper = sparse.triu(arcs + arcs.T, 1).sign()
    return sparse.csr_array(upper + upper.T), np.argsort(names) // 1_000


def cuts(seed: int) -> Rows:
    hc.sparse_cut_clustering(random_graph("planted", 200_000, seed)[0])
    for kind in ("planted", "power law", "uniform"):
        matrix, truth = random_graph(kind, 1_000_000, seed)

        def judged(labels: np.ndarray, kind: str = kind, truth: np.ndarray = truth) -> str:
            nmi = f", NMI {normalized_mutual_info_score(truth, labels):.3f}" * (kind == "planted")
            return f"{max(labels) + 1:,} cluster(s){nmi}"

        found, took = timed(hc.sparse_cut_clustering, matrix)
        beside = judged(found.labels)
        if find_spec("igraph"):
            import igraph

            graph = igraph.Graph(len(truth), np.column_stack(sparse.triu(matrix).nonzero()))
            parts, theirs = timed(graph.community_leiden, "modularity")
            beside += f"; igraph's Leiden: {theirs:.2f} s, {judged(parts.membership)}"
        yield f"Sparse cuts, a million edges, {kind}", took, beside


def densest(seed: int) -> Rows:
    hc.densest_subgraph(random_graph("uniform", 200_000, seed)[0])
    for kind in ("planted", "power law", "uniform"):
        group, took = timed(hc.densest_subgraph, random_graph(kind, 5_000_000, seed)[0])
        yield f"Densest subgraph, 5 million edges, {kind}", took, f"{len(group.nodes):,} nodes"


def command(seed: int) -> Rows:
    with TemporaryDirectory() as folder:
        np.savetxt(
            table := Path(folder, "points.csv"), hc.datasets.make_lines(seed=seed).points, delimiter=","
        )
        for affinity in ("line", "gaussian"):
            run = partial(
                subprocess.run,
                [sys.executable, "-m", "hyperclust", "cluster", table, "--affinity", affinity],
                env=os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, affinity))},
                capture_output=True,
                check=True,
            )
            first = seconds(run, 1)
            yield (
                f"`hyperclust cluster` on 150 rows, {affinity}",
                seconds(run, 5),
                f"{first:.1f} s the first time",
            )


def sweep(seed: int) -> Rows:
    points = hc.datasets.make_lines(3, 300, 600, seed=seed).points
    for methods in (["refined"], ["tolerance"], ["affinity", "game"]):
        options = {"sigma": hc.Span(0.01, 0.1, 4), "methods": methods, "trials": 5}
        hc.sweep(points[:100], **options | {"trials": 1})
        took = seconds(partial(hc.sweep, points, **options), 1)
        yield f"A sweep of 4 σ_d × 5 trials on 1,500 rows: {', '.join(methods)}", took, ""


CORNERS: dict[str, Callable[[int], Rows]] = {
    each.__name__: each for each in (kernel, hyperedges, busy, many, cuts, densest, command, sweep)
}


def main() -> None:
    heading("Work", "Seconds", "Beside it")
    for name in sys.argv[1:] or CORNERS:
        for title, took, beside in CORNERS[name](int(os.environ.get("SEED", 82_000))):
            row(title, f"{took:.2f}", beside)


if __name__ == "__main__":
    main()
