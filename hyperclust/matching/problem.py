"""Matching as clustering: the right candidate matches are one dense group in a hypergraph."""

from dataclasses import replace
from functools import cached_property
from math import isqrt
from numbers import Integral, Real
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from hyperclust import limits
from hyperclust.affinities.distances import DistanceAffinity
from hyperclust.affinities.subsets import subsets
from hyperclust.affinities.triangles import TriangleAffinity
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.maxima import Peak, survey
from hyperclust.clustering.paper import paper_maxima
from hyperclust.clustering.result import Cluster
from hyperclust.clustering.search.tolerance import is_thinned_away
from hyperclust.errors import InputError, TooLargeError
from hyperclust.matching.candidates import checked_candidates, first_rows, is_among, to_points, to_rows
from hyperclust.matching.growth import Alignment, Sides, Transform, grow
from hyperclust.matching.match import Match
from hyperclust.matching.points import MIN_POINTS, PointSet, far_apart, homogeneous
from hyperclust.matching.search import SURE, search
from hyperclust.matching.silhouettes import are_one_figure
from hyperclust.parameters import Seed, boolean, generator, number_or_auto
from hyperclust.solver.ascent import Maximum, ascend
from hyperclust.solver.objective import Objective
from hyperclust.solver.priors import smallest_size
from hyperclust.solver.replicator import play
from hyperclust.solver.trace import Trace

# On large sets the core is found among the candidates of a few points that lie far apart.
CORE_SIZE = 24
CORE_POINTS = 40
CORE_CANDIDATES = 8_000
# σ_d, in root-mean-square area errors of the pairs that the search found.
SIGMA_IN_ERRORS = 2.5
# The evidence prices a lone point by the whole set's density, which is above the clutter's. Once a
# match is certain, pairs get this much benefit of the doubt, in log odds.
LENIENCY = 4.0

PairAffinity = TriangleAffinity | DistanceAffinity


def match_points(
    source: ArrayLike,
    target: ArrayLike,
    *,
    transform: Transform = "affine",
    sigma: float | str = "auto",
    epsilon: float | str = "auto",
    determinant: float | str = "auto",
    candidates: ArrayLike | None = None,
    refine: bool = True,
    random_state: Seed = 0,
) -> Match:
    """Find which points of `target` are images of which points of `source` under one map.

    The sets may differ in size, overlap in part and hold clutter. Two samples of one outline are aligned
    though their points do not correspond. Unrelated sets give a `Match` with no pairs.

    Args:
        source: Shape (n, 2), or (n, 3) unless the map is affine.
        target: As many columns, in any order of rows.
        transform: "affine", which may mirror; "similarity", which turns, moves and scales; or "rigid".
        sigma: σ_d, in the source's units: the error that is tolerated in a triangle's area under an affine
            map, and otherwise in a distance.
        epsilon: The cap on x: the maximizer that the match starts as holds at least 1/ε candidates.
        determinant: That of an affine map from source to target, negative for a mirror image.
        candidates: The only pairs of rows that may match, shape (c, 2). By default all may.
        refine: Grow the maximizer to every pair that its map explains, and drop a match that chance
            explains too. False is the paper's method: the support of the best maximizer, whatever it is.
        random_state: The seed of the search.

    Raises:
        InputError: For under four distinct points, collinear ones, NaN, or a parameter out of range.
    """
    problem = MatchingProblem(
        source,
        target,
        transform=transform,
        determinant=determinant,
        candidates=candidates,
        random_state=random_state,
    )
    return problem.refined(sigma, epsilon) if boolean("refine", refine) else problem.plain(sigma, epsilon)


class MatchingProblem:
    """Two point sets, to be matched by several methods or settings after one search for the determinant.

    The arguments are those of `match_points`. Where the points are landmarks on two `silhouettes`, whose
    outlines are given in pixels, a refined match must align those too.
    """

    def __init__(
        self,
        source: ArrayLike,
        target: ArrayLike,
        *,
        transform: Transform = "affine",
        determinant: float | str = "auto",
        candidates: ArrayLike | None = None,
        random_state: Seed = 0,
        silhouettes: tuple[Floats, Floats] | None = None,
    ) -> None:
        self._silhouettes = silhouettes
        if transform not in get_args(Transform):
            raise InputError(f'transform must be "affine", "similarity" or "rigid"; got {transform!r}.')
        self._is_affine = transform == "affine"
        self.source, self.target = ends = (
            PointSet(source, "source", not self._is_affine),
            PointSet(target, "target", not self._is_affine),
        )
        self._given = self.source.given, self.target.given
        if self.source.dimension != self.target.dimension:
            raise InputError("One set is in the plane and the other in space.")
        self.candidates = None if candidates is None else checked_candidates(candidates, *ends)
        allowed = None if self.candidates is None else np.unique(to_points(self.candidates, *ends), axis=0)
        self.sides = Sides(*ends, allowed, transform)
        # Each method draws from its own generator, so that none depends on which ran before.
        is_number = isinstance(random_state, Integral) and generator(random_state)
        self.random_state = random_state if is_number else int(generator(random_state).integers(2**62))
        self._whitening = float(np.linalg.det(self.target.frame) / np.linalg.det(self.source.frame))
        self._given_determinant = _checked_determinant(determinant)
        if self._given_determinant and not self._is_affine:
            raise InputError(f"determinant applies to an affine map, and this one is {transform}.")

    @cached_property
    def alignment(self) -> Alignment | None:
        """The best pairs that the search finds, significant or not. Whatever is "auto" is read from them."""
        given = self._given_determinant
        rng = np.random.default_rng(self.random_state)
        found = search(self.sides, None if given is None else given * self._whitening, rng)
        if self._is_affine or self.candidates is not None or not (found and 0 < found.significance < SURE):
            return found
        # Part of any set lies near its own mirror image, which beats chance and is no match.
        mirrored = PointSet(self.target.given * [-1, 1, 1][: self.target.dimension], "target", True)
        rival = search(Sides(self.source, mirrored, None, self.sides.transform), None, rng)
        return None if rival and rival.significance > found.significance + SURE else found

    def refined(self, sigma: float | str = "auto", epsilon: float | str = "auto") -> Match:
        """Ascend from the pairs that the search found, and grow the maximizer."""
        cap = self.cap(epsilon, CORE_SIZE)
        start, size = self.alignment, max(smallest_size(cap), MIN_POINTS)
        if start is None or start.significance <= 0:
            return self._no_match(start, self._sigma(sigma), cap)
        # Neighbours make tiny triangles, which agree under any map, so the sample is spread out.
        count = max(CORE_POINTS, 3 * size // 2)
        paired = start.pairs[far_apart(self.source.points[start.pairs[:, 0]], count)]
        single = np.setdiff1d(np.arange(len(self.source)), start.pairs[:, 0])[: count - len(paired)]
        others = self.sides.options(
            start.mapped, np.append(paired[:, 0], single), CORE_CANDIDATES // count + 1
        )
        candidates = np.vstack([paired, others[~is_among(others, paired)]])
        affinity = self._affinity(candidates, sigma)
        maximum = ascend(affinity, np.arange(min(size, len(candidates))), cap, np.arange(len(candidates)))
        core = self._one_to_one(affinity, maximum, maximum.support)
        # At a σ_d far too small or too wide, the core is chance and the search's pairs are the better start.
        grown = None if start.is_overlay or start.ties else grow(self.sides, core)
        grown = grown if grown and grown.significance > 0 else start
        pairs = start.pairs if start.is_overlay else max(grown.paired_again(LENIENCY), grown.pairs, key=len)
        if sigma != "auto":
            pairs, n_grown = self._within_tolerance(Alignment(self.sides, pairs), affinity.sigma), len(pairs)
            if is_thinned_away(len(pairs), n_grown, MIN_POINTS):
                return self._no_match(grown, affinity.sigma, cap)
        match = self._match(Alignment(self.sides, pairs), affinity, maximum, cap)
        transform = self._as_given(start.map) if start.is_overlay else match.transform
        if self._silhouettes and transform is not None and not are_one_figure(*self._silhouettes, transform):
            return self._no_match(None, affinity.sigma, cap)
        ties = tuple(map(self._as_given, start.ties))
        return replace(match, transform=transform, significance=grown.significance, ties=ties)

    def _within_tolerance(self, found: Alignment, sigma: float) -> Indices:
        """The pairs whose triangles with the others typically miss by at most σ_d. Single points may join."""
        single = np.setdiff1d(np.arange(len(self.source)), found.pairs[:, 0])
        others = self.sides.options(found.mapped, single, 10) if len(single) else found.pairs[:0]
        candidates = np.vstack([found.pairs, others[~np.isin(others[:, 1], found.pairs[:, 1])]])
        errors = self._affinity(candidates, sigma).typical_dissimilarities(
            np.arange(len(found.pairs)), np.arange(len(candidates))
        )
        return self.sides.best_assignment(candidates, np.where(errors <= sigma, 2 - errors / sigma, 0))

    def plain(self, sigma: float | str = "auto", epsilon: float | str = "auto") -> Match:
        """The paper's method: the support of the best maximizer that Algorithm 2's priors lead to."""
        affinity, cap = self.affinity(sigma), self.cap(epsilon)
        rng = generator(self.random_state)
        for maximum in paper_maxima(Objective.of(affinity), cap, 1, rng):
            return self._as_match(affinity, maximum, maximum.support, cap)
        return self._no_match(None, affinity.sigma, cap)

    def game(self, sigma: float | str = "auto") -> Match:
        """The clustering game on the same affinity: the candidates whose reward is within 2% of f."""
        affinity = self.affinity(sigma)
        end = play(affinity, np.arange(affinity.n_vertices), np.random.default_rng(self.random_state))
        return self._as_match(affinity, end, end.members, 1.0)

    def affinity(self, sigma: float | str = "auto") -> PairAffinity:
        """The affinity among all candidates. Of too many, a sample of the source's points stands for all.

        Each has the targets nearest to its image under the search's map.
        """
        allowed, shape, most = (
            self.sides.allowed,
            (len(self.source), len(self.target)),
            limits.PLAIN_CANDIDATES,
        )
        if allowed is not None and len(allowed) > most:
            raise TooLargeError(
                f"The paper's plain method and the clustering game take at most {most:,} given "
                f"candidate matches; there are {len(allowed):,}."
            )
        if allowed is not None or shape[0] * shape[1] <= most:
            return self._affinity(np.argwhere(np.ones(shape)) if allowed is None else allowed, sigma)
        points = np.sort(far_apart(self.source.points, self._n_sampled()))
        images = self.alignment.mapped if self.alignment else self.source.points
        return self._affinity(self.sides.options(images, points, most // len(points)), sigma)

    def _n_sampled(self) -> int:
        most = limits.PLAIN_CANDIDATES
        return min(len(self.source), max(isqrt(most), most // len(self.target)))

    def cap(self, epsilon: float | str, largest: float = np.inf) -> float:
        """ε as given, or one over the number of pairs that the search found, up to `largest`."""
        given = number_or_auto("epsilon", epsilon, 1)
        allowed = self.sides.allowed
        most = min(len(self.source), len(self.target), np.inf if allowed is None else len(allowed))
        if given is None:
            count = most if self.alignment is None else len(self.alignment.pairs)
            n_all = len(self.source) * len(self.target)
            if largest == np.inf and allowed is None and n_all > limits.PLAIN_CANDIDATES:
                count = max(MIN_POINTS, count * self._n_sampled() // len(self.source))
            return 1 / min(largest, count)
        if 1 / given > most + 1e-9:
            raise InputError(
                f"epsilon = {given:.4g} asks for {1 / given:.4g} pairs; at most {most} can exist."
            )
        return given

    def best_start(self, affinity: PairAffinity, cap: float) -> int:
        """A candidate from which a replay reaches the paper's match: of its heaviest few, the best."""
        maxima = paper_maxima(Objective.of(affinity), cap, 1, generator(self.random_state))
        starts = [start for top in maxima for start in top.support[np.argsort(-top.rewards)[:4]].tolist()]
        return max(starts, key=lambda start: self.trace(affinity, cap, start).f[-1], default=0)

    def trace(self, affinity: PairAffinity, cap: float, start: int, prior: str = "heaviest") -> Trace:
        """Replay the ascent from the "heaviest" or the "poor" prior of the candidate `start`."""
        return Objective.of(affinity).replay(start, cap, prior)

    def maxima(self, affinity: PairAffinity, cap: float, max_starts: int = 60) -> list[Peak]:
        """The maxima that a sample of the candidates climb to, with their paths. Cluster 0 is the match."""
        everyone, match = np.arange(affinity.n_vertices), self.refined()
        starts = np.sort(generator(self.random_state).permutation(everyone)[:max_starts])
        members = np.flatnonzero(is_among(affinity.candidates, match.pairs))
        return survey(affinity, cap, everyone, starts, [Cluster(members, None)] * match.found, paths=True)

    def _as_match(self, affinity: PairAffinity, maximum: Maximum, members: Indices, cap: float) -> Match:
        """These candidates as they stand, made one to one."""
        pairs = self._one_to_one(affinity, maximum, members)
        if len(pairs) < MIN_POINTS or not maximum.score:
            return self._no_match(None, affinity.sigma, cap)
        if self.sides.allowed is None and self._n_sampled() < len(self.source):
            pairs = self._with_unsampled(affinity, maximum, pairs)
        return self._match(Alignment(self.sides, pairs), affinity, maximum, cap)

    def _with_unsampled(self, affinity: PairAffinity, maximum: Maximum, pairs: Indices) -> Indices:
        """The points left out of the sample join where they would earn as much as the support's least."""
        known = to_points(affinity.candidates, self.source, self.target)
        rest = np.setdiff1d(np.arange(len(self.source)), known[:, 0])
        others = self.sides.options(Alignment(self.sides, pairs).mapped, rest, 10)
        others, size = others[~np.isin(others[:, 1], pairs[:, 1])], len(maximum.support)
        wider = self._affinity(np.vstack([known[maximum.support], others]), affinity.sigma)
        rewards = wider.rewards(np.arange(size), maximum.x, np.arange(wider.n_vertices))
        gains = rewards[size:] * (rewards[size:] >= rewards[:size].min())
        return self.sides.best_assignment(np.vstack([pairs, others]), np.append(np.ones(len(pairs)), gains))

    def _affinity(self, candidates: Indices, sigma: float | str | None) -> PairAffinity:
        determinant = self._given_determinant
        if determinant is None:
            determinant = (1.0 if self.alignment is None else self.alignment.determinant) / self._whitening
            determinant = 1.0 if self.sides.scale else determinant
        rows = first_rows(candidates, self.source, self.target)
        scale = 1.0 if sigma is None else self._sigma(sigma)
        return (TriangleAffinity if self._is_affine else DistanceAffinity)(
            self.source.given, self.target.given, rows, determinant, scale
        )

    def _sigma(self, sigma: float | str) -> float:
        given = number_or_auto("sigma", sigma)
        if given is not None:
            return given
        unit = self.source.unit_area ** (1 if self._is_affine else 1 / self.source.dimension)
        if self.alignment is None:
            return 0.1 * unit
        affinity = self._affinity(pairs := self.alignment.pairs, None)
        squared = affinity.squared_dissimilarities(subsets(len(pairs), affinity.order, 2_000)[0])
        return max(SIGMA_IN_ERRORS * float(np.sqrt(squared.mean())), 1e-6 * unit)

    def _one_to_one(self, affinity: PairAffinity, maximum: Maximum, members: Indices) -> Indices:
        """Candidates that share a point can both hold x. The better rewarded stay."""
        if not len(members):
            return np.zeros((0, 2), np.int64)
        rewards = affinity.rewards(maximum.support, maximum.x, members)
        return self.sides.best_assignment(
            to_points(affinity.candidates[members], self.source, self.target), 1 + rewards
        )

    def _match(self, found: Alignment, affinity: PairAffinity, maximum: Maximum, cap: float) -> Match:
        transform = self._as_given(found.map)
        pairs = to_rows(found.pairs, self.source, self.target, self.candidates)
        core = affinity.candidates[maximum.support]
        return Match(
            pairs,
            transform,
            maximum.score,
            core,
            maximum.x,
            found.significance,
            affinity.sigma,
            cap,
            self._given,
        )

    def _as_given(self, between_frames: Floats) -> Floats:
        return homogeneous(
            np.linalg.solve(self.target.frame, homogeneous(between_frames) @ self.source.frame)[:-1]
        )

    def _no_match(self, best: Alignment | None, sigma: float, cap: float) -> Match:
        none = np.zeros((0, 2), np.int64)
        return Match(
            none,
            None,
            0.0,
            none,
            np.zeros(0),
            best.significance if best else -np.inf,
            sigma,
            cap,
            self._given,
        )


def _checked_determinant(value: object) -> float | None:
    if isinstance(value, str) and value == "auto":
        return None
    if not isinstance(value, Real) or not 0 < abs(float(value)) < np.inf:
        raise InputError(f'determinant must be "auto" or a finite number other than 0; got {value!r}.')
    return float(value)
