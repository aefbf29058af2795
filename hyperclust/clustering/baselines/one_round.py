"""The paper's algorithm exactly as printed, to show what starting again among the vertices left adds."""

from hyperclust.clustering.estimator import AffinityClustering


class OneRound(AffinityClustering):
    """With `refine=False`: one ascent from every vertex, and the highest maxima that repeat no other."""

    _restarts = False
