"""The course: each lesson's experiment, its control, and the page that goes on from it."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from hyperclust.lessons import affinity, climbing, density, light, rivals, scale, simplex
from hyperclust.lessons.exhibit import Exhibit

TEXTS = Path(__file__).with_name("texts")
LEAD = "Each lesson makes one claim, with a control to test it. Every figure is computed, not drawn."


class Dial(NamedTuple):
    """A control that gives a number. It is a whole one if `low` is."""

    label: str
    low: float
    high: float
    default: float
    step: float
    help: str

    @property
    def digits(self) -> int:
        return -int(Decimal(str(self.step)).as_tuple().exponent)

    @property
    def options(self) -> tuple[float, ...]:
        count = round((self.high - self.low) / self.step)
        return tuple(round(self.low + place * self.step, self.digits) for place in range(count + 1))


class Menu(NamedTuple):
    """A control that gives one of its options, by default the first."""

    label: str
    options: tuple[str, ...]
    help: str


class Text(NamedTuple):
    """Markdown with TeX. In its file the claim is a heading, and rules part the rest."""

    claim: str
    prose: str
    question: str
    answer: str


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

    @cached_property
    def text(self) -> Text:
        claim, _, rest = (TEXTS / f"{self.name}.md").read_text(encoding="utf-8").partition("\n")
        prose, question, answer = map(str.strip, rest.split("\n---\n"))
        return Text(claim.removeprefix("# "), prose, f"**Predict, then try it.** {question}", answer)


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
        "The scale",
        scale.sigma,
        Dial("Tolerance σ_d", 0.005, 0.25, 0.005, 0.005, "How far from straight a triplet may be."),
        "Open this line",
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
        "Refinement",
        scale.refinement,
        Dial("True lines", 0, 4, 2, 1, "Each has 40 points, among 80 outliers."),
        "Open this scene",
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
        "Faces",
        light.faces,
        Dial("Images that vote, k", 2, light.MOST, 2, 1, "All but one are mixed to look like the last."),
        "Weigh four faces of your choice",
        "Faces",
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
