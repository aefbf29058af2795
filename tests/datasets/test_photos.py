from importlib.metadata import files

import numpy as np
import pytest

from hyperclust.datasets.photos import PHOTOS, example_pair, example_photo, photograph
from hyperclust.datasets.views import make_walls
from hyperclust.errors import InputError


def test_every_example_is_installed_with_scikit_image():
    installed = {path.name for path in files("scikit-image")}
    for name, (file_name, _) in PHOTOS.items():
        assert file_name in installed and example_photo(name).shape[2] == 3


def test_a_true_match_shows_the_same_colour_in_both_renderings():
    scene = make_walls(3, 200, 0, noise=0, seed=1)
    x1, y1, x2, y2 = scene.points.astype(int).T
    first, second = (photograph(scene.models, moved=moved) for moved in (False, True))
    assert np.corrcoef(first[y1, x1].ravel(), second[y2, x2].ravel())[0, 1] > 0.9


@pytest.mark.parametrize("load", [example_photo, example_pair])
def test_an_unknown_example_is_refused(load):
    with pytest.raises(InputError, match="'moon'"):
        load("moon")
