"""Reading tables beside pandas, and scans: python -m benchmarks.files"""

import csv
import io
from functools import partial

import laspy
import numpy as np
import pandas as pd
from pypcd4 import PointCloud

from benchmarks.report import heading, row, seconds
from hyperclust import read_graph, read_points


def tables(rng: np.random.Generator) -> None:
    points = pd.DataFrame(rng.normal(size=(1_000_000, 3)).round(6), columns=["x", "y", "z"])
    named = points.assign(name=[f"site {number}" for number in rng.integers(1_000, size=len(points))])
    edges = pd.DataFrame(rng.integers(200_000, size=(1_000_000, 2)), columns=["source", "target"])
    heading("A million rows", "Seconds", "pandas' read_csv")
    for title, table, reader, dialect in (
        ("x, y, z", points, read_points, {}),
        ("with a quoted name", named, read_points, {"quoting": csv.QUOTE_NONNUMERIC}),
        ("semicolons and decimal commas", points, read_points, {"sep": ";", "decimal": ","}),
        ("edges, up to the checked graph", edges, read_graph, {}),
    ):
        data = table.to_csv(index=False, **dialect).encode()
        theirs = seconds(
            lambda data=data, dialect=dialect: pd.read_csv(io.BytesIO(data), **dialect | {"quoting": 0}), 5
        )
        row(title, f"{seconds(partial(reader, data), 5):.2f}", f"{theirs:.2f}")


def scans(rng: np.random.Generator) -> None:
    points = rng.uniform(0, 50, (5_000_000, 3)).astype(np.float32)
    fields = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n{fields}end_header\n"
    PointCloud.from_xyz_points(points).save(pcd := io.BytesIO())
    files, scan = {"PLY": header.encode() + points.tobytes(), "PCD": pcd.getvalue()}, laspy.create()
    scan.x, scan.y, scan.z = points.T
    for name in ("LAS", "LAZ"):
        scan.write(file := io.BytesIO(), do_compress=name == "LAZ")
        files[name] = file.getvalue()
    heading("Five million points", "Seconds")
    for name, data in files.items():
        row(name, f"{seconds(partial(read_points, data), 3):.2f}")


if __name__ == "__main__":
    tables(np.random.default_rng(0))
    scans(np.random.default_rng(0))
