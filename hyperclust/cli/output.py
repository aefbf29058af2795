"""Results go to standard output or a file, and progress and summaries to standard error."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from uuid import uuid4

import typer

from hyperclust.errors import InputError
from hyperclust.progress import Progress, reporting

if TYPE_CHECKING:
    import pandas as pd

    from hyperclust.plots.theme import Figure

_SCANS = (".ply", ".pcd", ".las", ".laz")
_NOT_WRITTEN = (
    ".xlsx",
    ".xls",
    ".npy",
    ".npz",
    ".parquet",
    ".gz",
    ".zip",
    ".html",
    ".png",
    ".tsv",
    ".gml",
    ".graphml",
    ".gexf",
)


def note(message: str) -> None:
    """Tell the user something, outside the result."""
    typer.echo(message, err=True)


@dataclass(frozen=True)
class Destination:
    """Where a command's result goes. Its fields are the options."""

    as_json: Annotated[bool, typer.Option("--json", help="Give JSON in place of CSV.")] = False
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the result here, and print nothing."),
    ] = None
    plot: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write the figure.")] = None

    @property
    def suffix(self) -> str:
        return self.output.suffix.lower() if self.output else ""

    def check(self, *inputs: Path | None, scans: tuple[str, ...] = ()) -> None:
        """Refuse before the work, not after it. `scans` are the formats that the input can be written as."""
        if self.plot and self.plot.suffix.lower() in (".png", ".jpg", ".jpeg", ".svg", ".pdf"):
            raise InputError(
                f"--plot writes a web page, so name it {self.plot.stem}.html. Its toolbar saves a PNG."
            )
        for path in filter(None, (self.output, self.plot)):
            if not path.parent.is_dir() or path.is_dir():
                raise InputError(
                    f"Cannot write {path}: "
                    f"{'it is a folder' if path.is_dir() else f'there is no folder {path.parent}'}."
                )
            for source in (each for each in inputs if each and each.exists() and path.is_file()):
                if path.samefile(source) or (
                    source.resolve() in path.resolve().parents
                    and path.suffix not in (".csv", ".json", ".html")
                ):
                    raise InputError(f"{path} is an input, and is not overwritten. Choose another name.")
        if self.output and self.plot and self.output.resolve() == self.plot.resolve():
            raise InputError("--output and --plot name the same file.")
        if self.suffix in _NOT_WRITTEN or (
            self.suffix in _SCANS and (self.suffix[1:] not in scans or self.as_json)
        ):
            kinds = ", ".join(f".{kind}" for kind in ("json", *(() if self.as_json else ("csv", *scans))))
            raise InputError(f"This result cannot be written as {self.suffix}. Name the file {kinds}.")

    def emit(
        self,
        *,
        table: Callable[[], "pd.DataFrame"],
        record: Callable[[], object],
        figure: Callable[[], "Figure"],
        scan: Callable[[str], bytes] | None = None,
    ) -> None:
        """Give one of `table` (as CSV), `record` (as JSON) and `scan`, and the `figure` if asked."""
        from hyperclust.io.writing import formula_notes, to_csv, to_json

        if scan and self.suffix in _SCANS:
            content = scan(self.suffix[1:])
        elif self.as_json or self.suffix == ".json":
            content = (to_json(record()) + "\n").encode()
        else:
            content = to_csv(cells := table()).encode()
            for message in formula_notes(cells):
                note(f"{message} --json keeps them exact.")
        if self.plot:
            from hyperclust.plots.film import standing_alone
            from hyperclust.plots.theme import to_html

            replace_file(self.plot, to_html(standing_alone(figure())).encode())
        if self.output:
            replace_file(self.output, content)
        else:
            _print(content)


def replace_file(path: Path, content: bytes) -> None:
    """Write a file so that the old one stays until the new one is whole."""
    target = path.resolve()
    draft = target.with_name(f".{uuid4().hex}.part")
    try:
        if path.exists() and not path.is_file():  # A device or a pipe must stay one.
            path.write_bytes(content)
            return
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if draft.exists():
            draft.unlink()


def _print(content: bytes) -> None:
    try:
        rest = memoryview(content)
        while rest:  # An unbuffered stream may take only a part.
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:  # As under `head`, which Typer ends quietly.
        raise
    except OSError as error:
        # Python would try to flush the rest once more at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise InputError(f"The output is incomplete: {error.strerror}.") from error


def progress_bar() -> AbstractContextManager[Progress]:
    """A terminal shows a bar after a second of work."""
    return reporting(sys.stderr.isatty(), passing=True)
