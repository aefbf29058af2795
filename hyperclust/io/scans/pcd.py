"""The Point Cloud Library's PCD, as text, binary or compressed."""

import io
import re
from typing import Any

import numpy as np

from hyperclust.arrays import Indices
from hyperclust.errors import InputError
from hyperclust.io.headings import set_aside
from hyperclust.io.records import check_size
from hyperclust.io.scans.base import Scan, as_frame, text_rows, with_field, with_labels
from hyperclust.io.text import parsing


class Pcd(Scan):
    signature, suffixes = re.compile(rb"(?:#[^\n]*\n\s*){0,20}+(?:VERSION[^\n]*\n)?FIELDS[ \t]"), ("pcd",)

    def __init__(self, data: bytes) -> None:
        from pypcd4 import MetaData, PointCloud

        if not (end := re.search(rb"\nDATA[ \t]+\w+[ \t]*\r?\n", data[:100_000])):
            raise InputError("Not valid PCD: the header has no DATA line.")
        self._body, lines = memoryview(data)[end.end() :], data[: end.end()].decode("latin-1").splitlines()
        with parsing("PCD"):
            # COUNT may be left out, and earlier versions differ in nothing else that is read.
            ones = " 1" * (len(next(line for line in lines if line.startswith("FIELDS")).split()) - 1)
            self._about = about = MetaData.parse_header([f"COUNT{ones}", *lines, "VERSION 0.7"])
            check_size(about.points, sum(about.count))
            dtype = about.build_dtype()
            if not about.points:
                raise InputError("The scan holds no points.")
            if about.data == "ascii":
                # pypcd4 takes single spaces only, and rounds what it writes.
                rows, wide = text_rows(bytes(self._body)), [(name, "f8") for name in dtype.names or ()]
                self._points = np.loadtxt(rows, wide, comments=None) if rows else np.zeros(0, wide)
            elif (
                about.data != "binary"
                and int.from_bytes(self._body[4:8], "little") != about.points * dtype.itemsize
            ):
                raise InputError(
                    "Not valid PCD: its compressed data is not of the size that the header declares."
                )
            else:
                file: Any = io.BytesIO(about.compose_header().encode() + self._body)
                self._points = PointCloud.from_fileobj(file).pc_data.view(dtype)
        fields = as_frame(self._points, about.points)
        self.fields = fields[
            [name for name in fields if not name.startswith("#")]
        ]  # pypcd4's name for padding.

    def labelled(self, labels: Indices, suffix: str = "") -> bytes:
        from pypcd4 import PointCloud

        old = self._about
        names = (set_aside(name, old.fields) if name == "cluster" else name for name in old.fields)
        about = old.derive(
            fields=(*names, "cluster"), size=(*old.size, 4), type=(*old.type, "I"), count=(*old.count, 1)
        )
        if about.data == "ascii":
            return about.compose_header().encode() + b"\n".join(
                [*with_labels(text_rows(bytes(self._body)), labels), b""]
            )
        points = with_field(self._points, labels).view(about.build_dtype()).ravel()
        PointCloud(about, points).save(file := io.BytesIO(), about.data)
        return file.getvalue()
