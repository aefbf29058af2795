"""Results as CSV and JSON."""

import dataclasses
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hyperclust.io.numbers import NUMBER

# What a spreadsheet would run, unless it is a signed number or a dash for a missing one.
_FORMULA, _HARMLESS = r"^(?:\s*[=+@-]|[\t\r])", rf"^\s*(?:{NUMBER}|-+|-nan)\s*$"
_ROWS_AT_ONCE = 200_000


def _as_text(cells: pd.Series) -> pa.Array:
    if cells.dtype.kind not in "iuf":
        return (
            pa.chunked_array(pa.array(cells.astype("str")))
            .combine_chunks()
            .cast(pa.large_string())
            .fill_null("")
        )
    text = pa.chunked_array(pa.array(cells)).combine_chunks().cast(pa.large_string()).fill_null("")
    return pc.replace_substring_regex(text, r"^(-?\d+)$", r"\1.0") if cells.dtype.kind == "f" else text


def _would_run(text: pa.Array) -> pa.Array:
    return pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _HARMLESS))


def _joined(*parts: pa.Array | str, between: str = "") -> pa.Array:
    return pc.binary_join_element_wise(
        *(pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in (*parts, between))
    )


def _as_field(cells: pd.Series) -> pa.Array:
    text = _as_text(cells)
    if cells.dtype.kind in "iuf":
        return text
    if pc.any(is_formula := _would_run(text)).as_py():
        text = pc.if_else(is_formula, _joined("'", text), text)
    if pc.any(needs_quotes := pc.match_substring_regex(text, '[",\r\n]')).as_py():
        text = pc.if_else(needs_quotes, _joined('"', pc.replace_substring(text, '"', '""'), '"'), text)
    return text


def to_csv(table: pd.DataFrame) -> str:
    """Comma-separated text with a header. An apostrophe stops a spreadsheet from running a formula."""
    parts = [",".join(_as_field(pd.Series(list(map(str, table.columns)), dtype="str")).to_pylist())]
    for first in range(0, len(table) if table.shape[1] else 0, _ROWS_AT_ONCE):
        lines = _joined(
            *(_as_field(cells) for _, cells in table.iloc[first : first + _ROWS_AT_ONCE].items()), between=","
        )
        lines = pc.if_else(pc.equal(lines, ""), '""', lines)
        parts.append(
            pc.binary_join(
                pa.LargeListArray.from_arrays([0, len(lines)], lines), pa.scalar("\n", pa.large_string())
            )[0].as_py()
        )
    return "\n".join([*parts, ""])


def formula_notes(table: pd.DataFrame) -> list[str]:
    """A note, if `to_csv` would change any of the table's cells."""
    columns = [
        pd.Series(list(map(str, table.columns))),
        *(cells for _, cells in table.items() if cells.dtype.kind not in "iufb"),
    ]
    changed = [text.filter(_would_run(text)) for text in map(_as_text, columns)]
    if not (count := sum(map(len, changed))):
        return []
    example = next(each[0].as_py() for each in changed if len(each))
    return [
        f"In CSV, {count:,} cell(s) such as {example[:30]!r} get a leading apostrophe, so that no "
        f"spreadsheet runs them."
    ]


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
