"""The Lines page's presets."""

from hyperclust.ui.controls import Preset

PRESETS = {
    "The paper's scene": Preset("Three lines among 60 outliers, found with nothing told."),
    "Mostly outliers": Preset("Over three points in four are clutter, and stay grey.", {"outliers": 300}),
    "Pure noise": Preset("Nothing is there, and nothing is found.", {"count": 0, "outliers": 200}),
    "Cores only": Preset(
        "The paper's method: a cluster is a maximizer's support, and nothing is added.",
        {"refine": False, "sigma": "0.02", "epsilon": "1/30"},
    ),
    "A poor start": Preset(
        "From a random prior, the exchange still climbs to a line. Press Play.",
        {"view": "Convergence", "prior": "poor", "sigma": "0.04", "epsilon": "1/25"},
    ),
    "Many lines": Preset(
        "The count is found too.", {"count": 8, "points": 60, "outliers": 500, "noise": 0.005}
    ),
    "Circles": Preset("Any three points lie on a circle, so four vote.", {"shape": "circles", "points": 50}),
    "Blobs": Preset("With pairs, k = 2, a cluster is any dense patch.", {"shape": "blobs", "points": 60}),
    "Planes": Preset("The same solver in space. Drag to turn it.", {"shape": "planes", "points": 80}),
    "Ellipses": Preset("Any five points lie on a conic, so six vote.", {"shape": "ellipses", "points": 80}),
    "Cylinders": Preset(
        "Each has an axis, a radius and two ends.",
        {"shape": "cylinders", "count": 2, "points": 150, "noise": 0.005},
    ),
    "Kinds that compete": Preset(
        "A plane, a cylinder and a sphere. Each gets the simplest kind that explains it.",
        {"shape": "surfaces", "points": 200, "noise": 0.005},
    ),
    "Linear laws": Preset(
        "Regression: y is explained by x, so misses are measured upright.", {"shape": "laws", "points": 50}
    ),
    "Moving bodies": Preset(
        "Each point is tracked through twenty frames. Press Play.",
        {"shape": "motions", "points": 60, "outliers": 20, "noise": 0.003},
    ),
    "Draw your own": Preset("Drag on the picture to add a third side.", {"source": "draw", "outliers": 30}),
    "Failure: drowned lines": Preset(
        "Lines this sparse and noisy are no denser than chance, and are missed.",
        {"points": 15, "noise": 0.04, "outliers": 300},
    ),
}
