"""An affinity on some of a table's rows, seen from the whole table."""

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats, Indices


class RenumberedAffinity(Affinity):
    """Row i is vertex `places[i]` of the `inner` affinity. A row whose place is -1 agrees with nothing."""

    def __init__(self, inner: Affinity, places: Indices, rows: Floats) -> None:
        self._rows = rows
        self._inner, self._places, self.n_vertices = inner, places, len(places)
        self.order, self.sigma, self.budget, self.names = inner.order, inner.sigma, inner.budget, inner.names

    def weights(self, tuples: Indices) -> Floats:
        places, weights = self._places[tuples], np.zeros(len(tuples))
        if (is_whole := (places >= 0).all(axis=1)).any():
            weights[is_whole] = self._inner.weights(places[is_whole])
        return weights

    def extensions(self, tuples: Indices, vertices: Indices) -> Floats:
        heads, tails = self._places[tuples], self._places[vertices]
        rows, columns = np.flatnonzero((heads >= 0).all(axis=1)), np.flatnonzero(tails >= 0)
        table = np.zeros((len(tuples), len(vertices)))
        if len(rows) and len(columns):
            table[np.ix_(rows, columns)] = self._inner.extensions(heads[rows], tails[columns])
        return table

    def is_exact(self, n_working: int, n_support: int, n_priced: int) -> bool:
        return self._inner.is_exact(n_working, n_support, n_priced)

    def hyperedges(self, vertices: Indices) -> tuple[Indices, Floats]:
        kept = np.flatnonzero(self._places[vertices] >= 0)
        edges, weights = self._inner.hyperedges(self._places[vertices[kept]])
        return kept[edges], weights

    def coordinates(self) -> Floats | None:
        inner = self._inner.coordinates()
        return (
            None
            if inner is None
            else np.where(self._places[:, None] < 0, self._inner.drawn(self._rows), inner[self._places])
        )
