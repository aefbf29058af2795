import io

import pandas as pd
from playwright.sync_api import expect

from benchmarks.driver import run_script
from hyperclust.lessons.course import LESSONS


def lesson(visitor, name):
    return visitor.page.locator(f".st-key-lesson_{name}")


def alerts(visitor):
    return visitor.page.get_by_test_id("stAlert").all_inner_texts()


def save(visitor, name, label, folder):
    lesson(visitor, name).get_by_role("button", name="Share or save").click()
    path = visitor.download(label, folder)
    visitor.page.keyboard.press("Escape")
    visitor.page.get_by_test_id("stPopoverBody").wait_for(state="hidden")
    return path


def test_a_control_redraws_only_its_lesson_and_the_state_can_be_shared_and_saved(visit, tmp_path):
    visitor = visit("Lessons?cap=20")
    page = visitor.page
    assert page.locator(".js-plotly-plot").count() == len(LESSONS)
    assert not page.locator(".katex-error").count()
    assert all(lesson(visitor, each.name).locator(".katex-display").count() for each in LESSONS)

    page.locator(".js-plotly-plot").evaluate_all("""charts => {
        window.touched = new Set();
        for (const chart of charts)
            chart.on('plotly_afterplot', () =>
                touched.add(chart.closest('[class*=st-key-lesson_]').className.match(/lesson_(\\w+)/)[1]));
    }""")
    visitor.slider("Smallest cluster").press("ArrowRight")
    page.get_by_text("cap ε = 1/21").wait_for()
    visitor.settle()
    assert page.evaluate("[...window.touched]") == ["cap"]
    assert "cap=21" in page.url
    assert not alerts(visitor)

    result = pd.read_csv(save(visitor, "cap", "Result", tmp_path))
    script = save(visitor, "cap", "Script", tmp_path)
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(run_script(script.read_text(), tmp_path))), result)
    assert (result.weight > 0).sum() >= 21

    onward = lesson(visitor, "failures").get_by_test_id("stPageLink-NavLink")
    lesson(visitor, "failures").get_by_role("radio", name="Bent").click()
    visitor.settle()
    onward.click()
    visitor.chart("main").wait_for()
    assert "source=draw" in visitor.settle().page.url and not alerts(visitor)
    assert "cap ε = 1/21" in visitor.back().text() and "failures=Bent" in page.url
    expect(onward).to_be_in_viewport()

    lesson(visitor, "cap").get_by_role("button", name="Share or save").click()
    link = page.locator(".st-key-share_cap code").inner_text().removeprefix(f"{visitor.address}/")
    phone = visit(link, width=390, theme="dark")
    phone.page.wait_for_function(
        "Math.abs(document.getElementById('cap').getBoundingClientRect().top) < 200", timeout=9000
    )
    assert "cap ε = 1/21" in phone.text()
    too_wide = "nodes => nodes.filter(node => node.scrollWidth > node.clientWidth + 2).length"
    assert not phone.page.locator(".katex-display, [data-testid=stMain]").evaluate_all(too_wide)
