"""The Graphs page's presets."""

from hyperclust.ui.controls import Preset

CUTS, SUBMATRIX, FLOW, METHODS = ("Sparse cuts", "Dense submatrix", "Flow", "All methods")
PRESETS = {
    "Four communities": Preset("Few edges join the communities, so sparse cuts part them.", {"view": CUTS}),
    "The karate club": Preset(
        "One cut foretells how the club broke up, for all members but one.",
        {"view": CUTS, "graph": "Karate club"},
    ),
    "The lecture's network": Preset(
        "Small enough to follow each arc. Move λ to meet all three types of cut.",
        {"view": FLOW, "graph": "Krackhardt's kite"},
    ),
    "A tight group that flow misses": Preset(
        "The large, loose community has more edges per node, so flow takes it. "
        "The affinity method finds the small one, in which every pair is joined.",
        {"view": METHODS, "count": 1, "size": 40, "inside": 0.4, "outliers": 20, "clique": 8},
    ),
    "Pure noise": Preset(
        "Even a random graph has a densest subgraph: an optimum is not yet a community.",
        {"view": METHODS, "count": 0, "outliers": 80, "between": 0.1},
    ),
    "Failure: a threshold too high": Preset(
        "Each cut makes the next ones cheaper, and the communities shatter.",
        {"view": CUTS, "conductance": "0.35"},
    ),
}
TOPICS = {
    "Topics in sentences": Preset(
        "Sentences on one topic share their words, and so form a dense block. Type your own.",
        {"view": SUBMATRIX},
    )
}
