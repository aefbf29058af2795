"""σ_d and ε from the first round's leads."""

import numpy as np

from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.clustering.geometry.proposals import Proposal, Proposals

MAX_LEADS = 8


def choose_scale(
    affinity: GeometricAffinity, proposals: Proposals | None, usual_sigma: float
) -> tuple[float, int]:
    """σ_d from the typical width of the leads' bands, and a core that the smallest of them can fill.

    A core that will be grown need only fix the model, and is kept small. Without leads, σ_d is the usual.
    """
    leads = _distinct_leads(proposals) if proposals else []
    if not leads:
        return usual_sigma, affinity.core_size
    sigma = sorted(lead.width for lead in leads)[(len(leads) - 1) // 2]
    # A rough model misses some of its structure's points, while a core to be grown must stay within them.
    size = max(round(0.8 * min(lead.excess for lead in leads)) + affinity.order - 1, affinity.order + 1)
    return float(sigma), min(size, affinity.core_size)


def _distinct_leads(proposals: Proposals) -> list[Proposal]:
    leads: list[Proposal] = []
    free = np.ones(len(proposals.vertices), bool)
    while len(leads) < MAX_LEADS and (lead := proposals.best(free)):
        leads.append(lead)
        free &= ~lead.inside
    return leads
