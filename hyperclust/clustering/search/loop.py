"""The refined search: propose, ascend, grow, test, merge.

A background model (`backgrounds/`) proposes hypotheses among the vertices still unexplained. The
paper's ascent turns each into a core, the background grows that and says how significant it is,
and `keep_significant` decides what is a cluster.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats
from hyperclust.clustering.search.background import Background, Candidate, Hypothesis, Predictor, Settings
from hyperclust.clustering.search.backgrounds import background_for
from hyperclust.clustering.search.cores import Ascent, bare_maxima, filled_up, give_cores
from hyperclust.clustering.search.tolerance import apply_tolerance


@dataclass(frozen=True, eq=False)
class Found:
    """The clusters, most significant first, and the ascent whose maxima their cores are.

    `strengths` says for each cluster how surely each of its members belongs.
    """

    clusters: list[Candidate]
    ascent: Ascent
    predictor: Predictor
    strengths: list[Floats]


def search(affinity: Affinity, settings: Settings) -> Found:
    """Find the clusters of an affinity."""
    background = background_for(affinity, settings)
    ascent = explain(background)
    if not background.found and (other := background.second_look()):
        its_ascent = explain(other)
        background, ascent = (other, its_ascent) if other.found else (background, ascent)
    # Where only the clusters can tell σ_d, nothing could be maximized so far, and their cores come last.
    final = Ascent.chosen(background)
    assert final
    while len(background.found) < (settings.n_clusters or 0) and add_doubtful(background, ascent or final):
        pass
    settings.progress(0.8, "Assigning points")
    clusters = finish(background, final)
    return Found(clusters, final, background.predictor(clusters), background.strengths(clusters))


def explain(background: Background) -> Ascent | None:
    """Run the rounds, and leave the significant candidates in `found`. Returns the ascent that was used."""
    ascent = Ascent.for_hypotheses(background)
    for hypotheses in background.propose():
        run_round(background, hypotheses, ascent)
        keep_significant(background, background.provisional)
    background.join()
    if background.split():
        keep_significant(background, background.provisional)
        background.join()
    keep_significant(background, 0.0)
    if sum(candidate.standing for candidate in background.found) < background.least_total():
        keep_significant(background, np.inf)
    return ascent


def chosen_sigma(affinity: Affinity, settings: Settings) -> float:
    """The σ_d for the methods that do not refine. For points it is known before any cluster is."""
    background = background_for(affinity, settings)
    if not background.scale():
        explain(background)
    ascent = Ascent.chosen(background)
    assert ascent
    return background.unrefined_sigma(ascent.affinity.sigma or 1.0)


def run_round(
    background: Background, hypotheses: Iterable[Hypothesis], ascent: Ascent | None
) -> list[Candidate]:
    """Ascend from each hypothesis, grow and test its core, and merge it in. Returns those rejected."""
    rejected = []
    for hypothesis in hypotheses:
        core = ascent(background, hypothesis) if ascent and not hypothesis.is_plain else None
        candidate = background.grow(hypothesis, core)
        if candidate and candidate.standing >= background.provisional:
            background.merge(candidate)
        elif candidate:
            rejected.append(candidate)
    return rejected


def keep_significant(background: Background, bar: float) -> None:
    """Here a cluster is accepted: drop the weakest and test the rest again, until all reach the bar.

    At a bar of 0, chance is expected to give fewer than one such cluster.
    """
    while True:
        background.refit(is_final=bar >= 0)
        weakest = min(background.found, key=lambda candidate: candidate.standing, default=None)
        if weakest is None or weakest.standing >= bar:
            return
        background.remove(weakest)


def add_doubtful(background: Background, ascent: Ascent) -> bool:
    """More clusters were asked for than are significant: add the next best, if there is any."""
    before = len(background.found)
    rejected = run_round(background, background.doubtful(), ascent)
    if len(background.found) == before and not background.split(lenient=True):
        best = max(rejected, key=lambda candidate: candidate.standing, default=None)
        if best and best.standing > -np.inf:
            background.merge(best)
    return len(background.found) > before


def finish(background: Background, ascent: Ascent) -> list[Candidate]:
    """The candidates on all the data, held to the σ_d, ε and count that were given."""
    settings = background.settings
    ranked = sorted(give_cores(background, ascent), key=lambda candidate: -candidate.standing)
    tolerance = ascent.affinity.sigma and settings.sigma
    if tolerance:
        clusters = apply_tolerance(background, ranked, tolerance)
    else:
        clusters = [background.assign(candidate, None) for candidate in ranked]
    clusters = [filled_up(cluster, ascent, settings) for cluster in clusters[: settings.n_clusters]]
    clusters.sort(key=lambda cluster: -cluster.significance)
    # A bare maximum has not been held to any tolerance.
    missing = 0 if tolerance else (settings.n_clusters or 0) - len(clusters)
    return clusters + bare_maxima(ascent, clusters, missing, settings.rng)
