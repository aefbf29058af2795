"""A visitor's files and choices stay until they are replaced, and a refused file shows no result."""

from io import BytesIO

import pandas as pd
import pytest
from PIL import Image
from skimage.data import horse

from hyperclust.datasets.faces import make_faces
from hyperclust.datasets.points import make_lines
from hyperclust.datasets.shapes import make_matching
from hyperclust.io.image_sets import to_zip


def png(pixels):
    Image.fromarray(pixels).save(file := BytesIO(), "png")
    return file.getvalue()


POINTS = pd.DataFrame(make_lines(2, 20, 10).points, columns=["x", "y"])
WIDE = POINTS.assign(a=POINTS["y"], **{"b, or c": POINTS["x"]})
OUTLINE = pd.DataFrame(make_matching("cat", 15).source, columns=["x", "y"])
FACES = {"faces.zip": to_zip(make_faces(2, 8, 0))}
HORSE = {"horse.png": png(horse())}
RING = {"ring.txt": "1 2\n2 3\n3 1\n3 4\n4 5\n5 6\n6 4\n"}


@pytest.mark.parametrize(
    ("link", "files", "away", "back"),
    [
        ("Lines?source=upload", {"a.csv": POINTS}, {"source": "generate"}, {"source": "upload"}),
        ("Faces?source=upload", FACES, {"_preset": "Only strangers"}, {"source": "upload"}),
        ("Faces?source=upload", FACES, {"folder": True}, {}),
        ("Matching?data=tables", {"a.csv": OUTLINE}, {"data": "images"}, {"data": "tables"}),
        ("Photos?source=upload&edges=500", HORSE, {"find": "planes", "views": "table"}, {"find": "lines"}),
        (
            "Graphs?graph=Your+own+file",
            RING,
            {"_preset": "Topics in sentences"},
            {"_preset": "Four communities", "graph": "Your own file"},
        ),
    ],
)
def test_a_file_outlives_a_look_elsewhere(visit, link, files, away, back):
    visitor = visit(link).upload(files)
    facts = visitor.facts
    assert facts and visitor.set(**away).set(**back).facts == facts
    assert "pload" in visitor.click("Remove").refusal


def test_a_page_is_found_as_it_was_left_and_nobody_else_sees_the_file(visit):
    visitor = visit("Lines?source=upload").upload({"a.csv": POINTS}).set(sigma="0.03")
    left = visitor.facts, visitor.link
    assert visitor.open("Graphs").link["outliers"] == "8"
    assert (visitor.open("Lines").facts, visitor.link) == left
    assert "There are no points yet" in visit("Lines?source=upload").refusal


def test_columns_stay_with_their_file_and_go_into_the_link(visit):
    chosen = ["b, or c", "a"]
    lines = visit("Lines?source=upload").upload({"a.csv": WIDE}).set(columns=chosen)
    lines.set(shape="circles").set(_preset="Pure noise").set(source="upload")
    assert lines.app.multiselect(key="columns").value == chosen and lines.script_agrees()
    link = lines.link
    assert lines.upload({"b.csv": WIDE}).app.multiselect(key="columns").value == ["x", "y"]
    assert visit("Lines", **link).upload({"a.csv": WIDE}).app.multiselect(key="columns").value == chosen

    link = visit("Matching?data=tables").upload({"a.csv": WIDE}).set(source_columns=chosen).link
    assert (
        visit("Matching", **link)
        .upload({"a.csv": WIDE})
        .table("Source")["y"]
        .equals(pd.read_csv(lines.folder / "a.csv")["a"].rename("y"))
    )


def test_what_depends_on_the_data_is_reset_with_it_but_not_by_the_first_upload(visit):
    lines = visit("Lines?source=upload&sigma=0.03").upload({"a.csv": POINTS})
    assert lines.link["sigma"] == "0.03"
    assert lines.upload({"b.csv": 1000 * POINTS}).link["sigma"] == "auto" and lines.facts["Clusters"] == "2"

    for link, key, default in (("view=Flow&lambda=3", "lambda", "auto"), ("step=1", "step", "all")):
        graphs = visit(f"Graphs?graph=Karate+club&{link}").set(graph="Les Misérables")
        assert graphs.link[key] == default and not graphs.app.warning


@pytest.mark.parametrize(
    ("link", "files", "reason"),
    [
        ("Lines?source=upload", {"a.csv": "x,y\n1,oops\n2,3\n"}, "'oops'"),
        ("Lines?source=upload", {"a.csv": "x,y\n1,2\n3,4\n"}, "the data has only 2 points"),
        ("Lines?source=upload&shape=planes", {"a.csv": POINTS}, "Choose 3 columns of a.csv"),
        ("Lines?source=upload&columns=x", {"a.csv": POINTS}, "Choose at least 2 columns"),
        ("Faces?source=upload", {"broken.png": b"words"}, "broken.png is corrupt"),
        ("Faces?source=upload", HORSE, "the data has only 1 image."),
        ("Matching?data=images", {"black.png": png(horse() & False)}, "black.png is all one tone"),
        ("Photos?source=upload", {"broken.jpg": b"words"}, "broken.jpg is corrupt"),
        ("Photos?source=upload", {"black.png": png(horse() & False)}, "no clear, smooth edges"),
        ("Photos?find=planes&views=table", {"a.csv": POINTS}, "Choose 4 columns"),
        ("Photos?find=planes&views=upload", HORSE, "Upload 1 more photo"),
        ("Graphs?graph=Your+own+file", {"a.csv": "source,target,weight\na,b,-1\n"}, "negative weight"),
        ("Sensitivity?task=own+data", {"a.csv": "words"}, "has no rows of numbers"),
    ],
)
def test_a_refused_file_shows_its_reason_in_the_main_area_and_no_result(visit, link, files, reason):
    visitor = visit(link)
    assert "pload" in visitor.refusal
    assert reason in visitor.upload(files).refusal and " yet" not in visitor.refusal


def test_a_refused_target_does_not_fall_back_to_a_copy_of_the_source(visit):
    matching = visit("Matching?data=tables").upload({"a.csv": OUTLINE.assign(z=1.5)})
    for columns in (["x"], ["x", "y", "z"]):
        assert "Choose 2 columns of a.csv" in matching.set(source_columns=columns).refusal
    matching.set(source_columns=["x", "y"]).upload({"line.csv": OUTLINE.assign(y=OUTLINE["x"])}, 1)
    assert "line.csv are collinear" in matching.refusal
    assert "Right" not in matching.upload({"b.csv": 2 * OUTLINE}, 1).facts
    assert "There is no source yet" in matching.click("Remove").refusal


def test_how_a_file_is_read_can_be_changed_and_is_reproduced(visit):
    text = POINTS.set_axis(["Длина", "Высота"], axis=1).to_csv(index=False)
    lines = visit("Lines?source=upload").upload({"a.csv": text.encode("cp1251")})
    assert "not UTF-8" in lines.text()
    lines.set(encoding="windows-1251")
    assert list(lines.app.dataframe[0].value) == ["Длина", "Высота"] and lines.script_agrees()
    assert lines.facts["Clusters"] == "2" and "not UTF-8" not in lines.text()

    graphs = (
        visit("Graphs?graph=Your+own+file").upload({"a.csv": "who,whom\n@a,b\nb,c\nc,@a\n"}).set(header=1)
    )
    assert graphs.table("Result")["node"].tolist() == ["'@a", "b", "c"] and graphs.script_agrees()
    assert "leading apostrophe" in graphs.text()
