"""Options that several commands share."""

import inspect
import math
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from hyperclust.errors import InputError

if TYPE_CHECKING:
    from hyperclust.io.tables import Choices

Command = Callable[..., None]
SeedOption = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The same seed gives the same result.")]
SigmaOption = Annotated[str, typer.Option(metavar="NUMBER|auto", help="The tolerance sigma_d.")]
EpsilonOption = Annotated[
    str, typer.Option(metavar="NUMBER|auto", help="One over the smallest cluster size.")
]
LabelsOption = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The true labels, only to score against; '' for none.")
]
OutlierOption = Annotated[
    str | None, typer.Option(metavar="LABEL", help="The true label that means outlier.")
]
FormatOption = Annotated[
    str,
    typer.Option(help="auto, edges, hyperedges, matrix, gml, graphml, gexf, pajek or hif.", metavar="NAME"),
]
WeightOption = Annotated[str, typer.Option(help="The column or attribute with the weights.", metavar="NAME")]
UnweightedOption = Annotated[bool, typer.Option("--unweighted", help="Count every edge as 1.")]


def table_choices(
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="A workbook's sheet.")] = None,
    header: Annotated[
        int | None, typer.Option(min=0, metavar="ROW", help="The row that names the columns; 0 for none.")
    ] = None,
    delimiter: Annotated[
        str | None, typer.Option(metavar="MARK", help="comma, semicolon, tab, space, bar or a character.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="If it is neither UTF nor Windows-1252.")
    ] = None,
) -> "Choices":
    return {"sheet": sheet, "header": header, "delimiter": delimiter, "encoding": encoding}


def with_options(**groups: Callable[..., object]) -> Callable[[Command], Command]:
    """Give a command each group's parameters as options.

    It gets the group's result, under the group's name.
    """
    parameters = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            made = {
                name: groups[name](**{key: given.pop(key) for key in keys})
                for name, keys in parameters.items()
            }
            command(**given, **made)

        # Leaves out the groups' own annotations, whose names are imported only for type checking.
        own = [each for each in inspect.signature(command).parameters.values() if each.name not in groups]
        every = [
            each.replace(kind=each.KEYWORD_ONLY)
            for part in (own, *(p.values() for p in parameters.values()))
            for each in part
        ]
        run.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in every}
        return run

    return decorate


def names(text: str | None) -> list[str] | None:
    """The columns in an option such as `x,y`. One with a comma in its name is given by its place."""
    return text.split(",") if text else None


def number_or_auto(text: str, option: str) -> float | Literal["auto"]:
    """Read "auto", "0.02" or "1/30"."""
    from hyperclust.io.numbers import ratio

    if text == "auto":
        return "auto"
    if math.isnan(value := ratio(text)):
        raise InputError(f"{option} must be a number or auto, not {text!r}.")
    return value
