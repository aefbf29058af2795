"""Checks of the parameters that several methods share."""

from math import inf, isfinite
from numbers import Real
from typing import Any

from hyperclust.errors import InputError


def number_or_auto(name: str, value: Any, highest: float = inf) -> float | None:
    """A number in (0, highest], or None for "auto"."""
    if isinstance(value, str) and value == "auto":
        return None
    if not (isinstance(value, Real) and 0 < float(value) <= highest and isfinite(value)):
        limit = "" if highest == inf else f" and at most {highest:g}"
        raise InputError(f'{name} must be "auto" or a number above 0{limit}; got {value!r}.')
    return float(value)
