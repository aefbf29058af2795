"""`hyperclust match`: the pairs between two tables of points or two silhouettes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hyperclust.cli.options import (
    EpsilonOption,
    SeedOption,
    SigmaOption,
    names,
    number_or_auto,
    table_choices,
    with_options,
)
from hyperclust.cli.output import Destination, note

if TYPE_CHECKING:
    from hyperclust.io.tables import Choices

_FILE = typer.Argument(help="A table of points, or an image of a silhouette.")


@with_options(choices=table_choices, to=Destination)
def match(
    source: Annotated[Path, _FILE],
    target: Annotated[Path, _FILE],
    transform: Annotated[
        Literal["affine", "similarity", "rigid"], typer.Option(help="Points in space take the last two.")
    ] = "affine",
    sigma: SigmaOption = "auto",
    epsilon: EpsilonOption = "auto",
    determinant: Annotated[
        str, typer.Option(metavar="NUMBER|auto", help="The map's determinant, negative for a mirror image.")
    ] = "auto",
    candidates: Annotated[
        Path | None, typer.Option(help="A table of the source and target rows (from 0) that may pair.")
    ] = None,
    columns: Annotated[str | None, typer.Option(metavar="X,Y", help="The tables' coordinates.")] = None,
    target_columns: Annotated[
        str | None, typer.Option(metavar="X,Y", help="The target's coordinates, if they are named otherwise.")
    ] = None,
    points: Annotated[int, typer.Option(min=4, max=20_000, help="Points to take on a silhouette.")] = 60,
    refine: Annotated[bool, typer.Option(help="Grow the maximizer, and test it against chance.")] = True,
    seed: SeedOption = 0,
    *,
    choices: "Choices",
    to: Destination,
) -> None:
    """Match two point sets or silhouettes under an unknown map."""
    from dataclasses import asdict

    from hyperclust.io.pairs import file_rows, pairs_table, read_candidates, read_side, silhouettes
    from hyperclust.io.text import read_bytes
    from hyperclust.matching import MatchingProblem

    to.check(source, target, candidates)
    first, second = (
        read_side(path, None, names(chosen), points, may_be_solid=transform != "affine", **choices)
        for path, chosen in ((source, columns), (target, target_columns or columns))
    )
    allowed = read_candidates(read_bytes(candidates), candidates.name, first, second) if candidates else None
    problem = MatchingProblem(
        first.points,
        second.points,
        transform=transform,
        determinant=number_or_auto(determinant, "--determinant"),
        candidates=allowed,
        random_state=seed,
        silhouettes=silhouettes(first, second),
    )
    solve = problem.refined if refine else problem.plain
    found = solve(number_or_auto(sigma, "--sigma"), number_or_auto(epsilon, "--epsilon"))
    for message in (*first.notes, *second.notes, found.summary):
        note(message)

    def record() -> dict[str, object]:
        rows = {key: file_rows(getattr(found, key), first, second) for key in ("pairs", "core")}
        whole = asdict(found) | rows | {"determinant": found.determinant, "found": found.found}
        del whole["points"]
        if first.outline is None and second.outline is None:
            return whole
        return whole | {"source_points": first.points, "target_points": second.points}

    def figure() -> dict[str, object]:
        from hyperclust.plots.matching import match_figure

        return match_figure(first.points, second.points, found, outlines=(first.outline, second.outline))

    to.emit(
        table=lambda: pairs_table(found, first, second),
        record=record,
        figure=figure,
    )
