"""Lines and circles in one photograph; planes and moving objects in two."""

import streamlit as st

from hyperclust.clustering.outlines import SHORTEST_OUTLINE
from hyperclust.ui import controls, frame
from hyperclust.ui.controls import Preset
from hyperclust.ui.parameters import SIGMA_HELP, epsilon_slider, refine_toggle, sigma_slider
from hyperclust.ui.photos.inputs import edge_scene, match_scene
from hyperclust.ui.photos.views import show_matches, show_outlines

AFFINITIES = {"lines": "line", "circles": "circle", "planes": "homography", "motions": "fundamental"}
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
    "Failure: ellipses": Preset(
        "Seen aslant, a circle is an ellipse, and comes out as several arcs.",
        {"find": "circles", "photo": "coffee", "edges": 1500},
    ),
}

with frame.page("Photos", "Lines and circles in one photo. Planes and moving objects in two."):
    side, main = frame.columns()
    with side:
        controls.presets(PRESETS)
        controls.section("Data")
        find = controls.choice(
            "Look for",
            "find",
            list(AFFINITIES),
            menu=True,
            help="Lines and circles need one photo. Planes and motions need two views of one scene.",
        )
        affinity, single = AFFINITIES[find], find in ("lines", "circles")
        photo = pair = None
        with frame.messages():
            photo = edge_scene(affinity) if single else None
            pair = None if single else match_scene(affinity)
        controls.section("Method")
        sigma = sigma_slider(0.1, 5 if single else 30, help=f"{SIGMA_HELP} It is in pixels.")
        epsilon = epsilon_slider(largest=min(len(pair.data.points), 100) if pair else 100)
        if single:
            shortest = controls.slider(
                "Shortest outline",
                "shortest",
                SHORTEST_OUTLINE,
                300,
                40,
                step=5,
                format="%d px",
                help="Hide a line or circle with less edge along it than this.",
            )
        else:
            refine = refine_toggle("all the matches that obey its matrix")
            links = controls.toggle(
                "Join the matches", "links", help="Draw a line from view to view for each."
            )
    with main:
        if photo:
            show_outlines(photo, affinity, sigma, epsilon, shortest)
        elif pair:
            show_matches(pair, affinity, sigma, epsilon, refine, links)
        elif single:
            st.info("There is no photo yet. Upload one with straight or round edges: a building, or coins.")
        else:
            st.info(
                "Upload two photos of one scene, taken a few steps apart or after things have moved; "
                "or a table with the columns x1, y1, x2, y2."
            )
