import io
import json
import sys
from types import ModuleType

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hyperclust import AffinityClustering, CliqueAveraging, ClusteringGame, sweep
from hyperclust.datasets.points import make_lines
from hyperclust.errors import InputError, TooLargeError
from hyperclust.metrics import f_measure
from hyperclust.plots.sweeps import sweep_figure
from hyperclust.sweeps import Span, running, summarize
from hyperclust.sweeps.plan import make_plan

SMALL = {
    "sigma": [0.02, 0.08],
    "epsilon": [1 / 8, 1 / 15],
    "points": 15,
    "outliers": 20,
    "trials": 3,
    "seed": 7,
}


@pytest.fixture(scope="module")
def results():
    return sweep("lines", count_given=True, n_jobs=1, **SMALL)


def test_every_row_is_what_the_estimator_gives_on_that_scene(results):
    assert len(results) == len(results.drop_duplicates(["method", "sigma", "epsilon", "trial"])) == 48
    for row in results.query("trial == 2").itertuples():
        scene, common = make_lines(3, 15, 20, seed=9), {"sigma": row.sigma, "n_clusters": 3}
        estimator = {
            "refined": AffinityClustering("line", n_clusters=3),
            "affinity": AffinityClustering("line", epsilon=row.epsilon, refine=False, **common),
            "game": ClusteringGame("line", **common),
            "averaging": CliqueAveraging("line", **common),
        }[row.method]
        assert (row.seed, row.f) == (9, f_measure(scene.labels, estimator.fit_predict(scene.points)))


def test_a_dask_cluster_gives_identical_results(results, monkeypatch):
    # Streamlit's tests leave the app as the main module, which a spawned worker would run.
    monkeypatch.setitem(sys.modules, "__main__", ModuleType("__main__"))
    distributed = pytest.importorskip("distributed")
    quiet = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=2, **quiet) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        remote = sweep("lines", count_given=True, **SMALL)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    pd.testing.assert_frame_equal(remote, results, check_exact=True)


def test_stopping_one_sweep_leaves_another_on_the_same_workers_whole(results, monkeypatch):
    monkeypatch.setattr(running, "_head_start", lambda task, waiting: ())
    parameters = {name: SMALL[name] for name in ("sigma", "epsilon", "points", "outliers")}
    plan = make_plan("lines", parameters, trials=3, seed=7, count_given=True)
    kept, stopped = running.stream(plan, 2), running.stream(make_plan("lines", {}, trials=10_000), 2)
    outcomes = dict([next(kept)])
    next(stopped)
    stopped.close()
    pd.testing.assert_frame_equal(plan.table(outcomes | dict(kept)), results, check_exact=True)


def test_the_interval_is_students_and_tuning_keeps_the_best_mean(results):
    summary = summarize(results)
    cell = "method == 'game' and sigma == 0.08 and epsilon == 0.125"
    scores = results.query(cell)["f"]
    expected = stats.t.interval(0.95, 2, scores.mean(), stats.sem(scores))
    np.testing.assert_allclose(summary.query(cell)[["low", "high"]].iloc[0], expected)
    best = summarize(results, best_of="sigma").set_index(["method", "epsilon"])["mean"]
    assert best.to_dict() == summary.groupby(["method", "epsilon"])["mean"].max().to_dict()


def test_figures_put_each_mean_in_its_place(results):
    means = results.query("method == 'affinity'").groupby(["epsilon", "sigma"], sort=False)["f"].mean()
    heat = [trace for trace in sweep_figure(results)["data"] if trace.get("type") == "heatmap"][1]
    np.testing.assert_allclose(heat["z"], [[means[e, s] for s in SMALL["sigma"]] for e in SMALL["epsilon"]])
    curves = sweep_figure(results, best_of="sigma")["data"]
    curve = next(trace for trace in curves if trace.get("name") == "The paper's method")
    assert curve["x"] == [8, 15]
    np.testing.assert_allclose(curve["y"], [means[e].max() for e in SMALL["epsilon"]])


def test_spans_step_by_ratio_by_size_and_evenly():
    spans = {"sigma": Span(0.01, 1, 3), "epsilon": Span(1 / 10, 1 / 30, 3), "outliers": Span(0, 2, 9)}
    values = make_plan("lines", spans).values
    assert [values[name] for name in spans] == [[0.01, 0.1, 1], [1 / 10, 1 / 20, 1 / 30], [0, 1, 2]]


def test_own_data_is_stable_at_the_right_scale_only():
    points = make_lines(seed=1).points
    table = summarize(sweep(points, sigma=[0.0005, 0.03], methods="game", trials=3), "stability")
    assert table["mean"][0] < 0.6 < 0.85 < table["mean"][1]
    refined = sweep(points, methods="refined", trials=1)
    assert refined["clusters"][0] == 3
    assert "f" not in refined


@pytest.mark.parametrize(
    ("task", "scene"),
    [
        ("circles", {"points": 20, "outliers": 5}),
        ("faces", {"count": 2, "outliers": 2}),
        ("matching", {"points": 10}),
    ],
)
def test_each_task_runs_all_its_methods(task, scene):
    table = sweep(task, noise=0.001, trials=1, **scene).set_index("method")
    assert ("averaging" in table.index) == (task != "matching")
    assert table["f"].between(0.3, 1).all()
    assert table["f"]["refined"] > 0.9


def test_a_refused_cell_is_noted_and_the_rest_are_run():
    table = sweep(epsilon=[1 / 20, 1 / 500], methods="affinity", trials=1)
    assert table["f"].isna().tolist() == [False, True]
    assert "infeasible" in table["note"][1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": "cubes"}, "task must be"),
        ({"sigma": [0.1, -1]}, "sigma must be"),
        ({"outliers": 2.5}, "whole number"),
        ({"noise": []}, "no values"),
        ({"sigam": 1}, "sigam does not apply"),
        ({"task": "matching", "methods": ["averaging"]}, "Choose methods"),
        ({"trials": 0}, "trials"),
        ({"epsilon": 1 / 500, "methods": "affinity"}, "infeasible"),
        ({"task": [[0, np.nan]]}, "missing value"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        sweep(**arguments)


def test_a_huge_sweep_is_refused():
    with pytest.raises(TooLargeError):
        sweep(trials=10**12)


def test_the_command_prints_the_same_table(results, run_cli, tmp_path):
    options = (
        "--sigma 0.02:0.08:2 --epsilon 1/8,1/15 --points 15 --outliers 20 --trials 3 --seed 7 --count-given"
    )
    status, out, _ = run_cli("sweep", *options.split(), "--plot", tmp_path / "map.html")
    assert status == 0
    np.testing.assert_allclose(pd.read_csv(io.StringIO(out))["f"], results["f"])
    assert "heatmap" in (tmp_path / "map.html").read_text(encoding="utf-8")


def test_the_command_takes_a_file_and_an_experiment(run_cli, tmp_path):
    pd.DataFrame(make_lines(seed=1).points, columns=["x", "y"]).to_csv(tmp_path / "own.csv")
    _, out, _ = run_cli(
        "sweep",
        tmp_path / "own.csv",
        *["--sigma", "auto", "--methods", "refined", "--trials", "2", "--summary", "--json"],
    )
    assert [row["mean"] > 0.9 for row in json.loads(out)] == [True]
    _, out, _ = run_cli("sweep", "--paper", "sigma", "--trials", 1, "--methods", "affinity")
    assert pd.read_csv(io.StringIO(out))["sigma"].iloc[[0, 7]].tolist() == [0.005, 0.14]
    status, _, err = run_cli("sweep", "--sigma", "1:2")
    assert (status, "FROM:TO:STEPS" in err) == (2, True)
