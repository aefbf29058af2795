import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from hyperclust.datasets.views import make_walls
from hyperclust.plots.photos import matches_figure, photo_view


@pytest.mark.parametrize("stacked", [False, True])
def test_each_end_of_a_match_is_drawn_on_its_own_photo(stacked):
    views = [photo_view(np.zeros((40, 60, 3))), photo_view(np.zeros((90, 30, 3)))]
    spec = matches_figure(np.array([[10.0, 20, 5, 70]]), np.array([0]), views, stacked=stacked, links=True)
    figure = go.Figure(spec)
    dots = figure.data[-1]
    places = [(x - i.x, y - i.y) for x, y, i in zip(dots.x, dots.y, figure.layout.images, strict=True)]
    assert np.allclose(places, [(10.5, 20.5), (5.5, 70.5)])


@pytest.mark.parametrize("matches", [np.empty((0, 4)), np.ones((9, 4)), np.arange(36.0).reshape(9, 4)])
def test_no_matches_repeated_ones_and_ones_on_a_line_are_drawn(matches):
    spec = matches_figure(matches, np.zeros(len(matches), int))
    assert sum(len(trace["x"]) for trace in spec["data"] if trace["mode"] == "markers") == 2 * len(matches)


def test_the_command_line_gives_each_plane_s_matrix_and_draws_both_views(run_cli, tmp_path):
    scene, table, plot = make_walls(2, seed=3), tmp_path / "matches.csv", tmp_path / "plot.html"
    pd.DataFrame(scene.points, columns=["x1", "y1", "x2", "y2"]).to_csv(table, index=False)
    status, out, _ = run_cli("cluster", str(table), "--affinity", "homography", "--json", "--plot", str(plot))
    clusters = json.loads(out)["clusters"]
    assert status == 0 and len(clusters) == 2 and "cluster 1 (" in plot.read_text()
    for cluster in clusters:
        rows = scene.points[cluster["members"]]
        moved = np.column_stack([rows[:, :2], np.ones(len(rows))]) @ np.transpose(cluster["model"]["matrix"])
        assert np.median(np.linalg.norm(moved[:, :2] / moved[:, 2:] - rows[:, 2:], axis=1)) < 1.5
