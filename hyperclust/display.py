"""What results need to show themselves in a notebook."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def plotted(name: str, *arguments: object) -> "Figure":
    """Call a function of `plots.results`, for a result's `plot()`.

    This is the one call that goes up the layers. It is made by name, so that results load without Plotly.
    """
    return resolve_name(f"hyperclust.plots.results:{name}")(*arguments)


def counted(count: int, noun: str) -> str:
    """A number and its noun: "1 image", "2 matches"."""
    plural = f"{noun[:-1]}ies" if noun.endswith("dy") else f"{noun}es" if noun.endswith("ch") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"
