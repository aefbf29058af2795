"""The line under a result: what the last move of σ_d or ε did, and why if nothing is left."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import joblib
import numpy as np
from sklearn.base import clone

from hyperclust import AffinityClustering
from hyperclust.arrays import Floats, Indices
from hyperclust.display import counted
from hyperclust.matching import Match
from hyperclust.plots.support import support_of
from hyperclust.ui.state import current_run, is_preview, remember


@dataclass(frozen=True, eq=False)
class Standing:
    """What the two sliders can change: who is a member, who is in a support, and the largest x."""

    sigma: float
    epsilon: float
    refined: bool
    n_clusters: int
    members: Indices
    support: Indices
    heaviest: float

    @classmethod
    def of_fit(cls, fit: AffinityClustering) -> Self:
        x, members = support_of(fit.clusters_, len(fit.labels_)), np.flatnonzero(fit.labels_ >= 0)
        count = len(fit.clusters_)
        return cls(fit.sigma_ or 1, fit.epsilon_, fit.refine, count, members, np.flatnonzero(x), x.max())

    @classmethod
    def of_match(cls, match: Match, refined: bool) -> Self:
        pairs, core = ((rows[:, 0] << 32) + rows[:, 1] for rows in (match.pairs, match.core))
        return cls(
            match.sigma, match.epsilon, refined, match.found, pairs, core, match.weights.max(initial=0)
        )


def explain(scene: object, now: Standing, noun: str, why_empty: Callable[[], str]) -> str:
    """The line. A `scene` other than the last one has no move to speak of."""
    digest = joblib.hash((scene, now.refined))
    memory = current_run().visitor.results.setdefault("moves", {})
    last_digest, before, move = memory.get("last", (None, now, ""))
    if digest != last_digest:
        move = ""
    elif (now.sigma, now.epsilon) != (before.sigma, before.epsilon):
        move = _move(before, now, noun)
    if not is_preview():  # A drag is one move, from where the slider was picked up.
        memory["last"] = digest, now, move
    state = _standing(now, noun) if now.n_clusters else why_empty()
    return f"{move} {state}"


def explain_fit(scene: object, data: Floats, fit: AffinityClustering, noun: str) -> str:
    """`explain` for an estimator that was fitted to `data`."""

    def refitted(**changes: str) -> AffinityClustering:
        free = clone(fit).set_params(progress=None, **changes)
        return remember("on auto", (scene, free.sigma, free.epsilon), lambda: free.fit(data))

    def why_empty() -> str:
        if not fit.refine:
            return "There is no cluster: at this σ_d every hyperedge weighs zero. Raise it."
        if fit.epsilon != "auto" and (found := refitted(epsilon="auto")).clusters_:
            largest = max(len(cluster.members) for cluster in found.clusters_)
            return (
                f"No cluster is left: ε asks for at least {counted(round(1 / fit.epsilon_), noun)} in each. "
                f"With ε on auto, the largest has {largest:,}."
            )
        if fit.sigma != "auto" and (found := refitted(sigma="auto", epsilon="auto")).clusters_:
            return (
                f"No cluster is left: σ_d is far below the noise, so hardly any {noun} is within it. "
                f"On auto it is {found.sigma_:.2g}."
            )
        return "There is no cluster: nothing here agrees better than chance would."

    return explain(scene, Standing.of_fit(fit), noun, why_empty)


def _move(before: Standing, now: Standing, noun: str) -> str:
    steps = [f"σ_d {before.sigma:.3g} → {now.sigma:.3g}"] if now.sigma != before.sigma else []
    if now.epsilon != before.epsilon:
        steps.append(f"ε 1/{1 / before.epsilon:.4g} → 1/{1 / now.epsilon:.4g}")
    if not (now.n_clusters or before.n_clusters):
        return f"{', '.join(steps)}: nothing changed."
    joined, left = np.setdiff1d(now.members, before.members), np.setdiff1d(before.members, now.members)
    effects = [
        f"{counted(len(rows), noun)} {verb}"
        for rows, verb in ((joined, "joined"), (left, "left"))
        if len(rows)
    ]
    if now.n_clusters != before.n_clusters and noun != "pair":
        effects.append(f"{counted(before.n_clusters, 'cluster')} became {now.n_clusters}")
    if len(now.support) != len(before.support):
        effects.append(f"the support went from {len(before.support):,} to {len(now.support):,}")
    if not effects and now.sigma == before.sigma and now.heaviest < now.epsilon * (1 - 1e-9):
        effects.append(f"the cap does not bind, as the largest x is {now.heaviest:.2g}")
    return f"{', '.join(steps)}: {', '.join(effects) or 'the weights x shifted, and the members stayed'}."


def _standing(now: Standing, noun: str) -> str:
    kept = len(np.intersect1d(now.support, now.members))
    support = f"The optimization put weight x on {counted(len(now.support), noun)}, its support"
    support += f", and {kept:,} of them are members" * (kept < len(now.support))
    added = len(now.members) - kept
    return (
        f"{support}; refinement added {f'{added:,}' if added else 'none'}." if now.refined else f"{support}."
    )
