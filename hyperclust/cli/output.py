"""What commands share: results on standard output, progress and summaries on standard error."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hyperclust.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from hyperclust.plots.theme import Figure


def _checked_plot(path: Path | None) -> Path | None:
    """Refuse before the work, not after it."""
    if path and path.suffix.lower() in (".png", ".jpg", ".jpeg", ".svg", ".pdf"):
        raise InputError(f"--plot writes a web page, so name it {path.stem}.html. Its toolbar saves a PNG.")
    if path and not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    return path


JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON in place of CSV.")]
PlotOption = Annotated[
    Path | None, typer.Option(metavar="FILE.html", callback=_checked_plot, help="Also write the figure.")
]
SeedOption = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The same seed gives the same result.")]
SigmaOption = Annotated[str, typer.Option(metavar="NUMBER|auto", help="The tolerance sigma_d.")]
EpsilonOption = Annotated[
    str, typer.Option(metavar="NUMBER|auto", help="One over the smallest cluster size.")
]


def number_or_auto(text: str, option: str) -> float | Literal["auto"]:
    """Read "auto", "0.02" or "1/30"."""
    from hyperclust.io.numbers import ratio

    if text == "auto":
        return "auto"
    if math.isnan(value := ratio(text)):
        raise InputError(f"{option} must be a number or auto, not {text!r}.")
    return value


def note(message: str) -> None:
    """Tell the user something, outside the result."""
    typer.echo(message, err=True)


def emit(
    *,
    table: Callable[[], "pd.DataFrame"],
    record: Callable[[], object],
    figure: Callable[[], "Figure"],
    as_json: bool,
    plot: Path | None,
) -> None:
    """Print the `table` as CSV or the `record` as JSON, and write the `figure`, making only those asked."""
    from hyperclust.io.writing import to_csv, to_json

    if plot is not None:
        from hyperclust.plots.theme import to_html

        try:
            plot.write_text(to_html(figure()), encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot write {plot}: {error.strerror}.") from error
    typer.echo((to_json(record()) + "\n" if as_json else to_csv(table())).encode(), nl=False)


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """Yield a `progress(fraction, message)` callback. A terminal shows a bar after a second of work."""
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    task, due = bar.add_task("", total=1), time.monotonic() + 1

    def report(fraction: float, message: str = "") -> None:
        bar.update(task, completed=fraction, description=message)
        if time.monotonic() > due:
            bar.start()

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()
