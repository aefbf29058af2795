import zipfile
from dataclasses import replace
from io import BytesIO

import pytest

from hyperclust.datasets.faces import make_faces
from hyperclust.io.image_sets import to_zip

FACES = make_faces(3, 8, 0, seed=1)


def album(person):
    """One person's images as a zip, named as every other person's are."""
    own = FACES.take((FACES.labels == person).nonzero()[0])
    return to_zip(replace(own, names=[f"{row:02}.png" for row in range(8)]))


def unpacked(archive):
    with zipfile.ZipFile(BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def test_the_opening_scene(visit):
    faces = visit("Faces")
    assert (faces.facts["Clusters"], faces.facts["Ungrouped"]) == ("4", "10") and "synthetic" in faces.text()
    assert list(unpacked(faces.download("Data"))) == faces.table()["name"].tolist()


@pytest.mark.parametrize("as_folders", [True, False])
def test_people_added_one_at_a_time_keep_their_names_in_result_data_and_script(visit, as_folders):
    faces = visit("Faces?source=upload&people=2&images=7&outliers=1", folder=str(as_folders))
    for person, name in enumerate(["zoe", "al", "mo"]):
        inside = {f"{name}/{file}": data for file, data in unpacked(album(person)).items()}
        faces.upload(inside if as_folders else {f"{name}.zip": album(person)})
    names = faces.table()["name"].tolist()
    assert names[:2] == ["al/00.png", "al/01.png"] and len(set(names)) == 24
    assert list(unpacked(faces.download("Data"))) == names
    assert faces.facts["F against the truth"] == "1.00" and faces.script_agrees()
    assert len(faces.set(sample=True).table()) == 15 and faces.script_agrees()


def test_one_image_without_a_yale_name_says_what_it_costs(visit):
    names = [f"yaleB{person:02}_P00A+{row:03}E+00.pgm" for row, person in enumerate(FACES.labels)]
    faces = visit("Faces?source=upload").upload(unpacked(to_zip(replace(FACES, names=names))))
    assert "F against the truth" in faces.facts
    faces.upload({"me.png": unpacked(album(0))["00.png"]})
    assert "Not named as in Extended Yale B: me.png" in faces.text() and "there is no F" in faces.text()
