"""What the formats of scans share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable

import numpy as np
import pandas as pd

from hyperclust.arrays import Indices
from hyperclust.errors import InputError


class Scan(ABC):
    """Made from a file's content.

    Attributes:
        signature: How such a file begins.
        suffixes: Those under which it can be written back, the one that it came in first.
        fields: A row for each point.
    """

    signature: re.Pattern[bytes]
    suffixes: tuple[str, ...]
    fields: pd.DataFrame

    @abstractmethod
    def labelled(self, labels: Indices, suffix: str = "") -> bytes:
        """The file with one more field, `cluster`. An earlier one is kept, renamed."""


def as_frame(points: np.ndarray, declared: int) -> pd.DataFrame:
    """Records as a table, if there are as many as the header says."""
    if points.size != declared:
        raise InputError(f"The header declares {declared:,} points, and the file holds {points.size:,}.")
    columns = {name: points[name].ravel() for name in points.dtype.names or ()}
    return pd.DataFrame(
        {name: values.astype(values.dtype.newbyteorder("=")) for name, values in columns.items()}, copy=False
    )


def text_rows(body: bytes) -> list[bytes]:
    """The lines of a scan saved as text."""
    return [line for line in map(bytes.strip, body.splitlines()) if line]


def with_labels(rows: Iterable[bytes], labels: Indices) -> list[bytes]:
    """Lines of text, each with its label at the end. So no digit of theirs changes."""
    return [b"%b %d" % pair for pair in zip(rows, labels.tolist(), strict=True)]


def with_field(points: np.ndarray, labels: Indices, order: str = "<") -> np.ndarray:
    """Packed records as rows of bytes, each followed by its label in four."""
    return np.hstack(
        [each.view(np.uint8).reshape(len(labels), -1) for each in (points, labels.astype(f"{order}i4"))]
    )
