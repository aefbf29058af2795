"""What a number for σ_d means with refinement: how far a member may lie from its structure."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from hyperclust.arrays import Indices

# A tolerance that holds less than this share of a structure cuts a chance slice out of its noise.
LEAST_HELD = 0.25
# A structure is part of a stronger one that has this share of its members within tolerance.
ABSORBED = 0.8
# A point within σ_d of a model is a member, and one beyond this multiple is not. Between, its odds decide.
SLACK = 1.25
# Where d varies much from one tuple to the next, as among faces, a row whose typical d is within this
# factor of σ_d stays as the search found it.
DOUBT = 1.5

Structure = TypeVar("Structure")


def within_tolerance(
    members: dict[Structure, Indices], near: Callable[[Structure], Indices], order: int
) -> list[Structure]:
    """The structures, strongest first, that a tolerance neither thins away nor merges into an earlier one.

    `near` gives the vertices within tolerance of a structure.
    """
    kept: dict[Structure, Indices] = {}
    for structure, own in members.items():
        held = near(structure)
        is_thin = len(held) < max(order, LEAST_HELD * len(own))
        if not is_thin and all(np.isin(own, other).mean() < ABSORBED for other in kept.values()):
            kept[structure] = held
    return list(kept)
