import pytest

from hyperclust.datasets.faces import make_faces
from hyperclust.plots.faces import gallery_figure


@pytest.mark.parametrize("people", [4, 20])
def test_many_people_lengthen_the_gallery_and_stay_legible(people):
    faces = make_faces(people, 10, 0)
    layout = gallery_figure(faces, faces.labels)["layout"]
    scale = min((layout["height"] - 24) / layout["yaxis"]["range"][0], 1000 / layout["xaxis"]["range"][1])
    assert scale * faces.images.shape[1] > 40


def test_mistakes_do_not_depend_on_how_clusters_are_numbered():
    faces = make_faces(3, 5, 0)
    labels = 2 - faces.labels
    labels[4] = -1
    (marks,) = (trace for trace in gallery_figure(faces, labels)["data"] if trace.get("name") == "mistake")
    assert len(marks["x"]) == 1
