"""Array types, and the decorator that compiles kernels over them."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a serial function that releases the interpreter lock, and keep it on disk.

    A kernel may call only kernels of its own file: numba's cache does not notice changes in others.
    Threads come from outside, since numba's own abort when two visitors of the app meet in them.
    """
    return _compile(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """A `kernel` that may reorder sums so that its loops vectorize. Infinities keep their meaning."""
    return _compile(function, fastmath={"reassoc", "contract", "arcp", "nsz"})


def _compile(function: Function, fastmath: bool | set[str]) -> Function:
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": fastmath}
    # No kernel is passed to another, and each wrapper takes time to compile.
    options["no_cfunc_wrapper"] = True
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Neither the package's folder nor the user's can be written: compile at each start.
        return cast(Function, numba.njit(**options)(function))


#: For random numbers that are set beside the data. Those of a common seed may be the very ones that made it.
UNUSUAL_SEED = 0x6879706572
