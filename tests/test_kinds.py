"""Every kind with generated scenes, and every compared method, works wherever its table is read."""

from io import StringIO

import numpy as np
import pandas as pd
import pytest

from hyperclust import AffinityClustering, sweep
from hyperclust.affinities.geometric import HeldOutAffinity
from hyperclust.affinities.registry import generated, kind_of
from hyperclust.datasets.points import make_scene
from hyperclust.methods import METHODS
from hyperclust.metrics import f_measure

SCENES = generated()


@pytest.fixture(params=SCENES.values())
def kind(request):
    return request.param


def test_with_nothing_told_it_comes_near_the_ceiling(kind):
    scenes = [make_scene(kind, 2, 80, 60, 0.005, seed=seed) for seed in range(10)]
    fits = [AffinityClustering(kind).fit(scene.points) for scene in scenes]
    gaps = [
        scene.ceiling() - f_measure(scene.labels, fit.labels_)
        for scene, fit in zip(scenes, fits, strict=True)
    ]
    assert sorted(gaps)[-2] < 0.04
    scene, fit = scenes[1], fits[1]
    assert (fit.predict(scene.points) == fit.labels_).mean() > 0.97
    for cluster in (each for each in fit.clusters_ if hasattr(each.model, "sketch")):
        drawn = cluster.model.sketch().curve
        drawn = drawn[np.isfinite(drawn).all(axis=1)]
        assert min(shape.distances(drawn).max() for shape in scene.models) < 0.02


@pytest.mark.parametrize("kind", [name for name in SCENES.values() if kind_of(name).make.dimension])
def test_d_vanishes_on_a_shape_and_grows_with_the_noise(kind):
    typical = []
    for noise in (0, 0.001):
        affinity = kind_of(kind).build(make_scene(kind, 1, 2_000, 0, noise).points)
        tuples = np.arange(300 * affinity.order).reshape(300, -1)
        d = np.sqrt(np.nan_to_num(affinity.squared_dissimilarities(tuples), nan=np.inf))
        is_held_out = isinstance(affinity, HeldOutAffinity)
        # Five points lie on several cylinders, and with noise perhaps on no ellipse.
        typical.append(np.quantile(d, 0.15) if is_held_out else np.sqrt(np.mean(d**2)))
    if is_held_out:
        assert typical[0] < 1e-6 and 1e-4 < typical[1] < 1e-2
        return
    # A tuple has one point more than fixes a model, so its k residuals share one degree of freedom.
    assert typical == pytest.approx([0, 0.001 / np.sqrt(affinity.order)], rel=0.2, abs=1e-6)


def test_outliers_alone_seldom_give_a_cluster(kind):
    scenes = (make_scene(kind, 0, 1, 150, 0, seed=seed) for seed in range(12))
    assert sum(len(AffinityClustering(kind).fit(scene.points).clusters_) for scene in scenes) <= 1


def test_the_command_line_agrees_with_python(kind, run_cli, tmp_path):
    points = make_scene(kind, 2, 60, 30, 0.005).points
    np.savetxt(tmp_path / "points.txt", points)
    status, output, _ = run_cli(
        "cluster", tmp_path / "points.txt", "--affinity", kind, "--plot", tmp_path / "a.html"
    )
    assert not status and (tmp_path / "a.html").exists()
    assert (
        pd.read_csv(StringIO(output)).cluster.tolist()
        == AffinityClustering(kind).fit_predict(points).tolist()
    )


@pytest.mark.parametrize("task", SCENES)
def test_every_method_sweeps_it(task):
    scene = {"count": 1, "points": 25, "outliers": 5, "noise": 0.002, "sigma": 0.006, "epsilon": 1 / 24}
    scene |= {"sigma": 0.2} if task == "blobs" else {}
    results = sweep(task, **scene, methods=list(METHODS), trials=1, count_given=True, n_jobs=1)
    assert results.method.tolist() == list(METHODS) and results.f.notna().all()
    assert results.set_index("method").f[["refined", "affinity"]].min() > 0.93
