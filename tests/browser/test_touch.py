"""A phone: a tap acts on what was tapped, and a swipe over a chart scrolls the page."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.driver import Visitor
from hyperclust.datasets.points import make_lines
from hyperclust.lessons import climbing

SWEEP = "Sensitivity?trials=1&refined=false&game=false&averaging=false&lines_sigma_steps=3"
MAP = f"{SWEEP}&lines_against=1/ε&lines_epsilon_steps=2"


@pytest.fixture(scope="module")
def phone(browser, server):
    visitor = Visitor(browser, server, width=390, theme="dark", touch=True).open("")
    yield visitor
    visitor.page.close()


def tap(phone, key, x, y):
    phone.page.touchscreen.tap(*phone.point_on_screen(key, x, y))
    return phone.settle()


@pytest.mark.parametrize(
    ("link", "key"),
    [
        ("", "main"),
        ("Lines?shape=planes", "main"),
        ("Lines?view=Convergence", "player"),
        ("Graphs", "cuts"),
        (SWEEP, "sweep"),
        (MAP, "sweep"),
        ("Lessons", "figure_basins"),
    ],
)
def test_a_swipe_scrolls_the_page_and_leaves_the_chart_alone(phone, link, key):
    chart, main = phone.go(link).chart(key), phone.page.get_by_test_id("stMain")
    expect(chart).to_have_count(1)
    chart.evaluate("chart => chart.scrollIntoView({block: 'start'})")
    main.evaluate("main => main.scrollBy(0, -100)")
    assert main.evaluate("main => main.scrollWidth") <= 390 and chart.bounding_box()["width"] > 320
    state = "chart => JSON.stringify([chart._fullLayout.yaxis?.range, chart._fullLayout.scene?.camera])"
    before, top, address = chart.evaluate(state), main.evaluate("main => main.scrollTop"), phone.page.url
    y = chart.bounding_box()["y"] + 220
    swipe(phone, (200, y), (200, y - 120))
    assert main.evaluate("main => main.scrollTop") > top + 50
    assert (chart.evaluate(state), phone.page.url) == (before, address)


def test_each_tap_in_a_lesson_picks_its_own_point(phone):
    stacked = phone.go("Lessons").chart("figure_basins").bounding_box()["height"] > 600
    assert stacked, "the page has forgotten that it is on a phone"
    for row in (8, 31):
        assert (
            f"From point {row} the climb" in tap(phone, "figure_basins", *climbing.THREE.points[row]).text()
        )


def test_each_tap_on_a_map_opens_its_own_cell(phone):
    phone.go(MAP)
    for cell, expected in (((2, 1), "sigma=0.14&epsilon=1%2F50"), ((0, 0), "sigma=0.005&epsilon=1%2F5&")):
        tap(phone, "sweep", *cell).page.wait_for_url("**/Lines?**")
        assert expected in phone.settle().page.url
        phone.back()


def test_a_tap_swaps_a_face_in_and_the_players_buttons_take_taps(phone):
    own = float(phone.go("Faces?view=Quadruple").fact("d"))
    stranger = phone.chart("main").evaluate("chart => ['x', 'y'].map(axis => chart._fullData[0][axis][45])")
    assert "image4=45" in tap(phone, "main", *stranger).page.url and float(phone.fact("d")) > own

    phone.go("Lines?view=Convergence&prior=poor").page.get_by_role("button", name="Step", exact=True).tap()
    phone.page.get_by_text("step 1 of").wait_for()


def swipe(phone, start, end):
    touch = phone.page.context.new_cdp_session(phone.page)
    for step, (x, y) in enumerate(np.linspace(start, end, 8).tolist()):
        kind = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    phone.page.wait_for_timeout(150)  # At rest, so that the page does not fly on.
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_finger_moves_a_slider_under_the_picture_and_drags_a_point(phone):
    slider = phone.go("Lines?tool=move").slider("Outliers")
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    swipe(phone, (box["x"] + 28, y := box["y"] + 15), (box["x"] + 120, y))
    assert int(slider.input_value()) > 200 and f"outliers={slider.input_value()}" in phone.settle().page.url
    picture, sheet = phone.chart("main").bounding_box(), phone.page.locator(".st-key-controls").bounding_box()
    assert picture["y"] > 50 and picture["y"] + picture["height"] <= sheet["y"] < slider.bounding_box()["y"]

    phone.go("Lines?tool=move")
    swipe(phone, phone.point_on_screen("main", *make_lines().points[0]), phone.point_on_screen("main", 1, -1))
    assert re.search(r"edits=\d+_(99\d|100\d)_-(99\d|100\d)", phone.settle().page.url)
