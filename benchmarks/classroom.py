"""A class on one server: everyone's results while all move a slider at once, and memory over many reruns.

The visitors speak a browser's protocol and draw nothing, since twenty browsers would starve the server.
"""

import argparse
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Barrier

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from benchmarks.driver import serve, server_process
from benchmarks.report import heading, row
from hyperclust import AffinityClustering
from hyperclust.datasets.points import make_lines

# Each page's link, and the slider that is moved there.
SEATS = [
    ("Lines?", "Outliers"),
    ("Faces?", "Strangers"),
    ("Matching?", "Points"),
    ("Graphs?", "Outliers"),
    ("Photos?find=planes&views=generate&", "Mismatches"),
]


class Pupil:
    """One session on the server. `facts` and `charts` are what its latest run showed."""

    def __init__(self, socket: ClientConnection, link: str) -> None:
        self.page, self.query = link.split("?")
        self.socket = socket
        self.sliders: dict[str, str] = {}
        self.run()

    def run(self, slider: str = "", value: int = 0) -> None:
        """Run the page, with this slider moved."""
        request = BackMsg()
        request.rerun_script.page_name, request.rerun_script.query_string = self.page, self.query
        if slider:
            moved = request.rerun_script.widget_states.widgets.add(id=self.sliders[slider])
            moved.double_array_value.data.append(value)
        self.socket.send(request.SerializeToString())
        self.facts, self.charts = {}, []
        while not (reply := ForwardMsg.FromString(self.socket.recv(600))).HasField("script_finished"):
            element = reply.delta.new_element
            match element.WhichOneof("type"):
                case "slider":
                    self.sliders[element.slider.label] = element.slider.id
                case "metric":
                    self.facts[element.metric.label] = element.metric.body
                case "plotly_chart":
                    self.charts.append(element.plotly_chart.spec)
                case "exception":
                    raise RuntimeError(f"{self.page}: {element.exception.message}")


@contextmanager
def seated(address: str, link: str) -> Iterator[Pupil]:
    with connect(f"{address.replace('http', 'ws')}/_stcore/stream", max_size=None, proxy=None) as socket:
        yield Pupil(socket, link)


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


def memory_over(address: str, reruns: int) -> None:
    """The slider goes over more stops than a visitor's cache holds, so each rerun clusters anew."""
    server = server_process()
    with seated(address, "Lines?count=1") as pupil:
        for done in range(1, reruns + 1):
            pupil.run("Outliers", done % 5 * 10)
            if 10 * done % reruns == 0:
                row(f"Server's memory after {done:,} reruns", f"{server.memory_info().rss >> 20} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=20)
    parser.add_argument("--reruns", type=int, default=2000)
    options = parser.parse_args()
    heading("Measure", "Result")
    with serve() as address:
        if options.visitors:
            row(
                "Visitors with the right result",
                f"{class_at_once(address, options.visitors)} of {options.visitors}",
            )
        if options.reruns:
            memory_over(address, options.reruns)


if __name__ == "__main__":
    main()
