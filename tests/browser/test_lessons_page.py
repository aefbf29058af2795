import io
import subprocess
import sys

import numpy as np
import pandas as pd

from hyperclust.lessons import climbing
from hyperclust.ui.lessons.views import LESSONS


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

    # Streamlit marks as stale whatever a rerun is going to redraw.
    page.evaluate("""() => {
        window.touched = new Set();
        new MutationObserver(changes => changes.forEach(({target}) => {
            const key = target.closest('[class*=st-key-lesson_]')?.className.match(/lesson_(\\w+)/)[1];
            if (key) window.touched.add(key);
        })).observe(document.body, {subtree: true, attributeFilter: ['data-stale'], childList: true});
    }""")
    visitor.slider("Smallest cluster").press("ArrowRight")
    page.get_by_text("cap ε = 1/21").wait_for()
    visitor.settle()
    assert page.evaluate("[...window.touched]") == ["cap"]
    assert "cap=21" in page.url
    assert not alerts(visitor)

    result = pd.read_csv(save(visitor, "cap", "Result", tmp_path))
    script = save(visitor, "cap", "Script", tmp_path)
    printed = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, check=True).stdout
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(printed)), result)
    assert (result.weight > 0).sum() >= 21

    page.mouse.click(*visitor.point_on_screen("figure_basins", *climbing.THREE.points[8]))
    page.get_by_text("From point 8 the climb").wait_for()

    lesson(visitor, "cap").get_by_role("button", name="Share or save").click()
    link = page.locator(".st-key-share_cap code").inner_text().removeprefix(f"{visitor.address}/")
    phone = visit(link, width=390, theme="dark")
    phone.page.wait_for_function(
        "Math.abs(document.getElementById('cap').getBoundingClientRect().top) < 200", timeout=9000
    )
    assert "cap ε = 1/21" in phone.text()
    too_wide = "nodes => nodes.filter(node => node.scrollWidth > node.clientWidth + 2).length"
    assert not phone.page.locator(".katex-display, [data-testid=stMain]").evaluate_all(too_wide)


def test_every_link_opens_its_scene_without_a_warning(visit, tmp_path):
    visitor = visit("Lessons?failures=Bent&cap=999")
    assert ["cap = 999" in alert for alert in alerts(visitor)] == [True]
    links = visitor.page.get_by_test_id("stPageLink-NavLink")
    addresses = links.evaluate_all("links => links.map(link => link.href)")
    assert len(addresses) == len(LESSONS)

    links.last.click()
    visitor.chart("main").wait_for()
    assert not alerts(visitor.settle())
    wave = LESSONS[-1].experiment("Bent").data
    np.testing.assert_allclose(pd.read_csv(visitor.download("Data", tmp_path)), wave)

    for address in addresses[:-1]:
        visitor.open(address.removeprefix(f"{visitor.address}/"))
        assert visitor.page.locator(".js-plotly-plot").count(), address
        assert not alerts(visitor), address
        assert not visitor.page.get_by_test_id("stException").count(), address
