"""Tables in any dialect come back cell for cell, and damaged files give nothing but `InputError`."""

import csv
import io
import time
import tracemalloc
from contextlib import suppress

import networkx as nx
import numpy as np
import pytest

from hyperclust import InputError, read_graph, read_matrix, read_points
from hyperclust.io.hif import to_hif
from hyperclust.io.writing import formula_notes, to_csv

CELLS = [
    "007",
    "1.10",
    "12E3",
    "1234567890123456789",
    "None",
    "NA",
    "",
    "Größe",
    "a, b",
    "c;d",
    'say "hi"',
    "two\nlines",
    "a\n# b",
    " padded ",
    "#c3",
    "x|y",
    "1,5",
    "TRUE",
    "2031-01-02",
    "tab\tbed",
    "it's",
    "-",
]


@pytest.mark.parametrize("seed", range(300))
def test_every_cell_comes_back(seed):
    rng = np.random.default_rng(seed)

    def pick(options):
        return options[rng.integers(len(options))]

    delimiter, n = pick(",;\t|"), pick([1, 2, 5, 30, 300])
    points, mark = rng.normal(0, 10 ** rng.uniform(-2, 4), (n, 2)).round(5), pick(".,")
    columns = {
        axis: [f"{value:.5f}".replace(".", mark) for value in values]
        for axis, values in zip("xy", points.T, strict=True)
    }
    for name in rng.choice(["note", "Maß", "a, b", "zip code"], rng.integers(4), replace=False).tolist():
        usual = [pick(CELLS) for _ in range(pick([1, 3, 20]))]
        columns[name] = [pick(usual) for _ in range(n)]
    names = rng.permutation(list(columns)).tolist()
    rows = [list(row) for row in zip(*map(columns.get, names), strict=True)]
    writer = csv.writer(
        text := io.StringIO(),
        delimiter=delimiter,
        quoting=pick([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=pick(["\n", "\r\n"]),
    )
    writer.writerows(
        [
            *pick([[], [["North wall"], []], [["# by hand"]]]),
            names,
            *rows,
            *pick([[], [[]], [[""] * len(names)]]),
        ]
    )

    table = read_points(text.getvalue().encode(pick(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
    assert (table.points == points).all()
    written = list(csv.reader(io.StringIO(to_csv(table.labelled(np.zeros(n, int))), newline="")))
    assert written == [[*names, "cluster"], *([*row, "0"] for row in rows)] and not formula_notes(table.table)


GRAPH = nx.Graph([("a", "b", {"weight": 0.5}), ("b", "c", {"weight": 2.0})])
SAMPLES = {
    "a.csv": 'Title\nid;x;y;when\nm;m;m;\n"a;b";1.234,5;2;01.02.2031\n# note\n7;3,5;NA;13.02.2031\n8;1;2;\n',
    "b.txt": "a b 1 # c\n\"c d\" a {'weight': 2}\n1 2\n",
    "c.csv": ",a,b\na,0,1.5\nb,1,0\n",
    "d.csv": "source,target,weight\n1,2,3\n2,3,\n",
    "a.net": '*Vertices 3 1\n1 "a"\n*Edges\n1 2 3\n*Arcslist\n1 2 3\n*Matrix\n1 0\n',
    "a.gml": "\n".join(nx.generate_gml(GRAPH)),
    "a.graphml": "\n".join(nx.generate_graphml(GRAPH)),
    "a.gexf": "\n".join(nx.generate_gexf(GRAPH)),
    "a.json": to_hif(GRAPH),
    "a.mtx": "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 0.5\n3 2 2\n",
    "a.ply": "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\n"
    "property int y\nend_header\n1 2\n3 4\n",
    "b.ply": "ply\nformat binary_big_endian 1.0\nelement vertex 2\nproperty uchar x\n"
    "property short y\nend_header\nabcdef",
    "a.pcd": "FIELDS x y\nSIZE 4 4\nTYPE F F\nWIDTH 2\nPOINTS 2\nDATA ascii\n1 2\n3 4\n",
}
TRIALS = 40
PIECES = [
    *(bytes([byte]) for byte in b'\n\r\t ,;"#-.0129e<>{}[]\0\xff'),
    b"",
    b"",
    b"99999999999",
    b"nan",
    b"1e999",
]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_a_result_or_a_reason(name):
    rng, is_scan = np.random.default_rng(len(SAMPLES[name])), name.endswith(("ply", "pcd"))
    readers = (
        [read_points]
        if is_scan
        else [read_graph, read_points, read_matrix][: 3 if name.endswith(("csv", "txt", "mtx")) else 1]
    )
    tracemalloc.start()
    began = time.process_time()
    for _ in range(TRIALS):
        data = bytearray(SAMPLES[name].encode())
        for _ in range(rng.integers(1, 5)):
            data[(at := rng.integers(len(data) + 1)) : at + rng.choice([0, 1, 1, 9, 99])] = PIECES[
                rng.integers(len(PIECES))
            ]
        for reader in readers:
            with suppress(InputError):
                reader(bytes(data), name)
    peak = tracemalloc.get_traced_memory()[1]
    # Stopping can crash while one of Arrow's threads waits for the interpreter lock (CPython gh-128679).
    time.sleep(0.05)
    tracemalloc.stop()
    # Both caps are far above the need. They catch a loop or an allocation that a header has asked for.
    assert peak < 300e6 and time.process_time() - began < 2 * TRIALS
