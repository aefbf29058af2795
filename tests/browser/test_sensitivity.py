import io
import subprocess
import sys

import pandas as pd

from hyperclust.datasets.points import make_lines

OURS = "refined=false&game=false&averaging=false"
MAP = (
    f"Sensitivity?{OURS}&trials=1&first_seed=5&lines_against=1/ε&lines_outliers=45&lines_sigma_from=0.01"
    "&lines_sigma_to=0.09&lines_sigma_steps=3&lines_epsilon_from=12&lines_epsilon_to=27&lines_epsilon_steps=2"
)


def test_a_click_on_a_cell_opens_that_very_scene(visit):
    visitor = visit(MAP)
    scores = visitor.chart("sweep").evaluate("chart => chart._fullData[0].z")
    assert abs(scores[0][0] - scores[1][0]) > 0.02
    x, y = visitor.point_on_screen("sweep", 0.3, -0.2)
    visitor.page.mouse.move(x, y)
    visitor.page.wait_for_timeout(200)
    visitor.page.mouse.click(x, y)
    visitor.page.wait_for_url("**/Lines?**")
    visitor.chart("main").wait_for()
    assert visitor.settle().fact("F against the truth") == f"{scores[0][0]:.2f}"
    assert {"sigma=0.01", "epsilon=1%2F12", "outliers=45", "seed=5"} <= set(
        visitor.share_link().split("?")[1].split("&")
    )


def test_the_strip_scrubs_in_the_browser_and_the_script_gives_the_pages_table(visit, tmp_path):
    visitor = visit(MAP)
    strip = visitor.chart("strip")
    colours = "chart => Array.from(chart._fullData[0].marker.color)"
    before = strip.evaluate(colours)
    strip.locator(".slider-rail-touch-rect").click(position={"x": 3, "y": 10}, force=True)
    strip.get_by_text("σ_d = 0.01, 1/ε = 27").first.wait_for()
    visitor.page.wait_for_timeout(200)
    assert strip.evaluate(colours) != before

    printed = subprocess.run(
        [sys.executable, visitor.download("Script", tmp_path)], capture_output=True, check=True
    )
    pd.testing.assert_frame_equal(
        pd.read_csv(io.BytesIO(printed.stdout)), pd.read_csv(visitor.download("Result", tmp_path))
    )


def test_a_long_sweep_shows_results_as_they_arrive_and_stops(visit):
    visitor = visit("Sensitivity?task=own data")
    visitor.page.goto(f"{visitor.address}/Sensitivity?trials=50&lines_sigma_steps=25")
    visitor.page.locator("[class*=st-key-so_far] .js-plotly-plot").first.wait_for()
    visitor.page.get_by_role("button", name="Stop").last.click()
    visitor.page.get_by_role("button", name="Resume").wait_for()
    assert "of 3,800 runs" in visitor.settle().text()
    assert visitor.chart("sweep").is_visible()


def test_own_data_shows_stability_in_place_of_f(visit, tmp_path):
    pd.DataFrame(make_lines().points, columns=["x", "y"]).to_csv(tmp_path / "own.csv", index=False)
    visitor = visit("Sensitivity?task=own data&trials=1&game=false")
    visitor.upload(tmp_path / "own.csv").chart("sweep").wait_for()
    assert visitor.chart("sweep").locator(".ytitle").text_content() == "stability"
    visitor.page.get_by_text("clusters found", exact=True).click()
    counts = visitor.settle().chart("sweep").evaluate("chart => chart.data.find(t => t.name).y")
    assert counts.count(3) >= 3


def test_an_oversized_link_is_refused(visit):
    assert "the limit is 10,000" in visit("Sensitivity?trials=50&lines_against=noise").text()
