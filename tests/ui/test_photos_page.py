import json
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from benchmarks.photos import covered, drawn_photo
from hyperclust.datasets.photos import example_pair
from hyperclust.datasets.views import make_motions


@pytest.mark.parametrize(
    ("preset", "label", "count"),
    [
        ("Three walls", "Planes", 3),
        ("Moving boxes", "Motions", 3),
        ("Mostly mismatches", "Planes", 3),
        ("Pure noise", "Planes", 0),
    ],
)
def test_a_preset_makes_its_point(visit, preset, label, count):
    assert visit("Photos?find=planes&views=generate").set(_preset=preset).facts[label] == str(count)


def test_too_few_matches_give_a_message(visit):
    assert "only 0 matches" in visit("Photos?find=motions&views=generate&count=0&outliers=0").refusal


def test_a_sideways_12_megapixel_photo_gives_its_lines_upright_in_its_own_pixels(visit):
    data, sides = drawn_photo(4000, seed=1)
    photos = visit("Photos?source=upload").upload({"it's mine.jpg": data})
    assert abs(int(photos.facts["Segments"]) - 48) <= 2 and "4000 × 3000" in photos.text()
    ends = photos.table("Segments")[["x1", "y1", "x2", "y2"]].to_numpy().reshape(-1, 2, 2)
    assert covered(ends, sides * 4000 - 0.5) > 0.95
    assert (
        photos.figures[0]["layout"]["xaxis"]["range"] == [-0.5, 3999.5] and photos.table()["x"].max() > 3000
    )
    photos.app.session_state["_details"] = True
    assert photos.run().app.table[0].value["x1"].astype(float).tolist() == ends[:, 0, 0].round(2).tolist()


def test_two_large_photos_are_matched_in_their_own_pixels(visit):
    files = {}
    for name, pixels in zip("ab", example_pair("screen"), strict=True):
        image = Image.fromarray((255 * pixels).astype(np.uint8))
        image.resize((3000, 3000 * image.height // image.width)).save(file := BytesIO(), "jpeg", quality=95)
        files[f"{name}.jpg"] = file.getvalue()
    photos = visit("Photos?find=planes&views=upload").upload(files)
    members = photos.table().query("cluster == 0")
    moved = members[["x1", "y1"]].assign(w=1).to_numpy() @ np.transpose(
        json.loads(photos.download("Matrices"))[0]["matrix"]
    )
    assert np.median(abs(moved[:, :2] / moved[:, 2:] - members[["x2", "y2"]].to_numpy())) < 2
    assert photos.table()["x1"].max() > 2000 and photos.script_agrees()


def test_each_matrix_belongs_to_the_cluster_of_its_number_in_the_legend(visit):
    scene = make_motions(2, seed=1)
    table = pd.DataFrame(scene.points, columns=["x1", "y1", "x2", "y2"])
    for labels in (scene.labels, np.where(scene.labels < 0, -1, 1 - scene.labels)):
        photos = visit("Photos?find=motions&views=table").upload({"mine.csv": table.assign(label=labels)})
        assert photos.facts["Motions"] == "2" and float(photos.facts["F against the truth"]) > 0.9
        for record in json.loads(photos.download("Matrices")):
            (dots,) = (
                t
                for t in photos.figures[0]["data"]
                if t.get("name", "").startswith(f"cluster {record['cluster']} (")
            )
            first, second = (
                np.insert(np.array(dots["customdata"])[:, at : at + 2], 2, 1, axis=1) for at in (1, 3)
            )
            lines = first @ np.transpose(record["matrix"])
            assert np.median(abs((lines * second).sum(axis=1)) / np.hypot(*lines[:, :2].T)) < 1.5


def test_the_librarys_walls_are_separate_planes(visit, data_dir):
    files = {path.name: path.read_bytes() for path in sorted(data_dir.glob("two_view/photos/*.png"))}
    result = visit("Photos?find=planes&views=upload").upload(files).table().query("y1 > 125")
    left, right = (result.query(wall)["cluster"].mode()[0] for wall in ("40 < x1 < 135", "160 < x1 < 280"))
    assert left != right and min(left, right) >= 0
