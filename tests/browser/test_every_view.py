"""On every tab of every page, legend, numbers, Result, Figure and Script agree, and Share restores it.

The tabs are read from the page, so a new view needs no new test. It must show at least one number that
can be checked: a legend entry, a panel's caption, or a headline number whose label is in `FACTS`.
"""

import json
import re
from dataclasses import replace
from io import StringIO

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw
from skimage.data import horse

from benchmarks.driver import Visitor, run_script
from hyperclust.datasets.faces import make_faces
from hyperclust.datasets.points import make_lines
from hyperclust.datasets.shapes import make_matching
from hyperclust.datasets.views import make_motions
from hyperclust.io.image_sets import to_zip
from hyperclust.metrics import f_measure

SWEEP = "Sensitivity?trials=2&game=false&averaging=false&lines_sigma_steps=3&own_sigma_steps=3"
SCENES = {
    "lines": ("Lines?seed=3&sigma=0.025&prior=poor&edits=3+10001_0_500", []),
    "lines, labelled file": ("Lines?source=upload&dynamics=race", ["labelled.csv"]),
    "lines, file": ("Lines?source=upload&refine=false&dynamics=game", ["it's mine.csv"]),
    "faces": ("Faces?people=3&images=7&outliers=3&seed=2", []),
    "faces, labelled file": ("Faces?source=upload&cluster=1", ["people.zip"]),
    "faces, file": ("Faces?source=upload&dynamics=all+starts", ["crowd.zip"]),
    "matching": ("Matching?points=14&clutter=2&told=true", []),
    "matching, a table": ("Matching?data=tables&noise=0.002&dynamics=all+starts", ["outline.csv"]),
    "matching, two silhouettes": ("Matching?data=images&landmarks=16", ["horse.png", "wide.png"]),
    "graphs": ("Graphs?graph=Karate+club&conductance=0.24&step=1&lambda=6&matrix=Graph", []),
    "graphs, file": ("Graphs?graph=Your+own+file&matrix=Graph&groups=2", ["ring.txt"]),
    "one photo": ("Photos?photo=gravel&edges=500", []),
    "one photo, file": ("Photos?source=upload&edges=500", ["large.png"]),
    "two views": ("Photos?find=planes&views=generate&count=2&points=16&outliers=10&seed=1", []),
    "two views, file": ("Photos?find=motions&views=table&sigma=2", ["matches.csv"]),
    "sweep": (SWEEP, []),
    "sweep, labelled file": (f"{SWEEP}&task=own+data", ["labelled.csv"]),
    "sweep, file": (f"{SWEEP}&task=own+data", ["it's mine.csv"]),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The files that the scenes upload."""
    folder, lines = tmp_path_factory.mktemp("uploads"), make_lines(3, 20, 20, 0.005, seed=3)
    table = pd.DataFrame({"name": "=1+1", "<b>east</b>": lines.points[:, 0], "north": lines.points[:, 1]})
    table.loc[3, "north"] = None
    table.to_csv(folder / "it's mine.csv", sep=";", decimal=",", index=False)
    table.assign(label=lines.labels).to_csv(folder / "labelled.csv", index=False)
    faces = make_faces(2, 8, 0, seed=1)
    (folder / "people.zip").write_bytes(to_zip(faces))
    (folder / "crowd.zip").write_bytes(to_zip(replace(faces, names=[f"{row}.png" for row in range(16)])))
    outline = pd.DataFrame(100 * make_matching("cat", 15).source, columns=["x", "y"]).assign(id=range(15))
    outline.loc[2, "x"] = None
    outline.to_csv(folder / "outline.csv", index=False)
    Image.fromarray(horse()).save(folder / "horse.png")
    Image.fromarray(~horse()).resize((800, 328)).save(folder / "wide.png")
    nx.write_edgelist(nx.ring_of_cliques(4, 6), folder / "ring.txt", data=False)
    ImageDraw.Draw(photo := Image.new("L", (2400, 1200))).polygon([2000, 200, 2150, 230, 2060, 330], 255)
    photo.save(folder / "large.png")
    matches = pd.DataFrame(make_motions(2, 18, 4, seed=1).points, columns=["x1", "y1", "x2", "y2"])
    matches.to_csv(folder / "matches.csv", index=False)
    return folder


def count(labels):
    return labels[labels >= 0].nunique()


def truth_score(result, facts):
    if "source" in result:
        right, true = map(int, facts["Right"].split(" of "))
        return 2 * right / (len(result) + true)
    if "label" not in result:
        return None
    complete = result.dropna()
    return f_measure(complete["label"], complete["cluster"])


#: For a headline number's label, what Result says that it is; None where Result cannot tell.
FACTS = {
    **dict.fromkeys(("Clusters", "Lines", "Circles", "Planes", "Motions"), lambda r, _: count(r["cluster"])),
    "Ungrouped": lambda r, facts: (r["cluster"] < 0).sum() - int(facts.get("Incomplete rows", 0)),
    "F against the truth": truth_score,
    **dict.fromkeys(("Pairs", "Matches", "Edge points", "Pixels"), lambda r, _: len(r)),
    **dict.fromkeys(("Distinct maxima", "Vertices marked"), lambda r, _: len(r)),
    "Steps": lambda r, _: len(r) - 1,
    "f": lambda r, _: f"{r['f'].iloc[0]:.3f} → {r['f'].iloc[-1]:.3f}",
    "Starts": lambda r, _: r["starts"].sum(),
    "Significant": lambda r, _: (r["cluster"] >= 0).sum(),
    "Weight": lambda r, _: r["weight"][0],
    "d": lambda r, _: r["singular_value"].iloc[-1] / np.linalg.norm(r["singular_value"]),
    "Basis images": lambda r, _: r.shape[1] - 1,
    "Agreeing": lambda r, _: (r["w"] > 0.5).sum(),
    "Steps of the exchange": lambda r, _: (r["dynamics"] == "exchange").sum() - 1,
    **dict.fromkeys(("Density", "Their density"), lambda r, _: r["density"][0]),
    "First block": lambda r, _: "{row} × {column}".format(**r.query("block == 0")["axis"].value_counts()),
}  # fmt: skip
ON_SCREEN = """charts => charts.map(chart => ({
    data: JSON.parse(JSON.stringify(chart.data)),
    notes: (chart.layout.annotations ?? []).map(note => note.text),
    panel: chart.closest('.part').innerText ?? '',
    key: chart.closest('[class*=st-key-]').className.match(/st-key-(\\w+)/)[1],
})).filter(chart => chart.key != 'strip')"""


def saved_charts(html):
    decoder = json.JSONDecoder()
    for call in re.finditer(r'Plotly\.newPlot\(\s*"[\w-]{36}",\s*', html):
        data, end = decoder.raw_decode(html, call.end())
        layout, _ = decoder.raw_decode(html, html.index("{", end))
        data = [trace for trace in data if trace.get("xaxis") != "x9"]  # The player's listing.
        yield {"data": data, "notes": [note["text"] for note in layout.get("annotations", [])]}


def drawn(chart):
    """What must be the same on the screen and in Figure."""
    places = [
        [t.get(axis) for axis in "xy" if isinstance(t.get(axis), list) and len(t[axis]) <= 1000]
        for t in chart["data"]
    ]
    return chart["notes"], [trace.get("name") for trace in chart["data"]], places, legends(chart)


def legends(chart):
    """For each panel that names clusters, their sizes by number."""
    texts = {"x": json.dumps(chart["notes"])}
    for trace in chart["data"]:
        texts[trace.get("xaxis", "x")] = texts.get(trace.get("xaxis", "x"), "") + json.dumps(trace)
    entries = (re.findall(r"cluster (\d+) \(([\d,]+)\)", text) for text in texts.values())
    return [{int(label): int(size.replace(",", "")) for label, size in found} for found in entries if found]


def numbers_checked(charts, facts, result):
    """Compare the screen with Result, and say how many numbers could be compared."""
    checked = 0
    for label in FACTS.keys() & facts.keys():
        expected, shown = FACTS[label](result, facts), facts[label].replace(",", "")
        if isinstance(expected, str):
            assert shown == expected, label
        elif expected is not None:
            assert float(shown) == pytest.approx(expected, abs=0.51 * 0.1 ** len(shown.partition(".")[2])), (
                label
            )
        checked += expected is not None
    for chart in charts:
        title, *rest = map(str.strip, chart["panel"].split("\n"))
        is_panel = chart["key"].startswith("compare")
        if is_panel and "method" in result:
            pairs = re.search(r"(\d+) pair|No match", "\n".join(rest))[1]
            assert int(pairs or 0) == (result["method"] == title).sum()
            checked += 1
        elif is_panel:
            assert f"{count(result[title])} cluster" in chart["panel"]
            checked += 1
        if "trial" in result:
            means = result.groupby(["method", "sigma"], sort=False)[
                result.columns[result.columns.get_loc("seed") + 1]
            ].mean()
            curves = [trace["y"] for trace in chart["data"] if "name" in trace]
            expected = [means[method].tolist() for method in result["method"].unique()]
            np.testing.assert_allclose(np.array(curves, float), expected)
            checked += 1
        # A view whose Result has no row for each point may still name clusters, as those of another tab.
        if {"starts", "singular_value"}.isdisjoint(result) and "density" not in result:
            columns = [title] if is_panel and title in result else result.select_dtypes("integer")
            sizes = [result[column][result[column] >= 0].value_counts().to_dict() for column in columns]
            for legend in legends(chart):
                assert legend in sizes
                checked += 1
    return checked


@pytest.fixture(scope="module")
def visitors(browser, server):
    """Two sessions that serve every scene, since loading the app takes longer than a scene does."""
    both = [Visitor(browser, server).open("") for _ in range(2)]
    yield both
    for visitor in both:
        visitor.page.close()
        assert all(url.startswith((server, "data:", "blob:")) for url in visitor.requests)


def opened(visitor, link, files):
    visitor.go(link)
    while files and (remove := visitor.page.get_by_role("button", name="Remove", exact=True)).count():
        remove.first.click()
        visitor.settle().go(link)
    for place, file in enumerate(files):
        visitor.upload(file, place)
    return visitor


def screen(visitor):
    assert not visitor.page.locator(
        "[data-testid=stException], [data-testid=stAlertContentError]"
    ).all_inner_texts()
    assert "The link gives" not in visitor.text()
    return visitor.page.locator(".js-plotly-plot").evaluate_all(ON_SCREEN), visitor.facts()


@pytest.mark.parametrize("scene", SCENES)
def test_what_is_on_the_screen_is_what_one_gets(visitors, folder, scene):
    link, names = SCENES[scene]
    files = [folder / name for name in names]
    visitor, shared = opened(visitors[0], link, files), {}
    for place, tab in enumerate(visitor.page.get_by_role("tab").all_inner_texts()):
        charts, facts = screen(visitor.view(tab) if place else visitor)
        result = pd.read_csv(visitor.download("Result", folder))
        assert numbers_checked(charts, facts, result), tab
        saved = saved_charts(visitor.download("Figure", folder).read_text(encoding="utf-8"))
        assert list(map(drawn, saved)) == list(map(drawn, charts)), tab
        printed = pd.read_csv(
            StringIO(run_script(visitor.download("Script", folder).read_text("utf-8"), folder))
        )
        pd.testing.assert_frame_equal(printed, result[printed.columns], obj=tab)
        shared[visitor.share_link()] = tab, list(map(drawn, charts)), facts

    other = None
    for link, (tab, *seen) in shared.items():
        other = other.go(link) if other else opened(visitors[1], link, files)
        charts, facts = screen(other)
        assert other.page.get_by_role("tab", selected=True).inner_text() == tab
        assert [list(map(drawn, charts)), facts] == seen, tab
