import ast
import subprocess
import sys

import numpy as np
import pandas as pd
from PIL import Image
from skimage.data import horse

from hyperclust.datasets.shapes import make_matching


def test_sliders_presets_and_the_exported_script(visit, tmp_path):
    visitor = visit("Matching")
    assert visitor.fact("Right") == "20 of 20"
    assert float(visitor.fact("Score f")) > 0.5
    visitor.slider("σ_d").press("Home")
    assert "No match within σ_d" in visitor.settle().text()

    assert visitor.preset("Mirror and clutter").fact("det A").startswith("-1.4")
    pairs = pd.read_csv(visitor.download("Pairs", tmp_path))[["source", "target"]]
    printed = subprocess.check_output([sys.executable, visitor.download("Script", tmp_path)], text=True)
    assert ast.literal_eval(printed.splitlines()[-1]) == pairs.to_numpy().tolist()

    assert "No match" in visitor.preset("Pure noise").text()


def test_the_matrix_converges_and_the_game_stands_beside_it(visit):
    visitor = visit("Matching?view=Convergence")
    first, last = map(float, visitor.fact("f").split("→"))
    assert first < 0.4 < 0.6 < last
    visitor.chart("player").get_by_text("Step", exact=True).click(force=True)
    visitor.chart("player").get_by_text("step 1 of").first.wait_for()

    text = visitor.preset("Too strict").text()
    assert "Why is there no clique averaging?" in text
    paper, game = (text.split(name)[1].split()[0] for name in ("The paper's method", "Clustering game"))
    assert int(game) < int(paper)


def test_one_silhouette_then_two(visit, tmp_path):
    Image.fromarray(horse()).save(tmp_path / "dark.png")
    Image.fromarray(~horse()).resize((800, 328)).save(tmp_path / "wide.png")
    Image.new("L", (50, 50)).save(tmp_path / "black.png")
    visitor = visit("Matching?data=images")
    assert "black.png is all one tone" in visitor.upload(tmp_path / "black.png").text()
    assert visitor.upload(tmp_path / "dark.png").fact("Pairs") == "20"
    assert abs(float(visitor.upload(tmp_path / "wide.png", 1).fact("det A")) - 2) < 0.05


def test_one_table_then_two(visit, tmp_path):
    scene = make_matching("cat", 25, noise=0)
    for name, points in [
        ("a", 100 * scene.source),
        ("b", scene.target),
        ("line", np.outer(range(9), [1, 2])),
    ]:
        pd.DataFrame(points, columns=["x", "y"]).to_csv(tmp_path / f"{name}.csv", index=False)
    visitor = visit("Matching?data=tables&noise=0")
    assert visitor.upload(tmp_path / "a.csv").fact("Right") == "25 of 25"
    assert "line.csv are collinear" in visitor.upload(tmp_path / "line.csv", 1).text()
    assert visitor.upload(tmp_path / "b.csv", 1).fact("Pairs") == "25"
