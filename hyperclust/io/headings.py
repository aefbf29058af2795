"""What a column's heading says that it holds."""

import re
from collections.abc import Collection, Sequence

from hyperclust.errors import InputError

LABEL = re.compile(r"(true[ _]?)?(labels?|class|cluster|group)|(ground[ _]?)?truth|target", re.IGNORECASE)
IDENTIFIER = re.compile(r"(?i:(.*[ _])?id|index|name|no\.?|nr|row|#|unnamed: \d+|input_cluster)|.*[a-z]I[Dd]")
_AXIS = re.compile(r"([xyz])[ _]?([12]?)")
_SURVEYED = {
    "easting": "x",
    "northing": "y",
    "lon": "x",
    "lng": "x",
    "longitude": "x",
    "lat": "y",
    "latitude": "y",
}
_END = r"(?:node|vertex|id|name|label)*"
_TAIL = re.compile(rf"{_END}(?:source|src|from|tail|start|origin){_END}|(?:node|vertex|id)[1a]|u")
_HEAD = re.compile(rf"{_END}(?:target|dst|dest|to|head|end|destination){_END}|(?:node|vertex|id)[2b]|v")


def key(heading: str) -> str:
    """A heading in lower case, without its unit and without anything but letters and digits."""
    return re.sub(r"[\W_]", "", re.split(r"(?s)(?<=.)[\[(]", heading[:200].lower())[0])


def axis_name(heading: str) -> str | None:
    """The coordinate that a heading such as "X", "y_2" or "Easting (m)" names: "x", "y2", "x"; or None."""
    match = _AXIS.fullmatch(key(heading))
    return match[1] + match[2] if match else _SURVEYED.get(key(heading))


def edge_ends(header: Sequence[str]) -> tuple[int, int] | None:
    """The places of headings such as "source" and "target"."""
    tail, head = (
        next((at for at, name in enumerate(header) if end.fullmatch(key(name))), None)
        for end in (_TAIL, _HEAD)
    )
    return None if tail is None or head is None else (tail, head)


def is_numbered(header: Sequence[str], cells: Collection[str]) -> bool:
    """Whether it begins like "author1, author2", and the `cells` below are not such words."""
    stem = key(header[0]).removesuffix("1")
    is_counted = stem.isalpha() and [key(name) for name in header[:2]] == [f"{stem}1", f"{stem}2"]
    return is_counted and not any(key(cell).rstrip("0123456789") == stem for cell in cells)


def place_of(column: str, header: Sequence[str]) -> int:
    """The place of a column given by its name, in any case, or by its place from 1."""
    for spellings in (header, [name.lower() for name in header], [str(at + 1) for at in range(len(header))]):
        for wanted in (column, column.strip().lower()):
            if wanted in spellings:
                return spellings.index(wanted)
    raise InputError(f"There is no column {column!r}. The columns are {listed(header)}.")


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")


def set_aside(name: str, header: Collection[str]) -> str:
    """What an input's column is called once a result has taken its `name`."""
    name = f"input_{name}"
    return set_aside(name, header) if name in header else name
