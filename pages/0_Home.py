"""What this is, with a live picture and the way in."""

from hyperclust.ui.frame import page

with page("hyperclust", "Robust clustering from k-ary affinities."):
    pass
