"""Spreading serial kernels over threads, and keeping BLAS to one."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from threading import Lock
from typing import TypeVar

from numba import config
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

_lock, _limits, _holders = Lock(), ExitStack(), set[object]()


def thread_count(n_jobs: int | None) -> int:
    """As joblib counts: None is one, -1 is one for each core that may be used, and -2 is one fewer."""
    return max(1, config.NUMBA_DEFAULT_NUM_THREADS + 1 + n_jobs) if n_jobs and n_jobs < 0 else n_jobs or 1  # type: ignore[attr-defined]


def map_blocks(function: Callable[[slice], Result], n: int, block_size: int, n_threads: int) -> list[Result]:
    """Apply a function to consecutive blocks of range(n). The blocks do not depend on the thread count."""
    blocks = [slice(start, min(n, start + block_size)) for start in range(0, n, block_size)]
    if n_threads == 1 or len(blocks) < 4:
        return [function(block) for block in blocks]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(function, blocks))


@lru_cache(maxsize=1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """Looking for them takes as long as a small fit, and only an import can add one."""
    return ThreadpoolController()


@contextmanager
def serial_blas() -> Iterator[None]:
    """The matrices are small, and a BLAS thread that must wait for a core makes their algebra far slower.

    The limit is the whole process's, so it is lifted when the last of its holders leaves.
    """
    import scipy.linalg  # noqa: F401  It has a BLAS of its own, which must be loaded to be limited.

    with _lock:
        if not _holders:
            _limits.enter_context(_libraries(len(sys.modules)).limit(limits=1, user_api="blas"))
        _holders.add(holder := object())
    try:
        yield
    finally:
        with _lock:
            _holders.remove(holder)
            if not _holders:
                _limits.close()
