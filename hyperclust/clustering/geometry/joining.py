"""One structure found in two pieces."""

from dataclasses import replace

import numpy as np

from hyperclust.arrays import Floats
from hyperclust.clustering.geometry.splitting import MAX_POINTS, Splitter, warp_noise
from hyperclust.clustering.geometry.structure import Grower, Rivals, Structure


def union(
    grower: Grower, first: Structure, second: Structure, rest: dict[int, Structure], table: Floats
) -> Structure | None:
    """One structure for two, unless two are clearly likelier. `rest` is the others, by row of `table`."""
    affinity, pieces = grower.affinity, (first, second)
    models, noises = (
        np.array([first.profile.model, second.profile.model]),
        [first.profile.noise, second.profile.noise],
    )
    noise = max(*noises, warp_noise(affinity, grower.columns.take(first.members[:MAX_POINTS], axis=1)))

    def holds_second(model: Floats, slack: float) -> bool:
        squared = affinity.squared_residuals(
            model[None], grower.columns.take(second.members[:MAX_POINTS], axis=1)
        )
        return bool((squared < affinity.codimension * (slack * noise) ** 2).sum() > 0.5 * squared.size)

    if not holds_second(models[0], 40 if affinity.contiguous else 5):
        return None
    if affinity.connected:
        extent = first.profile.extent
        reaching = replace(extent, bandwidth=1.5 * extent.bandwidth)
        if reaching.presence(affinity.chart(models[0], grower.columns)[0], second.members).mean() < 0.02:
            return None
    members = np.union1d(first.members, second.members)
    columns, ones = grower.columns.take(members, axis=1), np.ones(len(members))
    if not holds_second(model := affinity.fit(columns, ones), 2.5):
        return None
    rivals = Rivals(table[list(rest)])
    whole = grower.weigh(model, members, ones, max(noises), rivals)
    for _ in range(3):
        whole = whole and grower.refit(whole, rivals)
    if whole is None or min(np.isin(piece.members, whole.members).mean() for piece in pieces) < 0.8:
        return None
    # A thick structure takes in any thin one, whose points it would fit far worse.
    if whole.profile.noise > max(4 * min(noises), warp_noise(affinity, columns)):
        return None
    return None if Splitter(grower, whole).refine(models) else whole
