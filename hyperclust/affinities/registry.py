"""The affinities that need only the data, by name. A new kind is one new file and one line here."""

from collections.abc import Callable

from hyperclust.affinities.base import Affinity
from hyperclust.affinities.circle import CircleAffinity
from hyperclust.affinities.fundamental import FundamentalAffinity
from hyperclust.affinities.gaussian import GaussianAffinity
from hyperclust.affinities.homography import HomographyAffinity
from hyperclust.affinities.line import LineAffinity
from hyperclust.affinities.plane import PlaneAffinity
from hyperclust.arrays import Floats

AFFINITIES: dict[str, Callable[[Floats], Affinity]] = {
    "gaussian": GaussianAffinity,
    "line": LineAffinity,
    "circle": CircleAffinity,
    "plane": PlaneAffinity,
    "homography": HomographyAffinity,
    "fundamental": FundamentalAffinity,
}
