"""A person under a new light, made from the basis of their images' subspace."""

import numpy as np

from hyperclust.arrays import Floats


def light_mix(basis: Floats, images: Floats, right: float, above: float) -> Floats:
    """How much of each row of `basis` gives the face lit from so many degrees to the right and above.

    The `images`, shape (n, height, width), fix their subspace but not which light is which. A face is
    roughly a ball, so the mix is chosen to have its total and its centre of brightness where a ball's are.
    """
    down, across = np.meshgrid(*(np.linspace(-1, 1, side) for side in images.shape[1:]), indexing="ij")
    mean = images.mean(axis=0).ravel()
    moments = np.stack([np.ones(mean.size), across.ravel(), -down.ravel()])
    moments[2] -= moments[2] @ mean / (mean.sum() or 1)  # Hair and beards are no sign of the light's height.
    tilt, turn = np.radians(np.hypot(right, above)), np.arctan2(above, right)
    light = np.array([np.cos(tilt), np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn)])
    symmetric = (mean + mean.reshape(across.shape)[:, ::-1].ravel()) / 2
    wanted = moments @ (symmetric * (light @ moments))
    return np.linalg.lstsq(moments @ basis.T, wanted)[0]
