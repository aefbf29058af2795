"""Scans are read, and written back with a label and all else as it was."""

import io
import struct

import laspy
import numpy as np
import pytest
from pypcd4 import Encoding, PointCloud

from hyperclust import InputError, read_points
from hyperclust.datasets.points import make_planes
from hyperclust.errors import TooLargeError

POINTS = make_planes(2, 60, 20).points.round(3)
SHADE, LABELS = np.arange(len(POINTS)) % 200, np.arange(len(POINTS)) % 3 - 1


def ply(form):
    header = (
        f"ply\nformat {form} 1.0\ncomment by hand\nelement camera 1\nproperty uchar lens\nelement vertex "
        f"{len(POINTS)}\n"
        "property float x\nproperty float y\nproperty double z\nproperty uchar intensity\n"
        "element range_grid 2\nproperty list uchar int vertex_indices\nend_header\n"
    ).encode()
    rows, order = list(zip(*POINTS.T, SHADE, strict=True)), "<>"["big" in form]
    if form == "ascii":
        return (
            header
            + "".join(["7\n", *(f"{x} {y} {z} {shade}\n" for x, y, z, shade in rows), "0\n1 5\n"]).encode()
        )
    return (
        header
        + b"\7"
        + b"".join(struct.pack(f"{order}ffdB", *row) for row in rows)
        + struct.pack(f"{order}BBi", 0, 1, 5)
    )


def pcd(encoding):
    PointCloud.from_xyzi_points(np.c_[POINTS, SHADE]).save(file := io.BytesIO(), Encoding(encoding))
    return file.getvalue()


def las(version, compressed):
    scan = laspy.create(point_format=6 if version == "1.4" else 3, file_version=version)
    scan.header.scales, scan.header.system_identifier = [0.001] * 3, "by hand"
    scan.x, scan.y, scan.z, scan.intensity = *POINTS.T, SHADE
    scan.write(file := io.BytesIO(), do_compress=compressed)
    return file.getvalue()


SCANS = {
    **{f"{form}.ply": ply(form) for form in ("ascii", "binary_little_endian", "binary_big_endian")},
    **{f"{form}.pcd": pcd(form) for form in ("ascii", "binary", "binary_compressed")},
    "old.las": las("1.2", False),
    "new.las": las("1.4", False),
    "small.laz": las("1.4", True),
}


@pytest.mark.parametrize("name", SCANS)
def test_the_labels_are_added_and_nothing_is_lost(name):
    table = read_points(SCANS[name], name)
    assert (
        table.points == pytest.approx(POINTS, abs=1e-6)
        and table.table["intensity"].tolist() == SHADE.tolist()
    )
    again = read_points(data := table.scan.labelled(LABELS), name)
    assert (
        again.table.drop(columns="cluster").equals(table.table)
        and again.table["cluster"].tolist() == LABELS.tolist()
    )
    twice = read_points(again.scan.labelled(0 * LABELS), name).table
    assert twice["input_cluster"].tolist() == LABELS.tolist() and not twice["cluster"].any()
    if name.endswith("ply"):
        assert b"by hand" in data and data.endswith(SCANS[name][-6:])
    elif name.endswith("pcd"):
        assert PointCloud.from_fileobj(io.BytesIO(data)).pc_data["cluster"].tolist() == LABELS.tolist()
    else:
        header = laspy.read(data).header
        assert (header.system_identifier, header.are_points_compressed) == ("by hand", name.endswith("z"))


@pytest.mark.parametrize("name", SCANS)
def test_a_scan_that_is_cut_short_or_declares_too_much_is_refused(name, monkeypatch):
    with pytest.raises(InputError):
        read_points(SCANS[name][:-400], name)
    monkeypatch.setattr("hyperclust.limits.TABLE_ROWS", 100)
    with pytest.raises(TooLargeError):
        read_points(SCANS[name][:-400], name)


@pytest.mark.parametrize(("name", "other"), [("ascii.ply", "out.ply"), ("old.las", "out.laz")])
def test_the_command_line_writes_a_scan_back(name, other, run_cli, tmp_path):
    (path := tmp_path / name).write_bytes(SCANS[name])
    assert run_cli("cluster", path, "--affinity", "plane", "--output", tmp_path / other)[:2] == (0, "")
    assert set(read_points(tmp_path / other).table["cluster"]) == {-1, 0, 1}
    assert "cannot be written as .pcd" in run_cli("cluster", path, "--output", tmp_path / "out.pcd")[2]
