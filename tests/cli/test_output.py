"""A result replaces a file only when it is whole, and never an input."""

import json
import os
import resource
import subprocess
import sys

import pytest

EDGES = "source,target\n" + "".join(f"@n{i},@n{i + 1}\n" for i in range(400))


@pytest.fixture
def edges(tmp_path):
    (path := tmp_path / "edges.csv").write_text(EDGES)
    return path


def test_a_file_gets_what_would_be_printed_and_json_keeps_names_exact(run_cli, edges, tmp_path):
    _, printed, messages = run_cli("densest", edges)
    assert "'@n0," in printed and "401 cell(s) such as '@n0' get a leading apostrophe" in messages
    (out := tmp_path / "out.csv").touch(0o600)
    assert run_cli("densest", edges, "--output", out)[:2] == (0, "")
    assert (out.read_text(), out.stat().st_mode & 0o777) == (printed, 0o600)
    run_cli("densest", edges, "-o", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text())["nodes"][0] == "@n0"


@pytest.mark.parametrize("option", ["--output", "--plot"])
@pytest.mark.parametrize(
    "command", [["cuts"], ["densest"], ["submatrix"], ["sweep"], ["cluster", "--affinity", "precomputed"]]
)
def test_an_input_is_never_overwritten(run_cli, edges, command, option):
    (link := edges.with_name("link.csv")).symlink_to(edges)
    status, _, messages = run_cli(*command, edges, option, link)
    assert (status, edges.read_text()) == (2, EDGES) and "is an input" in messages


@pytest.mark.parametrize("to_file", [True, False])
def test_a_short_write_is_an_error_and_the_old_file_stays(edges, tmp_path, to_file):
    (old := tmp_path / "old.csv").write_text("old")
    with (tmp_path / "printed").open("wb") as printed:
        done = subprocess.run(
            [sys.executable, "-m", "hyperclust", "densest", edges, *["--output", old] * to_file],
            stdout=printed,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000, 1_000)),
        )
    assert done.returncode == 2 and "File too large" in done.stderr and "Traceback" not in done.stderr
    assert old.read_text() == "old" and len(list(tmp_path.iterdir())) == 3


def test_an_interrupt_within_a_kernel_ends_quietly(run_cli, edges, monkeypatch):
    def interrupted(graph):
        raise SystemError from KeyboardInterrupt()

    monkeypatch.setattr("hyperclust.graphs.densest_subgraph", interrupted)
    assert run_cli("densest", edges)[:2] == (130, "")


@pytest.mark.parametrize("weight", ["1e270", "1e-270"])
def test_extreme_weights_are_cut_like_any_others(run_cli, tmp_path, weight):
    (path := tmp_path / "a.txt").write_text(
        "".join(f"{a} {b} {weight}\n" for a, b in ["12", "23", "31", "34", "45", "56", "64"])
    )
    assert run_cli("cuts", path)[1].split()[1:] == ["1,0", "2,0", "3,0", "4,1", "5,1", "6,1"]
