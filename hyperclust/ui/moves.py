"""The line under a result: what the last move of σ_d or ε did, and why if nothing is left."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import joblib
import numpy as np
import streamlit as st
from sklearn.base import clone

from hyperclust import AffinityClustering
from hyperclust.arrays import Floats, Indices
from hyperclust.matching import Match
from hyperclust.plots.support import support_of
from hyperclust.ui.state import plain, remember


@dataclass(frozen=True, eq=False)
class Result:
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


def explain(scene: object, now: Result, noun: str, why_empty: Callable[[], str]) -> None:
    """Write the line. A `scene` other than the last one has no move to speak of."""
    digest = joblib.hash((scene, now.refined))
    last_digest, before, move = st.session_state.get("_last_result", (None, now, ""))
    if digest != last_digest:
        move = ""
    elif (now.sigma, now.epsilon) != (before.sigma, before.epsilon):
        move = _move(before, now, noun)
    st.session_state["_last_result"] = digest, now, move
    state = _standing(now, noun) if now.n_clusters else why_empty()
    st.container(key="move").caption(plain(f"{move} {state}"))


def explain_fit(scene: object, data: Floats, fit: AffinityClustering, noun: str) -> None:
    """`explain` for an estimator that was fitted to `data`."""

    def why_empty() -> str:
        if not fit.refine:
            return "There is no cluster: at this σ_d every hyperedge weighs zero. Raise it."
        if fit.sigma != "auto":
            free = clone(fit).set_params(sigma="auto", progress=None)
            found = remember("on auto", (scene, fit.epsilon), lambda: free.fit(data))
            if found.clusters_:
                return (
                    f"No cluster is left: σ_d is far below the noise, so hardly any {noun} is within it. "
                    f"On auto it is {found.sigma_:.2g}."
                )
        return "There is no cluster: nothing here agrees better than chance would."

    explain(scene, Result.of_fit(fit), noun, why_empty)


def _move(before: Result, now: Result, noun: str) -> str:
    steps = [f"σ_d {before.sigma:.3g} → {now.sigma:.3g}"] if now.sigma != before.sigma else []
    if now.epsilon != before.epsilon:
        steps.append(f"ε 1/{1 / before.epsilon:.4g} → 1/{1 / now.epsilon:.4g}")
    joined, left = np.setdiff1d(now.members, before.members), np.setdiff1d(before.members, now.members)
    effects = [
        f"{_counted(len(rows), noun)} {verb}"
        for rows, verb in ((joined, "joined"), (left, "left"))
        if len(rows)
    ]
    if now.n_clusters != before.n_clusters and noun != "pair":
        effects.append(f"{_counted(before.n_clusters, 'cluster')} became {now.n_clusters}")
    if len(now.support) != len(before.support):
        effects.append(f"the support went from {len(before.support):,} to {len(now.support):,}")
    if not effects and now.sigma == before.sigma and now.heaviest < now.epsilon * (1 - 1e-9):
        effects.append(f"the cap does not bind, as the largest x is {now.heaviest:.2g}")
    return f"{', '.join(steps)}: {', '.join(effects) or 'the weights x shifted, and the members stayed'}."


def _standing(now: Result, noun: str) -> str:
    support = f"The maximizers' support holds {_counted(len(now.support), noun)}, drawn solid and sized by x"
    added = len(np.setdiff1d(now.members, now.support))
    return (
        f"{support}; refinement added {f'{added:,}' if added else 'none'}." if now.refined else f"{support}."
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
