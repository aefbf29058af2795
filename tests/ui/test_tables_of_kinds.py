"""The pages read the table of kinds and the table of methods, and need no edit for a new line in either."""

import sys
from dataclasses import replace
from types import SimpleNamespace

from hyperclust.affinities import registry
from hyperclust.methods import METHODS
from hyperclust.sweeps.tasks import TASKS, Shapes, Task

QUICK = "trials=1&" + "&".join(f"{key}=false" for key in METHODS if key != "affinity")


def test_a_new_kind_with_scenes_is_on_the_lines_and_sensitivity_pages(visit, monkeypatch):
    plane = registry.kind_of("plane")
    kind = replace(plane, noun="sheet", scenes=replace(plane.scenes, name="sheets"))
    monkeypatch.setitem(sys.modules, "hyperclust.affinities.sheet", SimpleNamespace(KIND=kind))
    monkeypatch.setattr(registry, "NAMES", (*registry.NAMES, "sheet"))
    monkeypatch.setitem(TASKS, "sheets", Shapes("sheet"))  # As on import, had the line been there.
    lines = visit("Lines?shape=sheets&count=1&outliers=10")
    assert lines.facts["Clusters"] == "1" and lines.script_agrees()
    assert "mesh3d" in {trace["type"] for trace in lines.figures[0]["data"]}
    sweep = visit(f"Sensitivity?task=sheets&{QUICK}&sheets_sigma_steps=2&sheets_count=1&sheets_outliers=5")
    assert len(sweep.table()) == 2


def test_a_new_method_is_compared_and_swept(visit, monkeypatch):
    monkeypatch.setitem(METHODS, "again", replace(METHODS["game"], title="The game again"))
    monkeypatch.setattr(Task, "methods", tuple(METHODS))
    lines = visit("Lines?view=Comparison&points=12&outliers=10&also=one_round")
    assert lines.table()["The game again"].equals(lines.table()["Clustering game"].rename("The game again"))
    assert METHODS["one_round"].title in lines.table() and lines.script_agrees()
    assert set(visit(f"Sensitivity?{QUICK}&lines_sigma_steps=2").table()["method"]) == {"affinity", "again"}
