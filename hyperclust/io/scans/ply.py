"""PLY, as text or binary.

Only the vertices are read, and all else is carried over as it is. meshio refuses elements such as a
scanner's `range_grid`, and trimesh writes back only those that it knows.
"""

import re

import numpy as np

from hyperclust.arrays import Indices
from hyperclust.errors import InputError
from hyperclust.io.headings import set_aside
from hyperclust.io.records import check_size
from hyperclust.io.scans.base import Scan, as_frame, text_rows, with_field, with_labels
from hyperclust.io.text import parsing

_TYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "float": "f4",
    "double": "f8",
}
_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_ELEMENT = re.compile(
    r"(?m)^[ \t]*element[ \t]+(\S+)[ \t]+(\d+)[ \t]*\r?\n((?:[ \t]*(?:property|comment|obj_info)\b.*\n)*)"
)
_PROPERTY = re.compile(r"(?m)^[ \t]*property[ \t]+(\S+)[ \t]+(\S+)")


class Ply(Scan):
    signature, suffixes = re.compile(rb"ply[ \t]*\r?\n"), ("ply",)

    def __init__(self, data: bytes) -> None:
        end = re.search(rb"\nend_header[ \t]*\r?\n", data[:1_000_000])
        self._header = data[: end.end()].decode("latin-1") if end else ""
        form = re.search(rf"(?m)^format +({'|'.join(_ORDERS)})\b", self._header)
        elements = list(_ELEMENT.finditer(self._header))
        names = [element[1] for element in elements]
        if not form or "vertex" not in names:
            raise InputError("Not valid PLY: the header lacks its format, its vertices or its end.")
        self._order, self._vertex = _ORDERS[form[1]], elements[names.index("vertex")]
        self._body, earlier = memoryview(data)[len(self._header) :], elements[: names.index("vertex")]
        with parsing("PLY"):
            dtype, count = self._dtype(self._vertex), int(self._vertex[2])
            check_size(count, len(dtype.names or ()))
            if not count:
                raise InputError("The scan holds no points.")
            # In lines for text, and in bytes otherwise.
            self._first = sum(
                int(each[2]) * (self._dtype(each).itemsize if self._order else 1) for each in earlier
            )
            if self._order:
                held = min(count, (len(self._body) - self._first) // dtype.itemsize)
                self._points = np.frombuffer(self._body, dtype, max(held, 0), self._first)
            else:
                # A `float` is often written with more digits than it holds.
                wide = [(name, "f8" if dtype[name].kind == "f" else "i8") for name in dtype.names or ()]
                rows = text_rows(bytes(self._body))[self._first : self._first + count]
                self._points = np.loadtxt(rows, wide, comments=None) if rows else np.zeros(0, wide)
        self.fields = as_frame(self._points, count)

    def _dtype(self, element: re.Match[str]) -> np.dtype:
        properties = _PROPERTY.findall(element[3])
        for kind, _ in properties:
            if kind not in _TYPES and not re.fullmatch(r"u?int(8|16|32|64)|float(32|64)", kind):
                raise InputError(
                    f"A property of the type {kind!r} in the element {element[1]!r} cannot be read."
                )
        return np.dtype(
            [(name, self._order + np.dtype(_TYPES.get(kind, kind)).str[1:]) for kind, name in properties]
        )

    def labelled(self, labels: Indices, suffix: str = "") -> bytes:
        (start, end), first = self._vertex.span(3), self._first
        properties = re.sub(
            r"(?m)(?<=[ \t])cluster(?=\s*$)", set_aside("cluster", list(self.fields)), self._vertex[3]
        )
        header = f"{self._header[:start]}{properties}property int cluster\n{self._header[end:]}".encode(
            "latin-1"
        )
        if self._order:
            rest = self._body[first + self._points.nbytes :]
            return b"".join(
                [header, self._body[:first], with_field(self._points, labels, self._order).data, rest]
            )
        rows = text_rows(bytes(self._body))
        rows[first : first + len(labels)] = with_labels(rows[first : first + len(labels)], labels)
        return header + b"\n".join([*rows, b""])
