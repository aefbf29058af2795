"""The app in Chromium: start-up, slider to redrawn chart on each page, a class at once, and memory.

python -m benchmarks.app [--moves 20] [--visitors 20] [--reruns 2000] [--no-first-start]
"""

import argparse
import statistics
import tempfile
import time

import psutil
from playwright.sync_api import Browser

from benchmarks.driver import Visitor, chromium, serve
from benchmarks.report import heading, row
from hyperclust import AffinityClustering
from hyperclust.datasets.points import make_lines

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


def move(visitor: Visitor, number: int, label: str = "") -> float | None:
    """Milliseconds from a key on the first slider to a new chart; None if the thumb was at its end.

    The thumb goes five stops one way and five back, further than a visitor's cache reaches.
    """
    visitor.slider(label).first.focus()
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


def class_at_once(browser: Browser, address: str, size: int) -> str:
    """Half the class is on other pages. All move a slider together; those on Lines are checked."""
    paths = [PAGES[1 + seat // 2 % 3] if seat % 2 else f"Lines?seed={seat}" for seat in range(size)]
    visitors = [Visitor(browser, address).open(path) for path in paths]
    for seat, visitor in enumerate(visitors):
        visitor.slider("" if seat % 2 else "Outliers").first.press("ArrowRight")
    right = 0
    for seat, visitor in enumerate(visitors):
        well = visitor.settle().page.get_by_test_id("stException").count() == 0
        if seat % 2 == 0:
            labels = AffinityClustering("line").fit_predict(make_lines(n_outliers=70, seed=seat).points)
            well &= visitor.fact("Ungrouped") == str((labels < 0).sum())
        right += well
        visitor.page.close()
    return f"{right} of {size} right"


def memory_growth(visitor: Visitor, reruns: int) -> str:
    server = next(child for child in psutil.Process().children() if "hyperclust" in child.cmdline())
    sizes = []
    for number in range(reruns):
        move(visitor, number, "Outliers")
        sizes.append(server.memory_info().rss >> 20)
    return ", ".join(f"{sizes[done - 1]} MB after {done}" for done in (reruns // 10, reruns // 2, reruns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=20)
    parser.add_argument("--visitors", type=int, default=20)
    parser.add_argument("--reruns", type=int, default=2000)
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
            if options.visitors:
                row("Visitors at once", class_at_once(browser, address, options.visitors))
            if options.reruns:
                row("Server's memory", memory_growth(Visitor(browser, address).open("Lines"), options.reruns))


if __name__ == "__main__":
    main()
