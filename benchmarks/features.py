"""Each feature's input files at any scale, and how Python, the command line and the app are given them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib.externals.loky import get_reusable_executor
from scipy.io import mmwrite
from scipy.sparse import coo_array
from sklearn.datasets import make_blobs

import hyperclust
from benchmarks.photos import drawn_photo
from hyperclust.arrays import Floats
from hyperclust.clustering.outlines import find_outlines
from hyperclust.datasets.faces import make_faces
from hyperclust.datasets.points import make_circles, make_lines, make_planes, make_scene
from hyperclust.datasets.shapes import make_matching
from hyperclust.datasets.views import make_motions, make_walls
from hyperclust.graphs.densest import labels_of
from hyperclust.io.columns import read_points
from hyperclust.io.edges import EDGE_SIDE, edge_points
from hyperclust.io.graphs import read_graph
from hyperclust.io.image_sets import read_image_set, to_zip
from hyperclust.io.images import decode_image
from hyperclust.io.matrices import read_matrix
from hyperclust.plots.blocks import blocks_figure
from hyperclust.plots.faces import gallery_figure
from hyperclust.plots.matching import match_figure
from hyperclust.plots.networks import network_figure
from hyperclust.plots.photos import outlines_figure, photo_view
from hyperclust.plots.recursion import recursion_figure
from hyperclust.plots.sweeps import sweep_figure
from hyperclust.plots.theme import Figure, to_html
from hyperclust.sweeps.parameters import Span


@dataclass(frozen=True)
class Feature:
    """One row of the table.

    Attributes:
        size: The usual size, in `unit`s.
        write: Saves the input of a given size in a folder, and returns its files.
        solve: From the files to the figure.
        command: The command line, without the files; None if there is none.
        link: The page that takes the files; None if there is none.
        chart: The key of the chart that ends the page's work.
    """

    size: int
    unit: str
    write: Callable[[Path, int], list[Path]]
    solve: Callable[..., Figure]
    command: str | None
    link: str | None
    chart: str = "main"


def _table(path: Path, points: Floats) -> Path:
    width = points.shape[1]
    names = list("xyz")[:width] if width <= 3 else [f"{'xy'[at % 2]}{at // 2 + 1}" for at in range(width)]
    pd.DataFrame(points, columns=names).to_csv(path, index=False)
    return path


def _scene(make: Callable[..., Any], folder: Path, size: int) -> list[Path]:
    return [_table(folder / "points.csv", make(3, size // 5, 2 * size // 5).points)]


def _blobs(folder: Path, size: int) -> list[Path]:
    points, _ = make_blobs(
        3 * size // 5, centers=[(-5, -5), (0, 5), (5, -3)], cluster_std=0.5, random_state=0
    )
    outliers = np.random.default_rng(0).uniform(-10, 10, (2 * size // 5, 2))
    return [_table(folder / "points.csv", np.vstack([points, outliers]))]


def _faces(folder: Path, size: int) -> list[Path]:
    (path := folder / "faces.zip").write_bytes(to_zip(make_faces(5, size // 6, size // 6)))
    return [path]


def _contours(folder: Path, size: int) -> list[Path]:
    scene = make_matching("horse", size, 0.2 / size, seed=1)
    return [_table(folder / "source.csv", scene.source), _table(folder / "target.csv", scene.target)]


def _moved(folder: Path, size: int) -> list[Path]:
    source = (rng := np.random.default_rng(0)).random((size, 2))
    target = rng.permutation(source @ [[0.6, 0.8], [-0.8, 0.6]] + rng.normal(3, 0.0005, source.shape))
    return [_table(folder / "source.csv", source), _table(folder / "target.csv", target)]


def _photo(folder: Path, size: int) -> list[Path]:
    (path := folder / "photo.jpg").write_bytes(drawn_photo(round((size * 1000 * 4 / 3) ** 0.5), 0)[0])
    return [path]


def _communities(size: int) -> Any:
    """About `size` edges: communities of 20 nodes, with one edge in ten between them."""
    rng, nodes = np.random.default_rng(0), size // 5
    first = rng.integers(nodes, size=size)
    inside = first // 20 * 20 + rng.integers(20, size=size)
    return first, np.where(rng.random(size) < 0.9, inside, rng.integers(nodes, size=size))


def _edges(folder: Path, size: int) -> list[Path]:
    np.savetxt(path := folder / "edges.txt", np.column_stack(_communities(size)), "%d")
    return [path]


def _matrix(folder: Path, size: int) -> list[Path]:
    mmwrite(path := folder / "matrix.mtx", coo_array((np.ones(size), _communities(size))))
    return [path]


def _points(path: Path) -> Floats:
    return read_points(path, all_numeric=True).points


def _cluster(affinity: str, path: Path) -> Figure:
    return hyperclust.AffinityClustering(affinity).fit(_points(path)).plot().to_dict()


def _gallery(path: Path) -> Figure:
    faces = read_image_set(path)
    return gallery_figure(faces, hyperclust.AffinityClustering("subspace").fit_predict(faces.rows))


def _match(transform: str, *paths: Path) -> Figure:
    source, target = map(_points, paths)
    return match_figure(source, target, hyperclust.match_points(source, target, transform=transform))


def _outlines(path: Path) -> Figure:
    photo = decode_image(path.read_bytes(), path.name, colour=True, max_side=EDGE_SIDE)
    edges = edge_points(photo)
    return outlines_figure(photo_view(photo), edges.points, find_outlines(edges.points, edges.normals))


def _cuts(path: Path) -> Figure:
    graph = read_graph(path.read_bytes(), path.name)
    return recursion_figure(graph, hyperclust.sparse_cut_clustering(graph))


def _densest(path: Path) -> Figure:
    graph = read_graph(path.read_bytes(), path.name)
    return network_figure(graph, labels_of([hyperclust.densest_subgraph(graph).indices], len(graph.nodes)))


def _precomputed(path: Path) -> Figure:
    graph = read_graph(path.read_bytes(), path.name)
    return network_figure(graph, hyperclust.AffinityClustering("precomputed").fit_predict(graph))


def _submatrix(path: Path) -> Figure:
    values, rows, columns, _ = read_matrix(path.read_bytes(), path.name)
    return blocks_figure(values, [hyperclust.dense_submatrix(values)], rows, columns)


def _sweep(path: Path) -> Figure:
    options: dict[str, Any] = {"sigma": Span(0.01, 0.1, 4), "methods": ["refined"], "trials": 5}
    return sweep_figure(hyperclust.sweep(_points(path), affinity="line", **options))


def _shapes(affinity: str, size: int, make: Callable[..., Any], link: str) -> Feature:
    command = f"cluster --affinity {affinity}"
    return Feature(size, "rows", partial(_scene, make), partial(_cluster, affinity), command, link)


_GRAPH = "Graphs?graph=Your own file&view="
FEATURES = {
    "lines": _shapes("line", 150, make_lines, "Lines?source=upload"),
    "circles": _shapes("circle", 250, make_circles, "Lines?source=upload&shape=circles"),
    "planes": _shapes("plane", 400, make_planes, "Lines?source=upload&shape=planes"),
    **{
        shape: _shapes(affinity, size, partial(make_scene, affinity), f"Lines?source=upload&shape={shape}")
        for shape, affinity, size in (
            ("ellipses", "ellipse", 300),
            ("spheres", "sphere", 400),
            ("cylinders", "cylinder", 600),
            ("surfaces", "plane,cylinder,sphere", 600),
            ("laws", "regression", 250),
            ("motions", "motion", 250),
        )
    },
    "gaussian": Feature(
        300, "rows", _blobs, partial(_cluster, "gaussian"), "cluster", "Lines?source=upload&shape=blobs"
    ),
    "faces": Feature(60, "images", _faces, _gallery, "cluster --affinity subspace", "Faces?source=upload"),
    "matching": Feature(20, "points", _contours, partial(_match, "affine"), "match", "Matching?data=tables"),
    "rigid": Feature(
        200,
        "points",
        _moved,
        partial(_match, "rigid"),
        "match --transform rigid",
        "Matching?data=tables&transform=rigid",
    ),
    "homography": _shapes("homography", 300, make_walls, "Photos?find=planes&views=table"),
    "fundamental": _shapes("fundamental", 300, make_motions, "Photos?find=motions&views=table"),
    "photo": Feature(1200, "kilopixels", _photo, _outlines, None, "Photos?source=upload"),
    "cuts": Feature(1000, "edges", _edges, _cuts, "cuts", f"{_GRAPH}Sparse cuts", "cuts"),
    "densest": Feature(1000, "edges", _edges, _densest, "densest", f"{_GRAPH}Flow", "flow"),
    "submatrix": Feature(
        1000,
        "entries",
        _matrix,
        _submatrix,
        "submatrix",
        "Graphs?matrix=File&view=Dense submatrix",
        "submatrix",
    ),
    # The page runs the three graph methods beside it.
    "precomputed": Feature(
        1000,
        "edges",
        _edges,
        _precomputed,
        "cluster --affinity precomputed",
        f"{_GRAPH}All methods",
        "methods",
    ),
    "sweep": Feature(
        150,
        "rows, 20 runs",
        partial(_scene, make_lines),
        _sweep,
        "sweep --sigma 0.01:0.1:4 --methods refined --trials 5",
        "Sensitivity?task=own data&own_sigma_from=0.01&own_sigma_to=0.1&own_sigma_steps=4"
        "&affinity=false&game=false&averaging=false",
        "sweep",
    ),
}


def solve(name: str, files: list[Path]) -> None:
    """From the files to the figure's HTML."""
    to_html(FEATURES[name].solve(*files))


def stop_workers() -> None:
    """End a sweep's idle workers, which would hold up this process's exit."""
    get_reusable_executor().shutdown()
