"""Back, the menu, a restart and a departure."""

import time

import numpy as np
import pandas as pd

from benchmarks import driver
from hyperclust.datasets.points import make_lines


def entries(visitor):
    return visitor.page.evaluate("history.length")


def test_each_click_is_one_step_back_and_an_upload_survives_them_all(visit, tmp_path):
    pd.DataFrame(make_lines(2).points, columns=["<b>east</b>", "north"]).to_csv(
        tmp_path / "a.csv", index=False
    )
    visitor = visit("?outliers=100")
    pictured, start = visitor.chart("main").evaluate("chart => chart.data.map(t => t.name)"), entries(visitor)
    visitor.page.get_by_role("button", name="Explore it").click()
    visitor.page.get_by_role("tab", name="Maxima").wait_for()
    names = visitor.settle().chart("main").evaluate("chart => chart.data.map(t => t.name)")
    assert {name for name in pictured if name} <= set(names) and entries(visitor) == start + 1

    visitor.page.get_by_role("radio", name="upload").click()
    visitor.settle().upload(tmp_path / "a.csv").slider("σ_d").press("ArrowRight")
    assert visitor.settle().chart("main").locator(".xtitle").text_content() == "<b>east</b>"
    mine = visitor.facts(), visitor.share_link()
    visitor.preset("A poor start").page.get_by_role("link", name="Faces").click()
    visitor.page.get_by_role("tab", name="Basis").wait_for()
    assert "sigma=auto" in visitor.settle().share_link() and entries(visitor) == start + 4
    assert "Steps" in visitor.back().facts()
    assert (visitor.back().facts(), visitor.share_link()) == mine

    visitor.page.get_by_role("link", name="Graphs").click()
    visitor.chart("cuts").wait_for()
    visitor.settle().view("Dense submatrix").page.get_by_role("link", name="Lines").click()
    visitor.chart("main").wait_for()
    assert (visitor.settle().facts(), visitor.share_link()) == mine and "source=upload" in visitor.page.url
    assert entries(visitor) == start + 5


def test_a_tab_outlives_a_restart_and_a_departed_visitors_file_is_freed(browser, tmp_path):
    with driver.serve() as address:
        lines = driver.Visitor(browser, address).open("Lines?source=draw&outliers=0")
        before = lines.download("Result", tmp_path).read_text()
    with driver.serve(int(address.rpartition(":")[2]), STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="2"):
        lines.page.locator(
            "[data-test-connection-state=CONNECTED][data-test-script-state=running]"
        ).wait_for()
        assert lines.settle().download("Result", tmp_path).read_text() == before
        assert lines.draw((-0.9, -0.3), (0.9, -0.3)).fact("Clusters") == "3"

        np.save(tmp_path / "large.npy", np.zeros((10, 1000, 1000)))  # 80 MB, and refused as no table.
        assert (
            "large.npy: It must hold" in lines.go("Lines?source=upload").upload(tmp_path / "large.npy").text()
        )
        server = driver.server_process()
        holding, deadline = server.memory_info().rss, time.monotonic() + 15
        lines.page.close()
        while server.memory_info().rss > holding - 70e6:
            assert time.monotonic() < deadline
            time.sleep(0.2)
