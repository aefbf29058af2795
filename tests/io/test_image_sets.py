import shutil
import zipfile
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from hyperclust import AffinityClustering
from hyperclust.datasets.faces import make_faces
from hyperclust.errors import InputError, TooLargeError
from hyperclust.io.image_sets import read_image_set, read_images
from hyperclust.metrics import f_measure


@pytest.fixture
def yale(tmp_path):
    """A folder laid out as the distribution is, stray files included."""
    for person in range(1, 5):
        folder = tmp_path / "CroppedYale" / f"yaleB{person:02}"
        folder.mkdir(parents=True)
        for light in ("A+000E+00", "A-020E+10", "A+060E-20", "_Ambient"):
            Image.new("L", (42, 48), 9 * person).save(folder / f"yaleB{person:02}_P00{light}.pgm")
        for stray in ("WS_FTP.LOG", "yaleB01_P00.info", "yaleB01_P00A+095E+00.pgm.bad", "._a.pgm"):
            (folder / stray).write_text("stray")
    return tmp_path / "CroppedYale"


def test_yale_b_loads_from_a_folder_or_a_zip(yale):
    for path in (yale, shutil.make_archive(yale, "zip", yale.parent, yale.name)):
        faces = read_image_set(path)
        assert faces.labels.tolist() == np.repeat(range(4), 3).tolist()
        assert faces.angles[:3] == pytest.approx([0, 62.0, 22.3], abs=0.05)
        assert "17 more" in faces.notes[0]
    drawn = faces.within(26).draw(2, 2, 2, seed=1)
    assert sorted(drawn.labels) == [-1, -1, 0, 0, 1, 1]
    assert len({name.split("/")[1] for name in drawn.names}) == 4
    with pytest.raises(InputError, match="3 outliers were asked for, but 2"):
        faces.draw(2, 2, 3)


def test_colour_mixed_sizes_black_and_corrupt_files(tmp_path):
    faces = make_faces(3, 10, 0)
    for row, pixels in enumerate(faces.images):
        image = Image.fromarray((255 * pixels).astype(np.uint8))
        (image.convert("RGB").resize((144, 168)) if row % 4 == 0 else image).save(tmp_path / f"{row:02}.PNG")
    Image.new("L", (48, 56)).save(tmp_path / "black.png")
    (tmp_path / "broken.jpg").write_bytes(b"\xff\xd8\xff")
    read = read_image_set(tmp_path)
    assert f_measure([*faces.labels, -1], AffinityClustering("subspace").fit_predict(read.rows)) == 1
    assert "broken.jpg is corrupt" in read.notes[0]
    assert "no cluster: black.png" in read.notes[-1]


@pytest.mark.parametrize(
    ("name", "cause"), [("a.zip", "a.zip cannot be unpacked"), ("a.png", "a.png is corrupt")]
)
def test_unreadable_input_is_named(name, cause):
    with pytest.raises(InputError, match=cause):
        read_images([(name, b"words")])


@pytest.mark.parametrize("limit", ["IMAGES", "UNPACKED_BYTES"])
def test_limits(yale, limit, monkeypatch):
    monkeypatch.setattr(f"hyperclust.limits.{limit}", 5)
    with pytest.raises(TooLargeError):
        read_image_set(shutil.make_archive(yale, "zip", yale))


def test_each_page_of_a_stack_is_an_image_and_negative_values_are_kept():
    ramp = np.arange(-32, 32, dtype=np.int32).reshape(8, 8)
    first, *rest = (Image.fromarray(np.roll(ramp, shift)) for shift in range(12))
    first.save(file := BytesIO(), "tiff", save_all=True, append_images=rest)
    found = read_images([("s.tif", file.getvalue())])
    assert found.names[-1] == "s (12).tif" and found.images[3] == pytest.approx(
        np.roll(ramp + 32, 3) / 63, abs=0.003
    )


def test_names_that_a_zip_does_not_mark_as_utf_8_are_read_as_such():
    Image.new("L", (8, 8), 99).save(image := BytesIO(), "png")
    with zipfile.ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr("ZoXX/1.png", image.getvalue())
    assert read_images([("a.zip", file.getvalue().replace(b"ZoXX", "Zoë".encode()))]).names == ["Zoë/1.png"]
