"""Results on generated data, computed once for a whole class."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

Value = TypeVar("Value")

# A shelf holds so many results.
KEPT = 8


@dataclass
class _Entry:
    turn: "Lock" = field(default_factory=Lock)
    results: list[Any] = field(default_factory=list)


_lock, _shelves = Lock(), defaultdict[Hashable, dict[str, _Entry]](dict)


def shared(shelf: Hashable, key: str, compute: Callable[[], Value]) -> Value:
    """`compute()`, unless someone has done it lately. Those who ask meanwhile wait, and try if it fails."""
    with _lock:
        entries = _shelves[shelf]
        entry = entries[key] = entries.pop(key, _Entry())
        if len(entries) > KEPT:
            del entries[next(iter(entries))]
    with entry.turn:
        if not entry.results:
            entry.results.append(compute())
        return entry.results[0]
