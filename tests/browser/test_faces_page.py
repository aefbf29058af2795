import subprocess
import sys
import zipfile

import pandas as pd


def test_the_views_of_the_opening_scene(visit):
    faces = visit("Faces")
    assert (faces.fact("Clusters"), faces.fact("Ungrouped")) == ("4", "10")
    assert "synthetic" in faces.text()
    faces.slider("σ_d").press("ArrowRight")
    assert "sigma=0.0" in faces.settle().page.url

    own = float(faces.view("Quadruple").fact("d"))
    stranger = faces.chart("main").evaluate("chart => ['x', 'y'].map(axis => chart._fullData[0][axis][45])")
    faces.page.mouse.click(*faces.point_on_screen("main", *stranger), delay=100)
    assert "image4=45" in faces.settle().page.url
    assert float(faces.fact("d")) > own
    assert faces.view("Basis").chart("basis").locator("image").count() == 1
    assert "KKT" in faces.view("Convergence").text()
    assert "These starts miss" in faces.view("Maxima").text()
    assert faces.view("Comparison").page.locator(".js-plotly-plot").count() == 5


def test_an_uploaded_zip_a_folder_and_the_script_agree(visit, tmp_path):
    faces = visit("Faces?people=3&outliers=5")
    archive = faces.download("Data", tmp_path)
    broken = tmp_path / "broken.png"
    broken.write_bytes(b"not an image")
    faces.page.get_by_text("upload", exact=True).click()
    faces.settle().upload(broken)
    assert "broken.png is corrupt" in faces.text()
    faces.upload(archive)
    assert (faces.fact("Clusters"), faces.fact("F against the truth")) == ("3", "1.00")
    labels = pd.read_csv(faces.download("Result", tmp_path))["cluster"].tolist()

    zipfile.ZipFile(archive).extractall(tmp_path / "album")
    (tmp_path / "album" / "notes.txt").write_text("a stray file")
    faces.page.get_by_text("A whole folder").click()
    faces.settle().upload(tmp_path / "album")
    faces.page.get_by_text("35 images of").wait_for()
    assert pd.read_csv(faces.settle().download("Result", tmp_path))["cluster"].tolist() == labels
    script = faces.download("Script", tmp_path)
    printed = subprocess.run(
        [sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert [int(label) for label in printed.stdout.split()[1:]] == labels
