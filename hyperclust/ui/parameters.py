"""The σ_d and ε sliders, which have a stop named "auto"."""

import math
from collections.abc import Callable, Sequence
from typing import Literal

import streamlit as st

from hyperclust.io.numbers import ratio
from hyperclust.ui.controls import record, toggle
from hyperclust.ui.state import current_run, plain

SIGMA_HELP = (
    r"How far a tuple may be from a perfect fit and still count: it weighs $\exp(-d^2/\sigma_d^2)$. "
    "With Refine on, a number is also how far a member may lie from its cluster. "
    "On *auto* it is chosen from the data."
)
EPSILON_HELP = (
    r"The cap in $0 \le x_i \le \varepsilon$. The weights sum to 1, so a cluster has at least "
    r"$1/\varepsilon$ members. On *auto* it is chosen from the data."
)
EXTREME = 1e40
_STEPS = (1, 1.2, 1.4, 1.7, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8)
_SIZES = (*range(1, 11), 12, 15, 18, 20, 25, 30, 35, 40, 50, 60, 80, 100, 120, 150, 200, 300, 500)


class AutoSlider:
    """A slider whose `value` is a number or "auto".

    It is drawn when `show` is told the value used, so that on "auto" the thumb rests at that value
    and moving it starts from there. If the page fails before that, it is drawn at the page's end.
    """

    def __init__(
        self,
        label: str,
        key: str,
        stops: Sequence[str],
        default: str,
        *,
        help: str,
        describe: Callable[[float], str],
        highest: float = EXTREME,
    ) -> None:
        self._label, self._key, self._stops, self._default = label, key, stops, default
        self._help, self._describe = help, describe
        run = current_run()
        stop = str(run.asked.get(key, st.session_state.get(key, st.query_params.get(key, default))))
        if stop != "auto" and not (len(stop) < 30 and 1 / EXTREME <= ratio(stop) <= highest):
            stop = default
        allowed = f"auto, or a number for {label.split()[0]} above 0 (from {1 / EXTREME:g} to {highest:g})"
        self._stop = record(key, stop, default, allowed)
        self.value: float | Literal["auto"] = "auto" if stop == "auto" else ratio(stop)
        self._place = st.container(gap=None)
        run.pending[key] = self.show

    def show(self, used: float | None = None) -> None:
        """Draw the slider, with the value that the method used."""
        if current_run().pending.pop(self._key, None) is None:
            return
        used = used if self.value == "auto" else self.value
        stops = sorted({*self._stops, self._stop, self._default} - {"auto"}, key=ratio)
        resting = sum(ratio(stop) < used for stop in stops) if used and self.value == "auto" else 0
        stops.insert(resting, "auto")
        self._place.select_slider(
            self._label, stops, self._default, key=self._key, help=self._help, bind="query-params"
        )
        row = self._place.container(horizontal=True, vertical_alignment="center", wrap=False)
        chosen = "auto: " if self.value == "auto" else ""
        row.caption(plain(chosen + self._describe(used)) if used else "auto")
        if self.value != "auto":
            row.button(
                "auto",
                key=f"_auto_{self._key}",
                icon=":material/undo:",
                type="tertiary",
                on_click=st.session_state.update,
                args=({self._key: "auto"},),
            )


def sigma_slider(low: float, high: float, default: str = "auto", *, help: str = SIGMA_HELP) -> AutoSlider:
    """σ_d on a logarithmic scale from `low` to `high`. A link or a preset may give any positive value."""
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    stops = [f"{step * 10.0**decade:g}" for decade in decades for step in _STEPS]
    stops = [stop for stop in stops if low <= float(stop) <= high]
    return AutoSlider(
        "σ_d (tolerance)", "sigma", stops, default, help=help, describe=lambda s: f"σ_d = {s:.3g}"
    )


def epsilon_slider(largest: int, default: str = "auto", *, help: str = EPSILON_HELP) -> AutoSlider:
    """ε from 1/`largest` to 1, written as one over the smallest cluster's size."""
    stops = [f"1/{size}" for size in _SIZES if size <= largest]

    def describe(epsilon: float) -> str:
        return f"smallest cluster 1/ε = {1 / epsilon:.4g}"

    return AutoSlider("ε (weight cap)", "epsilon", stops, default, help=help, describe=describe, highest=1)


def refine_toggle(whole: str) -> bool:
    """The switch between a maximizer's support and the `whole` that it grows to."""
    return toggle(
        "Refine",
        "refine",
        True,
        help=f"Grow a maximizer's support to {whole}. Off is the paper's method: the supports alone.",
    )
