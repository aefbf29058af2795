import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_the_app_with_its_safe_settings(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path)
    locate = "from hyperclust.cli.serve import app_script; print(app_script())"
    found = subprocess.run(
        [sys.executable, "-c", locate], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    app = Path(found.stdout.strip()).parent

    assert app == tmp_path.resolve() / "hyperclust" / "_app"
    assert {page.name for page in app.glob("pages/*.py")} == {page.name for page in ROOT.glob("pages/*.py")}
    for asset in (ROOT / "assets").rglob("*.*"):
        assert (app / asset.relative_to(ROOT)).exists()
    assert (app.parent / "ui" / "browser" / "style.css").exists()
    settings = tomllib.loads((app / ".streamlit" / "config.toml").read_text())
    assert (settings["server"]["address"], settings["browser"]["gatherUsageStats"]) == ("127.0.0.1", False)


def test_the_declared_minimums_are_the_versions_that_the_tests_run_on():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "constraints.txt").read_text().lower().splitlines()
    pins = [line for line in lines if not line.startswith("#")]
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", pin) for pin in pins)
    assert {need.replace(">=", "==") for need in project["dependencies"]} <= set(pins)


def test_kernels_load_where_no_folder_can_be_written():
    # This locator takes only notebook cells, so numba finds no place for its cache.
    nowhere = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    command = [sys.executable, "-c", "import hyperclust.solver.exchange"]
    assert subprocess.run(command, env=nowhere).returncode == 0
