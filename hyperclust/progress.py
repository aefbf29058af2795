"""How long work reports on itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hyperclust.errors import InputError

#: Takes the fraction done and a message.
Progress = Callable[[float, str], None]


def silent(fraction: float, message: str) -> None:
    """Report nothing."""


@contextmanager
def reporting(progress: Progress | bool | None, *, passing: bool = False) -> Iterator[Progress]:
    """The caller's function or, for True, a bar. A `passing` one waits a second, and leaves no line."""
    if progress is not True:
        if progress and not callable(progress):
            raise InputError(f"progress must be True, None or a function; got {progress!r}.")
        yield progress or silent
        return
    from tqdm import tqdm

    shape = "{percentage:3.0f}% |{bar:20}| {elapsed} {desc}"
    with tqdm(total=1, bar_format=shape, miniters=0, delay=passing, leave=not passing) as bar:

        def report(fraction: float, message: str) -> None:
            bar.set_description_str(message, refresh=False)
            bar.update(max(fraction - bar.n, 0))

        yield report
