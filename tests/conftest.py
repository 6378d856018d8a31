import os

import pytest
from hypothesis import settings

from tests.chromium import browser, new_page, page  # noqa: F401
from tests.sandbox import Sandbox
from tests.warehouses.venues import LIMIT

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    return Sandbox(tmp_path / "shop")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI installs everything that a suite needs, so a skip there is a failure, but for a stand-in's limit."""
    report = yield
    if report.skipped and os.environ.get("CATALOG_TESTS_REQUIRE_ALL") and LIMIT not in str(report.longrepr):
        report.outcome = "failed"
    return report
