"""The server's side of a drag: routes that run a page's code with nothing drawn, and serve the parts' files.

A run of Streamlit's script, with the redraw that follows it, takes several times as long as a clustering.
So a moving slider asks here, and only its last value goes through the script.
"""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

import orjson
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from hyperclust.errors import InputError
from hyperclust.ui import animation, parts
from hyperclust.ui.state import PREVIEW, PageRun, Visitor

MAX_QUESTION = 200_000
# Compressing a file takes longer than sending it does.
_HEADERS = {"Content-Encoding": "identity", "Cache-Control": "max-age=31536000, immutable"}

VISITORS = WeakValueDictionary[str, Visitor]()
# Curves are drawn at leisure: a whole class's take one thread, and leave the rest to those who drag.
_curves = asyncio.Semaphore(1)


def preview(
    visitor: Visitor, actions: Sequence[Mapping[str, Any]], scope: str = "", is_rehearsal: bool = False
) -> dict[str, object]:
    """What each live part would show after these actions, and the reason if there would be no result."""
    run, refusal = PageRun(visitor, visitor.title, scope=scope, shown={}, is_rehearsal=is_rehearsal), ""
    before = PREVIEW.set(run)
    try:
        parts.carry_out(actions)
        visitor.scopes[scope]()
    except InputError as error:
        refusal = str(error)
    finally:
        run.draw_pending()
        PREVIEW.reset(before)
    return {"shown": run.shown, "refusal": refusal}


def _curve_point(visitor: Visitor, key: str, scene: str, stop: str) -> dict[str, float | None] | None:
    """A curve's height, which is None where the stop is refused. Nothing, if the page has moved on."""
    (current, height), began = visitor.curves[key], time.thread_time()
    try:
        return {"height": height(stop), "seconds": time.thread_time() - began} if scene == current else None
    except InputError:
        return {"height": None, "seconds": 0}


async def _answer(asked: Mapping[str, Any]) -> object:
    """None tells the browser to wait for the script."""
    visitor = VISITORS.get(asked["token"])
    if visitor is None or visitor.is_heavy or visitor.title != asked["page"]:
        return None
    if "curve" in asked:
        async with _curves:
            return await run_in_threadpool(
                _curve_point, visitor, asked["curve"], asked["scene"], asked["stop"]
            )
    return await run_in_threadpool(preview, visitor, asked["actions"], asked["scope"], "rehearsal" in asked)


async def _converse(socket: WebSocket) -> None:
    """Answer each question in turn. Only the page that was given a visitor's token can ask about them."""
    await socket.accept()
    with suppress(WebSocketDisconnect):
        async for question in socket.iter_text():
            reply = None
            # The page may have changed under a question. A fault in its code shows when the script runs it.
            with suppress(LookupError, TypeError, ValueError):
                reply = await _answer(orjson.loads(question)) if len(question) <= MAX_QUESTION else None
            await socket.send_text(parts.encoded(reply).decode())


async def _file(request: Request) -> Response:
    if path := parts.FILES.get(request.path_params["name"]):
        return FileResponse(path, headers=_HEADERS)
    return Response(status_code=404)


async def _animation(request: Request) -> Response:
    if request.headers.get("x-visitor", "") not in VISITORS:
        return Response("Reload the page: the server no longer knows it.", 403)
    return await animation.join_frames(request)


# Behind a proxy the app may stand under any path.
ROUTES = [
    WebSocketRoute("/{base:path}_live/preview", _converse),
    Route("/{base:path}_live/animation", _animation, methods=["POST"]),
    Route("/{base:path}_live/{folder}/{name}", _file),
]
