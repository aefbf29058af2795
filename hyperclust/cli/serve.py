"""`hyperclust app`."""

from pathlib import Path
from typing import Annotated

import typer


def app_script() -> Path:
    """Where app.py is: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    packed = package / "_app" / "app.py"
    return packed if packed.exists() else package.parent / "app.py"


def serve(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default the first free from 8501.")
    ] = None,
    address: Annotated[
        str | None, typer.Option(help="Listen here and not on loopback: 0.0.0.0 lets a class connect.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
) -> None:
    """Start the interactive app."""
    from streamlit.web.cli import main as streamlit

    settings = {"port": port, "address": address, "headless": None if browser else "true"}
    flags = [f"--server.{name}={value}" for name, value in settings.items() if value is not None]
    streamlit(["run", str(app_script()), *flags], prog_name="streamlit")
