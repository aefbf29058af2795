"""Means over trials, with their confidence intervals."""

import pandas as pd
from scipy.special import stdtrit


def summarize(results: pd.DataFrame, measure: str = "f", *, best_of: str | None = None) -> pd.DataFrame:
    """A row for each method and cell of a sweep: `mean`, its 95% interval `low` to `high`, and `trials`.

    The interval is Student's, and NaN for a single trial. With `best_of`, such as "sigma", only that
    parameter's best value is kept for each method and cell: the one of highest mean `f`, or else of
    highest mean `stability`. It is chosen on the same trials, which flatters every method a little.
    """
    cell = list(results.columns[: results.columns.get_loc("trial")])
    groups = results.groupby(cell, sort=False)
    summary = groups[measure].agg(mean="mean", error="sem", trials="count")
    reach = stdtrit(summary["trials"] - 1, 0.975) * summary.pop("error")
    summary.insert(1, "low", summary["mean"] - reach)
    summary.insert(2, "high", summary["mean"] + reach)
    if best_of and len(results):
        merit = groups["f" if "f" in results else "stability"].mean().fillna(-1)
        summary = summary.loc[merit.groupby([name for name in cell if name != best_of], sort=False).idxmax()]
    return summary.reset_index()
