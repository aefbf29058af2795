"""The coordinates that the search works in, and the way back to the user's."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hyperclust.affinities.geometric import GeometricAffinity
from hyperclust.affinities.rounding import along_trends, dithered, intervals
from hyperclust.arrays import Floats, Indices
from hyperclust.clustering.search import constants
from hyperclust.clustering.search.backgrounds.points import sampling


@dataclass(frozen=True, eq=False)
class Gauge:
    """One set of points three ways. Where nothing needs changing, they are one object.

    Attributes:
        given: As the user has them.
        scaled: With each column divided by its `units`.
        working: Scaled, and with the rounded values of the `sample` spread over their intervals.
        sample: The vertices that models are fitted on, in random order.
    """

    given: GeometricAffinity
    scaled: GeometricAffinity
    working: GeometricAffinity
    units: Floats
    sample: Indices

    @classmethod
    def of(cls, given: GeometricAffinity, *, rescale: bool) -> Self:
        units: Floats = np.ones(len(given.columns))
        scaled = given
        if rescale:
            units = sampling.column_units(given.columns, given.origin)
            scaled = given.with_columns(given.columns / units[:, None])
        # A point that two matches share must stay one point.
        is_rounded = not given.contiguous
        sample, working = sampling.fair_sample(scaled.columns, constants.FITTED, is_rounded), scaled
        reaches = np.zeros((len(units), len(sample)))
        if is_rounded:
            reaches[given.measured] = intervals(given.take(sample))[given.measured]
        if reaches.any():
            working = scaled.with_columns(scaled.columns.copy())
            moved = dithered(read := scaled.take(sample), reaches / units[:, None])
            working.columns[:, sample] = (
                along_trends(read, moved) if given.any_units and given.measured == slice(None) else moved
            )
        return cls(given, scaled, working, units, sample)

    def in_given_units(self, model: Floats) -> Floats:
        return model if self.scaled is self.given else self.given.stretched(model, self.units)

    def magnification(self, model: Floats, vertices: Indices, *, undithered: Floats | None = None) -> float:
        """From working distances to a model, to the user's: to the same model, or to that `undithered`."""
        if self.working is self.given or not len(vertices):
            return float(self.units.min())
        working = self.working.squared_residuals(model[None], columns := self.working.take(vertices)).sum()
        if undithered is None:
            given = self.given.squared_residuals(
                self.in_given_units(model)[None], columns * self.units[:, None]
            )
        else:
            given = self.given.squared_residuals(
                self.in_given_units(undithered)[None], self.given.take(vertices)
            )
        return (
            float(np.sqrt(given.sum() / working))
            if working > 1e-24 * len(vertices)
            else float(self.units.min())
        )

    def dither(self, model: Floats, vertices: Indices) -> float:
        """The noise that dithering alone gives these points about a model."""
        if self.working is self.scaled or not len(vertices):
            return 0.0
        moved, read = (each.chart(model, each.take(vertices))[1] for each in (self.working, self.scaled))
        return float(np.sqrt(np.square(moved - read).sum(axis=0).mean() / self.given.codimension))

    def undithered(self, model: Floats, members: Indices) -> Floats:
        """A working model fitted again to the values as they were read, with Cauchy's weights."""
        if self.working is self.scaled or len(members) < self.given.order:
            return model
        columns = self.scaled.take(members)
        for _ in range(3):
            squared = self.scaled.squared_residuals(model[None], columns)[0]
            model = self.scaled.refit(model, columns, 1 / (1 + squared / (4 * squared.mean() + 1e-200)))
        return model
