"""The background models, by the name that an affinity gives as its `background`."""

from pkgutil import resolve_name

from hyperclust.affinities.base import Affinity
from hyperclust.clustering.search.background import Background, Settings

# Each loads on first use.
BACKGROUNDS = {
    "points": "points.background:PointBackground",
    "peaks": "peaks.background:PeakBackground",
    "bodies": "bodies:BodyBackground",
    "gaps": "gaps:GapBackground",
    "subspaces": "spans:SubspaceBackground",
    "spans": "spans:SpanBackground",
    "links": "links:LinkBackground",
}


def background_for(affinity: Affinity, settings: Settings) -> Background:
    """The model of what chance would give under this affinity."""
    return resolve_name(f"{__name__}.{BACKGROUNDS[affinity.background]}")(affinity, settings)
