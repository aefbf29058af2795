"""The app in Chromium: start-up, redraws a second under a dragged slider, and a key press to the chart.

python -m benchmarks.app [--presses 10] [--no-first-start] [--pages Lines Faces]
"""

import argparse
import statistics
import tempfile
import time

from playwright.sync_api import Browser, Locator

from benchmarks.driver import Visitor, chromium, serve
from benchmarks.report import heading, row

PAGES = ("Lines", "Faces", "Matching", "Graphs", "Lessons")
DRAG_SECONDS = 2
# A redraw counts once the frame that shows it is painted, which is when a task queued from that frame runs.
WATCH = """chart => {
    window.painted = [];
    chart.on('plotly_afterplot', () => setTimeout(() => painted.push(performance.now())));
    addEventListener('keydown', ({timeStamp}) => ([window.pressed, window.painted] = [timeStamp, []]), true);
}"""


def start_up(browser: Browser, **environment: str) -> float:
    """Seconds from the command to the Lines chart."""
    began = time.perf_counter()
    with serve(**environment) as address:
        visitor = Visitor(browser, address)
        visitor.page.goto(f"{address}/Lines")
        visitor.chart("main").locator(".point").first.wait_for()
        seconds = time.perf_counter() - began
        visitor.page.close()
    return seconds


def key_presses(visitor: Visitor, slider: Locator, count: int) -> list[float]:
    """Milliseconds from each key to the painted chart.

    The thumb goes further than a visitor's cache reaches.
    """
    times = []
    slider.focus()
    visitor.settle()
    for number in range(count):
        before = slider.input_value()
        visitor.page.keyboard.press("ArrowLeft" if number // 5 % 2 else "ArrowRight")
        if slider.input_value() != before:
            visitor.page.wait_for_timeout(150)
            visitor.page.wait_for_function("painted.length")
            times.append(visitor.page.evaluate("painted[0] - pressed"))
        visitor.settle()
    return times


def redraws_a_second(visitor: Visitor, slider: Locator) -> float:
    """While the thumb goes to and fro over the middle of its track, a stop or more at each move."""
    box, mouse = slider.bounding_box(), visitor.page.mouse
    assert box
    stops = slider.evaluate("range => (range.max - range.min) / range.step")
    stride = max(1 / stops, 0.03)
    mouse.move(box["x"] + 0.2 * box["width"], y := box["y"] + box["height"] / 2)
    mouse.down()
    began, moves = visitor.page.evaluate("(painted = [], performance.now())"), 0
    deadline = time.monotonic() + DRAG_SECONDS
    while time.monotonic() < deadline:
        moves += 1
        mouse.move(box["x"] + (0.7 - abs(moves * stride % 1.2 - 0.6)) * box["width"], y)
    rate = visitor.page.evaluate("began => 1000 * painted.length / (performance.now() - began)", began)
    mouse.up()
    visitor.settle()
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--presses", type=int, default=10)
    parser.add_argument("--pages", nargs="*", default=PAGES)
    parser.add_argument("--first-start", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()

    with chromium() as browser:
        if options.first_start:
            heading("Measure", "Result")
            with tempfile.TemporaryDirectory() as empty:
                row("First start, compiling", f"{start_up(browser, NUMBA_CACHE_DIR=empty):.1f} s")
                row("Later start", f"{start_up(browser, NUMBA_CACHE_DIR=empty):.1f} s")
        heading("Page", "Slider", "Redraws a second", "Key to chart: median", "Worst")
        with serve() as address:
            for name in options.pages:
                visitor = Visitor(browser, address, width=1280, height=720).open(name)
                visitor.page.locator(".js-plotly-plot").first.evaluate(WATCH)
                for slider in visitor.slider("").all()[: 1 if name == "Lessons" else None]:
                    label, times = (
                        slider.get_attribute("aria-label"),
                        key_presses(visitor, slider, options.presses),
                    )
                    delays = (f"{statistics.median(times):.0f} ms", f"{max(times):.0f} ms")
                    row(name, label, f"{redraws_a_second(visitor, slider):.0f}", *delays)
                    visitor.go(name)
                visitor.page.close()


if __name__ == "__main__":
    main()
