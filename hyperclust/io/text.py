"""Files as bytes, and bytes as text."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any, TypeAlias

import charset_normalizer

from hyperclust import limits
from hyperclust.errors import InputError, TooLargeError

#: A path, an open file, or a file's content.
Source: TypeAlias = "str | os.PathLike[str] | IO[Any] | bytes"
# A header over rows of numbers is too little language to tell other code pages from Windows-1252.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """The content of a file that the user named on the command line or in Python."""
    try:
        with Path(path).open("rb") as file:
            if Path(path).stat().st_size > limits.FILE_BYTES:
                raise TooLargeError(f"{path} is larger than the limit of {limits.FILE_BYTES >> 20:,} MB.")
            return file.read()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def load(source: Source, name: str | None = None) -> tuple[bytes, str]:
    """A source's content, unpacked if it is gzipped, and its name: the one given, or else its own."""
    if isinstance(source, str | os.PathLike):
        data, own = read_bytes(source), source
    else:
        data, own = source.read() if hasattr(source, "read") else source, getattr(source, "name", "")
    if not isinstance(data, str | bytes | bytearray | memoryview):
        raise InputError(f"Give a path, an open file or bytes; got {type(source).__name__}.")
    data = data.encode() if isinstance(data, str) else bytes(data)
    name = name or PurePath(str(own)).name or "The file"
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


def decode(data: bytes, name: str, encoding: str | None = None) -> tuple[str, tuple[str, ...]]:
    """The text in the given encoding or one of the `ENCODINGS`, and a note unless that was UTF-8."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), ()
        except (LookupError, ValueError) as error:
            raise InputError(f"{name} cannot be read as {encoding!r}: {error}.") from None
    # The threshold is so high that odd letters are no reason to refuse.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False
    )
    # Valid UTF-8 is no accident.
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    advice = "name its encoding (--encoding), such as cp1251, shift_jis or utf-16-le"
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{name} is not a text file in a known encoding. Save it as UTF-8, or {advice}.")
    note = f"The file is not UTF-8, and was read as {match.encoding}. If names look wrong, {advice}."
    return text, () if "utf_8" in match.could_be_from_charset else (note,)


@contextmanager
def naming_file(name: str) -> Iterator[None]:
    """Start the message of an `InputError` raised in the block with the file's name."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(name):
            raise
        raise type(error)(f"{name}: {error}") from error


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """For a call to another library's parser, which lets errors of any type out of a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"Not valid {kind}: {' '.join(str(error).split())[:200].rstrip('.')}.") from error
