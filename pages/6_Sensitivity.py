"""Sweeps of the parameters and the scene, over repeated trials."""

from hyperclust.ui import frame
from hyperclust.ui.sensitivity import inputs, presets, views


def body() -> None:
    side, main = frame.columns(presets.PRESETS)
    with side:
        asked = inputs.read()
    with main:
        views.show(asked)


frame.page("Sensitivity", "How much each method depends on its parameters, the noise and the outliers.", body)
