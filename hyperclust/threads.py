"""Spreading serial kernels over threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


def map_blocks(function: Callable[[slice], Result], n: int, block_size: int, n_threads: int) -> list[Result]:
    """Apply a function to consecutive blocks of range(n). The blocks do not depend on the thread count."""
    blocks = [slice(start, min(n, start + block_size)) for start in range(0, n, block_size)]
    if n_threads == 1 or len(blocks) < 4:
        return [function(block) for block in blocks]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(function, blocks))
