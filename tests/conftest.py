import os
from pathlib import Path

import pytest
from hypothesis import settings

from hyperclust.cli import main

# The same examples on every run. A first call may compile a kernel, so none has a deadline.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data sets, which are not part of the project."""
    folder = os.environ.get("HYPERCLUST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("HYPERCLUST_DATA does not name the folder of public data sets")
    return Path(folder).resolve()


@pytest.fixture
def run_cli(capsys):
    """Run the command line in this process; returns its status, standard output and standard error."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return run
