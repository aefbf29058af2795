import json
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from skimage.data import horse

from hyperclust.datasets.shapes import make_matching

SCENE = make_matching(n_points=15, noise=0)


@pytest.fixture
def files(tmp_path):
    """The source's first row has no y, so every point's row is one more than its position."""
    paths = tmp_path / "source.csv", tmp_path / "target.csv"
    for path, points in zip(paths, [np.vstack([[0.5, np.nan], SCENE.source]), SCENE.target], strict=True):
        pd.DataFrame(points, columns=["x", "y"]).to_csv(path, index=False)
    return paths


def test_pairs_are_rows_of_the_files(run_cli, files, tmp_path):
    status, out, err = run_cli("match", *files, "--plot", tmp_path / "match.html")
    table = pd.read_csv(StringIO(out))
    np.testing.assert_array_equal(table[["source", "target"]], SCENE.pairs + np.array([1, 0]))
    assert status == 0 and table["residual"].max() < 1e-8
    assert "15 pairs" in err and "missing coordinate" in err
    assert "Aligned" in (tmp_path / "match.html").read_text(encoding="utf-8")


def test_candidates_and_json(run_cli, files, tmp_path):
    allowed = SCENE.pairs[:9] + np.array([1, 0])
    pd.DataFrame(allowed, columns=["source", "target"]).to_csv(tmp_path / "allowed.csv")
    record = json.loads(run_cli("match", *files, "--json", "--candidates", tmp_path / "allowed.csv")[1])
    assert record["pairs"] == allowed.tolist()
    np.testing.assert_allclose(record["transform"], SCENE.transform, atol=1e-8)


def test_silhouettes_of_opposite_polarity(run_cli, tmp_path):
    Image.fromarray(horse()).save(tmp_path / "dark.png")
    Image.fromarray(~horse()[:, ::-1]).resize((600, 328)).save(tmp_path / "light.png")
    record = json.loads(run_cli("match", tmp_path / "dark.png", tmp_path / "light.png", "--json")[1])
    np.testing.assert_allclose(np.array(record["transform"])[:2, :2], [[-1.5, 0], [0, 1]], atol=0.02)


def test_no_match_is_an_empty_table_and_a_sentence(run_cli, files):
    np.savetxt(files[1], np.random.default_rng(0).random((15, 2)), delimiter=",")
    status, out, err = run_cli("match", *files)
    assert (status, len(out.splitlines())) == (0, 1)
    assert "No match" in err


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("line.csv", "x,y\n0,0\n1,1\n2,2\n3,3\n4,4\n", "collinear"), ("broken.png", "not a picture", "image")],
)
def test_a_bad_file_is_named(run_cli, files, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    status, _, err = run_cli("match", files[0], tmp_path / name)
    assert status == 2 and name in err and cause in err


@pytest.mark.parametrize("points", [20, 40])
def test_silhouettes_of_different_things_do_not_match(run_cli, data_dir, points):
    files = [data_dir / "shapes" / f"{name}-1.png" for name in ("face", "personal_car")]
    assert "No match" in run_cli("match", *files, "--points", points)[2]


def test_a_rigid_map_takes_an_elevation_as_z(run_cli, tmp_path):
    points, paths = np.random.default_rng(0).random((30, 3)), (tmp_path / "a.csv", tmp_path / "b.csv")
    for path, side in zip(paths, (points, np.roll(points, 1, axis=1) + 5), strict=True):
        pd.DataFrame(side, columns=["easting", "northing", "elevation"]).to_csv(path, index=False)
    table = pd.read_csv(StringIO(run_cli("match", *paths, "--transform", "rigid")[1]))
    assert table["source"].tolist() == table["target"].tolist() == list(range(30))
