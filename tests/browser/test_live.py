"""Dragging: sliders, points and the lamp, with the view kept; and all of it on one screen."""

import json

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.driver import Visitor
from hyperclust import AffinityClustering
from hyperclust.datasets.points import make_lines
from hyperclust.metrics import f_measure

DRAWN = "chart => JSON.stringify([chart.data, chart.layout.images])"


@pytest.fixture(scope="module")
def projector(browser, server):
    visitor, errors = Visitor(browser, server, width=1280, height=720), []
    visitor.page.on("pageerror", lambda error: errors.append(error))
    yield visitor.open("")
    visitor.page.close()
    assert not errors


def slide(visitor, label, *shares):
    """Press on a slider and move to these shares of its track, without letting go."""
    box, mouse = visitor.slider(label).bounding_box(), visitor.page.mouse
    for place, share in enumerate(shares):
        mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        if not place:
            mouse.down()


def changed(chart, before):
    chart.page.wait_for_function(
        f"([chart, before]) => ({DRAWN})(chart) !== before", arg=[chart.element_handle(), before]
    )
    return chart.evaluate(DRAWN)


@pytest.mark.parametrize(
    ("page", "key", "label"),
    [
        ("Lines", "main", "σ_d"),
        ("Faces", "main", "Noise"),
        ("Matching", "main", "Noise"),
        ("Graphs", "cuts", "Outliers"),
    ],
)
def test_the_chart_follows_a_held_slider_and_ends_at_the_last_value(projector, page, key, label):
    chart = projector.go(page).chart(key)
    before, address = chart.evaluate(DRAWN), projector.page.url
    slide(projector, label, 0.3)
    changed(chart, before)
    assert projector.page.url == address
    expect(projector.page.get_by_test_id("stDownloadButton").first).to_have_css("pointer-events", "none")
    for share in (0.9, 0.5, 0.8, 0.25):  # Faster than the server answers.
        box = projector.slider(label).bounding_box()
        projector.page.mouse.move(box["x"] + share * box["width"], box["y"] + 8)
    projector.page.mouse.up()
    ended = projector.settle().facts(), chart.evaluate("chart => chart.data.map(trace => trace.x)")
    assert (
        projector.page.url != address
        and 0.2 < float(projector.slider(label).evaluate("s => s.value / s.max")) < 0.3
    )
    link = projector.share_link()
    projector.go("").go(link)
    assert (projector.facts(), chart.evaluate("chart => chart.data.map(trace => trace.x)")) == ended


def test_zoom_and_camera_are_kept_until_reset(projector):
    chart, ranges = projector.go("Lines").chart("main"), "chart => chart._fullLayout.yaxis.range"
    whole = chart.evaluate(ranges)
    zoomed = projector.draw((0, 0), (0.7, 0.5)).chart("main").evaluate(ranges)
    assert np.ptp(zoomed) < 0.3 * np.ptp(whole)
    before = chart.evaluate(DRAWN)
    slide(projector, "Noise", 0.4)
    changed(chart, before)
    assert chart.evaluate(ranges) == pytest.approx(zoomed, abs=0.005)
    projector.page.mouse.up()
    assert projector.settle().view("Triplet").view("Result").chart("main").evaluate(ranges) == pytest.approx(
        zoomed, abs=0.005
    )
    projector.page.get_by_role("button", name="Reset view").click()
    assert projector.settle().chart("main").evaluate(ranges) == pytest.approx(whole, abs=0.005)

    eye = "chart => Object.values(chart._fullLayout.scene._scene.getCamera().eye)"
    first, box = projector.go("Lines?shape=planes").chart("main").evaluate(eye), chart.bounding_box()
    projector.page.mouse.move(x := box["x"] + 300, y := box["y"] + 200)
    projector.page.mouse.down()
    projector.page.mouse.move(x + 120, y + 30, steps=4)
    projector.settle()  # The camera trails the mouse, and Plotly reports where it is on release.
    projector.page.mouse.up()
    turned = projector.settle().chart("main").evaluate(eye)
    projector.slider("Outliers").press("ArrowRight")
    assert projector.settle().chart("main").evaluate(eye) == pytest.approx(turned, abs=0.05) != first


def test_points_are_dragged_added_and_erased_and_the_fit_follows(projector, tmp_path):
    scene, mouse = make_lines(), projector.go("Lines?tool=move").page.mouse
    labels = AffinityClustering("line").fit_predict(scene.points)
    apart = np.sort(np.linalg.norm(scene.points[:, None] - scene.points, axis=2))[:, 1]
    member = int((apart * (labels >= 0)).argmax())
    mouse.move(*projector.point_on_screen("main", *scene.points[member]))
    mouse.down()
    mouse.move(*projector.point_on_screen("main", 1.1, -0.5), steps=4)
    ungrouped = "document.querySelector('.js-plotly-plot').data.find(trace => /^ungrouped/.test(trace.name))"
    projector.page.wait_for_function(f"{ungrouped}.customdata.includes({member})")
    mouse.up()
    projector.settle().page.get_by_role("radio", name="add").click()
    projector.settle()
    for x in np.linspace(-1.1, 0.3, 16):  # One after another, with no wait for the server.
        mouse.click(*projector.point_on_screen("main", x, -1.1))
    result = pd.read_csv(projector.settle().download("Result", tmp_path))
    assert result.loc[member, ["x", "y"]].tolist() == pytest.approx([1.1, -0.5], abs=0.01)
    assert len(result) == 166 and projector.fact("Clusters") == "4" and result["cluster"][150:].nunique() == 1

    projector.page.get_by_role("radio", name="erase").click()
    assert projector.settle().draw((-1.15, -1.1), (0.35, -1.1)).fact("Clusters") == "3"
    projector.page.get_by_role("button", name="Undo").click()
    assert projector.settle().fact("Clusters") == "4"

    projector.go("Lines?view=Triplet")
    for row in (rows := np.argsort(-apart)[:3]):
        mouse.click(*projector.point_on_screen("tuples", *scene.points[row]))
    assert (
        projector.settle().fact("Picked") == ", ".join(map(str, rows)) and "The mean miss" in projector.text()
    )


def test_the_lamp_relights_the_face_while_it_is_held(projector):
    chart, mouse = projector.go("Faces?view=Basis").chart("basis"), projector.page.mouse
    before = chart.evaluate(DRAWN)
    mouse.move(*projector.point_on_screen("basis", -50, 20))
    mouse.down()
    assert json.loads(changed(chart, before))[1][0] != json.loads(before)[1][0]
    mouse.up()
    assert abs(int(projector.settle().slider("from the right").input_value()) + 50) <= 1


def test_the_curve_behind_sigma_is_f(projector):
    curve, scene = (
        projector.go("Lines").page.locator(".st-key-slider_sigma .curve:not(.stale)[data-heights]"),
        make_lines(),
    )
    for stop, height in json.loads(curve.get_attribute("data-heights"))[::5]:
        assert height == f_measure(
            scene.labels, AffinityClustering("line", sigma=float(stop)).fit_predict(scene.points)
        )


def test_heavy_work_waits_for_the_release(projector):
    chart = projector.go("Photos?edges=500").chart("main")
    before = chart.evaluate(DRAWN)
    slide(projector, "Smoothing", 0.5)
    expect(projector.page.get_by_role("status")).to_contain_text("when you let go")
    assert chart.evaluate(DRAWN) == before
    projector.page.mouse.up()
    assert (
        projector.settle().chart("main").evaluate(DRAWN) != before
        and not projector.page.locator(".notice").inner_text()
    )


@pytest.mark.parametrize("link", ["Lines", "Lines?view=Convergence", "Faces", "Matching", "Graphs"])
def test_all_that_a_lecture_needs_is_on_one_screen_and_present_enlarges_it(projector, link):
    page, sizes = projector.go(link).page, []
    page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
    for _ in ("as it opens", "presented"):
        needed = page.locator(".plot, .fact, .transport, .slider input:visible").all()
        assert len(needed) >= 8
        for each in needed:
            expect(each).to_be_in_viewport(ratio=0.99)
        sizes.append(
            (
                page.locator(".fact dd").first.bounding_box()["height"],
                page.locator(".js-plotly-plot").first.evaluate("chart => chart._fullLayout.font.size"),
            )
        )
        page.get_by_role("switch", name="Present").click()
        page.wait_for_timeout(200)
    assert (np.divide(sizes[1], sizes[0]) > 1.2).all()
