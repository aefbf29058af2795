"""LAS and its compressed form, LAZ."""

import io
import re
import struct
from typing import Any

import numpy as np
import pandas as pd

from hyperclust.arrays import Indices
from hyperclust.errors import InputError
from hyperclust.io.headings import set_aside
from hyperclust.io.records import check_size
from hyperclust.io.scans.base import Scan
from hyperclust.io.text import parsing

# The least that a variable-length record takes.
_RECORD_BYTES = 54


class Las(Scan):
    signature = re.compile(rb"LASF.{20}\x01", re.DOTALL)

    def __init__(self, data: bytes) -> None:
        self._data = data
        with parsing("LAS"):
            scan = self._read()
            self.suffixes = ("laz", "las") if scan.header.are_points_compressed else ("las", "laz")
            # X, Y and Z are the stored integers, and x, y and z the coordinates.
            names = [
                name.lower() if name in ("X", "Y", "Z") else name
                for name in scan.point_format.dimension_names
            ]
            values = ((name, np.array(scan[name])) for name in names)
            self.fields = pd.DataFrame({name: each for name, each in values if each.ndim == 1}, copy=False)

    def _read(self) -> Any:
        import laspy

        # laspy would build as many records as the header claims.
        counts = [
            struct.unpack_from("<I", self._data, at)[0]
            for at in ((100, 243) if self._data[25] >= 4 else (100,))
        ]
        if sum(counts) * _RECORD_BYTES > len(self._data):
            raise InputError("Not valid LAS: the header declares more records than the file can hold.")
        with laspy.open(self._data) as reader:
            header = reader.header
            check_size(declared := header.point_count, 0, declared * header.point_format.size // 8)
            held = (
                declared
                if header.are_points_compressed
                else (len(self._data) - header.offset_to_point_data) // header.point_format.size
            )
            if not 0 < declared <= held:
                raise InputError(f"The header declares {declared:,} points, and the file holds {held:,}.")
            return reader.read()

    def labelled(self, labels: Indices, suffix: str = "") -> bytes:
        import laspy

        scan = self._read()
        if "cluster" in (names := list(scan.point_format.dimension_names)):
            earlier, name = np.array(scan["cluster"]), set_aside("cluster", names)
            scan.remove_extra_dim("cluster")
            scan.add_extra_dim(laspy.ExtraBytesParams(name, earlier.dtype))
            scan[name] = earlier
        scan.add_extra_dim(laspy.ExtraBytesParams("cluster", np.int32))
        scan["cluster"] = labels
        scan.write(file := io.BytesIO(), do_compress=(suffix or self.suffixes[0]) == "laz")
        return file.getvalue()
