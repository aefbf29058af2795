import json
import re
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw
from skimage.data import horse

from hyperclust.datasets.shapes import make_matching

SCENE = make_matching("cat", 20, noise=0)


def table(points):
    return pd.DataFrame(points, columns=["x", "y"])


def png(image):
    image.save(file := BytesIO(), "png")
    return file.getvalue()


def test_presets(visit):
    matching = visit("Matching")
    assert (matching.facts["Right"], matching.facts["Wrong"]) == ("20 of 20", "0")
    assert matching.set(_preset="Mirror and clutter").facts["det A"].startswith("-1.4")
    assert "No match" in matching.set(_preset="Pure noise").text()
    pairs = matching.set(_preset="Too strict a σ_d").table()["method"].value_counts()
    assert pairs.get("Clustering game", 0) < pairs["The paper's method"]
    for total, right, wrong in re.findall(r"(\d+) pairs · (\d+) right, (\d+) wrong", matching.text()) or [
        None
    ]:
        assert int(total) == int(right) + int(wrong)


def test_with_a_missing_cell_every_download_counts_the_files_rows(visit):
    source = table(SCENE.source)
    source.loc[3, "y"] = None
    matching = (
        visit("Matching?data=tables").upload({"a.csv": source}).upload({"b.csv": table(SCENE.target)}, 1)
    )
    pairs = matching.table()
    assert len(pairs) == 19 and matching.script_agrees()
    for rows in (source, matching.table("Source")):
        np.testing.assert_allclose(rows["x"][pairs["source"]], pairs["source_x"])
    assert "4, in row 6 of the file" in json.dumps(matching.figures)


def test_a_map_between_survey_coordinates_is_shown_and_saved_precisely_enough(visit):
    source, target = 100 * SCENE.source + [512_000, 5_403_000], 100 * SCENE.target + [480_000, 5_100_000]
    matching = (
        visit("Matching?data=tables").upload({"a.csv": table(source)}).upload({"b.csv": table(target)}, 1)
    )
    a, b, c, d, s, t = map(float, re.findall(r"-?\d+\.?\d*", matching.app.latex[0].value))
    saved = np.array(json.loads(matching.download("Map"))["transform"])
    for (linear, shift), error in ((([[a, b], [c, d]], [s, t]), 0.05), ((saved[:2, :2], saved[:2, 2]), 1e-6)):
        mapped = source[SCENE.pairs[:, 0]] @ np.transpose(linear) + shift
        assert abs(mapped - target[SCENE.pairs[:, 1]]).max() < error


@pytest.mark.parametrize("view", ["view=Result", "refine=false", "view=Convergence", "view=Comparison"])
def test_two_silhouettes_work_in_every_view(visit, view):
    matching = visit(f"Matching?data=images&{view}")
    matching.upload({"a.png": png(Image.fromarray(horse()))})
    matching.upload({"b.png": png(Image.fromarray(~horse()).resize((800, 328)))}, 1)
    assert len(matching.figures) == (3 if "Comparison" in view else 1)
    assert not (matching.app.error or matching.app.info or matching.app.warning)
    if "det A" in matching.facts:
        assert float(matching.facts["det A"]) == pytest.approx(2, abs=0.05)
        assert "y counts upwards" in matching.text() and matching.table()["target_x"].max() > 700


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_a_symmetric_shape_against_its_enlargement_is_no_mirror_image(visit, scale):
    image = Image.new("L", (201, 201))
    ImageDraw.Draw(image).polygon([100, 10, 170, 80, 130, 85, 150, 190, 50, 190, 70, 85, 30, 80], 255)
    matching = visit("Matching?data=images").upload({"a.png": png(image)})
    matching.upload({"b.png": png(image.resize((201 * scale,) * 2))}, 1)
    assert float(matching.facts["det A"]) == pytest.approx(scale**2, rel=0.025) and matching.script_agrees()


def test_a_true_mirror_image_is_called_one(visit):
    matching = visit("Matching?data=images").upload({"a.png": png(Image.fromarray(horse()))})
    matching.upload({"b.png": png(Image.fromarray(horse()[:, ::-1]))}, 1)
    assert float(matching.facts["det A"]) == pytest.approx(-1, abs=0.02) and "mirror image" in matching.text()


def test_a_face_is_not_taken_for_a_car(visit, data_dir):
    matching = visit("Matching?data=images")
    for place, name in enumerate(["face-1.png", "personal_car-1.png"]):
        matching.upload({name: (data_dir / "shapes" / name).read_bytes()}, place)
    assert matching.facts["Pairs"] == "0"


def test_a_match_that_chance_may_explain_says_so(visit):
    matching = visit("Matching?clutter=20&refine=false&sigma=0.05")
    assert float(matching.facts["Significance"]) < 2 and "may well be chance" in matching.text()


def test_a_slider_that_passes_through_a_preset_does_not_apply_it(visit):
    matching = visit("Matching?sigma=0.004")
    name = matching.app.selectbox(key="_preset").value
    assert name and matching.set(sigma="0.0017").app.selectbox(key="_preset").value is None
    # The browser, one run behind, sends the name back with the next move.
    matching.app.selectbox(key="_preset").set_value(name)
    matching.set(sigma="0.0014")
    assert (matching.link["sigma"], matching.link["view"]) == ("0.0014", "Result")
