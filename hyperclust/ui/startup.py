"""Load the scientific stack while the browser is still connecting."""

import gc
from collections.abc import AsyncIterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module

import streamlit as st


def _load() -> None:
    for module in ("hyperclust.clustering.estimator", "hyperclust.ui.views"):
        import_module(module)
    gc.freeze()  # Modules live for ever: spare the collector from walking them under a slider.


@cache
def _loading() -> Future[None]:
    return ThreadPoolExecutor(1).submit(_load)


@asynccontextmanager
async def load_in_background(_app: st.App) -> AsyncIterator[None]:
    """The server's lifespan: start loading as soon as it listens."""
    _loading()
    yield


def wait_until_loaded() -> None:
    """Hold a page back until loading ends, since two threads must not import one package at once."""
    with st.spinner("Starting…"):
        _loading().result()
