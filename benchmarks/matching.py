"""Matching against its ceiling and against pycpd's affine coherent point drift, where that is installed.

With HYPERCLUST_DATA set the outlines are those of MPEG-7, and otherwise the built-in ones.
"""

import argparse
import tracemalloc
from collections.abc import Callable
from importlib.util import find_spec
from itertools import pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from benchmarks.report import data_folder, heading, row, timed
from hyperclust.arrays import Floats, Indices
from hyperclust.datasets.shapes import SHAPES, MatchingScene, make_matching, outline, unit_size
from hyperclust.io.contours import read_silhouette
from hyperclust.matching import MatchingProblem, match_points

# Points, noise, points replaced by clutter, share occluded.
CASES = [(20, 0.01, 0, 0), (40, 0.005, 10, 0), (200, 0.001, 40, 0), (60, 0.003, 0, 0.5), (20, 0.03, 0, 0)]
Method = Callable[[Floats, Floats], Indices]


def outlines() -> list[Floats]:
    folder = data_folder()
    if not folder:
        return [outline(name) for name in SHAPES]
    return [read_silhouette(path.read_bytes(), path.name) for path in sorted(folder.glob("shapes/*.png"))]


def drift(source: Floats, target: Floats) -> Indices:
    """pycpd on sets of unit size, then the best one-to-one assignment."""
    from pycpd import AffineRegistration

    target = unit_size(target)
    moved, _ = AffineRegistration(X=target, Y=unit_size(source), w=0.1).register()
    return np.column_stack(linear_sum_assignment(cdist(moved, target, "sqeuclidean")))


def search_alone(source: Floats, target: Floats) -> Indices:
    """The pairs that the ascent starts from, to show what it and the last growth add."""
    problem = MatchingProblem(source, target)
    found = problem.alignment
    pairs = found.pairs if found and found.significance > 0 else np.zeros((0, 2), int)
    return np.column_stack([problem.source.rows[pairs[:, 0]], problem.target.rows[pairs[:, 1]]])


def measure(method: Method, scenes: list[MatchingScene]) -> str:
    """Mean accuracy, mean share of pairs with clutter, and median time."""
    method(scenes[0].source, scenes[0].target)
    rows = []
    for scene in scenes:
        pairs, taken = timed(method, scene.source, scene.target)
        rows.append((taken, scene.accuracy(pairs), scene.clutter_share(pairs)))
    seconds, accuracy, clutter = np.transpose(rows)
    return f"{accuracy.mean():.3f} / {clutter.mean():.3f} / {1000 * np.median(seconds):,.0f} ms"


def peak_megabytes(scene: MatchingScene) -> float:
    tracemalloc.start()
    match_points(scene.source, scene.target)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=70)
    parser.add_argument("--seed", type=int, default=5_000, help="the first scene's seed")
    options = parser.parse_args()
    shapes, seeds = outlines(), range(options.seed, options.seed + options.trials)
    methods: dict[str, Method] = {
        "match_points": lambda *sets: match_points(*sets).pairs,
        "its search alone": search_alone,
        "refine=False": lambda *sets: match_points(*sets, refine=False).pairs,
        "clustering game": lambda *sets: MatchingProblem(*sets).game().pairs,
    } | ({"pycpd": drift} if find_spec("pycpd") else {})

    print("Cells: share of true pairs found / share of pairs with clutter / median time.")
    heading("Points, noise, clutter, occlusion", "Ceiling", *methods, "Peak allocation")
    for case in CASES:
        scenes = [make_matching(shapes[seed % len(shapes)], *case, seed=seed) for seed in seeds]
        cells = [measure(run, scenes) for run in methods.values()]
        ceiling, peak = np.mean([scene.ceiling() for scene in scenes]), peak_megabytes(scenes[0])
        row(", ".join(map(str, case)), f"{ceiling:.3f}", *cells, f"{peak:.0f} MB")

    heading("Points on two different outlines", "Matches reported")
    for count in (10, 20, 40):
        sets = [make_matching(shapes[seed % len(shapes)], count, seed=seed) for seed in (*seeds, seeds.stop)]
        found = sum(match_points(a.source, b.target).found for a, b in pairwise(sets))
        row(count, f"{found} of {options.trials}")


if __name__ == "__main__":
    main()
