"""The view of dense submatrices."""

from collections.abc import Callable
from io import BytesIO

import scipy.io
import streamlit as st
from scipy import sparse
from streamlit.delta_generator import DeltaGenerator

from hyperclust.datasets.graphs import SENTENCES, document_terms
from hyperclust.errors import InputError
from hyperclust.graphs import dense_submatrices
from hyperclust.io.graph_results import blocks_table
from hyperclust.io.matrices import NamedMatrix, read_matrix
from hyperclust.plots.blocks import blocks_figure
from hyperclust.ui import controls, frame
from hyperclust.ui.exports import exports
from hyperclust.ui.graphs.inputs import Source
from hyperclust.ui.state import plain, remember

# A function that gives the matrix, Python that makes it again as `matrix`, and whether it was uploaded.
Loader = Callable[[], tuple[NamedMatrix, str, bool]]


def matrix_controls(graph_controls: Callable[[], Callable[[], Source]]) -> Loader:
    kind = controls.choice(
        "Matrix",
        "matrix",
        ["Words", "Graph", "File"],
        help="The words of some sentences, a graph's adjacency matrix, or a matrix of yours.",
    )
    if kind == "Graph":
        return _adjacency(graph_controls())
    return _words() if kind == "Words" else _file()


def _words() -> Loader:
    text = controls.text(
        "Sentences", "sentences", SENTENCES, height=230, help="One on each line. Each is a row of the matrix."
    )
    common = controls.toggle("Keep common words", "common", help="English words such as *the* and *in*.")
    code = (
        "from hyperclust.datasets.graphs import document_terms\n\n"
        f"matrix = document_terms({text!r}, common_words={common})[0]"
    )

    def load() -> tuple[NamedMatrix, str, bool]:
        counts, documents, words = document_terms(text, common_words=common)
        return NamedMatrix(sparse.csr_array(counts), documents, words), code, False

    return load


def _adjacency(load_graph: Callable[[], Source]) -> Loader:
    def load() -> tuple[NamedMatrix, str, bool]:
        source = load_graph()
        pairs = source.pairs
        code = f"from hyperclust.affinities.hypergraph import as_adjacency\n{source.code}\n"
        matrix = NamedMatrix(pairs.matrix, pairs.nodes, pairs.nodes, pairs.notes)
        return matrix, code + "matrix = as_adjacency(graph).matrix", source.uploaded

    return load


def _file() -> Loader:
    file = st.file_uploader(
        "Matrix",
        key="_matrix_file",
        help="Matrix Market, .npy, or a table that may name its rows and columns.",
    )

    def load() -> tuple[NamedMatrix, str, bool]:
        if file is None:
            raise InputError("Upload a matrix, or choose the words or a graph.")
        code = (
            "from hyperclust.io.matrices import read_matrix\nfrom hyperclust.io.text import read_bytes\n\n"
            f"matrix = read_matrix(read_bytes({file.name!r}), {file.name!r}).values"
        )
        return (
            remember("matrix", file.file_id, lambda: read_matrix(file.getvalue(), file.name), keep=1),
            code,
            True,
        )

    return load


def show(load: Loader, settings: DeltaGenerator) -> None:
    with settings:
        count = controls.slider(
            "Blocks",
            "blocks",
            1,
            8,
            3,
            help="Each is found among the rows and columns that the others leave.",
        )
        binary = controls.toggle("Binary", "binary", help="Count every entry that is not 0 as 1.")
    with frame.working("Finding blocks"):
        (values, rows, columns, notes), code, uploaded = load()
        if binary:
            values, code = abs(values).sign(), code + "\nmatrix = matrix != 0"
        key = (values.indptr, values.indices, values.data, count)
        blocks = remember("blocks", key, lambda: dense_submatrices(values, count))
    if not blocks:
        raise InputError("Every entry of the matrix is 0, so it has no dense block.")
    figure, first = blocks_figure(values, blocks, rows, columns, upright=frame.narrow()), blocks[0]
    frame.chart(figure, "submatrix")
    frame.facts(
        {
            "First block": f"{len(first.rows):,} × {len(first.columns):,}",
            "Density": f"{first.density:.4g}",
            "Upper bound σ₁": f"{first.upper_bound:.4g}",
            "Bands alone": f"{first.band_density:.4g}",
        }
    )
    st.caption(
        r"A block's density is $A(S,T)/\sqrt{|S||T|}$, and none exceeds the top singular value $\sigma_1$. "
        "The theorem's bands of the singular vectors give a first block, which is improved by choosing "
        "rows and columns in turn. Stronger cells are larger entries. " + plain(" ".join(notes))
    )

    def matrix_market() -> bytes:
        scipy.io.mmwrite(buffer := BytesIO(), values)
        return buffer.getvalue()

    script = (
        f"from hyperclust.graphs import dense_submatrices\n{code}\n"
        f"for block in dense_submatrices(matrix, {count}):\n"
        "    print(block.rows.tolist(), block.columns.tolist(), block.density)\n"
    )
    exports(
        files={
            "Data": ("matrix.mtx", matrix_market),
            "Result": ("blocks.csv", lambda: blocks_table(blocks, rows, columns)),
        },
        figure=figure,
        script=script,
        uploaded=uploaded,
    )
