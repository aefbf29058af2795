"""One structure found in two pieces."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import combinations

import numpy as np

from hyperclust.affinities.geometric import turn
from hyperclust.arrays import Floats
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.backgrounds.points.growth import MixtureFit, Structure
from hyperclust.clustering.search.backgrounds.points.rivalry import Rivals
from hyperclust.clustering.search.backgrounds.points.splitting import Splitter, warp_noise


def near_pairs(em: MixtureFit, structures: list[Structure]) -> Iterable[tuple[int, int]]:
    """The pairs worth a `union`. Of many structures, a glance at a few members each rules out most."""
    if len(structures) <= constants.GLANCED or em.affinity.contiguous or em.affinity.needs_polish:
        return combinations(range(len(structures)), 2)
    some = np.concatenate([np.resize(each.members, constants.GLANCED) for each in structures])
    models = np.array([each.profile.model for each in structures])
    squared = em.affinity.squared_residuals(models, em.columns.take(some, axis=1))
    noises = np.array([max(each.profile.noise, em.affinity.warp * each.length) for each in structures])
    reaches = 2 * constants.JOINING_REACH * np.maximum.outer(noises, noises)
    nearest = np.quantile(squared.reshape(*reaches.shape, -1), 0.2, axis=2)
    firsts, seconds = np.triu(nearest < em.affinity.codimension * reaches**2, 1).nonzero()
    return zip(firsts.tolist(), seconds.tolist(), strict=True)


def union(
    em: MixtureFit, first: Structure, second: Structure, others: Callable[[], Rivals]
) -> Structure | None:
    """One structure for two, unless two are clearly likelier. `others` gives their rivals."""
    affinity, pieces = em.affinity, (first, second)
    models, noises = (
        np.array([first.profile.model, second.profile.model]),
        [first.profile.noise, second.profile.noise],
    )
    # Unevenness parts a wall into pieces that are nearly flat, and not into pipes.
    is_uneven = bool(affinity.warp) and all(_is_gentle(em, piece) for piece in pieces)
    noise = max(
        *noises,
        is_uneven * warp_noise(affinity, em.columns.take(first.members[: constants.SPLIT_POINTS], axis=1)),
    )

    def holds_second(model: Floats, slack: float) -> bool:
        squared = affinity.squared_residuals(
            model[None], em.columns.take(second.members[: constants.SPLIT_POINTS], axis=1)
        )
        return bool((squared < affinity.codimension * (slack * noise) ** 2).sum() > 0.5 * squared.size)

    reaches_poorly = affinity.contiguous or affinity.needs_polish
    if not holds_second(models[0], constants.CONTIGUOUS_REACH if reaches_poorly else constants.JOINING_REACH):
        return None
    if affinity.connected:
        extent = first.profile.extent
        reaching = replace(extent, bandwidth=1.5 * extent.bandwidth)
        if reaching.presence(affinity.chart(models[0], em.columns)[0], second.members).mean() < 0.02:
            return None
    # Their union, which `np.union1d` would hash.
    members = np.flatnonzero(np.bincount(np.concatenate([first.members, second.members])))
    columns, ones = em.columns.take(members, axis=1), np.ones(len(members))
    if not holds_second(model := affinity.fit(columns, ones), constants.JOINED_REACH):
        return None
    peers = others()
    rivals = replace(peers, traits=[])
    whole = em.weigh(model, members, ones, max(noises), rivals)
    for _ in range(3):
        whole = whole and em.refit(whole, rivals)
    if (
        whole is None
        or min(np.isin(piece.members, whole.members).mean() for piece in pieces) < constants.JOINED_SHARE
    ):
        return None
    # A thick structure takes in any thin one, whose points it would fit far worse.
    if whole.profile.noise > max(
        constants.JOINED_NOISE * min(noises), is_uneven * warp_noise(affinity, columns)
    ):
        return None
    return None if Splitter(em, whole, peers.traits).refine(models) else whole


def _is_gentle(em: MixtureFit, piece: Structure) -> bool:
    members = em.columns.take(piece.members[: constants.SPLIT_POINTS], axis=1)
    normals = em.affinity.normals(piece.profile.model, members)
    return normals is None or not members.size or turn(normals) < constants.GENTLE_TURN
