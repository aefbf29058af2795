import pandas as pd
import pytest

from hyperclust import sweep
from hyperclust.sweeps.claims import verdicts
from hyperclust.sweeps.experiments import EXPERIMENTS


def held(name, cells, **means):
    experiment = EXPERIMENTS[name]
    axis = list(experiment.swept)[-1]
    rows = [
        (method, cell, mean) for method, row in means.items() for cell, mean in zip(cells, row, strict=True)
    ]
    summary = pd.DataFrame(rows, columns=["method", axis, "mean"])
    return [verdict.held for verdict in verdicts(experiment.claims, summary, [axis])]


def test_verdicts_follow_the_numbers():
    assert held("sigma", [0.01, 0.1], affinity=[0.9, 0.85], game=[0.9, 0.6]) == [True]
    assert held("sigma", [0.01, 0.1], affinity=[0.9, 0.6], game=[0.9, 0.85]) == [False]
    assert held("noise", [0.01, 0.08], affinity=[0.9, 0.5], game=[0.9, 0.5], averaging=[0.7, 0.6]) == [
        False,
        True,
    ]
    assert held("noise", [0.01, 0.08], affinity=[0.9, 0.7], game=[0.9, 0.6], averaging=[0.7, 0.5]) == [
        True,
        False,
    ]
    assert held("outliers", [0, 90], affinity=[1, 0.9], game=[1, 0.9], averaging=[1, 0.6]) == [True]
    assert held("outliers", [0, 90], affinity=[1, 0.5], game=[1, 0.9], averaging=[1, 0.6]) == [False]
    assert held("epsilon", [1, 1 / 33], affinity=[0.8, 0.9], game=[0.81, 0.81]) == [True, True]
    assert held("epsilon", [1, 1 / 20], affinity=[0.7, 0.9], game=[0.81, 0.81]) == [False, False]
    assert held("sigma", [0.01, 0.1], affinity=[0.9, 0.85]) == []


@pytest.mark.parametrize(
    "name", [name for name, each in EXPERIMENTS.items() if each.title.startswith("Paper")]
)
def test_every_paper_preset_has_a_claim(name):
    assert EXPERIMENTS[name].claims


def test_the_refined_method_is_a_level_reference():
    table = sweep(sigma=[0.001, 0.3], methods=["refined", "tolerance"], trials=1).set_index("method")
    assert table.f["refined"].nunique() == 1 and table.f["refined"].min() > 0.85 > table.f["tolerance"].max()
