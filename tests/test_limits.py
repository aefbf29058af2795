"""The stated limits, at their real values and under a memory cap."""

import re
import sys
import zipfile
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import psutil
import pytest
from scipy import sparse

from hyperclust import (
    AffinityClustering,
    CliqueAveraging,
    ClusteringGame,
    Hypergraph,
    InputError,
    match_points,
    sparse_cut_clustering,
)
from hyperclust.datasets.faces import make_faces
from hyperclust.datasets.points import make_lines

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def memory_cap():
    """Allow 1 GB more than the process holds already. Only Linux enforces it."""
    if sys.platform != "linux":
        pytest.skip("needs Linux's memory limits")
    import resource

    before = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + (1 << 30), before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_DATA, before)


def points(count):
    return np.random.default_rng(0).random((count, 2))


def hollow(path):
    with path.open("wb") as file:
        file.truncate(2 << 30)


def claims_to_be_huge(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.png", b"0")
        archive.filelist[0].file_size = 3 << 29


def declared_array(path):
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f8", "fortran_order": False, "shape": (10**10, 2)}
        )


FILES = {
    "hollow.csv": ("cluster", hollow, "1,024 MB"),
    "bomb.zip": ("cluster", claims_to_be_huge, "unpacks to"),
    "bomb.xlsx": ("cluster", claims_to_be_huge, "200 MB"),
    "declared.npy": ("cluster", declared_array, "declared.npy"),
    "wide.csv": ("cluster", b"1," * 50_000 + b"1\n", "50,000 columns"),
    "long.csv": ("cluster", b"1,2\n" * 10_000_100, "10,000,000 rows"),
    "huge.pgm": ("match huge.pgm", b"P5 9000 9000 255\n", "80"),
    "huge.mtx": (
        "submatrix",
        b"%%MatrixMarket matrix coordinate real general\n99999999 9 1\n1 1 1\n",
        "10,000,000",
    ),
    "full.mtx": ("submatrix", b"%%MatrixMarket matrix array real general\n999999 999999\n1\n", "full.mtx"),
    "many.mtx": (
        "densest",
        b"%%MatrixMarket matrix coordinate real general\n9 9 99999999999\n1 1 1\n",
        "many.mtx",
    ),
    "huge.net": ("cuts", b"*Vertices 99999999999\n*Edges\n1 2\n", "10,000,000"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused(name, run_cli, tmp_path, monkeypatch):
    command, content, message = FILES[name]
    monkeypatch.chdir(tmp_path)
    content(Path(name)) if callable(content) else Path(name).write_bytes(content)
    status, out, err = run_cli(*command.split(), name)
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--sigma 0.01:0.1:9999999999", "1,000"),
        ("--trials 9999999999", "500,000"),
        ("--sigma 0.01:0.1:1000 --noise 0:0.1:1000 --outliers 0:999:1000", "500,000"),
    ],
)
def test_a_sweep_past_a_limit_is_refused(options, message, run_cli):
    status, _, err = run_cli("sweep", *options.split())
    assert status == 2
    assert message in err


CALLS = {
    "3,000": lambda: CliqueAveraging("line", n_clusters=2).fit(points(3_001)),
    "5,000; got": lambda: ClusteringGame("line").fit(points(5_001)),
    "100,000; got": lambda: ClusteringGame("precomputed").fit(sparse.eye_array(100_001, k=1)),
    "200,000": lambda: match_points(points(500), points(500), candidates=np.argwhere(np.ones((500, 500)))),
    "100,000,000": lambda: sparse_cut_clustering(Hypergraph([range(20_000)])),
    "50,000,000": lambda: sparse_cut_clustering(sparse.coo_array((10**9, 10**9))),
    "1,000,000": lambda: sparse_cut_clustering(sparse.coo_array(([1], ([0], [1])), (1_100_000,) * 2)),
    "12": lambda: AffinityClustering("subspace", subspace_dimension=10**9).fit(points(50)),
    "1,000 shapes": lambda: make_lines(10**9),
    "25,000,000 points": lambda: make_lines(n_outliers=10**12),
    "limit is 5,000": lambda: make_faces(10**6, 10**6),
}


@pytest.mark.parametrize("message", CALLS)
def test_a_call_past_a_limit_is_refused(message):
    with pytest.raises(InputError, match=message):
        CALLS[message]()


def test_the_manual_states_the_limits_that_the_code_has():
    manual = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    rows = re.findall(r"\| ([\d,]+)( MB)? \| `([\w.]+)` \|", manual)
    assert len(rows) > 20
    for number, megabytes, name in rows:
        assert resolve_name(f"hyperclust.{name}") == int(number.replace(",", "")) << 20 * bool(megabytes), (
            name
        )
