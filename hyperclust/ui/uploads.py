"""A visitor's own table, with a picker for its columns."""

import streamlit as st

from hyperclust.errors import InputError
from hyperclust.io.columns import PointTable, guess_columns, guess_labels, numeric_columns, select_points
from hyperclust.io.tables import TABLE_SUFFIXES, read_table
from hyperclust.ui.state import plain, remember

MAX_LABELS = 200


def table_upload(label: str, key: str, width: int | None = None, *, labels: bool = True) -> PointTable | None:
    """The points in an uploaded table, or None while there is no file.

    Args:
        width: How many coordinates are needed, if that is fixed.
        labels: Whether to offer a column of true labels.
    """
    file = st.file_uploader(
        label,
        TABLE_SUFFIXES,
        key=key,
        help="One point a row. Columns named x, y, z are taken as the coordinates. Only you see the file.",
    )
    if file is None:
        return None
    table = remember(f"{key} table", file.file_id, lambda: read_table(file.getvalue(), file.name), keep=1)
    numeric = numeric_columns(table)
    try:
        guess = guess_columns(table, file.name, width=width)
    except InputError:
        guess = numeric[: width or 2]
        st.info("The columns' names do not say which are the coordinates. Check the choice below.")
    columns = st.multiselect(
        "Coordinates",
        list(table.columns),
        guess,
        key=f"_{key}_columns_{file.file_id}_{width}",
        help="The columns that place each point, in order.",
    )
    truth = None
    if labels:
        options = [column for column in table.columns if column not in columns]
        likely = guess_labels(table)
        truth = st.selectbox(
            "True labels",
            options,
            options.index(likely) if likely in options else None,
            key=f"_{key}_labels_{file.file_id}",
            placeholder="None",
            help="Used only to score the result. -1, an empty cell or the word outlier marks an outlier.",
        )
        if (
            truth is not None
            and remember(f"{key} kinds", (file.file_id, truth), table[truth].nunique) > MAX_LABELS
        ):
            st.warning(plain(f"{truth} has over {MAX_LABELS} different values, so it is not used as labels."))
            truth = None
    points = remember(
        f"{key} points",
        (file.file_id, columns, truth),
        lambda: select_points(table, file.name, columns, truth),
        keep=1,
    )
    for note in points.notes:
        st.warning(plain(note))
    return points


def table_code(data: PointTable) -> tuple[str, str]:
    """For an exported script: the code that sets `points`, and the expression for each row's label."""
    return (
        "from hyperclust.io.columns import read_points\nfrom hyperclust.io.text import read_bytes\n\n"
        f"name = {data.name!r}\n"
        f"table = read_points(read_bytes(name), name, {data.columns!r})\n"
        "points = table.points",
        'table.labelled(labels)["cluster"]',
    )
