"""Timing, and the Markdown tables that the benchmarks print."""

import os
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

Result = TypeVar("Result")


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The median of several runs."""
    return float(np.median(timeit.repeat(work, number=1, repeat=repeats)))


def timed(work: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    start = timeit.default_timer()
    return work(*arguments), timeit.default_timer() - start


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def data_folder() -> Path | None:
    """The public data sets, if HYPERCLUST_DATA names them."""
    folder = os.environ.get("HYPERCLUST_DATA")
    return Path(folder) if folder else None
