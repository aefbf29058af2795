"""All the starts at once, as a film: each falls into its maximum."""

from collections.abc import Callable, Sequence

import numpy as np

from hyperclust.clustering.maxima import MILESTONES, Peak
from hyperclust.plots import listings
from hyperclust.plots.film import Beat, Traces, film
from hyperclust.plots.pictures import MAX_DOTS, Stage
from hyperclust.plots.player import score_axes, staged
from hyperclust.plots.theme import OUTLIER, Figure, colour, translucent

# The frames in which a diamond glides from its start to the centre of its prior.
GLIDE = 8
SECONDS = 0.14


def starts_film(
    maxima: Sequence[Peak], stage: Stage, hue: Callable[[int], int] = int, *, stacked: bool = False
) -> Figure:
    """The paths of these maxima, in the colours that `hue` gives their clusters."""
    paths = [path for top in maxima for path in top.paths]
    tints = np.array([colour(hue(top.cluster)) for top in maxima for _ in top.paths])
    lengths, positions = np.array([path.steps for path in paths]), stage.positions[:, :2]
    count = max(len(path.states) for path in paths)
    steps, clock = np.append(MILESTONES[: count - 1], lengths.max()), np.arange(float(count))
    states = [[path.states[min(moment, len(path.states) - 1)] for path in paths] for moment in range(count)]
    centres = np.array([[x @ positions[rows] for rows, x, _ in moment] for moment in states])
    scores = np.array([[f for *_, f in moment] for moment in states])
    # An ascent on sampled hyperedges scores too high on them. Its maximum was scored afresh.
    scores = np.minimum(scores, [top.score for top in maxima for _ in top.paths]).round(3)
    weights = np.zeros((count, len(positions)))
    for total, moment in zip(weights, states, strict=True):
        for rows, x, _ in moment:
            total[rows] += x
    origins = np.concatenate([top.starts for top in maxima])
    luck = np.random.default_rng(0).random(len(positions))
    shown = np.argsort(luck - (weights[-1] > 0) - np.isin(np.arange(len(luck)), origins))[:MAX_DOTS]

    def changes(moment: int, glided: float = 1) -> Traces:
        places = positions[origins] + glided * (centres[moment] - positions[origins])
        return [
            {"marker": {"size": stage.sizes(0.6 * glided * weights[moment, shown] / weights.max())}},
            dict(zip("xy", places.T, strict=True)),
            {"x": np.full(len(paths), moment), "y": scores[moment]},
        ]

    def beat(name: str, caption: str, lit: int, moment: int, glided: float = 1) -> Beat:
        numbers = [
            f"{len(paths)} starts",
            f"step {steps[moment]}",
            f"{(lengths > steps[moment]).sum()}",
            f"{len(maxima)}, of which {sum(top.significant for top in maxima)} significant",
        ]
        known = [number * (line <= lit + (lit == 1)) for line, number in enumerate(numbers)]
        return Beat(name, caption, listings.ALL_STARTS, known, [lit], SECONDS, changes(moment, glided))

    beats = [beat(f"prior {part}", "building the priors", 0, 0, part / GLIDE) for part in range(GLIDE)]
    beats += [beat(str(step), f"step {step} of {steps[-1]}", 1, moment) for moment, step in enumerate(steps)]
    beats.append(beat("stop", "every start has reached a maximum", 3, count - 1))

    quiet = {"mode": "markers", "showlegend": False, "hoverinfo": "skip"}
    of_f = quiet | {"xaxis": "x2", "yaxis": "y2"}
    courses = [
        of_f
        | {"mode": "lines", "line": {"color": translucent(tint, 0.3), "width": 1}}
        | {"x": np.tile([*clock, np.nan], (tints == tint).sum())}
        | {"y": np.vstack([scores, np.full(len(paths), np.nan)])[:, tints == tint].T.ravel()}
        for tint in dict.fromkeys(tints.tolist())
    ]
    diamonds = {
        "symbol": "diamond",
        "size": 12,
        "color": tints.tolist(),
        "line": {"color": "white", "width": 1},
    }
    traces = [
        *stage.backdrop,
        *courses,
        quiet | stage.places(shown) | {"marker": {"color": OUTLIER, "opacity": 0.6, "line": {"width": 0}}},
        quiet | {"marker": diamonds},
        of_f | {"marker": {"color": tints.tolist(), "size": 6}, "cliponaxis": False},
    ]
    panels = (
        (([0, 1], [0.38, 1]), ([0.1, 1], [0, 0.27]))
        if stacked
        else (([0, 0.52], [0, 1]), ([0.6, 1], [0, 0.52]))
    )
    layout = staged(stage, *panels[0], stacked=stacked) | score_axes(
        steps, clock, scores.max() / 1.2, *panels[1]
    )
    return film(traces, beats, None if stacked else (0.545, 0.54, 1, 1), **layout)
