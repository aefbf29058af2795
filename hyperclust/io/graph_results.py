"""The graph methods' results as tables, the same on the command line and in the app."""

from collections.abc import Hashable, Mapping, Sequence

import pandas as pd

from hyperclust.arrays import Indices
from hyperclust.graphs import DenseBlock, DenseGroup
from hyperclust.graphs.lecture import MinimumCut


def labels_table(nodes: Sequence[Hashable], labels: Mapping[str, Indices]) -> pd.DataFrame:
    """A row for each node, and a column for each labelling."""
    return pd.DataFrame({"node": list(nodes), **labels})


def groups_table(groups: Sequence[DenseGroup]) -> pd.DataFrame:
    """A row for each node that is in a group."""
    rows = [(node, label, group.density) for label, group in enumerate(groups) for node in group.nodes]
    return pd.DataFrame(rows, columns=["node", "group", "density"])


def cut_table(nodes: Sequence[Hashable], cut: MinimumCut) -> pd.DataFrame:
    """`groups_table` of the vertices on the source's side of a minimum cut."""
    rows = [(nodes[index], 0, cut.density) for index in cut.vertices.nonzero()[0].tolist()]
    return pd.DataFrame(rows, columns=["node", "group", "density"])


def blocks_table(
    blocks: Sequence[DenseBlock], rows: Sequence[Hashable], columns: Sequence[Hashable]
) -> pd.DataFrame:
    """A row for each row and each column of the matrix that is in a block."""
    records = [
        (label, axis, index, names[index], block.density)
        for label, block in enumerate(blocks)
        for axis, indices, names in (("row", block.rows, rows), ("column", block.columns, columns))
        for index in indices.tolist()
    ]
    return pd.DataFrame(records, columns=["block", "axis", "index", "name", "density"])
