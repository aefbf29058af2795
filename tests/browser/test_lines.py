import numpy as np

from hyperclust.datasets.points import make_lines


def frame_shown(visitor):
    return int(visitor.chart("player").evaluate("chart => chart._fullLayout.sliders[0].active"))


def press(visitor, label):
    visitor.chart("player").locator(".updatemenu-button", has_text=label).click()
    visitor.page.wait_for_timeout(300)


def test_sliders_leave_auto_and_only_the_button_leads_back(visit, tmp_path):
    lines = visit("Lines?seed=4")
    assert "auto: σ_d = 0.0" in lines.text()
    lines.slider("σ_d").press("ArrowRight")
    lines.settle().slider("ε").press("ArrowLeft")
    assert "auto:" not in lines.settle().text()
    assert "sigma=0.0" in lines.page.url and "ε 1/" in lines.page.locator(".st-key-move").inner_text()
    lines.slider("σ_d").press("Home")
    assert "sigma=0.001&" in lines.settle().share_link()
    lines.page.locator(".st-key-_auto_sigma button").click()
    assert "auto: σ_d" in lines.settle().text()

    for _ in range(5):  # Faster than the server answers.
        lines.slider("Outliers").press("ArrowRight", delay=120)
    assert "outliers=110" in lines.settle().settle().page.url

    saved = lines.download("Figure", tmp_path)
    offline = lines.page.context.browser.new_page(offline=True)
    offline.set_content(saved.read_text(encoding="utf-8"))
    assert offline.locator(".scatterlayer .point").count() == 200
    offline.close()


def test_the_player_steps_plays_pauses_and_starts_where_one_clicks(visit):
    lines = visit("Lines").preset("A poor start")
    assert "prior=poor" in lines.page.url
    for label, expected in [("Step", 1), ("Step", 2), ("Step", 3), ("Back", 2)]:
        press(lines, label)
        assert frame_shown(lines) == expected
    press(lines, "Play")
    lines.page.wait_for_function(
        "document.querySelector('.js-plotly-plot')._fullLayout.sliders[0].active > 4"
    )
    press(lines, "Pause")
    paused = frame_shown(lines)
    lines.page.wait_for_timeout(400)
    assert frame_shown(lines) == paused

    points = make_lines().points
    loneliest = np.sort(np.linalg.norm(points[:, None] - points, axis=2))[:, 1].argmax()
    lines.page.mouse.click(*lines.point_on_screen("player", *points[loneliest]))
    lines.page.wait_for_url(lambda url: f"start={loneliest}" in url)


def test_a_drawn_stroke_becomes_a_cluster_and_a_sprinkle_does_not(visit):
    lines = visit("Lines?source=draw&outliers=0")
    assert lines.draw((-0.9, -0.3), (0.9, -0.3)).fact("Clusters") == "3"
    lines.page.get_by_role("radio", name="outliers").click()
    assert lines.settle().draw((-0.9, 0.8), (-0.5, 0.5)).fact("Clusters") == "3"
    assert int(lines.fact("Ungrouped")) >= 20 and "+O-" in lines.share_link()


def test_quick_presses_that_leave_auto_end_at_one_value(visit):
    lines = visit("Lines?seed=1")
    for delay in (0, 30, 60, 100):
        for _ in range(2):
            lines.slider("σ_d").press("ArrowLeft", delay=delay)
        shown = lines.settle().page.get_by_test_id("stSliderThumbValue").first.inner_text()
        assert f"σ_d = {shown}" in lines.text() and f"sigma={shown}" in lines.page.url
        lines.page.get_by_role("button", name="auto").first.click()
        lines.settle()
