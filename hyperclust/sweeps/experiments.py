"""The paper's experiments, as settings of a sweep."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hyperclust.sweeps.parameters import Span, Value
from hyperclust.sweeps.tasks import Task

TUNING_STEPS = 6
_PAPERS_METHODS = ("affinity", "game", "averaging")


def tuning(task: Task) -> dict[str, Span]:
    """The values of σ_d among which each method's best is taken."""
    return {"sigma": task.parameters["sigma"].span._replace(steps=TUNING_STEPS)}


@dataclass(frozen=True)
class Experiment:
    """A sweep that tests one `claim`.

    Attributes:
        swept: One parameter for curves, or two for a map.
        fixed: Other parameters that leave their defaults.
        tuned: Whether each method gets its best σ_d in each cell.
    """

    title: str
    claim: str
    task: str
    swept: Mapping[str, Span]
    fixed: Mapping[str, Value] = field(default_factory=dict)
    methods: tuple[str, ...] = _PAPERS_METHODS
    trials: int = 30
    tuned: bool = False
    count_given: bool = True


EXPERIMENTS = {
    "sigma": Experiment(
        "Paper: σ_d curve",
        "The claim: with the cap ε, the result depends less on σ_d than the baselines' do.",
        "lines",
        {"sigma": Span(0.005, 0.14, 8)},
        {"epsilon": 1 / 30},
    ),
    "noise": Experiment(
        "Paper: noise curve",
        "The claim: the affinity method always leads; clique averaging passes the game as noise grows.",
        "lines",
        {"noise": Span(0.01, 0.08, 8)},
        {"epsilon": 1 / 30},
        trials=10,
        tuned=True,
    ),
    "outliers": Experiment(
        "Paper: outlier curve",
        "The claim: outliers ruin a partition, but hardly touch the methods that leave points out.",
        "lines",
        {"outliers": Span(0, 150, 6)},
        {"epsilon": 1 / 30},
        trials=10,
        tuned=True,
    ),
    "epsilon": Experiment(
        "Paper: 1/ε curve",
        "The claim: ε = 1 does as the game does, and the best 1/ε is just over the true size, 30.",
        "lines",
        {"epsilon": Span(1, 1 / 45, 12)},
        {"sigma": 0.01},
    ),
    "faces": Experiment(
        "Paper: face table",
        "The claim: clique averaging is best without strangers, and the affinity method with them.",
        "faces",
        {"count": Span(4, 5, 2), "outliers": Span(0, 10, 2)},
        {"epsilon": 1 / 10},
        trials=5,
        tuned=True,
    ),
    "matching-noise": Experiment(
        "Paper: matching under noise",
        "How many pairs each method keeps right as noise grows, each at its best σ_d.",
        "matching",
        {"noise": Span(0.0, 0.04, 5)},
        {"epsilon": 1 / 20},
        ("affinity", "game"),
        trials=5,
        tuned=True,
    ),
    "matching-sigma": Experiment(
        "Paper: matching against σ_d",
        "The claim: in matching too, the affinity method depends less on σ_d than the game does.",
        "matching",
        {"sigma": Span(0.001, 0.1, 7)},
        {"epsilon": 1 / 20},
        ("affinity", "game"),
        trials=10,
    ),
    "map": Experiment(
        "σ_d × ε map",
        "Where the paper's method works when it must find the count itself. Click a cell to open its scene.",
        "lines",
        {"sigma": Span(0.003, 0.2, 15), "epsilon": Span(1 / 4, 1 / 46, 15)},
        methods=("affinity",),
        trials=5,
        count_given=False,
    ),
}
