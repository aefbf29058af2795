"""Start the app on loopback and drive it in Chromium, for the browser tests and the app's benchmark."""

import os
import runpy
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from typing import Any, Literal

import psutil
from playwright.sync_api import Browser, Locator, Page, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_IDLE = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton], [data-ahead]')
    && [...document.querySelectorAll('[data-testid=stBidiComponentRegular]')].every(part => part.made)
    && [...document.querySelectorAll('.plot:not([hidden]) > div')].every(plot => plot.data)"""


@contextmanager
def serve(port: int = 0, **environment: str) -> Iterator[str]:
    """A new server, by default on a free port; yields its address."""
    if not port:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
    command = [sys.executable, "-m", "hyperclust", "app", "--no-browser", "--port", str(port)]
    server = subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.DEVNULL, start_new_session=True
    )
    try:
        while server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        else:
            raise RuntimeError("The server stopped before it listened.")
        yield f"http://127.0.0.1:{port}"
    finally:
        with suppress(ProcessLookupError):  # The group holds the workers that a sweep starts.
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def server_process() -> psutil.Process:
    """The server that `serve` started last."""
    servers = [child for child in psutil.Process().children() if "--no-browser" in child.cmdline()]
    return max(servers, key=lambda server: server.create_time())


def run_script(code: str, folder: Path) -> str:
    """What an exported script prints when run in `folder`, in this process, whose kernels are loaded."""
    (path := folder / "exported.py").write_text(code, encoding="utf-8")
    with chdir(folder), redirect_stdout(StringIO()) as printed:
        runpy.run_path(str(path))
    return printed.getvalue()


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on PATH, with WebGL in software."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--enable-unsafe-swiftshader"])


class Visitor:
    """One browser tab on the app. `page` is Playwright's."""

    def __init__(
        self,
        browser: Browser,
        address: str,
        *,
        width: int = 1440,
        height: int = 900,
        theme: Literal["light", "dark"] = "light",
        touch: bool = False,
    ) -> None:
        self.address = address
        screen: Any = {"width": width, "height": height}
        self.page: Page = browser.new_page(
            viewport=screen, color_scheme=theme, has_touch=touch, is_mobile=touch
        )
        self.page.set_default_timeout(float(os.environ.get("HYPERCLUST_BROWSER_TIMEOUT", 60)) * 1000)
        self.requests: list[str] = []
        self.page.on("request", lambda request: self.requests.append(request.url))

    def open(self, path: str) -> "Visitor":
        """Go to a path such as "Lines?seed=3", and wait for its chart or its message."""
        self.page.goto(f"{self.address}/{path}")
        self.page.locator(
            ".js-plotly-plot, [data-testid=stAlert], [data-testid=stException]"
        ).first.wait_for()
        return self.settle()

    def go(self, path: str, *, wait: bool = True) -> "Visitor":
        """Go to a path as Back and Forward do: in the same session, with no new load."""
        move = "url => { history.replaceState({}, '', url); dispatchEvent(new PopStateEvent('popstate')); }"
        self.page.evaluate(move, f"{self.address}/{path}")
        return self.settle() if wait else self

    def back(self) -> "Visitor":
        """Press the browser's Back."""
        self.page.evaluate("history.back()")
        return self.settle()

    def settle(self) -> "Visitor":
        """Wait until the script has run and the page is drawn."""
        for pause in (250, 100):  # A control reports a moment after it moves, and one run may start another.
            self.page.wait_for_timeout(pause)
            self.page.wait_for_function(_IDLE)
        return self

    def chart(self, key: str) -> Locator:
        """The chart drawn with this key."""
        return self.page.locator(f".st-key-{key} .js-plotly-plot")

    def slider(self, label: str) -> Locator:
        """The thumb of the slider whose label holds this text."""
        return self.page.get_by_role("slider", name=label)

    def view(self, name: str) -> "Visitor":
        """Open a tab."""
        self.page.get_by_role("tab", name=name).click()
        return self.settle()

    def preset(self, name: str) -> "Visitor":
        """Pick a preset."""
        self.page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")  # A scroll closes a menu.
        self.settle().page.locator(".st-key-_preset input").click()
        self.page.get_by_role("option", name=name).click()
        return self.settle()

    def upload(self, files: Any, index: int = 0) -> "Visitor":
        """Give a path, or several, to a file uploader."""
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            self.page.locator("input[type=file]").nth(index).set_input_files(files)
        return self.settle()

    def download(self, label: str, folder: Path) -> Path:
        """Click a download button and save the file in `folder` under its own name."""
        buttons = self.page.locator("[data-testid=stDownloadButton], .saving")
        with self.page.expect_download() as started:
            buttons.get_by_role("button", name=label).first.click()
        path = folder / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def fact(self, label: str) -> str:
        """The value of a headline number."""
        return self.facts()[label]

    def facts(self) -> dict[str, str]:
        """Every headline number, by label."""
        read = "facts => facts.map(fact => ['span', 'dd'].map(tag => fact.querySelector(tag).textContent))"
        return dict(self.page.locator(".fact").evaluate_all(read))

    def share_link(self) -> str:
        """The share link's path and query."""
        self.page.get_by_role("button", name="Share").click()
        link = self.page.locator(".st-key-share code").inner_text()
        self.page.keyboard.press("Escape")
        self.page.locator(".st-key-share").wait_for(state="hidden")
        return link.removeprefix(f"{self.address}/")

    def draw(self, start: tuple[float, float], end: tuple[float, float]) -> "Visitor":
        """Drag the mouse between two points of the main chart."""
        self.page.mouse.move(*self.point_on_screen("main", *start))
        self.page.mouse.down()
        self.page.mouse.move(*self.point_on_screen("main", *end), steps=8)
        self.page.mouse.up()
        return self.settle()

    def text(self) -> str:
        """All the text on the page."""
        return self.page.get_by_test_id("stMain").inner_text()

    def point_on_screen(self, key: str, x: float, y: float) -> tuple[float, float]:
        """Where a point of a chart's first axes is, for the mouse."""
        self.chart(key).scroll_into_view_if_needed()
        locate = """(chart, [x, y]) => {
            const {xaxis, yaxis} = chart._fullLayout, main = chart.closest('[data-testid=stMain]');
            const height = chart.getBoundingClientRect().top + yaxis._offset + yaxis.d2p(y);
            if (height < 70 || height > innerHeight * (innerWidth < 761 ? 0.65 : 0.98))
                main.scrollBy(0, height - innerHeight / 2);
            const box = chart.getBoundingClientRect();
            return [box.left + xaxis._offset + xaxis.d2p(x), box.top + yaxis._offset + yaxis.d2p(y)];
        }"""
        return tuple(self.chart(key).evaluate(locate, [x, y]))
