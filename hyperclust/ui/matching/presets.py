"""The Matching page's presets."""

from hyperclust.ui.controls import Preset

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
    "A rigid map": Preset(
        "Lengths are kept, so pairs of matches vote: the paper's method at k = 2.",
        {"transform": "rigid", "points": 30, "rotation": 135, "clutter": 8, "noise": 0.005},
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
