"""The server's life: load the scientific stack early, and let go of visitors who have left."""

import asyncio
import gc
import time
from collections.abc import AsyncIterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

# Each visitor's session, and when it was last seen connected.
_last_seen: dict[str, float] = {}


def _load() -> None:
    for module in ("hyperclust.clustering.estimator", "hyperclust.ui.fitting"):
        import_module(module)
    gc.freeze()  # Modules live for ever: spare the collector from walking them under a slider.


@cache
def _loading() -> Future[None]:
    return ThreadPoolExecutor(1).submit(_load)


async def _close_abandoned_sessions() -> None:
    """Streamlit drops an expired session, uploads included, only when another visitor leaves."""
    grace = st.get_option("server.disconnectedSessionTTL")
    pause = max(grace / 24, 0.1)
    while True:
        await asyncio.sleep(pause)
        runtime, now = Runtime.instance(), time.monotonic()
        _last_seen.update(
            (session, now) for session in list(_last_seen) if runtime.is_active_session(session)
        )
        # A little early, since a session that has expired can no longer be closed.
        gone = [session for session, seen in list(_last_seen.items()) if now - seen > grace - 5 * pause]
        for session in gone:
            del _last_seen[session]
            runtime.close_session(session)
            # Closing marks all downloads, and the next pass deletes them. Someone may be fetching one.
            await asyncio.sleep(pause / len(gone))
        if gone:
            runtime.media_file_mgr.remove_orphaned_files()
            gc.unfreeze()  # A session that was there when the modules were frozen is frozen with them.
            gc.collect()
            gc.freeze()


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    """Start loading as soon as the server listens, and watch for departures until it stops."""
    _loading()
    watcher = asyncio.create_task(_close_abandoned_sessions())
    yield
    watcher.cancel()


def admit() -> None:
    """Note the visitor, and hold their page until loading ends: two threads must not import one package."""
    if context := get_script_run_ctx():
        _last_seen[context.session_id] = time.monotonic()
    with st.spinner("Starting…"):
        _loading().result()
