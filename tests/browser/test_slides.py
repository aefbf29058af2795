from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageColor, ImageSequence

from hyperclust import limits
from hyperclust.plots.theme import PALETTE


def pixels_of(image, colour):
    return (abs(np.asarray(image.convert("RGB"), int) - ImageColor.getrgb(colour)).max(axis=2) < 25).sum()


def test_charts_save_as_slides_and_an_ascent_as_an_animation(visit, tmp_path):
    visitor = visit("Lines")
    slide = Image.open(visitor.download("PNG", tmp_path))
    assert slide.size == (1920, 1080) and slide.convert("RGBA").getextrema()[3] == (255, 255)
    assert all(pixels_of(slide, colour) > 2_000 for colour in PALETTE[:3])
    assert not visitor.page.get_by_role("button", name="Animation").count()

    visitor.view("Comparison")
    drawing = ElementTree.parse(visitor.download("SVG", tmp_path)).getroot()
    assert (drawing.get("width"), drawing.get("height")) == ("1920", "1080")
    panels = visitor.page.locator(".panel strong").all_inner_texts()
    assert len(panels) == 5 and set(panels) <= set(drawing.itertext())
    assert len(drawing.findall("{*}svg")) == 5

    film = Image.open(visitor.view("Convergence").download("Animation", tmp_path))
    assert (film.format, film.size, film.info["loop"]) == ("GIF", (1920, 1080), 0)
    assert 20 <= film.n_frames <= limits.ANIMATION_FRAMES
    assert 8_000 < sum(frame.info["duration"] for frame in ImageSequence.Iterator(film)) < 30_000
    # Points of high reward are yellow, and at first there are none.
    last = pixels_of(film, "#d0c610")
    film.seek(0)
    assert last > pixels_of(film, "#d0c610") + 2_000


def test_only_a_visitors_frames_are_joined(visit):
    visitor = visit("Lines")
    route = f"{visitor.address}/_live/animation"
    form = {"frames": {"name": "a.png", "mimeType": "image/png", "buffer": b"no image"}, "seconds": "1"}
    assert visitor.page.request.post(route, multipart=form).status == 403
    hub = next(url for url in visitor.requests if url.endswith("hub.js"))
    token = visitor.page.evaluate("async hub => (await import(hub)).token()", hub)
    assert visitor.page.request.post(route, multipart=form, headers={"X-Visitor": token}).status == 400
