"""Editing points, picking a triplet and moving the lamp."""

import numpy as np
import pytest

from hyperclust.datasets.faces import make_face, make_faces
from hyperclust.datasets.points import make_lines
from hyperclust.datasets.relighting import light_mix


def serial_at(visitor, chart, point):
    serials, points = visitor.parts[chart]["pointer"]["points"]
    return serials[np.linalg.norm(np.subtract(points, point), axis=1).argmin()]


def places(visitor):
    return set(map(tuple, visitor.table("Data")[["x", "y"]].round(9).to_numpy().tolist()))


def test_edits_stay_with_their_points_as_the_scene_changes_and_are_reproduced(visit):
    lines, scene = visit("Lines?tool=move"), make_lines()
    moved, erased = scene.points[scene.labels == 0][0], scene.points[scene.labels == -1][0]
    lines.gesture("main", [[0.9, -0.9]], [serial_at(lines, "main", moved)])
    lines.set(tool="erase").gesture("main", [[0, 0]], [serial_at(lines, "main", erased)])
    on_line = scene.models[1].centre.round(3)
    lines.set(tool="add").gesture("main", [[5, 5], on_line.tolist()])
    for outliers in (60, 200):
        whole = set(map(tuple, make_lines(n_outliers=outliers).points.round(9).tolist()))
        gone = {tuple(point.round(9).tolist()) for point in (moved, erased)}
        assert places(lines.set(outliers=outliers)) == whole - gone | {(0.9, -0.9), tuple(on_line.tolist())}
    truth = lines.table("Data").set_index(["x", "y"])["label"]
    assert (truth[0.9, -0.9], truth[tuple(on_line)]) == (-1, 1) and lines.script_agrees()
    assert len(places(lines.click("Clear")) - whole) == 0 and len(places(lines.click("Undo")) - whole) == 2
    assert len(places(lines.click("Undo")) - whole) == 1
    link, shown = lines.link, places(lines)
    assert places(visit("Lines", **link)) == shown


def test_a_look_at_another_source_keeps_the_edits_and_a_bad_edit_is_named(visit):
    assert visit("Lines?edits=3+4").set(source="draw").set(source="generate").link["edits"] == "3 4"
    for edits in ("3_1", "3_1_99999", "-4", "x"):
        assert "not an edit" in visit(f"Lines?edits={edits}").text()


def test_an_emptied_scene_can_be_filled_by_hand(visit):
    lines = visit("Lines?count=0&outliers=0&tool=add")
    for x in np.linspace(-0.9, 0.9, 10):
        lines.gesture("main", [[x, x / 2]])
    assert (lines.facts["Clusters"], lines.facts["Ungrouped"]) == ("1", "0")


def test_two_picks_weigh_every_point_and_a_third_is_worked_out(visit):
    lines, points = visit("Lines?view=Triplet&sigma=0.2"), make_lines().points
    for row in (5, 17):
        lines.gesture("tuples", touched=[serial_at(lines, "tuples", points[row])])

    def misses(row):
        centred = points[[5, 17, row]] - points[[5, 17, row]].mean(axis=0)
        return abs(centred @ np.linalg.svd(centred)[2][1])

    expected = [np.exp(-((misses(row).mean() / 0.2) ** 2)) * (row not in (5, 17)) for row in range(150)]
    assert lines.table()["w"].tolist() == pytest.approx(expected)
    dots = lines.figures[0]["data"][0]
    assert dots["marker"]["color"] == pytest.approx(np.take(expected, dots["customdata"]), abs=1e-4)
    lines.gesture("tuples", touched=[serial_at(lines, "tuples", points[40])])
    assert f"({' + '.join(f'{miss:.3g}' for miss in misses(40))}) / 3" in lines.text()
    assert (lines.facts["Picked"], lines.facts["w"]) == ("5, 17, 40", f"{expected[40]:.3f}")
    assert lines.gesture("tuples", touched=[serial_at(lines, "tuples", points[9])]).facts["Picked"] == "9"


@pytest.mark.parametrize("person", range(4))
def test_a_relit_face_is_nearest_to_that_person_under_that_light(person):
    images = make_faces(4, 12, 0, seed=3).images[12 * person :][:12]
    basis = np.linalg.svd(images.reshape(12, -1), full_matrices=False)[2][:3]
    lamps = [(0, 0), (40, 0), (-40, 0), (0, 40), (0, -40)]
    lights = np.sin(np.radians(lamps)) * [1, -1]
    truths = [
        make_face(3, 0, person).lit(np.append(light, np.sqrt(1 - light @ light))).ravel() for light in lights
    ]
    for place, lamp in enumerate(lamps):
        likeness = np.corrcoef([light_mix(basis, images, *lamp) @ basis, *truths])[0, 1:]
        assert likeness.argmax() == place and likeness[place] > 0.93
