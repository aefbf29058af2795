import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import nbclient
import nbformat
import pytest
from hatchling.builders.wheel import WheelBuilder

import hyperclust

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder outside the checkout, with the wheel unpacked in it."""
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(folder)
    return folder


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_from_the_wheel(installed, path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(installed))
    notebook = nbformat.read(path, 4)
    assert not re.search(r"(from|import) hyperclust\.", path.read_text(encoding="utf-8"))
    notebook.cells.append(nbformat.v4.new_code_cell("print(hc.__file__)"))
    nbclient.execute(notebook, cwd=installed)
    *outputs, place = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    assert Path(place.text.strip()).is_relative_to(installed.resolve())
    assert sum("application/vnd.plotly.v1+json" in output.get("data", {}) for output in outputs) >= 2
    assert not [output for output in outputs if output.get("name") == "stderr"]


def test_the_wheel_holds_the_app_with_its_safe_settings(installed):
    locate = "from hyperclust.cli.serve import app_script; print(app_script())"
    found = subprocess.run(
        [sys.executable, "-c", locate], cwd=installed, capture_output=True, text=True, check=True
    )
    app = Path(found.stdout.strip()).parent

    assert app == installed.resolve() / "hyperclust" / "_app"
    assert {page.name for page in app.glob("pages/*.py")} == {page.name for page in ROOT.glob("pages/*.py")}
    for asset in (ROOT / "assets").rglob("*.*"):
        assert (app / asset.relative_to(ROOT)).exists()
    assert (app.parent / "ui" / "browser" / "style.css").exists()
    settings = tomllib.loads((app / ".streamlit" / "config.toml").read_text())
    assert (settings["server"]["address"], settings["browser"]["gatherUsageStats"]) == ("127.0.0.1", False)


def test_the_package_says_what_it_is(installed):
    (info,) = installed.glob("*.dist-info")
    assert f"Version: {hyperclust.__version__}\n" in (info / "METADATA").read_text(encoding="utf-8")
    assert (info / "licenses" / "LICENSE").read_text().startswith("BSD 3-Clause")
    assert f"\nversion: {hyperclust.__version__}\n" in (ROOT / "CITATION.cff").read_text()


def test_kernels_load_where_no_folder_can_be_written():
    # This locator takes only notebook cells, so numba finds no place for its cache.
    nowhere = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    command = [sys.executable, "-c", "import hyperclust.solver.exchange"]
    assert subprocess.run(command, env=nowhere).returncode == 0
