"""Names from a user's file stay text in each command's spreadsheet and chart."""

import csv
import io
import zipfile
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

from hyperclust.datasets.points import make_lines

NAMES = [f"=1+{number}<b>bold" for number in range(8)]


def write_rows(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def graph(path):
    edges = [*combinations(NAMES[:4], 2), *combinations(NAMES[4:], 2), NAMES[3:5]]
    write_rows(path, [("source", "target"), *edges])


def matrix(path):
    write_rows(path, [("", *NAMES), *((name, *row) for name, row in zip(NAMES, np.eye(8) + 1, strict=True))])


def points(path):
    write_rows(path, [NAMES[:3], *((NAMES[3], *point) for point in make_lines(1, 20, 5).points)])


def images(path):
    rng = np.random.default_rng(0)
    with zipfile.ZipFile(path, "w") as archive:
        for name in NAMES:
            with archive.open(f"{name}.png", "w") as file:
                Image.fromarray(rng.integers(256, size=(8, 8), dtype=np.uint8)).save(file, "PNG")


@pytest.mark.parametrize(
    ("command", "write"),
    [
        ("densest", graph),
        ("cuts", graph),
        ("cluster --affinity precomputed", graph),
        ("submatrix", matrix),
        ("cluster --affinity line", points),
        ("cluster --affinity subspace", images),
    ],
)
def test_names_are_neither_formulas_nor_markup(command, write, run_cli, tmp_path):
    file, plot = tmp_path / ("in.zip" if write is images else "in.csv"), tmp_path / "plot.html"
    write(file)
    status, out, err = run_cli(*command.split(), file, "--plot", plot)
    assert status == 0, err
    named = [cell for row in csv.reader(io.StringIO(out)) for cell in row if "bold" in cell]
    assert named
    assert all(cell.startswith("'=") for cell in named)
    # Plotly writes < and > as JSON escapes, which the browser undoes before it reads the tags.
    chart = plot.read_text(encoding="utf-8").replace("\\u003c", "<").replace("\\u003e", ">")
    assert chart.count("&lt;b&gt;bold") > 0
    assert chart.count("<b>bold") == 0
