"""The command line. Commands import the scientific stack inside their bodies, so that `--help` is quick."""

import atexit
import gc
import sys

import typer

from hyperclust.cli import cluster, graphs, lessons, match, serve, sweep
from hyperclust.errors import InputError

app = typer.Typer(
    help="Robust clustering from k-ary affinities, and dense groups in graphs.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("app")(serve.serve)
app.command("match")(match.match)
app.command("cluster")(cluster.cluster)
app.command("densest")(graphs.densest)
app.command("cuts")(graphs.cuts)
app.command("submatrix")(graphs.submatrix)
app.command("sweep")(sweep.sweep)
app.command("lessons")(lessons.lessons)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input ends with its message and status 2."""
    if arguments is None:
        # Most of a short command is imports, whose objects the collector would walk many times over.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    try:
        app(arguments, prog_name="hyperclust")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except SystemError as error:
        # Ctrl-C within a compiled kernel arrives wrapped in this.
        cause: BaseException = error
        while isinstance(cause, SystemError) and cause.__cause__:
            cause = cause.__cause__
        if not isinstance(cause, KeyboardInterrupt):
            raise
        sys.exit(130)
