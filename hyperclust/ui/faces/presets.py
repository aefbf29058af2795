"""The Faces page's presets."""

from hyperclust.ui.controls import Preset

PRESETS = {
    "Four people, ten strangers": Preset("Each person is found, and the strangers are left out."),
    "No shadows": Preset(
        "Without shadows or noise, a face fills a 3-D subspace exactly: s₄ is zero.",
        {"shadows": False, "noise": 0.0, "view": "Quadruple"},
    ),
    "Harsh light": Preset("Deep shadows break the 3-D model; growth still finds the people.", {"angle": 75}),
    "Only strangers": Preset("Nobody appears twice, and nothing is found.", {"people": 0, "outliers": 40}),
    "Cores only": Preset(
        "The paper's method: a cluster is a maximizer's support, and nothing is added.",
        {"refine": False, "sigma": "0.02", "epsilon": "1/10"},
    ),
    "Failure: drowned in noise": Preset(
        "When noise outweighs what sets people apart, no group is significant.", {"noise": 0.3}
    ),
}
