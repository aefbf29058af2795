"""What a number for σ_d means with refinement: how far a member may lie from its cluster."""

import numpy as np

from hyperclust.clustering.search import constants
from hyperclust.clustering.search.background import Background, Candidate


def is_thinned_away(n_held: int, n_grown: int, fewest: int) -> bool:
    """Whether a tolerance leaves so few members that they are a chance slice of the noise."""
    return n_held < max(fewest, constants.LEAST_HELD * n_grown)


def apply_tolerance(background: Background, ranked: list[Candidate], tolerance: float) -> list[Candidate]:
    """The candidates, strongest first, that the tolerance neither thins away nor merges into another."""
    clusters: list[Candidate] = []
    for candidate in ranked:
        grown, held = background.assign(candidate, None).members, background.assign(candidate, tolerance)
        is_absorbed = any(np.isin(grown, other.members).mean() >= constants.ABSORBED for other in clusters)
        if not (is_absorbed or is_thinned_away(len(held.members), len(grown), background.affinity.order)):
            clusters.append(held)
    return clusters
