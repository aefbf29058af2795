import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from hyperclust import AffinityClustering
from hyperclust.datasets.faces import make_faces
from hyperclust.datasets.points import make_lines
from hyperclust.metrics import f_measure

POINTS = make_lines().points


@pytest.fixture
def points_file(tmp_path):
    """The paper's scene, after a first row that has no y."""
    path = tmp_path / "points.csv"
    pd.DataFrame(np.vstack([[0.5, np.nan], POINTS]), columns=["X", "Y"]).assign(name="p").to_csv(
        path, index=False
    )
    return path


def test_csv_holds_the_input_and_the_estimators_labels(run_cli, points_file, tmp_path):
    status, out, err = run_cli("cluster", points_file, "--affinity", "line", "--plot", tmp_path / "plot.html")
    table = pd.read_csv(io.StringIO(out))
    assert (status, list(table)) == (0, ["X", "Y", "name", "cluster"])
    assert table["cluster"].tolist() == [-1, *AffinityClustering("line").fit_predict(POINTS)]
    assert "1 row has a missing coordinate" in err
    assert "cluster 2" in (tmp_path / "plot.html").read_text(encoding="utf-8")


def test_json_counts_the_files_rows(run_cli, points_file):
    result = json.loads(
        run_cli("cluster", points_file, "--affinity", "line", "--epsilon", "1/20", "--json")[1]
    )
    assert (result["epsilon"], len(result["clusters"])) == (0.05, 3)
    for number, cluster in enumerate(result["clusters"]):
        assert set(np.flatnonzero(np.array(result["labels"]) == number)) <= set(cluster["members"])
        assert set(cluster["model"]) == {"point", "direction", "ends", "pieces"}


def test_a_graph_keeps_its_names(run_cli, tmp_path):
    clique = [f"{a} {b}" for a in "abcdef" for b in "abcdef" if a < b]
    path = tmp_path / "graph.txt"
    path.write_text("\n".join([*clique, "a n0", *(f"n{i} n{i + 1}" for i in range(30))]))
    status, out, _ = run_cli("cluster", path, "--affinity", "precomputed", "--plot", tmp_path / "plot.html")
    table = pd.read_csv(io.StringIO(out))
    assert (status, set(table["node"][table["cluster"] == 0])) == (0, set("abcdef"))


def test_a_folder_of_images(run_cli, tmp_path):
    faces = make_faces(3, 10, 0)
    for number, image in enumerate(faces.images):
        Image.fromarray((255 * image.clip(0, 1)).astype(np.uint8)).save(tmp_path / f"{number:02}.png")
    status, out, _ = run_cli("cluster", tmp_path, "--affinity", "subspace", "--plot", tmp_path / "plot.html")
    assert status == 0
    assert f_measure(faces.labels, pd.read_csv(io.StringIO(out)).sort_values("name")["cluster"]) > 0.9


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--sigma", "0"], "σ_d"),
        (["--sigma", "wide"], "--sigma"),
        (["--epsilon", "1/500"], "infeasible"),
        (["--columns", "x,depth"], "no column 'depth'"),
        (["--plot", "figure.png"], "figure.html"),
        (["--plot", "absent/figure.html"], "no folder absent"),
        (["--max-angle", "30"], "folder or zip of images"),
        (["--affinity", "spiral"], "must be one of"),
        (["--affinity", "plane"], "needs 3 columns"),
    ],
)
def test_bad_options_end_in_a_message(run_cli, points_file, options, cause):
    status, out, err = run_cli("cluster", points_file, *options)
    assert (status, out) == (2, "")
    assert cause in err


def test_a_missing_file_is_named(run_cli, tmp_path):
    assert "absent.csv: No such file" in run_cli("cluster", tmp_path / "absent.csv")[2]


def test_help_does_not_load_the_scientific_stack():
    command = [sys.executable, "-X", "importtime", "-m", "hyperclust", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "cluster" in done.stdout
    assert "numpy" not in done.stderr
