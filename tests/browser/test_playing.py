"""The player's controls, and its numbers against the trace."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.driver import Visitor
from hyperclust import AffinityClustering
from hyperclust.datasets.points import make_lines

POINTS = make_lines().points
LINK = "Lines?view=Convergence&sigma=0.04&epsilon=1/25&start=9"


@pytest.fixture(scope="module")
def visitor(browser, server):
    visitor = Visitor(browser, server).open("Lines")
    yield visitor
    visitor.page.close()


def press(visitor, name):
    visitor.page.get_by_role("button", name=name, exact=True).click()


def caption(visitor):
    return visitor.page.locator(".scrubber output")


def lit(visitor):
    return visitor.page.locator(".listing [aria-current=true]").first.inner_text()


def test_the_numbers_of_a_step_are_those_of_the_trace(visitor):
    fit = AffinityClustering("line", sigma=0.04, epsilon=1 / 25).fit(POINTS)
    trace, scrubber = fit.trace(9), visitor.go(LINK).slider("Position")
    press(visitor, "Step")
    assert (
        "Algorithm 2" in visitor.text() and "{{9, {}, {}}}".format(*trace.built.others[0]) in visitor.text()
    )
    binding = set()
    for step in (1, 2, 7, 30):
        scrubber.fill(str(len(trace.built.ranks) + 1 + step))
        expect(caption(visitor)).to_contain_text(f"step {step} of {len(trace.f) - 1}")
        rows = visitor.page.locator(".listing samp").all_inner_texts()
        first, second, _, (alpha,), *bounds, scores = (
            [float(n) for n in re.findall(r"\d[\d.e-]*", row)] for row in rows
        )
        (i, j), x = trace.pairs[step - 1], trace.x[step - 1]
        r, r_ij = fit.objective_.rewards(x), x @ fit.objective_.weights([[i, j, v] for v in range(len(x))])
        assert [*first, *second, *scores] == pytest.approx(
            [i, r[i], j, r[j], *trace.f[step - 1 : step + 1]], abs=6e-5
        )
        expected = np.array([x[j], 1 / 25 - x[i], (r[i] - r[j]) / (4 * r_ij)])
        assert [alpha, *np.ravel(bounds)] == pytest.approx([trace.alphas[step - 1], *expected], rel=1e-3)
        assert ["binds" in row for row in rows[4:7]] == np.isclose(expected, expected.min(), 1e-6, 0).tolist()
        binding.add(expected.argmin())
        gains = visitor.chart("player").evaluate("chart => chart.data.find(trace => trace.name == 'gains').x")
        assert gains == [POINTS[i, 0]]
    assert len(binding) > 1


def test_buttons_keys_speed_and_scrubber(visitor):
    keys, scrubber = visitor.go(f"{LINK}&prior=poor").page.keyboard, visitor.slider("Position")
    scrubber.fill("0")
    for name, expected in [("Back", 0), ("Step", 1), ("Step", 2), ("Step", 3), ("Back", 2)]:
        press(visitor, name)
        expect(caption(visitor)).to_contain_text(f"step {expected} of")
    keys.press("ArrowRight")
    assert lit(visitor).startswith("move α") and scrubber.input_value() == "3"
    for rule in ("highest reward", "lowest reward", "stop if", "the least of", "move α"):
        keys.press("Shift+ArrowRight")
        assert rule in lit(visitor) and scrubber.input_value() == "4"
    keys.press("End")
    assert caption(visitor).inner_text().startswith("stop") and lit(visitor).startswith("stop if")

    reached = []
    for speed in ("0.5", "4"):
        scrubber.fill("0")
        visitor.page.get_by_role("combobox", name="Speed").select_option(speed)
        press(visitor, "Play")
        visitor.page.wait_for_timeout(700)
        press(visitor, "Pause")
        reached.append(int(scrubber.input_value()))
    visitor.page.wait_for_timeout(300)
    assert int(scrubber.input_value()) == reached[1] > 2 * reached[0] > 0
    scrubber.focus()
    keys.press("-")
    expect(visitor.page.get_by_role("combobox", name="Speed")).to_have_value("2")
    keys.press("Space")
    expect(scrubber).not_to_have_value(str(reached[1]))
    keys.press("Space")
    expect(visitor.page.get_by_role("button", name="Play")).to_be_visible()

    scrubber.fill("5")
    visitor.slider("σ_d").press("ArrowRight")
    assert "sigma=0.05" in visitor.settle().page.url and "step 5 of" in caption(visitor).inner_text()
    loneliest = np.sort(np.linalg.norm(POINTS[:, None] - POINTS, axis=2))[:, 1].argmax()
    visitor.page.mouse.click(*visitor.point_on_screen("player", *POINTS[loneliest]))
    visitor.page.wait_for_url(lambda url: f"start={loneliest}" in url)


@pytest.mark.parametrize(
    ("mode", "ending"), [("game", "stop"), ("race", "done at"), ("all+starts", "significant")]
)
def test_each_mode_plays_to_its_end(visitor, mode, ending):
    chart = visitor.go(f"Lines?view=Convergence&dynamics={mode}&points=15&outliers=10").chart("player")
    scrubber, sizes = (
        visitor.slider("Position"),
        "chart => JSON.stringify(chart.data.map(trace => trace.marker?.size))",
    )
    opening = chart.evaluate(sizes)
    scrubber.fill(str(int(last := scrubber.get_attribute("max")) - 2))
    press(visitor, "Play")
    expect(scrubber).to_have_value(last)
    assert (
        ending in " ".join(visitor.page.locator(".listing samp").all_inner_texts())
        and chart.evaluate(sizes) != opening
    )


def test_the_saved_figure_plays_offline_with_its_listing(visitor, tmp_path):
    saved = visitor.go(f"{LINK}&prior=poor").download("Figure", tmp_path)
    offline = visitor.page.context.browser.new_page(offline=True)
    offline.set_content(saved.read_text(encoding="utf-8"))
    offline.locator(".updatemenu-button", has_text="Step").click()
    offline.get_by_text("binds").first.wait_for()
    offline.close()
