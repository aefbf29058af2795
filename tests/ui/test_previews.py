"""A preview shows what the script will, and changes nothing."""

import numpy as np
import pandas as pd
import pytest

from hyperclust import AffinityClustering
from hyperclust.datasets.points import make_lines
from hyperclust.metrics import f_measure

MOVES = [
    ("Home", "outliers", 100),
    ("Lines", "sigma", "0.05"),
    ("Lines?view=Convergence&dynamics=race&points=12&outliers=10", "epsilon", "1/8"),
    ("Lines?view=Triplet", "noise", 0.02),
    ("Lines?source=draw", "outliers", 20),
    ("Faces", "angle", 30),
    ("Faces?view=Basis", "right", -40),
    ("Matching", "clutter", 3),
    ("Graphs", "between", 0.06),
    ("Graphs?view=Flow", "lambda", "3"),
    ("Graphs?view=Dense submatrix", "blocks", 2),
    ("Photos?find=planes&views=generate&count=1", "noise", 1.0),
]


@pytest.mark.parametrize(("link", "key", "value"), MOVES)
def test_a_preview_is_what_the_script_then_shows(visit, caplog, link, key, value):
    visitor = visit(link)
    before = visitor.parts
    caplog.clear()
    previewed = visitor.preview(key=key, to=value, default=None)
    assert not caplog.records, "the preview called Streamlit"
    assert visitor.run().parts == before
    after = visitor.set(**{key: value}).parts
    assert previewed["shown"] == {
        key: data for key, data in after.items() if not key.startswith(("_page", "_saving"))
    }
    assert after != before and not previewed["refusal"]


def test_a_lessons_preview_runs_that_lesson_alone(visit):
    shown = visit("Lessons").preview("cap", key="cap", to=21, default=None)["shown"]
    assert set(shown) == {"slider_cap", "reading_cap", "figure_cap"} and "1/21" in str(shown["figure_cap"])


def test_a_preview_names_a_refusal_and_an_action_is_carried_out_once(visit):
    lines = visit("Lines?tool=add")
    assert "infeasible" in lines.preview(key="epsilon", to="1/400", default="auto")["refusal"]
    assert len(lines.gesture("main", [[0.5, -0.5]]).run().run().table()) == 151


def test_heavy_data_waits_for_the_release(visit):
    def upload(n):
        table = pd.DataFrame(make_lines(2, n // 4, n // 2).points, columns=["x", "y"])
        return lines.upload({f"{n}.csv": table})

    lines = visit("Lines?source=upload")
    assert upload(6_000).visitor.is_heavy and not lines.parts["slider_sigma"]["curve"]
    assert not upload(200).visitor.is_heavy and lines.parts["slider_sigma"]["curve"]["measure"] == "count"


def test_a_curve_is_f_at_each_stop_and_outlasts_its_own_slider_only(visit):
    lines, scene = visit("Lines?epsilon=1/12"), make_lines()
    scenes = [lines.parts[f"slider_{key}"]["curve"]["scene"] for key in ("sigma", "epsilon")]
    for sigma in (0.004, 0.03):
        labels = AffinityClustering("line", sigma=sigma, epsilon=1 / 12).fit_predict(scene.points)
        assert lines.visitor.curves["sigma"][1](str(sigma)) == f_measure(scene.labels, labels)
    lines.set(sigma="0.05")
    assert lines.parts["slider_sigma"]["curve"]["scene"] == scenes[0]
    assert lines.parts["slider_epsilon"]["curve"]["scene"] != scenes[1]


def test_without_a_truth_a_cluster_keeps_its_colour_when_its_number_changes(visit):
    scene = make_lines(3, [15, 150, 25], 30, [0.001, 0.015, 0.001], seed=4)
    lines = visit("Lines?source=upload").upload({"a.csv": pd.DataFrame(scene.points, columns=["x", "y"])})
    seen, numbers = set(), set()
    for sigma in ("auto", "0.003", "0.00001", "0.02", "0.08", "auto"):
        for trace in lines.set(sigma=sigma).figures[0]["data"]:
            if trace.get("name", "").startswith("cluster"):
                line = np.bincount(scene.labels[np.subtract(trace["customdata"], 2)] + 1).argmax()
                seen.add((line, trace["marker"]["color"]))
                numbers.add((line, trace["name"].split()[1]))
    assert len(seen) == len({tint for _, tint in seen}) == 3 < len(numbers)
