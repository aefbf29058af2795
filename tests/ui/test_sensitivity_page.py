import pandas as pd
import pytest

from hyperclust.datasets.points import make_lines
from hyperclust.sweeps.experiments import EXPERIMENTS
from hyperclust.ui.sensitivity import running
from hyperclust.ui.sensitivity.presets import PRESETS

QUICK = "Sensitivity?trials=1&game=false&averaging=false&lines_sigma_steps=3&own_sigma_steps=3"
POINTS = pd.DataFrame(make_lines(2, 20, 10).points, columns=["x", "y"])


def test_each_file_brings_its_own_range_of_sigma(visit):
    sweep = visit(f"{QUICK}&task=own+data")
    for scale in (1, 1000, 0.01):
        sweep.upload({"own.csv": scale * POINTS})
        boxes = [sweep.app.number_input(key=f"own_sigma_{end}").value for end in ("from", "to")]
        assert sweep.table()["sigma"].agg(["min", "max"]).tolist() == pytest.approx(boxes)
        assert 0.05 < boxes[1] / scale < 0.3
        sweep.set(own_sigma_to=boxes[1] / 2)
    assert sweep.figures[0]["layout"]["yaxis"]["title"]["text"] == "stability"


def test_a_finished_sweep_is_not_run_again(visit, monkeypatch):
    sweep = visit(QUICK)
    results = sweep.table()
    sweep.set(trials=2).open("Graphs")
    monkeypatch.setattr(running, "stream", None)
    assert sweep.open("Sensitivity").set(trials=1).table().equals(results)


def test_a_stopped_sweep_says_so_in_its_downloads(visit):
    sweep = visit(QUICK)
    (state,) = sweep.app.session_state["_sweeps"].values()
    state.stopped = True
    state.outcomes.popitem()
    assert "hold 5 of its 6 results" in sweep.run().text()
    assert sweep.file_name("Result") == "sweep_partial.csv" and sweep.table()["partial"].all()
    assert sweep.script_agrees()
    assert "partial" not in sweep.click("Resume").table()


def test_against_does_not_offer_what_is_across(visit):
    sweep = visit(f"{QUICK}&lines_against=noise&lines_noise_steps=2")
    assert "σ_d" not in sweep.app.selectbox(key="lines_against").options
    assert sweep.set(lines_across="noise").link["lines_against"] == "nothing"


def test_a_papers_preset_attributes_its_claims_and_leaves_the_verdict_to_the_means():
    papers = [each for each in EXPERIMENTS.values() if each.title.startswith("Paper")]
    assert all(each.claims and PRESETS[each.title].point.startswith("The paper claims:") for each in papers)


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("trials=50&lines_against=noise", "the limit is 10,000"),
        ("refined=false&affinity=false&game=false&averaging=false", "Switch on at least one method."),
    ],
)
def test_a_sweep_that_cannot_run_says_why(visit, query, reason):
    assert reason in visit(f"Sensitivity?{query}").refusal
