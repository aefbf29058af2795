"""The route that joins the frames that a browser has drawn into a GIF."""

import asyncio
from collections.abc import Sequence
from io import BytesIO
from typing import IO

from PIL import Image
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import Response

from hyperclust import limits

SLIDE = (1920, 1080)
# In seconds: players slow down any frame shorter than the first, and the last frame stays for the second.
SHORTEST, FINAL = 0.04, 2.5

# An animation holds all its frames in memory, so a class takes turns.
_turns = asyncio.Semaphore(1)


def gif(files: Sequence[IO[bytes]], seconds: Sequence[float]) -> bytes:
    """Slides in PNG as a GIF that loops. They share one palette, so that only what changes is stored."""

    def opened(file: IO[bytes]) -> Image.Image:
        image = Image.open(file, formats=["PNG"])
        if image.size != SLIDE:
            raise ValueError("A frame is not the size of a slide.")
        return image.convert("RGB")

    sheet = Image.new("RGB", (SLIDE[0] // 2, SLIDE[1] * 2))
    for place, file in enumerate([*files[:: max(1, len(files) // 3)][:3], *files[-1:]]):
        half = opened(file).resize((SLIDE[0] // 2, SLIDE[1] // 2), Image.Resampling.NEAREST)
        sheet.paste(half, (0, place * half.height))
    # One method keeps the few pixels of a marker, and the other the gentle shades of a photo.
    methods, palette = (Image.Quantize.MAXCOVERAGE, Image.Quantize.MEDIANCUT), Image.new("P", (1, 1))
    palette.putpalette(
        [value for method in methods for value in sheet.quantize(127, method).getpalette() or ()]
    )
    first, *rest = (opened(file).quantize(palette=palette, dither=Image.Dither.NONE) for file in files)
    durations = [round(1000 * min(max(each, SHORTEST), 60)) for each in (*seconds[:-1], FINAL)]
    first.save(made := BytesIO(), "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return made.getvalue()


async def join_frames(request: Request) -> Response:
    """A form with a file under `frames` and a number under `seconds` for each frame."""
    if not 0 < int(request.headers.get("content-length", 0)) <= limits.ANIMATION_BYTES:
        return Response("The frames are too large.", 413)
    most = limits.ANIMATION_FRAMES
    async with request.form(max_files=most, max_fields=most) as form, _turns:
        files = [each.file for each in form.getlist("frames") if isinstance(each, UploadFile)]
        try:
            seconds = [float(str(each)) for each, _ in zip(form.getlist("seconds"), files, strict=True)]
            return Response(await run_in_threadpool(gif, files, seconds), media_type="image/gif")
        except (OSError, ValueError, Image.DecompressionBombError):
            return Response("These are not the frames of an animation.", 400)
