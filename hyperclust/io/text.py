"""Files as bytes, and bytes as text."""

from pathlib import Path

import charset_normalizer

from hyperclust import limits
from hyperclust.errors import InputError, TooLargeError

# With the East Asian code pages among these, a Western file with one "µ" is taken for one of them.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251"]


def read_bytes(path: str | Path) -> bytes:
    """The content of a file that the user named on the command line or in Python."""
    try:
        with Path(path).open("rb") as file:
            if Path(path).stat().st_size > limits.FILE_BYTES:
                raise TooLargeError(f"{path} is larger than the limit of {limits.FILE_BYTES >> 20:,} MB.")
            return file.read()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def decode(data: bytes, name: str) -> str:
    """The text of the file called `name`, in any of the `ENCODINGS`."""
    matches = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=1)
    # A table has too little language in it to rank encodings by, and valid UTF-8 is no accident.
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if match is None:
        raise InputError(f"{name} is not a text file in a known encoding. Save it as UTF-8.")
    return str(match)
