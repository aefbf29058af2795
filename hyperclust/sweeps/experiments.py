"""The paper's experiments, as settings of a sweep."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hyperclust.sweeps import claims as tests
from hyperclust.sweeps.claims import Claim
from hyperclust.sweeps.parameters import Span, Value
from hyperclust.sweeps.tasks import Task

TUNING_STEPS = 6
_BOTH_RIVALS = ("game", "averaging")
_NEVER_BEHIND = Claim("The paper's method is never behind its rivals.", tests.never_behind, _BOTH_RIVALS)
_PARTITIONS_SUFFER = Claim(
    "Outliers hurt clique averaging most.", tests.outliers_hurt_averaging_most, _BOTH_RIVALS
)
_STEADIER = Claim("The paper's method depends less on σ_d than the game does.", tests.steadier_than_the_game)


def tuning(task: Task) -> dict[str, Span]:
    """The values of σ_d among which each method's best is taken."""
    return {"sigma": task.parameters["sigma"].span._replace(steps=TUNING_STEPS)}


@dataclass(frozen=True)
class Experiment:
    """A sweep that makes a `point`: a sentence, or claims of the paper that it tests.

    Attributes:
        swept: One parameter for curves, or two for a map.
        fixed: Other parameters that leave their defaults.
        tuned: Whether each method gets its best σ_d in each cell.
    """

    title: str
    point: str | tuple[Claim, ...]
    task: str
    swept: Mapping[str, Span]
    fixed: Mapping[str, Value] = field(default_factory=dict)
    methods: tuple[str, ...] = ("refined", "affinity", *_BOTH_RIVALS)
    trials: int = 30
    tuned: bool = False
    count_given: bool = True

    @property
    def claims(self) -> tuple[Claim, ...]:
        return () if isinstance(self.point, str) else self.point

    @property
    def caption(self) -> str:
        listed = " ".join(claim.text for claim in self.claims)
        return self.point if isinstance(self.point, str) else f"The paper claims: {listed}"


EXPERIMENTS = {
    "sigma": Experiment(
        "Paper: σ_d curve",
        (_STEADIER,),
        "lines",
        {"sigma": Span(0.005, 0.14, 8)},
        {"epsilon": 1 / 30},
    ),
    "noise": Experiment(
        "Paper: noise curve",
        (
            _NEVER_BEHIND,
            Claim(
                "Clique averaging passes the game as noise grows.",
                tests.averaging_passes_the_game,
                _BOTH_RIVALS,
            ),
        ),
        "lines",
        {"noise": Span(0.01, 0.08, 8)},
        {"epsilon": 1 / 30},
        trials=10,
        tuned=True,
    ),
    "outliers": Experiment(
        "Paper: outlier curve",
        (_PARTITIONS_SUFFER,),
        "lines",
        {"outliers": Span(0, 150, 6)},
        {"epsilon": 1 / 30},
        trials=10,
        tuned=True,
    ),
    "epsilon": Experiment(
        "Paper: 1/ε curve",
        (
            Claim("At ε = 1 the result is nearly the game's.", tests.no_cap_is_the_game),
            Claim("The best 1/ε is a little over the true size, 30.", tests.best_cap_is_just_over_thirty, ()),
        ),
        "lines",
        {"epsilon": Span(1, 1 / 45, 12)},
        {"sigma": 0.01},
    ),
    "faces": Experiment(
        "Paper: face table",
        (_PARTITIONS_SUFFER, _NEVER_BEHIND),
        "faces",
        {"count": Span(4, 5, 2), "outliers": Span(0, 10, 2)},
        {"epsilon": 1 / 10},
        trials=5,
        tuned=True,
    ),
    "matching-noise": Experiment(
        "Paper: matching under noise",
        (Claim("In matching, the paper's method is never behind the game.", tests.never_behind),),
        "matching",
        {"noise": Span(0.0, 0.04, 5)},
        {"epsilon": 1 / 20},
        ("refined", "affinity", "game"),
        trials=5,
        tuned=True,
    ),
    "matching-sigma": Experiment(
        "Paper: matching against σ_d",
        (_STEADIER,),
        "matching",
        {"sigma": Span(0.001, 0.1, 7)},
        {"epsilon": 1 / 20},
        ("refined", "affinity", "game"),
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
