"""What a sweep can vary, and how a range becomes values."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import NamedTuple

import numpy as np

from hyperclust import limits
from hyperclust.arrays import Floats
from hyperclust.errors import InputError, TooLargeError
from hyperclust.parameters import number_or_auto

LABELS = {
    "sigma": "σ_d",
    "epsilon": "1/ε",
    "noise": "noise",
    "outliers": "outliers",
    "count": "true clusters",
    "points": "points per cluster",
    "angle": "light angle",
}
_WHOLE = ("outliers", "count", "points", "angle")

Value = float | str


class Span(NamedTuple):
    """`steps` values from `first` to `last`: σ_d steps by a ratio, and 1/ε and the others evenly."""

    first: float
    last: float
    steps: int


Given = Value | Span | Iterable[Value]


@dataclass(frozen=True)
class Parameter:
    """A parameter's `default` when it is not swept, and the `span` that shows most when it is."""

    default: Value
    span: Span


def checked_values(name: str, given: Given) -> list[Value]:
    """The distinct values that a number, "auto", a sequence or a `Span` stands for."""
    if isinstance(given, Span):
        given = _spread(name, given)
    values = (
        list(given)
        if isinstance(given, Iterable) and np.iterable(given) and not isinstance(given, str)
        else [given]
    )
    if not values:
        raise InputError(f"{name} has no values.")
    return list(dict.fromkeys(_checked(name, value) for value in values))


def _checked(name: str, value: object) -> Value:
    if name in ("sigma", "epsilon"):
        return number_or_auto(name, value, 1 if name == "epsilon" else np.inf) or "auto"
    whole = name in _WHOLE
    if not (isinstance(value, Real) and isfinite(value) and float(value) >= 0 and not (whole and value % 1)):
        raise InputError(f"{name} must be a {'whole ' if whole else ''}number of at least 0; got {value!r}.")
    return int(float(value)) if whole else float(value)


def _spread(name: str, span: Span) -> list[float]:
    """Values are rounded so that they read well, and a page's controls can take them exactly."""
    first, last = (float(_checked(name, end)) for end in span[:2])
    if span.steps > limits.SWEPT_VALUES:
        raise TooLargeError(f"A range has at most {limits.SWEPT_VALUES:,} steps; {name} has {span.steps:,}.")
    steps = max(span.steps, 0)
    if name == "sigma":
        return _rounded(np.geomspace(first, last, steps))
    if name == "epsilon":
        return list(1 / np.linspace(1 / first, 1 / last, steps).round())
    values = np.linspace(first, last, steps)
    return list(values.round()) if name in _WHOLE else _rounded(values)


def _rounded(values: Floats) -> list[float]:
    """Two significant digits, or as many more as keep the ends and tell the values apart."""
    ends = slice(None, None, max(len(values) - 1, 1))
    for digits in range(2, 18):
        rounded = [float(f"{value:.{digits}g}") for value in values]
        if len(set(rounded)) == len(set(values)) and np.allclose(rounded[ends], values[ends], 1e-9, 0):
            break
    return rounded
