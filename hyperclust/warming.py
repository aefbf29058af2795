"""Compiling kernels in a second process, which leaves them on disk for the first.

Numba compiles one kernel at a time. On a first run the helper begins with the ascent's, which a fit
needs last, and so the two share the work.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

import hyperclust as hc
from hyperclust.affinities.registry import generated, kind_of
from hyperclust.solver import exchange
from hyperclust.solver.ascent import ascend
from hyperclust.threads import thread_count

EVERYTHING = "everything"
HEAD_START = 5.0


def _marker(job: str) -> Path | None:
    """A file that says the job was done for this version of the source. None if nothing can be cached."""
    folder = exchange._exchange.stats.cache_path  # type: ignore[attr-defined]
    return folder and Path(folder, f"warm-{job}-{Path(exchange.__file__).stat().st_mtime_ns}")


@contextmanager
def helped(job: str) -> Iterator[None]:
    """Run the helper beside a block, for one affinity's ascent or for `EVERYTHING` that the app opens on."""
    marker = _marker(job)
    if not marker or marker.exists() or thread_count(-1) < 2:
        yield
        return
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        [sys.executable, "-m", __name__, job], stdin=quiet, stdout=quiet, stderr=quiet
    ) as helper:
        try:
            yield
        finally:
            helper.terminate()
    if job != EVERYTHING:
        with suppress(OSError):
            marker.touch()


def _ascend(name: str) -> None:
    scenes = kind_of(name).scenes
    points = np.random.default_rng(0).random((30, scenes.dimension if scenes else 4))
    ascend(kind_of(name).build(points), np.arange(12), 1 / 12, np.arange(30))


def _open_every_page() -> None:
    lines, shapes, graph = (
        hc.datasets.make_lines().points,
        hc.datasets.make_matching(),
        hc.datasets.make_communities().graph,
    )
    hc.AffinityClustering("subspace").fit(hc.datasets.make_faces().rows)
    hc.match_points(shapes.source, shapes.target)
    hc.sparse_cut_clustering(graph)
    hc.densest_subgraph(graph)
    hc.AffinityClustering("precomputed").fit(graph)
    for method in (
        hc.AffinityClustering("line", refine=False),
        hc.ClusteringGame("line"),
        hc.CliqueAveraging("line"),
    ):
        method.fit(lines)
    hc.AffinityClustering("homography").fit(hc.datasets.make_walls().points)
    for name in generated().values():
        hc.AffinityClustering(name).fit(hc.datasets.make_scene(name).points)


def main(job: str) -> None:
    _ascend("line" if job == EVERYTHING else job)
    if job == EVERYTHING:
        # From here on nobody is waiting, and the first page should have the machine.
        time.sleep(HEAD_START)
        if sys.platform != "win32":
            os.nice(19)
        _open_every_page()
        if marker := _marker(job):
            marker.touch()


if __name__ == "__main__":
    main(sys.argv[1])
