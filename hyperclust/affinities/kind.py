"""What the rest of the package needs to know about one kind of affinity."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np

from hyperclust.affinities.base import Affinity
from hyperclust.arrays import Floats
from hyperclust.errors import InputError

# Dissimilarities multiply up to eight coordinates, which must stay within the range of floats.
LARGEST_VALUE = 1e30


class Shape(Protocol):
    """A true structure of a generated scene."""

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Points spread uniformly on it."""

    def distances(self, points: Floats, bounded: bool = False) -> Floats:
        """From each point to it; unless `bounded`, as if it went on past its ends."""


RandomShape = Callable[[np.random.Generator, int], Shape]


@dataclass(frozen=True)
class Scenes:
    """How to generate a kind's scenes, which puts it on the Lines page and among the sweeps' tasks.

    Attributes:
        name: The structures in the plural, as a task and in a link.
        dimension: The number of coordinates.
        random_shape: One shape inside [-1, 1]^dimension. Several take turns.
        fitted_shape: The shape nearest to some points.
        overlap: Whether two shapes are too close to be two, if that can be.
        outliers: So many of so many coordinates, if they are not uniform.
    """

    name: str
    dimension: int
    random_shape: RandomShape | tuple[RandomShape, ...]
    fitted_shape: Callable[[Floats], Shape]
    overlap: Callable[[Any, Any], bool] | None = None
    outliers: Callable[[int, int, np.random.Generator], Floats] | None = None


@dataclass(frozen=True)
class Kind:
    """One entry of the registry.

    Attributes:
        make: From the data, and the dimension of subspaces if the data is "directions", to the affinity.
        data: What a vertex is: a row of "coordinates" (a few, named x, y, z), of "features" (all the
            numeric columns), of "predictors" (features, and last a response), of "directions" (features
            whose length does not count), of "matches" (x1, y1, x2, y2) or of "tracks" (the same over many
            frames, with gaps); a node of a "graph"; or anything, where the affinity has its "own" data.
        noun: What one cluster is.
        about: A sentence on what agrees with what, in Markdown.
        columns: How many columns a row has, if that is fixed.
        predicts: Whether clusters have models that new rows can be given to.
        scenes: Its generator, if it has one.
        counts_mass: Whether copies of a row are evidence, so that rows may have weights.
    """

    make: Callable[..., Affinity]
    data: Literal["coordinates", "features", "predictors", "directions", "matches", "tracks", "graph", "own"]
    noun: str = "cluster"
    about: str = ""
    columns: int | None = None
    predicts: bool = True
    scenes: Scenes | None = None
    counts_mass: bool = False

    @property
    def guessing(self) -> dict[str, Any]:
        """How to find its columns in a table: arguments for `guess_columns`."""
        features = self.data in ("features", "directions")
        return {
            "width": self.columns,
            "features": features,
            "all_numeric": self.data in ("predictors", "tracks"),
        }

    @property
    def takes_rows(self) -> bool:
        return self.data not in ("graph", "own")

    def build(self, X: object, subspace_dimension: int = 3) -> Affinity:
        """The affinity on this data, before σ_d is set."""
        data = checked_rows(X, gaps=self.data == "tracks") if self.takes_rows else X
        if self.columns and (width := np.asarray(data).shape[1]) != self.columns:
            needed = (
                "the 4 columns x1, y1, x2, y2" if self.data == "matches" else f"{self.columns} coordinates"
            )
            raise InputError(f"A {self.noun} needs {needed}; the data has {width} feature(s).")
        affinity = self.make(data, subspace_dimension) if self.data == "directions" else self.make(data)
        if affinity.n_vertices < affinity.order:
            raise InputError(
                f"Too few points: this affinity weighs {affinity.order} at a time, "
                f"and the data has {affinity.n_vertices} sample(s)."
            )
        return affinity


def with_times_as_seconds(X: object) -> object:
    """A table with its dates as seconds since 1970 in UTC, and its durations as seconds."""
    if hasattr(X, "iloc") and getattr(X, "ndim", 0) == 2:
        frame: Any = X
        times = {
            place: _seconds(frame.iloc[:, place])
            for place, dtype in enumerate(frame.dtypes)
            if dtype.kind in "MmO"
        }
        frame = frame.copy() if times else frame
        for place, seconds in times.items():
            frame.isetitem(place, seconds)
        return frame
    if isinstance(X, np.ndarray) and X.dtype.kind in "MmO" and X.ndim == 2 and X.size:
        return np.column_stack([_seconds(column) for column in X.T])
    return X


def _seconds(column: Any) -> Any:
    import pandas as pd

    kind = pd.api.types.infer_dtype(column)
    if kind in ("datetime64", "datetime", "date"):
        return (
            (pd.to_datetime(pd.Index(column), utc=True) - pd.Timestamp(0, tz="UTC"))
            .total_seconds()
            .to_numpy()
        )
    return (
        pd.to_timedelta(pd.Index(column)).total_seconds().to_numpy()
        if kind.startswith("timedelta")
        else column
    )


def checked_rows(X: object, gaps: bool = False) -> Floats:
    """A table of numbers, one point a row. With `gaps`, NaN is allowed."""
    try:
        rows = np.asarray(with_times_as_seconds(X), np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The data must be a table of numbers, one point a row: {error}.") from None
    if rows.ndim != 2 or not rows.size:
        raise InputError(f"The data must be a table of numbers, one point a row; got shape {rows.shape}.")
    values = np.where(np.isnan(rows), 0, rows) if gaps else rows
    if not (values.max() <= LARGEST_VALUE and values.min() >= -LARGEST_VALUE):
        bad = np.flatnonzero(~(abs(values) <= LARGEST_VALUE).all(axis=1))
        raise InputError(
            f"{len(bad)} row(s) hold {'NaN, ' * (not gaps)}infinity or a value beyond ±{LARGEST_VALUE:g}, "
            f"the first at index {bad[0]}. Remove them or fill them in."
        )
    return rows
