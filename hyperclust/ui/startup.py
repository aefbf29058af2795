"""The server's life: load the scientific stack early, and let go of visitors who have left."""

import asyncio
import gc
import time
from collections.abc import AsyncIterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState
from threadpoolctl import threadpool_limits


@dataclass
class _Presence:
    """When a visitor was last seen connected, and their state."""

    seen: float
    state: SessionState


_visitors: dict[str, _Presence] = {}


_helpers = ExitStack()


def _load() -> None:
    gc.set_threshold(200_000)  # Imports make many objects and no garbage.
    from hyperclust.warming import EVERYTHING, helped

    _helpers.enter_context(helped(EVERYTHING))
    for module in ("hyperclust.clustering.estimator", "hyperclust.ui.fitting"):
        import_module(module)
    # The matrices are small. A second BLAS thread that must wait for a core makes their algebra ten times
    # slower.
    threadpool_limits(1)
    gc.freeze()  # Modules live for ever: spare the collector from walking them under a slider.
    gc.set_threshold(5_000)


@cache
def _loading() -> Future[None]:
    return ThreadPoolExecutor(1).submit(_load)


async def _close_abandoned_sessions() -> None:
    """Streamlit drops an expired session, uploads included, only when another visitor leaves."""
    grace = st.get_option("server.disconnectedSessionTTL")
    pause = max(grace / 24, 0.1)
    while True:
        await asyncio.sleep(pause)
        runtime, gone = Runtime.instance(), []
        for session, presence in list(_visitors.items()):
            if runtime.is_active_session(session):
                presence.seen = time.monotonic()
            elif time.monotonic() - presence.seen > grace - 5 * pause:  # Once expired, it cannot be closed.
                gone.append(session)
        for session in gone:
            if not runtime.is_active_session(session):
                runtime.close_session(session)
                # The runtime's loop holds on to the last session that it served, and `clear` would leave
                # the widgets' callbacks, which hold files.
                SessionState.__init__(_visitors.pop(session).state)
            # Closing marks all downloads, and the next pass deletes them. Someone may be fetching one.
            await asyncio.sleep(pause / len(gone))
        if gone:
            runtime.media_file_mgr.remove_orphaned_files()
            gc.collect()


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    """Start loading as soon as the server listens, and watch for departures until it stops."""
    _loading()
    watcher = asyncio.create_task(_close_abandoned_sessions())
    with _helpers:
        yield
    watcher.cancel()


def admit() -> None:
    """Note the visitor, and hold their page until loading ends: two threads must not import one package."""
    if context := get_script_run_ctx():
        # The wrapper round the state works only while a script runs.
        _visitors[context.session_id] = _Presence(time.monotonic(), context.session_state._state)
    with st.spinner("Starting…"):
        _loading().result()
