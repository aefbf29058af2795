"""The table that a sweep returns."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from pandas.plotting import PlotAccessor

from hyperclust.display import plotted


class _Plot(PlotAccessor):
    def __init__(self, results: pd.DataFrame) -> None:
        super().__init__(results)
        self._results = results

    def __call__(
        self, *args: Any, measure: str | None = None, best_of: str | None = None, **kwargs: Any
    ) -> Any:
        """Curves or heat maps of a `measure`, as a Plotly figure. Other arguments go to pandas' `plot`."""
        if args or kwargs:
            return super().__call__(*args, **kwargs)
        return plotted("sweep", self._results, measure, best_of)


class SweepResults(pd.DataFrame):
    """A DataFrame that prints only its ends, and whose `plot()` draws the sweep. So do selections of rows."""

    @property
    def _constructor(self) -> Callable[..., pd.DataFrame]:
        return _derived

    @property
    def plot(self) -> _Plot:
        return _Plot(self)

    def __repr__(self) -> str:
        with pd.option_context("display.max_rows", 6):
            return super().__repr__()

    def _repr_html_(self) -> str | None:
        with pd.option_context("display.max_rows", 6):
            return super()._repr_html_()


def _derived(*args: Any, **kwargs: Any) -> pd.DataFrame:
    table = pd.DataFrame(*args, **kwargs)
    return SweepResults(table) if {"method", "trial", "seed"} <= set(table.columns) else table
