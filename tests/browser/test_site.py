import re

import pytest

from hyperclust.cli import main
from hyperclust.lessons.course import LESSONS, Dial

DRAWN = """chart => chart.data.filter(trace => trace.y && !trace.type?.includes('carpet'))
    .map(trace => [...trace.y].reduce((sum, y) => sum + y, 0) / (trace.y.length || 1))"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site") / "a new folder"
    with pytest.raises(SystemExit, match="0"):
        main(["lessons", "--output", str(folder)])
    return folder


def opened(browser, site, **screen):
    page, faults = browser.new_context(offline=True, **screen).new_page(), []
    page.on("pageerror", faults.append)
    page.on(
        "request",
        lambda request: request.url.startswith(("file:", "data:", "blob:")) or faults.append(request),
    )
    page.goto((site / "index.html").as_uri())
    page.wait_for_function(f"document.querySelectorAll('.js-plotly-plot').length === {len(LESSONS)}")
    return page, faults


def test_each_control_gives_the_apps_numbers_with_the_network_off(browser, site, visit):
    assert sum(path.stat().st_size for path in site.iterdir()) < 15e6
    (page, faults), chosen = opened(browser, site), {}
    for lesson in LESSONS:
        section, value = page.locator(f"#{lesson.name}"), lesson.control.options[-2]
        before = section.locator(".reading").inner_text()
        if isinstance(lesson.control, Dial):
            section.get_by_role("slider").press("End")
            section.get_by_role("slider").press("ArrowLeft")
        else:
            section.get_by_role("radio", name=value).check()
        chosen[lesson.name] = value
        assert section.locator(".reading").inner_text() != before
        assert section.locator("math[display=block]").count() and not re.search(
            r"[$\\&]", section.inner_text()
        )
    app = visit("Lessons?" + "&".join(f"{name}={value}" for name, value in chosen.items()))
    for name in chosen:
        reading = app.page.locator(f".st-key-reading_{name}").inner_text()
        assert page.locator(f"#{name} .reading").inner_text().split() == reading.split()
        drawn = page.locator(f"#{name} .js-plotly-plot").evaluate(DRAWN)
        assert drawn == pytest.approx(app.chart(f"figure_{name}").evaluate(DRAWN), abs=1e-4)
    with page.expect_download() as started:
        page.locator("#faces").get_by_role("button", name="PNG").click()
    assert started.value.suggested_filename == "lesson_faces.png" and not faults
    page.context.close()


def test_it_fits_a_phone_and_a_tap_picks_a_start(browser, site):
    page, faults = opened(
        browser, site, viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True
    )
    too_wide = "nodes => nodes.filter(node => node.scrollWidth > node.clientWidth + 2).length"
    assert not page.locator("html, .math.block, .card").evaluate_all(too_wide)
    dot = page.locator("#basins .xy .trace:has(.point:nth-child(9)) .point").nth(5)
    dot.scroll_into_view_if_needed()
    box = dot.bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.locator("#basins").get_by_text(f"From point {dot.evaluate('dot => dot.__data__.data')} ").wait_for(
        timeout=5_000
    )
    assert not faults
    page.context.close()


def test_someone_elses_page_is_not_overwritten(run_cli, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert (
        run_cli("lessons", "--output", tmp_path)[0]
        == 2
        == run_cli("lessons", "-o", tmp_path / "index.html")[0]
    )
    assert (tmp_path / "index.html").read_text() == "mine"
