"""The paper's claims, each decided from a sweep's table of mean F."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

from hyperclust.methods import METHODS

# Means closer than this are level.
LEVEL = 0.01

#: From mean F, a row a cell and a column a method, to whether the claim held and the numbers that say so.
Test = Callable[[pd.DataFrame], tuple[bool, str]]


@dataclass(frozen=True)
class Claim:
    """What the paper says, and the test of it, which reads the paper's method and these `rivals`."""

    text: str
    test: Test
    rivals: tuple[str, ...] = ("game",)


@dataclass(frozen=True)
class Verdict:
    claim: str
    held: bool
    numbers: str

    def __str__(self) -> str:
        return f"{self.claim} {'Held' if self.held else 'Did not hold'}: {self.numbers}"


def verdicts(claims: tuple[Claim, ...], summary: pd.DataFrame, axes: list[str]) -> Iterator[Verdict]:
    """The verdict on each claim whose methods have a mean in every cell of `summarize`'s table."""
    means = summary.pivot_table("mean", axes, "method", sort=False, dropna=False)
    for claim in claims:
        needed = means.reindex(columns=["affinity", *claim.rivals])
        if len(needed) > 1 and needed.notna().all(axis=None):
            held, numbers = claim.test(needed)
            yield Verdict(claim.text, bool(held), numbers)


def steadier_than_the_game(means: pd.DataFrame) -> tuple[bool, str]:
    low, high = means.min(), means.max()
    ranges = high - low
    return ranges["affinity"] < ranges["game"] - LEVEL, (
        f"its F runs from {low['affinity']:.2f} to {high['affinity']:.2f}, "
        f"and the game's from {low['game']:.2f} to {high['game']:.2f}."
    )


def never_behind(means: pd.DataFrame) -> tuple[bool, str]:
    rivals = means.drop(columns="affinity")
    lead = means["affinity"] - rivals.max(axis=1)
    worst = lead.idxmin()
    rival = METHODS[rivals.loc[worst].idxmax()].title.lower()
    return lead.min() > -LEVEL, (
        f"it leads or is within {LEVEL} in {(lead > -LEVEL).sum()} of {len(lead)} cells. At its worst, "
        f"it has {means['affinity'][worst]:.2f} against {rivals.loc[worst].max():.2f} ({rival})."
    )


def averaging_passes_the_game(means: pd.DataFrame) -> tuple[bool, str]:
    first, last = means.iloc[0], means.iloc[-1]
    return first["game"] > first["averaging"] + LEVEL and last["averaging"] > last["game"] + LEVEL, (
        f"the game has {first['game']:.2f} against {first['averaging']:.2f} at the least noise, "
        f"and {last['game']:.2f} against {last['averaging']:.2f} at the most."
    )


def outliers_hurt_averaging_most(means: pd.DataFrame) -> tuple[bool, str]:
    by_outliers = means.groupby("outliers").mean()
    losses = by_outliers.iloc[0] - by_outliers.iloc[-1]
    return losses["averaging"] > losses.drop("averaging").max() + LEVEL, (
        f"outliers cost it {losses['averaging']:.2f} of F, the paper's method {losses['affinity']:.2f} "
        f"and the game {losses['game']:.2f}."
    )


def no_cap_is_the_game(means: pd.DataFrame) -> tuple[bool, str]:
    uncapped = means.loc[means.index.max()]
    return abs(uncapped["affinity"] - uncapped["game"]) < 3 * LEVEL, (
        f"F is {uncapped['affinity']:.2f} against the game's {uncapped['game']:.2f}."
    )


def best_cap_is_just_over_thirty(means: pd.DataFrame) -> tuple[bool, str]:
    size = round(1 / means["affinity"].idxmax())
    return 30 < size <= 40, f"F peaks at 1/ε = {size}, with {means['affinity'].max():.2f}."
