import json
import re
from io import BytesIO

import numpy as np
import pandas as pd
import pytest

from hyperclust import AffinityClustering
from hyperclust.affinities.registry import generated
from hyperclust.datasets.points import make_lines
from hyperclust.plots.theme import colour
from hyperclust.solver import replicator
from hyperclust.ui.lines.presets import PRESETS
from hyperclust.ui.sensitivity.inputs import OWN

SCENE = make_lines(3, 25, 40, 0.005, seed=2)
TABLE = pd.DataFrame(SCENE.points, columns=["x", "y"])


def details(lines):
    lines.app.session_state["_details"] = True
    return lines.run().app.table[0].value


@pytest.mark.parametrize(
    ("preset", "clusters"),
    [("Mostly outliers", 3), ("Pure noise", 0), ("Cores only", 3), ("Circles", 3), ("Planes", 3)],
)
def test_a_preset_makes_its_point(visit, preset, clusters):
    lines = visit("Lines?seed=9").set(_preset=preset)
    assert lines.facts["Clusters"] == str(clusters)
    assert PRESETS[preset].point in lines.text()


def test_a_preset_leaves_the_tab_that_the_last_one_opened(visit):
    lines = visit("Lines").set(_preset="A poor start")
    assert int(lines.facts["Added"]) > 0
    assert lines.set(_preset="Cores only").facts["Clusters"] == "3"
    assert "refinement added" not in lines.text()
    assert "refinement added" in lines.set(refine=True).text()


def test_on_auto_the_baselines_get_the_tolerance_of_the_papers_method(visit):
    plain = AffinityClustering("line", refine=False).fit(make_lines().points)
    assert visit("Lines?view=Comparison").table("Scores")["sigma"][1:4].tolist() == pytest.approx(
        [plain.sigma_] * 3
    )


def test_the_failure_preset_fails(visit):
    assert float(visit("Lines").set(_preset="Failure: drowned lines").facts["F against the truth"]) < 0.4


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("sigma=-1", "σ_d above 0"),
        ("sigma=nan", "σ_d above 0"),
        ("epsilon=1/0", "to 1)"),
        ("epsilon=1/400", "infeasible"),
        ("epsilon=1e-320", "ε"),
        ("outliers=1000000000", "from 0 to 1000"),
        ("seed=inf", "a whole number"),
        ("shape=spirals", "one of lines, circles, "),
        ("count=0&outliers=0", "It takes 3 to vote, and the data has only 0 points."),
        ("source=draw&strokes=L1_nan", "not a stroke"),
        ("view=Convergence&start=999", "from 0 to 149"),
        ("shape=planes&source=draw", "one of generate, upload"),
    ],
)
def test_a_bad_link_gets_a_message(visit, query, cause):
    assert cause in visit(f"Lines?{query}").text()


@pytest.mark.parametrize("view", ["Convergence", "Maxima", "Comparison"])
@pytest.mark.parametrize("scene", ["count=0", "sigma=1e-30", "epsilon=1"])
def test_every_view_draws_at_the_extremes(visit, view, scene):
    assert visit(f"Lines?view={view}&points=12&outliers=20&{scene}").figures


def test_a_visitors_cache_is_bounded(visit):
    lines = visit("Lines")
    for seed in range(1, 6):
        lines.set(seed=seed)
    assert len(lines.visitor.results["fit"]) == 3


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_truth_chooses_a_clusters_colour_and_never_its_number(visit, seed):
    lines = visit(f"Lines?seed={seed}")
    result, entries = (
        lines.table(),
        [t for t in lines.figures[0]["data"] if t.get("name", "").startswith("cluster")],
    )
    assert len(entries) == 3
    for label, entry in enumerate(entries):
        members = result[result["cluster"] == label]
        assert (entry["name"], sorted(entry["customdata"])) == (
            f"cluster {label} ({len(members)})",
            list(members.index),
        )
        assert entry["marker"]["color"] == colour(members["label"].mode()[0])


def test_each_clusters_numbers_agree_with_the_legend_and_its_model_is_exact(visit):
    lines = visit("Lines")
    shown, fit = details(lines), AffinityClustering("line").fit(make_lines().points)
    assert shown["size"].astype(int).tolist() == np.bincount(fit.labels_ + 1)[1:].tolist()
    assert (shown["size"].astype(int) + shown["shared"].astype(int)).tolist() == [
        len(c.members) for c in fit.clusters_
    ]
    assert "the others count it as shared" in lines.text() and "refinement may drop some" in lines.text()
    assert shown["direction"][0] == "({:.10g}, {:.10g})".format(*fit.clusters_[0].model.direction)
    assert json.loads(lines.download("Models"))[2]["point"] == fit.clusters_[2].model.point.tolist()


def test_rows_are_numbered_as_in_the_sheet(visit):
    holed = TABLE.copy()
    holed.loc[[2, 5], "x"] = None
    holed = holed.set_axis(["east", "north"], axis=1).assign(temp=0.5).reset_index(names="Point ID")
    holed.to_excel(sheet := BytesIO(), startrow=2, index=False)
    lines = visit("Lines?source=upload").upload({"survey.xlsx": sheet.getvalue()})
    for trace in (trace for trace in lines.figures[0]["data"] if "customdata" in trace):
        assert trace["y"] == pytest.approx(TABLE["y"][np.subtract(trace["customdata"], 4)].tolist())
    assert lines.facts["Incomplete rows"] == "2"

    played = visit("Lines?source=upload&view=Convergence&start=18").upload({"survey.xlsx": sheet.getvalue()})
    (start,) = (trace for trace in played.figures[0]["data"] if trace.get("name") == "start")
    assert start["y"] == pytest.approx([TABLE["y"][14]])
    gains, loses = played.table().loc[1, ["gains", "loses"]]
    assert any(
        re.match(rf"step 1 of .* from {loses:.0f} to {gains:.0f}$", beat["caption"])
        for beat in played.figures[0]["script"]["beats"]
    )
    assert "Row 6 holds no point" in played.set(start=6).text()


def test_outliers_labelled_zero_are_pointed_out_and_can_be_declared(visit):
    lines = visit("Lines?source=upload").upload({"mine.csv": TABLE.assign(label=SCENE.labels + 1)})
    promised = re.search(r"rows labelled 0 as a true cluster.* F is (\d\.\d\d)", lines.text())[1]
    assert float(lines.facts["F against the truth"]) < 0.8 < 0.9 < float(promised)
    assert lines.set(outlier="0").facts["F against the truth"] == promised
    assert not lines.app.warning


def test_undo_takes_back_a_clear(visit):
    lines = visit("Lines?source=draw&outliers=0").click("Clear")
    assert lines.figures and "Drag on the picture to draw some" in lines.text()
    assert lines.click("Undo").facts["Clusters"] == "2"
    assert lines.click("Undo").facts["Clusters"] == "1"


def test_the_band_f_and_an_empty_result_are_explained(visit):
    lines = visit("Lines")
    assert "The band round each line reaches σ_d" in lines.text() and "F runs from 0 to 1" in lines.text()
    assert "tuple" not in lines.parts["slider_sigma"]["help"]
    assert "σ_d is far below the noise" in visit("Lines?sigma=0.0005").text()


def test_a_cap_that_leaves_no_cluster_is_named_as_the_cause(visit, monkeypatch):
    real = AffinityClustering.fit

    def fit(self, points):
        real(self, points)
        if self.epsilon != "auto":
            self.clusters_, self.labels_ = [], np.full(len(points), -1)
        return self

    monkeypatch.setattr(AffinityClustering, "fit", fit)
    assert "ε asks for at least 80 points in each" in visit("Lines?epsilon=1/80").text()


def test_once_off_auto_no_stop_of_the_slider_leads_back(visit):
    lines = visit("Lines").set(sigma="0.02")
    assert "auto" not in lines.parts["slider_sigma"]["stops"]
    assert lines.set(sigma="auto").link["sigma"] == "auto"


@pytest.mark.parametrize("page", ["Lines", "Faces", "Matching"])
def test_a_move_of_sigma_or_epsilon_says_what_it_did(visit, page):
    visitor = visit(page)
    before = visitor.figures
    assert "→ 1/5:" in visitor.set(epsilon="1/5").text() and visitor.figures != before
    smallest = visitor.parts["slider_sigma"]["stops"][0]
    assert " left" in visitor.set(sigma=smallest).text()


def test_the_game_never_falls_and_what_it_ignores_is_switched_off(visit, monkeypatch):
    # As on a large scene, its first steps then estimate f from samples.
    monkeypatch.setattr(replicator, "can_tabulate", lambda affinity, count: count < 45)
    lines = visit("Lines?shape=circles&points=15&outliers=15&view=Convergence&dynamics=game")
    assert "sampled tuples" in lines.text()
    assert lines.table()["f"].is_monotonic_increasing
    app = lines.app
    assert app.button_group(key="prior").disabled and app.number_input(key="start").disabled
    assert lines.parts["slider_epsilon"]["isIdle"] and not lines.parts["slider_sigma"]["isIdle"]


def test_the_star_gives_its_five_lines(visit, data_dir):
    lines = visit("Lines?source=upload").upload(
        {"star.csv": (data_dir / "points/star5_s00075_o50.csv").read_bytes()}
    )
    assert lines.facts["Clusters"] == "5" and float(lines.facts["F against the truth"]) > 0.88


@pytest.mark.parametrize("shape", generated())
def test_every_kind_with_scenes_is_found_drawn_and_reproduced(visit, shape):
    lines = visit(f"Lines?shape={shape}&count=2&points=50&noise=0.005")
    assert lines.facts["Clusters"] == "2" and float(lines.facts["F against the truth"]) > 0.9
    assert lines.figures and lines.script_agrees()


def test_a_move_among_no_clusters_claims_no_effect(visit):
    assert "0.02 → 0.03: nothing changed." in visit("Lines?count=0&sigma=0.02").set(sigma="0.03").text()


def test_a_sweep_of_the_same_file_points_out_its_outliers_too(visit):
    sweep = visit("Sensitivity?task=" + OWN + "&trials=1&own_sigma_steps=2&game=false&affinity=false")
    sweep.upload({"mine.csv": TABLE.assign(label=SCENE.labels + 1)})
    assert "rows labelled 0 as a true cluster" in sweep.text()
    assert "rows labelled 0" not in sweep.set(outlier="0").text()
