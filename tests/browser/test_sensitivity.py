OURS = "refined=false&game=false&averaging=false"
MAP = (
    f"Sensitivity?{OURS}&trials=1&first_seed=5&lines_against=1/ε&lines_outliers=45&lines_sigma_from=0.01"
    "&lines_sigma_to=0.09&lines_sigma_steps=3&lines_epsilon_from=12&lines_epsilon_to=27&lines_epsilon_steps=2"
)


def test_a_click_on_a_cell_opens_that_very_scene_and_back_returns_to_the_sweep(visit):
    visitor = visit(MAP)
    scores = visitor.chart("sweep").evaluate("chart => chart._fullData[0].z")
    assert abs(scores[0][0] - scores[1][0]) > 0.02
    link, entries = visitor.share_link(), visitor.page.evaluate("history.length")
    visitor.page.mouse.click(*visitor.point_on_screen("sweep", 0.3, -0.2))
    visitor.chart("main").wait_for()
    assert visitor.settle().fact("F against the truth") == f"{scores[0][0]:.2f}"
    assert {"sigma=0.01", "epsilon=1%2F12", "outliers=45", "seed=5"} <= set(visitor.share_link().split("&"))
    assert visitor.page.evaluate("history.length") == entries + 1
    assert visitor.back().share_link() == link
    assert visitor.chart("sweep").evaluate("chart => chart._fullData[0].z") == scores

    strip = visitor.chart("strip")
    colours = "chart => Array.from(chart._fullData[0].marker.color)"
    before = strip.evaluate(colours)
    strip.locator(".slider-rail-touch-rect").click(position={"x": 3, "y": 10}, force=True)
    strip.get_by_text("σ_d = 0.01, 1/ε = 27").first.wait_for()
    visitor.page.wait_for_timeout(200)
    assert strip.evaluate(colours) != before

    visitor.go(
        f"Sensitivity?{OURS}&task=matching&tell=true&trials=1&matching_sigma_steps=2&matching_sigma_from=0.01"
    )
    (x, *_), (f, *_) = visitor.chart("sweep").evaluate("chart => [chart.data[1].x, chart.data[1].y]")
    visitor.page.mouse.click(*visitor.point_on_screen("sweep", x, f))
    visitor.chart("compare_1").wait_for()
    assert "told=true" in visitor.settle().page.url
    assert f"F {f:.2f}" in visitor.text().partition("The paper's method")[2].partition("Clustering game")[0]


def test_a_long_sweep_shows_results_as_they_arrive_stops_and_takes_clicks(visit):
    visitor = visit(f"Sensitivity?{OURS}&trials=1&lines_sigma_steps=2")
    visitor.go("Sensitivity?trials=50&lines_sigma_steps=25", wait=False)
    live = visitor.page.locator("[class*=st-key-so_far] .js-plotly-plot").first
    live.wait_for()
    visitor.page.get_by_role("button", name="Stop").last.click()
    visitor.page.get_by_role("button", name="Resume").wait_for()
    assert "of 3,800 runs" in visitor.settle().text() and "unfinished" in visitor.text()
    place = visitor.point_on_screen(
        "sweep", *visitor.chart("sweep").evaluate("c => [c.data[4].x[0], c.data[4].y[0]]")
    )
    visitor.page.get_by_role("button", name="Resume").click()
    live.wait_for()
    visitor.page.mouse.click(*place)
    visitor.page.wait_for_url("**/Lines?**")
