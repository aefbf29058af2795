"""Contour matching under an unknown affine map."""

import numpy as np
import pandas as pd

from hyperclust.io.pairs import pairs_table
from hyperclust.matching import MatchingProblem
from hyperclust.ui import controls, frame
from hyperclust.ui.controls import Preset
from hyperclust.ui.exports import exports
from hyperclust.ui.matching import views as matching_views
from hyperclust.ui.matching.inputs import data_controls
from hyperclust.ui.parameters import epsilon_slider, refine_toggle, sigma_slider
from hyperclust.ui.state import remember

PRESETS = {
    "The paper's experiment": Preset("Twenty noisy points, matched by the areas of their triangles alone."),
    "Mirror and clutter": Preset(
        "A mirror image is a negative determinant, and points with no partner stay single.",
        {"shape": "cat", "points": 40, "noise": 0.005, "clutter": 10, "mirror": True},
    ),
    "Half hidden": Preset(
        "The half that is left fixes the map, which then restores the rest.",
        {"shape": "bird", "points": 60, "noise": 0.003, "occlusion": 0.5},
    ),
    "40,000 candidates": Preset(
        "A core is found among a few points' candidates, and grown to all.",
        {"shape": "fish", "points": 200, "noise": 0.001, "clutter": 40},
    ),
    "Too strict a σ_d": Preset(
        "With σ_d under the noise the game keeps a few pairs; the cap ε holds on to more.",
        {"sigma": "0.004", "view": "Comparison"},
    ),
    "Pure noise": Preset("The target is all clutter, so there is no match.", {"clutter": 20}),
    "Failure: drowned in noise": Preset(
        "Once points move as far as their neighbours are, the true pairs look like chance.", {"noise": 0.07}
    ),
}

with frame.page("Matching", "Which point is which, after a shape has been turned, stretched and sheared?"):
    side, main = frame.columns()
    with side:
        controls.presets(PRESETS)
        method = side.container()
        inputs = data_controls()
    source, target = inputs.source, inputs.target
    area = np.ptp(source.points, axis=0).max() ** 2
    with method:
        controls.section("Method")
        sigma = sigma_slider(0.0002 * area, 0.3 * area)
        epsilon = epsilon_slider(min(len(source.points), len(target.points)))
        refine = refine_toggle("every pair that its map explains, and test it against chance")

    with main, frame.messages():
        data = source.points, target.points
        key = data, sigma.value, epsilon.value
        problem = remember("problem", data, lambda: MatchingProblem(*data))
        solve = problem.refined if refine else problem.plain
        with frame.working("Matching"):
            match = remember("match", (key, refine), lambda: solve(sigma.value, epsilon.value))
        view, tab = frame.views(["Result", "Convergence", "Comparison"])
        sigma.show(match.sigma)
        epsilon.show(match.epsilon if view == "Result" else problem.cap(epsilon.value))
        figure = None
        with tab, frame.messages():
            if view == "Result":
                figure = matching_views.result(inputs, match, refine)
            else:
                draw = matching_views.convergence if view == "Convergence" else matching_views.comparison
                figure = draw(key, inputs, problem, sigma.value, epsilon.value)

        exports(
            files={
                "Source": ("source.csv", lambda: pd.DataFrame(source.points, columns=["x", "y"])),
                "Target": ("target.csv", lambda: pd.DataFrame(target.points, columns=["x", "y"])),
                "Pairs": ("pairs.csv", lambda: pairs_table(match, source, target)),
            },
            figure=figure,
            script=f"from hyperclust import match_points\n{inputs.code}\n"
            f"match = match_points(source, target, sigma={sigma.value!r}, epsilon={epsilon.value!r}, "
            f"refine={refine})\nprint(match.summary)\nprint(match.pairs.tolist())\n",
            uploaded=inputs.uploaded,
        )
