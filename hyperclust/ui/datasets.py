"""The rows that a page clusters, and a visitor's own table of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from hyperclust.affinities.kind import Kind
from hyperclust.arrays import Floats, Indices
from hyperclust.display import counted
from hyperclust.errors import InputError
from hyperclust.io.columns import (
    TABLE_SUFFIXES,
    PointTable,
    Table,
    guess_columns,
    guess_labels,
    measured_columns,
    read_table,
    select_points,
)
from hyperclust.io.scans import SCAN_SUFFIXES
from hyperclust.io.writing import formula_notes
from hyperclust.ui import controls, frame, reading, settings, uploads
from hyperclust.ui.state import mark_heavy, plain, remember, surface
from hyperclust.ui.uploads import Upload
from hyperclust.ui.view import File

MAX_LABELS = 200
# More rows than this take a tenth of a second or longer to cluster and to draw.
MAX_LIVE_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows, and how a script gets the same.

    Attributes:
        code: Python that sets `points`. For a table from a file it also sets `table`, a `PointTable`.
        file_ids: The uploads that the rows come from.
        download: What the Data button gives, if not the table.
        label_names: The true labels as the visitor's file spells them.
        names: Where a slider changes the rows and there is no truth, what each row is known by.
        notes: What the downloads change, as plain text.
    """

    table: PointTable
    code: str
    file_ids: tuple[str, ...] = ()
    download: File | None = None
    label_names: Mapping[int, str] = field(default_factory=dict)
    names: np.ndarray | None = None
    notes: Sequence[str] = ()

    @classmethod
    def of(
        cls, name: str, points: Floats, truth: Indices | None, code: str, file_ids: tuple[str, ...] = ()
    ) -> "Dataset":
        """Points or matches that come from no table."""
        columns = ["x1", "y1", "x2", "y2"] if name == "matches" else ["x", "y", "z"]
        columns += [f"column {place}" for place in range(len(columns) + 1, points.shape[1] + 1)]
        return cls(PointTable.of(f"{name}.csv", columns[: points.shape[1]], points, truth), code, file_ids)

    @property
    def key(self) -> object:
        """Tells these rows from any others, and is cheaper to hash than they are."""
        return self.code, self.file_ids

    @property
    def data(self) -> File:
        return self.download or (self.table.name, lambda: self.table.table)

    @property
    def rows_code(self) -> str:
        """Python for `table.rows`."""
        return "None" if self.table.numbers is None else "table.rows"

    def labels_code(self, labels: str) -> str:
        """Python for the `labels` of the points as one for each row of the table."""
        return labels if self.table.numbers is None else f"table.everywhere({labels})"


def table_file(label: str, slot: str) -> Upload | None:
    """An uploader for a table."""
    help = "One point a row. Columns named x, y, z are taken as the coordinates."
    return uploads.one_file(label, slot, TABLE_SUFFIXES, help=help)


def own_table(label: str, slot: str, kind: Kind, *, fewest: int = 1) -> Dataset:
    """An uploader with the pickers for its table's columns, and the rows that they give."""
    if file := table_file(label, slot):
        return pick_columns(file, kind.columns, fewest=fewest, stem=slot, data=kind.data)
    raise frame.NothingYetError(
        f"There are no {slot} yet. Upload a table (CSV, text, xlsx or npy), one to a row, or a scan."
    )


def pick_columns(
    file: Upload, width: int | None, *, fewest: int = 1, stem: str = "points", role: str = "", data: str = ""
) -> Dataset:
    """The pickers for a table's columns, and the rows that they give.

    Args:
        width: How many coordinates are needed, if that is fixed. Otherwise there are at least `fewest`.
        stem: The name under which Data downloads it.
        role: Which of a page's two tables this is. Those have no true labels.
        data: What a row is, as a `Kind` says it.
    """
    keys = (f"{role}_columns",) if role else ("columns", "truth", "outlier")
    settings.of_page().lasting.update(keys)
    how = reading.ask(file, role, is_text=not file.name.lower().endswith((*SCAN_SUFFIXES, "npy")))
    known_as = (file.id, how.code)
    settings.reset_with(known_as, *keys)
    with frame.working("Reading"):
        table = remember(
            f"{role} table", known_as, lambda: read_table(file.data, file.name, **how.choices), keep=1
        )
    is_whole, gaps = data in ("predictors", "tracks"), data == "tracks"
    how.show(table.cells, table.notes)
    try:
        guess = remember(
            f"{role} guess",
            (known_as, width, is_whole),
            lambda: guess_columns(table, width=width, all_numeric=is_whole),
        )
    except InputError:
        guess = measured_columns(table, width or 2)[: width or 2]
        if not guess and keys[0] not in settings.of_page().values:
            raise
        if keys[0] not in settings.of_page().values:
            surface().info("The columns' names do not say which are the coordinates. Check the choice below.")
    columns = controls.several(
        "Coordinates",
        keys[0],
        list(table.cells.columns),
        guess,
        help="The predictors and the response."
        if data == "predictors"
        else "The columns that place each point, in order.",
    )
    if data == "predictors" and columns:
        settings.of_page().lasting.add("response")
        settings.reset_with((known_as, columns), "response")
        response = controls.choice(
            "Response",
            "response",
            columns,
            columns[-1],
            menu=True,
            help="The column that the others explain.",
        )
        columns = [*(column for column in columns if column != response), response]
    truth, outlier = (None, None) if role else _pick_labels(known_as, table, columns)
    if len(columns) < fewest or len(columns) != (width or len(columns)):
        needed = counted(width, "column") if width else f"at least {counted(fewest, 'column')}"
        raise InputError(f"Choose {needed} of {file.name} under Coordinates. You have chosen {len(columns)}.")

    def select() -> Dataset:
        points = select_points(table, columns, truth, outlier, gaps)
        names = (
            {}
            if truth is None
            else points.table[truth][points.complete].groupby(points.truth).first().to_dict()
        )
        code = (
            "from hyperclust import read_points\n"
            f"table = read_points({file.name!r}, "
            f"columns={columns!r}{how.code}{', gaps=True' * gaps})\npoints = table.points"
        )
        download = (f"{stem}.csv", lambda: points.table)
        return Dataset(points, code, (file.id,), download, names, notes=formula_notes(points.table))

    dataset = remember(f"{role} points", (known_as, columns, truth, outlier, gaps), select, keep=1)
    mark_heavy(len(dataset.table.points) > MAX_LIVE_ROWS)
    for note in dataset.table.notes:
        surface().warning(plain(note))
    return dataset


def _pick_labels(known_as: object, table: Table, columns: list[str]) -> tuple[str | None, str | None]:
    """The column of true labels, and its value for outliers."""
    options, likely = (
        [column for column in table.cells if column not in columns],
        guess_labels(table, columns),
    )
    truth = controls.optional_choice(
        "True labels",
        "truth",
        options,
        likely if likely in options else None,
        help="Used only to score the result.",
    )
    if truth is None:
        return None, None
    cells = table.cells[truth]
    values = remember(
        "labels",
        (known_as, truth),
        lambda: cells[cells != ""].dropna().drop_duplicates().head(MAX_LABELS + 1),
    )
    if len(values) > MAX_LABELS:
        surface().warning(
            plain(f"{truth} has over {MAX_LABELS} different values, so it is not used as labels.")
        )
        return None, None
    help = "The label of rows in no cluster, such as 0. An empty cell, -1 and the word outlier always count."
    return truth, controls.optional_choice(
        "Outliers' label", "outlier", sorted(values.astype(str)), None, help=help
    )
