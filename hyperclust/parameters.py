"""Checks of the parameters that several methods share."""

from math import inf, isfinite
from numbers import Integral, Real

import numpy as np

from hyperclust.errors import InputError

Seed = int | np.random.Generator | np.random.RandomState | None


def positive(name: str, value: object, highest: float = inf, otherwise: str = "") -> float:
    """A finite number in (0, highest]."""
    if isinstance(value, bool) or not (
        isinstance(value, Real) and 0 < float(value) <= highest and isfinite(value)
    ):
        limit = "" if highest == inf else f" and at most {highest:g}"
        raise InputError(f"{name} must be {otherwise}a number above 0{limit}; got {value!r}.")
    return float(value)


def number_or_auto(name: str, value: object, highest: float = inf) -> float | None:
    """A number in (0, highest], or None for "auto"."""
    return (
        None if isinstance(value, str) and value == "auto" else positive(name, value, highest, '"auto" or ')
    )


def feasible_cap(epsilon: object, n_vertices: int) -> float:
    """An ε under which so many vertices can hold all of x."""
    cap = positive("epsilon (ε)", epsilon, highest=1)
    if cap * n_vertices < 1 - 1e-9:
        raise InputError(
            f"epsilon (ε) = {cap:g} is infeasible: a cluster has at least 1/ε points, "
            f"and the data has {n_vertices}. Use at least 1/{n_vertices}."
        )
    return cap


def boolean(name: str, value: object) -> bool:
    """True or False. Any text would count as true, "no" included."""
    if not (isinstance(value, Integral | np.bool_) and value in (0, 1)):
        raise InputError(f"{name} must be True or False; got {value!r}.")
    return bool(value)


def generator(seed: Seed) -> np.random.Generator:
    """The random numbers for a `random_state`."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(
            f"random_state must be None, a whole number of at least 0 or a NumPy generator; got {seed!r}."
        ) from None
