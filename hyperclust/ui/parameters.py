"""The method's own controls: the σ_d and ε sliders, which have a stop named "auto", and Refine."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import streamlit as st

from hyperclust.io.numbers import ratio
from hyperclust.ui import controls, settings
from hyperclust.ui.state import current_run, plain

SIGMA_HELP = (
    "How far a few points may be from a perfect fit and still agree. If they miss it by a distance $d$, "
    r"their vote weighs $\exp(-d^2/\sigma_d^2)$. With Refine on, a number is also how far a member may lie "
    "from its cluster. On *auto* it is chosen from the data."
)
EPSILON_HELP = (
    r"The most weight that one point may hold: $0 \le x_i \le \varepsilon$. The weights sum to 1, so "
    r"a cluster has at least $1/\varepsilon$ members. On *auto* it is chosen from the data."
)
EXTREME = 1e40
_STEPS = (1, 1.2, 1.4, 1.7, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8)
_SIZES = (*range(1, 11), 12, 15, 18, 20, 25, 30, 35, 40, 50, 60, 80, 100, 120, 150, 200, 300, 500)


class AutoSlider:
    """A slider whose `value` is a number or "auto".

    It is drawn after the result, so that on "auto" the thumb rests at the value `used`, and moving it
    starts from there. A view sets `used`, and sets `idle` to its reason if it takes no notice of the slider.
    """

    def __init__(
        self,
        label: str,
        key: str,
        stops: Sequence[str],
        *,
        help: str,
        describe: Callable[[float], str],
        highest: float = EXTREME,
    ) -> None:
        def parse(stop: str) -> str:
            if stop != "auto" and not (len(stop) < 30 and 1 / EXTREME <= ratio(stop) <= highest):
                raise ValueError
            return stop

        self._label, self._key, self._stops, self._help, self._describe = label, key, stops, help, describe
        allowed = f"auto, or a number for {label.split()[0]} above 0 (from {1 / EXTREME:g} to {highest:g})"
        self._stop = settings.read(key, "auto", parse, allowed)
        self.value: float | Literal["auto"] = "auto" if self._stop == "auto" else ratio(self._stop)
        self.used: float | None = None
        self.idle = ""
        self._place = st.container(gap=None)
        current_run().pending[key] = self._draw

    def _draw(self) -> None:
        used = self.used if self.value == "auto" else self.value
        stops = sorted({*self._stops, self._stop} - {"auto"}, key=ratio)
        if self.value == "auto":  # Otherwise only the button leads there, and a drag cannot land on it.
            stops.insert(sum(ratio(stop) < (used or 0) for stop in stops), "auto")
        binding = controls.bound(self._key, self._stop, "auto", stops if self.value == "auto" else None)
        self._place.select_slider(self._label, stops, help=self._help, disabled=bool(self.idle), **binding)
        row = self._place.container(horizontal=True, vertical_alignment="center", wrap=False)
        chosen = "auto: " if self.value == "auto" else ""
        row.caption(plain(self.idle or (chosen + self._describe(used) if used else "auto")))
        if self.value != "auto" and not self.idle:
            row.button(
                "auto",
                key=f"_auto_{self._key}",
                icon=":material/undo:",
                type="tertiary",
                on_click=settings.put,
                args=(self._key, "auto", "auto"),
            )


def sigma_slider(low: float, high: float, unit: str = "") -> AutoSlider:
    """σ_d on a logarithmic scale from `low` to `high`. A link or a preset may give any positive value."""
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    stops = [f"{step * 10.0**decade:g}" for decade in decades for step in _STEPS]
    stops = [stop for stop in stops if low <= float(stop) <= high]
    return AutoSlider(
        "σ_d (tolerance)", "sigma", stops, help=SIGMA_HELP, describe=lambda s: f"σ_d = {s:.3g} {unit}".strip()
    )


def epsilon_slider(largest: int) -> AutoSlider:
    """ε from 1/`largest` to 1, written as one over the smallest cluster's size."""
    stops = [f"1/{size}" for size in _SIZES if size <= max(largest, 2)]

    def describe(epsilon: float) -> str:
        return f"smallest cluster 1/ε = {1 / epsilon:.4g}"

    return AutoSlider("ε (weight cap)", "epsilon", stops, help=EPSILON_HELP, describe=describe, highest=1)


@dataclass(frozen=True)
class Knobs:
    """σ_d, ε and Refine, as the visitor has set them."""

    sigma: AutoSlider
    epsilon: AutoSlider
    refine: bool = True

    @classmethod
    def draw(cls, sigmas: tuple[float, float], largest: int, whole: str, unit: str = "") -> "Knobs":
        """The three controls. Refine grows a support to the `whole`."""
        sigma, epsilon = sigma_slider(*sigmas, unit), epsilon_slider(largest)
        help = f"Grow a maximizer's support to {whole}. Off is the paper's method: the supports alone."
        return cls(sigma, epsilon, controls.toggle("Refine", "refine", True, help=help))

    @property
    def code(self) -> str:
        """The three as arguments in Python."""
        return f"sigma={self.sigma.value!r}, epsilon={self.epsilon.value!r}, refine={self.refine}"
