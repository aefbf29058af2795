"""Curves found one by one may have settled on arcs, or traded them. Chosen together, they are whole."""

from itertools import combinations

import numpy as np

from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.clustering.search import constants


def reselected(
    affinity: GeometricAffinity,
    vertices: Indices,
    models: Floats,
    members: Mask,
    noise: float,
    rng: np.random.Generator,
) -> tuple[Mask, Floats, Floats]:
    """Which `models` stay, those that replace the others, and each vertex's share in each of these.

    Row m of `members` marks the `vertices` of model m.
    """
    columns, worst = affinity.take(vertices), constants.RESELECTION_REACH**2 / 2

    def gains(models: Floats, slack: float = 1) -> Floats:
        return worst - np.fmin(
            affinity.squared_residuals(models, columns) / (2 * (slack * noise) ** 2), worst
        )

    present, rivals = gains(models), []
    for row, own in enumerate(members):
        # All but one or two points from the arc, and the others from anywhere.
        heads = rng.choice(np.flatnonzero(own), (constants.RESELECTION_TUPLES, affinity.order - 1))
        heads[:, 0] = rng.integers(len(vertices), size=len(heads))
        heads[::2, 1] = rng.integers(len(vertices), size=len(heads[::2]))
        through = affinity.through(vertices[heads])
        through = through[np.isfinite(through).all(axis=1)]
        # What the model explains already would favour its near copies.
        scores = gains(through) @ np.where(present[row] > 0, constants.OWN_WEIGHT, 1)
        rivals.append(through[np.argsort(-scores, kind="stable")[: constants.RESELECTION_MODELS]])
    others = np.concatenate(rivals)
    for slack in constants.RESELECTION_SLACKS:
        weights = np.square(gains(others, slack) / worst)
        near = np.argsort(weights == 0, axis=1, kind="stable")[:, : constants.POLISHED_ON]
        others = affinity.refit_each(
            others,
            np.ascontiguousarray(columns[:, near].transpose(1, 0, 2)),
            np.take_along_axis(weights, near, 1) + 1e-12,
        )
    table = np.vstack([present, gains(others)])
    chosen = np.array(_best_rows(table, len(models), worst * constants.RESELECTION_PRICE * affinity.order))
    shares = np.expm1(table[chosen])
    shares /= shares.sum(axis=0) + 1
    is_new = chosen >= len(models)
    return np.isin(np.arange(len(models)), chosen), others[chosen[is_new] - len(models)], shares[is_new]


def _best_rows(gains: Floats, count: int, price: float) -> list[int]:
    """From the first `count`, trade one or two rows for as many or fewer while that clearly pays."""
    chosen = list(range(count))
    while True:
        best, total = chosen, gains[chosen].max(axis=0).sum() - price * len(chosen) + price / 3
        for leaving in (*combinations(chosen, 1), *combinations(chosen, 2)):
            trial = [row for row in chosen if row not in leaving]
            for _ in leaving:
                totals = np.maximum(gains, gains[trial].max(axis=0, initial=0)).sum(axis=1)
                trial = [*trial, int(totals.argmax())]
                if (value := totals.max() - price * len(trial)) > total:
                    best, total = trial, value
        if best is chosen:
            return chosen
        chosen = best
