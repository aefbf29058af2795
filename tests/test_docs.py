"""Every example in the README and the manual runs, and every link between their pages leads somewhere."""

import re
import shlex
import zipfile
from io import BytesIO
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from skimage.data import horse

from hyperclust.datasets.faces import make_faces
from hyperclust.datasets.points import make_lines, make_planes
from hyperclust.datasets.shapes import make_matching

ROOT = Path(__file__).parent.parent
PAGES = {
    page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


def blocks(language):
    return [
        block for text in PAGES.values() for block in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    ]


COMMANDS = [line for block in blocks("sh") for line in block.splitlines() if line.startswith("hyperclust ")]
COMMANDS = list(dict.fromkeys(line.partition("  #")[0].strip() for line in COMMANDS))


@pytest.fixture(scope="module")
def example_files(tmp_path_factory):
    """The files that the examples name."""
    folder, matching = tmp_path_factory.mktemp("examples"), make_matching()
    for name, points in {
        "points": make_lines().points,
        "source": matching.source,
        "target": matching.target,
    }.items():
        pd.DataFrame(points, columns=["x", "y"]).to_csv(folder / f"{name}.csv", index=False)
    np.savetxt(folder / "scan.xyz", make_planes().points)
    header = "ply\nformat ascii 1.0\nelement vertex 240\n" + "".join(f"property float {a}\n" for a in "xyz")
    np.savetxt(folder / "room.ply", make_planes().points, header=header + "end_header", comments="")
    nx.write_gml(nx.karate_club_graph(), folder / "network.gml")
    Image.fromarray(horse()).save(folder / "horse.png")
    Image.fromarray(horse().T).save(folder / "photo.png")
    with zipfile.ZipFile(folder / "faces.zip", "w") as archive:
        for number, image in enumerate(make_faces(2, 10, 0).images):
            Image.fromarray((255 * image).astype(np.uint8)).save(png := BytesIO(), "png")
            archive.writestr(f"{number}.png", png.getvalue())
    return folder


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.strip().splitlines()[-1][:40])
def test_python_examples_run(code):
    names = {}
    exec(code, names)
    assert len(names) > 2


@pytest.mark.parametrize("command", COMMANDS)
def test_commands_run(command, example_files, run_cli, monkeypatch):
    monkeypatch.chdir(example_files)
    arguments = shlex.split(command.partition(" > ")[0], comments=True)[1:]
    # The browser tests run the server and write the site, so here only their options are checked.
    arguments += ["--help"] * (arguments[0] in ("app", "lessons"))
    status, output, _ = run_cli(*arguments)
    if "--output" in arguments and "--help" not in arguments:
        output = Path(arguments[arguments.index("--output") + 1]).read_bytes()
    assert not status and len(output) > 100


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"```.*?```", "", PAGES[page], flags=re.DOTALL)
    ):
        target = (page.parent / path).resolve() if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", PAGES[target])
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
