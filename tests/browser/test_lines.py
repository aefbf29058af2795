def test_sliders_leave_auto_and_only_the_button_leads_back(visit, tmp_path):
    lines = visit("Lines?seed=4")
    assert lines.slider("σ_d").get_attribute("aria-valuetext").startswith("auto, 0.0")
    lines.slider("σ_d").press("ArrowRight")
    lines.settle().slider("ε").press("ArrowLeft")
    assert not lines.settle().page.locator(".on-auto").count()
    assert "sigma=0.0" in lines.page.url and "ε 1/" in lines.page.locator(".st-key-move").inner_text()
    lines.slider("σ_d").press("Home")
    assert "sigma=0.001&" in lines.settle().share_link()
    lines.page.locator(".st-key-slider_sigma button").click()
    assert lines.settle().slider("σ_d").get_attribute("aria-valuetext").startswith("auto, 0.0")
    assert "sigma" not in lines.page.url

    for _ in range(5):  # Faster than the server answers.
        lines.slider("Outliers").press("ArrowRight", delay=120)
    assert "outliers=110" in lines.settle().settle().page.url

    saved = lines.download("Figure", tmp_path)
    offline = lines.page.context.browser.new_page(offline=True)
    offline.set_content(saved.read_text(encoding="utf-8"))
    assert offline.locator(".scatterlayer .point").count() == 200
    offline.close()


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
        shown = lines.settle().page.locator(".st-key-slider_sigma output").inner_text()
        assert f"σd = {shown}" in lines.text().replace("\u200b", "") and f"sigma={shown}" in lines.page.url
        lines.page.get_by_role("button", name="auto").first.click()
        lines.settle()
