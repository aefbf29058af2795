"""A class on one server: everyone's results while all move a slider at once, and memory over many reruns.

The visitors speak a browser's protocol and draw nothing, since so many browsers would starve the server.
"""

import argparse
import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Barrier

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from benchmarks.driver import serve, server_process
from benchmarks.report import heading, row, timed
from hyperclust import AffinityClustering
from hyperclust.datasets.points import make_lines

# Each page's link, and the setting that is moved there.
SEATS = [
    ("Lines?", "outliers"),
    ("Faces?", "outliers"),
    ("Matching?", "points"),
    ("Graphs?", "outliers"),
    ("Photos?find=planes&views=generate&", "outliers"),
]


class Pupil:
    """One session on the server. `facts` and `charts` are what its latest run or preview showed."""

    def __init__(self, socket: ClientConnection, previews: ClientConnection, link: str) -> None:
        self.page, self.query = link.split("?")
        self.socket, self.previews, self.moves = socket, previews, 0
        self.run()

    def run(self, setting: str = "", value: float = 0) -> None:
        """Run the page, with a slider let go at this value."""
        request = BackMsg()
        request.rerun_script.page_name, request.rerun_script.query_string = self.page, self.query
        if setting:
            state = request.rerun_script.widget_states.widgets.add(id=self.channel)
            state.json_value = json.dumps({"log": self._move(setting, value)})
        self.socket.send(request.SerializeToString())
        shown = {}
        while not (reply := ForwardMsg.FromString(self.socket.recv(600))).HasField("script_finished"):
            element = reply.delta.new_element
            if element.HasField("exception"):
                raise RuntimeError(f"{self.page}: {element.exception.message}")
            if element.HasField("bidi_component"):
                part = json.loads(element.bidi_component.bytes)
                shown[part["key"]] = part["data"]
                if part["kind"] == "page":
                    self.channel, self.token = element.bidi_component.id, part["data"]["token"]
        self._see(shown)

    def preview(self, setting: str, value: float) -> None:
        """Drag a slider to this value."""
        self.previews.send(json.dumps(self._move(setting, value) | {"scope": ""}))
        self._see(json.loads(self.previews.recv(600))["shown"])

    def _move(self, setting: str, value: float) -> dict[str, object]:
        self.moves += 1
        action = {"number": self.moves, "key": setting, "to": value, "default": None}
        return {"token": self.token, "page": self.page, "actions": [action]}

    def _see(self, shown: dict[str, dict]) -> None:
        self.facts = {label: value for label, value, _ in shown["_facts"]["facts"]}
        self.charts = [part["figure"] for part in shown.values() if "figure" in part]


@contextmanager
def seated(address: str, link: str) -> Iterator[Pupil]:
    routes = (f"{address.replace('http', 'ws')}/{route}" for route in ("_stcore/stream", "_live/preview"))
    socket, previews = (connect(route, max_size=None, proxy=None) for route in routes)
    with socket, previews:
        yield Pupil(socket, previews, link)


def class_at_once(address: str, size: int) -> int:
    """How many visitors see in a crowd what they see alone, and on Lines also what Python gives."""

    def visit(seat: int, together: Barrier) -> Pupil:
        link, slider = SEATS[seat % len(SEATS)]
        with seated(address, f"{link}seed={seat}") as pupil:
            together.wait(600)
            pupil.run(slider, 30)
        return pupil

    with ThreadPoolExecutor(size) as pool:
        crowd = list(pool.map(visit, range(size), [Barrier(size)] * size))
    right = 0
    for seat, pupil in enumerate(crowd):
        alone = visit(seat, Barrier(1))
        well = bool(pupil.charts) and (pupil.charts, pupil.facts) == (alone.charts, alone.facts)
        if pupil.page == "Lines":
            labels = AffinityClustering("line").fit_predict(make_lines(n_outliers=30, seed=seat).points)
            well &= pupil.facts["Ungrouped"] == str((labels < 0).sum())
        right += well
    return right


def slowest(address: str, size: int, seeds: int, is_released: bool) -> float:
    """Seconds until the last of a class on Lines has its chart, when all move a slider at once."""
    together = Barrier(size)

    def visit(seat: int) -> float:
        with seated(address, f"Lines?seed={seat % seeds}") as pupil:
            together.wait(600)
            took = timed(pupil.run if is_released else pupil.preview, "outliers", 70 + 10 * is_released)[1]
            together.wait(600)
        return took

    with ThreadPoolExecutor(size) as pool:
        return max(pool.map(visit, range(size)))


def memory_over(address: str, reruns: int) -> None:
    """Each update is a preview and a rerun, at a value that is new, so nothing comes from a cache."""
    server = server_process()
    with seated(address, "Lines?count=1") as pupil:
        for done in range(1, reruns + 1):
            pupil.preview("noise", 0.01 + done / 1e6)
            pupil.run("noise", 0.02 + done / 1e6)
            if 10 * done % reruns == 0:
                row(f"Server's memory after {done:,} updates", f"{server.memory_info().rss >> 20} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=60)
    parser.add_argument("--reruns", type=int, default=2000)
    options = parser.parse_args()
    heading("Measure", "Result")
    with serve() as address:
        if options.visitors:
            row(
                "Visitors with the right result",
                f"{class_at_once(address, options.visitors)} of {options.visitors}",
            )
            for seeds, scenes in ((1, "one scene"), (options.visitors, "a scene each")):
                for is_released, what in ((False, "the chart"), (True, "the whole page, on release")):
                    row(
                        f"Slowest, {scenes}: {what}",
                        f"{slowest(address, options.visitors, seeds, is_released):.1f} s",
                    )
        if options.reruns:
            memory_over(address, options.reruns)


if __name__ == "__main__":
    main()
