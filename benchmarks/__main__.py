"""Every feature through Python, the command line and the app, at the usual size and ten times that.

Each time runs from the input files to the figure. Python and the app have their imports and kernels
loaded, and the command line starts anew. Memory is the peak resident size of the process and its workers.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import psutil

from benchmarks.driver import Visitor, chromium, serve, server_process
from benchmarks.features import FEATURES, Feature, solve, stop_workers
from benchmarks.report import heading, row, timed

WAYS = {"python": "Python", "cli": "Command line", "app": "App"}


def measured(work: Callable[[], object], process: psutil.Process) -> str:
    """The time that `work` takes, and the peak memory of `process` and its children meanwhile."""
    done, sizes = threading.Event(), [0]

    def watch() -> None:
        while not done.is_set():
            with suppress(psutil.Error):  # A process may end between two looks.
                sizes.append(sum(each.memory_info().rss for each in (process, *process.children())))
            done.wait(0.02)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        seconds = timed(work)[1]
    finally:
        done.set()
        watcher.join()
    return f"{seconds:.2f} s, {max(sizes) >> 20} MB"


def in_python(name: str, inputs: list[list[Path]]) -> list[str]:
    """In a process of its own, so that one feature's memory does not count against the next."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        process = psutil.Process(pool.submit(os.getpid).result())

        def run(files: list[Path]) -> None:
            pool.submit(solve, name, files).result()

        try:
            run(inputs[0])
            return [measured(partial(run, files), process) for files in inputs]
        finally:
            pool.submit(stop_workers)


def on_command_line(command: str, files: list[Path]) -> str:
    plot = files[0].with_name("figure.html")
    arguments = [sys.executable, "-m", "hyperclust", *command.split(), *files, "--plot", plot]
    with psutil.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:

        def finish() -> None:
            messages = process.communicate()[1]
            if process.returncode:
                raise RuntimeError(f"hyperclust {command} failed: {messages}")

        return measured(finish, process)


def in_app(visitor: Visitor, feature: Feature, files: list[Path]) -> str:
    """From choosing the last file to its chart, for a visitor who has nothing cached."""
    page = visitor.page
    page.goto(f"{visitor.address}/{feature.link}")
    page.locator("input[type=file]").first.wait_for(state="attached")
    visitor.settle()
    for index, file in enumerate(files[:-1]):
        visitor.upload(file, index)
    chart = f"document.querySelector('.st-key-{feature.chart} .js-plotly-plot')?._fullData"
    page.evaluate(f"() => {{ window.before = {chart}; }}")

    def upload() -> None:
        page.locator("input[type=file]").nth(len(files) - 1).set_input_files(files[-1])
        page.wait_for_function(f"() => {chart} && {chart} !== window.before")

    return measured(upload, server_process())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(FEATURES), default=list(FEATURES))
    parser.add_argument("--through", nargs="+", choices=list(WAYS), default=list(WAYS))
    parser.add_argument("--scales", nargs="+", type=int, default=[1, 10], help="multiples of the usual size")
    options = parser.parse_args()

    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if "app" in options.through:
            visitor = Visitor(stack.enter_context(chromium()), stack.enter_context(serve()))
        columns = (f"{WAYS[way]} ×{scale}" for way in options.through for scale in options.scales)
        heading("Feature", "Usual size", *columns)
        for name in options.only:
            feature, cells = FEATURES[name], []
            inputs = [
                feature.write(Path(tempfile.mkdtemp(dir=root)), feature.size * s) for s in options.scales
            ]
            for way in options.through:
                if way == "python":
                    cells += in_python(name, inputs)
                elif way == "cli" and feature.command:
                    cells += [on_command_line(feature.command, files) for files in inputs]
                elif way == "app" and feature.link:
                    cells += [in_app(visitor, feature, files) for files in (inputs[0], *inputs)][1:]
                else:
                    cells += ["–"] * len(inputs)
            row(name, f"{feature.size:,} {feature.unit}", *cells)


if __name__ == "__main__":
    main()
