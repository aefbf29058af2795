"""The Photos page's presets."""

from hyperclust.ui.controls import Preset

PRESETS = {
    "Lines in a photo": Preset("Edge points that line up become segments. The count is found too."),
    "Coins": Preset(
        "Each coin is a cluster, with its centre and radius.", {"find": "circles", "photo": "coins"}
    ),
    "Three walls": Preset("Matches on one plane move together between two views.", {"find": "planes"}),
    "A stereo pair": Preset(
        "In a real, cluttered room, the planes are layers of depth.", {"find": "planes", "pair": "motorcycle"}
    ),
    "Moving boxes": Preset(
        "Each box turns its own way, and is one cluster.", {"find": "motions", "pair": "boxes"}
    ),
    "Mostly mismatches": Preset(
        "Three matches in four are wrong, and stay grey.",
        {"find": "planes", "views": "generate", "outliers": 540},
    ),
    "Pure noise": Preset(
        "Between unrelated photos every match is wrong, and no plane is found.",
        {"find": "planes", "pair": "unrelated", "ratio": 1.0},
    ),
    "A cup seen aslant": Preset(
        "Seen aslant, a circle is an ellipse.", {"find": "ellipses", "photo": "coffee", "edges": 1500}
    ),
    "Failure: the wrong kind": Preset(
        "Looked for as circles, the same rims come out as several arcs.",
        {"find": "circles", "photo": "coffee", "edges": 1500},
    ),
}
