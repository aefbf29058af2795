"""Thumbnails laid out in bands, as a figure's images."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from hyperclust.arrays import Floats, Indices
from hyperclust.plots.mosaic import caption

# In pixels of the thumbnails: the space between two of them.
GAP = 4
# Raising an image to this power brightens its shadows.
GAMMA = 0.8
FEW = 6


@dataclass(frozen=True, eq=False)
class Sheet:
    """`centres` has shape (images, 2), with NaN for those not shown. `layout` draws the thumbnails."""

    centres: Floats
    layout: dict[str, Any]


def sheet(
    images: Floats, bands: Sequence[tuple[str, str, Indices]], across: int, opacity: float = 1
) -> Sheet:
    """Lay out bands, each a title (or ""), a colour and the rows of `images`, `across` to a line."""
    size = np.array(images.shape[:0:-1])
    step, corners, top = size + GAP, np.full((len(images), 2), np.nan), 0
    blocks, titles = [], []
    on_axes: dict[str, Any] = {"xref": "x", "yref": "y", "x": 0}
    for title, colour, rows in bands:
        top += round(max(0.05 * across, 0.4) * step[0]) if title else GAP
        if title:
            titles.append(caption(title, y=top, xanchor="left", yanchor="bottom", **on_axes))
        lines, columns = np.divmod(np.arange(len(rows)), across)
        corners[rows] = np.column_stack([columns, lines]) * step + (GAP, top + GAP)
        # JPEG takes a tenth of the time of any format with transparency, so a last, short line is its own
        # block.
        for block in filter(len, np.split(rows, [len(rows) // across * across])):
            source, width, height = _encoded(images[block], min(across, len(block)), colour)
            place = {"y": corners[block[0], 1] - GAP, "sizex": width, "sizey": height, "sizing": "stretch"}
            blocks.append(on_axes | place | {"source": source, "layer": "below", "opacity": opacity})
        top = int(corners[rows[-1], 1] + step[1])
    hidden = {"visible": False, "constrain": "domain"}
    layout = {
        "images": blocks,
        "annotations": titles,
        "xaxis": hidden | {"range": [0, across * int(step[0]) + GAP]},
        "yaxis": hidden | {"range": [top, 0], "scaleanchor": "x", "constraintoward": "top"},
    }
    return Sheet(corners + size / 2, layout)


def _encoded(images: Floats, across: int, colour: str) -> tuple[str, int, int]:
    """Whole lines of thumbnails on a ground of this colour: a data URL, its width and its height."""
    count, height, width = images.shape
    lines = count // across
    tiles = np.pad((255 * images).astype(np.uint8), ((0, 0), (GAP, 0), (GAP, 0))).reshape(
        lines, across, height + GAP, -1
    )
    grid = np.pad(tiles.swapaxes(1, 2).reshape(lines * (height + GAP), -1), (0, GAP))
    canvas = Image.fromarray(grid).convert("RGB")
    for top in range(0, canvas.height, height + GAP):
        canvas.paste(colour, (0, top, canvas.width, top + GAP))
    for left in range(0, canvas.width, width + GAP):
        canvas.paste(colour, (left, 0, left + GAP, canvas.height))
    # A few thumbnails are drawn large, where JPEG's blocks would show.
    fine = {"quality": 98, "subsampling": 0} if count <= FEW else {"quality": 85}
    canvas.save(file := BytesIO(), "JPEG", **fine)
    return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}", *canvas.size
