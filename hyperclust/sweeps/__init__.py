"""How the methods' results change with their parameters and with the scene."""

from hyperclust.sweeps.parameters import Span
from hyperclust.sweeps.running import sweep
from hyperclust.sweeps.summary import summarize

__all__ = ["Span", "summarize", "sweep"]
