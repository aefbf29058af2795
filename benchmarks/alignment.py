"""Matching where no points correspond, and rigid maps: python -m benchmarks.alignment"""

import argparse
from itertools import combinations

import numpy as np
from scipy.stats import special_ortho_group

from benchmarks.report import data_folder, heading, row, timed
from hyperclust import match_points
from hyperclust.datasets.shapes import distort, unit_size
from hyperclust.io.contours import along, read_silhouette
from hyperclust.matching.silhouettes import outline_gap


def two_samples(first: np.ndarray, second: np.ndarray, hidden: float, noise: float, seed: int) -> tuple:
    """70 random points of one outline, an affine image of 93 of another, and the map."""
    rng = np.random.default_rng(seed)
    source = along(first, rng.random(70)) + rng.normal(0, noise, (70, 2))
    scene = distort(along(second, rng.random(93)), noise, occlusion=hidden, seed=seed)
    return source, scene.target, scene.transform


def is_aligned(outline: np.ndarray, transform: np.ndarray | None, truth: np.ndarray) -> bool:
    """Whether the outline lands within 3% of its size of where it should, or of a symmetric place."""
    if transform is None:
        return False
    points = along(outline, np.arange(600) / 600)
    back = np.linalg.solve(truth, transform)
    moved = points @ back[:2, :2].T + back[:2, 2]
    return bool(np.linalg.norm(moved - points, axis=1).mean() < 0.03 or outline_gap(moved, points) < 0.03)


def laser_scans(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Two scans of 360 rays in a room with boxes, and the first one's points in the second's frame."""
    size = rng.uniform([6, 4], [10, 7])
    boxes = [
        (np.zeros(2), size),
        *((corner := rng.random(2) * (size - 1), corner + rng.uniform(0.3, 1, 2)) for _ in range(3)),
    ]
    corners = np.array(
        [
            [complex(a[0], a[1]), complex(b[0], a[1]), complex(b[0], b[1]), complex(a[0], b[1])]
            for a, b in boxes
        ]
    )
    starts, walls = corners.ravel(), (np.roll(corners, -1, axis=1) - corners).ravel()
    scans, places = [], []
    while len(scans) < 2:
        place, turn = size @ [0.5, 0.5j] + rng.uniform(-1, 1, 2) @ [1, 1j], np.exp(2j * np.pi * rng.random())
        rays = np.exp(2j * np.pi * np.arange(360) / 360)[:, None]
        with np.errstate(all="ignore"):
            ranges, share = (
                ((starts - place) * each.conj()).imag / (rays * turn * walls.conj()).imag
                for each in (walls, rays * turn)
            )
        ranges = np.where((ranges > 0) & (share >= 0) & (share <= 1), ranges, np.inf).min(axis=1)
        if ranges.min() > 0.5:
            scans.append((ranges + rng.normal(0, 0.01, 360)) * rays[:, 0])
            places.append((place, turn))
    (here, facing), (there, turned) = places
    return tuple(
        np.column_stack([each.real, each.imag])
        for each in (*scans, (scans[0] * facing + here - there) / turned)
    )


def wrong_candidates(rng: np.random.Generator, noise: float = 0.005) -> tuple:
    """1,000 points in a unit cube, their rigid image, 1,000 candidates with 30 right, and the truth."""
    source = rng.random((1_000, 3))
    moved = source @ special_ortho_group.rvs(3, random_state=rng).T + rng.normal(size=3)
    partners = np.append(np.arange(30), rng.integers(1_000, size=970))
    return (
        source,
        moved + rng.normal(0, noise, moved.shape),
        np.column_stack([np.arange(1_000), partners]),
        moved,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=83_000)
    parser.add_argument("--every", type=int, default=1, help="Try only one in so many pairs of outlines.")
    seed, every = (given := parser.parse_args()).seed, given.every
    outlines = [unit_size(read_silhouette(path)) for path in sorted((data_folder() / "shapes").glob("*.png"))]
    heading("Case", "Trials", "Right", "Median ms")

    def report(title: str, results: list[tuple[bool, float]]) -> None:
        right, took = np.transpose(results)
        row(title, len(right), f"{right.mean():.1%}", f"{1000 * np.median(took):.0f}")

    for hidden, noise in ((0, 0), (0, 0.003), (0.25, 0), (0.25, 0.003)):
        results = []
        for trial, outline in enumerate(outlines * 2):
            *sets, truth = two_samples(outline, outline, hidden, noise, seed + trial)
            match, took = timed(match_points, *sets)
            results.append((is_aligned(outline, match.transform, truth), took))
        report(f"One outline, {hidden:.0%} hidden, noise {noise}", results)
    pairs = (
        two_samples(*pair, 0, 0, seed + trial)[:2]
        for trial, pair in list(enumerate(combinations(outlines, 2)))[::every]
    )
    report(
        "Two different outlines: no match",
        [(not match.found, took) for match, took in (timed(match_points, *sets) for sets in pairs)],
    )
    for transform in ("rigid", "affine"):
        results = []
        for trial in range(40):
            source, target, moved = laser_scans(np.random.default_rng(seed + trial))
            match, took = timed(
                lambda *sets, transform=transform: match_points(*sets, transform=transform), source, target
            )
            results.append((np.linalg.norm(match.apply(source) - moved, axis=1).mean() < 0.05, took))
        report(f"Two laser scans, within 5 cm: {transform}", results)
    for transform in ("rigid", "similarity"):
        results = []
        for trial in range(40):
            *sets, candidates, moved = wrong_candidates(np.random.default_rng(seed + trial))
            match, took = timed(
                lambda *sets, t=transform, c=candidates: match_points(*sets, transform=t, candidates=c), *sets
            )
            results.append((np.linalg.norm(match.apply(sets[0]) - moved, axis=1).mean() < 0.015, took))
        report(f"3D, 97% of 1,000 candidates wrong: {transform}", results)


if __name__ == "__main__":
    main()
