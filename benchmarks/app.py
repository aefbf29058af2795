"""The app in Chromium: start-up, and slider to redrawn chart on each page.

python -m benchmarks.app [--moves 20] [--no-first-start]
"""

import argparse
import statistics
import tempfile
import time

from playwright.sync_api import Browser

from benchmarks.driver import Visitor, chromium, serve
from benchmarks.report import heading, row

PAGES = ("Lines", "Faces", "Matching", "Graphs", "Photos", "Lessons")
# The clock stops at the frame after a new chart is drawn or, if no figure changed, after the run ends.
WATCH = """() => {
    const charts = () => [...document.querySelectorAll('[data-testid=stPlotlyChart]')]
        .map(box => box.querySelector('.js-plotly-plot')?._fullData);
    const app = document.querySelector('[data-testid=stApp]'), old = new Set(charts());
    let ran = false;
    const runs = new MutationObserver(() => { ran = true; runs.disconnect(); });
    runs.observe(app, {attributeFilter: ['data-test-script-state']});
    window.redrawn = new Promise(resolve => document.addEventListener('keydown', ({timeStamp}) => {
        const look = () => {
            const ended = ran && app.dataset.testScriptState === 'notRunning' && charts().every(Boolean);
            if (ended || charts().some(data => data && !old.has(data)))
                requestAnimationFrame(() => resolve(performance.now() - timeStamp));
            else if (!ran && performance.now() - timeStamp > 3000) resolve(null);
            else setTimeout(look, 4);
        };
        look();
    }, {once: true, capture: true}));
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


def move(visitor: Visitor, number: int) -> float | None:
    """Milliseconds from a key on the first slider to a new chart; None if the thumb was at its end.

    The thumb goes five stops one way and five back, further than a visitor's cache reaches.
    """
    visitor.slider("").first.focus()
    visitor.page.evaluate(WATCH)
    visitor.page.keyboard.press("ArrowLeft" if number // 5 % 2 else "ArrowRight")
    return visitor.page.evaluate("window.redrawn")


def slider_latency(visitor: Visitor, moves: int) -> str:
    times = []
    for number in range(moves):
        times.append(move(visitor, number))
        visitor.settle()
    redrawn = [milliseconds for milliseconds in times if milliseconds is not None]
    if not redrawn:
        return "the slider did not move"
    return f"{statistics.median(redrawn):.0f} ms median, {max(redrawn):.0f} ms worst of {len(redrawn)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=20)
    parser.add_argument("--first-start", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()

    heading("Measure", "Result")
    with chromium() as browser:
        if options.first_start:
            with tempfile.TemporaryDirectory() as empty:
                row("First start, compiling", f"{start_up(browser, NUMBA_CACHE_DIR=empty):.1f} s")
                row("Later start", f"{start_up(browser, NUMBA_CACHE_DIR=empty):.1f} s")
        with serve() as address:
            for name in PAGES if options.moves else ():
                visitor = Visitor(browser, address).open(name)
                row(f"{name}: slider to chart", slider_latency(visitor, options.moves))
                visitor.page.close()


if __name__ == "__main__":
    main()
