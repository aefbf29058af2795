"""Matrices from Matrix Market files, NumPy files, spreadsheets and text, with their names."""

import gzip
import io
import re
import zlib
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import scipy.io
from scipy import sparse

from hyperclust import limits
from hyperclust.affinities.adjacency import real_matrix, tally
from hyperclust.errors import InputError, TooLargeError
from hyperclust.io.fields import Lines
from hyperclust.io.tables import read_table
from hyperclust.io.text import decode


class NamedMatrix(NamedTuple):
    """A matrix with a name for each row and column. Where the file has none, they count from 1."""

    values: sparse.csr_array
    rows: Sequence[Hashable]
    columns: Sequence[Hashable]
    notes: tuple[str, ...] = ()


def read_matrix(data: bytes, name: str) -> NamedMatrix:
    """The matrix in the file called `name`, which may be gzipped. A table may name its rows and columns."""
    data, name = unpacked(data, name)
    with naming_file(name):
        return parse_matrix(data, name)


def parse_matrix(data: bytes, name: str) -> NamedMatrix:
    """`read_matrix` for unpacked bytes, with messages that leave the file's name out."""
    suffix = PurePath(name).suffix.lower()
    text = "" if suffix == ".npy" else as_text(data, name).lstrip()
    if suffix not in (".npy", ".mtx") and not text.lower().startswith("%%matrixmarket"):
        return _from_lines(Lines(text))
    try:
        values = np.load(io.BytesIO(data), allow_pickle=False) if suffix == ".npy" else _matrix_market(text)
    except InputError:
        raise
    except (ValueError, EOFError, OverflowError, MemoryError) as error:
        kind = "NumPy array" if suffix == ".npy" else "Matrix Market file"
        raise InputError(f"Not a valid {kind}: {str(error).rstrip('.')}.") from error
    values = real_matrix(values)
    rows, columns = (range(1, check_side(side) + 1) for side in values.shape)
    return NamedMatrix(sparse.csr_array(values, dtype=float), rows, columns)


def as_text(data: bytes, name: str) -> str:
    """A text file's content, or a spreadsheet's as CSV."""
    return (
        read_table(data, name).to_csv(index=False) if name.lower().endswith(".xlsx") else decode(data, name)
    )


def unpacked(data: bytes, name: str) -> tuple[bytes, str]:
    """The content and name of a gzipped file. Any other comes back as it is."""
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.UNPACKED_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{name} is a damaged gzip file: {error}.") from error
        if len(data) > limits.UNPACKED_BYTES:
            raise TooLargeError(
                f"{name} unpacks to more than the limit of {limits.UNPACKED_BYTES >> 20:,} MB."
            )
    return data, name.removesuffix(".gz")


@contextmanager
def naming_file(name: str) -> Iterator[None]:
    """Start the message of an `InputError` raised in the block with the file's name."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(name):
            raise
        raise type(error)(f"{name}: {error}") from error


def check_side(size: int) -> int:
    """A declared number of nodes, rows or columns, if it is within the limit."""
    if size > limits.DECLARED_SIDE:
        raise TooLargeError(
            f"The file declares {size:,} nodes, rows or columns; the limit is {limits.DECLARED_SIDE:,}."
        )
    return size


def _matrix_market(text: str) -> sparse.coo_array | np.ndarray:
    if not text.lower().startswith("%%matrixmarket"):
        raise InputError("A Matrix Market file starts with %%MatrixMarket, and this one does not.")
    data = "\n".join([*filter(str.strip, text.replace("\xa0", " ").splitlines()), ""]).encode()
    # SciPy reads "1,5" as 1, and a NUL byte after a number crashes it.
    if stray := re.search(rb"(?m)^(?![ \t]*%)[-+.0-9eE \t]*+[^\n].*", data):
        raise InputError(
            f"The line {stray[0][:60].decode(errors='replace')!r} holds more than plain numbers."
        )
    rows, columns, entries, *_, symmetry = scipy.io.mminfo(io.BytesIO(data))
    if symmetry != "general" and rows != columns:
        raise InputError(f"The header calls a matrix of {rows:,} rows and {columns:,} columns {symmetry}.")
    check_side(max(rows, columns))
    # SciPy allocates what the header declares before it reads. A symmetric array lists half its entries.
    if entries > 2 * len(data):
        raise InputError(f"The header declares {entries:,} entries, far more than the file holds.")
    return scipy.io.mmread(io.BytesIO(data))


def _from_lines(lines: Lines) -> NamedMatrix:
    filled = np.add.reduceat(lines.codes > 0, lines.offsets[:-1])
    titles = int(np.argmax(2 * filled >= np.median(filled) + 1))
    lines.skip(titles)
    first = lines.fields(0)
    words = np.isnan(lines.numbers)
    words[0] = False
    # Row names leave the header one field short (as R writes it), or its first field empty (as pandas does).
    corner = len(lines) > 1 and (
        len(first) == len(lines.fields(1)) - 1 or (first[0] == 0 and lines.column(0)[1:].all())
    )
    header = len(lines) > 1 and (corner or words[first[1:]].any() or (len(first) == 1 and words[first[0]]))
    if header:
        lines.skip(1)
    widths = np.diff(lines.offsets)
    if np.any(widths != widths[0]):
        raise lines.refuse(
            int(np.argmax(widths != widths[0])), f"does not have {widths[0]} fields like the first row."
        )
    cells = lines.codes.reshape(len(lines), -1)
    if header and len(first) not in (widths[0], widths[0] - 1):
        raise InputError(f"There are {len(first)} column names for {widths[0]} columns.")
    headings = np.pad(first, (widths[0] - len(first), 0)) if header else np.zeros(widths[0], int)
    textual = words[cells].mean(axis=0) > 0.5
    textual[0] |= corner
    numeric = ~textual & (cells.any(axis=0) | (headings > 0))
    rows = lines.words[cells[:, textual.argmax()]].tolist() if textual.any() else range(1, len(cells) + 1)
    totals = str(rows[-1]).lower() in ("total", "totals")
    body = cells[: len(cells) - totals, numeric]
    if not body.size:
        raise InputError("The file holds no table of numbers.")
    if words[body].any():
        raise lines.refuse(int(words[body].any(axis=1).argmax()), "has an entry that is not a plain number.")
    columns = lines.words[headings[numeric]].tolist() if header else range(1, body.shape[1] + 1)
    counts = {
        "Title lines skipped": titles,
        "Rows of totals left out": totals,
        "Further columns of text left out": max(textual.sum() - 1, 0),
        "Empty cells, read as 0": np.count_nonzero(body == 0),
    }
    values = sparse.csr_array(np.where(body > 0, lines.numbers[body], 0))
    return NamedMatrix(values, rows[: len(body)], columns, lines.notes + tally(counts))
