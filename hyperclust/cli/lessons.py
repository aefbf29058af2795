"""`hyperclust lessons`."""

from pathlib import Path
from typing import Annotated

import typer

from hyperclust.cli.output import note, progress_bar, replace_file
from hyperclust.errors import InputError


def lessons(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where to write the site.")
    ],
) -> None:
    """Write the lessons as a static site, which opens from a file or any web server."""
    from hyperclust.site.build import site_files

    index = output / "index.html"
    try:
        output.mkdir(parents=True, exist_ok=True)
        is_taken = index.exists() and b"<title>hyperclust lessons</title>" not in index.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot write to the folder {output}: {error.strerror}.") from error
    if is_taken:
        raise InputError(f"{index} is another page, and is not overwritten. Choose a new folder.")
    with progress_bar() as progress:
        files = site_files(progress=progress)
    for name, content in files.items():
        replace_file(output / name, content)
    note(f"Wrote {sum(map(len, files.values())) / 2**20:.1f} MB. Open {index} in a browser.")
