import os

import pytest

from benchmarks import driver


@pytest.fixture(scope="session")
def browser():
    if driver.CHROMIUM is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("there is no Chromium on PATH")
    with driver.chromium() as started:
        yield started


@pytest.fixture(scope="session")
def server(browser):
    with driver.serve() as address:
        yield address


@pytest.fixture
def visit(browser, server):
    """Open a page as a new visitor. The test fails if it ends on a traceback or has asked another host."""
    visitors = []

    def open_page(path, address=server, **screen):
        visitors.append(driver.Visitor(browser, address, **screen))
        return visitors[-1].open(path)

    yield open_page
    for visitor in visitors:
        tracebacks = visitor.page.get_by_test_id("stException").all_inner_texts()
        visitor.page.close()
        assert not tracebacks
        assert all(url.startswith((visitor.address, "data:", "blob:")) for url in visitor.requests)
