"""Matching two sets of points under an unknown affine map."""

from hyperclust.matching.match import Match
from hyperclust.matching.problem import MatchingProblem, match_points

__all__ = ["Match", "MatchingProblem", "match_points"]
