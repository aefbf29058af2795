"""The course: each lesson's experiment, its control, and the page that goes on from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from hyperclust.lessons import affinity, climbing, density, rivals, simplex
from hyperclust.lessons.exhibit import Exhibit


class Dial(NamedTuple):
    """A control that gives a number. It is a whole one if `low` is."""

    label: str
    low: float
    high: float
    default: float
    step: float
    help: str


class Menu(NamedTuple):
    """A control that gives one of its options, by default the first."""

    label: str
    options: tuple[str, ...]
    help: str


@dataclass(frozen=True)
class Lesson:
    """A lesson. Its experiment's name is also its URL key, its anchor and the name of its text.

    Attributes:
        topic: Its entry in the contents.
        experiment: From the control's value to what is shown.
        onward: The label of the link to the full `page`.
        clickable: Whether a click on a point sets the control to that point's row.
    """

    topic: str
    experiment: Callable[..., Exhibit]
    control: Dial | Menu
    onward: str
    page: str = "Lines"
    clickable: bool = False

    @property
    def name(self) -> str:
        return self.experiment.__name__


LESSONS = (
    Lesson(
        "Pairs",
        affinity.pairs,
        Dial(
            "Reach of a pair, σ_d", 0.05, 0.5, 0.25, 0.05, "Pairs nearer than this are drawn, and weigh most."
        ),
        "Open these lines",
    ),
    Lesson(
        "Ensembles",
        affinity.ensemble,
        Dial("Points in the group, m", 3, 24, 12, 3, "Every triplet within the group votes."),
        "Climb from one of these outliers",
    ),
    Lesson(
        "One exchange",
        simplex.exchange,
        Dial("Cap ε", 0.34, 0.5, 0.45, 0.01, "The most weight that one vertex may hold."),
        "Play the exchange on 150 points, with this cap",
    ),
    Lesson(
        "The cap",
        climbing.cap,
        Dial("Smallest cluster, 1/ε", 1, 50, 1, 1, "At 1 there is no cap."),
        "Play this climb",
    ),
    Lesson(
        "The game",
        climbing.game,
        Dial("Step", 0, climbing.LAST_STEP, 6, 1, "An exchange changes two weights; the game's step, all."),
        "Play both climbs",
    ),
    Lesson(
        "Basins",
        climbing.basins,
        Dial("Start (or click a point)", 0, len(climbing.THREE.points) - 1, 0, 1, "The row in the square."),
        "Play the climb from this start",
        clickable=True,
    ),
    Lesson(
        "Partitions",
        rivals.partition,
        Dial("Outliers", 0, 200, 100, 20, "Points spread evenly round the same three lines of 30."),
        "Compare all four methods here",
    ),
    Lesson(
        "Centres",
        rivals.centres,
        Dial("Distance between the rings' centres", 0.0, 1.2, 0.1, 0.1, "At 0 they share a centre."),
        "Draw on these rings",
    ),
    Lesson(
        "Densities",
        density.densities,
        Menu(
            "Graph",
            density.GRAPHS,
            "Two real graphs and a planted one, unweighted.",
        ),
        "Open this graph",
        "Graphs",
    ),
    Lesson(
        "Failures",
        rivals.failures,
        Menu("What is wrong", tuple(rivals.FAILURES), "Three hard scenes."),
        "Try to rescue this scene",
    ),
)
