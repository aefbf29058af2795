"""The method's own controls: the σ_d and ε sliders, which can be on "auto", and Refine."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import joblib

from hyperclust.io.numbers import ratio
from hyperclust.methods import Setting
from hyperclust.ui import controls, parts, settings
from hyperclust.ui.state import current_run, is_preview

SIGMA_HELP = (
    "How far a few points may be from a perfect fit and still agree. If they miss it by a distance d, "
    "their vote weighs exp(−d²/σ_d²). With Refine on, a number is also how far a member may lie "
    "from its cluster. On auto it is chosen from the data."
)
EPSILON_HELP = (
    "The most weight x that one point may hold. The weights sum to 1, so a cluster has at least 1/ε "
    "members. On auto it is chosen from the data."
)
EXTREME = 1e40
_STEPS = (1, 1.2, 1.4, 1.7, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8)
_SIZES = (*range(1, 11), 12, 15, 18, 20, 25, 30, 35, 40, 50, 60, 80, 100, 120, 150, 200, 300, 500)


class AutoSlider:
    """A slider whose `value` is a number or "auto".

    It is drawn after the result, so that on "auto" the thumb rests at the value `used`, and moving it
    starts from there. A view sets `used`, and sets `idle` to its reason if it takes no notice of the slider.
    `describe` says in plain words what a value means.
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
        self._curve: dict[str, str] | None = None
        self._place = controls.group()
        current_run().pending[key] = self._draw

    def trace_behind(self, measure: str, scene: object, height: Callable[[float], float]) -> None:
        """Have the browser ask, when idle, for the `height` of a curve of this `measure` at each stop.

        It is kept for as long as the `scene`, which must tell all that it depends on, stays the same.
        """
        visitor = current_run().visitor
        if not visitor.is_heavy:
            self._curve = {"measure": measure, "scene": joblib.hash(scene)}
            if not is_preview():
                visitor.curves[self._key] = self._curve["scene"], lambda stop: height(ratio(stop))

    def _draw(self) -> None:
        used = self.used if self.value == "auto" else self.value
        stops = sorted({*self._stops, self._stop} - {"auto"}, key=ratio)
        nearest = min(stops, key=lambda stop: abs(math.log(ratio(stop) / (used or 1 / EXTREME))))
        exact = f"1/{1 / used:.4g}" if used and "/" in nearest else f"{used:.3g}" if used else ""
        data = {
            "label": self._label,
            "help": self._help,
            "stops": stops,
            "value": stops.index(nearest),
            "text": exact if self.value == "auto" else self._stop,
            "default": "auto",
            "isAuto": self.value == "auto",
            "isIdle": bool(self.idle),
            "caption": self.idle or (self._describe(used) if used else "chosen from the data"),
            "curve": None if self.idle else self._curve,
        }
        with self._place:
            parts.slider(self._key, data)


def sigma_slider(low: float, high: float, unit: str = "") -> AutoSlider:
    """σ_d on a logarithmic scale from `low` to `high`. A link or a preset may give any positive value."""
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    stops = [f"{step * 10.0**decade:g}" for decade in decades for step in _STEPS]
    stops = [stop for stop in stops if low <= float(stop) <= high]
    meaning = "how far off a fit may be and still count" + f", in {unit}" * bool(unit)
    return AutoSlider("σ_d (tolerance)", "sigma", stops, help=SIGMA_HELP, describe=lambda _: meaning)


def epsilon_slider(largest: int) -> AutoSlider:
    """ε from 1/`largest` to 1, written as one over the smallest cluster's size."""
    stops = [f"1/{size}" for size in _SIZES if size <= max(largest, 2)]

    def describe(epsilon: float) -> str:
        return f"so a cluster's weight lies on {math.ceil(1 / epsilon - 1e-9):,} or more"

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

    def trace_behind(self, measure: str, scene: object, height: Callable[[Setting, Setting], float]) -> None:
        """A curve behind each slider: the `height` at σ_d and ε, with the other slider where it is."""
        sigma, epsilon = self.sigma.value, self.epsilon.value
        self.sigma.trace_behind(measure, (scene, epsilon, self.refine), lambda moved: height(moved, epsilon))
        self.epsilon.trace_behind(measure, (scene, sigma, self.refine), lambda moved: height(sigma, moved))

    @property
    def code(self) -> str:
        """The three as arguments in Python."""
        return f"sigma={self.sigma.value!r}, epsilon={self.epsilon.value!r}, refine={self.refine}"
