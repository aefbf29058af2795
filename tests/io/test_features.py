import numpy as np
import pytest

from hyperclust import AffinityClustering
from hyperclust.datasets.photos import example_photo
from hyperclust.errors import InputError
from hyperclust.io.features import find_features, match_features
from hyperclust.io.images import decode_image


def test_matches_follow_a_known_turn_and_do_not_repeat():
    photo = example_photo("tripod")[60:260, 150:390]
    matches = match_features(find_features(photo), find_features(np.rot90(photo)))
    expected = np.column_stack([matches[:, 1], 239 - matches[:, 0]])
    assert len(np.unique(matches, axis=0)) == len(matches) > 100
    assert (np.linalg.norm(matches[:, 2:] - expected, axis=1) < 1.5).mean() > 0.95


@pytest.mark.parametrize(
    "photo",
    [np.zeros((80, 80)), np.eye(5), np.linspace(0, 1, 90) * np.ones((70, 1))],
    ids=["black", "tiny", "ramp"],
)
def test_a_featureless_photo_matches_nothing(photo):
    features = find_features(photo)
    assert match_features(features, features).shape == (0, 4)
    with pytest.raises(InputError, match="ratio"):
        match_features(features, features, ratio=2)


def test_the_library_s_two_walls_are_separate_planes(data_dir):
    files = sorted((data_dir / "two_view" / "photos").glob("*.png"))
    matches = match_features(
        *(find_features(decode_image(f.read_bytes(), f.name, colour=True)) for f in files)
    )
    labels = AffinityClustering("homography").fit_predict(matches)
    x, y = matches[:, :2].T
    # In the first photo the corner stands at x = 148, and the portico begins at x = 290.
    walls = [
        labels[(low < x) & (x < high) & (y > 125) & (labels >= 0)] for low, high in ((40, 135), (160, 280))
    ]
    left, right = (np.bincount(wall) for wall in walls)
    assert left.argmax() != right.argmax()
    assert all(wall.max() > max(30, 0.75 * wall.sum()) for wall in (left, right))
