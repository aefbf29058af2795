"""Half of Hopkins155, with the count not told: python -m benchmarks.motions

As in the benchmark itself, each video of three motions also gives its three pairs.
"""

import time
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.report import data_folder, heading, row
from hyperclust import AffinityClustering
from hyperclust.clustering.search import constants
from hyperclust.metrics import misclassification

SHIFTS = (-0.6, -0.3, 0.0, 0.3, 0.6)


def sequences(folder: Path, sizes: tuple[int, ...] = (2,)) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each one's video, tracks and labels: the whole videos, and so many of three motions at a time."""
    for video, table in np.load(folder / "tracks" / "hopkins155_half.npz").items():
        motions, labels = np.unique(table[:, -1], return_inverse=True)
        parts = [part for size in sizes for part in combinations(range(3), size)] if len(motions) == 3 else []
        for part in [range(len(motions)), *parts]:
            yield video, table[np.isin(labels, part), :-1], labels[np.isin(labels, part)]


def errors(cases: list, gaps: float = 0.0, told: bool = False) -> np.ndarray:
    """With `gaps`, half of the tracks each lose one run of up to that share of the frames."""
    found, rng = [], np.random.default_rng(0)
    for _, tracks, truth in cases:
        tracks, n_frames = tracks.astype(float), tracks.shape[1] // 2
        for track in tracks[:: 2 if gaps else len(tracks)]:
            first = rng.integers(n_frames - (length := int(rng.uniform(0, gaps) * n_frames)) + 1)
            track[2 * first : 2 * (first + length)] = np.nan
        model = AffinityClustering("motion", n_clusters=len(set(truth)) if told else None)
        found.append(misclassification(truth, model.fit_predict(tracks)))
    return 100 * np.array(found)


def main() -> None:
    cases = list(sequences(data_folder()))
    videos, counts = (
        np.array([video for video, *_ in cases]),
        np.array([len(set(truth)) for *_, truth in cases]),
    )
    errors(cases[:1])
    began, table = time.perf_counter(), []
    for shift in SHIFTS:
        with patch.multiple(constants, APART=constants.APART + shift, TWO_APART=constants.TWO_APART + shift):
            table.append(errors(cases))
    took, table = (time.perf_counter() - began) / len(SHIFTS) / len(cases), np.array(table)
    held_out = np.array(
        [table[table[:, videos != video].mean(axis=1).argmin(), at] for at, video in enumerate(videos)]
    )
    heading(
        f"{len(cases)} sequences, {1000 * took:.0f} ms each",
        "Misclassified, %",
        "Two motions",
        "Three",
        "Median",
    )
    for title, each in {
        "Nothing told": table[len(SHIFTS) // 2],
        "The same, with the bars set on the other videos": held_out,
        "Nothing told, with gaps of up to half a track": errors(cases, gaps=0.5),
        "Told the count": errors(cases, told=True),
    }.items():
        row(
            title,
            *(
                f"{value:.1f}"
                for value in (
                    each.mean(),
                    each[counts == 2].mean(),
                    each[counts == 3].mean(),
                    np.median(each),
                )
            ),
        )
    alone = [tracks for _, tracks, truth in sequences(data_folder(), (1,)) if len(set(truth)) == 1]
    whole = sum(len(AffinityClustering("motion").fit(tracks).clusters_) == 1 for tracks in alone)
    print(f"\nOf {len(alone)} bodies taken alone, {whole} stay one.")


if __name__ == "__main__":
    main()
