import subprocess
import sys

import pandas as pd
from PIL import Image

from benchmarks.photos import drawn_photo
from hyperclust.datasets.views import make_motions


def script_gives_the_page_s_labels(visitor, folder):
    labels = pd.read_csv(visitor.download("Result", folder))["cluster"].tolist()
    script = visitor.download("Script", folder)
    printed = subprocess.run([sys.executable, script], cwd=folder, capture_output=True, text=True, check=True)
    return max(labels) > 0 and [int(label) for label in printed.stdout.split()[1:]] == labels


def test_a_sideways_12_megapixel_photo_shows_its_lines_upright(visit, tmp_path):
    photo = tmp_path / "it's mine.jpg"
    photo.write_bytes(drawn_photo(4000, seed=1)[0])
    visitor = visit("Photos?source=upload").upload(photo)
    assert abs(int(visitor.fact("Segments")) - 48) <= 2
    assert "1024 × 768" in visitor.text() and visitor.chart("main").locator("image").count() == 1
    assert script_gives_the_page_s_labels(visitor, tmp_path)


def test_the_library_s_walls_are_separate_planes(visit, data_dir, tmp_path):
    visitor = visit("Photos?find=planes&views=upload").upload(sorted(data_dir.glob("two_view/photos/*.png")))
    assert visitor.chart("main").locator("image").count() == 2
    result = pd.read_csv(visitor.download("Result", tmp_path)).query("y1 > 125")
    left, right = (result.query(wall)["cluster"].mode()[0] for wall in ("40 < x1 < 135", "160 < x1 < 280"))
    assert left != right and min(left, right) >= 0


def test_a_table_of_matches_is_scored_on_a_phone(visit, tmp_path):
    scene, table = make_motions(2, seed=1), tmp_path / "mine.csv"
    pd.DataFrame(scene.points, columns=["x1", "y1", "x2", "y2"]).assign(label=scene.labels).to_csv(table)
    visitor = visit("Photos?find=motions&views=table", width=390, theme="dark").upload(table)
    assert visitor.fact("Motions") == "2" and float(visitor.fact("F against the truth")) > 0.9
    assert len(pd.read_json(visitor.download("Matrices", tmp_path))) == 2


def test_blank_and_corrupt_photos_give_the_cause(visit, tmp_path):
    Image.new("RGB", (90, 60)).save(tmp_path / "black.png")
    (tmp_path / "broken.jpg").write_bytes(b"not a photo")
    visitor = visit("Photos?source=upload").upload(tmp_path / "black.png")
    assert "no clear, smooth edges" in visitor.text()
    assert "broken.jpg is corrupt" in visitor.upload(tmp_path / "broken.jpg").text()
