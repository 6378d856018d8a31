import os

import pytest
from hypothesis import settings

from catalog.project.cleanup import known_by_name
from tests.chromium import browser, new_page, page  # noqa: F401
from tests.sandbox import Sandbox
from tests.warehouses.venues import LIMIT, TYPES

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--quick", action="store_true", help="leave out what needs a server or a browser, or is slow"
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        items[:] = [item for item in items if _is_quick(item)]


def _is_quick(item):
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    needs = {*item.fixturenames, *(each for each in parameters if isinstance(each, str))}
    return not item.get_closest_marker("slow") and needs.isdisjoint(
        {"browser", "firefox", *TYPES} - {"duckdb"}
    )


@pytest.fixture
def project(tmp_path):
    sandbox = Sandbox(tmp_path / "shop")
    yield sandbox
    target = sandbox.folder / "target"
    caches = {path for path in target.glob("cache/**/*") if path.is_file()} - sandbox.written
    forgotten = caches and caches.difference(known_by_name(target))
    assert not forgotten, "`clean` would leave these: list them in catalog/project/cleanup.py"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI installs everything that a suite needs, so a skip there is a failure, but for a stand-in's limit."""
    report = yield
    if report.skipped and os.environ.get("CATALOG_TESTS_REQUIRE_ALL") and LIMIT not in str(report.longrepr):
        report.outcome = "failed"
    return report
