"""Tracks belong together when the same hyperedges are the heaviest for them."""

from collections.abc import Iterator
from itertools import combinations
from math import log

import numpy as np
from scipy.spatial.distance import cdist

from hyperclust.affinities.motion import FEWEST_FRAMES, MotionAffinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.background import Candidate, Hypothesis, Settings
from hyperclust.clustering.search.backgrounds.by_vertex import VertexBackground
from hyperclust.clustering.spectral import partition, top_eigenvectors
from hyperclust.solver.ascent import Maximum


class BodyBackground(VertexBackground):
    """Perspective bends a body's flat by more than the noise, so no one tolerance parts the bodies.

    Each track ranks many tuples by how well their motion explains it, and two tracks are alike as far as
    their best tenths agree (Chin, Wang and Suter 2009). That is done for flats over all frames, and for
    affine maps between two, near and far (Xu, Cheong and Li 2018). The product is cut into as many bodies
    as are all clearly apart. Their cores come last.
    """

    affinity: MotionAffinity

    def __init__(self, affinity: MotionAffinity, settings: Settings) -> None:
        super().__init__(affinity, settings)
        self._proposed: dict[Hypothesis, Candidate] = {}
        self._is_long = affinity.seen * len(affinity.columns) >= 2 * FEWEST_FRAMES

    def propose(self) -> Iterator[Iterator[Hypothesis]]:
        pool = np.flatnonzero(self._is_long)
        pool = pool[np.lexsort(self.affinity.take(pool)[:4])]
        sample = self.settings.rng.permutation(pool)[: constants.TRACKS]
        self._tried.append(np.arange(self.n)[: constants.TRACKS])
        if len(sample) > constants.FEWEST_TRACKS:
            sample = sample[self._follows_its_neighbours(sample)]
        if len(sample) >= constants.FEWEST_TRACKS:
            labels = self._bodies(sample)
            candidates = self._candidates([sample[labels == label] for label in np.unique(labels)], sample)
            self._proposed = {Hypothesis(each.members): each for each in candidates}
        yield iter(self._proposed)

    def grow(self, hypothesis: Hypothesis, core: Maximum | None) -> Candidate | None:
        return self._proposed[hypothesis]

    def group(self, seed: Indices) -> Candidate | None:
        """Bodies are found all at once."""
        return None

    def _local_residuals(self, sample: Indices) -> tuple[Indices, Floats]:
        """Tuples of neighbouring tracks, and each track's squared distance to their flats."""
        columns, rng = self.affinity.take(sample), self.settings.rng
        near = np.argsort(cdist(columns.T, columns.T), axis=1, kind="stable")[:, : constants.NEAR_TRACKS]
        heads = rng.permuted(near[rng.integers(len(sample), size=constants.FLATS)], axis=1)[
            :, : self.order - 1
        ]
        return heads, np.nan_to_num(
            self.affinity.squared_residuals(self.affinity.through(sample[heads]), columns), nan=np.inf
        )

    def _follows_its_neighbours(self, sample: Indices) -> np.ndarray:
        """Whether tuples of others explain a track: about as well as most, and far better than rest would."""
        heads, squared = self._local_residuals(sample)
        np.put_along_axis(squared, heads, np.inf, axis=1)
        misses = np.sqrt(np.partition(squared, 1, axis=0)[1])
        frames = self.affinity.frames(sample) + self.affinity.origin.reshape(-1, 1, 2)
        extent, travel = np.ptp(frames, axis=1).max(), np.sqrt(frames.var(axis=0).sum(axis=1))
        follows = misses < np.maximum(constants.WANDERING * travel, constants.STILL * extent)
        if not follows.any():
            return follows
        return follows & (
            misses <= max(constants.LOST * np.quantile(misses[follows], 0.25), constants.STILL * extent)
        )

    def _pair_residuals(self, sample: Indices, gap: int) -> Floats:
        """Each track's squared miss under affine maps between two frames, through random triples."""
        frames, rng, count = self.affinity.frames(sample), self.settings.rng, constants.FRAME_PAIRS
        lifted = np.concatenate([frames / frames.std(), np.ones((*frames.shape[:2], 1))], axis=2)
        firsts, triples = (
            np.sort(rng.integers(len(frames) - gap, size=count)),
            rng.integers(len(sample), size=(count, 3)),
        )
        corners = lifted[firsts[:, None], triples]
        maps = np.linalg.solve(
            corners.mT @ corners + 1e-10 * np.eye(3), corners.mT @ lifted[firsts[:, None] + gap, triples, :2]
        )
        return np.vstack(
            [
                np.square(maps[firsts == first].mT @ lifted[first].T - lifted[first + gap, :, :2].T).sum(
                    axis=1
                )
                for first in np.unique(firsts)
            ]
        )

    def _bodies(self, sample: Indices) -> Indices:
        n_frames, wanted = len(self.affinity.columns) // 2, self.settings.n_clusters
        pairs = _agreement(self._pair_residuals(sample, 1)) * _agreement(
            self._pair_residuals(sample, max(1, int(constants.FAR_FRAMES * n_frames)))
        )
        weights = np.square(pairs * _agreement(self._local_residuals(sample)[1]))
        most = min(wanted or constants.MOST_BODIES, len(sample) // self.order)
        vectors = top_eigenvectors(weights + 1e-9 * weights.mean() + 1e-300, most)
        columns = self.affinity.take(sample)
        for count in range(most, 1, -1):
            labels = partition(vectors[:, -count:], self.settings.rng)
            parts = [np.flatnonzero(labels == label) for label in range(count)]
            if wanted or (
                min(map(len, parts)) >= constants.FEWEST_TRACKS
                and all(_are_apart(columns, pairs, *two, count) for two in combinations(parts, 2))
            ):
                return labels
        return np.zeros(len(sample), np.int64)

    def _candidates(self, bodies: list[Indices], sample: Indices) -> list[Candidate]:
        """The bodies, each with those other tracks that it explains best, and as well as its own."""
        bodies = [body for body in bodies if len(body) >= self.order]
        misses = (
            np.array([self.affinity.distances(body) for body in bodies]).reshape(len(bodies), self.n) + 1e-300
        )
        usual = np.array([np.median(row[body]) for row, body in zip(misses, bodies, strict=True)])
        is_open = self._is_long & ~np.isin(np.arange(self.n), sample)
        candidates = []
        for place, (row, body) in enumerate(zip(misses, bodies, strict=True)):
            reach = constants.DOUBT * np.quantile(row[body], constants.NEARLY_ALL)
            members = np.union1d(
                body, np.flatnonzero(is_open & (misses.argmin(axis=0) == place) & (row <= reach))
            )
            spread = np.sqrt(self.affinity.take(body).var(axis=1).sum())
            # Like that of faces, a ranking: how much closer the members are to their flat than to each other.
            significance = len(members) * max(np.log10(spread / usual[place] + 1e-300), 0)
            candidates.append(
                Candidate(members, -row[members] / usual[place], float(min(significance, 16 * len(members))))
            )
        return candidates


def _agreement(squared: Floats) -> Floats:
    """For each two tracks (columns), the share of their best tuples (rows) that they have in common."""
    count = int(constants.BEST_SHARE * len(squared))
    # Counts are exact in single precision, whatever order they are added in.
    is_best = np.zeros(squared.T.shape, np.float32)
    np.put_along_axis(
        is_best, np.argpartition(np.ascontiguousarray(squared.T), count, axis=1)[:, :count], 1, axis=1
    )
    shared = (is_best @ is_best.T).astype(float) / count
    np.fill_diagonal(shared, 0)
    return shared


def _are_apart(columns: Floats, likeness: Floats, first: Indices, second: Indices, count: int) -> bool:
    """Whether two of `count` groups are two bodies, by a weighted mean of four signs, each a log ratio.

    Where each group is exactly one flat and white noise, the first sign alone decides.
    """
    small, large = (columns[:, part] for part in sorted((first, second), key=len))
    scatters, between = (
        [np.cov(part, bias=True) for part in (small, large)],
        small.mean(axis=1) - large.mean(axis=1),
    )
    own, axes = np.linalg.eigh(scatters)
    joint = np.linalg.eigvalsh(sum(scatters) + np.outer(between, between) / 2)
    floor = 1e-12 * joint[-1] + 1e-300

    def together(size: int) -> float:
        """How much worse one flat of so many dimensions fits than two."""
        return log((abs(joint[:-size].sum()) + floor) / (abs(own[:, :-size].sum()) + floor))

    def crossed(side: int, size: int) -> float:
        """How much worse the other group's flat fits one group than its own."""
        part, homes = (small, large)[side], (small, large)
        misses = [
            np.median(
                np.square(axes[home][:, :-size].T @ (part - homes[home].mean(axis=1, keepdims=True))).sum(
                    axis=0
                )
            )
            + floor
            for home in (1 - side, side)
        ]
        return log(misses[0] / misses[1])

    sizes = np.array([small.shape[1], large.shape[1]])

    def is_white(size: int) -> bool:
        """Whether the rest is under the largest variance that white noise gives (Marchenko and Pastur)."""
        edges = own[:, :-size].mean(axis=1) * (1 + np.sqrt(len(own[0]) / (sizes - size - 1))) ** 2
        return bool((own[:, -size - 1] < constants.WHITE * edges + floor).all())

    if is_white(3):
        # Two flat things that slide past each other would also pass for one body with two depths.
        sliding = log(
            (abs(joint[:-2].sum()) + floor) / (abs(np.linalg.eigvalsh(sum(scatters))[:-2].sum()) + floor)
        )
        is_apart = (
            together(3) > constants.CLEARLY_APART + (3 / (sizes - 4)).sum() or sliding > constants.SLIDING
        )
        return bool(is_apart)
    within, across = (
        np.sqrt(likeness[np.ix_(first, first)].mean() * likeness[np.ix_(second, second)].mean()),
        likeness[np.ix_(first, second)].mean(),
    )
    # Further dimensions take up what perspective adds.
    signs = [
        together(4),
        min(crossed(0, 3), crossed(1, 3)),
        crossed(0, 6),
        log((within + 1e-9) / (across + 1e-9)),
    ]
    # A tracker's drift sets parts of one body apart, which the higher bar allows for. White noise does not.
    is_steady = min(len(columns), *sizes) > constants.STEADY_FROM and is_white(6)
    bar = constants.TWO_APART if count == 2 or is_steady else constants.APART
    return bool(np.dot(constants.SIGNS_APART, signs) / len(signs) > bar)
