"""Results as CSV and JSON."""

import dataclasses
import io
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv

# A cell that a spreadsheet would run. A signed number is not one.
_FORMULA = r"(?![+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?$)(?:\s*[=+@-]|[\t\r])"
# pandas spells each number in Python. Arrow is several times faster, but quotes all text and writes 1.0 as 1.
_LONG_TABLE = 20_000


def _as_text(cells: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(cells):
        return cells
    text = cells.astype("string[python]")
    return text.mask(text.str.match(_FORMULA, na=False), "'" + text)


def to_csv(table: pd.DataFrame) -> str:
    """Comma-separated text with a header. An apostrophe stops a spreadsheet from running a formula."""
    safe = pd.DataFrame({place: _as_text(cells) for place, (_, cells) in enumerate(table.items())})
    header = _as_text(pd.Series([str(name) for name in table.columns], dtype=object))
    if len(safe) < _LONG_TABLE:
        return safe.to_csv(index=False, header=list(header), lineterminator="\n")
    body = io.BytesIO()
    rows = pyarrow.Table.from_pandas(safe, preserve_index=False)
    pyarrow.csv.write_csv(rows, body, pyarrow.csv.WriteOptions(include_header=False))
    return to_csv(table.head(0)) + body.getvalue().decode()


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, np.ndarray) and value.dtype.kind in "iub":
        return value.tolist()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def to_json(result: Any) -> str:
    """Strict JSON of dataclasses, arrays and containers. A number that is not finite becomes null."""
    return json.dumps(_plain(result), default=str)
